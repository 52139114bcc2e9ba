//! Calls the method of `rules` that a function or a fact of the plan stands for.

use tosa_codegen::model::{
    Fact, Function, OfEnum, OfGraph, OfList, OfNumber, OfTensor, OfTensors, OfTruth, OfType,
};
use tosa_tables::rules::{Facts, List as _, Num, Operand, Operands, Sequence, Type};

use super::value::{List, Value, derived};

/// Evaluates the argument at a position, from 0 for the one after the first.
type Others<'o, 'a> = &'o dyn Fn(usize) -> Value<'a>;

pub fn fact<'a>(facts: &'a Facts<'a>, fact: Fact) -> Value<'a> {
    match fact {
        Fact::Input(index) => facts.input(index).into(),
        Fact::InputList(index) => facts.input_list(index).into(),
        Fact::Output(index) => facts.output(index).into(),
        Fact::OutputList(index) => facts.output_list(index).into(),
        Fact::Flag(index) => facts.flag(index).into(),
        Fact::Number(index) => facts.number(index).into(),
        Fact::Choice(index) => facts.choice(index).into(),
        Fact::Tensor(index) => facts.tensor(index).into(),
        Fact::Graph(index) => facts.graph(index).into(),
        Fact::Variable(index) => facts.variable(index).into(),
        Fact::Size(index) => facts.size(index).into(),
        Fact::Limit(index) => facts.limit(index).into(),
        Fact::Level => facts.level().into(),
        Fact::Nesting => facts.nesting().into(),
        Fact::Wildcards => facts.wildcards().into(),
        Fact::Operands => facts.operands().into(),
        Fact::Results => facts.results().into(),
    }
}

pub fn call<'a>(function: Function, first: Value<'a>, other: Others<'_, 'a>) -> Value<'a> {
    match function {
        Function::Number(function) => of_number(function, first.number(), other),
        Function::Truth(OfTruth::Is) => first.truth().is(other(0).truth()).into(),
        Function::List(function) => of_list(function, first.list(), other),
        Function::Type(function) => of_type(function, first.ty(), other),
        Function::Enum(OfEnum::Number) => first.choice().number().into(),
        Function::Tensor(function) => of_tensor(function, first.tensor(), other),
        Function::Tensors(function) => of_tensors(function, first.tensors(), other),
        Function::Graph(OfGraph::Inputs) => first.graph().inputs().into(),
        Function::Graph(OfGraph::Outputs) => first.graph().outputs().into(),
    }
}

fn of_number<'a>(function: OfNumber, a: Num, other: Others<'_, 'a>) -> Value<'a> {
    let b = || other(0).number();
    match function {
        OfNumber::Is => a.is(b()).into(),
        OfNumber::Below => a.below(b()).into(),
        OfNumber::AtMost => a.at_most(b()).into(),
        OfNumber::Above => a.above(b()).into(),
        OfNumber::AtLeast => a.at_least(b()).into(),
        OfNumber::Or => a.or(b()).into(),
        OfNumber::Until => List::of(a.until(b())),
        OfNumber::ExactDiv => a.exact_div(b()).into(),
        OfNumber::CeilDiv => a.ceil_div(b()).into(),
        OfNumber::Least => a.least(b()).into(),
        OfNumber::Greatest => a.greatest(b()).into(),
        OfNumber::Abs => a.abs().into(),
        OfNumber::Repeat => List::of(a.repeat(b())),
        OfNumber::Pow2 => a.pow2().into(),
        OfNumber::Log2Floor => a.log2_floor().into(),
        OfNumber::Log2Ceil => a.log2_ceil().into(),
        OfNumber::IsPowerOfTwo => a.is_power_of_two().into(),
        OfNumber::IsNan => a.is_nan().into(),
    }
}

fn of_list<'a>(function: OfList, a: List<'a>, other: Others<'_, 'a>) -> Value<'a> {
    /// The other arguments are evaluated once, not for each item.
    macro_rules! with {
        ($($name:ident = $value:expr),* => $list:expr) => {{
            $(let $name = $value;)*
            derived!($list)
        }};
    }
    let (list, number) = (|| other(0).list(), |position| other(position).number());
    match function {
        OfList::Is => a.is(&list()).into(),
        OfList::At => a.at(number(0)).into(),
        OfList::Length => a.length().into(),
        OfList::Last => a.last().into(),
        OfList::Sum => a.sum().into(),
        OfList::Product => a.product().into(),
        OfList::Least => a.least().into(),
        OfList::Greatest => a.greatest().into(),
        OfList::Common => a.common().into(),
        OfList::AllEqual => a.all_equal().into(),
        OfList::IsPermutation => a.is_permutation().into(),
        OfList::BroadcastsWith => a.broadcasts_with(&list()).into(),
        OfList::Or => with!(b = list() => a.or(&b)),
        OfList::Concat => with!(b = list() => a.concat(&b)),
        OfList::Broadcast => with!(b = list() => a.broadcast(&b)),
        OfList::Slice => with!(start = number(0), end = number(1) => a.slice(start, end)),
        OfList::Skip => with!(start = number(0) => a.skip(start)),
        OfList::With => with!(index = number(0), item = number(1) => a.with(index, item)),
        OfList::Without => with!(index = number(0) => a.without(index)),
    }
}

fn of_type<'a>(function: OfType, ty: Type, other: Others<'_, 'a>) -> Value<'a> {
    match function {
        OfType::Is => ty.is(other(0).ty()).into(),
        OfType::IsInteger => ty.is_integer().into(),
        OfType::IsFloat => ty.is_float().into(),
        OfType::IsBlockScaled => ty.is_block_scaled().into(),
        OfType::Bits => ty.bits().into(),
        OfType::Block => ty.block().into(),
    }
}

fn of_tensor<'a>(function: OfTensor, tensor: Operand<'a>, other: Others<'_, 'a>) -> Value<'a> {
    let axis = || other(0).number();
    match function {
        OfTensor::Value => tensor.value().into(),
        OfTensor::Values => List::of(tensor.values()),
        OfTensor::Shape => List::of(tensor.shape()),
        OfTensor::Rank => tensor.rank().into(),
        OfTensor::Dim => tensor.dim(axis()).into(),
        OfTensor::Size => tensor.size().into(),
        OfTensor::Element => tensor.element().into(),
        OfTensor::Least => tensor.least().into(),
        OfTensor::Greatest => tensor.greatest().into(),
        OfTensor::HasZero => tensor.has_zero().into(),
        OfTensor::HasRepeats => tensor.has_repeats().into(),
        OfTensor::IsFinite => tensor.is_finite().into(),
        OfTensor::IsPresent => tensor.is_present().into(),
        OfTensor::IsConstant => tensor.is_constant().into(),
        OfTensor::Uses => tensor.uses().into(),
        OfTensor::Sums => List::of(tensor.sums(axis())),
        OfTensor::AbsSums => List::of(tensor.abs_sums(axis(), other(1).number())),
        OfTensor::Minima => List::of(tensor.minima(axis())),
        OfTensor::Maxima => List::of(tensor.maxima(axis())),
    }
}

fn of_tensors<'a>(function: OfTensors, tensors: Operands<'a>, other: Others<'_, 'a>) -> Value<'a> {
    match function {
        OfTensors::At => tensors.at(other(0).number()).into(),
        OfTensors::Length => tensors.length().into(),
        OfTensors::Join => List::of(tensors.join()),
        OfTensors::SameTypes => tensors.same_types(other(0).tensors()).into(),
    }
}
