//! An operation as it was written, and what its form makes of each argument of today.

use tosa_tables::rules::Num;
use tosa_tables::tables::{Argument, ArgumentType, OlderForm, OlderSource, OlderValue, Presence};
use tosa_tables::text::counted;
use tosa_tables::validate::Element;

use super::{Old, OldParts};
use crate::graph::{Attribute, Builder, Graph, Node, Scalar, Sign, Type, TypeRef, ValueId};
use crate::limits;

pub struct OldOperation<'p, 'a> {
    pub form: &'static OlderForm,
    pub node: Node,
    parts: &'p OldParts<'a>,
}

/// What a source gives, before it has the form of its argument.
pub enum Given<'a> {
    Old(Old<'a>),
    Operand(ValueId),
    /// Only a type.
    Nothing,
}

impl<'p, 'a> OldOperation<'p, 'a> {
    pub(super) fn of(
        builder: &Builder<'a>,
        form: &'static OlderForm,
        parts: &'p OldParts<'a>,
    ) -> Self {
        Self { form, node: *builder.operation(), parts }
    }

    /// What shows that the operation is old, if anything does.
    pub fn sign(&self, graph: &Graph<'a>) -> Option<String> {
        let (operator, count) = (self.node.operator, self.node.operands.len());
        let inputs = operator.inputs.iter().enumerate();
        let lacking =
            inputs.filter(|(at, it)| self.kept_operand(graph, *at).is_none() && !it.is_optional);
        let attributes = operator.attributes.iter().zip(graph.attributes_of(&self.node));
        let absent = attributes.filter(|(attribute, value)| {
            attribute.presence == Presence::Required && matches!(value, Attribute::Absent)
        });
        let mut needed = lacking.map(|(_, it)| it.name).chain(absent.map(|(it, _)| it.name));
        if self.parts.renamed.is_some() {
            return Some("today there is no operator of this name".to_owned());
        }
        // Only what the form can supply tells of its age. Anything else is a plain mistake.
        let wanted = needed.find(|name| self.source(graph, name).is_some())?;
        let (source, given) = self.source(graph, wanted)?;
        let old_counts = self.form.operands.iter().filter(|(_, is_optional)| !is_optional).count()
            ..=self.form.operands.len();
        match (self.parts.names.first(), given) {
            (Some(name), _) => Some(format!("it has the attribute {name}")),
            (_, Given::Operand(_)) => Some(format!("{} is a tensor", source.from?)),
            (_, Given::Old(Old::Attribute(Attribute::Type(ty)))) if graph[ty].dims.is_some() => {
                Some(format!("{} is a tensor type", source.from?))
            }
            _ if count > 0 && count != operator.inputs.len() && old_counts.contains(&count) => {
                Some(format!("it has {}", counted(count, "operand")))
            }
            _ => None,
        }
    }

    /// The operand that is still the input at `position`. One that has become a shape is not.
    pub fn kept_operand(&self, graph: &Graph<'_>, position: usize) -> Option<ValueId> {
        let operand = *graph.linked(self.node.operands).get(position)?;
        let Some(input) = self.node.operator.inputs.get(position) else {
            return self.form.operands.get(position).is_none().then_some(operand);
        };
        let was_tensor = input.ty == ArgumentType::Shape && position < self.form.operands.len();
        (!was_tensor || graph.view(operand).is_shape()).then_some(operand)
    }

    /// The first source of `argument` that applies.
    pub fn source(
        &self,
        graph: &Graph<'a>,
        argument: &str,
    ) -> Option<(&'static OlderSource, Given<'a>)> {
        let mut sources = self.form.sources.iter().filter(|source| {
            source.argument == argument
                && source.conditions.iter().all(|(name, is)| self.holds(graph, name, is))
        });
        sources.find_map(|source| {
            let given = match (source.from.and_then(|name| self.given(graph, name)), source.value) {
                (Some(given), _) => given,
                (None, Some(value)) => Given::Old(match value {
                    OlderValue::Bool(flag) => Old::Attribute(Attribute::Bool(flag)),
                    OlderValue::Text(word) => Old::Attribute(Attribute::Word(word)),
                    OlderValue::Int(number) => Old::Integers(vec![number]),
                    OlderValue::List(items) => Old::Integers(items.to_vec()),
                }),
                (None, None) => source.from.is_none().then_some(Given::Nothing)?,
            };
            Some((source, given))
        })
    }

