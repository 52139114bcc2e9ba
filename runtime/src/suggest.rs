//! "Did you mean".

use tosa_tables::Tables;

/// Help for the name of an operator that the tables lack.
pub fn operator(tables: &Tables, wrong: &str) -> Option<String> {
    if tables.flatbuffer.operators.iter().any(|later| later.name.eq_ignore_ascii_case(wrong)) {
        return Some("it belongs to a later draft of TOSA than these tables follow".to_owned());
    }
    did_you_mean(wrong, tables.operators.iter().map(|operator| operator.name))
}

/// Help for the word at fault in a target.
pub fn target(tables: &Tables, wrong: &str) -> String {
    let features = tables.features.iter().map(|feature| feature.name);
    let words = features
        .chain(tables.versions.iter().map(|version| version.name))
        .chain(tables.levels.iter().map(|level| level.name))
        .chain(tables.devices.iter().map(|device| device.name))
        .chain(tables.devices.iter().flat_map(|device| device.configurations).map(|one| one.name));
    let is_known = words.clone().any(|word| word.eq_ignore_ascii_case(wrong));
    did_you_mean(wrong, words.clone()).filter(|_| !is_known).unwrap_or_else(|| {
        format!("a target is a comma list of {}", Vec::from_iter(words).join(", "))
    })
}

/// Help for a `wrong` name, if one of `names` is near it.
pub fn did_you_mean<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let wrong = wrong.to_ascii_lowercase();
    let tolerance = wrong.len().div_ceil(3).min(3);
    let close = names.into_iter().filter(|name| name.len().abs_diff(wrong.len()) <= tolerance);
    let (distance, name) =
        close.map(|name| (strsim::osa_distance(&wrong, &name.to_ascii_lowercase()), name)).min()?;
    (distance <= tolerance).then(|| format!("did you mean `{name}`?"))
}
