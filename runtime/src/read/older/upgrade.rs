//! Builds today's nodes in the place of one old operation.

use tosa_tables::Kind;
use tosa_tables::rules::Num;
use tosa_tables::tables::{self, Argument, ArgumentType, AttributeKind, OlderSource, Operator};

use super::Old;
use super::operation::{Given, OldOperation};
use crate::graph::{
    Attribute, Builder, Built, Data, Literal, NodeId, Scalar, Sign, Type, TypeRef, Value, ValueId,
};
use crate::report::diagnostic::Diagnostic;

/// The operator that gives an argument its new axes. No table says which operator only reshapes.
const RESHAPE: &str = "reshape";

pub struct Upgrade<'u, 'a> {
    builder: &'u mut Builder<'a>,
    old: &'u OldOperation<'u, 'a>,
    types_like: &'u mut Vec<(TypeRef, TypeRef)>,
    /// The constants of one number that have been made, since zero points are often alike.
    numbers: Vec<(Type<'a>, i64, ValueId)>,
}

enum Failure {
    /// The old operation has no equal today, for this reason.
    Finding(Kind, String),
    Unreadable(Box<Diagnostic>),
}

type Step<T> = Result<T, Failure>;

impl From<Box<Diagnostic>> for Failure {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        Self::Unreadable(diagnostic)
    }
}

impl<'u, 'a> Upgrade<'u, 'a> {
    pub fn new(
        builder: &'u mut Builder<'a>,
        old: &'u OldOperation<'u, 'a>,
        types_like: &'u mut Vec<(TypeRef, TypeRef)>,
    ) -> Self {
        Self { builder, old, types_like, numbers: Vec::new() }
    }

    /// Takes the builder's present operation back. Returns the last new node, which has its results;
    /// `None` if there is a finding in their place.
    pub fn build(mut self) -> Built<Option<NodeId>> {
        self.builder.take_operation_back();
        match self.nodes() {
            Ok(last) => Ok(Some(last)),
            Err(Failure::Unreadable(diagnostic)) => Err(diagnostic),
            Err(Failure::Finding(kind, message)) => {
                let (name, site) = (self.old.form.name, self.old.node.site);
                let finding = Diagnostic::new(kind, "upgrade", name, site, message);
                self.builder.reject_operation(finding).map(|()| None)
            }
        }
    }

    fn nodes(&mut self) -> Step<NodeId> {
        let (old, operator) = (self.old, self.old.node.operator);
        let mut attributes = self.builder.attributes_of(&old.node).to_vec();
        for (attribute, value) in operator.attributes.iter().zip(&mut attributes) {
            if let Some((source, given)) = old.source(self.builder, attribute.name) {
                *value = self.attribute(attribute, source, given)?;
            }
        }
        if let Some(names) = old.form.pads_to {
            self.pad_to_result(names, &mut attributes).transpose()?;
        }
        let mut operands = Vec::new();
        for position in 0..operator.inputs.len().max(old.node.operands.len()) {
            let kept = old.kept_operand(self.builder, position);
            operands.extend(match (operator.inputs.get(position), kept) {
                (Some(input), Some(kept)) => Some(self.with_new_axes(input.name, kept)?),
                (Some(input), None) => self.input(input)?,
                (None, kept) => kept,
            });
        }
        let results = self.builder.linked(old.node.results).to_vec();
        let new_shape =
            operator.outputs.first().and_then(|it| old.new_shape(self.builder, it.name));
        let (Some(dims), &[result]) = (new_shape, &results[..]) else {
            return self.node(operator, &operands, &attributes, &results);
        };
        let (wide, kept) = (self.like(result, dims.clone()), self.kept_sizes(&dims));
        self.node(operator, &operands, &attributes, &[wide])?;
        self.reshape(wide, &kept, result)
    }

    fn node(
        &mut self,
        operator: &'static Operator,
        operands: &[ValueId],
        attributes: &[Attribute<'a>],
        results: &[ValueId],
    ) -> Step<NodeId> {
        let builder = &mut *self.builder;
        let id = builder.begin_operation(operator, self.old.node.site);
        builder.mark_derived(id);
        operands.iter().try_for_each(|operand| builder.operand(*operand, &"an operand"))?;
        attributes.iter().enumerate().for_each(|(slot, it)| builder.set_attribute(slot, *it));
        results.iter().try_for_each(|result| builder.result(*result))?;
        Ok(builder.end_operation().map(|()| id)?)
    }

    fn operator(&self, is_it: impl Fn(&Operator) -> bool) -> Step<&'static Operator> {
        let found = self.builder.tables.operators.iter().copied().find(|it| is_it(it));
        let message = "the specification lacks an operator that it needs today";
        found.ok_or_else(|| Failure::Finding(Kind::Version, message.to_owned()))
    }

