//! The targets to try a case on, and its verdict on each.

use crate::export::mlir::{constant_operator, declaration};
use crate::model::{ArgumentType, Case, FeatureId, Features, Holder, Model, Tensor, VersionId};
use crate::oracle::{Demand, Fault, Judgement, Oracle};

/// It holds only features that take effect: its version has each, and it has a profile of each.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub version: VersionId,
    pub features: Features,
    pub level: usize,
}

#[derive(Clone)]
pub struct Label {
    pub target: Target,
    /// Why the model fails, if it does.
    pub fault: Option<String>,
    /// Set if it fails only because the target lacks this.
    pub lacks: Option<Part>,
}

/// A part of a target.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Version(VersionId),
    Feature(FeatureId),
}

impl Label {
    pub fn new(target: Target, fault: Option<&str>) -> Self {
        Self { target, fault: fault.map(str::to_owned), lacks: None }
    }

    fn lacking(model: &Model, target: Target, part: Part) -> Self {
        let fault = match part {
            Part::Version(_) => "version",
            Part::Feature(id) if model[id].is_profile => "profile",
            Part::Feature(_) => "extension",
        };
        Self { lacks: Some(part), ..Self::new(target, Some(fault)) }
    }

    /// As in `labels.tsv`.
    pub fn fault_text(&self) -> &str {
        self.fault.as_deref().unwrap_or("-")
    }
}

impl Target {
    /// As `--target` takes it.
    pub fn text(&self, model: &Model) -> String {
        let features = self.features.iter().map(|id| &*model[*id].name);
        let level = (self.level > 0).then(|| &*model.levels[self.level].name);
        Vec::from_iter([&*model[self.version].name].into_iter().chain(features).chain(level))
            .join(",")
    }

    pub fn parts(&self) -> impl Iterator<Item = Part> {
        self.features.iter().copied().map(Part::Feature).chain([Part::Version(self.version)])
    }

    fn meets(&self, demand: &Demand) -> bool {
        demand
            .ways
            .iter()
            .any(|(since, way)| *since <= self.version && way.is_subset(&self.features))
    }

    /// Without the features that take no effect. `None` if that leaves no profile.
    fn effective(mut self, model: &Model) -> Option<Self> {
        let named = self.features.clone();
        self.features.retain(|id| {
            model[*id].since <= self.version && !model[*id].owners.is_disjoint(&named)
        });
        self.features.iter().any(|id| model[*id].is_profile).then_some(self)
    }

    /// Each least target that has all of this one and `way`.
    fn with(&self, model: &Model, way: &Features) -> Vec<Self> {
        let mut sets = vec![&self.features | way];
        for id in way {
            let owned = |set: Features| match model[*id].owners.is_disjoint(&set) {
                true => {
                    Vec::from_iter(model[*id].owners.iter().map(|owner| &set | &[*owner].into()))
                }
                false => vec![set],
            };
            sets = sets.into_iter().flat_map(owned).collect();
        }
        if sets == [Features::new()] {
            sets = profiles(model).map(|id| [id].into()).collect();
        }
        let targets =
            sets.into_iter().filter_map(|features| Self { features, ..*self }.effective(model));
        targets.filter(|target| way.is_subset(&target.features)).collect()
    }

    /// This target with the least that it takes to meet each demand.
    fn meeting<'a>(
        self,
        model: &Model,
        mut demands: impl Iterator<Item = &'a Demand>,
    ) -> Option<Self> {
        demands.try_fold(self, |target, demand| {
            let ways = demand.ways.iter().filter(|(since, _)| *since <= target.version);
            ways.flat_map(|(_, way)| target.with(model, way)).min_by_key(|one| one.features.len())
        })
    }

    /// Each target that lacks one part of this one, with that part. A target needs a profile, so
    /// its only profile is swapped for another.
    fn smaller(&self, model: &Model) -> Vec<(Self, Part)> {
        let mut smaller = Vec::new();
        for id in &self.features {
            let features = &self.features - &[*id].into();
            let others = profiles(model).filter(|other| other != id);
            let sets = [features.clone()]
                .into_iter()
                .chain(others.map(|other| &features | &[other].into()));
            let target =
                sets.filter_map(|features| Self { features, ..*self }.effective(model)).next();
            smaller.extend(target.map(|one| (one, Part::Feature(*id))));
        }
        let older =
            self.version.0.checked_sub(1).map(|id| Self { version: VersionId(id), ..self.clone() });
        smaller.extend(
            older
                .and_then(|one| one.effective(model))
                .map(|one| (one, Part::Version(self.version))),
        );
        smaller
    }
}

