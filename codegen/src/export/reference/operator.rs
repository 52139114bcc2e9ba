//! The parts of an operator that every target shares: its arguments and its rules.

use super::Cell::{self, Code, Prose, Run, Stack};
use super::{Page, Table, help, notes};
use crate::language::{Expression, Piece, Template};
use crate::model::*;

impl Page<'_> {
    pub(super) fn arguments(self) -> Table {
        let Operator { inputs, attributes, outputs, .. } = self.operator;
        let inputs = inputs.iter().map(move |input| self.argument("input", input));
        let outputs = outputs.iter().map(move |output| self.argument("output", output));
        let lines = inputs.chain(attributes.iter().map(|one| self.attribute(one))).chain(outputs);
        Table::new("Arguments", ["Role", "Name", "Type", "Shape", "Notes"], lines)
    }

    fn since(self, version: VersionId) -> Option<String> {
        (version > self.operator.since).then(|| format!("since {}", self.model[version].name))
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
            helped(
                notes([
                    arity,
                    presence(&argument.presence),
                    self.since(argument.since),
                    constness,
                    holds(&argument.holds),
                ]),
                &argument.help,
            ),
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
        [
            Prose("attribute".into()),
            Code(attribute.name.clone()),
            Code(ty),
            Code(shape.unwrap_or_default()),
            notes([
                presence(&attribute.presence),
                self.since(attribute.since),
                holds(&attribute.holds),
            ]),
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
        let message = Run(message(&rule.message).chain(needs.map(Prose)).collect());
        [Code(rule.id.clone()), Code(rule.require.to_string()), when, helped(message, &rule.help)]
    }

    pub(super) fn equations(self) -> Table {
        let lines = self
            .operator
            .equations
            .iter()
            .map(|(name, value)| [name.clone(), value.to_string()].map(Code));
        Table::new("Equations", ["Name", "Value"], lines)
    }

    pub(super) fn rules(self) -> Table {
        let holds_in = |rule: &Rule, version: VersionId| {
            rule.since.is_none_or(|since| since <= version)
                && rule.until.is_none_or(|until| version <= until)
        };
        let device = super::only_device(self.model);
        let rules = self.operator.rules.iter();
        let rules = rules.filter(|rule| device.is_none_or(|device| holds_in(rule, device.version)));
        let lines = rules.map(|rule| self.rule(rule));
        Table::new("Rules", ["Rule", "Requires", "Holds", "Otherwise"], lines)
    }

    pub(super) fn limits(self) -> Table {
        let lines = self.operator.limits.iter().map(|limit| {
            let max = helped(Cell::Limit(self.model[limit.max].clone()), &limit.help);
            [
                Code(limit.id.clone()),
                Code(Vec::from_iter(limit.of.iter().map(Expression::as_str)).join(", ")),
                max,
            ]
        });
        Table::new("Limits", ["Rule", "Values", "At most"], lines)
    }

    pub(super) fn corrections(self) -> Table {
        let corrections = self.operator.corrections.iter();
        let lines = corrections.map(|one| [Code(one.argument.clone()), Prose(one.reason.clone())]);
        Table::new("Corrections", ["Argument", "Reason"], lines)
    }
}

fn message(template: &Template) -> impl Iterator<Item = Cell> {
    template.pieces().iter().map(|piece| match piece {
        Piece::Text(text) => Prose(text.clone()),
        Piece::Value(expression, _) => Cell::Value(expression.to_string()),
    })
}

pub(super) fn helped(cell: Cell, remedy: &Option<String>) -> Cell {
    match (cell, remedy.as_ref().map(|remedy| help(&format!("Help: {remedy}")))) {
        (cell, None) => cell,
        (Prose(text), Some(remedy)) if text.is_empty() => remedy,
        (cell, Some(remedy)) => Stack(vec![cell, remedy]),
    }
}

fn presence(presence: &Presence) -> Option<String> {
    match presence {
        Presence::Required => None,
        Presence::Optional => Some("optional".into()),
        Presence::DefaultBool(value) => Some(format!("default {value}")),
        Presence::DefaultInt(value) => Some(format!("default {value}")),
        Presence::DefaultName(value) => Some(format!("default {value}")),
    }
}

fn shape(shapes: &[Shape], rank: Rank) -> String {
    let range = match rank {
        Rank::Exactly(_) if matches!(shapes, [Shape::Dimensions(_), ..]) => None,
        Rank::UpToLevel { min: 0, below_max: 0 } if !shapes.is_empty() => None,
        Rank::Exactly(rank) => Some(format!("rank {rank}")),
        Rank::Between(min, max) => Some(format!("rank {min} to {max}")),
        Rank::UpToLevel { min, below_max: 0 } => Some(format!("rank {min} to MAX_RANK")),
        Rank::UpToLevel { min, below_max } => Some(format!("rank {min} to MAX_RANK - {below_max}")),
        Rank::Any => None,
    };
    Vec::from_iter(shapes.iter().map(Shape::to_string).chain(range)).join(", ")
}

fn holds(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| format!("holds {}", names.join(", ")))
}
