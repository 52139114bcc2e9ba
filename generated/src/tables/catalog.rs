//! The tables as a whole: versions, profiles, extensions, levels, types and enums.

use core::fmt;
use core::ops::{Deref, Index};

use super::{
    DeviceInfo, Devices, ExecutorchFormat, FlatbufferFormat, MlirFormat, Operator, SpirvFormat,
};
use crate::ParseError;
use crate::names::{self, Problem};
use crate::rules::Num;

/// One compiled specification: [`TABLES`](crate::TABLES), or a vendor's base plus overlay.
///
/// Hand it to `tosa_compliance::Checker::with_tables` to check models against it.
pub struct Tables {
    #[doc(hidden)]
    pub targets: TargetTables,
    #[doc(hidden)]
    pub types: &'static [TypeInfo],
    /// Sorted by name.
    #[doc(hidden)]
    pub operators: &'static [&'static Operator],
    /// The name of each wide type, here or in MLIR, and the type that `fix` narrows it to.
    #[doc(hidden)]
    pub narrowings: &'static [(&'static str, TypeId)],
    #[doc(hidden)]
    pub mlir: MlirFormat,
    #[doc(hidden)]
    pub flatbuffer: FlatbufferFormat,
    #[doc(hidden)]
    pub spirv: Option<SpirvFormat>,
    #[doc(hidden)]
    pub executorch: ExecutorchFormat,
}

impl Tables {
    /// Whether `target` allows an operator on a tuple, all given by name. It serves tables that
    /// have no enums; [`Op::allows`](crate::Op::allows) is faster.
    ///
    /// ```
    /// assert_eq!(tosa_tables::TABLES.allows("add", &["bf16"], "1.0,pro_fp"), Ok(false));
    /// ```
    pub fn allows(&self, operator: &str, types: &[&str], target: &str) -> Result<bool, ParseError> {
        let operator = self.parse_operator(operator)?;
        let target = self.parse_target(target)?;
        types.iter().try_for_each(|name| self.parse_type(name).map(drop))?;
        let types = types.iter().filter_map(|name| self.parse_type(name).ok());
        Ok(self.admit(operator.rows_of_types(types).iter(), &target).is_ok())
    }
}

#[doc(hidden)]
impl Tables {
    /// The operator that has or had this name.
    pub fn operator(&self, name: &str) -> Option<&'static Operator> {
        match self.operators.binary_search_by_key(&name, |operator| operator.name) {
            Ok(index) => Some(self.operators[index]),
            Err(_) => self.operators.iter().copied().find(|one| one.formerly.contains(&name)),
        }
    }

    pub fn parse_operator(&self, text: &str) -> Result<&'static Operator, ParseError> {
        let names = self.operators.iter().flat_map(|one| one.names().map(move |name| (name, *one)));
        names::parse(text, "operator", names)
    }

    /// Takes the specification's name or MLIR's.
    pub fn parse_type(&self, text: &str) -> Result<TypeId, ParseError> {
        let spells = |name: &&str| names::spells(text, name);
        self.find_type(|ty| {
            spells(&ty.name) || ty.mlir.contains(&text) || ty.formerly.iter().any(spells)
        })
        .ok_or_else(|| ParseError::new(Problem::Unknown("element type"), text))
    }

    pub fn find_type(&self, wanted: impl Fn(&TypeInfo) -> bool) -> Option<TypeId> {
        self.types.iter().position(wanted).map(|index| TypeId(index as u8))
    }
}

/// The part of the tables that targets are made of. It stands apart so that a program can read a
/// target without linking the operators.
#[derive(Clone, Copy)]
pub struct TargetTables {
    /// Oldest first.
    pub versions: &'static [VersionInfo],
    /// The profiles, then the extensions; an entry's index is its bit in [`Features`].
    pub features: &'static [FeatureInfo],
    /// Other words that a target may use.
    pub aliases: &'static [(&'static str, Features)],
    pub levels: &'static [LevelInfo],
    pub devices: &'static [DeviceInfo],
    /// The device to judge for when no target is given, or none.
    pub default_device: Devices,
}

#[doc(hidden)]
impl Deref for Tables {
    type Target = TargetTables;

    #[inline]
    fn deref(&self) -> &TargetTables {
        &self.targets
    }
}

impl TargetTables {
    pub fn version_ids(&self) -> impl DoubleEndedIterator<Item = VersionId> + Clone + use<> {
        (0..self.versions.len() as u8).map(VersionId)
    }

    pub fn newest_version(&self) -> VersionId {
        VersionId(self.versions.len() as u8 - 1)
    }

    /// Each member of `set`, as a set of its own and as its entry.
    pub fn members(
        &self,
        set: Features,
    ) -> impl Iterator<Item = (Features, &'static FeatureInfo)> + Clone + use<> {
        let all = self.features;
        set.indices().map_while(move |index| Some((Features::bit(index), all.get(index)?)))
    }

