//! The oracle: what the TOML says of one case, which labels the exported tests and vets examples.
//!
//! It runs the same plans as the validator in `tosa-tables` and shares no code with it, so that
//! each tests the other. It is plain and slow where the validator is fast. It never guesses: what
//! depends on an operation's neighbours, or would take too long, is [`Fault::Undecided`].

mod arguments;
mod evaluate;
mod lists;
mod numbers;
mod tensors;
mod value;

use self::evaluate::{Evaluator, FUEL, Locals};
use self::value::{Gap, Outcome, Sorted, Value, integer};
use crate::model::*;

/// One operator, in one version and at one level.
#[derive(Clone, Copy)]
pub struct Oracle<'a> {
    pub model: &'a Model,
    pub operator: &'a Operator,
    pub version: VersionId,
    /// An index into the model's levels.
    pub level: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// A value that its type cannot hold.
    Unwritable,
    /// Whether it is valid depends on more than the operation, or takes too long to tell.
    Undecided,
    Types,
    Rank(Holder),
    MaxRank,
    MaxSize,
    /// A dimension below 1, or a part of a block.
    Extent(Holder),
    Constant(Holder),
    /// An input of a later version.
    Given(Holder),
    Attribute(usize),
    /// The graph with this index does not take or give its lists.
    Signature(usize),
    /// These two have the index of their step in the plan.
    Shape(Holder, usize),
    Rule(usize),
}

/// A fault that a target may lift, in any of some ways.
pub struct Demand {
    pub fault: Fault,
    pub ways: Vec<(VersionId, Features)>,
}

#[derive(Default)]
pub struct Judgement {
    /// What no profile or extension mends.
    pub faults: Vec<Fault>,
    /// That of the tuple comes first.
    pub demands: Vec<Demand>,
}

impl Demand {
    pub fn of_rows<'a>(rows: impl Iterator<Item = &'a Row>) -> Self {
        let ways = rows.flat_map(|row| row.any_of.iter().map(|way| (row.since, way.clone())));
        Self { fault: Fault::Types, ways: ways.collect() }
    }
}

impl Judgement {
    fn demand(&mut self, fault: Fault, since: VersionId, features: Features) {
        self.demands.push(Demand { fault, ways: vec![(since, features)] });
    }

    /// A check that is unknown is skipped, and one that is undefined fails.
    fn note(&mut self, holds: Outcome<bool>, fault: Fault, lifted_by: Option<FeatureId>) {
        match holds {
            Ok(true) | Err(Gap::Unknown) => {}
            Ok(false) | Err(Gap::Undefined) => self.unless(fault, lifted_by),
            Err(Gap::Undecided) => self.faults.push(Fault::Undecided),
        }
    }

    fn unless(&mut self, fault: Fault, lifted_by: Option<FeatureId>) {
        match lifted_by {
            Some(feature) => self.demand(fault, VersionId(0), [feature].into()),
            None => self.faults.push(fault),
        }
    }
}

/// What a step of the plan says that a tensor's dimensions are.
struct Expected {
    place: (Holder, usize),
    dims: Outcome<Vec<Outcome<i64>>>,
}

impl Expected {
    fn is_met_by(&self, actual: &[Option<i64>]) -> Outcome<bool> {
        let fits = |(expected, actual): (&Outcome<i64>, &Option<i64>)| {
            let expected = (*expected)?;
            Ok(actual.map_or(expected >= 1, |actual| actual == expected))
        };
        let dims = self.dims.as_ref().map_err(|gap| *gap)?;
        Ok(dims.len() == actual.len() && value::all(dims.iter().zip(actual).map(fits))?)
    }
}

impl<'a> Oracle<'a> {
    pub fn judge(&self, case: &Case) -> Judgement {
        let rows = Vec::from_iter(self.rows(case));
        let mut judgement = Judgement::default();
        judgement.demands.push(Demand::of_rows(rows.iter().copied()));
        judgement.faults.extend(rows.is_empty().then_some(Fault::Types));
        for (holder, item, tensor) in case.arguments() {
            self.tensor(case, holder, item, tensor, &mut judgement);
        }
        self.attributes(case, &mut judgement);
        // Rules take ranks for granted.
        if judgement.faults.iter().any(|fault| matches!(fault, Fault::Rank(_))) {
            return judgement;
        }
        self.run(&self.operator.plan, case, &mut judgement);
        judgement
    }

    /// Adds what the steps of `plan` find. Its faults have the indices of those steps.
    pub fn run(&self, plan: &[Step], case: &Case, judgement: &mut Judgement) {
        let (mut locals, row) = (Locals::default(), self.rows(case).next());
        for (index, step) in plan.iter().enumerate() {
            let evaluator =
                &mut Evaluator { oracle: self, case, row, locals: &mut locals, fuel: FUEL };
            if let Step::Require(rule) = step {
                if rule.since.is_none_or(|since| since <= self.version)
                    && rule.until.is_none_or(|until| self.version <= until)
                {
                    judgement.note(evaluator.truth(&rule.holds), Fault::Rule(index), rule.unless);
                }
            } else if let Some(expected) = evaluator.expected(step) {
                let (holder, item) = expected.place;
                let is_met = expected.is_met_by(&case.tensors(holder)[item].dims);
                judgement.note(is_met, Fault::Shape(holder, index), None);
            }
            if let Step::Fold { operand, value } = step {
                let bits = self.limit("MAX_LOG2_SIZE").min(63);
                let Ok(Value::Tensor(holder, _)) = evaluator.value(operand) else { continue };
                let values = evaluator.integers(value).unwrap_or_default();
                let are_defined = value::all(values.iter().map(|value| value.map(|_| true)));
                judgement.note(are_defined, Fault::Shape(holder, index), None);
                let fit = values.iter().flatten().all(|value| matches!(value >> bits, -1 | 0));
                judgement.note(Ok(fit), Fault::MaxSize, None);
            }
        }
    }

