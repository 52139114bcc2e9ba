//! The names of values: what each region defines, and what a use refers to.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use hashbrown::HashMap;

use super::blocks::{Head, ResultName};
use super::cursor::Parsed;
use super::names::Names;
use super::{Reader, Span, lossy, meaning};
use crate::graph::{ScopeKind, TypeRef, ValueId};

#[derive(Default)]
pub struct Regions<'a> {
    open: Vec<Region<'a>>,
    /// One for each open module and function.
    early: Vec<EarlyUses<'a>>,
    /// Where a name stands for several values, those after the first. Twelve bytes of a foreign
    /// operation can name thousands, so its are made when they are used.
    members: HashMap<(ValueId, u32), ValueId>,
}

/// The values that are used and not yet defined, by name and number, with where each was last used.
type EarlyUses<'a> = BTreeMap<(&'a [u8], u32), (ValueId, usize)>;

struct Region<'a> {
    kind: ScopeKind,
    names: Names<'a>,
    start: usize,
    block_start: usize,
    /// What operations of other dialects used before any definition. Only for mentions.
    early_foreign: Vec<Use<'a>>,
}

/// `%name` or `%name#2`.
pub struct Use<'a> {
    pub name: &'a [u8],
    pub index: u32,
    pub span: Span,
}

impl Display for Use<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&lossy(self.name))?;
        if self.index == 0 { Ok(()) } else { write!(f, "#{}", self.index) }
    }
}

impl<'a> Regions<'a> {
    pub fn open(&mut self, kind: ScopeKind, start: usize) {
        let (names, early_foreign) = Default::default();
        self.open.push(Region { kind, names, start, block_start: start, early_foreign });
        if is_isolated(kind) {
            self.early.push(BTreeMap::new());
        }
    }

    pub fn kind(&self) -> ScopeKind {
        self.open.last().map_or(ScopeKind::Module, |region| region.kind)
    }

    pub fn is_top_level(&self) -> bool {
        self.open.len() == 1
    }

    pub fn begin_block(&mut self, start: usize) {
        if let Some(region) = self.open.last_mut() {
            region.block_start = start;
        }
    }
}

fn is_isolated(kind: ScopeKind) -> bool {
    matches!(kind, ScopeKind::Module | ScopeKind::Function)
}

impl<'a> Reader<'a, '_> {
    pub(super) fn close_region(&mut self) {
        let early =
            self.regions.open.last_mut().map(|region| std::mem::take(&mut region.early_foreign));
        let mut unknown = Vec::new();
        for used in early.unwrap_or_default() {
            match (self.find(&used), &mut self.mentions) {
                (Some(value), Some(mentions)) => mentions.foreign_uses.push((value, used.span)),
                _ => unknown.push(used),
            }
        }
        if self.regions.open.pop().is_some_and(|region| is_isolated(region.kind)) {
            self.regions.early.pop();
        } else if let Some(outer) = self.regions.open.last_mut() {
            outer.early_foreign.append(&mut unknown);
        }
    }

    #[inline(always)]
    pub(super) fn value_name(&mut self) -> Parsed<Use<'a>> {
        if self.cursor.peek() != b'%' {
            return Err(self.cursor.expected("an operand"));
        }
        let (start, name) = (self.cursor.position, self.cursor.name());
        let has_index = self.cursor.peek() == b'#' && self.cursor.peek_second().is_ascii_digit();
        let index =
            if has_index && self.cursor.eat(b'#') { self.cursor.small_number()? } else { 0 };
        Ok(Use { name, index, span: start..self.cursor.last_end })
    }

    /// Reads a use. A value that is not defined yet is declared.
    #[inline(always)]
    pub(super) fn used_value(&mut self) -> Parsed<(ValueId, Use<'a>)> {
        let used = self.value_name()?;
        Ok((self.find(&used).unwrap_or_else(|| self.early_use(&used)), used))
    }

    #[inline]
    pub(super) fn find(&mut self, used: &Use<'a>) -> Option<ValueId> {
        let mut outwards = self.regions.open.iter().rev();
        let (first, count) = outwards.find_map(|region| region.names.find(used.name))?;
        if used.index == 0 {
            return Some(first);
        }
        let member =
            (used.index < count).then(|| self.regions.members.entry((first, used.index)))?;
        Some(*member.or_insert_with(|| self.builder.fresh_beside(first)))
    }

    #[cold]
    fn early_use(&mut self, used: &Use<'a>) -> ValueId {
        let mut declare = || self.builder.declare(TypeRef::UNSTATED);
        let Some(early) = self.regions.early.last_mut() else { return declare() };
        let (value, position) =
            early.entry((used.name, used.index)).or_insert_with(|| (declare(), 0));
        *position = used.span.start;
        *value
    }

    pub(super) fn mention_foreign_use(&mut self, value: Option<ValueId>, used: Use<'a>) {
        match (&mut self.mentions, value, self.regions.open.last_mut()) {
            (Some(mentions), Some(value), _) => mentions.foreign_uses.push((value, used.span)),
            (Some(_), None, Some(region)) => region.early_foreign.push(used),
            _ => {}
        }
    }

    /// Defines the first value of a name. Only a TOSA operation answers for a name that is taken.
    #[inline]
    pub(super) fn bind(&mut self, name: ResultName<'a>, ty: TypeRef, is_judged: bool) -> ValueId {
        let value = self.define(name.name, 0, ty);
        let region = self.regions.open.last_mut();
        if let Some(Err(taken)) =
            region.map(|it| it.names.define(name.name, value, name.count as u16))
            && is_judged
        {
            self.builder.define(taken, ty, &lossy(name.name));
        }
        value
    }

    /// Defines a later value of the name whose first is `first`.
    pub(super) fn bind_member(
        &mut self,
        name: ResultName<'a>,
        first: ValueId,
        index: u32,
        ty: TypeRef,
    ) -> ValueId {
        let value = self.define(name.name, index, ty);
        self.regions.members.insert((first, index), value);
        value
    }

    /// Returns the last name's first value, which has the type `ty`.
    pub(super) fn bind_foreign_results(&mut self, head: &Head<'a>, ty: TypeRef) -> Option<ValueId> {
        let mut last = None;
        for position in head.first_result_name..self.result_names.len() {
            let name = self.result_names[position];
            let first = *last.insert(self.bind(name, ty, false));
            let early = self.regions.early.last()?.range((name.name, 1)..(name.name, name.count));
            for index in Vec::from_iter(early.map(|((_, index), _)| *index)) {
                self.bind_member(name, first, index, TypeRef::UNSTATED);
            }
        }
        last
    }

    #[inline]
    fn define(&mut self, name: &'a [u8], index: u32, ty: TypeRef) -> ValueId {
        let is_awaited = self.regions.early.last().is_some_and(|early| !early.is_empty());
        let awaited = is_awaited.then(|| self.define_awaited(name, index, ty)).flatten();
        awaited.unwrap_or_else(|| self.builder.fresh(ty))
    }

    #[cold]
    fn define_awaited(&mut self, name: &'a [u8], index: u32, ty: TypeRef) -> Option<ValueId> {
        let (region, early) = (self.regions.open.last()?, self.regions.early.last_mut()?);
        // A use before this region began cannot see its names.
        let (value, position) = *early.get(&(name, index)).filter(|(_, at)| *at >= region.start)?;
        early.remove(&(name, index));
        meaning::note_early_use(self.builder, value, position > region.block_start);
        Some(self.builder.define(value, ty, &Use { name, index, span: 0..0 }))
    }
}
