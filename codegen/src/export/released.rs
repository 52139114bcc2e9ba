//! The record of the rows that each released version has, against which `check` holds new rows.

use std::collections::BTreeSet;

use crate::model::{Model, Operator, Role, Row, VersionId};

const HEADER: &str = "\
# The rows that each version was released with. `check` warns of any other that lacks `since`.
# At a release: cargo run -p tosa-codegen -- export released > spec/released.toml
";

pub fn render(model: &Model) -> String {
    let mut text = HEADER.to_owned();
    for (index, version) in model.versions.iter().enumerate().filter(|(_, one)| !one.draft) {
        text += &format!("\n[released.\"{}\"]\n", version.name);
        for operator in &model.operators {
            let rows = operator.rows.iter().filter(|row| row.since == VersionId(index));
            let rows = BTreeSet::from_iter(rows.map(|row| entry(model, operator, row)));
            if !rows.is_empty() {
                text += &format!("{} = [{}]\n", operator.name, Vec::from_iter(rows).join(", "));
            }
        }
    }
    text
}

fn entry(model: &Model, operator: &Operator, row: &Row) -> String {
    let written = operator.variables.iter().zip(&row.types);
    let written = written.filter(|(variable, _)| variable.role == Role::Written);
    let types = Vec::from_iter(written.map(|(_, ty)| ty.map_or("-", |id| &model[id].name)));
    format!("\"{}: {}\"", types.join(" "), model.requirement_text(&row.any_of))
}
