//! Opening and closing what holds operations.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::Arc;

use tosa_tables::validate::{Check, Side};

use super::{Builder, Built, Subject};
use crate::graph::{Attribute, DeclaredTarget, Run, Scope, ScopeId, ScopeKind, TextId, ValueId};
use crate::limits;
use crate::report::diagnostic::Site;

/// What was so before a scope was opened.
pub(super) struct Enclosing {
    subject: Subject,
    operations: usize,
    targets: usize,
}

impl Scope {
    pub(super) fn root() -> Self {
        let (root, none) = (ScopeId::ROOT, Run::default());
        Self {
            kind: ScopeKind::Module,
            site: Site::default(),
            name: None,
            inputs: none,
            outputs: none,
            nesting: 0,
            module: root,
            target: None,
            parent: root,
            graph: root,
            nodes: none,
            is_host: false,
            is_spirv: false,
        }
    }
}

impl<'a> Builder<'a> {
    pub fn open_scope(&mut self, kind: ScopeKind, site: Site) -> Built<()> {
        let (subject, operations) = (self.subject, self.operator_count());
        self.set_subject("", site);
        if self.enclosing.len() + 1 == limits::NESTING {
            return Err(self.exceeded("the nesting of regions", limits::NESTING));
        }
        self.enclosing.push(Enclosing { subject, operations, targets: self.graph.targets.len() });
        let (id, outer) = (ScopeId(self.graph.scopes.len() as u32), &self[self.scope]);
        let scope = Scope {
            kind,
            site,
            parent: self.scope,
            nesting: outer.nesting + u32::from(kind == ScopeKind::Nested),
            module: if kind == ScopeKind::Module { id } else { outer.module },
            graph: if kind == ScopeKind::Nested { id } else { outer.graph },
            ..Scope::root()
        };
        self.scope = ScopeId::push(&mut self.graph, scope);
        Ok(())
    }

    /// The id is that of a nested graph, for [`set_graph`](Self::set_graph). Any other scope that
    /// holds no TOSA operation is forgotten, with its target.
    pub fn close_scope(&mut self) -> ScopeId {
        let (id, scope) = (self.scope, self[self.scope]);
        let Some(Enclosing { subject, operations, targets }) = self.enclosing.pop() else {
            return id;
        };
        (self.subject, self.scope) = (subject, scope.parent);
        self.present_scope().is_host |= scope.is_host;
        let is_needless = match scope.kind {
            ScopeKind::Nested => false,
            // What a `.tosa` file calls a block is a graph even with no operator in it.
            ScopeKind::Function if self.graph.version.is_some() => false,
            _ => self.operator_count() == operations,
        };
        if is_needless {
            self.graph.targets.truncate(targets);
            self.graph.scopes[id.index()] = Scope { is_host: true, target: None, ..scope };
            // A user may still give shapes to the inputs of a function.
            if scope.inputs.len() == 0 && id.index() + 1 == self.graph.scopes.len() {
                self.graph.scopes.pop();
                self.graph.names.forget_ports(id);
                while self.wiring.unresolved_outputs.pop_if(|(_, scope, _)| *scope == id).is_some()
                {
                }
            }
        }
        id
    }

    pub fn scope(&self) -> &Scope {
        &self[self.scope]
    }

    fn present_scope(&mut self) -> &mut Scope {
        &mut self.graph.scopes[self.scope.index()]
    }

    /// Gives the present scope, a function, its name.
    pub fn name_function(&mut self, name: impl Into<Cow<'a, [u8]>>) -> TextId {
        let name = self.intern(name.into());
        *self.present_scope().name.insert(name)
    }

    /// Notes that an operation refers to the function `name`, which is then no entry point.
    pub fn note_call(&mut self, name: impl Into<Cow<'a, [u8]>>) {
        let name = self.intern(name.into());
        self.graph.called.insert(name);
    }

    /// Whether `graph` was opened in the present scope.
    pub fn is_inside(&self, graph: ScopeId) -> bool {
        graph != ScopeId::ROOT && self[graph].parent == self.scope
    }

