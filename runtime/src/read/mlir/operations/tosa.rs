//! TOSA operations. The operator's entry in the tables says what the parts are.
//!
//! ```text
//! generic: (%a, %b) <{properties}> ({region}, {region}) {attributes} : (A, B) -> R
//! custom:  @symbol, %a, %b (%inner = %c) attributes : types {region} word {region}
//! ```
//!
//! One custom grammar, in which every part is optional, takes the spellings of LLVM 21 to 24.

use tosa_tables::tables::{Effect, Operator};

use super::foreign::opens_region;
use super::{Head, Step, names_operation};
use crate::graph::{Attribute, NodeId, ScopeKind, ValueId};
use crate::read::mlir::cursor::{Cursor, Parsed};
use crate::read::mlir::lossy;
use crate::read::mlir::mentions::{Assignment, Spelling, Statement};
use crate::read::mlir::parser::{Parameter, Parser, miscount};
use crate::read::mlir::types::Stated;
use crate::read::older::Parts;
use crate::suggest::did_you_mean;

/// An operation while it is being read.
pub struct TosaOperation<'a> {
    node: NodeId,
    operator: &'static Operator,
    /// The inner names in `(%inner = %outer)`.
    assigned: Vec<&'a [u8]>,
    /// How many of its regions have been read.
    regions: usize,
    /// Where its operands' types, and its results', begin on the stack of types.
    operand_types: usize,
    result_types: usize,
    spelling: Spelling,
    old_parts: Parts<'a>,
}

impl<'a> TosaOperation<'a> {
    #[inline]
    pub fn begin(
        parser: &mut Parser<'a, '_>,
        head: &Head<'a>,
        (operator, old_parts): (&'static Operator, Parts<'a>),
    ) -> Self {
        Self {
            node: parser.builder.begin_operation(operator, head.site()),
            operator,
            assigned: Vec::new(),
            regions: 0,
            operand_types: parser.types.stack.len(),
            result_types: parser.types.stack.len(),
            spelling: if head.is_generic { Spelling::Generic } else { Spelling::Either },
            old_parts,
        }
    }

    /// Reads from the end of the name to the end of the operation, or to its first region.
    #[inline]
    pub fn read(&mut self, parser: &mut Parser<'a, '_>, head: &Head<'a>) -> Parsed<Step<'a>> {
        if head.is_generic {
            self.generic_form(parser, head)
        } else {
            self.custom_form(parser, head)
        }
    }

    /// Goes on after a region, whose inputs were the assigned names if it `took_parameters`.
    pub fn resume(
        &mut self,
        parser: &mut Parser<'a, '_>,
        head: &Head<'a>,
        took_parameters: bool,
    ) -> Parsed<Step<'a>> {
        let graph = parser.builder.close_scope();
        parser.builder.set_graph(self.regions, graph);
        self.regions += 1;
        if head.is_generic {
            if parser.cursor.eat(b',') {
                return open_graph(parser, Vec::new());
            }
            parser.cursor.expect(b')')?;
            return self.generic_end(parser, head);
        }
        if let (1, true, Some(mentions)) = (self.regions, took_parameters, &mut parser.mentions) {
            let builder = &parser.builder;
            let (links, inputs) = (builder[self.node].operands.range(), builder[graph].inputs);
            let types = &parser.types.stack[self.operand_types..self.result_types];
            let pairs =
                links.rev().zip(types.iter().rev()).zip(builder.linked(inputs).iter().rev());
            mentions.assignments.extend(pairs.map(|((link, stated), &input)| Assignment {
                link,
                input,
                type_span: stated.span.clone(),
            }));
        }
        // `else {region}`, `do {region}`, `attributes {dictionary}` or `{dictionary}`.
        loop {
            let mut ahead = parser.cursor;
            let word = ahead.word();
            if !ahead.is_at_brace() || names_operation(word) {
                return self.finish(parser, head);
            }
            parser.cursor = ahead;
            if !matches!(word, b"" | b"attributes") {
                return open_graph(parser, Vec::new());
            }
            self.dictionary(parser)?;
        }
    }

