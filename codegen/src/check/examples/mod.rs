//! Gathers each operator's examples: its own, and a pair for each rule.

mod mlir;

use super::SpecChecker;
use super::load::{Files, Part};
use crate::diagnostic::Severity;
use crate::model::{Effect, Example, Expectation, Operator};
use crate::syntax::{self, Item, OperatorFile, Text};

/// The keys of an example that are not arguments.
const SETTINGS: [&str; 3] = ["types", "target", "nesting"];

impl SpecChecker {
    /// `sources` has one entry for each operator of the model.
    pub(super) fn examples(&mut self, sources: &[(&Part, OperatorFile)], files: &Files) {
        // An example cannot be written out for an operator that is wrong.
        if self.diagnostics.count(Severity::Error) > 0 {
            return;
        }
        let mut operators = std::mem::take(&mut self.model.operators);
        let declarer =
            operators.iter().position(|operator| operator.effect == Some(Effect::DeclaresVariable));
        let declaration = declarer.and_then(|index| {
            mlir::operation(&self.model, &operators[index], &sources[index].1.example).ok()
        });

        for (operator, (part, file)) in operators.iter_mut().zip(sources) {
            if operator.withdrawn.is_some() {
                continue;
            }
            let uses_variable =
                matches!(operator.effect, Some(Effect::ReadsVariable | Effect::WritesVariable));
            let prelude = declaration.as_deref().filter(|_| uses_variable).unwrap_or("");
            let mut examples = vec![self.example(
                operator,
                part,
                None,
                Expectation::Valid,
                Some(&file.example),
                prelude,
            )];

            // A shared rule is shown on one operator.
            let shared = part
                .file
                .include
                .iter()
                .filter_map(|name| files.shared.get(name.get_ref())?.as_ref());
            let elsewhere = shared.filter(|shared| {
                shared.file.example_of.as_ref().is_some_and(|name| *name.get_ref() != operator.name)
            });
            let elsewhere: Vec<&Text> =
                elsewhere.flat_map(|shared| pairs(&shared.file)).map(|(id, ..)| id).collect();
            for (id, passes, breaks) in pairs(file).filter(|(id, ..)| !elsewhere.contains(id)) {
                let passing = passes.map(|changes| changed(&file.example, changes));
                let breaking = passing
                    .as_ref()
                    .zip(breaks)
                    .map(|(passing, changes)| changed(passing, changes));
                examples.push(self.example(
                    operator,
                    part,
                    Some(id),
                    Expectation::Passes,
                    passing.as_ref(),
                    prelude,
                ));
                examples.push(self.example(
                    operator,
                    part,
                    Some(id),
                    Expectation::Breaks,
                    breaking.as_ref(),
                    prelude,
                ));
            }
            operator.examples = examples;
        }
        self.model.operators = operators;
    }

    fn example(
        &mut self,
        operator: &Operator,
        part: &Part,
        rule: Option<&Text>,
        expectation: Expectation,
        values: Option<&syntax::Example>,
        prelude: &str,
    ) -> Example {
        let written = values.filter(|values| !values.is_empty()).and_then(|values| {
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
                self.diagnostics
                    .warning(key.span(), format!("`{}` has no argument `{key}`", operator.name))
                    .suggest(key.get_ref(), keys.map(String::as_str));
                return None;
            }
            mlir::function(&self.model, operator, values, prelude)
                .map_err(|(span, problem)| {
                    let span = span.or(rule.map(Text::span)).unwrap_or(part.name.span());
                    self.diagnostics
                        .warning(span, format!("in an example of `{}`: {problem}", operator.name));
                })
                .ok()
        });
        let target = values
            .and_then(|values| values.get("target"))
            .and_then(Item::text)
            .map(Text::into_inner);
        let tightest = self
            .model
            .levels
            .iter()
            .min_by_key(|level| &level.limits)
            .map_or("", |level| &level.name);
        Example {
            rule: rule.map(Text::to_string),
            expectation: if written.is_some() { expectation } else { Expectation::Lacking },
            target: target.unwrap_or_else(|| format!("all,{tightest}")),
            mlir: written.unwrap_or_default(),
        }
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

fn changed(example: &syntax::Example, changes: &syntax::Example) -> syntax::Example {
    example.iter().chain(changes).map(|(key, value)| (key.clone(), value.clone())).collect()
}
