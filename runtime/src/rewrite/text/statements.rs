//! Prints the operations that are new, and takes out those that are gone.

use hashbrown::HashSet;

use super::edits::{Edits, line_break};
use super::spelling::Spellings;
use super::{Original, versions};
use crate::check::Targets;
use crate::graph::{Attribute, Graph, Node, ValueId};
use crate::read::mlir::spans::{self, Entry};
use crate::read::mlir::{Span, Spelling, Statement};
use crate::read::older;
use crate::write::Written;
use crate::write::mlir::Printer;

/// What is left for the rest of the editor to do.
#[derive(Default)]
pub struct Replaced {
    /// The text that is gone, in order.
    spans: Vec<Span>,
    /// The values of the text that have another name now.
    pub renamed: HashSet<ValueId>,
}

impl Replaced {
    pub fn covers(&self, span: &Span) -> bool {
        let next = self.spans.partition_point(|gone| gone.end <= span.start);
        self.spans.get(next).is_some_and(|gone| gone.start <= span.start)
    }
}

struct Statements<'s, 'e, 'a> {
    spellings: &'s mut Spellings<'e, 'a>,
    graph: &'e Graph<'a>,
    /// The custom form that the file's operations show, if any does.
    custom: Spelling,
    replaced: Replaced,
}

/// With `targets`, attributes that their versions lack are taken out too.
pub fn restate(
    spellings: &mut Spellings<'_, '_>,
    targets: Option<&Targets>,
    edits: &mut Edits<'_>,
) -> Written<Replaced> {
    let (graph, text, original) = (&*spellings.work.graph, spellings.text, spellings.original);
    let mut nodes = Vec::from_iter(graph.schedule().iter().map(|id| &graph[*id]));
    nodes.sort_by_key(|node| node.site.start);
    let sites = sites(original, &nodes);
    let is_shown = |spelling: &Spelling| {
        let mut statements = original.statements.iter();
        statements.any(|(statement, nodes)| shown(graph, nodes, statement) == *spelling)
    };
    let custom = [Spelling::Clauses, Spelling::Dictionary]
        .into_iter()
        .find(is_shown)
        .unwrap_or(Spelling::Either);
    let mut statements = Statements { spellings, graph, custom, replaced: Replaced::default() };
    // A value may be used in a block that is written before the one that defines it.
    for &(old, nodes) in &sites {
        statements.name_results(old, nodes);
    }
    for (old, nodes) in sites {
        match (old, nodes) {
            _ if edits.are_too_many() => break,
            (None, _) => nodes.iter().try_for_each(|node| statements.insert(node, edits))?,
            (Some((statement, _)), []) => {
                let (span, gone) = (&statement.span, with_own_line(text, &statement.span));
                let indentation = &text[gone.start..span.start];
                let kept = [indentation, &comments(text, span.start, span.clone())].concat();
                edits.replace(gone, kept.strip_suffix(indentation).unwrap_or(&kept));
                statements.replaced.spans.push(statement.span.clone());
            }
            (Some((statement, _)), [node]) if !node.is_derived => {
                // LLVM 22 reads no clauses, and the releases that do know the later attributes.
                if let Some(targets) = targets.filter(|_| statement.spelling != Spelling::Clauses) {
                    let version = targets.of(&graph[node.scope]).target.version;
                    versions::drop_later_attributes(text, graph, node, version, edits);
                }
            }
            (Some((statement, old)), _) => {
                if !statements.patch(statement, old, nodes, edits)? {
                    edits.replace(
                        statement.span.clone(),
                        statements.reprint(statement, old, nodes)?,
                    );
                    statements.replaced.spans.push(statement.span.clone());
                }
            }
        }
    }
    Ok(statements.replaced)
}

/// What the text has at one site, and the nodes that stand there now. Either may be lacking.
type SiteContents<'s> = (Option<&'s (Statement, Vec<Node>)>, &'s [&'s Node]);

/// Pairs the statements with `nodes`. Both are in the order of the text, and so is the result.
fn sites<'s>(original: &'s Original, nodes: &'s [&'s Node]) -> Vec<SiteContents<'s>> {
    let (mut old, mut sites) = (original.statements.iter().peekable(), Vec::new());
    for group in nodes.chunk_by(|a, b| a.site.start == b.site.start) {
        let start = group[0].site.start;
        while let Some(gone) = old.next_if(|(_, read)| read[0].site.start < start) {
            sites.push((Some(gone), &[][..]));
        }
        sites.push((old.next_if(|(_, read)| read[0].site.start == start), group));
    }
    sites.extend(old.map(|gone| (Some(gone), &[][..])));
    sites
}