    /// Gives each tensor whose shape follows from others that shape, and each graph its lists.
    pub fn fit(&self, case: &mut Case) {
        for (index, attribute) in self.operator.attributes.iter().enumerate() {
            if let (
                AttributeKind::Graph { takes, gives, repeats },
                Setting::Graph { takes: taken, yields },
            ) = (attribute.kind, &mut case.attributes[index])
            {
                *taken = case.inputs[takes].clone();
                if let Some(gives) = gives {
                    if repeats {
                        case.outputs[gives] = taken.clone();
                    }
                    *yields = case.outputs[gives].clone();
                }
            }
        }
        let (mut locals, row) = (Locals::default(), self.rows(case).next());
        for step in &self.operator.plan {
            let expected = Evaluator { oracle: self, case, row, locals: &mut locals, fuel: FUEL }
                .expected(step);
            let Some(Expected { place: (holder, item), dims: Ok(dims) }) = expected else {
                continue;
            };
            let actual = |axis: usize| case.tensors(holder)[item].dims.get(axis).copied();
            let size = |(axis, size): (usize, Outcome<i64>)| match size {
                Ok(size) => (size >= 1).then_some(Some(size)),
                Err(gap) => actual(axis).filter(|_| gap == Gap::Unknown),
            };
            if let Some(dims) = dims.into_iter().enumerate().map(size).collect() {
                let is_list = self.is_list(case, holder, item);
                resize(&mut case.tensors_mut(holder)[item], dims, is_list);
            }
        }
    }

    /// Whether MLIR writes it as a list of integers: a shape, or an attribute of a fixed type.
    pub fn is_list(&self, case: &Case, holder: Holder, item: usize) -> bool {
        match (holder, self.operator.type_at(holder, item)) {
            (Holder::Attribute(_), ArgumentType::Fixed(_)) => {
                case.tensors(holder)[item].dims.len() == 1
            }
            (_, ty) => ty == ArgumentType::Shape,
        }
    }

    /// One of the limits that every specification has.
    pub fn limit(&self, name: &str) -> i64 {
        let index = self.model.limits.iter().position(|limit| limit == name);
        index.map_or(i64::MAX, |index| self.model.levels[self.level].limits[index])
    }

    /// A column that nothing in the model shows matches any row.
    fn rows<'c>(&self, case: &'c Case) -> impl Iterator<Item = &'a Row> + use<'a, 'c> {
        let operator = self.operator;
        let mut shown = vec![None; case.types.len()];
        for input in &operator.inputs {
            if let Arity::WithScale(scale) = input.arity {
                shown[scale] = Some(None);
            }
        }
        for (holder, item, tensor) in case.arguments() {
            if let ArgumentType::Variable(variable) = operator.type_at(holder, item) {
                shown[variable] = Some(Some(tensor.element));
            }
        }
        for attribute in &operator.attributes {
            if let AttributeKind::Type(_, variable) = attribute.kind {
                shown[variable] = Some(case.types[variable]);
            }
        }
        operator.rows.iter().filter(move |row| {
            row.types.iter().zip(&shown).all(|(ty, shown)| shown.is_none() || *shown == Some(*ty))
        })
    }
}

impl Evaluator<'_> {
    /// Runs a step that is no rule.
    fn expected(&mut self, step: &Step) -> Option<Expected> {
        let (operand, axis, sizes) = match step {
            Step::Let { local, value } => {
                self.bind(local, value);
                return None;
            }
            Step::Require(_) => return None,
            Step::Dimension { operand, axis, expected, .. } => {
                (operand, Some(*axis), Ok(vec![integer(self.value(expected).number())]))
            }
            Step::Shape { operand, expected, .. } => (operand, None, self.integers(expected)),
            Step::Fold { operand, value } => {
                (operand, None, self.integers(value).map(|values| vec![Ok(values.len() as i64)]))
            }
        };
        let Ok(Value::Tensor(holder, item)) = self.value(operand) else { return None };
        let rank = self.case.tensors(holder).get(item)?.dims.len();
        let dims = sizes.and_then(|sizes| {
            let Some(axis) = axis else { return Ok(sizes) };
            let mut dims = vec![Err(Gap::Unknown); rank];
            *dims.get_mut(axis).ok_or(Gap::Undefined)? = sizes[0];
            Ok(dims)
        });
        Some(Expected { place: (holder, item), dims })
    }
}

fn same_types(a: &[Tensor], b: &[Tensor]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.has_type_of(b))
}

/// A list keeps a value for each place: ones, or the places themselves if it is a permutation.
pub fn resize(tensor: &mut Tensor, dims: Vec<Option<i64>>, is_list: bool) {
    match (&mut tensor.values, &dims[..]) {
        (Some(values), [Some(length @ 0..=1024)]) if is_list => {
            let places = |count: i64| (0..count).map(Number::Int);
            if *length != values.len() as i64 {
                let is_permutation =
                    places(values.len() as i64).all(|place| values.contains(&place));
                *values = match is_permutation && values.len() > 1 {
                    true => places(*length).collect(),
                    false => vec![Number::Int(1); *length as usize],
                };
            }
            tensor.dims = dims;
        }
        _ if is_list => {}
        _ => tensor.resize(dims),
    }
}
