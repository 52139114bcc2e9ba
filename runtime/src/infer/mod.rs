//! Refines unranked and `?` shapes with the equations that validation uses.

mod inputs;
mod propagate;
mod respell;

pub use propagate::result_shapes;
use tosa_tables::raw::Target;

use crate::Checker;
use crate::graph::Builder;
use crate::read::{self, Document, Source, Unreadable};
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
        let (Document { graph, mut locator }, mentions) =
            read::read_for_editing(self.tables, Source::whole(text))
                .map_err(|unreadable| self.unreadable(*unreadable))?;
        let (written, mut builder) = (graph.values().to_vec(), Builder::resume(graph));
        if let Err(draft) = inputs::apply(&mut builder, &mentions, inputs) {
            return Err(self.unreadable(Unreadable(*draft, locator)));
        }
        let target: Target = self.tables.everything(self.tables.newest_version());
        propagate::run(&mut builder, self.validator(target));
        let graph = builder.into_revised();
        let contradictions = propagate::contradictions(&graph, self.validator(target));
        if !contradictions.is_empty() {
            let contents = Contents { operators: graph.operator_count(), ..self.contents() };
            return Err(Report::new(contents, contradictions, &mut *locator));
        }
        Ok(respell::edits(text, &graph, &written, &mentions))
    }
}
