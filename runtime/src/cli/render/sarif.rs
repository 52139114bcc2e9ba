//! SARIF 2.1.0, written a model at a time: the opening, every model's results, the closing.

use std::path::Path;

use serde_json::{Value, json};
use tosa_tables::Kind;

use super::Named;
use crate::{Finding, Report};

pub const CLOSING: &str = "\n]}]}\n";

/// Each kind of finding is a rule of SARIF's.
const RULES: [(Kind, &str); 10] = [
    (Kind::Type, "No target allows these element types."),
    (Kind::Profile, "The target lacks a profile."),
    (Kind::Extension, "The target lacks an extension."),
    (Kind::Version, "The target's version is too old."),
    (Kind::Level, "A limit of the target's level is exceeded."),
    (Kind::Constant, "An input must be a compile-time constant."),
    (Kind::Shape, "A rank or a dimension is wrong."),
    (Kind::Attribute, "An attribute or a constant parameter is wrong."),
    (Kind::Structure, "The graph is wired wrongly."),
    (Kind::Syntax, "The file cannot be read."),
];

pub fn opening() -> String {
    let rules = RULES
        .map(|(kind, text)| json!({ "id": kind.name(), "shortDescription": { "text": text } }));
    let tool = json!({ "driver": { "name": "tosa-check", "version": env!("CARGO_PKG_VERSION"), "rules": rules } });
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    format!(
        r#"{{"$schema":"{schema}","version":"2.1.0","runs":[{{"tool":{tool},"columnKind":"unicodeCodePoints","results":["#
    )
}

/// Each result, with a comma before it.
pub fn results(named: Named<'_>, report: &Report) -> String {
    let uri = uri(named.path);
    let levels =
        [("error", report.findings()), ("warning", report.warnings()), ("note", report.skipped())];
    let all = levels
        .into_iter()
        .flat_map(|(level, findings)| findings.iter().map(move |finding| (level, finding)));
    all.map(|(level, finding)| format!(",\n{}", result(&uri, level, finding, report))).collect()
}

fn result(uri: &str, level: &str, finding: &Finding, report: &Report) -> Value {
    let mut location = json!({ "physicalLocation": { "artifactLocation": { "uri": uri } } });
    if let Some((line, column)) = finding.location.line {
        location["physicalLocation"]["region"] =
            json!({ "startLine": line, "startColumn": column });
    }
    if let Some(name) = finding
        .location
        .operator
        .as_ref()
        .map(ToString::to_string)
        .or(finding.layer().map(str::to_owned))
    {
        location["logicalLocations"] = json!([{ "name": name }]);
    }
    let text = finding.help().map_or_else(
        || finding.message().to_owned(),
        |help| format!("{}; {help}", finding.message()),
    );
    json!({
        "ruleId": finding.kind().name(),
        "level": level,
        // In SARIF's plain text, brackets make links and braces make placeholders.
        "message": { "text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") },
        "locations": [location],
        "properties": { "rule": finding.rule(), "target": report.target() },
    })
}

fn uri(path: &Path) -> String {
    let encode = |byte: &u8| match *byte {
        byte if std::path::is_separator(char::from(byte)) => "/".to_owned(),
        byte if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        byte => format!("%{byte:02X}"),
    };
    let encoded: String = path.as_os_str().as_encoded_bytes().iter().map(encode).collect();
    if path.is_absolute() {
        format!("file:///{}", encoded.trim_start_matches('/'))
    } else {
        encoded
    }
}
