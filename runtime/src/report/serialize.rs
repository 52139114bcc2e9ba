//! The fields of a report. Scripts depend on them: add to them, and never take away.

use serde::{Serialize, Serializer};

use super::{Finding, Memory, Missing, Placement, Report, Verdict};
use crate::SourceLine;

#[derive(Serialize)]
struct ReportFields<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<&'a str>,
    target: Option<&'a str>,
    verdict: Verdict,
    operators: usize,
    findings: &'a [Finding],
    warnings: &'a [Finding],
    #[serde(skip_serializing_if = "Option::is_none")]
    unlisted: Option<usize>,
    skipped: usize,
    #[serde(skip_serializing_if = "<[Finding]>::is_empty")]
    skipped_checks: &'a [Finding],
    #[serde(serialize_with = "foreign")]
    foreign: &'a Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    passes_with: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compiled_for: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory: Option<Memory>,
    #[serde(skip_serializing_if = "<[Placement]>::is_empty")]
    placements: &'a [Placement],
    #[serde(skip_serializing_if = "<[Report]>::is_empty")]
    parts: &'a [Report],
}

fn foreign<S: Serializer>(report: &Report, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(report.foreign())
}

#[derive(Serialize)]
struct FindingFields<'a> {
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
    missing: Option<&'a Missing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layer: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a SourceLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    block: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    operator_index: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tensor: Option<&'a str>,
}

#[derive(Serialize)]
struct SourceFields<'a> {
    file: &'a str,
    line: usize,
}

/// As a line of `--format json`, less `file`. A report of parts has them in `parts`.
impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = ReportFields {
            part: self.part(),
            target: self.target(),
            verdict: self.verdict(),
            operators: self.operators(),
            findings: self.findings(),
            warnings: self.warnings(),
            unlisted: Some(self.unlisted_count()).filter(|count| *count > 0),
            skipped: self.skipped_count(),
            skipped_checks: self.skipped(),
            foreign: self,
            passes_with: self.passes_with(),
            compiled_for: self.compiled_for(),
            memory: self.memory(),
            placements: &self.0.placements,
            parts: self.parts(),
        };
        fields.serialize(serializer)
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = FindingFields {
            kind: self.kind().name(),
            op: self.op(),
            line: self.line(),
            message: self.message(),
            rule: self.rule(),
            column: self.column(),
            help: self.help(),
            missing: self.missing(),
            layer: self.layer(),
            source: self.source(),
            block: self.block(),
            operator_index: self.operator_index(),
            tensor: self.tensor(),
        };
        fields.serialize(serializer)
    }
}

impl Serialize for SourceLine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SourceFields { file: self.file(), line: self.line() }.serialize(serializer)
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
