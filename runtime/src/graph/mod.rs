//! A model as every reader delivers it and every check sees it. It borrows from the file.

mod constant;
mod number;
mod view;

use std::ops::{Index, IndexMut, Range};

pub use constant::{Constant, Encoding, literals};
pub use number::Scalar;
use tosa_tables::raw::rules::Num;
use tosa_tables::raw::validate::Element;
use tosa_tables::raw::{Constness, Operator, Tables, TypeClass};
pub use view::Viewer;

use crate::draft::{Draft, Site};

pub struct Graph<'a> {
    pub tables: &'static Tables,
    /// The TOSA operations, each before those in its regions and after those that feed it.
    pub nodes: Vec<Node>,
    pub values: Vec<Value>,
    pub types: Vec<Type<'a>>,
    pub constants: Vec<Constant<'a>>,
    pub regions: Vec<Region>,
    /// What [`Run`]s of values, attributes and integers point into.
    pub links: Vec<ValueId>,
    pub attributes: Vec<Attribute<'a>>,
    pub integers: Vec<Num>,
    /// From which node on the operations belong to which module, in the order of the nodes.
    pub module_starts: Vec<(usize, usize)>,
    /// What the reader found wrong, short of being unable to go on.
    pub defects: Vec<Draft>,
    /// TOSA operations that have a defect and no node, such as those that are in no table.
    pub rejected_operations: usize,
    /// Whether -1 may stand for a size that is to be worked out.
    pub wildcards: bool,
}

