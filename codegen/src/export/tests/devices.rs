//! The tests of a device: the two sides of each of its rules.

use super::{Tests, model_file};
use crate::model::{Expectation, Model, Operator};

pub fn render(model: &Model, operators: &[&Operator]) -> Tests {
    let (mut tests, mut labels) = (Tests::default(), String::new());
    for operator in operators {
        let rules = || operator.restrictions.iter().flat_map(|one| &one.rule_list);
        for example in operator.restrictions.iter().flat_map(|one| &one.examples) {
            let rule = example.rule.as_deref().unwrap_or_default();
            let is_warning = rules().any(|one| one.id == rule && one.is_warning);
            let Some(case) = &example.case else {
                tests.gaps.push(format!("{}: no model for {rule}", operator.name));
                continue;
            };
            let (side, verdict, fault) = match example.expectation {
                Expectation::Breaks if is_warning => ("breaks", "pass", "-"),
                Expectation::Breaks => ("breaks", "fail", rule),
                _ => ("passes", "pass", "-"),
            };
            let path = format!("{}/{rule}-{side}.mlir", operator.name);
            labels += &format!("{path}\t{}\t{verdict}\t{fault}\n", example.target);
            tests.files.insert(path, model_file(model, operator, case));
        }
    }
    (tests.models, tests.verdicts) = (tests.files.len(), tests.files.len());
    tests.files.insert("labels.tsv".into(), labels);
    tests
}
