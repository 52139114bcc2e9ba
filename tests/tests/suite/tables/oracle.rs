//! A reading of `tosa-codegen export rows` that shares no logic with the tables.
//!
//! If `TOSA_ROWS` names a file in that format, it is read instead.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;
use std::{env, fs};

use tosa_tables::{ElementType, Extension, Op, Profile, Target, Version};

use crate::support::codegen;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Profile(Profile),
    Extension(Extension),
}

/// A version and some features: what a row asks for, or what a target names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Terms {
    pub version: Version,
    pub features: BTreeSet<Feature>,
}

impl Terms {
    pub fn with(&self, features: impl IntoIterator<Item = Feature>) -> Self {
        Self { features: self.features.iter().copied().chain(features).collect(), ..*self }
    }

    pub fn without(&self, feature: Feature) -> Self {
        Self { features: &self.features - &[feature].into(), ..*self }
    }

    /// `None` if there is no profile.
    pub fn target(&self) -> Option<Target> {
        let Feature::Profile(first) = *self.features.first()? else { return None };
        let add = |target: Target, feature: &Feature| match *feature {
            Feature::Profile(profile) => target.with_profile(profile),
            Feature::Extension(extension) => target.with_extension(extension),
        };
        Some(self.features.iter().fold(Target::new(self.version, first), add))
    }

    pub fn meets(&self, demand: &Self) -> bool {
        let counts = |feature: &Feature| match *feature {
            Feature::Profile(_) => true,
            Feature::Extension(extension) => {
                let is_named = |owner| self.features.contains(&Feature::Profile(owner));
                extension.since() <= self.version && extension.profiles().any(is_named)
            }
        };
        demand.version <= self.version
            && demand.features.is_subset(&self.features)
            && demand.features.iter().all(counts)
    }
}

pub type Tuple = (Op, Vec<ElementType>);

/// Each legal tuple, with every way to enable it.
pub static ROWS: LazyLock<BTreeMap<Tuple, BTreeSet<Terms>>> = LazyLock::new(|| {
    let text = match env::var_os("TOSA_ROWS") {
        Some(path) => fs::read_to_string(path).unwrap(),
        None => codegen(&["export", "rows"]).stdout,
    };
    let mut rows = BTreeMap::<_, BTreeSet<_>>::new();
    for line in text.lines() {
        let [op, types, version, any_of] = Vec::from_iter(line.split('\t')).try_into().unwrap();
        let ways = any_of.split('|').map(|all_of| Terms {
            version: version.parse().unwrap(),
            features: all_of.split('+').map(feature).collect(),
        });
        rows.entry(tuple(op.parse().unwrap(), types)).or_default().extend(ways);
    }
    assert!(!rows.is_empty());
    rows
});

pub fn allows(tuple: &Tuple, offer: &Terms) -> bool {
    ROWS.get(tuple).is_some_and(|ways| ways.iter().any(|way| offer.meets(way)))
}

fn tuple(op: Op, bindings: &str) -> Tuple {
    let types = BTreeMap::from_iter(bindings.split(',').filter_map(|pair| pair.split_once('=')));
    let names = op.type_variables().iter().map(|variable| types[variable]);
    (op, names.take_while(|name| *name != "-").map(|name| name.parse().unwrap()).collect())
}

fn feature(name: &str) -> Feature {
    name.parse().map_or_else(|_| Feature::Extension(name.parse().unwrap()), Feature::Profile)
}
