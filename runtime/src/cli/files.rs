//! Reading models, and writing to files and to the standard streams.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::ops::Deref;
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use memmap2::Mmap;

use super::Failure;
use crate::limits;
use crate::report::Report;
use crate::report::diagnostic::Diagnostic;
use crate::report::render::{Format, Named, Printer};

/// Below this size, copying a file is quicker than mapping it.
const LEAST_MAPPED: u64 = 1 << 16;

pub enum Contents {
    Mapped(Mmap),
    Copied(Vec<u8>),
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Copied(bytes) => bytes,
        }
    }
}

/// The error is the report of an unreadable model.
pub fn load(path: &Path) -> Result<Contents, Report> {
    let contents = if path == Path::new("-") {
        copy(io::stdin().lock()).map(Contents::Copied)
    } else {
        open(path)
    };
    contents.map_err(|error| {
        Report::unreadable(
            Diagnostic::unreadable(None, format!("cannot read the file: {error}")),
            &mut crate::report::location::Nowhere,
        )
    })
}

pub fn open(path: &Path) -> io::Result<Contents> {
    contents(&File::open(path)?)
}

/// `None` for a stream.
fn length_within_limit(file: &File) -> io::Result<Option<u64>> {
    let metadata = file.metadata()?;
    if metadata.len() > limits::FILE_BYTES {
        return Err(io::Error::other(limits::exceeded(
            "its size",
            format_args!("{} GiB", limits::FILE_BYTES >> 30),
        )));
    }
    Ok(metadata.is_file().then_some(metadata.len()))
}

/// For a library: touching a map whose file has been truncated would end the caller's process.
#[cfg(feature = "python")]
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let Some(length @ LEAST_MAPPED..) = length_within_limit(&file)? else { return copy(file) };
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(usize::try_from(length).unwrap_or(usize::MAX))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A small file is read from its present position.
pub fn contents(file: &File) -> io::Result<Contents> {
    if length_within_limit(file)? < Some(LEAST_MAPPED) {
        return copy(file).map(Contents::Copied);
    }
    #[allow(unsafe_code)]
    // SAFETY: this relies on nobody changing the file while it is being checked, as does every
    // tool that maps its input. This program itself only ever replaces a file by renaming.
    unsafe { Mmap::map(file) }.map(Contents::Mapped)
}

fn copy(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(LEAST_MAPPED as usize);
    if stream.take(limits::STREAM_BYTES + 1).read_to_end(&mut bytes)? as u64 > limits::STREAM_BYTES
    {
        return Err(io::Error::other(limits::exceeded(
            "the size of a stream",
            format_args!("{} GiB", limits::STREAM_BYTES >> 30),
        )));
    }
    Ok(bytes)
}

/// Writes to `path`, or to standard output. A file is either wholly replaced or left as it was.
pub fn save(
    path: Option<&Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    match path.filter(|path| *path != Path::new("-")) {
        None => {
            let mut out = BufWriter::new(io::stdout().lock());
            Ok(unless_closed(write(&mut out).and_then(|()| out.flush()))?)
        }
        Some(path) => unless_closed(tosa_codegen::output::write_file(path, write))
            .map_err(|error| Failure(format!("cannot write {error}"), None)),
    }
}

/// A reader that stops early, as `head` does, is no error, and does not change the exit status.
fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
        _ => Ok(()),
    }
}

pub struct Stdout {
    pub is_colored: bool,
}

impl Stdout {
    pub fn new() -> Self {
        Self { is_colored: AutoStream::choice(&io::stdout()) != ColorChoice::Never }
    }

    pub fn print(&self, text: &[u8]) -> Result<(), Failure> {
        self.write(|out| out.write_all(text))
    }

    pub fn write(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let choice = if self.is_colored { ColorChoice::Always } else { ColorChoice::AlwaysAnsi };
        let mut out = BufWriter::new(AutoStream::new(io::stdout().lock(), choice));
        Ok(unless_closed(write(&mut out).and_then(|()| out.flush()))?)
    }
}

/// Writes a report to standard error.
pub fn complain(named: Named<'_>, report: &Report) {
    let mut out = BufWriter::new(anstream::stderr());
    // There is nowhere left to report a failure of this.
    let _ = Printer::new(Format::Text).colored(true).print_named(&mut out, named, report);
}

/// Writes to standard error, without colour unless that is a terminal.
pub fn tell(text: &str) {
    // There is nowhere left to report a failure of this.
    let _ = anstream::stderr().write_all(text.as_bytes());
}