    fn generic_form(&mut self, parser: &mut Parser<'a, '_>, head: &Head<'a>) -> Parsed<Step<'a>> {
        parser.cursor.expect(b'(')?;
        operand_list(parser)?;
        parser.cursor.expect(b')')?;
        if parser.cursor.peek() == b'<' {
            self.properties(parser)?;
        }
        if parser.cursor.eat(b'(') {
            return open_graph(parser, Vec::new());
        }
        self.generic_end(parser, head)
    }

    /// `{attributes} : (A, B) -> R`
    fn generic_end(&mut self, parser: &mut Parser<'a, '_>, head: &Head<'a>) -> Parsed<Step<'a>> {
        if parser.cursor.peek() == b'{' {
            self.dictionary(parser)?;
        }
        parser.cursor.expect(b':')?;
        if self.printed_signature(parser)? {
            return self.finish(parser, head);
        } else if parser.cursor.peek() == b'(' {
            self.operand_type_tuple(parser)?;
            self.result_types = parser.types.stack.len();
            if !parser.cursor.eat_marks(b"->") {
                return Err(parser.cursor.expected("`->`"));
            }
            parser.types.push_tuple(&mut parser.cursor, parser.builder)?;
        } else {
            self.result_types += parser.types.push_signature(&mut parser.cursor, parser.builder)?;
        }
        self.state_operand_types(parser, head)?;
        self.finish(parser, head)
    }

    fn custom_form(&mut self, parser: &mut Parser<'a, '_>, head: &Head<'a>) -> Parsed<Step<'a>> {
        let has_graphs = self.operator.has_graphs();
        if let Some(effect) = self.operator.effect {
            self.variable_name(parser, effect)?;
        }
        operand_list(parser)?;
        if parser.cursor.eat(b'(') {
            self.assignments(parser)?;
        }
        if parser.cursor.peek() != b':' {
            self.custom_attributes(parser, has_graphs)?;
        }
        if let Some(Effect::Declares { initial, .. }) = self.operator.effect {
            variable_type(parser, initial)?;
        } else {
            self.custom_types(parser, head, has_graphs)?;
        }
        if !has_graphs {
            return self.finish(parser, head);
        }
        let builder = &parser.builder;
        let operands = builder.linked(builder[self.node].operands);
        let assigned = self.assigned.iter().zip(&operands[operands.len() - self.assigned.len()..]);
        let parameters = assigned
            .map(|(name, outer)| Parameter { name, stated: Stated::nowhere(builder[*outer].ty) });
        let parameters = parameters.collect();
        open_graph(parser, parameters)
    }

    /// `"private" @name {attributes},` with each part optional.
    fn variable_name(&mut self, parser: &mut Parser<'a, '_>, effect: Effect) -> Parsed<()> {
        let mut ahead = parser.cursor;
        ahead.word_or_string()?;
        if ahead.peek() == b'@' {
            parser.cursor = ahead;
            let name = parser.builder.text(parser.cursor.symbol()?);
            parser.builder.set_attribute(effect.name(), name);
            self.custom_attributes(parser, false)?;
            parser.cursor.eat(b',');
        }
        Ok(())
    }

    /// `%inner = %outer, ...)`
    fn assignments(&mut self, parser: &mut Parser<'a, '_>) -> Parsed<()> {
        while parser.cursor.peek() == b'%' {
            self.assigned.push(parser.cursor.name());
            parser.cursor.expect(b'=')?;
            operand(parser)?;
            parser.cursor.eat(b',');
        }
        parser.cursor.expect(b')')
    }

    /// LLVM 24's `axis(2) nan_mode<IGNORE>`, and dictionaries, in any order.
    fn custom_attributes(&mut self, parser: &mut Parser<'a, '_>, has_graphs: bool) -> Parsed<()> {
        loop {
            let spelling = match parser.cursor.peek() {
                b'{' if has_graphs && opens_region(parser.cursor) => return Ok(()),
                b'{' => self.dictionary(parser).map(|()| Spelling::Dictionary)?,
                b'<' => self.properties(parser).map(|()| Spelling::Dictionary)?,
                b'a'..=b'z' | b'A'..=b'Z' => self.clause(parser).map(|()| Spelling::Clauses)?,
                _ => return Ok(()),
            };
            if self.spelling != Spelling::Clauses {
                self.spelling = spelling;
            }
        }
    }

    fn dictionary(&mut self, parser: &mut Parser<'a, '_>) -> Parsed<()> {
        parser.dictionary(|parser, name, has_value| {
            parser.operation_attribute(name, has_value, &mut self.old_parts)
        })
    }

    /// `<{dictionary}>`
    fn properties(&mut self, parser: &mut Parser<'a, '_>) -> Parsed<()> {
        parser.cursor.expect(b'<')?;
        self.dictionary(parser)?;
        parser.cursor.expect(b'>')
    }

    /// `axis(2)` or `nan_mode<IGNORE>`
    fn clause(&self, parser: &mut Parser<'a, '_>) -> Parsed<()> {
        let (start, name) = (parser.cursor.position, parser.cursor.word());
        let has_value = matches!(parser.cursor.peek(), b'(' | b'<');
        let Some(slot) = self.operator.attribute_index(name).filter(|_| has_value) else {
            // The tables need not know the attributes of an operator that has left.
            if has_value && self.operator.is_withdrawn {
                return parser.cursor.skip_brackets();
            }
            let known = self.operator.attributes.iter().map(|attribute| attribute.name);
            let error = Cursor::at(parser.cursor.text, start)
                .expected("an attribute of this operator, or `:`");
            return Err(Box::new(error.help_if(did_you_mean(&lossy(name), known))));
        };
        let is_parenthesized = parser.cursor.eat(b'(');
        parser.known_attribute(slot, name, true)?;
        if is_parenthesized { parser.cursor.expect(b')') } else { Ok(()) }
    }

    /// `: (A, B) -> R`; or `: A (B) -> R`, `: A -> R`, `-> R` and `: T`, which control flow and
    /// variables use.
    #[inline]
    fn custom_types(
        &mut self,
        parser: &mut Parser<'a, '_>,
        head: &Head<'a>,
        has_graphs: bool,
    ) -> Parsed<()> {
        if parser.cursor.eat(b':') {
            if !has_graphs && self.printed_signature(parser)? {
                return Ok(());
            } else if parser.cursor.peek() != b'(' {
                parser.types.push_list(&mut parser.cursor, parser.builder)?;
            }
            if parser.cursor.peek() == b'(' {
                self.operand_type_tuple(parser)?;
            }
        } else if !has_graphs {
            return Err(parser.cursor.expected("`:` and the types of the operation"));
        }
        self.result_types = parser.types.stack.len();
        if parser.cursor.eat_marks(b"->") {
            parser.types.push_tuple(&mut parser.cursor, parser.builder)?;
        } else if head.named_results > 0 {
            if parser.builder[self.node].operands.len() > 0 {
                return Err(parser.cursor.expected("`->` and the types of the results"));
            }
            self.result_types = self.operand_types;
        }
        // Up to LLVM 21 a branch did not state the type of its condition.
        let states_none = has_graphs && self.result_types == self.operand_types;
        if states_none { Ok(()) } else { self.state_operand_types(parser, head) }
    }

    /// Reads `(A, B) -> R` if it is spaced as MLIR prints it, and each operand's type is written as
    /// its definition's was. There is then nothing to check or to keep but `R`. Returns whether so.
    #[inline(always)]
    fn printed_signature(&self, parser: &mut Parser<'a, '_>) -> Parsed<bool> {
        let Parser { cursor, builder, types, mentions: None, .. } = parser else {
            return Ok(false);
        };
        let has = |position: usize, marks: &[u8]| {
            cursor.text.get(position..position + marks.len()) == Some(marks)
        };
        let mut position = cursor.position + 1;
        for (index, operand) in builder.linked(builder[self.node].operands).iter().enumerate() {
            if index > 0 && !has(position, b", ") {
                return Ok(false);
            }
            let start = if index > 0 { position + 2 } else { position };
            let Some(end) = types.end_of(builder[*operand].ty, cursor.text, start) else {
                return Ok(false);
            };
            (position, types.last) = (end, Some(builder[*operand].ty));
        }
        if cursor.peek() != b'(' || !has(position, b") ->") {
            return Ok(false);
        }
        cursor.move_to(position + 4);
        types.push_tuple(cursor, builder).map(|()| true)
    }

    /// `(A, B)`, which are mostly the types that the operands have.
    fn operand_type_tuple(&self, parser: &mut Parser<'a, '_>) -> Parsed<()> {
        let Parser { cursor, builder, types, .. } = parser;
        let mut links = builder[self.node].operands.range();
        cursor.expect(b'(')?;
        let mut has_more = cursor.peek() != b')';
        while has_more {
            let likely = links.next().map(|link| builder[builder.link(link)].ty);
            let stated = types.read_like(likely, cursor, builder)?;
            types.stack.push(stated);
            has_more = cursor.eat(b',');
        }
        cursor.expect(b')')
    }

    #[inline]
    fn state_operand_types(&self, parser: &mut Parser<'a, '_>, head: &Head<'a>) -> Parsed<()> {
        let operands = parser.builder[self.node].operands;
        parser.state_types(operands, self.operand_types..self.result_types, head.name_start, true)
    }

    fn finish(&self, parser: &mut Parser<'a, '_>, head: &Head<'a>) -> Parsed<Step<'a>> {
        parser.builder.extend_site(parser.cursor.last_end);
        self.define_results(parser, head)?;
        parser.types.stack.truncate(self.operand_types);
        let results = parser.builder[self.node].results;
        let node = parser.older.end_operation(parser.builder, &self.old_parts)?;
        if let Some(mentions) = &mut parser.mentions {
            parser.cursor.skip_location()?;
            let (span, results) =
                (head.start..parser.cursor.last_end, parser.builder.linked(results));
            for result in results {
                mentions.defined_at.insert(result.index(), (span.end, span.start));
            }
            if let Some(node) = node {
                mentions
                    .statements
                    .insert(node.index(), Statement { span, spelling: self.spelling });
            }
        }
        Ok(Step::Done)
    }

    #[inline]
    fn define_results(&self, parser: &mut Parser<'a, '_>, head: &Head<'a>) -> Parsed<()> {
        let mut types = self.result_types..parser.types.stack.len();
        if let (1, 1, Some(&only)) = (head.named_results, types.len(), parser.result_names.last()) {
            let ty = parser.types.stack[types.start].ty;
            let value = parser.values.define(only, ty, true, parser.builder);
            return add_result(parser, value, types.start);
        }
        if head.named_results > 0 && head.named_results != types.len() {
            return miscount(head.start, "names", head.named_results, "result", types.len());
        }
        for position in head.first_result_name..parser.result_names.len() {
            let (definition, mut first) = (parser.result_names[position], None);
            for (index, stated) in (0..definition.count).zip(&mut types) {
                let Parser { values, builder, types, .. } = parser;
                let ty = types.stack[stated].ty;
                let value = match first {
                    None => *first.insert(values.define(definition, ty, true, builder)),
                    Some(first) => {
                        values.define_member((definition.name, index), first, ty, builder)
                    }
                };
                add_result(parser, value, stated)?;
            }
        }
        types.try_for_each(|unnamed| {
            let value = parser.builder.fresh(parser.types.stack[unnamed].ty);
            add_result(parser, value, unnamed)
        })
    }
}

/// `stated` is the place of its type on the stack.
#[inline(always)]
fn add_result(parser: &mut Parser<'_, '_>, value: ValueId, stated: usize) -> Parsed<()> {
    parser.mention_type(value, &parser.types.stack[stated].clone());
    parser.builder.result(value)
}

#[inline(always)]
fn operand_list(parser: &mut Parser<'_, '_>) -> Parsed<()> {
    if parser.cursor.peek() == b'%' { operands(parser) } else { Ok(()) }
}

fn operands(parser: &mut Parser<'_, '_>) -> Parsed<()> {
    loop {
        operand(parser)?;
        if !parser.cursor.eat(b',') {
            return Ok(());
        }
    }
}

#[inline(always)]
fn operand(parser: &mut Parser<'_, '_>) -> Parsed<()> {
    let (value, used) = parser.used_value()?;
    parser.builder.operand(value, &used)?;
    if let Some(mentions) = &mut parser.mentions {
        let link = parser.builder.operation().operands.range().end - 1;
        mentions.operand_names.insert(link, used.span);
    }
    Ok(())
}

/// A variable's `= constant` or `: type`, which stands for its shape and its element type.
fn variable_type(parser: &mut Parser<'_, '_>, initial: usize) -> Parsed<()> {
    let ty = if parser.cursor.eat(b'=') {
        let before = parser.cursor;
        let value @ Attribute::Tensor(tensor) = parser.attribute()? else {
            return Err(before.expected("a constant tensor"));
        };
        parser.builder.set_attribute(initial, value);
        tensor.ty
    } else {
        parser.cursor.expect(b':')?;
        parser.ty()?.ty
    };
    parser.builder.set_variable_type(ty)
}

/// Opens the scope of the operation's next graph.
fn open_graph<'a>(parser: &mut Parser<'a, '_>, parameters: Vec<Parameter<'a>>) -> Parsed<Step<'a>> {
    parser.builder.open_scope(ScopeKind::Nested, parser.builder.operation().site)?;
    Ok(Step::Region(parameters))
}
