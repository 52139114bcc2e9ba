//! Where a finding is, in the terms of its file and of its author.

#[cfg(feature = "serde")]
mod executorch;
mod origin;

use std::ops::Range;

pub use origin::{Origin, SourceLine};

use crate::report::diagnostic::Site;

/// What is left of a file's format once it is read: the means to say where things are.
pub trait Locate {
    /// Sites in ascending order are the quickest.
    fn locate(&mut self, site: Site) -> Location;

    /// Only the origin, of sites in any order.
    fn origin(&mut self, site: Site) -> Origin {
        self.locate(site).origin
    }

    /// Appends the location of an operation as MLIR's `loc(...)`, with no alias in it, or nothing.
    fn write_location(&mut self, site: Site, out: &mut Vec<u8>) {
        self.origin(site).write_location(out);
    }

    /// The same for a format that leaves the text of a location free.
    fn write_free_location(&mut self, site: Site, out: &mut Vec<u8>) {
        self.write_location(site, out);
    }

    /// The text around a site. It is asked for only where a report will show it.
    fn excerpt(&self, _site: Site) -> Option<Excerpt> {
        None
    }

    /// If the file tells the origin of nothing, how its producer can be made to.
    fn advice(&self) -> Option<&'static str> {
        None
    }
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
    pub operator: Option<OperatorPlace>,
    pub origin: Origin,
}

/// The part of a line around a finding.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub text: String,
    pub mark: Range<usize>,
}

/// A place in a file that has no lines.
#[derive(Clone, Debug)]
pub struct OperatorPlace {
    pub block: String,
    pub index: Option<usize>,
    pub tensor: String,
}
