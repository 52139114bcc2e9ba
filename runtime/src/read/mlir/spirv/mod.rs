//! The SPIR-V dialect, whose graphs hold TOSA's operators under other names.
//!
//! The text gives values other types than TOSA does, so the graph can be checked but not rewritten.

mod constants;
mod operations;

use constants::Data;
use tosa_tables::raw::SpirvFormat;

use super::Reader;
use super::blocks::Head;
use super::cursor::{Cursor, Parsed, error_at};

impl<'a> Reader<'a, '_> {
    pub(super) fn spirv_or_foreign_operation(&mut self, head: &Head<'a>) -> Parsed<()> {
        let Some(format) = self.spirv_format() else { return self.foreign_operation(head) };
        let is = |name: &str| *head.name == *name.as_bytes();
        if let Some(name) = head.name.strip_prefix(format.prefix.as_bytes()) {
            self.refuse_editing(head.name_start)?;
            self.spirv_operation(head, format, name)
        } else if is(format.graph) {
            self.function(head)
        } else if is(format.graph_outputs) {
            self.returned_values(head)
        } else if is(format.constant) {
            self.spirv_constant(head, Data::Listed)
        } else if is(format.repeated_constant) {
            self.spirv_constant(head, Data::Repeated)
        } else if is(format.external_constant) {
            self.spirv_constant(head, Data::External)
        } else {
            self.foreign_operation(head)
        }
    }

    /// Steps over the name of the dialect's tensor type, if that is what comes next.
    pub(super) fn eat_spirv_tensor(&self, cursor: &mut Cursor<'a>) -> Parsed<bool> {
        let start = cursor.position;
        let is_there = self
            .spirv_format()
            .is_some_and(|format| cursor.eat_word(format.tensor_type.as_bytes()));
        if is_there {
            self.refuse_editing(start)?;
        }
        Ok(is_there)
    }

    fn spirv_format(&self) -> Option<&'static SpirvFormat> {
        self.builder.tables.spirv.as_ref()
    }

    fn refuse_editing(&self, position: usize) -> Parsed<()> {
        if self.mentions.is_none() {
            return Ok(());
        }
        let error = error_at(position, "the SPIR-V dialect can be checked, but not rewritten");
        Err(Box::new(error.help("rewrite the model in the TOSA dialect, then convert it again")))
    }
}
