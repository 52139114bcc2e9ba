//! Everything but the rows of one side, as named items with properties.

use std::collections::BTreeMap;
use std::fmt::Display;

use indexmap::IndexMap;

use super::Side;
use super::change::{Key, Subject};
use super::label::Label;
use super::value::{Effect, Value, listed};
use crate::model::{Corrected, Expression};
use crate::upstream::common::{Argument, Category, CommonSpec, Constant, Operator, Version};

#[derive(Default)]
pub struct Inventory {
    pub items: BTreeMap<Key, Item>,
}

pub struct Item {
    /// Shown when the item comes or goes.
    pub description: String,
    /// The first version in which it matters; `None` for all.
    pub since: Option<Version>,
    pub if_added: Effect,
    pub if_removed: Effect,
    pub properties: IndexMap<String, Value>,
}

impl Item {
    pub fn set(&mut self, property: &str, value: Value) -> &mut Self {
        self.properties.insert(property.to_owned(), value);
        self
    }

    pub fn describe(&mut self, description: impl Display) -> &mut Self {
        self.description = Label::from(description).as_str().to_owned();
        self
    }

    pub fn since(&mut self, since: Option<Version>) -> &mut Self {
        self.since = since;
        self
    }
}

impl Inventory {
    /// With `in_detail`, also what only the TOML states.
    pub fn of(side: &Side, in_detail: bool) -> Self {
        let mut inventory = Self::default();
        inventory.catalog(&side.spec);
        inventory.enums(&side.spec, in_detail);
        for (name, operator) in &side.spec.operators {
            inventory.operator(name, operator, in_detail);
        }
        if let Some(model) = side.model.as_ref().filter(|_| in_detail) {
            super::details::add(&mut inventory, model, &side.spec);
            for (subject, name, called) in &side.names {
                let operator = (*subject == Subject::Operator).then_some(name.as_str());
                inventory.item(operator, *subject, name).set("name", Value::Called(called.clone()));
            }
        }
        inventory
    }

    /// The item with this key, which is made if it is new.
    pub fn item(
        &mut self,
        operator: Option<&str>,
        subject: Subject,
        name: impl Into<Label>,
    ) -> &mut Item {
        let (if_added, if_removed) = match subject {
            Subject::Operator => (Effect::Widens, Effect::Narrows),
            Subject::Argument => (Effect::Narrows, Effect::Narrows),
            Subject::Equation | Subject::Limit | Subject::Rule | Subject::Restriction => {
                (Effect::Narrows, Effect::Widens)
            }
            Subject::Variable | Subject::LevelLimit | Subject::Rewrite => {
                (Effect::Neutral, Effect::Neutral)
            }
            // A new word of the catalog does nothing until an operator or a target uses it.
            _ => (Effect::Neutral, Effect::Narrows),
        };
        let key = Key { operator: operator.map(str::to_owned), subject, name: name.into() };
        self.items.entry(key).or_insert_with(|| Item {
            description: String::new(),
            since: None,
            if_added,
            if_removed,
            properties: IndexMap::new(),
        })
    }

    fn catalog(&mut self, spec: &CommonSpec) {
        for (version, draft) in &spec.versions {
            let status = if *draft { "draft" } else { "released" };
            self.item(None, Subject::Version, version)
                .describe(status)
                .since(Some(*version))
                .set("status", Value::graded(status, !draft));
        }
        for profile in &spec.profiles {
            self.item(None, Subject::Profile, profile);
        }
        for (name, extension) in &spec.extensions {
            self.item(None, Subject::Extension, name)
                .describe(format!("of {}", listed(&extension.profiles)))
                .since(spec.first_use(name))
                .set("profiles", Value::Choices(extension.profiles.clone()))
                .set("experimental", Value::note(extension.experimental));
        }
        for (name, limits) in &spec.levels {
            let values = limits.iter().map(|(limit, value)| format!("{limit} = {value}"));
            self.item(None, Subject::Level, name).describe(listed(values));
            for (limit, value) in limits {
                self.item(None, Subject::Level, name).set(limit, Value::graded(value, *value));
                self.item(None, Subject::LevelLimit, limit);
            }
        }
    }

