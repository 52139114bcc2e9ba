//! Gives every tensor of a wide type, such as i64, the narrow type that the tables name for it.
//!
//! A value that a TOSA operation or an entry point defines simply gets the new type. Constants are
//! converted. A value from another dialect keeps its type, and each operation that reads it gets a
//! conversion. Unless the user allows more, all this is done only if no value can change: the least
//! and the greatest value of each tensor are carried through the graph, and all must fit.

use hashbrown::{HashMap, HashSet};
use tosa_tables::Kind;
use tosa_tables::rules::Num;
use tosa_tables::tables::{ArgumentType, AttributeKind, TypeId};
use tosa_tables::validate::Element;

use super::change::Applied;
use super::fold::Mover;
use super::formula::Binding;
use super::workspace::{Recipe, Tried, Workspace};
use crate::check;
use crate::graph::{
    Attribute, Cast, NodeId, Scalar, ScopeKind, Sign, Type, TypeRef, Value, ValueId,
};
use crate::report::diagnostic::Diagnostic;

/// Narrows each type that an operation at one of the `failing` sites has. The error lists the
/// constants that do not fit.
pub fn run(
    work: &mut Workspace<'_>,
    failing: &HashSet<usize>,
    may_change_values: bool,
) -> Result<Vec<Applied>, Vec<Diagnostic>> {
    let mut applied = Vec::new();
    for &(wide, narrow) in work.graph.tables.narrowings {
        let mut narrowing = Narrowing { work, wide, narrow };
        let nodes = narrowing.nodes();
        let graph = &narrowing.work.graph;
        let sites = nodes.iter().map(|node| graph[*node].site);
        let Some(site) = sites.clone().find(|site| failing.contains(&site.start)) else { continue };
        let note = match may_change_values {
            true => ("narrow", "Narrows this and every other tensor of its type."),
            false if narrowing.fits(&nodes) => (
                "narrow-in-range",
                "Narrows this and every other tensor of its type; all values fit.",
            ),
            false => continue,
        };
        narrowing.apply(&nodes)?;
        applied.push(Applied::plain(site, "", note));
    }
    Ok(applied)
}

struct Narrowing<'w, 'a> {
    work: &'w mut Workspace<'a>,
    /// The name of the type, in the tables or in MLIR.
    wide: &'static str,
    narrow: TypeId,
}

type Range = [i64; 2];

