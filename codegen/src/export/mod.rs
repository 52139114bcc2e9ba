//! The specification in other forms. Each export is a pure function of the checked model.

mod cpp;
mod examples;
mod html;
mod json;
pub mod llvm;
mod markdown;
mod mlir;
mod reference;
mod released;
mod rows;
pub mod schema;
pub mod tests;

use crate::model::{LlvmFormat, Model};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Every type tuple, one a line
    Rows,
    /// The record of the released rows, for spec/released.toml
    Released,
    /// The whole checked specification
    Json,
    /// A replacement for LLVM's TosaComplianceData.h.inc
    Llvm,
    /// One C++17 header of constexpr tables
    Cpp,
    /// A reference manual
    Markdown,
    /// The same as one page, with search and a filter by target
    Html,
    /// The JSON Schema of the TOML, for editors
    Schema,
    /// Every example as MLIR, for `tosa-check validate --split-input-file`
    Examples,
    /// Labelled models for every row, rule and limit, written under `--out`
    Tests,
}

/// `None` for the one format that is many files.
pub fn render(model: &Model, llvm: &LlvmFormat, format: Format) -> Option<String> {
    Some(match format {
        Format::Rows => rows::render(model),
        Format::Released => released::render(model),
        Format::Json => json::render(model),
        Format::Llvm => llvm::render(model, llvm),
        Format::Cpp => cpp::render(model),
        Format::Markdown => markdown::render(model),
        Format::Html => html::render(model),
        Format::Schema => schema::render(model),
        Format::Examples => examples::render(model),
        Format::Tests => return None,
    })
}

/// Keys are sorted, so that the bytes do not depend on which features `serde_json` is built with.
fn json_text(mut value: serde_json::Value) -> String {
    value.sort_all_objects();
    format!("{value:#}\n")
}
