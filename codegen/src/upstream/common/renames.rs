//! The present names of types, profiles, extensions and operators, by the names that they had.

use std::collections::BTreeMap;

use crate::model::{Expression, Model};

#[derive(Clone, Default)]
pub struct Renames {
    pub types: Renamed,
    pub features: Renamed,
    pub operators: Renamed,
}

/// The present name by each earlier one.
#[derive(Clone, Default)]
pub struct Renamed(BTreeMap<String, String>);

impl Renames {
    pub fn of(model: &Model) -> Self {
        let mut renames = Self::default();
        model.types.iter().for_each(|one| renames.types.add(&one.name, &one.formerly));
        model.features.iter().for_each(|one| renames.features.add(&one.name, &one.formerly));
        model.operators.iter().for_each(|one| renames.operators.add(&one.name, &one.formerly));
        renames
    }

    /// Without the renames to a name that `others` have given up.
    pub fn yielding_to(mut self, others: &Self) -> Self {
        let ours = [&mut self.types, &mut self.features, &mut self.operators];
        for (ours, theirs) in
            ours.into_iter().zip([&others.types, &others.features, &others.operators])
        {
            ours.0.retain(|_, new| !theirs.0.contains_key(new));
        }
        self
    }

    /// Gives everything in `model` its present name.
    pub fn apply(&self, model: &mut Model) {
        let types = self.types.among(model.types.iter().map(|one| &one.name));
        let features = self.features.among(model.features.iter().map(|one| &one.name));
        let operators = self.operators.among(model.operators.iter().map(|one| &one.name));
        types.apply(model.types.iter_mut().map(|one| &mut one.name));
        features.apply(model.features.iter_mut().map(|one| &mut one.name));
        operators.apply(model.operators.iter_mut().map(|one| &mut one.name));

        let Model { mlir, flatbuffer, spirv, .. } = model;
        operators.apply(mlir.older.iter_mut().map(|form| &mut form.operator));
        operators.apply(flatbuffer.operators.iter_mut().map(|one| &mut one.name));
        let instructions = spirv.instructions.values_mut().flat_map(|set| set.values_mut());
        let binary = instructions.map(|(one, _)| one).chain(&mut spirv.implicit);
        operators.apply(spirv.operations.values_mut().chain(binary).map(|one| &mut one.operator));
        for operator in &mut model.operators {
            let rules = operator.rules.iter_mut().map(|rule| &mut rule.require);
            let equations = operator.equations.iter_mut().map(|(_, formula)| formula);
            let rewrites =
                operator.rewriting.rewrites.iter_mut().flat_map(|it| it.expressions_mut());
            rules.chain(equations).chain(rewrites).for_each(|text| self.types.respell(text));
        }
    }
}

impl Renamed {
    pub fn add(&mut self, name: &str, formerly: &[impl ToString]) {
        self.0.extend(formerly.iter().map(|old| (old.to_string(), name.to_owned())));
    }

    pub fn present<'a>(&'a self, name: &'a str) -> &'a str {
        self.0.get(name).map_or(name, String::as_str)
    }

    /// The earlier names of `name`.
    pub fn former(&self, name: &str) -> impl Iterator<Item = &String> {
        self.0.iter().filter(move |(_, new)| *new == name).map(|(old, _)| old)
    }

    /// Without the renames that would give two of `names` one name.
    fn among<'a>(&self, names: impl Iterator<Item = &'a String> + Clone) -> Self {
        let holders = |new: &str| names.clone().filter(|name| self.present(name) == new).count();
        Self(self.0.clone().into_iter().filter(|(_, new)| holders(new) == 1).collect())
    }

    fn apply<'a>(&self, names: impl Iterator<Item = &'a mut String>) {
        names.for_each(|name| *name = self.present(name).to_owned());
    }

    fn respell(&self, expression: &mut Expression) {
        self.0.iter().for_each(|(old, new)| expression.rename(old, new));
    }
}
