//! Writes MLIR text: one operation with a [`Printer`], or a whole graph with [`write`].

mod constants;
mod module;
mod operation;
mod types;

use std::io::{self, Write};

pub use module::write;
pub use operation::{Context, Printer};
pub use types::{element_name, write_type};

/// Writes `text` as a string. MLIR escapes a byte as two hexadecimal digits.
pub fn write_string(out: &mut (impl Write + ?Sized), text: &[u8]) -> io::Result<()> {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
    out.write_all(b"\"")?;
    for run in text.split_inclusive(|byte| !is_plain(byte)) {
        match run.split_last() {
            Some((last, plain)) if !is_plain(last) => {
                out.write_all(plain).and_then(|()| write!(out, "\\{last:02X}"))?
            }
            _ => out.write_all(run)?,
        }
    }
    out.write_all(b"\"")
}

/// Writes each of `items` with `write`, and commas between them.
fn commas<W: Write, T, E: From<io::Error>>(
    out: &mut W,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut W, T) -> Result<(), E>,
) -> Result<(), E> {
    for (position, item) in items.into_iter().enumerate() {
        if position > 0 {
            out.write_all(b", ")?;
        }
        write(out, item)?;
    }
    Ok(())
}
