//! Checks a container: each part by itself, then each method, and for `requires` all together.

mod compiled;
mod placement;
mod reasons;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::Range;

pub use compiled::not_compiled;
use placement::Calls;

use crate::graph::{Builder, Graph};
use crate::read::container::method::Method;
use crate::read::container::{Container, Model};
use crate::read::{Document, Read, Unreadable};
use crate::report::Foreign;
use crate::report::diagnostic::Diagnostic;
use crate::{Checker, Report, Verdict, check, limits};

/// Trying one target on every part costs a whole check, so only the first few are tried.
const MOST_TARGETS_TRIED: usize = 4;

impl Checker {
    pub(crate) fn validate_container(&self, container: Read<'_, Container<'_>>) -> Report {
        match container {
            Ok(container) => self.validate_parts(&container),
            Err(unreadable) => self.unreadable(*unreadable),
        }
    }

    fn validate_parts(&self, Container { parts, models, methods }: &Container<'_>) -> Report {
        // A model is judged once, however many parts share it.
        let mut judged = self.validate_models(models);
        let (mut is_used, mut repeated) = (vec![false; models.len()], 0);
        let mut reports = Vec::from_iter(parts.iter().map(|part| {
            if std::mem::replace(&mut is_used[part.model], true) {
                repeated += judged[part.model].entry_count();
                if repeated > limits::REPEATED_FINDINGS {
                    judged[part.model].abridge();
                }
            }
            let mut report = judged[part.model].clone();
            let objections = part.foreign.iter().filter(|_| self.is_strict).map(Foreign::objection);
            report.add_beside(part.foreign.clone(), objections.collect());
            report
        }));
        self.place_methods(methods, &mut reports);
        let whole = Report::from_parts(parts.iter().map(|part| &part.name).zip(reports));
        let has_program = models.iter().any(|model| model.compiled().is_some());
        if whole.operators() == 0 && !has_program && whole.verdict() != Verdict::Unreadable {
            let message = "no graph of this file has a TOSA operation";
            return self.refusal(Diagnostic::unreadable(None, message));
        }
        whole
    }

    /// A report names another target only if every model passes it, since `--target` holds for all.
    fn validate_models(&self, models: &[Model<'_>]) -> Vec<Report> {
        let shares = self.share_inputs(models);
        let judge = |checker: &Self, index: usize| {
            checker.with_share(&shares[index]).validate_model(&models[index])
        };
        let mut reports = Vec::from_iter((0..models.len()).map(|index| judge(self, index)));
        let named = reports.iter().filter(|_| models.len() > 1).filter_map(Report::passes_with);
        let named = BTreeSet::from_iter(named.map(str::to_owned));
        let silent = Self { names_other_target: false, ..self.clone() };
        for (rank, name) in named.iter().enumerate() {
            let all_pass = |other: Self| {
                (0..models.len()).all(|index| judge(&other, index).verdict() == Verdict::Pass)
            };
            if rank >= MOST_TARGETS_TRIED || !silent.clone().target(name).is_ok_and(all_pass) {
                for (index, report) in reports.iter_mut().enumerate() {
                    if report.passes_with() == Some(name) {
                        *report = judge(&silent, index);
                    }
                }
            }
        }
        reports
    }

    /// Gives the first part of each method the method's placement, and what follows from it.
    fn place_methods(&self, methods: &[(Method, Range<usize>)], reports: &mut [Report]) {
        let is_compiled = reports.iter().all(|report| report.memory().is_some());
        let mut room = limits::LISTED_CALLS;
        let mut additions = vec![(Vec::new(), Vec::new()); reports.len()];
        // ExecuTorch stores a constant, such as an input's scale, as a method that calls nothing.
        let running =
            methods.iter().filter(|(it, parts)| !it.calls.is_empty() || !parts.is_empty());
        for (method, parts) in running {
            let first = if parts.is_empty() { 0 } else { parts.start };
            let target = reports[first].compiled_for().or(reports[first].target());
            let target = target.and_then(|text| self.tables.parse_target(text).ok());
            let device = target.filter(|target| self.tables.device_of(target).is_some());

            let calls = Calls::new(self.tables, method);
            let mut placement = calls.placement(device, &mut room);
            let delegates = reports[parts.clone()].iter().filter_map(Report::memory);
            placement.ram = is_compiled.then(|| compiled::ram(delegates, method.planned));

            let ((foreign, findings), kernels) = (&mut additions[first], calls.foreign());
            findings.extend(kernels.iter().filter(|_| self.is_strict).map(placement::objection));
            foreign.extend(kernels);
            if let Some((ram, budget)) = placement.ram.zip(self.max_ram) {
                findings.extend(compiled::over_budget(&placement.method, ram, budget));
            }
            reports[first].0.placements.push(placement);
        }
        for (report, (foreign, findings)) in reports.iter_mut().zip(additions) {
            report.add_beside(foreign, findings);
        }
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
        if let Some(program) = model.compiled() {
            return match self.inputs.iter().find_map(|input| input.refusal_if_compiled()) {
                Some(refusal) => self.refusal(refusal),
                None => compiled::report(self, program),
            };
        }
        let document = match model.read(self.tables) {
            Ok(document) => document,
            Err(unreadable) => return self.unreadable(*unreadable),
        };
        let Some(spec) = model.tosa_spec.filter(|_| self.own_target().is_none()) else {
            return self.validate_document(document, model.source());
        };
        match self.clone().target(String::from_utf8_lossy(spec)) {
            Ok(checker) => checker.validate_document(document, model.source()),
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
        let mut checker = Self { max_ram: None, ..self.clone() };
        // A compiled program passes only what it was compiled for.
        if let Some(program) = container.models.iter().find_map(Model::compiled) {
            checker.target = compiled::targets(self.tables, program).next().map(|(it, _)| it);
            let report = checker.validate_parts(&container);
            return match report.target().filter(|_| report.verdict() == Verdict::Pass) {
                Some(target) => Ok(vec![target.to_owned()]),
                None => Err(report),
            };
        }
        let shares = self.share_inputs(&container.models);
        // Only one model is in memory at a time, since each may take many times its size.
        let (is_whole, has_operation) = (Cell::new(true), Cell::new(false));
        let graphs = |visit: &mut dyn FnMut(&Graph<'_>)| {
            for (model, share) in container.models.iter().zip(&shares) {
                let read =
                    model.read(self.tables).and_then(|it| self.with_share(share).with_inputs(it));
                let Ok(Document { graph, .. }) = read else { return is_whole.set(false) };
                has_operation.set(has_operation.get() || graph.operator_count() > 0);
                visit(&graph);
            }
        };
        let mut targets = check::least_targets(self.tables, &graphs, self.allow_legacy_rows);
        targets.retain(|_| is_whole.get() && has_operation.get());
        checker.target = Some(targets.first().copied().unwrap_or(self.most_lenient().target));
        let report =
            (targets.is_empty() || self.is_strict).then(|| checker.validate_parts(&container));
        match report.filter(|report| targets.is_empty() || report.verdict() != Verdict::Pass) {
            Some(report) => Err(report),
            None => Ok(targets.into_iter().map(|target| self.text_of(target)).collect()),
        }
    }
}
