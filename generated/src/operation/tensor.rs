//! What is known of a value: its type, its shape and perhaps its data.

use core::fmt;

use super::Data;
use crate::TABLES;
use crate::any::Type;
use crate::rules::{Num, Numbers, Sequence};
use crate::tables::{Tables, TypeClass, TypeId};

/// A tensor or a shape value, as far as it is known. It borrows its sizes and its data.
///
/// ```
/// use tosa_tables::{ElementType::*, Tensor};
///
/// let image = Tensor::dynamic(I8, &[None, Some(32), Some(32), Some(3)]);
/// assert_eq!(image.to_string(), "?x32x32x3xi8");
/// let zero_point = Tensor::new(I8, &[1]).with_ints(&[-128]);
/// assert!(zero_point.is_constant());
/// assert_eq!(Tensor::shape(&[2, 3]).to_string(), "shape<2> = [2, 3]");
/// ```
#[derive(Clone, Copy)]
pub struct Tensor<'a> {
    /// The tables that `element` is of.
    #[doc(hidden)]
    pub tables: &'static Tables,
    #[doc(hidden)]
    pub element: Element<'a>,
    /// `None` if unranked. A shape value has one dimension, its length.
    #[doc(hidden)]
    pub dims: Option<Numbers<'a>>,
    #[doc(hidden)]
    pub data: Data<'a>,
}

/// An element type as a model states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Element<'a> {
    Known(TypeId),
    /// A type that TOSA lacks, as the file spells it.
    Foreign(&'a str),
}

#[doc(hidden)]
impl<'a> Element<'a> {
    pub fn name(self, tables: &Tables) -> &'a str {
        match self {
            Self::Known(id) => tables[id].name,
            Self::Foreign(name) => name,
        }
    }
}

impl<'a> Tensor<'a> {
    /// A tensor whose sizes are all known. A scalar has none.
    #[inline]
    pub fn new(element: impl Into<Type>, dims: &'a [i64]) -> Self {
        Self { dims: Some(Numbers::Ints(dims)), ..Self::unranked(element) }
    }

    /// A tensor in which `None` is a size that only running the model gives.
    #[inline]
    pub fn dynamic(element: impl Into<Type>, dims: &'a [Option<i64>]) -> Self {
        Self { dims: Some(Numbers::Partial(dims)), ..Self::unranked(element) }
    }

    /// A tensor of unknown rank. As an output it asks for the shape to be inferred; as an input it
    /// is illegal.
    #[inline]
    pub fn unranked(element: impl Into<Type>) -> Self {
        let ty: Type = element.into();
        Self { tables: ty.tables, element: ty.element_in(ty.tables), dims: None, data: Data::None }
    }

    /// A constant shape value, such as the second input of `reshape`.
    pub fn shape(values: &'a [i64]) -> Self {
        Self::shape_of(Numbers::Ints(values))
    }

    /// A constant shape value in which `None` is the size of a dynamic dimension.
    pub fn dynamic_shape(values: &'a [Option<i64>]) -> Self {
        Self::shape_of(Numbers::Partial(values))
    }

    fn shape_of(values: Numbers<'a>) -> Self {
        let id = TABLES.find_type(|ty| ty.class == TypeClass::Shape);
        let element = Element::Known(id.expect("the generator demands a shape type"));
        let dims = Some(Numbers::One(values.len() as i64));
        Self { tables: &TABLES, element, dims, data: Data::Given(values) }
    }

    /// This tensor as a compile-time constant whose data is not at hand. Rules that read the data
    /// are [skipped](crate::Answer::skipped).
    #[must_use]
    #[inline]
    pub fn constant(self) -> Self {
        self.with_ints(&[])
    }

    /// This tensor as a constant with these values in row-major order, or one value for all.
    /// An unsigned value stands for its bits.
    #[must_use]
    #[inline]
    pub fn with_ints(self, values: &'a [i64]) -> Self {
        Self { data: Data::Given(Numbers::Ints(values)), ..self }
    }

    /// This tensor as a constant with these values in row-major order, or one value for all.
    #[must_use]
    #[inline]
    pub fn with_floats(self, values: &'a [f64]) -> Self {
        Self { data: Data::Given(Numbers::Floats(values)), ..self }
    }

