//! One operator, as it is and as it should be.

use std::collections::BTreeSet;

use super::existing::Existing;
use super::layout::Layout;
use super::vocabulary::Vocabulary;
use crate::upstream::common::{Argument, Names, Operator, Row, Version};

pub struct Update<'a> {
    pub wanted: &'a Operator,
    pub existing: Option<&'a Existing<'a>>,
    pub vocabulary: &'a Vocabulary<'a>,
    pub layout: Layout,
    /// The extensions that the file is to state once, for all its rows.
    pub needs: Names,
    /// The wanted rows, as blocks give them: without `needs`.
    pub rows: BTreeSet<Row>,
}

impl<'a> Update<'a> {
    pub fn new(
        wanted: &'a Operator,
        existing: Option<&'a Existing<'a>>,
        vocabulary: &'a Vocabulary<'a>,
    ) -> Self {
        let old = existing.map(|existing| Layout::of(existing.checked)).unwrap_or_default();
        let layout = old.adapted(wanted, &vocabulary.types);
        let needs = existing.map(|one| needs(one, wanted, vocabulary)).unwrap_or_default();
        let rows = wanted.rows.iter().map(|row| row.without(&needs)).collect();
        Self { wanted, existing, vocabulary, layout, needs, rows }
    }

    pub fn old_layout(&self) -> Layout {
        self.existing.map(|existing| Layout::of(existing.checked)).unwrap_or_default()
    }

    /// The version that the file's `since` gives now, or would if left out.
    pub fn old_since(&self) -> Option<Version> {
        let first = self.vocabulary.wanted.versions.keys().next().copied();
        self.existing.map(|existing| existing.model.number(existing.checked.since)).or(first)
    }

    /// The XML dates only rows, so an operator's version moves when its oldest row does.
    pub fn since(&self) -> Option<Version> {
        match self.existing {
            Some(existing) if existing.spec.since() == self.wanted.since() => self.old_since(),
            _ => self.wanted.since(),
        }
    }

    /// The XML's own version, if that is a draft and the operator is older.
    pub fn draft(&self) -> Option<Version> {
        let (newest, is_draft) = self.vocabulary.wanted.versions.last_key_value()?;
        (*is_draft && self.since() < Some(*newest)).then_some(*newest)
    }

    /// The XML dates no argument. One that a draft adds to an older operator is the draft's.
    pub fn draft_of_addition(&self, argument: &Argument) -> Option<Version> {
        let is_new = self.existing?.spec.argument(&argument.name).is_none();
        self.draft().filter(|_| is_new)
    }

    /// `stem`, with a number if a rule or a limit has that id.
    pub fn unused_id(&self, stem: &str) -> String {
        let is_taken = |id: &String| {
            self.existing.is_some_and(|existing| {
                let rules = existing.checked.rules.iter().map(|rule| &rule.id);
                rules
                    .chain(existing.checked.limits.iter().map(|limit| &limit.id))
                    .any(|one| one == id)
            })
        };
        let (mut id, mut number) = (stem.to_owned(), 1);
        while is_taken(&id) {
            number += 1;
            id = format!("{stem}-{number}");
        }
        id
    }
}

/// The extensions that every wanted row needs, and that no block of the file names yet.
fn needs(existing: &Existing<'_>, wanted: &Operator, vocabulary: &Vocabulary<'_>) -> Names {
    let ways = |operator: &Operator| {
        Vec::from_iter(operator.rows.iter().flat_map(|row| row.requirement.0.iter().cloned()))
    };
    let (old, new) = (ways(existing.spec), ways(wanted));
    let is_needed = |name: &&String| {
        new.iter().all(|way| way.contains(*name))
            && (existing.needs.contains(*name) || old.iter().all(|way| !way.contains(*name)))
    };
    let needs: Names = vocabulary.wanted.extensions.keys().filter(is_needed).cloned().collect();
    // A block is left with something to ask for.
    if new.contains(&needs) { &needs & &existing.needs } else { needs }
}

/// Only an argument that may be left out can have a `since`.
pub fn is_datable(argument: &Argument) -> bool {
    argument.optional == Some(true)
}
