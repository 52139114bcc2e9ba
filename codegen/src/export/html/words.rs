//! The words that the page's script understands, in every spelling that readers know.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::export::reference::only_device;
use crate::model::{AttributeKind, Features, Model, Operator};

/// What `parse.js` reads targets with, and `search.js` searches with.
pub fn vocabulary(model: &Model) -> Value {
    let mut types: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for ty in &model.types {
        for spelling in [&ty.name].into_iter().chain(&ty.formerly).chain(&ty.mlir) {
            types.entry(spelling).or_default().insert(&ty.name);
        }
    }
    // Arm's names for them in enums, and in `.tosa` files: `INT8`, `BOOLEAN`.
    for value in model.enums.iter().flat_map(|declared| &declared.values) {
        if let Some(ty) = value.ty {
            types.entry(&value.name).or_default().insert(&model[ty].name);
        }
    }
    let names = |ids: &Features| Vec::from_iter(ids.iter().map(|id| &model[*id].name));
    let features = model.features.iter().map(|feature| {
        json!({
            "name": feature.name,
            "formerly": feature.formerly,
            "isProfile": feature.is_profile,
            "since": feature.since.0,
            "owners": names(&feature.owners),
        })
    });
    let aliases =
        model.aliases.iter().map(|(name, ids)| json!({ "name": name, "features": names(ids) }));
    let levels = model.levels.iter().map(|level| {
        let limits = model.limits.iter().zip(level.limits.iter().map(i64::to_string));
        json!({ "name": level.name, "limits": BTreeMap::from_iter(limits) })
    });
    let devices = model.devices.iter().map(|device| {
        json!({
            "name": device.name,
            "aliases": device.aliases,
            "sizes": Vec::from_iter(device.configurations.iter().map(|one| &one.name)),
            "version": device.version.0,
            "level": device.level,
            "features": names(&device.features),
        })
    });
    let default_device = only_device(model).or(model.default_device.map(|id| &model[id]));
    let mut vocabulary = json!({
        "versions": Vec::from_iter(model.versions.iter().map(|version| &version.name)),
        "levels": Vec::from_iter(levels),
        "features": Vec::from_iter(features),
        "aliases": Vec::from_iter(aliases),
        "devices": Vec::from_iter(devices),
        "defaultTarget": default_device.map_or("all", |device| &device.name),
        "isOfOneDevice": model.is_device_view,
        "types": types,
    });
    vocabulary.sort_all_objects();
    vocabulary
}

/// Every name that an operator goes by.
pub fn names(model: &Model, operator: &Operator) -> String {
    let spirv = model.spirv.operations.iter().filter(|(_, one)| one.operator == operator.name);
    let names =
        [&operator.name].into_iter().chain(&operator.formerly).chain(spirv.map(|(name, _)| name));
    Vec::from_iter(names.map(String::as_str)).join(" ")
}

/// The words that find an operator in a search, beside its names and its summary.
pub fn keywords(model: &Model, operator: &Operator) -> String {
    let enums = operator.attributes.iter().filter_map(|attribute| match attribute.kind {
        AttributeKind::Enum(id) => Some(&model[id]),
        _ => None,
    });
    let words: BTreeSet<&str> = [&operator.group]
        .into_iter()
        .chain(operator.inputs.iter().map(|input| &input.name))
        .chain(operator.attributes.iter().flat_map(|one| one.alias.iter().chain([&one.name])))
        .chain(enums.flat_map(|declared| &declared.values).map(|value| &value.name))
        .chain(operator.rules.iter().map(|rule| &rule.id))
        .chain(operator.restrictions.iter().flat_map(|one| &one.rule_list).map(|rule| &rule.id))
        .chain(operator.limits.iter().flat_map(|limit| [&limit.id, &model[limit.max]]))
        .map(String::as_str)
        .collect();
    Vec::from_iter(words).join(" ")
}
