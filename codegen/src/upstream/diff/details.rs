//! Adds to an inventory what only the TOML states.

use std::collections::BTreeMap;

use super::change::Subject;
use super::inventory::{Inventory, Item, limit_name};
use super::label::Label;
use super::value::{Effect, Value, listed};
use crate::model::{
    Argument, Attribute, AttributeKind, Constness, Model, Operator, Presence, Role, Rule, Shape,
    VersionId,
};
use crate::upstream::common::{self, CommonSpec, Version};

pub fn add(inventory: &mut Inventory, model: &Model, spec: &CommonSpec) {
    target_details(inventory, model);
    type_details(inventory, model, spec);
    super::devices::add(inventory, model);
    // Two devices of one specification have the same file formats.
    if !model.is_device_view {
        mlir(inventory, model);
        flatbuffer(inventory, model);
        spirv(inventory, model);
    }
    for operator in &model.operators {
        operator_details(inventory, model, operator);
    }
}

fn target_details(inventory: &mut Inventory, model: &Model) {
    for (id, version) in model.versions.iter().enumerate() {
        let allowed = version.dynamic_shapes;
        inventory
            .item(None, Subject::Version, model.number(VersionId(id)))
            .set("dynamic_shapes", Value::graded(allowed, allowed));
    }
    for extension in model.features.iter().filter(|one| !one.is_profile && !one.is_withdrawn) {
        let since = model.number(extension.since);
        inventory
            .item(None, Subject::Extension, &extension.name)
            .since(Some(since))
            .set("since", Value::allowed_from(since));
    }
    for (name, members) in &model.aliases {
        let members = model.feature_names(members);
        inventory
            .item(None, Subject::Alias, name)
            .describe(listed(&members))
            .set("members", Value::Choices(members));
    }
    for (index, level) in model.levels.iter().enumerate() {
        let is_default = index == 0;
        inventory
            .item(None, Subject::Level, &level.name)
            .set("default", Value::graded(is_default, is_default));
    }
}

fn type_details(inventory: &mut Inventory, model: &Model, spec: &CommonSpec) {
    for ty in &model.types {
        let class = snake_case(ty.class);
        inventory
            .item(None, Subject::Type, &ty.name)
            .describe(format!("{class}, {} bits", ty.bits))
            .since(spec.first_row(|row| row.tuple.values().any(|cell| *cell == ty.name)))
            .set("class", Value::exact(class))
            .set("bits", Value::exact(ty.bits))
            .set("exponent_bits", Value::exact(ty.exponent_bits))
            .set("infinity", Value::exact(ty.infinity))
            .set("block", Value::exact(ty.block))
            .set("element", Value::exact(listed(ty.element.map(|id| &model[id].name))))
            .set("mlir", Value::Choices(ty.mlir.iter().cloned().collect()));
    }
    for declared in &model.enums {
        for value in &declared.values {
            inventory
                .item(None, Subject::EnumValue, format!("{}.{}", declared.name, value.name))
                .set("type", Value::allowance(value.ty.map(|id| &model[id].name)));
        }
    }
}

fn mlir(inventory: &mut Inventory, model: &Model) {
    for name in &model.mlir.inert_operations {
        inventory.item(None, Subject::FileFormat, format!("mlir: inert operation {name}"));
    }
    for name in &model.mlir.unsigned.kept_by {
        inventory.item(None, Subject::FileFormat, format!("mlir: unsigned types in {name}"));
    }
    for (name, argument, flag) in &model.mlir.unsigned.flags {
        let what = format!("mlir: unsigned {argument} of {name} under {flag}");
        inventory.item(None, Subject::FileFormat, what);
    }
    for form in &model.mlir.older {
        let name = format!("mlir: {} as before 1.0", form.name);
        inventory.item(None, Subject::FileFormat, name).if_removed = Effect::Neutral;
    }
}

fn flatbuffer(inventory: &mut Inventory, model: &Model) {
    let operators: BTreeMap<&String, &Operator> =
        model.operators.iter().map(|operator| (&operator.name, operator)).collect();
    for entry in &model.flatbuffer.operators {
        let operator = operators.get(&entry.name);
        let attributes = operator.iter().flat_map(|operator| &operator.attributes);
        // Fields that follow the attributes change with them, which is told once.
        let follows = attributes.map(|attribute| &attribute.name).eq(&entry.fields);
        let fields = if follows { "the attributes".to_owned() } else { listed(&entry.fields) };
        inventory
            .item(None, Subject::FileFormat, format!("flatbuffer: operator {}", entry.name))
            .describe(entry.code)
            .since(operator.map(|operator| model.number(operator.since)))
            .set("code", Value::exact(entry.code))
            .set("fields", Value::note(fields));
    }
    for entry in &model.flatbuffer.types {
        let codes = listed([entry.code, entry.scale_code].iter().filter(|code| **code != 0));
        inventory
            .item(None, Subject::FileFormat, format!("flatbuffer: type {}", model[entry.ty].name))
            .describe(&codes)
            .set("code", Value::exact(codes));
    }
}

