//! Compiles expressions that stand apart from an operator's plan, and may use all its symbols.

use super::PlanBuilder;
use crate::check::SpecChecker;
use crate::language::{Form, Sort};
use crate::model::{Answer, Binding, Expr, Formula, Formulas, Local, Step};
use crate::syntax::{Code, Entries};

pub struct FormulasBuilder<'a> {
    pub plan: PlanBuilder<'a>,
    /// The names that the caller binds, each with how many steps come before it.
    parameters: Vec<(usize, Local, Binding)>,
    values: Vec<(Answer, Expr)>,
}

impl<'a> FormulasBuilder<'a> {
    pub fn new(
        checker: &'a mut SpecChecker,
        operator: usize,
        equations: &'a Entries<Code>,
    ) -> Self {
        let symbols = checker.symbols.get(&operator).cloned().unwrap_or_default();
        Self {
            plan: PlanBuilder::new(checker, symbols, equations),
            parameters: Vec::new(),
            values: Vec::new(),
        }
    }

    /// Names the matched operation at `index`, which is of the model's `operator`.
    pub fn neighbour(&mut self, name: &str, index: usize, operator: usize) {
        self.parameter(name, Sort::Operation(operator), Binding::Operation(index));
    }

    /// Names the present number of the choice or the range at `index`.
    pub fn number(&mut self, name: &str, index: usize) {
        self.parameter(name, Sort::Number, Binding::Number(index));
    }

    fn parameter(&mut self, name: &str, sort: Sort, binding: Binding) {
        let local = self.plan.parameter(name, sort);
        self.parameters.push((self.plan.steps().len(), local, binding));
    }

    /// `None` if it has a mistake, which is reported.
    pub fn formula(&mut self, written: &Code, answer: Answer) -> Option<Formula> {
        let sort = match answer {
            Answer::Number => Sort::Number,
            Answer::Truth => Sort::Truth,
            Answer::List => Sort::List,
        };
        self.values.push((answer, self.plan.expression(written, Some(sort))?.expr));
        Some(Formula { index: self.values.len() - 1, text: written.get_ref().clone() })
    }

    /// The outer `None` is for a mistake.
    pub fn optional(&mut self, written: Option<&Code>, answer: Answer) -> Option<Option<Formula>> {
        written.map_or(Some(None), |written| self.formula(written, answer).map(Some))
    }

    pub fn number_or_list(&mut self, written: &Code) -> Option<Formula> {
        let is_list = matches!(
            self.plan.expression(written, None)?.sort,
            Sort::List | Sort::Tensor(Form::Vector)
        );
        self.formula(written, if is_list { Answer::List } else { Answer::Number })
    }

    /// The formulas, with only the names that they need.
    pub fn finish(mut self) -> Formulas {
        let (mut needed, mut names) = (Vec::new(), Vec::new());
        self.values.iter().for_each(|(_, value)| add_locals(value, &mut needed));
        let mut bind = |local: &Local, binding: Binding| {
            let before = needed.len();
            needed.retain(|(slot, name)| (*slot, name) != (local.slot, &local.name));
            if needed.len() < before {
                if let Binding::Expr(value) = &binding {
                    add_locals(value, &mut needed);
                }
                names.push((local.clone(), binding));
            }
        };
        for position in (0..=self.plan.steps().len()).rev() {
            if let Some(Step::Let { local, value }) = self.plan.steps().get(position) {
                bind(local, Binding::Expr(value.clone()));
            }
            while let Some((_, local, binding)) = self.parameters.pop_if(|(at, ..)| *at == position)
            {
                bind(&local, binding);
            }
        }
        names.reverse();
        Formulas { names, values: self.values }
    }
}

fn add_locals(expr: &Expr, locals: &mut Vec<(usize, String)>) {
    match expr {
        Expr::Local(local) | Expr::Of(local, _) => locals.push((local.slot, local.name.clone())),
        _ => expr.parts().into_iter().for_each(|part| add_locals(part, locals)),
    }
}
