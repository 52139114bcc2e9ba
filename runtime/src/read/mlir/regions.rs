//! The frame of a file: aliases, regions, blocks, and which grammar reads each operation.
//!
//! Regions nest without recursion, so a deep file needs no deep call stack. When an operation
//! reaches a region, its reader stops and says so. It waits on a stack here while the operations of
//! the region are read, and is resumed at the closing brace.

use super::cursor::{Parsed, error_at};
use super::dialects::{self, Role};
use super::lossy;
use super::operations::{
    ForeignOperation, FunctionOperation, Head, Step, TosaOperation, spirv, standard,
};
use super::parser::{Parameter, Parser};
use super::values::Definition;
use crate::graph::ScopeKind;
use crate::read::older::Parts;

/// An operation that waits for the end of one of its regions.
enum Owner<'a> {
    Tosa(TosaOperation<'a>),
    Function(FunctionOperation),
    Foreign(ForeignOperation<'a>),
}

struct Region<'a> {
    head: Head<'a>,
    owner: Owner<'a>,
    /// Where its `{` is.
    opening: usize,
    /// Whether the parameters that its owner named are its inputs, and not those of a block label.
    takes_parameters: bool,
}

#[derive(Default)]
struct Regions<'a> {
    open: Vec<Region<'a>>,
    /// Whether the last operation was the `tosa.yield` of a graph, which nothing may follow.
    has_yielded: bool,
}

pub fn read_file(parser: &mut Parser<'_, '_>) -> Parsed<()> {
    let mut regions = Regions::default();
    parser.values.open_region(ScopeKind::Module, 0);
    while !parser.cursor.at_end() {
        let (next, is_top_level) = (parser.cursor.peek(), regions.open.is_empty());
        match next {
            b'#' if is_top_level => parser.attributes.aliases.define(&mut parser.cursor)?,
            b'!' if is_top_level => parser.types.aliases.define(&mut parser.cursor)?,
            b'{' if is_top_level && parser.cursor.eat_marks(b"{-#") => {
                parser.attributes.resources.read_metadata(&mut parser.cursor)?;
            }
            b'}' if !is_top_level => regions.close(parser)?,
            b'^' if !is_top_level => {
                parser.values.begin_block(parser.cursor.position);
                let arguments = block_label(parser)?;
                define_parameters(parser, &arguments, false);
                regions.has_yielded = false;
            }
            _ => regions.operation(parser)?,
        }
    }
    if let Some(region) = regions.open.last() {
        return Err(error_at(
            region.opening,
            "this `{` is never closed; the file may be cut short",
        ));
    }
    parser.values.close_region(parser.builder);
    parser.attributes.resources.fill(parser.builder);
    Ok(())
}

impl<'a> Regions<'a> {
    /// Reads an operation to its end, or to its first region.
    #[inline]
    fn operation(&mut self, parser: &mut Parser<'a, '_>) -> Parsed<()> {
        if std::mem::take(&mut self.has_yielded) {
            dialects::misplaced_yield(parser.builder);
        }
        let head = Head::read(parser)?;
        let foreign = match Role::of(parser.builder.tables, &head.name) {
            Role::Tosa(start) => match Parts::of_name(parser.builder, &head.name[start..]) {
                Some(operator) => {
                    let mut operation = TosaOperation::begin(parser, &head, operator);
                    return match operation.read(parser, &head)? {
                        Step::Done => end(parser, &head),
                        step => self.follow(parser, head, Owner::Tosa(operation), step),
                    };
                }
                None => {
                    parser.builder.unknown_operator(&lossy(&head.name[start..]), head.site())?;
                    ForeignOperation::new(ScopeKind::Foreign)
                }
            },
            Role::Spirv(start, format) => {
                if spirv::operation(parser, &head, format, &head.name[start..])? {
                    return end(parser, &head);
                }
                ForeignOperation::new(ScopeKind::Foreign)
            }
            Role::SpirvConstant(form) => {
                spirv::constant(parser, &head, form)?;
                return end(parser, &head);
            }
            Role::Yield => {
                standard::yielded_values(parser, &head)?;
                self.has_yielded = parser.builder.scope().kind == ScopeKind::Nested;
                return end(parser, &head);
            }
            Role::Return if parser.builder.scope().kind == ScopeKind::Function => {
                standard::returned_values(parser, &head)?;
                return end(parser, &head);
            }
            Role::Function => {
                let mut function = FunctionOperation::begin(parser, &head)?;
                return match function.read_to_body(parser, &head)? {
                    Step::Done => function.finish(parser, &head).and_then(|()| end(parser, &head)),
                    step => self.follow(parser, head, Owner::Function(function), step),
                };
            }
            role => {
                parser.builder.foreign_operation(&head.name, head.site());
                match role {
                    Role::Cast => {
                        standard::cast(parser, &head)?;
                        return end(parser, &head);
                    }
                    Role::Constant => ForeignOperation::giving(standard::constant(parser, &head)?),
                    Role::Module => {
                        // Its own name is no use of a function.
                        if parser.cursor.peek() == b'@' {
                            parser.cursor.symbol()?;
                        }
                        ForeignOperation::new(ScopeKind::Module)
                    }
                    _ => ForeignOperation::new(ScopeKind::Foreign),
                }
            }
        };
        self.skip(parser, head, foreign)
    }