fn spirv(inventory: &mut Inventory, model: &Model) {
    let mut tell = |what: String, meaning: &str| {
        inventory
            .item(None, Subject::FileFormat, format!("spirv: {what}"))
            .describe(meaning)
            .set("meaning", Value::exact(meaning));
    };
    if let Some(dialect) = &model.spirv.dialect {
        dialect.names.iter().for_each(|(key, name)| tell((*key).to_owned(), name));
        tell("shape_element".to_owned(), &model[dialect.shape_element].name);
    }
    if let Some(version) = model.spirv.version {
        tell("version".to_owned(), &model[version].name);
    }
    for feature in &model.spirv.lacks {
        tell(format!("extension {}", model[*feature].name), "not in the default target");
    }
    for (name, operation) in &model.spirv.operations {
        let remark = if operation.drops_axis { ", which drops an axis" } else { "" };
        tell(format!("operation {name}"), &format!("{}{remark}", operation.operator));
    }
    for (set, instructions) in &model.spirv.instructions {
        for (number, (operation, attributes)) in instructions {
            let meaning = format!("{}({})", operation.operator, attributes.join(", "));
            tell(format!("instruction {number} of {set}"), &meaning);
        }
    }
    for operation in &model.spirv.implicit {
        tell(format!("operator {}", operation.operator), "implicit");
    }
    for ((bits, encoding), ty) in &model.spirv.floats {
        let encoding = encoding.map(|number| format!(" {number}")).unwrap_or_default();
        tell(format!("float {bits}{encoding}"), &model[*ty].name);
    }
    for (written, meant) in &model.spirv.stand_ins {
        tell(format!("type {}", model[*written].name), &model[*meant].name);
    }
    for (id, spellings) in &model.spirv.enums {
        for (spelling, value) in spellings {
            tell(format!("{} {spelling}", model[*id].name), value);
        }
    }
}

fn operator_details(inventory: &mut Inventory, model: &Model, operator: &Operator) {
    let (name, since) = (Some(operator.name.as_str()), model.number(operator.since));
    inventory
        .item(name, Subject::Operator, &operator.name)
        .since(Some(since))
        .set("since", Value::allowed_from(since))
        .set(
            "status",
            operator
                .withdrawn
                .as_ref()
                .map_or(Value::graded("in force", 1), |_| Value::exact("withdrawn")),
        )
        .set("effect", Value::demand(operator.effect.map(snake_case)));
    let since_of = |added: VersionId| {
        let later = Some(model.number(added)).filter(|added| *added > since);
        later.map_or(Value::graded("always", 1), Value::allowed_from)
    };
    for operand in operator.inputs.iter().chain(&operator.outputs) {
        let item = inventory.item(name, Subject::Argument, &operand.name);
        describe_option(item, &operand.presence, model.number(operand.since), since);
        operand_details(item.set("since", since_of(operand.since)), operand, operator);
    }
    for attribute in &operator.attributes {
        let item = inventory.item(name, Subject::Argument, &attribute.name);
        describe_option(item, &attribute.presence, model.number(attribute.since), since);
        attribute_details(item.set("since", since_of(attribute.since)), attribute, operator);
    }
    for variable in &operator.variables {
        if let Role::ElementOf(column) = variable.role {
            inventory
                .item(name, Subject::Variable, &variable.name)
                .describe(format!("element of {}", operator.variables[column].name));
        }
    }
    for (symbol, formula) in &operator.equations {
        let item = inventory.item(name, Subject::Equation, symbol);
        item.describe(formula).since(Some(since)).set("value", Value::exact(Label::of(formula)));
        // Only the equation of a dimension demands something; any other names a value.
        if !is_dimension(symbol, operator) {
            (item.if_added, item.if_removed) = (Effect::Neutral, Effect::Neutral);
        }
    }
    for limit in &operator.limits {
        for of in &limit.of {
            inventory
                .item(name, Subject::Limit, limit_name(of, &model[limit.max]))
                .set("id", Value::note(&limit.id));
        }
    }
    for rule in &operator.rules {
        rule_details(inventory.item(name, Subject::Rule, &rule.id), rule, model, since);
    }
    for rewrite in &operator.rewriting.rewrites {
        let devices =
            model.device_names(&rewrite.devices).into_iter().map(|it| format!(" on {it}"));
        let id = rewrite.id.clone()
            + &String::from_iter(devices.take(usize::from(!model.is_device_view)));
        inventory
            .item(name, Subject::Rewrite, &id)
            .set("steps", Value::Note(Label::made_of(|spell| rewrite.lines(spell).join("; "))));
    }
}

