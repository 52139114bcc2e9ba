//! Writes the refined types back into the text, wherever the text states them.

use hashbrown::{HashMap, HashSet};
use tosa_tables::rules::Num;

use crate::graph::{Graph, TypeRef, Value, ValueId};
use crate::read::mlir::{Mentions, Span};
use crate::rewrite::{Edits, FreshNames, line_break};

pub struct Respelling<'r, 'a> {
    pub text: &'r [u8],
    pub graph: &'r Graph<'a>,
    written: &'r [Value],
    mentions: &'r Mentions<'a>,
    edits: Edits,
    names: FreshNames<'r>,
    /// The types that do not follow their value, by where they start, with the value that they do.
    ties: HashMap<usize, Option<ValueId>>,
    /// Uses that expect another type than their value now has.
    held: Vec<HeldUse>,
}

struct HeldUse {
    value: ValueId,
    name: Span,
    /// The value whose type it expects; `None` for the type that its own was written with.
    like: Option<ValueId>,
}

impl<'r, 'a> Respelling<'r, 'a> {
    pub fn new(
        text: &'r [u8],
        graph: &'r Graph<'a>,
        written: &'r [Value],
        mentions: &'r mut Mentions<'a>,
    ) -> Self {
        let mut edits = Edits::default();
        let refined = graph.values().iter().zip(written).filter(|(new, old)| new.ty != old.ty);
        name_long_elements(text, refined.map(|(_, old)| old.ty), mentions, &mut edits);
        let (names, (ties, held)) = (FreshNames::new(text, b'%'), Default::default());
        Self { text, graph, written, mentions, edits, names, ties, held }
    }

    pub fn replace(&mut self, span: Span, text: impl Into<Vec<u8>>) {
        self.edits.replace(span, text);
    }

    pub fn foreign_uses(&self) -> impl Iterator<Item = ValueId> {
        self.mentions.foreign_uses.iter().map(|(value, _)| *value)
    }

    /// Adds `operation` after the definition of `value`, and makes its result the operand at `links`.
    pub fn substitute(&mut self, value: ValueId, links: &[usize], operation: &[u8]) {
        let name = self.define_after(value, "shape", operation);
        for span in links.iter().filter_map(|link| self.mentions.operand_names.get(link)) {
            self.edits.replace(span.clone(), name.as_bytes());
        }
    }

    pub fn edits(mut self) -> Edits {
        for (value, name) in &self.mentions.foreign_uses {
            self.hold(*value, name, None);
        }
        self.assignments();
        self.signatures();
        let unchanged = self.needless_casts();
        for (value, span) in &self.mentions.types {
            match self.ties.get(&span.start) {
                None if !unchanged.contains(value) => self.state(*value, span),
                Some(&Some(other)) => self.state(other, span),
                _ => {}
            }
        }
        self.held.retain(|held| !unchanged.contains(&held.value));
        self.casts();
        self.edits
    }

