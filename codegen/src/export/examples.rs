//! The examples of the operator files, as chunks of MLIR.

use super::mlir::{self, Framing};
use crate::model::{Expectation, Model};

/// Each chunk starts with a comment: `// OPERATOR valid|passes|breaks|lacks RULE TARGET`.
pub fn render(model: &Model) -> String {
    let mut chunks = Vec::new();
    for operator in &model.operators {
        let of_devices = operator.restrictions.iter().flat_map(|one| &one.examples);
        for example in operator.examples.iter().chain(of_devices) {
            let verb = match example.expectation {
                Expectation::Valid => "valid",
                Expectation::Passes => "passes",
                Expectation::Breaks => "breaks",
                Expectation::Lacking => "lacks",
            };
            let rule = example.rule.as_deref().unwrap_or("-");
            let write = |case| mlir::function(model, operator, case, Framing::Bare);
            let text = example.case.as_ref().map(write).unwrap_or_default();
            chunks.push(format!("// {} {verb} {rule} {}\n{text}", operator.name, example.target));
        }
    }
    chunks.join("\n// -----\n")
}
