//! Chooses the models of one operator.

use std::collections::BTreeSet;

use super::parameter::Parameter;
use super::search::Search;
use super::targets::{Label, Verdicts};
use crate::model::{
    Case, Constness, Expectation, Holder, Model, Operator, Presence, Role, Row, TypeClass, TypeId,
    VersionId,
};
use crate::oracle::{Fault, Oracle};

pub struct Test {
    /// Unique within the operator, and fit for a file's name.
    pub name: String,
    pub topic: Topic,
    pub case: Case,
    pub labels: Vec<Label>,
}

/// What a test is about. Tests of one topic differ only in the row or the argument that they try.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Row,
    Legacy,
    WrongType,
    InputShape,
    OutputShape,
    /// A graph's input in the place of a constant.
    Unbound,
    /// One value of a flag or an enum, or an optional input.
    Option(String),
    /// A rule or a limit, by its id.
    Breaks(String),
    /// The nearest valid model to one that breaks a rule.
    Passes,
}

/// A test's topic, and the name of its file.
pub type Name = (Topic, String);

pub struct Suite<'a> {
    pub operator: &'a Operator,
    pub tests: Vec<Test>,
    /// A warning for each row and rule for which no model was found.
    pub gaps: Vec<String>,
    /// In the newest version, with no level.
    pub oracle: Oracle<'a>,
    /// Where searches start: the examples, then the cases that had to be repaired to fit a row.
    pub seeds: Vec<Case>,
}

impl<'a> Suite<'a> {
    pub fn new(model: &'a Model, operator: &'a Operator) -> Self {
        let oracle =
            Oracle { model, operator, version: VersionId(model.versions.len() - 1), level: 0 };
        let examples = operator.examples.iter().chain(&operator.borrowed);
        let examples = examples.filter(|example| example.expectation != Expectation::Breaks);
        let mut seeds =
            Vec::from_iter(examples.filter_map(|example| example.case.clone()).filter(is_static));
        seeds.extend(Search(oracle).guess());
        // An input that may be left out may need a later version than a row does.
        if let Some(mut plain) = seeds.first().cloned() {
            let inputs = plain.inputs.iter_mut().zip(&operator.inputs);
            inputs
                .filter(|(_, input)| input.presence != Presence::Required)
                .for_each(|(given, _)| given.clear());
            seeds.insert(0, Search(oracle).fitted(plain));
            seeds.dedup();
        }
        let mut suite = Self { operator, tests: Vec::new(), gaps: Vec::new(), oracle, seeds };
        operator.rows.iter().for_each(|row| suite.row(row));
        let mut valid = Vec::from_iter(suite.tests.iter().map(|test| test.case.clone()));
        if let Some(first) =
            suite.seeds.first().filter(|case| Search(oracle).faults(case).is_empty())
        {
            valid.insert(0, first.clone());
        }
        if let Some(first) = valid.first() {
            suite.wrong_types(first);
            suite.wrong_shapes(first);
            suite.options(first);
            suite.rules(&valid);
        }
        suite
    }

    fn row(&mut self, row: &Row) {
        let Oracle { model, operator, .. } = self.oracle;
        let name = (Topic::Row, self.tuple_name("row", row));
        let search = Search(Oracle { version: row.since, ..self.oracle });
        let retyped =
            self.seeds.iter().map(|seed| search.fitted(seed.on_row(model, operator, row)));
        let block = row.types.iter().flatten().map(|ty| model[*ty].block).max().unwrap_or(1);
        let found = search.best(retyped, None).map(|found| {
            let is_new = found.other_faults > 0;
            let found = search.repair(found, None, None, block.max(2).into());
            self.seeds.extend((is_new && found.other_faults == 0).then(|| found.case.clone()));
            found
        });
        if !found.is_some_and(|found| self.passing(self.oracle, name, found.case, usize::MAX)) {
            self.gap(&format!("the row {}", model.tuple_text(operator, row)));
        }
    }

    /// Each legacy row, and for each column a type that no row has there.
    fn wrong_types(&mut self, valid: &Case) {
        let Oracle { model, operator, .. } = self.oracle;
        for row in operator.legacy.iter().flat_map(|legacy| &legacy.rows) {
            let cases = self
                .seeds
                .iter()
                .map(|seed| Search(self.oracle).fitted(seed.on_row(model, operator, row)));
            if let Some(case) =
                cases.into_iter().find(|case| self.oracle.judge(case).faults == [Fault::Types])
            {
                self.failing(
                    self.oracle,
                    (Topic::Legacy, self.tuple_name("legacy", row)),
                    case,
                    "type",
                );
            }
        }
        for (column, variable) in
            operator.variables.iter().enumerate().filter(|(_, one)| one.role == Role::Written)
        {
            let types = (0..model.types.len()).map(TypeId);
            let types = types
                .filter(|ty| matches!(model[*ty].class, TypeClass::Integer | TypeClass::Float));
            let mut cases = types.filter(|ty| model[*ty].bits >= 8).map(|ty| {
                let mut case = valid.clone();
                case.set_type(model, operator, column, ty);
                case
            });
            if let Some(case) = cases.find(|case| self.oracle.judge(case).faults == [Fault::Types])
            {
                self.failing(
                    self.oracle,
                    (Topic::WrongType, format!("type-{}", variable.name)),
                    case,
                    "type",
                );
            }
        }
    }

