//! Puts an operator's shapes, equations, limits and rules in the order that they can run.
//!
//! The inputs' shapes bind their symbols, and the outputs' fill in what those leave unknown; the
//! rules run; the inputs' computed dimensions and the outputs are compared with what they should
//! be; then the rules that read the outputs' own symbols run. An equation is evaluated just before
//! its first use.

mod devices;
mod formulas;
mod rules;
mod shapes;

use std::collections::{BTreeMap, BTreeSet};

pub use devices::Symbols;
pub use formulas::Formulas;

use super::SpecChecker;
use super::names::{Namespace, Style, vet};
use crate::language::{Compiler, Scope, Sort, Typed, arguments, identifiers};
use crate::model::{Constness, Expr, Operator, Step};
use crate::source::Span;
use crate::syntax::{OperatorFile, Text};

/// A named list is never stored: each use of it runs its steps again, and rustc nests their types.
const MOST_LIST_STEPS: usize = 64;

struct Planner<'a> {
    checker: &'a mut SpecChecker,
    /// Of the operator, in the model.
    index: usize,
    file: &'a OperatorFile,
    names: Namespace,
    scope: Scope,
    /// Symbols that ought to be used, with where they were declared.
    symbols: BTreeMap<String, Span>,
    /// For a symbol that a shape binds, the argument that has that shape.
    binders: BTreeMap<String, String>,
    /// Equations whose evaluation has begun. One that is not in `scope` is cyclic or wrong.
    begun: BTreeSet<String>,
    wrong: BTreeSet<String>,
    /// For each named list, its steps with those of the lists that it is built on.
    list_steps: BTreeMap<String, usize>,
    steps: Vec<Step>,
}

impl SpecChecker {
    /// Runs once every operator has its arguments, which a rule about neighbours may name.
    pub(super) fn plan(&mut self, index: usize, file: &OperatorFile) {
        let mut planner = Planner::new(self, index, file);
        planner.bind_arguments();
        let computed =
            planner.bind_shapes(planner.places(file.inputs.iter().chain(&file.attributes)));
        let outputs = planner.places(file.outputs.iter());
        outputs.iter().for_each(|place| planner.complete_symbol(place));
        let late = planner.late_symbols(&outputs);
        planner.rules(&late, false);
        computed.into_iter().chain(outputs).for_each(|place| planner.unify(&place));
        planner.rules(&late, true);
        planner.folds();
        file.equations.keys().for_each(|name| planner.evaluate(name.get_ref()));
        let (formulas, symbols) = (planner.formulas(), planner.bound_symbols());

        let steps = planner.steps;
        let operator = &mut self.model.operators[index];
        operator.equations = file
            .equations
            .iter()
            .map(|(name, text)| (name.to_string(), text.to_string()))
            .collect();
        operator.plan = without_dead_lets(steps);
        self.symbols.insert(index, symbols);
        self.formulas.insert(operator.name.clone(), formulas);
    }
}

impl<'a> Planner<'a> {
    fn new(checker: &'a mut SpecChecker, index: usize, file: &'a OperatorFile) -> Self {
        Self {
            checker,
            index,
            file,
            names: Namespace::default(),
            scope: Scope::default(),
            symbols: BTreeMap::new(),
            binders: BTreeMap::new(),
            begun: BTreeSet::new(),
            wrong: BTreeSet::new(),
            list_steps: BTreeMap::new(),
            steps: Vec::new(),
        }
    }

    fn operator(&mut self) -> &mut Operator {
        &mut self.checker.model.operators[self.index]
    }

    fn bind_arguments(&mut self) {
        let (file, types) = (self.file, &self.file.types);
        let mut values = arguments(self.operator(), Expr::Fact);
        let holds = file.inputs.values().chain(file.attributes.values()).flat_map(|one| &one.holds);
        let names = (file.inputs.keys().chain(file.attributes.keys()).chain(file.outputs.keys()))
            .chain(types.columns.iter().chain(types.element_of.keys()).chain(&types.free))
            .chain(types.sizes.iter().chain(holds));
        for name in names {
            match values.remove(name.get_ref()) {
                Some(value) => self.bind(name, value),
                None => self.claim(name),
            }
        }
        for name in file.equations.keys() {
            self.claim(name);
            self.expect_use(name);
        }
    }

