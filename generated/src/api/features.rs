//! Typed views of sets of profiles and extensions.

use core::fmt;

use super::target::TARGETS;
use crate::tables::{self, Features, VersionId};
use crate::{Extension, Profile, TABLES, Version};

impl Version {
    pub(crate) const fn id(self) -> VersionId {
        VersionId(self.index() as u8)
    }

    pub(crate) fn from_id(id: VersionId) -> Self {
        Self::BY_ID[usize::from(id.0)]
    }

    /// Whether this version may still change.
    pub fn is_draft(self) -> bool {
        TARGETS.versions[self.index()].draft
    }
}

impl Profile {
    pub(crate) const fn bit(self) -> Features {
        Features::bit(self.index())
    }
}

impl Extension {
    const fn feature(self) -> usize {
        Profile::ALL.len() + self.index()
    }

    pub(crate) const fn bit(self) -> Features {
        Features::bit(self.feature())
    }

    /// The version that added this extension.
    pub fn since(self) -> Version {
        Version::from_id(TARGETS.features[self.feature()].since)
    }

    /// The profiles that own this extension. It counts only beside one of them.
    ///
    /// ```
    /// use tosa_tables::{Extension, Profile};
    /// assert!(Extension::Bf16.profiles().eq([Profile::ProFp]));
    /// ```
    pub fn profiles(self) -> impl Iterator<Item = Profile> {
        profiles(TARGETS.features[self.feature()].owners)
    }
}

pub(crate) fn profiles(set: Features) -> impl Iterator<Item = Profile> {
    Profile::ALL.iter().copied().filter(move |profile| set.contains(profile.bit()))
}

pub(crate) fn extensions(set: Features) -> impl Iterator<Item = Extension> {
    Extension::ALL.iter().copied().filter(move |extension| set.contains(extension.bit()))
}

/// Profiles and extensions that together enable a [`Row`](crate::Row).
///
/// ```
/// use tosa_tables::Op;
/// let row = Op::Fft2d.rows().next().unwrap();
/// assert_eq!(row.requirements().next().unwrap().to_string(), "fft");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requirement(pub(crate) Features);

impl Requirement {
    /// The profiles that it names.
    pub fn profiles(self) -> impl Iterator<Item = Profile> {
        profiles(self.0)
    }

    /// The extensions that it names.
    pub fn extensions(self) -> impl Iterator<Item = Extension> {
        extensions(self.0)
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::text::write_joined(f, TARGETS.feature_names(self.0), "+")
    }
}

/// The least that a target must gain to allow a tuple.
///
/// ```
/// use tosa_tables::{ElementType::I64, Op, Refusal, Version};
///
/// let Err(Refusal::Missing(missing)) = Op::Add.check(&[I64], "1.0,pro_int".parse()?) else {
///     unreachable!()
/// };
/// assert_eq!(missing.version(), Some(Version::V1_1));
/// assert_eq!(missing.to_string(), "TOSA 1.1 and the int64 extension");
/// # Ok::<(), tosa_tables::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Missing(pub(crate) tables::Missing);

impl Missing {
    /// The version to move to, if the target's is too old.
    pub fn version(self) -> Option<Version> {
        self.0.version.map(Version::from_id)
    }

    /// The profiles to add, which include any that a needed extension must stand beside.
    pub fn profiles(self) -> impl Iterator<Item = Profile> {
        profiles(self.0.features)
    }

    /// The extensions to add.
    pub fn extensions(self) -> impl Iterator<Item = Extension> {
        extensions(self.0.features)
    }
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display(&TABLES).fmt(f)
    }
}