fn is_dimension(symbol: &str, operator: &Operator) -> bool {
    let operands = operator.inputs.iter().chain(&operator.outputs).flat_map(|one| &one.shapes);
    let mut shapes = operands.chain(operator.attributes.iter().flat_map(|one| &one.shape));
    shapes.any(|shape| shape.expressions().iter().any(|one| one.as_name() == Some(symbol)))
}

fn operand_details(item: &mut Item, operand: &Argument, operator: &Operator) {
    shape_details(item, &operand.shapes, &operand.holds);
    presence_details(item, &operand.presence);
    let value = match &operand.constness {
        Constness::Attribute(index) => Some(Label::from(&operator.attributes[*index].name)),
        Constness::Folded(formula) => Some(Label::of(formula)),
        Constness::Free | Constness::Required | Constness::RequiredUnless(_) => None,
    };
    if value.is_some() {
        item.properties.shift_remove("constant");
    }
    item.set("value", Value::allowance(value));
}

fn attribute_details(item: &mut Item, attribute: &Attribute, operator: &Operator) {
    shape_details(item, attribute.shape.as_slice(), &attribute.holds);
    presence_details(item, &attribute.presence);
    item.set("alias", Value::allowance(attribute.alias.as_ref()));
    match attribute.kind {
        AttributeKind::Enum(_) => item.set("binds", Value::demand(None::<&str>)),
        AttributeKind::Type(_, variable) => {
            item.set("binds", Value::demand(Some(&operator.variables[variable].name)))
        }
        AttributeKind::Graph { takes, gives, repeats } => item
            .set("takes", Value::exact(&operator.inputs[takes].name))
            .set("gives", Value::demand(gives.map(|index| &operator.outputs[index].name)))
            .set("repeats", Value::graded(repeats, !repeats)),
        _ => item,
    };
}

/// `None` for an argument that must be given.
fn presence_text(presence: &Presence) -> Option<String> {
    Some(match presence {
        Presence::Required => return None,
        Presence::Optional => "optional".to_owned(),
        Presence::DefaultBool(value) => format!("default {value}"),
        Presence::DefaultInt(value) => format!("default {value}"),
        Presence::DefaultName(value) => format!("default {value}"),
    })
}

/// Adds to the line of an argument that comes or goes why models may do without it.
fn describe_option(item: &mut Item, presence: &Presence, since: Version, operator_since: Version) {
    let since = (since > operator_since).then(|| format!("since {since}"));
    for remark in presence_text(presence).into_iter().chain(since) {
        item.description += &format!(", {remark}");
    }
}

fn presence_details(item: &mut Item, presence: &Presence) {
    let presence = presence_text(presence).map_or(Value::graded("required", -1), Value::exact);
    item.properties.shift_remove("optional");
    item.set("presence", presence);
}

/// Two TOML sides can be compared on any shape, so this replaces the cautious comparison.
fn shape_details(item: &mut Item, shapes: &[Shape], holds: &[String]) {
    let shape = match item.properties.get("shape") {
        Some(Value::Shape(shape)) => shape.clone(),
        _ => common::Shape::Opaque,
    };
    let text = Label::made_of(|spell| {
        listed(shapes.iter().map(|shape| match shape {
            Shape::Dimensions(sizes) => {
                format!("[{}]", Vec::from_iter(sizes.iter().map(spell)).join(", "))
            }
            Shape::Whole(formula) => spell(formula),
        }))
    });
    item.set("shape", Value::Pattern((!shapes.is_empty()).then_some(text), shape));
    item.set("holds", Value::allowance((!holds.is_empty()).then(|| listed(holds))));
}

fn rule_details(item: &mut Item, rule: &Rule, model: &Model, operator_since: Version) {
    let later = rule.since.map(|id| model.number(id)).filter(|since| *since > operator_since);
    let until = rule.until.map(|id| Value::allowed_from(model.number(id)));
    item.describe(&rule.require)
        .since(later.or(Some(operator_since)))
        .set("require", Value::Condition(rule.require.clone()))
        .set("unless", Value::allowance(rule.unless.map(|id| &model[id].name)))
        .set("since", later.map_or(Value::graded("always", -1), Value::forbidden_from))
        .set("until", until.unwrap_or(Value::graded("always", i128::MIN)))
        .set("kind", Value::note(snake_case(rule.kind)))
        .set("message", Value::note(Label::of_message(&rule.message)))
        .set("help", Value::note(listed(&rule.help)));
}

/// A variant's name as the TOML writes it.
fn snake_case(variant: impl std::fmt::Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
