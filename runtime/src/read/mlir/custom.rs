//! What follows the name of a TOSA operation in the custom form of LLVM 21 to 24.

use tosa_tables::tables::Effect;

use super::blocks::Head;
use super::cursor::Parsed;
use super::mentions::Spelling;
use super::operations::Pending;
use super::{Reader, lossy};
use crate::graph::Attribute;

impl<'a> Reader<'a, '_> {
    /// `@symbol, %a, %b (%x = %c) attributes : types {region} word {region}`, each part optional.
    pub(super) fn custom_form(&mut self, head: &Head<'a>, pending: &mut Pending<'a>) -> Parsed<()> {
        if let Some(effect) = pending.operator.effect {
            self.variable_name(effect, pending)?;
        }
        self.operand_list()?;
        if self.cursor.eat(b'(') {
            self.assignments(pending)?;
        }
        self.remembered_attributes(pending, Self::custom_attributes)?;
        if let Some(Effect::Declares { initial, .. }) = pending.operator.effect {
            return self.declaration(initial);
        }
        self.custom_types(head, pending)?;
        if pending.operator.has_graphs() {
            self.custom_regions(pending)?;
        }
        Ok(())
    }

    /// `"private" @name {attributes},` with each part optional.
    fn variable_name(&mut self, effect: Effect, pending: &mut Pending<'a>) -> Parsed<()> {
        let mut ahead = self.cursor;
        ahead.word_or_string()?;
        if ahead.peek() == b'@' {
            self.cursor = ahead;
            let name = self.builder.text(self.cursor.symbol()?);
            self.builder.set_attribute(effect.name(), name);
            self.custom_attributes(pending)?;
            self.cursor.eat(b',');
        }
        Ok(())
    }

    /// LLVM 24's `axis(2) nan_mode<IGNORE>`, and dictionaries, in any order.
    fn custom_attributes(&mut self, pending: &mut Pending<'a>) -> Parsed<()> {
        loop {
            let spelling = match self.cursor.peek() {
                b'{' if pending.operator.has_graphs() && self.opens_region() => {
                    return Ok(());
                }
                b'{' => self.attribute_dictionary().map(|()| Spelling::Dictionary)?,
                b'<' => {
                    self.cursor.eat(b'<');
                    self.attribute_dictionary()
                        .and_then(|()| self.cursor.expect(b'>'))
                        .map(|()| Spelling::Dictionary)?
                }
                b'a'..=b'z' | b'A'..=b'Z' => self.clause().map(|()| Spelling::Clauses)?,
                _ => return Ok(()),
            };
            if pending.spelling != Spelling::Clauses {
                pending.spelling = spelling;
            }
        }
    }

    fn clause(&mut self) -> Parsed<()> {
        let before = self.cursor;
        let (name, operator) = (self.cursor.word(), self.builder.operation().operator);
        if operator.attribute_index(name).is_none() || !matches!(self.cursor.peek(), b'(' | b'<') {
            let attributes = operator.attributes.iter().map(|attribute| attribute.name);
            return Err(Box::new(
                before
                    .expected("an attribute of this operator, or `:`")
                    .help_if(crate::suggest::did_you_mean(&lossy(name), attributes)),
            ));
        }
        let is_parenthesized = self.cursor.eat(b'(');
        self.operation_attribute(name, true)?;
        if is_parenthesized { self.cursor.expect(b')') } else { Ok(()) }
    }

    /// A variable's `= constant` or `: type`, which stands for its shape and its element type.
    fn declaration(&mut self, initial: usize) -> Parsed<()> {
        let ty = if self.cursor.eat(b'=') {
            let before = self.cursor;
            let value @ Attribute::Tensor(tensor) = self.attribute()? else {
                return Err(before.expected("a constant tensor"));
            };
            self.builder.set_attribute(initial, value);
            tensor.ty
        } else {
            self.cursor.expect(b':')?;
            self.ty()?.ty
        };
        self.builder.set_variable_type(ty)
    }

    /// `: (A, B) -> R`; or `: A (B) -> R`, `: A -> R`, `-> R` and `: T`, which control flow and variables use.
    fn custom_types(&mut self, head: &Head<'a>, pending: &mut Pending<'a>) -> Parsed<()> {
        let has_graphs = pending.operator.has_graphs();
        if self.cursor.eat(b':') {
            if self.cursor.peek() != b'(' {
                self.type_list()?;
            }
            if self.cursor.peek() == b'(' {
                self.operand_type_tuple()?;
            }
        } else if !has_graphs {
            return Err(self.cursor.expected("`:` and the types of the operation"));
        }
        pending.result_types = self.stated_types.len();
        if self.cursor.eat_marks(b"->") {
            self.type_tuple()?;
        } else if self.named_result_count(head) > 0 {
            if self.builder.operation().operands.len() > 0 {
                return Err(self.cursor.expected("`->` and the types of the results"));
            }
            pending.result_types = pending.operand_types;
        }
        // Up to LLVM 21 a branch did not state the type of its condition.
        if has_graphs && pending.result_types == pending.operand_types {
            Ok(())
        } else {
            self.operand_types(pending)
        }
    }
}
