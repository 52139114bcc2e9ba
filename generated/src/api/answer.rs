//! The answer about one operation, and how it is gathered from the validator.

use core::fmt::{self, Display};

use super::outputs::{Outputs, Single};
use crate::rules::Num;
use crate::validate::{Cause, Check, Observer, Severity};
use crate::{Kind, Problem, Tensor};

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
    pub(super) verdict: Verdict,
    pub(super) results: Results,
}

#[derive(Clone, Copy)]
pub struct Verdict {
    pub legality: Legality,
    pub skipped: usize,
}

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "the small one spares filling in the large one")]
pub enum Results {
    Single(Single),
    Any(Outputs),
}

impl Answer {
    /// The verdict.
    pub fn legality(&self) -> Legality {
        self.verdict.legality
    }

    /// Whether the verdict is [`Legality::Legal`].
    #[inline]
    pub fn is_legal(&self) -> bool {
        self.verdict.legality == Legality::Legal
    }

    /// How many checks needed a size or a value that is unknown.
    /// [`explain`](crate::Operation::explain) names them.
    pub fn skipped(&self) -> usize {
        self.verdict.skipped
    }

    /// The results, with all that the inputs decide of their shapes and of a shape value's
    /// elements. Those of an illegal operation are the best that is known.
    ///
    /// There are none if their element types are undecided, or if they are more than an answer
    /// holds: 16 tensors, and 72 sizes in all.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = Tensor<'_>> {
        let count = match &self.results {
            Results::Single(_) => 1,
            Results::Any(outputs) => outputs.count(),
        };
        (0..count).map(|index| match &self.results {
            Results::Single(single) => single.tensor(),
            Results::Any(outputs) => outputs.tensor(index),
        })
    }

    /// One of the [`outputs`](Self::outputs).
    pub fn output(&self, index: usize) -> Option<Tensor<'_>> {
        self.outputs().nth(index)
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Answer({:?}, {} skipped, ", self.legality(), self.skipped())?;
        f.debug_list().entries(self.outputs()).finish()?;
        f.write_str(")")
    }
}

/// Forms a verdict from what the validator reports, and passes the problems on.
pub struct VerdictBuilder<'a> {
    pub verdict: Verdict,
    each: &'a mut dyn FnMut(Problem<'_>),
    /// Checks that only an inferred output fails, which is no fault of the caller's.
    pub excused: [Option<Check>; 2],
    last_skipped: Option<Check>,
    /// The first rule that was skipped for want of a graph.
    needs_graph: Option<Check>,
}

impl<'a> VerdictBuilder<'a> {
    #[inline]
    pub fn new(each: &'a mut dyn FnMut(Problem<'_>)) -> Self {
        let verdict = Verdict { legality: Legality::Legal, skipped: 0 };
        Self { verdict, each, excused: [None; 2], last_skipped: None, needs_graph: None }
    }

    /// Leaves the verdict open for this reason, unless the operation is illegal anyway.
    #[cold]
    pub fn give_up(&mut self, reason: &dyn Display) {
        if self.verdict.legality == Legality::Legal {
            self.verdict.legality = Legality::Undecided;
            let problem = Problem::new(Kind::Structure, Check::Rule("undecided"), reason);
            (self.each)(Problem { severity: Severity::Skipped, ..problem });
        }
    }

    #[inline]
    pub fn finish(&mut self) -> Verdict {
        if let Some(check) = self.needs_graph {
            self.give_up(&format_args!(
                "the rule `{check}` depends on the operations next to this one; check it in a graph"
            ));
        }
        self.verdict
    }
}

impl Observer for VerdictBuilder<'_> {
    fn problem(&mut self, problem: Problem<'_>) {
        let check = Some(problem.check);
        match problem.severity {
            Severity::Error if self.excused.contains(&check) => return,
            Severity::Error => self.verdict.legality = Legality::Illegal,
            Severity::Warning => {}
            Severity::Skipped if self.last_skipped == check => return,
            Severity::Skipped => {
                self.verdict.skipped += 1;
                self.last_skipped = check;
                self.needs_graph =
                    self.needs_graph.or(check.filter(|_| problem.cause == Cause::NoGraph));
            }
        }
        (self.each)(problem);
    }
}

/// Forms a verdict, and keeps the sizes and elements that the rules infer.
pub struct Recording<'r, 'a> {
    pub outputs: &'r mut Outputs,
    pub builder: &'r mut VerdictBuilder<'a>,
}

impl Observer for Recording<'_, '_> {
    fn problem(&mut self, problem: Problem<'_>) {
        self.builder.problem(problem);
    }

    fn dimension(&mut self, result: usize, axis: usize, size: i64) {
        self.outputs.dimension(result, axis, size);
    }

    fn element(&mut self, result: usize, value: Num) {
        self.outputs.element(result, value);
    }
}
