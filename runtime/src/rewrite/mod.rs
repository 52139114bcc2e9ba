//! `fix`, and `downgrade` and `infer`, which are uses of it.
//!
//! A model is read into a graph, its shapes are [inferred](infer), and the [engine] rewrites what
//! fails the target. MLIR text is then [edited](text), and any other model is written whole. What was
//! written is read again and checked before anyone gets it.

mod change;
mod cost;
mod engine;
mod fold;
mod formula;
mod hint;
pub mod infer;
mod input;
mod job;
mod narrow;
mod search;
mod steps;
mod text;
mod wildcards;
mod workspace;

pub use change::Change;
pub use hint::with_hints;
pub use job::{Failure, Goal, Job};

use crate::report::diagnostic::Diagnostic;
use crate::{Checker, Report};

/// The format in which a model is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ModelFormat {
    /// MLIR text. If the model was that, every byte that need not change is kept.
    #[default]
    Mlir,
    /// A `.tosa` file.
    Tosa,
}

/// A model that passes its target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fixed {
    /// The file.
    pub bytes: Vec<u8>,
    /// What was done to it, in the order of the model.
    pub changes: Vec<Change>,
}

impl Checker {
    /// The model, rewritten so that it passes the target of [`validate`](Self::validate). It gives
    /// the same bits for every input on which the original is defined, unless it is
    /// [narrowed](Self::narrow).
    ///
    /// The error lists each obstacle that is left, with the reason. Its verdict is
    /// [`Unreadable`](crate::Verdict::Unreadable) if the model cannot be read, or if `format` cannot
    /// hold it.
    ///
    /// ```
    /// use tosa_compliance::{Checker, ModelFormat, Verdict};
    ///
    /// let model = "func.func @main(%x: tensor<4x8xi8>) -> tensor<4x8xi8> {
    ///   %y = tosa.reverse %x axis(1) : (tensor<4x8xi8>) -> tensor<4x8xi8>
    ///   return %y : tensor<4x8xi8>
    /// }";
    /// let checker = Checker::new().target("ethos-u55")?;
    /// assert_eq!(checker.validate(model).verdict(), Verdict::Fail);
    /// let fixed = checker.fix(model, ModelFormat::Tosa)?;
    /// assert_eq!(fixed.changes[0].op(), "reverse");
    /// assert_eq!(checker.validate(&fixed.bytes).verdict(), Verdict::Pass);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fix(&self, model: impl AsRef<[u8]>, format: ModelFormat) -> Result<Fixed, Report> {
        self.rewrite(model.as_ref(), Goal::Fix, format)
    }

    /// Whether [`fix`](Self::fix) may make i64 into i32 and f64 into fp32 where that could change a
    /// value, in a function's signature too. A constant that does not fit is still refused.
    pub fn narrow(mut self, narrow: bool) -> Self {
        self.may_narrow = narrow;
        self
    }

    /// The model of a container that [`fix`](Self::fix) rewrites, as [`Report::part`] names it.
    pub fn part(mut self, name: impl Into<String>) -> Self {
        self.part = Some(name.into());
        self
    }

    /// [`fix`](Self::fix) to MLIR text, for a target of TOSA 1.0: the checker's, or without one the
    /// model's own, or everything in 1.0. A later target is an error whose verdict is
    /// [`Unreadable`](crate::Verdict::Unreadable).
    ///
    /// ```
    /// use tosa_compliance::{Checker, Verdict};
    ///
    /// let model = "func.func @main(%x: tensor<4xf32>) -> tensor<4xi1> {
    ///   %y = tosa.cast %x : (tensor<4xf32>) -> tensor<4xi1>
    ///   return %y : tensor<4xi1>
    /// }";
    /// let checker = Checker::new().target("1.0,pro_fp")?;
    /// assert_eq!(checker.validate(model).verdict(), Verdict::Fail);
    /// let older = checker.downgrade(model)?;
    /// assert_eq!(checker.validate(&older).verdict(), Verdict::Pass);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn downgrade(&self, model: impl AsRef<[u8]>) -> Result<Vec<u8>, Report> {
        Ok(self.rewrite(model.as_ref(), Goal::Downgrade, ModelFormat::Mlir)?.bytes)
    }

    /// The model as MLIR text, with the shapes of its results refined. Beside types, only a `-1` in a
    /// shape changes, to the size that it stands for.
    ///
    /// `inputs` are as for [`input`](Self::input), and add to the checker's own.
    ///
    /// The error is the report of a model that contradicts itself or cannot be read.
    ///
    /// ```
    /// let model = "func.func @main(%x: tensor<?x3xf32>) -> tensor<*xf32> {
    ///   %y = tosa.transpose %x perms([1, 0]) : (tensor<?x3xf32>) -> tensor<*xf32>
    ///   return %y : tensor<*xf32>
    /// }";
    /// let refined = tosa_compliance::Checker::new().infer(model, &["x=8x3"])?;
    /// assert!(refined.starts_with(b"func.func @main(%x: tensor<8x3xf32>) -> tensor<3x8xf32>"));
    /// # Ok::<(), tosa_compliance::Report>(())
    /// ```
    pub fn infer(&self, model: impl AsRef<[u8]>, inputs: &[&str]) -> Result<Vec<u8>, Report> {
        let checker = inputs.iter().try_fold(self.clone(), |checker, input| checker.input(input));
        let checker = checker.map_err(|error| self.refusal(error.diagnostic()))?;
        Ok(checker.rewrite(model.as_ref(), Goal::Infer, ModelFormat::Mlir)?.bytes)
    }

    fn rewrite(&self, model: &[u8], goal: Goal, format: ModelFormat) -> Result<Fixed, Report> {
        let (job, mut bytes) = (Job { checker: self, goal, format }, Vec::new());
        let written = job.write(model, &mut bytes).map_err(|failure| match failure {
            Failure::Model(report) => report,
            Failure::Io(error) => self.refusal(Diagnostic::unreadable(None, error.to_string())),
        })?;
        written.check(&bytes).map(|changes| Fixed { bytes, changes })
    }
}
