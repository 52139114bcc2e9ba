//! Fits the ways to enable a tuple into what LLVM can demand: a version, some profiles and some
//! extensions. Where they do not fit, the demand is stricter than the specification, never looser.

use std::collections::BTreeSet;

use crate::model::VersionId;

type Names<'a> = BTreeSet<&'a str>;

/// A version, with profiles and extensions that are all needed, by LLVM's names.
#[derive(Default)]
pub struct Alternative<'a> {
    pub since: VersionId,
    pub version: &'a str,
    pub profiles: Names<'a>,
    pub extensions: Names<'a>,
    /// For each extension, the profiles of which LLVM demands one on its own account.
    pub owners: BTreeSet<Names<'a>>,
}

impl<'a> Alternative<'a> {
    pub fn add(&mut self, name: &'a str, is_profile: bool, owners: Names<'a>) {
        if is_profile {
            self.profiles.insert(name);
        } else {
            self.extensions.insert(name);
            self.owners.insert(owners);
        }
    }

    /// Whether every target that has this way has `other`, whatever the versions.
    fn implies(&self, other: &Self) -> bool {
        let has = |profile: &&str| {
            self.profiles.contains(profile) || self.owners.contains(&Names::from([*profile]))
        };
        other.extensions.is_subset(&self.extensions) && other.profiles.iter().all(has)
    }
}

/// One side of a demand. With no names it demands nothing.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mode<'a> {
    pub needs_all: bool,
    pub names: Names<'a>,
}

impl<'a> Mode<'a> {
    fn all_of(names: &Names<'a>) -> Self {
        Self { needs_all: names.len() > 1, names: names.clone() }
    }

    /// The mode that any one of `choices` meets, if LLVM can express it.
    fn any_of(choices: &BTreeSet<&Names<'a>>) -> Option<Self> {
        if choices.len() == 1 {
            return choices.first().map(|names| Self::all_of(names));
        }
        let names = choices.iter().copied().flatten().copied().collect();
        choices.iter().all(|names| names.len() == 1).then_some(Self { needs_all: false, names })
    }
}

pub struct Demand<'a> {
    pub version: &'a str,
    pub profiles: Mode<'a>,
    pub extensions: Mode<'a>,
    /// Some target that the specification allows does not meet it.
    pub is_device_view: bool,
}

impl<'a> Demand<'a> {
    /// Keeps the oldest version's ways, so that no model of a released version is refused.
    pub fn of(alternatives: &[Alternative<'a>]) -> Option<Self> {
        let oldest = alternatives.iter().min_by_key(|alternative| alternative.since)?;
        let mut kept =
            weakest(alternatives.iter().filter(|alternative| alternative.since == oldest.since));
        let (mut profiles, extensions) = factored(&kept).unwrap_or_else(|| {
            kept.truncate(1);
            (Mode::all_of(&kept[0].profiles), Mode::all_of(&kept[0].extensions))
        });
        let follows = |alternative: &&Alternative<'_>| {
            alternative.owners.iter().any(|any| any.is_subset(&profiles.names))
        };
        if !profiles.needs_all && kept.iter().all(follows) {
            profiles = Mode::default();
        }
        let is_device_view = alternatives
            .iter()
            .any(|alternative| !kept.iter().any(|kept| alternative.implies(kept)));
        Some(Self { version: oldest.version, profiles, extensions, is_device_view })
    }
}

/// Without those that ask for more than another does.
fn weakest<'w, 'a>(
    alternatives: impl Iterator<Item = &'w Alternative<'a>>,
) -> Vec<&'w Alternative<'a>> {
    let mut kept: Vec<&Alternative<'_>> = Vec::new();
    for alternative in alternatives {
        if !kept.iter().any(|kept| alternative.implies(kept)) {
            kept.retain(|kept| !kept.implies(alternative));
            kept.push(alternative);
        }
    }
    kept
}

/// The two sides, if `ways` has every pairing of its profiles with its extensions.
fn factored<'a>(alternatives: &[&Alternative<'a>]) -> Option<(Mode<'a>, Mode<'a>)> {
    let profiles: BTreeSet<&Names<'a>> =
        alternatives.iter().map(|alternative| &alternative.profiles).collect();
    let extensions: BTreeSet<&Names<'a>> =
        alternatives.iter().map(|alternative| &alternative.extensions).collect();
    let is_product = profiles.len() * extensions.len() == alternatives.len();
    Mode::any_of(&profiles).zip(Mode::any_of(&extensions)).filter(|_| is_product)
}
