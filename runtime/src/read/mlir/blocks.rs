//! The frame of a file: aliases, regions, blocks, and the start of each operation.

use std::borrow::Cow;

use super::cursor::{Parsed, error_at};
use super::meaning::{self, Role};
use super::types::Stated;
use super::{Reader, lossy};
use crate::graph::ScopeKind;
use crate::limits;
use crate::report::diagnostic::Site;

/// `%name`, or `%name:count`, before an `=`.
#[derive(Clone, Copy)]
pub struct ResultName<'a> {
    pub name: &'a [u8],
    pub count: u32,
}

/// The start of an operation, up to its name.
pub struct Head<'a> {
    pub start: usize,
    /// Where its results' names begin on the reader's stack.
    pub first_result_name: usize,
    pub name: Cow<'a, [u8]>,
    pub name_start: usize,
    pub is_generic: bool,
}

/// A value that an operation hands to one of its regions by name.
pub struct Parameter<'a> {
    pub name: &'a [u8],
    pub stated: Stated,
}

/// What a module or a function may write without its dialect.
const BARE_NAMES: [&[u8]; 7] = [
    b"return",
    b"call",
    b"call_indirect",
    b"constant",
    b"func",
    b"module",
    b"unrealized_conversion_cast",
];

pub fn names_operation(word: &[u8]) -> bool {
    word.starts_with(b"tosa.") || word.contains(&b'.') || BARE_NAMES.contains(&word)
}

