//! One line of JSON a model. Scripts depend on these fields: add to them, and never take away.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::Named;
use crate::{Finding, Report};

#[derive(Serialize)]
struct JsonReport<'a> {
    file: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_line: Option<usize>,
    #[serde(flatten)]
    outcome: Option<Outcome<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    requires: Option<&'a [String]>,
}

#[derive(Serialize)]
struct Outcome<'a> {
    target: Option<&'a str>,
    verdict: String,
    operators: usize,
    #[serde(serialize_with = "entries")]
    findings: &'a [Finding],
    #[serde(serialize_with = "entries")]
    warnings: &'a [Finding],
    skipped: usize,
    #[serde(serialize_with = "entries", skip_serializing_if = "<[Finding]>::is_empty")]
    skipped_checks: &'a [Finding],
    #[serde(skip_serializing_if = "Option::is_none")]
    passes_with: Option<&'a str>,
}

#[derive(Serialize)]
struct Entry<'a> {
    kind: &'static str,
    op: Option<&'a str>,
    line: Option<usize>,
    message: &'a str,
    rule: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layer: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    block: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    operator_index: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tensor: Option<&'a str>,
}

fn entries<S: Serializer>(findings: &[Finding], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(findings.iter().map(|finding| Entry {
        kind: finding.kind().name(),
        op: finding.op(),
        line: finding.line(),
        message: finding.message(),
        rule: finding.rule(),
        column: finding.column(),
        help: finding.help(),
        layer: finding.layer(),
        block: finding.block(),
        operator_index: finding.operator_index(),
        tensor: finding.tensor(),
    }))
}

pub fn report(named: Named<'_>, report: &Report, requires: Option<&[String]>) -> String {
    let outcome = Outcome {
        target: report.target(),
        verdict: report.verdict().to_string(),
        operators: report.operators(),
        findings: report.findings(),
        warnings: report.warnings(),
        skipped: report.skipped_count(),
        skipped_checks: report.skipped(),
        passes_with: report.passes_with(),
    };
    line(named, Some(outcome), requires)
}

pub fn targets(named: Named<'_>, targets: &[String]) -> String {
    line(named, None, Some(targets))
}

fn line(named: Named<'_>, outcome: Option<Outcome<'_>>, requires: Option<&[String]>) -> String {
    let model = JsonReport {
        file: named.path.to_string_lossy(),
        first_line: named.chunk_line,
        outcome,
        requires,
    };
    serde_json::to_string(&model).expect("strings, numbers and lists always serialize") + "\n"
}
