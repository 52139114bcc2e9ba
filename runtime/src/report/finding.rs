//! One thing that is wrong with a model, and where.

use std::fmt;
use std::sync::Arc;

use tosa_tables::Kind;
use tosa_tables::validate::{Cause, Check};

use crate::printable::make_printable;
use crate::report::diagnostic::Diagnostic;
use crate::report::location::{Origin, SourceLine};

/// One fault of a model, one warning, or one check that was skipped.
///
/// ```
/// let model = "func.func @main(%x: tensor<2x3xi8>) {
///   %y = tosa.reverse %x axis(2) : (tensor<2x3xi8>) -> tensor<2x3xi8> loc(\"flip\")
///   return
/// }";
/// let report = tosa_compliance::Checker::new().validate(model);
/// let finding = &report.findings()[0];
/// assert_eq!(finding.op(), Some("reverse"));
/// assert_eq!(finding.rule(), "axis-range");
/// assert_eq!(finding.layer(), Some("flip"));
/// assert_eq!(finding.to_string(), "2:8: reverse: axis is 2, but input1 has rank 2");
/// ```
#[derive(Clone, Debug)]
pub struct Finding {
    // A model may have a million findings, so each is small and shares all that it can.
    pub(super) fault: Arc<Fault>,
    pub(super) position: Position,
    pub(super) names: Option<Arc<Names>>,
}

/// What is wrong, apart from where.
#[derive(Debug)]
pub(super) struct Fault {
    pub kind: Kind,
    pub check: Check,
    op: String,
    pub message: String,
    help: Option<String>,
    pub cause: Cause<Box<str>>,
    missing: Option<Missing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Position {
    Unknown,
    Text { line: usize, column: usize },
    Operator(usize),
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Names {
    pub origin: Origin,
    pub block: Option<Arc<str>>,
    pub tensor: Option<Arc<str>>,
}

/// The least that a target must gain for an operation to pass.
///
/// ```
/// let model = "func.func @main(%x: tensor<4xbf16>) {
///   %y = tosa.exp %x : (tensor<4xbf16>) -> tensor<4xbf16>
///   return
/// }";
/// let report = tosa_compliance::Checker::new().target("1.0,pro_int")?.validate(model);
/// let missing = report.findings()[0].missing().unwrap();
/// assert_eq!(missing.version(), None);
/// assert_eq!(missing.profiles(), ["pro_fp"]);
/// assert_eq!(missing.extensions(), ["bf16"]);
/// # Ok::<(), tosa_compliance::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Missing {
    version: Option<&'static str>,
    profiles: Vec<&'static str>,
    extensions: Vec<&'static str>,
}

impl Missing {
    /// The version, if the target's is too old.
    pub fn version(&self) -> Option<&str> {
        self.version
    }

    /// The profiles to add.
    pub fn profiles(&self) -> &[&str] {
        &self.profiles
    }

    /// The extensions to add.
    pub fn extensions(&self) -> &[&str] {
        &self.extensions
    }
}

impl Fault {
    pub fn new(diagnostic: Diagnostic) -> Self {
        let Diagnostic { kind, check, mut op, mut message, mut help, cause, .. } = diagnostic;
        help.iter_mut().chain([&mut message, &mut op]).for_each(make_printable);
        let missing = cause.missing().map(|missing| Missing {
            version: missing.version(),
            profiles: missing.profiles().collect(),
            extensions: missing.extensions().collect(),
        });
        Self { kind, check, op, message, help, cause, missing }
    }
}

impl Finding {
    /// What sort of fault it is.
    pub fn kind(&self) -> Kind {
        self.fault.kind
    }

    /// The id of the check, such as `types`, `shape-of-output` or a rule's id in the specification.
    pub fn rule(&self) -> String {
        self.fault.check.to_string()
    }

    /// The operator, without `tosa.`.
    pub fn op(&self) -> Option<&str> {
        Some(&*self.fault.op).filter(|op| !op.is_empty())
    }

    /// What is wrong. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.fault.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.fault.help.as_deref()
    }

    /// What the target lacks, if a later version, a profile or an extension would mend the fault.
    pub fn missing(&self) -> Option<&Missing> {
        self.fault.missing.as_ref()
    }

    /// In MLIR text, the line, from 1.
    pub fn line(&self) -> Option<usize> {
        if let Position::Text { line, .. } = self.position { Some(line) } else { None }
    }

    /// In MLIR text, the column, in characters from 1.
    pub fn column(&self) -> Option<usize> {
        if let Position::Text { column, .. } = self.position { Some(column) } else { None }
    }

    /// The framework's name for the layer, if the model tells it. A constant is in the layer
    /// that uses it.
    pub fn layer(&self) -> Option<&str> {
        self.names.as_ref()?.origin.layer.as_deref()
    }

    /// The line of the program that made the layer, if the model tells it.
    pub fn source(&self) -> Option<&SourceLine> {
        self.names.as_ref()?.origin.source.as_ref()
    }

    /// In a `.tosa` file, the name of the block.
    pub fn block(&self) -> Option<&str> {
        self.names.as_ref()?.block.as_deref()
    }

    /// In a `.tosa` file, the operator's index in its block, from 0.
    pub fn operator_index(&self) -> Option<usize> {
        if let Position::Operator(index) = self.position { Some(index) } else { None }
    }

    /// In a `.tosa` file, the tensor that the operator produces.
    pub fn tensor(&self) -> Option<&str> {
        self.names.as_ref()?.tensor.as_deref()
    }

    /// The place in a file that has no lines, as in `block main, operator 3, tensor y`.
    pub(crate) fn operator_place(&self) -> Option<String> {
        let words = [
            self.block().map(|block| format!("block {block}")),
            self.operator_index().map(|index| format!("operator {index}")),
            self.tensor().map(|tensor| format!("tensor {tensor}")),
        ];
        words.into_iter().flatten().reduce(|all, word| format!("{all}, {word}"))
    }

    pub(crate) fn is_at_same_operation(&self, other: &Self) -> bool {
        (self.position != Position::Unknown || self.names.is_some())
            && (self.position, &self.names) == (other.position, &other.names)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Position::Text { line, column } => write!(f, "{line}:{column}: ")?,
            _ => self.operator_place().map_or(Ok(()), |place| write!(f, "{place}: "))?,
        }
        f.write_str(self.message())
    }
}
