//! A model as every check sees it, whatever its format. It borrows from the file.
//!
//! Only a [`Builder`] writes to a graph, and what a check computes is kept apart from it.

mod builder;
mod constant;
mod contents;
mod names;
mod neighbours;
mod number;
mod reduce;
mod scope;
mod types;
mod uses;
mod view;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::{Index, Range};
use std::sync::OnceLock;

pub use builder::{Builder, Built, Data, PendingConstant};
pub use constant::{Constant, little_endian};
pub use contents::Contents;
use hashbrown::{HashMap, HashSet};
pub use number::{Literal, Scalar};
pub use scope::{DeclaredTarget, Scope, ScopeKind};
use tosa_tables::rules::Num;
use tosa_tables::tables::{Operator, Tables, VersionId};
pub use types::{Sign, Type};
pub use view::{Folds, Viewer};

use crate::report::diagnostic::{Diagnostics, Site};

#[derive(Clone)]
pub struct Graph<'a> {
    pub tables: &'static Tables,
    /// The TOSA operations, in the order in which they were begun.
    nodes: Vec<Node>,
    /// Each node after those that feed it, with the nodes of each nested graph side by side.
    schedule: Vec<NodeId>,
    values: Vec<Value>,
    types: Vec<Type<'a>>,
    constants: Vec<Constant<'a>>,
    scopes: Vec<Scope>,
    texts: Vec<Cow<'a, [u8]>>,
    /// What [`Run`]s of values, attributes and integers point into.
    links: Vec<ValueId>,
    attributes: Vec<Attribute<'a>>,
    integers: Vec<Num>,
    casts: Vec<Cast>,
    input_names: HashMap<ValueId, Cow<'a, [u8]>>,
    inputs_with_data: HashSet<ValueId>,
    names: names::Names<'a>,
    /// The first thing that the file does and the graph does not hold, which a writer would drop.
    pub loss: Option<(Site, &'static str)>,
    /// The names of the functions that some operation refers to.
    called: HashSet<TextId>,
    targets: Vec<DeclaredTarget>,
    foreign: BTreeMap<String, (usize, Site)>,
    defects: Diagnostics,
    /// TOSA operations that have a defect and no node, such as those that are in no table.
    rejected_operations: usize,
    /// How many results are shapes that the rules compute.
    fold_count: u32,
    wildcards: bool,
    has_unsigned_type: bool,
    version: Option<VersionId>,
    uses: OnceLock<uses::Uses>,
}

