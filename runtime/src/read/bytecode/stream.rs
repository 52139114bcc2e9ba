//! The numbers, blobs and sections that bytecode is made of.

use crate::graph::{Built, little_endian};
use crate::report::diagnostic::Diagnostic;

/// What is left of one part of the file. Positions count from the start of the file.
#[derive(Clone, Copy, Default)]
pub struct Stream<'a> {
    file: &'a [u8],
    pub position: usize,
    end: usize,
}

/// Numbers that are known to be all there.
#[derive(Clone, Copy, Default)]
pub struct List<'a> {
    stream: Stream<'a>,
    count: usize,
}

impl<'a> Stream<'a> {
    pub fn new(file: &'a [u8], start: usize, end: usize) -> Self {
        Self { file, position: start, end }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.file[self.position..self.end]
    }

    pub fn file_size(&self) -> usize {
        self.file.len()
    }

    #[inline]
    pub fn at_end(&self) -> bool {
        self.position == self.end
    }

    /// Takes the next `length` bytes as a part of their own.
    #[inline(always)]
    pub fn part(&mut self, length: u64) -> Built<Self> {
        if length > (self.end - self.position) as u64 {
            return Err(self.overrun());
        }
        let start = self.position;
        self.position += length as usize;
        Ok(Self::new(self.file, start, self.position))
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Built<u8> {
        Ok(self.file[self.part(1)?.position])
    }

    /// The zeros at the low end of the first byte say how many more bytes there are.
    #[inline(always)]
    pub fn number(&mut self) -> Built<u64> {
        if let Some(word) =
            self.file.get(self.position..self.position + 8).and_then(<[u8]>::first_chunk)
        {
            let word = u64::from_le_bytes(*word);
            let length = word.trailing_zeros() + 1;
            if length <= 8 && length as usize <= self.end - self.position {
                self.position += length as usize;
                return Ok(word << (64 - 8 * length) >> (64 - 7 * length));
            }
        }
        self.number_by_bytes()
    }

    #[inline(always)]
    fn number_by_bytes(&mut self) -> Built<u64> {
        let number;
        (number, self.position) = self.peek_number()?;
        Ok(number)
    }

    /// The next number, and the position after it. Like the errors, this takes a copy of the stream,
    /// so that the stream itself can stay in registers.
    #[inline(never)]
    fn peek_number(mut self) -> Built<(u64, usize)> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let rest = little_endian(self.part(more.into())?.rest());
        let number = if more == 8 { rest } else { (rest << 8 | u64::from(first)) >> (more + 1) };
        Ok((number, self.position))
    }

    #[inline]
    pub fn signed(&mut self) -> Built<i64> {
        self.number().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// The same for a number that mostly takes one byte, such as a count or a code.
    #[inline(always)]
    pub fn small_number(&mut self) -> Built<u64> {
        match self.file.get(self.position) {
            Some(byte) if byte & 1 == 1 && self.position < self.end => {
                self.position += 1;
                Ok(u64::from(byte >> 1))
            }
            _ => self.number_by_bytes(),
        }
    }

    /// A number whose lowest bit is a flag. Without `has_flag`, as in older versions, it has none.
    #[inline(always)]
    pub fn flagged(&mut self, has_flag: bool) -> Built<(u64, bool)> {
        let number = self.number()?;
        Ok((number >> u8::from(has_flag), has_flag && number & 1 == 1))
    }

    /// How many things follow, each of which takes at least a byte.
    #[inline(always)]
    pub fn count(&mut self) -> Built<usize> {
        let count = self.small_number()?;
        { *self }.part(count).map(|_| count as usize)
    }

    /// A count, and that many numbers.
    #[inline(always)]
    pub fn list(&mut self) -> Built<List<'a>> {
        let count = self.small_number()?;
        let stream = *self;
        self.skip_numbers(count).map(|()| List { stream, count: count as usize })
    }

    #[inline(always)]
    pub fn skip_numbers(&mut self, count: u64) -> Built<()> {
        let (bytes, mut position) = (&self.file[..self.end], self.position);
        for _ in 0..count {
            let Some(first) = bytes.get(position) else { return Err(self.overrun()) };
            position += first.trailing_zeros() as usize + 1;
        }
        self.part((position - self.position) as u64).map(drop)
    }

    /// A length, and that many bytes.
    #[inline(always)]
    pub fn blob(&mut self) -> Built<Self> {
        let length = self.small_number()?;
        self.part(length)
    }

    /// Text that ends in a zero.
    pub fn text(&mut self) -> Built<&'a [u8]> {
        let length = memchr::memchr(0, self.rest()).unwrap_or(self.rest().len());
        Ok(&self.part(length as u64 + 1)?.rest()[..length])
    }

    /// A section, and its number.
    pub fn section(&mut self) -> Built<(u8, Self)> {
        const IS_ALIGNED: u8 = 0x80;
        let (head, length) = (self.byte()?, self.number()?);
        if head & IS_ALIGNED != 0 {
            let alignment = self.number()?;
            self.align(alignment)?;
        }
        Ok((head & !IS_ALIGNED, self.part(length)?))
    }

    pub fn align(&mut self, alignment: u64) -> Built<()> {
        const PADDING: u8 = 0xCB;
        if !alignment.is_power_of_two() {
            return Err(self.damaged("an alignment is no power of two"));
        }
        let padding = self.part((self.position as u64).wrapping_neg() % alignment)?;
        let is_padding = padding.rest().iter().all(|byte| *byte == PADDING);
        if is_padding { Ok(()) } else { Err(padding.damaged("there is data in place of padding")) }
    }

    pub fn expect_end(&self, what: &str) -> Built<()> {
        if self.at_end() {
            Ok(())
        } else {
            Err(self.damaged(&format!("{what} has bytes to spare")))
        }
    }

    #[cold]
    fn overrun(self) -> Box<Diagnostic> {
        self.damaged(if self.end == self.file.len() {
            "the file ends too soon, and may be cut short"
        } else {
            "a part is longer than what holds it"
        })
    }

    #[cold]
    pub fn damaged(&self, problem: &str) -> Box<Diagnostic> {
        let message =
            format!("this MLIR bytecode is damaged: at byte {}, {problem}", self.position);
        Box::new(Diagnostic::unreadable(None, message))
    }
}

impl Iterator for List<'_> {
    type Item = u64;

    #[inline(always)]
    fn next(&mut self) -> Option<u64> {
        self.count = self.count.checked_sub(1)?;
        self.stream.number().ok()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.count, Some(self.count))
    }
}

impl ExactSizeIterator for List<'_> {}
