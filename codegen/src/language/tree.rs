//! The syntax tree of an expression.

use std::cmp::Ordering;
use std::fmt;

use crate::source::Span;

/// Nodes compare by their syntax alone.
#[derive(Clone)]
pub struct Node {
    pub syntax: Syntax,
    /// Within the expression's text.
    pub span: Span,
}

/// Parentheses and comments leave no trace in it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Syntax {
    Int(i64),
    Truth(bool),
    Name(String),
    Not(Box<Node>),
    Negative(Box<Node>),
    Binary(BinaryOp, Box<Node>, Box<Node>),
    /// `a..b`. As an index, it may lack either end.
    Range(Option<Box<Node>>, Option<Box<Node>>),
    Index(Box<Node>, Box<Node>),
    /// `next.shift`.
    Field(Box<Node>, String),
    Array(Vec<Node>),
    /// The condition, then both branches.
    If(Box<[Node; 3]>),
    Call(String, Vec<Node>),
    /// Its parameter hides any other name in its body.
    Closure(String, Box<Node>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

impl BinaryOp {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Or => "||",
            Self::And => "&&",
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::Below => "<",
            Self::AtMost => "<=",
            Self::Above => ">",
            Self::AtLeast => ">=",
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::Div => "/",
            Self::Rem => "%",
        }
    }
}

