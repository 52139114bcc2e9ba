//! Checking a container: each part by itself, and `requires` for all of them together.

use crate::graph::Builder;
use crate::read::container::{Container, Model};
use crate::read::{Document, Read, Unreadable};
use crate::report::diagnostic::Diagnostic;
use crate::report::location::Nowhere;
use crate::{Checker, Report, Verdict, check, limits};

impl Checker {
    pub(crate) fn validate_container(&self, container: Read<'_, Container<'_>>) -> Report {
        let Container { parts, models } = match container {
            Ok(container) => container,
            Err(unreadable) => return self.unreadable(*unreadable),
        };
        // A model is judged once, however many parts share it.
        let mut reports: Vec<Option<Report>> = vec![None; models.len()];
        let (shares, mut repeated) = (self.share_inputs(&models), 0);
        let whole = Report::from_parts(parts.into_iter().map(|part| {
            let known = &mut reports[part.model];
            if let Some(report) = known {
                repeated += report.entry_count();
                if repeated > limits::REPEATED_FINDINGS {
                    report.abridge();
                }
            }
            let judge = || self.with_share(&shares[part.model]).validate_model(&models[part.model]);
            let mut report = known.get_or_insert_with(judge).clone();
            report.add_foreign(part.foreign);
            (part.name, report)
        }));
        if whole.operators() == 0 && whole.verdict() != Verdict::Unreadable {
            let diagnostic =
                Diagnostic::unreadable(None, "no graph of this file has a TOSA operation");
            return self.unreadable(Unreadable(diagnostic, Box::new(Nowhere)));
        }
        whole
    }

    /// For each model, which of the checker's input shapes are meant for it: those that fit it, and
    /// those that fit no model, so that it says why.
    fn share_inputs(&self, models: &[Model<'_>]) -> Vec<Vec<bool>> {
        let fitting = |model: &Model<'_>| {
            let document =
                (!self.inputs.is_empty()).then(|| model.read(self.tables).ok()).flatten();
            let graph = document.map(|it| it.graph).filter(|graph| graph.operator_count() > 0);
            let mut builder = graph.map(Builder::resume);
            let inputs = self.inputs.iter();
            inputs.map(|input| builder.as_mut().is_some_and(|it| input.apply(it).is_ok())).collect()
        };
        let mut shares: Vec<Vec<bool>> = models.iter().map(fitting).collect();
        for input in 0..self.inputs.len() {
            if !shares.iter().any(|share| share[input]) {
                shares.iter_mut().for_each(|share| share[input] = true);
            }
        }
        shares
    }

    fn with_share(&self, share: &[bool]) -> Self {
        let (mut checker, mut share) = (self.clone(), share.iter());
        checker.inputs.retain(|_| share.next() == Some(&true));
        checker
    }

    /// The checker's own target overrides the one that the model was exported for.
    fn validate_model(&self, model: &Model<'_>) -> Report {
        let document = match model.read(self.tables) {
            Ok(document) => document,
            Err(unreadable) => return self.unreadable(*unreadable),
        };
        let Some(spec) = model.tosa_spec.filter(|_| self.own_target().is_none()) else {
            return self.validate_document(document);
        };
        match self.clone().target(String::from_utf8_lossy(spec)) {
            Ok(checker) => checker.validate_document(document),
            Err(error) => {
                let diagnostic = Diagnostic::unreadable(None, format!("in tosa_spec: {error}"))
                    .help("pass --target, which overrides the delegate's own");
                self.unreadable(Unreadable(diagnostic, document.locator))
            }
        }
    }

    pub(crate) fn requires_container(
        &self,
        container: Read<'_, Container<'_>>,
    ) -> Result<Vec<String>, Report> {
        let container = container.map_err(|unreadable| self.unreadable(*unreadable))?;
        let shares = self.share_inputs(&container.models);
        let documents = container.models.iter().zip(shares).map(|(model, share)| {
            self.with_share(&share).with_inputs(model.read(self.tables).ok()?).ok()
        });
        let documents: Vec<Document<'_>> = documents.collect::<Option<_>>().unwrap_or_default();
        let graphs = Vec::from_iter(documents.iter().map(|document| &document.graph));
        if graphs.iter().any(|graph| graph.operator_count() > 0)
            && let targets @ [_, ..] = &check::least_targets(&graphs, self.allow_legacy_rows)[..]
        {
            return Ok(targets.iter().map(|target| self.text_of(*target)).collect());
        }
        drop(documents);
        let mut checker = self.clone();
        checker.target = Some(self.most_lenient().target);
        Err(checker.validate_container(Ok(container)))
    }
}
