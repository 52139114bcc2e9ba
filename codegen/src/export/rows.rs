//! Tab-separated rows: operator, tuple, version, requirement.

use std::collections::BTreeSet;

use crate::model::Model;

pub fn render(model: &Model) -> String {
    let mut lines = BTreeSet::new();
    for operator in &model.operators {
        for row in &operator.rows {
            let (tuple, version) = (model.tuple_text(operator, row), &model[row.since].name);
            lines.insert(format!(
                "{}\t{tuple}\t{version}\t{}\n",
                operator.name,
                model.requirement_text(&row.any_of)
            ));
        }
    }
    lines.into_iter().collect()
}