    fn dims(&self, value: ValueId, like: Option<ValueId>) -> Option<&'r [Num]> {
        let ty = like.map_or(self.written[value.index()].ty, |like| self.graph[like].ty);
        self.graph[ty].dims.as_deref()
    }

    fn type_text(&self, value: ValueId, like: Option<ValueId>) -> Vec<u8> {
        self.mentions.tensor_text(self.written[value.index()].ty, self.dims(value, like))
    }

    fn state(&mut self, value: ValueId, span: &Span) {
        if self.dims(value, Some(value)) != self.dims(value, None) && !self.edits.outgrow(self.text)
        {
            self.edits.replace(span.clone(), self.type_text(value, Some(value)));
        }
    }

    fn hold(&mut self, value: ValueId, name: &Span, like: Option<ValueId>) {
        if self.dims(value, Some(value)) != self.dims(value, like) {
            self.held.push(HeldUse { value, name: name.clone(), like });
        }
    }

    /// A loop may start from a shape that its later turns do not keep.
    fn assignments(&mut self) {
        for assignment in &self.mentions.assignments {
            self.ties.insert(assignment.type_span.start, Some(assignment.input));
            if let Some(name) = self.mentions.operand_names.get(&assignment.link) {
                self.hold(self.graph.link(assignment.link), name, Some(assignment.input));
            }
        }
    }

    /// A function's results follow its `return`, unless callers or a second `return` hold them.
    fn signatures(&mut self) {
        for function in &self.mentions.functions {
            if let ([(values, _)], false) =
                (&function.returns[..], self.graph.is_called(function.name))
            {
                let results = self.graph.linked(*values).iter().zip(&function.result_types);
                results.for_each(|(value, span)| self.state(*value, span));
                continue;
            }
            for (values, types) in &function.returns {
                self.ties.extend(types.iter().map(|span| (span.start, None)));
                for link in values.range() {
                    if let Some(name) = self.mentions.operand_names.get(&link) {
                        self.hold(self.graph.link(link), name, None);
                    }
                }
            }
        }
    }

    /// The results of casts whose every use expects the type that they have. To refine one would
    /// only add a second cast, at each run.
    fn needless_casts(&self) -> HashSet<ValueId> {
        let mut open: HashMap<ValueId, usize> =
            self.graph.casts().iter().map(|it| (it.to, 0)).collect();
        let operands = self.mentions.operand_names.keys().map(|link| self.graph.link(*link));
        let cast = self.graph.casts().iter().map(|cast| cast.from);
        for value in operands.chain(cast).chain(self.foreign_uses()) {
            open.entry(value).and_modify(|uses| *uses += 1);
        }
        for &HeldUse { value, like, .. } in &self.held {
            if self.dims(value, like) == self.dims(value, None) {
                open.entry(value).and_modify(|uses| *uses -= 1);
            }
        }
        open.into_iter().filter(|(_, uses)| *uses == 0).map(|(value, _)| value).collect()
    }

    /// Gives each use that expects another type a `tensor.cast` to it.
    fn casts(&mut self) {
        let mut casts: HashMap<(ValueId, Option<ValueId>), String> = HashMap::new();
        for HeldUse { value, name, like } in std::mem::take(&mut self.held) {
            if self.edits.outgrow(self.text) {
                return;
            }
            let cast = casts.entry((value, like)).or_insert_with(|| {
                let types = [self.type_text(value, Some(value)), self.type_text(value, like)];
                let cast =
                    [b"tensor.cast ", &self.text[name.clone()], b" : ", &types.join(&b" to "[..])];
                self.define_after(value, "cast", &cast.concat())
            });
            self.edits.replace(name, cast.as_bytes());
        }
    }

    /// Returns the name of the new operation's result.
    fn define_after(&mut self, value: ValueId, stem: &str, operation: &[u8]) -> String {
        let name = self.names.next(stem);
        if let Some(&(end, line)) = self.mentions.defined_at.get(&value) {
            let text = [&line_break(self.text, line)[..], name.as_bytes(), b" = ", operation];
            self.edits.replace(end..end, text.concat());
        }
        name
    }
}

/// An alias spares a text from repeating a long element type, such as one with a scale for each
/// channel. Where the alias is of a whole tensor type that changes, the element gets one of its own.
fn name_long_elements(
    text: &[u8],
    types: impl Iterator<Item = TypeRef>,
    mentions: &mut Mentions<'_>,
    edits: &mut Edits,
) {
    const LONG: usize = 256;
    let mut names = None;
    for ty in types {
        if let Some(element) = mentions.elements.get_mut(&ty).filter(|it| it.name.len() > LONG)
            && let Some(end) = element.alias_end
        {
            let name = names.get_or_insert_with(|| FreshNames::new(text, b'!')).next("element");
            let ending: &[u8] = if text[end..].starts_with(b"\r") { b"\r\n" } else { b"\n" };
            edits.replace(end..end, [ending, name.as_bytes(), b" = ", &element.name].concat());
            element.name = name.into_bytes().into();
        }
    }
}
