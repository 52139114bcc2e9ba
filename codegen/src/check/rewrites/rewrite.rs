//! Checks one rewrite for one operator.

use super::find_operator;
use super::step::{Names, StepChecker, is_plain};
use crate::check::names::{Namespace, Style, find, vet};
use crate::check::plan::FormulasBuilder;
use crate::language::Expression;
use crate::model::{
    Answer, Devices, Model, Neighbour, Operator, Presence, Rewrite, RewriteStep, Source, StepInput,
};
use crate::syntax::{self, Code, Item, Spanned, Text};

/// It bounds how deep the steps of a rewrite can depend on each other.
const MOST_STEPS: usize = 64;
/// The same for the facts of its neighbours.
const MOST_NEIGHBOURS: usize = 8;

/// Every expression in it.
pub fn codes(written: &syntax::Rewrite) -> Vec<Code> {
    let named = [&written.choices, &written.ranges, &written.equations]
        .into_iter()
        .flat_map(|it| it.values());
    let steps = written.steps.values().flat_map(|step| {
        let keys = [&step.only, &step.when, &step.items, &step.shape].into_iter().flatten();
        keys.chain(&step.inputs).cloned().chain(step.attributes.values().filter_map(Item::code))
    });
    named.chain(&written.when).cloned().chain(steps).collect()
}

pub fn check(
    formulas: FormulasBuilder<'_>,
    operator: usize,
    written: &syntax::Rewrite,
    devices: Devices,
) -> Option<Rewrite> {
    let mut checker = StepChecker {
        formulas,
        names: Names { operations: vec![("self".to_owned(), operator)], ..Names::default() },
    };
    vet(checker.diagnostics(), "a rewrite", &written.id, Style::Id);
    if written.steps.len() > MOST_STEPS || written.neighbours.len() > MOST_NEIGHBOURS {
        let message =
            format!("a rewrite may have {MOST_STEPS} steps and {MOST_NEIGHBOURS} neighbours");
        return checker.refuse(&written.id, message);
    }
    if !is_plain(&checker.model().operators[operator]) {
        return checker.refuse(
            &written.id,
            "an operator with a list of results, a graph or an effect has no rewrite",
        );
    }
    let mut taken = Namespace::default();
    let keys = written.neighbours.keys().chain(
        [&written.choices, &written.ranges, &written.equations]
            .into_iter()
            .flat_map(|it| it.keys()),
    );
    for name in keys {
        vet(checker.diagnostics(), "a symbol", name, Style::Symbol);
        taken.claim(checker.diagnostics(), name);
    }
    written.equations.keys().for_each(|name| checker.formulas.plan.expect_use(name));
    let neighbours = written.neighbours.iter().map(|(name, it)| neighbour(&mut checker, name, it));
    let neighbours: Vec<Neighbour> = neighbours.collect::<Option<_>>()?;
    for (index, name) in written.choices.keys().chain(written.ranges.keys()).enumerate() {
        checker.formulas.number(name.get_ref(), index);
    }
    checker.names.ranges = written.ranges.keys().map(Text::to_string).collect();
    let [choices, ranges] = [&written.choices, &written.ranges].map(|lists| {
        Vec::from_iter(lists.values().map(|list| checker.formulas.formula(list, Answer::List)))
    });
    let when = checker.formulas.optional(written.when.as_ref(), Answer::Truth);
    let steps = Vec::from_iter(written.steps.iter().map(|(name, step)| checker.step(name, step)));
    written.equations.keys().for_each(|name| checker.formulas.plan.equation(name.get_ref()));
    let cures = cures(&mut checker, operator, &written.cures);

    let steps: Vec<RewriteStep> = steps.into_iter().collect::<Option<_>>()?;
    check_outputs(&mut checker, written, &steps)?;
    let model = checker.model();
    let example = written.example.as_ref().map(|example| {
        (
            example.target.clone().unwrap_or_else(|| default_target(model, &devices)),
            example.model.clone(),
        )
    });
    Some(Rewrite {
        id: written.id.to_string(),
        summary: written.summary.clone(),
        devices,
        cures: cures?,
        once: written.once,
        ignored_inputs: ignored_inputs(&model.operators[operator], written, &steps),
        neighbours,
        choices: choices.into_iter().collect::<Option<_>>()?,
        ranges: ranges.into_iter().collect::<Option<_>>()?,
        when: when?,
        steps,
        definitions: definitions(written),
        example,
        formulas: checker.formulas.finish(),
    })
}

