//! The state of reading one text, and the pieces of grammar that several kinds of operation share.

use std::ops::Range;

use tosa_tables::text::counted;
use tosa_tables::validate::Side;

use super::aliases::Aliases;
use super::attributes::Attributes;
use super::cursor::{Cursor, Parsed, error_at, site_at};
use super::types::{Stated, Types};
use super::values::{Definition, Use, Values};
use super::{Mentions, dialects, older};
use crate::graph::{Attribute, Builder, Run, TypeRef, ValueId};
use crate::read::older::{Older, Parts};

pub struct Parser<'a, 'b> {
    pub cursor: Cursor<'a>,
    pub builder: &'b mut Builder<'a>,
    pub types: Types<'a>,
    pub attributes: Attributes<'a>,
    pub values: Values<'a>,
    /// The names of the results of the open operations, those of the innermost last.
    pub result_names: Vec<Definition<'a>>,
    /// In a foreign operation, the search for a `>` has failed from somewhere before this. It is not
    /// tried again over the same text, which would take quadratic time.
    pub unpaired_before: usize,
    pub older: Older,
    /// Given only if the text is to be edited.
    pub mentions: Option<&'b mut Mentions<'a>>,
}

/// A named argument of a function, a block or a region.
pub struct Parameter<'a> {
    pub name: &'a [u8],
    pub stated: Stated,
}

impl<'a, 'b> Parser<'a, 'b> {
    pub fn new(
        text: &'a [u8],
        builder: &'b mut Builder<'a>,
        mentions: Option<&'b mut Mentions<'a>>,
    ) -> Self {
        let (mut types, mut values) = (Types::default(), Values::default());
        types.elements = mentions.is_some().then(Default::default);
        values.foreign_uses = mentions.is_some().then(Vec::new);
        let (attributes, result_names) = Default::default();
        Self {
            cursor: Cursor::new(text),
            builder,
            types,
            attributes,
            values,
            result_names,
            unpaired_before: 0,
            older: Older::default(),
            mentions,
        }
    }

