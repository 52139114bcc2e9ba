//! What a writer has to write, in order: the variables, then the steps of each function and nested
//! graph.
//!
//! A graph may have values that no TOSA operation defines. A constant of another dialect or of
//! SPIR-V becomes a step of its own, and a value that only retypes another gives way to that one.
//! Any other is refused here, before anything is written.

use hashbrown::HashMap;
use tosa_tables::rules::Num;
use tosa_tables::tables::{Effect, Operator};

use super::{Written, refusal};
use crate::graph::{
    Attribute, ConstantId, Graph, Node, NodeId, Run, ScopeId, ScopeKind, TextId, Type, ValueId,
};
use crate::read::mlir::dialects::Role;
use crate::report::diagnostic::Site;

pub struct Outline<'g> {
    graph: &'g Graph<'g>,
    /// The operations that declare a variable, wherever they stand.
    pub variables: Vec<NodeId>,
    declarations: HashMap<TextId, NodeId>,
    /// The function `main`, or else the first, leads.
    pub functions: Vec<ScopeId>,
    steps: HashMap<ScopeId, Vec<Step>>,
    /// For each value, the one that is written in its place. That is mostly itself.
    sources: Vec<Option<ValueId>>,
    /// For each value, the graph in which it was last made available. SPIR-V's graphs share constants.
    homes: Vec<ScopeId>,
    casts: HashMap<ValueId, ValueId>,
}

#[derive(Clone, Copy)]
pub enum Step {
    Node(NodeId),
    /// The operator that gives a value which is constant without one, and the site of a use.
    Constant(&'static Operator, ValueId, Site),
}

pub const MAIN: &[u8] = b"main";
const KEEP_TEXT: &str = "write MLIR text from MLIR text, which keeps what is not TOSA";

impl<'g> Outline<'g> {
    pub fn of(graph: &'g Graph<'g>) -> Written<Self> {
        refuse_other_dialects(graph)?;
        if let Some((site, what)) = graph.loss {
            return Err(refusal(site, format!("{what}, which cannot be written"), None));
        }
        let mut outline = Self {
            graph,
            variables: Vec::new(),
            declarations: HashMap::new(),
            functions: Vec::new(),
            steps: HashMap::new(),
            sources: vec![None; graph.values().len()],
            homes: vec![ScopeId::ROOT; graph.values().len()],
            casts: graph.casts().iter().map(|cast| (cast.to, cast.from)).collect(),
        };
        let mut bodies = outline.bodies()?;
        // MLIR may only declare a function. Any block of a `.tosa` file is a graph.
        let is_block = graph.version().is_some();
        let functions = graph.scope_ids().filter(|id| {
            graph[*id].kind == ScopeKind::Function
                && (bodies.contains_key(id) || graph[*id].outputs.len() > 0 || is_block)
        });
        outline.functions = functions.collect();
        outline.functions.sort_by_key(|id| graph[*id].name.is_none_or(|it| *graph[it] != *MAIN));
        let mut modules = outline.functions.iter().map(|id| &graph[*id]);
        if let Some(first) = modules.next()
            && let Some(other) = modules.find(|other| other.module != first.module)
        {
            let message = "this function is in a second module, and only one can be written";
            return Err(refusal(other.site, message, Some(KEEP_TEXT)));
        }
        for function in outline.functions.clone() {
            outline.add_graph(function, &mut bodies)?;
        }
        Ok(outline)
    }

    pub fn steps(&self, scope: ScopeId) -> &[Step] {
        &self.steps[&scope]
    }

    /// The values that are written for these operands or outputs.
    pub fn sources(&self, uses: Run) -> impl ExactSizeIterator<Item = ValueId> + Clone {
        self.graph.linked(uses).iter().map(|value| self.source(*value))
    }

    pub fn source(&self, value: ValueId) -> ValueId {
        self.sources[value.index()].unwrap_or(value)
    }

    /// The declaration of the variable that `access` reads or writes.
    pub fn declaration(&self, access: &Node) -> Written<&'g Node> {
        let id = variable_name(self.graph, access).and_then(|name| self.declarations.get(&name));
        let undeclared = || refusal(access.site, "this variable is not declared", None);
        id.map(|id| &self.graph[*id]).ok_or_else(undeclared)
    }

    /// Sorts the schedule by scope, and takes the variables out of it.
    fn bodies(&mut self) -> Written<HashMap<ScopeId, Vec<NodeId>>> {
        let (graph, mut bodies) = (self.graph, HashMap::<_, Vec<_>>::new());
        for &id in graph.schedule() {
            let node = &graph[id];
            match (node.operator.effect, graph[node.scope].kind) {
                (Some(Effect::Declares { .. }), _) => {
                    self.declarations.extend(variable_name(graph, node).map(|name| (name, id)));
                    self.variables.push(id);
                }
                (_, ScopeKind::Function | ScopeKind::Nested) => {
                    bodies.entry(node.scope).or_default().push(id);
                }
                _ => {
                    let message = "this operation is in no function, so its graph has no outputs";
                    return Err(refusal(node.site, message, Some(KEEP_TEXT)));
                }
            }
        }
        Ok(bodies)
    }

