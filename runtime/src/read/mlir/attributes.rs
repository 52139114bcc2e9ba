//! The value of an attribute.

use std::sync::Arc;

use hashbrown::HashMap;
use tosa_tables::rules::Num;

use super::aliases::{self, Aliases};
use super::cursor::{Cursor, Parsed, error_at};
use super::literals::literal;
use super::resources::Resources;
use super::types::Types;
use super::{constants, lossy};
use crate::graph::{Attribute, Builder, TypeRef};
use crate::limits;

/// A long alias may be named any number of times, so each is read once, and kept by where it starts.
#[derive(Default)]
pub struct Attributes<'a> {
    pub aliases: Aliases<'a>,
    pub resources: Resources<'a>,
    aliased: HashMap<usize, Attribute<'a>>,
    aliased_targets: HashMap<usize, (Arc<str>, usize)>,
}

impl<'a> Attributes<'a> {
    pub fn read(
        &mut self,
        cursor: &mut Cursor<'a>,
        types: &mut Types<'a>,
        builder: &mut Builder<'a>,
    ) -> Parsed<Attribute<'a>> {
        Ok(match cursor.peek() {
            b'0'..=b'9' | b'-' => {
                let literal = literal(cursor)?;
                let ty = cursor.eat(b':').then(|| types.read(cursor, builder)).transpose()?;
                builder.number(literal, ty.map_or(TypeRef::UNSTATED, |stated| stated.ty))
            }
            b'[' => list(cursor, builder)?,
            b'#' => self.dialect_attribute(cursor, types, builder)?,
            b'@' => builder.text(cursor.symbol()?),
            b'<' => enum_value(cursor)?,
            b'!' | b'(' => Attribute::Type(types.read(cursor, builder)?.ty),
            b'{' => cursor.skip_brackets().map(|()| Attribute::Other)?,
            b'"' => {
                let text = cursor.text_string()?;
                skip_type_suffix(cursor)?;
                builder.text(text)
            }
            _ => match cursor.peek_word() {
                b"" => return Err(cursor.expected("the value of an attribute")),
                word @ (b"true" | b"false") => Attribute::Bool(cursor.take(word.len()) == b"true"),
                word @ (b"dense" | b"dense_resource" | b"sparse" | b"opaque") => {
                    let (keyword, resources) = (cursor.take(word.len()), &mut self.resources);
                    Attribute::Tensor(constants::read(keyword, cursor, types, resources, builder)?)
                }
                word @ b"array" => {
                    cursor.take(word.len());
                    list(cursor, builder)?
                }
                b"affine_map" | b"affine_set" | b"distinct" | b"loc" | b"strided" | b"unit" => {
                    cursor.skip_value().map(|()| Attribute::Other)?
                }
                // The values of enums are in capitals, and types are not.
                word @ [b'A'..=b'Z', ..] => {
                    Attribute::Word(str::from_utf8(cursor.take(word.len())).unwrap_or_default())
                }
                _ => Attribute::Type(types.read(cursor, builder)?.ty),
            },
        })
    }

    /// `#alias`, `#tosa.nan_mode<IGNORE>` or `#tosa<nan_mode IGNORE>`.
    fn dialect_attribute(
        &mut self,
        cursor: &mut Cursor<'a>,
        types: &mut Types<'a>,
        builder: &mut Builder<'a>,
    ) -> Parsed<Attribute<'a>> {
        let (start, name) = (cursor.position, cursor.name());
        if cursor.peek() == b'<' {
            let value = enum_value(cursor)?;
            return skip_type_suffix(cursor).map(|()| value);
        }
        let Some(definition) = self.aliases.find(name) else {
            return if name.contains(&b'.') {
                skip_type_suffix(cursor).map(|()| Attribute::Other)
            } else {
                aliases::undefined(start, name)
            };
        };
        if let Some(value) = self.aliased.get(&definition) {
            return Ok(*value);
        }
        let mut there = self.aliases.enter(cursor.text, definition)?;
        let value = self.read(&mut there, types, builder)?;
        self.aliases.leave();
        self.aliased.insert(definition, value);
        Ok(value)
    }

    /// Turns `#tosa.target_env<level = "8k", profiles = [pro_int]>` into `8k,pro_int`. Also
    /// returns where that is written out.
    pub fn target(&mut self, cursor: &mut Cursor<'a>) -> Parsed<(Arc<str>, usize)> {
        let (start, mut ahead) = (cursor.position, *cursor);
        if cursor.peek() != b'#' {
            return Err(cursor.expected("`#tosa.target_env`"));
        }
        let Some(definition) = self.aliases.find(ahead.name()) else {
            return Ok((target_words(cursor)?.join(",").into(), start));
        };
        *cursor = ahead;
        if let Some(target) = self.aliased_targets.get(&definition) {
            return Ok(target.clone());
        }
        let mut there = self.aliases.enter(cursor.text, definition)?;
        let target = self.target(&mut there)?;
        self.aliases.leave();
        self.aliased_targets.insert(definition, target.clone());
        Ok(target)
    }
}

