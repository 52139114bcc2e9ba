//! A model that Python walks. Each object is an index into the one [`crate::Model`], so nothing is
//! converted until it is asked for.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use tosa_tables::AttributeValue;

use super::report::Report;
use super::tensor::Tensor;
use super::to_python;
use crate::{ModelOperation, ModelValue};

type Borrowing<'a> = crate::Model<'a>;

self_cell::self_cell!(
    /// A model, with the bytes that it borrows.
    struct Owned {
        owner: Vec<u8>,
        #[covariant]
        dependent: Borrowing,
    }
);

#[pyclass(frozen, module = "tosa_compliance._native")]
#[derive(Clone)]
pub struct Model(Arc<Owned>);

/// Where in a model a tensor is.
#[derive(Clone)]
pub enum Place {
    Value(Model, usize),
    Attribute(Operation, &'static str),
}

impl Place {
    pub fn tensor(&self) -> tosa_tables::Tensor<'_> {
        match self {
            Self::Value(model, index) => model.value(*index).tensor(),
            Self::Attribute(operation, name) => match operation.get().attribute(name) {
                Some(AttributeValue::Tensor(tensor)) => tensor,
                _ => unreachable!("a place is made only for a tensor"),
            },
        }
    }
}

impl Model {
    pub fn read(checker: &crate::Checker, bytes: Vec<u8>) -> Result<Self, crate::Report> {
        Owned::try_new(bytes, |bytes| checker.read(bytes)).map(|owned| Self(Arc::new(owned)))
    }

    fn get(&self) -> &crate::Model<'_> {
        self.0.borrow_dependent()
    }

    fn value(&self, index: usize) -> ModelValue<'_> {
        self.get().value(index).expect("the index came from this model")
    }

    fn wrap_operation(&self, operation: ModelOperation<'_>) -> Operation {
        Operation { model: self.clone(), index: operation.index() }
    }

    fn wrap_values<'m>(
        &self,
        py: Python<'_>,
        values: impl Iterator<Item = ModelValue<'m>>,
    ) -> PyResult<Vec<Py<Value>>> {
        let wrap = |value: ModelValue<'_>| {
            let (model, index) = (self.clone(), value.index());
            let tensor = Tensor::at(Place::Value(model.clone(), index));
            Py::new(py, PyClassInitializer::from(tensor).add_subclass(Value { model, index }))
        };
        values.map(wrap).collect()
    }
}

#[pymethods]
impl Model {
    fn report(&self) -> Report {
        Report(self.get().report().clone())
    }

    fn operations(&self) -> Vec<Operation> {
        self.get().operations().map(|operation| self.wrap_operation(operation)).collect()
    }

    fn inputs(&self, py: Python<'_>) -> PyResult<Vec<Py<Value>>> {
        self.wrap_values(py, self.get().inputs())
    }

    fn outputs(&self, py: Python<'_>) -> PyResult<Vec<Py<Value>>> {
        self.wrap_values(py, self.get().outputs())
    }
}

/// One TOSA operation of a model. Its `name`, `inputs`, `attributes` and `outputs` are what
/// `check_op` takes.
#[pyclass(frozen, eq, hash, module = "tosa_compliance")]
#[derive(Clone)]
pub struct Operation {
    model: Model,
    /// Its position among the model's operations.
    #[pyo3(get)]
    index: usize,
}

impl Operation {
    fn get(&self) -> ModelOperation<'_> {
        self.model.get().operation(self.index).expect("the index came from this model")
    }

    fn attribute(
        &self,
        py: Python<'_>,
        name: &'static str,
        value: AttributeValue<'_>,
    ) -> PyResult<Py<PyAny>> {
        match value {
            AttributeValue::Bool(value) => value.into_py_any(py),
            AttributeValue::Int(value) => value.into_py_any(py),
            AttributeValue::Float(value) => value.into_py_any(py),
            AttributeValue::Ints(items) => items.into_py_any(py),
            AttributeValue::Text(text) | AttributeValue::ForeignType(text) => text.into_py_any(py),
            AttributeValue::Bytes(bytes) => PyBytes::new(py, bytes).into_py_any(py),
            AttributeValue::Type(ty) => ty.name().into_py_any(py),
            AttributeValue::Tensor(_) => {
                Tensor::at(Place::Attribute(self.clone(), name)).into_py_any(py)
            }
            _ => Ok(py.None()),
        }
    }
}

