//! Checks attributes, and that an operator has those that its effect relies on.

use super::SpecChecker;
use super::names::find;
use crate::model::{
    Argument, ArgumentType, Arity, Attribute, AttributeKind, Effect, EnumId, Operator, Presence,
    Shape, TypeClass, VersionId,
};
use crate::syntax::{self, Item, OperatorFile, Spanned, Text};

impl SpecChecker {
    pub(super) fn attribute(
        &mut self,
        operator: &Operator,
        name: &Text,
        written: &syntax::Argument,
    ) -> Option<Attribute> {
        let shapes = self.shapes(written);
        let kind = self.attribute_kind(operator, written, &shapes)?;
        let own_keys: &[&str] = match kind {
            AttributeKind::Bool | AttributeKind::Number(_) | AttributeKind::Enum(_) => &["default"],
            AttributeKind::Tensor(..) => &["shape", "rank", "holds"],
            AttributeKind::Type(..) => &["binds"],
            AttributeKind::Graph { .. } => &["takes", "gives", "repeats"],
            AttributeKind::Text => &[],
        };
        let what = format!("an attribute of type `{}`", written.ty);
        self.refuse_other_keys(
            written,
            &what,
            &[own_keys, &["optional", "since", "alias"]].concat(),
        );

        let presence = self.presence(kind, written);
        let since = self.version_or(written.since.as_ref(), VersionId(0));
        if since > operator.since && presence == Presence::Required {
            self.diagnostics.error(
                name.span(),
                format!("`{name}` is newer than its operator, so it needs a `default`"),
            );
        }
        Some(Attribute {
            name: name.to_string(),
            alias: written.alias.as_ref().map(Text::to_string),
            kind,
            presence,
            since,
            shape: shapes.into_iter().next(),
            holds: written.holds.iter().map(Text::to_string).collect(),
        })
    }

    fn attribute_kind(
        &mut self,
        operator: &Operator,
        written: &syntax::Argument,
        shapes: &[Shape],
    ) -> Option<AttributeKind> {
        let name = written.ty.get_ref();
        if let Some(id) =
            self.model.enums.iter().position(|declared| declared.name == *name).map(EnumId)
        {
            return match &written.binds {
                Some(variable) => self.type_attribute(operator, id, variable),
                None => Some(AttributeKind::Enum(id)),
            };
        }
        match name.as_str() {
            "string" => return Some(AttributeKind::Text),
            "graph" => return self.graph(operator, written),
            _ => {}
        }
        let enums = self.model.enums.iter().map(|declared| declared.name.clone());
        let others: Vec<String> = enums.chain(["string".into(), "graph".into()]).collect();
        Some(match self.argument_type(operator, &written.ty, &others)? {
            ty if ty == ArgumentType::Shape || !shapes.is_empty() || written.rank.is_some() => {
                AttributeKind::Tensor(ty, self.rank(written, ty, shapes))
            }
            ArgumentType::Fixed(id) if self.model[id].class == TypeClass::Bool => {
                AttributeKind::Bool
            }
            ty => AttributeKind::Number(ty),
        })
    }

    fn type_attribute(
        &mut self,
        operator: &Operator,
        id: EnumId,
        variable: &Text,
    ) -> Option<AttributeKind> {
        if let Some(value) = self.model[id].values.iter().find(|value| value.ty.is_none()) {
            let message =
                format!("`binds` needs an enum of types, but `{}` has no `type`", value.name);
            self.diagnostics.error(variable.span(), message);
        }
        Some(AttributeKind::Type(id, self.variable(operator, variable)?))
    }

    fn graph(&mut self, operator: &Operator, written: &syntax::Argument) -> Option<AttributeKind> {
        let Some(takes) = &written.takes else {
            self.diagnostics
                .error(written.ty.span(), "a graph needs `takes`, the input list that it receives");
            return None;
        };
        let mut list = |what: &str, name: &Text, arguments: &[Argument]| {
            let lists = arguments
                .iter()
                .filter(|argument| argument.arity == Arity::List)
                .map(|argument| &argument.name);
            find(&mut self.diagnostics, what, name, lists)?;
            arguments.iter().position(|argument| argument.name == *name.get_ref())
        };
        let takes = list("input list", takes, &operator.inputs)?;
        let gives =
            written.gives.as_ref().and_then(|gives| list("output list", gives, &operator.outputs));
        Some(AttributeKind::Graph { takes, gives, repeats: written.repeats })
    }

    pub(super) fn presence(&mut self, kind: AttributeKind, written: &syntax::Argument) -> Presence {
        match &written.default {
            Some(default) => self.default(kind, default),
            None if written.optional => Presence::Optional,
            None => Presence::Required,
        }
    }

    fn default(&mut self, kind: AttributeKind, default: &Spanned<Item>) -> Presence {
        match (kind, default.get_ref()) {
            (AttributeKind::Bool, Item::Bool(value)) => Presence::DefaultBool(*value),
            (AttributeKind::Number(ty), Item::Int(value)) => {
                if let ArgumentType::Fixed(id) = ty
                    && self.model[id].class == TypeClass::Integer
                    && !matches!(value >> (self.model[id].bits.clamp(1, 64) - 1), -1 | 0)
                {
                    let message = format!("{value} is no {} value", self.model[id].name);
                    self.diagnostics.error(default.span(), message);
                }
                Presence::DefaultInt(*value)
            }
            (AttributeKind::Enum(id), Item::Text(name)) => {
                let values = self.model[id].values.iter().map(|value| &value.name);
                find(
                    &mut self.diagnostics,
                    "value",
                    &Spanned::new(default.span(), name.clone()),
                    values,
                );
                Presence::DefaultName(name.clone())
            }
            _ => {
                self.diagnostics
                    .error(default.span(), "this default is not of the argument's type");
                Presence::Optional
            }
        }
    }

    pub(super) fn effect(&mut self, operator: &Operator, file: &OperatorFile) {
        use AttributeKind::{Tensor, Text, Type};
        let Some(effect) = &file.effect else { return };
        let kinds: Vec<AttributeKind> =
            operator.attributes.iter().map(|attribute| attribute.kind).collect();
        let (fits, needs) = match effect.get_ref() {
            Effect::DeclaresVariable => (
                matches!(
                    kinds[..],
                    [Text, Tensor(ArgumentType::Shape, _), Type(..), Tensor(..), ..]
                ),
                "a name, a shape, a type and an initial value as its first attributes",
            ),
            Effect::ReadsVariable => (
                matches!(kinds[..], [Text, ..]) && operator.outputs.len() == 1,
                "a name as its first attribute, and one output",
            ),
            Effect::WritesVariable => (
                matches!(kinds[..], [Text, ..]) && operator.inputs.len() == 1,
                "a name as its first attribute, and one input",
            ),
        };
        if !fits {
            self.diagnostics
                .error(effect.span(), format!("an operator with this effect needs {needs}"));
        }
    }
}
