//! What an expression means, apart from how it is written, and which conditions follow from which.

use std::collections::BTreeMap;
use std::fmt;

use quote::ToTokens;
use syn::{Expr, Lit, Pat, Stmt};

use crate::language::identifiers;

/// The checker's limit, which also keeps the parser's recursion shallow.
const MOST_SYMBOLS: usize = 160;

/// A name or a number, or an operator or a function with its operands.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    head: String,
    operands: Vec<Term>,
}

impl Term {
    /// `None` for text that is not of the rule language.
    pub fn parse(text: &str) -> Option<Self> {
        let signs = text.matches(|c: char| c.is_ascii_punctuation() && c != '_').count();
        let expression = (signs + identifiers(text).count() <= MOST_SYMBOLS)
            .then(|| syn::parse_str(text).ok())??;
        lower(&expression, &[])
    }

    pub fn all_of(conditions: impl Iterator<Item = Self>) -> Self {
        let mut all = Self::new("&&", conditions.collect());
        if all.operands.len() == 1 { all.operands.remove(0) } else { all }
    }

    fn leaf(head: impl ToString) -> Self {
        Self { head: head.to_string(), operands: Vec::new() }
    }

    /// Writes alike what differs only in direction, grouping or the order of a sum or product.
    fn new(head: &str, mut operands: Vec<Self>) -> Self {
        if let Some(rest) = head.strip_prefix('>') {
            operands.reverse();
            return Self::new(&format!("<{rest}"), operands);
        }
        if matches!(head, "+" | "*" | "&&" | "||") {
            let flatten = |one: Self| if one.head == head { one.operands } else { vec![one] };
            operands = operands.into_iter().flat_map(flatten).collect();
        }
        // Not `&&` and `||`, whose left side may guard the right.
        if matches!(head, "+" | "*" | "==" | "!=") {
            operands.sort();
        }
        Self { head: head.to_owned(), operands }
    }

    fn split(&self) -> (&str, &[Self]) {
        (&self.head, &self.operands)
    }

    /// Whether `other` is seen to hold wherever this condition does. `false` proves nothing.
    pub fn implies(&self, other: &Self) -> bool {
        // Each step has one choice, so that the work is bounded by the product of the two sizes.
        match (self.split(), other.split()) {
            _ if self == other => true,
            (("false", []), _) | (_, ("true", [])) => true,
            (("||", cases), _) => cases.iter().all(|case| case.implies(other)),
            (_, ("&&", demands)) => demands.iter().all(|demand| self.implies(demand)),
            (("&&", _), ("||", cases)) if cases.contains(self) => true,
            (("&&", facts), _) => facts.iter().any(|fact| fact.implies(other)),
            (_, ("||", cases)) => cases.iter().any(|case| self.implies(case)),
            (("!", [ours]), ("!", [theirs])) => theirs.implies(ours),
            ((quantifier @ ("all" | "any"), [list, ours]), (same, [same_list, theirs])) => {
                quantifier == same && list == same_list && ours.implies(theirs)
            }
            _ => self.bounds(["<=", "<", "=="]).any(|ours| {
                other.bounds(["<=", "<", "!="]).any(|theirs| ours.is_as_tight_as(&theirs))
            }),
        }
    }

    /// The inequalities in a comparison that is one of `signs`: both directions for the last.
    fn bounds(&self, signs: [&str; 3]) -> impl Iterator<Item = Bound<'_>> {
        let directions =
            match (signs.iter().position(|sign| *sign == self.head), &self.operands[..]) {
                (Some(2), [left, right]) => vec![(left, right), (right, left)],
                (Some(_), [left, right]) => vec![(left, right)],
                _ => Vec::new(),
            };
        directions.into_iter().map(|(lesser, greater)| {
            let is_strict = matches!(self.head.as_str(), "<" | "!=");
            let mut bound = Bound { factors: BTreeMap::new(), constant: 0, is_strict };
            bound.add(greater, 1);
            bound.add(lesser, -1);
            bound
        })
    }
}

/// A sum that is positive, or if not strict at least zero. Its terms may be floats.
struct Bound<'a> {
    factors: BTreeMap<&'a Term, i128>,
    constant: i128,
    is_strict: bool,
}

impl<'a> Bound<'a> {
    fn add(&mut self, term: &'a Term, sign: i128) {
        match (term.split(), term.head.parse::<i64>()) {
            (_, Ok(number)) => self.constant += sign * i128::from(number),
            (("+", summands), _) => summands.iter().for_each(|one| self.add(one, sign)),
            (("-", [negated]), _) => self.add(negated, -sign),
            (("-", [left, right]), _) => {
                self.add(left, sign);
                self.add(right, -sign);
            }
            _ => *self.factors.entry(term).or_default() += sign,
        }
    }