    fn skip(
        &mut self,
        parser: &mut Parser<'a, '_>,
        head: Head<'a>,
        mut operation: ForeignOperation<'a>,
    ) -> Parsed<()> {
        let step = operation.skip(parser, &head, self.open.is_empty())?;
        self.follow(parser, head, Owner::Foreign(operation), step)
    }

    /// Ends the operation, or opens the region that it has reached.
    fn follow(
        &mut self,
        parser: &mut Parser<'a, '_>,
        head: Head<'a>,
        owner: Owner<'a>,
        step: Step<'a>,
    ) -> Parsed<()> {
        let Step::Region(parameters) = step else { return end(parser, &head) };
        let (opening, kind) = (parser.cursor.position, parser.builder.scope().kind);
        parser.cursor.expect(b'{')?;
        parser.values.open_region(kind, opening);
        let takes_parameters = parser.cursor.peek() != b'^';
        if !takes_parameters {
            let arguments = block_label(parser)?;
            define_parameters(parser, &arguments, true);
        }
        if takes_parameters || kind != ScopeKind::Nested {
            define_parameters(parser, &parameters, takes_parameters);
        }
        self.open.push(Region { head, owner, opening, takes_parameters });
        Ok(())
    }

    /// Closes the innermost region, and resumes its owner.
    fn close(&mut self, parser: &mut Parser<'a, '_>) -> Parsed<()> {
        let Some(Region { head, owner, takes_parameters, .. }) = self.open.pop() else {
            return Ok(());
        };
        parser.cursor.expect(b'}')?;
        parser.values.close_region(parser.builder);
        self.has_yielded = false;
        match owner {
            Owner::Tosa(mut operation) => {
                let step = operation.resume(parser, &head, takes_parameters)?;
                self.follow(parser, head, Owner::Tosa(operation), step)
            }
            Owner::Function(function) => {
                function.finish(parser, &head)?;
                end(parser, &head)
            }
            Owner::Foreign(operation) => self.skip(parser, head, operation),
        }
    }
}

#[inline]
fn end<'a>(parser: &mut Parser<'a, '_>, head: &Head<'a>) -> Parsed<()> {
    parser.result_names.truncate(head.first_result_name);
    parser.cursor.skip_location()
}

/// `^bb0(%a: T, %b: T):`
fn block_label<'a>(parser: &mut Parser<'a, '_>) -> Parsed<Vec<Parameter<'a>>> {
    parser.cursor.name();
    let arguments =
        if parser.cursor.peek() == b'(' { parser.parameters(None)? } else { Vec::new() };
    parser.cursor.expect(b':').map(|()| arguments)
}

fn define_parameters<'a>(
    parser: &mut Parser<'a, '_>,
    parameters: &[Parameter<'a>],
    are_inputs: bool,
) {
    let has_inputs = matches!(parser.builder.scope().kind, ScopeKind::Function | ScopeKind::Nested);
    for Parameter { name, stated } in parameters {
        let definition = Definition { name, count: 1 };
        let value = parser.values.define(definition, stated.ty, false, parser.builder);
        parser.mention_type(value, stated);
        if are_inputs && has_inputs {
            parser.builder.input(value, name.get(1..).unwrap_or_default());
        }
        if let Some(mentions) = parser.mentions.as_mut().filter(|_| are_inputs) {
            mentions
                .defined_at
                .insert(value.index(), (parser.cursor.last_end, parser.cursor.position));
        }
    }
}
