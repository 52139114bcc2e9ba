//! Puts an operator's shapes, equations, limits and rules in the order that they can run.
//!
//! The inputs' shapes bind their symbols, and the outputs' fill in what those leave unknown; the
//! rules run; the inputs' computed dimensions and the outputs are compared with what they should
//! be; then the rules that read the outputs' own symbols run.

mod builder;
mod devices;
mod formulas;
mod rules;
mod shapes;

pub use builder::{PlanBuilder, Symbols};
pub use devices::device_plan;
pub use formulas::FormulasBuilder;
use shapes::Shapes;

use super::SpecChecker;
use super::names::{Namespace, Style, vet};
use crate::language::{Sort, arguments};
use crate::model::{Constness, Expr, Step};
use crate::syntax::{OperatorFile, Text};

/// Compiles the operator at `index`. It runs once every operator has its arguments, which a rule
/// about neighbours may name.
pub fn compile(checker: &mut SpecChecker, index: usize, file: &OperatorFile) {
    let mut plan = PlanBuilder::new(checker, Symbols::default(), &file.equations);
    let names = bind_arguments(&mut plan, index, file);
    let [inputs, outputs] = shapes::places(&plan, index, file);
    let mut shapes = Shapes::new(file, names);
    let computed = shapes.bind(&mut plan, inputs);
    outputs.iter().for_each(|place| place.complete_symbol(&mut plan));
    let late = shapes.late_symbols(&plan, &outputs);

    rules::vet_ids(&mut plan.checker.diagnostics, file);
    rules::compile(&mut plan, index, file, |names| !names.iter().any(|one| late.contains(*one)));
    computed.iter().chain(&outputs).for_each(|place| shapes.unify(&mut plan, place));
    rules::compile(&mut plan, index, file, |names| names.iter().any(|one| late.contains(*one)));
    fold_outputs(&mut plan, index, file);
    // One that nothing uses is checked too.
    file.equations.keys().for_each(|name| plan.equation(name.get_ref()));

    let symbols = plan.symbols();
    let steps = plan.finish();
    let operator = &mut checker.model.operators[index];
    let equations = file.equations.iter();
    operator.equations =
        equations.map(|(name, value)| (name.to_string(), value.get_ref().clone())).collect();
    operator.plan = steps;
    checker.symbols.insert(index, symbols);
}

/// Returns the names that the arguments and the equations have taken.
fn bind_arguments(plan: &mut PlanBuilder<'_>, index: usize, file: &OperatorFile) -> Namespace {
    let (types, mut taken) = (&file.types, Namespace::default());
    let mut values = arguments(&plan.checker.model.operators[index], Expr::Fact);
    let holds = file.inputs.values().chain(file.attributes.values()).flat_map(|one| &one.holds);
    let names = (file.inputs.keys().chain(file.attributes.keys()).chain(file.outputs.keys()))
        .chain(types.columns.iter().chain(types.element_of.keys()).chain(&types.free))
        .chain(types.sizes.iter().chain(holds));
    for name in names {
        claim(plan, &mut taken, name);
        if let Some(value) = values.remove(name.get_ref()) {
            plan.assign(name, value);
        }
    }
    for name in file.equations.keys() {
        claim(plan, &mut taken, name);
        plan.expect_use(name);
    }
    taken
}

fn claim(plan: &mut PlanBuilder<'_>, taken: &mut Namespace, name: &Text) {
    vet(&mut plan.checker.diagnostics, "an argument or a symbol", name, Style::Symbol);
    taken.claim(&mut plan.checker.diagnostics, name);
}

/// Only an argument that has a mistake, for which no plan is used, is not in scope.
fn argument(plan: &PlanBuilder<'_>, name: &Text) -> Expr {
    plan.scope().get(name.get_ref()).map_or(Expr::Int(0), |argument| argument.expr)
}

fn fold_outputs(plan: &mut PlanBuilder<'_>, index: usize, file: &OperatorFile) {
    for (position, (name, written)) in file.outputs.iter().enumerate() {
        let output = &plan.checker.model.operators[index].outputs[position];
        if let (Constness::Folded(_), Some(value)) = (&output.constness, &written.value)
            && let Some(value) = plan.expression(value, Some(Sort::List))
        {
            plan.push(Step::Fold { operand: argument(plan, name), value: value.expr });
        }
    }
}
