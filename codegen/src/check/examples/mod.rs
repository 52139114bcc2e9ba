//! Gathers each operator's examples: its own, and a pair for each rule.

mod read;

#[cfg(feature = "cli")]
pub use read::MOST_REPEATS;

use super::SpecChecker;
use super::load::{Files, Part};
use crate::diagnostic::Severity;
use crate::model::{Case, DeviceId, Example, Expectation, Operator, Step, VersionId};
use crate::oracle::{Fault, Oracle};
use crate::syntax::{self, Item, OperatorFile, Text};

/// The keys of an example that are not arguments.
const SETTINGS: [&str; 3] = ["types", "target", "nesting"];

/// `sources` has one entry for each operator of the model.
pub fn gather(checker: &mut SpecChecker, sources: &[(&Part, OperatorFile)], files: &Files) {
    // An example cannot be read for an operator that is wrong.
    if checker.diagnostics.count(Severity::Error) > 0 {
        return;
    }
    let mut operators = std::mem::take(&mut checker.model.operators);
    for (operator, (part, file)) in operators.iter_mut().zip(sources) {
        if operator.withdrawn.is_some() {
            continue;
        }
        let own =
            read_example(checker, operator, part, None, Expectation::Valid, Some(&file.example));
        if let Some(case) = &own.case {
            vet_example(checker, operator, file, case);
        }
        operator.examples.push(own);

        // A shared rule is shown on one operator.
        let shared =
            part.file.include.iter().filter_map(|name| files.shared.get(name.get_ref())?.as_ref());
        let elsewhere = shared.filter(|shared| {
            shared.file.example_of.as_ref().is_some_and(|name| *name.get_ref() != operator.name)
        });
        let elsewhere: Vec<&Text> =
            elsewhere.flat_map(|shared| pairs(&shared.file)).map(|(id, ..)| id).collect();
        for (id, passes, breaks) in pairs(file) {
            for (expectation, values) in pair(&file.example, passes, breaks) {
                if elsewhere.contains(&id) {
                    let case = values
                        .and_then(|values| read::case(&checker.model, operator, &values).ok());
                    let (rule, target) = (Some(id.to_string()), String::new());
                    operator.borrowed.push(Example { rule, expectation, target, case });
                } else {
                    let example = read_example(
                        checker,
                        operator,
                        part,
                        Some(id),
                        expectation,
                        values.as_ref(),
                    );
                    operator.examples.push(example);
                }
            }
        }
    }
    checker.model.operators = operators;
}

/// The pair of each rule, to be judged as `device`.
pub fn of_device_rules(
    checker: &mut SpecChecker,
    index: usize,
    (part, file): &(&Part, OperatorFile),
    device: DeviceId,
    rules: &[syntax::DeviceRule],
) -> Vec<Example> {
    let (operators, mut examples) = (std::mem::take(&mut checker.model.operators), Vec::new());
    for rule in rules {
        for (expectation, values) in pair(&file.example, rule.passes.as_ref(), rule.breaks.as_ref())
        {
            let example = read_example(
                checker,
                &operators[index],
                part,
                Some(&rule.id),
                expectation,
                values.as_ref(),
            );
            examples.push(Example { target: checker.model[device].name.clone(), ..example });
        }
    }
    checker.model.operators = operators;
    examples
}

fn read_example(
    checker: &mut SpecChecker,
    operator: &Operator,
    part: &Part,
    rule: Option<&Text>,
    expectation: Expectation,
    values: Option<&syntax::Example>,
) -> Example {
    let case = values.filter(|values| !values.is_empty()).and_then(|values| {
        let arguments =
            operator.inputs.iter().chain(&operator.outputs).map(|argument| &argument.name);
        let settings = SETTINGS.map(String::from);
        let keys = arguments
            .chain(operator.attributes.iter().map(|attribute| &attribute.name))
            .chain(&settings);
        // A stale example fails its test; it does not stop the tables from being built.
        if let Some(key) =
            values.keys().find(|key| keys.clone().all(|known| known != key.get_ref()))
        {
            checker
                .diagnostics
                .warning(key.span(), format!("`{}` has no argument `{key}`", operator.name))
                .suggest(key.get_ref(), keys.map(String::as_str));
            return None;
        }
        read::case(&checker.model, operator, values)
            .map_err(|(span, problem)| {
                let span = span.or(rule.map(Text::span)).unwrap_or(part.name.span());
                checker
                    .diagnostics
                    .warning(span, format!("in an example of `{}`: {problem}", operator.name));
            })
            .ok()
    });
    let target =
        values.and_then(|values| values.get("target")).and_then(Item::text).map(Text::into_inner);
    let tightest = checker
        .model
        .levels
        .iter()
        .min_by_key(|level| &level.limits)
        .map_or("", |level| &level.name);
    Example {
        rule: rule.map(Text::to_string),
        expectation: if case.is_some() { expectation } else { Expectation::Lacking },
        target: target.unwrap_or_else(|| format!("all,{tightest}")),
        case,
    }
}

