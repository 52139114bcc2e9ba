//! `check_op`. It is called for each node of a graph, so nothing here goes through JSON.

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyString};
use tosa_tables::{AttributeValue, Legality, Problem, Tables, any};

use super::listed;
use super::tensor::Tensor;

/// The verdict, the outputs, the findings, the warnings and the skipped checks.
pub type Answer<'py> = (&'static str, Vec<Tensor>, Findings<'py>, Findings<'py>, Findings<'py>);
type Findings<'py> = Vec<Bound<'py, PyDict>>;

pub struct Question<'a, 'py> {
    pub tables: &'static Tables,
    pub operator: any::Operator,
    pub inputs: &'a [Bound<'py, Tensor>],
    pub attributes: Option<&'a Bound<'py, PyDict>>,
    pub outputs: Option<&'a [Bound<'py, Tensor>]>,
}

/// An attribute's value, held for the tables to borrow.
enum Held<'py> {
    Plain(AttributeValue<'static>),
    Ints(Vec<i64>),
    Text(PyBackedStr),
    Bytes(PyBackedBytes),
    Tensor(Bound<'py, Tensor>),
    /// What it takes, and what it yields.
    Graph([Vec<Bound<'py, Tensor>>; 2]),
}

impl<'py> Question<'_, 'py> {
    pub fn ask(&self, py: Python<'py>, target: any::Target) -> PyResult<Answer<'py>> {
        let given = self.attributes.into_iter().flatten().filter(|(_, value)| !value.is_none());
        // Reading a value can run Python code, which must not change a dictionary under its iterator.
        let held = Vec::from_iter(given).into_iter().map(|(name, value)| {
            let name: PyBackedStr = name.extract()?;
            Ok((Held::of(&name, &value)?, name))
        });
        let held: Vec<(Held<'_>, PyBackedStr)> = held.collect::<PyResult<_>>()?;
        let graphs = held.iter().map(|(value, _)| match value {
            Held::Graph([inputs, outputs]) => Ok([self.borrow(inputs)?, self.borrow(outputs)?]),
            _ => Ok(Default::default()),
        });
        let graphs: Vec<_> = graphs.collect::<PyResult<_>>()?;
        let attributes = held.iter().zip(&graphs).map(|((value, name), [inputs, outputs])| {
            let value = match value {
                Held::Plain(value) => *value,
                Held::Ints(values) => AttributeValue::Ints(values),
                Held::Text(text) => AttributeValue::Text(text),
                Held::Bytes(bytes) => AttributeValue::Bytes(bytes),
                Held::Tensor(tensor) => tensor.get().borrow_in(self.tables)?.into(),
                Held::Graph(_) => AttributeValue::Graph { inputs, outputs },
            };
            Ok((&**name, value))
        });
        let attributes: Vec<_> = attributes.collect::<PyResult<_>>()?;
        let inputs = self.borrow(self.inputs)?;
        let outputs = self.outputs.map(|outputs| self.borrow(outputs)).transpose()?;

        let operation = self.operator.on(&inputs).with_attributes(&attributes);
        let operation = outputs.as_ref().map_or(operation, |given| operation.with_outputs(given));
        let [mut findings, mut warnings, mut skipped] = [const { Vec::new() }; 3];
        let mut undecided = None;
        let answer = operation.explain(target, |problem| {
            let fields = self.fields(py, problem);
            match problem.is_broken() {
                true => findings.push(fields),
                false if problem.id() == "undecided" => undecided = Some(fields),
                false if problem.is_warning() => warnings.push(fields),
                false => skipped.push(fields),
            }
        });
        let verdict = match answer.legality() {
            Legality::Legal => "pass",
            Legality::Illegal => "fail",
            Legality::Undecided => {
                findings.extend(undecided);
                "undecided"
            }
        };
        let all = |list: Vec<_>| list.into_iter().collect::<PyResult<_>>();
        let outputs = answer.outputs().map(Tensor::from).collect();
        Ok((verdict, outputs, all(findings)?, all(warnings)?, all(skipped)?))
    }

    fn borrow<'t>(
        &self,
        tensors: &'t [Bound<'py, Tensor>],
    ) -> PyResult<Vec<tosa_tables::Tensor<'t>>> {
        tensors.iter().map(|tensor| tensor.get().borrow_in(self.tables)).collect()
    }

    /// Those of a finding in a report.
    fn fields(&self, py: Python<'py>, problem: Problem<'_>) -> PyResult<Bound<'py, PyDict>> {
        let fields = PyDict::new(py);
        fields.set_item(intern!(py, "kind"), problem.kind().name())?;
        fields.set_item(intern!(py, "op"), self.operator.name())?;
        fields.set_item(intern!(py, "line"), py.None())?;
        fields.set_item(intern!(py, "message"), problem.to_string())?;
        fields.set_item(intern!(py, "rule"), problem.id().to_string())?;
        if let Some(help) = problem.help() {
            fields.set_item(intern!(py, "help"), help.to_string())?;
        }
        if let Some(missing) = problem.missing() {
            let lacks = PyDict::new(py);
            lacks.set_item(intern!(py, "version"), missing.version())?;
            lacks.set_item(intern!(py, "profiles"), Vec::from_iter(missing.profiles()))?;
            lacks.set_item(intern!(py, "extensions"), Vec::from_iter(missing.extensions()))?;
            fields.set_item(intern!(py, "missing"), lacks)?;
        }
        Ok(fields)
    }
}

impl<'py> Held<'py> {
    fn of(name: &str, value: &Bound<'py, PyAny>) -> PyResult<Self> {
        Self::read(value).map_err(|cause| {
            let py = value.py();
            if cause.is_instance_of::<PyOverflowError>(py) {
                return PyOverflowError::new_err(format!("attribute `{name}` exceeds 64 bits"));
            }
            if cause.is_instance_of::<PyValueError>(py) {
                return PyValueError::new_err(format!("attribute `{name}`: {}", cause.value(py)));
            }
            let error = PyTypeError::new_err(format!(
                "attribute `{name}` must be a bool, a number, a str, a sequence of integers, a \
                 Tensor, or a graph as {{\"inputs\": [...], \"outputs\": [...]}}"
            ));
            error.set_cause(py, Some(cause));
            error
        })
    }

    fn read(value: &Bound<'py, PyAny>) -> PyResult<Self> {
        Ok(if value.is_instance_of::<PyBool>() {
            Self::Plain(AttributeValue::Bool(value.extract()?))
        } else if value.is_instance_of::<PyInt>() {
            Self::Plain(AttributeValue::Int(value.extract()?))
        } else if value.is_instance_of::<PyFloat>() {
            Self::Plain(AttributeValue::Float(value.extract()?))
        } else if value.is_instance_of::<PyString>() {
            Self::Text(value.extract()?)
        } else if value.is_instance_of::<PyBytes>() {
            Self::Bytes(value.extract()?)
        } else if let Ok(tensor) = value.cast::<Tensor>() {
            Self::Tensor(tensor.clone())
        } else if value.is_instance_of::<PyDict>() {
            let side = |name| listed(&value.get_item(name)?);
            Self::Graph([side("inputs")?, side("outputs")?])
        } else if value.len().is_ok() {
            Self::Ints(listed(value)?)
        } else {
            // A scalar of NumPy, or its like.
            let whole = value.extract().map(AttributeValue::Bool);
            let whole = whole.or_else(|_| value.extract().map(AttributeValue::Int));
            Self::Plain(whole.or_else(|_| value.extract().map(AttributeValue::Float))?)
        })
    }
}
