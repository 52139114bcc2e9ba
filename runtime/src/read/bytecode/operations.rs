//! One operation: its parts in the file, and what they are if it is TOSA's.

use std::rc::Rc;

use tosa_tables::tables::Operator;

use super::file::{File, checked};
use super::properties::Layouts;
use super::regions::{UNNAMED, skip_use_orders};
use super::stream::{List, Stream};
use super::{Reader, builtin};
use crate::graph::{Built, ScopeKind};
use crate::read::mlir::lossy;
use crate::read::mlir::meaning::{self, Role};
use crate::report::diagnostic::Site;

// The bits that say which parts an operation has.
const DICTIONARY: u8 = 1;
const RESULTS: u8 = 2;
const OPERANDS: u8 = 4;
const SUCCESSORS: u8 = 8;
const REGIONS: u8 = 16;
const USE_ORDERS: u8 = 32;
const PROPERTIES: u8 = 64;

/// All of an operation that comes before its regions. The numbers index the file's tables.
#[derive(Default)]
pub struct Operation<'a> {
    name: usize,
    pub location: u64,
    pub dictionary: Option<u64>,
    pub properties: Option<u64>,
    /// The dictionary that stands in their place if the producer did not know the operation.
    pub named_properties: Option<u64>,
    pub result_types: List<'a>,
    pub operands: List<'a>,
    pub regions: u64,
    /// Whether its regions use nothing from outside.
    pub is_isolated: bool,
}

impl<'a> Operation<'a> {
    #[inline(always)]
    pub fn read(file: &File<'a>, stream: &mut Stream<'a>) -> Built<Self> {
        let name = checked(stream.number()?, file.names.len(), "operation name")?;
        let parts = stream.byte()?;
        if parts >= 2 * PROPERTIES {
            return Err(file.unknown("a part of an operation"));
        }
        let mut operation = Self { name, location: stream.number()?, ..Self::default() };
        if parts & DICTIONARY != 0 {
            operation.dictionary = Some(stream.number()?);
        }
        if parts & PROPERTIES != 0 && file.names[name].is_registered {
            operation.properties = Some(stream.number()?);
        } else if parts & PROPERTIES != 0 {
            let attribute = file.properties(stream.number()?)?.number()?;
            let is_dictionary = matches!(file.builtin(attribute)?, Some((builtin::DICTIONARY, _)));
            operation.named_properties = is_dictionary.then_some(attribute);
        }
        if parts & RESULTS != 0 {
            operation.result_types = stream.list()?;
        }
        if parts & OPERANDS != 0 {
            operation.operands = stream.list()?;
        }
        if parts & SUCCESSORS != 0 {
            stream.list()?;
        }
        if parts & USE_ORDERS != 0 {
            skip_use_orders(stream, operation.result_types.len())?;
        }
        if parts & REGIONS != 0 {
            (operation.regions, operation.is_isolated) = stream.flagged(true)?;
        }
        Ok(operation)
    }
}

/// What all operations of one name have in common.
pub struct Kind {
    pub name: String,
    pub role: Role,
    /// If it stands for one that the tables have.
    operator: Option<&'static Operator>,
    pub layouts: Layouts,
}

impl<'a> Reader<'a, '_> {
    /// Returns whether it is a `tosa.yield`.
    #[inline]
    pub(super) fn operation(&mut self, stream: &mut Stream<'a>) -> Built<bool> {
        self.operations += 1;
        self.site = Site { start: stream.position, end: self.operations };
        let operation = &Operation::read(self.file, stream)?;
        let kind = self.kind(operation.name);
        let takes_regions = !matches!(
            kind.role,
            Role::Spirv(..)
                | Role::SpirvConstant(_)
                | Role::Yield
                | Role::Constant
                | Role::Cast
                | Role::Return
        );
        if operation.regions > 0 && !takes_regions {
            return Err(stream.damaged(&format!("`{}` has a region", kind.name)));
        }
        match (kind.role, kind.operator) {
            (Role::Tosa(_), Some(operator)) => {
                self.tosa(operator, &kind.layouts, operation, stream)?
            }
            _ => self.other(&kind, operation, stream)?,
        }
        Ok(matches!(kind.role, Role::Yield))
    }

    #[inline]
    fn kind(&mut self, index: usize) -> Rc<Kind> {
        let (names, builder) = (&self.file.names, &mut *self.builder);
        Rc::clone(self.kinds[index].get_or_insert_with(|| {
            let name = format!("{}.{}", lossy(names[index].dialect), lossy(names[index].name));
            let role = Role::of(builder.tables, name.as_bytes());
            let operator = match role {
                Role::Tosa(start) => Some(&name.as_bytes()[start..]),
                Role::Spirv(start, format) => {
                    format.operation(&name.as_bytes()[start..]).map(|it| it.operator.as_bytes())
                }
                _ => None,
            };
            let operator = operator.and_then(|operator| builder.operator(operator));
            let layouts = operator.map(|it| Layouts::of(it, matches!(role, Role::Spirv(..))));
            Rc::new(Kind { name, role, operator, layouts: layouts.unwrap_or_default() })
        }))
    }

    #[inline]
    fn tosa(
        &mut self,
        operator: &'static Operator,
        layouts: &Layouts,
        operation: &Operation<'a>,
        stream: &mut Stream<'a>,
    ) -> Built<()> {
        self.builder.begin_operation(operator, self.site);
        for operand in operation.operands {
            let value = self.used(operand)?;
            self.builder.operand(value, &UNNAMED)?;
        }
        let has_retired_attribute = self.set_attributes(operation, layouts)?;
        self.each_region(operation, stream, |reader, position, stream| {
            reader.builder.open_scope(ScopeKind::Nested, reader.site)?;
            reader.region(stream)?;
            let graph = reader.builder.close_scope();
            reader.builder.set_graph(position, graph);
            Ok(())
        })?;
        for ty in operation.result_types {
            let value = self.ty(ty).and_then(|ty| self.define(ty))?;
            self.builder.result(value)?;
        }
        if has_retired_attribute {
            meaning::refuse_if_incomplete(self.builder)?;
        }
        self.builder.end_operation()
    }
}
