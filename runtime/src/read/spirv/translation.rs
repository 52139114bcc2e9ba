//! From an operation as SPIR-V writes it to the one of TOSA that it stands for.

use std::fmt::Display;

use tosa_tables::Kind;
use tosa_tables::rules::Num;
use tosa_tables::tables::{ArgumentType, AttributeKind, EnumInfo, SpirvFormat, SpirvOperation};
use tosa_tables::validate::Element;

use crate::graph::{Attribute, Builder, Built, Type, TypeRef, ValueId};
use crate::limits;

const LONGEST: i64 = limits::LIST_LENGTH as i64;

/// Completes the builder's present operation, which has its attributes as they are written.
///
/// Where a vector stands for a shape or for a tensor of rank 0, the operation gets a cast of it. An
/// element type that stands for another is replaced when the graph is finished.
pub struct Translation<'b, 'a> {
    pub builder: &'b mut Builder<'a>,
    pub format: &'static SpirvFormat,
    pub entry: &'static SpirvOperation,
}

impl<'a> Translation<'_, 'a> {
    /// An operation that has a fault already is abandoned, so that the fault is reported only once.
    pub fn end_operation(
        mut self,
        operands: &[(ValueId, impl Display)],
        results: &[ValueId],
    ) -> Built<()> {
        self.builder.mark_spirv();
        self.respell_attributes();
        let inputs = self.builder.operation().operator.inputs;
        let required = inputs.iter().filter(|input| !input.is_optional).count();
        // With too few operands or too many, there is no telling which is a shape.
        let inputs = if (required..=inputs.len()).contains(&operands.len()) { inputs } else { &[] };
        for (index, (written, name)) in operands.iter().enumerate() {
            let ty = match inputs.get(index) {
                _ if !self.builder.is_defined(*written) => self.builder[*written].ty,
                Some(input) if input.ty == ArgumentType::Shape => {
                    self.shape(input.name, *written)?
                }
                _ => self.builder[*written].ty,
            };
            let operand = self.retyped(*written, ty, |meant| (*written, meant));
            self.builder.operand(operand, name)?;
        }
        for written in results {
            let ty = self.result_type(*written);
            let result = self.retyped(*written, ty, |meant| (meant, *written));
            self.builder.result(result)?;
        }
        if self.builder.has_fault() {
            self.builder.abandon_operation()
        } else {
            self.builder.end_operation()
        }
    }

    /// The same for one whose only `result` is a structure of these `members`, if there are any.
    pub fn end_bundled(
        self,
        operands: &[(ValueId, impl Display)],
        result: ValueId,
        members: &[TypeRef],
    ) -> Built<()> {
        let members = Vec::from_iter(members.iter().map(|ty| self.builder.fresh(*ty)));
        self.end_operation(
            operands,
            if members.is_empty() { std::slice::from_ref(&result) } else { &members },
        )
    }

    /// `written` as a value of the type `ty`. `ends` says which way the cast between them goes.
    fn retyped(
        &mut self,
        written: ValueId,
        ty: TypeRef,
        ends: impl FnOnce(ValueId) -> (ValueId, ValueId),
    ) -> ValueId {
        if ty == self.builder[written].ty {
            return written;
        }
        let meant = self.builder.fresh(ty);
        self.builder.make_constant(meant, self.builder[written].constant);
        let (from, to) = ends(meant);
        self.builder.cast(from, to);
        meant
    }

    fn respell_attributes(&mut self) {
        let node = *self.builder.operation();
        for (slot, attribute) in node.operator.attributes.iter().enumerate() {
            let meant = match (&attribute.kind, self.builder.attributes_of(&node)[slot]) {
                (
                    AttributeKind::Enum(info) | AttributeKind::Type(info, _),
                    Attribute::Word(word),
                ) => self.enum_value(attribute.name, info, word),
                // A list is written as a constant vector. The rules refuse any other tensor.
                (
                    AttributeKind::Tensor(ArgumentType::Fixed(element), _),
                    Attribute::Tensor(value),
                ) if self.builder[value.ty].element == Element::Known(*element) => {
                    self.builder.list_of(value)
                }
                _ => None,
            };
            if let Some(meant) = meant {
                self.builder.set_attribute(slot, meant);
            }
        }
    }

    fn enum_value(
        &mut self,
        attribute: &str,
        info: &EnumInfo,
        word: &str,
    ) -> Option<Attribute<'a>> {
        let spellings = self.format.enums.iter().find(|known| known.name == info.name)?.spellings;
        if let Some((_, name)) = spellings.iter().find(|(spelling, _)| *spelling == word) {
            return Some(Attribute::Word(name));
        }
        let listed = Vec::from_iter(spellings.iter().map(|(spelling, _)| *spelling)).join(", ");
        let message = format!("{attribute} is {word:.120}, but must be one of {listed}");
        self.refuse(Kind::Attribute, "spirv-enum", message);
        None
    }

    fn result_type(&mut self, written: ValueId) -> TypeRef {
        let ty = self.builder[written].ty;
        let first = self.builder.linked(self.builder.operation().operands).first();
        let is_vector =
            |value: &ValueId| matches!(self.builder.type_of(*value).dims.as_deref(), Some([_]));
        let has_no_axis_left = self.entry.drops_axis && first.is_some_and(is_vector);
        match self.builder[ty].dims.as_deref() {
            Some([Num::Int(1) | Num::Unknown]) if has_no_axis_left => {
                let scalar = Type { dims: Some(Box::new([])), ..self.builder[ty] };
                self.builder.add_type(scalar)
            }
            _ => ty,
        }
    }

    /// The shape type that the type of the vector `written` stands for.
    fn shape(&mut self, input: &str, written: ValueId) -> Built<TypeRef> {
        let (tables, ty) = (self.builder.tables, self.builder.type_of(written));
        let element = Element::Known(self.format.shape_element);
        let (kind, demand) = match ty.dims.as_deref() {
            _ if ty.element != element => (Kind::Type, format!("hold {}", element.name(tables))),
            Some(&[length @ (Num::Int(0..=LONGEST) | Num::Unknown)]) => {
                let dims = Some([length].into_iter());
                return self.builder.shared_type(Type::shape_element(tables), dims);
            }
            Some([_]) => (Kind::Shape, format!("hold from 0 to {LONGEST} sizes")),
            _ => (Kind::Shape, "have rank 1".to_owned()),
        };
        let shown = ty.view(tables).to_string();
        self.refuse(kind, "spirv-shape", format!("{input} ({shown}) is a shape, so must {demand}"));
        Ok(self.builder[written].ty)
    }

    fn refuse(&mut self, kind: Kind, rule: &'static str, message: String) {
        self.builder.report(self.builder.diagnostic(kind, rule, message));
    }
}
