//! The kernels that an ExecuTorch program calls on the CPU.

pub use crate::syntax::{KernelArgument, KernelCondition};

#[derive(Default)]
pub struct ExecutorchFormat {
    pub quantize: Vec<String>,
    pub dequantize: Vec<String>,
    pub views: Vec<String>,
    pub types: Vec<(String, u8)>,
    pub kernels: Vec<Kernel>,
}

pub struct Kernel {
    pub names: Vec<String>,
    pub when: Vec<KernelCondition>,
    pub operator: String,
    pub arguments: Vec<(String, KernelArgument)>,
}
