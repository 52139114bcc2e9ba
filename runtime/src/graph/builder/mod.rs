//! The one way to make a [`Graph`].
//!
//! A reader knows its format's syntax, and which value each of its names refers to. All else is
//! settled here: what types, attributes and constants mean, what is undefined or defined twice,
//! the order of the operations, and the limits.
//!
//! An operation is [`begin_operation`](Builder::begin_operation), then its operands, attributes and
//! results, then [`end_operation`](Builder::end_operation). Scopes open and close around
//! operations, and a nested graph's does so inside its own.

mod attributes;
mod constants;
mod fit;
mod operations;
mod order;
mod revise;
mod scopes;
mod spirv;
mod types;
mod wiring;

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::OnceLock;

pub use constants::PendingConstant;
pub use fit::Data;
use hashbrown::{DefaultHashBuilder, HashMap, HashSet, HashTable};
use tosa_tables::Kind;
use tosa_tables::tables::{Operator, Tables, VersionId};
use tosa_tables::validate::{Check, Element};

use super::{Constant, Graph, NodeId, Scope, ScopeId, TextId, Type, TypeRef};
use crate::byte_map::ByteMap;
use crate::limits;
use crate::report::diagnostic::{Diagnostic, Diagnostics, Site};

/// The error makes the model unreadable.
pub type Built<T> = Result<T, Box<Diagnostic>>;

pub struct Builder<'a> {
    graph: Graph<'a>,
    /// What the next finding is about.
    subject: Subject,
    /// The findings of operations that have not ended. They get their site when those do.
    held: Vec<Diagnostic>,
    scope: ScopeId,
    enclosing: Vec<scopes::Enclosing>,
    wiring: wiring::Wiring,
    most_uses: usize,
    operators: ByteMap<'static, &'static Operator>,
    type_index: HashTable<TypeRef>,
    text_index: HashTable<TextId>,
    hasher: DefaultHashBuilder,
}

#[derive(Clone, Copy)]
enum Subject {
    /// The operation that is being built. Its findings are held from this index on.
    Open(NodeId, usize),
    Ended(NodeId),
    /// Something that is no TOSA operation, by its name in messages.
    Other(&'static str, Site),
}

/// What has been built so far.
impl<'a> Deref for Builder<'a> {
    type Target = Graph<'a>;

    #[inline]
    fn deref(&self) -> &Graph<'a> {
        &self.graph
    }
}

impl<'a> Builder<'a> {
    pub fn new(tables: &'static Tables) -> Self {
        Self::resume(Graph {
            tables,
            nodes: Vec::new(),
            schedule: Vec::new(),
            values: Vec::new(),
            types: vec![Type::new(Element::Foreign("unknown"), None)],
            constants: vec![Constant::Opaque, Constant::Opaque],
            scopes: vec![Scope::root()],
            texts: Vec::new(),
            links: Vec::new(),
            attributes: Vec::new(),
            integers: Vec::new(),
            casts: Vec::new(),
            input_names: HashMap::new(),
            inputs_with_data: Default::default(),
            names: Default::default(),
            loss: None,
            called: HashSet::new(),
            targets: Vec::new(),
            foreign: BTreeMap::new(),
            defects: Diagnostics::default(),
            rejected_operations: 0,
            fold_count: 0,
            wildcards: false,
            has_unsigned_type: false,
            version: None,
            uses: OnceLock::new(),
        })
    }

    /// Says how many operands and results the file has room to list. It could describe more only
    /// by referring to its own parts again, which would let a small file fill the memory.
    pub fn expect_at_most(&mut self, uses: usize, share: limits::Share) {
        self.most_uses = uses.saturating_add(share.of(limits::SPARE_USES)).min(limits::ENTRIES);
    }

    /// Lets -1 in a shape stand for a size that is to be worked out.
    pub fn allow_wildcards(&mut self) {
        self.graph.wildcards = true;
    }

    pub fn mark_version(&mut self, version: VersionId) {
        self.graph.version = Some(version);
    }

    /// Checks the wiring and the limits, and puts the operations in order.
    pub fn finish(mut self) -> Built<Graph<'a>> {
        self.check_limits()?;
        self.inherit_targets();
        spirv::settle(&mut self.graph);
        let has_forward_use = self.check_wiring();
        self.check_signatures();
        for id in order::schedule(&mut self.graph, has_forward_use) {
            self.set_subject_node(id);
            self.report_structure("cycle", "it depends on its own result".to_owned());
        }
        Ok(self.graph)
    }

    /// Says that the findings which follow are about something other than a TOSA operation, such as
    /// a `return`. Messages call it `name`, which may be empty.
    pub fn set_subject(&mut self, name: &'static str, site: Site) {
        self.subject = Subject::Other(name, site);
    }

    /// Says that the findings which follow are about an operation that has ended.
    fn set_subject_node(&mut self, node: NodeId) {
        self.subject = Subject::Ended(node);
    }

    fn name_and_site(&self) -> (&'static str, Site) {
        match self.subject {
            Subject::Open(id, _) | Subject::Ended(id) => (self[id].operator.name, self[id].site),
            Subject::Other(name, site) => (name, site),
        }
    }

    /// A finding about the present operation, for [`report`](Self::report).
    pub fn diagnostic(&self, kind: Kind, rule: impl Into<Check>, message: String) -> Diagnostic {
        let (name, site) = self.name_and_site();
        Diagnostic::new(kind, rule, name, site, message)
    }

    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) {
        /// An operation may have any number of findings, such as one for each two bytes of a
        /// dictionary. The rest go without its location.
        const MOST_HELD: usize = 64;
        match self.subject {
            Subject::Open(_, first) if self.held.len() - first < MOST_HELD => {
                self.held.push(diagnostic)
            }
            _ => self.graph.defects.push(diagnostic),
        }
    }

    pub fn report_structure(&mut self, rule: impl Into<Check>, message: String) {
        self.report(self.diagnostic(Kind::Structure, rule, message));
    }

    /// The refusal of a model in which `what` is past `limit`.
    #[cold]
    fn exceeded(&self, what: &str, limit: usize) -> Box<Diagnostic> {
        let site = Site { end: 0, ..self.name_and_site().1 };
        Box::new(Diagnostic::unreadable(Some(site), limits::exceeded(what, limit)))
    }

    #[inline]
    fn check_limits(&self) -> Built<()> {
        let graph = &self.graph;
        if graph.operator_count() > limits::OPERATIONS {
            Err(self.exceeded("the number of operations", limits::OPERATIONS))
        } else if graph.values.len().max(graph.integers.len()).max(graph.types.len())
            > limits::ENTRIES
        {
            Err(self.exceeded("the number of values", limits::ENTRIES))
        } else if graph.links.len() > self.most_uses {
            let what = "for a file of this size, the number of operands and results";
            Err(self.exceeded(what, self.most_uses))
        } else {
            Ok(())
        }
    }
}
