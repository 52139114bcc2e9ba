//! From the parts of the checked model to those of the tables, where the types alone say how.

use std::collections::{BTreeMap, BTreeSet};

use tosa_codegen::model::{self, FeatureId, RuleKind};
use tosa_tables::Kind;
use tosa_tables::tables::{self, Features};

/// The model is never freed, so the tables borrow its strings and its plans.
pub trait Lower<T> {
    fn lower(&'static self) -> T;
}

/// A struct of the tables. The fields before the `;` are those of `$from` with the same names.
macro_rules! fields {
    ($from:expr => $to:ident { $($same:ident),* $(; $($other:ident: $value:expr),* $(,)?)? }) => {
        tosa_tables::tables::$to { $($same: $from.$same.lower(),)* $($($other: $value,)*)? }
    };
}
pub(super) use fields;

pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub fn each<A, B>(items: impl IntoIterator<Item = A>, lower: impl FnMut(A) -> B) -> &'static [B] {
    Vec::from_iter(items.into_iter().map(lower)).leak()
}

macro_rules! lower {
    ($($from:ty => $to:ty: |$value:ident| $body:expr;)*) => {
        $(impl Lower<$to> for $from {
            fn lower(&'static self) -> $to {
                let $value = self;
                $body
            }
        })*
    };
}
pub(super) use lower;

/// Enums that the model and the tables both have, with the same variants.
macro_rules! variants {
    ($($name:ident { $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* })*) => {
        $(impl Lower<tables::$name> for $name {
            fn lower(&'static self) -> tables::$name {
                match self {
                    $(Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        tables::$name::$variant $(($($item.lower()),*))? $({ $($field: $field.lower()),* })?
                    })*
                }
            }
        })*
    };
}
pub(super) use variants;

lower! {
    bool => bool: |value| *value;
    u8 => u8: |value| *value;
    u32 => u32: |value| *value;
    i64 => i64: |value| *value;
    usize => usize: |value| *value;
    String => &'static str: |text| text;
    model::Expression => &'static str: |expression| expression.as_str();
    // `check` bounds how many there are of each.
    model::VersionId => tables::VersionId: |id| tables::VersionId(id.0 as u8);
    model::TypeId => tables::TypeId: |id| tables::TypeId(id.0 as u8);
    FeatureId => Features: |id| Features::bit(id.0);
    model::Features => Features: |set| set.iter().map(|id| Features::bit(id.0)).collect();
    model::Devices => tables::Devices: |set| {
        set.iter().fold(tables::Devices::NONE, |all, id| all.union(tables::Devices::bit(id.0)))
    };
    RuleKind => Kind: |kind| match kind {
        RuleKind::Shape => Kind::Shape,
        RuleKind::Attribute => Kind::Attribute,
        RuleKind::Type => Kind::Type,
        RuleKind::Level => Kind::Level,
        RuleKind::Structure => Kind::Structure,
        RuleKind::Device => Kind::Device,
    };
}

impl<A: Lower<B>, B> Lower<Option<B>> for Option<A> {
    fn lower(&'static self) -> Option<B> {
        self.as_ref().map(A::lower)
    }
}

impl<A: Lower<B>, B> Lower<&'static [B]> for Vec<A> {
    fn lower(&'static self) -> &'static [B] {
        each(self, A::lower)
    }
}

impl<A: Lower<B>, B> Lower<&'static [B]> for BTreeSet<A> {
    fn lower(&'static self) -> &'static [B] {
        each(self, A::lower)
    }
}

impl<A: Lower<C>, B: Lower<D>, C, D> Lower<(C, D)> for (A, B) {
    fn lower(&'static self) -> (C, D) {
        (self.0.lower(), self.1.lower())
    }
}

impl<A: Lower<C>, B: Lower<D>, C, D> Lower<&'static [(C, D)]> for BTreeMap<A, B> {
    fn lower(&'static self) -> &'static [(C, D)] {
        each(self, |(key, value)| (key.lower(), value.lower()))
    }
}
