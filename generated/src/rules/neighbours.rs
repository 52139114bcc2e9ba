//! What rules ask about the operations next to the one that they judge.

use super::operand::{Role, Source};
use super::{Facts, Num, Operand, Truth};
use crate::tables::Operator;
use crate::validate::{Side, Validator};
use crate::{Operation, Tensor};

/// The graph around one operation. A value is named by its place among the operands or results.
pub trait Neighbours: Sync + core::panic::RefUnwindSafe {
    /// Being an output of the graph is a use too.
    fn use_count(&self, side: Side, index: usize) -> usize;

    /// Whether the operation is the result of a merge, and so is not as it was written.
    fn is_merged(&self) -> bool {
        false
    }

    /// Visits each operation of `operator` that stands in this relation to the value.
    fn visit(
        &self,
        relation: Relation,
        place: (Side, usize),
        operator: &Operator,
        visit: &mut dyn FnMut(&Operation<'_>),
    );
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// Once for each time that it takes the value.
    Takes,
    Gives,
}

impl<'a> Operand<'a> {
    /// `None` where there is no graph, and for what is no operand or result.
    fn in_graph(self) -> Option<(&'a dyn Neighbours, (Side, usize))> {
        let (Source::Tensor(value), operation) = (self.source, self.facts.operation) else {
            return None;
        };
        let place = |side: Side, values: &[Tensor<'_>]| {
            let offset = core::ptr::from_ref(value).addr().checked_sub(values.as_ptr().addr())?;
            Some((side, offset / size_of::<Tensor<'_>>()))
                .filter(|(_, index)| *index < values.len())
        };
        let place =
            place(Side::Inputs, operation.inputs).or(place(Side::Outputs, operation.outputs));
        operation.neighbours.zip(place)
    }

    pub fn uses(self) -> Num {
        self.in_graph()
            .map_or(Num::Unknown, |(graph, (side, index))| Num::count(graph.use_count(side, index)))
    }

    /// How many of its uses are by an operation of `operator` that passes `test`.
    pub fn users(self, operator: &str, test: impl Fn(&Facts<'_>) -> Truth) -> Num {
        self.count_neighbours(Relation::Takes, operator, &test)
    }

    pub fn made_by(self, operator: &str, test: impl Fn(&Facts<'_>) -> Truth) -> Truth {
        self.count_neighbours(Relation::Gives, operator, &test).is(1)
    }

    fn count_neighbours(
        self,
        relation: Relation,
        operator: &str,
        test: &dyn Fn(&Facts<'_>) -> Truth,
    ) -> Num {
        if matches!(self.source, Source::Absent) || self.origin.role == Role::Attribute {
            return Num::Int(0);
        }
        let Some((graph, place)) = self.in_graph() else { return Num::Unknown };
        let (tables, target) = (self.facts.tables, *self.facts.target);
        // An overlay may have taken the operator away.
        let Some(operator) = tables.operator(operator) else { return Num::Int(0) };
        let validator = Validator { tables, target, allow_legacy_rows: true };
        let mut count = Num::Int(0);
        graph.visit(relation, place, operator, &mut |neighbour| {
            let passes = validator.with_facts(neighbour, test).unwrap_or(Truth::Unknown);
            count = count + passes.choose(|| Num::Int(1), || Num::Int(0));
        });
        count
    }
}
