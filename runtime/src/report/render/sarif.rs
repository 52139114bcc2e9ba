//! SARIF 2.1.0: one log for all models, with the fields and within the limits that GitHub's code
//! scanning asks for.

use std::collections::{BTreeMap, HashMap};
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

/// Each kind of finding is a rule of SARIF's: what is wrong, and what to do.
const RULES: [(Kind, &str, &str); 11] = [
    (
        Kind::Type,
        "No target allows these element types.",
        "`tosa-check query OP` lists the types that an operator takes.",
    ),
    (Kind::Profile, "The target lacks a profile.", LARGER_TARGET),
    (Kind::Extension, "The target lacks an extension.", LARGER_TARGET),
    (Kind::Version, "The target's version is too old.", LARGER_TARGET),
    (
        Kind::Level,
        "A limit of the target's level is exceeded.",
        "Split the operation, or use a target with a higher level.",
    ),
    (
        Kind::Constant,
        "An input must be a compile-time constant.",
        "Fold the input to a constant before the model is converted.",
    ),
    (
        Kind::Shape,
        "A rank or a dimension is wrong.",
        "If sizes are unknown, `--input` or `tosa-check infer` can supply them.",
    ),
    (
        Kind::Attribute,
        "An attribute or a constant parameter is wrong.",
        "`tosa-check query OP` lists an operator's arguments and rules.",
    ),
    (Kind::Structure, "The graph is wired wrongly.", "Check the program that wrote the model."),
    (
        Kind::Syntax,
        "The file cannot be read.",
        "Check that the file is whole, and in a format that `tosa-check validate --help` lists.",
    ),
    (
        Kind::Device,
        "The operation is valid TOSA, which the device lacks.",
        "`tosa-check query OP --target DEVICE` lists what the device takes.",
    ),
];
const LARGER_TARGET: &str =
    "`tosa-check requires FILE` prints the least targets that the model passes.";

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
        let model = Arc::new(Model { uri: path_uri(named.path), part, target });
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
        let rules = RULES.map(|(kind, fault, help)| {
            json!({
                "id": kind.name(),
                "shortDescription": { "text": fault },
                "fullDescription": { "text": format!("{fault} {help}") },
                "help": { "text": help },
            })
        });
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
        let mut occurrences: HashMap<(&str, u64), usize> = HashMap::new();
        for (index, (rank, (model, finding))) in results.iter().enumerate() {
            let hash = fingerprint(model, finding);
            let nth =
                occurrences.entry((&model.uri, hash)).and_modify(|nth| *nth += 1).or_insert(1);
            let mut result = result(model, LEVELS[rank.level], finding);
            result["partialFingerprints"] =
                json!({ "primaryLocationLineHash": format!("{hash:x}:{nth}") });
            write!(out, "{}\n{result}", if index == 0 { "" } else { "," })?;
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
    let mut location =
        place(&model.uri, finding.line().unwrap_or(1), finding.column().unwrap_or(1));
    // The model may have been exported on Windows, wherever it is checked.
    let mut related = finding
        .source()
        .map(|source| place(&uri(source.file().replace('\\', "/").as_bytes()), source.line(), 1));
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

/// The character at a line and a column. GitHub demands a region even of a binary file.
fn place(uri: &str, line: usize, column: usize) -> Value {
    let region = json!({
        "startLine": line,
        "startColumn": column,
        "endLine": line,
        "endColumn": column + 1,
    });
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } })
}

/// What tells a finding from others, wherever in its file it moves. It must be the same in every
/// build, which the standard library's hash does not promise, so it is FNV-1a.
fn fingerprint(model: &Model, finding: &Finding) -> u64 {
    let words = [model.part.as_deref(), finding.layer(), finding.op(), Some(finding.message())];
    let bytes = words.into_iter().flat_map(|word| word.unwrap_or_default().bytes().chain([0]));
    bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
    })
}

fn path_uri(path: &Path) -> String {
    let slash = |&byte: &u8| if std::path::is_separator(char::from(byte)) { b'/' } else { byte };
    uri(&Vec::from_iter(path.as_os_str().as_encoded_bytes().iter().map(slash)))
}

/// A relative path as a relative URI, and an absolute one of Unix or Windows as a `file:` URI
/// (RFC 8089). Its separators are `/`.
fn uri(path: &[u8]) -> String {
    let encode = |path: &[u8]| -> String {
        let encode = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        path.iter().map(encode).collect()
    };
    if let Some(share) = path.strip_prefix(b"//?/UNC/") {
        return format!("file://{}", encode(share));
    }
    match path.strip_prefix(b"//?/").unwrap_or(path) {
        [drive, b':', b'/', rest @ ..] if drive.is_ascii_alphabetic() => {
            format!("file:///{}:/{}", char::from(*drive), encode(rest))
        }
        [b'/', b'/', share @ ..] => format!("file://{}", encode(share)),
        [b'/', rest @ ..] => format!("file:///{}", encode(rest)),
        relative => encode(relative),
    }
}

/// In SARIF's plain text, brackets make links and braces make placeholders.
fn escaped(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    text.replace('{', "{{").replace('}', "}}")
}
