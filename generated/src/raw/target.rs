//! A target as ids: building, reading and printing one.

use core::fmt::Display;

use super::{Features, LevelId, Tables, VersionId, lazy};
use crate::ParseError;
use crate::names::{Problem, spells};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub version: VersionId,
    pub level: LevelId,
    /// The profiles and extensions as the user gave them.
    pub named: Features,
    /// Those that count.
    pub effective: Features,
}

impl Target {
    pub fn display(self, tables: &Tables) -> impl Display {
        lazy(move |f| {
            f.write_str(tables[self.version].name)?;
            tables.feature_names(self.named).try_for_each(|name| write!(f, ",{name}"))?;
            if self.level != LevelId::DEFAULT {
                write!(f, ",{}", tables[self.level].name)?;
            }
            Ok(())
        })
    }
}

#[doc(hidden)]
impl Tables {
    pub fn target(&self, version: VersionId, named: Features, level: LevelId) -> Target {
        let effective =
            self.select(named, |info| info.since <= version && info.owners.overlaps(named));
        Target { version, level, named, effective }
    }

    pub fn everything(&self, version: VersionId) -> Target {
        let all = self.target(version, Features::ALL, LevelId::DEFAULT);
        Target { named: all.effective, ..all }
    }

    pub fn parse_target(&self, text: &str) -> Result<Target, ParseError> {
        let (mut version, mut level, mut named, mut all) = (None, None, Features::NONE, false);
        let groups = text.split(|c: char| c == ',' || c.is_whitespace());
        let words = groups.flat_map(|group| group.split('+').enumerate());
        for (position, word) in words.filter(|(_, word)| !word.is_empty()) {
            if let Some(index) = self.versions.iter().position(|v| spells(word, v.name)) {
                set_once(&mut version, VersionId(index as u8), "version", word)?;
            } else if let Some(index) = self.levels.iter().position(|l| spells(word, l.name)) {
                set_once(&mut level, LevelId(index as u8), "level", word)?;
            } else if spells(word, "all") {
                all = true;
            } else {
                let unknown = Problem::Unknown("version, profile, extension or level");
                named = named.union(
                    self.features_called(word, position > 0)
                        .ok_or(ParseError::new(unknown, word))?,
                );
            }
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
