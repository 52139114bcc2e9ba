//! One tensor or shape of a [`Model`](super::Model).

use std::borrow::Cow;
use std::{fmt, ptr};

use tosa_tables::Tensor;

use super::ModelOperation;
use super::part::Part;
use crate::graph::{Sign, ValueId};

/// A file can state a sparse constant of any size in a few bytes.
const MOST_BYTES_SPELT_OUT: usize = 1 << 30;

/// A tensor or a shape that the operations of a [`Model`](super::Model) take or give.
#[derive(Clone, Copy)]
pub struct ModelValue<'m> {
    pub(super) part: &'m Part<'m>,
    pub(super) id: ValueId,
}

impl<'m> ModelValue<'m> {
    /// A number that no other value of the model has.
    pub fn index(self) -> usize {
        self.part.values().start + self.id.index()
    }

    /// Its type, with all that inference finds of its shape, and its data if it is a constant or a
    /// computed shape. It can be asked about with [`Op::on`](tosa_tables::Op::on).
    pub fn tensor(self) -> Tensor<'m> {
        self.part.graph.view_in(&self.part.folds, self.part.graph[self.id])
    }

    /// The data of a constant tensor: each element in whole bytes, little-endian, in row-major
    /// order. One element stands for all if the file has it so. It is borrowed where the file holds
    /// these very bytes, and `None` if it is not at hand, or is sparse and over 1 GiB.
    pub fn bytes(self) -> Option<Cow<'m, [u8]>> {
        let contents = self.part.graph.contents(self.part.graph[self.id])?;
        let width = contents.scalar.bytes();
        if let Some(word) = contents.splat() {
            return Some(word.to_le_bytes()[..width].to_vec().into());
        }
        let fits = contents.is_dense() || contents.count <= MOST_BYTES_SPELT_OUT / width;
        fits.then(|| contents.bytes())
    }

    /// Whether the file gives it an unsigned type. To TOSA that is the signed type of its width.
    pub fn is_unsigned(self) -> bool {
        self.part.graph.type_of(self.id).sign == Sign::Unsigned
    }

    /// What the file calls it, if it is an input of a function, or a tensor of a `.tosa` file.
    pub fn name(self) -> Option<Cow<'m, str>> {
        let graph = &self.part.graph;
        graph.input_name(self.id).or_else(|| graph.value_name(self.id)).map(String::from_utf8_lossy)
    }

    /// The operation that gives it. There is none for an input, or for the result of another dialect.
    pub fn producer(self) -> Option<ModelOperation<'m>> {
        let id = self.part.graph.producer(self.part.casts.source(self.id))?;
        Some(ModelOperation { part: self.part, id })
    }

    /// The TOSA operations that take it, once for each time that they do.
    pub fn users(self) -> impl Iterator<Item = ModelOperation<'m>> {
        let part = self.part;
        let users = part.casts.all(self.id).flat_map(|value| part.graph.users(value));
        users.map(move |id| ModelOperation { part, id: *id })
    }

    /// Whether its function returns it, or its nested graph yields it.
    pub fn is_output(self) -> bool {
        self.part.outputs.contains(&self.part.casts.source(self.id))
    }
}

impl PartialEq for ModelValue<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.part, other.part) && self.id == other.id
    }
}

impl Eq for ModelValue<'_> {}

impl std::hash::Hash for ModelValue<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.index().hash(state);
    }
}

impl fmt::Debug for ModelValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ModelValue({}: {})", self.index(), self.tensor())
    }
}
