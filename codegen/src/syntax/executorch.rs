//! The table that describes the kernels of an ExecuTorch program.

use serde::Deserialize;

use super::{Entries, Text};

/// The kernels that an ExecuTorch program calls on the CPU.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Executorch {
    /// How the names of the kernels that quantize start, less their namespace.
    pub quantize: Vec<String>,
    /// The same for those that dequantize.
    pub dequantize: Vec<String>,
    /// The same for those that only give a tensor another shape.
    pub views: Vec<String>,
    /// The `ScalarType` of each element type. TOSA need not have the type.
    pub types: Entries<u8>,
    /// What each kernel is in TOSA. The first entry that fits a call counts.
    pub kernels: Vec<Kernel>,
}

/// The TOSA operation that a call of a kernel stands for.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Kernel {
    /// With their namespace, and without an overload.
    pub names: Vec<String>,
    /// What the call's arguments must be.
    #[serde(default)]
    pub when: Vec<KernelCondition>,
    /// The operator.
    pub operator: Text,
    /// Where the operator's inputs, attributes and outputs come from. The others are unknown.
    #[serde(default)]
    pub arguments: Entries<KernelArgument>,
}

/// A number that an argument of a call must have.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct KernelCondition {
    /// The argument's position in the call.
    pub at: usize,
    /// Which item of a list, or which size of a tensor.
    #[serde(default)]
    pub item: usize,
    /// The number. A `bool` is 0 or 1.
    pub is: i64,
}

/// Where an argument of the operator comes from.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct KernelArgument {
    /// A position in the call.
    pub at: Option<usize>,
    /// Which items of a list, or sizes of a tensor, it has; all if left out. A call that has more does not fit.
    pub take: Vec<usize>,
    /// What stands for an item that the call lacks; it is unknown if left out.
    pub fill: Option<i64>,
    /// The value of an enum, in place of `at`.
    pub word: Option<String>,
}
