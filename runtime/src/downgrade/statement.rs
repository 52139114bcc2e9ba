//! Prints a new operation in one of MLIR's spellings.

use tosa_tables::tables::{
    ArgumentType, AttributeKind, Constness, StepAttribute, Tables, TypeClass,
};
use tosa_tables::validate::Element;

use super::expand::Added;
use crate::graph::{Attribute, Graph, Type, ValueId};
use crate::read::mlir::Spelling;
use crate::read::mlir::spans::Form;

/// An attribute as it will stand in the text.
pub struct Written {
    pub name: Vec<u8>,
    pub form: Form,
    /// The name and the value.
    pub text: Vec<u8>,
}

/// The text of the values that an operation mentions.
pub trait Values {
    fn name(&self, value: ValueId) -> &[u8];

    fn ty(&self, value: ValueId) -> Vec<u8>;
}

pub struct Printer<'p, V> {
    pub graph: &'p Graph<'p>,
    pub values: &'p V,
    pub added: &'p Added,
}

impl<V: Values> Printer<'_, V> {
    /// From the operator's name to the result's type. `kept` are attributes from the old text.
    pub fn print(&self, spelling: Spelling, mut kept: Vec<Written>) -> Vec<u8> {
        let (node, spelling) = (&self.added.node, self.usable(spelling));
        let form = if spelling == Spelling::Clauses { Form::Clause } else { Form::Dictionary };
        kept.extend(self.added.step.attributes.iter().map(|set| self.attribute(*set, form)));

        let (name, operands) = (node.operator.name, self.graph.linked(node.operands));
        let names = commas(operands.iter().map(|value| self.values.name(*value).to_vec()));
        let head = match spelling {
            Spelling::Generic => [format!("\"tosa.{name}\"(").as_bytes(), &names, b")"].concat(),
            _ => [format!("tosa.{name}").as_bytes(), &enclosed(" ", names, "")].concat(),
        };
        let types = commas(operands.iter().map(|value| self.values.ty(*value)));
        let (attributes, result) = (self.attributes(spelling, kept), self.values.ty(self.result()));
        [&head[..], &attributes, b" : (", &types, b") -> ", &result].concat()
    }

    fn result(&self) -> ValueId {
        self.graph.linked(self.added.node.results)[0]
    }

    /// The generic form stands in where the wanted spelling may have no form for the operation.
    fn usable(&self, spelling: Spelling) -> Spelling {
        let Added { node, step, .. } = self.added;
        let is_constant_tensor =
            matches!(node.operator.outputs[0].constness, Constness::Attribute(_));
        match spelling {
            Spelling::Dictionary if is_constant_tensor => Spelling::Generic,
            Spelling::Either if !step.attributes.is_empty() => Spelling::Generic,
            spelling => spelling,
        }
    }

    fn attribute(&self, (slot, value): (usize, StepAttribute), form: Form) -> Written {
        let attribute = &self.added.node.operator.attributes[slot];
        let value = match value {
            StepAttribute::List(_, bits) => self.list(slot, bits, form).into_bytes(),
            StepAttribute::Fill(fill) => {
                let fill = literal(self.graph.tables, self.graph.type_of(self.result()), fill);
                [format!("dense<{fill}> : ").into_bytes(), self.values.ty(self.result())].concat()
            }
        };
        let name = attribute.name.as_bytes();
        let text = match form {
            Form::Clause => [name, b"(", &value, b")"].concat(),
            Form::Dictionary => [name, b" = ", &value].concat(),
        };
        Written { name: name.to_vec(), form, text }
    }

    fn list(&self, slot: usize, bits: u8, form: Form) -> String {
        let node = &self.added.node;
        let numbers = match self.graph.attributes_of(node)[slot] {
            Attribute::Integers(run) => self.graph.integers(run),
            _ => &[],
        };
        let items = Vec::from_iter(numbers.iter().map(ToString::to_string)).join(", ");
        let kind = &node.operator.attributes[slot].kind;
        match (matches!(kind, AttributeKind::Tensor(ArgumentType::Shape, _)), form, numbers.len()) {
            (true, _, 0) => "dense<> : tensor<0xindex>".to_owned(),
            (true, _, length) => format!("dense<[{items}]> : tensor<{length}xindex>"),
            (false, Form::Clause, _) => format!("[{items}]"),
            (false, Form::Dictionary, 0) => format!("array<i{bits}>"),
            (false, Form::Dictionary, _) => format!("array<i{bits}: {items}>"),
        }
    }

    /// As MLIR has them: clauses in the operator's order, and dictionaries sorted by name.
    fn attributes(&self, spelling: Spelling, all: Vec<Written>) -> Vec<u8> {
        let slot = |one: &Written| self.added.node.operator.attribute_index(&one.name);
        let (mut clauses, mut entries): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|one| one.form == Form::Clause);
        clauses.sort_by_key(slot);
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        let (properties, others): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .partition(|one| spelling == Spelling::Generic && slot(one).is_some());

        let texts = |all: Vec<Written>| all.into_iter().map(|one| one.text);
        let clauses = texts(clauses).flat_map(|clause| enclosed(" ", clause, ""));
        clauses
            .chain(enclosed(" <{", commas(texts(properties)), "}>"))
            .chain(enclosed(" {", commas(texts(others)), "}"))
            .collect()
    }
}

fn commas(items: impl Iterator<Item = Vec<u8>>) -> Vec<u8> {
    Vec::from_iter(items).join(&b", "[..])
}

/// Nothing, if `inside` is empty.
fn enclosed(open: &str, inside: Vec<u8>, close: &str) -> Vec<u8> {
    if inside.is_empty() { inside } else { [open.as_bytes(), &inside, close.as_bytes()].concat() }
}

/// `value` as MLIR writes an element of `ty`.
fn literal(tables: &Tables, ty: &Type<'_>, value: i64) -> String {
    let Element::Known(id) = ty.element else { return value.to_string() };
    match tables[id].class {
        TypeClass::Bool => (value != 0).to_string(),
        TypeClass::Float { .. } => format!("{value}.0"),
        _ => value.to_string(),
    }
}
