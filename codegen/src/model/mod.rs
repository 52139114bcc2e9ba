//! The checked specification. Every name is resolved, so nothing that reads it can fail.

mod case;
mod catalog;
mod device;
#[cfg(feature = "cli")]
mod device_view;
mod executorch;
mod expr;
mod llvm;
mod older;
mod operator;
mod plan;
mod rewrite;
mod spirv;

use std::collections::{BTreeMap, BTreeSet};

pub use case::*;
pub use catalog::*;
pub use device::*;
pub use executorch::*;
pub use expr::*;
pub use llvm::{LlvmDifference, LlvmFormat};
pub use older::*;
pub use operator::*;
pub use plan::*;
pub use rewrite::*;
pub use spirv::*;

pub use crate::language::{
    Each, Expression, Function, OfEnum, OfGraph, OfList, OfNumber, OfTensor, OfTensors, OfTruth,
    OfType, Relation, Template,
};
pub use crate::syntax::{Corrected, Effect, RuleKind, TypeClass, Withdrawal};

#[derive(Default)]
pub struct Model {
    /// Oldest first.
    pub versions: Vec<Version>,
    /// The profiles, then the extensions.
    pub features: Vec<Feature>,
    pub implied_fallback: Option<FeatureId>,
    pub aliases: Vec<(String, Features)>,
    /// The names of the limits, in the order of each level's values.
    pub limits: Vec<String>,
    pub levels: Vec<Level>,
    pub devices: Vec<Device>,
    /// The device of the overlays, if they name just one.
    pub default_device: Option<DeviceId>,
    /// It has been cut down to what its one device has.
    pub is_device_view: bool,
    pub types: Vec<Type>,
    /// The named sets of types that every operator may use.
    pub sets: Vec<(String, Vec<TypeId>)>,
    pub enums: Vec<Enum>,
    /// Sorted by name.
    pub operators: Vec<Operator>,
    /// The name of each wide type, and the type that `fix` narrows it to.
    pub narrowings: Vec<(String, TypeId)>,
    /// By Rust enum, the names that have a value, which is the position.
    pub variants: BTreeMap<String, Vec<String>>,
    /// Where the TOML lists them, if it does.
    pub variants_at: Option<usize>,
    pub mlir: MlirFormat,
    pub flatbuffer: FlatbufferFormat,
    pub spirv: SpirvFormat,
    pub executorch: ExecutorchFormat,
    /// One for each release, oldest first. There is at least one.
    pub llvm: Vec<LlvmFormat>,
}

/// Profiles and extensions that are all needed.
pub type Features = BTreeSet<FeatureId>;

/// Sets of features of which any one will do.
pub type Requirement = BTreeSet<Features>;

macro_rules! id {
    ($id:ident, $field:ident, $item:ty) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $id(pub usize);

        impl std::ops::Index<$id> for Model {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }
    };
}
id!(VersionId, versions, Version);
id!(FeatureId, features, Feature);
id!(LimitId, limits, String);
id!(DeviceId, devices, Device);
id!(TypeId, types, Type);
id!(EnumId, enums, Enum);

impl Model {
    /// Sorted, as in `bf16+int64|pro_fp`.
    pub fn requirement_text(&self, requirement: &Requirement) -> String {
        let all_of =
            |features: &Features| sorted(features.iter().map(|id| self[*id].name.clone()), "+");
        sorted(requirement.iter().map(all_of), "|")
    }

    /// Sorted, as in `in_t=i8,out_t=i32`; `-` for an operator without type variables.
    pub fn tuple_text(&self, operator: &Operator, row: &Row) -> String {
        let name = |ty: &Option<TypeId>| ty.map_or("-", |id| &self[id].name);
        let types = operator
            .variables
            .iter()
            .zip(&row.types)
            .map(|(variable, ty)| format!("{}={}", variable.name, name(ty)));
        let sizes =
            operator.sizes.iter().zip(&row.sizes).map(|(name, size)| format!("{name}={size}"));
        Some(sorted(types.chain(sizes), ","))
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| "-".into())
    }

    /// The profile or extension that has or had this name.
    pub fn feature_named(&self, name: &str) -> Option<FeatureId> {
        let is_it = |one: &Feature| one.name == name || one.formerly.iter().any(|old| old == name);
        self.features.iter().position(is_it).map(FeatureId)
    }

    /// The type that has or had this name.
    pub fn type_named(&self, name: &str) -> Option<TypeId> {
        let is_it = |ty: &Type| ty.name == name || ty.formerly.iter().any(|old| old == name);
        self.types.iter().position(is_it).map(TypeId)
    }

    /// The level's value of one of the limits that `check` demands of every level.
    pub fn bound(&self, level: &Level, limit: &str) -> i64 {
        self.limits.iter().position(|name| name == limit).map_or(0, |index| level.limits[index])
    }

    /// The type of one element of a tensor of type `id`.
    pub fn element_of(&self, id: TypeId) -> TypeId {
        self[id].element.unwrap_or(id)
    }

    /// `features`, with the profile that each extension cannot do without.
    pub fn with_sole_owners(&self, features: &Features) -> Features {
        let owners = features.iter().map(|id| &self[*id].owners).filter(|owners| owners.len() == 1);
        owners.flatten().chain(features).copied().collect()
    }

    /// Whether every target that enables `narrow` enables `wide`.
    pub fn covers(&self, wide: &Row, narrow: &Row) -> bool {
        wide.since <= narrow.since
            && narrow
                .any_of
                .iter()
                .map(|alternative| self.with_sole_owners(alternative))
                .all(|has| wide.any_of.iter().any(|needs| needs.is_subset(&has)))
    }
}

fn sorted(parts: impl Iterator<Item = String>, separator: &str) -> String {
    Vec::from_iter(BTreeSet::from_iter(parts)).join(separator)
}
