//! One JSON Schema for every file of a specification, derived from the syntax.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Map, Value, json};

use crate::model::Model;
use crate::syntax::{CatalogFile, OperatorFile};

pub fn render(model: &Model) -> String {
    // Draft 7 is the newest that every TOML editor reads.
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(forbid_null));
    let mut generator = settings.into_generator();
    let catalog = generator.root_schema_for::<CatalogFile>().to_value();
    // The definitions accumulate, so the second schema has those of both.
    let mut schema = generator.root_schema_for::<OperatorFile>().to_value();
    add_keys(&mut schema["properties"], &catalog["properties"]);
    schema["title"] = json!("TOSA specification file");
    schema["description"] = json!("An operator, a shared part of operators, or a catalog file.");
    for (names, places) in completions(model) {
        places.iter().for_each(|place| offer(&mut schema, place, &names));
    }
    super::json_text(schema)
}

/// TOML has no null: an optional key is one that may be left out.
fn forbid_null(schema: &mut Schema) {
    if let Some(ty) = schema.get_mut("type")
        && ty[1] == "null"
    {
        *ty = ty[0].take();
    }
    if schema.get("anyOf").is_some_and(|choices| choices[1]["type"] == "null")
        && let Some(mut choices) = schema.remove("anyOf")
    {
        schema.insert("allOf".into(), json!([choices[0].take()]));
    }
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
}

/// One table with the keys of both kinds of file lets an editor point at a wrong key. Given a
/// choice between two schemas, it could only blame the whole file.
fn add_keys(keys: &mut Value, more: &Value) {
    for (key, added) in more.as_object().into_iter().flat_map(Map::iter) {
        keys[key] = match keys[key].take() {
            Value::Null => added.clone(),
            present => json!({ "anyOf": [present, added] }),
        };
    }
}

/// Names, and the keys that take them.
fn completions(model: &Model) -> [(Vec<&str>, &'static [&'static str]); 6] {
    let versions = model.versions.iter().map(|version| &*version.name);
    let features =
        model.features.iter().filter(|one| !one.is_withdrawn).map(|feature| &*feature.name);
    let profiles = model.features.iter().filter(|feature| feature.is_profile);
    let types = model.types.iter().map(|ty| &*ty.name);
    let enums = model.enums.iter().map(|declared| &*declared.name);
    let argument_types = types.clone().chain(enums).chain(["shape", "any", "string", "graph"]);
    [
        (
            versions.collect(),
            &[
                "since",
                "Argument.since",
                "Extension.since",
                "Rule.since",
                "Rule.until",
                "Support.since",
            ],
        ),
        (
            features.collect(),
            &[
                "Argument.constant_unless",
                "EnumValue.needs",
                "Remove.extensions",
                "Rule.unless",
                "Support.all_of",
                "Support.any_of",
                "Type.implies",
            ],
        ),
        (
            profiles.map(|profile| &*profile.name).collect(),
            &["Extension.profiles", "Remove.profiles"],
        ),
        (
            types.collect(),
            &["EnumValue.type", "Removal.tuples", "Remove.types", "Support.tuples", "Type.element"],
        ),
        (argument_types.collect(), &["Argument.type"]),
        (model.limits.iter().map(String::as_str).collect(), &["Limit.max"]),
    ]
}

/// Offers `names` at `place`, or for its items. Other names stay valid, as an overlay adds its own.
fn offer(schema: &mut Value, place: &str, names: &[&str]) {
    let mut value = match place.split_once('.') {
        Some((table, key)) => &mut schema["definitions"][table]["properties"][key],
        None => &mut schema["properties"][place],
    };
    assert!(value.is_object(), "the syntax has no key {place}");
    while value.get("items").is_some() {
        value = &mut value["items"];
    }
    let offered = json!([{ "enum": names }, { "type": "string" }]);
    match value.get("$ref") {
        Some(_) => *value = json!({ "anyOf": [offered[0], value] }),
        None => value["anyOf"] = offered,
    }
}
