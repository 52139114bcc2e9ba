//! Where a finding is, in the terms of its file and of its author.

use std::fmt;
use std::ops::Range;

use crate::draft::Site;

/// What is left of a file's format once it is read: the means to say where things are.
pub trait Locate {
    /// Sites in ascending order are the quickest.
    fn locate(&mut self, site: Site) -> Location;
}

/// For what has no places to point at.
pub struct Nowhere;

impl Locate for Nowhere {
    fn locate(&mut self, _site: Site) -> Location {
        Location::default()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Location {
    /// The line and the column, from 1.
    pub line: Option<(usize, usize)>,
    pub excerpt: Option<Excerpt>,
    pub layer: Option<String>,
    pub operator: Option<OperatorPlace>,
}

/// The part of a line around a finding.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub text: String,
    pub mark: Range<usize>,
}

/// A place in a `.tosa` file.
#[derive(Clone, Debug)]
pub struct OperatorPlace {
    pub block: String,
    pub index: Option<usize>,
    pub tensor: String,
}

impl fmt::Display for OperatorPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "block {}", self.block)?;
        self.index.map_or(Ok(()), |index| write!(f, ", operator {index}"))?;
        if self.tensor.is_empty() { Ok(()) } else { write!(f, ", tensor {}", self.tensor) }
    }
}
