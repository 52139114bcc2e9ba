//! One operator's rows as LLVM's tuples, which have a type for each operand.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::demand::{Demand, Way};
use crate::model::{
    Argument, ArgumentType, Arity, Attribute, AttributeKind, Features, LlvmFormat, Model, Operator,
    Row, TypeId,
};

pub struct Table<'a> {
    pub operator: &'a Operator,
    /// Each tuple, as in `i8T, i32T`, with what it demands. An operator without element types has
    /// one, which is empty.
    pub tuples: Vec<(String, Demand<'a>)>,
    /// The types, features and versions that rows need and LLVM has no name for.
    pub unnamed: BTreeSet<String>,
    /// How many rows need one of those.
    pub left_out: usize,
    /// It has no element types, and this release cannot look such an operator up.
    pub is_skipped: bool,
    /// It has no element types, and is newer than the profiles and extensions that it needs.
    pub loses_version: bool,
}

impl<'a> Table<'a> {
    pub fn new(model: &'a Model, llvm: &'a LlvmFormat, operator: &'a Operator) -> Self {
        let operands = operands(llvm, operator);
        let is_skipped = operands.is_empty() && !llvm.tries_every_entry;
        let rows = if is_skipped { &[][..] } else { &operator.rows };
        let mut names = Names { model, llvm, unnamed: BTreeSet::new() };
        let mut ways: IndexMap<String, Vec<Way<'a>>> = IndexMap::new();
        let mut left_out = 0;
        for row in rows {
            match (names.tuple(&operands, row), names.ways(row)) {
                (Some(tuple), Some(more)) => ways.entry(tuple).or_default().extend(more),
                _ => left_out += 1,
            }
        }
        let is_newer = |row: &Row| {
            let is_older = |way: &Features| way.iter().all(|id| model[*id].since < row.since);
            row.any_of.iter().any(is_older)
        };
        let demand = |ways: &[Way<'a>]| Demand::of(ways, llvm.tries_every_entry);
        Self {
            operator,
            tuples: ways.into_iter().map(|(tuple, ways)| (tuple, demand(&ways))).collect(),
            unnamed: names.unnamed,
            left_out,
            is_skipped,
            loses_version: operands.is_empty() && rows.iter().any(is_newer),
        }
    }
}

/// Where one type of a tuple comes from.
#[derive(Clone, Copy)]
enum Operand {
    Column(usize),
    Fixed(TypeId),
}

/// Those that `[llvm.operands]` lists; otherwise all that have a column's type.
fn operands(llvm: &LlvmFormat, operator: &Operator) -> Vec<Operand> {
    let listed = llvm.operands.get(&operator.name);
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
    llvm: &'a LlvmFormat,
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
        let (model, llvm) = (self.model, self.llvm);
        let types = operands.iter().filter_map(|operand| match *operand {
            Operand::Column(column) => row.types[column],
            Operand::Fixed(id) => Some(id),
        });
        let names = types.map(|id| self.get(&llvm.types, id, ("type", &model[id].name)));
        Some(names.collect::<Option<Vec<&str>>>()?.join(", "))
    }

    /// The ways to enable `row` that LLVM can name, if there are any.
    fn ways(&mut self, row: &Row) -> Option<Vec<Way<'a>>> {
        let (model, llvm, since) = (self.model, self.llvm, row.since);
        self.get(&llvm.versions, since, ("version", &model[since].name))?;
        let ways = row.any_of.iter().filter_map(|features| {
            let extensions = features.iter().filter(|id| !model[**id].is_profile);
            let owners = extensions.map(|id| &model[*id].owners).filter(|all| all.len() == 1);
            let implied =
                owners.flatten().filter_map(|id| llvm.features.get(id).map(String::as_str));
            let mut way = Way { since, implied: implied.collect(), ..Way::default() };
            for &id in features {
                let (what, names) = match model[id].is_profile {
                    true => ("profile", &mut way.profiles),
                    false => ("extension", &mut way.extensions),
                };
                names.insert(self.get(&llvm.features, id, (what, &model[id].name))?);
            }
            Some(way)
        });
        Some(Vec::from_iter(ways)).filter(|ways| !ways.is_empty())
    }
}
