//! The `[spirv]` table.

use serde::Deserialize;

use super::{Entries, Text};

/// What MLIR's SPIR-V dialect calls things.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Spirv {
    /// What surrounds the operations. Without it, the dialect is not read.
    pub dialect: Option<SpirvDialect>,
    /// The name of each operator's operation, after the prefix.
    pub operators: Entries<Text>,
    /// Operators whose result has an axis fewer than their first operand. Where that leaves none,
    /// the dialect writes the shape `[1]`.
    pub drops_axis: Vec<Text>,
    /// For each type that SPIR-V lacks, the type that is written in its place.
    pub stored_as: Entries<Text>,
    /// By enum, the spelling of each value that the dialect has.
    pub enums: Entries<Entries<Text>>,
}

/// The operations and types of the SPIR-V dialect that surround TOSA's.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SpirvDialect {
    /// How the name of every TOSA operation starts.
    pub prefix: Text,
    /// The function that holds them.
    pub graph: Text,
    /// The operation that ends a graph.
    pub graph_outputs: Text,
    /// The constant that lists its elements.
    pub constant: Text,
    /// The constant that repeats one element.
    pub repeated_constant: Text,
    /// The constant whose data is outside the file.
    pub external_constant: Text,
    /// The type of a tensor.
    pub tensor_type: Text,
    /// The type that bundles the results of an operator that has several.
    pub struct_type: Text,
    /// The element type of the tensors that stand for shapes.
    pub shape_element: Text,
}
