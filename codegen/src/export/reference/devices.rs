//! The devices, and what each lacks of an operator.

use super::Cell::{Code, Prose, Stack};
use super::operator::helped;
use super::{Page, Table};
use crate::model::{Model, Restriction};

pub fn devices(model: &Model) -> Table {
    let lines = model.devices.iter().map(|device| {
        let limits = device.limits.iter().map(|(name, value)| Code(format!("{name} = {value}")));
        let target = Code(model.device_target(device).join(", "));
        [Code(device.name.clone()), target, Stack(limits.collect()), Prose(device.summary.clone())]
    });
    Table::new("Devices", ["Device", "Target", "Limits", "Summary"], lines)
}

impl Page<'_> {
    pub(super) fn restrictions(self) -> Table {
        let Self { model, operator } = self;
        let lines = |restriction: &Restriction| {
            let devices = || Code(model.device_names(&restriction.devices).join(", "));
            let gap = restriction.gap.iter().map(|gap| {
                let lack = Prose(format!("It lacks {}.", gap.text(model)));
                [devices(), Code("types".into()), helped(lack, &gap.help)]
            });
            let rules = restriction.rule_list.iter().map(|rule| {
                let demand =
                    rule.summary.clone().map_or_else(|| Code(rule.require.to_string()), Prose);
                let mark = if rule.is_warning { " (warning)" } else { "" };
                [devices(), Code(format!("{}{mark}", rule.id)), helped(demand, &rule.help)]
            });
            Vec::from_iter(gap.chain(rules))
        };
        Table::new(
            "On devices",
            ["Devices", "Rule", "Requires"],
            operator.restrictions.iter().flat_map(lines),
        )
    }
}
