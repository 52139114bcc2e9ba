//! The fields of inputs, attributes and outputs.

use serde_json::{Value, json};

use super::{Json, array};
use crate::model::*;

impl Json<'_> {
    pub(super) fn argument(self, operator: &Operator, argument: &Argument) -> Value {
        let (constant, unless, value) = match &argument.constness {
            Constness::Free => (false, None, None),
            Constness::Required => (true, None, None),
            Constness::RequiredUnless(id) => (true, Some(self.feature(*id)), None),
            Constness::Attribute(index) => (true, None, Some(&*operator.attributes[*index].name)),
            Constness::Folded(expression) => (true, None, Some(expression.as_str())),
        };
        json!({
            "name": argument.name,
            "type": self.argument_type(operator, argument.ty),
            "rank": rank(argument.rank),
            "shapes": array(&argument.shapes, shape),
            "holds": argument.holds,
            "list": argument.arity != Arity::One,
            "scale": match argument.arity {
                Arity::WithScale(index) => Some(&operator.variables[index].name),
                Arity::One | Arity::List => None,
            },
            "constant": constant,
            "constant_unless": unless,
            "value": value,
            "since": self.version(argument.since.max(operator.since)),
            "required": argument.presence == Presence::Required,
            "default": default(&argument.presence),
            "help": argument.help,
        })
    }

    fn argument_type(self, operator: &Operator, ty: ArgumentType) -> Value {
        match ty {
            ArgumentType::Variable(index) => {
                json!({ "kind": "variable", "name": operator.variables[index].name })
            }
            ArgumentType::Fixed(id) => json!({ "kind": "fixed", "name": self.ty(id) }),
            ArgumentType::Shape => json!({ "kind": "shape" }),
            ArgumentType::Any => json!({ "kind": "any" }),
        }
    }

    pub(super) fn attribute(self, operator: &Operator, attribute: &Attribute) -> Value {
        let mut fields = self.attribute_kind(operator, attribute);
        fields["name"] = json!(attribute.name);
        fields["alias"] = json!(attribute.alias);
        fields["since"] = json!(self.version(attribute.since.max(operator.since)));
        fields["required"] = json!(attribute.presence == Presence::Required);
        fields["default"] = default(&attribute.presence);
        fields
    }

    fn attribute_kind(self, operator: &Operator, attribute: &Attribute) -> Value {
        match attribute.kind {
            AttributeKind::Bool => json!({ "kind": "bool" }),
            AttributeKind::Text => json!({ "kind": "string" }),
            AttributeKind::Number(ty) => {
                json!({ "kind": "number", "type": self.argument_type(operator, ty) })
            }
            AttributeKind::Tensor(ty, range) => json!({
                "kind": "tensor",
                "type": self.argument_type(operator, ty),
                "rank": rank(range),
                "shapes": array(&attribute.shape, shape),
                "holds": attribute.holds,
            }),
            AttributeKind::Enum(id) => json!({ "kind": "enum", "enum": self.0[id].name }),
            AttributeKind::Type(id, index) => json!({
                "kind": "type",
                "enum": self.0[id].name,
                "binds": operator.variables[index].name,
            }),
            AttributeKind::Graph { takes, gives, repeats } => json!({
                "kind": "graph",
                "takes": operator.inputs[takes].name,
                "gives": gives.map(|index| &operator.outputs[index].name),
                "repeats": repeats,
            }),
        }
    }
}

fn default(presence: &Presence) -> Value {
    match presence {
        Presence::Required | Presence::Optional => Value::Null,
        Presence::DefaultBool(value) => json!(value),
        Presence::DefaultInt(value) => json!(value),
        Presence::DefaultName(name) => json!(name),
    }
}

fn rank(rank: Rank) -> Value {
    let (min, max, below_max_rank) = match rank {
        Rank::Exactly(rank) => (rank, Some(rank), None),
        Rank::Between(min, max) => (min, Some(max), None),
        Rank::UpToLevel { min, below_max } => (min, None, Some(below_max)),
        Rank::Any => (0, None, None),
    };
    json!({ "min": min, "max": max, "below_max_rank": below_max_rank })
}

fn shape(shape: &Shape) -> Value {
    match shape {
        Shape::Dimensions(dimensions) => json!(dimensions),
        Shape::Whole(expression) => json!(expression),
    }
}
