//! Turns the outcome of each compiled rule into a fault, a skip or an inferred value.

use core::fmt::{self, Display, Formatter};

use super::operand::Source;
use super::sequence::computed;
use super::{List, Num, Numbers, Operand, Sequence, Truth, Undefined};
use crate::tables::{Alternative, Features, LevelInfo, Operator, Tables, Target};
use crate::text::lazy;
use crate::validate::extent::Extent;
use crate::validate::{Cause, Check, Observer, Severity, Validator, device, versions};
use crate::{Kind, Operation, Problem};

/// The value of a shape is stored, and no level allows one nearly this long.
const LONGEST_FOLDED: i64 = 1 << 16;

/// Tells the observer of one operation what its checks come to.
pub struct Reporter<'a> {
    pub(crate) tables: &'static Tables,
    pub(crate) target: &'a Target,
    pub(crate) level: &'static LevelInfo,
    pub(crate) operator: &'static Operator,
    pub(crate) operation: &'a Operation<'a>,
    pub(crate) observer: &'a mut dyn Observer,
    /// Whether the operation has broken something already.
    pub(crate) failed: bool,
    /// The result of which a dimension was last inferred, and its least size in bytes since.
    pub(crate) inferred_size: Option<(u32, u64)>,
    /// A bit for each [inherited](Check::inherited) fault that has been told.
    inherited: u8,
}

impl<'a> Reporter<'a> {
    #[inline]
    pub(crate) fn new(
        Validator { tables, target, .. }: &'a Validator,
        operator: &'static Operator,
        operation: &'a Operation<'a>,
        observer: &'a mut dyn Observer,
    ) -> Self {
        Self {
            tables,
            target,
            level: &tables[target.level],
            operator,
            operation,
            observer,
            failed: false,
            inferred_size: None,
            inherited: 0,
        }
    }

    /// Reports a fault, with the help that the operator's file has for the check.
    #[cold]
    pub(crate) fn fault(&mut self, kind: Kind, check: Check, message: &dyn Display) {
        let help = self.operator.help_for_check(check);
        self.fail(Problem::new(kind, check, message).with_help(help.as_ref()));
    }

    /// Reports a problem that later ones may follow from.
    #[cold]
    pub(crate) fn fail(&mut self, problem: Problem<'_>) {
        self.failed = true;
        self.tell(problem);
    }

    /// Reports a problem that leaves the other checks as they are.
    #[cold]
    pub(crate) fn tell(&mut self, problem: Problem<'_>) {
        let bit = problem.check.inherited(problem.kind).map_or(0, |index| 1 << index);
        if self.inherited & bit == 0 {
            self.inherited |= bit;
            self.observer.problem(problem);
        }
    }

    /// Reports that a check needed a value that is unknown.
    #[cold]
    pub(crate) fn skip(&mut self, check: Check) {
        let what = match self.operation.neighbours {
            Some(_) => "a value that is unknown until the model runs",
            None => "a size or data that was not given",
        };
        self.skip_for(check, what, Cause::Own);
    }

    fn skip_for(&mut self, check: Check, what: &str, cause: Cause<&str>) {
        let message = format_args!("`{check}` needs {what}");
        let problem = Problem::new(Kind::Shape, check, &message);
        self.observer.problem(Problem { severity: Severity::Skipped, cause, ..problem });
    }

    /// An undefined value usually follows from an earlier fault, and then adds nothing to it.
    fn is_news(&self, why: Undefined) -> bool {
        !self.failed || why == Undefined::Remainder
    }