impl<'a> Narrowing<'_, 'a> {
    fn is_wide(&self, ty: TypeRef) -> bool {
        let ty = &self.work.graph[ty];
        ty.sign == Sign::Signless && ty.element.name(self.work.graph.tables) == self.wide
    }

    fn wide_values(&self, values: Vec<ValueId>) -> Vec<ValueId> {
        values.into_iter().filter(|value| self.is_wide(self.work.graph[*value].ty)).collect()
    }

    /// The live operations that take or give the type, each after those that feed it.
    fn nodes(&self) -> Vec<NodeId> {
        let has_it = |node: &NodeId| {
            let values = [self.work.operands(*node), self.work.results(*node)].concat();
            let is_of_it = |(_, it): &(usize, Attribute<'_>)| matches!(*it, Attribute::Type(ty) if self.is_wide(ty));
            !self.wide_values(values).is_empty() || self.work.attributes(*node).iter().any(is_of_it)
        };
        self.work.live_nodes().into_iter().filter(has_it).collect()
    }

    fn scalar(&self) -> Scalar {
        Scalar::of(self.work.graph.tables, &Type::new(Element::Known(self.narrow), None))
    }

    /// Whether every value of the type is sure to fit, and no caller sees the type.
    fn fits(&mut self, nodes: &[NodeId]) -> bool {
        let graph = &self.work.graph;
        let mut outputs = graph.scopes().iter().flat_map(|scope| graph.linked(scope.outputs));
        let Some([least, greatest]) = self.scalar().range() else { return false };
        if outputs.any(|output| self.is_wide(graph[*output].ty)) {
            return false;
        }
        let mut ranges = HashMap::new();
        nodes.iter().all(|&node| {
            let results = self.wide_values(self.work.results(node));
            let range = if results.is_empty() { None } else { self.result_range(node, &ranges) };
            ranges.extend(results.iter().filter_map(|result| Some((*result, range?))));
            self.wide_values([self.work.operands(node), results].concat()).into_iter().all(
                |value| {
                    self.range(value, &ranges)
                        .is_some_and(|[low, high]| least <= low && high <= greatest)
                },
            )
        })
    }

    fn range(&self, value: ValueId, known: &HashMap<ValueId, Range>) -> Option<Range> {
        let graph = &self.work.graph;
        let Some(contents) = graph.contents(graph[value]) else {
            return known
                .get(&value)
                .copied()
                .or(Scalar::of(graph.tables, graph.type_of(value)).range());
        };
        let count = if contents.splat().is_some() { 1 } else { contents.count };
        let mut items = (0..count).map(|index| contents.scalar.decode(contents.word(index)).int());
        items.try_fold([i64::MAX, i64::MIN], |[low, high], item| {
            Some([low.min(item?), high.max(item?)])
        })
    }

    fn result_range(&mut self, node: NodeId, known: &HashMap<ValueId, Range>) -> Option<Range> {
        let validator = check::most_lenient(self.work.graph.tables);
        if let Some(mover) =
            Mover::of(self.work, node, validator).filter(|it| !it.has_flag(self.work))
        {
            let mut ranges = mover.origins(self.work).into_iter().map(|it| self.range(it, known));
            return ranges.try_fold([i64::MAX, i64::MIN], |all, one| {
                Some([all[0].min(one?[0]), all[1].max(one?[1])])
            });
        }
        // The formula asks for the `min` and the `max` of operands. So for a moment each is made a
        // constant that holds just those two.
        let (formulas, formula) = self.work.graph[node].operator.rewriting.range?;
        let operands = self.wide_values(self.work.operands(node));
        let ranges: Vec<Range> =
            operands.iter().map(|it| self.range(*it, known)).collect::<Option<_>>()?;
        let mark = self.work.mark();
        for (operand, range) in operands.into_iter().zip(ranges) {
            let pair =
                Type::new(self.work.graph.type_of(operand).element, Some(Box::new([Num::Int(2)])));
            let pair = self.work.graph.add_type(pair);
            let constant =
                self.work.graph.constant_of_words(pair, &range.map(|end| end as u64)).constant;
            self.work.set_value(operand, Value { constant, ..self.work.graph[operand] });
        }
        let range = Binding::of(node, formulas, validator).integers(self.work, formula);
        self.work.undo(mark);
        range.ok()?.try_into().ok()
    }

    fn apply(&mut self, nodes: &[NodeId]) -> Result<(), Vec<Diagnostic>> {
        let (mark, own) = (self.work.mark(), self.own_values(nodes));
        let mut refusals = Vec::new();
        for &node in nodes {
            if let Err(reason) = self.rebuild(node, &own) {
                let node = &self.work.graph[node];
                refusals.push(Diagnostic::new(
                    Kind::Type,
                    "narrow",
                    node.operator.name,
                    node.site,
                    reason,
                ));
            }
        }
        if !refusals.is_empty() {
            self.work.undo(mark);
            return Err(refusals);
        }
        let mut own = Vec::from_iter(own);
        own.sort_unstable();
        for value in own {
            let ty = self.narrow_type(self.work.graph[value].ty);
            self.work.set_value(value, Value { ty, ..self.work.graph[value] });
        }
        Ok(())
    }

    /// The wide values whose type is the model's to change.
    fn own_values(&self, nodes: &[NodeId]) -> HashSet<ValueId> {
        let (work, graph) = (&*self.work, &self.work.graph);
        let cast: HashSet<ValueId> = graph.casts().iter().map(|cast| cast.from).collect();
        let is_read = |input: &&ValueId| !graph.users(**input).is_empty() || cast.contains(*input);
        let nested = graph.scopes().iter().filter(|scope| scope.kind == ScopeKind::Nested);
        let inputs = nested.flat_map(|scope| graph.linked(scope.inputs));
        let inputs = inputs
            .chain(graph.entry_points().flat_map(|it| graph.linked(it.inputs)).filter(is_read));
        let defined = nodes.iter().flat_map(|node| work.results(*node)).chain(inputs.copied());
        let mut own = HashSet::from_iter(self.wide_values(defined.collect()));
        for &Cast { from, to, .. } in graph.casts() {
            own.extend(own.contains(&from).then_some(to));
        }
        own
    }

    /// Replaces the node, if an attribute or an operand of it must be converted.
    fn rebuild(&mut self, node: NodeId, own: &HashSet<ValueId>) -> Tried<()> {
        let (mut operands, mut attributes) = (self.work.operands(node), self.work.attributes(node));
        let mut new = Vec::new();
        for operand in &mut operands {
            let wide = self.work.graph[*operand];
            if self.is_wide(wide.ty) && !own.contains(operand) {
                let ty = Type {
                    element: Element::Known(self.narrow),
                    ..self.work.graph[wide.ty].clone()
                };
                let from = std::mem::replace(operand, self.work.fresh(ty, None));
                match self.work.graph.contents(wide) {
                    Some(_) => {
                        let constant = self.narrow_constant(wide)?;
                        new.push(self.work.add_constant(node, constant, *operand)?);
                    }
                    None => _ = self.work.conversions.insert(*operand, from),
                }
            }
        }
        let operator = self.work.graph[node].operator;
        for (slot, attribute) in &mut attributes {
            // Any other number, such as an axis, may have been written with the wide type too.
            let is_bound = matches!(
                operator.attributes[*slot].kind,
                AttributeKind::Number(ArgumentType::Variable(_))
            );
            *attribute = match *attribute {
                Attribute::Tensor(value) if self.is_wide(value.ty) => {
                    Attribute::Tensor(self.narrow_constant(value)?)
                }
                Attribute::Type(ty) if self.is_wide(ty) => Attribute::Type(self.narrow_type(ty)),
                Attribute::Number(bound, ty) if self.is_wide(ty) && is_bound => {
                    Attribute::Number(self.scalar().nearest(bound), self.narrow_type(ty))
                }
                other => other,
            };
        }
        if operands != self.work.operands(node) || attributes != self.work.attributes(node) {
            let results = &self.work.results(node);
            new.push(self.work.add(
                node,
                &Recipe { operator, operands: &operands, attributes: &attributes, results },
            )?);
            self.work.replace(&[node], &new);
        }
        Ok(())
    }

    fn narrow_type(&mut self, ty: TypeRef) -> TypeRef {
        let ty = Type { element: Element::Known(self.narrow), ..self.work.graph[ty].clone() };
        self.work.graph.add_type(ty)
    }

    fn narrow_constant(&mut self, wide: Value) -> Tried<Value> {
        let (to, name) = (self.scalar(), self.work.graph.tables[self.narrow].name);
        let stored = self
            .work
            .graph
            .contents(wide)
            .map(|it| if it.splat().is_some() { 1 } else { it.count });
        self.work.reserve(stored.unwrap_or(0).saturating_mul(to.bytes()))?;
        let unknown = || format!("its data is not in the file, so it cannot be narrowed to {name}");
        let (contents, stored) = self.work.graph.contents(wide).zip(stored).ok_or_else(unknown)?;
        let words = (0..stored).map(|index| {
            let value = contents.scalar.decode(contents.word(index));
            to.word_of(value)
                .ok_or_else(|| format!("the constant holds {value}, which does not fit in {name}"))
        });
        let (words, ty) = (words.collect::<Tried<Vec<u64>>>()?, self.narrow_type(wide.ty));
        Ok(self.work.graph.constant_of_words(ty, &words))
    }
}
