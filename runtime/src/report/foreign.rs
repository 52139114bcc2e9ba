//! The operations of other dialects, which are counted and not judged.

use std::cmp::Reverse;

use crate::printable::make_printable;
use crate::report::diagnostic::Site;

#[derive(Clone, Debug)]
pub struct Foreign {
    /// With its dialect, as in `torch.aten.sort`.
    pub name: String,
    pub count: usize,
    /// The first of them.
    pub site: Option<Site>,
}

/// Operations that compute nothing, by the start of their names.
const INERT_PREFIXES: [&str; 9] = [
    "builtin.",
    "func.",
    "hal.tensor.",
    "ml_program.",
    "spirv.ARM.Graph",
    "torch.constant.",
    "torch.global_slot",
    "torch_c.",
    "util.global",
];

/// The same, by the last word of their names, in any dialect.
const INERT_WORDS: [&str; 13] = [
    "call",
    "const",
    "constant",
    "func",
    "global",
    "literal",
    "module",
    "no_value",
    "pseudo_const",
    "pseudo_qconst",
    "return",
    "unrealized_conversion_cast",
    "yield",
];

const INERT_NAMES: [&str; 20] = [
    "bufferization.to_buffer",
    "bufferization.to_memref",
    "bufferization.to_tensor",
    "llvm.mlir.addressof",
    "memref.cast",
    "memref.get_global",
    "quant.scast",
    "spirv.CompositeExtract",
    "spirv.GlobalVariable",
    "tensor.cast",
    "tensor.empty",
    "torch.derefine",
    "torch.prim.ListConstruct",
    "torch.prim.ListUnpack",
    "torch.prim.TupleConstruct",
    "torch.prim.TupleUnpack",
    "torch.tensor_static_info_cast",
    "util.initializer",
    "util.optimization_barrier",
    "util.unfoldable_constant",
];

/// Whether an operation only holds, names or retypes values.
fn is_inert(name: &str) -> bool {
    let word = name.rsplit('.').next().unwrap_or(name);
    INERT_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || INERT_WORDS.iter().any(|inert| inert.eq_ignore_ascii_case(word))
        || INERT_NAMES.contains(&name)
}

/// Each name that counts, once, the most frequent first.
pub fn tally(mut all: Vec<Foreign>) -> Vec<Foreign> {
    all.retain(|foreign| !is_inert(&foreign.name));
    all.iter_mut().for_each(|foreign| make_printable(&mut foreign.name));
    all.sort_by(|left, right| left.name.cmp(&right.name));
    all.dedup_by(|later, first| {
        let is_same = later.name == first.name;
        first.count += if is_same { later.count } else { 0 };
        is_same
    });
    all.sort_by_key(|foreign| Reverse(foreign.count));
    all
}
