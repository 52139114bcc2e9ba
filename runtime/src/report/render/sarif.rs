//! SARIF 2.1.0: one log for all models, within what GitHub's code scanning takes.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tosa_tables::Kind;
use tosa_tables::text::counted;

use super::Named;
use crate::{Finding, Report};

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;
const LEVELS: [&str; 3] = ["error", "warning", "note"];

/// Each kind of finding is a rule of SARIF's.
const RULES: [(Kind, &str); 11] = [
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
    (Kind::Device, "The operation is valid TOSA, which the device lacks."),
];

/// The results that matter most, of all that were added.
#[derive(Debug, Default)]
pub struct Log {
    kept: BTreeMap<Rank, (Arc<Model>, Finding)>,
    total: usize,
}

/// The greatest is left out first: notes, then repeats of a cause, then warnings, then the latest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_note: bool,
    is_repeat: bool,
    level: usize,
    order: usize,
}

#[derive(Debug)]
struct Model {
    uri: String,
    part: Option<String>,
    target: Option<String>,
}

impl Log {
    pub fn add(&mut self, named: Named<'_>, report: &Report) {
        let [part, target] = [named.part, report.target()].map(|text| text.map(str::to_owned));
        let model = Arc::new(Model { uri: uri(named.path), part, target });
        let lists = [&report.0.findings, &report.0.warnings, &report.0.skipped];
        for (level, list) in lists.into_iter().enumerate() {
            for cause in &list.causes {
                for (nth, index) in cause.findings.iter().map(|index| *index as usize).enumerate() {
                    let (is_note, order) = (LEVELS[level] == "note", self.total + index);
                    let rank = Rank { is_note, is_repeat: nth > 0, level, order };
                    self.kept.insert(rank, (model.clone(), list.kept[index].clone()));
                    if self.kept.len() > MOST_RESULTS {
                        self.kept.pop_last();
                    }
                }
            }
            self.total += list.count();
        }
    }

    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let rules = RULES
            .map(|(kind, text)| json!({ "id": kind.name(), "shortDescription": { "text": text } }));
        let version = env!("CARGO_PKG_VERSION");
        let tool =
            json!({ "driver": { "name": "tosa-check", "version": version, "rules": rules } });
        let schema = "https://json.schemastore.org/sarif-2.1.0.json";
        write!(
            out,
            r#"{{"$schema":"{schema}","version":"2.1.0","runs":[{{"tool":{tool},"columnKind":"unicodeCodePoints","#
        )?;
        if self.total > self.kept.len() {
            write!(out, r#""invocations":[{}],"#, omission(self.total - self.kept.len()))?;
        }
        write!(out, r#""results":["#)?;
        let mut results = Vec::from_iter(self.kept);
        results.sort_by_key(|(rank, _)| rank.order);
        for (index, (rank, (model, finding))) in results.iter().enumerate() {
            let comma = if index == 0 { "" } else { "," };
            write!(out, "{comma}\n{}", result(model, LEVELS[rank.level], finding))?;
        }
        out.write_all(b"\n]}]}\n")
    }
}

fn omission(count: usize) -> Value {
    let text = format!(
        "{} left out, to stay within {MOST_RESULTS} a run; repeats of a cause go first, and \
         --format json lists them",
        counted(count, "result")
    );
    let notification = json!({ "level": "warning", "message": { "text": text }, "properties": { "omitted": count } });
    json!({ "executionSuccessful": true, "toolExecutionNotifications": [notification] })
}

fn result(model: &Model, level: &str, finding: &Finding) -> Value {
    let mut location = json!({ "physicalLocation": { "artifactLocation": { "uri": model.uri } } });
    if let Some((line, column)) = finding.line().zip(finding.column()) {
        location["physicalLocation"]["region"] =
            json!({ "startLine": line, "startColumn": column });
    }
    let mut related = finding.source().map(|source| {
        let file = json!({ "uri": uri(Path::new(&source.file().replace('\\', "/"))) });
        json!({ "physicalLocation": { "artifactLocation": file, "region": { "startLine": source.line() } } })
    });
    // A viewer shows the first location, and cannot show a place in a binary file.
    let is_users_own = finding.source().is_some_and(|source| source.is_users_own());
    if let Some(source) = related.as_mut().filter(|_| is_users_own && finding.line().is_none()) {
        std::mem::swap(&mut location, source);
    }
    let names = [finding.operator_place(), finding.layer().map(str::to_owned), model.part.clone()];
    let names = Vec::from_iter(names.iter().flatten().map(|name| json!({ "name": name })));
    if !names.is_empty() {
        location["logicalLocations"] = names.into();
    }

    let mut text = model.part.as_ref().map(|part| format!("{part}: ")).unwrap_or_default();
    text += finding.message();
    text.extend(finding.help().map(|help| format!("; {help}")));
    let mut result = json!({
        "ruleId": finding.kind().name(),
        "level": level,
        "message": { "text": escaped(&text) },
        "locations": [location],
        "properties": { "rule": finding.rule(), "target": model.target },
    });
    if let Some(related) = related {
        result["relatedLocations"] = json!([related]);
    }
    for (key, name) in [("part", model.part.as_deref()), ("layer", finding.layer())] {
        if let Some(name) = name {
            result["properties"][key] = name.into();
        }
    }
    result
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

/// In SARIF's plain text, brackets make links and braces make placeholders.
fn escaped(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    text.replace('{', "{{").replace('}', "}}")
}
