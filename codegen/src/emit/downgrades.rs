//! Emits an operator's downgrades.

use proc_macro2::TokenStream;
use quote::quote;

use super::idents::{self, number, option};
use super::rules;
use crate::model::{
    Downgrade, DowngradeStep, Formula, Model, Operator, StepAttribute, StepInput, StepResult,
};

/// The value of the entry's field, and the item that it names, if any.
pub fn table(model: &Model, operator: &Operator) -> (TokenStream, Option<TokenStream>) {
    if operator.downgrades.is_empty() {
        return (quote!(&[]), None);
    }
    let all = operator.downgrades.iter().map(|one| downgrade(model, one));
    (quote!(DOWNGRADES), Some(quote!(static DOWNGRADES: &[Downgrade] = &[#(#all),*];)))
}

fn downgrade(model: &Model, downgrade: &Downgrade) -> TokenStream {
    let (id, when) = (&downgrade.id, condition(model, downgrade.when.as_ref()));
    let steps = downgrade.steps.iter().map(|one| step(model, one));
    quote!(Downgrade { id: #id, when: #when, steps: &[#(#steps),*] })
}

fn step(model: &Model, step: &DowngradeStep) -> TokenStream {
    let module = idents::module(&model.operators[step.operator].name);
    let when = condition(model, step.when.as_ref());
    let inputs = step.inputs.iter().map(|input| {
        let (variant, index) = match *input {
            StepInput::Input(index) => (quote!(Input), number(index)),
            StepInput::Step(index) => (quote!(Step), number(index)),
        };
        quote!(StepInput::#variant(#index))
    });
    let attributes = step.attributes.iter().map(|(index, value)| {
        let (index, value) = (number(*index), attribute(model, value));
        quote!((#index, #value))
    });
    let result = match step.result {
        StepResult::Output => quote!(Output),
        StepResult::LikeInput => quote!(LikeInput),
        StepResult::OfOutput => quote!(OfOutput),
        StepResult::OfInput(index) => {
            let index = number(index);
            quote!(OfInput(#index))
        }
        StepResult::Of(id) => {
            let ty = idents::ty(model, id);
            quote!(Of(#ty))
        }
    };
    let shape = option(step.shape.as_ref().map(|shape| list(model, shape)));
    quote!(DowngradeStep {
        operator: &super::#module::OPERATOR,
        when: #when,
        inputs: &[#(#inputs),*],
        attributes: &[#(#attributes),*],
        result: StepResult::#result,
        shape: #shape,
    })
}

fn attribute(model: &Model, value: &StepAttribute) -> TokenStream {
    match value {
        StepAttribute::List(formula, bits) => {
            let (formula, bits) = (list(model, formula), number(*bits));
            quote!(StepAttribute::List(#formula, #bits))
        }
        StepAttribute::Fill(fill) => {
            let fill = number(*fill);
            quote!(StepAttribute::Fill(#fill))
        }
    }
}

fn condition(model: &Model, formula: Option<&Formula>) -> TokenStream {
    option(formula.map(|formula| {
        let (text, (lets, value)) = (formula.text.as_str(), body(model, formula));
        quote!(Formula { text: #text, evaluate: &|facts| { #lets #value } })
    }))
}

fn list(model: &Model, formula: &Formula) -> TokenStream {
    let (text, (lets, value)) = (formula.text.as_str(), body(model, formula));
    quote!(Formula { text: #text, evaluate: &|facts, f| { #lets give_items(#value, f) } })
}

fn body(model: &Model, formula: &Formula) -> (TokenStream, TokenStream) {
    let lets = formula.lets.iter().map(|(local, value)| {
        let (name, value) = (idents::local(model, &local.name), rules::expression(model, value));
        quote!(let #name = #value;)
    });
    (lets.collect(), rules::expression(model, &formula.value))
}