macro_rules! id {
    ($id:ident, $field:ident, $item:ty) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(u32);

        impl $id {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }

            #[inline]
            fn push<'a>(graph: &mut Graph<'a>, item: $item) -> Self {
                graph.$field.push(item);
                Self(graph.$field.len() as u32 - 1)
            }
        }

        impl<'a> Index<$id> for Graph<'a> {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    };
}
id!(NodeId, nodes, Node);
id!(ValueId, values, Value);
id!(TypeRef, types, Type<'a>);
id!(ConstantId, constants, Constant<'a>);
id!(ScopeId, scopes, Scope);
// Equal texts have one id, so names compare in constant time however long they are.
id!(TextId, texts, Cow<'a, [u8]>);

impl TypeRef {
    /// The type of a value of which the file has said nothing so far.
    pub const UNSTATED: Self = Self(0);
}

impl ConstantId {
    /// A value that is not a compile-time constant.
    pub const NONE: Self = Self(0);
    /// A constant whose data is not at hand.
    pub const OPAQUE: Self = Self(1);
}

impl ValueId {
    /// The inverse of [`index`](Self::index).
    pub fn at(index: usize) -> Self {
        Self(index as u32)
    }
}

impl ScopeId {
    /// The whole file.
    pub const ROOT: Self = Self(0);
}

/// Neighbouring entries of one of the graph's pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    start: u32,
    end: u32,
}

impl Run {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    pub operator: &'static Operator,
    pub site: Site,
    pub operands: Run,
    pub results: Run,
    /// Where its attributes start; it has one entry for each of its operator's.
    first_attribute: u32,
    pub scope: ScopeId,
    /// It is not in the file as it stands, but made in the place of what is at its site.
    pub is_derived: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Value {
    pub ty: TypeRef,
    pub constant: ConstantId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Attribute<'a> {
    Absent,
    Bool(bool),
    /// With the scalar type that the file gives it, or [`TypeRef::UNSTATED`].
    Number(Num, TypeRef),
    Integers(Run),
    Word(&'a str),
    Text(TextId),
    Type(TypeRef),
    Tensor(Value),
    Graph(ScopeId),
    /// Something that no attribute of TOSA can be.
    Other,
}

/// One tensor under two types, as `tensor.cast` makes it.
#[derive(Clone, Copy)]
pub struct Cast {
    pub from: ValueId,
    pub to: ValueId,
    pub site: Site,
}

impl<'a> Graph<'a> {
    /// In the order of the file.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> + ExactSizeIterator {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index as u32), node))
    }

    /// Every node, each after those that feed it.
    pub fn schedule(&self) -> &[NodeId] {
        &self.schedule
    }

    /// The part of the schedule that is in a nested graph, or for the root, that is in none.
    pub fn schedule_of(&self, graph: ScopeId) -> &[NodeId] {
        &self.schedule[self[graph].nodes.range()]
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub fn value_ids(&self) -> impl Iterator<Item = ValueId> + use<> {
        (0..self.values.len() as u32).map(ValueId)
    }

    /// Whether it is a compile-time constant, whose data may or may not be at hand.
    pub fn is_constant(&self, value: ValueId) -> bool {
        self[value].constant != ConstantId::NONE
    }

    /// Each after the one around it.
    pub fn scopes(&self) -> &[Scope] {
        &self.scopes
    }

    pub fn scope_ids(&self) -> impl Iterator<Item = ScopeId> + use<> {
        (0..self.scopes.len() as u32).map(ScopeId)
    }

    /// The functions that nothing calls.
    pub fn entry_points(&self) -> impl Iterator<Item = &Scope> {
        self.scopes.iter().filter(|it| it.kind == ScopeKind::Function && !self.is_called(it.name))
    }

    pub fn is_called(&self, function: Option<TextId>) -> bool {
        function.is_some_and(|name| self.called.contains(&name))
    }

    pub fn casts(&self) -> &[Cast] {
        &self.casts
    }

    #[inline]
    pub fn linked(&self, run: Run) -> &[ValueId] {
        &self.links[run.range()]
    }

    /// The value of one use, by its place in the range of a [`Run`].
    pub fn link(&self, link: usize) -> ValueId {
        self.links[link]
    }

    #[inline]
    pub fn attributes_of(&self, node: &Node) -> &[Attribute<'a>] {
        &self.attributes[node.first_attribute as usize..][..node.operator.attributes.len()]
    }

    #[inline]
    pub fn integers(&self, run: Run) -> &[Num] {
        &self.integers[run.range()]
    }

    #[inline]
    pub fn type_of(&self, value: ValueId) -> &Type<'a> {
        &self[self[value].ty]
    }

    /// What the file calls an input of a function.
    pub fn input_name(&self, value: ValueId) -> Option<&[u8]> {
        self.input_names.get(&value).map(|name| &**name)
    }

    /// Whether the file stores data with this input of a graph. TOSA ignores such data, and a
    /// compiler may take it for a constant.
    pub fn input_has_data(&self, value: ValueId) -> bool {
        self.inputs_with_data.contains(&value)
    }

    /// The targets that the model states for its own operations.
    pub fn targets(&self) -> &[DeclaredTarget] {
        &self.targets
    }

    /// The version that the file is marked with.
    pub fn version(&self) -> Option<VersionId> {
        self.version
    }

    /// Whether -1 may stand for a size that is to be worked out.
    pub fn has_wildcards(&self) -> bool {
        self.wildcards
    }

    #[inline]
    pub fn has_unsigned_type(&self) -> bool {
        self.has_unsigned_type
    }

    /// Whether an operation of another dialect may read a value. Those that only retype one count too.
    pub fn has_foreign_operations(&self) -> bool {
        !self.foreign.is_empty()
            || self
                .scopes
                .iter()
                .any(|scope| scope.kind == ScopeKind::Function && !scope.is_graph())
    }

    /// The operations of other dialects by name: how many there are, and where the first is.
    pub fn foreign(&self) -> &BTreeMap<String, (usize, Site)> {
        &self.foreign
    }

    /// What is wrong on any target, short of making the model unreadable.
    pub fn defects(&self) -> &Diagnostics {
        &self.defects
    }

    pub fn operator_count(&self) -> usize {
        self.nodes.len() + self.rejected_operations
    }
}
