//! A compiled expression: its names are resolved, and its conversions are written out.

use super::{Each, Function, OfList, OfTensor, Relation, TypeId};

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

    /// Whether it visits every item of the list that is its first part.
    pub fn walks_list(&self) -> bool {
        use OfList::{
            AllEqual, BroadcastsWith, Common, Greatest, Is, IsPermutation, Least, Product, Sum,
        };
        match self {
            Self::Each(each, ..) => *each != Each::Map,
            Self::Call(Function::List(function), ..) => matches!(
                function,
                AllEqual
                    | BroadcastsWith
                    | Common
                    | Greatest
                    | Is
                    | IsPermutation
                    | Least
                    | Product
                    | Sum
            ),
            _ => false,
        }
    }

    /// Whether it, or a part of it, asks about another operation.
    pub fn asks_neighbours(&self) -> bool {
        matches!(self, Self::Neighbours(..) | Self::Call(Function::Tensor(OfTensor::Uses), ..))
            || self.parts().into_iter().any(Self::asks_neighbours)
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

    /// Visits each use of a symbol of the plan. The parameters of its closures are none.
    pub fn for_each_local<'a>(&'a self, visit: &mut dyn FnMut(&'a str)) {
        match self {
            Self::Local(local) | Self::Of(local, _) => visit(&local.name),
            Self::Each(_, first, parameter, body)
            | Self::Neighbours(_, first, _, parameter, body) => {
                first.for_each_local(visit);
                body.for_each_local(&mut |name| {
                    if name != parameter.name {
                        visit(name);
                    }
                });
            }
            _ => self.parts().into_iter().for_each(|part| part.for_each_local(visit)),
        }
    }
}
