//! How much work operations are, by the `[[costs]]` in the tables.

use std::iter::Sum;

use hashbrown::HashSet;
use tosa_tables::tables::{Devices, Formula};
use tosa_tables::validate::Validator;

use super::formula::Binding;
use super::workspace::Workspace;
use crate::graph::{NodeId, Scalar, ValueId};

/// What it costs to start an operation, in steps. It makes a few large operations cheaper than many
/// small ones that do the same.
const OVERHEAD: u64 = 256;

#[derive(Clone, Copy, Default)]
pub struct Work {
    pub multiplications: u64,
    /// At least one for each multiplication, and for each element of a result.
    pub steps: u64,
    /// The steps, with what the device adds and with the overhead. Rewrites are chosen by this.
    pub price: u64,
}

impl Work {
    /// A size that is unknown counts as 1.
    pub fn of(work: &Workspace<'_>, node: NodeId, validator: Validator) -> Self {
        let operator = work.graph[node].operator;
        let results = work.results(node).into_iter();
        let elements =
            results.map(|result| element_count(work, result)).fold(0, u64::saturating_add);
        if operator.is_tensor_constant() || operator.is_shape_constant() {
            return Self { price: elements, ..Self::default() };
        }
        let (mut multiplications, mut steps, mut extra) = (0, elements, 0u64);
        for cost in operator.rewriting.costs {
            let binding = Binding::of(node, cost.formulas, validator);
            let count = |formula: Option<Formula>| {
                let count = formula.and_then(|formula| binding.integers(work, formula).ok()?.pop());
                count.map_or(0, |count| count.max(0).unsigned_abs())
            };
            if cost.devices == Devices::NONE {
                multiplications = multiplications.max(count(cost.multiplications));
                steps = steps.max(multiplications).max(count(cost.steps));
            } else if cost.devices.overlaps(validator.target.device) {
                extra = extra.saturating_add(count(cost.steps));
            }
        }
        Self { multiplications, steps, price: steps.saturating_add(extra).saturating_add(OVERHEAD) }
    }

    pub fn of_all(work: &Workspace<'_>, nodes: &[NodeId], validator: Validator) -> Self {
        nodes.iter().map(|node| Self::of(work, *node, validator)).sum()
    }
}

impl Sum for Work {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            multiplications: a.multiplications.saturating_add(b.multiplications),
            steps: a.steps.saturating_add(b.steps),
            price: a.price.saturating_add(b.price),
        })
    }
}

/// The size of the constant tensors that `nodes` read or give.
pub fn constant_bytes(work: &Workspace<'_>, nodes: &[NodeId]) -> u64 {
    let values =
        nodes.iter().flat_map(|node| [work.operands(*node), work.results(*node)]).flatten();
    let is_tensor_constant =
        |value: &ValueId| work.graph.is_constant(*value) && !work.graph.view(*value).is_shape();
    let constants: HashSet<ValueId> = values.filter(is_tensor_constant).collect();
    let bytes = constants.into_iter().map(|value| {
        let bits = Scalar::of(work.graph.tables, work.graph.type_of(value)).bits;
        element_count(work, value).saturating_mul(bits.into()).div_ceil(8)
    });
    bytes.fold(0, u64::saturating_add)
}

fn element_count(work: &Workspace<'_>, value: ValueId) -> u64 {
    let sizes = work.graph.type_of(value).dims.iter().flatten().filter_map(|size| size.int());
    sizes.fold(1, |count, size| count.saturating_mul(size.max(0).unsigned_abs()))
}
