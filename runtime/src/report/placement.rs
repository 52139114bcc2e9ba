//! Where the work of an ExecuTorch program runs, and how much memory it needs.

/// What one method of a `.pte` gives to delegates, and what it leaves on the CPU.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Placement {
    /// The method's name.
    pub method: String,
    /// How many delegates it has, of any backend.
    pub delegates: usize,
    /// What runs on the CPU, in order, besides quantize and dequantize.
    pub cpu: Vec<CpuOperation>,
    /// How many more of those were only counted.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_zero"))]
    pub unlisted: usize,
    /// How many calls quantize or dequantize, at a delegate's edge or elsewhere.
    pub conversions: usize,
    /// What it needs to run, if the program is compiled.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub ram: Option<Ram>,
}

/// One call of a kernel on the CPU.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CpuOperation {
    /// As in `aten::convolution.out`.
    pub kernel: String,
    /// The tensors that it takes, each as in `1x3x224x224xfp32`.
    pub inputs: Vec<String>,
    /// Those that it gives.
    pub outputs: Vec<String>,
    /// What the device's rules say against it. The partitioner may have had another reason.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub reason: Option<String>,
}

/// The bytes that one method of a compiled program needs while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Ram {
    /// The sum of the others.
    pub total: u64,
    /// The most scratch memory that one of its delegates needs. They run in turn, and share it.
    pub scratch: u64,
    /// The state that its delegates keep between runs.
    pub persistent: u64,
    /// The buffers that ExecuTorch has planned for its tensors.
    pub planned: u64,
}

/// The bytes that one compiled delegate needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Memory {
    /// Working memory, which holds its inputs and outputs too.
    pub scratch: u64,
    /// Its weights and other constants; `None` if they are in a `.ptd` file.
    pub constants: Option<u64>,
    /// The state that it keeps between runs.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_zero"))]
    pub persistent: u64,
}

#[cfg(feature = "serde")]
fn is_zero<T: Default + PartialEq>(number: &T) -> bool {
    *number == T::default()
}

impl Ram {
    /// As in `1200 of scratch memory + 300 of planned buffers`.
    pub(crate) fn parts(self) -> String {
        let Self { scratch, persistent, planned, .. } = self;
        let state = (persistent > 0).then(|| format!(" + {persistent} of persistent state"));
        let state = state.unwrap_or_default();
        format!("{scratch} of scratch memory{state} + {planned} of planned buffers")
    }
}
