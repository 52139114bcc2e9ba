//! What an operator tells of its inputs, attributes, outputs and rules.

use core::fmt;

use super::{Operator, Type};
use crate::tables::{self, ArgumentType, Arity, AttributeKind, Presence, Rank, TypeClass};
use crate::{AttributeValue, Kind, Tables};

/// An input or an output of an operator.
#[derive(Clone, Copy)]
pub struct Argument {
    pub(super) operator: Operator,
    pub(super) entry: &'static tables::Argument,
}

impl Argument {
    /// The specification's name.
    pub fn name(self) -> &'static str {
        self.entry.name
    }

    /// The type variable that its element type is, if it is one.
    pub fn type_variable(self) -> Option<&'static str> {
        let ArgumentType::Variable(index) = self.entry.ty else { return None };
        Some(self.operator.entry.variables[index])
    }

    /// Its element type, if that is always the same, as a shape value's is.
    pub fn fixed_type(self) -> Option<Type> {
        let tables = self.operator.tables;
        let id = match self.entry.ty {
            ArgumentType::Fixed(id) => id,
            ArgumentType::Shape => tables.find_type(|ty| ty.class == TypeClass::Shape)?,
            ArgumentType::Variable(_) | ArgumentType::Any => return None,
        };
        Some(Type { tables, id })
    }

    /// The least rank that it may have.
    pub fn min_rank(self) -> usize {
        match self.entry.rank {
            Rank::Exactly(min) | Rank::Between(min, _) | Rank::UpToLevel { min, .. } => min,
            Rank::Any => 0,
        }
    }

    /// The greatest rank that it may have, unless only the level bounds it.
    pub fn max_rank(self) -> Option<usize> {
        match self.entry.rank {
            Rank::Exactly(max) | Rank::Between(_, max) => Some(max),
            Rank::UpToLevel { .. } | Rank::Any => None,
        }
    }

    /// Whether it may be several tensors: a list, or values and then their scales.
    pub fn is_list(self) -> bool {
        self.entry.arity != Arity::One
    }

    /// Whether it may be left out.
    pub fn is_optional(self) -> bool {
        self.entry.is_optional
    }

    /// Whether it must be a compile-time constant, unless an extension lifts the demand.
    pub fn must_be_constant(self) -> bool {
        self.entry.constness.is_demand()
    }
}

/// An attribute of an operator.
#[derive(Clone, Copy)]
pub struct Attribute {
    pub(super) operator: Operator,
    pub(super) entry: &'static tables::Attribute,
}

impl Attribute {
    /// The specification's name.
    pub fn name(self) -> &'static str {
        self.entry.name
    }

    /// What it takes, in words: `a number`, `a list of integers`.
    pub fn takes(self) -> &'static str {
        crate::validate::describe(&self.entry.kind)
    }

    /// The names that it may be, if it is an enum.
    pub fn choices(self) -> impl Iterator<Item = &'static str> {
        let values = match self.entry.kind {
            AttributeKind::Enum(info) | AttributeKind::Type(info, _) => info.values,
            _ => &[],
        };
        values.iter().map(|value| value.name)
    }

    /// Whether it must be given.
    pub fn is_required(self) -> bool {
        self.entry.presence == Presence::Required
    }

    /// The value that it has when left out.
    pub fn default(self) -> Option<AttributeValue<'static>> {
        match self.entry.presence {
            Presence::DefaultBool(value) => Some(value.into()),
            Presence::DefaultInt(value) => Some(value.into()),
            Presence::DefaultName(name) => Some(name.into()),
            Presence::Required | Presence::Optional => None,
        }
    }

    /// The name of the version that added it. Before that, it may only have its default.
    pub fn since(self) -> &'static str {
        self.operator.tables[self.entry.since.max(self.operator.entry.since)].name
    }
}

/// A rule or a limit of an operator.
#[derive(Clone, Copy)]
pub struct Rule {
    pub(super) tables: &'static Tables,
    pub(super) entry: &'static tables::RuleInfo,
}

impl Rule {
    /// The id that a [`Problem`](crate::Problem) and a finding give. Limits may share one.
    pub fn id(self) -> &'static str {
        self.entry.id
    }

    /// What breaking it is a problem of.
    pub fn kind(self) -> Kind {
        self.entry.kind
    }

    /// What must hold, in the specification's rule language.
    pub fn condition(self) -> &'static str {
        self.entry.require
    }

    /// The name of the first version that it binds, if the operator is there by then.
    pub fn since(self) -> &'static str {
        self.tables[self.entry.since].name
    }

    /// What to do when it is broken.
    pub fn help(self) -> Option<&'static str> {
        self.entry.help
    }

    /// The name of the last version that it binds, unless it still does.
    pub fn until(self) -> Option<&'static str> {
        self.entry.until.map(|version| self.tables[version].name)
    }
}

macro_rules! debug_by_name {
    ($($name:ident.$method:ident),*) => {$(
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.$method())
            }
        }
    )*};
}
debug_by_name!(Argument.name, Attribute.name, Rule.id);
