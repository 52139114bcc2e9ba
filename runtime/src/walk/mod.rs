//! A model that a program can walk: its operations, their values and their findings.
//!
//! The findings are those of [`Checker::validate`], since they come from it. The graph is read a
//! second time and its shapes are inferred, and each finding goes to the operation at its place.

mod operation;
mod part;
mod value;

use std::fmt;

pub use operation::{ModelGraph, ModelOperation};
use part::Part;
pub use value::ModelValue;

use crate::graph::{Builder, Scope};
use crate::read::{self, Document, Source};
use crate::rewrite::infer;
use crate::{Checker, Network, Report, Verdict};

/// The operations of a file or a [`Network`]. [`Checker::read`] gives one.
///
/// ```
/// use tosa_compliance::{Checker, Kind};
///
/// let text = r#"func.func @main(%x: tensor<4xf32>) -> tensor<*xbf16> {
///   %y = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32> loc("gate")
///   %z = tosa.cast %y : (tensor<4xf32>) -> tensor<*xbf16>
///   return %z : tensor<*xbf16>
/// }"#;
/// let model = Checker::new().target("1.0,pro_fp")?.read(text)?;
/// let [exp, cast] = [0, 1].map(|index| model.operation(index).unwrap());
/// assert_eq!((exp.name(), exp.layer(), exp.findings().len()), ("exp", Some("gate"), 0));
/// assert!(exp.outputs().flat_map(|value| value.users()).eq([cast]));
/// assert!(cast.findings().any(|finding| finding.kind() == Kind::Extension));
/// assert_eq!(model.outputs().next().unwrap().tensor().to_string(), "4xbf16");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Model<'a> {
    parts: Vec<Part<'a>>,
    report: Report,
}

impl Checker {
    /// Reads and checks the bytes of one file, as [`validate`](Self::validate) does, and gives its
    /// operations. They borrow their data from `model`.
    ///
    /// A model that fails can be walked. The error is the report of one that cannot be read.
    pub fn read<'a>(&self, model: &'a (impl AsRef<[u8]> + ?Sized)) -> Result<Model<'a>, Report> {
        let source = Source::whole(model.as_ref());
        let mut model = Model { parts: Vec::new(), report: self.validate_source(source) };
        if model.report.verdict() == Verdict::Unreadable {
            return Err(model.report);
        }
        let refuse = |unreadable: Box<_>| self.unreadable(*unreadable);
        let Some(container) = read::container::open(source.bytes) else {
            let document = read::read(self.tables, source).map_err(refuse)?;
            model.add(self.with_shapes(document), None);
            return Ok(model);
        };
        let container = container.map_err(refuse)?;
        let mut is_read = vec![false; container.models.len()];
        for (index, part) in container.parts.iter().enumerate() {
            let held = &container.models[part.model];
            // A compiled part has no operations left, and one that repeats another has no new ones.
            if held.compiled().is_none() && !std::mem::replace(&mut is_read[part.model], true) {
                model.add(self.with_shapes(held.read(self.tables).map_err(refuse)?), Some(index));
            }
        }
        Ok(model)
    }

    /// Infers the shapes of a network, checks it, and gives its operations. Unlike
    /// [`infer_network`](Self::infer_network), it keeps all that it can where an operation is wrong.
    pub fn read_network<'a>(&self, network: &'a Network) -> Result<Model<'a>, Report> {
        let document = self.with_inputs(self.document_of(network)?);
        let mut document = self.with_shapes(document.map_err(|it| self.unreadable(*it))?);
        let report = self.validate_graph(&document.graph, &mut *document.locator);
        let mut model = Model { parts: Vec::new(), report };
        model.add(document, None);
        Ok(model)
    }

    /// The document with every shape that follows from its inputs.
    fn with_shapes<'a>(&self, Document { graph, locator }: Document<'a>) -> Document<'a> {
        let mut builder = Builder::resume(graph);
        // In a container, a shape that this part refuses is meant for another.
        self.inputs.iter().for_each(|input| _ = input.apply(&mut builder));
        infer::propagate(&mut builder);
        Document { graph: builder.into_revised(), locator }
    }
}

impl<'a> Model<'a> {
    /// `index` is that of the part's report, in a container.
    fn add(&mut self, document: Document<'a>, index: Option<usize>) {
        let firsts =
            self.parts.last().map_or((0, 0), |last| (last.operations().end, last.values().end));
        let report = index.map_or(&self.report, |index| &self.report.parts()[index]);
        self.parts.push(Part::new(document, report, firsts));
    }

    /// The report on the whole, which also has the findings that belong to no operation.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Every TOSA operation, constants included, each after those that feed it. Those of a nested
    /// graph are among them, and have a [`parent`](ModelOperation::parent). An operator that the
    /// tables lack is only in the report.
    pub fn operations(
        &self,
    ) -> impl DoubleEndedIterator<Item = ModelOperation<'_>> + ExactSizeIterator {
        let count = self.parts.last().map_or(0, |last| last.operations().end);
        (0..count).map(|index| self.operation(index).expect("the parts hold every index"))
    }

    /// The operation that has this [`index`](ModelOperation::index).
    pub fn operation(&self, index: usize) -> Option<ModelOperation<'_>> {
        let part = self.parts.partition_point(|part| part.operations().end <= index);
        self.parts.get(part).map(|part| part.operation_at(index))
    }

    /// The value that has this [`index`](ModelValue::index).
    pub fn value(&self, index: usize) -> Option<ModelValue<'_>> {
        let part = self.parts.partition_point(|part| part.values().end <= index);
        self.parts.get(part).map(|part| part.value_at(index))
    }

    /// The inputs of each function that nothing calls.
    pub fn inputs(&self) -> impl Iterator<Item = ModelValue<'_>> {
        self.entry_points().flat_map(|(part, function)| part.linked(function.inputs))
    }

    /// The outputs of those functions.
    pub fn outputs(&self) -> impl Iterator<Item = ModelValue<'_>> {
        self.entry_points().flat_map(|(part, function)| part.linked(function.outputs))
    }

    fn entry_points(&self) -> impl Iterator<Item = (&Part<'_>, &Scope)> {
        self.parts.iter().flat_map(|part| part.graph.entry_points().map(move |scope| (part, scope)))
    }
}

impl fmt::Debug for Model<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("verdict", &self.report.verdict())
            .field("operations", &self.operations().len())
            .finish_non_exhaustive()
    }
}
