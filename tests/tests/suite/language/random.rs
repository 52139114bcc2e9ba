//! On random expressions, the oracle agrees with the validator, and `diff` misses no change.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use tosa_codegen::language::Sort;
use tosa_codegen::model::VersionId;
use tosa_codegen::oracle::{Fault, Oracle};
use tosa_codegen::source::Sources;
use tosa_compliance::{Checker, Verdict};

use super::draw::{Expressions, Operation, SIGNATURE};
use crate::support::{codegen, root};

const ANY_OUTPUT: &str = r#"outputs.y = { type = "i32", shape = ["_"] }"#;

/// `SEED=7 cargo test` tries other draws.
fn random() -> Rng {
    Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()))
}

/// A specification whose operator `pN` has the Nth of `bodies` after its signature.
fn write_spec(directory: &Path, bodies: &[String]) -> Checker {
    fs::create_dir_all(directory.join("ops")).unwrap();
    for file in ["spec.toml", "ops/const.toml"] {
        fs::copy(root().join("tests/fixtures/language").join(file), directory.join(file)).unwrap();
    }
    for (index, body) in bodies.iter().enumerate() {
        fs::write(directory.join(format!("ops/p{index}.toml")), [SIGNATURE, body].concat())
            .unwrap();
    }
    Checker::new().spec(directory).unwrap()
}

fn rule(condition: &str) -> String {
    format!("{ANY_OUTPUT}\nrules = [{{ id = 'r', message = 'no', require = '''{condition}''' }}]\n")
}

fn passes(checker: &Checker, index: usize, operation: &Operation) -> bool {
    let report = checker.validate(operation.model(&format!("p{index}")));
    assert_ne!(report.verdict(), Verdict::Unreadable, "{report}");
    report.verdict() == Verdict::Pass
}

#[test]
fn the_oracle_and_the_validator_agree() {
    let mut random = random();
    let operations = Vec::from_iter((0..12).map(|_| Operation::draw(&mut random)));
    // The first operator holds the operations as examples.
    let example = |(index, one): (usize, &Operation)| {
        let values = one.example();
        format!("[[rules]]\nid = 'e{index}'\nrequire = 'true'\nmessage = ''\npasses = {values}\n")
    };
    let examples = String::from_iter(operations.iter().enumerate().map(example));
    let mut bodies = vec![format!("{ANY_OUTPUT}\n{examples}")];
    for _ in 0..300 {
        // With its negation, it tells true, false, unknown and undefined apart.
        let condition = Expressions::default().draw(Sort::Truth, 3, random.u64(..));
        bodies.extend([rule(&condition), rule(&format!("!{condition}"))]);
    }
    for _ in 0..100 {
        let shape = Expressions::default().draw(Sort::List, 2, random.u64(..));
        bodies.push(format!("outputs.y = {{ type = 'i32', shape = '''{shape}''' }}"));
    }
    let directory = tempfile::tempdir().unwrap();
    let checker = write_spec(directory.path(), &bodies);
    let mut sources = Sources::default();
    sources.add_directory(directory.path()).unwrap();
    let (model, _) = tosa_codegen::checked(&sources).unwrap();
    let operator =
        |index| model.operators.iter().find(|one| one.name == format!("p{index}")).unwrap();
    let cases = Vec::from_iter(operator(0).examples.iter().filter_map(|one| one.case.as_ref()));
    assert_eq!(cases.len(), operations.len());

    let (mut decided, mut misses) = (0, Vec::new());
    for (index, body) in bodies.iter().enumerate() {
        let oracle =
            Oracle { model: &model, operator: operator(index), version: VersionId(0), level: 0 };
        for (operation, case) in operations.iter().zip(&cases) {
            let faults = oracle.judge(case).faults;
            if !faults.contains(&Fault::Undecided) {
                decided += 1;
                if passes(&checker, index, operation) != faults.is_empty() {
                    let valid = faults.is_empty();
                    misses.push(format!(
                        "{body}valid to the oracle: {valid}\n{}\n",
                        operation.example()
                    ));
                    break;
                }
            }
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    assert!(decided * 10 > bodies.len() * cases.len() * 9, "the oracle decided only {decided}");
}

#[test]
fn diff_tells_every_edit_that_changes_a_verdict() {
    let mut random = random();
    let operations = Vec::from_iter((0..12).map(|_| Operation::draw(&mut random)));
    type Place = (Sort, fn(&str) -> String);
    let places: [Place; 5] = [
        (Sort::Truth, rule),
        (Sort::Truth, rule),
        (Sort::Number, |value| rule("e > 1") + &format!("equations.e = '''{value}'''")),
        (Sort::Number, |of| {
            format!(
                "{ANY_OUTPUT}\nlimits = [{{ id = 'l', max = 'MAX_RANK', of = ['''5 + {of}'''] }}]"
            )
        }),
        (Sort::Number, |size| format!("outputs.y = {{ type = 'i32', shape = ['''{size}'''] }}")),
    ];
    let edit = |(sort, place): &(Sort, fn(&str) -> String)| {
        let (seed, mut before) = (random.u64(..), Expressions::default());
        let old = before.draw(*sort, 3, seed);
        let mut after =
            Expressions { edit: Some(random.usize(..before.nodes)), ..Default::default() };
        (place(&old), place(&after.draw(*sort, 3, seed)))
    };
    let (old, new): (Vec<_>, Vec<_>) = places.iter().cycle().take(400).map(edit).unzip();
    let directories = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [before, after] = directories.each_ref().map(|one| one.path().to_str().unwrap());
    let checkers = [write_spec(before.as_ref(), &old), write_spec(after.as_ref(), &new)];
    let report = codegen(&["diff", before, after, "--format", "json"]);
    let report: serde_json::Value = serde_json::from_str(&report.stdout).expect(&report.stderr);

    let (mut changed, mut misses) = (0, Vec::new());
    for index in 0..old.len() {
        let changes = report["changes"].as_array().unwrap().iter();
        let changes = Vec::from_iter(changes.filter(|one| one["operator"] == format!("p{index}")));
        let is_marked = |mark: &str| changes.iter().any(|change| change[mark] == true);
        let verdicts = |one| checkers.each_ref().map(|checker| passes(checker, index, one));
        let verdicts = Vec::from_iter(operations.iter().map(verdicts));
        let [narrows, widens] = [[true, false], [false, true]].map(|it| verdicts.contains(&it));
        changed += usize::from(narrows || widens);
        // The one version of the fixture is released.
        if narrows && !is_marked("breaking") || (narrows || widens) && !is_marked("released") {
            misses.push(format!("{}\n{}\n{changes:?}\n", old[index], new[index]));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    assert!(changed > old.len() / 5, "only {changed} edits changed a verdict");
}