impl Node {
    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        Syntax::Binary(op, Box::new(left), Box::new(right)).into()
    }

    pub fn as_name(&self) -> Option<&str> {
        if let Syntax::Name(name) = &self.syntax { Some(name) } else { None }
    }

    pub fn children(&self) -> Vec<&Self> {
        match &self.syntax {
            Syntax::Int(_) | Syntax::Truth(_) | Syntax::Name(_) => Vec::new(),
            Syntax::Not(only)
            | Syntax::Negative(only)
            | Syntax::Field(only, _)
            | Syntax::Closure(_, only) => vec![only],
            Syntax::Binary(_, left, right) | Syntax::Index(left, right) => vec![left, right],
            Syntax::Range(start, end) => start.iter().chain(end).map(Box::as_ref).collect(),
            Syntax::Array(items) | Syntax::Call(_, items) => items.iter().collect(),
            Syntax::If(parts) => parts.iter().collect(),
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Self> {
        match &mut self.syntax {
            Syntax::Int(_) | Syntax::Truth(_) | Syntax::Name(_) => Vec::new(),
            Syntax::Not(only)
            | Syntax::Negative(only)
            | Syntax::Field(only, _)
            | Syntax::Closure(_, only) => vec![only],
            Syntax::Binary(_, left, right) | Syntax::Index(left, right) => vec![left, right],
            Syntax::Range(start, end) => start.iter_mut().chain(end).map(Box::as_mut).collect(),
            Syntax::Array(items) | Syntax::Call(_, items) => items.iter_mut().collect(),
            Syntax::If(parts) => parts.iter_mut().collect(),
        }
    }

    /// Whether `test` holds of this node or of one below it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }

    /// Each use of a name that no closure binds, from left to right.
    pub fn free_names(&self) -> Vec<&str> {
        let below = self.children().into_iter().flat_map(Self::free_names);
        match &self.syntax {
            Syntax::Name(name) => vec![name],
            Syntax::Closure(parameter, _) => below.filter(|name| name != parameter).collect(),
            _ => below.collect(),
        }
    }

    /// Renames each use of `from` that no closure binds.
    pub fn rename(&mut self, from: &str, to: &str) {
        match &mut self.syntax {
            Syntax::Name(name) if name == from => to.clone_into(name),
            Syntax::Closure(parameter, _) if parameter == from => {}
            _ => self.children_mut().into_iter().for_each(|child| child.rename(from, to)),
        }
    }

    /// One form for spellings that have the same value on every operation, be it unknown or
    /// undefined: closures' parameters are numbered, `>` becomes `<`, chains of `&&` or `||` group
    /// to the left, the two sides of `+` or `*` are sorted, and a literal goes to the right of `==`.
    /// A sum is not regrouped, which could move an overflow, and the sides of `||` stay in order, as
    /// the left may guard the right.
    pub fn canonical(&self) -> Self {
        let mut node = self.clone();
        node.make_canonical(&mut Vec::new());
        node
    }

    /// `parameters` are those of the enclosing closures, as they were written.
    fn make_canonical(&mut self, parameters: &mut Vec<String>) {
        let outer = parameters.len();
        match &mut self.syntax {
            Syntax::Closure(name, _) => {
                parameters.push(std::mem::replace(name, format!("#{outer}")))
            }
            Syntax::Name(name) => {
                if let Some(number) = parameters.iter().rposition(|parameter| parameter == name) {
                    *name = format!("#{number}");
                }
            }
            _ => {}
        }
        self.children_mut().into_iter().for_each(|child| child.make_canonical(parameters));
        parameters.truncate(outer);
        let Syntax::Binary(op, left, right) = &mut self.syntax else { return };
        match *op {
            BinaryOp::Above | BinaryOp::AtLeast => {
                *op = if *op == BinaryOp::Above { BinaryOp::Below } else { BinaryOp::AtMost };
                std::mem::swap(left, right);
            }
            BinaryOp::Add | BinaryOp::Mul if left > right => std::mem::swap(left, right),
            BinaryOp::Equal | BinaryOp::Unequal if matches!(left.syntax, Syntax::Int(_)) => {
                std::mem::swap(left, right);
            }
            op @ (BinaryOp::And | BinaryOp::Or) => {
                let chain = right.operands_of(op).into_iter().cloned();
                *self = chain.fold((**left).clone(), |left, right| Self::binary(op, left, right));
            }
            _ => {}
        }
    }

    /// The operands of a chain such as `a && b && c`; any other node is its own only operand.
    pub fn operands_of(&self, chained: BinaryOp) -> Vec<&Self> {
        match &self.syntax {
            Syntax::Binary(op, left, right) if *op == chained => {
                [left.operands_of(chained), right.operands_of(chained)].concat()
            }
            _ => vec![self],
        }
    }
}

/// A node that no text has.
impl From<Syntax> for Node {
    fn from(syntax: Syntax) -> Self {
        Self { syntax, span: 0..0 }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.syntax == other.syntax
    }
}

impl Eq for Node {}

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Node {
    fn cmp(&self, other: &Self) -> Ordering {
        self.syntax.cmp(&other.syntax)
    }
}

/// With every operator in parentheses, so that two trees never share a text.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |items: &[Self]| Vec::from_iter(items.iter().map(Self::to_string)).join(", ");
        match &self.syntax {
            Syntax::Int(value) => value.fmt(f),
            Syntax::Truth(value) => value.fmt(f),
            Syntax::Name(name) => name.fmt(f),
            Syntax::Not(inner) => write!(f, "(!{inner})"),
            Syntax::Negative(inner) => write!(f, "(-{inner})"),
            Syntax::Binary(op, left, right) => write!(f, "({left} {} {right})", op.sign()),
            Syntax::Range(start, end) => {
                let [start, end] = [start, end].map(|end| end.as_deref().map(Self::to_string));
                write!(f, "({}..{})", start.unwrap_or_default(), end.unwrap_or_default())
            }
            Syntax::Index(base, index) => write!(f, "{base}[{index}]"),
            Syntax::Field(base, name) => write!(f, "{base}.{name}"),
            Syntax::Array(items) => write!(f, "[{}]", list(items)),
            Syntax::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                write!(f, "(if {condition} {{ {then} }} else {{ {otherwise} }})")
            }
            Syntax::Call(name, arguments) => write!(f, "{name}({})", list(arguments)),
            Syntax::Closure(parameter, body) => write!(f, "|{parameter}| {body}"),
        }
    }
}
