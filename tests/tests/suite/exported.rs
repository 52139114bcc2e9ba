//! `export tests`: its labels come from the TOML by a route of their own, and the checker agrees.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use tosa_compliance::{Checker, Verdict};

use crate::support::{Run, codegen};

fn export(out: &Path, options: &[&str]) -> Run {
    codegen(&[&["export", "tests", "--out", out.to_str().unwrap()], options].concat())
}

/// Each as its file, target, verdict and fault.
fn labels(out: &Path) -> Vec<[String; 4]> {
    let text = fs::read_to_string(out.join("labels.tsv")).unwrap();
    let fields =
        |line: &str| Vec::from_iter(line.split('\t').map(str::to_owned)).try_into().unwrap();
    text.lines().map(fields).collect()
}

/// A failure must be for the labelled reason: a finding of that kind, or of that rule.
fn assert_agreement(out: &Path, checker: impl Fn() -> Checker) {
    let mut checkers = BTreeMap::new();
    let mut misses = Vec::new();
    for [file, target, verdict, fault] in labels(out) {
        let checker =
            checkers.entry(target.clone()).or_insert_with(|| checker().target(&target).unwrap());
        let report = checker.validate(fs::read_to_string(out.join(&file)).unwrap());
        let is_reason = |finding: &tosa_compliance::Finding| {
            let kind = finding.kind().name();
            match &*fault {
                "profile" | "extension" | "version" => finding.missing().is_some(),
                "max-rank" | "max-size" => kind == "level",
                // A list attribute of the wrong length is an `attribute` finding.
                "shape" => kind == "shape" || kind == "attribute",
                _ => kind == fault || finding.rule() == fault,
            }
        };
        let agrees = match &*verdict {
            "pass" => report.verdict() == Verdict::Pass,
            _ => report.verdict() == Verdict::Fail && report.findings().iter().any(is_reason),
        };
        misses.extend(
            (!agrees).then(|| format!("{file} should {verdict} on {target} ({fault}): {report}")),
        );
    }
    assert!(
        misses.is_empty(),
        "{} misses:\n{}",
        misses.len(),
        misses[..misses.len().min(20)].join("\n")
    );
}

/// The slowest test: it stands for some thousands of written ones.
#[test]
fn every_row_and_rule_has_models_and_the_checker_agrees_with_each_label() {
    let out = tempfile::tempdir().unwrap();
    let run = export(out.path(), &[]);
    assert_eq!((run.status, &*run.stderr), (0, ""));
    assert_agreement(out.path(), Checker::new);
    for [file, target, ..] in labels(out.path()) {
        crate::loaded::assert_same_report(&target, &fs::read(out.path().join(file)).unwrap());
    }
}

#[test]
fn a_row_passes_its_least_target_and_fails_without_each_part() {
    let out = tempfile::tempdir().unwrap();
    assert_eq!(export(out.path(), &["--op", "tosa.ADD,table"]).status, 0);
    let labels = labels(out.path());
    let of = |file: &str| {
        let labels = labels.iter().filter(|label| label[0] == file);
        Vec::from_iter(labels.map(|label| label[1..].join(" ")))
    };
    let table =
        ["1.0,pro_int,int16 pass -", "1.0,pro_fp fail profile", "1.0,pro_int fail extension"];
    assert_eq!(of("table/row-i16-i16-i32.mlir"), table);
    assert!(of("add/row-i64.mlir").contains(&"1.0,pro_int fail version".into()));
    assert!(
        labels.iter().all(|label| label[0].starts_with("add/") || label[0].starts_with("table/"))
    );
}

#[test]
fn lit_gets_each_verdict_as_a_chunk_with_its_target() {
    let (plain, lit) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    export(plain.path(), &["--op", "mul"]);
    export(lit.path(), &["--op", "mul", "--lit", "--exhaustive"]);
    for (file, verdict, word) in
        [("valid", Verdict::Pass, "pass"), ("invalid", Verdict::Fail, "fail")]
    {
        let text = fs::read_to_string(lit.path().join(format!("mul-{file}.mlir"))).unwrap();
        assert!(text.contains("\n// RUN: mlir-opt %s"));
        let chunks = Vec::from_iter(text.split("\n// -----\n"));
        assert_eq!(
            chunks.len(),
            labels(plain.path()).iter().filter(|label| label[2] == word).count()
        );
        for chunk in chunks {
            assert_eq!(Checker::new().validate(chunk).verdict(), verdict, "{chunk}");
            assert_eq!(chunk.contains("expected-error"), verdict == Verdict::Fail);
        }
    }
}

