//! The tables of Arm's `tosa.fbs`.
//!
//! The operators' attribute tables are described in `spec/formats/flatbuffer.toml`, so there is no
//! generated code that would have to name them.

use std::fmt;

use crate::read::cannot_read;
use crate::read::table::table;
pub use crate::read::table::{Access, Budget, Field, Table, Tables as TableList, Text};
use crate::report::diagnostic::Diagnostic;

table!(graph { VERSION = 0, REGIONS = 1, SOFTWARE = 2, COMPATIBILITY = 3 });
table!(version { MAJOR = 0, MINOR = 1, PATCH = 2, DRAFT = 3 });
table!(software { MAJOR = 0, MINOR = 1, MICRO = 2, MODIFIER = 3 });
table!(compatibility { READER = 0, FEATURES = 1 });
table!(region { NAME = 0, BLOCKS = 1 });
table!(block { NAME = 0, OPERATORS = 1, TENSORS = 2, INPUTS = 3, OUTPUTS = 4, SHAPES = 5 });
table!(operator { CODE = 0, ATTRIBUTE_TYPE = 1, ATTRIBUTE = 2, INPUTS = 3, OUTPUTS = 4, LOCATION = 5 });
table!(location { TEXT = 0 });
table!(shape { NAME = 0, RANK = 1, DATA = 2 });
table!(tensor {
    NAME = 0, SHAPE = 1, TYPE = 2, DATA = 3, VARIABLE = 4, IS_UNRANKED = 5, VARIABLE_NAME = 6, OFFSET = 7, SIZE = 8,
    SCALE_TYPE = 9, SCALE_DATA = 10, BLOCK_SHAPE = 11, SCALE_OFFSET = 12, SCALE_SIZE = 13
});

/// The bits of `compatibility.features` that mean something here: `MXFP` and `CAST_INPUT_UNSIGNED`.
/// Bit 0 is unused.
pub const KNOWN_FEATURES: u64 = 0b111;

pub const FORMAT: &str = ".tosa file";

pub fn unreadable(cause: impl fmt::Display) -> Box<Diagnostic> {
    cannot_read(FORMAT, cause)
}