fn neighbour(
    checker: &mut StepChecker<'_>,
    name: &Text,
    written: &syntax::Neighbour,
) -> Option<Neighbour> {
    let operator = find_operator(checker.formulas.plan.checker, &written.op)?;
    let (place, gives) = match (&written.gives, &written.takes) {
        (Some(place), None) => (place, true),
        (None, Some(place)) => (place, false),
        _ => {
            return checker
                .refuse(name, "a neighbour either `gives` an input or `takes` an output");
        }
    };
    let at = match checker.names.source(checker.model(), place.get_ref()) {
        Some(at @ Source::Input(..)) if gives => at,
        Some(at @ Source::Output(..)) if !gives => at,
        _ => {
            return checker.refuse(
                place,
                format!("`{place}` is no {}", if gives { "input" } else { "output" }),
            );
        }
    };
    if !is_plain(&checker.model().operators[operator]) {
        return checker.refuse(
            &written.op,
            "a neighbour cannot have a list of results, a graph or an effect",
        );
    }
    checker.formulas.neighbour(name.get_ref(), checker.names.operations.len(), operator);
    checker.names.operations.push((name.to_string(), operator));
    Some(Neighbour { operator: checker.model().operators[operator].name.clone(), at })
}

/// Each must be the id of a finding that the operator can have.
fn cures(checker: &mut StepChecker<'_>, operator: usize, written: &[Text]) -> Option<Vec<String>> {
    let Operator { rules, limits, inputs, outputs, .. } = &checker.model().operators[operator];
    let own =
        rules.iter().map(|rule| rule.id.clone()).chain(limits.iter().map(|limit| limit.id.clone()));
    let shapes = inputs.iter().chain(outputs).map(|argument| format!("shape-of-{}", argument.name));
    let general = ["types", "argument-type", "rank", "extent", "tensor-size"].map(String::from);
    let ids = Vec::from_iter(own.chain(shapes).chain(general));
    written
        .iter()
        .map(|id| find(checker.diagnostics(), "rule", id, ids.iter()).map(|_| id.to_string()))
        .collect()
}

/// The steps must replace all the outputs of each operation that they replace one of.
fn check_outputs(
    checker: &mut StepChecker<'_>,
    written: &syntax::Rewrite,
    steps: &[RewriteStep],
) -> Option<()> {
    let defined = Vec::from_iter(steps.iter().filter_map(|step| step.defines));
    let last: &Spanned<String> = written.steps.keys().last().unwrap_or(&written.id);
    for (index, (name, operator)) in checker.names.operations.clone().iter().enumerate() {
        let outputs = &checker.model().operators[*operator].outputs;
        let is_defined = |output: usize| defined.contains(&Source::Output(index, output));
        let is_replaced = (0..outputs.len()).any(is_defined) || index == 0 && defined.is_empty();
        if let Some(output) = (0..outputs.len()).find(|output| is_replaced && !is_defined(*output))
        {
            let prefix = if index == 0 { String::new() } else { format!("{name}.") };
            let message = format!(
                "a step must be named `{prefix}{}`, as the output is",
                outputs[output].name
            );
            return checker.refuse(last, message);
        }
    }
    match defined.is_empty() && !steps.is_empty() {
        true => checker.refuse(last, "an operator without a result takes no steps"),
        false => Some(()),
    }
}

/// The optional inputs that no step reads and no expression names.
fn ignored_inputs(
    operator: &Operator,
    written: &syntax::Rewrite,
    steps: &[RewriteStep],
) -> Vec<usize> {
    let codes = codes(written);
    let is_ignored = |index: &usize| {
        let (input, mut read) =
            (&operator.inputs[*index], steps.iter().flat_map(|step| &step.inputs));
        input.presence != Presence::Required
            && !read
                .any(|it| matches!(it, StepInput::Tensor(Source::Input(0, own)) if own == index))
            && !codes.iter().flat_map(|code| code.get_ref().names()).any(|name| name == input.name)
    };
    (0..operator.inputs.len()).filter(is_ignored).collect()
}

fn definitions(written: &syntax::Rewrite) -> Vec<(String, Expression)> {
    let neighbours = written.neighbours.iter().flat_map(|(name, it)| {
        let places = [("gives", &it.gives), ("takes", &it.takes)].into_iter();
        places.filter_map(move |(verb, place)| {
            Some((
                format!("{name} is the {} that {verb}", it.op),
                Expression::new(place.as_ref()?.get_ref()),
            ))
        })
    });
    let kinds = [
        ("is one of", &written.choices),
        ("is each of", &written.ranges),
        ("=", &written.equations),
    ];
    let named = kinds.into_iter().flat_map(|(words, entries)| {
        entries
            .iter()
            .map(move |(name, value)| (format!("{name} {words}"), value.get_ref().clone()))
    });
    neighbours.chain(named).collect()
}

fn default_target(model: &Model, devices: &Devices) -> String {
    devices
        .first()
        .map_or_else(|| format!("{},all", model.versions[0].name), |id| model[*id].name.clone())
}
