//! Evaluates the expressions of a plan on one case.

use std::rc::Rc;

use super::Oracle;
use super::{functions, tensors};
use crate::model::{
    AttributeKind, Case, Expr, Fact, Function, Holder, Local, Logic, Number, OfList, OfNumber,
    Presence, Row, Setting, TypeId,
};

/// How many parts of expressions one step of a plan may evaluate, and so the longest list.
pub const FUEL: usize = 1 << 14;

#[derive(Clone, PartialEq)]
pub enum Value {
    Number(Number),
    Truth(bool),
    List(Rc<[Number]>),
    Type(TypeId),
    /// The value of an enum: its name and its number.
    Choice(Rc<str>, i64),
    /// It may be absent.
    Tensor(Holder, usize),
    /// All that these hold.
    Tensors(Vec<Holder>),
    Graph(usize),
}

/// Why an expression has no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    /// The case does not fix it.
    Unknown,
    Undefined,
    /// It has one, but finding it takes too long, or more than the operation.
    Beyond,
}

pub type Outcome<T = Value> = Result<T, Gap>;

/// By slot.
pub type Locals = Vec<Outcome>;

pub struct Evaluator<'a> {
    pub oracle: &'a Oracle<'a>,
    pub case: &'a Case,
    pub row: Option<&'a Row>,
    pub locals: &'a mut Locals,
    pub fuel: usize,
}

