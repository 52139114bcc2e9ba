//! A reference manual in GitHub's Markdown.

use super::reference::{self, Cell, Table};
use crate::model::{Model, Operator};

pub fn render(model: &Model) -> String {
    let mut text = format!("# {}\n\n", reference::title(model));
    text += &index(model);
    let tables = reference::additions(model).into_iter().chain(reference::catalog(model));
    text.extend(tables.map(|one| table("##", &one)));
    text.extend(model.operators.iter().map(|one| operator(model, one)));
    text
}

fn index(model: &Model) -> String {
    let lines = model.operators.iter().map(|operator| {
        let tables = reference::operator(model, operator);
        let features = reference::gates(&tables).flat_map(|gate| &gate.any_of).flatten().copied();
        vec![
            cell(&Cell::Operator(operator.name.clone())),
            model[operator.since].name.clone(),
            code(&reference::names(model, &features.collect(), ", ")),
        ]
    });
    grid(&["Operator", "Since", "Profiles and extensions"], lines)
}

fn operator(model: &Model, operator: &Operator) -> String {
    let tables = reference::operator(model, operator);
    let tables: String = tables.iter().map(|one| table("###", one)).collect();
    // Leading with the version keeps a summary from starting a list or a heading.
    let (since, summary) = (&model[operator.since].name, prose(&reference::summary(operator)));
    format!("\n## `{}`\n\nSince TOSA {since}. {summary}\n{tables}", operator.name)
}

fn table(heading: &str, table: &Table) -> String {
    let lines = table.lines.iter().map(|line| line.cells.iter().map(cell).collect());
    format!("\n{heading} {}\n\n{}", table.title, grid(&table.header, lines))
}

fn cell(content: &Cell) -> String {
    match content {
        Cell::Code(text) | Cell::Limit(text) => code(text),
        Cell::Prose(text) => prose(text),
        Cell::Value(text) => format!("‹{}›", code(text)),
        Cell::Operator(name) => format!("[`{name}`](#{name})"),
        Cell::Run(cells) => cells.iter().map(cell).collect(),
        Cell::Stack(cells) => Vec::from_iter(cells.iter().map(cell)).join("<br>"),
    }
}

fn grid(header: &[impl AsRef<str>], lines: impl Iterator<Item = Vec<String>>) -> String {
    let top = [
        header.iter().map(|name| prose(name.as_ref())).collect(),
        vec!["---".into(); header.len()],
    ];
    top.into_iter().chain(lines).map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
}

fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// A code span in a table, where `|` would end the cell. A backtick would end the span, and
/// renderers disagree on a backslash before `|`, so text with either is escaped as prose.
fn code(text: &str) -> String {
    match one_line(text) {
        text if text.is_empty() || text.contains(['`', '\\']) => prose(&text),
        text => format!("`{}`", text.replace('|', "\\|")),
    }
}

fn prose(text: &str) -> String {
    let escaped = |c: char| ["\\`*_[]<>|~&$".contains(c).then_some('\\'), Some(c)];
    text.replace(char::is_control, " ").chars().flat_map(escaped).flatten().collect()
}
