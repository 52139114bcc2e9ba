//! Fits the ways to enable a tuple into LLVM's two maps.
//!
//! The specification allows a tuple if any one of its ways is on, and a way mixes profiles and
//! extensions. LLVM asks its map of profiles and its map of extensions apart, and needs an entry that
//! is met in each map that has the tuple. Listing some ways therefore allows every pairing of one's
//! profiles with another's extensions. Ways are added, the oldest first, while each pairing is still
//! allowed by the specification. So a demand may be stricter than the specification, but never looser.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::VersionId;

pub type Names<'a> = BTreeSet<&'a str>;

/// A version, with profiles and extensions that are all needed, by LLVM's names.
#[derive(Clone, Default)]
pub struct Way<'a> {
    pub since: VersionId,
    pub profiles: Names<'a>,
    pub extensions: Names<'a>,
    /// The profiles that the extensions cannot do without. LLVM demands those of every target.
    pub implied: Names<'a>,
}

impl Way<'_> {
    /// Whether every target that has this way has `other`.
    fn implies(&self, other: &Self) -> bool {
        other.since <= self.since
            && other.extensions.is_subset(&self.extensions)
            && other.profiles.is_subset(&(&self.profiles | &self.implied))
    }

    /// These extensions, with the profiles of `other`.
    fn paired_with(&self, other: &Self) -> Self {
        let since = self.since.max(other.since);
        Self { since, profiles: other.profiles.clone(), ..self.clone() }
    }
}

/// LLVM's word for some profiles or some extensions, of which a target needs one or all.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Mode<'a> {
    pub needs_all: bool,
    pub names: Names<'a>,
}

/// A tuple's entries in one map, of which any one will do. With none, the map demands nothing.
pub type Entries<'a> = Vec<(Mode<'a>, VersionId)>;

#[derive(Default)]
pub struct Demand<'a> {
    pub profiles: Entries<'a>,
    pub extensions: Entries<'a>,
    /// Some target that the specification allows does not meet it.
    pub is_stricter: bool,
}

impl<'a> Demand<'a> {
    /// Unless LLVM `tries_every_entry`, each map gets at most one.
    pub fn of(ways: &[Way<'a>], tries_every_entry: bool) -> Self {
        let mut candidates = weakest(ways.iter(), |a, b| a.implies(b));
        candidates.sort_by_key(|way| way.since);
        let (mut kept, mut demand) = (Vec::new(), Self::default());
        for way in candidates {
            kept.push(way);
            let mut pairs = kept.iter().flat_map(|a| kept.iter().map(move |b| a.paired_with(b)));
            let is_sound = pairs.all(|pair| ways.iter().any(|way| pair.implies(way)));
            let wider = Self::listing(&kept);
            let fits = tries_every_entry || wider.profiles.len().max(wider.extensions.len()) <= 1;
            if is_sound && fits {
                demand = Self { is_stricter: demand.is_stricter, ..wider };
            } else {
                kept.pop();
                demand.is_stricter = true;
            }
        }
        demand
    }

    /// `ways` starts with the oldest.
    fn listing(ways: &[&Way<'a>]) -> Self {
        let mut profiles = entries(ways.iter().map(|way| (way.since, &way.profiles)));
        let mut extensions = entries(ways.iter().map(|way| (way.since, &way.extensions)));
        // A map that asks for nothing but the oldest version adds nothing to the other.
        let is_idle = |entries: &Entries<'_>| {
            entries.iter().any(|(mode, since)| mode.names.is_empty() && *since == ways[0].since)
        };
        if is_idle(&extensions) {
            extensions.clear();
        } else if is_idle(&profiles) {
            profiles.clear();
        }
        Self { profiles, extensions, is_stricter: false }
    }
}

/// One entry for each set of names that are all needed. Single names of one version share an entry.
fn entries<'w, 'a: 'w>(needs: impl Iterator<Item = (VersionId, &'w Names<'a>)>) -> Entries<'a> {
    let (mut entries, mut singles) = (Vec::new(), BTreeMap::<VersionId, Names<'a>>::new());
    for (since, names) in weakest(needs, |a, b| a.0 >= b.0 && a.1.is_superset(b.1)) {
        match names.len() {
            1 => singles.entry(since).or_default().extend(names),
            _ => entries.push((Mode { needs_all: true, names: names.clone() }, since)),
        }
    }
    let any_of = |(since, names)| (Mode { needs_all: false, names }, since);
    entries.extend(singles.into_iter().map(any_of));
    entries
}

/// Without each item that implies another.
fn weakest<T>(items: impl Iterator<Item = T>, implies: impl Fn(&T, &T) -> bool) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.iter().any(|old| implies(&item, old)) {
            kept.retain(|old| !implies(old, &item));
            kept.push(item);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `narrow` needs the profile `int`; `wide` goes with either profile.
    fn all_ways() -> Vec<Way<'static>> {
        let subsets = |[a, b]: [&'static str; 2]| [vec![], vec![a], vec![b], vec![a, b]];
        let mut ways = Vec::new();
        for since in [0, 1].map(VersionId) {
            for profiles in subsets(["int", "fp"]).map(Names::from_iter) {
                for extensions in subsets(["narrow", "wide"]).map(Names::from_iter) {
                    let implied = Names::from_iter(extensions.contains("narrow").then_some("int"));
                    ways.push(Way { since, profiles: profiles.clone(), extensions, implied });
                }
            }
        }
        ways
    }

    /// What `TosaProfileCompliance` does with one map.
    fn meets(entries: &Entries<'_>, version: VersionId, has: &Names<'_>) -> bool {
        let holds = |mode: &Mode<'_>| match mode.needs_all {
            true => mode.names.is_subset(has),
            false => !mode.names.is_disjoint(has),
        };
        entries.is_empty() || entries.iter().any(|(mode, since)| *since <= version && holds(mode))
    }

    #[test]
    fn a_demand_is_never_looser_and_says_when_it_is_stricter() {
        let (all, mut random) = (all_ways(), fastrand::Rng::with_seed(1));
        let is_valid =
            |way: &&Way<'_>| !way.profiles.is_empty() && way.implied.is_subset(&way.profiles);
        for _ in 0..2000 {
            let ways = Vec::from_iter(
                (0..random.usize(1..5)).map(|_| all[random.usize(..all.len())].clone()),
            );
            let tries_every_entry = random.bool();
            let Demand { profiles, extensions, is_stricter } = Demand::of(&ways, tries_every_entry);
            assert!(profiles.len() + extensions.len() > 0);
            assert!(tries_every_entry || profiles.len().max(extensions.len()) == 1);
            for target in all.iter().filter(is_valid) {
                let allowed = ways.iter().any(|way| {
                    way.since <= target.since
                        && way.profiles.is_subset(&target.profiles)
                        && way.extensions.is_subset(&target.extensions)
                });
                let accepted = meets(&profiles, target.since, &target.profiles)
                    && meets(&extensions, target.since, &target.extensions);
                assert!(accepted == allowed || is_stricter && allowed);
            }
        }
    }
}
