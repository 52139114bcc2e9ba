//! A graph that a program builds in memory, and checks as it would a file.

mod builder;
mod copy;

use std::fmt;
use std::sync::Arc;

pub use builder::{NestedGraph, NetworkBuilder, OperationBuilder};

use crate::Checker;
use crate::graph::{Graph, ValueId};
use crate::read::{Document, Unreadable};
use crate::report::Report;
use crate::report::diagnostic::{Diagnostic, Site};
use crate::report::location::{Locate, Location, Nowhere, OperatorPlace, Origin};

/// A graph of TOSA operations in memory. [`Checker::network`] starts one.
///
/// ```
/// use tosa_compliance::{Checker, Verdict};
/// use tosa_tables::{ElementType::*, Op, Tensor};
///
/// let checker = Checker::new().target("1.0,pro_int,8k")?;
/// let mut builder = checker.network();
/// let scores = builder.input("scores", Tensor::new(I8, &[4, 10]));
/// let best = builder.operation(Op::Argmax, &[scores]).attribute("axis", 1).output(Tensor::unranked(I32));
/// builder.output(best);
///
/// let network = checker.infer_network(builder.finish()?)?;
/// assert_eq!(network.dims(best), Some(vec![Some(4)]));
/// assert_eq!(checker.validate_network(&network).verdict(), Verdict::Pass);
/// assert_eq!(checker.requires_network(&network)?, ["1.0,pro_int,8k"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Network {
    graph: Graph<'static>,
    layers: Layers,
    serial: u64,
}

/// A tensor or a shape in a [`Network`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NetworkValue {
    id: ValueId,
    /// Which builder made it.
    serial: u64,
}

/// The layer of each operation. A site starts at its operation's index and one, or 0 for none.
#[derive(Clone)]
struct Layers(Arc<[Origin]>);

impl Locate for Layers {
    fn locate(&mut self, site: Site) -> Location {
        let index = site.start.checked_sub(1);
        let operator = OperatorPlace { block: "main".to_owned(), index, tensor: String::new() };
        Location { operator: Some(operator), origin: self.origin(site), ..Location::default() }
    }

    fn origin(&mut self, site: Site) -> Origin {
        site.start.checked_sub(1).and_then(|index| self.0.get(index)).cloned().unwrap_or_default()
    }
}

impl Network {
    /// The sizes of `value`, with `None` for one that is unknown. `None` if it is unranked, or of
    /// another network.
    pub fn dims(&self, value: NetworkValue) -> Option<Vec<Option<i64>>> {
        let ty = (value.serial == self.serial).then(|| self.graph.type_of(value.id))?;
        Some(ty.dims.as_ref()?.iter().map(|size| size.int()).collect())
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operations = self.graph.operator_count();
        f.debug_struct("Network").field("operations", &operations).finish_non_exhaustive()
    }
}

impl Checker {
    /// Starts a graph in memory, over this checker's tables.
    pub fn network(&self) -> NetworkBuilder {
        NetworkBuilder::new(self.tables)
    }

    /// Checks a network. A finding's [`operator_index`](crate::Finding::operator_index) counts the
    /// operations as they were added, constants included.
    pub fn validate_network(&self, network: &Network) -> Report {
        let report =
            self.with_graph_of(network, |graph, layers| Ok(self.validate_graph(graph, layers)));
        report.unwrap_or_else(|refusal| refusal)
    }

    /// The least targets that a network passes, as for [`requires`](Self::requires).
    pub fn requires_network(&self, network: &Network) -> Result<Vec<String>, Report> {
        self.with_graph_of(network, |graph, layers| self.requires_graph(graph, layers))
    }

    /// The network with the shapes that follow from its inputs, and from this checker's
    /// [`input`](Self::input)s. The error is the report of one that contradicts itself;
    /// [`read_network`](Self::read_network) gives the shapes of such a one too.
    pub fn infer_network(&self, network: Network) -> Result<Network, Report> {
        self.require_own_tables(&network)?;
        let locator = Box::new(network.layers.clone());
        let document = self.inferred(Document { graph: network.graph, locator })?;
        Ok(Network { graph: document.graph, ..network })
    }

    /// A copy of the network, as if it had been read from a file.
    pub(crate) fn document_of(&self, network: &Network) -> Result<Document<'static>, Report> {
        self.require_own_tables(network)?;
        Ok(Document { graph: network.graph.clone(), locator: Box::new(network.layers.clone()) })
    }

    /// Hands over the graph as it is judged, which the checker's inputs may refine.
    fn with_graph_of<T>(
        &self,
        network: &Network,
        judge: impl FnOnce(&Graph<'_>, &mut dyn Locate) -> Result<T, Report>,
    ) -> Result<T, Report> {
        self.require_own_tables(network)?;
        if self.inputs.is_empty() {
            return judge(&network.graph, &mut network.layers.clone());
        }
        let refined = self.with_inputs(self.document_of(network)?);
        let mut refined = refined.map_err(|unreadable| self.unreadable(*unreadable))?;
        judge(&refined.graph, &mut *refined.locator)
    }

    fn require_own_tables(&self, network: &Network) -> Result<(), Report> {
        if std::ptr::eq(network.graph.tables, self.tables) {
            return Ok(());
        }
        let diagnostic =
            Diagnostic::unreadable(None, "the network was built by a checker of other tables");
        Err(self.unreadable(Unreadable(diagnostic, Box::new(Nowhere))))
    }
}
