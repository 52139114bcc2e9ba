//! Adding types.

use std::hash::{BuildHasher, Hasher};

use tosa_tables::rules::Num;
use tosa_tables::validate::Element;

use super::{Builder, Built};
use crate::graph::{Sign, Type, TypeRef};
use crate::limits;

impl<'a> Builder<'a> {
    /// A type from a file. Each call gives another id, so that a rewrite can tell spellings apart.
    pub fn new_type(&mut self, ty: Type<'a>) -> Built<TypeRef> {
        match ty.dims.as_deref() {
            Some(dims) if dims.len() > limits::RANK => {
                Err(self.exceeded("the rank of this tensor", limits::RANK))
            }
            Some(&[Num::Int(length)])
                if length > limits::LIST_LENGTH as i64 && ty.view(self.tables).is_shape() =>
            {
                Err(self.exceeded("the length of this shape", limits::LIST_LENGTH))
            }
            _ => Ok(self.add_type(ty)),
        }
    }

    /// A type that is made from others, and so within the limits.
    pub fn add_type(&mut self, ty: Type<'a>) -> TypeRef {
        self.graph.has_unsigned_type |= ty.sign == Sign::Unsigned;
        TypeRef::push(&mut self.graph, ty)
    }

    /// A signless type, kept once however often it is asked for. `dims` is `None` if it is unranked.
    pub fn shared_type(
        &mut self,
        element: Element<'a>,
        dims: Option<impl Iterator<Item = Num> + Clone>,
    ) -> Built<TypeRef> {
        let is_it = |id: &TypeRef| {
            let ty = &self.graph[*id];
            ty.element == element
                && match (&ty.dims, dims.clone()) {
                    (Some(known), Some(dims)) => dims.eq(known.iter().copied()),
                    (known, dims) => known.is_none() && dims.is_none(),
                }
        };
        let hash = hash_of(&self.hasher, dims.clone().into_iter().flatten());
        if let Some(id) = self.type_index.find(hash, is_it) {
            return Ok(*id);
        }
        let dims = dims.map(|dims| dims.take(limits::RANK + 1).collect());
        let id = self.new_type(Type { element, dims, sign: Sign::Signless, scales: None })?;
        let Self { graph, type_index, hasher, .. } = self;
        let rehash = |id: &TypeRef| hash_of(hasher, graph[*id].dims.iter().flatten().copied());
        type_index.insert_unique(hash, id, rehash);
        Ok(id)
    }
}

fn hash_of(state: &impl BuildHasher, dims: impl Iterator<Item = Num>) -> u64 {
    let mut hasher = state.build_hasher();
    dims.for_each(|size| hasher.write_i64(size.int().unwrap_or(-1)));
    hasher.finish()
}
