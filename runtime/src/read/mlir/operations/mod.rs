//! The grammars of operations, and the start that they share.

mod foreign;
mod function;
pub mod spirv;
pub mod standard;
mod tosa;

use std::borrow::Cow;

pub use foreign::ForeignOperation;
pub use function::FunctionOperation;
pub use tosa::TosaOperation;

use super::cursor::{Cursor, Parsed, error_at};
use super::parser::{Parameter, Parser};
use super::values::Definition;
use crate::graph::ScopeKind;
use crate::limits;
use crate::report::diagnostic::Site;

/// Where the reading of an operation has stopped.
pub enum Step<'a> {
    Done,
    /// At the `{` of a region, for which the operation has named these parameters. The builder's
    /// present scope is the one to read it into.
    Region(Vec<Parameter<'a>>),
}

/// The start of an operation, up to its name: `%a, %b:2 = dialect.name`.
pub struct Head<'a> {
    pub start: usize,
    /// Where its results' names begin among the parser's.
    pub first_result_name: usize,
    /// How many results those names stand for.
    pub named_results: usize,
    pub name: Cow<'a, [u8]>,
    pub name_start: usize,
    pub is_generic: bool,
}

impl<'a> Head<'a> {
    #[inline(always)]
    pub fn read(parser: &mut Parser<'a, '_>) -> Parsed<Self> {
        let Parser { cursor, result_names, builder, .. } = parser;
        let (start, first_result_name) = (cursor.position, result_names.len());
        let mut named_results = 0;
        while cursor.peek() == b'%' {
            let name = cursor.name();
            let count = if cursor.eat(b':') { cursor.small_number()? } else { 1 };
            named_results += count as usize;
            if count == 0 {
                return Err(error_at(start, "a name cannot stand for no results"));
            } else if named_results > limits::OPERANDS {
                let message = limits::exceeded("the number of results", limits::OPERANDS);
                return Err(error_at(start, message));
            }
            result_names.push(Definition { name, count });
            if !cursor.eat(b',') {
                cursor.expect(b'=')?;
                break;
            }
        }
        let (token, is_generic) = (cursor.position, cursor.peek() == b'"');
        let name = cursor.word_or_string()?;
        // Inside another dialect's operation, that dialect's names may go without a prefix.
        let may_be_bare = || is_generic || builder.scope().kind == ScopeKind::Foreign;
        if !names_operation(&name) && (name.is_empty() || !may_be_bare()) {
            return Err(Cursor::at(cursor.text, token).expected("an operation"));
        }
        let name_start = token + usize::from(is_generic);
        Ok(Self { start, first_result_name, named_results, name, name_start, is_generic })
    }

    pub fn site(&self) -> Site {
        Site { start: self.name_start, end: self.name_start }
    }
}

/// Whether `word` has a dialect, or is one of the names that a module or a function may write
/// without theirs.
#[inline]
fn names_operation(word: &[u8]) -> bool {
    word.starts_with(b"tosa.")
        || word.contains(&b'.')
        || matches!(
            word,
            b"return"
                | b"call"
                | b"call_indirect"
                | b"constant"
                | b"func"
                | b"module"
                | b"unrealized_conversion_cast"
        )
}
