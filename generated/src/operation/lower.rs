//! From a caller's values to the validator's, in borrowed memory.

use core::mem::take;

use super::answer::AnswerBuilder;
use super::tensor::Numbers;
use super::{AttributeValue, Tensor};
use crate::any::Type;
use crate::rules::Num;
use crate::tables::{AttributeKind, Operator, Tables, TypeClass};
use crate::text::{counted, lazy, write_joined};
use crate::validate::{self, Check, Element, Elements, Value};
use crate::{Class, Kind};

/// The operation needs more memory than was lent.
pub struct Full;

pub struct Lowering<'s> {
    tables: &'static Tables,
    values: &'s mut [Value<'s>],
    numbers: &'s mut [Num],
    /// The first of each mistake that the validator cannot see. They wait until all has fitted.
    unknown_attribute: Option<&'s str>,
    repeated_attribute: Option<&'s str>,
    bad_data: Option<(&'s Tensor<'s>, Numbers<'s>)>,
}

impl<'s> Lowering<'s> {
    #[inline]
    pub fn new(
        tables: &'static Tables,
        values: &'s mut [Value<'s>],
        numbers: &'s mut [Num],
    ) -> Self {
        Self {
            tables,
            values,
            numbers,
            unknown_attribute: None,
            repeated_attribute: None,
            bad_data: None,
        }
    }

    #[inline]
    pub fn tensors(&mut self, tensors: &'s [Tensor<'s>]) -> Result<&'s [Value<'s>], Full> {
        let (values, rest) =
            take(&mut self.values).split_at_mut_checked(tensors.len()).ok_or(Full)?;
        self.values = rest;
        for (value, tensor) in values.iter_mut().zip(tensors) {
            *value = self.tensor(tensor)?;
        }
        Ok(values)
    }

    #[inline]
    fn tensor(&mut self, tensor: &'s Tensor<'s>) -> Result<Value<'s>, Full> {
        let dims = tensor.dims.map(|dims| self.numbers(dims)).transpose()?;
        let is_bad =
            |data: &Numbers<'_>| !tensor.is_filled_by(*data) || tensor.misfit(*data).is_some();
        if let Some(data) = tensor.data.filter(|data| data.len() > 0 && is_bad(data)) {
            self.bad_data.get_or_insert((tensor, data));
        }
        let elements = tensor.data.map(|_| tensor as &dyn Elements);
        Ok(Value { element: self.element(tensor.element), dims, elements })
    }

    #[inline]
    fn numbers(&mut self, given: Numbers<'_>) -> Result<&'s [Num], Full> {
        let (numbers, rest) =
            take(&mut self.numbers).split_at_mut_checked(given.len()).ok_or(Full)?;
        self.numbers = rest;
        match given {
            Numbers::Ints(items) => {
                numbers.iter_mut().zip(items).for_each(|(to, item)| *to = Num::Int(*item));
            }
            _ => numbers.iter_mut().zip(given.iter()).for_each(|(to, item)| *to = item),
        }
        Ok(numbers)
    }

    #[inline]
    fn element(&self, ty: Type) -> Element<'static> {
        ty.id_in(self.tables).map_or_else(|| self.element_without_namesake(ty), Element::Known)
    }

    #[cold]
    fn element_without_namesake(&self, ty: Type) -> Element<'static> {
        let shape = self.tables.find_type(|other| other.class == TypeClass::Shape);
        shape
            .filter(|_| ty.class() == Class::Shape)
            .map_or(Element::Foreign(ty.name()), Element::Known)
    }

    /// Puts each attribute in its operator's slot for it.
    #[inline]
    pub fn attributes(
        &mut self,
        operator: &Operator,
        given: &'s [(&'s str, AttributeValue<'s>)],
        slots: &mut [validate::AttributeValue<'s>],
    ) -> Result<(), Full> {
        for (name, value) in given {
            match operator.attribute_index(name.as_bytes()) {
                None => _ = self.unknown_attribute.get_or_insert(name),
                Some(index) if matches!(slots[index], validate::AttributeValue::Absent) => {
                    slots[index] = self.attribute(&operator.attributes[index].kind, value)?;
                }
                Some(_) => _ = self.repeated_attribute.get_or_insert(name),
            }
        }
        Ok(())
    }

    #[inline]
    fn attribute(
        &mut self,
        kind: &AttributeKind,
        value: &'s AttributeValue<'s>,
    ) -> Result<validate::AttributeValue<'s>, Full> {
        use validate::AttributeValue as Raw;
        Ok(match (value, kind) {
            (AttributeValue::Bool(value), _) => Raw::Bool(*value),
            (AttributeValue::Int(value), _) => Raw::Number(Num::Int(*value), None),
            (AttributeValue::Float(value), _) => Raw::Number(Num::float(*value), None),
            (AttributeValue::Ints(items), _) => Raw::Integers(self.numbers(Numbers::Ints(items))?),
            (AttributeValue::Text(text), AttributeKind::Text) => Raw::Text(text.as_bytes()),
            (AttributeValue::Text(text), AttributeKind::Type(..)) => self
                .tables
                .parse_type(text)
                .map_or(Raw::Word(text), |id| Raw::Type(Element::Known(id))),
            (AttributeValue::Text(text), _) => Raw::Word(text),
            (AttributeValue::Type(ty), _) => Raw::Type(self.element(*ty)),
            (AttributeValue::Tensor(tensor), _) => Raw::Tensor(self.tensor(tensor)?),
            (AttributeValue::Graph { inputs, outputs }, _) => {
                Raw::Graph { inputs: self.tensors(inputs)?, outputs: self.tensors(outputs)? }
            }
        })
    }

    /// Reports what a file's reader would have refused.
    #[inline]
    pub fn report_mistakes(&self, operator: &Operator, builder: &mut AnswerBuilder<'_>) {
        if let Some(name) = self.unknown_attribute {
            let message = lazy(|f| {
                write!(
                    f,
                    "there is no attribute `{}`; {} has ",
                    name.escape_debug(),
                    operator.name
                )?;
                write_joined(f, operator.attributes.iter().map(|known| known.name), ", ")?;
                f.write_str(if operator.attributes.is_empty() { "none" } else { "" })
            });
            builder.refuse(Kind::Attribute, Check::Attribute, &message);
        }
        if let Some(name) = self.repeated_attribute {
            builder.refuse(
                Kind::Attribute,
                Check::Attribute,
                &format_args!("{name} is given twice"),
            );
        }
        if let Some((tensor, data)) = self.bad_data {
            let (shown, count) = (Tensor { data: None, ..*tensor }, counted(data.len(), "value"));
            let message = lazy(|f| match tensor.misfit(data) {
                Some(value) => write!(
                    f,
                    "a constant {shown} holds {value}, which is no {} value",
                    shown.element
                ),
                None => {
                    write!(f, "a constant {shown} has {count}; give one, or one for each element")
                }
            });
            builder.refuse(Kind::Attribute, Check::Rule("constant-data"), &message);
        }
    }
}
