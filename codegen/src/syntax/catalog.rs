//! The files outside `ops/` and `shared/`. Any of them may hold any of these tables.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{
    Cost, Device, Entries, Executorch, Llvm, OlderForm, Restriction, Rewrite, Simplification,
    Spanned, Spirv, Text,
};

/// Versions, profiles, extensions, levels, types, enums, and what file formats call them.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct CatalogFile {
    /// The version of this file format. One file of each directory states it.
    pub format: Option<Spanned<i64>>,
    /// The versions of TOSA, oldest first.
    pub versions: Entries<Version>,
    /// The profiles.
    pub profiles: Entries<Profile>,
    /// The extensions.
    pub extensions: Entries<Extension>,
    /// Other words that a target may use, each for a list of profiles and extensions.
    pub aliases: Entries<Vec<Text>>,
    /// The levels. The first names the limits, and holds for a target that names no level.
    pub levels: Entries<Level>,
    /// The element types.
    pub types: Entries<Type>,
    /// Named sets of types, for `"@name"` in a tuple.
    pub sets: Entries<Vec<Text>>,
    /// The enums that attributes take.
    pub enums: Entries<Enum>,
    /// For each Rust enum, its variants in the order of their values. `generate` appends to it.
    pub variants: Option<Spanned<Entries<Vec<String>>>>,
    /// By version and operator, the rows that it was released with, as `export released` writes them.
    pub released: Entries<Entries<Vec<String>>>,
    /// The devices, each a whole target.
    pub devices: Entries<Device>,
    /// What devices lack.
    pub restrictions: Vec<Restriction>,
    /// Ways to write operations with others.
    pub rewrites: Vec<Rewrite>,
    /// The work that operations take.
    pub costs: Vec<Cost>,
    /// For a wide type, by its name here or in MLIR, the type that `fix` narrows it to.
    pub narrows: Entries<Text>,
    /// How the compilers of devices simplify a graph before they judge it.
    pub simplifications: Vec<Simplification>,
    /// What an overlay takes away.
    pub remove: Remove,
    /// MLIR text.
    pub mlir: Mlir,
    /// `.tosa` files.
    pub flatbuffer: Flatbuffer,
    /// MLIR's SPIR-V dialect.
    pub spirv: Spirv,
    /// The kernels of `.pte` files.
    pub executorch: Executorch,
    /// LLVM's compliance table.
    pub llvm: Llvm,
}

/// A version of TOSA.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Version {
    /// It may still change.
    pub draft: bool,
    /// A dimension may be `?`.
    pub dynamic_shapes: bool,
}

/// A profile.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    /// One sentence.
    pub summary: String,
    /// An `implied` row needs this profile when nothing else is asked of it.
    pub implied_fallback: bool,
    /// How a model can do without it.
    pub help: Option<String>,
    /// Its earlier names, which stay readable.
    pub formerly: Vec<Text>,
}

/// An extension.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Extension {
    /// One sentence.
    #[serde(default)]
    pub summary: String,
    /// The profiles that own it. It counts only beside one of them.
    pub profiles: Vec<Text>,
    /// The version that added it; the first if left out.
    pub since: Option<Text>,
    /// The specification does not promise to keep it as it is.
    #[serde(default)]
    pub experimental: bool,
    /// Its earlier names, which stay readable.
    #[serde(default)]
    pub formerly: Vec<Text>,
}

/// A level.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Level {
    /// One sentence.
    pub summary: String,
    /// An earlier level that gives the limits not listed here.
    pub like: Option<Text>,
    /// The value of each limit.
    pub limits: Entries<Spanned<i64>>,
}

