//! Upgrades MLIR's TOSA operations from before 1.0 as they are read, by the table in
//! `spec/formats/before-1.0.toml`. The graph then holds only today's operators.
//!
//! A reader begins an old operation under today's operator, and puts the attributes that this lacks
//! in [`Parts`]. At the operation's end, [`Older::end_operation`] looks for a sign of an old form: an
//! old name, an old attribute in the place of something that is needed today, or the old operands. It
//! then takes the node back and has an [`Upgrade`] build today's nodes: constants for the attributes
//! that became operands, then the operation. These have the old one's site and are marked as derived,
//! so `fix` prints them in its place. The model gets one finding for all of them.

mod operation;
mod upgrade;

use operation::OldOperation;
use tosa_tables::Kind;
use tosa_tables::tables::{ArgumentType, OlderForm, Operator, Tables};
use tosa_tables::validate::Check;
use upgrade::Upgrade;

use crate::graph::{Attribute, Builder, Built, NodeId, TypeRef, ValueId};
use crate::report::diagnostic::{Diagnostic, Site};

/// The rule of the one finding that an old model gets.
pub const RULE: Check = Check::Rule("older-form");

/// What a model has shown of the old forms so far.
#[derive(Default)]
pub struct Older {
    /// The first old operation: its name, and what gave it away.
    first: Option<(&'static str, Site, String)>,
    count: usize,
    /// The operations with an attribute in an old spelling, such as `axis = 1 : i64`. That is no
    /// sign by itself, but today's MLIR does not read it.
    respelt: Vec<NodeId>,
    /// The operands of the old operations. An upgrade may have put a copy in the place of one.
    operands: Vec<ValueId>,
    /// Each new type whose elements are those of an old one, which a text may spell as quantized.
    pub types_like: Vec<(TypeRef, TypeRef)>,
}

/// What an operation has that today's operator has no place for. Mostly that is nothing.
#[derive(Clone, Default)]
pub struct Parts<'a>(Option<Box<OldParts<'a>>>);

#[derive(Clone, Default)]
struct OldParts<'a> {
    /// Its form, if it has an old name.
    renamed: Option<&'static OlderForm>,
    /// The names of its old attributes, as they are written.
    names: Vec<&'static str>,
    /// With the members of a group in its place.
    attributes: Vec<(&'static str, Old<'a>)>,
}

/// The value of an old attribute.
#[derive(Clone)]
pub enum Old<'a> {
    Attribute(Attribute<'a>),
    /// A list of any length: `rescale` had a multiplier for each channel.
    Integers(Vec<i64>),
}

