//! One model's way from its file to another: reading, rewriting, writing, and reading back.

use std::io::{self, Write};

use tosa_tables::tables::{Target, VersionId};
use tosa_tables::validate::Validator;

use super::change::Change;
use super::engine::{self, Outcome};
use super::input::Input;
use super::text::{Editor, Original};
use super::workspace::Workspace;
use super::{ModelFormat, infer, wildcards};
use crate::check::{self, Targets};
use crate::read::{self, Document, Source, Unreadable};
use crate::report::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::report::location::Locate;
use crate::report::{Contents, Report};
use crate::{Checker, write};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// To refine shapes, whatever the target.
    Infer,
    Fix,
    /// The same as `Fix`, for the first version.
    Downgrade,
}

#[derive(Clone, Copy)]
pub struct Job<'c> {
    pub checker: &'c Checker,
    pub goal: Goal,
    pub format: ModelFormat,
}

pub enum Failure {
    Model(Report),
    Io(io::Error),
}

impl From<Report> for Failure {
    fn from(report: Report) -> Self {
        Self::Model(report)
    }
}

/// A model that has been written, and is not yet known to be right.
#[must_use]
pub struct Written {
    checker: Checker,
    /// What it must pass, where it declares nothing else. Without one, it must only make sense.
    target: Option<Validator>,
    changes: Vec<Change>,
}

impl Job<'_> {
    /// After a failure, what has gone to `out` must be discarded.
    pub fn write(self, file: &[u8], out: &mut impl Write) -> Result<Written, Failure> {
        let Self { checker, goal, .. } = self;
        let (checker, file) = Input::open(checker, file)?;
        let job = Job { checker: &checker, ..self };
        let first = match goal {
            Goal::Downgrade => {
                Some(checker.first_version_target().map_err(|it| checker.refusal(*it))?)
            }
            Goal::Infer | Goal::Fix => None,
        };
        // A later target of the model's own is lowered, and widened only if that will not do.
        let lowered = |own: Target| checker.tables.target(VersionId::FIRST, own.named, own.level);
        let mut has_later = false;
        let outcome = job.write_for(&file, out, first, &mut |own| {
            has_later = true;
            lowered(own)
        });
        match (outcome, first) {
            (Err(Failure::Model(report)), Some(first)) if has_later && !report.0.is_unreadable => {
                job.write_for(&file, out, Some(first), &mut |_| first)
            }
            (outcome, _) => outcome,
        }
    }

    /// With a `first` target, `lower` gives what stands for each later one that the model declares.
    fn write_for(
        self,
        file: &Input<'_>,
        out: &mut impl Write,
        first: Option<Target>,
        lower: &mut dyn FnMut(Target) -> Target,
    ) -> Result<Written, Failure> {
        let Self { checker, goal, format } = self;
        let unreadable = |refusal: Box<Unreadable<'_>>| checker.unreadable(*refusal);
        let (Document { graph, mut locator }, mentions) =
            file.read(checker.tables, format).map_err(unreadable)?;
        let refuse = |diagnostic: Box<Diagnostic>, locator: &mut dyn Locate| {
            checker.with_own_target(Report::unreadable(*diagnostic, locator))
        };
        let mut targets = match goal {
            Goal::Infer => checker.most_lenient().into(),
            _ => checker.targets_of(&graph).map_err(|it| refuse(it, &mut *locator))?,
        };
        if let Some(first) = first {
            targets.default.target = first;
            let later =
                targets.declared.iter_mut().filter(|own| own.target.version > first.version);
            later.for_each(|own| own.target = lower(own.target));
        }
        let (operators, in_use) = (graph.operator_count(), targets.in_use(&graph));
        let is_edited = mentions.is_some();
        let original = mentions.as_ref().map(|it| Original::of(&graph, it));

        let mut work = Workspace::new(graph, mentions.as_ref(), file.file.len());
        work.keeps_spellings(mentions.as_ref());
        let outcome = self.rewrite(&mut work, &targets, is_edited);
        let Outcome { applied, obstacles } = outcome.map_err(|it| refuse(it, &mut *locator))?;
        if obstacles.has_errors() {
            let obstacles = infer::without_effects(&work.graph, obstacles);
            let target = (goal != Goal::Infer).then(|| checker.text_of_all(&in_use));
            let contents = Contents { target, operators, is_strict: false, ..checker.contents() };
            return Err(Report::new(contents, obstacles, &mut *locator).into());
        }

        let written = match (mentions.zip(original), format) {
            (Some((mentions, original)), _) => {
                Editor::new(file.file, &work, mentions, &original).write(&targets, goal, out)
            }
            (None, ModelFormat::Mlir) => write::mlir::write(&work.graph, &mut *locator, out),
            (None, ModelFormat::Tosa) => {
                let version =
                    in_use.iter().map(|target| target.version).max().unwrap_or(VersionId::FIRST);
                write::flatbuffer::write(&work.graph, &mut *locator, version, out)
            }
        };
        written.map_err(|error| match error {
            write::Error::Refused(diagnostic) => refuse(diagnostic, &mut *locator).into(),
            write::Error::Io(error) => Failure::Io(error),
        })?;
        // A model that is written whole no longer declares its target.
        let target = if is_edited || in_use.len() > 1 {
            targets.default
        } else {
            checker.validator(in_use[0])
        };
        Ok(Written {
            checker: checker.clone(),
            target: (goal != Goal::Infer).then_some(target),
            changes: Change::list(applied, &mut *locator),
        })
    }

    /// The error refuses the shape of an input. Text of which nothing can be said is left as it is.
    pub fn rewrite(
        self,
        work: &mut Workspace<'_>,
        targets: &Targets,
        is_edited: bool,
    ) -> Result<Outcome, Box<Diagnostic>> {
        let Self { checker, goal, .. } = self;
        work.drop_upgrade_leftovers();
        let is_refined = goal == Goal::Infer || !is_edited || !checker.inputs.is_empty();
        let mut found = if is_refined { Diagnostics::default() } else { work.check(targets) };
        if is_refined || found.has_errors() || found.count_of(Severity::Warning) > 0 {
            infer::refine(&mut work.graph, &checker.inputs)?;
            found = work.check(targets);
        }
        let resolved = wildcards::resolve(work, &found);
        if !resolved.is_empty() {
            found = work.check(targets);
        }
        let mut outcome = match goal {
            Goal::Infer => {
                // What the graph does not hold would be lost from a model that is written whole.
                let lost = Some(work.defects()).filter(|it| !is_edited && it.has_errors());
                let obstacles = lost.unwrap_or_else(|| infer::contradictions(&found));
                Outcome { applied: Vec::new(), obstacles }
            }
            Goal::Fix | Goal::Downgrade => {
                let outcome = engine::run(work, targets, found.clone(), checker.may_narrow);
                // With every TOSA operation taken out, what is left is no model.
                let is_empty = work.graph.schedule().is_empty() && !outcome.obstacles.has_errors();
                if is_empty { Outcome { applied: Vec::new(), obstacles: found } } else { outcome }
            }
        };
        outcome.applied.extend(resolved);
        Ok(outcome)
    }
}

