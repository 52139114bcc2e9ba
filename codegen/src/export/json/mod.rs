//! The whole checked model, by names. `docs/exports.md` describes the fields.
//!
//! Nothing here is derived, so that no renaming in Rust can change the output.

mod arguments;

use serde_json::{Map, Value, json};

use crate::model::*;

/// Fields and kinds may be added; any other change needs a new number.
const FORMAT: u32 = 1;

pub fn render(model: &Model) -> String {
    super::json_text(Json(model).specification())
}

#[derive(Clone, Copy)]
struct Json<'a>(&'a Model);

fn array<T>(items: impl IntoIterator<Item = T>, convert: impl FnMut(T) -> Value) -> Value {
    items.into_iter().map(convert).collect()
}

fn object<'k, V: Into<Value>>(entries: impl Iterator<Item = (&'k String, V)>) -> Value {
    Map::from_iter(entries.map(|(key, value)| (key.clone(), value.into()))).into()
}

impl<'a> Json<'a> {
    fn specification(self) -> Value {
        let Self(model) = self;
        let (profiles, extensions): (Vec<&Feature>, Vec<&Feature>) =
            model.features.iter().partition(|feature| feature.is_profile);
        json!({
            "format": FORMAT,
            "versions": array(&model.versions, |version| json!({
                "name": version.name,
                "draft": version.draft,
                "dynamic_shapes": version.dynamic_shapes,
            })),
            "profiles": array(profiles, |profile| json!({
                "name": profile.name,
                "summary": profile.summary,
                "formerly": profile.formerly,
                "available": !profile.owners.is_empty(),
            })),
            "extensions": array(extensions, |extension| self.extension(extension)),
            "aliases": object(model.aliases.iter().map(|(name, all)| (name, self.features(all)))),
            "levels": array(&model.levels, |level| json!({
                "name": level.name,
                "summary": level.summary,
                "limits": object(model.limits.iter().zip(level.limits.iter().copied())),
            })),
            "devices": array(&model.devices, |device| json!({
                "name": device.name,
                "summary": device.summary,
                "aliases": device.aliases,
                "configurations": Vec::from_iter(device.configurations.iter().map(|one| &one.name)),
                "like": device.like.map(|id| &model[id].name),
                "version": self.version(device.version),
                "features": self.features(&device.features),
                "level": model.levels[device.level].name,
                "returns_inputs": device.returns_inputs,
                "limits": device.limits,
            })),
            "types": array(&model.types, |ty| self.element_type(ty)),
            "enums": array(&model.enums, |declared| self.declared_enum(declared)),
            "operators": array(&model.operators, |operator| self.operator(operator)),
        })
    }