    #[inline]
    pub fn require(
        &mut self,
        id: &'static str,
        kind: Kind,
        holds: Truth,
        message: impl Fn(&mut Formatter<'_>) -> fmt::Result,
    ) {
        if !matches!(holds, Truth::True) {
            self.settle(kind, Check::Rule(id), holds, &lazy(message));
        }
    }

    #[cold]
    pub(crate) fn settle(&mut self, kind: Kind, check: Check, holds: Truth, message: &dyn Display) {
        match holds {
            Truth::False => match check {
                Check::Rule(id) if kind == Kind::Device => device::refuse_rule(id, message, self),
                Check::Rule(id) => versions::refuse_rule(id, kind, None, message, self),
                _ => self.fault(kind, check, message),
            },
            Truth::Unknown => self.skip(check),
            Truth::Undefined(why) if self.is_news(why) => {
                self.fault(kind, check, &format_args!("{why}: {message}"));
            }
            Truth::True | Truth::Undefined(_) => {}
        }
    }

    /// A rule that asks about other operations, which one that stands alone cannot answer.
    pub fn require_of_neighbours(
        &mut self,
        id: &'static str,
        kind: Kind,
        holds: Truth,
        message: impl Fn(&mut Formatter<'_>) -> fmt::Result,
    ) {
        if holds == Truth::Unknown && self.operation.neighbours.is_none() {
            self.skip_for(Check::Rule(id), "the operations next to this one", Cause::NoGraph);
        } else {
            self.require(id, kind, holds, message);
        }
    }

    /// A rule that does not bind a target with `features`.
    pub fn require_unless(
        &mut self,
        id: &'static str,
        features: Features,
        holds: Truth,
        message: impl Fn(&mut Formatter<'_>) -> fmt::Result,
    ) {
        let alternative = Alternative::features(features);
        match holds {
            _ if alternative.is_on(self.target) => {}
            Truth::False => {
                versions::refuse_rule(id, Kind::Attribute, Some(alternative), &lazy(message), self)
            }
            _ => self.require(id, Kind::Attribute, holds, message),
        }
    }

    /// One dimension of `operand` must be `expected`. `origin` says where that comes from.
    #[inline(always)]
    pub fn dimension(
        &mut self,
        operand: Operand<'_>,
        axis: usize,
        expected: Num,
        origin: impl Fn(&mut Formatter<'_>) -> fmt::Result,
    ) {
        let actual = operand.quick_dim(axis);
        if !matches!((actual, expected), (Some(Num::Int(a)), Num::Int(b)) if a == b) {
            self.settle_dimension(operand.for_cold_path(), axis, expected, &lazy(origin));
        }
    }

    #[cold]
    fn settle_dimension(
        &mut self,
        operand: Operand<'_>,
        axis: usize,
        expected: Num,
        origin: &dyn Display,
    ) {
        if operand.shape().item(axis).is(expected) == Truth::True {
            return;
        }
        let Source::Tensor(tensor) = operand.source else {
            return self.settle_length(operand, expected, origin);
        };
        if tensor.is_shape() {
            return self.settle_length(operand, expected, origin);
        }
        let place = operand.place();
        let check = Check::ShapeOf(place.name);
        match (operand.shape().item(axis), expected) {
            (_, Num::Undefined(why)) if self.is_news(why) => self.fault(
                Kind::Shape,
                check,
                &format_args!("dimension {axis} of {place} is undefined, as {why}{origin}"),
            ),
            (_, Num::Undefined(_)) => {}
            (Num::Int(actual), Num::Int(expected)) => self.fault(
                Kind::Shape,
                check,
                &format_args!("dimension {axis} of {place} ({operand}) is {actual}, but must be {expected}{origin}"),
            ),
            (_, Num::Int(expected @ ..1)) => self.fault(
                Kind::Shape,
                check,
                &format_args!("dimension {axis} of {place} would be {expected}, but must be at least 1{origin}"),
            ),
            _ => {
                if let (Some(result), Num::Int(size)) = (place.result, expected) {
                    self.observer.dimension(result as usize, axis, size);
                    if let Some(extent) = Extent::of(place, tensor, self) {
                        extent.check_inferred(result, axis, size, self);
                    }
                }
                self.skip(check);
            }
        }
    }

    /// The one dimension of a shape value or of a list attribute.
    fn settle_length(&mut self, operand: Operand<'_>, expected: Num, origin: &dyn Display) {
        if matches!(operand.source, Source::Absent | Source::Faulty) {
            return;
        }
        let (place, actual) = (operand.place(), operand.size());
        self.settle(
            if place.is_attribute { Kind::Attribute } else { Kind::Shape },
            Check::ShapeOf(place.name),
            actual.is(expected),
            &format_args!("{place} has length {actual}, but must have length {expected}{origin}"),
        );
    }

    /// The whole shape of `operand` must be `expected`.
    #[inline]
    pub fn shape(
        &mut self,
        operand: Operand<'_>,
        expected: impl List,
        origin: impl Fn(&mut Formatter<'_>) -> fmt::Result,
    ) {
        let is_plain = |(axis, size): (usize, Num)| match (size, expected.item(axis)) {
            (Num::Int(size), Num::Int(it)) => size == it,
            _ => false,
        };
        let is_right = |dims: Numbers<'_>| {
            expected.length().int() == Some(dims.len() as i64)
                && dims.iter().enumerate().all(is_plain)
        };
        if !operand.dims().is_some_and(is_right) {
            self.settle_shape(
                operand.for_cold_path(),
                expected.length(),
                &|axis| expected.item(axis),
                &lazy(origin),
            );
        }
    }

    #[cold]
    fn settle_shape(
        &mut self,
        operand: Operand<'_>,
        rank: Num,
        size: &dyn Fn(usize) -> Num,
        origin: &dyn Display,
    ) {
        if matches!(operand.source, Source::Absent | Source::Faulty) {
            return;
        }
        let (place, actual) = (operand.place(), operand.rank());
        let ranks_agree = actual.is(rank);
        self.settle(
            Kind::Shape,
            Check::ShapeOf(place.name),
            ranks_agree,
            &format_args!(
                "{place} ({operand}) has rank {actual}, but must have rank {rank}{origin}"
            ),
        );
        let (Truth::True | Truth::Unknown, Num::Int(rank @ 0..)) = (ranks_agree, rank) else {
            return;
        };
        if let (Some(result), Num::Unknown) = (place.result, actual) {
            self.observer.rank(result as usize, rank as usize);
        }
        let expected = computed(Num::Int(rank), size);
        if operand.shape().is(expected) == Truth::False {
            let expected = expected.show();
            let message =
                format_args!("{place} is {operand}, but must have the shape {expected}{origin}");
            return self.fault(Kind::Shape, Check::ShapeOf(place.name), &message);
        }
        for axis in 0..rank as usize {
            self.dimension(operand, axis, size(axis), |f| origin.fmt(f));
        }
    }

    /// The shape value `output` is `values`.
    pub fn fold(&mut self, output: Operand<'_>, values: impl List) {
        self.dimension(output, 0, values.length(), |_| Ok(()));
        let is_long = values.length().above(LONGEST_FOLDED) == Truth::True;
        let (Some(result), false, Ok(items)) =
            (output.place().result, self.failed || is_long, values.items())
        else {
            return;
        };
        let (place, check) = (output.place(), Check::Value);
        let level = self.level;
        for (index, value) in items.enumerate() {
            match value {
                Num::Undefined(why) => {
                    return self.fault(Kind::Shape, check, &format_args!("{place}[{index}] is undefined, as {why}"));
                }
                Num::Int(value) if !matches!(value >> level.max_log2_size, -1 | 0) => self.fault(
                    Kind::Level,
                    check,
                    &format_args!(
                        "{place}[{index}] is {value}; at level {} a shape value has {} bits and a sign",
                        level.name, level.max_log2_size
                    ),
                ),
                _ => {}
            }
            self.observer.element(result as usize, value);
        }
    }
}
