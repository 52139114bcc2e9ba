//! The SPIR-V dialect, whose graphs hold TOSA's operators under other names.
//!
//! The text gives values other types than TOSA does, so the graph can be checked but not rewritten.

mod constants;
mod operations;

pub use constants::ConstantForm;
pub use operations::begin_operation;

use super::Reader;
use super::cursor::{Cursor, Parsed, error_at};

impl<'a> Reader<'a, '_> {
    /// Steps over the name of the dialect's tensor type, if that is what comes next.
    pub(super) fn eat_spirv_tensor(&self, cursor: &mut Cursor<'a>) -> Parsed<bool> {
        let start = cursor.position;
        let format = self.builder.tables.spirv.as_ref();
        let is_there = format.is_some_and(|format| cursor.eat_word(format.tensor_type.as_bytes()));
        if is_there {
            self.refuse_editing(start)?;
        }
        Ok(is_there)
    }

    fn refuse_editing(&self, position: usize) -> Parsed<()> {
        if self.mentions.is_none() {
            return Ok(());
        }
        let error = error_at(position, "the SPIR-V dialect can be checked, but not rewritten");
        Err(Box::new(error.help("rewrite the model in the TOSA dialect, then convert it again")))
    }
}