    /// Makes a closed scope the present operation's `position`-th graph.
    pub fn set_graph(&mut self, position: usize, graph: ScopeId) {
        let operator = self.operation().operator;
        match operator.graphs().nth(position) {
            Some((slot, _)) => self.set_attribute(slot, Attribute::Graph(graph)),
            None => {
                let count = operator.graphs().count();
                self.report_structure(
                    "regions",
                    format!("it has a region too many; it takes {count}"),
                );
            }
        }
    }

    /// Adds the scope's next input, which comes from [`define`](Self::define) or
    /// [`fresh`](Self::fresh). `name` is what a user would call it, or empty.
    pub fn input(&mut self, value: ValueId, name: impl Into<Cow<'a, [u8]>>) {
        let name = name.into();
        self.present_scope().inputs = self.extend(self.scope().inputs, value);
        if self.scope().kind == ScopeKind::Function && !name.is_empty() {
            self.graph.input_names.insert(value, name);
        }
    }

    /// Says that the file stores data with this input.
    pub fn mark_input_data(&mut self, value: ValueId) {
        self.graph.inputs_with_data.insert(value);
    }

    /// Says what callers know an input or an output of the present scope by, if that is a function.
    pub fn name_port(&mut self, side: Side, position: usize, name: impl Into<Cow<'a, [u8]>>) {
        if self.scope().kind == ScopeKind::Function {
            self.graph.names.set_port(self.scope, side, position, name.into());
        }
    }

    #[inline]
    pub fn name_value(&mut self, value: ValueId, name: &'a [u8]) {
        self.graph.names.set_value(value, name);
    }

    /// Starts the scope's outputs afresh. A function may return in several places.
    pub fn begin_outputs(&mut self) {
        self.present_scope().outputs = Run::default();
    }

    /// Adds the scope's next output, which may be defined later. `name` is for messages.
    pub fn output(&mut self, value: ValueId, name: &dyn Display) {
        self.present_scope().outputs = self.extend(self.scope().outputs, value);
        if self.note_use(value, name) {
            self.wiring.unresolved_outputs.push((
                self.graph.links.len() - 1,
                self.scope,
                self.subject,
            ));
        }
    }

    /// The target that holds in the present scope, as `--target` would take it.
    pub fn declare_target(&mut self, text: Arc<str>, site: Site) {
        self.present_scope().target = Some(self.graph.targets.len() as u32);
        self.graph.targets.push(DeclaredTarget { text, site });
    }

    /// Says that the operations of the present scope are written in SPIR-V.
    pub fn mark_spirv(&mut self) {
        self.present_scope().is_spirv = true;
    }

    /// Counts an operation of another dialect, and makes it the subject of findings.
    pub fn foreign_operation(&mut self, name: &[u8], site: Site) {
        const MOST_NAMES: usize = 1000;
        let name = &*String::from_utf8_lossy(&name[..name.len().min(120)]);
        self.set_subject("", site);
        self.present_scope().is_host = true;
        let counts = &mut self.graph.foreign;
        if let Some((count, _)) = counts.get_mut(name) {
            *count += 1;
        } else {
            let name = if counts.len() < MOST_NAMES { name } else { "(others)" };
            counts.entry(name.to_owned()).or_insert((0, site)).0 += 1;
        }
    }

    pub(super) fn inherit_targets(&mut self) {
        let scopes = &mut self.graph.scopes;
        for index in 0..scopes.len() {
            scopes[index].target =
                scopes[index].target.or(scopes[scopes[index].parent.index()].target);
        }
    }

    pub(super) fn check_signatures(&mut self) {
        for index in 0..self.graph.scopes.len() {
            let scope = self.graph.scopes[index];
            for (side, values) in [("input", scope.inputs), ("output", scope.outputs)] {
                let is_shape = |value: &ValueId| self.view(*value).is_shape();
                if scope.is_graph()
                    && let Some(position) = self.linked(values).iter().position(is_shape)
                {
                    self.set_subject("", scope.site);
                    let message = format!(
                        "{side} {position} of this graph is a shape; a graph takes and gives only tensors"
                    );
                    self.report_structure(Check::GraphSignature, message);
                }
            }
        }
    }
}