#[pymethods]
impl Operation {
    /// The operator, without "tosa.".
    #[getter]
    fn name(&self) -> &'static str {
        self.get().name()
    }

    /// The framework's layer that it came from, if the model tells.
    #[getter]
    fn layer(&self) -> Option<&str> {
        self.get().layer()
    }

    /// The line of the framework's code that it came from, if the model tells.
    #[getter]
    fn source<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.get().source().map(|source| record(py, "Source", source)).transpose()
    }

    /// The part of a container that it is in.
    #[getter]
    fn part(&self) -> Option<&str> {
        self.get().part()
    }

    /// The operation in whose nested graph it is.
    #[getter]
    fn parent(&self) -> Option<Self> {
        self.get().parent().map(|parent| self.model.wrap_operation(parent))
    }

    /// The operands, in order.
    #[getter]
    fn inputs(&self, py: Python<'_>) -> PyResult<Vec<Py<Value>>> {
        self.model.wrap_values(py, self.get().inputs())
    }

    /// The results, in order.
    #[getter]
    fn outputs(&self, py: Python<'_>) -> PyResult<Vec<Py<Value>>> {
        self.model.wrap_values(py, self.get().outputs())
    }

    /// Each attribute that it has or that has a default. A nested graph is a dict of its
    /// "inputs", "outputs" and "operations".
    #[getter]
    fn attributes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (attributes, model) = (PyDict::new(py), &self.model);
        for (name, value) in self.get().attributes() {
            attributes.set_item(name, self.attribute(py, name, value)?)?;
        }
        for graph in self.get().graphs() {
            let (fields, operations) = (PyDict::new(py), graph.operations());
            fields.set_item("inputs", model.wrap_values(py, graph.inputs())?)?;
            fields.set_item("outputs", model.wrap_values(py, graph.outputs())?)?;
            fields.set_item(
                "operations",
                Vec::from_iter(operations.map(|it| model.wrap_operation(it))),
            )?;
            attributes.set_item(graph.name(), fields)?;
        }
        Ok(attributes)
    }

    /// The findings of the model's report that are about this operation.
    #[getter]
    fn findings<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.get().findings().map(|finding| record(py, "Finding", finding)).collect()
    }

    /// The same of the warnings.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.get().warnings().map(|warning| record(py, "Finding", warning)).collect()
    }

    fn __repr__(&self) -> String {
        let layer = self.layer().map(|layer| format!(" in {layer}")).unwrap_or_default();
        format!("<Operation {}: {}{layer}>", self.index, self.name())
    }
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl Hash for Operation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

/// An instance of one of the package's dictionaries with attributes.
fn record<'py>(
    py: Python<'py>,
    class: &str,
    fields: &impl serde::Serialize,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("tosa_compliance._records")?.call_method1(class, (to_python(py, fields)?,))
}

/// A tensor of a model, which also knows its place in the graph. It compares as a tensor does, so
/// use `index` to tell values apart.
#[pyclass(frozen, extends = Tensor, module = "tosa_compliance")]
pub struct Value {
    model: Model,
    /// A number that no other value of the model has.
    #[pyo3(get)]
    index: usize,
}

impl Value {
    fn get(&self) -> ModelValue<'_> {
        self.model.value(self.index)
    }
}

#[pymethods]
impl Value {
    /// What the file calls it, if it is an input of a function, or a tensor of a .tosa file.
    #[getter]
    fn name(&self) -> Option<String> {
        self.get().name().map(Into::into)
    }

    /// The operation that gives it. There is none for an input, or the result of another dialect.
    #[getter]
    fn producer(&self) -> Option<Operation> {
        self.get().producer().map(|producer| self.model.wrap_operation(producer))
    }

    /// The TOSA operations that take it, once for each time that they do.
    #[getter]
    fn users(&self) -> Vec<Operation> {
        self.get().users().map(|user| self.model.wrap_operation(user)).collect()
    }

    /// Whether its function returns it, or its nested graph yields it.
    #[getter]
    fn is_output(&self) -> bool {
        self.get().is_output()
    }

    /// Whether the file gives it an unsigned type.
    #[getter]
    fn is_unsigned(&self) -> bool {
        self.get().is_unsigned()
    }

    /// The bytes of a constant, as `numpy.frombuffer` takes them: little-endian, in row-major
    /// order, or one element for all.
    #[getter]
    fn data<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyBytes>> {
        self.get().bytes().map(|bytes| PyBytes::new(py, &bytes))
    }

    /// A copy is a plain tensor, since the model cannot be pickled.
    fn __reduce__<'py>(
        this: &Bound<'py, Self>,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let arguments = this.call_method0("__getnewargs_ex__")?.get_item(0)?;
        Ok((this.py().get_type::<Tensor>().into_any(), arguments))
    }
}
