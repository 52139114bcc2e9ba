//! Emits what `tosa-check fix` knows of an operator.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::idents::{self, number, option};
use super::{devices, rules};
use crate::model::{
    Answer, Binding, Cost, Formula, Formulas, Model, Movement, Rewrite, RewriteStep, Rewriting,
    Source, StepAttribute, StepInput, StepType,
};

/// The value of the entry's field, and the items that it names.
pub fn table(model: &Model, rewriting: &Rewriting) -> (TokenStream, TokenStream) {
    let Rewriting { movement, range, costs, rewrites } = rewriting;
    if movement.is_none() && range.is_none() && costs.is_empty() && rewrites.is_empty() {
        return (quote!(&Rewriting::NONE), quote!());
    }
    let mut emitter = Emitter { model, functions: Vec::new() };
    let movement = option(movement.as_ref().map(|it| emitter.movement(it)));
    let range = option(range.as_ref().map(|(formulas, range)| {
        let (formulas, range) = (emitter.function("range", formulas), formula(range));
        quote!((#formulas, #range))
    }));
    let costs = Vec::from_iter(costs.iter().map(|cost| emitter.cost(cost)));
    let rewrites = Vec::from_iter(rewrites.iter().map(|rewrite| emitter.rewrite(rewrite)));
    let functions = emitter.functions.into_iter().map(|(_, function)| function);
    let items = quote! {
        static REWRITING: Rewriting = Rewriting {
            movement: #movement, range: #range, costs: &[#(#costs),*], rewrites: &[#(#rewrites),*],
        };
        #(#functions)*
    };
    (quote!(&REWRITING), items)
}

/// A function called `name` that is of the type `Formulas`.
pub fn formulas_function(
    model: &Model,
    name: &proc_macro2::Ident,
    formulas: &Formulas,
) -> TokenStream {
    let names = formulas.names.iter().map(|(local, binding)| {
        let value = match binding {
            Binding::Expr(value) => rules::expression(model, value),
            Binding::Operation(index) => index_of(quote!(matched.operations), *index),
            Binding::Number(index) => index_of(quote!(matched.numbers), *index),
        };
        let name = idents::local(model, &local.name);
        quote!(let #name = #value;)
    });
    let arms = formulas.values.iter().enumerate().map(|(index, (answer, value))| {
        let (index, value) = (number(index), rules::expression(model, value));
        match answer {
            Answer::Number => quote!(#index => answer.number(#value),),
            Answer::Truth => quote!(#index => answer.truth(#value),),
            Answer::List => quote!(#index => answer.list(#value),),
        }
    });
    quote! {
        fn #name(matched: &Matched<'_>, which: usize, answer: &mut Answer<'_>) {
            let facts = matched.operations[0];
            #(#names)*
            match which { #(#arms)* _ => {} }
        }
    }
}

struct Emitter<'a> {
    model: &'a Model,
    /// Each with the stem of its name.
    functions: Vec<(String, TokenStream)>,
}

impl Emitter<'_> {
    fn function(&mut self, stem: &str, formulas: &Formulas) -> TokenStream {
        if formulas.values.is_empty() {
            return quote!(&no_formulas);
        }
        let stem = stem.replace('-', "_");
        let name = match self.functions.iter().filter(|(other, _)| *other == stem).count() {
            0 => format_ident!("{stem}_formulas"),
            earlier => format_ident!("{stem}_formulas_{}", earlier + 1),
        };
        self.functions.push((stem, formulas_function(self.model, &name, formulas)));
        quote!(&#name)
    }

    fn movement(&mut self, movement: &Movement) -> TokenStream {
        let Movement { from, axes, start, step, wraps, fill, along, indices, formulas } = movement;
        let [axes, start, step, along] = [axes, start, step, along].map(optional);
        let [fill, indices] = [fill, indices].map(|input| option(input.map(number)));
        let (from, formulas) = (number(*from), self.function("movement", formulas));
        quote!(Movement {
            from: #from, axes: #axes, start: #start, step: #step, wraps: #wraps, fill: #fill,
            along: #along, indices: #indices, formulas: #formulas,
        })
    }

    fn cost(&mut self, cost: &Cost) -> TokenStream {
        let [multiplications, steps] = [&cost.multiplications, &cost.steps].map(optional);
        let (devices, formulas) =
            (devices::set(self.model, &cost.devices), self.function("cost", &cost.formulas));
        quote!(Cost { devices: #devices, multiplications: #multiplications, steps: #steps, formulas: #formulas })
    }

    fn rewrite(&mut self, rewrite: &Rewrite) -> TokenStream {
        let Rewrite { id, summary, cures, once, .. } = rewrite;
        let devices = devices::set(self.model, &rewrite.devices);
        let ignored = rewrite.ignored_inputs.iter().copied().map(number);
        let neighbours = rewrite.neighbours.iter().map(|neighbour| {
            let (operator, at) = (&neighbour.operator, source(neighbour.at));
            quote!(Neighbour { operator: #operator, at: #at })
        });
        let [choices, ranges] =
            [&rewrite.choices, &rewrite.ranges].map(|all| all.iter().map(formula));
        let (when, formulas) =
            (optional(&rewrite.when), self.function(&format!("rewrite_{id}"), &rewrite.formulas));
        let steps = rewrite.steps.iter().map(|step| self.step(step));
        quote!(Rewrite {
            id: #id, summary: #summary, devices: #devices, cures: &[#(#cures),*], once: #once,
            ignored_inputs: &[#(#ignored),*], neighbours: &[#(#neighbours),*],
            choices: &[#(#choices),*], ranges: &[#(#ranges),*], when: #when,
            steps: &[#(#steps),*], formulas: #formulas,
        })
    }

    /// Only the fields that differ from those of a plain step are written.
    fn step(&self, step: &RewriteStep) -> TokenStream {
        let inputs = step.inputs.iter().map(|input| match input {
            StepInput::Tensor(tensor) => call(quote!(StepInput::Tensor), [source(*tensor)]),
            StepInput::Shape(sizes) => call(quote!(StepInput::Shape), [formula(sizes)]),
            StepInput::Scalar(value, ty, rank_of) => call(
                quote!(StepInput::Scalar),
                [formula(value), self.ty(*ty), option(rank_of.map(source))],
            ),
        });
        let attributes = step.attributes.iter().map(|(slot, value)| {
            let value = match value {
                StepAttribute::Formula(value) => {
                    call(quote!(StepAttribute::Formula), [formula(value)])
                }
                StepAttribute::Name(name) => quote!(StepAttribute::Name(#name)),
                StepAttribute::Type(ty) => call(quote!(StepAttribute::Type), [self.ty(*ty)]),
                StepAttribute::Copy(from, slot) => {
                    call(quote!(StepAttribute::Copy), [*from, *slot].map(number))
                }
            };
            let slot = number(*slot);
            quote!((#slot, #value))
        });
        let formulas = [
            ("only", &step.only),
            ("when", &step.when),
            ("items", &step.items),
            ("shape", &step.shape),
        ];
        let options = formulas.into_iter().map(|(name, value)| (name, value.as_ref().map(formula)));
        let options = options.chain([
            ("each", step.each.map(number).map(|it| quote!(#it))),
            ("defines", step.defines.map(source)),
        ]);
        let options = options.filter_map(|(name, value)| Some((name, option(Some(value?)))));
        let others = [
            ("attributes", (!step.attributes.is_empty()).then(|| quote!(&[#(#attributes),*]))),
            ("ty", (step.ty != StepType::FirstOperand).then(|| self.ty(step.ty))),
        ];
        let fields =
            others.into_iter().filter_map(|(name, value)| Some((name, value?))).chain(options);
        let fields = Vec::from_iter(fields.map(|(name, value)| {
            let name = format_ident!("{name}");
            quote!(#name: #value)
        }));
        let operator = &step.operator;
        let plain = quote!(Step::new(#operator, &[#(#inputs),*]));
        if fields.is_empty() { plain } else { quote!(Step { #(#fields,)* ..#plain }) }
    }

    fn ty(&self, ty: StepType) -> TokenStream {
        match ty {
            StepType::Of(id) => call(quote!(StepType::Of), [idents::ty(self.model, id)]),
            StepType::Like(like) => call(quote!(StepType::Like), [source(like)]),
            StepType::FirstOperand => quote!(StepType::FirstOperand),
        }
    }
}

fn call<const N: usize>(
    function: TokenStream,
    arguments: [impl quote::ToTokens; N],
) -> TokenStream {
    quote!(#function(#(#arguments),*))
}

fn index_of(list: TokenStream, index: usize) -> TokenStream {
    let index = number(index);
    quote!(#list[#index])
}

fn source(source: Source) -> TokenStream {
    match source {
        Source::Input(operation, index) => {
            call(quote!(Source::Input), [operation, index].map(number))
        }
        Source::Output(operation, index) => {
            call(quote!(Source::Output), [operation, index].map(number))
        }
        Source::Step(step, result) => call(quote!(Source::Step), [step, result].map(number)),
    }
}

pub fn formula(formula: &Formula) -> TokenStream {
    let (index, text) = (number(formula.index), formula.text.as_str());
    quote!(Formula::new(#index, #text))
}

pub fn optional(value: &Option<Formula>) -> TokenStream {
    option(value.as_ref().map(formula))
}
