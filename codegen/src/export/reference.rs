//! What the Markdown and HTML pages say, as tables that know neither syntax.

use crate::model::*;

pub struct Table<'a> {
    pub title: &'static str,
    pub header: Vec<&'a str>,
    pub lines: Vec<Line<'a>>,
}

pub struct Line<'a> {
    pub cells: Vec<Cell>,
    /// The row of the specification that it shows, if any.
    pub row: Option<&'a Row>,
}

pub enum Cell {
    /// Names and expressions.
    Code(String),
    Prose(String),
}

use Cell::{Code, Prose};

impl<'a> Table<'a> {
    fn new(
        title: &'static str,
        header: impl IntoIterator<Item = &'a str>,
        lines: impl Iterator<Item = impl IntoIterator<Item = Cell>>,
    ) -> Self {
        let lines = lines.map(|cells| Line { cells: Vec::from_iter(cells), row: None });
        Self { title, header: Vec::from_iter(header), lines: lines.collect() }
    }
}

pub fn catalog(model: &Model) -> Vec<Table<'_>> {
    let (profiles, extensions): (Vec<&Feature>, Vec<&Feature>) =
        model.features.iter().partition(|feature| feature.is_profile);
    let profiles =
        profiles.into_iter().map(|one| [Code(one.name.clone()), Prose(one.summary.clone())]);
    let extensions = extensions.into_iter().map(|one| {
        [
            Code(one.name.clone()),
            Code(names(model, &one.owners, " or ")),
            Prose(model[one.since].name.clone()),
            Prose(if one.experimental { "experimental" } else { "" }.into()),
            Prose(one.summary.clone()),
        ]
    });
    let levels = model.levels.iter().map(|level| &*level.name);
    let limits = model.limits.iter().enumerate().map(|(index, limit)| {
        let values = model.levels.iter().map(move |level| Prose(level.limits[index].to_string()));
        [Code(limit.clone())].into_iter().chain(values)
    });
    let values = model.enums.iter().flat_map(|declared| {
        declared.values.iter().map(|value| {
            [declared.name.clone(), value.name.clone(), names(model, &value.needs, " + ")].map(Code)
        })
    });
    present([
        Table::new("Profiles", ["Profile", "Summary"], profiles),
        Table::new("Extensions", ["Extension", "Beside", "Since", "Status", "Summary"], extensions),
        Table::new("Levels", ["Limit"].into_iter().chain(levels), limits),
        Table::new("Enums", ["Enum", "Value", "Needs"], values),
    ])
}

pub fn operator<'a>(model: &'a Model, operator: &'a Operator) -> Vec<Table<'a>> {
    let page = Page { model, operator };
    let equations =
        operator.equations.iter().map(|(name, value)| [Code(name.clone()), Code(value.clone())]);
    let limits = operator
        .limits
        .iter()
        .map(|limit| [limit.id.clone(), limit.of.join(", "), model[limit.max].clone()].map(Code));
    let rules = operator.rules.iter().map(|rule| page.rule(rule));
    let corrections = operator
        .corrections
        .iter()
        .map(|one| [Code(one.argument.clone()), Prose(one.reason.clone())]);
    present([
        Table::new("Arguments", ["Role", "Name", "Type", "Shape", "Notes"], page.arguments()),
        Table::new("Equations", ["Name", "Value"], equations),
        Table::new("Rules", ["Rule", "Requires", "Holds", "Otherwise"], rules),
        Table::new("Limits", ["Rule", "Values", "At most"], limits),
        page.tuples(),
        page.legacy_tuples(),
        Table::new("Corrections", ["Argument", "Reason"], corrections),
    ])
}

/// The profiles and extensions that some row of `operator` names.
pub fn features(operator: &Operator) -> Features {
    operator.rows.iter().flat_map(|row| &row.any_of).flatten().copied().collect()
}

pub fn names(model: &Model, features: &Features, separator: &str) -> String {
    Vec::from_iter(features.iter().map(|id| &*model[*id].name)).join(separator)
}

