//! A reference manual in GitHub's Markdown.

use super::reference::{self, Cell, Table};
use crate::model::{Model, Operator};

pub fn render(model: &Model) -> String {
    let mut text = String::from("# TOSA operators\n\n");
    text += &index(model);
    text.extend(reference::catalog(model).iter().map(|one| table("##", one)));
    text.extend(model.operators.iter().map(|one| operator(model, one)));
    text
}

fn index(model: &Model) -> String {
    let lines = model.operators.iter().map(|operator| {
        vec![
            format!("[`{0}`](#{0})", operator.name),
            model[operator.since].name.clone(),
            code(&reference::names(model, &reference::features(operator), ", ")),
        ]
    });
    grid(&["Operator", "Since", "Profiles and extensions"], lines)
}

fn operator(model: &Model, operator: &Operator) -> String {
    let tables = reference::operator(model, operator);
    let tables: String = tables.iter().map(|one| table("###", one)).collect();
    // Leading with the version keeps a summary from starting a list or a heading.
    let (since, summary) = (&model[operator.since].name, prose(&operator.summary));
    format!("\n## `{}`\n\nSince TOSA {since}. {summary}\n{tables}", operator.name)
}

fn table(heading: &str, table: &Table<'_>) -> String {
    let cell = |cell: &Cell| match cell {
        Cell::Code(text) => code(text),
        Cell::Prose(text) => prose(text),
    };
    let lines = table.lines.iter().map(|line| line.cells.iter().map(cell).collect());
    format!("\n{heading} {}\n\n{}", table.title, grid(&table.header, lines))
}

fn grid(header: &[&str], lines: impl Iterator<Item = Vec<String>>) -> String {
    let top = [header.iter().map(|name| prose(name)).collect(), vec!["---".into(); header.len()]];
    top.into_iter().chain(lines).map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
}

fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// Checked names and expressions hold no backtick or backslash, but `|` would end the cell.
fn code(text: &str) -> String {
    if text.is_empty() {
        String::new()
    } else {
        format!("`{}`", one_line(text).replace('|', "\\|"))
    }
}

fn prose(text: &str) -> String {
    let escaped = |c: char| ["\\`*_[]<>|~&$".contains(c).then_some('\\'), Some(c)];
    one_line(text).chars().flat_map(escaped).flatten().collect()
}
