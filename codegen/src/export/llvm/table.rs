//! One operator's rows as LLVM's tuples, which have a type for each operand.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::demand::{Alternative, Demand};
use crate::model::{
    Argument, ArgumentType, Arity, Attribute, AttributeKind, Model, Operator, Row, TypeId,
};

pub struct Table<'a> {
    pub operator: &'a Operator,
    /// Each tuple, as in `i8T, i32T`, with what it demands.
    pub entries: Vec<(String, Demand<'a>)>,
    /// The types, features and versions that rows need and LLVM has no name for.
    pub unnamed: BTreeSet<String>,
    /// How many rows need one of those.
    pub left_out: usize,
    pub is_untyped: bool,
}

impl<'a> Table<'a> {
    pub fn new(model: &'a Model, operator: &'a Operator) -> Self {
        let operands = operands(model, operator);
        let mut names = Names { model, unnamed: BTreeSet::new() };
        let mut alternatives: IndexMap<String, Vec<Alternative<'a>>> = IndexMap::new();
        let mut left_out = 0;
        for row in operator.rows.iter().filter(|_| !operands.is_empty()) {
            match (names.tuple(&operands, row), names.alternatives(row)) {
                (Some(tuple), Some(more)) => alternatives.entry(tuple).or_default().extend(more),
                _ => left_out += 1,
            }
        }
        let entries = alternatives
            .into_iter()
            .filter_map(|(tuple, alternatives)| Some((tuple, Demand::of(&alternatives)?)));
        let (unnamed, is_untyped) = (names.unnamed, operands.is_empty());
        Self { operator, entries: entries.collect(), unnamed, left_out, is_untyped }
    }
}

/// Where one type of a tuple comes from.
#[derive(Clone, Copy)]
enum Operand {
    Column(usize),
    Fixed(TypeId),
}

/// Those that `[llvm.operands]` lists; otherwise all that have a column's type.
fn operands(model: &Model, operator: &Operator) -> Vec<Operand> {
    let listed = model.llvm.operands.get(&operator.name);
    let attributes = operator.attributes.iter().filter_map(bound_type);
    let (inputs, outputs) = (operator.inputs.iter(), operator.outputs.iter());
    let all = inputs.flat_map(types).chain(attributes).chain(outputs.flat_map(types));
    let operand = |(_, ty): (&String, ArgumentType)| match ty {
        ArgumentType::Variable(index) if index < operator.columns().len() => {
            Some(Operand::Column(index))
        }
        ArgumentType::Fixed(id) if listed.is_some() => Some(Operand::Fixed(id)),
        _ => None,
    };
    match listed {
        Some(names) => {
            let named = |wanted| all.clone().filter(move |(name, _)| *name == wanted);
            names.iter().flat_map(named).filter_map(operand).collect()
        }
        None => all.filter_map(operand).collect(),
    }
}

/// A list counts once, and its scales once more.
fn types(argument: &Argument) -> impl Iterator<Item = (&String, ArgumentType)> + Clone {
    let scale = match argument.arity {
        Arity::WithScale(variable) => Some(ArgumentType::Variable(variable)),
        Arity::One | Arity::List => None,
    };
    [argument.ty].into_iter().chain(scale).map(|ty| (&argument.name, ty))
}

fn bound_type(attribute: &Attribute) -> Option<(&String, ArgumentType)> {
    let AttributeKind::Type(_, variable) = attribute.kind else { return None };
    Some((&attribute.name, ArgumentType::Variable(variable)))
}

/// Translates to LLVM's names, and remembers what has none.
struct Names<'a> {
    model: &'a Model,
    unnamed: BTreeSet<String>,
}

impl<'a> Names<'a> {
    fn get<Id: Ord>(
        &mut self,
        names: &'a BTreeMap<Id, String>,
        id: Id,
        (what, ours): (&str, &str),
    ) -> Option<&'a str> {
        if !names.contains_key(&id) {
            self.unnamed.insert(format!("{what} {ours}"));
        }
        names.get(&id).map(String::as_str)
    }

    fn tuple(&mut self, operands: &[Operand], row: &Row) -> Option<String> {
        let model = self.model;
        let types = operands.iter().filter_map(|operand| match *operand {
            Operand::Column(column) => row.types[column],
            Operand::Fixed(id) => Some(id),
        });
        let names = types.map(|id| self.get(&model.llvm.types, id, ("type", &model[id].name)));
        Some(names.collect::<Option<Vec<&str>>>()?.join(", "))
    }

    /// The ways to enable `row` that LLVM can name, if there are any.
    fn alternatives(&mut self, row: &Row) -> Option<Vec<Alternative<'a>>> {
        let (model, since) = (self.model, row.since);
        let version = self.get(&model.llvm.versions, since, ("version", &model[since].name))?;
        let alternatives = row.any_of.iter().filter_map(|features| {
            let mut alternative = Alternative { since, version, ..Alternative::default() };
            for &id in features {
                let feature = &model[id];
                let what = if feature.is_profile { "profile" } else { "extension" };
                let name = self.get(&model.llvm.features, id, (what, &feature.name))?;
                let owners = feature.owners.iter().filter_map(|id| model.llvm.features.get(id));
                alternative.add(name, feature.is_profile, owners.map(String::as_str).collect());
            }
            Some(alternative)
        });
        Some(alternatives.collect::<Vec<Alternative<'a>>>())
            .filter(|alternatives| !alternatives.is_empty())
    }
}
