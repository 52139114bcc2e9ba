//! From the bytes of a file to a [`Graph`]. Readers know no rule.

mod bytecode;
mod flatbuffer;
mod misfits;
pub mod mlir;
mod source;
mod spirv;

pub use source::Source;
use tosa_tables::raw::Tables;

use crate::draft::Draft;
use crate::graph::{Built, Graph};
use crate::location::{Locate, Nowhere};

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
            Err(draft) => Err(Box::new(Unreadable(*draft, locator))),
        }
    }
}

/// Why a file cannot be checked at all, and the means to say where.
pub struct Unreadable<'a>(pub Draft, pub Box<dyn Locate + 'a>);

pub type Read<'a, T> = Result<T, Box<Unreadable<'a>>>;

/// The format is told by content.
pub fn read<'a>(tables: &'static Tables, source: Source<'a>) -> Read<'a, Document<'a>> {
    if bytecode::is_bytecode(source.bytes) {
        return bytecode::read(tables, source.bytes);
    }
    if flatbuffer::is_flatbuffer(source.bytes) {
        return flatbuffer::read(tables, source.bytes);
    }
    require_text(source.bytes)?;
    mlir::read(tables, source, None)
}

/// For rewriting: the model, and where its text mentions each value.
pub fn read_for_editing<'a>(
    tables: &'static Tables,
    source: Source<'a>,
) -> Read<'a, (Document<'a>, mlir::Mentions<'a>)> {
    if flatbuffer::is_flatbuffer(source.bytes) {
        let help = "`infer` and `downgrade` read and write MLIR text; convert it with \
                    `tosa-translate --deserialize`";
        return Err(refusal("this is a .tosa file, and only MLIR text can be rewritten", help));
    }
    if bytecode::is_bytecode(source.bytes) {
        let help = "`infer` and `downgrade` read and write MLIR text; convert it with \
                    `mlir-opt FILE --mlir-print-debuginfo -o model.mlir`";
        return Err(refusal("this is MLIR bytecode, and only MLIR text can be rewritten", help));
    }
    require_text(source.bytes)?;
    let mut mentions = mlir::Mentions::default();
    let model = mlir::read(tables, source, Some(&mut mentions))?;
    Ok((model, mentions))
}

fn require_text(bytes: &[u8]) -> Read<'static, ()> {
    if let Some(draft) = misfits::refusal(bytes) {
        Err(Box::new(Unreadable(draft, Box::new(Nowhere))))
    } else if bytes.iter().take(64).any(|byte| *byte == 0) {
        let help = "save MLIR as UTF-8; convert a model of another framework to TOSA first";
        Err(refusal(
            "this is neither UTF-8 text nor a .tosa file, which has `TOSA` at byte 4",
            help,
        ))
    } else {
        Ok(())
    }
}

fn refusal(message: &str, help: &str) -> Box<Unreadable<'static>> {
    Box::new(Unreadable(Draft::unreadable(None, message).help(help), Box::new(Nowhere)))
}
