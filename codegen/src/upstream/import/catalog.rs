//! Updates the versions, profiles, extensions, levels, types and enums, wherever they are written.

use indexmap::IndexMap;
use toml_edit::{Item, Table, TableLike, Value};

use super::current::Current;
use super::directory::Directory;
use super::edit::{self, array, flag, nonempty_array, set};
use super::remarks::Remarks;
use super::vocabulary::Vocabulary;
use crate::check::FORMAT;
use crate::model::Model;
use crate::upstream::common::{CommonSpec, EnumValue, Version};
use crate::upstream::xml::ElementType;

pub fn update(
    directory: &mut Directory,
    current: &Current,
    vocabulary: &Vocabulary<'_>,
    remarks: &mut Remarks,
) {
    if current.sources.files.is_empty() {
        set(directory.open("spec.toml").as_table_mut(), "format", Value::from(FORMAT));
    }
    let (model, old, new) = (&current.model, &current.spec, vocabulary.wanted);
    let mut catalog = Catalog { directory, model, old, new, vocabulary };
    catalog.versions();
    catalog.profiles();
    catalog.extensions();
    catalog.levels();
    catalog.types();
    catalog.enums();
    for name in old.extensions.keys().filter(|name| !new.extensions.contains_key(*name)) {
        remarks.notes.push(format!(
            "the XML has no extension `{name}`; if it only has a new name, undo this import, \
             rename it, and add `formerly = [\"{name}\"]`"
        ));
    }
}

struct Catalog<'a> {
    directory: &'a mut Directory,
    model: &'a Model,
    old: &'a CommonSpec,
    new: &'a CommonSpec,
    vocabulary: &'a Vocabulary<'a>,
}