    /// The old attribute, the attribute of today, or the old operand that has this name.
    pub fn given(&self, graph: &Graph<'a>, name: &str) -> Option<Given<'a>> {
        let old = self.parts.attributes.iter().find(|(known, _)| *known == name);
        let own = || {
            let value = graph.attributes_of(&self.node)
                [self.node.operator.attribute_index(name.as_bytes())?];
            (!matches!(value, Attribute::Absent)).then_some(Old::Attribute(value))
        };
        let operand = || {
            let position = self.form.operands.iter().position(|(known, _)| *known == name)?;
            graph.linked(self.node.operands).get(position).copied().map(Given::Operand)
        };
        old.map(|(_, value)| value.clone()).or_else(own).map(Given::Old).or_else(operand)
    }

    /// The operand or the result that stands for an argument of today.
    pub fn tensor(&self, graph: &Graph<'_>, argument: &str) -> Option<ValueId> {
        let (operator, node) = (self.node.operator, &self.node);
        let among = |arguments: &[Argument], values| {
            let position = arguments.iter().position(|it| it.name == argument)?;
            graph.linked(values).get(position).copied()
        };
        among(operator.inputs, node.operands).or_else(|| among(operator.outputs, node.results))
    }

    /// The element type that `name` stands for, as an unranked type.
    pub fn element(&self, graph: &Graph<'a>, name: &str) -> Option<Type<'a>> {
        Some(match self.tensor(graph, name) {
            Some(value) => Type { dims: None, scales: None, ..*graph.type_of(value) },
            None => Type::new(Element::Known(graph.tables.parse_type(name).ok()?), None),
        })
    }

    fn holds(&self, graph: &Graph<'a>, name: &str, is: &str) -> bool {
        if let Some(Given::Old(Old::Attribute(Attribute::Bool(flag)))) = self.given(graph, name) {
            return is == if flag { "true" } else { "false" };
        }
        self.tensor(graph, name).map(|value| graph.type_of(value)).is_some_and(|ty| match is {
            "unsigned" => ty.sign == Sign::Unsigned,
            "float" => matches!(Scalar::of(graph.tables, ty).decode(0), Num::Float(_)),
            _ => ty.element.name(graph.tables) == is,
        })
    }

    /// The shape that `argument` has today, if it has gained axes. A size that it does not tell
    /// itself comes from another argument that has that size.
    pub fn new_shape(&self, graph: &Graph<'_>, argument: &str) -> Option<Box<[Num]>> {
        let old_sizes = |(argument, sizes): &'static (&str, &'static [Option<&str>])| {
            let dims = graph.type_of(self.tensor(graph, argument)?).dims.as_deref()?;
            let names = sizes.iter().flatten();
            (names.clone().count() == dims.len()).then(|| names.zip(dims))
        };
        let own = self.form.shapes.iter().find(|(name, _)| *name == argument)?;
        let is_ranked = graph.type_of(self.tensor(graph, argument)?).dims.is_some();
        let size = |name: &str| {
            let mut known =
                [own].into_iter().chain(self.form.shapes).filter_map(old_sizes).flatten();
            known.find(|(it, size)| **it == name && **size != Num::Unknown).map(|(_, size)| *size)
        };
        let sizes = own.1.iter().map(|name| name.map_or(Some(Num::Int(1)), size));
        (!is_ranked || old_sizes(own).is_some())
            .then(|| sizes.map(|size| size.unwrap_or(Num::Unknown)).collect())
    }
}

impl Given<'_> {
    /// What it lists; for a type, its sizes. `None` if it is anything else, or its data is not at hand.
    pub fn integers(&self, graph: &Graph<'_>) -> Option<Vec<i64>> {
        let of_numbers =
            |numbers: &[Num]| numbers.iter().map(|it| it.int().unwrap_or(-1)).collect();
        match *self {
            Self::Old(Old::Integers(ref items)) => Some(items.clone()),
            Self::Old(Old::Attribute(Attribute::Integers(run))) => {
                graph.integers(run).iter().map(|it| it.int()).collect()
            }
            Self::Old(Old::Attribute(Attribute::Number(number, _))) => Some(vec![number.int()?]),
            Self::Old(Old::Attribute(Attribute::Type(ty))) if ty != TypeRef::UNSTATED => {
                graph[ty].dims.as_deref().map(of_numbers)
            }
            Self::Operand(value) => {
                let contents = graph.contents(graph[value])?;
                let words = contents.words().take(limits::LIST_LENGTH + 1);
                words.map(|word| contents.scalar.decode(word).int()).collect()
            }
            _ => None,
        }
    }
}
