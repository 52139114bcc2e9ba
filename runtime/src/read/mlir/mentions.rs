//! Where the text speaks of each value. Only the commands that rewrite a model gather this.

use std::borrow::Cow;

use hashbrown::HashMap;

use crate::dense::DenseMap;
use crate::graph::{Run, TextId, TypeRef, ValueId};

/// Bytes of the text.
pub type Span = std::ops::Range<usize>;

#[derive(Default)]
pub struct Mentions<'a> {
    /// Every place that states the type of a value.
    pub types: Vec<(ValueId, Span)>,
    pub elements: HashMap<TypeRef, ElementText<'a>>,
    /// For each result and each input of a region: where an operation could be added that reads
    /// it, and the start of an operation whose indentation suits that one.
    pub defined_at: DenseMap<(usize, usize)>,
    /// Where each operand is named, by its index in the graph's links.
    pub operand_names: DenseMap<Span>,
    /// Where operations of other dialects name a value. Where they state its type is unknown.
    pub foreign_uses: Vec<(ValueId, Span)>,
    /// The operands that `(%inner = %outer)` hands to a region.
    pub assignments: Vec<Assignment>,
    /// By node.
    pub statements: DenseMap<Statement>,
    pub functions: Vec<Function>,
}

/// What follows the dimensions of a tensor type.
#[derive(Clone, Default)]
pub struct ElementText<'a> {
    pub name: Cow<'a, [u8]>,
    /// The encoding, with its comma.
    pub rest: &'a [u8],
    /// Whether it has a scale for each position along some axis.
    pub is_per_axis: bool,
    /// Where the alias of the whole tensor type ends, if it has one.
    pub alias_end: Option<usize>,
}

/// An operand and an input of a region, for which the text has only one type.
pub struct Assignment {
    /// The operand's index in the graph's links.
    pub link: usize,
    pub input: ValueId,
    pub type_span: Span,
}

/// The text of one TOSA operation.
#[derive(Clone)]
pub struct Statement {
    /// From the names of its results to the end of its location.
    pub span: Span,
    pub spelling: Spelling,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// `"tosa.argmax"(%0) <{axis = 2 : i32}>`
    Generic,
    /// LLVM 21 and 22: `tosa.argmax %0 {axis = 2 : i32}`
    Dictionary,
    /// LLVM 24: `tosa.argmax %0 axis(2)`
    Clauses,
    /// A custom form with no attribute to tell which.
    Either,
}

#[derive(Default)]
pub struct Function {
    pub name: Option<TextId>,
    pub result_types: Vec<Span>,
    /// Of each `return`: its operands, and where it states their types.
    pub returns: Vec<(Run, Vec<Span>)>,
}
