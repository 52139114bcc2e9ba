//! Refines unranked and `?` shapes with the equations that validation uses.

mod inputs;
mod propagate;

use hashbrown::HashSet;
pub use inputs::{InputError, InputShape};
pub use propagate::{Dims, meet, propagate, result_shapes};
use tosa_tables::Kind;
use tosa_tables::validate::Check;

use super::workspace::Workspace;
use crate::graph::{Builder, Built, Cast, Graph, NodeId, ValueId};
use crate::read::{Document, Read};
use crate::report::Contents;
use crate::report::diagnostic::{Diagnostic, Diagnostics};
use crate::{Checker, Report, check};

impl Checker {
    /// The document as it is judged: refined, if the checker has been given the shape of an input.
    pub(crate) fn with_inputs<'a>(&self, document: Document<'a>) -> Read<'a, Document<'a>> {
        if self.inputs.is_empty() { Ok(document) } else { self.refined(document) }
    }

    /// The document with its shapes refined. The error is the report of a model that contradicts itself.
    pub(crate) fn inferred<'a>(&self, document: Document<'a>) -> Result<Document<'a>, Report> {
        let mut document = self.refined(document).map_err(|refusal| self.unreadable(*refusal))?;
        let mut found = check::operations(&document.graph, &self.most_lenient().into()).0;
        found.append(document.graph.defects().clone());
        let found = contradictions(&found);
        if found.has_errors() {
            let contents =
                Contents { operators: document.graph.operator_count(), ..self.contents() };
            return Err(Report::new(contents, found, &mut *document.locator));
        }
        Ok(document)
    }

    fn refined<'a>(&self, Document { graph, locator }: Document<'a>) -> Read<'a, Document<'a>> {
        let mut builder = Builder::resume(graph);
        Document::new(refine(&mut builder, &self.inputs).map(|()| builder.into_revised()), locator)
    }
}

/// Gives the graph's inputs these shapes, and every value the shape that follows. The error refuses
/// one of `inputs`. A cast that the new shapes contradict becomes a defect.
pub fn refine(graph: &mut Builder<'_>, inputs: &[InputShape]) -> Built<()> {
    let agrees = |graph: &Graph<'_>, Cast { from, to, .. }: &Cast| {
        meet(graph.type_of(*from).dims.as_deref(), graph.type_of(*to).dims.as_deref()).is_some()
    };
    let casts = Vec::from_iter(graph.casts().iter().filter(|cast| agrees(graph, cast)).copied());
    inputs.iter().try_for_each(|input| input.apply(graph))?;
    propagate(graph);
    for cast in casts {
        if !agrees(graph, &cast) {
            let [from, to] =
                [cast.from, cast.to].map(|it| graph.view(it).without_data().to_string());
            let message = format!("a tensor that is {from} is cast to {to}");
            graph.report(Diagnostic::new(Kind::Shape, "cast-shape", "", cast.site, message));
        }
    }
    Ok(())
}

/// Gives the results of one node the shapes that follow from its operands.
pub fn refine_results(work: &mut Workspace<'_>, node: NodeId) {
    let results = work.results(node);
    if results.iter().any(|result| work.graph.type_of(*result).count().is_none()) {
        let shapes =
            result_shapes(&work.graph, &work.folds, node, &check::most_lenient(work.graph.tables));
        results.into_iter().zip(shapes).for_each(|(result, dims)| work.refine(result, dims));
    }
}

/// The findings that leave some shape without a meaning. Types and limits are not at issue.
pub fn contradictions(found: &Diagnostics) -> Diagnostics {
    found.iter().filter(is_contradiction).collect()
}

fn is_contradiction(diagnostic: &Diagnostic) -> bool {
    let is_about_shapes =
        matches!(diagnostic.kind, Kind::Shape | Kind::Structure | Kind::Attribute);
    let is_harmless = is_open_shape(diagnostic)
        || matches!(
            diagnostic.check,
            Check::UnknownOperator | Check::OuterValue | Check::GraphSignature
        );
    diagnostic.is_error() && is_about_shapes && diagnostic.cause.missing().is_none() && !is_harmless
}

fn is_open_shape(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.check, Check::Unranked | Check::DynamicShape)
}

/// An operation that contradicts itself leaves its results unknown after inference, and so all that
/// is computed from them. This drops the findings about those, which only repeat its own.
pub fn without_effects(graph: &Graph<'_>, found: Diagnostics) -> Diagnostics {
    if !found.errors().any(is_open_shape) || !found.errors().any(is_contradiction) {
        return found;
    }
    let causes: HashSet<_> = found.iter().filter(is_contradiction).map(|it| it.site).collect();
    let (mut undecided, mut effects) = (HashSet::<ValueId>::new(), HashSet::new());
    for node in graph.schedule().iter().map(|id| &graph[*id]) {
        let operands = graph.linked(node.operands).iter();
        let mut open =
            operands.filter(|operand| graph.type_of(**operand).count().is_none()).peekable();
        let is_affected = open.peek().is_some() || causes.contains(&Some(node.site));
        if is_affected && open.all(|operand| undecided.contains(operand)) {
            undecided.extend(graph.linked(node.results));
            effects.insert(Some(node.site));
        }
    }
    found.filter_map(|it| Some(it).filter(|it| !is_open_shape(it) || !effects.contains(&it.site)))
}