/// An element type.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Type {
    /// What sort of values it has.
    pub class: TypeClass,
    /// The width of one value.
    pub bits: u8,
    /// For a float, the width of its exponent.
    #[serde(default)]
    pub exponent_bits: u8,
    /// For a float, whether its largest exponent means infinity and NaN.
    #[serde(default)]
    pub infinity: bool,
    /// For a block-scaled type, how many values share a scale.
    pub block: Option<u32>,
    /// For a block-scaled type, the type that reading one element gives.
    pub element: Option<Text>,
    /// The extensions that it brings to an `implied` row.
    #[serde(default)]
    pub implies: Vec<Text>,
    /// Its spellings in MLIR, the usual one first.
    #[serde(default)]
    pub mlir: Vec<String>,
    /// Its earlier names, which stay readable.
    #[serde(default)]
    pub formerly: Vec<Text>,
    /// What to do where an operator or a target does not take it.
    pub help: Option<String>,
}

/// What sort of values a type has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TypeClass {
    /// True or false.
    Bool,
    /// Two's complement.
    Integer,
    /// Sign, exponent and mantissa.
    Float,
    /// Values that no rule reads.
    Opaque,
    /// Values that share a scale with their block.
    BlockScaled,
    /// The elements of a shape.
    Shape,
}

impl TypeClass {
    /// As the TOML writes it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Integer => "integer",
            Self::Float => "float",
            Self::Opaque => "opaque",
            Self::BlockScaled => "block_scaled",
            Self::Shape => "shape",
        }
    }
}

/// An enum.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Enum {
    /// One sentence.
    #[serde(default)]
    pub summary: String,
    /// Its values.
    pub values: Entries<EnumValue>,
}

/// A value of an enum.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct EnumValue {
    /// The specification's number for it.
    pub number: i64,
    /// The extension that it needs.
    pub needs: Option<Text>,
    /// The element type that it stands for.
    #[serde(rename = "type")]
    pub ty: Option<Text>,
    /// Why `needs` departs from `tosa.xml`. `diff` and `import` then leave it alone.
    pub correction: Option<String>,
}

/// What a device lacks.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Remove {
    /// Operators that lose all their rows.
    pub operators: Vec<Text>,
    /// Profiles that no target can have.
    pub profiles: Vec<Text>,
    /// Extensions that no target can have.
    pub extensions: Vec<Text>,
    /// Types whose rows go, in every operator.
    pub types: Vec<Text>,
}

/// What MLIR has that the specification does not.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Mlir {
    /// Operations of other dialects that compute nothing, and so are not counted. A name may start
    /// or end with `*`, and may have any letter case.
    pub inert_operations: Vec<String>,
    /// Where an unsigned type keeps its meaning.
    pub unsigned: UnsignedUses,
    /// The operations from before TOSA 1.0, by the names that they had.
    pub older: Entries<OlderForm>,
    /// Their attributes whose members count as attributes.
    pub older_groups: Vec<String>,
    // Stored specifications have these three, which `older` replaces.
    #[cfg_attr(feature = "cli", schemars(skip))]
    retired_operators: IgnoredAny,
    #[cfg_attr(feature = "cli", schemars(skip))]
    retired_attributes: IgnoredAny,
    #[cfg_attr(feature = "cli", schemars(skip))]
    retired_operand_counts: IgnoredAny,
    /// By operator, the list attributes that are an `array<i32>`; the others are an `array<i64>`.
    pub i32_arrays: Entries<Vec<Text>>,
    /// What to do about each of these element types, which TOSA lacks.
    pub foreign_types: Entries<String>,
    /// By enum, the name in `#tosa.NAME<VALUE>` where it is not the enum's own.
    pub enums: Entries<Text>,
}

/// The numbers in Arm's FlatBuffers schema.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Flatbuffer {
    /// The `Op` code of each operator. It may list operators of a later draft.
    pub operators: Entries<u32>,
    /// The fields of each attribute table that does not simply list the operator's attributes.
    pub fields: Entries<Vec<Text>>,
    /// The `DType` code of each type, then that of its scale if it is block-scaled.
    pub types: Entries<Vec<u32>>,
}

/// Where an unsigned type keeps its meaning. Anywhere else it is a finding.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct UnsignedUses {
    /// Operators that move the values of their result's type, and do not read them.
    pub kept_by: Vec<Text>,
    /// By operator and argument, the attribute that makes it read the argument as unsigned.
    pub flags: Entries<Entries<Text>>,
}
