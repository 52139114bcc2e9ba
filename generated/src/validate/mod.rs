//! Validates one operation against its operator's entry, without allocating.
//!
//! The checks that every operator gets come first: the number of values, then each input, attribute
//! and output, which together bind the type variables, then the row of those types. What they learn
//! becomes the [`Facts`] that the operator's own rules read. An argument that is too wrong to read is
//! marked faulty and is unknown to the rules, so one mistake gives one problem. A device's rules run
//! last, and only on valid TOSA.

mod arguments;
mod attributes;
mod check;
pub(crate) mod device;
pub(crate) mod extent;
pub(crate) mod needs;
mod problem;
mod signature;
mod types;
pub(crate) mod versions;

pub(crate) use attributes::{Attributes, describe};
pub use check::{Check, Kind};
pub use problem::{Alternatives, Cause, Observer, Problem, RuleId, Severity};
pub use signature::Side;

use crate::Operation;
use crate::any::Refusal;
pub use crate::operation::{Data, Element, Elements, Summary};
use crate::rules::{Budget, Facts, Reporter};
use crate::tables::{Devices, Tables, Target};

/// Checks operations for one target.
#[derive(Clone, Copy)]
pub struct Validator {
    pub tables: &'static Tables,
    pub target: Target,
    pub allow_legacy_rows: bool,
}

impl Validator {
    /// Tells `observer` of everything that is wrong with, unknown about or implied by `operation`.
    pub fn validate(&self, operation: &Operation<'_>, observer: &mut dyn Observer) {
        self.validate_with(operation, observer, &mut |facts, reporter| {
            (facts.operator.rules)(facts, reporter);
            if self.target.device != Devices::NONE && !reporter.failed {
                device::check(facts, reporter);
            }
        });
    }

    /// The same, without the restrictions of the target's device. Returns whether it is valid TOSA,
    /// and so is for the device to judge.
    pub fn validate_tosa(&self, operation: &Operation<'_>, observer: &mut dyn Observer) -> bool {
        let mut is_valid = false;
        self.validate_with(operation, observer, &mut |facts, reporter| {
            (facts.operator.rules)(facts, reporter);
            is_valid = !reporter.failed;
        });
        is_valid
    }

    /// Tells `observer` only what the target's device has against `operation`, which need not be valid
    /// TOSA: an argument that is missing or wrong is unknown to the device's rules.
    pub fn validate_for_device(&self, operation: &Operation<'_>, observer: &mut dyn Observer) {
        self.with_facts(operation, |facts| {
            device::check(facts, &mut Reporter::new(self, facts.operator, operation, observer));
        });
    }

    /// What `read` makes of an operation, of whose faults nothing is said. `None` if it has too
    /// many or too few values.
    pub fn with_facts<T>(
        &self,
        operation: &Operation<'_>,
        read: impl FnOnce(&Facts<'_>) -> T,
    ) -> Option<T> {
        let (mut read, mut value) = (Some(read), None);
        self.validate_with(operation, &mut |_: Problem<'_>| {}, &mut |facts, _| {
            value = read.take().map(|read| read(facts));
        });
        value
    }

    /// Makes the checks that every operator gets, and then runs `rules`.
    fn validate_with(
        &self,
        operation: &Operation<'_>,
        observer: &mut dyn Observer,
        rules: &mut dyn FnMut(&Facts<'_>, &mut Reporter<'_>),
    ) {
        let (tables, target) = (self.tables, &self.target);
        let Some(operator) = operation.operator.entry_in(tables) else {
            let message = &Refusal::OtherTables;
            return observer.problem(Problem::new(
                Kind::Structure,
                Check::UnknownOperator,
                message,
            ));
        };
        let reporter = &mut Reporter::new(self, operator, operation, observer);
        if operator.is_withdrawn && !self.allow_legacy_rows {
            return versions::refuse_withdrawn(reporter);
        }
        let attributes = &mut Attributes::new();
        attributes.assign(operation.attributes, reporter);
        if !signature::check_counts(operator, operation, reporter) {
            return;
        }
        let bindings = &mut types::Bindings::new();
        let (plain_inputs, inputs) = arguments::check(Side::Inputs, bindings, reporter);
        let faulty_attributes = attributes.check(bindings, reporter);
        let (plain_outputs, outputs) = arguments::check(Side::Outputs, bindings, reporter);
        let faulty = Faulty { sides: [inputs, outputs], attributes: faulty_attributes };
        let sizes = bindings.check_tuple(faulty, self.allow_legacy_rows, reporter);

        let (plain, limits) = ([plain_inputs, plain_outputs], reporter.level.limits);
        let (types, budget) = (bindings.agreed(), Budget::new());
        let facts = Facts {
            tables,
            target,
            operator,
            operation,
            attributes,
            types,
            sizes,
            faulty,
            plain,
            limits,
            budget,
        };
        if attributes.has_graph {
            signature::check_graphs(&facts, reporter);
        }
        rules(&facts, reporter);
    }
}

/// The arguments that are too wrong for rules to read, one bit each.
#[derive(Clone, Copy)]
pub(crate) struct Faulty {
    sides: [u32; 2],
    attributes: u32,
}

impl Faulty {
    #[inline]
    pub fn argument(self, side: Side, index: usize) -> bool {
        self.sides[side as usize] >> index & 1 == 1
    }

    #[inline]
    pub fn attribute(self, index: usize) -> bool {
        self.attributes >> index & 1 == 1
    }
}
