//! The checker's methods, as Python calls them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tosa_tables::{ParseError, any};

use super::model::{os_error, with_bytes};
use super::operation::{self, Answer};
use super::report::Report;
use super::tensor::Tensor;
use super::{listed, signature, to_python, walk, wrong_value};
use crate::{ModelFormat, suggest};

#[pyclass(frozen, module = "tosa_compliance._native")]
pub struct Checker {
    checker: crate::Checker,
    /// What one operation is judged by.
    operation_target: any::Target,
    /// What the command would say of the TOML.
    #[pyo3(get)]
    warnings: String,
}

/// What was asked for, or the report that says why there is none.
#[derive(IntoPyObject)]
enum Outcome {
    Targets(Vec<String>),
    Model(Vec<u8>),
    Walkable(walk::Model),
    Refused(Report),
}

#[pymethods]
impl Checker {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are the keywords of the Python class")]
    fn new(
        py: Python<'_>,
        target: Option<&str>,
        spec: Option<PathBuf>,
        overlays: Vec<PathBuf>,
        strict: bool,
        allow_legacy_rows: bool,
        list_skipped: bool,
        max_ram: Option<u64>,
    ) -> PyResult<Self> {
        for directory in spec.iter().chain(&overlays) {
            fs::read_dir(directory).map_err(|error| os_error(py, error, directory))?;
        }
        let (mut checker, warnings) = py
            .detach(|| crate::Checker::new().load(spec, overlays))
            .map_err(|error| wrong_value(error, NO_HELP))?;
        let tables = checker.tables;
        let refuse =
            |error: ParseError| wrong_value(error, Some(suggest::target(tables, error.word())));
        if let Some(target) = target {
            checker = checker.target(target).map_err(refuse)?;
        }
        let operation_target = match checker.own_target() {
            Some(own) => any::Target::parse(tables, &checker.text_of(own)).map_err(refuse)?,
            None => any::Target::everything(tables),
        };
        let checker =
            checker.strict(strict).allow_legacy_rows(allow_legacy_rows).list_skipped(list_skipped);
        let checker = max_ram.into_iter().fold(checker, crate::Checker::max_ram);
        Ok(Self { checker, operation_target, warnings })
    }

    fn target(&self) -> Option<String> {
        self.checker.own_target().map(|target| self.checker.text_of(target))
    }

    fn validate(&self, model: &Bound<'_, PyAny>, inputs: Vec<String>) -> PyResult<Report> {
        let checker = self.with_inputs(&inputs)?;
        with_bytes(model, |bytes| Report(checker.validate(bytes)))
    }

    fn read(&self, model: &Bound<'_, PyAny>, inputs: Vec<String>) -> PyResult<Outcome> {
        let checker = self.with_inputs(&inputs)?;
        with_bytes(model, |bytes| {
            walk::Model::read(&checker, bytes.into_owned()).map_or_else(refused, Outcome::Walkable)
        })
    }

    fn requires(&self, model: &Bound<'_, PyAny>, inputs: Vec<String>) -> PyResult<Outcome> {
        let checker = self.with_inputs(&inputs)?;
        with_bytes(model, |bytes| checker.requires(bytes).map_or_else(refused, Outcome::Targets))
    }

    fn infer(&self, model: &Bound<'_, PyAny>, inputs: Vec<String>) -> PyResult<Outcome> {
        let checker = self.with_inputs(&inputs)?;
        with_bytes(model, |bytes| checker.infer(bytes, &[]).map_or_else(refused, Outcome::Model))
    }

    fn fix(
        &self,
        model: &Bound<'_, PyAny>,
        inputs: Vec<String>,
        is_tosa: bool,
        narrow: bool,
        part: Option<String>,
    ) -> PyResult<Outcome> {
        let mut checker = self.with_inputs(&inputs)?.into_owned().narrow(narrow);
        checker.part = part;
        let format = if is_tosa { ModelFormat::Tosa } else { ModelFormat::Mlir };
        with_bytes(model, |bytes| {
            checker.fix(bytes, format).map_or_else(refused, |it| Outcome::Model(it.bytes))
        })
    }

    fn downgrade(&self, model: &Bound<'_, PyAny>) -> PyResult<Outcome> {
        let checker = &self.checker;
        checker
            .first_version_target()
            .map_err(|refusal| wrong_value(refusal.message, refusal.help))?;
        with_bytes(model, |bytes| checker.downgrade(bytes).map_or_else(refused, Outcome::Model))
    }

    fn check_op<'py>(
        &self,
        py: Python<'py>,
        op: &str,
        #[pyo3(from_py_with = listed)] inputs: Vec<Bound<'py, Tensor>>,
        attributes: Option<&Bound<'py, PyDict>>,
        outputs: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Answer<'py>> {
        let outputs: Option<Vec<Bound<'py, Tensor>>> = outputs.map(listed).transpose()?;
        let question = operation::Question {
            tables: self.checker.tables,
            operator: self.parse_operator(op)?,
            inputs: &inputs,
            attributes,
            outputs: outputs.as_deref(),
        };
        question.ask(py, self.operation_target)
    }

    /// Its fields, its text, and why it is empty.
    fn query<'py>(
        &self,
        py: Python<'py>,
        op: &str,
        types: Vec<String>,
    ) -> PyResult<(Bound<'py, PyAny>, String, Option<String>)> {
        let types = Vec::from_iter(types.iter().map(String::as_str));
        let query =
            self.checker.query(op, &types).map_err(|error| wrong_value(&error, error.help()))?;
        Ok((to_python(py, &query)?, query.to_string(), query.why_empty().map(str::to_owned)))
    }

    fn signature<'py>(&self, py: Python<'py>, op: &str) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &signature::of(self.parse_operator(op)?))
    }

    fn names(&self) -> BTreeMap<&'static str, Vec<&'static str>> {
        let tables = self.checker.tables;
        BTreeMap::from([
            ("operators", tables.operators().map(any::Operator::name).collect()),
            ("types", tables.types().map(any::Type::name).collect()),
            ("versions", tables.versions().collect()),
            ("profiles", tables.profiles().collect()),
            ("extensions", tables.extensions().collect()),
            ("levels", tables.levels().collect()),
            ("devices", any::Target::devices(tables).filter_map(any::Target::device).collect()),
        ])
    }
}

const NO_HELP: Option<&str> = None;

impl Checker {
    fn with_inputs(&self, inputs: &[String]) -> PyResult<Cow<'_, crate::Checker>> {
        inputs.iter().try_fold(Cow::Borrowed(&self.checker), |checker, input| {
            let checker = checker.into_owned().input(input);
            checker.map(Cow::Owned).map_err(|error| wrong_value(error, NO_HELP))
        })
    }

    fn parse_operator(&self, name: &str) -> PyResult<any::Operator> {
        let tables = self.checker.tables;
        any::Operator::parse(tables, name)
            .map_err(|error| wrong_value(error, suggest::operator(tables, error.word())))
    }
}

fn refused(report: crate::Report) -> Outcome {
    Outcome::Refused(Report(report))
}
