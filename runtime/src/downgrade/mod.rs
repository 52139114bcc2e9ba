//! Rewrites a model for the first version of TOSA, by the downgrades in the tables.

mod expand;
mod formula;
mod later_version;
mod plan;
mod respell;
mod statement;

use tosa_tables::tables::{Target, VersionId};
use tosa_tables::validate::Validator;

use crate::Checker;
use crate::check::{self, Findings, Targets};
use crate::graph::Builder;
use crate::read::mlir::Mentions;
use crate::read::{self, Document, Source, Unreadable};
use crate::report::diagnostic::Diagnostic;
use crate::report::location::Nowhere;
use crate::report::{Contents, Report};
use crate::rewrite::Edits;

impl Checker {
    /// The model, which is MLIR text, rewritten so that it passes the checker's target, or without
    /// one its own, or everything in TOSA 1.0. It computes the same, and only the text that must
    /// change does.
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
        let text = model.as_ref();
        let default = self.downgrade_target().map_err(|problem| {
            self.unreadable(Unreadable(Diagnostic::unreadable(None, problem), Box::new(Nowhere)))
        })?;
        let read = || {
            read::read_for_editing(self.tables, Source::whole(text))
                .map_err(|unreadable| self.unreadable(*unreadable))
        };
        let (document, mentions) = read()?;
        let own = self.targets_of(&document.graph).map_err(|diagnostic| {
            self.unreadable(Unreadable(*diagnostic, read::mlir::locator(text)))
        })?;
        // A later target of the model's own is lowered, and widened only if that will not do.
        let lowered = |own: &Validator| {
            self.tables.target(VersionId::FIRST, own.target.named, own.target.level)
        };
        let targets = |later: &dyn Fn(&Validator) -> Target| Targets {
            default: self.validator(default),
            declared: Vec::from_iter(own.declared.iter().map(|own| match own.target.version {
                VersionId::FIRST => *own,
                _ => self.validator(later(own)),
            })),
        };
        let has_later = own.declared.iter().any(|own| own.target.version > VersionId::FIRST);
        let edits = match self.edits_for(&targets(&lowered), text, document, mentions) {
            Err(_) if has_later => {
                // An attempt adds to the graph, so a second one reads the text afresh.
                let (document, mentions) = read()?;
                self.edits_for(&targets(&|_| default), text, document, mentions)
            }
            outcome => outcome,
        }?;
        self.rewritten(text, edits, |graph| {
            let targets = match self.targets_of(graph) {
                Ok(own) => Targets { default: self.validator(default), ..own },
                Err(diagnostic) => return Some(diagnostic.message),
            };
            let mut findings = Findings::new(graph, false);
            check::run(graph, &targets, &mut findings);
            let first = findings.diagnostics.errors().chain(graph.defects().errors()).next();
            first.map(|diagnostic| diagnostic.message.clone())
        })
    }

    fn edits_for<'a>(
        &self,
        targets: &Targets,
        text: &'a [u8],
        Document { graph, mut locator }: Document<'a>,
        mut mentions: Mentions<'a>,
    ) -> Result<Edits, Report> {
        let (operators, target) =
            (graph.operator_count(), Some(self.text_of_all(&targets.in_use(&graph))));
        let mut graph = Builder::resume(graph);
        let (fates, mut diagnostics) = plan::decide(&mut graph, &mut mentions, targets);
        diagnostics.extend(graph.defects().iter());
        if diagnostics.iter().any(Diagnostic::is_error) {
            let contents = Contents { target, operators, ..self.contents() };
            return Err(Report::new(contents, diagnostics, &mut *locator));
        }
        let mut edits = respell::edits(text, &graph, &mentions, &fates);
        later_version::restate_targets(&mut edits, text, &graph, targets);
        Ok(edits)
    }

    /// The error says what is wrong with the checker's own target.
    pub(crate) fn downgrade_target(&self) -> Result<Target, String> {
        match self.own_target() {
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
