//! What holds for every tensor argument: its type, its rank, its extent and its constness.

use super::extent::{Extent, plain_rank};
use super::needs::Need;
use super::types::Bindings;
use super::{Check, Element, Kind, Problem, Side};
use crate::Tensor;
use crate::rules::{ArgumentSlot, Reporter};
use crate::tables::{
    Alternative, Argument, ArgumentType, Arity, Constness, LevelInfo, Rank, Tables, TypeClass,
};

/// Checks the inputs or the outputs. Returns the tensors if each argument has one sound tensor, and
/// a bit for each argument that rules cannot make sense of.
#[inline]
pub(super) fn check<'a>(
    side: Side,
    bindings: &mut Bindings,
    reporter: &mut Reporter<'a>,
) -> (&'a [Tensor<'a>], u32) {
    let (arguments, tensors) = side.of(reporter.operator, reporter.operation);
    let is_one_each = arguments.len() == tensors.len();
    let plain = if is_one_each { count_plain(arguments, tensors, bindings, reporter) } else { 0 };
    let mut faulty = 0;
    for index in plain..arguments.len() {
        faulty |= u32::from(!check_argument(side, index, bindings, reporter)) << index;
    }
    (if is_one_each && faulty == 0 { tensors } else { &[] }, faulty)
}

/// The fast path: how many of the first arguments are right in every way. That takes far less to
/// see than to say what is wrong. It accepts only what [`check_argument`] would pass in silence, and
/// its one effect is to bind variables as that would, so it can give up at any point.
#[inline(never)]
fn count_plain(
    arguments: &[Argument],
    tensors: &[Tensor<'_>],
    bindings: &mut Bindings,
    reporter: &Reporter<'_>,
) -> usize {
    let (tables, level) = (reporter.tables, reporter.level);
    let is_plain = |(argument, tensor): &(&Argument, &Tensor<'_>)| {
        !argument.is_optional
            && (!argument.constness.is_demand() || tensor.is_constant())
            && is_plain_tensor(
                tensor,
                (&argument.name, &argument.ty, &argument.rank),
                bindings,
                tables,
                level,
            )
    };
    arguments.iter().zip(tensors).take_while(is_plain).count()
}

/// The part of the fast path that serves a tensor attribute too.
#[inline(always)]
pub(super) fn is_plain_tensor(
    tensor: &Tensor<'_>,
    (name, ty, rank): (&&'static str, &ArgumentType, &Rank),
    bindings: &mut Bindings,
    tables: &Tables,
    level: &LevelInfo,
) -> bool {
    let (Element::Known(id), Some(dims)) = (tensor.element, &tensor.dims) else { return false };
    if !core::ptr::eq(tensor.tables, tables) {
        return false;
    }
    let has_rank = |actual: usize| match *rank {
        Rank::Exactly(exact) => actual == exact,
        Rank::UpToLevel { min, below_max } => {
            actual >= min && actual as i64 <= level.max_rank - below_max
        }
        _ => false,
    };
    let element = &tables[id];
    if matches!(element.class, TypeClass::Shape) {
        return matches!(ty, ArgumentType::Shape) && has_rank(dims.len());
    }
    plain_rank(dims, element, level).is_some_and(has_rank)
        && match *ty {
            ArgumentType::Variable(variable) => bindings.bind(variable, id, name) == id,
            ArgumentType::Fixed(fixed) => fixed == id,
            _ => false,
        }
}

/// Returns whether rules can make sense of the argument.
#[inline(never)]
fn check_argument(
    side: Side,
    index: usize,
    bindings: &mut Bindings,
    reporter: &mut Reporter<'_>,
) -> bool {
    let (arguments, tensors) = side.of(reporter.operator, reporter.operation);
    let (argument, mut is_sound) = (&arguments[index], true);
    for (item, position) in side.range(arguments, index, tensors.len()).enumerate() {
        let place = ArgumentSlot {
            item: (argument.arity != Arity::One).then_some(item as u32),
            result: (side == Side::Outputs).then_some(position as u32),
            ..ArgumentSlot::new(argument.name)
        };
        let (tensor, ty) = (&tensors[position], argument.type_of_item(item));
        is_sound &= check_tensor(place, tensor, ty, argument.rank, bindings, reporter);
        if argument.is_optional {
            Need::new(Check::OptionalInput, &format_args!("the input {place}"))
                .demand(Alternative::version(argument.since), reporter);
        }
        if !tensor.is_constant() {
            check_constness(place, argument.constness, reporter);
        }
    }
    is_sound
}

/// Returns whether rules can make sense of the tensor.
pub(super) fn check_tensor(
    place: ArgumentSlot,
    tensor: &Tensor<'_>,
    ty: ArgumentType,
    rank: Rank,
    bindings: &mut Bindings,
    reporter: &mut Reporter<'_>,
) -> bool {
    let element = tensor.element_in(reporter.tables);
    if !bindings.check_element(place, element, ty, reporter) {
        return false;
    }
    if matches!(element, Element::Foreign(_)) {
        return true;
    }
    let Some(extent) = Extent::of(place, tensor, reporter) else {
        if let (Some(result), Rank::Exactly(rank)) = (place.result, rank) {
            reporter.observer.rank(result as usize, rank);
        }
        // The operation has not `failed`: an unknown rank explains no later fault.
        let message = format_args!("{place} is unranked, which no version of TOSA allows");
        reporter.tell(Problem::new(Kind::Shape, Check::Unranked, &message));
        return true;
    };
    if ty != ArgumentType::Shape {
        extent.check(reporter);
    }
    check_rank(extent, rank, reporter)
}

fn check_rank(extent: Extent<'_>, rank: Rank, reporter: &mut Reporter<'_>) -> bool {
    let (place, actual, level) = (extent.place, extent.dims.len(), reporter.level);
    let (bound, limit) = match rank {
        Rank::Exactly(exact) if actual != exact => ("", exact),
        Rank::Between(min, _) | Rank::UpToLevel { min, .. } if actual < min => ("at least ", min),
        Rank::Between(_, max) if actual > max => ("at most ", max),
        Rank::UpToLevel { below_max, .. } => {
            let (name, max) = (level.name, level.max_rank - below_max);
            if actual as i64 > max {
                let message = format_args!(
                    "{place} has rank {actual}; level {name} allows at most {max} (MAX_RANK)"
                );
                reporter.fault(Kind::Level, Check::Rank, &message);
            }
            return true;
        }
        _ => return true,
    };
    let shown = extent.tensor.without_data();
    let message =
        format_args!("{place} ({shown}) has rank {actual}, but must have rank {bound}{limit}");
    reporter.fault(Kind::Shape, Check::Rank, &message);
    false
}

fn check_constness(place: ArgumentSlot, constness: Constness, reporter: &mut Reporter<'_>) {
    match constness {
        Constness::Required => {
            let message = format_args!("{place} must be a compile-time constant");
            reporter.fault(Kind::Constant, Check::Constant, &message);
        }
        Constness::RequiredUnless(features) => {
            let subject = format_args!("{place} that is not a compile-time constant");
            Need { kind: Some(Kind::Constant), ..Need::new(Check::Constant, &subject) }
                .demand(Alternative::features(features), reporter);
        }
        Constness::Free | Constness::Attribute(_) | Constness::Folded => {}
    }
}
