//! Steps over an operation of another dialect, whose grammar is unknown.
//!
//! All that matters is where it ends, which names it defines, and that its regions are read, since
//! TOSA operations may stand in them.

use super::Reader;
use super::blocks::{Head, Parameter, names_operation};
use super::cursor::{Cursor, Parsed};
use super::scopes::Owner;
use crate::graph::{Attribute, ConstantId, TypeRef, Value};

impl<'a> Reader<'a, '_> {
    pub(super) fn foreign_operation(&mut self, head: &Head<'a>) -> Parsed<()> {
        let constant = if head.name == b"arith.constant" {
            self.arith_constant(head)?
        } else {
            Value::of(TypeRef::UNSTATED)
        };
        if matches!(head.name, b"module" | b"builtin.module") {
            self.module(head)?;
        } else {
            self.foreign_text(head, Owner::Foreign)?;
        }

        let mut results =
            (0..self.named_result_count(head)).map(|_| self.graph.add_value(constant));
        if let Some(first) = results.next() {
            results.for_each(drop);
            self.name_results(head, first, None);
        }
        Ok(())
    }

    fn module(&mut self, head: &Head<'a>) -> Parsed<()> {
        let outer = self.graph.module_of(self.graph.nodes.len());
        self.graph.module_starts.push((self.graph.nodes.len(), head.start + 1));
        let (operators, targets) = (self.graph.operator_count(), self.targets.len());
        // Its own name is no use of a function.
        if self.cursor.peek() == b'@' {
            self.cursor.symbol()?;
        }
        self.foreign_text(head, Owner::Module)?;
        if self.graph.operator_count() == operators {
            self.targets.truncate(targets);
        }
        self.graph.module_starts.push((self.graph.nodes.len(), outer));
        Ok(())
    }

    /// The one operation of another dialect that counts as a compile-time constant.
    fn arith_constant(&mut self, head: &Head<'a>) -> Parsed<Value> {
        let mut attribute = Attribute::Other;
        if head.is_generic {
            self.cursor.expect(b'(').and_then(|()| self.cursor.expect(b')'))?;
            let is_property = self.cursor.eat(b'<');
            self.dictionary(|reader, name, has_value| {
                if name == b"value" && has_value && !reader.is_at_number() {
                    reader.attribute().map(|value| attribute = value)
                } else {
                    reader.skip_value()
                }
            })?;
            if is_property {
                self.cursor.expect(b'>')?;
            }
        } else {
            if self.cursor.peek() == b'{' {
                self.cursor.skip_brackets()?;
            }
            if !self.is_at_number() {
                attribute = self.attribute()?;
            }
        }
        Ok(match attribute {
            Attribute::Tensor(value) if !self.graph.view(value).is_shape(self.graph.tables) => {
                self.graph[value]
            }
            _ => Value { ty: TypeRef::UNSTATED, constant: ConstantId::OPAQUE },
        })
    }

    /// A scalar constant is no operand of TOSA's, and may be of any width.
    fn is_at_number(&self) -> bool {
        matches!(self.cursor.peek(), b'0'..=b'9' | b'-')
    }

    /// Reads up to the start of whatever follows the operation.
    fn foreign_text(&mut self, head: &Head<'a>, owner: Owner) -> Parsed<()> {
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
                b'{' if self.opens_region() => {
                    _ = self.region(owner, &std::mem::take(&mut introduced))?
                }
                b'{' if owner == Owner::Module => self.foreign_dictionary()?,
                b'{' => self.noting_symbols(Self::foreign_dictionary)?,
                b'<' => self.noting_symbols(|reader| reader.cursor.skip_brackets())?,
                b'@' => {
                    let symbol = self.cursor.symbol()?;
                    if let Some(mentions) = &mut self.mentions {
                        mentions.symbols.insert(symbol);
                    }
                }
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
        if let Some(mentions) = &mut self.mentions {
            let text = &self.cursor.text[..self.cursor.last_end];
            let signs = memchr::memchr_iter(b'@', &text[start..]);
            mentions
                .symbols
                .extend(signs.filter_map(|sign| Cursor::at(text, start + sign).symbol().ok()));
        }
        Ok(())
    }

    /// A use, which is noted, or a name that is introduced, which is returned.
    fn foreign_name(&mut self) -> Parsed<Option<Parameter<'a>>> {
        match (self.host_operand()?, &mut self.mentions) {
            ((Ok(value), span), Some(mentions)) => mentions.foreign_uses.push((value, span)),
            ((Ok(_), _), None) => {}
            ((Err(name), _), _) => {
                return Ok(Some((name, self.graph.add_value(Value::of(TypeRef::UNSTATED)))));
            }
        }
        Ok(None)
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
            b'#' | b'!' if self.scopes.is_top_level() => {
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
            (word, _) => names_operation(word),
        }
    }
}
