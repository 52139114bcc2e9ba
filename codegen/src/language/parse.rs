//! The syntax of an expression: a small part of Rust's, with the place of every node.

use super::{Compiled, Mistake};
use crate::source::Span;

pub struct Node<'a> {
    pub syntax: Syntax<'a>,
    /// Within the expression's text.
    pub span: Span,
}

type Child<'a> = Box<Node<'a>>;

pub enum Syntax<'a> {
    Int(i64),
    Truth(bool),
    Name(&'a str),
    Not(Child<'a>),
    Negative(Child<'a>),
    Binary(Token<'a>, Child<'a>, Child<'a>),
    /// `a..b`. As an index, it may lack either end.
    Range(Option<Child<'a>>, Option<Child<'a>>),
    Index(Child<'a>, Child<'a>),
    /// `next.shift`.
    Field(Child<'a>, Token<'a>),
    Array(Vec<Node<'a>>),
    If(Box<[Node<'a>; 3]>),
    Call(Token<'a>, Vec<Node<'a>>),
    Closure(Token<'a>, Child<'a>),
}

/// A word or a sign. The last token is empty.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    start: usize,
}

impl Token<'_> {
    pub fn span(self) -> Span {
        self.start..self.start + self.text.len()
    }

    fn is_name(self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }
}

/// From the loosest to the tightest.
const BINARY: [&[&str]; 5] = [&["||"], &["&&"], COMPARISONS, &["+", "-"], &["*", "/", "%"]];
const COMPARISONS: &[&str] = &["==", "!=", "<", "<=", ">", ">="];

pub fn parse(text: &str) -> Compiled<Node<'_>> {
    let mut parser = Parser { tokens: tokens(text)?, next: 0 };
    let node = parser.expression()?;
    match parser.peek().text {
        "" => Ok(node),
        "=" | "&" | "|" => Err(Mistake::at(
            parser.peek().span(),
            "the operators are + - * / % == != < <= > >= && and ||",
        )),
        _ => Err(parser.expected("an operator or the end")),
    }
}

fn tokens(text: &str) -> Compiled<Vec<Token<'_>>> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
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

    fn expect(&mut self, text: &str) -> Compiled<()> {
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
    fn node(&self, start: usize, syntax: Syntax<'a>) -> Node<'a> {
        Node { syntax, span: start..self.tokens[self.next - 1].span().end }
    }

    fn expression(&mut self) -> Compiled<Node<'a>> {
        let start = self.peek().start;
        if self.take("|") {
            let parameter = self.take_if(Token::is_name).ok_or_else(|| self.expected("a name"))?;
            if !self.take("|") {
                return Err(self.expected("`|` after the closure's one parameter"));
            }
            let body = Box::new(self.expression()?);
            return Ok(self.node(start, Syntax::Closure(parameter, body)));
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

    fn binary(&mut self, level: usize) -> Compiled<Node<'a>> {
        let Some(signs) = BINARY.get(level) else { return self.unary() };
        let start = self.peek().start;
        let mut left = self.binary(level + 1)?;
        while let Some(sign) = self.take_if(|token| signs.contains(&token.text)) {
            let right = self.binary(level + 1)?;
            left = self.node(start, Syntax::Binary(sign, Box::new(left), Box::new(right)));
            if *signs == COMPARISONS && signs.contains(&self.peek().text) {
                let message = "comparisons cannot be chained; join them with `&&`";
                return Err(Mistake::at(self.peek().span(), message));
            }
        }
        Ok(left)
    }

    fn unary(&mut self) -> Compiled<Node<'a>> {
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
                        node = self.node(start, Syntax::Field(Box::new(node), name));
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

    fn primary(&mut self) -> Compiled<Syntax<'a>> {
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
            _ if self.take("(") => Syntax::Call(token, self.items(")")?),
            name => Syntax::Name(name),
        })
    }

    fn block(&mut self) -> Compiled<Node<'a>> {
        self.expect("{")?;
        self.enclosed("}")
    }

    fn enclosed(&mut self, close: &str) -> Compiled<Node<'a>> {
        let inner = self.expression()?;
        self.expect(close).map(|()| inner)
    }

    fn items(&mut self, close: &str) -> Compiled<Vec<Node<'a>>> {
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

fn integer(token: Token<'_>) -> Compiled<i64> {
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
