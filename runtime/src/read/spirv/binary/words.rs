//! The words of a module, which stay in the file, in either byte order.

use std::borrow::Cow;

use super::{Step, cut_short};

const MAGIC: u32 = 0x0723_0203;

#[derive(Clone, Copy)]
pub struct Words<'a> {
    words: &'a [[u8; 4]],
    is_big_endian: bool,
}

impl<'a> Words<'a> {
    /// The magic number tells the byte order.
    pub fn of_module(bytes: &'a [u8]) -> Option<Self> {
        let orders = [false, true].into_iter();
        let mut both =
            orders.map(|is_big_endian| Self { words: bytes.as_chunks().0, is_big_endian });
        both.find(|words| words.get(0) == Some(MAGIC))
    }

    pub fn len(self) -> usize {
        self.words.len()
    }

    #[inline]
    fn decode(self, word: [u8; 4]) -> u32 {
        if self.is_big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) }
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<u32> {
        self.words.get(index).map(|word| self.decode(*word))
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone + 'a {
        self.words.iter().map(move |word| self.decode(*word))
    }

    #[inline]
    pub fn split_at(self, count: usize) -> Option<(Self, Self)> {
        let (first, rest) = self.words.split_at_checked(count)?;
        Some((Self { words: first, ..self }, Self { words: rest, ..self }))
    }

    /// The first words, and the rest.
    #[inline]
    pub fn take<const N: usize>(self) -> Step<([u32; N], Self)> {
        let Some((first, rest)) = self.split_at(N) else { return cut_short() };
        Ok((std::array::from_fn(|index| first.get(index).unwrap_or(0)), rest))
    }

    /// The string that these start with, and the words after it. Its first byte is a word's lowest.
    pub fn string(self) -> Option<(Cow<'a, [u8]>, Self)> {
        let (own, rest) = self.split_at(memchr::memchr(0, self.words.as_flattened())? / 4 + 1)?;
        let length = |bytes: &[u8]| memchr::memchr(0, bytes);
        if self.is_big_endian {
            let mut bytes = Vec::from_iter(own.iter().flat_map(u32::to_le_bytes));
            bytes.truncate(length(&bytes)?);
            return Some((bytes.into(), rest));
        }
        let bytes = own.words.as_flattened();
        Some((bytes[..length(bytes)?].into(), rest))
    }
}
