//! The suite as LLVM's test runner takes it: each chunk carries its target.

use super::cases::{Suite, Test};
use super::targets::{Label, Target};
use crate::export::mlir::{self, Framing};
use crate::model::Model;
use crate::output::MARK;

/// Lets the directory run outside LLVM's tree.
pub fn config() -> String {
    format!("# {MARK} export tests --lit.\n{CONFIG}")
}

const CONFIG: &str = r#"# Run with `lit DIR`, or `lit -Dmlir-opt=PATH DIR` for another build.
import lit.formats

config.name = "TOSA"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.substitutions.append((r"\bmlir-opt\b", lit_config.params.get("mlir-opt", "mlir-opt")))
"#;

/// A valid model must draw no diagnostic. A faulty one must draw an error on its operation, in any
/// words; it may draw more, as on a constant of the same type.
pub fn files(model: &Model, suite: &Suite<'_>) -> Vec<(String, String)> {
    let file = |(kind, is_valid, verify): (&str, bool, &str)| {
        let labels =
            suite.tests.iter().flat_map(|test| test.labels.iter().map(move |label| (test, label)));
        let labels = labels.filter(|(_, label)| label.fault.is_none() == is_valid);
        let chunks = Vec::from_iter(labels.map(|(test, label)| chunk(model, suite, test, label)));
        let text = format!(
            "// {MARK} export tests --lit.\n\
             // RUN: mlir-opt %s --split-input-file --verify-diagnostics{verify} \
             --tosa-validate=strict-op-spec-alignment\n\n{}",
            chunks.join("\n// -----\n\n")
        );
        (!chunks.is_empty()).then(|| (format!("{}-{kind}.mlir", suite.operator.name), text))
    };
    [("valid", true, ""), ("invalid", false, "=only-expected")]
        .into_iter()
        .filter_map(file)
        .collect()
}

fn chunk(model: &Model, suite: &Suite<'_>, test: &Test, label: &Label) -> String {
    let (framing, fault) = match &label.fault {
        Some(fault) => (Framing::Refused, format!(": {fault}")),
        None => (Framing::Graph, String::new()),
    };
    let function = mlir::function(model, suite.operator, &test.case, framing);
    let (name, target) = (&test.name, environment(model, &label.target));
    format!("// {name}{fault}\nmodule attributes {{tosa.target_env = {target}}} {{\n{function}}}\n")
}

fn environment(model: &Model, target: &Target) -> String {
    let version = &model[target.version];
    let (version, draft) = (&version.name, if version.draft { ".draft" } else { "" });
    let [profiles, extensions] = [true, false].map(|is_profile| {
        let features = target.features.iter().map(|id| &model[*id]);
        Vec::from_iter(features.filter(|one| one.is_profile == is_profile).map(|one| &*one.name))
            .join(", ")
    });
    let level = &model.levels[target.level].name;
    format!(
        "#tosa.target_env<specification_version = \"{version}{draft}\", level = \"{level}\", \
         profiles = [{profiles}], extensions = [{extensions}]>"
    )
}
