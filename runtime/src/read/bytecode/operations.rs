//! One operation as the file has it, up to its regions.

use super::builtin;
use super::file::{File, checked};
use super::stream::{List, Stream};
use crate::graph::Built;

// The bits that say which parts an operation has.
const DICTIONARY: u8 = 1;
const RESULTS: u8 = 2;
const OPERANDS: u8 = 4;
const SUCCESSORS: u8 = 8;
const REGIONS: u8 = 16;
const USE_ORDERS: u8 = 32;
const PROPERTIES: u8 = 64;

/// All of an operation that comes before its regions. The numbers index the file's tables.
#[derive(Clone, Copy, Default)]
pub struct Operation<'a> {
    pub name: usize,
    pub location: u64,
    pub dictionary: Option<u64>,
    pub properties: Option<u64>,
    /// The dictionary that stands in their place if the producer did not know the operation.
    pub named_properties: Option<u64>,
    pub result_types: List<'a>,
    pub operands: List<'a>,
    pub regions: u64,
    /// Whether its regions use nothing from outside.
    pub is_isolated: bool,
}

impl<'a> Operation<'a> {
    #[inline(always)]
    pub fn read(file: &File<'a>, stream: &mut Stream<'a>) -> Built<Self> {
        let name = checked(stream.small_number()?, file.names.len(), "operation name")?;
        let parts = stream.byte()?;
        if parts >= 2 * PROPERTIES {
            return Err(file.unknown("a part of an operation"));
        }
        let mut operation = Self { name, location: stream.number()?, ..Self::default() };
        if parts & DICTIONARY != 0 {
            operation.dictionary = Some(stream.number()?);
        }
        if parts & PROPERTIES != 0 && file.names[name].is_registered {
            operation.properties = Some(stream.number()?);
        } else if parts & PROPERTIES != 0 {
            let attribute = file.properties(stream.number()?)?.number()?;
            let is_dictionary = matches!(file.builtin(attribute)?, Some((builtin::DICTIONARY, _)));
            operation.named_properties = is_dictionary.then_some(attribute);
        }
        if parts & RESULTS != 0 {
            operation.result_types = stream.list()?;
        }
        if parts & OPERANDS != 0 {
            operation.operands = stream.list()?;
        }
        if parts & SUCCESSORS != 0 {
            stream.list()?;
        }
        if parts & USE_ORDERS != 0 {
            skip_use_orders(stream, operation.result_types.len())?;
        }
        if parts & REGIONS != 0 {
            (operation.regions, operation.is_isolated) = stream.flagged(true)?;
        }
        Ok(operation)
    }

    /// The type of the result of an operation that has one.
    pub fn only_result_type(&self) -> u64 {
        { self.result_types }.next().unwrap_or_default()
    }
}

/// Steps over the order in which MLIR keeps the uses of some of `values` values.
pub fn skip_use_orders(stream: &mut Stream<'_>, values: usize) -> Built<()> {
    let has_several = values > 1;
    for _ in 0..if has_several { stream.count()? } else { 1 } {
        stream.skip_numbers(has_several.into())?;
        let (count, _) = stream.flagged(true)?;
        stream.skip_numbers(count)?;
    }
    Ok(())
}
