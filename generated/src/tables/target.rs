//! A target as ids: building, reading and printing one.

use core::fmt::Display;

use super::{Configuration, Devices, Features, LevelId, TargetTables, VersionId};
use crate::ParseError;
use crate::names::{Problem, spells};
use crate::text::lazy;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub version: VersionId,
    pub level: LevelId,
    /// One device, which fixes the rest, or none.
    pub device: Devices,
    /// One size of that device, or `None` for any.
    pub configuration: Option<&'static Configuration>,
    /// The profiles and extensions as the user gave them.
    pub named: Features,
    /// Those that count.
    pub effective: Features,
}

impl Target {
    pub fn display(self, tables: &TargetTables) -> impl Display {
        lazy(move |f| {
            if let Some(device) = tables.device_of(&self) {
                return f.write_str(self.configuration.map_or(device.name, |one| one.name));
            }
            f.write_str(tables.versions[usize::from(self.version.0)].name)?;
            tables.feature_names(self.named).try_for_each(|name| write!(f, ",{name}"))?;
            if self.level != LevelId::DEFAULT {
                write!(f, ",{}", tables.levels[usize::from(self.level.0)].name)?;
            }
            Ok(())
        })
    }
}

impl TargetTables {
    pub fn target(&self, version: VersionId, named: Features, level: LevelId) -> Target {
        let effective =
            self.select(named, |info| info.since <= version && info.owners.overlaps(named));
        Target { version, level, device: Devices::NONE, configuration: None, named, effective }
    }

    pub fn everything(&self, version: VersionId) -> Target {
        let all = self.target(version, Features::ALL, LevelId::DEFAULT);
        Target { named: all.effective, ..all }
    }

    pub fn parse_target(&self, text: &str) -> Result<Target, ParseError> {
        let groups = text.split(|c: char| c == ',' || c.is_whitespace());
        let words = groups.flat_map(|group| self.words_of(group));
        let (mut version, mut level, mut device, mut configuration) = (None, None, None, None);
        let (mut named, mut all) = (Features::NONE, false);
        for (word, meaning) in words.clone() {
            match meaning? {
                Word::Version(id) => set_once(&mut version, id, "version", word)?,
                Word::Level(id) => set_once(&mut level, id, "level", word)?,
                Word::Device(target) => {
                    // The name of a family may stand beside one of its sizes.
                    let family = Target { configuration: None, ..target };
                    set_once(&mut device, family, "device", word)?;
                    if let Some(size) = target.configuration {
                        set_once(&mut configuration, size, "device", word)?;
                    }
                }
                Word::Features(features) => named = named.union(features),
                Word::All => all = true,
            }
        }
        if let Some(device) = device {
            let device = Target { configuration, ..device };
            // Other words may repeat what the device has.
            let mut foreign = words
                .filter(|(_, meaning)| !meaning.as_ref().is_ok_and(|word| word.is_part_of(device)));
            return foreign
                .next()
                .map_or(Ok(device), |(word, _)| Err(ParseError::new(Problem::NotOfDevice, word)));
        }
        let version = version.unwrap_or(self.newest_version());
        if all {
            named = named.union(self.everything(version).named);
        }
        if !self.members(named).any(|(_, info)| info.is_profile) {
            return Err(ParseError::new(Problem::NoProfile, ""));
        }
        Ok(self.target(version, named, level.unwrap_or(LevelId::DEFAULT)))
    }

    /// The words of a group that `+` joins, and their meanings. In ExecuTorch's `TOSA-1.1+FP+u55`
    /// the device decides, so the words beside it are left out.
    fn words_of<'t>(
        &self,
        group: &'t str,
    ) -> impl Iterator<Item = (&'t str, Result<Word, ParseError>)> + Clone {
        let words = group.split('+').enumerate().filter(|(_, word)| !word.is_empty());
        let words = words.map(|(position, word)| (word, self.meaning(word, position > 0)));
        let is_device = |(_, meaning): &(_, Result<_, _>)| matches!(meaning, Ok(Word::Device(_)));
        let ends_in_device = words.clone().skip(1).any(|word| is_device(&word));
        words.filter(move |word| !ends_in_device || is_device(word))
    }

    /// Devices come last, so that one of the base takes no word from an overlay.
    fn meaning(&self, word: &str, follows_plus: bool) -> Result<Word, ParseError> {
        let version = self.versions.iter().position(|version| spells(word, version.name));
        let level = || self.levels.iter().position(|level| spells(word, level.name));
        let unknown = Problem::Unknown("version, profile, extension or level");
        version
            .map(|index| Word::Version(VersionId(index as u8)))
            .or_else(|| level().map(|index| Word::Level(LevelId(index as u8))))
            .or_else(|| spells(word, "all").then_some(Word::All))
            .or_else(|| self.features_called(word, follows_plus).map(Word::Features))
            .or_else(|| self.device_called(word).map(Word::Device))
            .ok_or_else(|| ParseError::new(unknown, word))
    }

    fn features_called(&self, word: &str, follows_plus: bool) -> Option<Features> {
        let features = self.members(Features::ALL).flat_map(|(bit, info)| {
            [&info.name].into_iter().chain(info.formerly).map(move |name| (*name, bit))
        });
        let plain =
            features.chain(self.aliases.iter().copied()).find(|(name, _)| spells(word, name));
        let after_plus = self.aliases.iter().copied().find(|(name, _)| {
            follows_plus && name.strip_prefix('+').is_some_and(|name| spells(word, name))
        });
        plain.into_iter().chain(after_plus).map(|(_, set)| set).reduce(Features::union)
    }
}

/// One word of a target.
enum Word {
    Version(VersionId),
    Level(LevelId),
    Features(Features),
    Device(Target),
    All,
}

impl Word {
    fn is_part_of(&self, device: Target) -> bool {
        match *self {
            Self::Version(version) => version == device.version,
            Self::Level(level) => level == device.level,
            Self::Features(features) => device.named.contains(features),
            Self::Device(other) => other.device == device.device,
            Self::All => false,
        }
    }
}

fn set_once<T: Copy + PartialEq>(
    slot: &mut Option<T>,
    value: T,
    what: &'static str,
    word: &str,
) -> Result<(), ParseError> {
    match slot.replace(value) {
        Some(earlier) if earlier != value => Err(ParseError::new(Problem::Second(what), word)),
        _ => Ok(()),
    }
}