    /// Each dimension that follows from others, made too large; and inputs that no size would fit.
    fn wrong_shapes(&mut self, valid: &Case) {
        let oracle = self.oracle;
        let mut wrong = Vec::new();
        for (holder, item, tensor) in valid.arguments() {
            for (axis, size) in tensor.dims.iter().enumerate() {
                let size = size.unwrap_or(1) + i64::from(oracle.model[tensor.element].block);
                let case = Parameter::Dimension(holder, item, axis).set(&oracle, valid, size);
                if matches!(oracle.judge(&case).faults[..], [Fault::Shape(..)]) {
                    let item = if item > 0 { item.to_string() } else { String::new() };
                    let name = format!("shape-{}{item}-{axis}", self.operator.name_at(holder));
                    wrong.push((holder, name, case));
                }
            }
        }
        // A size that comes out as no whole number, or below 1, cannot be fitted.
        let mut seen = Vec::new();
        for (parameter, value, faults) in Search(oracle).probes(valid) {
            if let [fault @ Fault::Shape(holder, _)] = faults[..]
                && !seen.contains(&fault)
            {
                seen.push(fault);
                let name = format!("shape-{}-impossible", self.operator.name_at(holder));
                wrong.push((holder, name, Search(oracle).varied(valid, parameter, value)));
            }
        }
        for (holder, name, case) in wrong {
            let is_output = matches!(holder, Holder::Output(_));
            let topic = if is_output { Topic::OutputShape } else { Topic::InputShape };
            self.failing(oracle, (topic, name), case, "shape");
        }
    }

    /// Each value of a flag or an enum, each optional input, and each constant as a graph's input.
    fn options(&mut self, valid: &Case) {
        let (oracle, search) = (self.oracle, Search(self.oracle));
        let option = |what: String| (Topic::Option(what.clone()), format!("option-{what}"));
        for parameter in Parameter::all(&oracle, valid) {
            let Parameter::Choice(index) = parameter else { continue };
            for value in search.settings(valid, parameter, Vec::new()) {
                let seeds = [valid].into_iter().chain(&self.seeds);
                let Some(found) =
                    search.best(seeds.map(|seed| search.varied(seed, parameter, value)), None)
                else {
                    continue;
                };
                let name = option(format!("{}-{value}", self.operator.attributes[index].name));
                if found.case != *valid {
                    self.passing(
                        oracle,
                        name,
                        search.repair(found, None, Some(parameter), 2).case,
                        1,
                    );
                }
            }
        }
        for (index, input) in self.operator.inputs.iter().enumerate() {
            let given = self.seeds.iter().filter(|seed| !seed.inputs[index].is_empty());
            let given = search
                .best(given.map(|seed| search.fitted(seed.clone())), None)
                .map(|found| found.case);
            let valid = if valid.inputs[index].is_empty() {
                given.as_ref().unwrap_or(valid)
            } else {
                valid
            };
            if input.presence != Presence::Required {
                self.passing(oracle, option(input.name.clone()), valid.clone(), 1);
            }
            let Some(case) = search.unbound(valid, index) else { continue };
            let name = (Topic::Unbound, format!("unbound-{}", input.name));
            match input.constness {
                Constness::RequiredUnless(_) => _ = self.passing(oracle, name, case, 1),
                Constness::Required
                    if oracle.judge(&case).faults == [Fault::Constant(Holder::Input(index))] =>
                {
                    self.failing(oracle, name, case, "constant");
                }
                _ => {}
            }
        }
    }

    /// Adds a valid case, labelled on up to `count` of its least targets. Returns whether it has any.
    pub fn passing(&mut self, oracle: Oracle<'_>, name: Name, case: Case, count: usize) -> bool {
        let verdicts = Verdicts::new(oracle, &case);
        let labels =
            verdicts.labels(verdicts.least_targets(<[Fault]>::is_empty).into_iter().take(count));
        self.add(name, case, labels)
    }

    /// Adds a case that fails on a target which has all that it needs.
    fn failing(&mut self, oracle: Oracle<'_>, name: Name, case: Case, fault: &str) {
        let verdicts = Verdicts::new(oracle, &case);
        let meant = oracle.judge(&case).faults;
        let target = verdicts.least_targets(|faults| faults == meant).into_iter().next();
        let label =
            target.or_else(|| verdicts.everything()).map(|target| Label::new(target, Some(fault)));
        self.add(name, case, Vec::from_iter(label));
    }

    pub fn add(&mut self, (topic, name): Name, case: Case, mut labels: Vec<Label>) -> bool {
        if labels.is_empty() {
            return false;
        }
        // Within what a file system takes. Names that come out the same are numbered.
        let name: String = name.chars().take(160).collect();
        let (mut unique, mut seen) = (name.clone(), BTreeSet::new());
        labels.retain(|label| seen.insert(label.target.clone()));
        for count in 2.. {
            match self.tests.iter().find(|test| test.name.eq_ignore_ascii_case(&unique)) {
                Some(test) if test.case == case => return true,
                Some(_) => unique = format!("{name}-{count}"),
                None => break,
            }
        }
        self.tests.push(Test { name: unique, topic, case, labels });
        true
    }

    pub fn gap(&mut self, what: &str) {
        self.gaps.push(format!("{}: no model for {what}", self.operator.name));
    }

    fn tuple_name(&self, kind: &str, row: &Row) -> String {
        let columns = self.operator.variables.iter().zip(&row.types);
        let types = columns.filter(|(one, _)| one.role == Role::Written).filter_map(|(_, ty)| *ty);
        types.fold(kind.into(), |name, ty| format!("{name}-{}", self.oracle.model[ty].name))
    }
}

/// Whether no size is `?`, which would leave rules undecided.
pub fn is_static(case: &Case) -> bool {
    case.arguments().all(|(.., tensor)| !tensor.dims.contains(&None))
}
