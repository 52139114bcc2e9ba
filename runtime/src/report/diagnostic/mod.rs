//! A finding before it is placed in its file.

mod collector;

pub use collector::{Diagnostics, Gathered};
use tosa_tables::Kind;
pub use tosa_tables::validate::Severity;
use tosa_tables::validate::{Cause, Check};

/// Where something stands in its file. Only the reader knows what the numbers mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub kind: Kind,
    pub check: Check,
    /// Empty if it is about no one operation.
    pub op: String,
    pub site: Option<Site>,
    /// For a constant, the operation that uses it, whose layer is the one to report.
    pub user: Option<Site>,
    pub message: String,
    pub help: Option<String>,
    pub cause: Cause<Box<str>>,
}

impl Diagnostic {
    /// `message` speaks of the operation, whose name is put before it.
    pub fn new(kind: Kind, rule: impl Into<Check>, op: &str, site: Site, message: String) -> Self {
        let message = if op.is_empty() { message } else { format!("{op}: {message}") };
        Self {
            kind,
            check: rule.into(),
            op: op.to_owned(),
            ..Self::unreadable(Some(site), message)
        }
    }

    pub fn structure(rule: impl Into<Check>, op: &str, site: Site, message: String) -> Self {
        Self::new(Kind::Structure, rule, op, site, message)
    }

    /// A finding about the whole model, which has no place in its file.
    pub fn of_model(kind: Kind, rule: impl Into<Check>, message: String) -> Self {
        Self { kind, check: rule.into(), ..Self::unreadable(None, message) }
    }

    pub fn unreadable(site: Option<Site>, message: impl Into<String>) -> Self {
        let (kind, check, message) = (Kind::Syntax, Check::Rule("unreadable"), message.into());
        Self {
            severity: Severity::Error,
            kind,
            check,
            op: String::new(),
            site,
            user: None,
            message,
            help: None,
            cause: Cause::Own,
        }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.help_if(Some(help.into()))
    }

    pub fn help_if(self, help: Option<String>) -> Self {
        Self { help, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether it says only that the operation's element types have no row.
    pub fn is_about_types(&self) -> bool {
        self.check == Check::Types || matches!(self.cause, Cause::ForeignType(_))
    }

    /// Whether it is about how the file spells the model, so that writing the graph cures it.
    pub fn is_cured_by_writing(&self) -> bool {
        self.check == Check::Rule("older-form")
    }

    pub fn warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }
}
