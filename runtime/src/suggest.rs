//! "Did you mean".

/// Help for a `wrong` name, if one of `names` is near it.
pub fn did_you_mean<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let wrong = wrong.to_ascii_lowercase();
    let tolerance = wrong.len().div_ceil(3).min(3);
    let close = names.into_iter().filter(|name| name.len().abs_diff(wrong.len()) <= tolerance);
    let (distance, name) =
        close.map(|name| (strsim::osa_distance(&wrong, &name.to_ascii_lowercase()), name)).min()?;
    (distance <= tolerance).then(|| format!("did you mean `{name}`?"))
}
