//! One change, as data.

use std::collections::BTreeMap;

use super::label::Label;
use crate::upstream::common::{Requirement, Tuple, Version};

pub struct Change {
    pub key: Key,
    pub difference: Difference,
    pub impact: Impact,
}

/// Identifies an item, on either side.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// `None` in the catalog.
    pub operator: Option<String>,
    pub subject: Subject,
    pub name: Label,
}

/// In the order of a report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Version,
    Profile,
    Extension,
    Alias,
    Level,
    LevelLimit,
    Device,
    Type,
    EnumValue,
    FileFormat,
    Operator,
    Argument,
    Variable,
    Row,
    LegacyRow,
    Equation,
    Limit,
    Rule,
    Restriction,
    Rewrite,
}

pub enum Difference {
    /// With a description, which may be empty.
    Added(String),
    Removed(String),
    Changed {
        property: String,
        old: String,
        new: String,
    },
    Row(RowChange),
}

/// A side that lacks the tuple has no terms.
pub struct RowChange {
    pub tuple: Tuple,
    pub old: Vec<Terms>,
    pub new: Vec<Terms>,
    /// The variables that are always the element type of another.
    pub element_of: BTreeMap<String, String>,
}

/// On what terms a tuple is allowed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Terms {
    pub since: Version,
    pub requirement: Requirement,
    /// The rest of it, if it has all that the types of the tuple imply.
    pub beside_types: Option<Requirement>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Impact {
    /// It alters a version that is no longer a draft.
    pub released: bool,
    /// A model that passed before may now fail.
    pub breaking: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Removed,
    Changed,
    Added,
}

/// As in `in_t=i8 out_t=i32`.
pub fn tuple_text(tuple: &Tuple) -> String {
    Vec::from_iter(tuple.iter().map(|(variable, cell)| format!("{variable}={cell}"))).join(" ")
}

impl Change {
    pub fn row(&self) -> Option<&RowChange> {
        if let Difference::Row(row) = &self.difference { Some(row) } else { None }
    }

    pub fn kind(&self) -> Kind {
        match &self.difference {
            Difference::Added(_) => Kind::Added,
            Difference::Removed(_) => Kind::Removed,
            Difference::Row(row) if row.old.is_empty() => Kind::Added,
            Difference::Row(row) if row.new.is_empty() => Kind::Removed,
            Difference::Changed { .. } | Difference::Row(_) => Kind::Changed,
        }
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::Added => "added",
        }
    }
}

impl Subject {
    pub fn name(self) -> &'static str {
        match self {
            Self::Version => "version",
            Self::Profile => "profile",
            Self::Extension => "extension",
            Self::Alias => "alias",
            Self::Level => "level",
            Self::LevelLimit => "level limit",
            Self::Device => "device",
            Self::Restriction => "restriction",
            Self::Type => "type",
            Self::EnumValue => "enum value",
            Self::FileFormat => "file format",
            Self::Operator => "operator",
            Self::Argument => "argument",
            Self::Variable => "type variable",
            Self::Row => "row",
            Self::LegacyRow => "legacy row",
            Self::Equation => "equation",
            Self::Limit => "limit",
            Self::Rule => "rule",
            Self::Rewrite => "rewrite",
        }
    }
}
