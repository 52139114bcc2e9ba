//! One C++17 header of `constexpr` tables.
//!
//! `header.h` holds the types and the lookups, written by hand. This module fills its two gaps: the
//! enums, and the tables. Checked names are the only text that reaches code; summaries go in comments.

mod names;
mod operators;

use names::{comment, enumerator, qualified, set};

use crate::model::{FeatureId, Features, Model, VersionId};
use crate::output::MARK;

pub fn render(model: &Model) -> String {
    // Split first, so that no summary can pass for a gap.
    let pieces = include_str!("header.h").split("@ENUMS@").flat_map(|rest| rest.split("@TABLES@"));
    let fillings = [format!("// {MARK} export cpp. Do not edit.\n"), enums(model), tables(model)];
    fillings.iter().zip(pieces).flat_map(|(filling, piece)| [filling, piece]).collect()
}

fn enums(model: &Model) -> String {
    let operators = model.operators.iter();
    let most_variables = operators.clone().map(|one| one.columns().len()).max().unwrap_or(0).max(1);
    [
        enumeration("Version", "Oldest first.", model.versions.iter().map(|one| (&*one.name, ""))),
        enumeration(
            "Feature",
            "The profiles, then the extensions.",
            model.features.iter().map(|one| (&*one.name, &*one.summary)),
        ),
        enumeration("Limit", "What a level bounds.", model.limits.iter().map(|name| (&**name, ""))),
        enumeration(
            "Level",
            "The first stands for no level.",
            model.levels.iter().map(|one| (&*one.name, &*one.summary)),
        ),
        enumeration("Type", "Element types.", model.types.iter().map(|one| (&*one.name, ""))),
        enumeration(
            "Device",
            "Whole targets, which may lack some of what their profiles allow.",
            model.devices.iter().map(|one| (&*one.name, &*one.summary)),
        ),
        enumeration("Op", "Operators.", operators.map(|one| (&*one.name, &*one.summary))),
        format!(
            "inline constexpr std::size_t kLimitCount = {};\n\
             inline constexpr std::size_t kMostVariables = {most_variables};\n",
            model.limits.len()
        ),
    ]
    .join("\n")
}

/// From each item's name and summary.
fn enumeration<'a>(
    name: &str,
    about: &str,
    items: impl Iterator<Item = (&'a str, &'a str)>,
) -> String {
    let mut text = String::new();
    let mut count = 0;
    for (item, summary) in items {
        // A row marks an absent type with 0.
        let value = if name == "Type" && count == 0 { " = 1" } else { "" };
        text += &format!("  {}{value},{}\n", enumerator(item), comment(summary));
        count += 1;
    }
    let bits = if count < 256 { 8 } else { 16 };
    format!("// {about}\nenum class {name} : std::uint{bits}_t {{\n{text}}};\n")
}

fn tables(model: &Model) -> String {
    let version = |id: VersionId| qualified("Version", &model[id].name);
    let features =
        |ids: &Features| set("Feature", ids.iter().map(|id: &FeatureId| &*model[*id].name));
    let versions = model.versions.iter().map(|one| (&*one.name, format!(", {}", one.draft)));
    let feature_fields = model.features.iter().map(|one| {
        let (since, profiles) = (version(one.since), features(&one.owners));
        (&*one.name, format!(", {}, {since}, {profiles}", one.is_profile))
    });
    let levels = model.levels.iter().map(|one| {
        let limits = Vec::from_iter(one.limits.iter().map(i64::to_string));
        (&*one.name, format!(", {{{}}}", limits.join(", ")))
    });
    let devices = model.devices.iter().map(|one| {
        let level = qualified("Level", &model.levels[one.level].name);
        (&*one.name, format!(", {}, {}, {level}", version(one.version), features(&one.features)))
    });
    let aliases = model.devices.iter().flat_map(|device| {
        let id = qualified("Device", &device.name);
        device.other_words().map(move |alias| format!("{{\"{alias}\", {id}}}"))
    });
    [
        infos("Version", versions),
        infos("Feature", feature_fields),
        infos("Limit", model.limits.iter().map(|name| (&**name, String::new()))),
        infos("Level", levels),
        infos("Type", model.types.iter().map(|one| (&*one.name, format!(", {}", one.bits)))),
        infos("Device", devices),
        array("DeviceAlias", "kDeviceAliases", aliases),
        operators::rows(model),
        infos("Op", model.operators.iter().map(|one| (&*one.name, operators::fields(model, one)))),
    ]
    .join("\n")
}

/// The table of an enum, from each item's name and the fields that follow its id and name.
fn infos<'a>(kind: &str, items: impl Iterator<Item = (&'a str, String)>) -> String {
    let entry = |(name, fields)| format!("{{{}, \"{name}\"{fields}}}", qualified(kind, name));
    array(&format!("{kind}Info"), &format!("k{kind}s"), items.map(entry))
}

fn array(element: &str, name: &str, entries: impl Iterator<Item = String>) -> String {
    let lines = Vec::from_iter(entries.map(|entry| format!("  {entry},\n")));
    let value =
        if lines.is_empty() { "{}".into() } else { format!("{{{{\n{}}}}}", lines.concat()) };
    format!("inline constexpr std::array<{element}, {}> {name} = {value};\n", lines.len())
}
