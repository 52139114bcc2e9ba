//! `func.func`. Where its signature is written matters to the commands that edit the text.
//!
//! ```text
//! custom:  private @name(%a: A) -> (R {attributes}) attributes {...} { body }
//! generic: () <{function_type = (A) -> R, sym_name = "name"}> ({ body }) {...} : () -> ()
//! ```

use tosa_tables::validate::Side;

use super::{Head, Step};
use crate::graph::{ScopeKind, TextId};
use crate::read::mlir::Span;
use crate::read::mlir::cursor::Parsed;
use crate::read::mlir::dialects::{self, ENTRY_FUNCTION, PORT_ATTRIBUTES, TARGET_ENV};
use crate::read::mlir::parser::Parser;

/// A function while it is being read.
#[derive(Default)]
pub struct FunctionOperation {
    /// Its place among the mentioned functions.
    index: usize,
    name: Option<TextId>,
    /// Where a `function_type` attribute states them.
    parameter_types: Vec<Span>,
    result_types: Vec<Span>,
    has_aliased_type: bool,
}

impl FunctionOperation {
    pub fn begin(parser: &mut Parser<'_, '_>, head: &Head<'_>) -> Parsed<Self> {
        let mut function = Self::default();
        if let Some(mentions) = &mut parser.mentions {
            function.index = mentions.functions.len();
            mentions.functions.push(Default::default());
        }
        parser.builder.open_scope(ScopeKind::Function, head.site()).map(|()| function)
    }

    /// Stops at the body, or at the end if there is none.
    pub fn read_to_body<'a>(
        &mut self,
        parser: &mut Parser<'a, '_>,
        head: &Head<'a>,
    ) -> Parsed<Step<'a>> {
        if head.is_generic {
            b"()".iter().try_for_each(|mark| parser.cursor.expect(*mark))?;
            if parser.cursor.eat(b'<') {
                self.generic_dictionary(parser)?;
                parser.cursor.expect(b'>')?;
            }
            return parser.cursor.expect(b'(').map(|()| Step::Region(Vec::new()));
        }
        parser.cursor.word();
        if parser.cursor.peek() != b'@' {
            return Err(parser.cursor.expected("the name of the function"));
        }
        self.name = Some(parser.builder.name_function(parser.cursor.symbol()?));
        let parameters = parser.parameters(Some(Side::Inputs))?;
        if parser.cursor.eat_marks(b"->") {
            self.result_types = type_spans(parser)?;
        }
        if parser.cursor.eat_word(b"attributes") && parser.cursor.peek() == b'{' {
            parser.dictionary(host_attribute)?;
        }
        Ok(if parser.cursor.is_at_brace() { Step::Region(parameters) } else { Step::Done })
    }

    /// Reads what follows the body.
    pub fn finish(mut self, parser: &mut Parser<'_, '_>, head: &Head<'_>) -> Parsed<()> {
        if head.is_generic {
            parser.cursor.expect(b')')?;
            if parser.cursor.peek() == b'{' {
                self.generic_dictionary(parser)?;
            }
            parser.cursor.expect(b':')?;
            parser.cursor.skip_type()?;
        }
        let builder = &mut *parser.builder;
        if let Some(mentions) = &mut parser.mentions {
            // An alias may be shared, so the signature is as fixed as that of a called function.
            if let Some(name) = self.name.filter(|_| self.has_aliased_type) {
                builder.note_call(builder[name].clone());
            }
            let parameters = builder.linked(builder.scope().inputs).iter().copied();
            mentions.types.extend(parameters.zip(self.parameter_types));
            let function = &mut mentions.functions[self.index];
            (function.name, function.result_types) = (self.name, self.result_types);
        }
        builder.close_scope();
        Ok(())
    }

    fn generic_dictionary(&mut self, parser: &mut Parser<'_, '_>) -> Parsed<()> {
        parser.dictionary(|parser, name, has_value| {
            match (name, parser.cursor.peek()) {
                (b"sym_name", b'"') => {
                    self.name = Some(parser.builder.name_function(parser.cursor.text_string()?));
                }
                (b"function_type", b'(') => {
                    self.parameter_types = type_spans(parser)?;
                    parser.cursor.eat_marks(b"->");
                    self.result_types = type_spans(parser)?;
                }
                (b"function_type", _) => self.has_aliased_type = true,
                _ => {}
            }
            host_attribute(parser, name, has_value)
        })
    }
}

/// Of a function's attributes, only a target and the names of its inputs and outputs matter.
fn host_attribute(parser: &mut Parser<'_, '_>, name: &[u8], has_value: bool) -> Parsed<()> {
    if name == TARGET_ENV && has_value {
        parser.declare_target()?;
    } else if name == ENTRY_FUNCTION && parser.cursor.peek() == b'{' {
        parser.dictionary(|parser, key, _| {
            if parser.cursor.peek() == b'"' {
                dialects::name_ports(parser.builder, key, &parser.cursor.text_string()?);
            }
            parser.cursor.skip_value()
        })?;
    } else if let Some((_, side)) = PORT_ATTRIBUTES.iter().find(|(it, _)| it.as_bytes() == name) {
        let (whole, mut position) = (parser.cursor, 0);
        while parser.cursor.eat(if position == 0 { b'[' } else { b',' })
            && parser.cursor.peek() == b'{'
        {
            parser.port_attributes(*side, position)?;
            position += 1;
        }
        parser.cursor = whole;
    }
    parser.cursor.skip_value()
}

/// Where each type of `(A {attributes}, B)` or of a lone `A` is written.
fn type_spans(parser: &mut Parser<'_, '_>) -> Parsed<Vec<Span>> {
    if parser.cursor.peek() != b'(' {
        return Ok(vec![parser.ty()?.span]);
    }
    Ok(parser
        .parameters(Some(Side::Outputs))?
        .into_iter()
        .map(|parameter| parameter.stated.span)
        .collect())
}
