//! TOSA operations. One grammar takes every spelling; the operator's entry says what the parts are.

use tosa_tables::tables::Operator;
use tosa_tables::text::counted;

use super::blocks::Head;
use super::cursor::{Parsed, error_at};
use super::mentions::{Spelling, Statement};
use super::{Reader, meaning};
use crate::graph::Run;
use crate::report::diagnostic::Diagnostic;

/// An operation while it is being read.
pub struct Pending<'a> {
    pub operator: &'static Operator,
    /// The names in `(%inner = %outer)`.
    pub assigned: Vec<&'a [u8]>,
    pub regions: usize,
    /// Where its operands' types, and its results', begin on the stack of stated types.
    pub operand_types: usize,
    pub result_types: usize,
    pub spelling: Spelling,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn tosa_operation(&mut self, head: &Head<'a>, name: &[u8]) -> Parsed<()> {
        let Some(operator) = self.builder.operator(name) else {
            meaning::unknown_operator(self.builder, name, head.site())?;
            return self.skip_operation(head);
        };
        let (node, stack) =
            (self.builder.begin_operation(operator, head.site()), self.stated_types.len());
        let mut pending = Pending {
            operator,
            assigned: Vec::new(),
            regions: 0,
            operand_types: stack,
            result_types: stack,
            spelling: if head.is_generic { Spelling::Generic } else { Spelling::Either },
        };
        self.has_retired_attribute = false;
        if head.is_generic {
            self.generic_form(&mut pending)?
        } else {
            self.custom_form(head, &mut pending)?
        }
        self.builder.extend_site(self.cursor.last_end);
        self.results(head, &pending)?;
        self.stated_types.truncate(stack);
        if self.has_retired_attribute {
            meaning::refuse_if_incomplete(self.builder)?;
        }
        if let Some(mentions) = &mut self.mentions {
            self.cursor.skip_location()?;
            let statement =
                Statement { span: head.start..self.cursor.last_end, spelling: pending.spelling };
            let results = self.builder.linked(self.builder[node].results);
            mentions
                .defined_at
                .extend(results.iter().map(|result| (*result, (statement.span.end, head.start))));
            mentions.statements.insert(node, statement);
        }
        self.builder.end_operation()
    }

    /// `(%a, %b) <{properties}> ({regions}) {attributes} : (A, B) -> R`
    fn generic_form(&mut self, pending: &mut Pending<'a>) -> Parsed<()> {
        self.cursor.expect(b'(')?;
        self.operand_list()?;
        self.cursor.expect(b')')?;
        self.remembered_attributes(pending, Self::generic_attributes)?;
        self.cursor.expect(b':')?;
        pending.result_types += self.aliased_types(Self::function_type)?;
        self.operand_types(pending)
    }

    fn generic_attributes(&mut self, pending: &mut Pending<'a>) -> Parsed<()> {
        if self.cursor.eat(b'<') {
            self.attribute_dictionary()?;
            self.cursor.expect(b'>')?;
        }
        if self.cursor.eat(b'(') {
            self.graph_attribute(pending, &[])?;
            while self.cursor.eat(b',') {
                self.graph_attribute(pending, &[])?;
            }
            self.cursor.expect(b')')?;
        }
        if self.cursor.peek() == b'{' { self.attribute_dictionary() } else { Ok(()) }
    }

    /// `(A, B)`, which are mostly the types that the operands have.
    #[inline]
    pub(super) fn operand_type_tuple(&mut self) -> Parsed<()> {
        let mut links = self.builder.operation().operands.range();
        self.cursor.expect(b'(')?;
        let mut more = self.cursor.peek() != b')';
        while more {
            let likely = links.next().map(|link| self.builder[self.builder.link(link)].ty);
            let stated = self.type_like(likely)?;
            self.stated_types.push(stated);
            more = self.cursor.eat(b',');
        }
        self.cursor.expect(b')')
    }

    #[inline]
    pub(super) fn operand_list(&mut self) -> Parsed<()> {
        let mut more = self.cursor.peek() == b'%';
        while more {
            self.operand()?;
            more = self.cursor.eat(b',');
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn operand(&mut self) -> Parsed<()> {
        let (value, used) = self.used_value()?;
        self.builder.operand(value, &used)?;
        if let Some(mentions) = &mut self.mentions {
            let link = self.builder.operation().operands.range().end - 1;
            mentions.operand_names.insert(link, used.span);
        }
        Ok(())
    }

    pub(super) fn attribute_dictionary(&mut self) -> Parsed<()> {
        self.dictionary(Self::operation_attribute)
    }

    #[inline]
    pub(super) fn operand_types(&mut self, pending: &Pending<'a>) -> Parsed<()> {
        let node = *self.builder.operation();
        let types = pending.operand_types..pending.result_types;
        self.state_types(node.operands, types, node.site.start, true)
    }

    /// Pairs `values` with a stretch of the stack of stated types.
    #[inline]
    pub(super) fn state_types(
        &mut self,
        values: Run,
        types: std::ops::Range<usize>,
        position: usize,
        is_judged: bool,
    ) -> Parsed<()> {
        if values.len() != types.len() {
            return Err(miscount(position, "has", values.len(), "operand", types.len()));
        }
        for (link, index) in values.range().zip(types) {
            let (value, stated) = (self.builder.link(link), self.stated_types[index].clone());
            if is_judged {
                self.builder.state_type(value, stated.ty);
            } else {
                self.builder.assume_type(value, stated.ty);
            }
            self.mention_type(value, &stated);
        }
        Ok(())
    }

    #[inline]
    fn results(&mut self, head: &Head<'a>, pending: &Pending<'a>) -> Parsed<()> {
        let (mut types, named) =
            (pending.result_types..self.stated_types.len(), self.named_result_count(head));
        if named > 0 && named != types.len() {
            return Err(miscount(head.start, "names", named, "result", types.len()));
        }
        for position in head.first_result_name..self.result_names.len() {
            let (name, mut first) = (self.result_names[position], None);
            for (index, stated) in (0..name.count).zip(&mut types) {
                let stated = self.stated_types[stated].clone();
                let value = match first {
                    None => *first.insert(self.bind(name, stated.ty, true)),
                    Some(first) => self.bind_member(name, first, index, stated.ty),
                };
                self.mention_type(value, &stated);
                self.builder.result(value)?;
            }
        }
        for unnamed in types {
            let stated = self.stated_types[unnamed].clone();
            let value = self.builder.fresh(stated.ty);
            self.mention_type(value, &stated);
            self.builder.result(value)?;
        }
        Ok(())
    }
}

#[cold]
pub fn miscount(
    position: usize,
    verb: &str,
    count: usize,
    noun: &str,
    types: usize,
) -> Box<Diagnostic> {
    let (values, types) = (counted(count, noun), counted(types, "type"));
    error_at(position, format!("this {verb} {values} but states {types}"))
}
