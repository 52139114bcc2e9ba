//! Decides, for simple cases, whether one condition follows from another.
//!
//! A condition is read as `&&`, `||`, `!`, `all` and `any` over comparisons, and each comparison as
//! a sum of opaque terms that is at least zero. Two sums are compared by their difference, which
//! must be a constant, give or take sizes. Facts are never combined into new ones, so "no" proves
//! nothing. Overflow is left out of account.

use std::collections::BTreeMap;

use crate::language::{BinaryOp, Node, Syntax};

/// What is known of the terms of an expression.
pub trait Terms {
    /// No value in it is a float. Between integers, `a < b` is `a + 1 <= b`.
    fn has_only_integers(&self, expression: &Node) -> bool;

    /// It is a dimension of a tensor, and so at least 1 in any model that passes.
    fn is_size(&self, term: &Node) -> bool;
}

/// Any term may be any number.
pub struct Opaque;

impl Terms for Opaque {
    fn has_only_integers(&self, _: &Node) -> bool {
        false
    }

    fn is_size(&self, _: &Node) -> bool {
        false
    }
}

/// Whether `goal` is seen to hold wherever all of `facts` do. They are canonical trees.
pub fn follows(goal: &Node, facts: &[Node], terms: &dyn Terms) -> bool {
    let read = |node| Condition::of(node, terms.has_only_integers(node));
    let facts = Condition::All(facts.iter().map(read).collect());
    facts.implies(&read(goal), terms)
}

#[derive(PartialEq)]
enum Condition<'a> {
    /// True if it has none.
    All(Vec<Self>),
    /// False if it has none.
    Any(Vec<Self>),
    Not(Box<Self>),
    /// `all` or `any`, its list, and the closure's body.
    Each(&'a str, &'a Node, Box<Self>),
    Bound(Bound<'a>),
    Other(&'a Node),
}

impl<'a> Condition<'a> {
    fn of(node: &'a Node, is_integral: bool) -> Self {
        let of = |node| Self::of(node, is_integral);
        let bound = |lesser, greater, is_strict| {
            Self::Bound(Bound::between(lesser, greater, is_strict, is_integral))
        };
        match &node.syntax {
            Syntax::Truth(true) => Self::All(Vec::new()),
            Syntax::Truth(false) => Self::Any(Vec::new()),
            Syntax::Not(inner) => match &inner.syntax {
                // A NaN is neither below a number nor at least that number.
                Syntax::Binary(op @ (BinaryOp::Below | BinaryOp::AtMost), a, b) if is_integral => {
                    bound(b, a, *op == BinaryOp::AtMost)
                }
                _ => Self::Not(Box::new(of(inner))),
            },
            Syntax::Binary(op, a, b) => match op {
                BinaryOp::And => Self::All(node.operands_of(*op).into_iter().map(of).collect()),
                BinaryOp::Or => Self::Any(node.operands_of(*op).into_iter().map(of).collect()),
                BinaryOp::Below => bound(a, b, true),
                BinaryOp::AtMost => bound(a, b, false),
                // For lists and types too, as in any total order.
                BinaryOp::Equal => Self::All(vec![bound(a, b, false), bound(b, a, false)]),
                BinaryOp::Unequal if is_integral => {
                    Self::Any(vec![bound(a, b, true), bound(b, a, true)])
                }
                BinaryOp::Unequal => {
                    Self::Any(vec![bound(a, b, true), bound(b, a, true), Self::Other(node)])
                }
                _ => Self::Other(node),
            },
            Syntax::Call(name, arguments) => match (&**name, &arguments[..]) {
                ("all" | "any", [list, Node { syntax: Syntax::Closure(_, body), .. }]) => {
                    Self::Each(name, list, Box::new(of(body)))
                }
                _ => Self::Other(node),
            },
            _ => Self::Other(node),
        }
    }

    fn implies(&self, goal: &Self, terms: &dyn Terms) -> bool {
        match (self, goal) {
            _ if self == goal => true,
            (Self::Any(cases), _) => cases.iter().all(|case| case.implies(goal, terms)),
            (_, Self::All(parts)) => parts.iter().all(|part| self.implies(part, terms)),
            (Self::All(facts), Self::Any(cases)) => {
                // A case may need several facts, and a fact may span several cases.
                cases.iter().any(|case| self.implies(case, terms))
                    || facts.iter().any(|fact| fact.implies_by_cases(goal, terms))
            }
            (_, Self::Any(cases)) => cases.iter().any(|case| self.implies(case, terms)),
            (_, Self::Bound(bound)) if Bound::default().implies(bound, terms) => true,
            (Self::All(facts), _) => facts.iter().any(|fact| fact.implies(goal, terms)),
            (Self::Not(ours), Self::Not(theirs)) => theirs.implies(ours, terms),
            (Self::Each(kind, list, ours), Self::Each(their_kind, their_list, theirs)) => {
                kind == their_kind && list == their_list && ours.implies(theirs, terms)
            }
            (Self::Bound(ours), Self::Bound(theirs)) => ours.implies(theirs, terms),
            _ => false,
        }
    }

    /// Whether a disjunction among these facts has each of its cases among those of `goal`.
    fn implies_by_cases(&self, goal: &Self, terms: &dyn Terms) -> bool {
        match self {
            Self::All(facts) => facts.iter().any(|fact| fact.implies_by_cases(goal, terms)),
            Self::Any(_) => self.implies(goal, terms),
            _ => false,
        }
    }
}

/// A sum that is at least zero or, if strict, above it.
#[derive(Default, PartialEq)]
struct Bound<'a> {
    factors: BTreeMap<&'a Node, i128>,
    constant: i128,
    is_strict: bool,
}