    fn add_graph(&mut self, scope: ScopeId, bodies: &mut HashMap<ScopeId, Vec<NodeId>>) -> Written {
        let (graph, mut steps) = (self.graph, Vec::new());
        self.define(graph[scope].inputs, scope);
        for id in bodies.remove(&scope).unwrap_or_default() {
            let node = &graph[id];
            for &operand in graph.linked(node.operands) {
                let source = self.resolve(operand, (scope, node.site), &mut steps)?;
                if source != operand && !refines(graph.type_of(source), graph.type_of(operand)) {
                    let message = "an operand is cast to another type, which TOSA cannot express";
                    return Err(refusal(node.site, message, Some(KEEP_TEXT)));
                }
            }
            for nested in nested_graphs(graph, node) {
                // Several operations of a `.tosa` file may run one graph.
                if !self.steps.contains_key(&nested) {
                    self.add_graph(nested, bodies)?;
                }
            }
            self.define(node.results, scope);
            steps.push(Step::Node(id));
        }
        for &output in graph.linked(graph[scope].outputs) {
            self.resolve(output, (scope, graph[scope].site), &mut steps)?;
        }
        self.steps.insert(scope, steps);
        Ok(())
    }

    fn define(&mut self, values: Run, scope: ScopeId) {
        self.graph.linked(values).iter().for_each(|value| self.set_source(*value, *value, scope));
    }

    fn set_source(&mut self, value: ValueId, source: ValueId, scope: ScopeId) {
        (self.sources[value.index()], self.homes[value.index()]) = (Some(source), scope);
    }

    /// Finds what is written for a use of `value`, and adds the step for it if it needs one.
    fn resolve(
        &mut self,
        value: ValueId,
        (scope, site): (ScopeId, Site),
        steps: &mut Vec<Step>,
    ) -> Written<ValueId> {
        let (mut source, mut passed) = (value, Vec::new());
        while self.homes[source.index()] != scope {
            passed.push(source);
            if let Some(operator) = constant_operator(self.graph, source) {
                steps.push(Step::Constant(operator, source, site));
                self.set_source(source, source, scope);
                break;
            }
            // Casts may form a cycle.
            let from = self.casts.get(&source).filter(|_| passed.len() <= self.casts.len());
            let message = "this uses a value that no TOSA operation of its graph defines";
            source = *from.ok_or_else(|| refusal(site, message, Some(KEEP_TEXT)))?;
        }
        let source = self.source(source);
        passed.into_iter().for_each(|value| self.set_source(value, source, scope));
        Ok(source)
    }
}

pub fn nested_graphs(graph: &Graph<'_>, node: &Node) -> impl Iterator<Item = ScopeId> {
    graph.attributes_of(node).iter().filter_map(|attribute| match attribute {
        Attribute::Graph(nested) => Some(*nested),
        _ => None,
    })
}

fn variable_name(graph: &Graph<'_>, node: &Node) -> Option<TextId> {
    match graph.attributes_of(node)[node.operator.effect?.name()] {
        Attribute::Text(name) => Some(name),
        _ => None,
    }
}

/// The operator that would give `value`, if that is a constant.
fn constant_operator(graph: &Graph<'_>, value: ValueId) -> Option<&'static Operator> {
    let is_shape = graph.view(value).is_shape();
    let gives_it = |operator: &&Operator| match is_shape {
        true => operator.is_shape_constant(),
        false => operator.is_tensor_constant(),
    };
    let operators = graph.tables.operators.iter().copied();
    (graph[value].constant != ConstantId::NONE).then(|| { operators }.find(gives_it))?
}

/// Whether `ty` says all that `other` does.
fn refines(ty: &Type<'_>, other: &Type<'_>) -> bool {
    let agrees = |(size, other): (&Num, &Num)| size == other || *other == Num::Unknown;
    ty.element == other.element
        && match (&ty.dims, &other.dims) {
            (Some(dims), Some(others)) => {
                dims.len() == others.len() && dims.iter().zip(others).all(agrees)
            }
            (_, others) => others.is_none(),
        }
}

/// What only holds or retypes a graph's values is not written, and is no loss.
fn refuse_other_dialects(graph: &Graph<'_>) -> Written {
    let dialect = |name: &str| name.split('.').next().map(str::to_owned);
    let spirv = graph.tables.spirv.as_ref().and_then(|format| dialect(format.graph));
    let lost = graph.foreign().iter().filter(|(name, _)| {
        let role = Role::of(graph.tables, name.as_bytes());
        !matches!(role, Role::Module | Role::Constant | Role::Cast) && dialect(name) != spirv
    });
    match lost.min_by_key(|(_, (_, site))| *site) {
        None => Ok(()),
        Some((name, (_, site))) => {
            let message = format!("`{name}` is no TOSA operation, so it cannot be written");
            Err(refusal(*site, message, Some(KEEP_TEXT)))
        }
    }
}
