//! What checking a model comes to.

mod causes;
pub(crate) mod diagnostic;
mod finding;
mod foreign;
mod list;
pub(crate) mod location;
mod parts;
mod placement;
#[cfg(feature = "render")]
pub(crate) mod render;
#[cfg(feature = "serde")]
mod serialize;

use std::fmt;

#[cfg(feature = "render")]
pub(crate) use causes::Cause;
pub use finding::{Finding, Missing};
pub(crate) use foreign::Foreign;
pub(crate) use list::List;
pub use placement::{CpuOperation, Memory, Placement, Ram};
use tosa_tables::text::counted;
use tosa_tables::{Kind, Tables};

use self::diagnostic::{Diagnostic, Diagnostics, Severity};
use self::location::Locate;

/// Whether a model fits its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// It fits, as far as can be told without running it.
    Pass,
    /// It has at least one finding.
    Fail,
    /// It could not be read, or holds no TOSA operation. A finding says why.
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

/// The outcome for one model, or for a file of several [parts](Self::parts). As an error it
/// displays its first finding.
///
/// ```
/// use tosa_compliance::{Checker, Verdict};
///
/// let report = Checker::new().validate("module {}");
/// assert_eq!(report.verdict(), Verdict::Unreadable);
/// assert_eq!(report.to_string(), "there is no TOSA operation in this file");
/// ```
#[derive(Clone)]
pub struct Report(pub(crate) Box<Contents>);

#[derive(Clone, Default)]
pub(crate) struct Contents {
    /// They name what a target lacks.
    pub tables: Option<&'static Tables>,
    pub is_strict: bool,
    pub is_unreadable: bool,
    pub target: Option<String>,
    pub operators: usize,
    pub foreign: Vec<Foreign>,
    pub findings: List,
    pub warnings: List,
    pub skipped_count: usize,
    pub skipped: List,
    pub passes_with: Option<String>,
    /// How to give locations to a model that fails and has none.
    pub advice: Option<&'static str>,
    /// Of a delegate that Vela has compiled.
    pub compiled_for: Option<&'static str>,
    pub memory: Option<Memory>,
    /// Of the methods that go with this part.
    pub placements: Vec<Placement>,
    pub part: Option<String>,
    pub parts: Vec<Report>,
}

impl Report {
    /// Places the diagnostics in their file, and sorts them by that.
    pub(crate) fn new(
        mut contents: Contents,
        diagnostics: impl Into<Diagnostics>,
        locator: &mut dyn Locate,
    ) -> Self {
        let mut diagnostics: Diagnostics = diagnostics.into();
        contents.foreign = foreign::tally(contents.foreign);
        if contents.is_strict {
            let objections = strict_objections(&contents.foreign, &diagnostics);
            // No other target would mend these.
            contents.passes_with.take_if(|_| !objections.is_empty());
            diagnostics.extend(objections);
        }
        let mut lists = diagnostics.into_lists();
        if let Some(other) = &contents.passes_with {
            for diagnostic in
                lists[0].distinct.iter_mut().filter(|diagnostic| diagnostic.kind == Kind::Device)
            {
                let remedy = diagnostic.help.take().map(|help| help + "; or ").unwrap_or_default();
                diagnostic.help = Some(format!("{remedy}use {other}, which takes the whole model"));
            }
        }
        [contents.findings, contents.warnings, contents.skipped] =
            lists.map(|diagnostics| List::new(diagnostics, locator));
        if !contents.is_unreadable && !contents.findings.kept.is_empty() {
            contents.advice = locator.advice();
        }
        Self(Box::new(contents))
    }

    pub(crate) fn unreadable(diagnostic: Diagnostic, locator: &mut dyn Locate) -> Self {
        Self::new(
            Contents { is_unreadable: true, ..Contents::default() },
            vec![diagnostic],
            locator,
        )
    }

    /// Whether the model fits.
    pub fn verdict(&self) -> Verdict {
        match (self.0.is_unreadable, self.findings().is_empty()) {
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

    /// The operations of other dialects, which were not judged: each name and its count, the
    /// most frequent first. Those that only hold, name or retype values are left out.
    pub fn foreign(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.0.foreign.iter().map(|foreign| (&*foreign.name, foreign.count))
    }

    /// Every fault, in the order of the file, short of the [unlisted](Self::unlisted_count).
    pub fn findings(&self) -> &[Finding] {
        &self.0.findings.kept
    }

    /// How many findings and warnings were only counted. A report lists a million of each, or
    /// fewer if their different messages take 16 MiB.
    pub fn unlisted_count(&self) -> usize {
        self.0.findings.unlisted + self.0.warnings.unlisted
    }

    /// What is worth knowing and does not fail the model, such as the use of a legacy row.
    pub fn warnings(&self) -> &[Finding] {
        &self.0.warnings.kept
    }

    /// How many checks needed a value that is unknown until the model runs.
    pub fn skipped_count(&self) -> usize {
        self.0.skipped_count
    }

    /// Those checks, if [`Checker::list_skipped`](crate::Checker::list_skipped) asked for them.
    pub fn skipped(&self) -> &[Finding] {
        &self.0.skipped.kept
    }

    /// For a model that fails, the nearest target that it passes, if there is one.
    pub fn passes_with(&self) -> Option<&str> {
        self.0.passes_with.as_deref()
    }
}

/// What fails a model only under [`Checker::strict`](crate::Checker::strict).
fn strict_objections(foreign: &[Foreign], diagnostics: &Diagnostics) -> Vec<Diagnostic> {
    let warnings = diagnostics.count_of(Severity::Warning);
    let warned = (warnings > 0).then(|| {
        let message = format!("the model has {}", counted(warnings, "warning"));
        Diagnostic::of_model(Kind::Structure, "strict-warning", message)
            .help("--strict allows none")
    });
    foreign.iter().map(Foreign::objection).chain(warned).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = self.models().iter().find_map(|model| Some((model, model.findings().first()?)));
        let Some((model, first)) = first else { return f.write_str("the model passes") };
        model.part().map_or(Ok(()), |part| write!(f, "{part}: "))?;
        match self.0.findings.count() - 1 {
            0 => first.fmt(f),
            more => write!(f, "{first} (and {more} more)"),
        }
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report")
            .field("verdict", &self.verdict())
            .field("target", &self.target())
            .field("operators", &self.operators())
            .field("findings", &self.findings())
            .field("warnings", &self.warnings())
            .finish_non_exhaustive()
    }
}

impl std::error::Error for Report {}
