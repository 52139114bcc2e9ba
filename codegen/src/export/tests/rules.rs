//! Chooses the models on both sides of an operator's rules and limits.

use std::collections::BTreeSet;

use super::cases::{Name, Suite, Topic, is_static};
use super::search::{Boundary, Candidate, Search};
use super::targets::{Label, Verdicts};
use crate::model::{Case, Expectation, RuleKind, Step, VersionId};
use crate::oracle::{Fault, Oracle};

/// From how many valid cases a rule's boundary is sought.
const MOST_SEEDS: usize = 12;

impl Suite<'_> {
    /// Both sides of each rule, and of each limit at every level but the first, which is `none`.
    pub fn rules(&mut self, valid: &[Case]) {
        let Oracle { model, operator, version: newest, .. } = self.oracle;
        // One seed for each class and width of the first type: rules seldom look at more.
        let mut kinds = BTreeSet::new();
        let by_type = valid.iter().filter(|case| {
            kinds.insert(
                case.types
                    .first()
                    .copied()
                    .flatten()
                    .map(|ty| (model[ty].class as u8, model[ty].bits)),
            )
        });
        let seeds = Vec::from_iter(valid[..1].iter().chain(&self.seeds).chain(by_type).cloned());
        let mut goals = vec![
            Goal {
                fault: Fault::MaxRank,
                id: "max-rank".into(),
                version: newest,
                is_level: true,
                is_rule: false,
            },
            Goal {
                fault: Fault::MaxSize,
                id: "max-size".into(),
                version: newest,
                is_level: true,
                is_rule: false,
            },
        ];
        goals.extend(operator.plan.iter().enumerate().filter_map(|(index, step)| {
            let Step::Require(rule) = step else { return None };
            Some(Goal {
                fault: Fault::Rule(index),
                id: rule.id.clone(),
                version: rule.until.unwrap_or(newest),
                is_level: rule.kind == RuleKind::Level,
                is_rule: true,
            })
        }));
        let mut unbroken: BTreeSet<&str> =
            goals.iter().filter(|goal| goal.is_rule).map(|goal| &*goal.id).collect();
        for (level, version) in (0..model.levels.len())
            .flat_map(|level| (0..=newest.0).map(move |id| (level, VersionId(id))))
        {
            let search = Search(Oracle { level, version, ..self.oracle });
            let is_due = |goal: &&Goal| match goal.is_level {
                true => level > 0 || model.levels.len() == 1,
                false => level == 0 || unbroken.contains(&*goal.id),
            };
            let due =
                Vec::from_iter(goals.iter().filter(|goal| goal.version == version).filter(is_due));
            for (goal, boundary) in due.iter().zip(boundaries(search, &due, &seeds)) {
                let Some(Boundary { passing, breaking }) = boundary else { continue };
                let at = if level > 0 {
                    format!("-{}", model.levels[level].name)
                } else {
                    String::new()
                };
                let name = |side: &str| format!("{}{at}-{side}", goal.id);
                let breaks = (Topic::Breaks(goal.id.clone()), name("breaks"));
                if self.breaking(search.0, goal, breaks, breaking.case) {
                    unbroken.remove(&*goal.id);
                    self.passing(search.0, (Topic::Passes, name("passes")), passing, 1);
                }
            }
        }
        unbroken.into_iter().for_each(|id| self.gap(&format!("a break of the rule {id}")));
    }

    /// Adds a case that breaks a rule. If it is valid with no level or in another version, it also
    /// gets a passing label there.
    fn breaking(&mut self, oracle: Oracle<'_>, goal: &Goal, name: Name, case: Case) -> bool {
        let verdicts = Verdicts::new(oracle, &case);
        let meant = oracle.judge(&case).faults;
        let is_meant = |faults: &[Fault]| faults == meant && faults.contains(&goal.fault);
        let Some(target) = verdicts.least_targets(is_meant).into_iter().next() else {
            // A profile or an extension lifts it.
            return self.passing(oracle, name, case, usize::MAX);
        };
        let lifted =
            Verdicts::new(Oracle { level: 0, ..oracle }, &case).least_targets(<[Fault]>::is_empty);
        let mut labels = vec![Label::new(target, Some(&goal.id))];
        labels.extend(lifted.into_iter().next().map(|target| Label::new(target, None)));
        self.add(name, case, labels)
    }
}

/// A fault to find a model for.
struct Goal {
    fault: Fault,
    id: String,
    version: VersionId,
    is_level: bool,
    /// Whether the TOML states it, so that it ought to be breakable.
    is_rule: bool,
}

/// For each goal, the `passes` and `breaks` of the TOML if they break nothing else, or else the
/// boundary with the fewest other faults that a search from `seeds` finds.
fn boundaries(search: Search<'_>, goals: &[&Goal], seeds: &[Case]) -> Vec<Option<Boundary>> {
    let mut boundaries = Vec::from_iter(goals.iter().map(|goal| written(search, goal)));
    let seeds = seeds.iter().map(|seed| search.fitted(seed.clone()));
    let mut tried = Vec::new();
    for seed in seeds.filter(|seed| search.faults(seed).is_empty()) {
        // Only a rule that has no model at all is worth another seed.
        let is_open = |goal: &Goal, boundary: &Option<Boundary>| match boundary {
            None => tried.is_empty() || goal.is_rule,
            Some(boundary) => tried.is_empty() && boundary.breaking.other_faults > 0,
        };
        let open = Vec::from_iter(
            goals.iter().zip(&mut boundaries).filter(|(goal, boundary)| is_open(goal, boundary)),
        );
        if open.is_empty() || tried.len() == MOST_SEEDS {
            break;
        } else if tried.contains(&seed) {
            continue;
        }
        let probes = search.probes(&seed);
        for (goal, boundary) in open {
            let hits = probes.iter().filter(|(.., faults)| faults.contains(&goal.fault));
            let Some((parameter, value, _)) = hits
                .min_by_key(|(.., faults)| faults.iter().filter(|one| **one != goal.fault).count())
            else {
                continue;
            };
            let found = search.boundary(&seed, *parameter, *value, goal.fault);
            *boundary = [boundary.take(), found]
                .into_iter()
                .flatten()
                .min_by_key(|boundary| boundary.breaking.other_faults);
        }
        tried.push(seed);
    }
    boundaries
}

fn written(search: Search<'_>, goal: &Goal) -> Option<Boundary> {
    let operator = search.0.operator;
    let side = |expectation: Expectation, wanted: Option<Fault>| -> Option<Candidate> {
        let mut examples = operator.examples.iter().chain(&operator.borrowed);
        let example = examples
            .find(|one| one.rule.as_ref() == Some(&goal.id) && one.expectation == expectation)?;
        let case = example.case.clone().filter(is_static)?;
        search.best([case.clone(), search.fitted(case)], wanted)
    };
    let passing = side(Expectation::Passes, None).filter(|found| found.other_faults == 0)?.case;
    Some(Boundary { passing, breaking: side(Expectation::Breaks, Some(goal.fault))? })
}
