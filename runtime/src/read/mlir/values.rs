//! The names of values: what each open region defines, and which value a use refers to.
//!
//! A use sees the names of its own region and of those around it. A name that is not defined yet gets
//! a declared value, which waits until the end of its module or function for a definition.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use hashbrown::{DefaultHashBuilder, HashMap};

use super::cursor::{Cursor, Parsed};
use super::names::{Key, Names};
use super::{Span, dialects, lossy};
use crate::graph::{Builder, ScopeKind, TypeRef, ValueId};

#[derive(Default)]
pub struct Values<'a> {
    /// Where operations of other dialects name a value. It is gathered only if the text is to be edited.
    pub foreign_uses: Option<Vec<(ValueId, Span)>>,
    regions: Vec<Region<'a>>,
    /// One for each open module and function.
    early: Vec<EarlyUses<'a>>,
    /// Where a name stands for several values, those after the first. A foreign operation can name
    /// thousands in a few bytes, as in `%a:4096`, so those are only made when they are used.
    members: HashMap<(ValueId, u32), ValueId>,
    hasher: DefaultHashBuilder,
}

/// The values that are used and not yet defined, by name and number, with where each was last used.
type EarlyUses<'a> = BTreeMap<(&'a [u8], u32), (ValueId, usize)>;

struct Region<'a> {
    is_isolated: bool,
    names: Names<'a>,
    start: usize,
    block_start: usize,
    /// The foreign uses that came before any definition.
    early_foreign: Vec<Use<'a>>,
}

/// `%name`, or `%name:count`, before an `=`.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub name: &'a [u8],
    pub count: u32,
}

/// `%name` or `%name#2`.
pub struct Use<'a> {
    pub name: &'a [u8],
    pub index: u32,
    pub span: Span,
}

impl<'a> Use<'a> {
    #[inline(always)]
    pub fn read(cursor: &mut Cursor<'a>) -> Parsed<Self> {
        if cursor.peek() != b'%' {
            return Err(cursor.expected("an operand"));
        }
        let (start, name) = (cursor.position, cursor.name());
        let has_index = cursor.peek() == b'#' && cursor.peek_second().is_ascii_digit();
        let index = if has_index && cursor.eat(b'#') { cursor.small_number()? } else { 0 };
        Ok(Self { name, index, span: start..cursor.last_end })
    }
}

impl Display for Use<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&lossy(self.name))?;
        if self.index == 0 { Ok(()) } else { write!(f, "#{}", self.index) }
    }
}

impl<'a> Values<'a> {
    pub fn open_region(&mut self, kind: ScopeKind, start: usize) {
        let is_isolated = matches!(kind, ScopeKind::Module | ScopeKind::Function);
        let (names, early_foreign) = Default::default();
        self.regions.push(Region { is_isolated, names, start, block_start: start, early_foreign });
        if is_isolated {
            self.early.push(BTreeMap::new());
        }
    }

    pub fn begin_block(&mut self, start: usize) {
        if let Some(region) = self.regions.last_mut() {
            region.block_start = start;
        }
    }

    pub fn close_region(&mut self, builder: &mut Builder<'a>) {
        let early = self.regions.last_mut().map(|it| std::mem::take(&mut it.early_foreign));
        for used in early.unwrap_or_default() {
            self.foreign_use(used, builder);
        }
        let Some(mut closed) = self.regions.pop() else { return };
        if closed.is_isolated {
            self.early.pop();
        } else if let Some(outer) = self.regions.last_mut() {
            outer.early_foreign.append(&mut closed.early_foreign);
        }
    }

    /// The value that `used` refers to. One that is not defined yet is declared.
    #[inline(always)]
    pub fn resolve(&mut self, used: &Use<'a>, builder: &mut Builder<'a>) -> ValueId {
        self.find(used, builder).unwrap_or_else(|| self.declare(used, builder))
    }

    /// Notes a name in an operation of another dialect. Returns whether it is defined.
    pub fn foreign_use(&mut self, used: Use<'a>, builder: &mut Builder<'a>) -> bool {
        let value = self.find(&used, builder);
        match (&mut self.foreign_uses, value, self.regions.last_mut()) {
            (Some(uses), Some(value), _) => uses.push((value, used.span)),
            (Some(_), None, Some(region)) => region.early_foreign.push(used),
            _ => {}
        }
        value.is_some()
    }

