//! The typed target.

use core::fmt;
use core::str::FromStr;

use super::features;
use crate::tables::{self, Features, LevelId, TargetTables};
use crate::{Extension, Level, Limit, ParseError, Profile, TABLES, Version};

/// A copy, so that using it does not link the rest of [`TABLES`].
pub(crate) static TARGETS: TargetTables = TABLES.targets;

/// What an implementation offers: a version, profiles, extensions and a level.
///
/// Its text is a comma list in any order and letter case. The newest version and the level `none`
/// are assumed when left out. ExecuTorch's `TOSA-1.0+INT+int16` is read too. A
/// [device](Self::device), such as `ethos-u55`, is a whole target in one word.
///
/// ```
/// use tosa_tables::{Extension, Level, Profile, Target, Version};
///
/// let target = Target::new(Version::V1_0, Profile::ProInt)
///     .with_extension(Extension::Int16)
///     .with_level(Level::L8k);
/// assert_eq!(target.to_string(), "1.0,pro_int,int16,8k");
/// assert_eq!("8K, EXT-INT16, PRO-INT, 1.0".parse(), Ok(target));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target(pub(crate) tables::Target);

impl Target {
    /// One profile of a version, with no extension and no level.
    pub fn new(version: Version, profile: Profile) -> Self {
        Self(TARGETS.target(version.id(), profile.bit(), LevelId::DEFAULT))
    }

    /// Every profile and extension of a version, with no level.
    pub fn everything(version: Version) -> Self {
        Self(TARGETS.everything(version.id()))
    }

    /// The target of each device.
    pub fn devices() -> impl Iterator<Item = Self> {
        TARGETS.device_targets().map(Self)
    }

    /// The name of its device. A device lacks some of what its profiles and extensions allow. With
    /// another profile, extension or level, the target is no longer that device.
    ///
    /// ```
    /// use tosa_tables::{ElementType::*, Op, Refusal, Target};
    ///
    /// let target: Target = "TOSA-1.0+INT+int16+u55".parse()?;
    /// assert_eq!(target.device(), Some("ethos-u55"));
    /// assert_eq!(Op::Argmax.check(&[I16, I32], target), Err(Refusal::Device));
    /// # Ok::<(), tosa_tables::ParseError>(())
    /// ```
    pub fn device(self) -> Option<&'static str> {
        TARGETS.device_of(&self.0).map(|device| device.name)
    }

    /// This target with one more profile.
    #[must_use]
    pub fn with_profile(self, profile: Profile) -> Self {
        self.with(profile.bit())
    }

    /// This target with one more extension.
    #[must_use]
    pub fn with_extension(self, extension: Extension) -> Self {
        self.with(extension.bit())
    }

    fn with(self, more: Features) -> Self {
        Self(TARGETS.target(self.0.version, self.0.named.union(more), self.0.level))
    }

    /// This target at another level.
    #[must_use]
    pub fn with_level(self, level: Level) -> Self {
        Self(TARGETS.target(self.0.version, self.0.named, LevelId(level.index() as u8)))
    }

    /// The version.
    pub fn version(self) -> Version {
        Version::from_id(self.0.version)
    }

    /// The level.
    pub fn level(self) -> Level {
        Level::BY_ID[usize::from(self.0.level.0)]
    }

    /// The profiles.
    pub fn profiles(self) -> impl Iterator<Item = Profile> {
        features::profiles(self.0.named)
    }

    /// The extensions that count: those that the version has and one of the profiles owns.
    pub fn extensions(self) -> impl Iterator<Item = Extension> {
        features::extensions(self.0.effective)
    }
}

impl FromStr for Target {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        TARGETS.parse_target(text).map(Self)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display(&TARGETS).fmt(f)
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Target({self})")
    }
}

impl Level {
    /// The value of one of this level's limits.
    ///
    /// ```
    /// use tosa_tables::{Level, Limit};
    /// assert_eq!(Level::L8k.limit(Limit::MaxRank), 6);
    /// ```
    pub fn limit(self, limit: Limit) -> i64 {
        TARGETS.levels[self.index()].limits[limit.index()]
    }
}