impl<'a> Reader<'a, '_> {
    pub(super) fn file(&mut self) -> Parsed<()> {
        self.regions.open(ScopeKind::Module, 0);
        while !self.cursor.at_end() {
            if matches!(self.cursor.peek(), b'#' | b'!') {
                self.alias_definition()?;
            } else if self.cursor.eat_marks(b"{-#") {
                self.file_metadata()?;
            } else {
                self.operation()?;
            }
        }
        self.close_region();
        self.fill_resources();
        Ok(())
    }

    /// Only notes where the value is. Most aliases are locations, which nothing may ever need.
    fn alias_definition(&mut self) -> Parsed<()> {
        let (start, name) = (self.cursor.position, self.cursor.name());
        self.cursor.expect(b'=')?;
        if self.aliases.definitions.insert(name, self.cursor.position).is_some() {
            let error = error_at(start, format!("the alias `{}` is defined twice", lossy(name)));
            return Err(Box::new(
                error.help("if the file holds several models, pass --split-input-file"),
            ));
        }
        loop {
            match self.cursor.peek() {
                b'"' => _ = self.cursor.string()?,
                b'#' | b'!' | b'@' => _ = self.cursor.name(),
                b'(' | b'[' | b'{' => {}
                _ if self.cursor.literal_text().is_empty() => {
                    return Err(self.cursor.expected("the value of the alias"));
                }
                _ => {}
            }
            while matches!(self.cursor.peek(), b'<' | b'(' | b'[' | b'{')
                && !self.cursor.rest().starts_with(b"{-#")
            {
                self.cursor.skip_brackets()?;
            }
            if ![&b"::"[..], b":", b"->"].iter().any(|marks| self.cursor.eat_marks(marks)) {
                return Ok(());
            }
        }
    }

    /// Reads `{ ... }` into the builder's present scope. The `parameters` are its inputs unless its
    /// first block has a label; returns whether they are.
    pub(super) fn region(&mut self, parameters: &[Parameter<'a>]) -> Parsed<bool> {
        let (opening, kind) = (self.cursor.position, self.builder.scope().kind);
        self.cursor.expect(b'{')?;
        self.regions.open(kind, opening);
        let takes_parameters = self.cursor.peek() != b'^';
        if !takes_parameters {
            let own = self.block_label()?;
            self.bind_parameters(&own, true);
        }
        if takes_parameters || kind != ScopeKind::Nested {
            self.bind_parameters(parameters, takes_parameters);
        }
        let mut has_yielded = false;
        while !self.cursor.eat(b'}') {
            if self.cursor.at_end() {
                return Err(error_at(
                    opening,
                    "this `{` is never closed; the file may be cut short",
                ));
            } else if self.cursor.peek() == b'^' {
                self.regions.begin_block(self.cursor.position);
                let own = self.block_label()?;
                self.bind_parameters(&own, false);
                has_yielded = false;
                continue;
            } else if has_yielded {
                meaning::misplaced_yield(self.builder);
            }
            has_yielded = self.operation()? && kind == ScopeKind::Nested;
        }
        self.close_region();
        Ok(takes_parameters)
    }

    fn bind_parameters(&mut self, parameters: &[Parameter<'a>], are_inputs: bool) {
        let has_inputs =
            matches!(self.builder.scope().kind, ScopeKind::Function | ScopeKind::Nested);
        for Parameter { name, stated } in parameters {
            let value = self.bind(ResultName { name, count: 1 }, stated.ty, false);
            self.mention_type(value, stated);
            if are_inputs && has_inputs {
                self.builder.input(value, name.get(1..).unwrap_or_default());
            }
            if let Some(mentions) = self.mentions.as_mut().filter(|_| are_inputs) {
                mentions.defined_at.insert(value, (self.cursor.last_end, self.cursor.position));
            }
        }
    }

    /// `^bb0(%a: T, %b: T):`
    fn block_label(&mut self) -> Parsed<Vec<Parameter<'a>>> {
        self.cursor.name();
        let parameters = if self.cursor.peek() == b'(' { self.parameters()? } else { Vec::new() };
        self.cursor.expect(b':').map(|()| parameters)
    }

    /// `(%a: T {attributes} loc(...), %b: T)`. A function's declaration leaves the names out.
    pub(super) fn parameters(&mut self) -> Parsed<Vec<Parameter<'a>>> {
        let mut parameters = Vec::new();
        self.cursor.expect(b'(')?;
        while !self.cursor.eat(b')') {
            let name = if self.cursor.peek() == b'%' { self.cursor.name() } else { &[] };
            if !name.is_empty() {
                self.cursor.expect(b':')?;
            }
            parameters.push(Parameter { name, stated: self.ty()? });
            self.end_of_parameter()?;
        }
        Ok(parameters)
    }

    /// What follows the type of a parameter or of a function's result.
    pub(super) fn end_of_parameter(&mut self) -> Parsed<()> {
        if self.cursor.peek() == b'{' {
            self.cursor.skip_brackets()?;
        }
        self.cursor.skip_location()?;
        if self.cursor.eat(b',') || self.cursor.peek() == b')' {
            Ok(())
        } else {
            Err(self.cursor.expected("`,` or `)`"))
        }
    }

    /// Returns whether it is a `tosa.yield`.
    fn operation(&mut self) -> Parsed<bool> {
        let head = self.head()?;
        let role = Role::of(self.builder.tables, &head.name);
        match role {
            Role::Tosa(start) => self.tosa_operation(&head, &head.name[start..])?,
            Role::Spirv(start, format) => {
                self.spirv_operation(&head, format, &head.name[start..])?
            }
            Role::SpirvConstant(form) => self.spirv_constant(&head, form)?,
            Role::Yield => self.yielded_values(&head)?,
            Role::Function => self.function(&head)?,
            Role::Return if self.regions.kind() == ScopeKind::Function => {
                self.returned_values(&head)?
            }
            _ => self.foreign_operation(&head, role)?,
        }
        self.cursor.skip_location()?;
        self.result_names.truncate(head.first_result_name);
        Ok(matches!(role, Role::Yield))
    }

    #[inline]
    fn head(&mut self) -> Parsed<Head<'a>> {
        let (start, first_result_name) = (self.cursor.position, self.result_names.len());
        let mut total = 0usize;
        while self.cursor.peek() == b'%' {
            let name = self.cursor.name();
            let count = if self.cursor.eat(b':') { self.cursor.small_number()? } else { 1 };
            if count == 0 {
                return Err(error_at(start, "a name cannot stand for no results"));
            }
            total += count as usize;
            if total > limits::OPERANDS {
                return Err(error_at(
                    start,
                    limits::exceeded("the number of results", limits::OPERANDS),
                ));
            }
            self.result_names.push(ResultName { name, count });
            if !self.cursor.eat(b',') {
                self.cursor.expect(b'=')?;
                break;
            }
        }
        let before = self.cursor;
        let is_generic = self.cursor.peek() == b'"';
        let name = self.cursor.word_or_string()?;
        // Inside another dialect's operation, that dialect's names may go without a prefix.
        let may_be_bare = is_generic || self.regions.kind() == ScopeKind::Foreign;
        if !names_operation(&name) && (name.is_empty() || !may_be_bare) {
            return Err(before.expected("an operation"));
        }
        Ok(Head {
            start,
            first_result_name,
            name,
            name_start: before.position + usize::from(is_generic),
            is_generic,
        })
    }

    pub(super) fn named_result_count(&self, head: &Head<'a>) -> usize {
        self.result_names[head.first_result_name..].iter().map(|result| result.count as usize).sum()
    }
}

impl Head<'_> {
    pub fn site(&self) -> Site {
        Site { start: self.name_start, end: self.name_start }
    }
}