    #[inline(always)]
    fn find(&mut self, used: &Use<'a>, builder: &mut Builder<'a>) -> Option<ValueId> {
        let key = Key::new(used.name, &self.hasher);
        let (innermost, outer) = self.regions.split_last()?;
        let (first, count) = match innermost.names.find(key) {
            Some(found) => found,
            None => find_outside(outer, key)?,
        };
        match used.index {
            0 => Some(first),
            index => (index < count).then(|| self.member(first, index, builder)),
        }
    }

    #[cold]
    fn member(&mut self, first: ValueId, index: u32, builder: &mut Builder<'a>) -> ValueId {
        *self.members.entry((first, index)).or_insert_with(|| builder.fresh_beside(first))
    }

    #[cold]
    fn declare(&mut self, used: &Use<'a>, builder: &mut Builder<'a>) -> ValueId {
        let mut declare = || builder.declare(TypeRef::UNSTATED);
        let Some(early) = self.early.last_mut() else { return declare() };
        let (value, position) =
            early.entry((used.name, used.index)).or_insert_with(|| (declare(), 0));
        *position = used.span.start;
        *value
    }

    /// Defines the first value of a name. A name that is taken is a finding only if `is_judged`.
    #[inline]
    pub fn define(
        &mut self,
        Definition { name, count }: Definition<'a>,
        ty: TypeRef,
        is_judged: bool,
        builder: &mut Builder<'a>,
    ) -> ValueId {
        let (value, key) = (self.new_value(name, 0, ty, builder), Key::new(name, &self.hasher));
        if let Some(region) = self.regions.last_mut()
            && let Err(taken) = region.names.define(key, value, count as u16)
            && is_judged
        {
            builder.define(taken, ty, &lossy(name));
        }
        value
    }

    /// Defines `name#index`, where `name` stands for `first`.
    pub fn define_member(
        &mut self,
        (name, index): (&'a [u8], u32),
        first: ValueId,
        ty: TypeRef,
        builder: &mut Builder<'a>,
    ) -> ValueId {
        let value = self.new_value(name, index, ty, builder);
        self.members.insert((first, index), value);
        value
    }

    /// Defines a result of a foreign operation, and those of its members that have been used.
    pub fn define_foreign(
        &mut self,
        definition: Definition<'a>,
        ty: TypeRef,
        builder: &mut Builder<'a>,
    ) -> ValueId {
        let Definition { name, count } = definition;
        let first = self.define(definition, ty, false, builder);
        if let (2.., Some(early)) = (count, self.early.last()) {
            for member in Vec::from_iter(early.range((name, 1)..(name, count)).map(|(key, _)| *key))
            {
                self.define_member(member, first, TypeRef::UNSTATED, builder);
            }
        }
        first
    }

    #[inline(always)]
    fn new_value(
        &mut self,
        name: &'a [u8],
        index: u32,
        ty: TypeRef,
        builder: &mut Builder<'a>,
    ) -> ValueId {
        let may_be_declared = self.early.last().is_some_and(|early| !early.is_empty());
        let declared = may_be_declared.then(|| self.define_declared(name, index, ty, builder));
        declared.flatten().unwrap_or_else(|| builder.fresh(ty))
    }

    #[cold]
    fn define_declared(
        &mut self,
        name: &'a [u8],
        index: u32,
        ty: TypeRef,
        builder: &mut Builder<'a>,
    ) -> Option<ValueId> {
        let (region, early) = (self.regions.last()?, self.early.last_mut()?);
        // A use before this region began cannot see its names.
        let (value, position) = *early.get(&(name, index)).filter(|(_, at)| *at >= region.start)?;
        early.remove(&(name, index));
        dialects::note_early_use(builder, value, position > region.block_start);
        Some(builder.define(value, ty, &Use { name, index, span: 0..0 }))
    }
}

#[inline(never)]
fn find_outside<'a>(regions: &[Region<'a>], key: Key<'a>) -> Option<(ValueId, u32)> {
    regions.iter().rev().find_map(|region| region.names.find(key))
}
