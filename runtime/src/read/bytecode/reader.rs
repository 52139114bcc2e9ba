//! Hands each operation of a [`Walk`] to the builder, as its [`Role`] asks.

use std::cell::OnceCell;

use tosa_tables::tables::{Operator, SpirvFormat};

use super::attributes::Attributes;
use super::file::{Encoding, File, OperationName};
use super::older;
use super::operations::Operation;
use super::ports;
use super::properties::Layouts;
use super::regions::{Boundary, Walk};
use super::values::{UNNAMED, Values};
use crate::graph::{Attribute, Builder, Built, ScopeKind, TypeRef, ValueId};
use crate::read::mlir::dialects::{self, Role};
use crate::read::mlir::{Fragment, lossy};
use crate::read::older::{Older, Parts};
use crate::read::spirv::{Translation, dialect as spirv};
use crate::report::diagnostic::Site;

pub struct Reader<'a, 'f> {
    builder: &'f mut Builder<'a>,
    attributes: Attributes<'a, 'f>,
    values: Values,
    /// That of the present operation.
    pub site: Site,
    /// How many operations the present function has had.
    count: usize,
    /// Where each function starts or resumes, and its name.
    pub functions: Vec<(usize, &'a [u8])>,
    open: Vec<Open<'a>>,
    older: Older,
    /// Whether the last operation was the `tosa.yield` of a graph, which nothing may follow.
    has_yielded: bool,
}

/// An operation whose regions are being read.
struct Open<'a> {
    operation: Operation<'a>,
    site: Site,
    owner: Owner<'a>,
}

enum Owner<'a> {
    /// Each region is a graph. So many have been read.
    Tosa {
        graphs: usize,
    },
    /// With the name of the function around it, and how many operations that has had.
    Function(&'a [u8], usize),
    Foreign,
}

/// What all operations of one name have in common.
struct Kind {
    name: String,
    role: Role,
    /// If it stands for one that the tables have.
    operator: Option<&'static Operator>,
    old_parts: Parts<'static>,
    layouts: Layouts,
}

impl Kind {
    fn of(
        OperationName { dialect, name, .. }: OperationName<'_>,
        builder: &mut Builder<'_>,
    ) -> Self {
        let name = format!("{}.{}", lossy(dialect), lossy(name));
        let role = Role::of(builder.tables, name.as_bytes());
        let operator = match role {
            Role::Tosa(start) => Some(&name.as_bytes()[start..]),
            Role::Spirv(start, format) => {
                format.operation(&name.as_bytes()[start..]).map(|it| it.operator.as_bytes())
            }
            _ => None,
        };
        let (operator, old_parts) = operator.and_then(|name| Parts::of_name(builder, name)).unzip();
        let layouts = operator.map(|it| Layouts::of(it, matches!(role, Role::Spirv(..))));
        Self {
            name,
            role,
            operator,
            old_parts: old_parts.unwrap_or_default(),
            layouts: layouts.unwrap_or_default(),
        }
    }
}

impl<'a, 'f> Reader<'a, 'f> {
    pub fn new(file: &'f File<'a>, builder: &'f mut Builder<'a>) -> Self {
        let (values, site, functions, open, older) = Default::default();
        let attributes = Attributes::new(file);
        Self {
            builder,
            attributes,
            values,
            site,
            count: 0,
            functions,
            open,
            older,
            has_yielded: false,
        }
    }

    pub fn read_file(&mut self) -> Built<()> {
        let file = self.attributes.file;
        let kinds = Vec::from_iter(file.names.iter().map(|_| OnceCell::new()));
        let (mut walk, mut boundary) = Walk::start(file)?;
        while !matches!(boundary, Boundary::FileEnd) {
            self.cross(boundary, &walk)?;
            while walk.has_operation() {
                if std::mem::take(&mut self.has_yielded) {
                    dialects::misplaced_yield(self.builder);
                }
                self.count += 1;
                self.site = Site { start: walk.stream.position, end: self.count };
                let operation = &walk.operation()?;
                let name = operation.name;
                let kind = kinds[name].get_or_init(|| Kind::of(file.names[name], self.builder));
                match (kind.role, kind.operator) {
                    (Role::Tosa(_), Some(operator)) => self.tosa(operator, kind, operation)?,
                    _ => self.other(kind, operation, &walk)?,
                }
            }
            boundary = walk.boundary()?;
        }
        self.site = Site::default();
        walk.stream.expect_end("the section of operations")?;
        std::mem::take(&mut self.older).finish(self.builder, false);
        self.attributes.note_calls(self.builder)
    }

