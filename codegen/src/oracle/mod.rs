//! What the TOML says of one case. It shares no code with the validator, so each tests the other.

mod arguments;
mod evaluate;
mod functions;
mod tensors;

use self::evaluate::{Evaluator, FUEL, Gap, Locals, Value};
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
    dims: Result<Vec<Option<i64>>, Gap>,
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
        let (mut locals, row) = (Locals::default(), rows.first().copied());
        for (index, step) in self.operator.plan.iter().enumerate() {
            let evaluator =
                &mut Evaluator { oracle: self, case, row, locals: &mut locals, fuel: FUEL };
            if let Step::Require(rule) = step {
                let applies = rule.since.is_none_or(|since| since <= self.version)
                    && rule.until.is_none_or(|until| self.version <= until);
                match if applies { evaluator.truth(&rule.holds) } else { Ok(true) } {
                    Ok(false) | Err(Gap::Undefined) => {
                        judgement.unless(Fault::Rule(index), rule.unless)
                    }
                    Err(Gap::Beyond) => judgement.faults.push(Fault::Undecided),
                    Ok(true) | Err(Gap::Unknown) => {}
                }
            } else if let Some(Expected { place: (holder, item), dims }) = evaluator.expected(step)
            {
                let actual = &case.tensors(holder)[item].dims;
                let differs =
                    |(a, b): (&Option<i64>, &Option<i64>)| a.is_some() && b.is_some() && a != b;
                judgement.faults.extend((dims == Err(Gap::Beyond)).then_some(Fault::Undecided));
                let is_wrong = dims.map_or_else(
                    |gap| gap == Gap::Undefined,
                    |dims| dims.len() != actual.len() || dims.iter().zip(actual).any(differs),
                );
                judgement.faults.extend(is_wrong.then_some(Fault::Shape(holder, index)));
            }
            if let Step::Fold { value, .. } = step {
                let (values, bits) =
                    (evaluator.integers(value), self.limit("MAX_LOG2_SIZE").min(63));
                let is_wide = |value: &i64| !matches!(value >> bits, -1 | 0);
                judgement
                    .faults
                    .extend(values.iter().flatten().any(is_wide).then_some(Fault::MaxSize));
            }
        }
        judgement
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
            if dims.iter().flatten().all(|size| *size >= 1) {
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
        let (operand, axis, values) = match step {
            Step::Let { local, value } => {
                self.bind(local, value);
                return None;
            }
            Step::Require(_) => return None,
            Step::Dimension { operand, axis, expected, .. } => {
                (operand, Some(*axis), self.integer(expected).map(|size| vec![size]))
            }
            Step::Shape { operand, expected, .. } => (operand, None, self.integers(expected)),
            Step::Fold { operand, value } => {
                (operand, None, self.integers(value).map(|values| vec![values.len() as i64]))
            }
        };
        let Ok(Value::Tensor(holder, item)) = self.value(operand) else { return None };
        let actual = &self.case.tensors(holder).get(item)?.dims;
        let dims = values.and_then(|values| {
            let Some(axis) = axis else { return Ok(values.into_iter().map(Some).collect()) };
            let mut dims = actual.clone();
            *dims.get_mut(axis).ok_or(Gap::Undefined)? = Some(values[0]);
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
