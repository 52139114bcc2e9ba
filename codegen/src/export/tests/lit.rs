//! The tests as LLVM's test runner takes them: for each operator a file of valid chunks and a file of
//! faulty ones, in which each chunk carries its target.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::Tests;
use super::cases::Suite;
use super::sample::{Verdict, sample};
use super::targets::{Label, Target};
use crate::export::mlir::{self, Framing};
use crate::model::{FeatureId, LlvmDifference, LlvmFormat, Model, Operator};
use crate::output::MARK;

/// Lets the directory run outside LLVM's tree.
const CONFIG: &str = r#"# Run with `lit DIR`, or `lit -Dmlir-opt=PATH DIR` for another build.
import lit.formats

config.name = "TOSA"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.substitutions.append((r"\bmlir-opt\b", lit_config.params.get("mlir-opt", "mlir-opt")))
"#;

/// Leaves out the tests that LLVM has no names for or is known to fail, and unless `is_exhaustive`
/// those that show nothing new.
pub fn render(
    model: &Model,
    llvm: &LlvmFormat,
    operators: &[&Operator],
    is_exhaustive: bool,
) -> Tests {
    let mut tests = Tests::default();
    for &operator in operators {
        let (suite, writer) = (Suite::new(model, operator), Writer { model, llvm, operator });
        let (mut verdicts, mut left_out, mut unnamed) = (Vec::new(), Vec::new(), BTreeSet::new());
        for test in &suite.tests {
            for label in &test.labels {
                let names = writer.unnamed(label);
                match writer.difference((test, label)) {
                    Some(difference) => left_out.push((label, difference)),
                    None if names.is_empty() => verdicts.push((test, label)),
                    None => unnamed.extend(names),
                }
            }
        }
        if !is_exhaustive {
            sample(&suite.tests, &mut verdicts);
        }
        tests.verdicts += verdicts.len();
        tests.models += BTreeSet::from_iter(verdicts.iter().map(|(test, _)| &test.name)).len();
        tests.files.extend(
            [true, false]
                .into_iter()
                .filter_map(|is_valid| writer.file(is_valid, &verdicts, &left_out)),
        );
        tests.gaps.extend(suite.gaps.iter().cloned().chain(unnamed.into_iter().map(|name| {
            format!("{}: no test with {name}, which has no name in [llvm]", operator.name)
        })));
    }
    tests.files.insert("lit.cfg.py".into(), format!("# {MARK} export tests --lit.\n{CONFIG}"));
    tests
}

struct Writer<'a> {
    model: &'a Model,
    llvm: &'a LlvmFormat,
    operator: &'a Operator,
}

impl<'a> Writer<'a> {
    fn difference(&self, (test, label): Verdict<'_>) -> Option<&'a LlvmDifference> {
        let admits =
            |list: &[String], item: &str| list.is_empty() || list.iter().any(|one| one == item);
        self.llvm.differences.iter().find(|one| {
            let mut types = test.case.types.iter().flatten();
            one.operators.contains(&self.operator.name)
                && admits(&one.models, &test.name)
                && admits(&one.faults, label.fault_text())
                && (one.types.is_empty() || types.any(|ty| one.types.contains(ty)))
        })
    }

    /// What the test depends on that LLVM has no name for. Types that no row has fail on any target,
    /// so there `environment` may drop what it cannot name.
    fn unnamed(&self, label: &Label) -> Vec<String> {
        let (Self { model, llvm, .. }, Target { version, features, level }) = (self, &label.target);
        let is_unnamed =
            |id: &&FeatureId| !llvm.features.contains_key(id) && label.fault_text() != "type";
        let features = features.iter().filter(is_unnamed).map(|id| &model[*id].name);
        let version = (!llvm.versions.contains_key(version)).then(|| &model[*version].name);
        let has_level = llvm.levels.is_empty() || llvm.levels.contains(level);
        let level = (!has_level).then(|| &model.levels[*level].name);
        features.chain(version).chain(level).cloned().collect()
    }

    /// A valid model must draw no diagnostic. A faulty one must draw an error on its operation, in any
    /// words; it may draw more, as on a constant of the same type.
    fn file(
        &self,
        is_valid: bool,
        verdicts: &[Verdict<'_>],
        left_out: &[(&Label, &LlvmDifference)],
    ) -> Option<(String, String)> {
        let belongs = |label: &Label| label.fault.is_none() == is_valid;
        let chunks = verdicts.iter().filter(|(_, label)| belongs(label));
        let chunks = Vec::from_iter(chunks.map(|verdict| self.chunk(*verdict)));
        let left_out = left_out.iter().filter(|(label, _)| belongs(label));
        let reasons = BTreeSet::from_iter(left_out.map(|(_, difference)| &*difference.reason));
        let (kind, verify) = if is_valid { ("valid", "") } else { ("invalid", "=only-expected") };
        let mut text = format!(
            "// {MARK} export tests --lit.\n\
             // RUN: mlir-opt %s --split-input-file --verify-diagnostics{verify} \
             --tosa-validate=strict-op-spec-alignment\n"
        );
        for reason in reasons.into_iter().map(mlir::without_directives) {
            text += &format!("// Some tests are left out, since LLVM differs. {reason}\n");
        }
        text += &format!("\n{}", chunks.join("// -----\n"));
        (!chunks.is_empty()).then(|| (format!("{}-{kind}.mlir", self.operator.name), text))
    }

    fn chunk(&self, (test, label): Verdict<'_>) -> String {
        let (framing, title) = match &label.fault {
            Some(fault) => (Framing::Refused, format!("{}: {fault}", test.name)),
            None => (Framing::Graph, test.name.clone()),
        };
        let function = mlir::function(self.model, self.operator, &test.case, framing);
        let (title, target) = (mlir::without_directives(&title), self.environment(&label.target));
        format!("// {title}\nmodule attributes {{tosa.target_env = {target}}} {{\n{function}}}\n")
    }

    fn environment(&self, target: &Target) -> String {
        let version = &self.model[target.version];
        let (version, draft) = (&version.name, if version.draft { ".draft" } else { "" });
        let [profiles, extensions] = [true, false].map(|is_profile| {
            let ids = target.features.iter().filter(|id| self.model[**id].is_profile == is_profile);
            let names = ids.filter_map(|id| self.llvm.features.get(id).map(String::as_str));
            Vec::from_iter(IndexSet::<&str>::from_iter(names)).join(", ")
        });
        let level = &self.model.levels[target.level].name;
        format!(
            "#tosa.target_env<specification_version = \"{version}{draft}\", level = \"{level}\", \
             profiles = [{profiles}], extensions = [{extensions}]>"
        )
    }
}