    fn enums(&mut self, spec: &CommonSpec, in_detail: bool) {
        for (name, values) in &spec.enums {
            let takes_it =
                |operator: &&Operator| operator.arguments.iter().any(|one| one.ty == *name);
            let since = spec.operators.values().filter(takes_it).filter_map(Operator::since).min();
            for (value_name, value) in values {
                let needs = value.needs.as_ref().map(|needs| format!(", needs {needs}"));
                let item = self
                    .item(None, Subject::EnumValue, format!("{name}.{value_name}"))
                    .describe(format!("{}{}", value.number, needs.unwrap_or_default()))
                    .since(since)
                    .set("number", Value::exact(value.number));
                if in_detail || !value.is_corrected {
                    item.set("needs", Value::demand(value.needs.as_ref()));
                }
            }
        }
    }

    fn operator(&mut self, name: &str, operator: &Operator, in_detail: bool) {
        let since = operator.since();
        let names =
            |category| operator.arguments_of(category).map(|argument| argument.name.clone());
        let item = self.item(Some(name), Subject::Operator, name).since(since);
        let parts = Category::ALL.map(|one| format!("{} {}", one.table(), listed(names(one))));
        item.describe(parts.join("; "));
        for category in Category::ALL {
            let order = Value::Order(names(category).collect());
            item.set(&format!("order of {}", category.table()), order);
        }
        for argument in &operator.arguments {
            let item = self.item(Some(name), Subject::Argument, &argument.name);
            describe_argument(item.since(since.max(argument.since)), argument, operator, in_detail);
        }
        for variable in operator.variables.iter().chain(&operator.free) {
            let is_free = operator.free.contains(variable);
            self.item(Some(name), Subject::Variable, variable)
                .since(since)
                .set("free", Value::graded(is_free, is_free));
        }
        for limit in &operator.limits {
            self.item(Some(name), Subject::Limit, limit_name(&limit.of, &limit.max)).since(since);
        }
    }
}

pub fn limit_name(of: &Expression, max: &str) -> Label {
    Label::made_of(|spell| format!("{} <= {max}", spell(of)))
}

fn describe_argument(item: &mut Item, argument: &Argument, operator: &Operator, in_detail: bool) {
    let (category, text) = (argument.category.name(), argument.type_text());
    item.describe(format!("{category} of type {text}")).set("category", Value::exact(category));
    if argument.optional != Some(false) {
        // The XML does not date an argument, so it cannot tell which versions gain it.
        item.if_added = if argument.since.is_some() { Effect::Widens } else { Effect::Neutral };
    }
    if let Some(optional) = argument.optional {
        item.set("optional", Value::graded(optional, optional));
    }
    let is_variable = operator.variables.contains(&argument.ty) && !argument.list;
    let correctable = [
        (Corrected::Type, "type", Some(Value::Type { text, is_variable })),
        (Corrected::Rank, "rank", Some(Value::Rank(argument.rank))),
        (Corrected::Shape, "shape", Some(Value::Shape(argument.shape.clone()))),
        (
            Corrected::Constant,
            "constant",
            argument.constant.as_ref().map(|one| constant(argument, one)),
        ),
    ];
    for (aspect, property, value) in correctable {
        // A correction excuses a departure from the XML, but not a change to the TOML.
        if let Some(value) = value.filter(|_| in_detail || !argument.corrected.contains(&aspect)) {
            item.set(property, value);
        }
    }
}

fn constant(argument: &Argument, constant: &Constant) -> Value {
    // On an input it is a demand; on an output it is a promise.
    let sign = if argument.category == Category::Output { 1 } else { -1 };
    match constant {
        Constant::No => Value::graded("no", 0),
        Constant::Unless(extension) => Value::graded(format!("unless {extension}"), sign),
        Constant::Yes => Value::graded("yes", 2 * sign),
    }
}
