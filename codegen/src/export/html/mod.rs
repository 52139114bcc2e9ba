//! One self-contained page. It is complete without its script, which only searches and filters.

use std::collections::BTreeSet;

use super::reference::{self, Cell, Line, Table};
use crate::model::{Feature, FeatureId, Model, Operator};

pub fn render(model: &Model) -> String {
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        versions = versions(model),
        profiles = switches(model, true),
        extensions = switches(model, false),
        columns = each(&model.features, column),
        matrix = each(&model.operators, |operator| matrix_line(model, operator)),
        operators = each(&model.operators, |operator| section(model, operator)),
        catalog = each(&reference::catalog(model), |one| table(model, one)),
    )
}

fn each<T>(items: impl IntoIterator<Item = T>, markup: impl FnMut(T) -> String) -> String {
    items.into_iter().map(markup).collect()
}

/// For text and for attributes in double quotes. Checked names need none of it.
fn escaped(text: &str) -> String {
    let text = text.replace(char::is_control, " ").replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn versions(model: &Model) -> String {
    each(model.versions.iter().enumerate(), |(index, version)| {
        let selected = if index + 1 == model.versions.len() { " selected" } else { "" };
        let draft = if version.draft { " (draft)" } else { "" };
        format!(r#"<option value="{index}"{selected}>{}{draft}</option>"#, version.name)
    })
}

fn switches(model: &Model, of_profiles: bool) -> String {
    let features = model.features.iter().filter(|feature| feature.is_profile == of_profiles);
    each(features, |Feature { name, summary, since, owners, .. }| {
        let (summary, since, owners) =
            (escaped(summary), since.0, reference::names(model, owners, " "));
        let data = format!(r#"data-since="{since}" data-owners="{owners}""#);
        let input = format!(r#"<input type="checkbox" value="{name}" {data} checked>"#);
        format!("<label title=\"{summary}\">{input}{name}</label>\n")
    })
}

fn column(feature: &Feature) -> String {
    format!(
        r#"<th scope="col" title="{}"><span>{}</span></th>"#,
        escaped(&feature.summary),
        feature.name
    )
}

fn matrix_line(model: &Model, operator: &Operator) -> String {
    let cells = each((0..model.features.len()).map(FeatureId), |id| {
        let rows =
            operator.rows.iter().filter(|row| row.any_of.iter().any(|way| way.contains(&id)));
        match rows.count() {
            0 => "<td></td>".into(),
            count => format!("<td>{count}</td>"),
        }
    });
    let (name, words) = (&operator.name, escaped(&search_words(model, operator)));
    format!(
        "<tr data-words=\"{words}\"><th scope=\"row\"><a href=\"#{name}\">{name}</a></th>\
         {cells}</tr>\n"
    )
}

fn search_words(model: &Model, operator: &Operator) -> String {
    let types = operator.rows.iter().flat_map(|row| &row.types).flatten();
    let features = reference::features(operator).into_iter().map(|id| &model[id].name);
    let words: BTreeSet<&str> = [&operator.name, &operator.group, &operator.summary]
        .into_iter()
        .chain(types.map(|id| &model[*id].name))
        .chain(features)
        .chain(operator.rules.iter().map(|rule| &rule.id))
        .chain(operator.limits.iter().map(|limit| &limit.id))
        .map(String::as_str)
        .collect();
    Vec::from_iter(words).join(" ")
}

fn section(model: &Model, operator: &Operator) -> String {
    let (name, since, summary) =
        (&operator.name, &model[operator.since].name, escaped(&operator.summary));
    let tables = each(&reference::operator(model, operator), |one| table(model, one));
    format!(
        "<section id=\"{name}\">\n\
         <h2><a href=\"#{name}\">{name}</a> <small>since {since}</small></h2>\n\
         <p>{summary}</p>\n<p class=\"tally\"></p>\n{tables}</section>\n"
    )
}

fn table(model: &Model, table: &Table<'_>) -> String {
    let header = each(&table.header, |name| format!(r#"<th scope="col">{name}</th>"#));
    let lines = each(&table.lines, |one| line(model, one));
    format!(
        "<table><caption>{}</caption>\n\
         <thead><tr>{header}</tr></thead><tbody>\n{lines}</tbody></table>\n",
        table.title
    )
}

fn line(model: &Model, line: &Line<'_>) -> String {
    let data = each(line.row, |row| {
        let ways = Vec::from_iter(row.any_of.iter().map(|way| reference::names(model, way, " ")));
        format!(r#" data-since="{}" data-ways="{}""#, row.since.0, ways.join("|"))
    });
    let cells = each(&line.cells, |cell| match cell {
        Cell::Code(text) => format!("<td><code>{}</code></td>", escaped(text)),
        Cell::Prose(text) => format!("<td>{}</td>", escaped(text)),
    });
    format!("<tr{data}>{cells}</tr>\n")
}
