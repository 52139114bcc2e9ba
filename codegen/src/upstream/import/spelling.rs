//! How a block writes its requirement, and the choice of few blocks for many rows.

use std::collections::BTreeSet;

use toml_edit::{Table, Value};

use super::edit::{array, flag, nonempty_array, set};
use super::vocabulary::Vocabulary;
use crate::syntax::{Item, Support, Text};
use crate::upstream::common::products::by_vote;
use crate::upstream::common::{Names, Requirement, Row, Version};

/// All that a block says of its rows beside their tuples.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spelling {
    pub since: Version,
    implied: bool,
    written: Requirement,
}

impl Spelling {
    pub fn of(block: &Support, since: Version, vocabulary: &Vocabulary<'_>) -> Self {
        let present =
            |name: &Text| vocabulary.types.renames.features.present(name.get_ref()).to_owned();
        let all_of: Names = block.all_of.iter().map(present).collect();
        let way = |way| {
            let names = Item::one_or_many(way).iter().filter_map(Item::text);
            names.map(|name| present(&name)).chain(all_of.clone()).collect()
        };
        let ways = match &block.any_of {
            Some(any_of) => any_of.get_ref().iter().map(way).collect(),
            None => BTreeSet::from([all_of.clone()]),
        };
        Self { since, implied: block.implied, written: Requirement(ways) }
    }

    fn gives(&self, row: &Row, vocabulary: &Vocabulary<'_>) -> bool {
        let with_implied = || {
            let implied = vocabulary.types.implied_by(row.tuple.values());
            self.written.with_implied(&implied, vocabulary.types.fallback.as_deref())
        };
        self.since == row.since
            && if self.implied {
                with_implied() == row.requirement
            } else {
                self.written == row.requirement
            }
    }

    /// The ways to write `row` that a person would think of.
    fn candidates(row: &Row, vocabulary: &Vocabulary<'_>) -> BTreeSet<Self> {
        let implied = vocabulary.types.implied_by(row.tuple.values());
        let rest = row.requirement.0.iter().map(|way| way - &implied).collect();
        let forms =
            [(false, row.requirement.0.clone()), (true, rest), (true, [Names::new()].into())];
        // `any_of` has no form for a way that needs nothing.
        let forms =
            forms.into_iter().filter(|(_, ways)| ways.len() == 1 || !ways.contains(&Names::new()));
        forms
            .map(|(implied, ways)| Self { since: row.since, implied, written: Requirement(ways) })
            .filter(|spelling| spelling.gives(row, vocabulary))
            .collect()
    }

    /// Older blocks first, then those of profiles, then those of extensions.
    fn rank(&self, vocabulary: &Vocabulary<'_>) -> impl Ord + use<> {
        let features = self.written.0.iter().flatten().map(|name| vocabulary.feature_rank(name));
        (self.since, self.implied, BTreeSet::from_iter(features))
    }

    /// Writes all but `since`, which depends on the operator.
    pub fn write(&self, block: &mut Table, vocabulary: &Vocabulary<'_>) {
        let ways = &self.written.0;
        let common = ways.iter().cloned().reduce(|common, way| &common & &way).unwrap_or_default();
        let common = if ways.len() > 1 && ways.contains(&common) { Names::new() } else { common };
        let sorted = |names: Names| {
            let mut names = Vec::from_iter(names);
            names.sort_by_key(|name| vocabulary.feature_rank(name));
            names
        };
        let mut any_of = Vec::from_iter(ways.iter().map(|way| sorted(way - &common)));
        any_of.retain(|way| !way.is_empty());
        any_of.sort_by_key(|way| vocabulary.feature_rank(&way[0]));
        let way = |way: Vec<String>| if way.len() == 1 { Value::from(&way[0]) } else { array(way) };
        set(block, "any_of", nonempty_array(any_of.into_iter().map(way)));
        set(block, "all_of", nonempty_array(sorted(common)));
        set(block, "implied", flag(self.implied));
    }
}

/// Gives each row the spelling that suits the most rows, so that a product stays in one block.
///
/// A row comes with the spelling that it has. That wins a tie, and then one of `existing`; a new
/// one is taken only if some row needs it.
pub fn group<'r>(
    rows: &[(&'r Row, Option<&Spelling>)],
    existing: &[Spelling],
    vocabulary: &Vocabulary<'_>,
) -> Vec<(Spelling, Vec<&'r Row>)> {
    let is_homeless = |row: &&Row| !existing.iter().any(|one| one.gives(row, vocabulary));
    // Of equals, the plainest comes first: spelled out rather than implied.
    let all = rows.iter().map(|(row, _)| *row);
    let mut new = by_vote(all, |row| Vec::from_iter(Spelling::candidates(row, vocabulary)));
    new.retain(|_, rows| rows.iter().any(is_homeless));
    let choices = |(row, own): &&(&Row, Option<&Spelling>)| {
        let all = own.iter().copied().chain(existing).chain(new.keys());
        all.filter(|spelling| spelling.gives(row, vocabulary)).cloned().collect()
    };
    let groups = by_vote(rows, choices).into_iter();
    let mut groups =
        Vec::from_iter(groups.map(|(key, rows)| (key, rows.iter().map(|(row, _)| *row).collect())));
    groups.sort_by_cached_key(|(spelling, _)| spelling.rank(vocabulary));
    groups
}