#[test]
fn lit_shows_each_fault_and_each_extension_in_a_few_hundred_lines() {
    let (plain, lit) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    export(plain.path(), &["--op", "matmul"]);
    export(lit.path(), &["--op", "matmul", "--lit"]);
    let [valid, invalid] = ["valid", "invalid"]
        .map(|kind| fs::read_to_string(lit.path().join(format!("matmul-{kind}.mlir"))).unwrap());
    assert!(valid.lines().count() + invalid.lines().count() < 600);
    for [_, target, verdict, fault] in labels(plain.path()) {
        assert!(verdict == "pass" || invalid.contains(&format!(": {fault}\n")), "{fault}");
        let mut words =
            target.split(',').filter(|_| verdict == "pass").filter(|word| *word != "8k");
        assert!(words.all(|word| valid.contains(word)), "{target}");
    }
}

#[test]
fn a_wrong_call_writes_nothing() {
    let out = tempfile::tempdir().unwrap();
    let run = export(out.path(), &["--op", "conv2"]);
    assert!(run.status == 2 && run.stderr.contains("`conv2d`"), "{}", run.stderr);
    assert_eq!(codegen(&["export", "tests"]).status, 2);
    assert_eq!(codegen(&["export", "rows", "--out", out.path().to_str().unwrap()]).status, 2);
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 0);
}

/// The overlay's operator has no example, and its rules no `passes` or `breaks`.
#[test]
fn an_overlay_gets_tests_of_its_own_operators_and_levels() {
    let out = tempfile::tempdir().unwrap();
    let overlays =
        ["--overlay", "tests/vendor-example/overlay", "--overlay", "tests/fixtures/sum-pool"];
    let run = export(out.path(), &[&overlays[..], &["--op", "sum_pool,max_pool2d"]].concat());
    assert_eq!((run.status, &*run.stderr), (0, ""));
    let labels = Vec::from_iter(labels(out.path()).iter().map(|label| label.join(" ")));
    for (label, shown) in [
        ("sum_pool/row-i8.mlir 1.1,pro_int,wren_narrow pass -", "xi8>"),
        ("sum_pool/row-i8.mlir 1.1,pro_int fail extension", "xi8>"),
        (
            "sum_pool/step-positive-breaks.mlir 1.1,pro_int,wren_narrow fail step-positive",
            "step = -1 ",
        ),
        ("sum_pool/width-limit-wren-passes.mlir 1.1,pro_int,wren_narrow,wren pass -", "width = 7 "),
        (
            "sum_pool/width-limit-wren-breaks.mlir 1.1,pro_int,wren_narrow,wren fail width-limit",
            "width = 8 ",
        ),
        (
            "max_pool2d/kernel-limit-wren-breaks.mlir 1.0,pro_int,wren fail kernel-limit",
            "kernel = array<i64: 8, 2>",
        ),
    ] {
        assert!(labels.iter().any(|line| line == label), "{label} is not among {labels:#?}");
        let text = fs::read_to_string(out.path().join(label.split(' ').next().unwrap())).unwrap();
        assert!(text.contains(shown), "{text}");
    }
    assert!(labels.iter().all(|label| !label.contains("pro_fp")));
}

/// Exports with an overlay of these files, and checks each label. Returns how many there are.
fn assert_overlay_agrees(files: &[(&str, &str)], options: &[&str]) -> usize {
    let files = files.iter().map(|(path, text)| (path.to_string(), text.to_string()));
    let (overlay, out) = (crate::excerpts::write(&files.collect()), tempfile::tempdir().unwrap());
    let run =
        export(out.path(), &[&["--overlay", overlay.path().to_str().unwrap()], options].concat());
    assert_eq!(run.status, 0, "{}", run.stderr);
    let checker = Checker::new().overlay(overlay.path()).unwrap();
    assert_agreement(out.path(), || checker.clone());
    labels(out.path()).len()
}

#[test]
fn a_device_gets_only_those_examples_of_its_parent_that_hold_for_it() {
    let device = r#"format = 1
        devices.plain = { like = "ethos-u55", target = "1.0,pro_int,8k" }
        [[restrictions]]
        devices = ["plain"]
        operators = ["conv2d"]
        rules = [{ id = "wide", require = "dim(input, 3) > 999", message = "too narrow" }]"#;
    assert!(assert_overlay_agrees(&[("spec.toml", device)], &["--target", "plain"]) > 10);
}

#[test]
fn an_attribute_may_have_the_type_of_a_variable_that_is_bool() {
    let files =
        [("spec.toml", "format = 1"), ("ops/logical_or.toml", "attributes.fill.type = 'in_out_t'")];
    assert!(assert_overlay_agrees(&files, &["--op", "logical_or"]) > 5);
}
