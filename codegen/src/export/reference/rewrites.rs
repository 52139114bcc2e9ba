//! How an operator is written with others.

use super::Cell::{Code, Prose, Stack};
use super::{Page, Table};
use crate::model::Expression;

impl Page<'_> {
    pub(super) fn rewrites(self) -> Table {
        let lines = self.operator.rewriting.rewrites.iter().map(|rewrite| {
            let devices = self.model.device_names(&rewrite.devices).join(", ");
            let summary =
                Some(Prose(rewrite.summary.clone())).filter(|_| !rewrite.summary.is_empty());
            let lines = rewrite.lines(Expression::to_string).into_iter().map(Code);
            [
                Code(rewrite.id.clone()),
                Prose(if devices.is_empty() { "every target".into() } else { devices }),
                Stack(summary.into_iter().chain(lines).collect()),
            ]
        });
        Table::new("Rewrites", ["Rewrite", "For", "Becomes"], lines)
    }
}
