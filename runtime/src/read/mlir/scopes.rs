//! The names of values: what each region defines, and what a use refers to.

use super::cursor::{Parsed, error_at};
use super::names::Names;
use super::types::Stated;
use super::{Reader, Span, lossy};
use crate::draft::{Draft, Site};
use crate::graph::{ConstantId, TypeRef, Value, ValueId};
use crate::limits;

#[derive(Default)]
pub struct Scopes<'a> {
    open: Vec<Scope<'a>>,
    /// Whether an operand was rightly named before its definition, which alone can make a cycle.
    pub has_forward_use: bool,
}

/// What a region belongs to.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// The file, or a module. Values may be used before they are defined.
    Module,
    Function,
    /// A TOSA operation. The region sees nothing outside itself.
    Graph,
    Foreign,
}

struct Scope<'a> {
    owner: Owner,
    names: Names<'a>,
    /// How many graphs of TOSA operations enclose what is in it.
    nesting: usize,
    blocks: usize,
    unresolved: Vec<Use<'a>>,
    /// The names that operations of other dialects used before any definition, and where.
    unresolved_foreign: Vec<(&'a [u8], u32, Span)>,
}

/// A use by a TOSA operation.
struct Use<'a> {
    name: &'a [u8],
    index: u32,
    /// Where in the graph's links the value goes.
    link: usize,
    user: User,
}

/// The operation that a finding about one of its values is laid to.
#[derive(Clone, Copy)]
pub struct User {
    pub name: &'static str,
    pub site: Site,
}

impl<'a> Scopes<'a> {
    pub fn owner(&self) -> Owner {
        self.open.last().map_or(Owner::Module, |scope| scope.owner)
    }

    pub fn nesting(&self) -> usize {
        self.open.last().map_or(0, |scope| scope.nesting)
    }

    pub fn is_top_level(&self) -> bool {
        self.open.len() == 1
    }

    pub fn begin_block(&mut self) {
        if let Some(scope) = self.open.last_mut() {
            scope.blocks += 1;
        }
    }

    /// Leaves a use to be settled when the innermost scope closes.
    fn postpone(&mut self, used: Use<'a>) {
        if let Some(scope) = self.open.last_mut() {
            scope.unresolved.push(used);
        }
    }

    /// Returns false if the innermost scope has the name already.
    #[inline]
    pub fn define(&mut self, name: &'a [u8], first: ValueId, count: u16) -> bool {
        self.open.last_mut().is_none_or(|scope| scope.names.define(name, first, count))
    }

