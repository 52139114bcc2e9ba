//! The one parser of the rule language: recursive descent over a small part of Rust's syntax.

use super::BinaryOp::{self, *};
use super::{Checked, Mistake, Node, Syntax};
use crate::source::Span;

/// These keep the recursion of the parser, of every pass over its tree, and of rustc shallow.
const MOST_SIGNS: usize = 160;
const DEEPEST_NESTING: usize = 16;

/// A word or a sign. The last token is empty.
#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    start: usize,
}

impl Token<'_> {
    fn span(self) -> Span {
        self.start..self.start + self.text.len()
    }

    fn is_name(self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }
}

/// From the loosest to the tightest.
const BINARY: [&[BinaryOp]; 5] = [&[Or], &[And], COMPARISONS, &[Add, Sub], &[Mul, Div, Rem]];
const COMPARISONS: &[BinaryOp] = &[Equal, Unequal, Below, AtMost, Above, AtLeast];

/// The text on one line, and its tree.
pub(super) fn parse(text: &str) -> Checked<(String, Node)> {
    let mut parser = Parser { tokens: tokens(text)?, next: 0 };
    check_size(&parser.tokens)?;
    let node = parser.expression()?;
    match parser.peek().text {
        "" => Ok((one_line(&parser.tokens), node)),
        "=" | "&" | "|" => Err(Mistake::at(
            parser.peek().span(),
            "the operators are + - * / % == != < <= > >= && and ||",
        )),
        _ => Err(parser.expected("an operator or the end")),
    }
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn tokens(text: &str) -> Checked<Vec<Token<'_>>> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n']);
        let start = text.len() - rest.len();
        let length = match rest.as_bytes() {
            [] => break,
            [b'/', b'/', ..] => {
                rest = rest.split_once('\n').map_or("", |(_, after)| after);
                continue;
            }
            [b'/', b'*', ..] => {
                let unclosed = || Mistake::at(start..start + 2, "this comment has no `*/`");
                rest = rest[2..].split_once("*/").ok_or_else(unclosed)?.1;
                continue;
            }
            [b'=' | b'!' | b'<' | b'>', b'=', ..]
            | [b'&', b'&', ..]
            | [b'|', b'|', ..]
            | [b'.', b'.', ..] => 2,
            [sign, ..] if b"()[]{},.+-*/%<>=!&|".contains(sign) => 1,
            _ => rest.len() - rest.trim_start_matches(is_word).len(),
        };
        if let (0, Some(odd)) = (length, rest.chars().next()) {
            let message = format!("`{}` has no meaning in an expression", odd.escape_debug());
            return Err(Mistake::at(start..start + odd.len_utf8(), message));
        }
        tokens.push(Token { text: &rest[..length], start });
        rest = &rest[length..];
    }
    tokens.push(Token { text: "", start: text.trim_end().len() });
    Ok(tokens)
}

