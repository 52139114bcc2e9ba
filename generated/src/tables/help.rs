//! What the tables say to do about a refusal.

use super::{Operator, Pattern, Row, Tables, Target, Tuple, TypeClass, TypeInfo, VersionId};
use crate::Kind;
use crate::validate::{Check, Element};

/// A rule or a limit, as its operator's file gives it.
pub struct RuleInfo {
    pub id: &'static str,
    pub kind: Kind,
    /// Whether breaking it leaves the model passing. Only a device's rule may be.
    pub is_warning: bool,
    /// The condition, in the rule language.
    pub require: &'static str,
    /// The condition in a sentence.
    pub summary: Option<&'static str>,
    pub since: VersionId,
    pub until: Option<VersionId>,
    pub help: Option<&'static str>,
}

impl RuleInfo {
    pub const fn new(id: &'static str, kind: Kind, require: &'static str) -> Self {
        let (is_warning, since) = (false, VersionId::FIRST);
        Self { id, kind, is_warning, require, summary: None, since, until: None, help: None }
    }

    pub const fn warning(self) -> Self {
        Self { is_warning: true, ..self }
    }

    pub const fn summary(self, summary: &'static str) -> Self {
        Self { summary: Some(summary), ..self }
    }

    pub const fn since(self, since: VersionId) -> Self {
        Self { since, ..self }
    }

    pub const fn until(self, until: VersionId) -> Self {
        Self { until: Some(until), ..self }
    }

    pub const fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }
}

/// What to do about tuples that are refused.
pub struct Remedy {
    pub tuples: &'static [Tuple],
    pub help: &'static str,
}

impl Operator {
    pub fn rule(&self, id: &str) -> Option<&'static RuleInfo> {
        self.rule_list.iter().find(|rule| rule.id == id)
    }

    pub(crate) fn help_for_check(&self, check: Check) -> Option<&'static str> {
        match check {
            Check::Rule(id) => self.rule(id)?.help,
            Check::ShapeOf(name) => {
                self.inputs.iter().chain(self.outputs).find(|argument| argument.name == name)?.help
            }
            _ => None,
        }
    }

    /// The tuple's own remedy, or else that of a type which `target` takes nowhere in this operator.
    pub fn help_for_tuple(
        &self,
        tables: &Tables,
        pattern: Pattern,
        target: &Target,
    ) -> Option<&'static str> {
        let mut remedies = self.remedies.iter();
        let remedy = remedies.find(|one| one.tuples.iter().any(|tuple| pattern.matches(*tuple)));
        remedy.map(|remedy| remedy.help).or_else(|| {
            (0..self.column_count).find_map(|column| {
                let ty = pattern.tuple.get(column)?;
                let takes_it = |row: &Row| row.tuple.get(column) == Some(ty) && row.is_on(target);
                tables[ty].help.filter(|_| !self.rows.iter().any(takes_it))
            })
        })
    }

    /// The row that differs in the fewest columns. Ties go to rows of `target`'s version, then to
    /// those that keep the values, that it has, that are most alike, and that keep the inputs' types.
    pub fn nearest_row(
        &self,
        tables: &Tables,
        pattern: Pattern,
        target: &Target,
    ) -> Option<&'static Row> {
        self.rows.iter().min_by_key(|row| {
            let differences = || pattern.differences(row.tuple);
            let changes = || {
                differences().filter_map(|column| {
                    Some((&tables[pattern.tuple.get(column)?], &tables[row.tuple.get(column)?]))
                })
            };
            (
                differences().count(),
                row.since > target.version,
                changes().filter(|(old, new)| !new.holds_every_value_of(old)).count(),
                !row.is_on(target),
                changes().filter(|(old, new)| !old.has_class_of(new)).count(),
                changes().map(|(old, new)| u32::from(old.bits.abs_diff(new.bits))).sum::<u32>(),
                core::cmp::Reverse(differences().next()),
            )
        })
    }
}

impl TypeInfo {
    fn has_class_of(&self, other: &Self) -> bool {
        core::mem::discriminant(&self.class) == core::mem::discriminant(&other.class)
    }

    fn holds_every_value_of(&self, other: &Self) -> bool {
        use TypeClass::{Bool, Float, Integer};
        match (self.class, other.class) {
            (Integer | Float { .. }, Bool) => true,
            (Integer, Integer) => self.bits >= other.bits,
            // The hidden bit makes up for the sign, which the integer's width counts too.
            (Float { exponent_bits, .. }, Integer) => self.bits - exponent_bits + 1 >= other.bits,
            (Float { exponent_bits: own, .. }, Float { exponent_bits: theirs, .. }) => {
                own >= theirs && self.bits - own >= other.bits - theirs
            }
            _ => false,
        }
    }
}

impl Element<'_> {
    /// What to do where this type is refused.
    pub fn help(self, tables: &Tables) -> Option<&'static str> {
        match self {
            Self::Known(id) => tables[id].help,
            Self::Foreign(name) => {
                let mut listed = tables.mlir.foreign_types.iter();
                listed.find(|(spelling, _)| *spelling == name).map(|(_, help)| *help)
            }
        }
    }
}