/// What the name of an attribute means to an old form.
#[derive(Clone, Copy)]
pub enum Key {
    Attribute(&'static str),
    /// Its members count as attributes.
    Group(&'static str),
}

fn form_named(tables: &'static Tables, name: &[u8]) -> Option<&'static OlderForm> {
    tables.mlir.older.iter().find(|form| form.name.as_bytes() == name)
}

/// Whether an old form of `operator` has an attribute of this name, which an upgrade uses up.
pub fn had_attribute(tables: &'static Tables, operator: &Operator, name: &[u8]) -> bool {
    let mut forms =
        tables.mlir.older.iter().filter(|it| operator.names().any(|own| own == it.operator));
    forms.any(|form| key_in(tables, form, name).is_some())
}

fn key_in(tables: &'static Tables, form: &'static OlderForm, name: &[u8]) -> Option<Key> {
    let is_it = |known: &&str| known.as_bytes() == name;
    let sources = form.sources.iter();
    let read = sources.flat_map(|it| it.conditions.iter().map(|(name, _)| *name).chain(it.from));
    let listed = form.properties.iter().flat_map(|(_, names)| names.iter().map(|(name, _)| *name));
    let group = tables.mlir.older_groups.iter().copied().find(is_it).map(Key::Group);
    let known = read.chain(listed).find(is_it);
    known.map(|name| group.unwrap_or(Key::Attribute(name)))
}

impl<'a> Parts<'a> {
    /// Today's operator for what follows `tosa.`, and the start of its old parts.
    #[inline]
    pub fn of_name(builder: &mut Builder<'_>, name: &[u8]) -> Option<(&'static Operator, Self)> {
        builder.operator(name).map(|operator| (operator, Self::default())).or_else(|| {
            let form = form_named(builder.tables, name)?;
            let parts = OldParts { renamed: Some(form), ..OldParts::default() };
            Some((builder.tables.operator(form.operator)?, Self(Some(parts.into()))))
        })
    }

    /// The old form of the builder's present operation, if it had another.
    pub fn form(&self, builder: &Builder<'_>) -> Option<&'static OlderForm> {
        let mut names = builder.operation().operator.names();
        let renamed = self.0.as_ref().and_then(|parts| parts.renamed);
        renamed.or_else(|| names.find_map(|name| form_named(builder.tables, name.as_bytes())))
    }

    /// For an attribute that today's operator lacks.
    #[cold]
    pub fn key(&self, builder: &Builder<'_>, name: &[u8]) -> Option<Key> {
        key_in(builder.tables, self.form(builder)?, name)
    }

    pub fn add(&mut self, name: &'static str, value: Old<'a>) {
        let parts = self.0.get_or_insert_default();
        parts.names.push(name);
        parts.attributes.push((name, value));
    }

    /// Adds the members of a group. They decide what the operation computes, so each must be known.
    pub fn add_group(
        &mut self,
        builder: &Builder<'_>,
        group: &'static str,
        members: Option<Vec<(&[u8], i64)>>,
    ) -> Built<()> {
        let known = members.and_then(|members| {
            let member = |(name, value): (&[u8], i64)| match self.key(builder, name)? {
                Key::Attribute(name) => Some((name, Old::Integers(vec![value]))),
                Key::Group(_) => None,
            };
            members.into_iter().map(member).collect::<Option<Vec<_>>>()
        });
        let site = Site { end: 0, ..builder.operation().site };
        let message = || format!("{group} must hold this operator's zero points, as integers");
        let parts = self.0.get_or_insert_default();
        parts.names.push(group);
        parts
            .attributes
            .extend(known.ok_or_else(|| Diagnostic::unreadable(Some(site), message()))?);
        Ok(())
    }
}

impl Older {
    /// Notes that an attribute of the builder's present operation has an old spelling.
    #[cold]
    pub fn note_spelling(&mut self, builder: &Builder<'_>) {
        let node = builder.open();
        self.respelt.extend(Some(node).filter(|node| self.respelt.last() != Some(node)));
    }

    /// Ends the builder's present operation, which may be old. Returns the node with its results.
    #[inline]
    pub fn end_operation<'a>(
        &mut self,
        builder: &mut Builder<'a>,
        parts: &Parts<'a>,
    ) -> Built<Option<NodeId>> {
        let (id, node) = (builder.open(), builder.operation());
        let (inputs, operands) = (node.operator.inputs, builder.linked(node.operands));
        let is_of_today = parts.0.is_none()
            && node.operator.effect.is_none()
            && operands.len() == inputs.len()
            && inputs.iter().zip(operands).all(|(input, operand)| {
                input.ty != ArgumentType::Shape || builder.view(*operand).is_shape()
            });
        if is_of_today {
            return builder.end_operation().map(|()| Some(id));
        }
        self.end_doubtful(builder, parts)
    }

    #[cold]
    fn end_doubtful<'a>(
        &mut self,
        builder: &mut Builder<'a>,
        parts: &Parts<'a>,
    ) -> Built<Option<NodeId>> {
        let id = builder.open();
        // No old form has a nested graph.
        let form = parts.form(builder).filter(|_| builder.nodes().len() == id.index() + 1);
        let none = OldParts::default();
        let parts = parts.0.as_deref().unwrap_or(&none);
        let old = form.map(|form| OldOperation::of(builder, form, parts));
        let Some((sign, old)) = old.and_then(|old| Some((old.sign(builder)?, old))) else {
            // Beside all that is needed today, an old attribute is only a leftover.
            parts.names.iter().for_each(|name| builder.unknown_attribute(name));
            return builder.end_operation().map(|()| Some(id));
        };
        self.count += 1;
        self.operands.extend(builder.linked(old.node.operands));
        self.first.get_or_insert((old.form.name, old.node.site, sign));
        Upgrade::new(builder, &old, &mut self.types_like).build()
    }

    /// Call this when the whole file has been read. A constant that only served as `perms` or the
    /// like is then dropped, unless the text `is_edited`: there the editor must take it out.
    pub fn finish(self, builder: &mut Builder<'_>, is_edited: bool) {
        let Some((name, site, sign)) = self.first else { return };
        self.respelt.into_iter().for_each(|node| builder.mark_derived(node));
        if !is_edited {
            builder.drop_unused_constants(&self.operands);
        }
        let others = match self.count - 1 {
            0 => String::new(),
            1 => ", as is 1 more operation".to_owned(),
            count => format!(", as are {count} more operations"),
        };
        let message = format!("{sign}, so it is from before TOSA 1.0{others}");
        builder.set_subject(name, site);
        builder.report(builder.diagnostic(Kind::Version, RULE, message));
    }
}
