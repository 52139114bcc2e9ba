//! The type of a value.

use tosa_tables::Tensor;
use tosa_tables::rules::{Num, Numbers};
use tosa_tables::tables::{Tables, TypeClass};
use tosa_tables::validate::{Data, Element};

use super::TextId;

#[derive(Clone, PartialEq)]
pub struct Type<'a> {
    pub element: Element<'a>,
    /// `None` if unranked.
    pub dims: Option<Box<[Num]>>,
    pub sign: Sign,
    /// The scales that a constant of a block-scaled type comes with, at a byte each.
    pub scales: Option<TextId>,
}

/// How a file writes the values of a type. To TOSA it makes no other type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    /// With a sign or without; the top bit is read as the sign.
    Signless,
    Signed,
    Unsigned,
}

impl<'a> Type<'a> {
    pub fn new(element: Element<'a>, dims: Option<Box<[Num]>>) -> Self {
        Self { element, dims, sign: Sign::Signless, scales: None }
    }

    /// The type of a shape value of `length` sizes.
    pub fn shape(tables: &Tables, length: Num) -> Self {
        Self::new(Self::shape_element(tables), Some(Box::new([length])))
    }

    pub fn shape_element(tables: &Tables) -> Element<'a> {
        let id = tables.find_type(|ty| ty.class == TypeClass::Shape);
        id.map_or(Element::Foreign("shape"), Element::Known)
    }

    /// Whether both are the same type to TOSA.
    pub fn is_same(&self, other: &Self) -> bool {
        self.element == other.element && self.dims == other.dims
    }

    /// The number of elements, if it is known and fits.
    pub fn count(&self) -> Option<usize> {
        self.dims
            .as_ref()?
            .iter()
            .try_fold(1usize, |count, size| count.checked_mul(size.int()?.try_into().ok()?))
    }

    /// The size of the last dimension, or 1 if there is none or it is unknown.
    pub fn row_length(&self) -> usize {
        self.dims.as_ref().and_then(|dims| dims.last()?.int()?.try_into().ok()).unwrap_or(1)
    }

    #[inline]
    pub fn view(&self, tables: &'static Tables) -> Tensor<'_> {
        let dims = self.dims.as_deref().map(Numbers::Nums);
        Tensor { tables, element: self.element, dims, data: Data::None }
    }
}
