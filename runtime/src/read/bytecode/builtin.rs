//! The numbers with which the builtin dialect's attributes start, and those that need no builder.
//!
//! They are the positions in the lists of LLVM's `BuiltinDialectBytecode.td`, which only grow.

use super::file::{Encoding, File};
use super::stream::Stream;
use crate::graph::Built;

pub const ARRAY: u64 = 0;
pub const DICTIONARY: u64 = 1;
pub const STRING: u64 = 2;
pub const TYPED_STRING: u64 = 3;
pub const SYMBOL: u64 = 4;
pub const NESTED_SYMBOL: u64 = 5;
pub const TYPE: u64 = 6;
pub const INTEGER: u64 = 8;
pub const FLOAT: u64 = 9;
pub const CALL_SITE: u64 = 10;
pub const FILE_LINE: u64 = 11;
pub const FUSED: u64 = 12;
pub const FUSED_WITH_METADATA: u64 = 13;
pub const NAMED_LOCATION: u64 = 14;
pub const DENSE_RESOURCE: u64 = 16;
pub const DENSE_ARRAY: u64 = 17;
pub const DENSE: u64 = 18;
pub const DENSE_STRINGS: u64 = 19;
pub const SPARSE: u64 = 20;
pub const FILE_RANGE: u64 = 22;
/// LLVM 24's strided layout.
pub const LAST: u64 = 25;

impl<'a> File<'a> {
    /// If the attribute is in the builtin encoding, its number and what follows that.
    #[inline]
    pub fn builtin(&self, attribute: u64) -> Built<Option<(u64, Stream<'a>)>> {
        let (Encoding::Builtin, mut stream) = self.attribute(attribute)? else { return Ok(None) };
        Ok(Some((stream.number()?, stream)))
    }

    /// What follows the number of an attribute that can only be of the kind `code`.
    pub fn expect_builtin(&self, attribute: u64, code: u64) -> Built<Stream<'a>> {
        match self.builtin(attribute)? {
            Some((found, stream)) if found == code => Ok(stream),
            _ => Err(self.attribute(attribute)?.1.damaged("an attribute is of the wrong kind")),
        }
    }

    /// The text of an attribute that can only be a string.
    pub fn string_attribute(&self, attribute: u64) -> Built<&'a [u8]> {
        self.string(self.expect_builtin(attribute, STRING)?.number()?)
    }
}
