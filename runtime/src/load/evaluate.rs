//! Runs a plan. Each step and expression makes the call that `tosa-codegen` would emit for it.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Formatter};

use tosa_codegen::model::{
    Answer, Arithmetic, Binding, Branches, Each, Expr, Formulas, Local, Logic, Part, Relation,
    Require, Step,
};
use tosa_tables::rules::{Facts, Num, Reporter, Sequence, Truth};
use tosa_tables::tables::{self, Matched, Rules};

use super::functions;
use super::lower::{Lower, leak};
use super::value::{Value, derived};

impl Lower<Rules> for Vec<Step> {
    fn lower(&'static self) -> Rules {
        let steps = Step::with_neighbour_marks(self);
        leak(move |facts: &Facts<'_>, reporter: &mut Reporter<'_>| {
            let frame = Frame::new(facts);
            steps
                .iter()
                .for_each(|(step, asks_neighbours)| frame.step(step, *asks_neighbours, reporter));
        })
    }
}

impl Lower<tables::Formulas> for Formulas {
    fn lower(&'static self) -> tables::Formulas {
        leak(move |matched: &Matched<'_>, which: usize, answer: &mut tables::Answer<'_>| {
            let frame = Frame::new(matched.operations[0]);
            for (local, binding) in &self.names {
                match binding {
                    Binding::Expr(value) => frame.bind(local, frame.value(value)),
                    Binding::Operation(index) => frame.bind(local, matched.operations[*index]),
                    Binding::Number(index) => frame.bind(local, matched.numbers[*index]),
                };
            }
            match &self.values[which] {
                (Answer::Number, value) => answer.number(frame.number(value)),
                (Answer::Truth, value) => answer.truth(frame.truth(value)),
                (Answer::List, value) => answer.list(&frame.value(value).list()),
            }
        })
    }
}

/// The value of each name in scope, by its slot.
struct Frame<'a> {
    facts: &'a Facts<'a>,
    slots: RefCell<Vec<Value<'a>>>,
    /// There, each walk of a list pays from the operation's budget.
    is_in_closure: Cell<bool>,
}

impl<'a> Frame<'a> {
    fn new(facts: &'a Facts<'a>) -> Self {
        Self { facts, slots: RefCell::default(), is_in_closure: Cell::new(false) }
    }

    /// For a closure that outlasts this step, or whose parameter lives for less than the facts.
    fn fork<'b>(&self) -> Frame<'b>
    where
        'a: 'b,
    {
        let slots = RefCell::new(self.slots.borrow().clone());
        Frame { facts: self.facts, slots, is_in_closure: Cell::new(true) }
    }

    fn bind(&self, local: &Local, value: impl Into<Value<'a>>) -> &Self {
        let mut slots = self.slots.borrow_mut();
        if slots.len() <= local.slot {
            slots.resize(local.slot + 1, Num::Unknown.into());
        }
        slots[local.slot] = value.into();
        self
    }

