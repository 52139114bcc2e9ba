//! Sorts the files by their place in the directory, and parses each.

use std::collections::BTreeMap;

use super::FORMAT;
use super::shadowing::give_up_aliases;
use crate::diagnostic::Diagnostics;
use crate::source::{File, Sources};
use crate::syntax::{self, CatalogFile, OperatorFile, Spanned, Text};

#[derive(Default)]
pub struct Files {
    pub catalogs: Vec<CatalogFile>,
    /// `None` for a file that could not be parsed.
    pub shared: BTreeMap<String, Option<Part>>,
    /// The base's file, then each overlay's.
    pub operators: BTreeMap<String, Vec<Option<Part>>>,
}

pub struct Part {
    /// The file's name, placed at its start.
    pub name: Text,
    pub group: String,
    pub layer: usize,
    pub file: OperatorFile,
}

/// `None` if the catalog cannot be read, since nothing else makes sense without it.
pub fn load(sources: &Sources, diagnostics: &mut Diagnostics) -> Option<Files> {
    // In the wrong directory, every file would be a list of mistakes.
    let is_head = |file: &File| {
        file.path == "spec.toml" || file.text.lines().any(|line| line.trim().starts_with("format"))
    };
    if let (false, Some(root)) = (sources.files.iter().any(is_head), sources.roots.first()) {
        report_no_format(root, diagnostics);
        return None;
    }
    let mut files = Files::default();
    let mut states_format = vec![false; sources.roots.len()];
    let (mut readable, mut base_catalogs) = (true, 0);
    for file in &sources.files {
        match file.path.split_once('/') {
            Some(("ops", rest)) => {
                let (name, part) = part(file, rest, diagnostics);
                let parts = files.operators.entry(name).or_default();
                match (parts.iter().flatten().find(|other| other.layer == file.layer), part) {
                    (Some(first), Some(second)) => report_twice(first, &second, diagnostics),
                    (_, part) => parts.push(part),
                }
            }
            Some(("shared", rest)) => {
                let (name, part) = part(file, rest, diagnostics);
                files.give_up_shared(&name, file.layer);
                match (files.shared.get(&name), part) {
                    (Some(Some(first)), Some(second)) => report_twice(first, &second, diagnostics),
                    (_, part) => _ = files.shared.insert(name, part),
                }
            }
            _ => match syntax::parse::<CatalogFile>(file, diagnostics) {
                Some(catalog) => {
                    if let Some(format) = &catalog.format {
                        states_format[file.layer] = true;
                        readable &= check_format(format, diagnostics);
                    }
                    if file.layer > 0 {
                        give_up_aliases(&mut files.catalogs[..base_catalogs], &catalog);
                    } else {
                        base_catalogs += 1;
                    }
                    files.catalogs.push(catalog);
                }
                None => readable = false,
            },
        }
    }
    for (root, _) in
        sources.roots.iter().zip(states_format).filter(|(_, stated)| readable && !stated)
    {
        report_no_format(root, diagnostics);
    }
    files.give_up_operators(diagnostics);
    readable.then_some(files)
}

fn report_no_format(root: &str, diagnostics: &mut Diagnostics) {
    diagnostics
        .absent(format!("{root}: no file states the format"))
        .help(format!("put `format = {FORMAT}` at the top of {root}/spec.toml"));
}

fn check_format(format: &Spanned<i64>, diagnostics: &mut Diagnostics) -> bool {
    let known = *format.get_ref() == FORMAT;
    if !known {
        diagnostics.error(
            format.span(),
            format!("this is format {format}, and this tosa-codegen reads format {FORMAT}"),
        );
    }
    known
}

fn part(file: &File, path: &str, diagnostics: &mut Diagnostics) -> (String, Option<Part>) {
    let path = path.strip_suffix(".toml").unwrap_or(path);
    let (group, name) = path.rsplit_once('/').unwrap_or(("", path));
    let part = syntax::parse(file, diagnostics).map(|parsed| Part {
        name: Spanned::new(file.start..file.start, name.to_owned()),
        group: group.to_owned(),
        layer: file.layer,
        file: parsed,
    });
    (name.to_owned(), part)
}

fn report_twice(first: &Part, second: &Part, diagnostics: &mut Diagnostics) {
    diagnostics
        .error(second.name.span(), format!("a second file is named `{}`", second.name))
        .related(first.name.span(), "the first");
}