    fn attribute(
        &mut self,
        attribute: &tables::Attribute,
        source: &OlderSource,
        given: Given<'a>,
    ) -> Step<Attribute<'a>> {
        let ty = source.ty.and_then(|name| self.old.element(self.builder, name));
        Ok(match (&attribute.kind, given, ty) {
            (_, Given::Nothing, Some(ty)) => {
                Attribute::Type(self.builder.add_type(Type::new(ty.element, None)))
            }
            (AttributeKind::Number(_), Given::Old(bound), Some(ty)) => self.bound(bound, ty),
            (AttributeKind::Text, Given::Old(Old::Attribute(Attribute::Word(word))), _) => {
                self.builder.text(word.as_bytes())
            }
            (_, Given::Old(Old::Attribute(value)), _)
                if !matches!(
                    (&attribute.kind, value),
                    (AttributeKind::Tensor(..), Attribute::Type(_))
                ) =>
            {
                value
            }
            (_, given, _) => {
                let items = self.integers(source, &given)?;
                // Only the shape of a variable has a -1, which is its `?`.
                let is_shape =
                    matches!(attribute.kind, AttributeKind::Tensor(ArgumentType::Shape, _));
                let item = |it: i64| if is_shape && it == -1 { Num::Unknown } else { Num::Int(it) };
                self.builder.list(items.into_iter().map(item))?
            }
        })
    }

    /// A bound had 64 bits, or 32 of a float, whatever the tensor's type. As in LLVM, it becomes the
    /// nearest value of that type.
    fn bound(&mut self, bound: Old<'a>, ty: Type<'a>) -> Attribute<'a> {
        let range = integer_range(self.builder, &ty, false);
        let literal = match bound {
            Old::Attribute(Attribute::Number(number, _)) => Literal::of(number),
            Old::Integers(items) => items.first().map(|it| Literal::Int((*it).into())),
            Old::Attribute(_) => None,
        };
        let literal = literal.map(|literal| match (literal, range) {
            (Literal::Int(value), Some((least, most))) => Literal::Int(value.clamp(least, most)),
            _ => literal,
        });
        let ty = self.builder.add_type(ty);
        literal.map_or(Attribute::Other, |literal| self.builder.number(literal, ty))
    }

    fn integers(&self, source: &OlderSource, given: &Given<'a>) -> Step<Vec<i64>> {
        let name = source.from.unwrap_or(source.argument);
        given.integers(self.builder).ok_or_else(|| match given {
            Given::Operand(_) => {
                let message =
                    format!("{name} must be a constant of integers whose data is in the file");
                Failure::Finding(Kind::Constant, message)
            }
            _ => Failure::Finding(Kind::Attribute, format!("{name} must hold integers")),
        })
    }

    /// The constant for an input that the old operation lacks.
    fn input(&mut self, input: &Argument) -> Step<Option<ValueId>> {
        let Some((source, given)) = self.old.source(self.builder, input.name) else {
            let message =
                format!("{} is missing, and so is the attribute that it once was", input.name);
            return if input.is_optional {
                Ok(None)
            } else {
                Err(Failure::Finding(Kind::Attribute, message))
            };
        };
        let items = self.integers(source, &given)?;
        let Some(ty) = source.ty.and_then(|name| self.old.element(self.builder, name)) else {
            return self.shape(&items).map(Some);
        };
        if let Some((least, most)) = integer_range(self.builder, &ty, source.is_unsigned)
            && let Some(item) = items.iter().find(|it| !(least..=most).contains(&i128::from(**it)))
        {
            let name = source.from.unwrap_or(input.name);
            let message = format!("{name} holds {item}, but must be from {least} to {most}");
            return Err(Failure::Finding(Kind::Attribute, message));
        }
        let ty = Type { dims: Some(Box::new([Num::count(items.len())])), ..ty };
        if let Some((.., known)) = self.numbers.iter().find(|it| it.0 == ty && [it.1] == *items) {
            return Ok(Some(*known));
        }
        let value = self.vector(ty.clone(), &items)?;
        // What an operator fills with is an element of its input. A zero point is a plain number.
        let like = source.ty.and_then(|name| self.old.tensor(self.builder, name));
        if let Some(like) = like.filter(|_| self.old.node.operator.rewriting.movement.is_some()) {
            self.types_like.push((self.builder[value].ty, self.builder[like].ty));
        }
        self.numbers.extend(items.first().map(|first| (ty, *first, value)));
        Ok(Some(value))
    }

    fn shape(&mut self, sizes: &[i64]) -> Step<ValueId> {
        // From LLVM 16 on, a converter may write a `?` as the least integer.
        let sizes = Vec::from_iter(sizes.iter().map(|it| if *it == i64::MIN { -1 } else { *it }));
        self.vector(Type::shape(self.builder.tables, Num::count(sizes.len())), &sizes)
    }

    fn vector(&mut self, ty: Type<'a>, items: &[i64]) -> Step<ValueId> {
        let scalar = Scalar::of(self.builder.tables, &ty);
        let words = items.iter().map(|it| scalar.encode(Literal::Int((*it).into())).unwrap_or(0));
        let bytes = words.flat_map(|word| word.to_le_bytes().into_iter().take(scalar.bytes()));
        let ty = self.builder.new_type(ty)?;
        let held = self.builder.constant(ty, Data::Bytes(bytes.collect()));
        self.constant(held)
    }

    fn constant(&mut self, held: Value) -> Step<ValueId> {
        let operator = match self.builder.view_of(held).is_shape() {
            true => self.operator(Operator::is_shape_constant)?,
            false => self.operator(Operator::is_tensor_constant)?,
        };
        let result = self.builder.fresh(held.ty);
        self.node(operator, &[], &[Attribute::Tensor(held)], &[result]).map(|_| result)
    }

    /// A new value with the element type of `value`.
    fn like(&mut self, value: ValueId, dims: Box<[Num]>) -> ValueId {
        let ty = self.type_like(value, dims);
        self.builder.fresh(ty)
    }

    fn type_like(&mut self, value: ValueId, dims: Box<[Num]>) -> TypeRef {
        let ty = self.builder.add_type(Type { dims: Some(dims), ..*self.builder.type_of(value) });
        self.types_like.push((ty, self.builder[value].ty));
        ty
    }

    fn with_new_axes(&mut self, argument: &str, operand: ValueId) -> Step<ValueId> {
        let Some(dims) = self.old.new_shape(self.builder, argument) else { return Ok(operand) };
        let old = self.builder[operand];
        // Weights stay constants, which devices demand.
        if self.builder.contents(old).is_some() {
            let ty = self.type_like(operand, dims);
            return self.constant(Value { ty, ..old });
        }
        let result = self.like(operand, dims.clone());
        self.reshape(operand, &dims, result).map(|_| result)
    }

    /// Of the result's new shape, the sizes that it had before.
    fn kept_sizes(&self, dims: &[Num]) -> Vec<Num> {
        let output = self.old.node.operator.outputs[0].name;
        let names = self.old.form.shapes.iter().filter(|(it, _)| *it == output).flat_map(|it| it.1);
        names.zip(dims).filter_map(|(name, size)| name.and(Some(*size))).collect()
    }

    fn reshape(&mut self, input: ValueId, dims: &[Num], result: ValueId) -> Step<NodeId> {
        let operator = self.operator(|it| it.names().any(|name| name == RESHAPE))?;
        let shape = self.shape(&Vec::from_iter(dims.iter().map(|it| it.int().unwrap_or(-1))))?;
        self.node(operator, &[input, shape], &[], &[result])
    }

    /// Sets the padding at the end of each spatial axis to what gives the result its size. The rules
    /// say how the size follows from the padding, and cannot be run backwards.
    fn pad_to_result(
        &mut self,
        [shape, pad, stride]: [&str; 3],
        attributes: &mut [Attribute<'a>],
    ) -> Option<Step<()>> {
        let (graph, node) = (&**self.builder, &self.old.node);
        let list = |name| self.old.given(graph, name)?.integers(graph);
        let (shape, mut pads, strides) =
            (list(shape).unwrap_or_default(), list(pad)?, list(stride)?);
        let size = |value: Option<&ValueId>, axis: usize| {
            graph.type_of(*value?).dims.as_deref()?.get(axis + 1)?.int()
        };
        let (operands, result) = (graph.linked(node.operands), graph.linked(node.results).first());
        for (axis, (pads, stride)) in pads.chunks_exact_mut(2).zip(strides).enumerate() {
            let stated = shape.get(axis + 1).copied().filter(|size| *size > 0);
            let end = || {
                let spread = size(operands.first(), axis)?.checked_sub(1)?.checked_mul(stride)?;
                let unpadded = spread.checked_add(size(operands.get(1), axis)?)?;
                size(result, axis).or(stated)?.checked_sub(unpadded)?.checked_sub(pads[0])
            };
            pads[1] = end().unwrap_or(pads[1]);
        }
        let slot = node.operator.attribute_index(pad.as_bytes())?;
        let list = self.builder.list(pads.into_iter().map(Num::Int));
        Some(list.map(|list| attributes[slot] = list).map_err(Failure::from))
    }
}

/// The least and the greatest value of `ty`, if it is an integer type.
fn integer_range(builder: &Builder<'_>, ty: &Type<'_>, is_unsigned: bool) -> Option<(i128, i128)> {
    let scalar = Scalar::of(builder.tables, ty);
    let half = 1i128 << (scalar.bits - 1);
    let is_unsigned = is_unsigned || ty.sign == Sign::Unsigned;
    scalar.decode(0).int().map(|_| if is_unsigned { (0, 2 * half - 1) } else { (-half, half - 1) })
}
