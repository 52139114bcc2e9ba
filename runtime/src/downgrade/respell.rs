//! Turns the fate of each operation into changes to the text.

use std::borrow::Cow;

use hashbrown::HashMap;
use tosa_tables::tables::{AttributeKind, Operator};

use super::expand::Added;
use super::later_version;
use super::plan::Fate;
use super::statement::{Printer, Values, Written};
use crate::graph::{Attribute, Graph, Node, ValueId};
use crate::read::mlir::{Mentions, Span, Spelling, Statement, spans};
use crate::rewrite::{Edits, FreshNames, line_break};

pub fn edits(text: &[u8], graph: &Graph<'_>, mentions: &Mentions<'_>, fates: &[Fate]) -> Edits {
    let (mut edits, mut respelling) = (Edits::default(), Respelling::new(text, graph, mentions));
    for ((id, node), fate) in graph.nodes().zip(fates) {
        let statement = &mentions.statements[&id];
        match fate {
            Fate::Replaced(added) if !added.is_empty() => {
                edits.replace(statement.span.clone(), respelling.replace(node, statement, added));
            }
            Fate::Replaced(_) | Fate::Removed => {
                edits.replace(with_own_line(text, &statement.span), "");
            }
            // LLVM 22 reads no clauses, and the releases that do know the later attributes.
            _ if statement.spelling == Spelling::Clauses => {}
            _ => later_version::drop_later_attributes(&mut edits, text, graph, node),
        }
    }
    edits
}

struct Respelling<'r> {
    text: &'r [u8],
    graph: &'r Graph<'r>,
    mentions: &'r Mentions<'r>,
    /// The custom form that the file's operations show, if any does.
    custom_spelling: Spelling,
    /// Where each value's type is first stated.
    types: HashMap<ValueId, &'r Span>,
    /// Of the values that the present replacement mentions.
    names: HashMap<ValueId, Cow<'r, [u8]>>,
    fresh_names: FreshNames<'r>,
}

impl<'r> Respelling<'r> {
    fn new(text: &'r [u8], graph: &'r Graph<'r>, mentions: &'r Mentions<'r>) -> Self {
        let is_shown = |spelling: &Spelling| {
            let mut statements = mentions.statements.iter();
            statements.any(|(node, one)| shown(graph, &graph[*node], one) == *spelling)
        };
        let custom_spelling = [Spelling::Clauses, Spelling::Dictionary].into_iter().find(is_shown);
        Self {
            text,
            graph,
            mentions,
            custom_spelling: custom_spelling.unwrap_or(Spelling::Either),
            types: mentions.types.iter().rev().map(|(value, span)| (*value, span)).collect(),
            names: HashMap::new(),
            fresh_names: FreshNames::new(text, b'%'),
        }
    }

    /// The last of `added` takes the old result's name, and each takes the old location.
    fn replace(&mut self, old: &Node, statement: &Statement, added: &[Added]) -> Vec<u8> {
        let (text, span) = (self.text, &statement.span);
        let spelling = match shown(self.graph, old, statement) {
            Spelling::Either => self.custom_spelling,
            own => own,
        };
        let name_start = old.site.start - usize::from(statement.spelling == Spelling::Generic);
        let (location, line_break) = (&text[old.site.end..span.end], line_break(text, span.start));
        self.name_operands(old);

        let mut new = Vec::new();
        // The place of a comment within the operation is gone, so it goes before it.
        for comment in spans::comments(&text[name_start..old.site.end]) {
            new.extend(comment.iter().chain(line_break.iter().filter(|byte| is_blank(byte))));
        }
        for (position, added) in added.iter().enumerate() {
            if position > 0 {
                new.extend(&line_break);
            }
            let kept = if self.graph.linked(added.node.results) == self.graph.linked(old.results) {
                new.extend(&text[span.start..name_start]);
                self.kept_attributes(old, added.node.operator)
            } else {
                new.extend(self.name_result(&added.node).bytes().chain(*b" = "));
                Vec::new()
            };
            new.extend(Printer { graph: self.graph, values: self, added }.print(spelling, kept));
            new.extend(location);
        }
        new
    }

    fn name_operands(&mut self, old: &Node) {
        self.names.clear();
        for link in old.operands.range() {
            let name = &self.text[self.mentions.operand_names[&link].clone()];
            self.names.insert(self.graph.link(link), name.into());
        }
    }

    fn name_result(&mut self, node: &Node) -> String {
        let name = self.fresh_names.next(node.operator.name);
        self.names.insert(self.graph.linked(node.results)[0], name.clone().into_bytes().into());
        name
    }

    /// Those that the new operator takes over, and those that are not the old operator's own.
    fn kept_attributes(&self, old: &Node, new: &Operator) -> Vec<Written> {
        let is_kept = |name: &[u8]| match new.attribute_index(name) {
            Some(slot) => !matches!(new.attributes[slot].kind, AttributeKind::Tensor(..)),
            None => old.operator.attribute_index(name).is_none(),
        };
        let groups = spans::attribute_groups(self.text, old.site.start);
        let entries = groups.into_iter().flat_map(|group| {
            group.entries.into_iter().map(move |entry| Written {
                name: self.text[entry.name].to_vec(),
                form: group.form,
                text: self.text[entry.span].to_vec(),
            })
        });
        entries.filter(|entry| is_kept(&entry.name)).collect()
    }
}

impl Values for Respelling<'_> {
    fn name(&self, value: ValueId) -> &[u8] {
        &self.names[&value]
    }

    fn ty(&self, value: ValueId) -> Vec<u8> {
        if let Some(&span) = self.types.get(&value) {
            return self.text[span.clone()].to_vec();
        }
        let view = self.graph.view(value);
        let dims = self.graph.type_of(value).dims.as_deref().unwrap_or_default();
        if view.is_shape() {
            return format!("!tosa.shape<{}>", dims[0]).into_bytes();
        }
        self.mentions.tensor_text(self.graph[value].ty, Some(dims))
    }
}

/// The spelling that a statement shows. Either custom form may have a dictionary of other
/// dialects' attributes.
fn shown(graph: &Graph<'_>, node: &Node, statement: &Statement) -> Spelling {
    let mut attributes = graph.attributes_of(node).iter();
    let has_own = attributes.any(|one| !matches!(one, Attribute::Absent | Attribute::Graph(_)));
    match statement.spelling {
        Spelling::Dictionary if !has_own => Spelling::Either,
        spelling => spelling,
    }
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// `span`, with its indentation and its line ending if nothing else is on its line.
fn with_own_line(text: &[u8], span: &Span) -> Span {
    let start = span.start - text[..span.start].iter().rev().take_while(|b| is_blank(b)).count();
    let end = span.end + text[span.end..].iter().take_while(|byte| is_blank(byte)).count();
    match (&text[..start], &text[end..]) {
        ([] | [.., b'\n'], [b'\n', ..]) => start..end + 1,
        ([] | [.., b'\n'], [b'\r', b'\n', ..]) => start..end + 2,
        _ => span.start..end,
    }
}