impl Statements<'_, '_, '_> {
    /// The node that gives all the results of the old operation keeps their names.
    fn keeps_names(&self, old: &[Node], node: &Node) -> bool {
        old.last()
            .is_some_and(|old| self.graph.linked(old.results) == self.graph.linked(node.results))
    }

    fn name_results(&mut self, old: Option<&(Statement, Vec<Node>)>, nodes: &[&Node]) {
        for node in nodes {
            let results = self.graph.linked(node.results);
            let Some((statement, _)) = old.filter(|(_, old)| self.keeps_names(old, node)) else {
                for &result in results {
                    let name = self.spellings.fresh_name(node.operator.name);
                    self.replaced.renamed.extend(self.spellings.written(result).map(|_| result));
                    self.spellings.set_name(result, name);
                }
                continue;
            };
            // Only a new operation may use it.
            if let (&[result], true) = (results, node.is_derived) {
                self.spellings.set_name(
                    result,
                    spans::result_name(self.spellings.text, statement.span.start),
                );
            }
        }
    }

    /// Where only the values of attributes have changed, replaces just those. Returns whether it has.
    fn patch(
        &mut self,
        statement: &Statement,
        old: &[Node],
        nodes: &[&Node],
        edits: &mut Edits<'_>,
    ) -> Written<bool> {
        let (graph, text) = (self.graph, self.spellings.text);
        let ([old], [new]) = (old, nodes) else { return Ok(false) };
        let links = |node: &Node| [graph.linked(node.operands), graph.linked(node.results)];
        if old.operator.name != new.operator.name || links(old) != links(new) {
            return Ok(false);
        } else if old.is_derived {
            return Ok(self.rename_value(old, new, edits));
        }
        let mut printed = Vec::new();
        Printer::new(graph, new).print(&mut printed, statement.spelling, self.spellings)?;
        let (before, after) =
            (entries(text, old.site.start), entries(&printed, usize::from(printed[0] == b'"')));
        let is_same_form = printed[0] != b'"' || statement.spelling != Spelling::Clauses;
        let pairs = graph.attributes_of(old).iter().zip(graph.attributes_of(new)).enumerate();
        let changes = pairs.filter(|(_, (old, new))| old != new).map(|(slot, _)| {
            let value = |text: &[u8], entries: &[Entry]| {
                let is_it = |it: &&Entry| {
                    new.operator.attribute_index(&text[it.name.clone()]) == Some(slot)
                };
                entries.iter().find(is_it).map(|entry| entry.value.clone())
            };
            value(text, &before).zip(value(&printed, &after)).filter(|_| is_same_form)
        });
        let Some(changes) = changes.collect::<Option<Vec<_>>>() else { return Ok(false) };
        changes.into_iter().for_each(|(span, value)| edits.replace(span, &printed[value]));
        Ok(true)
    }

    /// A constant from before TOSA 1.0 needs only another name for its attribute. Its data stays as
    /// it is written, which may be as a resource or left out. Returns whether `old` is such a one.
    fn rename_value(&self, old: &Node, new: &Node, edits: &mut Edits<'_>) -> bool {
        let (graph, text, operator) = (self.graph, self.spellings.text, new.operator);
        let is_same = (operator.is_tensor_constant() || operator.is_shape_constant())
            && graph.attributes_of(old) == graph.attributes_of(new);
        let is_old =
            |it: &Entry| older::had_attribute(graph.tables, operator, &text[it.name.clone()]);
        let entry = is_same.then(|| entries(text, old.site.start).into_iter().find(is_old));
        let Some(Entry { name, value, .. }) = entry.flatten() else { return false };
        edits.replace(name, operator.attributes[0].name);
        // Up to LLVM 15, data that was left out had another spelling.
        if let Some(rest) = text[value.clone()].strip_prefix(b"opaque<")
            && let Some(length) = rest.iter().position(|byte| *byte == b'>')
        {
            edits
                .replace(value.start..value.end - rest.len() + length, "dense_resource<__elided__");
        }
        true
    }

    /// Each new operation has the old one's spelling, indentation and location.
    fn reprint(
        &mut self,
        statement: &Statement,
        old: &[Node],
        nodes: &[&Node],
    ) -> Written<Vec<u8>> {
        let (text, span, site) = (self.spellings.text, &statement.span, nodes[0].site);
        let spelling = match shown(self.graph, old, statement) {
            Spelling::Either => self.custom,
            own => own,
        };
        let name_start = site.start - usize::from(statement.spelling == Spelling::Generic);
        let (location, line_break) = (&text[site.end..span.end], line_break(text, span.start));
        let is_foreign = |entry: &Entry| {
            let name = &text[entry.name.clone()];
            let is_used_up = |it: &Node| {
                it.operator.attribute_index(name).is_some()
                    || it.is_derived && older::had_attribute(self.graph.tables, it.operator, name)
            };
            !old.iter().any(is_used_up)
        };
        let others = entries(text, site.start).into_iter().filter(is_foreign);
        let others = Vec::from_iter(others.map(|entry| &text[entry.span]));

        let mut new = comments(text, span.start, name_start..site.end);
        for (position, node) in nodes.iter().enumerate() {
            new.extend(line_break.iter().filter(|_| position > 0));
            self.convert_operands(node, &[location, &line_break].concat(), &mut new);
            let printer = Printer::new(self.graph, node);
            if self.keeps_names(old, node) {
                new.extend(&text[span.start..name_start]);
                printer.with_other_attributes(&others).print(&mut new, spelling, self.spellings)?;
            } else {
                new.extend(self.head(node));
                printer.print(&mut new, spelling, self.spellings)?;
            }
            new.extend(location);
        }
        Ok(new)
    }

    /// For a node that stands for no operation of the text, and reads an input of its scope.
    fn insert(&mut self, node: &Node, edits: &mut Edits<'_>) -> Written {
        let input = self.graph.linked(node.operands).first();
        let Some(&(end, line)) =
            input.and_then(|input| self.spellings.mentions.defined_at.get(input.index()))
        else {
            return Ok(());
        };
        let mut new = [line_break(self.spellings.text, line), self.head(node)].concat();
        Printer::new(self.graph, node).print(&mut new, self.custom, self.spellings)?;
        edits.replace(end..end, new);
        Ok(())
    }

    /// As in `%a, %b = `.
    fn head(&self, node: &Node) -> Vec<u8> {
        let results = self.graph.linked(node.results).iter();
        let names = Vec::from_iter(results.map(|result| self.spellings.name_of(*result)));
        if names.is_empty() { Vec::new() } else { [&names.join(&b", "[..]), &b" = "[..]].concat() }
    }

    /// Writes the operations that narrow what the node reads of other dialects, each with `ending`.
    fn convert_operands(&mut self, node: &Node, ending: &[u8], out: &mut Vec<u8>) {
        for &operand in self.graph.linked(node.operands) {
            let Some(&wide) = self.spellings.work.conversions.get(&operand) else { continue };
            if self.spellings.name_of(operand).is_empty() {
                let (name, types) = (
                    self.spellings.fresh_name("narrow"),
                    [wide, operand].map(|it| self.graph.type_of(it)),
                );
                let conversion =
                    self.spellings.conversion(wide, self.spellings.name_of(wide), types);
                out.extend([&name[..], b" = ", &conversion, ending].concat());
                self.spellings.set_name(operand, name);
            }
        }
    }
}

/// The comments `within` an operation whose text goes, as lines to put where it `starts`.
fn comments(text: &[u8], starts: usize, within: Span) -> Vec<u8> {
    let indentation = || line_break(text, starts).into_iter().filter(is_blank);
    let lines = spans::comments(&text[within]).into_iter();
    lines.flat_map(|line| line.iter().copied().chain(indentation())).collect()
}

fn entries(text: &[u8], name_start: usize) -> Vec<Entry> {
    spans::attribute_groups(text, name_start).into_iter().flat_map(|group| group.entries).collect()
}

/// The spelling that a statement shows. Either custom form may have a dictionary of other
/// dialects' attributes.
fn shown(graph: &Graph<'_>, nodes: &[Node], statement: &Statement) -> Spelling {
    let mut attributes = nodes.iter().flat_map(|node| graph.attributes_of(node));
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
