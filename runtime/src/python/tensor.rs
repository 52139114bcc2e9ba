//! Python's `Tensor`, which owns what the tables' borrows.

use std::hash::{Hash, Hasher};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use tosa_tables::any::Type;
use tosa_tables::{Class, TABLES, Tables};

use super::walk::Place;
use super::{listed, refuse_longer, too_long, wrong_value};
use crate::suggest::did_you_mean;

type Sizes = Vec<Option<i64>>;

/// They take a gigabyte here, and several as a list.
const MOST_VALUES: usize = 1 << 27;
const MOST_VALUES_SHOWN: usize = 64;

/// A tensor or a shape value, as far as it is known.
///
/// `dtype` is TOSA's or MLIR's name of the element type: "i8", "fp32", "f32". In `shape`, None is
/// a size that only running the model gives. With no shape the rank is unknown, and as an output
/// it asks for the shape to be inferred.
///
/// `values` makes it a constant: one number for all elements, or a flat sequence in row-major
/// order. `constant=True` does so without the data; rules that read the data are then skipped.
#[pyclass(frozen, eq, hash, subclass, module = "tosa_compliance")]
pub struct Tensor {
    /// The specification's name of the element type.
    #[pyo3(get)]
    dtype: String,
    /// The sizes, or None if the rank is unknown.
    #[pyo3(get)]
    shape: Option<Sizes>,
    /// Empty for a constant whose data is not at hand.
    data: Option<Data>,
    /// For a tensor of a model, where its data stays until it is asked for.
    place: Option<Place>,
}

#[derive(Clone, PartialEq, IntoPyObject)]
enum Data {
    Ints(Vec<i64>),
    Floats(Vec<f64>),
    /// Of a shape value that holds an unknown size.
    Partial(Sizes),
}

#[pymethods]
impl Tensor {
    #[new]
    #[pyo3(signature = (dtype, shape = None, values = None, *, constant = false))]
    fn new(
        dtype: &str,
        shape: Option<&Bound<'_, PyAny>>,
        values: Option<&Bound<'_, PyAny>>,
        constant: bool,
    ) -> PyResult<Self> {
        // A type that only an overlay has is looked up when it is used.
        let known = Type::parse(&TABLES, dtype).ok();
        let shape: Option<Sizes> = shape.map(listed).transpose()?;
        let data = match values {
            Some(values) => Some(Data::of(values, known.map(Type::class))?),
            None => constant.then_some(Data::Ints(Vec::new())),
        };
        Ok(Self { dtype: known.map_or(dtype, |ty| ty.name()).to_owned(), shape, data, place: None })
    }

    /// A constant shape value, such as the second input of reshape. None is an unknown size.
    #[staticmethod]
    fn shape_value(#[pyo3(from_py_with = listed)] values: Sizes) -> Self {
        Self::from(tosa_tables::Tensor::dynamic_shape(&values))
    }

    /// The data of a constant, if it is at hand.
    #[getter]
    fn values(&self) -> PyResult<Option<Data>> {
        Ok(self.data()?.filter(|data| *data != Data::Ints(Vec::new())))
    }

    /// Whether it is a compile-time constant.
    #[getter]
    fn constant(&self) -> bool {
        self.place.as_ref().map_or(self.data.is_some(), |place| place.tensor().is_constant())
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let values = if self.count_in_model() > MOST_VALUES_SHOWN { None } else { self.values()? };
        let data = match values {
            Some(values) => format!(", {:?}", values.into_pyobject(py)?),
            None => String::from(if self.constant() { ", constant=True" } else { "" }),
        };
        let (dtype, shape) = (PyString::new(py, &self.dtype), self.shape.as_ref());
        Ok(format!("Tensor({dtype:?}, {:?}{data})", shape.into_pyobject(py)?))
    }

    fn __getnewargs_ex__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyTuple>, Bound<'py, PyDict>)> {
        let arguments = (&self.dtype, &self.shape, self.data()?);
        Ok((arguments.into_pyobject(py)?, PyDict::new(py)))
    }
}