impl Catalog<'_> {
    fn versions(&mut self) {
        let Self { old, new, .. } = *self;
        for version in old.versions.keys().filter(|version| !new.versions.contains_key(version)) {
            self.remove("versions", &version.to_string());
        }
        for (version, draft) in &new.versions {
            if old.versions.get(version) != Some(draft) {
                set(
                    self.entry("versions", &version.to_string(), edit::inline()),
                    "draft",
                    flag(*draft),
                );
            }
        }
    }

    fn profiles(&mut self) {
        let Self { old, new, vocabulary, .. } = *self;
        for name in old.profiles.iter().filter(|name| !new.profiles.contains(name)) {
            self.remove("profiles", name);
        }
        for name in new.profiles.iter().filter(|name| !old.profiles.contains(name)) {
            let is_fallback = vocabulary.types.fallback.as_ref() == Some(name);
            set(self.entry("profiles", name, headed()), "implied_fallback", flag(is_fallback));
        }
    }

    fn extensions(&mut self) {
        let Self { old, new, vocabulary, .. } = *self;
        self.remove_unwanted("extensions", &old.extensions, &new.extensions);
        for (name, extension) in &new.extensions {
            let before = old.extensions.get(name);
            if before.is_none_or(|before| before.profiles != extension.profiles) {
                let mut profiles = Vec::from_iter(&extension.profiles);
                profiles.sort_by_key(|name| vocabulary.feature_rank(name));
                set(self.entry("extensions", name, headed()), "profiles", array(profiles));
            }
            if self.model.aliases.iter().any(|(alias, _)| alias == name) {
                self.remove("aliases", name);
            }
            if before.is_none() {
                let formerly = nonempty_array(vocabulary.types.renames.features.former(name));
                set(self.entry("extensions", name, headed()), "formerly", formerly);
            }
            if let Some(since) = self.new_since(name) {
                let is_first = new.versions.keys().next() == Some(&since);
                let since = (!is_first).then(|| since.to_string().into());
                set(self.entry("extensions", name, headed()), "since", since);
            }
            if before.is_none_or(|before| before.experimental != extension.experimental) {
                set(
                    self.entry("extensions", name, headed()),
                    "experimental",
                    flag(extension.experimental),
                );
            }
        }
    }

    /// The XML does not date an extension, but no row may be older than one that it needs.
    fn new_since(&self, extension: &str) -> Option<Version> {
        let first_use = self.new.first_use(extension);
        match self.model.features.iter().find(|one| one.name == extension && !one.is_withdrawn) {
            Some(feature) => first_use.filter(|since| *since < self.model.number(feature.since)),
            None if self.old.versions.is_empty() => first_use,
            None => first_use.or(self.new.versions.keys().last().copied()),
        }
    }

    fn levels(&mut self) {
        let Self { old, new, .. } = *self;
        self.remove_unwanted("levels", &old.levels, &new.levels);
        // A level may inherit a limit, so one that changes in any level is stated in all.
        let changes = |limit: &String| {
            let mut kept =
                old.levels.iter().filter_map(|(name, old)| Some((old, new.levels.get(name)?)));
            kept.any(|(old, new)| old.get(limit) != new.get(limit))
        };
        for (name, limits) in &new.levels {
            let before = old.levels.get(name);
            let all = limits.keys().chain(before.into_iter().flat_map(IndexMap::keys));
            for limit in all.filter(|limit| before.is_none() || changes(limit)) {
                let table =
                    edit::table(self.entry("levels", name, edit::section()), "limits", headed());
                set(table, limit, limits.get(limit).map(|value| Value::from(*value)));
            }
        }
    }

    /// None is removed: the XML has no list of types, and a rule may name one that no row has.
    fn types(&mut self) {
        let Self { model, vocabulary, .. } = *self;
        for (name, ty) in vocabulary.types.all.iter().skip(model.types.len()) {
            let form = if ty.block.is_some() { headed() } else { edit::inline() };
            let entry = self.entry("types", name, form);
            describe_type(entry, ty);
            set(entry, "formerly", nonempty_array(vocabulary.types.renames.types.former(name)));
        }
        for (name, members) in &vocabulary.sets[model.sets.len()..] {
            let mut members = members.iter().collect();
            edit::lay_out(name, &mut members);
            set(self.section("sets", name), name, Value::Array(members));
        }
    }

    fn enums(&mut self) {
        let Self { old, new, .. } = *self;
        self.remove_unwanted("enums", &old.enums, &new.enums);
        for (name, values) in &new.enums {
            self.enum_values(name, old.enums.get(name).unwrap_or(&IndexMap::new()), values);
        }
    }

    fn enum_values(
        &mut self,
        name: &str,
        old: &IndexMap<String, EnumValue>,
        new: &IndexMap<String, EnumValue>,
    ) {
        let vocabulary = self.vocabulary;
        let mut dotted = Table::new();
        dotted.set_dotted(true);
        let values =
            edit::table(self.entry("enums", name, headed()), "values", Item::Table(dotted));
        for gone in old.keys().filter(|value| !new.contains_key(*value)) {
            values.remove(gone);
        }
        for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
            let entry = edit::table(values, key, edit::inline());
            set(entry, "number", Value::from(value.number));
            if !old.get(key).is_some_and(|old| old.is_corrected) {
                set(entry, "needs", value.needs.as_ref().map(Value::from));
            }
            if !old.contains_key(key) && vocabulary.type_enums.contains(name) {
                set(entry, "type", vocabulary.type_of_value(key).map(Value::from));
            }
        }
    }

    /// The table `[section]` of the file that has `name` in it, or that is the best place for it.
    fn section(&mut self, section: &str, name: &str) -> &mut dyn TableLike {
        let documents = self.directory.documents.iter();
        let catalogs =
            documents.filter(|(path, _)| !path.starts_with("ops/") && !path.starts_with("shared/"));
        let holders = catalogs.filter_map(|(path, document)| Some((path, document.get(section)?)));
        let best = holders.max_by_key(|(_, table)| table.get(name).is_some());
        let path = best.map(|(path, _)| path.clone()).unwrap_or_else(|| match section {
            "versions" | "profiles" => "spec.toml".to_owned(),
            "sets" => "types.toml".to_owned(),
            _ => format!("{section}.toml"),
        });
        edit::table(self.directory.open(&path).as_table_mut(), section, edit::section())
    }

    /// `form` is how a new entry is written.
    fn entry(&mut self, section: &str, name: &str, form: Item) -> &mut dyn TableLike {
        edit::table(self.section(section, name), name, form)
    }

    fn remove(&mut self, section: &str, name: &str) {
        self.section(section, name).remove(name);
    }

    fn remove_unwanted<T>(
        &mut self,
        section: &str,
        old: &IndexMap<String, T>,
        new: &IndexMap<String, T>,
    ) {
        for name in old.keys().filter(|name| !new.contains_key(*name)) {
            self.remove(section, name);
        }
    }
}

/// A table that always has a header.
fn headed() -> Item {
    toml_edit::table()
}

fn describe_type(entry: &mut dyn TableLike, ty: &ElementType) {
    let positive = |number: u32| (number > 0).then(|| Value::from(i64::from(number)));
    set(entry, "class", Value::from(ty.class.word()));
    set(entry, "bits", positive(ty.bits.into()));
    set(entry, "exponent_bits", positive(ty.exponent_bits.into()));
    set(entry, "infinity", flag(ty.infinity));
    if let Some((size, element)) = &ty.block {
        set(entry, "block", positive(*size));
        set(entry, "element", Value::from(element));
    }
    set(entry, "implies", nonempty_array(&ty.implies));
    set(entry, "mlir", nonempty_array(&ty.mlir));
}