    fn cross(&mut self, boundary: Boundary, walk: &Walk<'a, '_>) -> Built<()> {
        self.has_yielded = false;
        match (boundary, self.open.last_mut()) {
            (Boundary::Block { start, is_first, argument_types }, _) => {
                self.values.begin_block(start);
                self.block_arguments(is_first, argument_types)?;
            }
            (Boundary::Region { values }, Some(Open { operation, site, owner })) => {
                if let Owner::Tosa { .. } = owner {
                    self.builder.open_scope(ScopeKind::Nested, *site)?;
                }
                self.values.open_region(values, operation.is_isolated, &walk.stream)?;
            }
            (Boundary::RegionEnd, Some(Open { site, owner, .. })) => {
                self.values.close_region(&walk.stream)?;
                self.site = *site;
                if let Owner::Tosa { graphs, .. } = owner {
                    let graph = self.builder.close_scope();
                    self.builder.set_graph(*graphs, graph);
                    *graphs += 1;
                }
            }
            _ => self.close_operation(walk.stream.position)?,
        }
        Ok(())
    }

    fn close_operation(&mut self, position: usize) -> Built<()> {
        let Some(Open { operation, owner, .. }) = self.open.pop() else { return Ok(()) };
        match owner {
            Owner::Tosa { .. } => return self.end_tosa(&operation, &Parts::default()),
            Owner::Function(outer, count) => {
                self.functions.push((position, outer));
                self.count = count;
            }
            Owner::Foreign => {}
        }
        self.builder.close_scope();
        self.define_foreign_results(&operation)
    }

