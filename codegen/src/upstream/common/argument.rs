//! An input, an attribute or an output.

use std::fmt;

use super::Version;
use crate::language::Expression;
use crate::model::{Corrected, Rank};

pub struct Argument {
    pub name: String,
    pub category: Category,
    /// As the TOML's `type`.
    pub ty: String,
    pub list: bool,
    /// The type variable of the scales that may follow the tensor.
    pub scale: Option<String>,
    /// `None` for an attribute that is no tensor.
    pub rank: Option<Rank>,
    pub shape: Shape,
    /// Names for the elements of a vector.
    pub holds: Vec<String>,
    /// `None` for a result that is computed from constants, on which the XML is silent.
    pub constant: Option<Constant>,
    /// `None` for an attribute with a default, which the XML gives only in prose.
    pub optional: Option<bool>,
    /// Only the TOML dates an argument.
    pub since: Option<Version>,
    /// Where the TOML departs from the XML on purpose.
    pub corrected: Vec<Corrected>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    Input,
    Attribute,
    Output,
}

impl Category {
    pub const ALL: [Self; 3] = [Self::Input, Self::Attribute, Self::Output];

    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Attribute => "attribute",
            Self::Output => "output",
        }
    }

    /// The table of an operator's file that lists them.
    pub fn table(self) -> &'static str {
        match self {
            Self::Input => "inputs",
            Self::Attribute => "attributes",
            Self::Output => "outputs",
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum Constant {
    No,
    Yes,
    Unless(String),
}

#[derive(Clone)]
pub enum Shape {
    /// The TOML demands nothing of it.
    Free,
    Dimensions(Vec<Dimension>),
    /// The XML gives it the shape of this earlier argument.
    Like(String),
    /// A formula in the TOML, or a bare name in the XML: nothing that can be compared.
    Opaque,
}

#[derive(Clone)]
pub struct Dimension {
    pub text: Expression,
    /// Another way to write it: the equation that it names, or `_` for a name used only here.
    pub synonym: Option<Expression>,
}

impl Argument {
    /// What its rank demands, in the rule language.
    pub fn rank_condition(&self) -> Option<String> {
        let rank = format!("rank({})", self.name);
        Some(match self.rank? {
            Rank::Exactly(only) => format!("{rank} == {only}"),
            Rank::Between(min, max) => format!("{rank} >= {min} && {rank} <= {max}"),
            Rank::UpToLevel { min, below_max: 0 } => format!("{rank} >= {min}"),
            Rank::UpToLevel { min, below_max } => {
                format!("{rank} >= {min} && {rank} <= MAX_RANK - {below_max}")
            }
            Rank::Any => return None,
        })
    }

    /// As in `list of in_t`.
    pub fn type_text(&self) -> String {
        match &self.scale {
            Some(scale) => format!("{} with scales of {scale}", self.ty),
            None if self.list => format!("list of {}", self.ty),
            None => self.ty.clone(),
        }
    }
}

/// Whether `wide` allows every rank that `narrow` does.
pub fn includes(wide: Rank, narrow: Rank) -> bool {
    // A fixed rank is taken to be within every level.
    let bounds = |rank| match rank {
        Rank::Exactly(rank) => (rank, rank as i64),
        Rank::Between(min, max) => (min, max as i64),
        Rank::UpToLevel { min, below_max } => (min, i64::MAX - 1 - below_max),
        Rank::Any => (0, i64::MAX),
    };
    let (wide, narrow) = (bounds(wide), bounds(narrow));
    wide.0 <= narrow.0 && narrow.1 <= wide.1
}

impl Shape {
    pub fn dimensions(&self) -> &[Dimension] {
        match self {
            Self::Dimensions(dimensions) => dimensions,
            _ => &[],
        }
    }

    /// Whether it is seen to allow all that `other` does.
    pub fn is_laxer_than(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Dimensions(ours), Self::Dimensions(theirs)) => {
                let allows = |(a, b): (&Dimension, _)| a.text.as_str() == "_" || a.agrees(b);
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(allows)
            }
            _ => matches!(self, Self::Free),
        }
    }

    /// Whether the two are known to differ.
    pub fn contradicts(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Dimensions(ours), Self::Dimensions(theirs)) => {
                ours.len() != theirs.len() || ours.iter().zip(theirs).any(|(a, b)| !a.agrees(b))
            }
            (Self::Dimensions(_), Self::Free) | (Self::Free, Self::Dimensions(_)) => true,
            _ => false,
        }
    }
}

impl Dimension {
    pub fn agrees(&self, other: &Self) -> bool {
        self.text == other.text
            || self.synonym.as_ref() == Some(&other.text)
            || other.synonym.as_ref() == Some(&self.text)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dimensions(dimensions) => {
                let texts = dimensions.iter().map(|dimension| dimension.text.as_str());
                write!(f, "[{}]", Vec::from_iter(texts).join(", "))
            }
            Self::Like(argument) => write!(f, "shape({argument})"),
            Self::Free | Self::Opaque => f.write_str("any"),
        }
    }
}
