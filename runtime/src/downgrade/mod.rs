//! Rewrites a model for the first version of TOSA, by the downgrades in the tables.

mod expand;
mod formula;
mod later_version;
mod plan;
mod respell;
mod statement;

use tosa_tables::raw::{Target, VersionId};

use crate::Checker;
use crate::draft::Draft;
use crate::graph::Builder;
use crate::read::mlir::Mentions;
use crate::read::{self, Document, Source, Unreadable};
use crate::report::{Contents, Report};
use crate::rewrite::Edits;

impl Checker {
    /// The model, which is MLIR text, rewritten so that it passes the checker's target, or without
    /// one everything in TOSA 1.0. It computes the same, and only the text that must change does.
    ///
    /// The error lists each operation that cannot be rewritten, with the reason, and any other
    /// fault. Its verdict is [`Unreadable`](crate::Verdict::Unreadable) if the model is not MLIR
    /// text, or if the target is of a later version.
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
        Ok(self.downgrade_edits(model.as_ref())?.apply(model.as_ref()))
    }

    pub(crate) fn downgrade_edits(&self, text: &[u8]) -> Result<Edits, Report> {
        let target = self.downgrade_target().map_err(|problem| {
            self.unreadable(Unreadable(
                Draft::unreadable(None, problem),
                Box::new(crate::location::Nowhere),
            ))
        })?;
        let read = || {
            read::read_for_editing(self.tables, Source::whole(text))
                .map_err(|unreadable| self.unreadable(*unreadable))
        };
        let (model, mentions) = read()?;
        match later_version::lowered_target(&model.graph).filter(|_| self.target.is_none()) {
            // An attempt adds to the graph, so a second one reads the text afresh.
            Some(own) => self.edits_for(own, text, model, mentions).or_else(|_| {
                let (model, mentions) = read()?;
                self.edits_for(target, text, model, mentions)
            }),
            None => self.edits_for(target, text, model, mentions),
        }
    }

    fn edits_for<'a>(
        &self,
        target: Target,
        text: &'a [u8],
        Document { graph, mut locator }: Document<'a>,
        mut mentions: Mentions<'a>,
    ) -> Result<Edits, Report> {
        let (operators, mut graph) = (graph.operator_count(), Builder::resume(graph));
        let (fates, mut drafts) = plan::decide(&mut graph, &mut mentions, self.validator(target));
        drafts.extend(graph.defects().iter());
        if drafts.iter().any(Draft::is_error) {
            let target = Some(self.text_of(target));
            let contents = Contents { target, operators, ..self.contents() };
            return Err(Report::new(contents, drafts, &mut *locator));
        }
        let mut edits = respell::edits(text, &graph, &mentions, &fates, target);
        later_version::restate_target(&mut edits, text, &graph, target);
        Ok(edits)
    }

    /// The error says what is wrong with the checker's own target.
    pub(crate) fn downgrade_target(&self) -> Result<Target, String> {
        match self.target {
            None => Ok(self.tables.everything(VersionId::FIRST)),
            Some(target) if target.version == VersionId::FIRST => Ok(target),
            Some(target) => Err(format!(
                "a model is downgraded to TOSA {}, but the target is of {}",
                self.tables[VersionId::FIRST].name,
                self.tables[target.version].name
            )),
        }
    }
}
