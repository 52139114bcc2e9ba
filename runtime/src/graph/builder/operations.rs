//! One operation, from its operator to its results.

use std::fmt::Display;

use tosa_tables::tables::{Constness, Operator};
use tosa_tables::validate::Check;

use super::{Builder, Built, Subject};
use crate::graph::{Attribute, Constant, ConstantId, Graph, Node, NodeId, Run, ValueId};
use crate::limits;
use crate::report::diagnostic::{Diagnostic, Site};

impl<'a> Builder<'a> {
    #[inline]
    pub fn operator(&mut self, name: &[u8]) -> Option<&'static Operator> {
        self.operators.get(name).copied().or_else(|| {
            let operator = self.tables.operator(str::from_utf8(name).ok()?)?;
            self.operators.insert(operator.name.as_bytes(), operator);
            Some(operator)
        })
    }

    /// Starts an operation with no operands or results, and every attribute absent.
    #[inline]
    pub fn begin_operation(&mut self, operator: &'static Operator, site: Site) -> NodeId {
        let (attributes, scope) = (&mut self.graph.attributes, self.scope);
        let first_attribute = attributes.len() as u32;
        attributes.resize(attributes.len() + operator.attributes.len(), Attribute::Absent);
        let (operands, results) = (Run::default(), Run::default());
        let node =
            Node { operator, site, operands, results, first_attribute, scope, is_derived: false };
        let id = NodeId::push(&mut self.graph, node);
        self.subject = Subject::Open(id, self.held.len());
        id
    }

    /// The operation that is being built.
    #[inline]
    pub fn operation(&self) -> &Node {
        &self[self.open()]
    }

    #[inline]
    pub fn open(&self) -> NodeId {
        let Subject::Open(id, _) = self.subject else { unreachable!("no operation is begun") };
        id
    }

    /// Adds the next operand, which may be defined later. `name` is for messages.
    #[inline(always)]
    pub fn operand(&mut self, value: ValueId, name: &dyn Display) -> Built<()> {
        self.note_use(value, name);
        let node = self.open().index();
        let operands =
            self.add_link(self.graph.nodes[node].operands, value, "the number of operands")?;
        self.graph.nodes[node].operands = operands;
        Ok(())
    }

    /// Adds the next result, which comes from [`define`](Self::define) or [`fresh`](Self::fresh).
    #[inline(always)]
    pub fn result(&mut self, value: ValueId) -> Built<()> {
        let node = self.open().index();
        let results =
            self.add_link(self.graph.nodes[node].results, value, "the number of results")?;
        self.graph.nodes[node].results = results;
        Ok(())
    }

    #[inline(always)]
    fn add_link(&mut self, run: Run, value: ValueId, what: &str) -> Built<Run> {
        if run.len() == limits::OPERANDS {
            return Err(self.exceeded(what, limits::OPERANDS));
        }
        Ok(self.extend(run, value))
    }

    /// `run`, with `value` after it.
    #[inline(always)]
    pub(super) fn extend(&mut self, run: Run, value: ValueId) -> Run {
        let links = &mut self.graph.links;
        if run.end as usize != links.len() && run.len() > 0 {
            move_to_end(links, run);
        }
        links.push(value);
        let end = links.len() as u32;
        Run { start: end - 1 - run.len() as u32, end }
    }

    /// Gives the operation's site its `end`, where that is not known at the start.
    #[inline]
    pub fn extend_site(&mut self, end: usize) {
        let node = self.open().index();
        self.graph.nodes[node].site.end = end;
    }

    #[inline]
    pub fn end_operation(&mut self) -> Built<()> {
        let id = self.open();
        let node = self[id];
        self.settle_attributes(&node);
        self.mark_constant_results(&node);
        self.release_findings(node.site);
        self.set_subject_node(id);
        self.check_limits()
    }

    /// Takes back the present operation, which has no nested graph, and keeps its findings. For one
    /// that makes too little sense to be judged.
    pub fn abandon_operation(&mut self) -> Built<()> {
        self.take_operation_back();
        self.graph.rejected_operations += 1;
        self.check_limits()
    }

    /// Takes back the present operation, which has no nested graph, so that others can be built in
    /// its place. Its findings are kept, and its results stay defined.
    pub fn take_operation_back(&mut self) {
        let (name, site) = self.name_and_site();
        self.release_findings(site);
        self.graph.nodes.truncate(self.open().index());
        self.set_subject(name, site);
    }

    /// Drops the constant operations that give one of `values` to nothing. Nodes get other ids, so
    /// call this last before [`finish`](Self::finish).
    pub fn drop_unused_constants(&mut self, values: &[ValueId]) {
        let mut is_unused = vec![false; self.graph.values.len()];
        values.iter().for_each(|value| is_unused[value.index()] = true);
        let Graph { nodes, scopes, links, casts, .. } = &mut self.graph;
        let uses = nodes.iter().map(|node| node.operands).chain(scopes.iter().map(|it| it.outputs));
        let used = uses.flat_map(|run| &links[run.range()]).chain(casts.iter().map(|it| &it.from));
        used.for_each(|value| is_unused[value.index()] = false);
        nodes.retain(|node| {
            let is_dead = matches!(links[node.results.range()], [it] if is_unused[it.index()]);
            !(is_dead && node.operator.is_tensor_constant())
        });
    }

    /// The node may have been taken back since.
    pub fn mark_derived(&mut self, id: NodeId) {
        self.graph.nodes.get_mut(id.index()).into_iter().for_each(|node| node.is_derived = true);
    }

    /// Counts a TOSA operation that cannot be begun, for the reason in `diagnostic`.
    pub fn reject_operation(&mut self, diagnostic: Diagnostic) -> Built<()> {
        self.set_subject("", diagnostic.site.unwrap_or_default());
        self.graph.rejected_operations += 1;
        self.report(diagnostic);
        self.check_limits()
    }

    /// Counts an operation whose operator the tables lack.
    pub fn unknown_operator(&mut self, name: &str, site: Site) -> Built<()> {
        let message = format!("there is no TOSA operator `{name}`");
        let diagnostic = Diagnostic::structure(Check::UnknownOperator, name, site, message);
        self.reject_operation(diagnostic.help_if(crate::suggest::operator(self.tables, name)))
    }

    /// Notes that the present operation does something which the graph does not hold.
    pub fn note_loss(&mut self, what: &'static str) {
        self.graph.loss = self.graph.loss.or(Some((self.operation().site, what)));
    }

    /// Whether something is wrong with the present operation already.
    pub fn has_fault(&self) -> bool {
        matches!(self.subject, Subject::Open(_, first) if self.held[first..].iter().any(Diagnostic::is_error))
    }

    #[inline]
    fn release_findings(&mut self, site: Site) {
        if let Subject::Open(_, first) = self.subject
            && first < self.held.len()
        {
            for diagnostic in self.held.drain(first..) {
                self.graph.defects.push(Diagnostic { site: Some(site), ..diagnostic });
            }
        }
    }

    #[inline]
    fn mark_constant_results(&mut self, node: &Node) {
        for (output, link) in node.operator.outputs.iter().zip(node.results.range()) {
            let constant = match output.constness {
                Constness::Folded => {
                    let folded = Constant::Folded(self.graph.fold_count);
                    self.graph.fold_count += 1;
                    ConstantId::push(&mut self.graph, folded)
                }
                Constness::Attribute(attribute) => match self.attributes_of(node)[attribute] {
                    Attribute::Tensor(value) => value.constant,
                    _ => ConstantId::OPAQUE,
                },
                _ => continue,
            };
            self.make_constant(self.graph.links[link], constant);
        }
    }
}

/// Other links have come after `run`, which is about to grow.
#[cold]
fn move_to_end(links: &mut Vec<ValueId>, run: Run) {
    links.extend_from_within(run.range());
}
