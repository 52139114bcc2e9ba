//! How an operator is written with older ones.

use super::Cell::{self, Code, Prose, Run, Stack};
use super::{Page, Table};
use crate::model::{Downgrade, DowngradeStep, StepAttribute, StepInput, StepResult};

impl Page<'_> {
    pub(super) fn downgrades(self) -> Table {
        let lines = self.operator.downgrades.iter().map(|downgrade| {
            let when = downgrade.when.as_ref().map(|when| Code(when.text.to_string()));
            let steps = downgrade.steps.iter().map(|step| self.step(downgrade, step));
            [
                Code(downgrade.id.clone()),
                when.unwrap_or(Prose("always".into())),
                Stack(steps.collect()),
            ]
        });
        Table::new("Downgrades", ["Downgrade", "When", "Becomes"], lines)
    }

    /// As in `wide = cast(A)` to `fp32`, if `A_t != fp32`.
    fn step(self, downgrade: &Downgrade, step: &DowngradeStep) -> Cell {
        let operator = &self.model.operators[step.operator];
        let inputs = step.inputs.iter().map(|input| match *input {
            StepInput::Input(index) => self.operator.inputs[index].name.clone(),
            StepInput::Step(index) => downgrade.steps[index].name.clone(),
        });
        let attributes = step.attributes.iter().map(|(index, value)| {
            let name = &operator.attributes[*index].name;
            match value {
                StepAttribute::List(list, _) => format!("{name} = {}", list.text),
                StepAttribute::Fill(fill) => format!("{name} = {fill}"),
            }
        });
        let arguments = Vec::from_iter(inputs.chain(attributes)).join(", ");
        let mut run = vec![
            Code(format!("{} =", step.name)),
            Prose(" ".into()),
            Cell::Operator(operator.name.clone()),
            Prose(" ".into()),
            Code(format!("({arguments})")),
        ];
        if let StepResult::Of(ty) = step.result {
            run.extend([Prose(" as ".into()), Code(self.model[ty].name.clone())]);
        }
        if let Some(when) = &step.when {
            run.extend([Prose(", if ".into()), Code(when.text.to_string())]);
        }
        Run(run)
    }
}
