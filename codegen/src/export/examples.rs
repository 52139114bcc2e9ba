//! The examples of the operator files, as chunks of MLIR.

use crate::model::{Expectation, Model};

/// Each chunk starts with a comment: `// OPERATOR valid|passes|breaks|lacks RULE TARGET`.
pub fn render(model: &Model) -> String {
    let mut chunks = Vec::new();
    for operator in &model.operators {
        for example in &operator.examples {
            let verb = match example.expectation {
                Expectation::Valid => "valid",
                Expectation::Passes => "passes",
                Expectation::Breaks => "breaks",
                Expectation::Lacking => "lacks",
            };
            let rule = example.rule.as_deref().unwrap_or("-");
            chunks.push(format!(
                "// {} {verb} {rule} {}\n{}",
                operator.name, example.target, example.mlir
            ));
        }
    }
    chunks.join("\n// -----\n")
}
