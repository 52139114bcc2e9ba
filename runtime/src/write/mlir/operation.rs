//! The one printer of TOSA operations, in each of MLIR's spellings.

use std::io::{self, Write};

use tosa_tables::rules::Num;
use tosa_tables::tables::{self, ArgumentType, AttributeKind, Operator, VersionId};
use tosa_tables::validate::Element;

use super::constants::{write_constant, write_literal};
use super::types::{element_name, write_type};
use super::{commas, write_string};
use crate::graph::{Attribute, Graph, Literal, Node, Scalar, ScopeId, Type, TypeRef, ValueId};
use crate::read::mlir::Spelling;
use crate::report::diagnostic::Site;
use crate::write::{Written, default_of, malformed, member, refusal};

/// The text around an operation, as far as it shows in the operation.
pub trait Context<W: Write> {
    /// A use of `value`, as in `%x` or `%pair#1`.
    fn name(&mut self, out: &mut W, value: ValueId) -> io::Result<()>;

    /// Override this to keep the text's own spelling, such as an alias or a quantized type.
    fn ty(&mut self, out: &mut W, graph: &Graph<'_>, value: ValueId) -> io::Result<()> {
        write_type(out, graph.tables, graph.type_of(value))
    }

    /// A nested graph, from `{` to `}`, with its inputs as the arguments of its block.
    fn region(&mut self, _out: &mut W, graph: &Graph<'_>, nested: ScopeId) -> Written {
        Err(refusal(graph[nested].site, "an operation with a graph cannot be printed here", None))
    }
}

/// Prints one operation, from its name to the types of its results. The caller writes the names of
/// the results before that, and the location after it.
pub struct Printer<'p> {
    graph: &'p Graph<'p>,
    operator: &'static Operator,
    operands: &'p [ValueId],
    results: &'p [ValueId],
    attributes: &'p [Attribute<'p>],
    site: Site,
    others: &'p [&'p [u8]],
}

impl<'p> Printer<'p> {
    pub fn new(graph: &'p Graph<'p>, node: &Node) -> Self {
        Self {
            graph,
            operator: node.operator,
            operands: graph.linked(node.operands),
            results: graph.linked(node.results),
            attributes: graph.attributes_of(node),
            site: node.site,
            others: &[],
        }
    }

    /// For an operation that is not in the graph, and gives the constant that its attribute holds.
    pub(super) fn constant(
        graph: &'p Graph<'p>,
        operator: &'static Operator,
        (attributes, results): (&'p [Attribute<'p>], &'p [ValueId]),
        site: Site,
    ) -> Self {
        Self { graph, operator, operands: &[], results, attributes, site, others: &[] }
    }

