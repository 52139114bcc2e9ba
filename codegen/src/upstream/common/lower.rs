//! Lowers the checked model to the common form.

use super::{
    ABSENT, Argument, Category, CommonSpec, Constant, Dimension, EnumValue, Extension, Limit,
    Names, Operator, Requirement, Row, Shape, Version,
};
use crate::language::Expression;
use crate::model::{
    self, ArgumentType, Arity, AttributeKind, Constness, Corrected, Features, Model, Presence,
    TypeId, VersionId,
};

impl CommonSpec {
    pub fn of(model: &Model) -> Self {
        let versions = model.versions.iter().enumerate();
        let (profiles, extensions): (Vec<_>, Vec<_>) = model
            .features
            .iter()
            .filter(|one| !one.is_withdrawn)
            .partition(|feature| feature.is_profile);
        let extension = |feature: &model::Feature| Extension {
            profiles: model.feature_names(&feature.owners),
            experimental: feature.experimental,
        };
        let limits = |level: &model::Level| {
            model.limits.iter().cloned().zip(level.limits.iter().copied()).collect()
        };
        let value = |value: &model::EnumValue| {
            let needs = model.feature_names(&value.needs).pop_first();
            (
                value.name.clone(),
                EnumValue { number: value.number, needs, is_corrected: value.correction.is_some() },
            )
        };
        let values = |declared: &model::Enum| declared.values.iter().map(value).collect();
        let operator = |operator| Lowering { model, operator }.operator();
        Self {
            versions: versions.map(|(id, one)| (model.number(VersionId(id)), one.draft)).collect(),
            profiles: profiles.iter().map(|profile| profile.name.clone()).collect(),
            extensions: extensions.iter().map(|one| (one.name.clone(), extension(one))).collect(),
            levels: model.levels.iter().map(|one| (one.name.clone(), limits(one))).collect(),
            enums: model.enums.iter().map(|one| (one.name.clone(), values(one))).collect(),
            operators: model.operators.iter().map(|op| (op.name.clone(), operator(op))).collect(),
        }
    }

    /// Only what an XML would have too: a withdrawn operator is left out.
    pub fn in_force(model: &Model) -> Self {
        let mut spec = Self::of(model);
        for operator in model.operators.iter().filter(|operator| operator.withdrawn.is_some()) {
            spec.operators.remove(&operator.name);
        }
        spec
    }
}

impl Model {
    /// A version whose numbers are too large to hold counts as the newest possible.
    pub fn number(&self, id: VersionId) -> Version {
        Version::parse(&self[id].name).unwrap_or(Version { major: u32::MAX, minor: u32::MAX })
    }

    pub(crate) fn feature_names(&self, features: &Features) -> Names {
        features.iter().map(|id| self[*id].name.clone()).collect()
    }
}

impl Row {
    pub fn of(model: &Model, operator: &model::Operator, row: &model::Row) -> Self {
        let name = |ty: &Option<TypeId>| ty.map_or(ABSENT, |id| &model[id].name).to_owned();
        let cells = row.types.iter().map(name).chain(row.sizes.iter().map(i64::to_string));
        let ways = row.any_of.iter().map(|way| model.feature_names(way));
        Self {
            tuple: variables(operator).zip(cells).collect(),
            since: model.number(row.since),
            requirement: Requirement(ways.collect()),
        }
    }
}

fn variables(operator: &model::Operator) -> impl Iterator<Item = String> {
    operator.columns().iter().map(|column| &column.name).chain(&operator.sizes).cloned()
}

struct Lowering<'a> {
    model: &'a Model,
    operator: &'a model::Operator,
}

