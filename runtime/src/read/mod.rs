//! From the bytes of a file to a [`Graph`]. Readers know no rule.

mod flatbuffer;
pub mod mlir;
mod order;
mod source;

pub use source::Source;
use tosa_tables::raw::{Tables, VersionId};

use crate::draft::{Draft, Site};
use crate::graph::Graph;
use crate::location::{Locate, Nowhere};

pub struct Model<'a> {
    pub graph: Graph<'a>,
    pub default_target: DefaultTarget,
    pub locator: Box<dyn Locate + 'a>,
}

/// What the file says of its target.
pub enum DefaultTarget {
    Nothing,
    Version(VersionId),
    /// Each target that it declares, as `--target` would take it.
    Declared(Vec<(String, Site)>),
}

/// Why a file cannot be checked at all, and the means to say where.
pub struct Unreadable<'a>(pub Draft, pub Box<dyn Locate + 'a>);

pub type Read<'a, T> = Result<T, Box<Unreadable<'a>>>;

/// The format is told by content.
pub fn read<'a>(tables: &'static Tables, source: Source<'a>) -> Read<'a, Model<'a>> {
    if flatbuffer::is_flatbuffer(source.bytes) {
        return flatbuffer::read(tables, source.bytes).and_then(require_operations);
    }
    require_text(source.bytes)?;
    mlir::read(tables, source, None).and_then(require_operations)
}

/// For rewriting: the model, and where its text mentions each value.
pub fn read_for_editing<'a>(
    tables: &'static Tables,
    source: Source<'a>,
) -> Read<'a, (Model<'a>, mlir::Mentions<'a>)> {
    if flatbuffer::is_flatbuffer(source.bytes) {
        let help = "convert it with `tosa-translate --deserialize`";
        return Err(refusal("this is a .tosa file, and only MLIR text can be rewritten", help));
    }
    require_text(source.bytes)?;
    let mut mentions = mlir::Mentions::default();
    let model = require_operations(mlir::read(tables, source, Some(&mut mentions))?)?;
    Ok((model, mentions))
}

fn require_text(bytes: &[u8]) -> Read<'static, ()> {
    if bytes.starts_with(b"ML\xEFR") {
        Err(refusal(
            "this is MLIR bytecode, which is not read",
            "turn it into text with `mlir-opt FILE -o model.mlir`",
        ))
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

fn require_operations(model: Model<'_>) -> Read<'_, Model<'_>> {
    if model.graph.operator_count() > 0 {
        return Ok(model);
    }
    Err(refusal(
        "there is no TOSA operation in this file",
        "lower the model to TOSA first, then check the result",
    ))
}

fn refusal(message: &str, help: &str) -> Box<Unreadable<'static>> {
    Box::new(Unreadable(Draft::unreadable(None, message).help(help), Box::new(Nowhere)))
}

/// The finding for an operation that the tables lack.
fn unknown_operator(tables: &Tables, name: &str, site: Site) -> Draft {
    Draft::structure("unknown-operator", name, site, format!("there is no TOSA operator `{name}`"))
        .help_if(crate::suggest::operator(tables, name))
}
