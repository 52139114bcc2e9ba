//! Refines unranked and `?` shapes with the equations that validation uses.

mod inputs;
mod propagate;
mod respell;
mod wildcards;

pub use inputs::{InputError, InputShape};
pub use propagate::result_shapes;
use tosa_tables::Kind;
use tosa_tables::validate::{Check, Validator};

use crate::Checker;
use crate::check::{self, Findings};
use crate::graph::{Builder, Built, Folds, Graph};
use crate::read::{self, Document, Read, Source, Unreadable};
use crate::report::diagnostic::{Diagnostic, Diagnostics};
use crate::report::location::Nowhere;
use crate::report::{Contents, Report};

impl Checker {
    /// The model, which is MLIR text, with the shapes of its results refined. Beside types, only a
    /// `-1` in a shape changes, to the size that it stands for.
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
        let text = model.as_ref();
        let checker = inputs.iter().try_fold(self.clone(), |checker, input| checker.input(input));
        let checker = checker
            .map_err(|error| self.unreadable(Unreadable(error.diagnostic(), Box::new(Nowhere))))?;
        let edits = {
            let (document, mut mentions) = read::read_for_editing(self.tables, Source::whole(text))
                .map_err(|unreadable| self.unreadable(*unreadable))?;
            let written = document.graph.values().to_vec();
            let (Document { graph, .. }, folds) = checker.inferred(document)?;
            let mut respelling = respell::Respelling::new(text, &graph, &written, &mut mentions);
            wildcards::resolve(&mut respelling, &folds, self.most_lenient());
            respelling.edits()
        };
        self.rewritten(text, edits, |graph| {
            let (contradictions, _) = contradictions(graph, self.most_lenient());
            contradictions.errors().next().map(|diagnostic| diagnostic.message.clone())
        })
    }

    /// The document with its shapes refined, and the shapes that its operations compute. The error
    /// is the report of a model that contradicts itself.
    pub(crate) fn inferred<'a>(
        &self,
        document: Document<'a>,
    ) -> Result<(Document<'a>, Folds), Report> {
        let mut document = self.refined(document).map_err(|refusal| self.unreadable(*refusal))?;
        let (contradictions, folds) = contradictions(&document.graph, self.most_lenient());
        if contradictions.has_errors() {
            let contents =
                Contents { operators: document.graph.operator_count(), ..self.contents() };
            return Err(Report::new(contents, contradictions, &mut *document.locator));
        }
        Ok((document, folds))
    }

    /// The document as it is judged: refined, if the checker has been given the shape of an input.
    pub(crate) fn with_inputs<'a>(&self, document: Document<'a>) -> Read<'a, Document<'a>> {
        if self.inputs.is_empty() { Ok(document) } else { self.refined(document) }
    }

    fn refined<'a>(&self, Document { graph, locator }: Document<'a>) -> Read<'a, Document<'a>> {
        let mut builder = Builder::resume(graph);
        let given: Built<()> = self.inputs.iter().try_for_each(|input| input.apply(&mut builder));
        Document::new(
            given.map(|()| {
                propagate::run(&mut builder, self.most_lenient());
                builder.into_revised()
            }),
            locator,
        )
    }
}

fn contradictions(graph: &Graph<'_>, validator: Validator) -> (Diagnostics, Folds) {
    let mut findings = Findings::new(graph, false);
    let folds = check::run(graph, &validator.into(), &mut findings);
    (
        findings
            .diagnostics
            .iter()
            .chain(graph.defects().iter())
            .filter(is_contradiction)
            .collect(),
        folds,
    )
}

/// Whether the finding leaves some shape without a meaning. Types and limits are not at issue.
fn is_contradiction(diagnostic: &Diagnostic) -> bool {
    let is_about_shapes =
        matches!(diagnostic.kind, Kind::Shape | Kind::Structure | Kind::Attribute);
    let is_harmless = matches!(
        diagnostic.check,
        Check::Unranked | Check::UnknownOperator | Check::OuterValue | Check::GraphSignature
    );
    diagnostic.is_error() && is_about_shapes && diagnostic.cause.missing().is_none() && !is_harmless
}
