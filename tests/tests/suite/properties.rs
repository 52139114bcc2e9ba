//! What holds for every model and every target, on seeded samples.

use std::fs;

use fastrand::Rng;
use tosa_compliance::{Checker, Verdict};
use tosa_tables::{Extension, Level, Profile, Target, Version};
use tosa_tests::harness;

use crate::examples::examples;
use crate::support::root;

fn fixtures(directory: &str) -> Vec<Vec<u8>> {
    let mut paths = Vec::from_iter(
        fs::read_dir(root().join("tests/fixtures").join(directory))
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

fn mutated(rng: &mut Rng, original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let end = bytes.len().min(start + rng.usize(1..12));
        let from = rng.usize(..original.len());
        let replacement = match rng.u8(..5) {
            0 => Vec::new(),
            1 => original[from..original.len().min(from + 40)].to_vec(),
            2 => rng
                .choice([
                    "-1",
                    "0",
                    "?",
                    "*",
                    "9223372036854775807",
                    "{",
                    "}",
                    "<",
                    "\"",
                    "%",
                    "\n",
                ])
                .unwrap()
                .into(),
            _ => Vec::from_iter(
                (start..end).map(|at| if rng.bool() { bytes[at] } else { rng.u8(..) }),
            ),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

fn random_target(rng: &mut Rng) -> Target {
    let target =
        Target::new(*rng.choice(Version::ALL).unwrap(), *rng.choice(Profile::ALL).unwrap());
    let target = Profile::ALL
        .iter()
        .filter(|_| rng.bool())
        .fold(target, |target, profile| target.with_profile(*profile));
    let target = Extension::ALL
        .iter()
        .filter(|_| rng.u8(..4) > 0)
        .fold(target, |target, extension| target.with_extension(*extension));
    target.with_level(*rng.choice(Level::ALL).unwrap())
}

fn passes(model: &str, target: impl std::fmt::Display) -> bool {
    Checker::new()
        .target(target)
        .is_ok_and(|checker| checker.validate(model).verdict() == Verdict::Pass)
}

#[test]
fn a_mutated_model_never_panics() {
    let mut rng = Rng::with_seed(1);
    for model in ["models", "respelled", "cases", "bytecode"].into_iter().flat_map(fixtures) {
        (0..60).for_each(|_| harness::model(&mutated(&mut rng, &model)));
    }
    for (_, file) in crate::containers::small_files() {
        (0..40).for_each(|_| harness::model(&mutated(&mut rng, &file)));
    }
    for example in examples("passes") {
        (0..4).for_each(|_| harness::model(&mutated(&mut rng, example.mlir.as_bytes())));
    }
}

#[test]
fn what_is_fixed_passes_and_stays() {
    let mut rng = Rng::with_seed(18);
    for model in ["models", "respelled", "bytecode", "older", "fix"].into_iter().flat_map(fixtures)
    {
        harness::fix(&model);
        (0..10).for_each(|_| harness::fix(&mutated(&mut rng, &model)));
    }
}

#[test]
fn a_truncated_model_never_passes() {
    for model in fixtures("respelled") {
        // A FlatBuffer may end in padding, and text in blank lines.
        for length in (0..model.len() - 4).step_by(3) {
            assert_eq!(
                Checker::new().validate(&model[..length]).verdict(),
                Verdict::Unreadable,
                "{length} of {}",
                model.len()
            );
        }
    }
}

#[test]
fn a_mutated_rule_never_panics() {
    let (mut rng, directory) = (Rng::with_seed(2), tempfile::tempdir().unwrap());
    for seed in fs::read_to_string(root().join("tests/fixtures/rules.txt")).unwrap().split("\n\n") {
        assert!(harness::rule(seed, directory.path()), "{seed}");
        for _ in 0..100 {
            harness::rule(
                &String::from_utf8_lossy(&mutated(&mut rng, seed.as_bytes())),
                directory.path(),
            );
        }
    }
}

#[test]
fn the_three_spellings_and_the_flatbuffer_agree() {
    let mut rng = Rng::with_seed(3);
    let respelled = fixtures("respelled");
    for (original, others) in fixtures("models").iter().zip(respelled.chunks(3)) {
        for _ in 0..100 {
            let checker = Checker::new().target(random_target(&mut rng)).unwrap();
            let outcome = |model: &[u8]| {
                let report = checker.validate(model);
                let mut messages = Vec::from_iter(
                    report.findings().iter().map(|finding| finding.message().to_owned()),
                );
                messages.sort();
                (report.operators(), messages, checker.requires(model).unwrap())
            };
            others.iter().for_each(|other| assert_eq!(outcome(other), outcome(original)));
        }
    }
}

#[test]
fn enabling_more_never_turns_a_pass_into_a_failure() {
    let mut rng = Rng::with_seed(4);
    let mut tried = 0;
    for example in examples("valid").chain(examples("passes")).chain(examples("breaks")) {
        for target in Vec::from_iter((0..6).map(|_| random_target(&mut rng)))
            .into_iter()
            .filter(|target| passes(&example.mlir, target))
        {
            let newest = target.to_string().replacen(
                target.version().name(),
                Version::ALL.last().unwrap().name(),
                1,
            );
            let wider = [
                target.with_extension(*rng.choice(Extension::ALL).unwrap()),
                target.with_profile(*rng.choice(Profile::ALL).unwrap()),
                target.with_level(Level::None),
                newest.parse().unwrap(),
            ];
            wider.iter().for_each(|wider| {
                assert!(passes(&example.mlir, wider), "{target} to {wider}:\n{}", example.mlir)
            });
            tried += 1;
        }
    }
    assert!(tried > 300, "only {tried} samples passed to begin with");
}

#[test]
fn the_target_from_requires_passes_and_has_nothing_to_spare() {
    let models = fixtures("models").into_iter().map(|bytes| String::from_utf8(bytes).unwrap());
    for model in models
        .chain(examples("valid").chain(examples("passes")).map(|example| example.mlir.clone()))
    {
        for text in Checker::new().requires(&model).unwrap() {
            assert!(passes(&model, &text), "{text}:\n{model}");
            let target: Target = text.parse().unwrap();
            for part in
                target.profiles().map(Profile::name).chain(target.extensions().map(Extension::name))
            {
                let less = Vec::from_iter(text.split(',').filter(|word| *word != part)).join(",");
                assert!(!passes(&model, &less), "{less}:\n{model}");
            }
            for older in Version::ALL.iter().filter(|version| **version < target.version()) {
                assert!(
                    !passes(&model, text.replacen(target.version().name(), older.name(), 1)),
                    "{text} at {older}:\n{model}"
                );
            }
        }
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_findings() {
    for model in ["models", "cases"].into_iter().flat_map(fixtures) {
        let text = String::from_utf8(model).unwrap();
        let checker = Checker::new().target("1.0,pro_int").unwrap();
        let outcome = |text: &str| {
            Vec::from_iter(checker.validate(text).findings().iter().map(ToString::to_string))
        };
        let variants = [
            text.replace('\n', "\r\n"),
            format!("\u{FEFF}{text}"),
            text.replace('\n', " \t// a } note \"\n"),
            text.trim_end().to_owned(),
        ];
        variants
            .iter()
            .for_each(|variant| assert_eq!(outcome(variant), outcome(&text), "{variant}"));
    }
}