impl Evaluator<'_> {
    pub fn bind(&mut self, local: &Local, expr: &Expr) {
        let value = self.value(expr);
        self.set(local, value);
    }

    fn set(&mut self, local: &Local, value: Outcome) {
        if self.locals.len() <= local.slot {
            self.locals.resize(local.slot + 1, Err(Gap::Beyond));
        }
        self.locals[local.slot] = value;
    }

    pub fn value(&mut self, expr: &Expr) -> Outcome {
        self.spend(1)?;
        match expr {
            Expr::Int(value) => Ok(Value::Number(Number::Int(*value))),
            Expr::Truth(value) => Ok(Value::Truth(*value)),
            Expr::Type(id) => Ok(Value::Type(*id)),
            Expr::Local(local) => self.locals.get(local.slot).cloned().unwrap_or(Err(Gap::Beyond)),
            Expr::Fact(fact) => self.fact(*fact),
            Expr::Of(..) | Expr::Neighbours(..) => Err(Gap::Beyond),
            Expr::Array(items) => items
                .iter()
                .map(|item| self.value(item)?.number())
                .collect::<Outcome<_>>()
                .map(Value::List),
            Expr::Not(inner) => Ok(Value::Truth(!self.truth(inner)?)),
            Expr::Arithmetic(operation, left, right) => {
                functions::arithmetic(*operation, self.integer(left)?, self.integer(right)?)
            }
            Expr::Logic(logic, left, right) => {
                let decisive = *logic == Logic::Or;
                match self.truth(left) {
                    Ok(left) if left != decisive => self.truth(right),
                    Err(Gap::Unknown | Gap::Beyond) if self.truth(right) == Ok(decisive) => {
                        Ok(decisive)
                    }
                    left => left,
                }
                .map(Value::Truth)
            }
            Expr::If(_, parts) => {
                let branch = if self.truth(&parts[0])? { 1 } else { 2 };
                self.value(&parts[branch])
            }
            Expr::Is(choice, name) => Ok(Value::Truth(
                matches!(self.value(choice)?, Value::Choice(value, _) if *value == **name),
            )),
            Expr::Call(function, first, others) => self.call(*function, first, others),
            Expr::Each(each, items, parameter, body) => {
                let items = match self.value(items)? {
                    Value::List(items) => Vec::from_iter(items.iter().copied().map(Value::Number)),
                    Value::Tensors(holders) => tensors::items(self.case, &holders),
                    _ => return Err(Gap::Beyond),
                };
                self.spend(items.len())?;
                let results = items.into_iter().map(|item| {
                    self.set(parameter, Ok(item));
                    self.value(body)
                });
                functions::each(*each, results.collect())
            }
        }
    }

    pub fn truth(&mut self, expr: &Expr) -> Outcome<bool> {
        Ok(self.value(expr)? == Value::Truth(true))
    }

    pub fn integer(&mut self, expr: &Expr) -> Outcome<i64> {
        self.value(expr)?.integer()
    }

    pub fn integers(&mut self, expr: &Expr) -> Outcome<Vec<i64>> {
        let Value::List(items) = self.value(expr)? else { return Err(Gap::Beyond) };
        functions::integers(&items)
    }

    fn spend(&mut self, work: usize) -> Outcome<()> {
        let left = self.fuel.checked_sub(work);
        self.fuel = left.unwrap_or(0);
        left.map(drop).ok_or(Gap::Beyond)
    }

    fn call(&mut self, function: Function, first: &Expr, others: &[Expr]) -> Outcome {
        let choices = match (function, first) {
            (Function::List(OfList::Common), Expr::Array(items)) => Vec::from_iter(items),
            (Function::Number(OfNumber::Or) | Function::List(OfList::Or), _) => {
                vec![first, &others[0]]
            }
            _ => {
                let (first, others) =
                    (self.value(first)?, others.iter().map(|other| self.value(other)));
                let others = others.collect::<Outcome<Vec<_>>>()?;
                let value = functions::apply(self.oracle, self.case, function, &first, &others)?;
                self.spend(if let Value::List(items) = &value { items.len() } else { 0 })?;
                return Ok(value);
            }
        };
        // These take the first of their values that is known.
        let mut values = choices.into_iter().map(|choice| self.value(choice));
        values.find(|value| *value != Err(Gap::Unknown)).unwrap_or(Err(Gap::Unknown))
    }

    fn fact(&self, fact: Fact) -> Outcome {
        let Oracle { model, level, .. } = self.oracle;
        let integer = |value: i64| Value::Number(Number::Int(value));
        Ok(match fact {
            Fact::Input(index) => Value::Tensor(Holder::Input(index), 0),
            Fact::Output(index) => Value::Tensor(Holder::Output(index), 0),
            Fact::Tensor(index) => Value::Tensor(Holder::Attribute(index), 0),
            Fact::InputList(index) => Value::Tensors(vec![Holder::Input(index)]),
            Fact::OutputList(index) => Value::Tensors(vec![Holder::Output(index)]),
            Fact::Graph(index) => Value::Graph(index),
            Fact::Flag(index) | Fact::Number(index) | Fact::Choice(index) => {
                return self.attribute(index);
            }
            Fact::Variable(index) => Value::Type(self.case.types[index].ok_or(Gap::Unknown)?),
            Fact::Size(index) => integer(self.row.ok_or(Gap::Unknown)?.sizes[index]),
            Fact::Limit(index) => integer(model.levels[*level].limits[index]),
            // The innermost copy stands for all.
            Fact::Nesting => integer(self.case.nesting as i64),
            Fact::Operands => {
                Value::Tensors((0..self.case.inputs.len()).map(Holder::Input).collect())
            }
            Fact::Results => {
                Value::Tensors((0..self.case.outputs.len()).map(Holder::Output).collect())
            }
            // `wildcards` among them: a model that leans on it is not valid in every format.
            _ => return Err(Gap::Beyond),
        })
    }

    fn attribute(&self, index: usize) -> Outcome {
        let attribute = &self.oracle.operator.attributes[index];
        match (&self.case.attributes[index], &attribute.presence) {
            (Setting::Flag(flag), _) | (Setting::Absent, Presence::DefaultBool(flag)) => {
                Ok(Value::Truth(*flag))
            }
            (Setting::Absent, Presence::DefaultInt(value)) => {
                Ok(Value::Number(Number::Int(*value)))
            }
            (Setting::Tensor(number), _) => number
                .values
                .iter()
                .flatten()
                .next()
                .copied()
                .map(Value::Number)
                .ok_or(Gap::Unknown),
            (Setting::Word(word), _) | (Setting::Absent, Presence::DefaultName(word)) => {
                let AttributeKind::Enum(id) = attribute.kind else { return Err(Gap::Unknown) };
                let value = self.oracle.model[id].values.iter().find(|value| value.name == *word);
                Ok(Value::Choice(word.as_str().into(), value.ok_or(Gap::Unknown)?.number))
            }
            _ => Err(Gap::Unknown),
        }
    }
}

impl Value {
    pub fn number(self) -> Outcome<Number> {
        if let Self::Number(number) = self { Ok(number) } else { Err(Gap::Beyond) }
    }

    /// Arithmetic on a float is unknown.
    pub fn integer(self) -> Outcome<i64> {
        if let Number::Int(value) = self.number()? { Ok(value) } else { Err(Gap::Unknown) }
    }
}
