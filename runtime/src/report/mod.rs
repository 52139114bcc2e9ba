//! What checking a model comes to.

mod finding;

use std::fmt;

pub use finding::Finding;
#[cfg(feature = "cli")]
pub(crate) use finding::make_printable;

use crate::draft::{Draft, Severity};
use crate::location::Locate;

/// Whether a model fits its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// It fits, as far as can be told without running it.
    Pass,
    /// It has at least one finding.
    Fail,
    /// It could not be read, or holds no TOSA operation. The one finding says why.
    Unreadable,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Unreadable => "unreadable",
        })
    }
}

/// The outcome for one model. As an error it displays its first finding.
///
/// ```
/// use tosa_compliance::{Checker, Verdict};
///
/// let report = Checker::new().validate("module {}");
/// assert_eq!(report.verdict(), Verdict::Unreadable);
/// assert_eq!(report.to_string(), "there is no TOSA operation in this file");
/// ```
#[derive(Clone, Debug)]
pub struct Report(pub(crate) Box<Contents>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Contents {
    pub is_unreadable: bool,
    pub target: Option<String>,
    pub operators: usize,
    pub findings: Vec<Finding>,
    pub warnings: Vec<Finding>,
    pub skipped_count: usize,
    pub skipped: Vec<Finding>,
    pub passes_with: Option<String>,
}

impl Report {
    /// Places the drafts in their file, and sorts them by that.
    pub(crate) fn new(
        mut contents: Contents,
        mut drafts: Vec<Draft>,
        locator: &mut dyn Locate,
    ) -> Self {
        drafts.sort_by_key(|draft| draft.site.map(|site| site.start));
        for draft in drafts {
            let list = match draft.severity {
                Severity::Error => &mut contents.findings,
                Severity::Warning => &mut contents.warnings,
                Severity::Skipped => &mut contents.skipped,
            };
            let location = draft.site.map(|site| locator.locate(site)).unwrap_or_default();
            list.push(Finding::new(draft, location));
        }
        Self(Box::new(contents))
    }

    pub(crate) fn unreadable(draft: Draft, locator: &mut dyn Locate) -> Self {
        Self::new(Contents { is_unreadable: true, ..Contents::default() }, vec![draft], locator)
    }

    /// Whether the model fits.
    pub fn verdict(&self) -> Verdict {
        match (self.0.is_unreadable, self.0.findings.is_empty()) {
            (true, _) => Verdict::Unreadable,
            (false, true) => Verdict::Pass,
            (false, false) => Verdict::Fail,
        }
    }

    /// The target that was used. An unreadable model has one only if the checker does.
    pub fn target(&self) -> Option<&str> {
        self.0.target.as_deref()
    }

    /// How many TOSA operations were checked, constants included.
    pub fn operators(&self) -> usize {
        self.0.operators
    }

    /// Every fault, in the order of the file.
    pub fn findings(&self) -> &[Finding] {
        &self.0.findings
    }

    /// What is worth knowing and does not fail the model, such as the use of a legacy row.
    pub fn warnings(&self) -> &[Finding] {
        &self.0.warnings
    }

    /// How many checks needed a value that is unknown until the model runs.
    pub fn skipped_count(&self) -> usize {
        self.0.skipped_count
    }

    /// Those checks, if [`Checker::list_skipped`](crate::Checker::list_skipped) asked for them.
    pub fn skipped(&self) -> &[Finding] {
        &self.0.skipped
    }

    /// For a model that fails, the nearest target that it passes, if there is one.
    pub fn passes_with(&self) -> Option<&str> {
        self.0.passes_with.as_deref()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.findings() {
            [] => f.write_str("the model passes"),
            [only] => only.fmt(f),
            [first, rest @ ..] => write!(f, "{first} (and {} more)", rest.len()),
        }
    }
}

impl std::error::Error for Report {}
