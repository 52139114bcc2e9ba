//! One operator's entry in the tables.

use core::panic::RefUnwindSafe;

use super::{
    EnumInfo, Features, Legacy, Pattern, Remedy, Restriction, Rewriting, Row, RowIndex, RuleInfo,
    Tuple, TypeId, VersionId,
};
use crate::rules::{Facts, Num, Reporter};

/// A plan that was compiled to a function, or one that is evaluated.
pub type Rules = &'static (dyn Fn(&Facts<'_>, &mut Reporter<'_>) + Sync + RefUnwindSafe);

pub struct Operator {
    pub name: &'static str,
    /// Its earlier names.
    pub formerly: &'static [&'static str],
    /// It has left the specification. The first of `legacy` says why, and has its rows.
    pub is_withdrawn: bool,
    pub summary: &'static str,
    pub since: VersionId,
    pub inputs: &'static [Argument],
    pub attributes: &'static [Attribute],
    pub outputs: &'static [Argument],
    /// The columns of the rows, then the variables that only rules constrain.
    pub variables: &'static [&'static str],
    pub column_count: usize,
    /// The columns that follow from another, such as the type of a zero point.
    pub derived_columns: &'static [usize],
    /// Names of the numbers that rows carry beside their types.
    pub size_columns: &'static [&'static str],
    /// Sorted by tuple.
    pub rows: &'static [Row],
    pub index: RowIndex,
    pub legacy: &'static [Legacy],
    pub remedies: &'static [Remedy],
    pub effect: Option<Effect>,
    pub rewriting: &'static Rewriting,
    /// The rules, then the limits.
    pub rule_list: &'static [RuleInfo],
    pub restrictions: &'static [Restriction],
    /// The compiled shape equations, limits and rules.
    pub rules: Rules,
}

impl Operator {
    /// Its name, then its earlier ones.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        [self.name].into_iter().chain(self.formerly.iter().copied())
    }

    pub fn columns(&self) -> &'static [&'static str] {
        &self.variables[..self.column_count]
    }

    #[inline]
    pub fn rows_of(&self, tuple: Tuple) -> &'static [Row] {
        let rows = self.index.find(self.rows, tuple);
        if rows.first().is_some_and(|row| row.tuple == tuple) { rows } else { &[] }
    }

    /// The rows of `types`, which may leave out the derived columns: those follow from the rest.
    #[inline]
    pub fn rows_of_types(&self, types: impl Iterator<Item = TypeId>) -> &'static [Row] {
        Tuple::collect(types).map_or(&[], |tuple| self.index.find(self.rows, tuple))
    }

    #[inline]
    pub fn rows_matching(
        &self,
        pattern: Pattern,
    ) -> impl Iterator<Item = &'static Row> + Clone + use<> {
        let candidates = if pattern.is_exact() { self.rows_of(pattern.tuple) } else { self.rows };
        candidates.iter().filter(move |row| pattern.matches(row.tuple))
    }

    /// The rows of the types that `bound` gives. A column that it leaves open matches any row, except
    /// an input's scale, whose absence has rows of its own.
    pub fn pattern(&self, bound: impl Fn(usize) -> Option<TypeId>) -> Pattern {
        let is_scale =
            |column: usize| self.inputs.iter().any(|input| input.arity == Arity::WithScale(column));
        (0..self.column_count).fold(Pattern::exact(Tuple::EMPTY), |mut pattern, column| {
            match bound(column) {
                Some(ty) => pattern.tuple = pattern.tuple.with(column, ty),
                None if is_scale(column) => {}
                None => pattern = pattern.with_wild(column),
            }
            pattern
        })
    }

    /// Every profile and extension that some row names.
    pub fn named_features(&self) -> Features {
        self.rows.iter().flat_map(|row| row.any_of).copied().collect()
    }

    pub fn attribute_index(&self, name: &[u8]) -> Option<usize> {
        // Names are so short that a loop is quicker than a call.
        let is_it =
            |own: &str| own.len() == name.len() && own.bytes().zip(name).all(|(a, b)| a == *b);
        self.attributes.iter().position(|it| is_it(it.name) || it.alias.is_some_and(is_it))
    }

    /// Whether all that it does is to give the tensor that its first attribute holds.
    pub fn is_tensor_constant(&self) -> bool {
        self.gives_only(Constness::Attribute(0))
    }

    /// The same for a shape.
    pub fn is_shape_constant(&self) -> bool {
        self.gives_only(Constness::Folded)
    }

    fn gives_only(&self, constness: Constness) -> bool {
        matches!((self.inputs, self.attributes, self.outputs), ([], [_], [it]) if it.constness == constness)
    }

    #[inline]
    pub fn has_graphs(&self) -> bool {
        self.attributes.iter().any(|attribute| matches!(attribute.kind, AttributeKind::Graph(_)))
    }

    /// The attributes that are graphs, with their indices, in the order of the regions.
    pub fn graphs(&self) -> impl Iterator<Item = (usize, &'static GraphInfo)> + use<> {
        self.attributes.iter().enumerate().filter_map(|(index, attribute)| match &attribute.kind {
            AttributeKind::Graph(graph) => Some((index, graph)),
            _ => None,
        })
    }
}

