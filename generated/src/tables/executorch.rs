//! The kernels that an ExecuTorch program calls on the CPU. `spec/formats/executorch.toml` has them.

pub struct ExecutorchFormat {
    /// How the names of the kernels that quantize start, less their namespace.
    pub quantize: &'static [&'static str],
    pub dequantize: &'static [&'static str],
    /// The same for those that only give a tensor another shape.
    pub views: &'static [&'static str],
    /// The `ScalarType` of each element type. The tables need not have the type.
    pub types: &'static [(&'static str, u8)],
    /// The first that fits a call counts.
    pub kernels: &'static [Kernel],
}

/// The TOSA operation that a call of a kernel stands for.
pub struct Kernel {
    pub names: &'static [&'static str],
    pub when: &'static [KernelCondition],
    pub operator: &'static str,
    /// By the name of the operator's input, attribute or output.
    pub arguments: &'static [(&'static str, KernelArgument)],
}

/// The argument `at` this position has the number `is` as this `item`.
pub struct KernelCondition {
    pub at: usize,
    pub item: usize,
    pub is: i64,
}

/// An argument of the call, or else the value of an enum.
pub struct KernelArgument {
    pub at: Option<usize>,
    /// Which items of a list, or sizes of a tensor; all if empty.
    pub take: &'static [usize],
    /// What stands for an item that the call lacks.
    pub fill: Option<i64>,
    pub word: Option<&'static str>,
}
