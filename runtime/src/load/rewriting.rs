//! What `fix` knows of an operator.

use tosa_codegen::model::{self, Source, StepAttribute, StepInput, StepType};
use tosa_tables::tables;

use super::lower::{Lower, fields, lower, variants};

lower! {
    model::Rewriting => tables::Rewriting: |all| fields!(all => Rewriting { movement, range, costs, rewrites });
    model::Rewrite => tables::Rewrite: |rewrite| fields!(rewrite => Rewrite {
        id, summary, devices, cures, once, ignored_inputs, neighbours, choices, ranges, when, steps, formulas
    });
    model::Neighbour => tables::Neighbour: |neighbour| fields!(neighbour => Neighbour { operator, at });
    model::RewriteStep => tables::Step: |step| fields!(step => Step {
        operator, each, only, when, inputs, items, attributes, ty, shape, defines
    });
    model::Movement => tables::Movement: |movement| fields!(movement => Movement {
        from, axes, start, step, wraps, fill, along, indices, formulas
    });
    model::Cost => tables::Cost: |cost| fields!(cost => Cost { devices, multiplications, steps, formulas });
    model::Formula => tables::Formula: |formula| tables::Formula::new(formula.index, formula.text.as_str());
}

variants! {
    Source { Input(operation, input), Output(operation, output), Step(step, result) }
    StepInput { Tensor(source), Shape(sizes), Scalar(value, ty, rank_of) }
    StepAttribute { Formula(formula), Name(name), Type(ty), Copy(operation, slot) }
    StepType { Of(ty), Like(source), FirstOperand }
}
