//! Validates one operation against its operator's entry, without allocating.

mod attributes;
mod device;
mod extent;
mod observer;
mod operation;
mod signature;
mod tensors;
mod types;
mod versions;

pub(crate) use attributes::describe;
pub use observer::{Check, Demand, Fault, Kind, Observer};
pub use operation::{AttributeValue, Element, Elements, Operation, Summary, Value};
pub use signature::Side;

use crate::rules::{Facts, Reporter};
use crate::tables::{Devices, Operator, Tables, Target, Tuple};

/// Checks operations for one target.
#[derive(Clone, Copy)]
pub struct Validator {
    pub tables: &'static Tables,
    pub target: Target,
    pub allow_legacy_rows: bool,
}

impl Validator {
    /// Tells `observer` of everything that is wrong with, unknown about or implied by `operation`.
    pub fn validate(
        &self,
        operator: &'static Operator,
        operation: &Operation<'_>,
        observer: &mut dyn Observer,
    ) {
        self.validate_with(operator, operation, observer, |facts, reporter| {
            (operator.rules)(facts, reporter);
            if self.target.device != Devices::NONE && !reporter.failed {
                device::check(facts, reporter);
            }
        });
    }

    /// What `read` makes of an operation, of whose faults nothing is said. `None` if it has too
    /// many or too few values.
    pub fn with_facts<T>(
        &self,
        operator: &'static Operator,
        operation: &Operation<'_>,
        read: impl FnOnce(&Facts<'_>) -> T,
    ) -> Option<T> {
        let mut value = None;
        self.validate_with(operator, operation, &mut Ignore, |facts, _| value = Some(read(facts)));
        value
    }

    /// Validates with `rules` in place of the operator's own.
    #[inline]
    pub fn validate_with(
        &self,
        operator: &'static Operator,
        operation: &Operation<'_>,
        observer: &mut dyn Observer,
        rules: impl FnOnce(&Facts<'_>, &mut Reporter<'_>),
    ) {
        let (tables, target) = (self.tables, &self.target);
        let mut reporter = Reporter {
            tables,
            target,
            operator,
            operation,
            observer,
            failed: false,
            inferred_size: None,
        };
        if operator.is_withdrawn && !self.allow_legacy_rows {
            return reporter.refuse_withdrawn();
        }
        if !signature::check_counts(operator, operation, &mut reporter) {
            return;
        }
        let mut state = State {
            operator,
            operation,
            reporter,
            bindings: types::Bindings::new(),
            faulty: Faulty::default(),
        };
        state.check_arguments(Side::Inputs);
        state.check_attributes();
        state.check_arguments(Side::Outputs);
        let sizes = state.check_tuple(self.allow_legacy_rows);

        let State { mut reporter, bindings, faulty, .. } = state;
        let types: Tuple = bindings.agreed();
        let facts = Facts { tables, target, operator, operation, types, sizes, faulty };
        if operator.has_graphs() {
            signature::check_graphs(&facts, &mut reporter);
        }
        rules(&facts, &mut reporter);
    }
}

/// Discards every report.
struct Ignore;

impl Observer for Ignore {
    fn fault(&mut self, _fault: Fault<'_>) {}

    fn unmet(&mut self, _demand: Demand<'_>) {}
}

/// What the checks before the rules have learnt of one operation.
struct State<'a> {
    operator: &'static Operator,
    operation: &'a Operation<'a>,
    reporter: Reporter<'a>,
    bindings: types::Bindings,
    faulty: Faulty,
}

/// The arguments that are too wrong for rules to read, one bit each.
#[derive(Clone, Copy, Default)]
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
