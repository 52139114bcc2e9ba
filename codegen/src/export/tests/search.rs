//! Finds cases near the examples: one that is valid on a row, or that has just one fault.

use super::knob::Knob;
use crate::model::{
    Argument, ArgumentType, AttributeKind, Case, Constness, Holder, Number, Presence, Rank,
    Setting, Tensor, TypeClass, TypeId,
};
use crate::oracle::{Fault, Oracle};

/// How many cases a repair looks around before it gives up.
const PATIENCE: usize = 6;

/// A case, and how many faults it has besides the one that it is meant to.
#[derive(Clone)]
pub struct Found {
    pub case: Case,
    pub strays: usize,
    faults: Vec<Fault>,
}

/// The two sides of a rule.
pub struct Edge {
    pub passing: Case,
    pub breaking: Found,
}

#[derive(Clone, Copy)]
pub struct Search<'a>(pub Oracle<'a>);

impl Search<'_> {
    /// With the rules that only some targets are held to.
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
    pub fn weigh(self, case: Case, wanted: Option<Fault>) -> Option<Found> {
        let faults = self.faults(&case);
        let strays = faults.iter().filter(|fault| Some(**fault) != wanted).count();
        let is_fit = wanted.is_none_or(|wanted| faults.contains(&wanted));
        let is_sound = !faults.contains(&Fault::Unwritable) && !faults.contains(&Fault::Types);
        (is_fit && is_sound).then_some(Found { case, strays, faults })
    }

    /// The first of `cases` with no stray fault, or else the one with the fewest.
    pub fn best(
        self,
        cases: impl IntoIterator<Item = Case>,
        wanted: Option<Fault>,
    ) -> Option<Found> {
        let mut best: Option<Found> = None;
        for found in cases.into_iter().filter_map(|case| self.weigh(case, wanted)) {
            if found.strays == 0 {
                return Some(found);
            }
            best = best.filter(|best| best.strays <= found.strays).or(Some(found));
        }
        best
    }

    pub fn fitted(self, mut case: Case) -> Case {
        self.0.fit(&mut case);
        case
    }

    pub fn turned(self, case: &Case, knob: Knob, value: i64) -> Case {
        self.fitted(knob.set(&self.0, case, value))
    }

    /// Turns other knobs than `held` until no stray fault is left. `scale` is a size worth trying.
    pub fn repair(
        self,
        start: Found,
        wanted: Option<Fault>,
        held: Option<Knob>,
        scale: i64,
    ) -> Found {
        let (mut best, mut seen) = (start.clone(), vec![start.faults.clone()]);
        let mut open = Vec::from_iter((start.strays > 0).then_some(start));
        for _ in 0..PATIENCE {
            let Some(next) = (0..open.len()).min_by_key(|index| open[*index].strays) else { break };
            let case = open.remove(next).case;
            for knob in Knob::all(&self.0, &case).into_iter().filter(|knob| Some(*knob) != held) {
                let now = knob.get(&self.0, &case).unwrap_or(1);
                let values = match knob {
                    Knob::Dimension(holder, item, _) if !self.0.is_list(&case, holder, item) => {
                        vec![now.saturating_mul(scale), 1, now + 1, scale + 2, 2 * scale + 2]
                    }
                    Knob::Element(..) => vec![now.saturating_mul(scale), 1, 0, scale + 1],
                    Knob::Nesting => Vec::new(),
                    _ => vec![1, 0, 2],
                };
                for value in self.settings(&case, knob, values) {
                    let Some(found) = self.weigh(self.turned(&case, knob, value), wanted) else {
                        continue;
                    };
                    if found.strays == 0 {
                        return found;
                    } else if found.strays < best.strays {
                        best = found.clone();
                    }
                    // Trading one fault for another may be a step on the way; keeping it is not.
                    if !seen.contains(&found.faults) {
                        seen.push(found.faults.clone());
                        open.push(found);
                    }
                }
            }
        }
        best
    }

    /// Those of `values` that the knob can take and does not have; every one if it has no order.
    pub fn settings(self, case: &Case, knob: Knob, mut values: Vec<i64>) -> Vec<i64> {
        let ((least, most), now) = (knob.range(&self.0, case), knob.get(&self.0, case));
        if !knob.is_ordered() {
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

    /// Each way to turn one knob of a valid case a little or a lot, with the faults that it brings.
    pub fn probes(self, seed: &Case) -> Vec<(Knob, i64, Vec<Fault>)> {
        let mut probes = Vec::new();
        for knob in Knob::all(&self.0, seed) {
            let ((least, most), now) =
                (knob.range(&self.0, seed), knob.get(&self.0, seed).unwrap_or(1));
            for value in self.settings(seed, knob, vec![now + 1, now - 1, 0, -1, 1, most, least]) {
                let faults = self.faults(&self.turned(seed, knob, value));
                if !faults.contains(&Fault::Unwritable) && !faults.contains(&Fault::Types) {
                    probes.push((knob, value, faults));
                }
            }
        }
        probes
    }

    /// Closes in on where `fault` begins, between `seed` and the setting `broken` of one knob.
    pub fn edge(self, seed: &Case, knob: Knob, mut broken: i64, fault: Fault) -> Option<Edge> {
        let at = |value: i64| self.turned(seed, knob, value);
        let has_fault = |value: i64| self.faults(&at(value)).contains(&fault);
        let start = knob.get(&self.0, seed).unwrap_or(1);
        if !knob.is_ordered() || has_fault(start) {
            let breaking =
                self.repair(self.weigh(at(broken), Some(fault))?, Some(fault), Some(knob), 2);
            return Some(Edge { passing: seed.clone(), breaking });
        }
        let mut sound = start;
        while sound.abs_diff(broken) > 1 {
            let middle = sound.midpoint(broken);
            *if has_fault(middle) { &mut broken } else { &mut sound } = middle;
        }
        // Sizes often have to divide, so a side may have to step back from the edge.
        let step = broken - sound;
        let side = |values: Vec<i64>, wanted: Option<Fault>| {
            let (least, most) = knob.range(&self.0, seed);
            let values = values.into_iter().filter(|value| (least..=most).contains(value));
            let found = self.best(values.map(at), wanted)?;
            Some(self.repair(found, wanted, Some(knob), sound.abs().clamp(2, 1 << 20)))
        };
        let breaking =
            side(vec![broken, broken + step, broken + 2 * step, 2 * sound], Some(fault))?;
        let passing = [vec![sound], vec![sound - step, sound - 2 * step]]
            .into_iter()
            .find_map(|values| side(values, None).filter(|found| found.strays == 0));
        Some(Edge { passing: passing.map_or_else(|| seed.clone(), |found| found.case), breaking })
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

    /// `case` with an input that the model is given, where it had a constant.
    pub fn unbound(self, case: &Case, input: usize) -> Option<Case> {
        let mut case = case.clone();
        let is_list = (0..case.inputs[input].len())
            .any(|item| self.0.is_list(&case, Holder::Input(input), item));
        case.inputs[input].first_mut().filter(|_| !is_list)?.values.take()?;
        Some(case)
    }
}