    fn claim(&mut self, name: &Text) {
        vet(&mut self.checker.diagnostics, "an argument or a symbol", name, Style::Symbol);
        self.names.claim(&mut self.checker.diagnostics, name);
    }

    fn expect_use(&mut self, name: &Text) {
        self.checker.declare("symbol", name);
        self.symbols.insert(name.to_string(), name.span());
    }

    fn bind(&mut self, name: &Text, value: Typed) {
        self.claim(name);
        self.assign(name, value);
    }

    fn assign(&mut self, name: &Text, value: Typed) {
        if value.sort == Sort::List {
            self.bound_list(name, &value.expr);
        }
        let local = self.scope.bind(name.get_ref(), value.sort);
        self.steps.push(Step::Let { local, value: value.expr });
    }

    /// An argument. Only one that has a mistake, for which no plan is used, is not in scope.
    fn local(&self, name: &str) -> Expr {
        self.scope.get(name).map_or(Expr::Int(0), |argument| argument.expr)
    }

    fn bound_list(&mut self, name: &Text, list: &Expr) {
        let mut steps = list.calls();
        list.for_each_local(&mut |local| steps += self.list_steps.get(local).unwrap_or(&0));
        if steps > MOST_LIST_STEPS {
            let message =
                format!("a list may take {MOST_LIST_STEPS} steps, with the lists that it uses");
            self.checker.diagnostics.error(name.span(), message);
            steps = 0;
        }
        self.list_steps.insert(name.to_string(), steps);
    }

    /// Emits the equation called `name`, if there is one and it has not been emitted.
    fn evaluate(&mut self, name: &str) {
        let Some((declared, text)) = self.file.equations.get_key_value(name) else { return };
        if self.scope.contains(name) || self.wrong.contains(name) {
            return;
        }
        if !self.begun.insert(name.to_owned()) {
            self.checker.diagnostics.error(text.span(), format!("`{name}` depends on itself"));
            self.wrong.insert(name.to_owned());
        } else if let Some(value) = self.expression(text, None) {
            self.assign(declared, value);
        } else {
            self.wrong.insert(name.to_owned());
        }
    }

    /// A compiler for an expression that mentions `names`, unless one of those is already wrong.
    fn compiler<'n>(&mut self, names: impl Iterator<Item = &'n str>) -> Option<Compiler<'_>> {
        let mut is_sound = true;
        for name in names {
            self.evaluate(name);
            is_sound &= !self.wrong.contains(name);
            if let Some(declaration) = self.symbols.get(name) {
                self.checker.mark_used(declaration);
            }
        }
        let SpecChecker { model, diagnostics, .. } = &mut *self.checker;
        is_sound.then_some(Compiler { model, scope: &self.scope, diagnostics })
    }

    fn expression(&mut self, text: &Text, wanted: Option<Sort>) -> Option<Typed> {
        self.compiler(identifiers(text.get_ref()))?.expression(text, wanted)
    }

    fn folds(&mut self) {
        for (index, (name, written)) in self.file.outputs.iter().enumerate() {
            if let (Constness::Folded(_), Some(text)) =
                (&self.operator().outputs[index].constness, &written.value)
                && let Some(value) = self.expression(text, Some(Sort::List))
            {
                self.steps
                    .push(Step::Fold { operand: self.local(name.get_ref()), value: value.expr });
            }
        }
    }
}

fn without_dead_lets(steps: Vec<Step>) -> Vec<Step> {
    let mut live: BTreeSet<String> = BTreeSet::new();
    let mut kept: Vec<Step> = Vec::new();
    for step in steps.into_iter().rev() {
        if matches!(&step, Step::Let { local, .. } if !live.remove(&local.name)) {
            continue;
        }
        for expression in step.expressions() {
            expression.for_each_local(&mut |name| _ = live.insert(name.to_owned()));
        }
        kept.push(step);
    }
    kept.reverse();
    kept
}
