//! Parts of the specification before and after a change, compiled for the tests.

use tosa_tables::Tables;

/// One state of the specification.
pub struct Spec {
    /// Where its TOML is.
    pub directory: &'static str,
    /// What that compiles to.
    pub tables: &'static Tables,
}

/// One change, and a model that needs it.
pub struct Replay {
    /// Without the change.
    pub before: Spec,
    /// With the change, and no other.
    pub after: Spec,
    /// MLIR text.
    pub model: &'static str,
}

macro_rules! spec {
    ($name:literal, $side:literal) => {{
        mod generated {
            include!(concat!(env!("OUT_DIR"), "/", $name, "/", $side, "/tables.rs"));
        }
        let directory = concat!(env!("OUT_DIR"), "/", $name, "/", $side, "/spec");
        Spec { directory, tables: &generated::TABLES }
    }};
}

macro_rules! replay {
    ($name:literal) => {
        Replay {
            before: spec!($name, "before"),
            after: spec!($name, "after"),
            model: include_str!(concat!("../models/", $name, ".mlir")),
        }
    };
}

/// TOSA 1.1 adds `avg_pool2d_adaptive`.
pub static AVG_POOL2D_ADAPTIVE: Replay = replay!("avg_pool2d_adaptive");
/// TOSA 1.1 lets the convolutions of fp8 accumulate in fp32.
pub static FP32_ACCUMULATOR: Replay = replay!("fp32_accumulator");
/// TOSA 1.1 adds `matmul_t`.
pub static MATMUL_T: Replay = replay!("matmul_t");
/// An operator that no Rust in the workspace knows of.
pub static SQUEEZE_PAIRS: Replay = replay!("squeeze_pairs");
/// Renames, optional inputs, rules that end and a withdrawn operator, all made up.
pub static NEXT_DRAFT: Spec = spec!("next_draft", "after");
