//! The tensors and shapes that a block declares.

use std::hash::{BuildHasher, Hasher};

use tosa_tables::raw::rules::Num;
use tosa_tables::raw::validate::Element;
use tosa_tables::raw::{Effect, Operator};

use super::schema::{self, Access, Table, Text};
use super::{Place, Reader};
use crate::draft::{Draft, Site};
use crate::graph::{Attribute, Constant, Encoding, Scalar, Type, TypeRef, Value, ValueId};
use crate::limits;

/// A tensor or a shape.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub name: Text<'a>,
    pub value: ValueId,
    pub data: &'a [u8],
    /// The name by which it is a variable, if it is one.
    pub variable: Option<Text<'a>>,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn tensor(&mut self, table: Table<'a, '_>) -> Access<Declared<'a>> {
        use schema::tensor::*;
        let name = table.text(NAME)?;
        let sizes = table.integers(SHAPE)?;
        if sizes.is_some_and(|sizes| sizes.len() > limits::RANK) {
            return Err(limits::exceeded(&format!("the rank of `{name:.80}`"), limits::RANK).into());
        }
        let size = |size: i32| if size == -1 { Num::Unknown } else { Num::Int(size.into()) };
        let dims =
            (!table.scalar::<bool>(IS_UNRANKED)?).then(|| sizes.into_iter().flatten().map(size));
        let element = self.element(
            table.scalar(TYPE)?,
            table.scalar(SCALE_TYPE)?,
            table.scalar(BLOCK_SHAPE)?,
        );
        let ty = self.type_of(element, dims);
        table.bytes(SCALE_DATA)?;
        let data = match (table.scalar::<u64>(OFFSET)?, table.scalar::<u64>(SIZE)?) {
            // Past 2 GiB the data follows the FlatBuffer.
            (offset @ 2.., size) => {
                let range = usize::try_from(offset).ok().zip(usize::try_from(size).ok());
                let data = range.and_then(|(offset, size)| self.file.get(offset..)?.get(..size));
                let data = data.ok_or_else(|| {
                    format!("it is cut short: the data of `{name:.80}` lies past its end")
                })?;
                self.budget.spend(data.len()).map(|()| data)?
            }
            _ => table.bytes(DATA)?,
        };
        let variable_name =
            Some(table.text(VARIABLE_NAME)?).filter(|name| !name.0.is_empty()).unwrap_or(name);
        let variable = table.scalar::<bool>(VARIABLE)?.then_some(variable_name);
        Ok(Declared { name, value: self.graph.add_value(Value::of(ty)), data, variable })
    }

    pub(super) fn shape(&mut self, table: Table<'a, '_>) -> Access<Declared<'a>> {
        let (name, length) =
            (table.text(schema::shape::NAME)?, table.scalar::<u32>(schema::shape::RANK)?);
        if length as usize > limits::LIST_LENGTH {
            return Err(limits::exceeded(
                &format!("the length of `{name:.80}`"),
                limits::LIST_LENGTH,
            )
            .into());
        }
        let ty =
            self.type_of(self.graph.shape_element(), Some([Num::Int(length.into())].into_iter()));
        Ok(Declared {
            name,
            value: self.graph.add_value(Value::of(ty)),
            data: table.bytes(schema::shape::DATA)?,
            variable: None,
        })
    }

    /// `dims` is `None` for an unranked type.
    pub(super) fn type_of(
        &mut self,
        element: Element<'a>,
        dims: Option<impl Iterator<Item = Num> + Clone>,
    ) -> TypeRef {
        let Self { graph, types, hasher, .. } = self;
        let is_it = |id: &TypeRef| {
            let ty = &graph[*id];
            ty.element == element
                && match (&ty.dims, dims.clone()) {
                    (Some(known), Some(dims)) => dims.eq(known.iter().copied()),
                    (known, dims) => known.is_none() && dims.is_none(),
                }
        };
        let hash = hash_of(hasher, dims.clone().into_iter().flatten());
        types.find(hash, is_it).copied().unwrap_or_else(|| {
            let dims: Option<Box<[Num]>> = dims.map(Iterator::collect);
            graph.wildcards |= dims.as_ref().is_none_or(|dims| dims.contains(&Num::Unknown));
            let id = graph.add_type(Type { element, dims, is_unsigned: false });
            types.insert_unique(hash, id, |id| {
                hash_of(hasher, graph[*id].dims.iter().flatten().copied())
            });
            id
        })
    }

    pub(super) fn element(&self, code: u32, scale_code: u32, block: u32) -> Element<'a> {
        let tables = self.graph.tables;
        let entry = tables
            .flatbuffer
            .types
            .iter()
            .find(|entry| (entry.code, entry.scale_code) == (code, scale_code));
        entry
            .filter(|entry| tables[entry.ty].block == block.max(1))
            .map_or(Element::Foreign("UNKNOWN"), |entry| Element::Known(entry.ty))
    }

    /// The data that is stored with `declared`, as the value of an attribute of `operator`.
    pub(super) fn stored_value(
        &mut self,
        declared: &Declared<'a>,
        operator: &Operator,
        site: Site,
    ) -> Attribute<'a> {
        let id: TypeRef = self.graph[declared.value].ty;
        let (tables, ty) = (self.graph.tables, &self.graph[id]);
        let scalar = Scalar::of(tables, ty);
        let bits = match ty.element {
            Element::Known(_) if scalar.bits > 1 => scalar.bits.into(),
            _ => 8,
        };
        let needed = ty.count().map_or(0, |count| count.saturating_mul(bits).div_ceil(8));
        let constant = if declared.data.len() >= needed {
            Constant::stored(declared.data, Encoding::Binary, scalar, ty)
        } else {
            let message = format!(
                "{} has {} bytes of data, but its type needs {needed}",
                declared.name,
                declared.data.len()
            );
            self.graph.defects.push(Draft::structure(
                "constant-data",
                operator.name,
                site,
                message,
            ));
            Constant::opaque()
        };
        let constant = self.graph.add_constant(constant);
        Attribute::Tensor(self.graph.add_value(Value { ty: id, constant }))
    }

    /// A variable is a marked tensor, and no operator; this adds the operation that it stands for.
    pub(super) fn declare_variable(
        &mut self,
        block: Text<'a>,
        declared: Declared<'a>,
        nesting: usize,
    ) {
        let Some(variable) = declared.variable else { return };
        let id = self.graph[declared.value].ty;
        // Each block that uses a variable lists it again.
        if self
            .variables
            .insert(variable, (id, block))
            .is_some_and(|(first, first_block)| first == id && first_block != block)
        {
            return;
        }
        for &operator in self.graph.tables.operators {
            let Some(Effect::Declares { name, shape, ty, initial }) = operator.effect else {
                continue;
            };
            let site = self.add_place(Place { block, tensor: declared.name, ..Place::default() });
            let node = self.graph.begin_node(operator, site, nesting);
            let sizes = self.graph[id]
                .dims
                .clone()
                .map_or(Attribute::Other, |dims| self.graph.add_integers(dims));
            let value = if declared.data.is_empty() {
                Attribute::Absent
            } else {
                self.stored_value(&declared, operator, site)
            };
            for (index, value) in [
                (name, Attribute::Text(variable.0)),
                (shape, sizes),
                (ty, Attribute::Type(id)),
                (initial, value),
            ] {
                self.graph.set_attribute(node, index, value);
            }
        }
    }
}

fn hash_of(state: &impl BuildHasher, dims: impl Iterator<Item = Num>) -> u64 {
    let mut hasher = state.build_hasher();
    dims.for_each(|size| hasher.write_i64(size.int().unwrap_or(-1)));
    hasher.finish()
}
