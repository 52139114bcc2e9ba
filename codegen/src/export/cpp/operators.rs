//! Each operator's variables and rows, one row to a line.

use std::collections::BTreeSet;

use super::names::{enumerator, qualified, set};
use crate::model::{Model, Operator, Role};

/// The arrays that `kOps` points into.
pub fn rows(model: &Model) -> String {
    let arrays: String = model.operators.iter().map(|operator| arrays(model, operator)).collect();
    format!(
        "namespace data {{\n\n\
         using T = Type;\nusing V = Version;\nusing F = Feature;\nusing D = Device;\n\
         {arrays}\n}} // namespace data\n"
    )
}

/// The fields of an `OpInfo` after its id and name.
pub fn fields(model: &Model, operator: &Operator) -> String {
    let span = |suffix: &str, is_empty: bool| match is_empty {
        true => "{}".to_owned(),
        false => format!("data::{}{suffix}", enumerator(&operator.name)),
    };
    format!(
        ", {}, {}, {}, {}",
        qualified("Version", &model[operator.since].name),
        span("Variables", operator.columns().is_empty()),
        operator.columns().iter().filter(|column| column.role == Role::Written).count(),
        span("Rows", operator.rows.iter().all(|row| row.any_of.is_empty())),
    )
}

/// C++ has no empty array, so one that would be empty is left out.
fn arrays(model: &Model, operator: &Operator) -> String {
    let name = enumerator(&operator.name);
    let mut text = "\n".to_owned();
    let variables =
        Vec::from_iter(operator.columns().iter().map(|one| format!("\"{}\"", one.name)));
    if !variables.is_empty() {
        let variables = variables.join(", ");
        text += &format!("inline constexpr const char *{name}Variables[] = {{{variables}}};\n");
    }
    // The header's search needs this order. Rows that differ only in a size become one.
    let ways: BTreeSet<_> = operator
        .rows
        .iter()
        .flat_map(|row| row.any_of.iter().map(|way| (&row.types, row.since, way, &row.lacked_by)))
        .collect();
    if ways.is_empty() {
        return text;
    }
    text += &format!("inline constexpr Row {name}Rows[] = {{\n");
    for (types, since, way, lacked_by) in ways {
        let types =
            Vec::from_iter(types.iter().flatten().map(|id| qualified("T", &model[*id].name)));
        let mut fields = vec![
            format!("{{{}}}", types.join(", ")),
            qualified("V", &model[since].name),
            set("F", way.iter().map(|id| &*model[*id].name)),
        ];
        fields.extend((!lacked_by.is_empty()).then(|| set("D", model.device_names(lacked_by))));
        text += &format!("  {{{}}},\n", fields.join(", "));
    }
    text + "};\n"
}
