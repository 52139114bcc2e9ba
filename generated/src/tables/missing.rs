//! What a target lacks.

use core::fmt::Display;

use super::{Features, Row, Tables, Target, VersionId};
use crate::Kind;
use crate::text::{lazy, write_joined};

/// One way to enable something: a version and all of a set of features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Alternative {
    pub since: VersionId,
    pub features: Features,
}

impl Alternative {
    pub const fn version(since: VersionId) -> Self {
        Self { since, features: Features::NONE }
    }

    pub const fn features(features: Features) -> Self {
        Self { since: VersionId::FIRST, features }
    }

    #[inline]
    pub fn is_on(self, target: &Target) -> bool {
        self.since <= target.version && target.effective.contains(self.features)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Missing {
    pub version: Option<VersionId>,
    pub features: Features,
}

impl Missing {
    /// The gravest thing that is missing.
    pub fn kind(self, tables: &Tables) -> Kind {
        if self.version.is_some() {
            Kind::Version
        } else if tables.members(self.features).any(|(_, info)| info.is_profile) {
            Kind::Profile
        } else {
            Kind::Extension
        }
    }

    /// As in `TOSA 1.1, the pro_fp profile and the bf16, int64 extensions`.
    pub fn display(self, tables: &Tables) -> impl Display {
        let profiles = tables.select(self.features, |info| info.is_profile);
        let groups = [(profiles, "profile"), (self.features.without(profiles), "extension")];
        lazy(move |f| {
            let mut left = groups.iter().filter(|(set, _)| set.count() > 0).count();
            let separator = |left: usize| ["", " and ", ", "][left];
            if let Some(version) = self.version {
                write!(f, "TOSA {}{}", tables[version].name, separator(left))?;
            }
            for (set, noun) in groups.into_iter().filter(|(set, _)| set.count() > 0) {
                left -= 1;
                f.write_str("the ")?;
                write_joined(f, tables.feature_names(set), ", ")?;
                write!(f, " {noun}{}{}", if set.count() > 1 { "s" } else { "" }, separator(left))?;
            }
            Ok(())
        })
    }
}

/// Why a target has none of some rows.
pub enum Lack {
    /// They are valid TOSA, which its device lacks. This is the first.
    Device(&'static Row),
    Missing(Missing),
    /// There is no row, or none that a target can have.
    Row,
}

#[doc(hidden)]
impl Tables {
    /// Whether `target` has one of `rows`. Every question about a tuple ends here.
    pub fn admit(
        &self,
        mut rows: impl Iterator<Item = &'static Row> + Clone,
        target: &Target,
    ) -> Result<(), Lack> {
        if rows.clone().any(|row| row.is_on(target)) {
            return Ok(());
        }
        Err(if self.device_of(target).is_some() {
            rows.next().map_or(Lack::Row, Lack::Device)
        } else {
            let missing = self.least_missing(rows.flat_map(Row::alternatives), target);
            missing.map_or(Lack::Row, Lack::Missing)
        })
    }

    /// The smallest addition to `target` that enables one of `alternatives`, if any does.
    pub fn least_missing(
        &self,
        alternatives: impl Iterator<Item = Alternative>,
        target: &Target,
    ) -> Option<Missing> {
        alternatives.filter_map(|alternative| self.missing(alternative, target)).min_by_key(
            |missing| {
                let newer = missing.version.is_some();
                let profiles = self.select(missing.features, |info| info.is_profile).count();
                (missing.features.count() + u32::from(newer), profiles, newer)
            },
        )
    }

    fn missing(&self, alternative: Alternative, target: &Target) -> Option<Missing> {
        let mut named = target.named.union(alternative.features);
        let mut since = alternative.since;
        for (_, info) in self.members(alternative.features) {
            since = since.max(info.since);
            if !info.owners.overlaps(named) {
                named = named.union(self.members(info.owners).next()?.0);
            }
        }
        let version = (since > target.version).then_some(since);
        Some(Missing { version, features: named.without(target.named) })
    }
}