impl<'a> Bound<'a> {
    fn between(lesser: &'a Node, greater: &'a Node, is_strict: bool, is_integral: bool) -> Self {
        let mut bound = Self {
            constant: -i128::from(is_strict && is_integral),
            is_strict: is_strict && !is_integral,
            ..Self::default()
        };
        bound.add(greater, 1);
        bound.add(lesser, -1);
        bound
    }

    fn add(&mut self, term: &'a Node, sign: i128) {
        match &term.syntax {
            Syntax::Int(number) => self.constant += sign * i128::from(*number),
            Syntax::Negative(inner) => self.add(inner, -sign),
            Syntax::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) => {
                self.add(left, sign);
                self.add(right, if *op == BinaryOp::Add { sign } else { -sign });
            }
            _ => *self.factors.entry(term).or_default() += sign,
        }
    }

    /// Whether `goal` is this sum plus something that is never negative.
    fn implies(&self, goal: &Self, terms: &dyn Terms) -> bool {
        let mut least = goal.constant - self.constant;
        let factor = |bound: &Self, term: &Node| bound.factors.get(term).copied();
        let only_ours = self.factors.keys().filter(|term| !goal.factors.contains_key(**term));
        for &term in goal.factors.keys().chain(only_ours) {
            match (factor(self, term), factor(goal, term)) {
                (ours, theirs) if ours == theirs => {}
                // A fact about a size that the goal lacks would be skipped where that is `?`.
                (None, Some(more @ 1..)) if terms.is_size(term) => least += more,
                _ => return false,
            }
        }
        least > 0 || least == 0 && (self.is_strict || !goal.is_strict)
    }
}

#[cfg(test)]
mod tests {
    use super::{Node, Opaque, Terms, follows};
    use crate::language::Expression;

    /// Every term is an integer, and `K` a size.
    struct Integers;

    impl Terms for Integers {
        fn has_only_integers(&self, _: &Node) -> bool {
            true
        }

        fn is_size(&self, term: &Node) -> bool {
            term.as_name() == Some("K")
        }
    }

    /// Whether the left implies the right, and the right the left.
    fn both_ways(texts: &str, terms: &dyn Terms) -> [bool; 2] {
        let (left, right) = texts.split_once(" ; ").unwrap();
        let [a, b] = [left, right].map(|text| [Expression::new(text).tree().unwrap().canonical()]);
        [follows(&b[0], &a, terms), follows(&a[0], &b, terms)]
    }

    #[test]
    fn a_stricter_condition_implies_a_laxer_one_and_not_the_reverse() {
        for texts in [
            "a ; b || a",
            "a && b ; b",
            "a && b ; c || a && b",
            "(a || b) && c ; a || b || d",
            "x > 0 ; x >= 0",
            "x > 0 ; x != 0",
            "x >= 1 ; x > 0",
            "x == 3 ; x >= 2 && x <= 6",
            "x + 1 < y ; y - x > 0",
            "x >= -1 ; x >= -2",
            "!(x < 8) ; !(x < 4)",
            "x < y || x > y ; x != y",
            "all(xs, |x| x <= 4) ; all(xs, |y| y <= 8)",
        ] {
            assert_eq!(both_ways(texts, &Opaque), [true, false], "{texts}");
        }
        for texts in ["x == 1 ; x == 2", "x >= 0 ; x != 0", "x < y ; x < z", "x != 1 ; x != 2"] {
            assert_eq!(both_ways(texts, &Opaque), [false, false], "{texts}");
            assert_eq!(both_ways(texts, &Integers), [false, false], "{texts}");
        }
    }

    #[test]
    fn integers_and_sizes_allow_more() {
        for texts in ["a + 1 <= K ; a < K", "x > 0 ; x >= 1", "!(x < 8) ; x > 7", "1 <= K ; true"] {
            assert_eq!(both_ways(texts, &Integers), [true, true], "{texts}");
            assert_ne!(both_ways(texts, &Opaque), [true, true], "{texts}");
        }
        for texts in ["2 <= K ; true", "1 <= x ; true", "x <= 1 ; x <= K", "a + 2 <= K ; a < K"] {
            assert_eq!(both_ways(texts, &Integers), [true, false], "{texts}");
        }
    }
}