    pub fn feature_names(&self, set: Features) -> impl Iterator<Item = &'static str> + use<> {
        self.members(set).map(|(_, info)| info.name)
    }

    pub fn select(&self, set: Features, keep: impl Fn(&FeatureInfo) -> bool) -> Features {
        self.members(set).filter(|(_, info)| keep(info)).map(|(bit, _)| bit).collect()
    }
}

impl fmt::Debug for Tables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tables").field("operators", &self.operators.len()).finish_non_exhaustive()
    }
}

macro_rules! id {
    ($id:ident, $field:ident, $info:ty) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u8);

        #[doc(hidden)]
        impl Index<$id> for Tables {
            type Output = $info;

            #[inline]
            fn index(&self, id: $id) -> &$info {
                &self.$field[usize::from(id.0)]
            }
        }
    };
}
id!(VersionId, versions, VersionInfo);
id!(LevelId, levels, LevelInfo);
id!(TypeId, types, TypeInfo);

impl VersionId {
    pub const FIRST: Self = Self(0);
}

impl TypeId {
    /// No table has this many types.
    pub(crate) const UNKNOWN: Self = Self(u8::MAX);
}

impl LevelId {
    /// The level of a target that names none.
    pub const DEFAULT: Self = Self(0);
}

/// A set of profiles and extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Features(u128);

impl Features {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX);

    pub const fn bit(index: usize) -> Self {
        Self(1 << index)
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub const fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) const fn bits(self) -> u128 {
        self.0
    }

    pub const fn has(self, index: usize) -> bool {
        self.contains(Self::bit(index))
    }

    /// The index of each member, in order.
    pub fn indices(self) -> impl Iterator<Item = usize> + Clone {
        let rests = core::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|rest| *rest != 0).map(|rest| rest.trailing_zeros() as usize)
    }

    pub const fn count(self) -> u32 {
        self.0.count_ones()
    }
}

impl FromIterator<Self> for Features {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::union)
    }
}

pub struct VersionInfo {
    pub name: &'static str,
    pub draft: bool,
    /// Whether a dimension may be `?`.
    pub dynamic_shapes: bool,
}

pub struct FeatureInfo {
    pub name: &'static str,
    /// Its earlier names.
    pub formerly: &'static [&'static str],
    pub is_profile: bool,
    pub since: VersionId,
    /// The profiles beside which it counts. A profile owns itself; what an overlay took away has
    /// no owner.
    pub owners: Features,
    /// It has left the specification, and only its name is left.
    pub is_withdrawn: bool,
    /// How a model can do without it.
    pub help: Option<&'static str>,
}

pub struct LevelInfo {
    pub name: &'static str,
    pub max_rank: i64,
    pub max_log2_size: i64,
    pub limits: &'static [i64],
}

impl LevelInfo {
    #[inline]
    pub fn is_too_large(&self, bytes: u64) -> bool {
        bytes >> self.max_log2_size != 0
    }
}

pub struct TypeInfo {
    pub name: &'static str,
    /// Its earlier names.
    pub formerly: &'static [&'static str],
    pub class: TypeClass,
    pub bits: u8,
    /// How many values along the last dimension share a scale; 1 unless block-scaled.
    pub block: u32,
    /// Its spellings in MLIR, the usual one first.
    pub mlir: &'static [&'static str],
    /// What to do where an operator or a target does not take it.
    pub help: Option<&'static str>,
}

impl TypeInfo {
    pub(crate) const UNKNOWN: Self = Self {
        name: "unknown",
        formerly: &[],
        class: TypeClass::Opaque,
        bits: 0,
        block: 1,
        mlir: &[],
        help: None,
    };

    /// The size of a tensor of this type. An unknown dimension counts as 1, the least that it can be.
    pub fn least_bytes(&self, dims: impl Iterator<Item = Num>) -> u64 {
        let sizes = dims.filter_map(|size| u64::try_from(size.int()?).ok());
        sizes.fold(self.bits.div_ceil(8).into(), u64::saturating_mul)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeClass {
    Bool,
    Integer,
    Float {
        exponent_bits: u8,
        has_infinity: bool,
    },
    /// A type whose values no rule reads.
    Opaque,
    BlockScaled,
    /// The elements of a shape value.
    Shape,
}

pub struct EnumInfo {
    pub name: &'static str,
    pub values: &'static [EnumValue],
}

pub struct EnumValue {
    pub name: &'static str,
    /// The specification's number, which `.tosa` files store.
    pub number: i64,
    pub needs: Features,
    /// The element type that the value stands for, in an enum of types.
    pub ty: Option<TypeId>,
}
