//! The answer about one operation, and how it is gathered from the validator.

use core::fmt::{self, Display};

use super::outputs::Outputs;
use super::{Problem, Tensor};
use crate::any::{Missing, Target};
use crate::rules::Num;
use crate::text::lazy;
use crate::validate::{Check, Demand, Fault, Observer};
use crate::{Kind, Tables};

/// Whether a target allows an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Legality {
    /// It breaks no rule. Those that need data which only running the model gives are
    /// [skipped](Answer::skipped).
    Legal,
    /// It breaks a rule.
    Illegal,
    /// It breaks no rule so far, but its outputs must be given, or it is too large to be asked about.
    Undecided,
}

/// The verdict on an [`Operation`](crate::Operation), and its results. It borrows nothing.
#[derive(Clone)]
pub struct Answer {
    legality: Legality,
    skipped: usize,
    pub(super) outputs: Outputs,
}

impl Answer {
    #[inline]
    pub(super) fn new(tables: &'static Tables) -> Self {
        Self { legality: Legality::Legal, skipped: 0, outputs: Outputs::new(tables) }
    }

    /// The verdict.
    pub fn legality(&self) -> Legality {
        self.legality
    }

    /// Whether the verdict is [`Legality::Legal`].
    pub fn is_legal(&self) -> bool {
        self.legality == Legality::Legal
    }

    /// How many checks needed a size or a value that is unknown.
    /// [`explain`](crate::Operation::explain) names them.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// The results, with all that the inputs decide of their shapes and of a shape value's
    /// elements. Those of an illegal operation are the best that is known.
    ///
    /// There are none if their element types are undecided, or if they are more than an answer
    /// holds: 16 tensors, and 72 sizes in all.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = Tensor<'_>> {
        self.outputs.tensors()
    }

    /// One of the [`outputs`](Self::outputs).
    pub fn output(&self, index: usize) -> Option<Tensor<'_>> {
        self.outputs().nth(index)
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Answer({:?}, {} skipped, ", self.legality, self.skipped)?;
        f.debug_list().entries(self.outputs()).finish()?;
        f.write_str(")")
    }
}

/// Fills an answer from what the validator reports, and passes the problems on.
pub struct AnswerBuilder<'a> {
    pub target: Target,
    pub answer: &'a mut Answer,
    each: &'a mut dyn FnMut(Problem<'_>),
    /// Checks that each tensor would fail for the same cause, and that have spoken or need not.
    silenced: [bool; 5],
    last_skipped: Option<Check>,
}

impl<'a> AnswerBuilder<'a> {
    #[inline]
    pub fn new(
        target: Target,
        answer: &'a mut Answer,
        each: &'a mut dyn FnMut(Problem<'_>),
    ) -> Self {
        Self { target, answer, each, silenced: [false; 5], last_skipped: None }
    }

    #[cold]
    pub fn refuse(&mut self, kind: Kind, check: Check, message: &dyn Display) {
        self.fault(Fault { kind, check, message, help: None });
    }

    #[cold]
    pub fn give_up(&mut self, message: &dyn Display) {
        if self.answer.legality == Legality::Legal {
            self.answer.legality = Legality::Undecided;
            self.leave_open(Kind::Structure, Check::Rule("undecided"), message);
        }
    }

    /// Returns whether the check was silent already.
    pub fn silence(&mut self, kind: Kind, check: Check) -> bool {
        let index = match (check, kind) {
            (Check::Unranked, _) => 0,
            (Check::DynamicShape, _) => 1,
            (Check::Extent, _) => 2,
            (Check::TensorSize, _) => 3,
            (Check::Rank, Kind::Level) => 4,
            _ => return false,
        };
        core::mem::replace(&mut self.silenced[index], true)
    }

    fn broken(&mut self, fault: Fault<'_>, missing: Option<Missing>) {
        let Fault { kind, check, message, help } = fault;
        if !self.silence(kind, check) {
            self.answer.legality = Legality::Illegal;
            (self.each)(Problem { kind, check, is_broken: true, message, help, missing });
        }
    }

    fn leave_open(&mut self, kind: Kind, check: Check, message: &dyn Display) {
        (self.each)(Problem { kind, check, is_broken: false, message, help: None, missing: None });
    }
}

impl Observer for AnswerBuilder<'_> {
    fn fault(&mut self, fault: Fault<'_>) {
        self.broken(fault, None);
    }

    fn unmet(&mut self, demand: Demand<'_>) {
        let Target { tables, ids: target } = self.target;
        let ids = tables.least_missing(demand.alternatives, &target);
        let missing = ids.map(|ids| Missing { tables, ids });
        let kind = demand.kind.or(ids.map(|ids| ids.kind(tables))).unwrap_or(Kind::Extension);
        let message = &lazy(|f| match missing {
            Some(missing) => write!(f, "{} needs {missing}", demand.subject),
            None => {
                write!(f, "{} needs something that no target of these tables has", demand.subject)
            }
        });
        let help = demand.help.as_ref().map(|help| help as &dyn Display);
        self.broken(Fault { kind, check: demand.check, message, help }, missing);
    }

    fn skipped(&mut self, check: Check) {
        if self.last_skipped.replace(check) != Some(check) {
            self.answer.skipped += 1;
            let message =
                format_args!("`{check}` needs a value that is unknown until the model runs");
            self.leave_open(Kind::Shape, check, &message);
        }
    }

    fn dimension(&mut self, result: usize, axis: usize, size: i64) {
        self.answer.outputs.dimension(result, axis, size);
    }

    fn element(&mut self, result: usize, value: Num) {
        self.answer.outputs.element(result, value);
    }
}
