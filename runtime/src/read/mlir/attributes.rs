//! Attribute values, and the dictionaries and clauses that hold them.

use tosa_tables::Kind;
use tosa_tables::raw::rules::Num;
use tosa_tables::raw::validate::Element;

use super::cursor::{Cursor, Parsed, error_at};
use super::{Reader, lossy};
use crate::draft::{Draft, Site};
use crate::graph::{Attribute, Run, Scalar, TypeRef};
use crate::limits;
use crate::suggest::did_you_mean;

impl<'a> Reader<'a, '_> {
    /// Reads `{name = value, flag}`. `entry` is called at each value, and must read it.
    pub(super) fn dictionary(
        &mut self,
        mut entry: impl FnMut(&mut Self, &'a [u8], bool) -> Parsed<()>,
    ) -> Parsed<()> {
        self.cursor.expect(b'{')?;
        while !self.cursor.eat(b'}') {
            let name =
                if self.cursor.peek() == b'"' { self.cursor.string()? } else { self.cursor.word() };
            if name.is_empty() {
                return Err(self.cursor.expected("the name of an attribute"));
            }
            let has_value = self.cursor.eat(b'=');
            entry(self, name, has_value)?;
            if !self.cursor.eat(b',') && self.cursor.peek() != b'}' {
                return Err(self.cursor.expected("`,` or `}`"));
            }
        }
        Ok(())
    }

    /// A dictionary of which nothing matters but a target.
    pub(super) fn foreign_dictionary(&mut self) -> Parsed<()> {
        let start = self.cursor.position;
        self.cursor.skip_brackets()?;
        let text = &self.cursor.text[start..self.cursor.last_end];
        if memchr::memmem::find(text, TARGET_ENV).is_some() {
            self.cursor = Cursor::at(self.cursor.text, start);
            self.dictionary(|reader, name, has_value| match name {
                TARGET_ENV if has_value => reader.target_env(),
                _ => reader.skip_value(),
            })?;
        }
        Ok(())
    }

    /// Steps to the `,` or the closing bracket that ends a value.
    pub(super) fn skip_value(&mut self) -> Parsed<()> {
        loop {
            match self.cursor.peek() {
                b',' | b'}' | b')' | b']' | b'>' => return Ok(()),
                b'<' | b'(' | b'[' | b'{' => self.cursor.skip_brackets()?,
                b'"' => _ = self.cursor.string()?,
                _ if self.cursor.at_end() => {
                    return Err(self.cursor.expected("the end of this attribute"));
                }
                _ => self.cursor.skip_plain(),
            }
        }
    }

    /// Turns `#tosa.target_env<level = "8k", profiles = [pro_int]>` into `8k,pro_int`.
    fn target_env(&mut self) -> Parsed<()> {
        let start = self.cursor.position;
        if self.cursor.peek() != b'#' {
            return Err(self.cursor.expected("`#tosa.target_env`"));
        }
        if let Some(&definition) = self.aliases.get(self.cursor.name()) {
            return self.following_alias(definition, Self::target_env);
        }
        self.cursor.expect(b'<')?;
        let (mut words, mut key): (Vec<_>, &[u8]) = (Vec::new(), b"");
        while !self.cursor.eat(b'>') {
            let word = if self.cursor.peek() == b'"' {
                self.cursor.string()?
            } else {
                self.cursor.literal()
            };
            if word.is_empty() && !b"[],".iter().any(|mark| self.cursor.eat(*mark)) {
                return Err(self.cursor.expected("a part of the target"));
            }
            if self.cursor.eat(b'=') {
                key = word;
            } else if !word.is_empty() && (key, word) != (b"extensions", b"none") {
                words.push(lossy(word));
            }
        }
        self.targets.push((words.join(","), Site { start, end: start }));
        Ok(())
    }

    /// Reads the value of the attribute `name` of a TOSA operation, and stores it in the node.
    pub(super) fn node_attribute(
        &mut self,
        node: usize,
        name: &'a [u8],
        has_value: bool,
    ) -> Parsed<()> {
        let (operator, site) = (self.graph.nodes[node].operator, self.graph.nodes[node].site);
        let Some(index) = operator.attribute_index(name) else {
            // A name with a dialect's prefix belongs to that dialect, and MLIR lets any operation carry it.
            if !name.contains(&b'.') {
                let name = lossy(name);
                let help =
                    did_you_mean(&name, operator.attributes.iter().map(|attribute| attribute.name));
                let retired = self.graph.tables.mlir.retired_attributes.iter();
                self.has_retired_attribute |= retired
                    .filter(|(of, _)| *of == operator.name)
                    .any(|(_, names)| names.contains(&&*name));
                let draft = Draft::new(
                    Kind::Attribute,
                    "unknown-attribute",
                    operator.name,
                    site,
                    format!("there is no attribute `{name}`; it is ignored"),
                );
                self.graph.defects.push(draft.help_if(help).warning());
            }
            return self.skip_value();
        };
        if !matches!(self.graph.attributes_of(&self.graph.nodes[node])[index], Attribute::Absent) {
            return Err(error_at(
                self.cursor.position,
                format!("the attribute `{}` is given twice", lossy(name)),
            ));
        }
        let value = if has_value { self.attribute()? } else { Attribute::Other };
        self.graph.set_attribute(node, index, value);
        Ok(())
    }

    pub(super) fn attribute(&mut self) -> Parsed<Attribute<'a>> {
        Ok(match self.cursor.peek() {
            b'0'..=b'9' | b'-' => self.number()?,
            b'[' => self.bracketed_integers()?,
            b'#' => self.dialect_attribute()?,
            b'@' => Attribute::Text(self.cursor.symbol()?),
            b'<' => self.enum_value()?,
            b'!' | b'(' => Attribute::Type(self.ty()?.ty),
            b'{' => self.cursor.skip_brackets().map(|()| Attribute::Other)?,
            b'"' => {
                let text = self.cursor.string()?;
                self.skip_type_suffix()?;
                Attribute::Text(text)
            }
            _ => self.word_attribute()?,
        })
    }

    fn skip_type_suffix(&mut self) -> Parsed<()> {
        if self.cursor.eat(b':') { self.skip_type() } else { Ok(()) }
    }

    fn word_attribute(&mut self) -> Parsed<Attribute<'a>> {
        let word = self.cursor.peek_word();
        match word {
            b"" => Err(self.cursor.expected("the value of an attribute")),
            b"true" | b"false" => Ok(Attribute::Bool(self.cursor.take(word.len()) == b"true")),
            b"dense" | b"dense_resource" | b"sparse" => self.elements().map(Attribute::Tensor),
            b"array" => self.array(),
            b"loc" => self.cursor.skip_location().map(|()| Attribute::Other),
            // The values of enums are in capitals, and types are not.
            [b'A'..=b'Z', ..] => Ok(Attribute::Word(
                str::from_utf8(self.cursor.take(word.len())).unwrap_or_default(),
            )),
            _ => Ok(Attribute::Type(self.ty()?.ty)),
        }
    }

    fn number(&mut self) -> Parsed<Attribute<'a>> {
        let (start, literal) = (self.cursor.position, self.cursor.literal());
        let ty = if self.cursor.eat(b':') { self.ty()?.ty } else { TypeRef::UNSTATED };
        let scalar = Scalar::of(self.graph.tables, &self.graph[ty]);
        let value =
            if scalar.is_opaque() { Scalar::parse_untyped(literal) } else { scalar.parse(literal) };
        match (value, self.graph[ty].element) {
            (Some(Num::Int(value)), Element::Known(_)) if scalar.bits == 1 => {
                Ok(Attribute::Bool(value != 0))
            }
            (Some(value), _) => Ok(Attribute::Number(value, ty)),
            (None, _) => Err(self.bad_literal(start, literal, ty)),
        }
    }

    #[cold]
    pub(super) fn bad_literal(&self, position: usize, literal: &[u8], ty: TypeRef) -> Box<Draft> {
        let what = if ty == TypeRef::UNSTATED {
            "number".to_owned()
        } else {
            format!("{} value", self.graph[ty].element.name(self.graph.tables))
        };
        error_at(position, format!("`{}` is no {what}", lossy(literal)))
    }

    /// `array<i64: 1, 2>`
    fn array(&mut self) -> Parsed<Attribute<'a>> {
        self.cursor.word();
        self.list_until(b'>', |cursor| {
            cursor.expect(b'<')?;
            cursor.word();
            cursor.eat(b':');
            Ok(())
        })
    }

    /// `[1, 2]`
    fn bracketed_integers(&mut self) -> Parsed<Attribute<'a>> {
        self.list_until(b']', |cursor| cursor.expect(b'['))
    }

    /// Numbers up to `close`. A list of anything else is stepped over.
    fn list_until(
        &mut self,
        close: u8,
        open: impl FnOnce(&mut Cursor<'a>) -> Parsed<()>,
    ) -> Parsed<Attribute<'a>> {
        let (opening, start) = (self.cursor, self.graph.integers.len());
        open(&mut self.cursor)?;
        while !self.cursor.eat(close) {
            if self.graph.integers.len() - start == limits::LIST_LENGTH {
                return Err(error_at(
                    opening.position,
                    limits::exceeded("the length of this list", limits::LIST_LENGTH),
                ));
            }
            let value = Scalar::parse_untyped(self.cursor.literal());
            self.skip_type_suffix()?;
            match value {
                Some(value) if self.cursor.eat(b',') || self.cursor.peek() == close => {
                    self.graph.integers.push(value)
                }
                _ => {
                    self.cursor = opening;
                    return self.cursor.skip_brackets().map(|()| Attribute::Other);
                }
            }
        }
        Ok(Attribute::Integers(Run::since(start, &self.graph.integers)))
    }

    /// `#alias`, `#tosa.nan_mode<IGNORE>` or `#tosa<nan_mode IGNORE>`.
    fn dialect_attribute(&mut self) -> Parsed<Attribute<'a>> {
        let (start, name) = (self.cursor.position, self.cursor.name());
        if self.cursor.peek() == b'<' {
            return self.enum_value();
        }
        let Some(&definition) = self.aliases.get(name) else {
            let message = format!("the alias `{}` is not defined before this", lossy(name));
            return if name.contains(&b'.') {
                Ok(Attribute::Other)
            } else {
                Err(error_at(start, message))
            };
        };
        if let Some(value) = self.aliased_attributes.get(&definition) {
            return Ok(*value);
        }
        let value = self.following_alias(definition, Self::attribute)?;
        self.aliased_attributes.insert(definition, value);
        Ok(value)
    }

    /// `<IGNORE>`, perhaps with the enum's name before the value.
    fn enum_value(&mut self) -> Parsed<Attribute<'a>> {
        let mut inside = self.cursor;
        inside.eat(b'<');
        let words = [inside.word(), inside.word()];
        match words.into_iter().rfind(|word| !word.is_empty()) {
            Some(word) if inside.eat(b'>') => {
                self.cursor = inside;
                Ok(Attribute::Word(str::from_utf8(word).unwrap_or_default()))
            }
            _ => self.cursor.skip_brackets().map(|()| Attribute::Other),
        }
    }
}

const TARGET_ENV: &[u8] = b"tosa.target_env";
