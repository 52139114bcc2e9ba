//! The frame of a file: aliases, regions, blocks, and the start of each operation.

use super::cursor::{Parsed, error_at};
use super::scopes::{Owner, User};
use super::types::Stated;
use super::{Reader, lossy};
use crate::draft::Site;
use crate::graph::{Run, TypeRef, Value, ValueId};
use crate::limits;

/// `%name`, or `%name:count`, before an `=`.
pub struct ResultName<'a> {
    pub name: &'a [u8],
    pub count: u32,
}

/// The start of an operation, up to its name.
pub struct Head<'a> {
    pub start: usize,
    /// Where its results' names begin on the reader's stack.
    pub first_result_name: usize,
    pub name: &'a [u8],
    pub name_start: usize,
    pub is_generic: bool,
}

/// A value that an operation hands to one of its regions by name.
pub type Parameter<'a> = (&'a [u8], ValueId);

/// What a region takes, and what its last operation yields if that is a `tosa.yield`.
pub struct Signature {
    pub inputs: Run,
    pub outputs: Option<Run>,
    /// Whether its inputs are the parameters that it was handed, and not those of a label.
    pub takes_parameters: bool,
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
    word.contains(&b'.') || BARE_NAMES.contains(&word)
}

impl<'a> Reader<'a, '_> {
    pub(super) fn file(&mut self) -> Parsed<()> {
        self.open_scope(Owner::Module)?;
        while !self.cursor.at_end() {
            if matches!(self.cursor.peek(), b'#' | b'!') {
                self.alias_definition()?;
            } else if self.cursor.eat_marks(b"{-#") {
                self.file_metadata()?;
            } else {
                self.operation()?;
            }
        }
        self.close_scope();
        if self.scopes.has_forward_use {
            let cycles = crate::read::order::cycles(&self.graph);
            self.graph.defects.extend(cycles);
        }
        Ok(())
    }

    /// Only notes where the value is. Most aliases are locations, which nothing may ever need.
    fn alias_definition(&mut self) -> Parsed<()> {
        let (start, name) = (self.cursor.position, self.cursor.name());
        self.cursor.expect(b'=')?;
        if self.aliases.insert(name, self.cursor.position).is_some() {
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
                _ if self.cursor.literal().is_empty() => {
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

    /// Reads `{ ... }`. The `parameters` are the region's inputs unless its first block has a label.
    pub(super) fn region(
        &mut self,
        owner: Owner,
        parameters: &[Parameter<'a>],
    ) -> Parsed<Signature> {
        let opening = self.cursor.position;
        self.cursor.expect(b'{')?;
        self.open_scope(owner)?;
        let inputs = if self.cursor.peek() == b'^' {
            self.block_label()?
        } else {
            self.graph.link(parameters.iter().map(|(_, value)| *value))
        };
        let takes_parameters =
            self.graph.linked(inputs).first() == parameters.first().map(|(_, value)| value);
        if owner != Owner::Graph || takes_parameters {
            parameters.iter().for_each(|(name, value)| _ = self.scopes.define(name, *value, 1));
        }
        if let Some(mentions) = &mut self.mentions {
            let place = (self.cursor.last_end, self.cursor.position);
            mentions
                .defined_at
                .extend(self.graph.linked(inputs).iter().map(|input| (*input, place)));
        }
        let mut outputs = None;
        while !self.cursor.eat(b'}') {
            if self.cursor.at_end() {
                return Err(error_at(
                    opening,
                    "this `{` is never closed; the file may be cut short",
                ));
            } else if self.cursor.peek() == b'^' {
                self.scopes.begin_block();
                self.block_label()?;
            } else {
                outputs = self.operation()?;
            }
        }
        self.close_scope();
        Ok(Signature { inputs, outputs, takes_parameters })
    }

    /// `^bb0(%a: T, %b: T):`
    fn block_label(&mut self) -> Parsed<Run> {
        self.cursor.name();
        let parameters = if self.cursor.peek() == b'(' { self.parameters()? } else { Vec::new() };
        self.cursor.expect(b':')?;
        parameters.iter().for_each(|(name, value)| _ = self.scopes.define(name, *value, 1));
        Ok(self.graph.link(parameters.into_iter().map(|(_, value)| value)))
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
            let stated = self.ty()?;
            let value = self.typed_value(&stated);
            self.name_value(value, name, 1);
            parameters.push((name, value));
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

    pub(super) fn typed_value(&mut self, stated: &Stated) -> ValueId {
        let value = self.graph.add_value(Value::of(TypeRef::UNSTATED));
        self.state_type(value, stated, None);
        value
    }

    fn name_value(&mut self, first: ValueId, name: &'a [u8], count: u32) {
        if let Some(mentions) = &mut self.mentions {
            mentions.names.extend(
                (0..count).map(|index| (first.plus(index), (name, (count > 1).then_some(index)))),
            );
        }
    }

    /// Returns what the operation yields, if it is a `tosa.yield`.
    fn operation(&mut self) -> Parsed<Option<Run>> {
        let head = self.head()?;
        let mut yielded = None;
        match head.name {
            b"tosa.yield" => {
                yielded =
                    Some(self.terminator(&head, Some(User { name: "yield", site: head.site() }))?)
            }
            [b't', b'o', b's', b'a', b'.', name @ ..] => self.tosa_operation(&head, name)?,
            b"func.func" => self.function(&head)?,
            b"func.return" | b"return" if self.scopes.owner() == Owner::Function => {
                _ = self.terminator(&head, None)?
            }
            _ => self.spirv_or_foreign_operation(&head)?,
        }
        self.cursor.skip_location()?;
        self.result_names.truncate(head.first_result_name);
        self.graph.excess().map_or(Ok(yielded), |message| Err(error_at(head.start, message)))
    }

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
        let name = if is_generic { self.cursor.string()? } else { self.cursor.word() };
        // Inside another dialect's operation, that dialect's names may go without a prefix.
        let may_be_bare = is_generic || self.scopes.owner() == Owner::Foreign;
        if !names_operation(name) && (name.is_empty() || !may_be_bare) {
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

    /// Gives the names before the `=` to consecutive values. `user` answers for a name that is taken.
    pub(super) fn name_results(&mut self, head: &Head<'a>, mut next: ValueId, user: Option<User>) {
        for index in head.first_result_name..self.result_names.len() {
            let ResultName { name, count } = self.result_names[index];
            if let (false, Some(user)) = (self.scopes.define(name, next, count as u16), user) {
                self.report(user, "redefined-value", format!("{} is defined twice", lossy(name)));
            }
            self.name_value(next, name, count);
            next = next.plus(count);
        }
    }
}

impl Head<'_> {
    pub fn site(&self) -> Site {
        Site { start: self.name_start, end: self.name_start }
    }
}
