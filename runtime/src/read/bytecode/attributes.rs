//! Attributes. Each is decoded once, when a TOSA operation first needs it.

use tosa_tables::rules::Num;
use tosa_tables::validate::Element;

use super::file::{Encoding, checked};
use super::stream::Stream;
use super::types::{Class, Primitive};
use super::{Reader, builtin};
use crate::graph::{Attribute, Built, Literal, little_endian};
use crate::limits;

impl<'a> Reader<'a, '_> {
    #[inline(always)]
    pub(super) fn attribute(&mut self, index: u64) -> Built<Attribute<'a>> {
        let slot = checked(index, self.attribute_places.len(), "attribute")?;
        if self.attribute_places[slot] == 0 {
            let attribute = self.decode_attribute(index)?;
            self.attribute_places[slot] = self.attributes.len() as u32;
            self.attributes.push(attribute);
        }
        Ok(self.attributes[self.attribute_places[slot] as usize])
    }

    #[inline(never)]
    fn decode_attribute(&mut self, index: u64) -> Built<Attribute<'a>> {
        let mut stream = match self.file.attribute(index)? {
            (Encoding::Builtin, stream) => stream,
            (Encoding::Text, stream) => return self.fragment(stream)?.attribute(),
            (Encoding::Dialect(b"tosa"), _) => {
                return Err(self.file.unknown("an encoding of tosa's attributes"));
            }
            (Encoding::Dialect(_), _) => return Ok(Attribute::Other),
        };
        match stream.number()? {
            builtin::INTEGER | builtin::FLOAT => self.number(stream),
            builtin::DENSE_ARRAY => self.dense_array(stream),
            builtin::ARRAY => self.array(stream),
            builtin::TYPE => self.ty(stream.number()?).map(Attribute::Type),
            builtin::STRING | builtin::TYPED_STRING => {
                self.text(self.file.string(stream.number()?)?)
            }
            builtin::SYMBOL => self.text(self.file.string_attribute(stream.number()?)?),
            code @ (builtin::DENSE
            | builtin::DENSE_RESOURCE
            | builtin::DENSE_STRINGS
            | builtin::SPARSE) => self.constant(code, stream).map(Attribute::Tensor),
            code if code <= builtin::LAST => Ok(Attribute::Other),
            code => Err(self.file.unknown(&format!("a builtin attribute, number {code},"))),
        }
    }

    fn text(&mut self, text: &'a [u8]) -> Built<Attribute<'a>> {
        self.spend(text.len()).map(|()| self.builder.text(text))
    }

    fn number(&mut self, mut stream: Stream<'a>) -> Built<Attribute<'a>> {
        let index = stream.number()?;
        let ((primitive, word), ty) = (self.bits(index, stream)?, self.ty(index)?);
        let is_known = matches!(self.builder[ty].element, Element::Known(_));
        Ok(match primitive.literal(word) {
            Some(literal) => self.builder.number(literal, ty),
            None if is_known => self.builder.number(Literal::Bits(word), ty),
            None => Attribute::Number(Num::Unknown, ty),
        })
    }

    /// A number of the type `ty`. One that does not fit a word is left unread.
    fn bits(&self, ty: u64, mut stream: Stream<'a>) -> Built<(Primitive, u64)> {
        let unknown = || self.file.unknown("a number of a type");
        let primitive = self.primitive(ty)?.ok_or_else(unknown)?;
        let word = match primitive.bits {
            ..=8 => stream.byte()?.into(),
            9..=64 => stream.signed()? as u64,
            _ => 0,
        };
        Ok((primitive, word))
    }

    /// `array<i64: 1, 2>`
    fn dense_array(&mut self, mut stream: Stream<'a>) -> Built<Attribute<'a>> {
        let (element, count) = (self.primitive(stream.number()?)?, stream.number()?);
        let data = stream.blob()?;
        let Some(element @ Primitive { bits: 8 | 16 | 32 | 64, .. }) = element else {
            return Ok(Attribute::Other);
        };
        if count.checked_mul(element.bits / 8) != Some(data.rest().len() as u64) {
            return Err(data.damaged("an array is not as long as it says"));
        }
        let words = data.rest().chunks_exact(element.bits as usize / 8).map(little_endian);
        self.builder.list(words.map(|word| element.item(word)))
    }

    /// `[1, 2]`. A list of anything but numbers is of no use.
    fn array(&mut self, mut stream: Stream<'a>) -> Built<Attribute<'a>> {
        let mut items = Vec::new();
        for item in stream.list()?.take(limits::LIST_LENGTH + 1) {
            let Some((builtin::INTEGER | builtin::FLOAT, mut item)) = self.file.builtin(item)?
            else {
                return Ok(Attribute::Other);
            };
            match self.bits(item.number()?, item)? {
                (Primitive { bits: 1, .. }, _) => return Ok(Attribute::Other),
                (primitive, word) => items.push(primitive.item(word)),
            }
        }
        self.builder.list(items)
    }

    /// Calls `entry` with the name and the index of each attribute of a dictionary.
    pub(super) fn dictionary(
        &mut self,
        index: u64,
        mut entry: impl FnMut(&mut Self, &'a [u8], u64) -> Built<()>,
    ) -> Built<()> {
        let mut stream = self.file.expect_builtin(index, builtin::DICTIONARY)?;
        for _ in 0..stream.count()? {
            let name = self.file.string_attribute(stream.number()?)?;
            self.spend(1 + name.len() / 64)?;
            entry(self, name, stream.number()?)?;
        }
        Ok(())
    }

    /// The index of the attribute `wanted` in a dictionary.
    pub(super) fn look_up(&mut self, dictionary: Option<u64>, wanted: &[u8]) -> Built<Option<u64>> {
        let mut found = None;
        if let Some(dictionary) = dictionary {
            self.dictionary(dictionary, |_, name, value| {
                found = found.or((name == wanted).then_some(value));
                Ok(())
            })?;
        }
        Ok(found)
    }
}

impl Primitive {
    /// What the low bits of `word` stand for, where that needs no table of types.
    #[inline]
    fn literal(self, word: u64) -> Option<Literal> {
        let unused = 64u64.checked_sub(self.bits).filter(|unused| *unused < 64)?;
        match self.class {
            Class::Float("f64") => Some(Literal::Float(f64::from_bits(word))),
            Class::Float("f32") => Some(Literal::Float(f32::from_bits(word as u32).into())),
            Class::Float(_) => None,
            Class::Unsigned => Some(Literal::Int((word << unused >> unused).into())),
            _ => Some(Literal::Int(((word << unused) as i64 >> unused).into())),
        }
    }

    #[inline]
    fn item(self, word: u64) -> Num {
        self.literal(word).map_or(Num::Unknown, Literal::untyped)
    }
}
