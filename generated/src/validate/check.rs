//! What a problem is about, and which check found it.

use core::fmt::{self, Display, Formatter};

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

/// The check that found a problem. It displays as the check's id.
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
    WithdrawnExtension,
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

impl Check {
    /// The checks that a tensor fails because one that it is computed from does: a result is mostly
    /// as unranked, dynamic, empty or large as an operand. Each has a number, and is reported once
    /// for an operation.
    pub(crate) fn inherited(self, kind: Kind) -> Option<u8> {
        match (self, kind) {
            (Self::Unranked, _) => Some(0),
            (Self::DynamicShape, _) => Some(1),
            (Self::Extent, _) => Some(2),
            (Self::TensorSize, _) => Some(3),
            (Self::Rank, Kind::Level) => Some(4),
            _ => None,
        }
    }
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
            Self::WithdrawnExtension => "withdrawn-extension",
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
