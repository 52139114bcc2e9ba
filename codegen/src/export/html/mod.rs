//! One self-contained page. It is complete without its script, which only searches and filters.

mod words;

use super::reference::{self, Cell, Gated, Line, Table};
use crate::model::{Feature, FeatureId, Model, Operator};

/// A cell with more markup than this gets a wider column.
const LONG_CELL: usize = 60;

/// In the order in which they depend on each other.
const SCRIPTS: [&str; 5] = [
    include_str!("parse.js"),
    include_str!("target.js"),
    include_str!("search.js"),
    include_str!("operators.js"),
    include_str!("page.js"),
];

pub fn render(model: &Model) -> String {
    let pages =
        Vec::from_iter(model.operators.iter().map(|one| (one, reference::operator(model, one))));
    let later = model.versions.iter().skip(1).map(|version| &version.name);
    format!(
        include_str!("page.html"),
        title = reference::title(model),
        style = include_str!("page.css"),
        script = SCRIPTS.join("\n"),
        vocabulary = escaped(&words::vocabulary(model).to_string()),
        devices = devices(model),
        versions = versions(model),
        levels = each(&model.levels, |level| format!("<option>{}</option>", level.name)),
        added =
            each(later, |name| format!(r#"<option value="{name}">only what {name} adds</option>"#)),
        profiles = switches(model, true),
        extensions = switches(model, false),
        additions = each(&reference::additions(model), |one| {
            let (title, frame) = (&one.title, frame(model, one));
            format!("<details class=\"additions\"><summary>{title}</summary>\n{frame}</details>\n")
        }),
        columns = each(shown_features(model), |id| column(&model[id])),
        matrix = each(&pages, |(operator, tables)| matrix_line(model, operator, tables)),
        operators = each(&pages, |(operator, tables)| section(model, operator, tables)),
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

fn devices(model: &Model) -> String {
    each(&model.devices, |device| {
        let names =
            [&device.name].into_iter().chain(device.configurations.iter().map(|one| &one.name));
        let options = each(names, |name| format!("<option>{name}</option>"));
        format!(r#"<optgroup label="{}">{options}</optgroup>"#, device.name)
    })
}

/// Those that some target can have or, on a device's page, that the device has.
fn shown_features(model: &Model) -> impl Iterator<Item = FeatureId> {
    let device = reference::only_device(model);
    (0..model.features.len()).map(FeatureId).filter(move |id| {
        !model[*id].owners.is_empty() && device.is_none_or(|device| device.features.contains(id))
    })
}

fn switches(model: &Model, of_profiles: bool) -> String {
    let features = shown_features(model).map(|id| &model[id]);
    each(
        features.filter(|one| one.is_profile == of_profiles),
        |Feature { name, summary, .. }| {
            let input = format!(r#"<input type="checkbox" value="{name}" checked>"#);
            format!("<label title=\"{}\">{input}{name}</label>\n", escaped(summary))
        },
    )
}

fn column(feature: &Feature) -> String {
    format!(
        r#"<th scope="col" title="{}"><span>{}</span></th>"#,
        escaped(&feature.summary),
        feature.name
    )
}

fn matrix_line(model: &Model, operator: &Operator, tables: &[Table]) -> String {
    let cells = each(shown_features(model), |id| {
        let gates =
            reference::gates(tables).filter(|gate| gate.any_of.iter().any(|way| way.contains(&id)));
        let tuples = gates.clone().filter(|gate| gate.kind == Gated::Tuple).count();
        let more = if gates.count() > tuples { "+" } else { "" };
        if tuples == 0 { format!("<td>{more}</td>") } else { format!("<td>{tuples}{more}</td>") }
    });
    let (name, names) = (&operator.name, escaped(&words::names(model, operator)));
    let keywords = escaped(&words::keywords(model, operator));
    let since =
        (operator.since.0 > 0).then(|| format!(" <small>{}</small>", model[operator.since].name));
    format!(
        "<tr data-names=\"{names}\" data-keywords=\"{keywords}\">\
         <th scope=\"row\"><a href=\"#{name}\">{}</a>{}</th>{cells}<td></td></tr>\n",
        name.replace('_', "_<wbr>"),
        since.unwrap_or_default()
    )
}

fn section(model: &Model, operator: &Operator, tables: &[Table]) -> String {
    let (name, since) = (&operator.name, &model[operator.since].name);
    let (summary, tables) =
        (escaped(&reference::summary(operator)), each(tables, |one| table(model, one)));
    format!(
        "<section id=\"{name}\">\n\
         <h2><a href=\"#{name}\">{name}</a> <small>since {since}</small> \
         <a class=\"to-search\" href=\"#the-search\">Search (/)</a></h2>\n\
         <p>{summary}</p>\n<p class=\"tally\"></p>\n{tables}</section>\n"
    )
}

fn table(model: &Model, table: &Table) -> String {
    if !table.devices.is_empty() {
        let (devices, title) = (model.device_names(&table.devices).join(" "), &table.title);
        return format!(
            "<details data-devices=\"{devices}\" open><summary><h3>{title}</h3></summary>\n{}</details>\n",
            frame(model, table)
        );
    }
    let class =
        if table.lines.iter().any(|line| line.gate.is_some()) { r#" class="gated""# } else { "" };
    format!("<div{class}><h3>{}</h3>\n{}</div>\n", table.title, frame(model, table))
}

fn frame(model: &Model, table: &Table) -> String {
    let header = each(&table.header, |name| format!(r#"<th scope="col">{}</th>"#, escaped(name)));
    let (title, lines) = (&table.title, each(&table.lines, |one| line(model, one)));
    format!(
        "<div class=\"frame\"><table aria-label=\"{title}\">\n\
         <thead><tr>{header}</tr></thead><tbody>\n{lines}</tbody></table></div>"
    )
}

fn line(model: &Model, line: &Line) -> String {
    let data = each(&line.gate, |gate| {
        let kind = match gate.kind {
            Gated::Tuple => "tuple",
            Gated::Legacy => "legacy",
            Gated::Option => "option",
        };
        let ways = Vec::from_iter(gate.any_of.iter().map(|way| reference::names(model, way, " ")));
        let types = Vec::from_iter(gate.types.iter().map(|id| &*model[*id].name));
        let (since, ways, types) = (gate.since.0, ways.join("|"), types.join(" "));
        let lacking = model.device_names(&gate.lacked_by).join(" ");
        let lacking =
            if lacking.is_empty() { lacking } else { format!(r#" data-lacked="{lacking}""#) };
        format!(
            r#" data-kind="{kind}" data-since="{since}" data-ways="{ways}" data-types="{types}"{lacking}"#
        )
    });
    let cells = each(line.cells.iter().map(cell), |markup| {
        format!(
            "<td{}>{markup}</td>",
            if markup.len() > LONG_CELL { r#" class="long""# } else { "" }
        )
    });
    format!("<tr{data}>{cells}</tr>\n")
}

fn cell(content: &Cell) -> String {
    match content {
        Cell::Code(text) => format!("<code>{}</code>", escaped(text)),
        Cell::Prose(text) => escaped(text),
        Cell::Value(text) => format!("<var>{}</var>", escaped(text)),
        Cell::Limit(name) => format!(r#"<code>{name}</code><small data-limit="{name}"></small>"#),
        Cell::Operator(name) => format!(r##"<a href="#{name}"><code>{name}</code></a>"##),
        Cell::Run(cells) => each(cells, cell),
        Cell::Stack(cells) => Vec::from_iter(cells.iter().map(cell)).join("<br>"),
    }
}
