//! Layers repeat. An operation that the rules cannot tell from one that passed needs no second look.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::{DefaultHashBuilder, HashMap};

use crate::graph::{Attribute, ConstantId, Graph, Node, Run, ValueId};

/// For each operator and types, the last operation of which there was nothing to say.
pub struct Precedents<'g> {
    graph: &'g Graph<'g>,
    by_key: HashMap<u64, &'g Node>,
    hasher: DefaultHashBuilder,
}

impl<'g> Precedents<'g> {
    pub fn new(graph: &'g Graph<'g>) -> Self {
        Self { graph, by_key: HashMap::new(), hasher: DefaultHashBuilder::default() }
    }

    /// Calls `is_quiet` to judge `node`, unless it has a precedent.
    #[inline]
    pub fn unless_settled(&mut self, node: &'g Node, is_quiet: impl FnOnce() -> bool) {
        let mut hasher = self.hasher.build_hasher();
        std::ptr::hash(node.operator, &mut hasher);
        for run in [node.operands, node.results] {
            self.graph.linked(run).iter().for_each(|value| self.graph[*value].ty.hash(&mut hasher));
        }
        let key = hasher.finish();
        if !self.by_key.get(&key).is_some_and(|precedent| self.are_alike(precedent, node))
            && is_quiet()
        {
            self.by_key.insert(key, node);
        }
    }

    fn are_alike(&self, old: &Node, new: &Node) -> bool {
        let runs_are_alike = |old: Run, new: Run| {
            let mut pairs = self.graph.linked(old).iter().zip(self.graph.linked(new));
            old.len() == new.len() && pairs.all(|(old, new)| self.values_are_alike(*old, *new))
        };
        let mut attributes =
            self.graph.attributes_of(old).iter().zip(self.graph.attributes_of(new));
        std::ptr::eq(old.operator, new.operator)
            && old.nesting == new.nesting
            && runs_are_alike(old.operands, new.operands)
            && runs_are_alike(old.results, new.results)
            && attributes
                .all(|(old, new)| std::ptr::eq(old, new) || self.attributes_are_alike(*old, *new))
    }

    /// Constants, such as weights, may differ where no rule has looked.
    fn values_are_alike(&self, old: ValueId, new: ValueId) -> bool {
        let (old, new) = (self.graph[old], self.graph[new]);
        let are_both_constant =
            old.constant != ConstantId::NONE && new.constant != ConstantId::NONE;
        old.ty == new.ty
            && (old.constant == new.constant
                || (are_both_constant && !self.graph[old.constant].was_read()))
    }

    fn attributes_are_alike(&self, old: Attribute<'_>, new: Attribute<'_>) -> bool {
        let integers = |run: Run| &self.graph.integers[run.range()];
        match (old, new) {
            (Attribute::Absent, Attribute::Absent) => true,
            (Attribute::Bool(old), Attribute::Bool(new)) => old == new,
            (Attribute::Number(old, old_type), Attribute::Number(new, new_type)) => {
                (old, old_type) == (new, new_type)
            }
            (Attribute::Integers(old), Attribute::Integers(new)) => integers(old) == integers(new),
            (Attribute::Word(old), Attribute::Word(new)) => old == new,
            (Attribute::Type(old), Attribute::Type(new)) => {
                self.graph[old].element == self.graph[new].element
            }
            (Attribute::Tensor(old), Attribute::Tensor(new)) => self.values_are_alike(old, new),
            _ => false,
        }
    }
}