/// The values in a `#tosa.target_env<...>`, without their keys.
fn target_words(cursor: &mut Cursor<'_>) -> Parsed<Vec<String>> {
    let (start, is_long_form) = (cursor.position, cursor.dialect_name().1);
    cursor.expect(b'<')?;
    let (mut words, mut key) = (Vec::new(), String::new());
    while !cursor.eat(b'>') {
        let word = match cursor.peek() {
            b'"' => lossy(&cursor.text_string()?).into_owned(),
            _ => lossy(cursor.literal_text()).into_owned(),
        };
        if words.len() == limits::LIST_LENGTH {
            return Err(error_at(
                start,
                limits::exceeded("the length of this target", words.len()),
            ));
        } else if word.is_empty() && !b"[],".iter().any(|mark| cursor.eat(*mark)) {
            return Err(cursor.expected("a part of the target"));
        } else if cursor.eat(b'=') {
            key = word;
        } else if !word.is_empty() && (&*key, &*word) != ("extensions", "none") {
            words.push(word);
        }
    }
    if is_long_form { cursor.expect(b'>').map(|()| words) } else { Ok(words) }
}

fn skip_type_suffix(cursor: &mut Cursor<'_>) -> Parsed<()> {
    if cursor.eat(b':') { cursor.skip_type() } else { Ok(()) }
}

/// `[1, 2]`, or the `<i64: 1, 2>` of an `array`. A list of anything but numbers is stepped over.
fn list<'a>(cursor: &mut Cursor<'a>, builder: &mut Builder<'a>) -> Parsed<Attribute<'a>> {
    let opening = cursor.position;
    let close = if cursor.eat(b'[') {
        b']'
    } else {
        cursor.expect(b'<')?;
        cursor.word();
        cursor.eat(b':');
        b'>'
    };
    let mut is_whole = cursor.eat(close);
    let list = builder.list(std::iter::from_fn(|| {
        let item = (!is_whole).then(|| list_item(cursor))??;
        is_whole = cursor.eat(close);
        (is_whole || cursor.eat(b',')).then_some(item)
    }))?;
    if is_whole {
        return Ok(list);
    }
    *cursor = Cursor::at(cursor.text, opening);
    cursor.skip_brackets().map(|()| Attribute::Other)
}

/// `1` or `1 : i64`.
#[inline(always)]
fn list_item(cursor: &mut Cursor<'_>) -> Option<Num> {
    let item = match cursor.plain_integer() {
        Some(value) => Num::Int(value),
        None if matches!(cursor.peek(), b'0'..=b'9' | b'-') => literal(cursor).ok()?.untyped(),
        None => return None,
    };
    if cursor.eat(b':') {
        cursor.word();
    }
    Some(item)
}

/// `<IGNORE>`, or with the enum's name, `<nan_mode IGNORE>` and `<nan_mode<IGNORE>>`.
fn enum_value<'a>(cursor: &mut Cursor<'a>) -> Parsed<Attribute<'a>> {
    let mut inside = *cursor;
    inside.eat(b'<');
    let (first, is_nested) = (inside.word(), inside.eat(b'<'));
    let last = if inside.peek() == b'"' { inside.string()? } else { inside.word() };
    let word = if last.is_empty() && !is_nested { first } else { last };
    if !word.is_empty() && (!is_nested || inside.eat(b'>')) && inside.eat(b'>') {
        *cursor = inside;
        return Ok(Attribute::Word(str::from_utf8(word).unwrap_or_default()));
    }
    cursor.skip_brackets().map(|()| Attribute::Other)
}
