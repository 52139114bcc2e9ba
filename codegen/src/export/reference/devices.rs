//! The devices, and what each lacks of an operator.

use std::collections::BTreeMap;

use super::Cell::{Code, Prose, Stack};
use super::operator::helped;
use super::{Page, Table};
use crate::model::{Devices, Model};

pub fn devices(model: &Model) -> Table {
    let lines = model.devices.iter().map(|device| {
        let limits = device.limits.iter().map(|(name, value)| Code(format!("{name} = {value}")));
        let target = Code(model.device_target(device).join(", "));
        let others = Stack(device.other_words().cloned().map(Code).collect());
        let summary = Prose(device.summary.clone());
        [Code(device.name.clone()), others, target, Stack(limits.collect()), summary]
    });
    Table::new("Devices", ["Device", "Other names and sizes", "Target", "Limits", "Summary"], lines)
}

impl Page<'_> {
    /// A table for each set of devices that have the same rules.
    pub(super) fn restrictions(self) -> Vec<Table> {
        let Self { model, operator } = self;
        let mut by_devices: BTreeMap<&Devices, Vec<_>> = BTreeMap::new();
        for restriction in &operator.restrictions {
            let gap = restriction.gap.iter().map(|gap| {
                let lack = Prose(format!("It lacks {}.", gap.text(model)));
                [Code("types".into()), helped(lack, &gap.help)]
            });
            let rules = restriction.rule_list.iter().map(|rule| {
                let demand =
                    rule.summary.clone().map_or_else(|| Code(rule.require.to_string()), Prose);
                let mark = if rule.is_warning { " (warning)" } else { "" };
                [Code(format!("{}{mark}", rule.id)), helped(demand, &rule.help)]
            });
            let simplification = restriction
                .simplification
                .iter()
                .map(|it| [Code(format!("{} (simplification)", it.id)), Prose(it.summary.clone())]);
            let lines = gap.chain(rules).chain(simplification);
            by_devices.entry(&restriction.devices).or_default().extend(lines);
        }
        let table = |(devices, lines): (&Devices, Vec<_>)| {
            let title = format!("On {}", model.device_names(devices).join(", "));
            Table { devices: devices.clone(), ..Table::new(&title, ["Rule", "Requires"], lines) }
        };
        by_devices.into_iter().map(table).collect()
    }
}