/// What an operator does to a variable. The fields are indices of its attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Declares { name: usize, shape: usize, ty: usize, initial: usize },
    Reads { name: usize },
    Writes { name: usize },
}

impl Effect {
    /// `check` holds an operator with an effect to these positions.
    pub const DECLARES: Self = Self::Declares { name: 0, shape: 1, ty: 2, initial: 3 };
    pub const READS: Self = Self::Reads { name: 0 };
    pub const WRITES: Self = Self::Writes { name: 0 };

    /// The attribute that names the variable.
    pub fn name(self) -> usize {
        let (Self::Declares { name, .. } | Self::Reads { name } | Self::Writes { name }) = self;
        name
    }
}

/// An input or an output.
pub struct Argument {
    pub name: &'static str,
    pub ty: ArgumentType,
    pub rank: Rank,
    pub arity: Arity,
    pub constness: Constness,
    /// Only the last inputs of an operator without a list are.
    pub is_optional: bool,
    /// The one element that rules see when it is left out.
    pub default: Option<Num>,
    /// Before this version it must be left out.
    pub since: VersionId,
    /// What to do when it has the wrong shape.
    pub help: Option<&'static str>,
}

pub const fn argument(name: &'static str, ty: ArgumentType, rank: Rank) -> Argument {
    Argument {
        name,
        ty,
        rank,
        arity: Arity::One,
        constness: Constness::Free,
        is_optional: false,
        default: None,
        since: VersionId::FIRST,
        help: None,
    }
}

impl Argument {
    pub const fn arity(self, arity: Arity) -> Self {
        Self { arity, ..self }
    }

    pub const fn constness(self, constness: Constness) -> Self {
        Self { constness, ..self }
    }

    pub const fn optional(self, default: Option<Num>) -> Self {
        Self { is_optional: true, default, ..self }
    }

    pub const fn since(self, since: VersionId) -> Self {
        Self { since, ..self }
    }

    pub const fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    /// The type of the argument's `item`-th value.
    #[inline]
    pub fn type_of_item(&self, item: usize) -> ArgumentType {
        match self.arity {
            Arity::WithScale(variable) if item > 0 => ArgumentType::Variable(variable),
            _ => self.ty,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ArgumentType {
    /// An index into the operator's `variables`.
    Variable(usize),
    Fixed(TypeId),
    /// A shape value, not a tensor.
    Shape,
    /// A tensor of any element type that TOSA has.
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Rank {
    Exactly(usize),
    Between(usize, usize),
    /// From `min` up to the level's `MAX_RANK` less `below_max`.
    UpToLevel {
        min: usize,
        below_max: i64,
    },
    Any,
}

impl Rank {
    pub const fn up_to_level(min: usize, below_max: i64) -> Self {
        Self::UpToLevel { min, below_max }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    One,
    List,
    /// A tensor, then perhaps its scales, whose type is this variable.
    WithScale(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Constness {
    Free,
    /// An input that must be a compile-time constant.
    Required,
    /// The same, unless the target has these features.
    RequiredUnless(Features),
    /// An output that is the value of this attribute.
    Attribute(usize),
    /// An output whose value the rules compute.
    Folded,
}

impl Constness {
    /// Whether an input may have to be a constant.
    #[inline]
    pub fn is_demand(&self) -> bool {
        matches!(self, Self::Required | Self::RequiredUnless(_))
    }
}

pub struct Attribute {
    pub name: &'static str,
    /// Another name that MLIR gives it.
    pub alias: Option<&'static str>,
    pub kind: AttributeKind,
    pub presence: Presence,
    pub since: VersionId,
}

pub const fn attribute(name: &'static str, kind: AttributeKind) -> Attribute {
    Attribute { name, alias: None, kind, presence: Presence::Required, since: VersionId::FIRST }
}

impl Attribute {
    pub const fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub const fn presence(self, presence: Presence) -> Self {
        Self { presence, ..self }
    }

    pub const fn since(self, since: VersionId) -> Self {
        Self { since, ..self }
    }
}

#[repr(u8)]
pub enum AttributeKind {
    Bool,
    Text,
    Number(ArgumentType),
    Tensor(ArgumentType, Rank),
    Enum(&'static EnumInfo),
    /// An element type, which binds this variable.
    Type(&'static EnumInfo, usize),
    Graph(GraphInfo),
}

/// How a nested graph is wired to its operator.
#[derive(Clone, Copy)]
pub struct GraphInfo {
    /// The index of the input list that it receives.
    pub takes: usize,
    /// The index of the output list that it produces, if it does.
    pub gives: Option<usize>,
    /// Whether its outputs are fed back as its inputs.
    pub repeats: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    DefaultBool(bool),
    DefaultInt(i64),
    DefaultName(&'static str),
}
