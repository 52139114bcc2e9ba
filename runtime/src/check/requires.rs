//! The least targets that a model passes.
//!
//! One run against a target with no features gathers all that the model needs; the rest is a
//! small covering problem.

use std::collections::BTreeSet;

use tosa_tables::rules::Num;
use tosa_tables::tables::{Alternative, Features, LevelId, Tables, Target, VersionId};
use tosa_tables::validate::{Observer, Validator};
use tosa_tables::{Kind, Problem};

use super::{Divisible, Pass};
use crate::graph::Graph;

/// Needs with several alternatives multiply the candidates; the smallest this many are kept.
const MOST_CANDIDATES: usize = 64;

/// Visits each graph of a file. It is called for each run, so it need hold only one at a time.
pub type Graphs<'g> = &'g dyn Fn(&mut dyn FnMut(&Graph<'_>));

/// Every target that all of a file's graphs pass and of which no part can be spared, at the tightest
/// level.
pub fn least_targets(
    tables: &'static Tables,
    graphs: Graphs<'_>,
    allow_legacy_rows: bool,
) -> Vec<Target> {
    let floor = tables.target(VersionId::FIRST, Features::NONE, levels(tables)[0]);
    let mut least: Vec<Target> = Vec::new();
    for version in tables.version_ids() {
        let found = passing(tables, graphs, allow_legacy_rows, Target { version, ..floor });
        let new = found
            .into_iter()
            .filter(|target| !least.iter().any(|older| target.named.contains(older.named)));
        least.extend(Vec::from_iter(new));
    }
    least
}

/// The smallest step from `target` to one that the model passes. From a device, that is another.
pub fn nearest_target(
    graph: &Graph<'_>,
    allow_legacy_rows: bool,
    target: Target,
) -> Option<Target> {
    let tables = graph.tables;
    if tables.device_of(&target).is_some() {
        let mut others = tables
            .device_targets()
            .filter(|other| other.device != target.device && !graph.defects().has_errors());
        return others.find(|&target| {
            let mut needs = Needs::default();
            super::run(graph, &Validator { tables, target, allow_legacy_rows }.into(), &mut needs);
            !needs.exceeds_level && !needs.has_other_fault && needs.any_ofs.is_empty()
        });
    }
    let versions = tables.version_ids().filter(|version| *version >= target.version);
    versions
        .map(|version| {
            passing(tables, &|visit| visit(graph), allow_legacy_rows, Target { version, ..target })
        })
        .find_map(|found| found.first().copied())
}

/// Tightest first.
fn levels(tables: &Tables) -> Vec<LevelId> {
    let mut levels: Vec<LevelId> = (0..tables.levels.len() as u8).map(LevelId).collect();
    levels.sort_by_key(|level| {
        tables[*level].limits.iter().map(|limit| i128::from(*limit)).sum::<i128>()
    });
    levels
}

/// The least targets of `floor`'s version that have its features and that the model passes, smallest first.
fn passing(
    tables: &'static Tables,
    graphs: Graphs<'_>,
    allow_legacy_rows: bool,
    floor: Target,
) -> Vec<Target> {
    for level in [floor.level]
        .into_iter()
        .chain(levels(tables).into_iter().filter(|level| *level != floor.level))
    {
        let mut needs = Needs::default();
        let target = tables.target(floor.version, floor.named, level);
        graphs(&mut |graph| {
            needs.has_other_fault |= graph.defects().has_errors();
            if !needs.has_other_fault {
                super::run(
                    graph,
                    &Validator { tables, target, allow_legacy_rows }.into(),
                    &mut needs,
                );
            }
        });
        if needs.has_other_fault {
            break;
        }
        if !needs.exceeds_level {
            return cover(tables, target, &needs.any_ofs)
                .into_iter()
                .map(|named| tables.target(floor.version, named, level))
                .collect();
        }
    }
    Vec::new()
}

/// The least supersets of `floor`'s features that give each need one of its alternatives.
fn cover(tables: &Tables, floor: Target, needs: &BTreeSet<Vec<Alternative>>) -> Vec<Features> {
    let profiles: Vec<Features> = tables
        .members(tables.everything(floor.version).named)
        .filter(|(_, info)| info.is_profile)
        .map(|(bit, _)| bit)
        .collect();
    let extensions = tables.select(Features::ALL, |info| !info.is_profile);
    let mut found = Vec::new();
    for choice in 1..1usize << profiles.len() {
        let chosen: Features = profiles
            .iter()
            .enumerate()
            .filter(|(index, _)| choice >> index & 1 == 1)
            .map(|(_, bit)| *bit)
            .collect();
        let start = chosen.union(floor.named);
        let reach = tables.target(floor.version, start.union(extensions), floor.level);
        found.extend(needs.iter().fold(vec![start], |candidates, alternatives| {
            let usable = alternatives.iter().filter(|alternative| alternative.is_on(&reach));
            minimal(
                candidates
                    .iter()
                    .flat_map(|candidate| {
                        usable.clone().map(|alternative| candidate.union(alternative.features))
                    })
                    .collect(),
            )
        }));
    }
    minimal(found)
}

/// Drops each set that holds another, and puts the smallest first.
fn minimal(mut sets: Vec<Features>) -> Vec<Features> {
    sets.sort_by_key(|set| (set.count(), *set));
    let mut kept: Vec<Features> = Vec::new();
    for set in sets {
        if kept.len() < MOST_CANDIDATES && !kept.iter().any(|smaller| set.contains(*smaller)) {
            kept.push(set);
        }
    }
    kept
}

#[derive(Default)]
struct Needs {
    any_ofs: BTreeSet<Vec<Alternative>>,
    exceeds_level: bool,
    has_other_fault: bool,
    alternatives: Vec<Alternative>,
    folded: Vec<Num>,
}

impl Pass for Needs {
    fn folded(&mut self) -> &mut Vec<Num> {
        &mut self.folded
    }
}

impl Divisible for Needs {
    fn fork(&self) -> Self {
        Self::default()
    }

    fn join(&mut self, later: Self) {
        self.any_ofs.extend(later.any_ofs);
        self.exceeds_level |= later.exceeds_level;
        self.has_other_fault |= later.has_other_fault;
    }
}

impl Observer for Needs {
    fn problem(&mut self, problem: Problem<'_>) {
        let Some(alternatives) = problem.alternatives else {
            self.exceeds_level |= problem.is_broken() && problem.kind == Kind::Level;
            self.has_other_fault |= problem.is_broken() && problem.kind != Kind::Level;
            return;
        };
        self.alternatives.clear();
        alternatives(&mut |alternative| self.alternatives.push(alternative));
        if !self.any_ofs.contains(&self.alternatives) {
            self.any_ofs.insert(self.alternatives.clone());
        }
    }

    fn element(&mut self, _result: usize, value: Num) {
        self.folded.push(value);
    }
}
