//! Steps over an operation of another dialect, whose grammar is unknown.
//!
//! All that is asked of it is that its brackets balance. It is walked token by token, to find three
//! things: where it ends, which values and symbols it names, and its regions, since TOSA operations
//! may stand in those.
//!
//! - The generic form ends with its signature. A custom form has no mark at its end, so it ends
//!   where, outside all brackets, something else is sure to start.
//! - A `{` opens a region only if a block label or an operation is sure to start after it. Any other
//!   is a plain bracket, as around a dictionary or in `tensor<?xf32>{%size}`.
//! - A `<` may be a bracket or a comparison. It is a bracket if it touches the word before it.

use super::{Head, Step, names_operation};
use crate::graph::{ConstantId, ScopeKind, TypeRef, Value};
use crate::limits;
use crate::read::mlir::brackets;
use crate::read::mlir::cursor::{Cursor, Parsed, error_at, is_in_name};
use crate::read::mlir::dialects::{Role, TARGET_ENV};
use crate::read::mlir::parser::{Parameter, Parser};
use crate::read::mlir::types::Stated;
use crate::read::mlir::values::Use;

/// An operation while it is being stepped over.
pub struct ForeignOperation<'a> {
    /// That of the one scope which holds all its regions and its target.
    kind: ScopeKind,
    /// The scope is only opened when there is something to put in it.
    has_scope: bool,
    result: Value,
    /// The names that it has introduced since its last region. Any may be meant for the next.
    introduced: Vec<Parameter<'a>>,
    /// Where each of its open brackets is.
    open: Vec<usize>,
    /// No list of result names starts before this. It spares looking through one list many times.
    no_results_before: usize,
}

impl<'a> ForeignOperation<'a> {
    pub fn new(kind: ScopeKind) -> Self {
        let result = Value { ty: TypeRef::UNSTATED, constant: ConstantId::NONE };
        let (introduced, open) = Default::default();
        Self { kind, has_scope: false, result, introduced, open, no_results_before: 0 }
    }

    /// One of whose result something is known.
    pub fn giving(result: Value) -> Self {
        Self { result, ..Self::new(ScopeKind::Foreign) }
    }

    /// Steps to the end of the operation, or to its next region.
    pub fn skip(
        &mut self,
        parser: &mut Parser<'a, '_>,
        head: &Head<'a>,
        is_top_level: bool,
    ) -> Parsed<Step<'a>> {
        loop {
            if self.open.is_empty() {
                if head.is_generic && parser.cursor.eat(b':') {
                    skip_signature(&mut parser.cursor)?;
                    return Ok(self.finish(parser, head));
                } else if self.is_at_next_statement(parser, is_top_level) {
                    if head.is_generic {
                        return Err(parser.cursor.expected("`:` and the types of the operation"));
                    }
                    return Ok(self.finish(parser, head));
                }
            }
            if parser.cursor.peek() == b'{' && opens_region(parser.cursor) {
                self.open_scope(parser, head)?;
                return Ok(Step::Region(std::mem::take(&mut self.introduced)));
            }
            self.skip_token(parser, head)?;
        }
    }

    fn skip_token(&mut self, parser: &mut Parser<'a, '_>, head: &Head<'a>) -> Parsed<()> {
        let cursor = &mut parser.cursor;
        let (text, position) = (cursor.text, cursor.position);
        match cursor.peek() {
            b'%' => {
                let used = Use::read(cursor)?;
                let name = used.name;
                if !parser.values.foreign_use(used, parser.builder) {
                    self.introduced
                        .push(Parameter { name, stated: Stated::nowhere(TypeRef::UNSTATED) });
                }
            }
            b'@' => parser.builder.note_call(cursor.symbol()?),
            b'#' | b'!' | b'^' => _ = cursor.name(),
            b'<' if head.is_generic || brackets::follows_dialect_name(text, position) => {
                skip_parameters(parser)?;
            }
            b'<' if is_in_name(text[position - 1]) && position >= parser.unpaired_before => {
                if let Err(error) = skip_parameters(parser) {
                    parser.unpaired_before = match error.site.map(|site| site.start) {
                        Some(end) if text[end] != b'<' => end,
                        _ => text.len(),
                    };
                    parser.cursor.take(1);
                }
            }
            b'(' | b'[' | b'{' if self.open.len() == limits::NESTING => {
                return brackets::too_deep(position);
            }
            b'(' | b'[' | b'{' => {
                self.open.push(position);
                cursor.take(1);
            }
            // An interval may be written `[a, b)`.
            closer @ (b')' | b']' | b'}') => match self.open.pop() {
                Some(opening) if (text[opening] == b'{') == (closer == b'}') => _ = cursor.take(1),
                Some(_) => return Err(cursor.expected("a closing bracket")),
                None => return Err(cursor.expected("an operation")),
            },
            ..=b' ' | 0x7F.. => {
                return Err(match self.open.last() {
                    Some(&opening) if cursor.at_end() => {
                        let bracket = char::from(text[opening]);
                        error_at(opening, format!("this `{bracket}` is never closed"))
                    }
                    Some(_) => cursor.expected("a closing bracket"),
                    None => cursor.expected("an operation"),
                });
            }
            next => {
                let word = if next == b'"' { cursor.string()? } else { cursor.word() };
                let is_in_dictionary = matches!(self.open[..], [opening] if text[opening] == b'{');
                if word == TARGET_ENV && is_in_dictionary && cursor.eat(b'=') {
                    self.open_scope(parser, head)?;
                    parser.declare_target()?;
                } else if cursor.position == position {
                    cursor.skip_plain();
                }
            }
        }
        Ok(())
    }

    fn open_scope(&mut self, parser: &mut Parser<'a, '_>, head: &Head<'a>) -> Parsed<()> {
        if std::mem::replace(&mut self.has_scope, true) {
            return Ok(());
        }
        parser.builder.open_scope(self.kind, head.site())
    }

    fn finish(&self, parser: &mut Parser<'a, '_>, head: &Head<'a>) -> Step<'a> {
        if self.has_scope {
            parser.builder.close_scope();
        }
        if let Some(result) = parser.define_foreign_results(head.first_result_name, self.result.ty)
        {
            parser.builder.make_constant(result, self.result.constant);
        }
        Step::Done
    }

    /// Whether the next token begins another operation, a block or an alias, or ends the region.
    fn is_at_next_statement(&mut self, parser: &Parser<'a, '_>, is_top_level: bool) -> bool {
        let mut ahead = parser.cursor;
        // Inside another dialect's operation, that dialect's names may go without a prefix.
        let may_be_bare = || {
            let scope = parser.builder.scope();
            let around = if self.has_scope { &parser.builder[scope.parent] } else { scope };
            around.kind == ScopeKind::Foreign && parser.cursor.starts_line()
        };
        match ahead.peek() {
            b'}' => true,
            b'{' => !ahead.is_at_brace(),
            b'%' if ahead.position >= self.no_results_before => {
                let has_results = skip_result_names(&mut ahead);
                // A loop's `%i = 0` or `%i = %start` is no operation.
                let is_operation = has_results
                    && match ahead.peek_word() {
                        [] => starts_generic_form(ahead),
                        word => names_operation(word) || may_be_bare(),
                    };
                self.no_results_before = ahead.last_end;
                is_operation
            }
            // Within a line it is more likely an argument, as in `call "std.max"(%a) : ...`.
            b'"' if !ahead.starts_line() => generic_name(ahead).is_some_and(|name| {
                !matches!(Role::of(parser.builder.tables, name), Role::Foreign)
            }),
            b'"' => starts_generic_form(ahead),
            b'^' if ahead.starts_line() => {
                ahead.name();
                (ahead.peek() != b'(' || ahead.skip_brackets().is_ok())
                    && ahead.eat(b':')
                    && !matches!(ahead.peek(), b'(' | b'!')
            }
            // In `global @g : !type = value` the type is not being defined.
            b'#' | b'!' if is_top_level && ahead.text[ahead.last_end - 1] != b':' => {
                !ahead.name().contains(&b'.') && ahead.peek() == b'='
            }
            _ => {
                let word = ahead.peek_word();
                ahead.at_end()
                    || word.starts_with(b"tosa.")
                    || matches!(word, b"func.func" | b"return")
                    || (ahead.starts_line() && names_operation(word))
            }
        }
    }
}

