//! How the text names each value, and writes its type.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::io::{self, Write};

use hashbrown::HashSet;

use super::Original;
use super::edits::Edits;
use crate::dense::DenseMap;
use crate::graph::{Graph, Scalar, Type, TypeRef, ValueId};
use crate::read::mlir::{Mentions, Span};
use crate::rewrite::workspace::Workspace;
use crate::write::mlir::{Context, element_name, write_type};

pub struct Spellings<'e, 'a> {
    pub text: &'e [u8],
    pub work: &'e Workspace<'a>,
    pub mentions: Mentions<'a>,
    pub original: &'e Original,
    /// By value.
    names: DenseMap<Cow<'e, [u8]>>,
    /// Where each value's type is first stated.
    stated: DenseMap<Span>,
    fresh: FreshNames<'e>,
}

impl<'e, 'a> Spellings<'e, 'a> {
    pub fn new(
        text: &'e [u8],
        work: &'e Workspace<'a>,
        mut mentions: Mentions<'a>,
        original: &'e Original,
        edits: &mut Edits<'_>,
    ) -> Self {
        let values = work.graph.values().iter().zip(&original.values);
        let changed = values.filter(|(new, old)| new.ty != old.ty).map(|(_, old)| old.ty);
        name_long_elements(text, changed, &mut mentions, edits);
        let uses = original.uses.iter().map(|(_, value, span)| (value, span));
        let uses = uses.chain(mentions.foreign_uses.iter().map(|(value, span)| (value, span)));
        Self {
            names: uses.map(|(value, span)| (value.index(), text[span.clone()].into())).collect(),
            stated: mentions
                .types
                .iter()
                .rev()
                .map(|(value, span)| (value.index(), span.clone()))
                .collect(),
            fresh: FreshNames::new(text, b'%'),
            text,
            work,
            mentions,
            original,
        }
    }

    /// The name that uses of the value have from now on.
    pub fn name_of(&self, value: ValueId) -> &[u8] {
        self.names.get(value.index()).map_or(&[], |name| name)
    }

    pub fn set_name(&mut self, value: ValueId, name: impl Into<Cow<'e, [u8]>>) {
        self.names.insert(value.index(), name.into());
    }

    /// A name that the text does not have, as in `%stem_0`.
    pub fn fresh_name(&mut self, stem: &str) -> Vec<u8> {
        self.fresh.next(stem).into_bytes()
    }

    /// The type that the text gave the value, unless it is new.
    pub fn written(&self, value: ValueId) -> Option<TypeRef> {
        self.original.values.get(value.index()).map(|value| value.ty)
    }

    /// The type `ty`, with the element type as the text spells it for `value` if it is the same.
    pub fn type_text(&self, value: ValueId, ty: &Type<'a>) -> Vec<u8> {
        let (graph, own) = (&self.work.graph, self.written(value));
        let stated = self
            .stated
            .get(value.index())
            .filter(|_| own.is_some_and(|own| graph[own].is_same(ty)));
        if let Some(span) = stated {
            return self.text[span.clone()].to_vec();
        }
        let like = own.or_else(|| self.written(*self.work.typed_like.get(&value)?));
        let element = like.and_then(|like| Some((like, self.mentions.elements.get(&like)?)));
        // The scales of a per-axis type do not suit a constant of another shape.
        let Some((like, element)) = element.filter(|(_, it)| own.is_some() || !it.is_per_axis)
        else {
            let mut text = Vec::new();
            write_type(&mut text, graph.tables, ty).expect("a vector takes all bytes");
            return text;
        };
        let is_same = graph[like].element == ty.element;
        let name = if is_same { &element.name } else { element_name(graph.tables, ty).as_bytes() };
        let dims: String = match &ty.dims {
            Some(dims) => dims.iter().map(|size| format!("{size}x")).collect(),
            None => "*x".to_owned(),
        };
        [b"tensor<", dims.as_bytes(), name, element.rest, b">"].concat()
    }

    /// The operation of another dialect that makes `value`, called `name`, from one type into the other.
    pub fn conversion(&self, value: ValueId, name: &[u8], [from, to]: [&Type<'a>; 2]) -> Vec<u8> {
        let graph = &self.work.graph;
        let [before, after] = [from, to].map(|ty| Scalar::of(graph.tables, ty));
        let operation: &[u8] = match (before.bits.cmp(&after.bits), before.range().is_some()) {
            (Ordering::Equal, _) => b"tensor.cast ",
            (Ordering::Less, true) => b"arith.extsi ",
            (Ordering::Less, false) => b"arith.extf ",
            (Ordering::Greater, true) => b"arith.trunci ",
            (Ordering::Greater, false) => b"arith.truncf ",
        };
        [operation, name, b" : ", &self.type_text(value, from), b" to ", &self.type_text(value, to)]
            .concat()
    }
}

impl<W: Write> Context<W> for Spellings<'_, '_> {
    fn name(&mut self, out: &mut W, value: ValueId) -> io::Result<()> {
        out.write_all(self.name_of(value))
    }

    fn ty(&mut self, out: &mut W, _: &Graph<'_>, value: ValueId) -> io::Result<()> {
        out.write_all(&self.type_text(value, self.work.graph.type_of(value)))
    }
}

/// Hands out names that the text does not have.
struct FreshNames<'e> {
    text: &'e [u8],
    sign: u8,
    /// Gathered when the first name is asked for.
    taken: Option<HashSet<&'e [u8]>>,
    count: usize,
}

impl<'e> FreshNames<'e> {
    /// `sign` is `%` for values and `!` for aliases of types.
    fn new(text: &'e [u8], sign: u8) -> Self {
        Self { text, sign, taken: None, count: 0 }
    }

    fn next(&mut self, stem: &str) -> String {
        let text = self.text;
        let name_at = |sign: usize| {
            let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_$.-".contains(byte);
            &text[sign..=sign + text[sign + 1..].iter().take_while(is_in_name).count()]
        };
        let taken = self
            .taken
            .get_or_insert_with(|| memchr::memchr_iter(self.sign, text).map(name_at).collect());
        loop {
            let name = format!("{}{stem}_{}", char::from(self.sign), self.count);
            self.count += 1;
            if !taken.contains(name.as_bytes()) {
                return name;
            }
        }
    }
}

/// An alias spares a text from repeating a long element type, such as one with a scale for each
/// channel. Where the alias is of a whole tensor type that changes, the element gets one of its own.
fn name_long_elements(
    text: &[u8],
    types: impl Iterator<Item = TypeRef>,
    mentions: &mut Mentions<'_>,
    edits: &mut Edits<'_>,
) {
    const LONG: usize = 256;
    let mut names = FreshNames::new(text, b'!');
    for ty in types {
        if let Some(element) = mentions.elements.get_mut(&ty).filter(|it| it.name.len() > LONG)
            && let Some(end) = element.alias_end
        {
            let name = names.next("element");
            let ending: &[u8] = if text[end..].starts_with(b"\r") { b"\r\n" } else { b"\n" };
            edits.replace(end..end, [ending, name.as_bytes(), b" = ", &element.name].concat());
            element.name = name.into_bytes().into();
        }
    }
}
