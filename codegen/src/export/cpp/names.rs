//! The specification's names and text as C++.

/// As in `kMaxPool2d`, `k1_0` and `kEthosU55_128`. The `k` keeps it from being a keyword or a macro.
pub fn enumerator(name: &str) -> String {
    let mut text = "k".to_owned();
    for (index, word) in name.split(['_', '-', '.']).enumerate() {
        if index > 0 && word.starts_with(|c: char| c.is_ascii_digit()) {
            text.push('_');
        }
        text.extend(word.chars().take(1).map(|c| c.to_ascii_uppercase()));
        text.extend(word.chars().skip(1).map(|c| c.to_ascii_lowercase()));
    }
    text
}

pub fn qualified(scope: &str, name: &str) -> String {
    format!("{scope}::{}", enumerator(name))
}

/// A `Set` of the enumerators of `scope`.
pub fn set<'a>(scope: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let members = Vec::from_iter(names.into_iter().map(|name| qualified(scope, name)));
    if members.is_empty() { "{}".into() } else { members.join(" | ") }
}

/// A comment for the end of a line, or nothing. A backslash, or its trigraph, would make the next
/// line part of the comment, and compilers warn of characters that reorder text.
pub fn comment(text: &str) -> String {
    let is_kept = |c: char| c != '\\' && (c.is_ascii_graphic() || c.is_alphanumeric());
    let words = Vec::from_iter(text.split(|c| !is_kept(c)).filter(|word| !word.is_empty()));
    match words.join(" ").replace("?/", "? /") {
        text if text.is_empty() => text,
        text => format!(" // {text}"),
    }
}
