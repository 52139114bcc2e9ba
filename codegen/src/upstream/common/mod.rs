//! What a spec directory and a `tosa.xml` both state, by name and in the TOML's spelling.
//!
//! The checked model and the XML reader each lower to [`CommonSpec`], so that `diff` and `import`
//! compare like with like and never see an id or an element.

mod argument;
mod lower;
pub mod products;
mod renames;
mod row;

use std::collections::{BTreeMap, BTreeSet};

pub use argument::{Argument, Category, Constant, Dimension, Shape, includes};
use indexmap::IndexMap;
pub use renames::Renames;
pub use row::{ABSENT, Names, Requirement, Row, Targets, Tuple, Version};

use crate::language::Expression;

#[derive(Default)]
pub struct CommonSpec {
    /// Whether each version is a draft.
    pub versions: BTreeMap<Version, bool>,
    pub profiles: Vec<String>,
    pub extensions: IndexMap<String, Extension>,
    /// The value of each limit at each level.
    pub levels: IndexMap<String, IndexMap<String, i64>>,
    pub enums: IndexMap<String, IndexMap<String, EnumValue>>,
    pub operators: BTreeMap<String, Operator>,
}

pub struct Extension {
    pub profiles: Names,
    pub experimental: bool,
}

#[derive(PartialEq, Eq)]
pub struct EnumValue {
    pub number: i64,
    pub needs: Option<String>,
    /// Whether `needs` departs from the XML on purpose.
    pub is_corrected: bool,
}

pub struct Operator {
    pub group: String,
    /// The inputs, then the attributes, then the outputs.
    pub arguments: Vec<Argument>,
    /// The names that each tuple gives a type or a size.
    pub variables: Vec<String>,
    /// The type variables that no tuple gives.
    pub free: Vec<String>,
    pub rows: BTreeSet<Row>,
    pub limits: Vec<Limit>,
}

/// `of` may not exceed the level's `max`.
#[derive(Clone, PartialEq, Eq)]
pub struct Limit {
    pub of: Expression,
    pub max: String,
}

impl CommonSpec {
    /// The oldest version in which a row passes `test`.
    pub fn first_row(&self, test: impl Fn(&Row) -> bool) -> Option<Version> {
        let rows = self.operators.values().flat_map(|operator| &operator.rows);
        rows.filter(|row| test(row)).map(|row| row.since).min()
    }

    /// The oldest version in which a row needs `extension`.
    pub fn first_use(&self, extension: &str) -> Option<Version> {
        self.first_row(|row| row.requirement.0.iter().any(|way| way.contains(extension)))
    }

    /// The least targets that enable one of `rows`. Some may be more than the least.
    pub fn targets(&self, rows: &[&Row]) -> Targets {
        let of_row = |row: &&Row| {
            let ways = row.requirement.0.iter().flat_map(|way| self.with_owners(way));
            Vec::from_iter(ways.map(|features| (row.since, features)))
        };
        Targets(rows.iter().flat_map(of_row).collect())
    }

    /// Each way to give the extensions among `features` a profile that owns them.
    fn with_owners(&self, features: &Names) -> BTreeSet<Names> {
        let extensions = features.iter().filter_map(|name| self.extensions.get(name));
        extensions.fold(BTreeSet::from([features.clone()]), |targets, extension| {
            let with_owner = |target: &Names| match extension.profiles.is_disjoint(target) {
                true => {
                    extension.profiles.iter().map(|one| target | &[one.clone()].into()).collect()
                }
                false => vec![target.clone()],
            };
            targets.iter().flat_map(with_owner).collect()
        })
    }

    /// `features`, with the profile that each extension cannot do without.
    pub fn with_sole_owners(&self, features: &Names) -> Names {
        let extensions = features.iter().filter_map(|name| self.extensions.get(name));
        let owners = extensions.map(|extension| &extension.profiles).filter(|of| of.len() == 1);
        owners.flatten().chain(features).cloned().collect()
    }

    /// Whether every target that enables `narrow` enables `wide`, as the checker can tell.
    pub fn covers(&self, wide: &Row, narrow: &Row) -> bool {
        let mut targets = narrow.requirement.0.iter().map(|way| self.with_sole_owners(way));
        wide.since <= narrow.since
            && targets.all(|has| wide.requirement.0.iter().any(|needs| needs.is_subset(&has)))
    }
}

impl Operator {
    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.name == name)
    }

    pub fn arguments_of(&self, category: Category) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(move |argument| argument.category == category)
    }

    /// Conditions that its arguments' ranks and shapes put on every use.
    pub fn facts(&self) -> Vec<Expression> {
        let tensors = self.arguments.iter().filter(|argument| !argument.list);
        let mut facts = Vec::from_iter(tensors.clone().filter_map(Argument::rank_condition));
        let mut first_uses = BTreeMap::new();
        for argument in tensors {
            let dimensions = argument.shape.dimensions().iter().enumerate();
            for (axis, dimension) in dimensions.filter(|(_, one)| one.text.as_str() != "_") {
                let size = format!("dim({}, {axis})", argument.name);
                let first =
                    first_uses.entry(dimension.text.canonical_text()).or_insert(size.clone());
                facts.push(format!("{first} == {size}"));
            }
        }
        facts.into_iter().map(Expression::from).collect()
    }

    /// The version of its oldest row.
    pub fn since(&self) -> Option<Version> {
        self.rows.iter().map(|row| row.since).min()
    }
}
