//! The JSON report: one object, with every row.

use serde_json::{Value, json};

use super::Report;
use crate::upstream::diff::change::{Change, Difference, RowChange, Terms};

pub fn render(report: &Report<'_>) -> String {
    let changes: Vec<Value> = report.changes.iter().map(change).collect();
    let mut report = json!({
        "old": report.old,
        "new": report.new,
        "breaking": report.breaking(),
        "released": report.released(),
        "changes": changes,
    });
    // The order of keys would otherwise depend on which features of serde_json the build has.
    report.sort_all_objects();
    format!("{report:#}\n")
}

fn change(change: &Change) -> Value {
    let mut object = json!({
        "change": change.kind().name(),
        "operator": change.key.operator,
        "subject": change.key.subject.name(),
        "name": change.key.name.as_str(),
        "breaking": change.impact.breaking,
        "released": change.impact.released,
    });
    match &change.difference {
        Difference::Added(description) => object["new"] = json!(description),
        Difference::Removed(description) => object["old"] = json!(description),
        Difference::Changed { property, old, new } => {
            object["property"] = json!(property);
            object["old"] = json!(old);
            object["new"] = json!(new);
        }
        Difference::Row(RowChange { tuple, old, new, .. }) => {
            object["tuple"] = json!(tuple);
            object["old"] = old.iter().map(terms).collect();
            object["new"] = new.iter().map(terms).collect();
        }
    }
    object
}

fn terms(terms: &Terms) -> Value {
    json!({ "since": terms.since.to_string(), "any_of": terms.requirement.0 })
}
