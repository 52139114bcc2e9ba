//! A type tuple, with the version that added it and what it needs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// Stands in a tuple for a type that the row does without.
pub const ABSENT: &str = "-";

pub type Names = BTreeSet<String>;

/// The type or the size of each variable.
pub type Tuple = BTreeMap<String, String>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub tuple: Tuple,
    pub since: Version,
    pub requirement: Requirement,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let (major, minor) = text.split_once('.')?;
        Some(Self { major: major.parse().ok()?, minor: minor.parse().ok()? })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// Sets of profiles and extensions, of which any one will do.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Requirement(pub BTreeSet<Names>);

impl Row {
    /// As its block gives it, in an operator that `needs` these extensions.
    pub fn without(&self, needs: &Names) -> Self {
        let ways = self.requirement.0.iter().map(|way| way - needs);
        Self { requirement: Requirement(ways.collect()), ..self.clone() }
    }
}

impl Requirement {
    /// With `implied` added to every way, and `fallback` to a way that would need nothing.
    pub fn with_implied(&self, implied: &Names, fallback: Option<&str>) -> Self {
        let complete = |way: &Names| match way | implied {
            way if way.is_empty() => fallback.into_iter().map(str::to_owned).collect(),
            way => way,
        };
        Self(self.0.iter().map(complete).collect())
    }
}

/// As in `bf16+int64|pro_fp`.
impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ways = self.0.iter().map(|way| Vec::from_iter(way.iter().cloned()).join("+"));
        f.write_str(&Vec::from_iter(ways).join("|"))
    }
}

/// Versions with their profiles and extensions. Each stands for every target that has as much.
pub struct Targets(pub BTreeSet<(Version, Names)>);

impl Targets {
    pub fn includes(&self, others: &Self) -> bool {
        others.0.iter().all(|(version, has)| {
            self.0.iter().any(|(since, needs)| since <= version && needs.is_subset(has))
        })
    }

    pub fn is_same_as(&self, others: &Self) -> bool {
        self.includes(others) && others.includes(self)
    }
}