    fn version(self, id: VersionId) -> &'a str {
        &self.0[id].name
    }

    fn feature(self, id: FeatureId) -> &'a str {
        &self.0[id].name
    }

    fn ty(self, id: TypeId) -> &'a str {
        &self.0[id].name
    }

    fn features(self, features: &Features) -> Value {
        features.iter().map(|id| self.feature(*id)).collect()
    }

    fn extension(self, extension: &Feature) -> Value {
        json!({
            "name": extension.name,
            "summary": extension.summary,
            "formerly": extension.formerly,
            "since": self.version(extension.since),
            "profiles": self.features(&extension.owners),
            "experimental": extension.experimental,
        })
    }

    fn element_type(self, ty: &Type) -> Value {
        let is_float = ty.class == TypeClass::Float;
        json!({
            "name": ty.name,
            "class": ty.class.word(),
            "bits": ty.bits,
            "exponent_bits": is_float.then_some(ty.exponent_bits),
            "infinity": is_float.then_some(ty.infinity),
            "block": (ty.class == TypeClass::BlockScaled).then_some(ty.block),
            "element": ty.element.map(|id| self.ty(id)),
            "implies": self.features(&ty.implies),
            "mlir": ty.mlir,
            "formerly": ty.formerly,
            "help": ty.help,
        })
    }

    fn declared_enum(self, declared: &Enum) -> Value {
        json!({
            "name": declared.name,
            "summary": declared.summary,
            "values": array(&declared.values, |value| json!({
                "name": value.name,
                "number": value.number,
                "needs": self.features(&value.needs),
                "type": value.ty.map(|id| self.ty(id)),
            })),
        })
    }

    fn operator(self, operator: &Operator) -> Value {
        let rows = |rows: &[Row]| array(rows, |row| self.row(operator, row));
        json!({
            "name": operator.name,
            "group": operator.group,
            "summary": operator.summary,
            "formerly": operator.formerly,
            "withdrawn": operator.withdrawn.as_ref().map(|withdrawal| json!({
                "reason": withdrawal.reason,
                "instead": withdrawal.instead,
            })),
            "since": self.version(operator.since),
            "effect": operator.effect.map(|effect| match effect {
                Effect::DeclaresVariable => "declares_variable",
                Effect::ReadsVariable => "reads_variable",
                Effect::WritesVariable => "writes_variable",
            }),
            "inputs": array(&operator.inputs, |input| self.argument(operator, input)),
            "attributes": array(&operator.attributes, |one| self.attribute(operator, one)),
            "outputs": array(&operator.outputs, |output| self.argument(operator, output)),
            "variables": array(&operator.variables, |declared| variable(operator, declared)),
            "sizes": operator.sizes,
            "rows": rows(&operator.rows),
            "legacy": array(&operator.legacy, |legacy| json!({
                "reason": legacy.reason,
                "instead": legacy.instead,
                "rows": rows(&legacy.rows),
            })),
            "equations": object(operator.equations.iter().map(|(name, text)| (name, text.as_str()))),
            "limits": array(&operator.limits, |limit| json!({
                "id": limit.id,
                "max": self.0[limit.max],
                "of": limit.of,
                "help": limit.help,
            })),
            "remedies": array(&operator.remedies, |remedy| json!({
                "tuples": array(&remedy.tuples, |tuple| self.tuple(operator, tuple)),
                "help": remedy.help,
            })),
            "rules": array(&operator.rules, |rule| self.rule(rule)),
            "restrictions": array(&operator.restrictions, |one| self.restriction(operator, one)),
            "downgrades": array(&operator.rewriting.rewrites, |one| self.rewrite(one)),
            "corrections": array(&operator.corrections, correction),
        })
    }

    fn rewrite(self, rewrite: &Rewrite) -> Value {
        let step = |RewriteStep { operator, written, .. }: &RewriteStep| {
            let attributes = written.attributes.iter().map(|(name, value)| {
                (name, value.as_str().parse::<i64>().map_or_else(|_| json!(value), Value::from))
            });
            let mut step = json!({
                "name": written.name,
                "op": operator,
                "inputs": written.inputs,
                "attributes": object(attributes),
            });
            for key in ["like", "each", "only", "when", "items", "type", "shape"] {
                step[key] = json!(written.keys.iter().find(|(own, _)| *own == key).map(|it| &it.1));
            }
            step
        };
        json!({
            "id": rewrite.id,
            "summary": rewrite.summary,
            "devices": self.0.device_names(&rewrite.devices),
            "cures": rewrite.cures,
            "definitions": array(&rewrite.definitions, |(head, value)| json!(format!("{head} {value}"))),
            "when": rewrite.when.as_ref().map(|when| &when.text),
            "steps": array(&rewrite.steps, step),
            "example": rewrite.example.as_ref().map(|(target, model)| json!({ "target": target, "model": model })),
        })
    }

    fn tuple(self, operator: &Operator, types: &[Option<TypeId>]) -> Value {
        let columns = operator.columns().iter().map(|column| &column.name);
        object(columns.zip(types.iter().map(|ty| ty.map(|id| self.ty(id)))))
    }

    fn restriction(self, operator: &Operator, restriction: &Restriction) -> Value {
        json!({
            "devices": self.0.device_names(&restriction.devices),
            "lacks": restriction.gap.as_ref().map(|gap| json!({
                "types": array(&gap.types, |ty| self.ty(*ty).into()),
                "tuples": array(&gap.tuples, |types| self.tuple(operator, types)),
                "help": gap.help,
            })),
            "simplification": restriction.simplification.as_ref().map(|one| json!({
                "id": one.id,
                "summary": one.summary,
                "action": one.action.text(),
                "when": one.when.as_ref().map(|when| &when.text),
                "sets": object(one.action.sets().iter().map(|(name, it)| (name, it.text.as_str()))),
            })),
            "equations": object(restriction.equations.iter().map(|(name, text)| (name, text.as_str()))),
            "rules": array(&restriction.rule_list, |rule| json!({
                "id": rule.id,
                "severity": if rule.is_warning { "warning" } else { "error" },
                "summary": rule.summary,
                "require": rule.require,
                "help": rule.help,
            })),
        })
    }

    fn row(self, operator: &Operator, row: &Row) -> Value {
        json!({
            "types": self.tuple(operator, &row.types),
            "sizes": object(operator.sizes.iter().zip(row.sizes.iter().copied())),
            "since": self.version(row.since),
            "any_of": array(&row.any_of, |way| self.features(way)),
        })
    }

    fn rule(self, rule: &Rule) -> Value {
        json!({
            "id": rule.id,
            "kind": match rule.kind {
                RuleKind::Shape => "shape",
                RuleKind::Attribute => "attribute",
                RuleKind::Type => "type",
                RuleKind::Level => "level",
                RuleKind::Structure => "structure",
                RuleKind::Device => "device",
            },
            "require": rule.require,
            "message": rule.message,
            "help": rule.help,
            "unless": rule.unless.map(|id| self.feature(id)),
            "since": rule.since.map(|id| self.version(id)),
            "until": rule.until.map(|id| self.version(id)),
        })
    }
}

fn variable(operator: &Operator, variable: &Variable) -> Value {
    let name = &variable.name;
    match variable.role {
        Role::Written => json!({ "name": name, "kind": "column" }),
        Role::ElementOf(column) => {
            json!({ "name": name, "kind": "element_of", "of": operator.variables[column].name })
        }
        Role::Free => json!({ "name": name, "kind": "free" }),
    }
}

fn correction(correction: &Correction) -> Value {
    let of = match correction.of {
        Corrected::Type => "type",
        Corrected::Shape => "shape",
        Corrected::Rank => "rank",
        Corrected::Constant => "constant",
    };
    json!({ "argument": correction.argument, "of": of, "reason": correction.reason })
}
