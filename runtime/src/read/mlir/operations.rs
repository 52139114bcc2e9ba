//! TOSA operations. One grammar takes every spelling; the operator's entry says what the parts are.

use tosa_tables::raw::{Arity, Operator, Presence, counted};

use super::blocks::Head;
use super::cursor::{Parsed, error_at};
use super::mentions::{Spelling, Statement};
use super::scopes::User;
use super::{Reader, lossy};
use crate::draft::{Draft, Site};
use crate::graph::{Attribute, Run};
use crate::limits;
use crate::read::unknown_operator;

/// An operation while it is being read.
pub struct Pending<'a> {
    pub node: usize,
    pub operator: &'static Operator,
    pub user: User,
    /// The names in `(%inner = %outer)`.
    pub assigned: Vec<&'a [u8]>,
    pub regions: usize,
    /// Where its operands' types, and its results', begin on the stack of stated types.
    pub operand_types: usize,
    pub result_types: usize,
    pub spelling: Spelling,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn tosa_operation(&mut self, head: &Head<'a>, name: &'a [u8]) -> Parsed<()> {
        let Some(&operator) = self.operators.get(name) else {
            return self.unknown_operation(head, &lossy(name));
        };
        let (site, stack, first_defect) =
            (head.site(), self.stated_types.len(), self.graph.defects.len());
        let mut pending = Pending {
            node: self.graph.begin_node(operator, site, self.scopes.nesting()),
            operator,
            user: User { name: operator.name, site },
            assigned: Vec::new(),
            regions: 0,
            operand_types: stack,
            result_types: stack,
            spelling: if head.is_generic { Spelling::Generic } else { Spelling::Either },
        };
        self.has_retired_attribute = false;
        self.operands(head, &mut pending)?;
        let tail = self.tail(pending.node);
        if !tail.is_some_and(|tail| self.repeat(head, pending.node, tail, pending.user)) {
            let tail_start = self.cursor.position;
            if head.is_generic {
                self.generic_form(&mut pending)?
            } else {
                self.custom_form(head, &mut pending)?
            }
            self.results(head, &pending)?;
            self.stated_types.truncate(stack);
            let is_plain = pending.regions == 0
                && operator.effect.is_none()
                && self.graph.defects.len() == first_defect;
            if let Some(tail) =
                tail.filter(|tail| is_plain && tail_start + tail.len() == self.cursor.last_end)
            {
                self.tails.insert(tail, pending.node);
            }
        }

        let site = Site { end: self.cursor.last_end, ..site };
        self.graph.nodes[pending.node].site = site;
        let own_defects = self.graph.defects[first_defect..]
            .iter_mut()
            .filter(|defect| defect.site == Some(head.site()));
        own_defects.for_each(|defect| defect.site = Some(site));
        if let Some(mentions) = &mut self.mentions {
            self.cursor.skip_location()?;
            let statement =
                Statement { span: head.start..self.cursor.last_end, spelling: pending.spelling };
            let results = self.graph.linked(self.graph.nodes[pending.node].results);
            mentions
                .defined_at
                .extend(results.iter().map(|result| (*result, (statement.span.end, head.start))));
            mentions.statements.insert(pending.node, statement);
        }
        if self.has_retired_attribute && self.is_incomplete(&pending) {
            Err(before_one_point_zero(head))
        } else {
            Ok(())
        }
    }

    fn unknown_operation(&mut self, head: &Head<'a>, name: &str) -> Parsed<()> {
        if self.graph.tables.mlir.retired_operators.contains(&name) {
            return Err(before_one_point_zero(head));
        }
        self.graph.rejected_operations += 1;
        self.graph.defects.push(unknown_operator(self.graph.tables, name, head.site()));
        self.foreign_operation(head)
    }

    /// An old attribute beside all that is needed today is only a leftover.
    fn is_incomplete(&self, pending: &Pending<'a>) -> bool {
        let (operator, node) = (pending.operator, &self.graph.nodes[pending.node]);
        let mut attributes = operator.attributes.iter().zip(self.graph.attributes_of(node));
        attributes.any(|(attribute, value)| {
            attribute.presence == Presence::Required && matches!(value, Attribute::Absent)
        }) || node.operands.len()
            < operator.inputs.iter().filter(|input| input.arity != Arity::List).count()
    }

    /// `(%a, %b)` in the generic form; otherwise `@symbol, %a, %b (%x = %c)`, each part optional.
    fn operands(&mut self, head: &Head<'a>, pending: &mut Pending<'a>) -> Parsed<()> {
        let start = self.graph.links.len();
        if head.is_generic {
            self.cursor.expect(b'(')?;
            self.operand_list(pending.user)?;
            self.cursor.expect(b')')?;
        } else {
            if let (b'@', Some(effect)) = (self.cursor.peek(), pending.operator.effect) {
                let symbol = self.cursor.symbol()?;
                self.graph.set_attribute(pending.node, effect.name(), Attribute::Text(symbol));
                self.cursor.eat(b',');
            }
            self.operand_list(pending.user)?;
            if self.cursor.eat(b'(') {
                self.assignments(pending)?;
            }
        }
        self.graph.nodes[pending.node].operands = Run::since(start, &self.graph.links);
        Ok(())
    }

    /// `<{properties}> ({regions}) {attributes} : (A, B) -> R`
    fn generic_form(&mut self, pending: &mut Pending<'a>) -> Parsed<()> {
        if self.cursor.eat(b'<') {
            self.attribute_dictionary(pending)?;
            self.cursor.expect(b'>')?;
        }
        if self.cursor.eat(b'(') {
            self.graph_attribute(pending, &[])?;
            while self.cursor.eat(b',') {
                self.graph_attribute(pending, &[])?;
            }
            self.cursor.expect(b')')?;
        }
        if self.cursor.peek() == b'{' {
            self.attribute_dictionary(pending)?;
        }
        self.cursor.expect(b':')?;
        self.generic_types(pending)?;
        self.operand_types(pending)
    }

    /// `(A, B) -> R`, or an alias of that.
    fn generic_types(&mut self, pending: &mut Pending<'a>) -> Parsed<()> {
        let mut ahead = self.cursor;
        // Types that several operations share cannot be rewritten for one of them.
        if ahead.peek() == b'!'
            && self.mentions.is_none()
            && let Some(&definition) = self.aliases.get(ahead.name())
        {
            self.cursor = ahead;
            return self.following_alias(definition, |reader| reader.generic_types(pending));
        }
        if self.cursor.peek() != b'(' {
            return Err(self.cursor.expected("`(` and the types of the operands, written out"));
        }
        self.type_tuple()?;
        pending.result_types = self.stated_types.len();
        if !self.cursor.eat_marks(b"->") {
            return Err(self.cursor.expected("`->`"));
        }
        self.type_tuple()
    }

    pub(super) fn operand_list(&mut self, user: User) -> Parsed<()> {
        let start = self.graph.links.len();
        let mut more = self.cursor.peek() == b'%';
        while more {
            if self.graph.links.len() - start == limits::OPERANDS {
                return Err(error_at(
                    user.site.start,
                    limits::exceeded("the number of operands", limits::OPERANDS),
                ));
            }
            self.operand(user)?;
            more = self.cursor.eat(b',');
        }
        Ok(())
    }

    pub(super) fn attribute_dictionary(&mut self, pending: &Pending<'a>) -> Parsed<()> {
        self.dictionary(|reader, name, has_value| {
            reader.node_attribute(pending.node, name, has_value)
        })
    }

    pub(super) fn operand_types(&mut self, pending: &Pending<'a>) -> Parsed<()> {
        let operands = self.graph.nodes[pending.node].operands;
        self.state_types(
            operands,
            pending.operand_types..pending.result_types,
            pending.user.site.start,
            Some(pending.user),
        )
    }

    /// Pairs `values` with a stretch of the stack of stated types.
    pub(super) fn state_types(
        &mut self,
        values: Run,
        types: std::ops::Range<usize>,
        position: usize,
        user: Option<User>,
    ) -> Parsed<()> {
        if values.len() != types.len() {
            return Err(error_at(
                position,
                format!(
                    "this has {} but states {}",
                    counted(values.len(), "operand"),
                    counted(types.len(), "type")
                ),
            ));
        }
        for (link, index) in values.range().zip(types) {
            self.state_type(self.graph.links[link], &self.stated_types[index].clone(), user);
        }
        Ok(())
    }

    fn results(&mut self, head: &Head<'a>, pending: &Pending<'a>) -> Parsed<()> {
        let (types, named) =
            (pending.result_types..self.stated_types.len(), self.named_result_count(head));
        if named > 0 && named != types.len() {
            return Err(error_at(
                head.start,
                format!(
                    "this names {} but states {}",
                    counted(named, "result"),
                    counted(types.len(), "type")
                ),
            ));
        }
        let start = self.graph.links.len();
        for index in types {
            let value = self.typed_value(&self.stated_types[index].clone());
            self.graph.links.push(value);
        }
        self.finish_results(head, pending.node, start, pending.user);
        Ok(())
    }

    /// Makes the graph's links from `start` on the results of `node`, and names them.
    pub(super) fn finish_results(
        &mut self,
        head: &Head<'a>,
        node: usize,
        start: usize,
        user: User,
    ) {
        self.graph.finish_node(node, Run::since(start, &self.graph.links));
        if let Some(&first) = self.graph.links.get(start) {
            self.name_results(head, first, Some(user));
        }
    }
}

fn before_one_point_zero(head: &Head<'_>) -> Box<Draft> {
    let error =
        error_at(head.name_start, "this model is written for the operator set before TOSA 1.0");
    Box::new(error.help("export it again with a converter built on LLVM 21 or later"))
}
