//! What a model may not exceed. `docs/checking-models.md` lists these for users.

use std::fmt::Display;

/// Regions inside regions, and brackets inside brackets. Level `none` allows graphs 256 deep.
pub const NESTING: usize = 320;
/// Level `none` allows 32.
pub const RANK: usize = 128;
/// Of a shape value or a list attribute. Level `none` allows shapes of 64.
pub const LIST_LENGTH: usize = 256;
/// The operands, or the results, of one operation. Level `none` allows lists of 256.
pub const OPERANDS: usize = 4096;
pub const OPERATIONS: usize = 10_000_000;
/// Values, their uses and integers in attributes: each is numbered in 32 bits.
pub const ENTRIES: usize = 200_000_000;
/// Past either of these, findings of one severity are counted and not listed.
pub const LISTED_FINDINGS: usize = 1_000_000;
pub const LISTED_MESSAGE_BYTES: usize = 16 << 20;
/// Operands and results that any file may have, beyond those that it has room to list.
pub const SPARE_USES: usize = 1 << 20;
/// The same for the inputs of a SPIR-V module's graphs and the members of its results.
pub const SPARE_MEMBERS: usize = 1 << 16;
/// The bytes of elements that a SPIR-V module's constants may have, beyond twice its own size. The
/// values of any further constant are unknown.
pub const SPARE_ELEMENT_BYTES: usize = 16 << 20;
/// Past this many in a container, a part that repeats another lists only its first finding.
pub const REPEATED_FINDINGS: usize = 100_000;
/// A `.tosa` file lists every element. This is for the constants whose source does not.
pub const SPELT_OUT_BYTES: usize = 1 << 30;
/// The same for one sparse constant that is written as text.
pub const SPARSE_ELEMENTS: usize = 1 << 24;
/// All of a `.tosa` file that is not the data of a tensor. A FlatBuffer ends at 2 GiB.
pub const TOSA_STRUCTURE_BYTES: usize = 1 << 30;
/// Past these, a program's calls on the CPU, and the tensors of one call, are not listed.
pub const LISTED_CALLS: usize = 10_000;
pub const LISTED_TENSORS: usize = 16;
/// The bytes that the different models of a container may add up to, beyond twice its own size.
pub const SPARE_MODEL_BYTES: usize = 8 << 20;
/// How many operations in a row a device's rules see through, or merge into one.
pub const SIMPLIFIED_STEPS: usize = 16;
pub const FILE_BYTES: u64 = 64 << 30;
/// A pipe cannot be mapped, so all that comes through it is held in memory.
pub const STREAM_BYTES: u64 = 1 << 30;

/// How many times over the steps of a rewrite are rewritten in turn.
pub const REWRITE_DEPTH: usize = 48;
/// How often `fix` goes over the operations that still fail.
pub const REWRITE_ROUNDS: usize = 8;
/// To know which findings `fix` cures costs as much as to fix them, so `validate` asks for no more.
pub const HINTED_FINDINGS: usize = 10_000;
/// The ways in which one rewrite is tried on one operation.
pub const REWRITE_CHOICES: usize = 256;
/// The items of a list in a rewrite, such as a range or the elements of a constant.
pub const FORMULA_LENGTH: usize = 1 << 18;
/// For a device, `fix` may multiply a network's steps by this, or take them up to `FREE_STEPS`.
pub const WORK_FACTOR: u64 = 10;
pub const FREE_STEPS: u64 = 10_000_000;

/// How many operations `fix` may make for a model that has `count`, those that it discards included.
pub fn added_operations(count: usize) -> usize {
    count.saturating_mul(32).saturating_add(200_000).min(OPERATIONS)
}

/// The same for the bytes of constants, and a file of `size` bytes.
pub fn added_constant_bytes(size: usize) -> usize {
    size.saturating_mul(16).saturating_add(32 << 20)
}

/// How much text a rewrite may add to a file of `size` bytes.
pub fn rewritten_bytes(size: usize) -> usize {
    size.saturating_mul(32).saturating_add(64 << 20)
}

/// How much of a file of `size` bytes may be read to write its locations out, where they share parts.
/// Past that, a location is written as only its layer and its line of source.
pub fn location_bytes(size: usize) -> usize {
    size.saturating_mul(64).saturating_add(16 << 20)
}

pub fn exceeded(what: &str, limit: impl Display) -> String {
    format!("{what} is past the limit of {limit}")
}

/// How much of its file a model is. The allowances above that do not grow with a model's size are
/// for the whole file, so a part of a container or a chunk of a text gets only its share of each.
#[derive(Clone, Copy)]
pub struct Share(f64);

impl Share {
    pub const WHOLE: Self = Self(1.0);

    pub fn new(bytes: usize, of_all_models: usize) -> Self {
        Self(bytes as f64 / of_all_models.max(1) as f64)
    }

    pub fn of(self, allowance: usize) -> usize {
        (allowance as f64 * self.0) as usize
    }
}
