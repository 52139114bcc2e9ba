//! The specification in other forms. Each export is a pure function of the checked model.

mod examples;
mod rows;

use crate::model::Model;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Every type tuple, one a line
    Rows,
    /// Every example as MLIR, for `tosa-check validate --split-input-file`
    Examples,
}

pub fn render(model: &Model, format: Format) -> String {
    match format {
        Format::Rows => rows::render(model),
        Format::Examples => examples::render(model),
    }
}
