//! The tests of a device: the two sides of each of its rules.

use super::targets::{Target, Verdicts};
use super::{Tests, model_file};
use crate::model::{Case, Example, Expectation, Model, Operator, Step};
use crate::oracle::{Fault, Judgement, Oracle};

pub fn render(model: &Model, operators: &[&Operator]) -> Tests {
    let (mut tests, mut labels) = (Tests::default(), String::new());
    for operator in operators {
        let rules = || operator.restrictions.iter().flat_map(|one| &one.rule_list);
        for example in operator.restrictions.iter().flat_map(|one| &one.examples) {
            let rule = example.rule.as_deref().unwrap_or_default();
            let is_warning = rules().any(|one| one.id == rule && one.is_warning);
            let is_true = |case: &&Case| is_confirmed(model, operator, example, case);
            let Some(case) = example.case.as_ref().filter(is_true) else {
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

/// An example is written for one device, and another that is `like` it may lack its types or have
/// other rules. Where the oracle cannot decide a rule, the example is believed.
fn is_confirmed(model: &Model, operator: &Operator, example: &Example, case: &Case) -> bool {
    let device = &model.devices[0];
    let (version, level) = (device.version, device.level);
    let oracle = Oracle { model, operator, version, level };
    let (mut broken, mut is_undecided) = (Vec::new(), false);
    for restriction in &operator.restrictions {
        let mut judgement = Judgement::default();
        oracle.run(&restriction.plan, case, &mut judgement);
        is_undecided |= judgement.faults.contains(&Fault::Undecided);
        for (index, step) in restriction.plan.iter().enumerate() {
            if let (Step::Require(rule), true) =
                (step, judgement.faults.contains(&Fault::Rule(index)))
            {
                broken.extend(restriction.rule_list.iter().filter(|one| one.id == rule.id));
            }
        }
    }
    let target = Target { version, features: device.features.clone(), level };
    let own = broken.iter().find(|rule| Some(&rule.id) == example.rule.as_ref());
    let is_refused = broken.iter().any(|rule| !rule.is_warning);
    Verdicts::new(oracle, case).passes(&target) == Some(true)
        && match (example.expectation, own) {
            (Expectation::Breaks, Some(rule)) => is_refused != rule.is_warning,
            (Expectation::Breaks, None) => is_undecided && !is_refused,
            _ => !is_refused,
        }
}
