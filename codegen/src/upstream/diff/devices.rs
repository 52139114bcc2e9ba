//! Adds the devices and their restrictions to an inventory.

use super::change::Subject;
use super::inventory::Inventory;
use super::label::Label;
use super::value::{Value, listed};
use crate::model::{Expression, Model, Operator, Restriction};

pub fn add(inventory: &mut Inventory, model: &Model) {
    for id in model.device_ids() {
        let device = &model[id];
        // Two devices are compared under one name, and by the rows that each has left.
        let (name, prefix) = if model.is_device_view {
            ("target", String::new())
        } else {
            (&*device.name, format!("{}: ", device.name))
        };
        let target = model.device_target(device);
        let item = inventory.item(None, Subject::Device, name).describe(target.join(","));
        item.set("has", Value::Choices(target.into_iter().map(str::to_owned).collect()));
        let (text, leniency) = (device.returns_inputs.to_string(), device.returns_inputs.into());
        item.set("returns_inputs", Value::Graded { text: text.into(), leniency });
        if !model.is_device_view {
            item.set("aliases", Value::Choices(device.other_words().cloned().collect()));
        }
        for operator in &model.operators {
            for restriction in operator.restrictions.iter().filter(|one| one.devices.contains(&id))
            {
                add_restriction(inventory, model, operator, restriction, &prefix);
            }
        }
    }
}

fn add_restriction(
    inventory: &mut Inventory,
    model: &Model,
    operator: &Operator,
    restriction: &Restriction,
    prefix: &str,
) {
    let name = Some(&*operator.name);
    if let Some(gap) = restriction.gap.as_ref().filter(|_| !model.is_device_view) {
        inventory
            .item(name, Subject::Restriction, format!("{prefix}lacks {}", gap.text(model)))
            .set("help", Value::note(listed(&gap.help)));
    }
    if let Some(one) = &restriction.simplification {
        let item = inventory.item(name, Subject::Restriction, format!("{prefix}{}", one.id));
        item.describe(&one.summary).set("action", Value::exact(one.action.text()));
        let when = one.when.iter().map(|when| ("when", &when.text));
        let sets = one.action.sets().iter().map(|(name, value)| (&**name, &value.text));
        let equations = restriction.equations.iter().map(|(name, value)| (&**name, value));
        for (key, value) in when.chain(sets).chain(equations) {
            item.set(key, Value::exact(Label::of(value)));
        }
    }
    for rule in &restriction.rule_list {
        // An equation that comes or goes may hide a symbol of the operator, so a use of one
        // differs from a use of that symbol.
        let equations = restriction.equations_of(rule);
        let qualified = |expression: &Expression| {
            let mut expression = expression.clone();
            equations.iter().for_each(|(name, _)| expression.rename(name, &format!("{name}'")));
            expression
        };
        let severity = if rule.is_warning { "warning" } else { "error" };
        let item = inventory.item(name, Subject::Restriction, format!("{prefix}{}", rule.id));
        item.describe(rule.summary.as_deref().unwrap_or(rule.require.as_str()))
            .set("require", Value::Condition(qualified(&rule.require)));
        let leniency = rule.is_warning.into();
        item.set("severity", Value::Graded { text: severity.to_owned().into(), leniency });
        for (symbol, value) in &equations {
            item.set(symbol, Value::exact(Label::of(&qualified(value))));
        }
        if !model.is_device_view {
            item.set("help", Value::note(listed(&rule.help)));
        }
    }
}
