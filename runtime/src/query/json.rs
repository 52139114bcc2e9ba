//! A query's answer as JSON.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};
use tosa_tables::tables::{Row, RuleInfo};

use super::{Query, cells, requirement};

impl Serialize for Query {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = json!({
            "op": self.operator.name,
            "summary": self.operator.summary,
            "since": self.tables[self.operator.since].name,
            "rows": Vec::from_iter(self.rows.iter().map(|entry| row(self, entry))),
        });
        if let Some((name, rules)) = &self.device {
            let rules = Vec::from_iter(rules.iter().copied().map(rule));
            let simplifications = self.simplifications.iter();
            let first = simplifications.map(|it| json!({ "id": it.id, "summary": it.summary }));
            json["device"] =
                json!({ "name": name, "rules": rules, "simplifications": Vec::from_iter(first) });
        }
        json.serialize(serializer)
    }
}

fn row(Query { tables, operator, .. }: &Query, row: &Row) -> Value {
    let names = operator.columns().iter().chain(operator.size_columns).map(ToString::to_string);
    let types = Map::from_iter(names.zip(cells(tables, operator, row).into_iter().map(Into::into)));
    json!({ "types": types, "since": tables[row.since].name, "any_of": requirement(tables, row) })
}

fn rule(rule: &RuleInfo) -> Value {
    let RuleInfo { id, summary, require, help, .. } = rule;
    let severity = if rule.is_warning { "warning" } else { "error" };
    json!({ "id": id, "severity": severity, "summary": summary, "require": require, "help": help })
}
