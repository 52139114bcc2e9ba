//! What is particular to `.tosa` files. Faults are made by changing bytes of a sound file.

use std::fs;

use tosa_compliance::{Checker, Report, Verdict};

use crate::excerpts::write;
use crate::support::{check, root};

fn classifier() -> Vec<u8> {
    fs::read(root().join("tests/fixtures/respelled/classifier.tosa")).unwrap()
}

/// The reports for each way to replace one occurrence of `old`.
fn with_each_replaced(old: &[u8], new: &[u8]) -> Vec<Report> {
    judged_by(&Checker::new(), old, new)
}

fn judged_by(checker: &Checker, old: &[u8], new: &[u8]) -> Vec<Report> {
    let bytes = classifier();
    let places = (0..bytes.len()).filter(|at| bytes[*at..].starts_with(old));
    places
        .map(|at| checker.validate([&bytes[..at], new, &bytes[at + new.len()..]].concat()))
        .collect()
}

fn some_report_says(reports: &[Report], message: &str) -> bool {
    reports.iter().flat_map(Report::findings).any(|finding| finding.message().contains(message))
}

#[test]
fn a_finding_names_the_block_the_operator_and_the_tensor() {
    let report = Checker::new().target("1.0,pro_int").unwrap().validate(classifier());
    let table = report.findings().last().unwrap();
    assert_eq!(
        (table.op(), table.block(), table.operator_index()),
        (Some("table"), Some("main"), Some(14))
    );
    assert_eq!((table.tensor(), table.line()), (Some("TosaOutput_0"), None));
}

#[test]
fn a_version_that_the_tables_lack_is_refused() {
    let reports = with_each_replaced(&1i32.to_le_bytes(), &7i32.to_le_bytes());
    assert!(some_report_says(&reports, "it is for TOSA 7."));
    assert!(some_report_says(
        &with_each_replaced(&1i32.to_le_bytes(), &0i32.to_le_bytes()),
        "from before TOSA 1.0"
    ));
}

#[test]
fn an_operator_of_a_later_draft_is_called_that() {
    let codes = "format = 1\nflatbuffer.operators.yet_to_come = 250";
    let overlay = write(&[("spec.toml".to_owned(), codes.to_owned())].into());
    let checker = Checker::new().overlay(overlay.path()).unwrap();
    let run = check(&["query", "yet_to_come", "--overlay", overlay.path().to_str().unwrap()], "");
    assert!(run.status == 2 && run.stderr.contains("belongs to a later draft"), "{}", run.stderr);

    let reports = judged_by(&checker, &31u32.to_le_bytes(), &250u32.to_le_bytes());
    let finding = reports
        .iter()
        .flat_map(Report::findings)
        .find(|finding| finding.op() == Some("yet_to_come"))
        .unwrap();
    assert_eq!(
        finding.help(),
        Some("it belongs to a later draft of TOSA than these tables follow")
    );
}

#[test]
fn a_name_that_leads_nowhere_is_a_finding() {
    let reports = with_each_replaced(b"TosaOutput_0", b"TosaOutput_9");
    assert!(reports.iter().all(|report| report.verdict() == Verdict::Fail));
    assert!(some_report_says(&reports, "TosaOutput_9 is not among the block's tensors and shapes"));
    assert!(some_report_says(&reports, "TosaOutput_0 is used but never defined"));
}

#[test]
fn constants_are_decoded() {
    let reports = with_each_replaced(&1_518_500_250i32.to_le_bytes(), &(-5i32).to_le_bytes());
    assert!(some_report_says(&reports, "multipliers run from -5"));
}

#[test]
fn a_foreign_flatbuffer_is_refused() {
    assert!(some_report_says(&with_each_replaced(b"TOSA", b"TFL3"), "TFLite"));
}

#[test]
fn infer_takes_only_text() {
    let run = check(&["infer", "-"], classifier());
    assert_eq!((run.status, &*run.stdout), (2, ""));
    assert!(run.stderr.contains("only MLIR text can be rewritten"), "{}", run.stderr);
}
