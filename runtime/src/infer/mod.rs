//! Refines unranked and `?` shapes with the equations that validation uses.

mod inputs;
mod propagate;
mod respell;

pub use propagate::result_shapes;
use tosa_tables::raw::Target;

use crate::Checker;
use crate::draft::Severity;
use crate::read::{self, Source, Unreadable};
use crate::report::{Contents, Report};
use crate::rewrite::Edits;

impl Checker {
    /// The model, which is MLIR text, with the shapes of its results refined. Only types change.
    ///
    /// Each of `inputs` gives the shape of a function's argument, as `NAME=SHAPE`: `%arg0=1x49x10x1`,
    /// or by position `0=1x49x10x1`. A `?` leaves a dimension as it is. `batch=1` sets the first
    /// dimension of every argument in which it is `?`.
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
        Ok(self.infer_edits(model.as_ref(), inputs)?.apply(model.as_ref()))
    }

    pub(crate) fn infer_edits(&self, text: &[u8], inputs: &[&str]) -> Result<Edits, Report> {
        let (mut model, mentions) = read::read_for_editing(self.tables, Source::whole(text))
            .map_err(|unreadable| self.unreadable(*unreadable))?;
        let written = model.graph.values.clone();
        if let Err(draft) = inputs::apply(&mut model.graph, &mentions, inputs) {
            return Err(self.unreadable(Unreadable(*draft, model.locator)));
        }
        let target: Target = self.tables.everything(self.tables.newest_version());
        let mut contradictions = propagate::run(&mut model.graph, self.validator(target));
        contradictions.extend(model.graph.defects.drain(..).filter(|defect| {
            defect.severity == Severity::Error && propagate::is_contradiction(defect)
        }));
        if !contradictions.is_empty() {
            let contents =
                Contents { operators: model.graph.operator_count(), ..Contents::default() };
            return Err(Report::new(contents, contradictions, &mut *model.locator));
        }
        Ok(respell::edits(text, &model.graph, &written, &mentions))
    }
}
