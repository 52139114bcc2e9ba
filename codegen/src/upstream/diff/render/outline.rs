//! Puts the changes into sentences, which the text and Markdown reports then lay out.

use std::collections::BTreeMap;

use super::rows::{Run, runs, wording};
use crate::upstream::diff::change::{
    Change, Difference, Impact, Kind, RowChange, Subject, tuple_text,
};

/// More rows than this, of one operator and changed alike, are shown as products.
const MOST_ROWS_LISTED: usize = 12;

/// Sets text from the specification so that it stays text.
pub type Quote = fn(&str) -> String;

pub struct Section<'a> {
    /// `None` for the catalog.
    pub operator: Option<&'a str>,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub kind: Kind,
    pub impact: Impact,
    pub line: String,
    pub details: Vec<String>,
}

impl Entry {
    /// The warnings that it carries, the gravest first.
    pub fn marks(&self) -> Option<&'static str> {
        match (self.impact.released, self.impact.breaking) {
            (true, true) => Some("RELEASED VERSION, breaking"),
            (true, false) => Some("RELEASED VERSION"),
            (false, true) => Some("breaking"),
            (false, false) => None,
        }
    }
}

pub fn outline(changes: &[Change], quote: Quote) -> Vec<Section<'_>> {
    let sections = changes.chunk_by(|a, b| a.key.operator == b.key.operator).map(|changes| {
        let subjects = changes.chunk_by(|a, b| a.key.subject == b.key.subject);
        let entries = subjects.flat_map(|changes| match changes[0].key.subject {
            Subject::Row | Subject::LegacyRow => row_entries(changes, quote),
            _ => changes.iter().map(|change| entry(change, quote)).collect(),
        });
        Section { operator: changes[0].key.operator.as_deref(), entries: entries.collect() }
    });
    sections.collect()
}

fn entry(change: &Change, quote: Quote) -> Entry {
    let from_to = |old: &str, new: &str| format!("{} -> {}", quote(old), quote(new));
    let what = match &change.difference {
        Difference::Added(text) | Difference::Removed(text) if text.is_empty() => String::new(),
        Difference::Added(text) | Difference::Removed(text) => format!(": {}", quote(text)),
        Difference::Changed { property, old, new } => {
            format!(", {property}: {}", from_to(old, new))
        }
        Difference::Row(row) => format!(": {}", terms_change(&wording(row, false), quote)),
    };
    let line = match change.key.name.as_str() {
        "" => format!("{}{what}", change.key.subject.name()),
        name => format!("{} {}{what}", change.key.subject.name(), quote(name)),
    };
    Entry { kind: change.kind(), impact: change.impact, line, details: Vec::new() }
}

fn terms_change(sides: &[String], quote: Quote) -> String {
    Vec::from_iter(sides.iter().map(|side| quote(side))).join(" -> ")
}

fn row_entries(changes: &[Change], quote: Quote) -> Vec<Entry> {
    let mut alike: BTreeMap<(Kind, Impact), Vec<&Change>> = BTreeMap::new();
    for change in changes {
        alike.entry((change.kind(), change.impact)).or_default().push(change);
    }
    let entries = alike.into_values().flat_map(|changes| match changes.len() {
        ..=MOST_ROWS_LISTED => changes.iter().map(|change| entry(change, quote)).collect(),
        _ => product_entries(&changes, quote),
    });
    entries.collect()
}

fn product_entries(changes: &[&Change], quote: Quote) -> Vec<Entry> {
    let rows: Vec<&RowChange> = changes.iter().filter_map(|change| change.row()).collect();
    let (first, noun) = (changes[0], changes[0].key.subject.name());
    let entry = |run: Run<'_>| {
        let (line, details) = match run.rows[..] {
            [row] => {
                let terms = terms_change(&wording(row, false), quote);
                (format!("{noun} {}: {terms}", quote(&tuple_text(&row.tuple))), Vec::new())
            }
            _ => {
                let terms = terms_change(&run.terms, quote);
                let cell =
                    |(name, types): &(&str, String)| format!("{}: {}", quote(name), quote(types));
                let line = format!("{} {noun}s: {terms}; each combination of", run.rows.len());
                let exceptions =
                    run.exceptions.iter().map(|tuple| format!("except {}", quote(tuple)));
                (line, run.cells.iter().map(cell).chain(exceptions).collect())
            }
        };
        Entry { kind: first.kind(), impact: first.impact, line, details }
    };
    runs(&rows).into_iter().map(entry).collect()
}
