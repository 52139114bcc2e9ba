//! Finds a case that is valid on a row, or that has one wanted fault and no other.
//!
//! It is a local search from the operator's examples, with the oracle as its judge. A move sets one
//! [`Parameter`] and then recomputes the shapes that follow from it. `probes` tries a few moves on
//! each parameter to learn which one brings a fault, `boundary` bisects that parameter to where the
//! fault begins, and `repair` is a best-first search that removes the unwanted faults on each side.

use super::parameter::Parameter;
use crate::model::{
    Argument, ArgumentType, AttributeKind, Case, Constness, Holder, Number, Presence, Rank,
    Setting, Tensor, TypeClass, TypeId,
};
use crate::oracle::{Fault, Oracle};

/// How many cases a repair expands before it gives up.
const MOST_REPAIR_STEPS: usize = 6;

/// A case, and how many faults it has besides the one that it is meant to.
#[derive(Clone)]
pub struct Candidate {
    pub case: Case,
    pub other_faults: usize,
    faults: Vec<Fault>,
}

/// Two close cases, one that keeps a rule and one that breaks it.
pub struct Boundary {
    pub passing: Case,
    pub breaking: Candidate,
}

#[derive(Clone, Copy)]
pub struct Search<'a>(pub Oracle<'a>);

impl Search<'_> {
    /// The faults of `case`, counting the broken rules that an extension would lift.
    pub fn faults(self, case: &Case) -> Vec<Fault> {
        let judgement = self.0.judge(case);
        let demands = judgement.demands.iter().map(|demand| demand.fault);
        judgement
            .faults
            .into_iter()
            .chain(demands.filter(|fault| matches!(fault, Fault::Rule(_))))
            .collect()
    }

    /// `None` if it lacks the `wanted` fault, or cannot be written.
    pub fn assess(self, case: Case, wanted: Option<Fault>) -> Option<Candidate> {
        let faults = self.faults(&case);
        let other_faults = faults.iter().filter(|fault| Some(**fault) != wanted).count();
        let is_fit = wanted.is_none_or(|wanted| faults.contains(&wanted));
        let is_sound = !faults.contains(&Fault::Unwritable) && !faults.contains(&Fault::Types);
        (is_fit && is_sound).then_some(Candidate { case, other_faults, faults })
    }

    /// The first of `cases` with no other fault than `wanted`, or else the one with the fewest.
    pub fn best(
        self,
        cases: impl IntoIterator<Item = Case>,
        wanted: Option<Fault>,
    ) -> Option<Candidate> {
        let mut best: Option<Candidate> = None;
        for found in cases.into_iter().filter_map(|case| self.assess(case, wanted)) {
            if found.other_faults == 0 {
                return Some(found);
            }
            best = best.filter(|best| best.other_faults <= found.other_faults).or(Some(found));
        }
        best
    }

    pub fn fitted(self, mut case: Case) -> Case {
        self.0.fit(&mut case);
        case
    }

    pub fn varied(self, case: &Case, parameter: Parameter, value: i64) -> Case {
        self.fitted(parameter.set(&self.0, case, value))
    }

    /// Varies every parameter but `held` until only `wanted` is left, and returns the best case that
    /// it met. Sizes are tried at multiples of `scale`, such as a block's length.
    pub fn repair(
        self,
        start: Candidate,
        wanted: Option<Fault>,
        held: Option<Parameter>,
        scale: i64,
    ) -> Candidate {
        let (mut best, mut seen) = (start.clone(), vec![start.faults.clone()]);
        let mut open = Vec::from_iter((start.other_faults > 0).then_some(start));
        for _ in 0..MOST_REPAIR_STEPS {
            let Some(next) = (0..open.len()).min_by_key(|index| open[*index].other_faults) else {
                break;
            };
            let case = open.remove(next).case;
            for parameter in Parameter::all(&self.0, &case)
                .into_iter()
                .filter(|parameter| Some(*parameter) != held)
            {
                let now = parameter.get(&self.0, &case).unwrap_or(1);
                let values = match parameter {
                    Parameter::Dimension(holder, item, _)
                        if !self.0.is_list(&case, holder, item) =>
                    {
                        vec![now.saturating_mul(scale), 1, now + 1, scale + 2, 2 * scale + 2]
                    }
                    Parameter::Element(..) => vec![now.saturating_mul(scale), 1, 0, scale + 1],
                    Parameter::Nesting => Vec::new(),
                    _ => vec![1, 0, 2],
                };
                for value in self.settings(&case, parameter, values) {
                    let Some(found) = self.assess(self.varied(&case, parameter, value), wanted)
                    else {
                        continue;
                    };
                    if found.other_faults == 0 {
                        return found;
                    } else if found.other_faults < best.other_faults {
                        best = found.clone();
                    }
                    // A case with new faults may lead somewhere; one with the same faults does not.
                    if !seen.contains(&found.faults) {
                        seen.push(found.faults.clone());
                        open.push(found);
                    }
                }
            }
        }
        best
    }

    /// Those of `values` that the parameter can take and does not have; every one if it has no order.
    pub fn settings(self, case: &Case, parameter: Parameter, mut values: Vec<i64>) -> Vec<i64> {
        let ((least, most), now) = (parameter.range(&self.0, case), parameter.get(&self.0, case));
        if !parameter.is_ordered() {
            return (least..=most).collect();
        }
        let mut seen = Vec::from_iter(now);
        values.retain(|value| {
            let is_new = (least..=most).contains(value) && !seen.contains(value);
            seen.push(*value);
            is_new
        });
        values
    }

    /// Sets each parameter of a valid case to near and extreme values, and notes the faults of each.
    pub fn probes(self, seed: &Case) -> Vec<(Parameter, i64, Vec<Fault>)> {
        let mut probes = Vec::new();
        for parameter in Parameter::all(&self.0, seed) {
            let ((least, most), now) =
                (parameter.range(&self.0, seed), parameter.get(&self.0, seed).unwrap_or(1));
            for value in
                self.settings(seed, parameter, vec![now + 1, now - 1, 0, -1, 1, most, least])
            {
                let faults = self.faults(&self.varied(seed, parameter, value));
                if !faults.contains(&Fault::Unwritable) && !faults.contains(&Fault::Types) {
                    probes.push((parameter, value, faults));
                }
            }
        }
        probes
    }

    /// Bisects `parameter`, between its value in `seed` and `broken`, to where `fault` begins.
    pub fn boundary(
        self,
        seed: &Case,
        parameter: Parameter,
        mut broken: i64,
        fault: Fault,
    ) -> Option<Boundary> {
        let at = |value: i64| self.varied(seed, parameter, value);
        let has_fault = |value: i64| self.faults(&at(value)).contains(&fault);
        let start = parameter.get(&self.0, seed).unwrap_or(1);
        if !parameter.is_ordered() || has_fault(start) {
            let breaking =
                self.repair(self.assess(at(broken), Some(fault))?, Some(fault), Some(parameter), 2);
            return Some(Boundary { passing: seed.clone(), breaking });
        }
        let mut sound = start;
        while sound.abs_diff(broken) > 1 {
            let middle = sound.midpoint(broken);
            *if has_fault(middle) { &mut broken } else { &mut sound } = middle;
        }
        // Sizes often have to divide, so a side may have to step back from the boundary.
        let step = broken - sound;
        let side = |values: Vec<i64>, wanted: Option<Fault>| {
            let (least, most) = parameter.range(&self.0, seed);
            let values = values.into_iter().filter(|value| (least..=most).contains(value));
            let found = self.best(values.map(at), wanted)?;
            Some(self.repair(found, wanted, Some(parameter), sound.abs().clamp(2, 1 << 20)))
        };
        let breaking =
            side(vec![broken, broken + step, broken + 2 * step, 2 * sound], Some(fault))?;
        let passing = [vec![sound], vec![sound - step, sound - 2 * step]]
            .into_iter()
            .find_map(|values| side(values, None).filter(|found| found.other_faults == 0));
        Some(Boundary {
            passing: passing.map_or_else(|| seed.clone(), |found| found.case),
            breaking,
        })
    }

    /// A start for an operator that has no example: every size and value is 1.
    pub fn guess(self) -> Option<Case> {
        let (model, operator) = (self.0.model, self.0.operator);
        let row = operator.rows.first()?;
        let first = |class: TypeClass| {
            model
                .types
                .iter()
                .rposition(|ty| ty.class == class && (ty.bits <= 32 || class == TypeClass::Shape))
                .map(TypeId)
        };
        let plain = first(TypeClass::Integer).unwrap_or_default();
        let types = (0..operator.variables.len())
            .map(|index| *row.types.get(index).unwrap_or(&Some(plain)));
        let types = Vec::from_iter(types);
        let tensor = |ty: ArgumentType, rank: Rank, is_constant: bool| {
            let (element, rank) = match (ty, rank) {
                (ArgumentType::Shape, _) => (first(TypeClass::Shape), Rank::Exactly(1)),
                (ArgumentType::Fixed(id), _) => (Some(id), rank),
                (ArgumentType::Variable(index), _) => (types[index], rank),
                (ArgumentType::Any, _) => (None, rank),
            };
            let rank = match rank {
                Rank::Exactly(rank) => rank,
                Rank::Between(min, max) => min.max(1).min(max),
                Rank::UpToLevel { min, .. } => min.max(1),
                Rank::Any => 1,
            };
            let values = (is_constant || ty == ArgumentType::Shape).then(|| vec![Number::Int(1)]);
            Tensor { element: element.unwrap_or(plain), dims: vec![Some(1); rank], values }
        };
        let side = |arguments: &[Argument]| {
            let is_constant = |one: &Argument| one.constness != Constness::Free;
            arguments.iter().map(|one| vec![tensor(one.ty, one.rank, is_constant(one))]).collect()
        };
        let attributes = operator.attributes.iter().map(|attribute| match attribute.kind {
            _ if attribute.presence != Presence::Required => Setting::Absent,
            AttributeKind::Type(..) => Setting::Absent,
            AttributeKind::Bool => Setting::Flag(false),
            AttributeKind::Text => Setting::Word(attribute.name.clone()),
            AttributeKind::Enum(id) => model[id]
                .values
                .first()
                .map_or(Setting::Absent, |one| Setting::Word(one.name.clone())),
            AttributeKind::Number(ty) => Setting::Tensor(tensor(ty, Rank::Exactly(0), true)),
            AttributeKind::Tensor(ty, rank) => Setting::Tensor(tensor(ty, rank, true)),
            AttributeKind::Graph { .. } => Setting::Graph { takes: Vec::new(), yields: Vec::new() },
        });
        let (inputs, outputs) = (side(&operator.inputs), side(&operator.outputs));
        let case = Case { attributes: attributes.collect(), inputs, outputs, types, nesting: 0 };
        // The first fit gives the lists their lengths, and the second reads them.
        Some(self.fitted(self.fitted(case)))
    }

    /// `case` with a graph's input in the place of the constant at `input`.
    pub fn unbound(self, case: &Case, input: usize) -> Option<Case> {
        let mut case = case.clone();
        let is_list = (0..case.inputs[input].len())
            .any(|item| self.0.is_list(&case, Holder::Input(input), item));
        case.inputs[input].first_mut().filter(|_| !is_list)?.values.take()?;
        Some(case)
    }
}
