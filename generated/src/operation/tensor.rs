//! What a caller knows of a value: its type, its shape and perhaps its data.

use core::fmt;

use crate::any::Type;
use crate::rules::Num;
use crate::tables::TypeClass;
use crate::text::write_joined;
use crate::{Class, TABLES};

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
    pub(super) element: Type,
    /// `None` if unranked.
    pub(super) dims: Option<Numbers<'a>>,
    /// `None` unless it is a constant. Empty if the data is not at hand.
    pub(super) data: Option<Numbers<'a>>,
}

#[derive(Clone, Copy)]
pub(super) enum Numbers<'a> {
    Ints(&'a [i64]),
    Partial(&'a [Option<i64>]),
    Floats(&'a [f64]),
    One(i64),
}

impl Numbers<'_> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Ints(items) => items.len(),
            Self::Partial(items) => items.len(),
            Self::Floats(items) => items.len(),
            Self::One(_) => 1,
        }
    }

    #[inline]
    pub fn at(self, index: usize) -> Num {
        let item = match self {
            Self::Ints(items) => items.get(index).copied().map(Num::Int),
            Self::Partial(items) => items.get(index).copied().flatten().map(Num::Int),
            Self::Floats(items) => items.get(index).copied().map(Num::float),
            Self::One(item) => Some(Num::Int(item)),
        };
        item.unwrap_or(Num::Unknown)
    }

    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Num> + Clone {
        (0..self.len()).map(move |index| self.at(index))
    }
}

impl<'a> Tensor<'a> {
    /// A tensor whose sizes are all known. A scalar has none.
    #[inline]
    pub fn new(element: impl Into<Type>, dims: &'a [i64]) -> Self {
        Self { element: element.into(), dims: Some(Numbers::Ints(dims)), data: None }
    }

    /// A tensor in which `None` is a size that only running the model gives.
    #[inline]
    pub fn dynamic(element: impl Into<Type>, dims: &'a [Option<i64>]) -> Self {
        Self { element: element.into(), dims: Some(Numbers::Partial(dims)), data: None }
    }

    /// A tensor of unknown rank. As an output it asks for the shape to be inferred; as an input it
    /// is illegal.
    #[inline]
    pub fn unranked(element: impl Into<Type>) -> Self {
        Self { element: element.into(), dims: None, data: None }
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
        let element = Type { tables: &TABLES, id: id.expect("the generator demands a shape type") };
        Self { element, dims: Some(Numbers::One(values.len() as i64)), data: Some(values) }
    }

    /// This tensor as a compile-time constant whose data is not at hand. Rules that read the data
    /// are [skipped](crate::Answer::skipped).
    #[must_use]
    pub fn constant(self) -> Self {
        self.with_ints(&[])
    }

    /// This tensor as a constant with these values in row-major order, or one value for all.
    /// An unsigned value stands for its bits.
    #[must_use]
    #[inline]
    pub fn with_ints(self, values: &'a [i64]) -> Self {
        Self { data: Some(Numbers::Ints(values)), ..self }
    }

    /// This tensor as a constant with these values in row-major order, or one value for all.
    #[must_use]
    #[inline]
    pub fn with_floats(self, values: &'a [f64]) -> Self {
        Self { data: Some(Numbers::Floats(values)), ..self }
    }

    /// The type of its elements.
    pub fn element(self) -> Type {
        self.element
    }

    /// Its sizes, unless it is unranked. A shape value has one: its length.
    pub fn dims(self) -> Option<impl ExactSizeIterator<Item = Option<i64>> + use<'a>> {
        self.dims.map(|dims| dims.iter().map(Num::int))
    }

    /// Whether it is a compile-time constant.
    pub fn is_constant(self) -> bool {
        self.data.is_some()
    }

    /// Its data, if that is integers: as it was given, or as a shape operator computed it.
    pub fn ints(self) -> Option<impl ExactSizeIterator<Item = Option<i64>> + use<'a>> {
        let data = self.data.filter(|data| !matches!(data, Numbers::Floats(_)));
        data.map(|data| data.iter().map(Num::int))
    }

    /// Its data, if that was given as floats.
    pub fn floats(self) -> Option<&'a [f64]> {
        let Some(Numbers::Floats(values)) = self.data else { return None };
        Some(values)
    }
}

impl PartialEq for Tensor<'_> {
    fn eq(&self, other: &Self) -> bool {
        let same = |a: Option<Numbers<'_>>, b: Option<Numbers<'_>>| match (a, b) {
            (Some(a), Some(b)) => a.iter().eq(b.iter()),
            _ => a.is_none() && b.is_none(),
        };
        self.element.name() == other.element.name()
            && same(self.dims, other.dims)
            && same(self.data, other.data)
    }
}

/// As in `2x?xfp32` and `shape<2> = [4, 1]`.
impl fmt::Display for Tensor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.dims {
            Some(dims) if dims.len() == 1 && self.element.class() == Class::Shape => {
                write!(f, "shape<{}>", dims.at(0))?;
            }
            Some(dims) => {
                dims.iter().try_for_each(|size| write!(f, "{size}x"))?;
                f.write_str(self.element.name())?;
            }
            None => write!(f, "*x{}", self.element)?,
        }
        let Some(data) = self.data.filter(|data| data.len() > 0) else { return Ok(()) };
        f.write_str(" = [")?;
        write_joined(f, data.iter(), ", ")?;
        f.write_str("]")
    }
}

impl fmt::Debug for Tensor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tensor({self})")
    }
}
