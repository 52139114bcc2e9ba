//! A target of some tables, and what it lacks.

use core::{fmt, ptr};

use super::handle;
use crate::tables::{self, Features};
use crate::{ParseError, TABLES, Tables};

/// A target, with the tables that judge what is asked of it.
#[derive(Clone, Copy)]
pub struct Target {
    pub(crate) tables: &'static Tables,
    pub(crate) ids: tables::Target,
}
handle!(Target, |target| target.ids);

impl Target {
    /// Reads the text that [`Target`](crate::Target) reads, with the words of `tables`.
    pub fn parse(tables: &'static Tables, text: &str) -> Result<Self, ParseError> {
        tables.parse_target(text).map(|ids| Self { tables, ids })
    }

    /// Every profile and extension of the newest version, with no level.
    pub fn everything(tables: &'static Tables) -> Self {
        Self { tables, ids: tables.everything(tables.newest_version()) }
    }

    /// The target of each device of `tables`.
    pub fn devices(tables: &'static Tables) -> impl Iterator<Item = Self> {
        tables.device_targets().map(move |ids| Self { tables, ids })
    }

    /// The name of its device, if it is one.
    pub fn device(self) -> Option<&'static str> {
        self.tables.device_of(&self.ids).map(|device| device.name)
    }

    /// The name of the version.
    pub fn version(self) -> &'static str {
        self.tables[self.ids.version].name
    }

    /// The name of the level.
    pub fn level(self) -> &'static str {
        self.tables[self.ids.level].name
    }

    /// The names of the profiles.
    pub fn profiles(self) -> impl Iterator<Item = &'static str> {
        names(self.tables, self.ids.effective, true)
    }

    /// The names of the extensions that count.
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        names(self.tables, self.ids.effective, false)
    }
}

impl From<crate::Target> for Target {
    #[inline]
    fn from(target: crate::Target) -> Self {
        Self { tables: &TABLES, ids: target.0 }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ids.display(self.tables).fmt(f)
    }
}

/// The least that a target must gain.
#[derive(Clone, Copy)]
pub struct Missing {
    pub(crate) tables: &'static Tables,
    pub(crate) ids: tables::Missing,
}
handle!(Missing, |missing| missing.ids);

impl Missing {
    /// The name of the version to move to, if the target's is too old.
    pub fn version(self) -> Option<&'static str> {
        self.ids.version.map(|version| self.tables[version].name)
    }

    /// The names of the profiles to add.
    pub fn profiles(self) -> impl Iterator<Item = &'static str> {
        names(self.tables, self.ids.features, true)
    }

    /// The names of the extensions to add.
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        names(self.tables, self.ids.features, false)
    }

    /// The same in enums, unless the target is of a vendor's tables.
    pub fn to_enums(self) -> Option<crate::Missing> {
        ptr::eq(self.tables, &TABLES).then_some(crate::Missing(self.ids))
    }
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ids.display(self.tables).fmt(f)
    }
}

fn names(
    tables: &Tables,
    set: Features,
    is_profile: bool,
) -> impl Iterator<Item = &'static str> + use<> {
    tables.feature_names(tables.select(set, |info| info.is_profile == is_profile))
}
