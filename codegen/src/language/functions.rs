//! The whole vocabulary of the rule language. `docs/rules.md` describes each entry.

use std::fmt;

use Sort::{Graph, List, Number, Operands, Text, Truth, Type};

use super::{Form, Sort};
use crate::model::{
    Each, EnumId, Fact, Function, OfGraph, OfList, OfNumber, OfTensor, OfTensors, OfType, Relation,
};

/// Names for where an operation stands. Any other name hides one of these.
pub const CONTEXT: &[(&str, Fact, Sort)] = &[
    ("nesting", Fact::Nesting, Number),
    ("wildcards", Fact::Wildcards, Truth),
    ("level", Fact::Level, Text),
    ("operands", Fact::Operands, Operands),
    ("results", Fact::Results, Operands),
];

pub struct Signature {
    pub name: &'static str,
    /// The sort of the first argument.
    pub receiver: Sort,
    pub meaning: Meaning,
    pub result: Sort,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    /// With the sorts of the other arguments.
    Call(Function, &'static [Sort]),
    /// With the sort that the closure gives.
    Each(Each, Sort),
    /// An operator follows the tensor, and perhaps a closure.
    Neighbours(Relation),
}

const fn call(
    name: &'static str,
    function: Function,
    others: &'static [Sort],
    result: Sort,
) -> Signature {
    let receiver = match function {
        Function::Number(_) => Number,
        Function::Truth(_) => Truth,
        Function::List(_) => List,
        Function::Type(_) => Type,
        Function::Enum(_) => Sort::Enum(EnumId(0)),
        Function::Tensor(_) => Sort::Operand(Form::Tensor),
        Function::Tensors(_) => Operands,
        Function::Graph(_) => Graph,
    };
    Signature { name, receiver, meaning: Meaning::Call(function, others), result }
}

const fn each(
    name: &'static str,
    receiver: Sort,
    each: Each,
    gives: Sort,
    result: Sort,
) -> Signature {
    Signature { name, receiver, meaning: Meaning::Each(each, gives), result }
}

const fn neighbours(name: &'static str, relation: Relation, result: Sort) -> Signature {
    let (receiver, meaning) = (Sort::Operand(Form::Tensor), Meaning::Neighbours(relation));
    Signature { name, receiver, meaning, result }
}

/// Of two entries with one name, the first that takes the arguments is used.
pub const FUNCTIONS: &[Signature] = &[
    call("exact_div", Function::Number(OfNumber::ExactDiv), &[Number], Number),
    call("ceil_div", Function::Number(OfNumber::CeilDiv), &[Number], Number),
    call("min", Function::Number(OfNumber::Least), &[Number], Number),
    call("max", Function::Number(OfNumber::Greatest), &[Number], Number),
    call("abs", Function::Number(OfNumber::Abs), &[], Number),
    call("repeat", Function::Number(OfNumber::Repeat), &[Number], List),
    call("pow2", Function::Number(OfNumber::Pow2), &[], Number),
    call("log2_floor", Function::Number(OfNumber::Log2Floor), &[], Number),
    call("log2_ceil", Function::Number(OfNumber::Log2Ceil), &[], Number),
    call("is_power_of_two", Function::Number(OfNumber::IsPowerOfTwo), &[], Truth),
    call("is_nan", Function::Number(OfNumber::IsNan), &[], Truth),
    call("len", Function::List(OfList::Length), &[], Number),
    call("last", Function::List(OfList::Last), &[], Number),
    call("sum", Function::List(OfList::Sum), &[], Number),
    call("product", Function::List(OfList::Product), &[], Number),
    call("common", Function::List(OfList::Common), &[], Number),
    call("all_equal", Function::List(OfList::AllEqual), &[], Truth),
    call("is_permutation", Function::List(OfList::IsPermutation), &[], Truth),
    each("all", List, Each::All, Truth, Truth),
    each("any", List, Each::Any, Truth, Truth),
    each("count", List, Each::Count, Truth, Number),
    each("map", List, Each::Map, Number, List),
    call("with", Function::List(OfList::With), &[Number, Number], List),
    call("without", Function::List(OfList::Without), &[Number], List),
    call("concat", Function::List(OfList::Concat), &[List], List),
    call("broadcast", Function::List(OfList::Broadcast), &[List], List),
    call("broadcasts_with", Function::List(OfList::BroadcastsWith), &[List], Truth),
    call("shape", Function::Tensor(OfTensor::Shape), &[], List),
    call("rank", Function::Tensor(OfTensor::Rank), &[], Number),
    call("dim", Function::Tensor(OfTensor::Dim), &[Number], Number),
    call("size", Function::Tensor(OfTensor::Size), &[], Number),
    call("element", Function::Tensor(OfTensor::Element), &[], Type),
    call("values", Function::Tensor(OfTensor::Values), &[], List),
    call("min", Function::Tensor(OfTensor::Least), &[], Number),
    call("max", Function::Tensor(OfTensor::Greatest), &[], Number),
    call("has_zero", Function::Tensor(OfTensor::HasZero), &[], Truth),
    call("has_repeats", Function::Tensor(OfTensor::HasRepeats), &[], Truth),
    call("is_finite", Function::Tensor(OfTensor::IsFinite), &[], Truth),
    call("is_present", Function::Tensor(OfTensor::IsPresent), &[], Truth),
    call("is_constant", Function::Tensor(OfTensor::IsConstant), &[], Truth),
    call("sums", Function::Tensor(OfTensor::Sums), &[Number], List),
    call("abs_sums", Function::Tensor(OfTensor::AbsSums), &[Number, Number], List),
    call("minima", Function::Tensor(OfTensor::Minima), &[Number], List),
    call("maxima", Function::Tensor(OfTensor::Maxima), &[Number], List),
    call("users", Function::Tensor(OfTensor::Uses), &[], Number),
    neighbours("users", Relation::Users, Number),
    neighbours("made_by", Relation::MadeBy, Truth),
    // After those of a tensor, which an argument that also stands for a list is taken as.
    call("min", Function::List(OfList::Least), &[], Number),
    call("max", Function::List(OfList::Greatest), &[], Number),
    call("len", Function::Tensors(OfTensors::Length), &[], Number),
    each("all", Operands, Each::All, Truth, Truth),
    each("any", Operands, Each::Any, Truth, Truth),
    each("map", Operands, Each::Map, Number, List),
    call("join", Function::Tensors(OfTensors::Join), &[], List),
    call("same_types", Function::Tensors(OfTensors::SameTypes), &[Operands], Truth),
    call("inputs", Function::Graph(OfGraph::Inputs), &[], Operands),
    call("outputs", Function::Graph(OfGraph::Outputs), &[], Operands),
    call("is_integer", Function::Type(OfType::IsInteger), &[], Truth),
    call("is_float", Function::Type(OfType::IsFloat), &[], Truth),
    call("is_block_scaled", Function::Type(OfType::IsBlockScaled), &[], Truth),
    call("bits", Function::Type(OfType::Bits), &[], Number),
    call("block", Function::Type(OfType::Block), &[], Number),
];

impl Signature {
    pub fn takes(&self, arguments: usize) -> bool {
        match self.meaning {
            Meaning::Call(_, others) => arguments == 1 + others.len(),
            Meaning::Each(..) => arguments == 2,
            Meaning::Neighbours(_) => matches!(arguments, 2 | 3),
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({}", self.name, self.receiver)?;
        match self.meaning {
            Meaning::Call(_, others) => others.iter().try_for_each(|sort| write!(f, ", {sort}"))?,
            Meaning::Each(_, gives) => write!(f, ", |item| {gives}")?,
            Meaning::Neighbours(_) => write!(f, ", an operator[, |operation| {Truth}]")?,
        }
        f.write_str(")")
    }
}

#[cfg(test)]
mod tests {
    use super::{CONTEXT, FUNCTIONS, Meaning};
    use crate::model::Expr;
    use crate::source::Sources;

    /// The tests of `tests/` compile that specification with rustc, and load it.
    #[test]
    fn the_language_fixture_calls_every_function() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/language");
        let mut sources = Sources::default();
        sources.add_directory(path.as_ref()).unwrap();
        let (model, _) = crate::checked(&sources).unwrap();
        let steps = model.operators.iter().flat_map(|operator| &operator.plan);
        let (mut all, mut next) = (Vec::from_iter(steps.flat_map(|step| step.expressions())), 0);
        while let Some(expr) = all.get(next) {
            all.extend(expr.parts());
            next += 1;
        }
        for function in FUNCTIONS {
            let calls = |expr: &&Expr| match (function.meaning, expr) {
                (Meaning::Call(wanted, _), Expr::Call(called, ..)) => wanted == *called,
                (Meaning::Each(wanted, _), Expr::Each(called, ..)) => wanted == *called,
                (Meaning::Neighbours(wanted), Expr::Neighbours(called, ..)) => wanted == *called,
                _ => false,
            };
            assert!(all.iter().any(calls), "{path} never calls {function}");
        }
    }

    #[test]
    fn every_function_and_name_is_documented() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/rules.md");
        let page = std::fs::read_to_string(path).unwrap();
        for function in FUNCTIONS {
            let title = format!("Of {}\n", function.receiver);
            let section = page.split("### ").find(|section| section.starts_with(&title));
            let call = format!("`{}(", function.name);
            assert!(section.is_some_and(|text| text.contains(&call)), "{path} lacks {function}");
        }
        for (name, ..) in CONTEXT {
            assert!(page.contains(&format!("`{name}`")), "{path} lacks {name}");
        }
    }
}
