//! The tensors and shapes that a block declares.

use tosa_tables::rules::Num;
use tosa_tables::tables::Effect;
use tosa_tables::validate::Element;

use super::schema::{self, Access, Field, Table, Text, unreadable};
use super::{Place, Reader};
use crate::graph::{Attribute, Data, Type, ValueId};

/// A tensor or a shape.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub name: Text<'a>,
    pub value: ValueId,
    data: &'a [u8],
    /// How many scales are stored with it, at a byte each.
    scales: usize,
    /// The name by which it is a variable, if it is one.
    pub variable: Option<Text<'a>>,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn tensor(&mut self, table: Table<'a, '_>) -> Access<Declared<'a>> {
        use schema::tensor::*;
        let name = table.text(NAME)?;
        let sizes = table.integers(SHAPE)?;
        let size = |size: i32| if size == -1 { Num::Unknown } else { Num::Int(size.into()) };
        let dims =
            (!table.scalar::<bool>(IS_UNRANKED)?).then(|| sizes.into_iter().flatten().map(size));
        let element = self.element(
            table.scalar(TYPE)?,
            table.scalar(SCALE_TYPE)?,
            table.scalar(BLOCK_SHAPE)?,
        );
        if dims.clone().is_none_or(|mut dims| dims.any(|size| size == Num::Unknown)) {
            self.builder.allow_wildcards();
        }
        let ty = self.builder.shared_type(element, dims)?;
        let scales = self.data(table, name, [SCALE_DATA, SCALE_OFFSET, SCALE_SIZE])?.len();
        let data = self.data(table, name, [DATA, OFFSET, SIZE])?;
        let variable_name =
            Some(table.text(VARIABLE_NAME)?).filter(|name| !name.0.is_empty()).unwrap_or(name);
        let variable = table.scalar::<bool>(VARIABLE)?.then_some(variable_name);
        let value =
            if variable.is_some() { self.builder.fresh(ty) } else { self.builder.declare(ty) };
        Ok(Declared { name, value, data, scales, variable })
    }

    #[inline]
    fn data(&self, table: Table<'a, '_>, name: Text<'a>, fields: [Field; 3]) -> Access<&'a [u8]> {
        let [inline, offset, size] = fields;
        // Past 2 GiB the data follows the FlatBuffer.
        let offset @ 2.. = table.scalar::<u64>(offset)? else { return table.bytes(inline) };
        let range = usize::try_from(offset).ok().zip(table.scalar::<u64>(size)?.try_into().ok());
        let data = range.and_then(|(offset, size)| self.file.get(offset..)?.get(..size));
        let data = data.ok_or_else(|| {
            unreadable(format_args!("it is cut short: the data of `{name:.80}` lies past its end"))
        })?;
        self.budget.spend(data.len()).map(|()| data)
    }

    pub(super) fn shape(&mut self, table: Table<'a, '_>) -> Access<Declared<'a>> {
        use schema::shape::*;
        let length = Num::Int(table.scalar::<u32>(RANK)?.into());
        let element = Type::shape_element(self.builder.tables);
        let ty = self.builder.shared_type(element, Some([length].into_iter()))?;
        let (name, value, data) = (table.text(NAME)?, self.builder.declare(ty), table.bytes(DATA)?);
        Ok(Declared { name, value, data, scales: 0, variable: None })
    }

    pub(super) fn element(&self, code: u32, scale_code: u32, block: u32) -> Element<'a> {
        let tables = self.builder.tables;
        let entry = tables
            .flatbuffer
            .types
            .iter()
            .find(|entry| (entry.code, entry.scale_code) == (code, scale_code));
        entry
            .filter(|entry| tables[entry.ty].block == block.max(1))
            .map_or(Element::Foreign("UNKNOWN"), |entry| Element::Known(entry.ty))
    }

    /// The data that is stored with `declared`, as the value of an attribute.
    pub(super) fn stored_value(&mut self, declared: &Declared<'a>) -> Attribute<'a> {
        let mut id = self.builder[declared.value].ty;
        if let (ty, 1..) = (&self.builder[id], declared.scales)
            && let Element::Known(element) = ty.element
        {
            // Padding may follow the scales.
            let blocks = ty.count().unwrap_or(0) / self.builder.tables[element].block as usize;
            let scaled = Type { scales: declared.scales.min(blocks), ..ty.clone() };
            id = self.builder.add_type(scaled);
        }
        Attribute::Tensor(self.builder.constant(id, Data::Padded(declared.data)))
    }

    /// A variable is a marked tensor, and no operator; this adds the operation that it stands for.
    pub(super) fn declare_variable(
        &mut self,
        block: Text<'a>,
        declared: &Declared<'a>,
    ) -> Access<()> {
        let Some(variable) = declared.variable else { return Ok(()) };
        let id = self.builder[declared.value].ty;
        // Each block that uses a variable lists it again.
        if self
            .variables
            .insert(variable, (id, block))
            .is_some_and(|(first, first_block)| first == id && first_block != block)
        {
            return Ok(());
        }
        for &operator in self.builder.tables.operators {
            let Some(Effect::Declares { name, initial, .. }) = operator.effect else { continue };
            let site = self.add_place(Place { block, tensor: declared.name, ..Place::default() });
            self.builder.begin_operation(operator, site);
            let text = self.builder.text(variable.0);
            self.builder.set_attribute(name, text);
            self.builder.set_variable_type(id)?;
            if !declared.data.is_empty() {
                let value = self.stored_value(declared);
                self.builder.set_attribute(initial, value);
            }
            self.builder.end_operation()?;
        }
        Ok(())
    }
}
