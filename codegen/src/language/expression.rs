//! An expression as it was written, with its tree.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::parse::parse;
use super::{Checked, Node};

/// Shows as its text on one line, without comments. Two are equal if their canonical trees are.
///
/// Reading one never fails: text that does not parse keeps its mistake, which the compiler reports
/// along with those of other expressions.
#[derive(Clone, Deserialize)]
#[serde(from = "String")]
pub struct Expression {
    line: String,
    /// Shared, since each operator that includes a file has its expressions.
    pub(super) tree: Arc<Checked<Node>>,
}

impl Expression {
    pub fn new(text: &str) -> Self {
        let (line, tree) = match parse(text) {
            Ok((line, tree)) => (line, Ok(tree)),
            Err(mistake) => (Vec::from_iter(text.split_whitespace()).join(" "), Err(mistake)),
        };
        Self { line, tree: Arc::new(tree) }
    }

    pub fn as_str(&self) -> &str {
        &self.line
    }

    /// `None` if it does not parse.
    pub fn tree(&self) -> Option<&Node> {
        (*self.tree).as_ref().ok()
    }

    /// The name, if it is nothing else.
    pub fn as_name(&self) -> Option<&str> {
        self.tree()?.as_name()
    }

    /// Each use of an argument, a symbol, a limit or a type, from left to right.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tree().into_iter().flat_map(Node::free_names)
    }

    /// A text that equal expressions share, and no others.
    pub fn canonical_text(&self) -> String {
        self.tree().map_or_else(|| self.line.clone(), |tree| tree.canonical().to_string())
    }

    /// Changes what it means, and not how it shows.
    pub fn rename(&mut self, from: &str, to: &str) {
        if self.names().any(|name| name == from)
            && let Ok(tree) = Arc::make_mut(&mut self.tree)
        {
            tree.rename(from, to);
        }
    }
}

impl From<String> for Expression {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl Default for Expression {
    fn default() -> Self {
        Self::new("true")
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.canonical_text() == other.canonical_text()
    }
}

impl Eq for Expression {}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line)
    }
}

impl Serialize for Expression {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.line)
    }
}

#[cfg(test)]
mod tests {
    use super::Expression;

    fn pair(texts: &str) -> [Expression; 2] {
        let (left, right) = texts.split_once(" ; ").unwrap();
        [left, right].map(Expression::new)
    }

    #[test]
    fn spelling_is_no_part_of_meaning() {
        for same in [
            "a + b * c ; ((c * b) + (a))",
            "a > 0x10 ; 16 < a",
            "a && (b && c) ; (a && b) && c",
            "a /* or b */ && c // and d ; a && c",
            "all(xs, |x| x >= 1) ; all(xs, |item| (1 <= item))",
            "users(y, add, |next| next.a > 0) ; users(y, add, |user| user.a > 0)",
            "if a { xs[1..] } else { [b] } ; if (a) { (xs)[(1)..] } else { [(b)] }",
        ] {
            let [left, right] = pair(same);
            assert!(left.tree().is_some() && left == right, "{same}");
        }
        for different in [
            "(a + b) * c ; a + b * c",
            "a - (b - c) ; a - b - c",
            "a * (b / c) ; a * b / c",
            "(a || b) && c ; a || b && c",
            "a || b ; b || a",
            "xs[1..] ; xs[..1]",
            "a // first\n && b ; a // first\n && c",
            "all(xs, |x| any(xs, |y| x < y)) ; all(xs, |y| any(xs, |x| x < y))",
            "all(xs, |x| x < y) ; all(xs, |y| y < y)",
        ] {
            let [left, right] = pair(different);
            assert!(left != right, "{different}");
        }
    }

    #[test]
    fn comments_functions_fields_and_parameters_are_no_names() {
        let expression = Expression::new("min (k + 1, all(xs, |x| x.y < z)) // the width\n + x");
        assert_eq!(Vec::from_iter(expression.names()), ["k", "xs", "z", "x"]);
        assert_eq!(expression.as_str(), "min (k + 1, all(xs, |x| x.y < z)) + x");
    }
}