impl Lowering<'_> {
    fn operator(&self) -> Operator {
        let Self { model, operator } = *self;
        let inputs = operator.inputs.iter().map(|input| self.operand(input, Category::Input));
        let attributes = operator.attributes.iter().map(|attribute| self.attribute(attribute));
        let outputs = operator.outputs.iter().map(|output| self.operand(output, Category::Output));
        let free = &operator.variables[operator.columns().len()..];
        let limits = operator.limits.iter().flat_map(|limit| {
            limit.of.iter().map(|of| Limit { of: of.clone(), max: model[limit.max].clone() })
        });
        Operator {
            group: operator.group.clone(),
            arguments: inputs.chain(attributes).chain(outputs).collect(),
            variables: variables(operator).collect(),
            free: free.iter().map(|variable| variable.name.clone()).collect(),
            rows: operator.rows.iter().map(|row| Row::of(model, operator, row)).collect(),
            limits: limits.collect(),
        }
    }

    fn operand(&self, operand: &model::Argument, category: Category) -> Argument {
        let is_positional = operand.arity != Arity::One && !operand.shapes.is_empty();
        Argument {
            name: operand.name.clone(),
            category,
            ty: self.type_name(operand.ty),
            list: operand.arity != Arity::One,
            scale: match operand.arity {
                Arity::WithScale(index) => Some(self.type_name(ArgumentType::Variable(index))),
                Arity::One | Arity::List => None,
            },
            rank: Some(operand.rank),
            shape: if is_positional { Shape::Opaque } else { self.shape(operand.shapes.first()) },
            holds: operand.holds.clone(),
            constant: match operand.constness {
                Constness::Free => Some(Constant::No),
                Constness::Required | Constness::Attribute(_) => Some(Constant::Yes),
                Constness::RequiredUnless(id) => {
                    Some(Constant::Unless(self.model[id].name.clone()))
                }
                Constness::Folded(_) => None,
            },
            optional: Some(operand.presence != Presence::Required),
            since: Some(self.model.number(operand.since)),
            corrected: self.corrected(&operand.name),
        }
    }

    fn attribute(&self, attribute: &model::Attribute) -> Argument {
        let (ty, rank) = match attribute.kind {
            AttributeKind::Bool => ("bool".to_owned(), None),
            AttributeKind::Text => ("string".to_owned(), None),
            AttributeKind::Graph { .. } => ("graph".to_owned(), None),
            AttributeKind::Number(ty) => (self.type_name(ty), None),
            AttributeKind::Tensor(ty, rank) => (self.type_name(ty), Some(rank)),
            AttributeKind::Enum(id) | AttributeKind::Type(id, _) => {
                (self.model[id].name.clone(), None)
            }
        };
        Argument {
            name: attribute.name.clone(),
            category: Category::Attribute,
            ty,
            list: false,
            scale: None,
            rank,
            shape: self.shape(attribute.shape.as_ref()),
            holds: attribute.holds.clone(),
            constant: Some(Constant::No),
            optional: match attribute.presence {
                Presence::Required => Some(false),
                Presence::Optional => Some(true),
                _ => None,
            },
            since: Some(self.model.number(attribute.since)),
            corrected: self.corrected(&attribute.name),
        }
    }

    fn type_name(&self, ty: ArgumentType) -> String {
        match ty {
            ArgumentType::Variable(index) => self.operator.variables[index].name.clone(),
            ArgumentType::Fixed(id) => self.model[id].name.clone(),
            ArgumentType::Shape => "shape".to_owned(),
            ArgumentType::Any => "any".to_owned(),
        }
    }

    fn shape(&self, shape: Option<&model::Shape>) -> Shape {
        let dimension = |text: &Expression| {
            let equation =
                self.operator.equations.iter().find(|(name, _)| Some(&**name) == text.as_name());
            let synonym = equation.map(|(_, formula)| formula.clone());
            Dimension { text: text.clone(), synonym }
        };
        match shape {
            None => Shape::Free,
            Some(model::Shape::Whole(_)) => Shape::Opaque,
            Some(model::Shape::Dimensions(all)) => {
                Shape::Dimensions(all.iter().map(dimension).collect())
            }
        }
    }

    fn corrected(&self, argument: &str) -> Vec<Corrected> {
        let corrections = self.operator.corrections.iter();
        corrections.filter(|one| one.argument == argument).map(|one| one.of).collect()
    }
}
