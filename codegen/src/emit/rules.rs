//! Emits an operator's plan as one function.

use std::fmt::Debug;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::idents::{self, number};
use crate::model::{
    Arithmetic, Branches, Expr, Fact, Function, Logic, Message, Model, Part, Require, Step,
};

pub fn function(model: &Model, name: &Ident, plan: &[Step]) -> TokenStream {
    let steps = plan.iter().map(|step| Emitter(model).step(step));
    quote!(fn #name(facts: &Facts<'_>, reporter: &mut Reporter<'_>) { #(#steps)* })
}

pub fn expression(model: &Model, expr: &Expr) -> TokenStream {
    Emitter(model).expr(expr)
}

#[derive(Clone, Copy)]
struct Emitter<'a>(&'a Model);

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Prefix,
    Tightest,
}

impl Emitter<'_> {
    fn step(self, step: &Step) -> TokenStream {
        match step {
            Step::Let { local, value } => {
                let (name, value) = (idents::local(self.0, &local.name), self.expr(value));
                quote!(let #name = #value;)
            }
            Step::Dimension { operand, axis, expected, origin } => {
                let (operand, axis, expected, origin) =
                    (self.expr(operand), number(*axis), self.expr(expected), self.message(origin));
                quote!(reporter.dimension(#operand, #axis, #expected, #origin);)
            }
            Step::Shape { operand, expected, origin } => {
                let (operand, expected, origin) =
                    (self.expr(operand), self.expr(expected), self.message(origin));
                quote!(reporter.shape(#operand, #expected, #origin);)
            }
            Step::Fold { operand, value } => {
                let (operand, value) = (self.expr(operand), self.expr(value));
                quote!(reporter.fold(#operand, #value);)
            }
            Step::Require(require) => self.require(require),
        }
    }

    fn require(self, require: &Require) -> TokenStream {
        let (id, holds, message) =
            (&require.id, self.expr(&require.holds), self.message(&require.message));
        let call = match require.unless.map(|id| idents::feature(self.0, id)) {
            Some(feature) => quote!(reporter.require_unless(#id, #feature, #holds, #message);),
            None => {
                let kind = format_ident!("{}", format!("{:?}", require.kind));
                quote!(reporter.require(#id, Kind::#kind, #holds, #message);)
            }
        };
        let since = require
            .since
            .map(|id| idents::version(self.0, id))
            .map(|since| quote!(facts.version() >= #since));
        let until = require
            .until
            .map(|id| idents::version(self.0, id))
            .map(|until| quote!(facts.version() <= #until));
        let bounds: Vec<TokenStream> = since.into_iter().chain(until).collect();
        if bounds.is_empty() { call } else { quote!(if #(#bounds)&&* { #call }) }
    }

    fn message(self, message: &Message) -> TokenStream {
        let (mut template, mut arguments) = (String::new(), Vec::new());
        for part in message {
            match part {
                Part::Text(text) => template += &text.replace('{', "{{").replace('}', "}}"),
                Part::Value(Expr::Local(local)) => {
                    template += &format!("{{{}}}", idents::local(self.0, &local.name))
                }
                Part::List(list) => {
                    template += "{}";
                    let list = self.expr(list);
                    arguments.push(quote!(#list.show()));
                }
                Part::Value(value) => {
                    template += "{}";
                    arguments.push(self.expr(value));
                }
            }
        }
        if template.is_empty() {
            quote!(|_| Ok(()))
        } else {
            quote!(|f| write!(f, #template #(, #arguments)*))
        }
    }

    fn expr(self, expr: &Expr) -> TokenStream {
        match expr {
            Expr::Int(value) => {
                let value = number(*value);
                quote!(Num::Int(#value))
            }
            Expr::Truth(value) => {
                if *value {
                    quote!(Truth::True)
                } else {
                    quote!(Truth::False)
                }
            }
            Expr::Type(id) => {
                let ty = idents::ty(self.0, *id);
                quote!(facts.ty(#ty))
            }
            Expr::Local(local) => {
                let name = idents::local(self.0, &local.name);
                quote!(#name)
            }
            Expr::Fact(fact) => {
                let (method, index) = (method(fact), index(*fact).map(number));
                quote!(facts.#method(#index))
            }
            Expr::Of(neighbour, fact) => {
                let neighbour = idents::local(self.0, &neighbour.name);
                let (method, index) = (method(fact), index(*fact).map(number));
                quote!(#neighbour.#method(#index))
            }
            Expr::Array(items) => {
                let items = items.iter().map(|item| self.expr(item));
                quote!(list([#(#items),*]))
            }
            Expr::Not(inner) => {
                let inner = self.within(inner, Binding::Prefix);
                quote!(!#inner)
            }
            Expr::Arithmetic(operator, left, right) => {
                let (sign, right_binding) = match operator {
                    Arithmetic::Add => (quote!(+), Binding::Product),
                    Arithmetic::Sub => (quote!(-), Binding::Product),
                    Arithmetic::Mul => (quote!(*), Binding::Prefix),
                    Arithmetic::Div => (quote!(/), Binding::Prefix),
                    Arithmetic::Rem => (quote!(%), Binding::Prefix),
                };
                let (left, right) =
                    (self.within(left, binding(expr)), self.argument(right, right_binding));
                quote!(#left #sign #right)
            }
            Expr::Logic(logic, left, right) => {
                let (left, right) = (self.receiver(left), self.expr(right));
                match logic {
                    Logic::And => quote!(#left.and(|| #right)),
                    Logic::Or => quote!(#left.or(|| #right)),
                }
            }
            Expr::If(branches, parts) => {
                let [condition, then, otherwise] = &**parts;
                let (condition, then, otherwise) =
                    (self.receiver(condition), self.expr(then), self.expr(otherwise));
                match branches {
                    Branches::Numbers => quote!(#condition.choose(|| #then, || #otherwise)),
                    Branches::Truths => quote!(#condition.decide(|| #then, || #otherwise)),
                    Branches::Lists => quote!(#condition.pick(#then, #otherwise)),
                }
            }
            Expr::Is(choice, value) => {
                let choice = self.receiver(choice);
                quote!(#choice.is(#value))
            }
            Expr::Call(function, first, others) => {
                let (first, method) = (self.receiver(first), method(family_member(function)));
                let others = others.iter().map(|other| self.argument(other, Binding::Sum));
                quote!(#first.#method(#(#others),*))
            }
            Expr::Each(each, items, item, body) => {
                let (items, method, body) = (self.receiver(items), method(each), self.expr(body));
                let item = idents::local(self.0, &item.name);
                quote!(#items.#method(|#item| #body))
            }
            Expr::Neighbours(relation, tensor, operator, neighbour, body) => {
                let (tensor, method, body) =
                    (self.receiver(tensor), method(relation), self.expr(body));
                let neighbour = idents::local(self.0, &neighbour.name);
                quote!(#tensor.#method(#operator, |#neighbour| #body))
            }
        }
    }

    fn receiver(self, expr: &Expr) -> TokenStream {
        self.within(expr, Binding::Tightest)
    }

    fn within(self, expr: &Expr, least: Binding) -> TokenStream {
        let tokens = self.expr(expr);
        if binding(expr) < least { quote!((#tokens)) } else { tokens }
    }

    /// Where a number is taken, a plain literal will do.
    fn argument(self, expr: &Expr, least: Binding) -> TokenStream {
        match expr {
            Expr::Int(value) => {
                let value = number(*value);
                quote!(#value)
            }
            _ => self.within(expr, least),
        }
    }
}

fn binding(expr: &Expr) -> Binding {
    match expr {
        Expr::Arithmetic(Arithmetic::Add | Arithmetic::Sub, ..) => Binding::Sum,
        Expr::Arithmetic(..) => Binding::Product,
        Expr::Not(_) => Binding::Prefix,
        _ => Binding::Tightest,
    }
}

/// The method of `rules` that a variant stands for: `ExactDiv` is `exact_div`.
fn method(variant: &dyn Debug) -> Ident {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars().take_while(char::is_ascii_alphanumeric) {
        name.extend((letter.is_ascii_uppercase() && !name.is_empty()).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    format_ident!("{name}")
}

fn family_member(function: &Function) -> &dyn Debug {
    match function {
        Function::Number(function) => function,
        Function::Truth(function) => function,
        Function::List(function) => function,
        Function::Type(function) => function,
        Function::Enum(function) => function,
        Function::Tensor(function) => function,
        Function::Tensors(function) => function,
        Function::Graph(function) => function,
    }
}

fn index(fact: Fact) -> Option<usize> {
    match fact {
        Fact::Input(index)
        | Fact::InputList(index)
        | Fact::Output(index)
        | Fact::OutputList(index)
        | Fact::Flag(index)
        | Fact::Number(index)
        | Fact::Choice(index)
        | Fact::Tensor(index)
        | Fact::Graph(index)
        | Fact::Variable(index)
        | Fact::Size(index)
        | Fact::Limit(index) => Some(index),
        Fact::Level | Fact::Nesting | Fact::Wildcards | Fact::Operands | Fact::Results => None,
    }
}
