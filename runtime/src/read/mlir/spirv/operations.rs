//! The grammar of the dialect's TOSA operations.

use tosa_tables::raw::{Operator, SpirvFormat, counted};

use super::meaning::Meaning;
use crate::draft::{Draft, Site};
use crate::graph::{Run, TypeRef, ValueId};
use crate::read::mlir::blocks::Head;
use crate::read::mlir::cursor::{Parsed, error_at};
use crate::read::mlir::scopes::User;
use crate::read::mlir::types::Stated;
use crate::read::mlir::{Reader, lossy};
use crate::suggest::did_you_mean;

impl<'a> Reader<'a, '_> {
    pub(super) fn spirv_operation(
        &mut self,
        head: &Head<'a>,
        format: &'static SpirvFormat,
        name: &[u8],
    ) -> Parsed<()> {
        let entry = format.operation(name);
        let Some(operator) = entry.and_then(|entry| self.graph.tables.operator(entry.operator))
        else {
            self.graph.rejected_operations += 1;
            self.graph.defects.push(unknown_operation(format, &lossy(name), head.site()));
            return self.foreign_operation(head);
        };
        let user = User { name: operator.name, site: head.site() };
        let node = self.graph.begin_node(operator, user.site, self.scopes.nesting());
        let operands = self.spirv_arguments(head, node, user)?;
        let result = self.spirv_signature(operands, user)?;
        let value = self.typed_value(&result);
        self.name_only_result(head, value, Some(user))?;
        self.graph.nodes[node].site.end = self.cursor.last_end;

        let results = self.unbundle(format, operator, &result)?;
        let drops_axis = entry.is_some_and(|entry| entry.drops_axis);
        Meaning { graph: &mut self.graph, format, node, drops_axis }.finish(operands, &results);
        Ok(())
    }

    /// `axis = 0, %a, %b {attributes}`, or `(%a, %b) <{axis = 0 : i32}> {attributes}`.
    fn spirv_arguments(&mut self, head: &Head<'a>, node: usize, user: User) -> Parsed<Run> {
        if head.is_generic {
            self.cursor.expect(b'(')?
        } else {
            self.leading_attributes(node)?
        }
        let start = self.graph.links.len();
        self.operand_list(user)?;
        let operands = Run::since(start, &self.graph.links);
        if head.is_generic {
            self.cursor.expect(b')')?;
        }
        self.spirv_dictionaries(|reader, name, has_value| {
            reader.node_attribute(node, name, has_value)
        })?;
        Ok(operands)
    }

    fn leading_attributes(&mut self, node: usize) -> Parsed<()> {
        while let name @ [_, ..] = self.cursor.word() {
            self.cursor.expect(b'=')?;
            self.node_attribute(node, name, true)?;
            self.cursor.expect(b',')?;
        }
        Ok(())
    }

    /// `: A, B -> R`, or `: (A, B) -> R`. Returns `R`.
    fn spirv_signature(&mut self, operands: Run, user: User) -> Parsed<Stated> {
        let stack = self.stated_types.len();
        self.cursor.expect(b':')?;
        if self.cursor.peek() == b'(' {
            self.type_tuple()?
        } else {
            self.type_list()?
        }
        self.state_types(operands, stack..self.stated_types.len(), user.site.start, Some(user))?;
        self.stated_types.truncate(stack);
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
    pub(super) fn name_only_result(
        &mut self,
        head: &Head<'a>,
        value: ValueId,
        user: Option<User>,
    ) -> Parsed<()> {
        let named = self.named_result_count(head);
        if named > 1 {
            let message = format!("this names {} but has one", counted(named, "result"));
            return Err(error_at(head.start, message));
        }
        self.name_results(head, value, user);
        Ok(())
    }

    /// The types of the operator's results, which are the members of a struct if there are several.
    fn unbundle(
        &mut self,
        format: &SpirvFormat,
        operator: &Operator,
        result: &Stated,
    ) -> Parsed<Vec<TypeRef>> {
        let members = match operator.outputs {
            [_] => None,
            _ => self.struct_members(format, result.span.start)?,
        };
        Ok(members.unwrap_or_else(|| vec![result.ty]))
    }

    /// The members of the type written at `position`, if it is a `!spirv.struct<(A, B)>`.
    fn struct_members(
        &mut self,
        format: &SpirvFormat,
        position: usize,
    ) -> Parsed<Option<Vec<TypeRef>>> {
        self.following_alias(position, |reader| {
            let name = if reader.cursor.peek() == b'!' { reader.cursor.name() } else { &[] };
            if let Some(&definition) = reader.aliases.get(name) {
                return reader.struct_members(format, definition);
            }
            if name != format.struct_type.as_bytes() {
                return Ok(None);
            }
            let stack = reader.stated_types.len();
            reader.cursor.expect(b'<').and_then(|()| reader.type_tuple())?;
            Ok(Some(reader.stated_types.drain(stack..).map(|member| member.ty).collect()))
        })
    }
}

fn unknown_operation(format: &SpirvFormat, name: &str, site: Site) -> Draft {
    let help = match format.operation(name.as_bytes()) {
        Some(entry) => Some(format!("these tables lack its operator, `{}`", entry.operator)),
        None => did_you_mean(name, format.operations.iter().map(|entry| entry.name)),
    };
    let message = format!("there is no operation `{}{name}`", format.prefix);
    Draft::structure("unknown-operator", name, site, message).help_if(help)
}
