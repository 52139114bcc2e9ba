//! A graph: its signature, its inputs and outputs, and which value each id in it stands for.

use std::borrow::Cow;

use hashbrown::HashMap;
use tosa_tables::rules::Num;

use super::types::Declared;
use super::{Id, Input, Module, Step, Words, damage, operations};
use crate::graph::{Builder, Built, ScopeKind, TypeRef, ValueId};
use crate::report::diagnostic::Site;

pub struct OpenGraph<'a> {
    id: u32,
    site: Site,
    input_types: Words<'a>,
    output_types: Words<'a>,
    /// The tensors of an array become inputs as they are used.
    inputs: HashMap<Port, ValueId>,
    /// An array that is set as a whole has no value.
    outputs: Vec<(Port, Option<ValueId>, Id)>,
    items: HashMap<u32, Item>,
    operations: u32,
}

/// The index of an input or an output, and that of a tensor in it if it is an array.
type Port = (usize, Option<usize>);

/// What an id of a graph stands for.
pub enum Item {
    Tensor(ValueId),
    /// The results of an operation that has several.
    Structure(Vec<ValueId>),
    /// The whole of the input at this index, which is an array of tensors of this type.
    InputArray(usize, TypeRef),
}

impl<'a> OpenGraph<'a> {
    pub fn begin(module: &mut Module<'a, '_>, operands: Words<'a>) -> Step<Self> {
        let ([ty, id], _) = operands.take()?;
        let Some(Declared::Graph { inputs: input_types, outputs: output_types }) =
            module.types.get(ty)
        else {
            return damage(format!("%{ty} is used as a graph's type, and is none"));
        };
        module.spend_on_values(input_types.len())?;
        let site = module.locator.add_place(Some(id), None, None);
        module.builder.open_scope(ScopeKind::Function, site)?;
        let (variables, bindings) = (module.interfaces.remove(&id), module.bindings);
        let is_bound =
            module.locator.texts.get(&id).is_some_and(|it| **it == *bindings.entry_point);
        let mut inputs = HashMap::new();
        for (index, ty) in input_types.iter().enumerate() {
            if let Some(Declared::Tensors(_)) = module.types.get(ty) {
                continue;
            }
            let bound = bindings.inputs.get(index).filter(|_| is_bound);
            let name = match (bound, variables.and_then(|variables| variables.get(index))) {
                (Some(Input { name: name @ [_, ..], .. }), _) => Cow::Borrowed(*name),
                (_, variable) => {
                    variable.and_then(|id| module.names.get(&id)).cloned().unwrap_or_default()
                }
            };
            module.spend_on_values(name.len() / 64)?;
            let builder = &mut module.builder;
            let value = builder.fresh(module.types.tensor(ty)?);
            let input = with_shape(value, bound.map_or(&[], |input| input.shape), builder)?;
            builder.input(input, name);
            inputs.insert((index, None), value);
        }
        let (outputs, items) = Default::default();
        Ok(Self { id, site, input_types, output_types, inputs, outputs, items, operations: 0 })
    }

    /// The place of the graph's next operation, whose result is `id`.
    pub fn next_site(&mut self, module: &mut Module<'a, '_>, id: u32) -> Site {
        self.operations += 1;
        module.locator.add_place(Some(self.id), Some(self.operations - 1), Some(id))
    }

    pub fn define(&mut self, id: u32, item: Item) {
        self.items.insert(id, item);
    }

    pub fn input(&mut self, module: &mut Module<'a, '_>, operands: Words<'a>) -> Step<()> {
        let ([ty, id], indices) = operands.take()?;
        let (port, declared, is_array) = port(module, self.input_types, indices)?;
        if is_array {
            self.define(id, Item::InputArray(port.0, declared));
            return Ok(());
        }
        let value = self.input_at(port, declared, &mut module.builder);
        self.define_tensor(module, [ty, id], value)
    }

    fn input_at(&mut self, port: Port, ty: TypeRef, builder: &mut Builder<'a>) -> ValueId {
        *self.inputs.entry(port).or_insert_with(|| {
            let value = builder.fresh(ty);
            builder.input(value, b"");
            value
        })
    }

    /// Lets `id`, which states the type `ty`, stand for `value`.
    fn define_tensor(
        &mut self,
        module: &mut Module<'a, '_>,
        [ty, id]: [u32; 2],
        value: ValueId,
    ) -> Step<()> {
        module.builder.set_subject("", self.site);
        module.builder.state_type(value, module.types.tensor(ty)?);
        self.define(id, Item::Tensor(value));
        Ok(())
    }

