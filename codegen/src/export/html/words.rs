//! The words that the page's script understands, in every spelling that readers know.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::model::{AttributeKind, Model, Operator};

/// The script folds letter case, `-`, and the affixes `EXT-`, `tosa.` and `_t`.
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
    let mut features: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for feature in &model.features {
        for spelling in [&feature.name].into_iter().chain(&feature.formerly) {
            features.entry(spelling).or_default().insert(&feature.name);
        }
    }
    for (alias, meant) in &model.aliases {
        features.entry(alias).or_default().extend(meant.iter().map(|id| &*model[*id].name));
    }
    let levels = model.levels.iter().map(|level| {
        let limits = model.limits.iter().zip(level.limits.iter().map(i64::to_string));
        json!({ "name": level.name, "limits": BTreeMap::from_iter(limits) })
    });
    let devices = model.devices.iter().map(|device| {
        let (words, name) = (model.device_target(device), &device.name);
        json!({ "name": name, "aliases": Vec::from_iter(device.other_words()), "target": words.join(",") })
    });
    let mut vocabulary = json!({
        "versions": Vec::from_iter(model.versions.iter().map(|version| &version.name)),
        "levels": Vec::from_iter(levels),
        "devices": Vec::from_iter(devices),
        "types": types,
        "features": features,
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

/// What else finds it, beside its summary.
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
        .chain(operator.limits.iter().flat_map(|limit| [&limit.id, &model[limit.max]]))
        .map(String::as_str)
        .collect();
    Vec::from_iter(words).join(" ")
}
