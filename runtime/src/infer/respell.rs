//! Writes the refined types back into the text, wherever the text states them.

use hashbrown::{HashMap, HashSet};

use crate::graph::{Graph, Value, ValueId};
use crate::read::mlir::{Mentions, Span};
use crate::rewrite::{Edits, FreshNames, line_break};

pub fn edits(text: &[u8], graph: &Graph<'_>, written: &[Value], mentions: &Mentions<'_>) -> Edits {
    let mut respelling = Respelling {
        text,
        graph,
        written,
        mentions,
        edits: Edits::default(),
        kept: HashSet::new(),
        casts: Vec::new(),
    };
    for (value, span) in &mentions.foreign_uses {
        respelling.keep_written_type(*value, span);
    }
    respelling.assignments();
    respelling.signatures();
    for (value, span) in mentions
        .types
        .iter()
        .filter(|(_, span)| !respelling.kept.contains(&span.start))
        .collect::<Vec<_>>()
    {
        respelling.state(*value, span);
    }
    respelling.casts();
    respelling.edits
}

struct Respelling<'r> {
    text: &'r [u8],
    graph: &'r Graph<'r>,
    written: &'r [Value],
    mentions: &'r Mentions<'r>,
    edits: Edits,
    /// Where a type is stated that must stay as it is.
    kept: HashSet<usize>,
    /// Uses that expect another type than their value now has, each with that type.
    casts: Vec<(ValueId, Span, Vec<u8>)>,
}

impl Respelling<'_> {
    fn is_refined(&self, value: ValueId) -> bool {
        self.graph.type_of(value).dims != self.graph[self.written[value.index()].ty].dims
    }

    fn refined_text(&self, value: ValueId) -> Vec<u8> {
        let dims = self.graph.type_of(value).dims.as_deref();
        self.mentions.tensor_text(self.written[value.index()].ty, dims)
    }

    fn written_text(&self, value: ValueId) -> Vec<u8> {
        let written = self.written[value.index()].ty;
        self.mentions.tensor_text(written, self.graph[written].dims.as_deref())
    }

    fn state(&mut self, value: ValueId, span: &Span) {
        if self.is_refined(value) {
            self.edits.replace(span.clone(), self.refined_text(value));
        }
    }

    fn keep_written_type(&mut self, value: ValueId, span: &Span) {
        if self.is_refined(value) {
            self.casts.push((value, span.clone(), self.written_text(value)));
        }
    }

    /// A loop may start from a shape that its later turns do not keep.
    fn assignments(&mut self) {
        for assignment in &self.mentions.assignments {
            let (operand, input) = (self.graph.link(assignment.link), assignment.input);
            if self.graph.type_of(operand).dims != self.graph.type_of(input).dims
                && let Some(span) = self.mentions.operand_names.get(&assignment.link)
            {
                self.kept.insert(assignment.type_span.start);
                self.state(input, &assignment.type_span);
                self.casts.push((operand, span.clone(), self.refined_text(input)));
            }
        }
    }

    /// A function's results follow its `return`, unless callers or a second `return` hold them.
    fn signatures(&mut self) {
        for function in &self.mentions.functions {
            if let ([(values, _)], false) =
                (&function.returns[..], self.mentions.is_fixed(function))
            {
                self.graph
                    .linked(*values)
                    .iter()
                    .zip(&function.result_types)
                    .for_each(|(value, span)| self.state(*value, span));
                continue;
            }
            for (values, types) in &function.returns {
                self.kept.extend(types.iter().map(|span| span.start));
                for link in values.range() {
                    if let Some(span) = self.mentions.operand_names.get(&link) {
                        self.keep_written_type(self.graph.link(link), span);
                    }
                }
            }
        }
    }

    /// Gives each use that expects another type a `tensor.cast` to it.
    fn casts(&mut self) {
        let uses = std::mem::take(&mut self.casts);
        if uses.is_empty() {
            return;
        }
        let mut names = FreshNames::new(self.text);
        let mut casts: HashMap<(ValueId, Vec<u8>), String> = HashMap::new();
        for (value, span, wanted) in uses {
            let Some(&(end, line)) = self.mentions.defined_at.get(&value) else { continue };
            let name = casts.entry((value, wanted.clone())).or_insert_with(|| {
                let name = names.next("cast");
                let (own, types) = (
                    &self.text[span.clone()],
                    [self.refined_text(value), wanted].join(&b" to "[..]),
                );
                self.edits.replace(
                    end..end,
                    [
                        &line_break(self.text, line)[..],
                        name.as_bytes(),
                        b" = tensor.cast ",
                        own,
                        b" : ",
                        &types,
                    ]
                    .concat(),
                );
                name
            });
            self.edits.replace(span, name.as_bytes());
        }
    }
}