/// Whether the `{` at `ahead` opens a region.
pub fn opens_region(mut ahead: Cursor<'_>) -> bool {
    ahead.eat(b'{');
    let has_results = ahead.peek() == b'%';
    if has_results && !skip_result_names(&mut ahead) {
        return false;
    }
    match ahead.peek() {
        b'^' => !has_results,
        b'"' => starts_generic_form(ahead),
        _ => match (ahead.word(), ahead.peek()) {
            // A key of a dictionary, or an item of a list.
            ([], _) | (_, b'=' | b',') => false,
            (word, b'}') => has_results || word == b"tosa.yield",
            _ => true,
        },
    }
}

/// Steps over `%a, %b:2 =`, or as much of that as there is. Returns whether it is all there.
fn skip_result_names(ahead: &mut Cursor<'_>) -> bool {
    while ahead.peek() == b'%' {
        ahead.name();
        if ahead.eat(b':') && ahead.small_number().is_err() {
            break;
        } else if !ahead.eat(b',') {
            return ahead.eat(b'=');
        }
    }
    false
}

/// For a place at which an operation may well start. A damaged one of TOSA's must not be stepped over.
fn starts_generic_form(mut ahead: Cursor<'_>) -> bool {
    generic_name(ahead).is_some()
        || (ahead.rest().starts_with(b"\"tosa.") && ahead.string().is_ok() && ahead.peek() == b'(')
}

/// If an operation in the generic form starts at `ahead`, its name. It has only values in its first
/// brackets, unlike the argument in `pdl.operation "tosa.abs"(%a : !pdl.value)`.
fn generic_name<'a>(mut ahead: Cursor<'a>) -> Option<&'a [u8]> {
    let name = (ahead.peek() == b'"').then(|| ahead.string().ok())??;
    ahead.expect(b'(').ok()?;
    while ahead.peek() == b'%' {
        Use::read(&mut ahead).ok()?;
        ahead.eat(b',');
    }
    (ahead.eat(b')') && matches!(ahead.peek(), b':' | b'<' | b'(' | b'[' | b'{')).then_some(name)
}

/// Steps over `<...>`, and notes each symbol in it, since that may name a function that is called.
fn skip_parameters(parser: &mut Parser<'_, '_>) -> Parsed<()> {
    let mut next = parser.cursor.position;
    parser.cursor.skip_brackets()?;
    let text = &parser.cursor.text[..parser.cursor.last_end];
    while let Some(sign) = text.get(next..).and_then(|rest| memchr::memchr(b'@', rest)) {
        let mut at = Cursor::at(text, next + sign);
        let Ok(symbol) = at.symbol() else { break };
        parser.builder.note_call(symbol);
        next = at.last_end;
    }
    Ok(())
}

/// `(A, B) -> R` or an alias of that, with which the generic form ends.
fn skip_signature(cursor: &mut Cursor<'_>) -> Parsed<()> {
    if cursor.peek() == b'(' {
        cursor.skip_brackets()?;
        if !cursor.eat_marks(b"->") {
            return Err(cursor.expected("`->`"));
        }
    }
    cursor.skip_type()
}