macro_rules! id {
    ($id:ident, $field:ident, $item:ty, $add:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(u32);

        impl<'a> Index<$id> for Graph<'a> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl<'a> IndexMut<$id> for Graph<'a> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }

        impl<'a> Graph<'a> {
            pub fn $add(&mut self, item: $item) -> $id {
                self.$field.push(item);
                $id(self.$field.len() as u32 - 1)
            }
        }
    };
}
id!(ValueId, values, Value, add_value);
id!(TypeRef, types, Type<'a>, add_type);
id!(ConstantId, constants, Constant<'a>, add_constant);
id!(RegionId, regions, Region, add_region);

impl ValueId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The value that was added `count` after this one.
    pub fn plus(self, count: u32) -> Self {
        Self(self.0 + count)
    }
}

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

/// Neighbouring entries of one of the graph's pools.
#[derive(Clone, Copy, Debug, Default)]
pub struct Run {
    start: u32,
    end: u32,
}

impl Run {
    /// From `start` to the present end of `pool`.
    pub fn since<T>(start: usize, pool: &[T]) -> Self {
        Self { start: start as u32, end: pool.len() as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn len(self) -> usize {
        self.range().len()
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
    pub nesting: u32,
}

impl Node {
    pub fn attribute_slot(&self, index: usize) -> usize {
        self.first_attribute as usize + index
    }
}

#[derive(Clone, Copy)]
pub struct Value {
    pub ty: TypeRef,
    pub constant: ConstantId,
}

impl Value {
    pub const fn of(ty: TypeRef) -> Self {
        Self { ty, constant: ConstantId::NONE }
    }
}

#[derive(Clone, PartialEq)]
pub struct Type<'a> {
    pub element: Element<'a>,
    /// `None` if unranked.
    pub dims: Option<Box<[Num]>>,
    /// Whether its constants are written without a sign. It makes no other type.
    pub is_unsigned: bool,
}

#[derive(Clone, Copy)]
pub enum Attribute<'a> {
    Absent,
    Bool(bool),
    /// With the scalar type that the file gives it, or [`TypeRef::UNSTATED`].
    Number(Num, TypeRef),
    Integers(Run),
    Word(&'a str),
    Text(&'a [u8]),
    Type(TypeRef),
    Tensor(ValueId),
    Graph(RegionId),
    Other,
}

/// A graph that is an attribute of an operation.
#[derive(Clone, Copy)]
pub struct Region {
    pub inputs: Run,
    pub outputs: Run,
    pub nodes: Run,
}

impl<'a> Graph<'a> {
    pub fn new(tables: &'static Tables) -> Self {
        Self {
            tables,
            nodes: Vec::new(),
            values: Vec::new(),
            types: vec![Type {
                element: Element::Foreign("unknown"),
                dims: None,
                is_unsigned: false,
            }],
            constants: vec![Constant::opaque(), Constant::opaque()],
            regions: Vec::new(),
            links: Vec::new(),
            attributes: Vec::new(),
            integers: Vec::new(),
            module_starts: Vec::new(),
            defects: Vec::new(),
            rejected_operations: 0,
            wildcards: false,
        }
    }

    /// Adds a node with no operands or results, and every attribute absent. Returns its index.
    pub fn begin_node(&mut self, operator: &'static Operator, site: Site, nesting: usize) -> usize {
        let first_attribute = self.attributes.len() as u32;
        self.attributes
            .resize(self.attributes.len() + operator.attributes.len(), Attribute::Absent);
        let (operands, results) = (Run::default(), Run::default());
        self.nodes.push(Node {
            operator,
            site,
            operands,
            results,
            first_attribute,
            nesting: nesting as u32,
        });
        self.nodes.len() - 1
    }

    /// Gives the node that was begun last the attributes of the node `first`.
    pub fn share_attributes(&mut self, node: usize, first: usize) {
        self.attributes.truncate(self.nodes[node].attribute_slot(0));
        self.nodes[node].first_attribute = self.nodes[first].first_attribute;
    }

    pub fn set_attribute(&mut self, node: usize, index: usize, value: Attribute<'a>) {
        self.attributes[self.nodes[node].attribute_slot(index)] = value;
    }

    /// Gives the node its results, and marks those that are compile-time constants.
    pub fn finish_node(&mut self, index: usize, results: Run) {
        self.nodes[index].results = results;
        let node = self.nodes[index];
        for (output, link) in node.operator.outputs.iter().zip(results.range()) {
            let constant = match output.constness {
                Constness::Folded => self.add_constant(Constant::folded()),
                Constness::Attribute(attribute) => match self.attributes_of(&node)[attribute] {
                    Attribute::Tensor(value) => self[value].constant,
                    _ => ConstantId::OPAQUE,
                },
                _ => continue,
            };
            let result = self.links[link];
            self[result].constant = constant;
        }
    }

    pub fn link(&mut self, values: impl IntoIterator<Item = ValueId>) -> Run {
        let start = self.links.len();
        self.links.extend(values);
        Run::since(start, &self.links)
    }

    pub fn add_integers(&mut self, values: impl IntoIterator<Item = Num>) -> Attribute<'a> {
        let start = self.integers.len();
        self.integers.extend(values);
        Attribute::Integers(Run::since(start, &self.integers))
    }

    pub fn linked(&self, run: Run) -> &[ValueId] {
        &self.links[run.range()]
    }

    pub fn attributes_of(&self, node: &Node) -> &[Attribute<'a>] {
        &self.attributes
            [node.attribute_slot(0)..node.attribute_slot(node.operator.attributes.len())]
    }

    pub fn type_of(&self, value: ValueId) -> &Type<'a> {
        &self[self[value].ty]
    }

    /// The type of a shape value of `length` sizes.
    pub fn shape_type(&self, length: Num) -> Type<'a> {
        Type { element: self.shape_element(), dims: Some(Box::new([length])), is_unsigned: false }
    }

    pub fn shape_element(&self) -> Element<'a> {
        self.tables
            .find_type(|ty| ty.class == TypeClass::Shape)
            .map_or(Element::Foreign("shape"), Element::Known)
    }

    /// Each module has variables of its own.
    pub fn module_of(&self, node: usize) -> usize {
        let begun = self.module_starts.partition_point(|(first, _)| *first <= node);
        self.module_starts[..begun].last().map_or(0, |(_, module)| *module)
    }

    pub fn operator_count(&self) -> usize {
        self.nodes.len() + self.rejected_operations
    }

    /// The message for a graph that has outgrown one of the limits.
    pub fn excess(&self) -> Option<String> {
        use crate::limits::{ENTRIES, OPERATIONS, exceeded};
        if self.operator_count() > OPERATIONS {
            return Some(exceeded("the number of operations", OPERATIONS));
        }
        let entries =
            self.values.len().max(self.links.len()).max(self.integers.len()).max(self.types.len());
        (entries > ENTRIES).then(|| exceeded("the number of values", ENTRIES))
    }
}

impl Type<'_> {
    /// Whether both are the same type to TOSA.
    pub fn is_same(&self, other: &Self) -> bool {
        self.element == other.element && self.dims == other.dims
    }

    /// The number of elements, if it is known and fits.
    pub fn count(&self) -> Option<usize> {
        self.dims
            .as_ref()?
            .iter()
            .try_fold(1usize, |count, size| count.checked_mul(size.int()?.try_into().ok()?))
    }
}