    fn block_arguments(&mut self, is_first: bool, types: Vec<u64>) -> Built<()> {
        let has_inputs =
            matches!(self.builder.scope().kind, ScopeKind::Function | ScopeKind::Nested);
        for (position, ty) in types.into_iter().enumerate() {
            if is_first && has_inputs {
                let (value, _) = self.define(ty)?;
                // As MLIR prints it.
                self.builder.input(value, format!("arg{position}").into_bytes());
            } else {
                self.define_foreign(ty)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn tosa(
        &mut self,
        operator: &'static Operator,
        kind: &Kind,
        operation: &Operation<'a>,
    ) -> Built<()> {
        self.builder.begin_operation(operator, self.site);
        for operand in operation.operands {
            let value = self.resolve(operand)?;
            self.builder.operand(value, &UNNAMED)?;
        }
        let mut parts = kind.old_parts.clone();
        self.set_attributes(operation, &kind.layouts, &mut parts)?;
        if operation.regions == 0 {
            return self.end_tosa(operation, &parts);
        }
        let owner = Owner::Tosa { graphs: 0 };
        self.open.push(Open { operation: *operation, site: self.site, owner });
        Ok(())
    }

    #[inline(always)]
    fn end_tosa(&mut self, operation: &Operation<'a>, parts: &Parts<'a>) -> Built<()> {
        for ty in operation.result_types {
            let (value, _) = self.define(ty)?;
            self.builder.result(value)?;
        }
        self.older.end_operation(self.builder, parts).map(drop)
    }

    /// Gives the builder's present operation its attributes. Those that its operator had before
    /// TOSA 1.0 go in `parts`.
    #[inline(always)]
    fn set_attributes(
        &mut self,
        operation: &Operation<'a>,
        layouts: &Layouts,
        parts: &mut Parts<'a>,
    ) -> Built<()> {
        let builder = &mut *self.builder;
        if let Some(properties) = operation.properties {
            layouts.apply(properties, &mut self.attributes, builder, parts)?;
        }
        for dictionary in [operation.named_properties, operation.dictionary] {
            let Some(dictionary) = dictionary else { continue };
            self.attributes.dictionary(dictionary, |attributes, name, value| {
                let node = builder.operation();
                let Some(slot) = node.operator.attribute_index(name) else {
                    return older::attribute(attributes, name, value, builder, parts);
                };
                if !matches!(builder.attributes_of(node)[slot], Attribute::Absent) {
                    return Err(dialects::given_twice(name, node.site));
                }
                attributes.get(value, builder).map(|value| builder.set_attribute(slot, value))
            })?;
        }
        Ok(())
    }

    /// An operation that is not one of the tables' operators in the TOSA dialect.
    #[inline(never)]
    fn other(&mut self, kind: &Kind, operation: &Operation<'a>, walk: &Walk<'a, '_>) -> Built<()> {
        let (name, site, mut scope) = (kind.name.as_bytes(), self.site, ScopeKind::Foreign);
        let has_one_result = operation.result_types.len() == 1;
        let takes_regions =
            matches!(kind.role, Role::Tosa(_) | Role::Function | Role::Module | Role::Foreign);
        if operation.regions > 0 && !takes_regions {
            return Err(walk.stream.damaged(&format!("`{}` has a region", kind.name)));
        }
        match kind.role {
            Role::Tosa(start) => self.builder.unknown_operator(&kind.name[start..], site)?,
            Role::Spirv(start, format) if has_one_result => {
                return self.spirv(format, &name[start..], &kind.layouts, operation);
            }
            Role::Spirv(..) => {
                return Err(walk.stream.damaged(&format!("`{}` must have one result", kind.name)));
            }
            Role::SpirvConstant(form) if has_one_result => {
                self.builder.set_subject("", site);
                let value = self.constant_value(operation)?;
                let (result, ty) = self.define(operation.only_result_type())?;
                let constant = form.constant(self.builder, value, ty);
                self.builder.make_constant(result, constant);
                return Ok(());
            }
            Role::Yield => {
                self.has_yielded = self.builder.scope().kind == ScopeKind::Nested;
                self.outputs("yield", operation)?;
            }
            Role::Return if self.builder.scope().kind == ScopeKind::Function => {
                self.outputs("", operation)?;
            }
            Role::Function => scope = ScopeKind::Function,
            role => {
                self.builder.foreign_operation(name, site);
                match role {
                    Role::Constant if has_one_result => return self.foreign_constant(operation),
                    Role::Cast if has_one_result => return self.cast(operation),
                    Role::Module => scope = ScopeKind::Module,
                    _ => {}
                }
            }
        }
        if operation.regions == 0 {
            return self.define_foreign_results(operation);
        }
        self.open_scope(scope, operation, walk.stream.position)
    }

    /// Opens the one scope that holds all regions of `operation`, which start at `position`.
    fn open_scope(
        &mut self,
        kind: ScopeKind,
        operation: &Operation<'a>,
        position: usize,
    ) -> Built<()> {
        self.builder.open_scope(kind, self.site)?;
        let mut owner = Owner::Foreign;
        if kind == ScopeKind::Function {
            let name = ports::describe_function(&mut self.attributes, operation, self.builder)?;
            let name = name.and_then(|name| self.attributes.file.string_attribute(name).ok());
            let name = name.unwrap_or_default();
            self.attributes.budget.spend(name.len())?;
            self.builder.name_function(name);
            let outer = self.functions.last().map_or(&[][..], |(_, name)| name);
            owner = Owner::Function(outer, std::mem::take(&mut self.count));
            self.functions.push((position, name));
        }
        if let Some(target) = self.attributes.target_of(operation)? {
            self.builder.declare_target(target, self.site);
        }
        self.open.push(Open { operation: *operation, site: self.site, owner });
        Ok(())
    }

    fn outputs(&mut self, name: &'static str, operation: &Operation<'a>) -> Built<()> {
        self.builder.set_subject(name, self.site);
        self.builder.begin_outputs();
        for operand in operation.operands {
            let value = self.resolve(operand)?;
            self.builder.output(value, &UNNAMED);
        }
        Ok(())
    }

    fn cast(&mut self, operation: &Operation<'a>) -> Built<()> {
        let from =
            { operation.operands }.next().map(|operand| self.resolve(operand)).transpose()?;
        let (to, _) = self.define(operation.only_result_type())?;
        from.into_iter().for_each(|from| self.builder.cast(from, to));
        Ok(())
    }

    /// What a constant of another dialect holds.
    fn constant_value(&mut self, operation: &Operation<'a>) -> Built<Attribute<'a>> {
        let index = self.attributes.of_foreign(operation, "value", 0)?;
        index.map_or(Ok(Attribute::Absent), |index| self.attributes.get(index, self.builder))
    }

    fn foreign_constant(&mut self, operation: &Operation<'a>) -> Built<()> {
        let value = self.constant_value(operation)?;
        let result = self.define_foreign(operation.only_result_type())?;
        self.builder
            .make_constant(result, dialects::foreign_constant(self.builder, value).constant);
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
        let operands = operation.operands.map(|operand| Ok((self.resolve(operand)?, UNNAMED)));
        let operands: Vec<_> = operands.collect::<Built<_>>()?;
        self.set_attributes(operation, layouts, &mut Parts::default())?;
        let (result, _) = self.define(operation.only_result_type())?;
        let has_several = self.builder.operation().operator.outputs.len() != 1;
        let members = match self.attributes.file.ty(operation.only_result_type())? {
            (Encoding::Text, mut stream) if has_several => {
                self.attributes.budget.spend(stream.rest().len() / 16)?;
                Fragment(stream.text()?).struct_members(self.builder)?
            }
            _ => Vec::new(),
        };
        Translation { builder: self.builder, format, entry }
            .end_bundled(&operands, result, &members)
    }

    #[inline(always)]
    fn resolve(&mut self, number: u64) -> Built<ValueId> {
        self.values.resolve(number, self.site.start, &mut self.attributes.types, self.builder)
    }

    /// Defines the next value, by the index of its type.
    #[inline(always)]
    fn define(&mut self, ty: u64) -> Built<(ValueId, TypeRef)> {
        let ty = self.attributes.types.get(ty, self.builder)?;
        Ok((self.values.define(ty, self.builder)?, ty))
    }

    fn define_foreign(&mut self, ty: u64) -> Built<ValueId> {
        self.values.define_foreign(ty, &mut self.attributes.types, self.builder)
    }

    fn define_foreign_results(&mut self, operation: &Operation<'a>) -> Built<()> {
        { operation.result_types }.try_for_each(|ty| self.define_foreign(ty).map(drop))
    }
}