    /// Adds attributes that are not the operator's own, each as the text `name = value`.
    pub fn with_other_attributes(self, others: &'p [&'p [u8]]) -> Self {
        Self { others, ..self }
    }

    /// The generic form stands in where `spelling` has a syntax of its own for the operator, or none.
    pub fn print<W: Write>(
        &self,
        out: &mut W,
        spelling: Spelling,
        context: &mut impl Context<W>,
    ) -> Written {
        let (spelling, name) = (self.usable(spelling), self.operator.name);
        let operands = self.operands.iter().copied();
        if spelling == Spelling::Generic {
            write!(out, "\"tosa.{name}\"(")?;
            commas(out, operands, |out, value| context.name(out, value))?;
            out.write_all(b")")?;
        } else {
            write!(out, "tosa.{name}{}", if self.operands.is_empty() { "" } else { " " })?;
            commas(out, operands, |out, value| context.name(out, value))?;
        }
        self.attributes(out, spelling, context)?;

        let mut types = |out: &mut W, values: &[ValueId]| {
            commas(out, values, |out, value| context.ty(out, self.graph, *value))
        };
        let (open, close) = if self.results.len() == 1 { ("", "") } else { ("(", ")") };
        out.write_all(b" : (")?;
        types(out, self.operands)?;
        write!(out, ") -> {open}")?;
        types(out, self.results)?;
        Ok(out.write_all(close.as_bytes())?)
    }

    fn usable(&self, spelling: Spelling) -> Spelling {
        let operator = self.operator;
        match spelling {
            _ if operator.effect.is_some() || operator.has_graphs() => Spelling::Generic,
            Spelling::Dictionary if operator.is_tensor_constant() => Spelling::Generic,
            Spelling::Either if self.written(spelling).next().is_some() => Spelling::Generic,
            spelling => spelling,
        }
    }

    /// The attributes to write. A release from before an attribute refuses it, even at its default.
    fn written(
        &self,
        spelling: Spelling,
    ) -> impl Iterator<Item = (&'static tables::Attribute, Attribute<'p>)> {
        let all = self.operator.attributes.iter().zip(self.attributes.iter().copied());
        all.filter(move |(attribute, value)| {
            let is_default = match (default_of(attribute), *value) {
                (_, Attribute::Absent | Attribute::Graph(_)) => return false,
                (Attribute::Bool(default), Attribute::Bool(value)) => default == value,
                (Attribute::Number(default, _), Attribute::Number(value, _)) => default == value,
                (Attribute::Word(default), Attribute::Word(value)) => default == value,
                _ => false,
            };
            !is_default || attribute.since == VersionId::FIRST || spelling == Spelling::Clauses
        })
    }

    /// As MLIR has them: clauses in the operator's order, and dictionaries sorted by name.
    fn attributes<W: Write>(
        &self,
        out: &mut W,
        spelling: Spelling,
        context: &mut impl Context<W>,
    ) -> Written {
        let name = |attribute: &tables::Attribute| attribute.alias.unwrap_or(attribute.name);
        let mut own = Vec::from_iter(self.written(spelling));
        if spelling == Spelling::Clauses {
            for (attribute, value) in own.drain(..) {
                let is_enum = matches!(attribute.kind, AttributeKind::Enum(_));
                write!(out, " {}{}", name(attribute), if is_enum { '<' } else { '(' })?;
                self.value(out, attribute, value, spelling)?;
                out.write_all(if is_enum { b">" } else { b")" })?;
            }
        }
        own.sort_by_key(|(attribute, _)| name(attribute));
        let entries = |out: &mut W, own: &[(&tables::Attribute, Attribute<'p>)]| {
            commas(out, own, |out, (attribute, value)| {
                write!(out, "{} = ", name(attribute))?;
                self.value(out, attribute, *value, spelling)
            })
        };
        if spelling == Spelling::Generic {
            // MLIR refuses even empty properties on an operation that has none.
            if !own.is_empty() {
                out.write_all(b" <{")?;
                entries(out, &std::mem::take(&mut own))?;
                out.write_all(b"}>")?;
            }
            self.regions(out, context)?;
        }
        if !own.is_empty() || !self.others.is_empty() {
            out.write_all(b" {")?;
            entries(out, &own)?;
            out.write_all(if own.is_empty() || self.others.is_empty() { b"" } else { b", " })?;
            commas(out, self.others, |out, text| out.write_all(text))?;
            out.write_all(b"}")?;
        }
        Ok(())
    }

    fn regions<W: Write>(&self, out: &mut W, context: &mut impl Context<W>) -> Written {
        if self.operator.has_graphs() {
            out.write_all(b" (")?;
            commas(out, self.operator.graphs(), |out, (slot, _)| match self.attributes[slot] {
                Attribute::Graph(nested) => context.region(out, self.graph, nested),
                _ => Err(malformed(self.site, &self.operator.attributes[slot])),
            })?;
            out.write_all(b")")?;
        }
        Ok(())
    }

    fn value(
        &self,
        out: &mut impl Write,
        attribute: &tables::Attribute,
        value: Attribute<'_>,
        spelling: Spelling,
    ) -> Written {
        let (graph, tables) = (self.graph, self.graph.tables);
        let malformed = || malformed(self.site, attribute);
        match (&attribute.kind, value) {
            (AttributeKind::Bool, Attribute::Bool(flag)) => write!(out, "{flag}")?,
            (AttributeKind::Text, Attribute::Text(text)) => write_string(out, &graph[text])?,
            (AttributeKind::Number(ty), Attribute::Number(number, stated)) => {
                let is_typed =
                    spelling != Spelling::Clauses || !matches!(ty, ArgumentType::Fixed(_));
                let ty = self.type_of_number(*ty, stated).ok_or_else(malformed)?;
                let scalar = Scalar::of(tables, &ty);
                let word = Literal::of(number).and_then(|literal| scalar.encode(literal));
                write_literal(out, scalar, scalar.truncate(word.ok_or_else(malformed)?))?;
                if is_typed {
                    write!(out, " : {}", element_name(tables, &ty))?;
                }
            }
            (AttributeKind::Tensor(ty, _), Attribute::Integers(run)) => {
                self.list(out, attribute, *ty, graph.integers(run), spelling)?
            }
            (AttributeKind::Tensor(..), Attribute::Tensor(tensor)) => {
                write_constant(out, graph, tensor, self.site)?
            }
            (AttributeKind::Type(..), Attribute::Type(ty)) => {
                out.write_all(element_name(tables, &graph[ty]).as_bytes())?
            }
            (AttributeKind::Type(info, _), _) => {
                let id = member(graph, value, info).and_then(|it| it.ty).ok_or_else(malformed)?;
                out.write_all(
                    element_name(tables, &Type::new(Element::Known(id), None)).as_bytes(),
                )?
            }
            (AttributeKind::Enum(info), _) => {
                let word = member(graph, value, info).ok_or_else(malformed)?.name;
                let renamed = tables.mlir.enums.iter().find(|(name, _)| *name == info.name);
                match (spelling, renamed.map_or(info.name, |(_, name)| name)) {
                    (Spelling::Generic, name) => write!(out, "#tosa.{name}<{word}>")?,
                    _ => out.write_all(word.as_bytes())?,
                }
            }
            _ => return Err(malformed()),
        }
        Ok(())
    }

    /// A number of a type variable has the type of the first operand with that variable.
    fn type_of_number(&self, ty: ArgumentType, stated: TypeRef) -> Option<Type<'p>> {
        if let ArgumentType::Fixed(id) = ty {
            return Some(Type::new(Element::Known(id), None));
        }
        let position = self.operator.inputs.iter().position(|input| input.ty == ty);
        let operand = position.and_then(|position| self.operands.get(position));
        let ty = operand.map_or(stated, |operand| self.graph[*operand].ty);
        (ty != TypeRef::UNSTATED).then(|| Type { dims: None, ..self.graph[ty] })
    }

    fn list(
        &self,
        out: &mut impl Write,
        attribute: &tables::Attribute,
        ty: ArgumentType,
        items: &[Num],
        spelling: Spelling,
    ) -> io::Result<()> {
        let key = (self.operator.name, attribute.name);
        let bits = if self.graph.tables.mlir.i32_arrays.contains(&key) { 32 } else { 64 };
        let (open, close) = match (ty, spelling, items.len()) {
            (ArgumentType::Shape, _, 0) => ("dense<".into(), "> : tensor<0xindex>".into()),
            (ArgumentType::Shape, _, length) => {
                ("dense<[".into(), format!("]> : tensor<{length}xindex>"))
            }
            (_, Spelling::Clauses, _) => ("[".into(), "]".into()),
            (_, _, 0) => (format!("array<i{bits}"), ">".into()),
            _ => (format!("array<i{bits}: "), ">".into()),
        };
        out.write_all(open.as_bytes())?;
        // The `?` of a variable's shape is -1.
        commas(out, items, |out, item| write!(out, "{}", item.int().unwrap_or(-1)))?;
        out.write_all(close.as_bytes())
    }
}