/// Warns of an operator's own example that no version allows.
fn vet_example(checker: &mut SpecChecker, operator: &Operator, file: &OperatorFile, case: &Case) {
    // An overlay may take away the row that the example is on.
    let is_excused = |fault: &Fault| *fault == Fault::Types && !file.removes.is_empty();
    let fault_in = |version: usize| {
        let oracle =
            Oracle { model: &checker.model, operator, version: VersionId(version), level: 0 };
        let mut faults = oracle.judge(case).faults.into_iter();
        faults.find(|fault| {
            !matches!(fault, Fault::Unwritable | Fault::Undecided) && !is_excused(fault)
        })
    };
    let versions = (operator.since.0..checker.model.versions.len()).rev();
    let Some(&[fault, ..]) = versions.map(fault_in).collect::<Option<Vec<Fault>>>().as_deref()
    else {
        return;
    };
    let named = |holder| operator.name_at(holder);
    let (key, problem) = match fault {
        Fault::Rule(step) => {
            let Step::Require(rule) = &operator.plan[step] else { return };
            ("", format!("breaks its rule `{}`", rule.id))
        }
        Fault::Shape(holder, _) => {
            (named(holder), format!("gives `{}` the wrong shape", named(holder)))
        }
        Fault::Rank(holder) => (named(holder), format!("gives `{}` the wrong rank", named(holder))),
        Fault::Extent(holder) => (
            named(holder),
            format!("gives `{}` an empty dimension or a part of a block", named(holder)),
        ),
        Fault::Constant(holder) | Fault::Given(holder) => {
            (named(holder), format!("must give `{}` values, as it is a constant", named(holder)))
        }
        Fault::Signature(index) | Fault::Attribute(index) => {
            let name = &*operator.attributes[index].name;
            (name, format!("gives `{name}` a value that does not fit"))
        }
        Fault::Types => ("types", "has types that no row allows".into()),
        Fault::MaxRank | Fault::MaxSize | Fault::Unwritable | Fault::Undecided => {
            ("", "is too large for any level".into())
        }
    };
    let mut keys = file.example.keys();
    if let Some(key) = keys.clone().find(|one| one.get_ref() == key).or(keys.next_back()) {
        checker
            .diagnostics
            .warning(key.span(), format!("the example of `{}` {problem}", operator.name));
    }
}

type Pair<'a> = (&'a Text, Option<&'a syntax::Example>, Option<&'a syntax::Example>);

fn pairs(file: &OperatorFile) -> impl Iterator<Item = Pair<'_>> {
    let rules =
        file.rules.iter().map(|rule| (&rule.id, rule.passes.as_ref(), rule.breaks.as_ref()));
    rules.chain(
        file.limits.iter().map(|limit| (&limit.id, limit.passes.as_ref(), limit.breaks.as_ref())),
    )
}

/// `passes` changes the operator's example, and `breaks` changes the outcome.
fn pair(
    example: &syntax::Example,
    passes: Option<&syntax::Example>,
    breaks: Option<&syntax::Example>,
) -> [(Expectation, Option<syntax::Example>); 2] {
    let passing = passes.map(|changes| changed(example, changes));
    let breaking = passing.as_ref().zip(breaks).map(|(passing, changes)| changed(passing, changes));
    [(Expectation::Passes, passing), (Expectation::Breaks, breaking)]
}

fn changed(example: &syntax::Example, changes: &syntax::Example) -> syntax::Example {
    example.iter().chain(changes).map(|(key, value)| (key.clone(), value.clone())).collect()
}
