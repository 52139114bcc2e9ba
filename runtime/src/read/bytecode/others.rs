//! The operations that are not TOSA's own: what holds a graph or feeds it, the SPIR-V dialect's,
//! and those that are only stepped over.

use tosa_tables::tables::SpirvFormat;

use super::file::Encoding;
use super::operations::{Kind, Operation};
use super::properties::{Layouts, SYMBOL_NAME};
use super::regions::UNNAMED;
use super::stream::Stream;
use super::{Reader, builtin};
use crate::graph::{Attribute, Built, ScopeKind, TypeRef, ValueId};
use crate::read::mlir::meaning::{self, Role};
use crate::read::mlir::spirv::{self, ConstantForm};
use crate::read::spirv::Translation;

impl<'a> Reader<'a, '_> {
    #[inline(never)]
    pub(super) fn other(
        &mut self,
        kind: &Kind,
        operation: &Operation<'a>,
        stream: &mut Stream<'a>,
    ) -> Built<()> {
        let (name, site, mut scope) = (kind.name.as_bytes(), self.site, ScopeKind::Foreign);
        let has_one_result = operation.result_types.len() == 1;
        match kind.role {
            Role::Tosa(start) => meaning::unknown_operator(self.builder, &name[start..], site)?,
            Role::Spirv(start, format) if has_one_result => {
                return self.spirv(format, &name[start..], &kind.layouts, operation);
            }
            Role::Spirv(..) => {
                return Err(stream.damaged(&format!("`{}` must have one result", kind.name)));
            }
            Role::SpirvConstant(form) if has_one_result => {
                return self.spirv_constant(form, operation);
            }
            Role::Yield => self.outputs("yield", operation)?,
            Role::Return if self.builder.scope().kind == ScopeKind::Function => {
                self.outputs("", operation)?
            }
            Role::Function => return self.function(operation, stream),
            role => {
                self.builder.foreign_operation(&kind.name, site);
                match role {
                    Role::Constant if has_one_result => return self.foreign_constant(operation),
                    Role::Cast if has_one_result => return self.cast(operation),
                    Role::Module => scope = ScopeKind::Module,
                    _ => {}
                }
            }
        }
        self.scope(scope, operation, stream)?;
        self.define_foreign_results(operation)
    }

    fn define_foreign_results(&mut self, operation: &Operation<'a>) -> Built<()> {
        { operation.result_types }.try_for_each(|ty| self.define_foreign(ty).map(drop))
    }

    fn function(&mut self, operation: &Operation<'a>, stream: &mut Stream<'a>) -> Built<()> {
        /// After the attributes of the arguments and of the results, the type and one flag.
        const NAME_POSITION: u64 = 4;
        let name = self.foreign_attribute(operation, SYMBOL_NAME, NAME_POSITION)?;
        let name = name.and_then(|name| self.file.string_attribute(name).ok()).unwrap_or_default();
        let outer = (self.function_name(), self.operations);
        self.functions.push((stream.position, name));
        self.operations = 0;
        self.scope(ScopeKind::Function, operation, stream)?;
        self.functions.push((stream.position, outer.0));
        self.operations = outer.1;
        self.define_foreign_results(operation)
    }

    fn function_name(&self) -> &'a [u8] {
        self.functions.last().map_or(&[], |(_, name)| name)
    }

    /// Gives the builder's present scope its name and its target, from the operation that opens it.
    pub(super) fn describe_scope(&mut self, operation: &Operation<'a>) -> Built<()> {
        if self.builder.scope().kind == ScopeKind::Function {
            self.spend(self.function_name().len())?;
            self.builder.name_function(self.function_name());
        }
        let Some(index) = self.look_up(operation.dictionary, meaning::TARGET_ENV)? else {
            return Ok(());
        };
        let (Encoding::Text, stream) = self.file.attribute(index)? else {
            return Err(self.file.unknown("an encoding of `tosa.target_env`"));
        };
        if !self.targets.contains_key(&index) {
            let target = self.fragment(stream)?.target()?;
            self.targets.insert(index, target);
        }
        self.builder.declare_target(self.targets[&index].clone(), self.site);
        Ok(())
    }

    /// Notes every symbol that the file refers to, since what refers to it is stepped over.
    pub(super) fn note_calls(&mut self) -> Built<()> {
        for index in 0..self.file.attribute_count as u64 {
            if let Some((builtin::SYMBOL | builtin::NESTED_SYMBOL, mut stream)) =
                self.file.builtin(index)?
            {
                let name = self.file.string_attribute(stream.number()?)?;
                self.spend(name.len())?;
                self.builder.note_call(name);
            }
        }
        Ok(())
    }

    fn outputs(&mut self, name: &'static str, operation: &Operation<'a>) -> Built<()> {
        self.builder.speak_of(name, self.site);
        self.builder.begin_outputs();
        for operand in operation.operands {
            let value = self.used(operand)?;
            self.builder.output(value, &UNNAMED);
        }
        Ok(())
    }

    /// Defines the result of an operation that has one.
    fn only_result(&mut self, operation: &Operation<'a>) -> Built<(ValueId, TypeRef)> {
        let ty = self.ty(only_result_type(operation))?;
        Ok((self.define(ty)?, ty))
    }

    fn cast(&mut self, operation: &Operation<'a>) -> Built<()> {
        let from = { operation.operands }.next().map(|operand| self.used(operand)).transpose()?;
        let (to, _) = self.only_result(operation)?;
        from.into_iter().for_each(|from| self.builder.cast(from, to));
        Ok(())
    }

    /// What a constant of another dialect holds.
    fn held(&mut self, operation: &Operation<'a>) -> Built<Attribute<'a>> {
        let index = self.foreign_attribute(operation, "value", 0)?;
        index.map_or(Ok(Attribute::Absent), |index| self.attribute(index))
    }

    fn foreign_constant(&mut self, operation: &Operation<'a>) -> Built<()> {
        let held = self.held(operation)?;
        let result = self.define_foreign(only_result_type(operation))?;
        self.builder.make_constant(result, meaning::foreign_constant(self.builder, held).constant);
        Ok(())
    }

    fn spirv_constant(&mut self, form: ConstantForm, operation: &Operation<'a>) -> Built<()> {
        self.builder.speak_of("", self.site);
        let (held, (result, ty)) = (self.held(operation)?, self.only_result(operation)?);
        let constant = form.constant(self.builder, held, ty);
        self.builder.make_constant(result, constant);
        Ok(())
    }

    fn spirv(
        &mut self,
        format: &'static SpirvFormat,
        name: &[u8],
        layouts: &Layouts,
        operation: &Operation<'a>,
    ) -> Built<()> {
        let Some(entry) = spirv::begin_operation(self.builder, format, name, self.site)? else {
            return self.define_foreign_results(operation);
        };
        let operands = operation.operands.map(|operand| Ok((self.used(operand)?, UNNAMED)));
        let operands: Vec<_> = operands.collect::<Built<_>>()?;
        self.set_attributes(operation, layouts)?;
        let (result, _) = self.only_result(operation)?;
        let mut results = match self.file.ty(only_result_type(operation))? {
            (Encoding::Text, stream) if self.builder.operation().operator.outputs.len() != 1 => {
                self.spend(stream.rest().len() / 16)?;
                self.fragment(stream)?.struct_members()?
            }
            _ => Vec::new(),
        };
        if results.is_empty() {
            results.push(result);
        }
        Translation { builder: self.builder, format, entry }.end_operation(&operands, &results)
    }
}

fn only_result_type(operation: &Operation<'_>) -> u64 {
    { operation.result_types }.next().unwrap_or_default()
}