fn present<const N: usize>(tables: [Table<'_>; N]) -> Vec<Table<'_>> {
    tables.into_iter().filter(|table| !table.lines.is_empty()).collect()
}

#[derive(Clone, Copy)]
struct Page<'a> {
    model: &'a Model,
    operator: &'a Operator,
}

impl<'a> Page<'a> {
    fn arguments(self) -> impl Iterator<Item = [Cell; 5]> {
        let Operator { inputs, attributes, outputs, .. } = self.operator;
        let inputs = inputs.iter().map(move |input| self.argument("input", input));
        let outputs = outputs.iter().map(move |output| self.argument("output", output));
        inputs.chain(attributes.iter().map(move |one| self.attribute(one))).chain(outputs)
    }

    fn argument(self, role: &str, argument: &Argument) -> [Cell; 5] {
        let arity = match argument.arity {
            Arity::One => None,
            Arity::List => Some("a list".into()),
            Arity::WithScale(index) => {
                Some(format!("perhaps with scales of {}", self.variable(index)))
            }
        };
        let constness = match &argument.constness {
            Constness::Free => None,
            Constness::Required => Some("constant".into()),
            Constness::RequiredUnless(id) => {
                Some(format!("constant unless {}", self.model[*id].name))
            }
            Constness::Attribute(index) => {
                Some(format!("is {}", self.operator.attributes[*index].name))
            }
            Constness::Folded(value) => Some(format!("is {value}")),
        };
        [
            Prose(role.into()),
            Code(argument.name.clone()),
            Code(self.ty(argument.ty)),
            Code(shape(&argument.shapes, argument.rank)),
            notes([arity, constness, holds(&argument.holds)]),
        ]
    }

    fn attribute(self, attribute: &Attribute) -> [Cell; 5] {
        let (ty, shape) = match attribute.kind {
            AttributeKind::Bool => ("bool".into(), None),
            AttributeKind::Text => ("string".into(), None),
            AttributeKind::Graph { .. } => ("graph".into(), None),
            AttributeKind::Number(ty) => (self.ty(ty), None),
            AttributeKind::Enum(id) => (self.model[id].name.clone(), None),
            AttributeKind::Type(_, index) => (format!("the type {}", self.variable(index)), None),
            AttributeKind::Tensor(ty, rank) => {
                (self.ty(ty), Some(shape(attribute.shape.as_slice(), rank)))
            }
        };
        let presence = match &attribute.presence {
            Presence::Required => None,
            Presence::Optional => Some("optional".into()),
            Presence::DefaultBool(value) => Some(format!("default {value}")),
            Presence::DefaultInt(value) => Some(format!("default {value}")),
            Presence::DefaultName(value) => Some(format!("default {value}")),
        };
        let since = (attribute.since > self.operator.since)
            .then(|| format!("since {}", self.model[attribute.since].name));
        [
            Prose("attribute".into()),
            Code(attribute.name.clone()),
            Code(ty),
            Code(shape.unwrap_or_default()),
            notes([presence, since, holds(&attribute.holds)]),
        ]
    }

    fn variable(self, index: usize) -> String {
        let variables = &self.operator.variables;
        match variables[index].role {
            Role::ElementOf(column) => format!("element of {}", variables[column].name),
            Role::Written | Role::Free => variables[index].name.clone(),
        }
    }

    fn ty(self, ty: ArgumentType) -> String {
        match ty {
            ArgumentType::Variable(index) => self.variable(index),
            ArgumentType::Fixed(id) => self.model[id].name.clone(),
            ArgumentType::Shape => "shape".into(),
            ArgumentType::Any => "any".into(),
        }
    }

    fn rule(self, rule: &Rule) -> [Cell; 4] {
        let when = [
            rule.since.map(|id| format!("since {}", self.model[id].name)),
            rule.until.map(|id| format!("until {}", self.model[id].name)),
            rule.unless.map(|id| format!("unless {}", self.model[id].name)),
        ];
        let when =
            if when.iter().any(Option::is_some) { notes(when) } else { Prose("always".into()) };
        let needs = rule.unless.map(|id| format!(" needs {}", self.model[id].name));
        let message = rule.message.clone() + needs.as_deref().unwrap_or("");
        [Code(rule.id.clone()), Code(rule.require.clone()), when, Prose(message)]
    }

    fn tuples(self) -> Table<'a> {
        let lines =
            self.operator.rows.iter().map(|row| Line { cells: self.row(row), row: Some(row) });
        Table { title: "Tuples", header: self.row_header(), lines: lines.collect() }
    }

    fn legacy_tuples(self) -> Table<'a> {
        let lines = self.operator.legacy.iter().flat_map(|legacy| {
            legacy.rows.iter().enumerate().map(move |(index, row)| {
                let why =
                    (index == 0).then(|| format!("{}; use {}", legacy.reason, legacy.instead));
                self.row(row).into_iter().chain([Prose(why.unwrap_or_default())])
            })
        });
        Table::new("Legacy tuples", self.row_header().into_iter().chain(["Reason"]), lines)
    }

    fn written_columns(self) -> impl Iterator<Item = &'a Variable> {
        self.operator.variables.iter().take_while(|variable| variable.role == Role::Written)
    }

    fn row_header(self) -> Vec<&'a str> {
        let columns = self.written_columns().map(|column| &column.name).chain(&self.operator.sizes);
        columns.map(String::as_str).chain(["Since", "Needs"]).collect()
    }

    fn row(self, row: &Row) -> Vec<Cell> {
        let model = self.model;
        let types = row.types.iter().take(self.written_columns().count());
        let types = types.map(|ty| ty.map_or("-", |id| &model[id].name).to_owned());
        let needs = Vec::from_iter(row.any_of.iter().map(|way| names(model, way, " + ")));
        let columns = types.chain(row.sizes.iter().map(i64::to_string)).map(Code);
        columns.chain([Prose(model[row.since].name.clone()), Code(needs.join(" or "))]).collect()
    }
}

fn shape(shapes: &[Shape], rank: Rank) -> String {
    let one = |shape: &Shape| match shape {
        Shape::Dimensions(dimensions) => format!("[{}]", dimensions.join(", ")),
        Shape::Whole(expression) => expression.clone(),
    };
    let range = match rank {
        Rank::Exactly(_) if matches!(shapes, [Shape::Dimensions(_), ..]) => None,
        Rank::UpToLevel { min: 0, below_max: 0 } if !shapes.is_empty() => None,
        Rank::Exactly(rank) => Some(format!("rank {rank}")),
        Rank::Between(min, max) => Some(format!("rank {min} to {max}")),
        Rank::UpToLevel { min, below_max: 0 } => Some(format!("rank {min} to MAX_RANK")),
        Rank::UpToLevel { min, below_max } => Some(format!("rank {min} to MAX_RANK - {below_max}")),
        Rank::Any => None,
    };
    Vec::from_iter(shapes.iter().map(one).chain(range)).join(", ")
}

fn holds(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| format!("holds {}", names.join(", ")))
}

fn notes<const N: usize>(notes: [Option<String>; N]) -> Cell {
    Prose(Vec::from_iter(notes.into_iter().flatten()).join("; "))
}