    /// The value, and the nesting of the scope that defines it.
    #[inline]
    pub fn find(&self, name: &[u8], index: u32) -> Option<(ValueId, usize)> {
        let mut outwards = self.open.iter().rev();
        let ((first, count), nesting) =
            outwards.find_map(|scope| Some((scope.names.find(name)?, scope.nesting)))?;
        (index < count).then(|| (first.plus(index), nesting))
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn open_scope(&mut self, owner: Owner) -> Parsed<()> {
        if self.scopes.open.len() == limits::NESTING {
            return Err(error_at(
                self.cursor.position,
                limits::exceeded("the nesting of regions", limits::NESTING),
            ));
        }
        let nesting = self.scopes.nesting() + usize::from(owner == Owner::Graph);
        self.scopes.open.push(Scope {
            owner,
            names: Names::default(),
            nesting,
            blocks: 1,
            unresolved: Vec::new(),
            unresolved_foreign: Vec::new(),
        });
        Ok(())
    }

    pub(super) fn close_scope(&mut self) {
        let Some(mut scope) = self.scopes.open.pop() else { return };
        self.settle_foreign_uses(&mut scope);
        for used in std::mem::take(&mut scope.unresolved) {
            let found = scope.names.find(used.name);
            let problem = match (found, self.scopes.open.last()) {
                (Some((_, count)), _) if used.index >= count => {
                    format!("has no result number {}", used.index)
                }
                // Across blocks, the order of the text is not the order of running.
                (Some((first, _)), _) if scope.blocks > 1 || scope.owner == Owner::Module => {
                    self.graph.links[used.link] = first.plus(used.index);
                    self.scopes.has_forward_use = true;
                    continue;
                }
                (Some(_), _) => "is used before it is defined".to_owned(),
                (None, None) => "is used but never defined".to_owned(),
                (None, Some(_)) => {
                    self.scopes.postpone(used);
                    continue;
                }
            };
            self.report(used.user, "undefined-value", format!("{} {problem}", lossy(used.name)));
        }
    }

    fn settle_foreign_uses(&mut self, scope: &mut Scope<'a>) {
        let Some(mentions) = &mut self.mentions else { return };
        for (name, index, span) in std::mem::take(&mut scope.unresolved_foreign) {
            match (scope.names.find(name), self.scopes.open.last_mut()) {
                (Some((first, count)), _) if index < count && scope.blocks > 1 => {
                    mentions.foreign_uses.push((first.plus(index), span));
                }
                (None, Some(outer)) => outer.unresolved_foreign.push((name, index, span)),
                _ => {}
            }
        }
    }

    /// Reads a name in an operation that is not judged. The error is a name that is not defined yet.
    pub(super) fn host_operand(&mut self) -> Parsed<(Result<ValueId, &'a [u8]>, Span)> {
        let start = self.cursor.position;
        let (name, index) = self.value_name()?;
        let (span, found) = (start..self.cursor.last_end, self.scopes.find(name, index));
        if found.is_none()
            && self.mentions.is_some()
            && let Some(scope) = self.scopes.open.last_mut()
        {
            scope.unresolved_foreign.push((name, index, span.clone()));
        }
        Ok((found.map(|(value, _)| value).ok_or(name), span))
    }

    pub(super) fn report(&mut self, user: User, rule: &'static str, message: String) {
        self.graph.defects.push(Draft::structure(rule, user.name, user.site, message));
    }

    /// `%name` or `%name#2`. The cursor must be at the `%`.
    #[inline]
    pub(super) fn value_name(&mut self) -> Parsed<(&'a [u8], u32)> {
        let name = self.cursor.name();
        let has_index = self.cursor.peek() == b'#' && self.cursor.peek_second().is_ascii_digit();
        Ok((name, if has_index && self.cursor.eat(b'#') { self.cursor.small_number()? } else { 0 }))
    }

    /// Reads one operand of a TOSA operation, and adds it to the graph's links.
    #[inline]
    pub(super) fn operand(&mut self, user: User) -> Parsed<()> {
        if self.cursor.peek() != b'%' {
            return Err(self.cursor.expected("an operand"));
        }
        let start = self.cursor.position;
        let (name, index) = self.value_name()?;
        let value = match self.scopes.find(name, index) {
            Some((value, nesting)) => {
                if nesting < self.scopes.nesting() {
                    let message = format!(
                        "{} is defined outside this graph, which sees only its input_list",
                        lossy(name)
                    );
                    self.report(user, "outer-value", message);
                }
                value
            }
            None => {
                let used = Use { name, index, link: self.graph.links.len(), user };
                self.scopes.postpone(used);
                // As a constant it raises no second finding.
                self.graph.add_value(Value { ty: TypeRef::UNSTATED, constant: ConstantId::OPAQUE })
            }
        };
        if let Some(mentions) = &mut self.mentions {
            mentions.operand_names.insert(self.graph.links.len(), start..self.cursor.last_end);
        }
        self.graph.links.push(value);
        Ok(())
    }

    /// Notes that the text gives `value` this type, which must be the one that it has.
    #[inline]
    pub(super) fn state_type(&mut self, value: ValueId, stated: &Stated, user: Option<User>) {
        let known = self.graph[value].ty;
        if known == TypeRef::UNSTATED {
            self.graph[value].ty = stated.ty;
        } else if let Some(user) = user
            .filter(|_| known != stated.ty && !self.graph[known].is_same(&self.graph[stated.ty]))
        {
            let [used, defined] = [stated.ty, known]
                .map(|ty| self.graph[ty].view().display(self.graph.tables).to_string());
            self.report(
                user,
                "value-type",
                format!("an operand is written as {used}, but its value is {defined}"),
            );
        }
        if let Some(mentions) = &mut self.mentions {
            mentions.types.push((value, stated.span.clone()));
        }
    }
}