fn profiles(model: &Model) -> impl Iterator<Item = FeatureId> {
    (0..model.features.len())
        .map(FeatureId)
        .filter(|id| model[*id].is_profile && !model[*id].owners.is_empty())
}

/// One case, judged in every version.
pub struct Verdicts<'a> {
    oracle: Oracle<'a>,
    by_version: Vec<Judgement>,
    /// What the rest of its model needs: the constants, a variable, the types that lists carry.
    surroundings: Vec<Demand>,
}

impl<'a> Verdicts<'a> {
    pub fn new(oracle: Oracle<'a>, case: &Case) -> Self {
        let Oracle { model, operator, .. } = oracle;
        let versions = (0..model.versions.len()).map(VersionId);
        let by_version = versions.map(|version| Oracle { version, ..oracle }.judge(case)).collect();
        let written = case.arguments().filter(|(holder, item, tensor)| {
            matches!(holder, Holder::Input(_)) && (tensor.values.is_some() || case.nesting > 0)
                || operator.type_at(*holder, *item) == ArgumentType::Any
        });
        let yielded =
            (0..case.attributes.len()).flat_map(|index| case.tensors(Holder::Yields(index)));
        let constant = |tensor: &Tensor| {
            let name = constant_operator(&model[tensor.element]);
            let rows = model.operators.iter().find(|one| one.name == name)?.rows.iter();
            Some(Demand::of_rows(
                rows.filter(|row| row.types.first().is_none_or(|ty| *ty == Some(tensor.element))),
            ))
        };
        let mut surroundings =
            Vec::from_iter(written.map(|(.., one)| one).chain(yielded).filter_map(constant));
        if let Some((operator, case)) = declaration(model, operator, case) {
            surroundings.extend(Oracle { operator, ..oracle }.judge(&case).demands);
        }
        Self { oracle, by_version, surroundings }
    }

    /// For each way to have its tuple, the least targets on which its only faults are `expected`.
    pub fn least_targets(&self, expected: impl Fn(&[Fault]) -> bool) -> Vec<Target> {
        let Oracle { model, level, .. } = self.oracle;
        let mut targets = Vec::new();
        for (since, way) in &self.by_version[0].demands[0].ways {
            let in_version = |(version, judgement): (usize, &Judgement)| {
                let none = Target { version: VersionId(version), features: Features::new(), level };
                let demands = judgement.demands[1..].iter().chain(&self.surroundings);
                let all = none
                    .with(model, way)
                    .into_iter()
                    .filter_map(|one| one.meeting(model, demands.clone()));
                Some(Vec::from_iter(all))
                    .filter(|all| !all.is_empty() && expected(&judgement.faults))
            };
            let found = self.by_version.iter().enumerate().skip(since.0).find_map(in_version);
            targets.extend(found.into_iter().flatten());
        }
        targets
    }

    /// `None` if the operation is valid on `target` but the constants around it are not.
    pub fn passes(&self, target: &Target) -> Option<bool> {
        let Judgement { faults, demands } = &self.by_version[target.version.0];
        let is_sound = faults.is_empty() && demands.iter().all(|demand| target.meets(demand));
        (!is_sound || self.surroundings.iter().all(|demand| target.meets(demand)))
            .then_some(is_sound)
    }

    /// A pass on each of `targets`, and a failure without each part of it that is needed.
    pub fn labels(&self, targets: impl IntoIterator<Item = Target>) -> Vec<Label> {
        let mut labels = Vec::new();
        for target in targets {
            let smaller = target.smaller(self.oracle.model).into_iter();
            let failing =
                Vec::from_iter(smaller.filter(|(one, _)| self.passes(one) == Some(false)));
            labels.push(Label::new(target, None));
            let lacking = |(target, part)| Label::lacking(self.oracle.model, target, part);
            labels.extend(failing.into_iter().map(lacking));
        }
        labels
    }

    /// All that the newest version has.
    pub fn everything(&self) -> Option<Target> {
        let Oracle { model, level, .. } = self.oracle;
        let features = (0..model.features.len()).map(FeatureId).collect();
        Target { version: VersionId(model.versions.len() - 1), features, level }.effective(model)
    }
}