impl Tensor {
    pub fn at(place: Place) -> Self {
        let ty = Self::from(place.tensor().without_data());
        Self { place: Some(place), ..ty }
    }

    fn count_in_model(&self) -> usize {
        let Some(tensor) = self.place.as_ref().map(Place::tensor) else { return 0 };
        let floats = || tensor.float_values().map(|values| values.len());
        tensor.ints().map(|values| values.len()).or_else(floats).unwrap_or(0)
    }

    fn data(&self) -> PyResult<Option<Data>> {
        match &self.place {
            Some(_) if self.count_in_model() > MOST_VALUES => Err(too_long(MOST_VALUES)),
            Some(place) => Ok(Self::from(place.tensor()).data),
            None => Ok(self.data.clone()),
        }
    }

    pub fn borrow_in(&self, tables: &'static Tables) -> PyResult<tosa_tables::Tensor<'_>> {
        if let Some(place) = &self.place {
            return Ok(place.tensor());
        }
        let ty = Type::parse(tables, &self.dtype).map_err(|error| {
            let names = || tables.types().map(Type::name);
            let all = || format!("the types are {}", Vec::from_iter(names()).join(", "));
            wrong_value(error, Some(did_you_mean(&self.dtype, names()).unwrap_or_else(all)))
        })?;
        let tensor = match &self.shape {
            Some(sizes) => tosa_tables::Tensor::dynamic(ty, sizes),
            None => tosa_tables::Tensor::unranked(ty),
        };
        Ok(match &self.data {
            None => tensor,
            Some(Data::Ints(values)) => tensor.with_ints(values),
            Some(Data::Floats(values)) => tensor.with_floats(values),
            Some(Data::Partial(values)) => {
                if self.shape.as_deref() != Some(&[Some(values.len() as i64)]) {
                    return Err(PyValueError::new_err("the shape of a shape value is its length"));
                }
                tosa_tables::Tensor::dynamic_shape(values)
            }
        })
    }
}

impl Data {
    fn of(values: &Bound<'_, PyAny>, class: Option<Class>) -> PyResult<Self> {
        if values.is_instance_of::<PyString>() {
            return Err(PyTypeError::new_err("values must be a number or numbers, not str"));
        }
        refuse_longer(values, MOST_VALUES)?;
        let items: Vec<_> = match values.try_iter() {
            Ok(items) => items.take(MOST_VALUES + 1).collect::<PyResult<_>>()?,
            Err(_) => vec![values.clone()],
        };
        if items.len() > MOST_VALUES {
            return Err(too_long(MOST_VALUES));
        }
        let each = || items.iter();
        if class == Some(Class::Shape) {
            return each().map(|item| item.extract()).collect::<PyResult<_>>().map(Self::of_sizes);
        }
        match each().map(|item| item.extract()).collect() {
            Ok(ints) if class != Some(Class::Float) || items.is_empty() => Ok(Self::Ints(ints)),
            _ => each().map(|item| item.extract()).collect::<PyResult<_>>().map(Self::Floats),
        }
    }

    fn of_sizes(sizes: Sizes) -> Self {
        sizes.iter().copied().collect::<Option<_>>().map_or(Self::Partial(sizes), Self::Ints)
    }
}

impl From<tosa_tables::Tensor<'_>> for Tensor {
    fn from(tensor: tosa_tables::Tensor<'_>) -> Self {
        let floats = tensor.float_values().map(|values| Data::Floats(values.collect()));
        Self {
            dtype: tensor.element_name().to_owned(),
            place: None,
            shape: tensor.dims().map(Iterator::collect),
            data: floats.or_else(|| tensor.ints().map(|values| Data::of_sizes(values.collect()))),
        }
    }
}

impl PartialEq for Tensor {
    fn eq(&self, other: &Self) -> bool {
        (&self.dtype, &self.shape) == (&other.dtype, &other.shape)
            && matches!((self.data(), other.data()), (Ok(a), Ok(b)) if a == b)
    }
}

/// Floats have no hash, so the data is left out.
impl Hash for Tensor {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.dtype, &self.shape).hash(state);
    }
}