impl Written {
    /// Reads the model back from `bytes`. Returns what was done to it.
    pub fn check(self, bytes: &[u8]) -> Result<Vec<Change>, Report> {
        let Some(problem) = self.problem(bytes) else { return Ok(self.changes) };
        let message =
            format!("the rewritten model fails its own check, so it is not written: {problem}");
        Err(self.checker.refusal(Diagnostic::unreadable(None, message)))
    }

    fn problem(&self, bytes: &[u8]) -> Option<String> {
        let graph = match read::read(self.checker.tables, Source::whole(bytes)) {
            Ok(document) => document.graph,
            Err(unreadable) => return Some(unreadable.0.message),
        };
        let all = |targets: &Targets| {
            let mut found = check::operations(&graph, targets).0;
            found.append(graph.defects().clone());
            found
        };
        let found = match self.target.map(|default| (default, self.checker.targets_of(&graph))) {
            Some((default, Ok(own))) => all(&Targets { default, ..own }),
            Some((_, Err(diagnostic))) => return Some(diagnostic.message),
            None => infer::contradictions(&all(&self.checker.most_lenient().into())),
        };
        found.errors().next().map(|diagnostic| diagnostic.message.clone())
    }
}

impl Checker {
    /// The target of `downgrade`, where the model declares none.
    pub(crate) fn first_version_target(&self) -> Result<Target, Box<Diagnostic>> {
        let (tables, first) = (self.tables, VersionId::FIRST);
        let target = self.own_target().unwrap_or(tables.everything(first));
        let (wanted, given) = (tables[first].name, tables[target.version].name);
        let message =
            format!("a model is downgraded to TOSA {wanted}, but the target is of {given}");
        let help = "name the version too; a target without one is of the newest";
        let refusal = || Box::new(Diagnostic::unreadable(None, message).help(help));
        if target.version == first { Ok(target) } else { Err(refusal()) }
    }
}
