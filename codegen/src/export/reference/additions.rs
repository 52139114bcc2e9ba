//! What each version adds to the one before it.

use super::Cell::{self, Code, Prose, Run};
use super::{Table, present};
use crate::model::{Model, Operator, VersionId};

pub fn additions(model: &Model) -> Vec<Table> {
    let newest = super::only_device(model).map_or(model.versions.len() - 1, |one| one.version.0);
    present((1..=newest).map(|version| table(model, VersionId(version))))
}

fn table(model: &Model, version: VersionId) -> Table {
    let link = |operator: &Operator| Cell::Operator(operator.name.clone());
    let operators = || model.operators.iter().filter(|operator| operator.withdrawn.is_none());
    // Each older operator that gains something, with what that is.
    let gains = |gain: &dyn Fn(&Operator) -> Vec<String>| {
        let older = operators().filter(|operator| operator.since < version);
        let gains =
            older.map(|operator| (operator, gain(operator))).filter(|(_, all)| !all.is_empty());
        Vec::from_iter(gains.map(|(operator, all)| {
            Run(vec![link(operator), Prose(format!(" ({})", all.join(", ")))])
        }))
    };
    let extensions = model.features.iter().filter(|feature| feature.since == version);
    let tuples = |operator: &Operator| {
        let count = operator.rows.iter().filter(|row| row.since == version).count();
        Vec::from_iter((count > 0).then(|| count.to_string()))
    };
    let arguments = |operator: &Operator| {
        let inputs = operator.inputs.iter().map(|one| (one.since, &one.name));
        let all = inputs.chain(operator.attributes.iter().map(|one| (one.since, &one.name)));
        all.filter(|(since, _)| *since == version).map(|(_, name)| name.clone()).collect()
    };
    let rules = |operator: &Operator, begin: bool| {
        let changed = operator.rules.iter().filter(|rule| match begin {
            true => rule.since == Some(version),
            false => rule.until == Some(VersionId(version.0 - 1)),
        });
        changed.map(|rule| rule.id.clone()).collect()
    };
    let dynamic = model[version].dynamic_shapes && !model.versions[version.0 - 1].dynamic_shapes;
    let lines = [
        ("Operators", operators().filter(|one| one.since == version).map(link).collect()),
        ("Extensions", extensions.map(|one| Code(one.name.clone())).collect()),
        ("Tuples", gains(&tuples)),
        ("Arguments", gains(&arguments)),
        ("Rules that begin", gains(&|operator| rules(operator, true))),
        ("Rules that end", gains(&|operator| rules(operator, false))),
        ("Shapes", Vec::from_iter(dynamic.then(|| Prose("A dimension may be left open".into())))),
    ];
    let lines = lines.into_iter().filter(|(_, items)| !items.is_empty()).map(|(kind, items)| {
        let items = items.into_iter().flat_map(|item| [Prose(", ".into()), item]).skip(1);
        [Prose(kind.into()), Run(items.collect())]
    });
    Table::new(&format!("What {} adds", model[version].name), ["Kind", "Added"], lines)
}
