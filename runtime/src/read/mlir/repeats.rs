//! Layers repeat, and with them all the text of an operation that follows its operands. That text
//! is read once; a later operation with the same text takes what the first one got from it.

use super::Reader;
use super::blocks::Head;
use super::scopes::User;
use crate::graph::{Run, Value};

/// Longer text holds data, which does not repeat.
const LONGEST_TAIL: usize = 1024;

impl<'a> Reader<'a, '_> {
    /// The rest of the line, less its location: an operation's attributes and types, if all is usual.
    pub(super) fn tail(&self, node: usize) -> Option<&'a [u8]> {
        let (node, rest) = (&self.graph.nodes[node], self.cursor.rest());
        if self.mentions.is_some() || node.operands.len() == 0 {
            return None;
        }
        let line =
            rest[..memchr::memchr(b'\n', &rest[..rest.len().min(LONGEST_TAIL)])?].trim_ascii_end();
        let location = line.ends_with(b")").then(|| memchr::memmem::find(line, b" loc(")).flatten();
        Some(&line[..location.unwrap_or(line.len())])
    }

    /// Completes `node` from an earlier one with this `tail`, if there is one that fits.
    pub(super) fn repeat(
        &mut self,
        head: &Head<'a>,
        node: usize,
        tail: &'a [u8],
        user: User,
    ) -> bool {
        let Some(&first) = self.tails.get(tail) else { return false };
        let (graph, [old, new]) = (&self.graph, [first, node].map(|index| self.graph.nodes[index]));
        let types = |run: Run| graph.linked(run).iter().map(|value| graph[*value].ty);
        let fits = std::ptr::eq(old.operator, new.operator)
            && types(old.operands).eq(types(new.operands))
            && old.results.len() == self.named_result_count(head);
        if fits {
            self.cursor.move_to(self.cursor.position + tail.len());
            self.graph.share_attributes(node, first);
            let start = self.graph.links.len();
            for link in old.results.range() {
                let value = self.graph.add_value(Value::of(self.graph[self.graph.links[link]].ty));
                self.graph.links.push(value);
            }
            self.finish_results(head, node, start, user);
        }
        fits
    }
}
