//! The words that operator files may use once the catalog is up to date.

use crate::model::{Model, TypeClass, TypeId};
use crate::upstream::common::{CommonSpec, Names};
use crate::upstream::xml::Types;

/// A set for the block-scaled types, whose names are too long to spell out in each tuple.
const BLOCK_SCALED_SET: &str = "block_scaled";

pub struct Vocabulary<'a> {
    pub wanted: &'a CommonSpec,
    /// The directory's types, then those that it needs to gain.
    pub types: Types,
    /// The directory's sets, then those that it needs to gain.
    pub sets: Vec<(String, Names)>,
    /// The enums whose values stand for element types.
    pub type_enums: Names,
}

impl<'a> Vocabulary<'a> {
    /// `known` are the types by which the XML was read.
    pub fn new(model: &Model, wanted: &'a CommonSpec, known: &Types) -> Self {
        let types = Types::of(model).or(needed_types(model, wanted, known.clone()));
        let names = |ids: &[TypeId]| ids.iter().map(|id| model[*id].name.clone()).collect();
        let mut sets: Vec<(String, Names)> =
            model.sets.iter().map(|(name, ids)| (name.clone(), names(ids))).collect();
        let gained = types.all.iter().skip(model.types.len());
        let scaled: Names =
            gained.filter(|(_, ty)| ty.block.is_some()).map(|(name, _)| name.clone()).collect();
        if scaled.len() > 1 && sets.iter().all(|(name, _)| name != BLOCK_SCALED_SET) {
            sets.push((BLOCK_SCALED_SET.to_owned(), scaled));
        }
        let mut vocabulary = Self { wanted, types, sets, type_enums: Names::new() };
        let type_enums = wanted.enums.keys().filter(|name| vocabulary.is_type_enum(name, model));
        vocabulary.type_enums = type_enums.cloned().collect();
        vocabulary
    }

    fn is_type_enum(&self, name: &String, model: &Model) -> bool {
        match model.enums.iter().find(|declared| declared.name == *name) {
            Some(declared) => declared.values.iter().any(|value| value.ty.is_some()),
            None => self.wanted.enums[name].keys().all(|value| self.type_of_value(value).is_some()),
        }
    }

    /// `INT32` stands for `i32`, and `BOOLEAN` for `bool`.
    pub fn type_of_value(&self, value: &str) -> Option<String> {
        let name = value.to_lowercase().replacen("int", "i", 1).replace("boolean", "bool");
        let name = self.types.renames.types.present(&name);
        self.types.all.contains_key(name).then(|| name.to_owned())
    }

    /// Profiles come before extensions, each in the order of the XML.
    pub fn feature_rank(&self, name: &String) -> Option<usize> {
        self.wanted.profiles.iter().chain(self.wanted.extensions.keys()).position(|one| one == name)
    }
}

/// Those of `types` that the XML uses, or that a directory cannot do without.
fn needed_types(model: &Model, wanted: &CommonSpec, mut types: Types) -> Types {
    // Only a profile that the import adds is made the fallback.
    let is_new = |name: &String| model.features.iter().all(|feature| feature.name != *name);
    types.fallback = types.fallback.filter(|name| wanted.profiles.contains(name) && is_new(name));
    let operators = wanted.operators.values();
    let cells = operators.clone().flat_map(|one| &one.rows).flat_map(|row| row.tuple.values());
    let fixed = operators.flat_map(|one| &one.arguments).map(|argument| &argument.ty);
    let used = cells.chain(fixed).flat_map(|name| [name.as_str(), types.element_of(name)]);
    let used: Names = used.map(str::to_owned).collect();
    let lacks_shape = model.types.iter().all(|ty| ty.class != TypeClass::Shape);
    types
        .all
        .retain(|name, ty| used.contains(name) || (lacks_shape && ty.class == TypeClass::Shape));
    for ty in types.all.values_mut() {
        ty.implies.retain(|extension| wanted.extensions.contains_key(extension));
    }
    types
}
