//! Checks the `shape` and the `rank` of an argument. Its expressions wait for the plan.

use super::patterns;
use crate::check::SpecChecker;
use crate::model::{ArgumentType, Arity, Effect, Expression, Operator, Rank, Shape};
use crate::syntax::{self, Item, OperatorFile, Spanned};

const HIGHEST_RANK: i64 = 64;

pub fn read(checker: &mut SpecChecker, written: &syntax::Argument) -> Vec<Shape> {
    let mut text = |item: &Spanned<Item>| {
        Item::code(item).map(Spanned::into_inner).unwrap_or_else(|| {
            checker
                .diagnostics
                .error(item.span(), "expected an expression in a string, or an integer");
            Expression::new("_")
        })
    };
    patterns(written)
        .iter()
        .map(|pattern| match pattern.get_ref() {
            Item::List(dimensions) => Shape::Dimensions(dimensions.iter().map(&mut text).collect()),
            _ => Shape::Whole(text(pattern)),
        })
        .collect()
}

pub fn rank(
    checker: &mut SpecChecker,
    written: &syntax::Argument,
    ty: ArgumentType,
    shapes: &[Shape],
) -> Rank {
    let mut fixed =
        shapes.iter().zip(patterns(written)).filter_map(|(shape, pattern)| match shape {
            Shape::Dimensions(dimensions) => Some((dimensions.len(), pattern.span())),
            Shape::Whole(_) => None,
        });
    let first =
        if ty == ArgumentType::Shape { Some(1) } else { fixed.next().map(|(rank, _)| rank) };
    if let (Some(first), Some((_, span))) = (first, fixed.find(|(rank, _)| Some(*rank) != first)) {
        checker.diagnostics.error(span, format!("this shape must have rank {first}"));
    }
    match (first, &written.rank) {
        (Some(_), Some(range)) => {
            checker.diagnostics.error(range.span(), "the shape already fixes the rank");
            Rank::Any
        }
        (Some(rank), None) => Rank::Exactly(rank),
        (None, Some(range)) => rank_range(range.get_ref()).unwrap_or_else(|| {
            checker
                .diagnostics
                .error(range.span(), "expected the least and the greatest rank")
                .help("as in [1, 4], [1, \"MAX_RANK\"] or [0, \"MAX_RANK - 1\"]");
            Rank::Any
        }),
        (None, None) if ty == ArgumentType::Any => Rank::Any,
        (None, None) => Rank::UpToLevel { min: 0, below_max: 0 },
    }
}

pub fn report_shapeless_outputs(
    checker: &mut SpecChecker,
    operator: &Operator,
    file: &OperatorFile,
) {
    for (output, (name, written)) in operator.outputs.iter().zip(&file.outputs) {
        let is_decided_elsewhere = written.value.is_some()
            || output.rank == Rank::Exactly(0)
            || (output.ty, output.arity) == (ArgumentType::Any, Arity::List)
            || operator.effect == Some(Effect::ReadsVariable);
        if output.shapes.is_empty() && !is_decided_elsewhere {
            let anything =
                if output.arity != Arity::One { "shapes = [\"_\"]" } else { "shape = \"_\"" };
            checker
                .diagnostics
                .warning(
                    name.span(),
                    format!("the output `{name}` has no shape, so any passes and none is inferred"),
                )
                .help(format!("give its shape or, if any will do, say so with `{anything}`"));
        }
    }
}

fn rank_range(range: &[Spanned<Item>]) -> Option<Rank> {
    let [min, max] = range else { return None };
    let Item::Int(min @ 0..=HIGHEST_RANK) = *min.get_ref() else { return None };
    match max.get_ref() {
        Item::Int(max) if *max == min => Some(Rank::Exactly(min as usize)),
        Item::Int(max) => {
            (min..=HIGHEST_RANK).contains(max).then_some(Rank::Between(min as usize, *max as usize))
        }
        Item::Text(text) => {
            let rest = text.strip_prefix("MAX_RANK")?.trim();
            let below_max: u8 =
                if rest.is_empty() { 0 } else { rest.strip_prefix('-')?.trim().parse().ok()? };
            Some(Rank::UpToLevel { min: min as usize, below_max: below_max.into() })
        }
        _ => None,
    }
}
