//! A graph: its signature, its inputs and its outputs.

use std::borrow::Cow;

use hashbrown::HashMap;
use tosa_tables::rules::Num;

use super::types::Declared;
use super::{Id, Input, Reader, Words};
use crate::graph::{Built, ScopeKind, TypeRef, ValueId};
use crate::report::diagnostic::Site;

pub struct OpenGraph<'a> {
    pub id: u32,
    site: Site,
    input_types: Words<'a>,
    output_types: Words<'a>,
    /// `None` for an array, whose tensors become inputs as they are used.
    inputs: Vec<Option<ValueId>>,
    /// Each with its index, and its index in an array.
    outputs: Vec<((usize, Option<usize>), ValueId, Id)>,
    pub values: HashMap<u32, ValueId>,
    /// The results of each operation that has several.
    pub structures: HashMap<u32, Vec<ValueId>>,
    pub operations: u32,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn begin_graph(&mut self, operands: Words<'a>) -> Built<()> {
        let ([ty, id], _) = self.take(operands)?;
        self.define(id)?;
        let Some(&Declared::Graph { inputs, outputs }) = self.types.get(&ty) else {
            return Err(self.damaged(format_args!("%{ty} is used as a graph's type, and is none")));
        };
        self.spend_on_values(inputs.len())?;
        let site = self.locator.add_place(Some(id), None, None);
        self.builder.open_scope(ScopeKind::Function, site)?;
        let mut graph = OpenGraph {
            id,
            site,
            input_types: inputs,
            output_types: outputs,
            inputs: Vec::new(),
            outputs: Vec::new(),
            values: HashMap::new(),
            structures: HashMap::new(),
            operations: 0,
        };
        let variables = self.interfaces.remove(&id);
        let is_bound =
            self.locator.texts.get(&id).is_some_and(|it| **it == *self.bindings.entry_point);
        for (index, ty) in inputs.iter().enumerate() {
            if let Some(Declared::Tensors(_)) = self.types.get(&ty) {
                graph.inputs.push(None);
                continue;
            }
            let bound = self.bindings.inputs.get(index).filter(|_| is_bound);
            let name = match bound {
                Some(Input { name: name @ [_, ..], .. }) => Cow::Borrowed(*name),
                _ => self.name_of(variables.and_then(|variables| variables.get(index)))?,
            };
            let value = self.builder.fresh(self.tensor(ty)?);
            let input = self.with_shape(value, bound.map_or(&[], |input| input.shape))?;
            self.builder.input(input, name);
            graph.inputs.push(Some(value));
        }
        self.graph = Some(graph);
        Ok(())
    }

    /// A type has all of its sizes or none, but a container may know some. They count when the user
    /// gives the others. Returns what is cast to `value`, or else `value`.
    fn with_shape(&mut self, value: ValueId, shape: &[[u8; 8]]) -> Built<ValueId> {
        let ty = self.builder.type_of(value);
        let lacks_them = |dims: &[Num]| dims.len() == shape.len() && dims.contains(&Num::Unknown);
        if !ty.dims.as_deref().is_some_and(lacks_them) {
            return Ok(value);
        }
        let sizes = shape.iter().map(|size| match i64::from_le_bytes(*size) {
            size @ 1.. => Num::Int(size),
            _ => Num::Unknown,
        });
        let element = ty.element;
        let ty = self.builder.shared_type(element, Some(sizes))?;
        let shaped = self.builder.fresh(ty);
        self.builder.cast(shaped, value);
        Ok(shaped)
    }

    fn name_of(&mut self, variable: Option<u32>) -> Built<Cow<'a, [u8]>> {
        let name = variable.and_then(|id| self.names.get(&id)).cloned().unwrap_or_default();
        self.spend_on_values(name.len() / 64).map(|()| name)
    }

    pub(super) fn in_graph(
        &mut self,
        operands: Words<'a>,
        read: impl FnOnce(&mut Self, &mut OpenGraph<'a>, Words<'a>) -> Built<()>,
    ) -> Built<()> {
        let mut graph = self.take_graph()?;
        self.builder.set_subject("", graph.site);
        read(self, &mut graph, operands).map(|()| self.graph = Some(graph))
    }

    fn take_graph(&mut self) -> Built<OpenGraph<'a>> {
        self.graph.take().ok_or_else(|| self.damaged("an instruction stands outside its graph"))
    }

    pub(super) fn input(&mut self, graph: &mut OpenGraph<'a>, operands: Words<'a>) -> Built<()> {
        let ([ty, id], indices) = self.take(operands)?;
        self.define(id)?;
        let ((index, _), declared) = self.port(graph.input_types, indices)?;
        let value = graph.inputs[index].unwrap_or_else(|| {
            let value = self.builder.fresh(declared);
            self.builder.input(value, b"");
            value
        });
        self.builder.state_type(value, self.tensor(ty)?);
        graph.values.insert(id, value);
        Ok(())
    }

    pub(super) fn output(&mut self, graph: &mut OpenGraph<'a>, operands: Words<'a>) -> Built<()> {
        let ([id], indices) = self.take(operands)?;
        let (place, declared) = self.port(graph.output_types, indices)?;
        let value = self.value(graph, id).unwrap_or_else(|| self.builder.fresh(declared));
        self.builder.state_type(value, declared);
        graph.outputs.push((place, value, Id(id)));
        Ok(())
    }

    /// Which of a graph's inputs or outputs `indices` choose, and its type.
    fn port(
        &self,
        types: Words<'a>,
        indices: Words<'a>,
    ) -> Built<((usize, Option<usize>), TypeRef)> {
        let [index, element] = [0, 1].map(|at| indices.get(at).and_then(|id| self.index(id)));
        let Some((index, ty)) = index.and_then(|index| Some((index, types.get(index)?))) else {
            return Err(self.damaged("the graph's type has no such input or output"));
        };
        match (self.types.get(&ty), element) {
            (Some(Declared::Tensors(tensor)), Some(_)) => Ok(((index, element), *tensor)),
            _ => Ok(((index, None), self.tensor(ty)?)),
        }
    }

    pub(super) fn extract(&mut self, graph: &mut OpenGraph<'a>, operands: Words<'a>) -> Built<()> {
        let ([ty, id, whole, index], rest) = self.take(operands)?;
        self.define(id)?;
        let member = graph.structures.get(&whole).and_then(|members| members.get(index as usize));
        let Some(&value) = member.filter(|_| rest.len() == 0) else {
            return Err(self.damaged(format_args!("%{id} is none of the results of an operation")));
        };
        self.builder.state_type(value, self.tensor(ty)?);
        graph.values.insert(id, value);
        Ok(())
    }

    /// Anything but a tensor that this graph can see is a finding.
    pub(super) fn value(&mut self, graph: &OpenGraph<'a>, id: u32) -> Option<ValueId> {
        let value = graph.values.get(&id).copied().or_else(|| self.constant_tensor(id));
        if value.is_none() {
            let message =
                format!("%{id} is no tensor that is defined before its use in this graph");
            self.builder.report_structure("undefined-value", message);
        }
        value
    }

    pub(super) fn end_graph(&mut self) -> Built<()> {
        let mut graph = self.take_graph()?;
        graph.outputs.sort_by_key(|(place, ..)| *place);
        let set = graph.outputs.chunk_by(|a, b| a.0.0 == b.0.0).count();
        if set < graph.output_types.len() || !graph.outputs.is_sorted_by(|a, b| a.0 < b.0) {
            self.builder.set_subject("", graph.site);
            let message = "this graph does not set each of its outputs once".to_owned();
            self.builder.report_structure("graph-signature", message);
        }
        for (_, mut value, id) in graph.outputs {
            if graph.operations == 0 {
                value = self.implicit_operation(graph.id, value, id)?;
            }
            self.builder.output(value, &id);
        }
        self.builder.close_scope();
        Ok(())
    }
}
