//! Words the changes for a person. Text and Markdown differ only in how they set this outline.

use std::collections::{BTreeMap, BTreeSet};

use crate::diff::change::{Change, Difference, Impact, Kind, Subject, Terms};
use crate::diff::value::listed;

/// More rows than this, of one operator and changed alike, are summed up.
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
        Difference::Row { old, new, .. } => format!(": {}", terms_change(old, new, quote)),
    };
    let line = match change.key.name.as_str() {
        "" => format!("{}{what}", change.key.subject.name()),
        name => format!("{} {}{what}", change.key.subject.name(), quote(name)),
    };
    Entry { kind: change.kind(), impact: change.impact, line, details: Vec::new() }
}

fn terms_change(old: &[Terms], new: &[Terms], quote: Quote) -> String {
    let text = |terms: &[Terms]| {
        let each = terms.iter().map(|one| format!("{} since {}", one.requirement, one.since));
        quote(&listed(each))
    };
    let sides = [old, new].into_iter().filter(|terms| !terms.is_empty());
    Vec::from_iter(sides.map(text)).join(" -> ")
}

fn row_entries(changes: &[Change], quote: Quote) -> Vec<Entry> {
    let mut alike: BTreeMap<(Kind, Impact), Vec<&Change>> = BTreeMap::new();
    for change in changes {
        alike.entry((change.kind(), change.impact)).or_default().push(change);
    }
    let entries = alike.into_values().flat_map(|changes| match changes.len() {
        ..=MOST_ROWS_LISTED => changes.iter().map(|change| entry(change, quote)).collect(),
        _ => vec![summary(&changes, quote)],
    });
    entries.collect()
}

/// The types that each variable takes among these rows, and what the rows need.
fn summary(changes: &[&Change], quote: Quote) -> Entry {
    let mut cells: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let mut all_terms = [(); 2].map(|()| Vec::new());
    for change in changes {
        let Difference::Row { tuple, old, new } = &change.difference else { continue };
        for (variable, cell) in tuple {
            cells.entry(variable).or_default().insert(cell);
        }
        all_terms[0].extend(old);
        all_terms[1].extend(new);
    }
    let cells =
        cells.iter().map(|(name, types)| format!("{}: {}", quote(name), quote(&listed(types))));
    let sides = all_terms.iter().filter(|terms| !terms.is_empty());
    let terms = Vec::from_iter(sides.map(|terms| quote(&common_terms(terms)))).join(" -> ");
    let first = changes[0];
    Entry {
        kind: first.kind(),
        impact: first.impact,
        line: format!("{} {}s: {terms}; among", changes.len(), first.key.subject.name()),
        details: cells.collect(),
    }
}

/// As in `7 requirements with pro_fp since 1.1`.
fn common_terms(terms: &[&Terms]) -> String {
    let requirements = BTreeSet::from_iter(terms.iter().map(|one| &one.requirement));
    let ways = requirements.iter().flat_map(|requirement| &requirement.0);
    let common = ways.cloned().reduce(|common, way| &common & &way).unwrap_or_default();
    let needs = match requirements.len() {
        1 => listed(requirements),
        count if common.is_empty() => format!("{count} requirements"),
        count => format!("{count} requirements with {}", listed(common)),
    };
    format!("{needs} since {}", listed(BTreeSet::from_iter(terms.iter().map(|one| one.since))))
}
