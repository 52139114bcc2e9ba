//! A labelled test suite, from the TOML alone.
//!
//! `cases` and `rules` choose what to show of each operator, `search` finds a model for each choice,
//! and `targets` labels it. The oracle decides every label; the validator has no part in them.

mod cases;
mod devices;
pub mod lit;
mod parameter;
mod rules;
mod sample;
mod search;
mod targets;

use cases::Suite;

use super::mlir::{self, Framing};
use crate::model::{Case, Model, Operator};
use crate::output::{Files, MARK};

#[derive(Default)]
pub struct Tests {
    pub files: Files,
    pub models: usize,
    pub verdicts: usize,
    /// Warnings of what has no test.
    pub gaps: Vec<String>,
}

/// The operators of these names, in any letter case and with or without `tosa.`; all for none.
pub fn select<'a>(model: &'a Model, names: &[String]) -> Result<Vec<&'a Operator>, String> {
    let names = Vec::from_iter(names.iter().map(|name| name.trim().to_ascii_lowercase()));
    let names = Vec::from_iter(names.iter().map(|name| name.trim_start_matches("tosa.")));
    let known = model.operators.iter().map(|operator| &*operator.name);
    if let Some(name) = names.iter().find(|name| known.clone().all(|known| known != **name)) {
        let nearest = known.min_by_key(|known| strsim::damerau_levenshtein(known, name));
        let hint = nearest.map(|nearest| format!("; the nearest is `{nearest}`"));
        return Err(format!("--op: there is no operator `{name}`{}", hint.unwrap_or_default()));
    }
    Ok(model
        .operators
        .iter()
        .filter(|one| names.is_empty() || names.contains(&&*one.name))
        .collect())
}

/// A file for each model, and `labels.tsv`.
pub fn render(model: &Model, operators: &[&Operator]) -> Tests {
    if model.is_device_view {
        return devices::render(model, operators);
    }
    let (mut tests, mut labels) = (Tests::default(), String::new());
    for operator in operators {
        let suite = Suite::new(model, operator);
        for test in &suite.tests {
            let path = format!("{}/{}.mlir", operator.name, test.name);
            for label in &test.labels {
                let verdict = if label.fault.is_some() { "fail" } else { "pass" };
                let (target, fault) = (label.target.text(model), label.fault_text());
                labels += &format!("{path}\t{target}\t{verdict}\t{fault}\n");
            }
            tests.files.insert(path, model_file(model, operator, &test.case));
            tests.verdicts += test.labels.len();
        }
        tests.models += suite.tests.len();
        tests.gaps.extend(suite.gaps);
    }
    tests.files.insert("labels.tsv".into(), labels);
    tests
}

fn model_file(model: &Model, operator: &Operator, case: &Case) -> String {
    format!("// {MARK}.\n{}", mlir::function(model, operator, case, Framing::Graph))
}
