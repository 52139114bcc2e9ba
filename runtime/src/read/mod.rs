//! From the bytes of a file to a [`Graph`]. Readers know no rule.

mod bytecode;
pub mod container;
pub mod flatbuffer;
mod format;
pub mod mlir;
pub mod older;
mod source;
mod spirv;
mod table;
mod unsupported;

use std::fmt::Display;

use format::Format;
pub use source::Source;
use tosa_tables::tables::Tables;

use crate::graph::{Built, Graph};
use crate::report::diagnostic::Diagnostic;
use crate::report::location::{Locate, Nowhere};

/// A model, and the means to say where things are in its file.
pub struct Document<'a> {
    pub graph: Graph<'a>,
    pub locator: Box<dyn Locate + 'a>,
}

impl<'a> Document<'a> {
    pub fn new(graph: Built<Graph<'a>>, locator: Box<dyn Locate + 'a>) -> Read<'a, Self> {
        match graph {
            Ok(graph) if graph.operator_count() > 0 => Ok(Self { graph, locator }),
            Ok(_) => Err(refusal(
                "there is no TOSA operation in this file",
                "lower the model to TOSA first, then check the result",
            )),
            Err(diagnostic) => Err(Box::new(Unreadable(*diagnostic, locator))),
        }
    }
}

/// Why a file cannot be checked at all, and the means to say where.
pub struct Unreadable<'a>(pub Diagnostic, pub Box<dyn Locate + 'a>);

pub type Read<'a, T> = Result<T, Box<Unreadable<'a>>>;

/// A [`container`] is opened, not read.
pub fn read<'a>(tables: &'static Tables, source: Source<'a>) -> Read<'a, Document<'a>> {
    match Format::of(source.bytes) {
        Format::Bytecode => bytecode::read(tables, source.bytes),
        Format::Tosa => flatbuffer::read(tables, source),
        Format::Spirv => spirv::binary::read(tables, source, None),
        Format::Text | Format::Pte | Format::Vgf => {
            require_text(source.bytes)?;
            mlir::read(tables, source, None)
        }
    }
}

/// For rewriting: the model, and if it is MLIR text, where that mentions each value.
pub fn read_for_editing<'a>(
    tables: &'static Tables,
    source: Source<'a>,
) -> Read<'a, (Document<'a>, Option<mlir::Mentions<'a>>)> {
    if Format::of(source.bytes) != Format::Text {
        return Ok((read(tables, source)?, None));
    }
    require_text(source.bytes)?;
    let mut mentions = mlir::Mentions::default();
    let model = mlir::read(tables, source, Some(&mut mentions))?;
    Ok((model, Some(mentions)))
}

fn require_text(bytes: &[u8]) -> Read<'static, ()> {
    match unsupported::refusal(bytes) {
        Some(refusal) => Err(Box::new(Unreadable(refusal, Box::new(Nowhere)))),
        None => Ok(()),
    }
}

fn refusal(message: &str, help: &str) -> Box<Unreadable<'static>> {
    Box::new(Unreadable(Diagnostic::unreadable(None, message).help(help), Box::new(Nowhere)))
}

#[cold]
fn cannot_read(format: &str, cause: impl Display) -> Box<Diagnostic> {
    Box::new(Diagnostic::unreadable(None, format!("this {format} cannot be read: {cause}")))
}

/// A name may be as long as its file, and be used any number of times.
fn abridged(name: &[u8]) -> String {
    String::from_utf8_lossy(&name[..name.len().min(120)]).into_owned()
}

/// `==`, without a call for the few bytes that most names and types have.
#[inline(always)]
pub fn is_same(a: &[u8], b: &[u8]) -> bool {
    fn ends_agree<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            2..4 => ends_agree::<2>(a, b),
            4..8 => ends_agree::<4>(a, b),
            8..16 => ends_agree::<8>(a, b),
            16..=32 => ends_agree::<16>(a, b),
            _ => a == b,
        }
}