    /// Completes the mentions. Returns the aliases of attributes, among which are the locations.
    pub fn finish(self) -> Aliases<'a> {
        let is_edited = self.mentions.is_some();
        if let Some(mentions) = self.mentions {
            mentions.elements = self.types.elements.unwrap_or_default();
            for (new, old) in &self.older.types_like {
                let element = mentions.elements.get(old).cloned();
                mentions.elements.extend(element.map(|element| (*new, element)));
            }
            mentions.foreign_uses = self.values.foreign_uses.unwrap_or_default();
        }
        self.older.finish(self.builder, is_edited);
        self.attributes.aliases
    }

    #[inline]
    pub fn ty(&mut self) -> Parsed<Stated> {
        self.types.read(&mut self.cursor, self.builder)
    }

    #[inline]
    pub fn attribute(&mut self) -> Parsed<Attribute<'a>> {
        self.attributes.read(&mut self.cursor, &mut self.types, self.builder)
    }

    /// Reads a use. A value that is not defined yet is declared.
    #[inline(always)]
    pub fn used_value(&mut self) -> Parsed<(ValueId, Use<'a>)> {
        let used = Use::read(&mut self.cursor)?;
        Ok((self.values.resolve(&used, self.builder), used))
    }

    /// Reads `{name = value, flag}`. `entry` is called at each value with its name and whether there
    /// is one, and must read it.
    #[inline]
    pub fn dictionary(
        &mut self,
        mut entry: impl FnMut(&mut Self, &[u8], bool) -> Parsed<()>,
    ) -> Parsed<()> {
        self.cursor.expect(b'{')?;
        while !self.cursor.eat(b'}') {
            let name = self.cursor.word_or_string()?;
            if name.is_empty() {
                return Err(self.cursor.expected("the name of an attribute"));
            }
            let has_value = self.cursor.eat(b'=');
            entry(self, &name, has_value)?;
            if !self.cursor.eat(b',') && self.cursor.peek() != b'}' {
                return Err(self.cursor.expected("`,` or `}`"));
            }
        }
        Ok(())
    }

    /// `<{properties}> {attributes}`, each part optional.
    pub fn properties_and_attributes(
        &mut self,
        mut entry: impl FnMut(&mut Self, &[u8], bool) -> Parsed<()>,
    ) -> Parsed<()> {
        if self.cursor.eat(b'<') {
            self.dictionary(&mut entry)?;
            self.cursor.expect(b'>')?;
        }
        if self.cursor.peek() == b'{' { self.dictionary(entry) } else { Ok(()) }
    }

    /// Reads the value of the attribute `name` of the builder's present operation, or of its old
    /// `parts`.
    #[inline]
    pub fn operation_attribute(
        &mut self,
        name: &[u8],
        has_value: bool,
        parts: &mut Parts<'a>,
    ) -> Parsed<()> {
        match self.builder.operation().operator.attribute_index(name) {
            Some(slot) => self.known_attribute(slot, name, has_value),
            None => older::attribute(self, name, has_value, parts),
        }
    }

    /// The same for one that has index `slot` among its operator's.
    #[inline(always)]
    pub fn known_attribute(&mut self, slot: usize, name: &[u8], has_value: bool) -> Parsed<()> {
        let node = self.builder.operation();
        if !matches!(self.builder.attributes_of(node)[slot], Attribute::Absent) {
            return Err(dialects::given_twice(name, site_at(self.cursor.position)));
        }
        let (first, kind) = (self.cursor.peek(), &node.operator.attributes[slot].kind);
        let value = if has_value { self.attribute()? } else { Attribute::Other };
        if self.mentions.is_some() && older::is_old_spelling(self.builder, kind, first, value) {
            self.older.note_spelling(self.builder);
        }
        self.builder.set_attribute(slot, value);
        Ok(())
    }

    /// Reads a `#tosa.target_env` as the target of the builder's present scope.
    pub fn declare_target(&mut self) -> Parsed<()> {
        let (text, start) = self.attributes.target(&mut self.cursor)?;
        self.builder.declare_target(text, site_at(start));
        Ok(())
    }

    /// `(%a: T {attributes} loc(...), %b: T)`. A function's declaration leaves the names out.
    /// `side` is given if they are the inputs or the outputs of a function.
    pub fn parameters(&mut self, side: Option<Side>) -> Parsed<Vec<Parameter<'a>>> {
        let mut parameters = Vec::new();
        self.cursor.expect(b'(')?;
        while !self.cursor.eat(b')') {
            let name = if self.cursor.peek() == b'%' { self.cursor.name() } else { &[] };
            if !name.is_empty() {
                self.cursor.expect(b':')?;
            }
            parameters.push(Parameter { name, stated: self.ty()? });
            match side.filter(|_| self.cursor.peek() == b'{') {
                Some(side) => self.port_attributes(side, parameters.len() - 1)?,
                None => self.cursor.skip_dictionary()?,
            }
            self.cursor.skip_location()?;
            if !self.cursor.eat(b',') && self.cursor.peek() != b')' {
                return Err(self.cursor.expected("`,` or `)`"));
            }
        }
        Ok(parameters)
    }

    /// The dictionary of an input or an output of a function, which may name it.
    pub fn port_attributes(&mut self, side: Side, position: usize) -> Parsed<()> {
        self.dictionary(|parser, key, _| {
            if dialects::PORT_NAMES.contains(&key) && parser.cursor.peek() == b'"' {
                parser.builder.name_port(side, position, parser.cursor.text_string()?);
            }
            parser.cursor.skip_value()
        })
    }

    /// Pairs `values` with a stretch of the stack of types. A type that is not the value's own is a
    /// finding only if `is_judged`.
    #[inline]
    pub fn state_types(
        &mut self,
        values: Run,
        types: Range<usize>,
        position: usize,
        is_judged: bool,
    ) -> Parsed<()> {
        if values.len() != types.len() {
            return miscount(position, "has", values.len(), "operand", types.len());
        }
        for (link, index) in values.range().zip(types) {
            let (value, stated) = (self.builder.link(link), self.types.stack[index].clone());
            if is_judged {
                self.builder.state_type(value, stated.ty);
            } else {
                self.builder.assume_type(value, stated.ty);
            }
            self.mention_type(value, &stated);
        }
        Ok(())
    }

    #[inline]
    pub fn mention_type(&mut self, value: ValueId, stated: &Stated) {
        if let Some(mentions) = self.mentions.as_mut().filter(|_| !stated.span.is_empty()) {
            mentions.types.push((value, stated.span.clone()));
        }
    }

    /// Defines the result names from `first` on as those of a foreign operation. Returns the first
    /// value of the last name.
    pub fn define_foreign_results(&mut self, first: usize, ty: TypeRef) -> Option<ValueId> {
        let names = self.result_names[first..].iter();
        names.fold(None, |_, name| Some(self.values.define_foreign(*name, ty, self.builder)))
    }
}

#[cold]
pub fn miscount<T>(
    position: usize,
    verb: &str,
    count: usize,
    noun: &str,
    types: usize,
) -> Parsed<T> {
    let (values, types) = (counted(count, noun), counted(types, "type"));
    Err(error_at(position, format!("this {verb} {values} but states {types}")))
}
