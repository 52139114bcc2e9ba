//! A downgrade on one line, so that any change to it shows.

use super::label::Label;
use crate::model::{
    Downgrade, DowngradeStep, Expression, Formula, Model, Operator, StepAttribute, StepInput,
};

/// As in `when in_t == bool: wide = cast(input) as i8; output = cast(wide)`.
pub fn text(model: &Model, rewritten: &Operator, downgrade: &Downgrade) -> Label {
    Label::made_of(|spell| spelled(model, rewritten, downgrade, spell))
}

fn spelled(
    model: &Model,
    rewritten: &Operator,
    downgrade: &Downgrade,
    spell: fn(&Expression) -> String,
) -> String {
    let within = |before: &str, formula: &Option<Formula>, after: &str| {
        formula
            .as_ref()
            .map(|one| format!("{before}{}{after}", spell(&one.text)))
            .unwrap_or_default()
    };
    let step = |step: &DowngradeStep| {
        let operator = &model.operators[step.operator];
        let inputs = step.inputs.iter().map(|input| match *input {
            StepInput::Input(index) => rewritten.inputs[index].name.clone(),
            StepInput::Step(index) => downgrade.steps[index].name.clone(),
        });
        let attributes = step.attributes.iter().map(|(index, value)| {
            let name = &operator.attributes[*index].name;
            match value {
                StepAttribute::List(list, _) => format!("{name} = {}", spell(&list.text)),
                StepAttribute::Fill(fill) => format!("{name} = {fill}"),
            }
        });
        let arguments = Vec::from_iter(inputs.chain(attributes)).join(", ");
        let ty = step.result.type_name(model, rewritten);
        let ty = ty.map(|name| format!(" as {name}")).unwrap_or_default();
        let (shape, when) = (within(" of shape ", &step.shape, ""), within(" if ", &step.when, ""));
        format!("{} = {}({arguments}){ty}{shape}{when}", step.name, operator.name)
    };
    let steps = Vec::from_iter(downgrade.steps.iter().map(step));
    within("when ", &downgrade.when, ": ") + &steps.join("; ")
}