fn check_size(tokens: &[Token<'_>]) -> Checked<()> {
    let (mut signs, mut depth, mut deepest) = (0, 0usize, 0);
    for token in tokens {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        signs += usize::from(token.text.starts_with(|c| !is_word(c)));
        deepest = deepest.max(depth);
    }
    if signs > MOST_SIGNS || deepest > DEEPEST_NESTING {
        let message = format!(
            "an expression may have {MOST_SIGNS} signs, nested {DEEPEST_NESTING} deep; \
             give a part a name in `[equations]`"
        );
        return Err(message.into());
    }
    Ok(())
}

/// With one space wherever white space or a comment parts two tokens.
fn one_line(tokens: &[Token<'_>]) -> String {
    let (mut line, mut end) = (String::new(), usize::MAX);
    for token in tokens.iter().filter(|token| !token.text.is_empty()) {
        line.extend((token.start > end).then_some(' '));
        line += token.text;
        end = token.span().end;
    }
    line
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next]
    }

    fn take_if(&mut self, is_wanted: impl FnOnce(Token<'a>) -> bool) -> Option<Token<'a>> {
        let token = Some(self.peek()).filter(|token| is_wanted(*token))?;
        self.next += 1;
        Some(token)
    }

    fn take(&mut self, text: &str) -> bool {
        self.take_if(|token| token.text == text).is_some()
    }

    fn expect(&mut self, text: &str) -> Checked<()> {
        if self.take(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, wanted: &str) -> Mistake {
        let message = match self.peek().text {
            "" => format!("expected {wanted}, but the expression ends"),
            found => format!("expected {wanted}, found `{found}`"),
        };
        Mistake::at(self.peek().span(), message)
    }

    /// The node that began at `start` and has just ended.
    fn node(&self, start: usize, syntax: Syntax) -> Node {
        Node { syntax, span: start..self.tokens[self.next - 1].span().end }
    }

    fn expression(&mut self) -> Checked<Node> {
        let start = self.peek().start;
        if self.take("|") {
            let parameter = self.take_if(Token::is_name).ok_or_else(|| self.expected("a name"))?;
            if !self.take("|") {
                return Err(self.expected("`|` after the closure's one parameter"));
            }
            let body = Box::new(self.expression()?);
            return Ok(self.node(start, Syntax::Closure(parameter.text.to_owned(), body)));
        }
        let first = if self.peek().text == ".." { None } else { Some(self.binary(0)?) };
        match (first, self.take("..")) {
            (Some(only), false) => Ok(only),
            (first, _) => {
                let is_open = matches!(self.peek().text, "]" | ")" | "," | "");
                let end = if is_open { None } else { Some(self.binary(0)?) };
                Ok(self.node(start, Syntax::Range(first.map(Box::new), end.map(Box::new))))
            }
        }
    }

    fn binary(&mut self, level: usize) -> Checked<Node> {
        let Some(&ops) = BINARY.get(level) else { return self.unary() };
        let next_op = |parser: &Self| ops.iter().find(|op| op.sign() == parser.peek().text);
        let start = self.peek().start;
        let mut left = self.binary(level + 1)?;
        while let Some(&op) = next_op(self) {
            self.next += 1;
            let right = self.binary(level + 1)?;
            left = self.node(start, Syntax::Binary(op, Box::new(left), Box::new(right)));
            if ops == COMPARISONS && next_op(self).is_some() {
                let message = "comparisons cannot be chained; join them with `&&`";
                return Err(Mistake::at(self.peek().span(), message));
            }
        }
        Ok(left)
    }

    fn unary(&mut self) -> Checked<Node> {
        let start = self.peek().start;
        if let Some(sign) = self.take_if(|token| matches!(token.text, "!" | "-")) {
            let syntax = if sign.text == "!" { Syntax::Not } else { Syntax::Negative };
            let operand = Box::new(self.unary()?);
            return Ok(self.node(start, syntax(operand)));
        }
        let syntax = self.primary()?;
        let mut node = self.node(start, syntax);
        loop {
            if self.take("[") {
                let index = self.enclosed("]")?;
                node = self.node(start, Syntax::Index(Box::new(node), Box::new(index)));
            } else if self.take(".") {
                let name = self.take_if(|token| !token.text.is_empty());
                let message = match name.filter(|name| name.is_name()) {
                    Some(name) if self.peek().text != "(" => {
                        let field = Syntax::Field(Box::new(node), name.text.to_owned());
                        node = self.node(start, field);
                        continue;
                    }
                    Some(name) => format!("there are no methods; write `{}(...)`", name.text),
                    None => NOT_A_LITERAL.to_owned(),
                };
                return Err(Mistake::at(self.node(start, node.syntax).span, message));
            } else {
                return Ok(node);
            }
        }
    }

    fn primary(&mut self) -> Checked<Syntax> {
        let starts_value = |token: Token<'_>| {
            token.text.starts_with(|c: char| c.is_ascii_alphanumeric() || "_([{".contains(c))
        };
        let token = self.take_if(starts_value).ok_or_else(|| self.expected("a value"))?;
        Ok(match token.text {
            "(" => self.enclosed(")")?.syntax,
            "{" => self.enclosed("}")?.syntax,
            "[" => Syntax::Array(self.items("]")?),
            "true" | "false" => Syntax::Truth(token.text == "true"),
            "if" => {
                let (condition, then) = (self.expression()?, self.block()?);
                if !self.take("else") {
                    return Err(Mistake::at(token.span(), "`if` needs an `else`"));
                }
                let otherwise = if self.peek().text == "if" {
                    let (start, syntax) = (self.peek().start, self.primary()?);
                    self.node(start, syntax)
                } else {
                    self.block()?
                };
                Syntax::If(Box::new([condition, then, otherwise]))
            }
            _ if !token.is_name() => Syntax::Int(integer(token)?),
            _ if self.take("(") => Syntax::Call(token.text.to_owned(), self.items(")")?),
            name => Syntax::Name(name.to_owned()),
        })
    }

    fn block(&mut self) -> Checked<Node> {
        self.expect("{")?;
        self.enclosed("}")
    }

    fn enclosed(&mut self, close: &str) -> Checked<Node> {
        let inner = self.expression()?;
        self.expect(close).map(|()| inner)
    }

    fn items(&mut self, close: &str) -> Checked<Vec<Node>> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(self.expression()?);
            if self.peek().text != close && !self.take(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }
}

const NOT_A_LITERAL: &str = "a literal is an integer, `true` or `false`";

fn integer(token: Token<'_>) -> Checked<i64> {
    let text = token.text.replace('_', "");
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, &*text),
    };
    i64::from_str_radix(digits, radix).map_err(|error| {
        let is_huge = *error.kind() == std::num::IntErrorKind::PosOverflow;
        let message = if is_huge { "this number needs more than 64 bits" } else { NOT_A_LITERAL };
        Mistake::at(token.span(), message)
    })
}
