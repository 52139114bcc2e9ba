//! Evaluates the expressions of a plan on one case.
//!
//! Where the validator is lazy and allocates nothing, this builds every list in full.

use super::value::{Gap, Outcome, Sorted, Value, all, any, both, decided, integer, or};
use super::{Oracle, lists, numbers, tensors};
use crate::model::{
    ArgumentType, AttributeKind, Case, Each, Expr, Fact, Function, Holder, Local, Logic, Number,
    OfEnum, OfGraph, OfTruth, OfType, Presence, Row, Setting, Tensor, TypeClass, TypeId,
};

/// How many parts of expressions one step of a plan may evaluate, and so the longest list.
pub const FUEL: usize = 1 << 14;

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
            self.locals.resize(local.slot + 1, Err(Gap::Undecided));
        }
        self.locals[local.slot] = value;
    }

    pub fn value(&mut self, expr: &Expr) -> Outcome {
        self.spend(1)?;
        Ok(match expr {
            Expr::Int(value) => (*value).into(),
            Expr::Truth(value) => (*value).into(),
            Expr::Type(id) => (*id).into(),
            Expr::Local(local) => self.locals[local.slot].clone()?,
            Expr::Fact(fact) => self.fact(*fact)?,
            Expr::Of(..) | Expr::Neighbours(..) => return Err(Gap::Undecided),
            Expr::Array(items) => {
                Value::List(items.iter().map(|item| self.value(item).number()).collect())
            }
            Expr::Not(inner) => (!self.truth(inner)?).into(),
            Expr::Arithmetic(op, a, b) => {
                numbers::arithmetic(*op, self.value(a).number(), self.value(b).number())?.into()
            }
            Expr::Logic(Logic::And, a, b) => {
                all([a, b].into_iter().map(|one| self.truth(one)))?.into()
            }
            Expr::Logic(Logic::Or, a, b) => or(self.truth(a), || self.truth(b))?.into(),
            Expr::If(_, parts) => {
                let branch = if self.truth(&parts[0])? { 1 } else { 2 };
                self.value(&parts[branch])?
            }
            Expr::Is(choice, name) => {
                matches!(self.value(choice)?, Value::Choice(value, _) if *value == **name).into()
            }
            Expr::Call(function, first, others) => {
                let first = self.value(first);
                let others = Vec::from_iter(others.iter().map(|other| self.value(other)));
                let value = self.call(*function, first, &others)?;
                self.spend(if let Value::List(items) = &value { items.len() } else { 0 })?;
                value
            }
            Expr::Each(each, items, parameter, body) => self.each(*each, items, parameter, body)?,
        })
    }

    pub fn truth(&mut self, expr: &Expr) -> Outcome<bool> {
        self.value(expr).truth()
    }

    /// The items of a list of sizes, for which a float makes no sense.
    pub fn integers(&mut self, expr: &Expr) -> Outcome<Vec<Outcome<i64>>> {
        let size = |item: &Outcome<Number>| decided(integer(Ok((*item)?)));
        Ok(self.value(expr).list()?.iter().map(size).collect())
    }

    fn spend(&mut self, work: usize) -> Outcome<()> {
        let left = self.fuel.checked_sub(work);
        self.fuel = left.unwrap_or(0);
        left.map(drop).ok_or(Gap::Undecided)
    }

    fn each(&mut self, each: Each, items: &Expr, parameter: &Local, body: &Expr) -> Outcome {
        let items: Vec<Outcome> = match self.value(items)? {
            Value::Tensors(holders) => {
                tensors::items(self.case, &holders).into_iter().map(Ok).collect()
            }
            list => Ok(list).list()?.iter().map(|item| item.map(Value::Number)).collect(),
        };
        self.spend(items.len())?;
        let results = items.into_iter().map(|item| {
            self.set(parameter, item);
            self.value(body)
        });
        Ok(match each {
            Each::All => all(results.map(|result| result.truth()))?.into(),
            Each::Any => any(results.map(|result| result.truth()))?.into(),
            Each::Count => {
                lists::sum(results.map(|result| Ok(Number::Int(result.truth()?.into()))))?.into()
            }
            Each::Map => Value::List(results.map(|result| result.number()).collect()),
        })
    }

    fn call(&self, function: Function, first: Outcome, others: &[Outcome]) -> Outcome {
        match function {
            Function::Number(function) => numbers::call(function, first.number(), others),
            Function::List(function) => lists::call(function, first.list(), others),
            Function::Type(function) => self.of_type(function, first.ty(), others),
            Function::Truth(OfTruth::Is) => {
                both(first.truth(), others[0].truth()).map(|(a, b)| (a == b).into())
            }
            Function::Tensors(function) => {
                tensors::call_on_list(function, self.case, &first.holders()?, others)
            }
            Function::Tensor(function) => {
                let Value::Tensor(holder, item) = first? else { unreachable!("it is a tensor") };
                let default = self.default_of(holder);
                tensors::call(
                    function,
                    self.case.tensors(holder).get(item).or(default.as_ref()),
                    others,
                )
            }
            Function::Enum(OfEnum::Number) => {
                let Value::Choice(_, number) = first? else { unreachable!("it is an enum") };
                Ok(number.into())
            }
            Function::Graph(function) => {
                let Value::Graph(index) = first? else { unreachable!("it is a graph") };
                Ok(Value::Tensors(vec![match function {
                    OfGraph::Inputs => Holder::Takes(index),
                    OfGraph::Outputs => Holder::Yields(index),
                }]))
            }
        }
    }

    fn of_type(&self, function: OfType, id: Outcome<TypeId>, others: &[Outcome]) -> Outcome {
        let ty = id.map(|id| &self.oracle.model[id]);
        Ok(match function {
            OfType::Is => both(id, others[0].ty()).map(|(a, b)| a == b)?.into(),
            OfType::IsInteger => (ty?.class == TypeClass::Integer).into(),
            OfType::IsFloat => (ty?.class == TypeClass::Float).into(),
            OfType::IsBlockScaled => (ty?.class == TypeClass::BlockScaled).into(),
            OfType::Bits => i64::from(ty?.bits).into(),
            OfType::Block => i64::from(ty?.block).into(),
        })
    }

    /// What an input that is left out stands for.
    fn default_of(&self, holder: Holder) -> Option<Tensor> {
        let Holder::Input(index) = holder else { return None };
        let input = &self.oracle.operator.inputs[index];
        let Presence::DefaultInt(value) = input.presence else { return None };
        let element = match input.ty {
            ArgumentType::Fixed(id) => id,
            ArgumentType::Variable(variable) => self.case.types[variable]?,
            ArgumentType::Shape | ArgumentType::Any => TypeId::default(),
        };
        Some(Tensor { element, dims: vec![Some(1)], values: Some(vec![Number::Int(value)]) })
    }

    fn fact(&self, fact: Fact) -> Outcome {
        let Oracle { model, level, .. } = self.oracle;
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
            Fact::Size(index) => self.row.ok_or(Gap::Unknown)?.sizes[index].into(),
            Fact::Limit(index) => model.levels[*level].limits[index].into(),
            // The innermost copy stands for all.
            Fact::Nesting => self.case.nesting.into(),
            Fact::Operands => {
                Value::Tensors((0..self.case.inputs.len()).map(Holder::Input).collect())
            }
            Fact::Results => {
                Value::Tensors((0..self.case.outputs.len()).map(Holder::Output).collect())
            }
            // A model that leans on `wildcards` is not valid in every format.
            Fact::Wildcards | Fact::Level => return Err(Gap::Undecided),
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
