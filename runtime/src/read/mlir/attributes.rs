//! Attribute values, and the dictionaries and clauses that hold them.

use std::sync::Arc;

use tosa_tables::rules::Num;

use super::cursor::{Cursor, Parsed, error_at, site_at};
use super::meaning::{self, TARGET_ENV};
use super::{Reader, lossy};
use crate::graph::{Attribute, TypeRef};
use crate::limits;

impl<'a> Reader<'a, '_> {
    /// Reads `{name = value, flag}`. `entry` is called at each value, and must read it.
    pub(super) fn dictionary(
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
    pub(super) fn properties_and_attributes(
        &mut self,
        mut entry: impl FnMut(&mut Self, &[u8], bool) -> Parsed<()>,
    ) -> Parsed<()> {
        if self.cursor.eat(b'<') {
            self.dictionary(&mut entry)?;
            self.cursor.expect(b'>')?;
        }
        if self.cursor.peek() == b'{' { self.dictionary(entry) } else { Ok(()) }
    }

    /// Braces that may be a dictionary, of which nothing matters but a target.
    pub(super) fn foreign_dictionary(&mut self) -> Parsed<()> {
        let start = self.cursor;
        self.cursor.skip_brackets()?;
        let text = &self.cursor.text[start.position..self.cursor.last_end];
        if memchr::memmem::find(text, TARGET_ENV).is_some() {
            self.cursor = start;
            self.dictionary(Self::host_attribute)?;
        }
        Ok(())
    }

    /// An entry of the dictionary of a module or a function.
    pub(super) fn host_attribute(&mut self, name: &[u8], has_value: bool) -> Parsed<()> {
        if name == TARGET_ENV && has_value {
            let (text, start) = self.target_env()?;
            self.builder.declare_target(text, site_at(start));
        }
        self.cursor.skip_value()
    }

    /// Turns `#tosa.target_env<level = "8k", profiles = [pro_int]>` into `8k,pro_int`. Also
    /// returns where that is written out.
    pub(super) fn target_env(&mut self) -> Parsed<(Arc<str>, usize)> {
        let (start, mut ahead) = (self.cursor.position, self.cursor);
        if self.cursor.peek() != b'#' {
            return Err(self.cursor.expected("`#tosa.target_env`"));
        }
        if let Some(&definition) = self.aliases.definitions.get(ahead.name()) {
            self.cursor = ahead;
            if let Some(target) = self.aliases.targets.get(&definition) {
                return Ok(target.clone());
            }
            let target = self.following_alias(definition, Self::target_env)?;
            self.aliases.targets.insert(definition, target.clone());
            return Ok(target);
        }
        let is_long_form = self.cursor.dialect_name().1;
        self.cursor.expect(b'<')?;
        let (mut words, mut key) = (Vec::new(), String::new());
        while !self.cursor.eat(b'>') {
            let word = match self.cursor.peek() {
                b'"' => lossy(&self.cursor.text_string()?).into_owned(),
                _ => lossy(self.cursor.literal_text()).into_owned(),
            };
            if words.len() == limits::LIST_LENGTH {
                return Err(error_at(
                    start,
                    limits::exceeded("the length of this target", words.len()),
                ));
            } else if word.is_empty() && !b"[],".iter().any(|mark| self.cursor.eat(*mark)) {
                return Err(self.cursor.expected("a part of the target"));
            } else if self.cursor.eat(b'=') {
                key = word;
            } else if !word.is_empty() && (&*key, &*word) != ("extensions", "none") {
                words.push(word);
            }
        }
        if is_long_form {
            self.cursor.expect(b'>')?;
        }
        Ok((words.join(",").into(), start))
    }

    /// Reads the value of the attribute `name` of the present TOSA operation.
    #[inline]
    pub(super) fn operation_attribute(&mut self, name: &[u8], has_value: bool) -> Parsed<()> {
        let node = self.builder.operation();
        let Some(slot) = node.operator.attribute_index(name) else {
            self.has_retired_attribute |= meaning::unknown_attribute(self.builder, name);
            return self.cursor.skip_value();
        };
        if !matches!(self.builder.attributes_of(node)[slot], Attribute::Absent) {
            return Err(meaning::given_twice(name, site_at(self.cursor.position)));
        }
        let value = if has_value { self.attribute()? } else { Attribute::Other };
        self.builder.set_attribute(slot, value);
        Ok(())
    }

    pub(super) fn attribute(&mut self) -> Parsed<Attribute<'a>> {
        Ok(match self.cursor.peek() {
            b'0'..=b'9' | b'-' => self.number()?,
            b'[' => self.list()?,
            b'#' => self.dialect_attribute()?,
            b'@' => self.builder.text(self.cursor.symbol()?),
            b'<' => self.enum_value()?,
            b'!' | b'(' => Attribute::Type(self.ty()?.ty),
            b'{' => self.cursor.skip_brackets().map(|()| Attribute::Other)?,
            b'"' => {
                let text = self.cursor.text_string()?;
                self.skip_type_suffix()?;
                self.builder.text(text)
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
            b"array" => self.list(),
            b"affine_map" | b"affine_set" | b"distinct" | b"loc" | b"strided" | b"unit" => {
                self.cursor.skip_value().map(|()| Attribute::Other)
            }
            // The values of enums are in capitals, and types are not.
            [b'A'..=b'Z', ..] => Ok(Attribute::Word(
                str::from_utf8(self.cursor.take(word.len())).unwrap_or_default(),
            )),
            _ => Ok(Attribute::Type(self.ty()?.ty)),
        }
    }

    fn number(&mut self) -> Parsed<Attribute<'a>> {
        let literal = self.cursor.literal()?;
        let ty = if self.cursor.eat(b':') { self.ty()?.ty } else { TypeRef::UNSTATED };
        Ok(self.builder.number(literal, ty))
    }

    /// `[1, 2]` or `array<i64: 1, 2>`. A list of anything but numbers is stepped over.
    fn list(&mut self) -> Parsed<Attribute<'a>> {
        self.cursor.word();
        let opening = self.cursor;
        let close = if self.cursor.eat(b'[') {
            b']'
        } else {
            self.cursor.expect(b'<')?;
            self.cursor.word();
            self.cursor.eat(b':');
            b'>'
        };
        let cursor = &mut self.cursor;
        let mut is_whole = cursor.eat(close);
        let list = self.builder.list(std::iter::from_fn(|| {
            let item = (!is_whole).then(|| list_item(cursor))??;
            is_whole = cursor.eat(close);
            (is_whole || cursor.eat(b',')).then_some(item)
        }))?;
        if is_whole {
            return Ok(list);
        }
        self.cursor = opening;
        self.cursor.skip_brackets().map(|()| Attribute::Other)
    }

    /// `#alias`, `#tosa.nan_mode<IGNORE>` or `#tosa<nan_mode IGNORE>`.
    fn dialect_attribute(&mut self) -> Parsed<Attribute<'a>> {
        let (start, name) = (self.cursor.position, self.cursor.name());
        if self.cursor.peek() == b'<' {
            let value = self.enum_value()?;
            return self.skip_type_suffix().map(|()| value);
        }
        let Some(&definition) = self.aliases.definitions.get(name) else {
            let message = format!("the alias `{}` is not defined before this", lossy(name));
            return if name.contains(&b'.') {
                self.skip_type_suffix().map(|()| Attribute::Other)
            } else {
                Err(error_at(start, message))
            };
        };
        if let Some(value) = self.aliases.attributes.get(&definition) {
            return Ok(*value);
        }
        let value = self.following_alias(definition, Self::attribute)?;
        self.aliases.attributes.insert(definition, value);
        Ok(value)
    }

    /// `<IGNORE>`, or with the enum's name, `<nan_mode IGNORE>` and `<nan_mode<IGNORE>>`.
    fn enum_value(&mut self) -> Parsed<Attribute<'a>> {
        let mut inside = self.cursor;
        inside.eat(b'<');
        let (first, is_nested) = (inside.word(), inside.eat(b'<'));
        let last = match inside.peek() {
            b'"' => inside.string()?,
            _ => inside.word(),
        };
        let word = if last.is_empty() && !is_nested { first } else { last };
        if !word.is_empty() && (!is_nested || inside.eat(b'>')) && inside.eat(b'>') {
            self.cursor = inside;
            return Ok(Attribute::Word(str::from_utf8(word).unwrap_or_default()));
        }
        self.cursor.skip_brackets().map(|()| Attribute::Other)
    }
}

/// `1` or `1 : i64`.
#[inline]
fn list_item(cursor: &mut Cursor<'_>) -> Option<Num> {
    let literal = matches!(cursor.peek(), b'0'..=b'9' | b'-').then(|| cursor.literal().ok())??;
    if cursor.eat(b':') {
        cursor.word();
    }
    Some(literal.untyped())
}
