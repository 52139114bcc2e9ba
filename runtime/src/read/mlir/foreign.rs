//! Steps over an operation of another dialect, whose grammar is unknown.
//!
//! All that matters is where it ends, which names it defines, and that its regions are read, since
//! TOSA operations may stand in them.

use super::blocks::{Head, Parameter, names_operation};
use super::cursor::{Cursor, Parsed};
use super::meaning::{self, Role};
use super::types::Stated;
use super::{Reader, lossy};
use crate::graph::{Attribute, ScopeKind, TypeRef, Value};

impl<'a> Reader<'a, '_> {
    pub(super) fn foreign_operation(&mut self, head: &Head<'a>, role: Role) -> Parsed<()> {
        self.builder.foreign_operation(&lossy(&head.name), head.site());
        match role {
            Role::Constant => self.arith_constant(head),
            Role::Cast => self.tensor_cast(head),
            Role::Module => {
                // Its own name is no use of a function.
                if self.cursor.peek() == b'@' {
                    self.cursor.symbol()?;
                }
                self.foreign_text(head, ScopeKind::Module)
            }
            _ => self.skip_operation(head),
        }
    }

    /// Steps over an operation, and defines its results, of which nothing is known.
    pub(super) fn skip_operation(&mut self, head: &Head<'a>) -> Parsed<()> {
        self.foreign_text(head, ScopeKind::Foreign)?;
        self.bind_foreign_results(head, TypeRef::UNSTATED);
        Ok(())
    }

    /// `%a : A to B`, or `(%a) : (A) -> B`.
    fn tensor_cast(&mut self, head: &Head<'a>) -> Parsed<()> {
        let stack = self.stated_types.len();
        self.cursor.eat(b'(');
        let (from, _) = self.used_value()?;
        self.cursor.eat(b')');
        self.cursor.skip_dictionary()?;
        self.cursor.expect(b':')?;
        if head.is_generic {
            self.aliased_types(Self::function_type)?;
        } else {
            self.type_tuple()?;
            self.cursor.word();
            self.type_tuple()?;
        }
        let types = self.stated_types.split_off(stack);
        let [before, after] = &types[..] else {
            return Err(super::operations::miscount(head.start, "has", 2, "value", types.len()));
        };
        self.builder.assume_type(from, before.ty);
        self.mention_type(from, before);
        if let Some(to) = self.bind_foreign_results(head, after.ty) {
            self.builder.cast(from, to);
            self.mention_type(to, after);
            if let Some(mentions) = &mut self.mentions {
                self.cursor.skip_location()?;
                mentions.defined_at.insert(to, (self.cursor.last_end, head.start));
            }
        }
        Ok(())
    }

    fn arith_constant(&mut self, head: &Head<'a>) -> Parsed<()> {
        let mut attribute = Attribute::Other;
        if head.is_generic {
            self.cursor.expect(b'(').and_then(|()| self.cursor.expect(b')'))?;
            self.properties_and_attributes(|reader, name, has_value| {
                if name == b"value" && has_value && !reader.is_at_number() {
                    reader.attribute().map(|value| attribute = value)
                } else {
                    reader.cursor.skip_value()
                }
            })?;
        } else {
            self.cursor.skip_dictionary()?;
            if !self.is_at_number() {
                attribute = self.attribute()?;
            }
        }
        self.foreign_text(head, ScopeKind::Foreign)?;
        let Value { ty, constant } = meaning::foreign_constant(self.builder, attribute);
        if let Some(result) = self.bind_foreign_results(head, ty) {
            self.builder.make_constant(result, constant);
        }
        Ok(())
    }

    /// A scalar constant is no operand of TOSA's, and may be of any width.
    fn is_at_number(&self) -> bool {
        matches!(self.cursor.peek(), b'0'..=b'9' | b'-')
    }

    /// Reads up to the start of whatever follows the operation.
    fn foreign_text(&mut self, head: &Head<'a>, kind: ScopeKind) -> Parsed<()> {
        self.builder.open_scope(kind, head.site())?;
        self.foreign_tokens(head)?;
        self.builder.close_scope();
        Ok(())
    }

    fn foreign_tokens(&mut self, head: &Head<'a>) -> Parsed<()> {
        let is_module = self.builder.scope().kind == ScopeKind::Module;
        // Any name that the operation introduces may be meant for its regions.
        let mut introduced: Vec<Parameter<'a>> = Vec::new();
        let mut open_brackets = 0usize;
        let mut no_results_before = 0;
        loop {
            if open_brackets == 0 && head.is_generic && self.cursor.eat(b':') {
                return self.skip_signature();
            }
            if open_brackets == 0 && self.starts_something_else(&mut no_results_before) {
                let untyped = || self.cursor.expected("`:` and the types of the operation");
                return if head.is_generic { Err(untyped()) } else { Ok(()) };
            }
            match self.cursor.peek() {
                b'%' => introduced.extend(self.foreign_name()?),
                b'"' => _ = self.cursor.string()?,
                b'{' if self.opens_region() => _ = self.region(&std::mem::take(&mut introduced))?,
                b'{' if is_module => self.dictionary(Self::host_attribute)?,
                b'{' => self.noting_symbols(Self::foreign_dictionary)?,
                b'<' => self.noting_symbols(|reader| reader.cursor.skip_brackets())?,
                b'@' => self.builder.note_call(self.cursor.symbol()?),
                b'#' | b'!' | b'^' => _ = self.cursor.name(),
                b'(' | b'[' => open_brackets += self.cursor.take(1).len(),
                b')' | b']' if open_brackets > 0 => open_brackets -= self.cursor.take(1).len(),
                b')' | b']' | b'}' | ..=b' ' | 0x7F.. => {
                    return Err(self.cursor.expected(if open_brackets > 0 {
                        "a closing bracket"
                    } else {
                        "an operation"
                    }));
                }
                _ => {
                    _ = !self.cursor.word().is_empty()
                        || self.cursor.eat_marks(b"->")
                        || !self.cursor.take(1).is_empty()
                }
            }
        }
    }

    /// `(A, B) -> R` or an alias of that, with which the generic form ends.
    fn skip_signature(&mut self) -> Parsed<()> {
        if self.cursor.peek() == b'(' {
            self.cursor.skip_brackets()?;
            if !self.cursor.eat_marks(b"->") {
                return Err(self.cursor.expected("`->`"));
            }
        }
        self.skip_type()
    }

    /// Steps over attributes, which may name a function that is called.
    fn noting_symbols(&mut self, skip: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let start = self.cursor.position;
        skip(self)?;
        let text = &self.cursor.text[..self.cursor.last_end];
        let mut next = start;
        while let Some(sign) = text.get(next..).and_then(|rest| memchr::memchr(b'@', rest)) {
            let mut at = Cursor::at(text, next + sign);
            match at.symbol() {
                Ok(symbol) => self.builder.note_call(symbol),
                Err(_) => break,
            }
            next = at.last_end;
        }
        Ok(())
    }

    /// A use, which is noted, or a name that is introduced, which is returned.
    fn foreign_name(&mut self) -> Parsed<Option<Parameter<'a>>> {
        let used = self.value_name()?;
        let (name, found) = (used.name, self.find(&used));
        self.mention_foreign_use(found, used);
        Ok(found.is_none().then(|| Parameter { name, stated: Stated::nowhere(TypeRef::UNSTATED) }))
    }

    /// Whether the next token begins another operation, a block, an alias, or the end of a region.
    fn starts_something_else(&self, no_results_before: &mut usize) -> bool {
        let mut ahead = self.cursor;
        match ahead.peek() {
            b'}' => true,
            b'{' => ahead.rest().starts_with(b"{-#"),
            b'%' if ahead.position >= *no_results_before => {
                let starts_line = ahead.starts_line();
                while ahead.peek() == b'%' {
                    ahead.name();
                    *no_results_before = ahead.last_end;
                    if (ahead.eat(b':') && ahead.small_number().is_err()) || !ahead.eat(b',') {
                        break;
                    }
                }
                // A loop's `%i = 0` or `%i = %start` is no operation.
                ahead.eat(b'=')
                    && (ahead.peek() == b'"'
                        || names_operation(ahead.peek_word())
                        || (starts_line && !ahead.peek_word().is_empty()))
            }
            b'"' => {
                let starts_line = ahead.starts_line();
                ahead.string().is_ok_and(|name| starts_line || name.contains(&b'.'))
                    && ahead.peek() == b'('
            }
            b'^' if ahead.starts_line() => {
                ahead.name();
                (ahead.peek() != b'(' || ahead.skip_brackets().is_ok()) && ahead.peek() == b':'
            }
            b'#' | b'!' if self.regions.is_top_level() => {
                !ahead.name().is_empty() && ahead.peek() == b'='
            }
            _ => {
                let word = ahead.peek_word();
                ahead.at_end()
                    || word.starts_with(b"tosa.")
                    || word == b"func.func"
                    || (names_operation(word) && (ahead.starts_line() || word == b"return"))
            }
        }
    }

    /// Whether the `{` that comes next opens a region, and not a dictionary.
    pub(super) fn opens_region(&self) -> bool {
        let mut ahead = self.cursor;
        ahead.eat(b'{');
        let first =
            if ahead.peek() == b'"' { ahead.string().unwrap_or_default() } else { ahead.word() };
        match (first, ahead.peek()) {
            ([], next) => matches!(next, b'%' | b'^'),
            (_, b'=' | b',') => false,
            (word, b'}') => word == b"tosa.yield",
            // Inside another dialect's operation, that dialect's names may go without a prefix.
            _ => true,
        }
    }
}
