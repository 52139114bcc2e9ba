//! Regions and blocks, and the values that they number.

use super::Reader;
use super::file::{checked, section, since};
use super::operations::Operation;
use super::stream::Stream;
use crate::graph::{Built, ScopeKind, TypeRef, ValueId};
use crate::read::mlir::meaning;

/// What a value is called in messages. The file has no names.
pub const UNNAMED: &str = "an operand";

/// The values that can be seen from the present operation, by their numbers.
#[derive(Default)]
pub struct Values {
    /// Each open region has reserved one for each value that it defines.
    slots: Vec<Slot>,
    /// Where the numbers start: they do so afresh in regions that use nothing from outside.
    base: usize,
    /// The slots that the present region has yet to define.
    undefined: std::ops::Range<usize>,
    /// Where the present block starts in the file.
    block_start: usize,
    /// How many slots all regions so far have reserved.
    reserved: usize,
}

#[derive(Clone, Copy)]
enum Slot {
    Undefined,
    /// It is used before its definition, last by the operation at this position.
    Awaited(ValueId, usize),
    Defined(ValueId),
    /// With the index of its type, which is decoded only if the value is used.
    Foreign(ValueId, u64),
}

impl<'a> Reader<'a, '_> {
    /// Calls `region` for each region of `operation`, with the stream in which they are.
    #[inline]
    pub(super) fn each_region(
        &mut self,
        operation: &Operation<'a>,
        stream: &mut Stream<'a>,
        mut region: impl FnMut(&mut Self, usize, &mut Stream<'a>) -> Built<()>,
    ) -> Built<()> {
        if operation.regions == 0 {
            return Ok(());
        }
        let (site, base, mut own) = (self.site, self.values.base, None);
        if operation.is_isolated {
            self.values.base = self.values.slots.len();
            if self.file.version >= since::REGION_SECTIONS {
                let (section::OPERATIONS, regions) = stream.section()? else {
                    return Err(stream.damaged("some other section stands in place of a region"));
                };
                own = Some(regions);
            }
        }
        for position in 0..operation.regions {
            region(self, position as usize, own.as_mut().unwrap_or(stream))?;
            self.site = site;
        }
        self.values.base = base;
        own.map_or(Ok(()), |own| own.expect_end("a region"))
    }

    /// Reads all regions of `operation` into one scope of their own.
    pub(super) fn scope(
        &mut self,
        kind: ScopeKind,
        operation: &Operation<'a>,
        stream: &mut Stream<'a>,
    ) -> Built<()> {
        if operation.regions > 0 {
            self.builder.open_scope(kind, self.site)?;
            self.describe_scope(operation)?;
            self.each_region(operation, stream, |reader, _, stream| reader.region(stream))?;
            self.builder.close_scope();
        }
        Ok(())
    }

    /// Reads a region into the builder's present scope.
    pub(super) fn region(&mut self, stream: &mut Stream<'a>) -> Built<()> {
        let blocks = stream.count()?;
        if blocks == 0 {
            return Ok(());
        }
        let (first, count) = (self.values.slots.len(), stream.count()?);
        // Each value takes a byte of the file at least.
        self.values.reserved += count;
        let miscounted = |at: &Stream<'_>| Err(at.damaged("the values of a region are miscounted"));
        if self.values.reserved > self.file.bytes.len() {
            return miscounted(stream);
        }
        self.values.slots.resize(first + count, Slot::Undefined);
        let outer = std::mem::replace(&mut self.values.undefined, first..first + count);
        let block_start = self.values.block_start;
        for block in 0..blocks {
            self.block(stream, block == 0)?;
        }
        if !self.values.undefined.is_empty() {
            return miscounted(stream);
        }
        self.values.slots.truncate(first);
        (self.values.undefined, self.values.block_start) = (outer, block_start);
        Ok(())
    }

    pub(super) fn block(&mut self, stream: &mut Stream<'a>, is_first: bool) -> Built<()> {
        self.values.block_start = stream.position;
        let ((count, has_arguments), kind) = (stream.flagged(true)?, self.builder.scope().kind);
        if has_arguments {
            self.arguments(
                stream,
                is_first && matches!(kind, ScopeKind::Function | ScopeKind::Nested),
            )?;
        }
        let mut has_yielded = false;
        for _ in 0..count {
            if has_yielded {
                meaning::misplaced_yield(self.builder);
            }
            has_yielded = self.operation(stream)? && kind == ScopeKind::Nested;
        }
        Ok(())
    }

    fn arguments(&mut self, stream: &mut Stream<'a>, are_inputs: bool) -> Built<()> {
        let (count, may_lack) = (stream.count()?, self.file.version >= since::OPTIONAL_LOCATIONS);
        for position in 0..count {
            let (ty, has_location) = stream.flagged(may_lack)?;
            stream.skip_numbers((has_location || !may_lack).into())?;
            if are_inputs {
                let ty = self.ty(ty)?;
                let value = self.define(ty)?;
                // As MLIR prints it.
                self.builder.input(value, format!("arg{position}").into_bytes());
            } else {
                self.define_foreign(ty)?;
            }
        }
        if self.file.version >= since::USE_ORDERS && stream.byte()? != 0 {
            skip_use_orders(stream, count)?;
        }
        Ok(())
    }

    /// The value that has this number. One that is not defined yet is declared.
    #[inline(always)]
    pub(super) fn used(&mut self, number: u64) -> Built<ValueId> {
        let Values { slots, base, .. } = &self.values;
        let index = base + checked(number, slots.len() - base, "value")?;
        let awaited = match slots[index] {
            Slot::Defined(value) => return Ok(value),
            Slot::Foreign(value, ty) => {
                self.values.slots[index] = Slot::Defined(value);
                return self.ty(ty).map(|ty| self.builder.assume_type(value, ty)).map(|()| value);
            }
            Slot::Awaited(value, _) => value,
            Slot::Undefined => self.builder.declare(TypeRef::UNSTATED),
        };
        self.values.slots[index] = Slot::Awaited(awaited, self.site.start);
        Ok(awaited)
    }

    /// Defines the region's next value.
    #[inline(always)]
    pub(super) fn define(&mut self, ty: TypeRef) -> Built<ValueId> {
        let undefined = &mut self.values.undefined;
        let index = checked(undefined.start as u64, undefined.end, "value")?;
        undefined.start += 1;
        let value = match self.values.slots[index] {
            Slot::Awaited(value, position) => {
                meaning::note_early_use(self.builder, value, position > self.values.block_start);
                self.builder.define(value, ty, &UNNAMED)
            }
            _ => self.builder.fresh(ty),
        };
        self.values.slots[index] = Slot::Defined(value);
        Ok(value)
    }

    /// The same for one that may be of no concern to TOSA, by the index of its type.
    pub(super) fn define_foreign(&mut self, ty: u64) -> Built<ValueId> {
        let index = self.values.undefined.start;
        if let Some(Slot::Awaited(..)) = self.values.slots.get(index) {
            return self.ty(ty).and_then(|ty| self.define(ty));
        }
        let value = self.define(TypeRef::UNSTATED)?;
        self.values.slots[index] = Slot::Foreign(value, ty);
        Ok(value)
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
