//! The tensors and shapes that blocks declare: their types, their data, and which are variables.

use std::hash::{Hash, Hasher};

use hashbrown::HashMap;
use tosa_tables::rules::Num;
use tosa_tables::tables::{Effect, Tables};
use tosa_tables::validate::Element;

use super::schema::{self, Access, Budget, Field, Table, Text, unreadable};
use crate::graph::{Attribute, Builder, Data, TextId, Type, TypeRef, ValueId};
use crate::report::diagnostic::Site;

/// A tensor or a shape.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub name: Text<'a>,
    pub value: ValueId,
    pub data: &'a [u8],
    scales: Option<TextId>,
    pub is_variable: bool,
}

pub struct Tensors<'a, 'b> {
    file: &'a [u8],
    budget: &'b Budget,
    types: HashMap<TypeKey<'a>, TypeRef>,
    /// The name by which each tensor that is a variable is one.
    variable_names: HashMap<ValueId, Text<'a>>,
    /// The type with which each variable was last listed, and in which block.
    variables: HashMap<Text<'a>, (TypeRef, Text<'a>)>,
}

/// A type as the file has it: the numbers of its element, and the bytes of its shape if it has a rank.
#[derive(PartialEq, Eq)]
struct TypeKey<'a>([u32; 3], Option<&'a [u8]>);

impl Hash for TypeKey<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u128(self.0.iter().fold(0, |all, code| all << 32 | u128::from(*code)));
        hasher.write(self.1.unwrap_or_default());
    }
}

impl<'a, 'b> Tensors<'a, 'b> {
    pub fn new(file: &'a [u8], budget: &'b Budget) -> Self {
        let (types, variable_names, variables) = Default::default();
        Self { file, budget, types, variable_names, variables }
    }

    #[inline]
    pub fn tensor(
        &mut self,
        table: Table<'a, '_>,
        builder: &mut Builder<'a>,
    ) -> Access<Declared<'a>> {
        use schema::tensor::*;
        let (name, ty) = (table.text(NAME)?, self.ty(table, builder)?);
        let scales = self.data(table, name, [SCALE_DATA, SCALE_OFFSET, SCALE_SIZE])?;
        let scales = (!scales.is_empty()).then(|| intern_scales(scales, ty, builder));
        let data = self.data(table, name, [DATA, OFFSET, SIZE])?;
        let (variable_name, is_variable) = (table.text(VARIABLE_NAME)?, table.scalar(VARIABLE)?);
        let value = if is_variable { builder.fresh(ty) } else { builder.declare(ty) };
        if is_variable && !variable_name.0.is_empty() {
            self.variable_names.insert(value, variable_name);
        }
        Ok(Declared { name, value, data, scales, is_variable })
    }

    #[inline]
    fn ty(&mut self, table: Table<'a, '_>, builder: &mut Builder<'a>) -> Access<TypeRef> {
        use schema::tensor::*;
        let codes: [u32; 3] =
            [table.scalar(TYPE)?, table.scalar(SCALE_TYPE)?, table.scalar(BLOCK_SHAPE)?];
        let shape = table.payload(SHAPE, 4)?;
        let shape = (!table.scalar::<bool>(IS_UNRANKED)?).then_some(shape);
        let key = TypeKey(codes, shape);
        if let Some(ty) = self.types.get(&key) {
            return Ok(*ty);
        }
        let size = |size: &[u8; 4]| match i32::from_le_bytes(*size) {
            -1 => Num::Unknown,
            size => Num::Int(size.into()),
        };
        let dims: Option<Box<[Num]>> = shape.map(|it| it.as_chunks().0.iter().map(size).collect());
        if dims.as_ref().is_none_or(|dims| dims.contains(&Num::Unknown)) {
            builder.allow_wildcards();
        }
        let ty = builder.new_type(Type::new(element(builder.tables, codes), dims))?;
        self.types.insert(key, ty);
        Ok(ty)
    }

    #[inline(always)]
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

    pub fn shape(&self, table: Table<'a, '_>, builder: &mut Builder<'a>) -> Access<Declared<'a>> {
        use schema::shape::*;
        let length = Num::Int(table.scalar::<u32>(RANK)?.into());
        let ty =
            builder.shared_type(Type::shape_element(builder.tables), Some([length].into_iter()))?;
        let (name, value, data) = (table.text(NAME)?, builder.declare(ty), table.bytes(DATA)?);
        Ok(Declared { name, value, data, scales: None, is_variable: false })
    }

    /// The name of the variable that `declared` stands for.
    pub fn variable_name(&self, declared: &Declared<'a>) -> Text<'a> {
        self.variable_names.get(&declared.value).copied().unwrap_or(declared.name)
    }

    /// A variable is a marked tensor, and no operator; this adds the operation that it stands for.
    pub fn declare_variable(
        &mut self,
        declared: &Declared<'a>,
        block: Text<'a>,
        site: Site,
        builder: &mut Builder<'a>,
    ) -> Access<()> {
        let (variable, ty) = (self.variable_name(declared), builder[declared.value].ty);
        // Each block that uses a variable lists it again.
        let earlier = self.variables.insert(variable, (ty, block));
        if earlier.is_some_and(|(earlier, earlier_block)| earlier == ty && earlier_block != block) {
            return Ok(());
        }
        for &operator in builder.tables.operators {
            let Some(Effect::Declares { name, initial, .. }) = operator.effect else { continue };
            builder.begin_operation(operator, site);
            let text = builder.text(variable.0);
            builder.set_attribute(name, text);
            builder.set_variable_type(ty)?;
            if !declared.data.is_empty() {
                let value = declared.stored_value(builder);
                builder.set_attribute(initial, value);
            }
            builder.end_operation()?;
        }
        Ok(())
    }
}

impl<'a> Declared<'a> {
    /// Defines its value. A variable has a value at any time, and any number of operators may give it another.
    #[inline]
    pub fn define(&self, builder: &mut Builder<'_>) -> ValueId {
        match self.is_variable {
            true => builder.fresh(builder[self.value].ty),
            false => builder.define(self.value, TypeRef::UNSTATED, &self.name),
        }
    }

    /// The data that is stored with it, as the value of an attribute.
    #[inline]
    pub fn stored_value(&self, builder: &mut Builder<'a>) -> Attribute<'a> {
        let mut id = builder[self.value].ty;
        if self.scales.is_some() {
            id = builder.add_type(Type { scales: self.scales, ..builder[id].clone() });
        }
        Attribute::Tensor(builder.constant(id, Data::Padded(self.data)))
    }
}

/// Padding may follow the scales.
#[cold]
fn intern_scales<'a>(scales: &'a [u8], ty: TypeRef, builder: &mut Builder<'a>) -> TextId {
    let blocks = match builder[ty].element {
        Element::Known(id) => builder[ty].count().unwrap_or(0) / builder.tables[id].block as usize,
        Element::Foreign(_) => 0,
    };
    builder.intern(scales[..scales.len().min(blocks)].into())
}

/// The element type that has these numbers: its own, its scales', and the size of its blocks.
pub fn element(tables: &Tables, [code, scale_code, block]: [u32; 3]) -> Element<'static> {
    let mut entries = tables.flatbuffer.types.iter();
    entries
        .find(|entry| (entry.code, entry.scale_code) == (code, scale_code))
        .filter(|entry| tables[entry.ty].block == block.max(1))
        .map_or(Element::Foreign("UNKNOWN"), |entry| Element::Known(entry.ty))
}