    fn get(&self, local: &Local) -> Value<'a> {
        self.slots.borrow()[local.slot].clone()
    }

    fn step(&self, step: &'static Step, asks_neighbours: bool, reporter: &mut Reporter<'_>) {
        let tensor = |operand| self.value(operand).tensor();
        match step {
            Step::Let { local, value } => _ = self.bind(local, self.value(value)),
            Step::Dimension { operand, axis, expected, origin } => {
                reporter.dimension(tensor(operand), *axis, self.number(expected), |f| {
                    self.write(f, origin)
                });
            }
            Step::Shape { operand, expected, origin } => {
                reporter.shape(tensor(operand), &self.value(expected).list(), |f| {
                    self.write(f, origin)
                });
            }
            Step::Fold { operand, value } => {
                reporter.fold(tensor(operand), &self.value(value).list())
            }
            Step::Require(require) => self.require(require, asks_neighbours, reporter),
        }
    }

    fn require(
        &self,
        require: &'static Require,
        asks_neighbours: bool,
        reporter: &mut Reporter<'_>,
    ) {
        let Require { id, kind, holds, message, unless, since, until } = require;
        let version = self.facts.version();
        if since.as_ref().is_some_and(|since| version < since.lower())
            || until.as_ref().is_some_and(|until| version > until.lower())
        {
            return;
        }
        let (holds, message) = (self.truth(holds), |f: &mut Formatter<'_>| self.write(f, message));
        match unless {
            Some(feature) => reporter.require_unless(id, feature.lower(), holds, message),
            None if asks_neighbours => {
                reporter.require_of_neighbours(id, kind.lower(), holds, message)
            }
            None => reporter.require(id, kind.lower(), holds, message),
        }
    }

    fn write(&self, f: &mut Formatter<'_>, message: &'static [Part]) -> fmt::Result {
        message.iter().try_for_each(|part| match part {
            Part::Text(text) => f.write_str(text),
            Part::Value(value) | Part::List(value) => write!(f, "{}", self.value(value)),
        })
    }

    fn number(&self, expr: &'static Expr) -> Num {
        self.value(expr).number()
    }

    fn truth(&self, expr: &'static Expr) -> Truth {
        self.value(expr).truth()
    }

    fn value(&self, expr: &'static Expr) -> Value<'a> {
        match expr {
            Expr::Int(value) => Num::Int(*value).into(),
            Expr::Truth(value) => Truth::from(*value).into(),
            Expr::Type(id) => self.facts.ty(id.lower()).into(),
            Expr::Local(local) => self.get(local),
            Expr::Fact(fact) => functions::fact(self.facts, *fact),
            Expr::Of(neighbour, fact) => functions::fact(self.get(neighbour).operation(), *fact),
            Expr::Array(items) => {
                let items = Vec::from_iter(items.iter().map(|item| self.number(item)));
                derived!(Some(&items[..]))
            }
            Expr::Not(inner) => (!self.truth(inner)).into(),
            Expr::Arithmetic(operator, left, right) => {
                let (left, right) = (self.number(left), self.number(right));
                Value::Number(match operator {
                    Arithmetic::Add => left + right,
                    Arithmetic::Sub => left - right,
                    Arithmetic::Mul => left * right,
                    Arithmetic::Div => left / right,
                    Arithmetic::Rem => left % right,
                })
            }
            Expr::Logic(Logic::And, left, right) => {
                self.truth(left).and(|| self.truth(right)).into()
            }
            Expr::Logic(Logic::Or, left, right) => self.truth(left).or(|| self.truth(right)).into(),
            Expr::If(branches, parts) => self.choose(*branches, parts),
            Expr::Is(choice, name) => self.value(choice).choice().is(name).into(),
            Expr::Call(function, first, others) => {
                functions::call(*function, self.first_of(expr, first), &|position| {
                    self.value(&others[position])
                })
            }
            Expr::Each(Each::Map, items, item, body) => {
                let frame = self.fork();
                let apply = move |value: Value<'a>| frame.bind(item, value).number(body);
                match self.value(items) {
                    Value::List(list) => derived!(list.map(|item| apply(item.into()))),
                    other => {
                        let tensors = other.tensors();
                        derived!(tensors.map(|item| apply(item.into())))
                    }
                }
            }
            Expr::Each(each, items, item, body) => {
                let items = self.first_of(expr, items);
                let is_inner = self.is_in_closure.replace(true);
                let test = |value: Value<'a>| self.bind(item, value).truth(body);
                let outcome = match items {
                    Value::List(list) => test_each(*each, &list, test),
                    other if is_inner => {
                        test_each(*each, self.facts.metered(other.tensors()), test)
                    }
                    other => test_each(*each, other.tensors(), test),
                };
                self.is_in_closure.set(is_inner);
                outcome
            }
            Expr::Neighbours(relation, tensor, operator, neighbour, body) => {
                let test = |facts: &Facts<'_>| self.fork().bind(neighbour, facts).truth(body);
                match relation {
                    Relation::Users => self.value(tensor).tensor().users(operator, test).into(),
                    Relation::MadeBy => self.value(tensor).tensor().made_by(operator, test).into(),
                }
            }
        }
    }

    /// The first part of `call`.
    fn first_of(&self, call: &Expr, first: &'static Expr) -> Value<'a> {
        match self.value(first) {
            Value::List(list) if self.is_in_closure.get() && call.walks_list() => {
                let length = self.facts.metered(&list).length();
                Value::List(list.with_length(length))
            }
            value => value,
        }
    }

    fn choose(
        &self,
        branches: Branches,
        [condition, then, otherwise]: &'static [Expr; 3],
    ) -> Value<'a> {
        let condition = self.truth(condition);
        match branches {
            Branches::Numbers => {
                condition.choose(|| self.number(then), || self.number(otherwise)).into()
            }
            Branches::Truths => {
                condition.decide(|| self.truth(then), || self.truth(otherwise)).into()
            }
            Branches::Lists => {
                let (then, otherwise) = (self.value(then).list(), self.value(otherwise).list());
                derived!(condition.pick(&then, &otherwise))
            }
        }
    }
}

fn test_each<'a>(
    each: Each,
    items: impl Sequence<Item: Into<Value<'a>>>,
    test: impl Fn(Value<'a>) -> Truth,
) -> Value<'a> {
    match each {
        Each::All => items.all(|item| test(item.into())).into(),
        Each::Any => items.any(|item| test(item.into())).into(),
        Each::Count | Each::Map => items.count(|item| test(item.into())).into(),
    }
}
