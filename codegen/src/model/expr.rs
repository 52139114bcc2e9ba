//! An expression of the rule language, with its names resolved and its conversions written out.

use super::TypeId;

#[derive(Clone)]
pub enum Expr {
    Int(i64),
    Truth(bool),
    Type(TypeId),
    Local(Local),
    Fact(Fact),
    /// A fact of the neighbour that a closure has as its parameter.
    Of(Local, Fact),
    Array(Vec<Expr>),
    Not(Box<Expr>),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    /// The right side is evaluated only if needed.
    Logic(Logic, Box<Expr>, Box<Expr>),
    /// The condition, then both branches.
    If(Branches, Box<[Expr; 3]>),
    /// Whether an enum has the value of this name.
    Is(Box<Expr>, String),
    /// A function, its first argument and the others.
    Call(Function, Box<Expr>, Vec<Expr>),
    /// A list or a tensor list, and a closure: its parameter and its body.
    Each(Each, Box<Expr>, Local, Box<Expr>),
    /// A tensor, the name of an operator, and a closure over an operation of it.
    Neighbours(Relation, Box<Expr>, String, Local, Box<Expr>),
}

/// A symbol of an operator, or the parameter of a closure.
#[derive(Clone)]
pub struct Local {
    /// No other name in scope has it. Slots count from 0.
    pub slot: usize,
    pub name: String,
}

/// Something that is known of an operation. Each is the method of `Facts` that has its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Input(usize),
    InputList(usize),
    Output(usize),
    OutputList(usize),
    /// This and the next four index the attributes.
    Flag(usize),
    Number(usize),
    Choice(usize),
    Tensor(usize),
    Graph(usize),
    /// A type variable.
    Variable(usize),
    /// A number that the operation's row carries.
    Size(usize),
    Limit(usize),
    Level,
    Nesting,
    Wildcards,
    Operands,
    Results,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branches {
    Numbers,
    Truths,
    Lists,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Each {
    All,
    Any,
    Count,
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Users,
    MadeBy,
}

/// By the sort of its first argument. Each is the method of that sort that has its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Number(OfNumber),
    Truth(OfTruth),
    List(OfList),
    Type(OfType),
    Enum(OfEnum),
    Tensor(OfTensor),
    Tensors(OfTensors),
    Graph(OfGraph),
}

macro_rules! functions {
    ($sort:ident, $family:ident: $($function:ident),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $family {
            $($function),*
        }

        impl From<$family> for Function {
            fn from(function: $family) -> Self {
                Self::$sort(function)
            }
        }
    };
}
functions!(Number, OfNumber:
    Is, Below, AtMost, Above, AtLeast, Or, Until, ExactDiv, CeilDiv, Least, Greatest, Abs, Repeat,
    Pow2, Log2Floor, Log2Ceil, IsPowerOfTwo, IsNan,
);
functions!(Truth, OfTruth: Is);
functions!(List, OfList:
    Is, Or, At, Slice, Skip, Length, Last, Sum, Product, Common, AllEqual, IsPermutation, With,
    Without, Concat, Broadcast, BroadcastsWith, Least, Greatest,
);
functions!(Type, OfType: Is, IsInteger, IsFloat, IsBlockScaled, Bits, Block);
functions!(Enum, OfEnum: Number);
functions!(Tensor, OfTensor:
    Value, Values, Shape, Rank, Dim, Size, Element, Least, Greatest, HasZero, HasRepeats, IsFinite,
    IsPresent, IsConstant, Uses, Sums, AbsSums, Minima, Maxima,
);
functions!(Tensors, OfTensors: At, Length, Join, SameTypes);
functions!(Graph, OfGraph: Inputs, Outputs);

impl Expr {
    pub fn call(
        self,
        function: impl Into<Function>,
        arguments: impl IntoIterator<Item = Self>,
    ) -> Self {
        Self::Call(function.into(), Box::new(self), arguments.into_iter().collect())
    }

    /// The expressions that it is made of.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Int(_)
            | Self::Truth(_)
            | Self::Type(_)
            | Self::Local(_)
            | Self::Fact(_)
            | Self::Of(..) => Vec::new(),
            Self::Array(items) => items.iter().collect(),
            Self::Not(inner) | Self::Is(inner, _) => vec![inner],
            Self::Arithmetic(_, left, right)
            | Self::Logic(_, left, right)
            | Self::Each(_, left, _, right)
            | Self::Neighbours(_, left, _, _, right) => vec![left, right],
            Self::If(_, parts) => parts.iter().collect(),
            Self::Call(_, first, others) => [&**first].into_iter().chain(others).collect(),
        }
    }

    /// How many functions it calls in a row or on their arguments.
    pub fn calls(&self) -> usize {
        match self {
            Self::Each(_, items, ..) => 1 + items.calls(),
            Self::Call(..) | Self::If(Branches::Lists, _) => {
                1 + self.parts().into_iter().map(Self::calls).sum::<usize>()
            }
            _ => 0,
        }
    }

    pub fn for_each_local<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        match self {
            Self::Local(local) => visit(&local.name),
            _ => self.parts().into_iter().for_each(|part| part.for_each_local(visit)),
        }
    }
}
