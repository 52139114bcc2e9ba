//! The grammar of the dialect's TOSA operations.

use tosa_tables::tables::{SpirvFormat, SpirvOperation};
use tosa_tables::text::counted;
use tosa_tables::validate::Check;

use crate::graph::{Builder, Built, TypeRef, ValueId};
use crate::read::mlir::blocks::Head;
use crate::read::mlir::cursor::{Cursor, Parsed, error_at};
use crate::read::mlir::operations::miscount;
use crate::read::mlir::types::Stated;
use crate::read::mlir::values::Use;
use crate::read::mlir::{Reader, lossy};
use crate::read::spirv::Translation;
use crate::report::diagnostic::{Diagnostic, Site};
use crate::suggest::did_you_mean;

impl<'a> Reader<'a, '_> {
    pub(in crate::read::mlir) fn spirv_operation(
        &mut self,
        head: &Head<'a>,
        format: &'static SpirvFormat,
        name: &[u8],
    ) -> Parsed<()> {
        self.refuse_editing(head.name_start)?;
        let Some(entry) = begin_operation(self.builder, format, name, head.site())? else {
            return self.skip_operation(head);
        };
        let operands = self.spirv_arguments(head)?;
        let result = self.spirv_signature(head, &operands)?;
        self.builder.extend_site(self.cursor.last_end);
        let value = self.only_result(head, result.ty, true)?;
        let results = match self.builder.operation().operator.outputs {
            [_] => Vec::new(),
            _ => self.struct_members(result.span.start)?,
        };
        let results = if results.is_empty() { vec![value] } else { results };
        Translation { builder: self.builder, format, entry }.end_operation(&operands, &results)
    }

    /// `axis = 0, %a, %b {attributes}`, or `(%a, %b) <{axis = 0 : i32}> {attributes}`.
    fn spirv_arguments(&mut self, head: &Head<'a>) -> Parsed<Vec<(ValueId, Use<'a>)>> {
        if head.is_generic {
            self.cursor.expect(b'(')?
        } else {
            self.leading_attributes()?
        }
        let (mut operands, mut more) = (Vec::new(), self.cursor.peek() == b'%');
        while more {
            operands.push(self.used_value()?);
            more = self.cursor.eat(b',');
        }
        if head.is_generic {
            self.cursor.expect(b')')?;
        }
        self.properties_and_attributes(Self::operation_attribute).map(|()| operands)
    }

    fn leading_attributes(&mut self) -> Parsed<()> {
        while let name @ [_, ..] = self.cursor.word() {
            self.cursor.expect(b'=')?;
            self.operation_attribute(name, true)?;
            self.cursor.expect(b',')?;
        }
        Ok(())
    }

    /// `: A, B -> R`, or `: (A, B) -> R`. Returns `R`.
    fn spirv_signature(
        &mut self,
        head: &Head<'a>,
        operands: &[(ValueId, Use<'a>)],
    ) -> Parsed<Stated> {
        let stack = self.stated_types.len();
        self.cursor.expect(b':')?;
        if self.cursor.peek() == b'(' {
            self.type_tuple()?
        } else {
            self.type_list()?
        }
        let types = self.stated_types.split_off(stack);
        if types.len() != operands.len() {
            return Err(miscount(head.name_start, "has", operands.len(), "operand", types.len()));
        }
        for ((value, _), stated) in operands.iter().zip(types) {
            self.builder.state_type(*value, stated.ty);
        }
        self.spirv_result_type()
    }

    /// `-> R`, or `-> (R)`.
    pub(super) fn spirv_result_type(&mut self) -> Parsed<Stated> {
        if !self.cursor.eat_marks(b"->") {
            return Err(self.cursor.expected("`->` and the type of the result"));
        }
        let is_parenthesized = self.cursor.eat(b'(');
        let result = self.ty()?;
        if is_parenthesized {
            self.cursor.expect(b')')?;
        }
        Ok(result)
    }

    /// An operation of SPIR-V has one result.
    pub(super) fn only_result(
        &mut self,
        head: &Head<'a>,
        ty: TypeRef,
        is_judged: bool,
    ) -> Parsed<ValueId> {
        match self.named_result_count(head) {
            0 => Ok(self.builder.fresh(ty)),
            1 => Ok(self.bind(self.result_names[head.first_result_name], ty, is_judged)),
            named => {
                let message = format!("this names {} but has one", counted(named, "result"));
                Err(error_at(head.start, message))
            }
        }
    }

    /// A value for each member of the type written at `position`, if it is a
    /// `!spirv.struct<(A, B)>`, which bundles several results.
    pub(in crate::read::mlir) fn struct_members(
        &mut self,
        position: usize,
    ) -> Parsed<Vec<ValueId>> {
        let (resume, stack) = (self.cursor, self.stated_types.len());
        self.cursor = Cursor::at(resume.text, position);
        self.aliased_types(|reader| {
            let is_struct =
                |format: &SpirvFormat| reader.cursor.eat_word(format.struct_type.as_bytes());
            if reader.builder.tables.spirv.as_ref().is_some_and(is_struct) {
                reader.cursor.expect(b'<').and_then(|()| reader.type_tuple())?;
            }
            Ok(0)
        })?;
        self.cursor = resume;
        Ok(self.stated_types.drain(stack..).map(|member| self.builder.fresh(member.ty)).collect())
    }
}

/// Begins the operation that has `name` after the dialect's prefix, or notes that there is none.
pub fn begin_operation(
    builder: &mut Builder<'_>,
    format: &'static SpirvFormat,
    name: &[u8],
    site: Site,
) -> Built<Option<&'static SpirvOperation>> {
    let entry = format.operation(name);
    let Some(operator) = entry.and_then(|entry| builder.operator(entry.operator.as_bytes())) else {
        return builder
            .reject_operation(unknown_operation(format, &lossy(name), site))
            .map(|()| None);
    };
    builder.begin_operation(operator, site);
    Ok(entry)
}

fn unknown_operation(format: &SpirvFormat, name: &str, site: Site) -> Diagnostic {
    let help = match format.operation(name.as_bytes()) {
        Some(entry) => Some(format!("these tables lack its operator, `{}`", entry.operator)),
        None => did_you_mean(name, format.operations.iter().map(|entry| entry.name)),
    };
    let message = format!("there is no operation `{}{name}`", format.prefix);
    Diagnostic::structure(Check::UnknownOperator, name, site, message).help_if(help)
}
