//! Builds straight-line steps from expressions that may name equations.
//!
//! An equation is compiled just before its first use, so equations may be written in any order. A
//! symbol that no step reads is dropped at the end.

use std::collections::{BTreeMap, BTreeSet};

use crate::check::SpecChecker;
use crate::language::{Compiler, Scope, Sort, Typed};
use crate::model::{Expr, Local, Message, Step};
use crate::source::Span;
use crate::syntax::{Code, Entries, MessageText, Text};

/// A named list is never stored: each use of it runs its steps again, and rustc nests their types.
const MOST_LIST_STEPS: usize = 64;

/// Names, and the steps that bind them. Other plans over the same operation start from these.
#[derive(Clone, Default)]
pub struct Symbols {
    scope: Scope,
    /// For each named list, its steps with those of the lists that it is built on.
    list_steps: BTreeMap<String, usize>,
    steps: Vec<Step>,
    /// Symbols that ought to be used, with where they were declared.
    declarations: BTreeMap<String, Span>,
}

pub struct PlanBuilder<'a> {
    pub checker: &'a mut SpecChecker,
    symbols: Symbols,
    equations: &'a Entries<Code>,
    /// Equations whose compilation has begun. One that is not in scope is cyclic or wrong.
    begun: BTreeSet<String>,
    wrong: BTreeSet<String>,
}

impl<'a> PlanBuilder<'a> {
    /// An equation hides any of the `symbols` that has its name.
    pub fn new(
        checker: &'a mut SpecChecker,
        mut symbols: Symbols,
        equations: &'a Entries<Code>,
    ) -> Self {
        equations.keys().for_each(|name| symbols.scope.hide(name.get_ref()));
        symbols.declarations.extend(equations.keys().map(|name| (name.to_string(), name.span())));
        let (begun, wrong) = Default::default();
        Self { checker, symbols, equations, begun, wrong }
    }

    pub fn scope(&self) -> &Scope {
        &self.symbols.scope
    }

    /// Declares a name whose value the caller of the plan puts in its slot. It hides any other.
    pub fn parameter(&mut self, name: &str, sort: Sort) -> Local {
        self.symbols.scope.hide(name);
        self.symbols.list_steps.remove(name);
        self.symbols.scope.bind(name, sort)
    }

    /// Gives a new name a value. It hides any other.
    pub fn define(&mut self, name: &str, value: Typed) {
        let local = self.parameter(name, value.sort);
        self.push(Step::Let { local, value: value.expr });
    }

    /// Gives a name its first value, or a better one.
    pub fn assign(&mut self, name: &Text, value: Typed) {
        if value.sort == Sort::List {
            self.count_list_steps(name, &value.expr);
        }
        let local = self.symbols.scope.bind(name.get_ref(), value.sort);
        self.push(Step::Let { local, value: value.expr });
    }

    /// Has `name` reported if no expression uses it.
    pub fn expect_use(&mut self, name: &Text) {
        self.checker.declare("symbol", name);
        self.symbols.declarations.insert(name.to_string(), name.span());
    }

    pub fn push(&mut self, step: Step) {
        self.symbols.steps.push(step);
    }

    /// `None` if it has a mistake, which is reported.
    pub fn expression(&mut self, written: &Code, wanted: Option<Sort>) -> Option<Typed> {
        self.compiler(written.get_ref().names())?.expression(written, wanted)
    }

    /// A rule's condition and message.
    pub fn condition(&mut self, require: &Code, message: &MessageText) -> Option<(Expr, Message)> {
        let holds = self.expression(require, Some(Sort::Truth));
        let message = self.compiler(message.get_ref().names())?.message(message);
        Some((holds?.expr, message?))
    }

    pub fn steps(&self) -> &[Step] {
        &self.symbols.steps
    }

    /// Compiles the equation called `name`, if there is one and it has not been compiled.
    pub fn equation(&mut self, name: &str) {
        let Some((declared, written)) = self.equations.get_key_value(name) else { return };
        if self.scope().contains(name) || self.wrong.contains(name) {
            return;
        }
        if !self.begun.insert(name.to_owned()) {
            self.checker.diagnostics.error(written.span(), format!("`{name}` depends on itself"));
            self.wrong.insert(name.to_owned());
        } else if let Some(value) = self.expression(written, None) {
            self.assign(declared, value);
        } else {
            self.wrong.insert(name.to_owned());
        }
    }

    /// Every name so far, for another plan to start from.
    pub fn symbols(&self) -> Symbols {
        let mut symbols = self.symbols.clone();
        symbols.steps.retain(|step| matches!(step, Step::Let { .. }));
        symbols
    }

    /// The steps, without the symbols that none of them reads.
    pub fn finish(self) -> Vec<Step> {
        let (mut live, mut kept) = (BTreeSet::new(), Vec::new());
        for step in self.symbols.steps.into_iter().rev() {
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

    /// A compiler for an expression that mentions `names`, unless one of those is already wrong.
    fn compiler<'n>(&mut self, names: impl Iterator<Item = &'n str>) -> Option<Compiler<'_>> {
        let mut is_sound = true;
        for name in names {
            self.equation(name);
            is_sound &= !self.wrong.contains(name);
            if let Some(declaration) = self.symbols.declarations.get(name) {
                self.checker.mark_used(declaration);
            }
        }
        let SpecChecker { model, diagnostics, .. } = &mut *self.checker;
        is_sound.then_some(Compiler { model, scope: &self.symbols.scope, diagnostics })
    }

    fn count_list_steps(&mut self, name: &Text, list: &Expr) {
        let counts = &mut self.symbols.list_steps;
        let mut steps = list.calls();
        list.for_each_local(&mut |local| steps += counts.get(local).unwrap_or(&0));
        if steps > MOST_LIST_STEPS {
            let message =
                format!("a list may take {MOST_LIST_STEPS} steps, with the lists that it uses");
            self.checker.diagnostics.error(name.span(), message);
            steps = 0;
        }
        counts.insert(name.to_string(), steps);
    }
}
