//! Which format a file has. Its content tells, not its name.

use super::container::{pte, vgf};
use super::{bytecode, flatbuffer, spirv};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Bytecode,
    Tosa,
    Spirv,
    Pte,
    Vgf,
    /// MLIR text has no mark, so this is any other file.
    Text,
}

impl Format {
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            _ if bytecode::is_bytecode(bytes) => Self::Bytecode,
            _ if flatbuffer::is_flatbuffer(bytes) => Self::Tosa,
            _ if spirv::binary::is_spirv(bytes) => Self::Spirv,
            _ if pte::is_pte(bytes) => Self::Pte,
            _ if vgf::is_vgf(bytes) => Self::Vgf,
            _ => Self::Text,
        }
    }

    /// What messages call such a file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bytecode => "file of MLIR bytecode",
            Self::Tosa => ".tosa file",
            Self::Spirv => "SPIR-V module",
            Self::Pte => ".pte file",
            Self::Vgf => ".vgf file",
            Self::Text => "file of MLIR text",
        }
    }
}
