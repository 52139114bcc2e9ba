//! What the Markdown and HTML pages say, as tables that know neither syntax.

mod additions;
mod catalog;
mod devices;
mod operator;
mod rewrites;
mod support;

pub use additions::additions;
pub use catalog::catalog;

use crate::model::{Device, Devices, Features, Model, Operator, Requirement, TypeId, VersionId};

pub struct Table {
    pub title: String,
    pub header: Vec<String>,
    pub lines: Vec<Line>,
    /// The devices that it is about, if it is not about every target.
    pub devices: Devices,
}

pub struct Line {
    pub cells: Vec<Cell>,
    /// For a line that only some targets have.
    pub gate: Option<Gate>,
}

/// What a target needs to have a line, and the types that it is about.
pub struct Gate {
    pub kind: Gated,
    pub since: VersionId,
    pub any_of: Requirement,
    pub types: Vec<TypeId>,
    pub lacked_by: Devices,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gated {
    Tuple,
    Legacy,
    Option,
}

pub enum Cell {
    /// Names and expressions.
    Code(String),
    Prose(String),
    /// An expression in a message, which stands for its value.
    Value(String),
    /// The name of a limit, whose value depends on the level.
    Limit(String),
    /// The name of an operator, as a link.
    Operator(String),
    /// One after the other.
    Run(Vec<Cell>),
    /// One under the other.
    Stack(Vec<Cell>),
}

impl Table {
    fn new<'a>(
        title: &str,
        header: impl IntoIterator<Item = &'a str>,
        lines: impl IntoIterator<Item = impl Into<Line>>,
    ) -> Self {
        let header = header.into_iter().map(str::to_owned).collect();
        let lines = lines.into_iter().map(Into::into).collect();
        Self { title: title.to_owned(), header, lines, devices: Devices::new() }
    }
}

impl<T: IntoIterator<Item = Cell>> From<T> for Line {
    fn from(cells: T) -> Self {
        Self { cells: Vec::from_iter(cells), gate: None }
    }
}

/// The types come first: they are what most readers look for.
pub fn operator(model: &Model, operator: &Operator) -> Vec<Table> {
    let page = Page { model, operator };
    let shared = [
        page.tuples(),
        page.legacy_tuples(),
        page.options(),
        page.arguments(),
        page.equations(),
        page.rules(),
        page.limits(),
    ];
    let last = [page.remedies(), page.rewrites(), page.corrections()];
    present(shared.into_iter().chain(page.restrictions()).chain(last))
}

pub fn title(model: &Model) -> String {
    only_device(model)
        .map_or("TOSA operators".into(), |device| format!("TOSA operators on {}", device.name))
}

/// The device of a reference that is about just one.
pub fn only_device(model: &Model) -> Option<&Device> {
    model.devices.first().filter(|_| model.is_device_view)
}

/// What an operator is: its summary, its earlier names, and whether it has left.
pub fn summary(operator: &Operator) -> String {
    let withdrawn = operator.withdrawn.as_ref().map(|withdrawal| {
        format!("It has left the specification: {}; use {}.", withdrawal.reason, withdrawal.instead)
    });
    let formerly = formerly(&operator.formerly).map(|names| format!("Formerly {names}."));
    Vec::from_iter([operator.summary.clone()].into_iter().chain(formerly).chain(withdrawn))
        .join(" ")
}

/// The gates of an operator's tuples and options, without those of its legacy tuples.
pub fn gates(tables: &[Table]) -> impl Iterator<Item = &Gate> + Clone {
    let gates = tables.iter().flat_map(|table| &table.lines).filter_map(|line| line.gate.as_ref());
    gates.filter(|gate| gate.kind != Gated::Legacy)
}

pub fn names(model: &Model, features: &Features, separator: &str) -> String {
    Vec::from_iter(features.iter().map(|id| &*model[*id].name)).join(separator)
}

fn formerly(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| names.join(", "))
}

/// Without the empty ones.
fn present(tables: impl IntoIterator<Item = Table>) -> Vec<Table> {
    tables.into_iter().filter(|table| !table.lines.is_empty()).collect()
}

/// A help text, in which backticks mark code.
fn help(text: &str) -> Cell {
    let is_paired = text.matches('`').count().is_multiple_of(2) && !text.contains('\\');
    let parts = text.split(|c| c == '`' && is_paired).map(str::to_owned);
    Cell::Run(
        parts
            .zip([Cell::Prose, Cell::Code].iter().cycle())
            .map(|(part, cell)| cell(part))
            .collect(),
    )
}

fn notes(notes: impl IntoIterator<Item = Option<String>>) -> Cell {
    Cell::Prose(Vec::from_iter(notes.into_iter().flatten()).join("; "))
}

/// One operator's part of the reference.
#[derive(Clone, Copy)]
struct Page<'a> {
    model: &'a Model,
    operator: &'a Operator,
}