    pub fn output(&mut self, module: &mut Module<'a, '_>, operands: Words<'a>) -> Step<()> {
        let ([id], indices) = operands.take()?;
        let (port, declared, is_array) = port(module, self.output_types, indices)?;
        module.builder.set_subject("", self.site);
        let value = if is_array {
            let is_input = matches!(self.items.get(&id), Some(Item::InputArray(..)));
            if !is_input && !module.constants.is_aggregate(id) {
                return damage(format!("%{id} is used as an array of tensors, and is none"));
            }
            None
        } else {
            let value = self.tensor(module, id).unwrap_or_else(|| module.builder.fresh(declared));
            module.builder.state_type(value, declared);
            Some(value)
        };
        self.outputs.push((port, value, Id(id)));
        Ok(())
    }

    /// `OpCompositeExtract`: one of several results, one tensor of an input, or part of a constant.
    pub fn extract(&mut self, module: &mut Module<'a, '_>, operands: Words<'a>) -> Step<()> {
        let ([ty, id, whole], indices) = operands.take()?;
        let index = indices.take::<1>()?.0[0] as usize;
        let value = match self.items.get(&whole) {
            None => {
                module.constants.extract(
                    [ty, id, whole],
                    indices,
                    &module.types,
                    &module.builder,
                )?;
                module.constants.tensor(id, &mut module.builder)
            }
            Some(Item::Structure(members)) if index >= members.len() => {
                return damage(format!("%{id} is none of the results of an operation"));
            }
            Some(Item::Structure(members)) if indices.len() == 1 => Some(members[index]),
            Some(&Item::InputArray(input, element)) if indices.len() == 1 => {
                Some(self.input_at((input, Some(index)), element, &mut module.builder))
            }
            // Of a slice of a tensor, only the type is known.
            Some(_) => module.types.tensor(ty).ok().map(|ty| module.builder.fresh(ty)),
        };
        value.map_or(Ok(()), |value| self.define_tensor(module, [ty, id], value))
    }

    /// Anything but a tensor that this graph can see is a finding.
    pub fn tensor(&self, module: &mut Module<'a, '_>, id: u32) -> Option<ValueId> {
        let value = match self.items.get(&id) {
            Some(Item::Tensor(value)) => Some(*value),
            _ => module.constants.tensor(id, &mut module.builder),
        };
        if value.is_none() {
            let message =
                format!("%{id} is no tensor that is defined before its use in this graph");
            module.builder.report_structure("undefined-value", message);
        }
        value
    }

    pub fn end(mut self, module: &mut Module<'a, '_>) -> Step<()> {
        self.outputs.sort_by_key(|(port, ..)| *port);
        let set = self.outputs.chunk_by(|a, b| a.0.0 == b.0.0).count();
        if set < self.output_types.len() || !self.outputs.is_sorted_by(|a, b| a.0 < b.0) {
            module.builder.set_subject("", self.site);
            let message = "this graph does not set each of its outputs once".to_owned();
            module.builder.report_structure("graph-signature", message);
        }
        for (_, value, id) in self.outputs {
            let Some(mut value) = value else { continue };
            if self.operations == 0 {
                let site = module.locator.add_place(Some(self.id), None, Some(id.0));
                value = operations::implicit(module, site, value, id)?;
            }
            module.builder.output(value, &id);
        }
        module.builder.close_scope();
        Ok(())
    }
}

/// Which of a graph's inputs or outputs `indices` choose, the type of its tensors, and whether it is
/// a whole array of them.
fn port(
    module: &Module<'_, '_>,
    types: Words<'_>,
    indices: Words<'_>,
) -> Step<(Port, TypeRef, bool)> {
    let [index, element] =
        [0, 1].map(|at| indices.get(at).and_then(|id| module.constants.index(id)));
    let Some((index, ty)) = index.and_then(|index| Some((index, types.get(index)?))) else {
        return damage("the graph's type has no such input or output");
    };
    match module.types.get(ty) {
        Some(Declared::Tensors(tensor)) => Ok(((index, element), tensor, element.is_none())),
        _ => Ok(((index, None), module.types.tensor(ty)?, false)),
    }
}

/// The input that feeds `value`. If the type of `value` lacks sizes and a container gives a `shape`,
/// that is a new value of this shape, which is cast to `value`. So `--input` need give only the rest.
fn with_shape(value: ValueId, shape: &[[u8; 8]], builder: &mut Builder<'_>) -> Built<ValueId> {
    let ty = builder.type_of(value);
    let lacks_them = |dims: &[Num]| dims.len() == shape.len() && dims.contains(&Num::Unknown);
    if !ty.dims.as_deref().is_some_and(lacks_them) {
        return Ok(value);
    }
    let sizes = shape.iter().map(|size| match i64::from_le_bytes(*size) {
        size @ 1.. => Num::Int(size),
        _ => Num::Unknown,
    });
    let ty = builder.shared_type(ty.element, Some(sizes))?;
    let shaped = builder.fresh(ty);
    builder.cast(shaped, value);
    Ok(shaped)
}
