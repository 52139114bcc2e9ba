//! What the validator reports.

use core::fmt::{self, Display, Formatter};

use crate::rules::Num;
use crate::tables::{Alternative, Legacy};

/// The sort of thing that a finding is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Element types that no target allows.
    Type,
    /// The target lacks a profile.
    Profile,
    /// The target lacks an extension.
    Extension,
    /// The target's version is too old.
    Version,
    /// A limit of the target's level is exceeded.
    Level,
    /// An input must be a compile-time constant.
    Constant,
    /// Ranks or dimensions are wrong.
    Shape,
    /// An attribute or a constant parameter is absent or has a wrong value.
    Attribute,
    /// The graph is wired wrongly, or names an unknown operator.
    Structure,
    /// The file cannot be read.
    Syntax,
    /// The operation is valid TOSA, which the target's device lacks.
    Device,
}

impl Kind {
    /// The name in reports.
    ///
    /// ```
    /// assert_eq!(tosa_tables::Kind::Extension.name(), "extension");
    /// ```
    pub const fn name(self) -> &'static str {
        match self {
            Self::Type => "type",
            Self::Profile => "profile",
            Self::Extension => "extension",
            Self::Version => "version",
            Self::Level => "level",
            Self::Constant => "constant",
            Self::Shape => "shape",
            Self::Attribute => "attribute",
            Self::Structure => "structure",
            Self::Syntax => "syntax",
            Self::Device => "device",
        }
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Which check spoke. It displays as the check's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    /// A rule or limit of the operator's file, or a check of the whole model.
    Rule(&'static str),
    ShapeOf(&'static str),
    SignatureOf(&'static str),
    Count,
    OptionalInput,
    ArgumentType,
    Types,
    LegacyRow,
    Withdrawn,
    Rank,
    Unranked,
    DynamicShape,
    Extent,
    TensorSize,
    WholeBlocks,
    Constant,
    Attribute,
    Value,
    UnknownOperator,
    OuterValue,
    GraphSignature,
}

impl From<&'static str> for Check {
    fn from(rule: &'static str) -> Self {
        Self::Rule(rule)
    }
}

impl Display for Check {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ShapeOf(argument) => return write!(f, "shape-of-{argument}"),
            Self::SignatureOf(graph) => return write!(f, "signature-of-{graph}"),
            Self::Rule(id) => id,
            Self::Count => "count",
            Self::OptionalInput => "optional-input",
            Self::ArgumentType => "argument-type",
            Self::Types => "types",
            Self::LegacyRow => "legacy-row",
            Self::Withdrawn => "withdrawn-operator",
            Self::Rank => "rank",
            Self::Unranked => "unranked",
            Self::DynamicShape => "dynamic-shape",
            Self::Extent => "extent",
            Self::TensorSize => "tensor-size",
            Self::WholeBlocks => "whole-blocks",
            Self::Constant => "constant",
            Self::Attribute => "attribute",
            Self::Value => "shape-value",
            Self::UnknownOperator => "unknown-operator",
            Self::OuterValue => "outer-value",
            Self::GraphSignature => "graph-signature",
        })
    }
}

/// Something that no version, profile or extension mends.
pub struct Fault<'a> {
    pub kind: Kind,
    pub check: Check,
    pub message: &'a dyn Display,
    pub help: Option<&'a dyn Display>,
}

/// Something that the target does not offer and another might.
pub struct Demand<'a> {
    /// `None` if the kind follows from what is missing.
    pub kind: Option<Kind>,
    pub check: Check,
    /// What needs it, as the subject of "needs".
    pub subject: &'a dyn Display,
    /// Any one of these would do.
    pub alternatives: &'a mut dyn Iterator<Item = Alternative>,
    /// How to do without it.
    pub help: Option<&'static str>,
}

pub trait Observer {
    fn fault(&mut self, fault: Fault<'_>);

    fn unmet(&mut self, demand: Demand<'_>);

    /// Whether a later version should be sought for what a rule with `until` refuses.
    fn wants_later_versions(&self) -> bool {
        true
    }

    /// A check needed a value that is unknown.
    fn skipped(&mut self, _check: Check) {}

    /// `subject` passed only because legacy rows are allowed.
    fn legacy(&mut self, _subject: &dyn Display, _legacy: &Legacy) {}

    /// An unranked result must have this rank.
    fn rank(&mut self, _result: usize, _rank: usize) {}

    /// An unknown dimension of a result must have this size.
    fn dimension(&mut self, _result: usize, _axis: usize, _size: i64) {}

    /// The next element of a result that is a shape value.
    fn element(&mut self, _result: usize, _value: Num) {}
}