    /// The type of its elements. In a model it may be one that TOSA lacks, such as `f64`, which is
    /// an opaque type called `unknown`.
    pub fn element(self) -> Type {
        match self.element {
            Element::Known(id) => Type { tables: self.tables, id },
            Element::Foreign(_) => Type::unknown(self.tables),
        }
    }

    /// The name of its element type. One that TOSA lacks is spelt as in the model.
    pub fn element_name(self) -> &'a str {
        self.element.name(self.tables)
    }

    /// Its sizes, unless it is unranked. A shape value has one: its length.
    pub fn dims(self) -> Option<impl ExactSizeIterator<Item = Option<i64>> + use<'a>> {
        self.dims.map(|dims| dims.iter().map(Num::int))
    }

    /// Whether it is a compile-time constant.
    #[inline]
    pub fn is_constant(self) -> bool {
        !matches!(self.data, Data::None)
    }

    /// Its data, if that is integers: a value for each element, one for all, or none if the data
    /// is not at hand. A model's data is decoded as it is read.
    pub fn ints(self) -> Option<impl ExactSizeIterator<Item = Option<i64>> + use<'a>> {
        (self.is_constant() && !self.has_floats()).then(|| self.values().map(Num::int))
    }

    /// Its data, if that is floats, as [`ints`](Self::ints) gives integers.
    pub fn float_values(self) -> Option<impl ExactSizeIterator<Item = f64> + use<'a>> {
        let float = |value: Num| if let Num::Float(value) = value { value.get() } else { f64::NAN };
        self.has_floats().then(|| self.values().map(float))
    }

    /// The slice that [`with_floats`](Self::with_floats) was given.
    pub fn floats(self) -> Option<&'a [f64]> {
        let Data::Given(Numbers::Floats(values)) = self.data else { return None };
        Some(values)
    }

    fn has_floats(self) -> bool {
        match self.data {
            Data::Stored(stored) => matches!(stored.at(0), Num::Float(_)),
            _ => self.floats().is_some(),
        }
    }

    fn values(self) -> impl ExactSizeIterator<Item = Num> + use<'a> {
        (0..self.value_count()).map(move |index| match self.data {
            Data::Given(data) => data.get(index),
            Data::Stored(stored) => stored.at(index),
            Data::None => Num::Unknown,
        })
    }
}

#[doc(hidden)]
impl<'a> Tensor<'a> {
    /// Its element type as `tables` know it.
    #[inline]
    pub fn element_in(&self, tables: &Tables) -> Element<'a> {
        match self.element {
            Element::Known(id) if !core::ptr::eq(self.tables, tables) => {
                Type { tables: self.tables, id }.element_in(tables)
            }
            element => element,
        }
    }

    #[inline]
    pub fn is_shape(&self) -> bool {
        self.type_info().is_some_and(|info| info.class == TypeClass::Shape)
    }

    /// It displays as its type alone.
    #[inline]
    pub fn without_data(self) -> Self {
        Self { data: Data::None, ..self }
    }
}

impl PartialEq for Tensor<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.element_name() == other.element_name()
            && self.dims == other.dims
            && self.is_constant() == other.is_constant()
            && self.values().eq(other.values())
    }
}

/// As in `2x?xfp32` and `shape<2> = [4, 1]`. Long data is cut.
impl fmt::Display for Tensor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.dims {
            Some(dims) if dims.len() == 1 && self.is_shape() => {
                write!(f, "shape<{}>", dims.get(0))?;
            }
            Some(dims) => {
                dims.iter().try_for_each(|size| write!(f, "{size}x"))?;
                f.write_str(self.element_name())?;
            }
            None => write!(f, "*x{}", self.element_name())?,
        }
        let value = |index: usize| self.values().nth(index).unwrap_or(Num::Unknown);
        match self.value_count() {
            0 => Ok(()),
            count => write!(f, " = {}", crate::rules::computed(Num::count(count), value).show()),
        }
    }
}

impl fmt::Debug for Tensor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tensor({self})")
    }
}
