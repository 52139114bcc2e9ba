//! The tables of everything that is no operator.

use super::Cell::{Code, Prose};
use super::{Table, formerly, names, notes, present};
use crate::model::{Feature, Model};

pub fn catalog(model: &Model) -> Vec<Table> {
    let was = |names: &[String]| formerly(names).map(|names| format!("formerly {names}"));
    let (profiles, extensions): (Vec<&Feature>, Vec<&Feature>) =
        model.features.iter().partition(|feature| feature.is_profile);
    let profiles =
        profiles.into_iter().map(|one| [Code(one.name.clone()), Prose(one.summary.clone())]);
    let extensions = extensions.into_iter().map(|one| {
        [
            Code(one.name.clone()),
            Code(names(model, &one.owners, " or ")),
            Prose(model[one.since].name.clone()),
            notes([one.experimental.then(|| "experimental".into()), was(&one.formerly)]),
            Prose(one.summary.clone()),
        ]
    });
    let levels = model.levels.iter().map(|level| &*level.name);
    let limits = model.limits.iter().enumerate().map(|(index, limit)| {
        let values = model.levels.iter().map(move |level| Prose(level.limits[index].to_string()));
        [Code(limit.clone())].into_iter().chain(values)
    });
    let types = model.types.iter().map(|ty| {
        let spelling = ty.mlir.first().cloned().unwrap_or_default();
        let notes = notes([was(&ty.formerly), ty.help.clone()]);
        [Code(ty.name.clone()), Prose(ty.bits.to_string()), Code(spelling), notes]
    });
    let values = model.enums.iter().flat_map(|declared| {
        declared.values.iter().map(|value| {
            [declared.name.clone(), value.name.clone(), names(model, &value.needs, " + ")].map(Code)
        })
    });
    present([
        Table::new("Profiles", ["Profile", "Summary"], profiles),
        Table::new("Extensions", ["Extension", "Beside", "Since", "Status", "Summary"], extensions),
        Table::new("Levels", ["Limit"].into_iter().chain(levels), limits),
        super::devices::devices(model),
        Table::new("Types", ["Type", "Bits", "In MLIR", "Notes"], types),
        Table::new("Enums", ["Enum", "Value", "Needs"], values),
    ])
}
