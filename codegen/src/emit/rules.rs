//! Emits an operator's plan as one function.

use std::fmt::Debug;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::format::{self, one_line};
use super::idents::{self, number};
use crate::model::{
    Arithmetic, Branches, Expr, Fact, Function, Logic, Message, Model, Part, Require, Step,
};

/// Its statements are written one to a line, with the message of each on the next.
pub fn function(model: &Model, name: &Ident, plan: &[Step]) -> TokenStream {
    let (mut lines, mut named) = (Vec::new(), Vec::new());
    for (step, asks_neighbours) in Step::with_neighbour_marks(plan) {
        lines.extend(
            Emitter { model, named: &named, is_in_closure: false }.step(step, asks_neighbours),
        );
        if let Step::Let { local, value } = step {
            named.retain(|(_, name)| *name != local.name);
            if let Expr::Fact(fact) = value {
                named.push((*fact, &*local.name));
            }
        }
    }
    let body = format::verbatim(&lines);
    quote!(fn #name(facts: &Facts<'_>, reporter: &mut Reporter<'_>) { #body })
}

pub fn expression(model: &Model, expr: &Expr) -> TokenStream {
    Emitter { model, named: &[], is_in_closure: false }.expr(expr)
}

#[derive(Clone, Copy)]
struct Emitter<'a> {
    model: &'a Model,
    /// The facts that a variable holds already.
    named: &'a [(Fact, &'a str)],
    /// There, each walk of a list pays from the operation's budget.
    is_in_closure: bool,
}

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Prefix,
    Tightest,
}

impl Emitter<'_> {
    /// The lines of one step.
    fn step(self, step: &Step, asks_neighbours: bool) -> Vec<String> {
        match step {
            Step::Let { local, value } => {
                let (name, value) = (idents::local(self.model, &local.name), self.expr(value));
                vec![one_line(&quote!(let #name = #value;))]
            }
            Step::Dimension { operand, axis, expected, origin } => {
                let (operand, axis, expected) =
                    (self.expr(operand), number(*axis), self.expr(expected));
                self.report("dimension", &quote!(#operand, #axis, #expected), origin)
            }
            Step::Shape { operand, expected, origin } => {
                let (operand, expected) = (self.expr(operand), self.expr(expected));
                self.report("shape", &quote!(#operand, #expected), origin)
            }
            Step::Fold { operand, value } => {
                let (operand, value) = (self.expr(operand), self.expr(value));
                vec![one_line(&quote!(reporter.fold(#operand, #value);))]
            }
            Step::Require(require) => self.require(require, asks_neighbours),
        }
    }

    fn require(self, require: &Require, asks_neighbours: bool) -> Vec<String> {
        let (id, holds) = (&require.id, self.expr(&require.holds));
        let kind = format_ident!("{}", format!("{:?}", require.kind));
        let (method, arguments) = match require.unless.map(|id| idents::feature(self.model, id)) {
            Some(feature) => ("require_unless", quote!(#id, #feature, #holds)),
            None if asks_neighbours => ("require_of_neighbours", quote!(#id, Kind::#kind, #holds)),
            None => ("require", quote!(#id, Kind::#kind, #holds)),
        };
        let call = self.report(method, &arguments, &require.message);
        let bounds = [(">=", require.since), ("<=", require.until)].into_iter();
        let bounds = Vec::from_iter(bounds.filter_map(|(sign, version)| {
            Some(format!("facts.version() {sign} {}", idents::version(self.model, version?)))
        }));
        if bounds.is_empty() {
            return call;
        }
        let body = call.iter().map(|line| format!("    {line}"));
        [format!("if {} {{", bounds.join(" && "))]
            .into_iter()
            .chain(body)
            .chain(["}".into()])
            .collect()
    }

    /// A call of the reporter that ends in a message.
    fn report(self, method: &str, arguments: &TokenStream, message: &Message) -> Vec<String> {
        let (arguments, text) = (one_line(arguments), one_line(&self.message(message)));
        if message.is_empty() {
            return vec![format!("reporter.{method}({arguments}, {text});")];
        }
        vec![format!("reporter.{method}({arguments},"), format!("    {text});")]
    }

    /// The closure takes copies, which are made only if the check fails. References would keep every
    /// name that it mentions in memory.
    fn message(self, message: &Message) -> TokenStream {
        let (mut template, mut arguments) = (String::new(), Vec::new());
        for part in message {
            match part {
                Part::Text(text) => template += &text.replace('{', "{{").replace('}', "}}"),
                Part::Value(Expr::Local(local)) => {
                    template += &format!("{{{}}}", idents::local(self.model, &local.name))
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
            quote!(move |f| write!(f, #template #(, #arguments)*))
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
                let ty = idents::ty(self.model, *id);
                quote!(facts.ty(#ty))
            }
            Expr::Local(local) => {
                let name = idents::local(self.model, &local.name);
                quote!(#name)
            }
            Expr::Fact(fact) => {
                let name = self.named.iter().find(|(named, _)| named == fact);
                match name.map(|(_, name)| idents::local(self.model, name)) {
                    Some(name) if !self.is_in_closure => quote!(#name),
                    _ => self.fact(&format_ident!("facts"), *fact),
                }
            }
            Expr::Of(neighbour, fact) => {
                self.fact(&idents::local(self.model, &neighbour.name), *fact)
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
                let (first, method) = (self.first_of(expr, first), method(family_member(function)));
                let others = others.iter().map(|other| self.argument(other, Binding::Sum));
                quote!(#first.#method(#(#others),*))
            }
            Expr::Each(each, items, item, body) => {
                let (items, method, body) =
                    (self.first_of(expr, items), method(each), self.closure_body(body));
                let item = idents::local(self.model, &item.name);
                quote!(#items.#method(|#item| #body))
            }
            Expr::Neighbours(relation, tensor, operator, neighbour, body) => {
                let (tensor, method, body) =
                    (self.receiver(tensor), method(relation), self.closure_body(body));
                let neighbour = idents::local(self.model, &neighbour.name);
                quote!(#tensor.#method(#operator, |#neighbour| #body))
            }
        }
    }

    fn fact(self, of: &Ident, fact: Fact) -> TokenStream {
        let index = match fact {
            Fact::Limit(index) => Some(idents::limit(self.model, index).into_token_stream()),
            _ => index(fact).map(|index| number(index).into_token_stream()),
        };
        let method = method(&fact);
        quote!(#of.#method(#index))
    }

    fn closure_body(self, body: &Expr) -> TokenStream {
        Self { is_in_closure: true, ..self }.expr(body)
    }

    /// The first part of `call`, as its receiver.
    fn first_of(self, call: &Expr, first: &Expr) -> TokenStream {
        if self.is_in_closure && call.walks_list() {
            let list = self.expr(first);
            return quote!(facts.metered(#list));
        }
        self.receiver(first)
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