    fn is_as_tight_as(&self, other: &Self) -> bool {
        self.factors == other.factors
            && (self.constant, !self.is_strict) <= (other.constant, !other.is_strict)
    }
}

/// A closure becomes its body, with each of the `parameters` in scope named by its position.
fn lower(expression: &Expr, parameters: &[String]) -> Option<Term> {
    let apply = |head: &str, operands: Vec<&Expr>| {
        let operands = operands.into_iter().map(|operand| lower(operand, parameters));
        Some(Term::new(head, operands.collect::<Option<_>>()?))
    };
    let sign = |tokens: &dyn ToTokens| tokens.to_token_stream().to_string();
    match expression {
        Expr::Paren(inner) => lower(&inner.expr, parameters),
        Expr::Block(inner) => lower(value_of(&inner.block)?, parameters),
        Expr::Lit(literal) => Some(match &literal.lit {
            Lit::Int(number) if number.suffix().is_empty() => Term::leaf(number.base10_digits()),
            other => Term::leaf(sign(other)),
        }),
        Expr::Infer(_) => Some(Term::leaf("_")),
        Expr::Path(path) => {
            let name = path.path.get_ident()?.to_string();
            let position = parameters.iter().position(|parameter| *parameter == name);
            Some(Term::leaf(position.map_or(name, |position| format!("#{position}"))))
        }
        Expr::Closure(closure) => {
            let [Pat::Ident(name)] = Vec::from_iter(&closure.inputs)[..] else { return None };
            lower(&closure.body, &[parameters, &[name.ident.to_string()]].concat())
        }
        Expr::Unary(unary) => apply(&sign(&unary.op), vec![&unary.expr]),
        Expr::Binary(binary) => apply(&sign(&binary.op), vec![&binary.left, &binary.right]),
        Expr::Call(call) => apply(&sign(&call.func), call.args.iter().collect()),
        Expr::Array(array) => apply("[]", array.elems.iter().collect()),
        Expr::Index(index) => apply("[.]", vec![&index.expr, &index.index]),
        Expr::Range(range) => {
            let head =
                format!("{}{}", if range.start.is_some() { "_" } else { "" }, sign(&range.limits));
            apply(&head, range.start.iter().chain(&range.end).map(Box::as_ref).collect())
        }
        Expr::If(choice) => {
            let (_, otherwise) = choice.else_branch.as_ref()?;
            apply("if", vec![&choice.cond, value_of(&choice.then_branch)?, otherwise])
        }
        _ => None,
    }
}

fn value_of(block: &syn::Block) -> Option<&Expr> {
    match &block.stmts[..] {
        [Stmt::Expr(value, None)] => Some(value),
        _ => None,
    }
}

/// As in `<=(a,+(1,b))`: one text for each meaning.
impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operands = Vec::from_iter(self.operands.iter().map(Self::to_string));
        match operands[..] {
            [] => f.write_str(&self.head),
            _ => write!(f, "{}({})", self.head, operands.join(",")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Term;

    fn pair(texts: &str) -> [Term; 2] {
        let (left, right) = texts.split_once(" ; ").unwrap();
        [left, right].map(|text| Term::parse(text).unwrap())
    }

    #[test]
    fn spelling_is_no_part_of_meaning() {
        for same in [
            "a + b * c ; ((c * b) + (a))",
            "a > 0x10 ; 16 < a",
            "a && (b && c) ; (a && b) && c",
            "all(xs, |x| x >= 1) ; all(xs, |item| (1 <= item))",
            "if a { xs[1..] } else { [b] } ; if (a) { (xs)[(1)..] } else { [(b)] }",
        ] {
            let [left, right] = pair(same);
            assert!(left == right, "{same}");
        }
        for different in [
            "(a + b) * c ; a + b * c",
            "a - (b - c) ; a - b - c",
            "a * (b / c) ; a * b / c",
            "(a || b) && c ; a || b && c",
            "xs[1..] ; xs[..1]",
        ] {
            let [left, right] = pair(different);
            assert!(left != right, "{different}");
        }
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
            "all(xs, |x| x <= 4) ; all(xs, |y| y <= 8)",
        ] {
            let [strict, lax] = pair(texts);
            assert!(strict.implies(&lax) && !lax.implies(&strict), "{texts}");
        }
        for texts in ["x == 1 ; x == 2", "x >= 0 ; x != 0", "x < y ; x < z", "x != 1 ; x != 2"] {
            let [left, right] = pair(texts);
            assert!(!left.implies(&right) && !right.implies(&left), "{texts}");
        }
    }
}
