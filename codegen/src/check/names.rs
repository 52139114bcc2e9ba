//! Resolving and vetting names.

use std::collections::BTreeMap;

use crate::diagnostic::Diagnostics;
use crate::source::Span;
use crate::syntax::Text;

const LONGEST_NAME: usize = 64;

/// The position of `name` among `names`, or an error that offers the nearest.
pub fn find<'a>(
    diagnostics: &mut Diagnostics,
    what: &str,
    name: &Text,
    names: impl Iterator<Item = &'a String> + Clone,
) -> Option<usize> {
    let position = names.clone().position(|known| known == name.get_ref());
    if position.is_none() {
        diagnostics
            .error(name.span(), format!("unknown {what} `{name}`"))
            .suggest(name.get_ref(), names.map(String::as_str));
    }
    position
}

/// How a kind of name is written.
#[derive(Clone, Copy)]
pub enum Style {
    /// `pro_int`, `conv2d`.
    Lower,
    /// `cf`, `+mxfp`.
    Alias,
    /// `MAX_RANK`.
    Upper,
    /// `A_zp`, `N`.
    Symbol,
    /// `8k`.
    Level,
    /// `1.0`.
    Version,
    /// `batch-broadcast`.
    Id,
}

/// Names become Rust identifiers, file names and words of a target, so their form is strict.
pub fn vet(diagnostics: &mut Diagnostics, what: &str, name: &Text, style: Style) -> bool {
    let text = name.get_ref();
    let text = text.strip_prefix('+').filter(|_| matches!(style, Style::Alias)).unwrap_or(text);
    let (is_letter, separator, form): (fn(&char) -> bool, char, &str) = match style {
        Style::Lower | Style::Alias | Style::Level => {
            (char::is_ascii_lowercase, '_', "lower-case letters and digits, joined by `_`")
        }
        Style::Upper => {
            (char::is_ascii_uppercase, '_', "capital letters and digits, joined by `_`")
        }
        Style::Symbol => (char::is_ascii_alphabetic, '_', "letters and digits, joined by `_`"),
        Style::Id => {
            (char::is_ascii_lowercase, '-', "lower-case letters and digits, joined by `-`")
        }
        Style::Version => (|_| false, '.', "two numbers, joined by `.`"),
    };
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| is_letter(&c) || c.is_ascii_digit());
    let starts_well = match style {
        Style::Version => text.matches('.').count() == 1,
        Style::Level | Style::Id => true,
        _ => text.starts_with(|c: char| is_letter(&c)),
    };
    let is_good = starts_well && text.len() <= LONGEST_NAME && text.split(separator).all(is_word);
    if !is_good {
        let start = if starts_well || matches!(style, Style::Version) {
            ""
        } else {
            ", with a letter first"
        };
        diagnostics
            .error(name.span(), format!("`{name}` cannot name {what}"))
            .help(format!("use {form}{start}, up to {LONGEST_NAME} in all"));
    }
    is_good
}

/// Compares as [`Namespace::claim_loosely`] does.
pub fn refuse_reserved(diagnostics: &mut Diagnostics, what: &str, name: &Text, reserved: &[&str]) {
    if reserved.iter().any(|word| loosely(word) == loosely(name.get_ref())) {
        diagnostics.error(name.span(), format!("`{name}` is reserved, and cannot name {what}"));
    }
}

pub fn loosely(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

/// Numbers that stand for names in a file format, and so must differ from each other.
pub struct Numbers<T>(BTreeMap<T, Span>);

impl<T: Ord> Numbers<T> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn claim(&mut self, diagnostics: &mut Diagnostics, number: T, name: &Text) {
        let first = self.0.entry(number).or_insert(name.span());
        if *first != name.span() {
            diagnostics
                .error(name.span(), format!("the number of `{name}` is taken"))
                .related(first.clone(), "by this");
        }
    }
}

/// Names that must differ from each other.
#[derive(Default)]
pub struct Namespace(BTreeMap<String, Span>);

impl Namespace {
    /// Returns whether `name` is new.
    pub fn claim(&mut self, diagnostics: &mut Diagnostics, name: &Text) -> bool {
        self.claim_as(diagnostics, name.get_ref().clone(), name)
    }

    /// For names that become Rust variants, where `a_1` and `a1` would be the same.
    pub fn claim_loosely(&mut self, diagnostics: &mut Diagnostics, name: &Text) -> bool {
        self.claim_as(diagnostics, loosely(name.get_ref()), name)
    }

    fn claim_as(&mut self, diagnostics: &mut Diagnostics, key: String, name: &Text) -> bool {
        let first = self.0.entry(key).or_insert(name.span());
        let is_new = *first == name.span();
        if !is_new {
            diagnostics
                .error(name.span(), format!("the name `{name}` is taken"))
                .related(first.clone(), "by this");
        }
        is_new
    }
}
