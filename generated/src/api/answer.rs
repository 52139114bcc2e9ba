//! The answer about one operation, and how it is gathered from the validator.

use core::fmt::{self, Display};

use super::outputs::Outputs;
use crate::rules::Num;
use crate::validate::{Cause, Check, Observer, Severity};
use crate::{Kind, Problem, Tables, Tensor};

/// Whether a target allows an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Legality {
    /// It breaks no rule. Those that need a size or data that was not given are
    /// [skipped](Answer::skipped).
    Legal,
    /// It breaks a rule.
    Illegal,
    /// It breaks no rule so far, but its outputs must be given, or a rule of the target's device asks
    /// about its neighbours, which only a graph has.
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
    pub answer: &'a mut Answer,
    each: &'a mut dyn FnMut(Problem<'_>),
    /// Checks that only an inferred output fails, which is no fault of the caller's.
    pub excused: [Option<Check>; 2],
    last_skipped: Option<Check>,
    /// The first rule that was skipped for want of a graph.
    needs_graph: Option<Check>,
}

impl<'a> AnswerBuilder<'a> {
    #[inline]
    pub fn new(answer: &'a mut Answer, each: &'a mut dyn FnMut(Problem<'_>)) -> Self {
        Self { answer, each, excused: [None; 2], last_skipped: None, needs_graph: None }
    }

    /// Leaves the verdict open for this reason, unless the operation is illegal anyway.
    #[cold]
    pub fn give_up(&mut self, reason: &dyn Display) {
        if self.answer.legality == Legality::Legal {
            self.answer.legality = Legality::Undecided;
            let problem = Problem::new(Kind::Structure, Check::Rule("undecided"), reason);
            (self.each)(Problem { severity: Severity::Skipped, ..problem });
        }
    }

    #[inline]
    pub fn finish(&mut self) {
        if let Some(check) = self.needs_graph {
            self.give_up(&format_args!(
                "the device's rule `{check}` depends on the operations next to this one; check it in a graph"
            ));
        }
    }
}

impl Observer for AnswerBuilder<'_> {
    fn problem(&mut self, problem: Problem<'_>) {
        let check = Some(problem.check);
        match problem.severity {
            Severity::Error if self.excused.contains(&check) => return,
            Severity::Error => self.answer.legality = Legality::Illegal,
            Severity::Warning => {}
            Severity::Skipped if self.last_skipped == check => return,
            Severity::Skipped => {
                self.answer.skipped += 1;
                self.last_skipped = check;
                self.needs_graph =
                    self.needs_graph.or(check.filter(|_| problem.cause == Cause::NoGraph));
            }
        }
        (self.each)(problem);
    }

    fn dimension(&mut self, result: usize, axis: usize, size: i64) {
        self.answer.outputs.dimension(result, axis, size);
    }

    fn element(&mut self, result: usize, value: Num) {
        self.answer.outputs.element(result, value);
    }
}
