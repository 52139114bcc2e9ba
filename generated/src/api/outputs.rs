//! The results of an operation, held without allocating while the validator fills them in.

use core::ops::Range;

use crate::Tensor;
use crate::any::Type;
use crate::operation::{Data, Element};
use crate::rules::{Num, Numbers};
use crate::tables::{Tables, TypeClass, TypeId};
use crate::validate::Observer;

const MOST_OUTPUTS: usize = 16;
/// Enough for two tensors of the greatest rank, or one shape value of the greatest length.
const MOST_NUMBERS: usize = 72;

/// The usual result: one tensor of a low rank, whose sizes the caller gave. Rules can add nothing.
#[derive(Clone)]
pub struct Single {
    tables: &'static Tables,
    element: TypeId,
    rank: usize,
    sizes: [i64; 6],
}

impl Single {
    #[inline]
    pub fn of(tensors: &[Tensor<'_>], tables: &'static Tables) -> Option<Self> {
        let [tensor @ Tensor { dims: Some(Numbers::Ints(dims)), .. }] = tensors else {
            return None;
        };
        let Element::Known(element) = tensor.element_in(tables) else { return None };
        let sizes = core::array::from_fn(|axis| dims.get(axis).copied().unwrap_or(0));
        let single = Self { tables, element, rank: dims.len(), sizes };
        (dims.len() <= sizes.len() && !tensor.is_shape()).then_some(single)
    }

    pub fn tensor(&self) -> Tensor<'_> {
        let ty = Type { tables: self.tables, id: self.element };
        Tensor::new(ty, &self.sizes[..self.rank])
    }
}

#[derive(Clone)]
pub struct Outputs {
    tables: &'static Tables,
    slots: [Slot; MOST_OUTPUTS],
    count: usize,
    numbers: [Num; MOST_NUMBERS],
    used: usize,
    /// Whether something did not fit, or has no type that can be told.
    pub is_lost: bool,
}

#[derive(Clone, Copy)]
struct Slot {
    element: TypeId,
    dims: Option<Run>,
    /// The elements of a shape value.
    values: Option<Run>,
}

/// Some of the numbers.
#[derive(Clone, Copy)]
struct Run(u8, u8);

impl Run {
    fn range(self) -> Range<usize> {
        self.0.into()..self.1.into()
    }
}

impl Outputs {
    pub fn new(tables: &'static Tables) -> Self {
        let slots = [Slot { element: TypeId(0), dims: None, values: None }; MOST_OUTPUTS];
        Self {
            tables,
            slots,
            count: 0,
            numbers: [Num::Int(0); MOST_NUMBERS],
            used: 0,
            is_lost: false,
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        (self.count, self.used, self.is_lost) = (0, 0, false);
    }

    /// Adds a result of unknown rank.
    #[inline]
    pub fn push(&mut self, element: TypeId) {
        match self.slots.get_mut(self.count) {
            Some(slot) => {
                (*slot, self.count) = (Slot { element, dims: None, values: None }, self.count + 1)
            }
            None => self.is_lost = true,
        }
    }

    /// Adds results of these types and shapes.
    #[inline]
    pub fn copy(&mut self, tensors: &[Tensor<'_>]) {
        for tensor in tensors {
            let Element::Known(element) = tensor.element_in(self.tables) else {
                return self.is_lost = true;
            };
            self.push(element);
            let dims = tensor.dims.and_then(|dims| self.append(dims.iter()));
            self.slots[self.count - 1].dims = dims;
        }
    }

    #[inline]
    fn append(&mut self, numbers: impl ExactSizeIterator<Item = Num>) -> Option<Run> {
        let (start, end) = (self.used, self.used.saturating_add(numbers.len()));
        let Some(room) = self.numbers.get_mut(start..end) else {
            self.is_lost = true;
            return None;
        };
        room.iter_mut().zip(numbers).for_each(|(to, number)| *to = number);
        self.used = end;
        Some(Run(start as u8, end as u8))
    }

    /// Gives a tensor its shape, unless it has one.
    pub fn set_shape(&mut self, result: usize, dims: impl ExactSizeIterator<Item = Num>) {
        let is_unranked = |slot: &Slot| slot.dims.is_none() && !self.is_shape(slot);
        if self.slots[..self.count].get(result).is_some_and(is_unranked) {
            self.slots[result].dims = self.append(dims);
        }
    }

    fn is_shape(&self, slot: &Slot) -> bool {
        self.tables[slot.element].class == TypeClass::Shape
    }

    /// The first result that is a shape value of unknown length, and how many elements it has got.
    pub fn unsized_shape(&self) -> Option<(usize, usize)> {
        let is_unsized = |slot: &Slot| slot.dims.is_none() && self.is_shape(slot);
        let result = self.slots[..self.count].iter().position(is_unsized)?;
        Some((result, self.slots[result].values.map_or(0, |run| run.range().len())))
    }

    /// Gives a shape value its length. Its elements are left for the next validation to tell.
    pub fn set_length(&mut self, result: usize, length: Num) {
        self.forget_elements();
        self.slots[result].dims = self.append([length].into_iter());
    }

    pub fn forget_elements(&mut self) {
        for slot in self.slots[..self.count].iter_mut().rev() {
            if let Some(run) = slot.values.take().filter(|run| run.range().end == self.used) {
                self.used = run.range().start;
            }
        }
    }

    pub fn count(&self) -> usize {
        if self.is_lost { 0 } else { self.count }
    }

    pub fn tensor(&self, index: usize) -> Tensor<'_> {
        let slot = &self.slots[index];
        // Every shape that an operator gives counts as a constant, even if its elements are unknown.
        let values = slot.values.or(self.is_shape(slot).then_some(Run(0, 0)));
        let data = values.map_or(Data::None, |run| Data::Given(self.numbers(run)));
        Tensor { data, ..self.type_of(slot) }
    }

    /// Calls `read` with the types of the results as they stand.
    pub fn with_types(&self, read: impl FnOnce(&[Tensor<'_>])) {
        let mut tensors = [self.type_of(&self.slots[0]); MOST_OUTPUTS];
        for (tensor, slot) in tensors.iter_mut().zip(&self.slots[..self.count]) {
            *tensor = self.type_of(slot);
        }
        read(&tensors[..self.count]);
    }

    fn type_of(&self, slot: &Slot) -> Tensor<'_> {
        let dims = slot.dims.map(|run| self.numbers(run));
        Tensor {
            tables: self.tables,
            element: Element::Known(slot.element),
            dims,
            data: Data::None,
        }
    }

    fn numbers(&self, run: Run) -> Numbers<'_> {
        Numbers::Nums(&self.numbers[run.range()])
    }
}

/// Takes the sizes and elements that the rules infer, and ignores problems.
impl Observer for Outputs {
    fn rank(&mut self, result: usize, rank: usize) {
        self.set_shape(result, core::iter::repeat_n(Num::Unknown, rank));
    }

    fn dimension(&mut self, result: usize, axis: usize, size: i64) {
        let dims = self.slots[..self.count].get(result).and_then(|slot| slot.dims);
        if let Some(index) = dims.and_then(|run| run.range().nth(axis)) {
            self.numbers[index] = Num::Int(size);
        }
    }

    fn element(&mut self, result: usize, value: Num) {
        if result < self.count
            && let Some(added) = self.append([value].into_iter())
        {
            self.slots[result].values.get_or_insert(added).1 = added.1;
        }
    }
}
