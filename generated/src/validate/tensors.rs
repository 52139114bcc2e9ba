//! What holds for every tensor argument: its type, its rank, its extent and its constness.

use super::extent::is_plain_extent;
use super::{Check, Element, Fault, Kind, Side, State, Value};
use crate::rules::ArgumentSlot;
use crate::tables::{
    Alternative, Argument, ArgumentType, Arity, Constness, LevelInfo, Rank, TypeClass,
};

impl State<'_> {
    pub(super) fn check_arguments(&mut self, side: Side) {
        let (arguments, values) = side.of(self.operator, self.operation);
        let (tables, is_one_each) = (self.reporter.tables, arguments.len() == values.len());
        let level = &tables[self.reporter.target.level];
        for (index, argument) in arguments.iter().enumerate() {
            if !is_one_each || !self.accept_plain(argument, &values[index], level) {
                self.check_argument(side, index);
            }
        }
    }

    /// Most values are right in every way, which takes far less to see than to say what is wrong.
    #[inline(always)]
    fn accept_plain(&mut self, argument: &Argument, value: &Value<'_>, level: &LevelInfo) -> bool {
        let (Element::Known(id), Some(dims)) = (value.element, value.dims) else { return false };
        let (element, rank) = (&self.reporter.tables[id], dims.len());
        let has_rank = match argument.rank {
            Rank::Exactly(exact) => rank == exact,
            Rank::UpToLevel { min, below_max } => {
                rank >= min && rank as i64 <= level.max_rank - below_max
            }
            Rank::Between(..) | Rank::Any => false,
        };
        has_rank
            && !argument.is_optional
            && (value.elements.is_some() || matches!(argument.constness, Constness::Free))
            && match (argument.ty, matches!(element.class, TypeClass::Shape)) {
                (ArgumentType::Variable(variable), false) => {
                    is_plain_extent(dims, element, level)
                        && self.bindings.bind(variable, id, argument.name) == id
                }
                (ty, is_shape) => is_shape && matches!(ty, ArgumentType::Shape),
            }
    }

    #[inline(never)]
    fn check_argument(&mut self, side: Side, index: usize) {
        let (arguments, values) = side.of(self.operator, self.operation);
        let argument = &arguments[index];
        for (item, position) in side.range(arguments, index, values.len()).enumerate() {
            let place = ArgumentSlot {
                item: (argument.arity != Arity::One).then_some(item as u32),
                result: (side == Side::Outputs).then_some(position as u32),
                ..ArgumentSlot::new(argument.name)
            };
            let value = &values[position];
            if !self.check_value(place, value, argument.type_of_item(item), argument.rank) {
                self.faulty.sides[side as usize] |= 1 << index;
            }
            if argument.is_optional {
                let (since, subject) =
                    (Alternative::version(argument.since), format_args!("the input {place}"));
                self.reporter.demand(since, None, Check::OptionalInput, &subject);
            }
            if value.elements.is_none() {
                self.check_constness(place, argument.constness);
            }
        }
    }

    /// Returns whether rules can make sense of the value.
    #[inline]
    pub(super) fn check_value(
        &mut self,
        place: ArgumentSlot,
        value: &Value<'_>,
        ty: ArgumentType,
        rank: Rank,
    ) -> bool {
        if !self.check_element(place, value.element, ty) {
            return false;
        }
        let Element::Known(element) = value.element else { return true };
        let Some(dims) = value.dims else {
            if let (Some(result), Rank::Exactly(rank)) = (place.result, rank) {
                self.reporter.observer.rank(result as usize, rank);
            }
            // Not through the judge: an unknown rank explains no later fault.
            self.reporter.observer.fault(Fault {
                kind: Kind::Shape,
                check: Check::Unranked,
                message: &format_args!("{place} is unranked, which no version of TOSA allows"),
                help: None,
            });
            return true;
        };
        if ty != ArgumentType::Shape {
            self.reporter.check_extent(place, value, dims, &self.reporter.tables[element]);
        }
        self.check_rank(place, value, dims.len(), rank)
    }

    #[inline]
    fn check_rank(
        &mut self,
        place: ArgumentSlot,
        value: &Value<'_>,
        actual: usize,
        rank: Rank,
    ) -> bool {
        let tables = self.reporter.tables;
        let (bound, limit) = match rank {
            Rank::Exactly(exact) if actual != exact => ("", exact),
            Rank::Between(min, _) | Rank::UpToLevel { min, .. } if actual < min => {
                ("at least ", min)
            }
            Rank::Between(_, max) if actual > max => ("at most ", max),
            Rank::UpToLevel { below_max, .. } => {
                let level = &tables[self.reporter.target.level];
                let max = level.max_rank - below_max;
                if actual as i64 > max {
                    let message = format_args!(
                        "{place} has rank {actual}; level {} allows at most {max} (MAX_RANK)",
                        level.name
                    );
                    self.reporter.fault(Kind::Level, Check::Rank, &message);
                }
                return true;
            }
            _ => return true,
        };
        let shown = value.display(tables);
        let message =
            format_args!("{place} ({shown}) has rank {actual}, but must have rank {bound}{limit}");
        self.reporter.fault(Kind::Shape, Check::Rank, &message);
        false
    }

    #[inline]
    fn check_constness(&mut self, place: ArgumentSlot, constness: Constness) {
        match constness {
            Constness::Required => {
                let message = format_args!("{place} must be a compile-time constant");
                self.reporter.fault(Kind::Constant, Check::Constant, &message);
            }
            Constness::RequiredUnless(features) => {
                let subject = format_args!("{place} that is not a compile-time constant");
                self.reporter.demand(
                    Alternative::features(features),
                    Some(Kind::Constant),
                    Check::Constant,
                    &subject,
                );
            }
            Constness::Free | Constness::Attribute(_) | Constness::Folded => {}
        }
    }
}
