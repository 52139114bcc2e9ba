//! Writes the new types and names of values wherever the text states them.
//!
//! Some uses cannot follow a new type, such as those by other dialects. They are *held*: the value is
//! converted back to the type that they expect, and they get the result of that.

use hashbrown::{HashMap, HashSet};

use super::edits::{Edits, line_break};
use super::spelling::Spellings;
use super::statements::Replaced;
use crate::graph::{Graph, Type, TypeRef, ValueId};
use crate::read::mlir::Span;

struct Types<'t, 'e, 'a> {
    spellings: &'t Spellings<'e, 'a>,
    graph: &'e Graph<'a>,
    /// The new text of types and names.
    changes: Vec<(Span, Vec<u8>)>,
    /// The types that do not follow their value, by where they start, with the value that they do.
    ties: HashMap<usize, Option<ValueId>>,
    held: Vec<HeldUse>,
}

struct HeldUse {
    value: ValueId,
    name: Span,
    expected: TypeRef,
}

pub fn restate(spellings: &mut Spellings<'_, '_>, replaced: &Replaced, edits: &mut Edits<'_>) {
    let (graph, mentions) = (&*spellings.work.graph, &spellings.mentions);
    let mut types =
        Types { spellings, graph, changes: Vec::new(), ties: HashMap::new(), held: Vec::new() };
    mentions
        .foreign_uses
        .iter()
        .for_each(|(value, name)| types.hold(*value, name, types.written(*value)));
    types.assignments();
    types.signatures();
    let unchanged = types.needless_casts();
    for (value, span) in mentions.types.iter().filter(|(_, span)| !replaced.covers(span)) {
        match types.ties.get(&span.start) {
            _ if edits.are_too_many() => return,
            None if !unchanged.contains(value) => types.state(*value, span),
            Some(&Some(other)) => types.state(other, span),
            _ => {}
        }
        types.changes.drain(..).for_each(|(span, text)| edits.replace(span, text));
    }
    let Types { changes, mut held, .. } = types;
    changes.into_iter().for_each(|(span, text)| edits.replace(span, text));
    held.retain(|held| !unchanged.contains(&held.value));
    rename(spellings, replaced, &held, edits);
    convert(spellings, held, edits);
}

impl Types<'_, '_, '_> {
    fn written(&self, value: ValueId) -> TypeRef {
        self.spellings.written(value).unwrap_or(self.graph[value].ty)
    }

    fn differs(&self, value: ValueId, ty: TypeRef) -> bool {
        !self.graph.type_of(value).is_same(&self.graph[ty])
    }

    fn state(&mut self, value: ValueId, span: &Span) {
        // A copy of an input stands where the text has the type of that input.
        let old = self.spellings.work.typed_like.get(&value).copied().unwrap_or(value);
        if self.differs(value, self.written(old)) {
            self.changes
                .push((span.clone(), self.spellings.type_text(old, self.graph.type_of(value))));
        }
    }

    fn hold(&mut self, value: ValueId, name: &Span, expected: TypeRef) {
        if self.differs(value, expected) {
            self.held.push(HeldUse { value, name: name.clone(), expected });
        }
    }

    /// A loop may start from a shape that its later turns do not keep.
    fn assignments(&mut self) {
        let mentions = &self.spellings.mentions;
        for assignment in &mentions.assignments {
            self.ties.insert(assignment.type_span.start, Some(assignment.input));
            if let Some(name) = mentions.operand_names.get(assignment.link) {
                self.hold(self.graph.link(assignment.link), name, self.graph[assignment.input].ty);
            }
        }
    }

    /// A function's results follow its `return`, unless callers or a second `return` hold them.
    fn signatures(&mut self) {
        let mentions = &self.spellings.mentions;
        for function in &mentions.functions {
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
                    if let Some(name) = mentions.operand_names.get(link) {
                        let value = self.graph.link(link);
                        self.hold(value, name, self.written(value));
                    }
                }
            }
        }
    }

    /// The results of casts whose every use expects the type that they have. To refine one would
    /// only add a second cast, at each run.
    fn needless_casts(&self) -> HashSet<ValueId> {
        let (graph, spellings) = (self.graph, self.spellings);
        let keeps_element =
            |to: &ValueId| graph.type_of(*to).element == graph[self.written(*to)].element;
        let cast = graph.casts().iter().map(|cast| cast.to).filter(keeps_element);
        let mut open: HashMap<ValueId, usize> = cast.map(|value| (value, 0)).collect();
        let named = spellings.original.uses.iter().map(|(_, value, _)| *value);
        let foreign = spellings.mentions.foreign_uses.iter().map(|(value, _)| *value);
        for value in named.chain(foreign).chain(graph.casts().iter().map(|cast| cast.from)) {
            open.entry(value).and_modify(|uses| *uses += 1);
        }
        for &HeldUse { value, expected, .. } in &self.held {
            if graph[expected].is_same(&graph[self.written(value)]) {
                open.entry(value).and_modify(|uses| *uses -= 1);
            }
        }
        open.into_iter().filter(|(_, uses)| *uses == 0).map(|(value, _)| value).collect()
    }
}

/// Follows the values that have a new name, and the outputs that are another value now.
fn rename(
    spellings: &Spellings<'_, '_>,
    replaced: &Replaced,
    held: &[HeldUse],
    edits: &mut Edits<'_>,
) {
    let held: HashSet<usize> = held.iter().map(|held| held.name.start).collect();
    let uses = spellings
        .original
        .uses
        .iter()
        .map(|(link, old, span)| (spellings.work.graph.link(*link), *old, span));
    let foreign =
        spellings.mentions.foreign_uses.iter().map(|(value, span)| (*value, *value, span));
    for (value, old, span) in uses.chain(foreign) {
        if (value != old || replaced.renamed.contains(&value))
            && !replaced.covers(span)
            && !held.contains(&span.start)
        {
            edits.replace(span.clone(), spellings.name_of(value));
        }
    }
}

/// Gives each held use a value of the type that it expects, made where the value is defined.
fn convert(spellings: &mut Spellings<'_, '_>, held: Vec<HeldUse>, edits: &mut Edits<'_>) {
    let mut made: HashMap<(ValueId, TypeRef), Vec<u8>> = HashMap::new();
    for HeldUse { value, name, expected } in held {
        let Some(&(end, line)) = spellings.mentions.defined_at.get(value.index()) else { continue };
        if edits.are_too_many() {
            return;
        }
        let converted = made.entry((value, expected)).or_insert_with(|| {
            let graph = &*spellings.work.graph;
            let (own, wanted) = (graph.type_of(value), &graph[expected]);
            // No one operation changes both the shape and the element type.
            let between = Type { dims: own.dims.clone(), ..*wanted };
            let mut types = vec![own, &between, wanted];
            types.dedup_by(|a, b| a.is_same(b));
            let (mut name, mut text) = (spellings.name_of(value).to_vec(), Vec::new());
            for pair in types.windows(2) {
                let conversion = spellings.conversion(value, &name, [pair[0], pair[1]]);
                name = spellings.fresh_name("cast");
                text.extend(
                    [&line_break(spellings.text, line)[..], &name, b" = ", &conversion].concat(),
                );
            }
            edits.replace(end..end, text);
            name
        });
        edits.replace(name, &converted[..]);
    }
}
