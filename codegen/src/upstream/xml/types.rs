//! The element types. The XML uses them but declares none, so the reader takes them from TOML.

use indexmap::IndexMap;

use crate::diagnostic::Diagnostics;
use crate::model::{Model, TypeClass};
use crate::source::Sources;
use crate::syntax::{self, CatalogFile, Text};
use crate::upstream::common::{Names, Operator, Renames};

#[derive(Clone)]
pub struct ElementType {
    pub class: TypeClass,
    pub bits: u8,
    pub exponent_bits: u8,
    pub infinity: bool,
    /// For a block-scaled type, the size of a block and the type of one element.
    pub block: Option<(u32, String)>,
    pub implies: Names,
    pub mlir: Option<String>,
}

#[derive(Clone, Default)]
pub struct Types {
    pub all: IndexMap<String, ElementType>,
    /// What a `DEDUCE-EXT` row needs when its types bring no extension.
    pub fallback: Option<String>,
    /// The XML may call a thing by any name that it has had.
    pub renames: Renames,
}

impl Types {
    /// Those of the specification that this program was built with.
    pub fn bundled() -> Self {
        let catalogs = tosa_spec::FILES.iter().filter(|(path, _)| !path.contains('/'));
        let mut sources = Sources::default();
        sources.add("spec", catalogs.map(|(path, text)| (path.to_string(), text.to_string())));
        let mut types = Self::default();
        // They are not checked, so that this works while a maintainer has mistakes in them.
        let parse = |file| syntax::parse::<CatalogFile>(file, &mut Diagnostics::default());
        for catalog in sources.files.iter().filter_map(parse) {
            let extensions = catalog.extensions.iter().map(|(name, one)| (name, &one.formerly));
            let profiles = catalog.profiles.iter().map(|(name, one)| (name, &one.formerly));
            for (name, formerly) in profiles.chain(extensions) {
                types.renames.features.add(name.get_ref(), formerly);
            }
            let mut profiles = catalog.profiles.into_iter();
            let fallback = profiles.find(|(_, profile)| profile.implied_fallback);
            types.fallback = fallback.map(|(name, _)| name.into_inner()).or(types.fallback);
            for (name, ty) in catalog.types {
                types.renames.types.add(name.get_ref(), &ty.formerly);
                let declared = ElementType {
                    class: ty.class,
                    bits: ty.bits,
                    exponent_bits: ty.exponent_bits,
                    infinity: ty.infinity,
                    block: ty.block.zip(ty.element.map(Text::into_inner)),
                    implies: ty.implies.into_iter().map(Text::into_inner).collect(),
                    mlir: ty.mlir.into_iter().next(),
                };
                types.all.insert(name.into_inner(), declared);
            }
        }
        for ty in types.all.values_mut() {
            let present = |name: &String| types.renames.features.present(name).to_owned();
            ty.implies = ty.implies.iter().map(present).collect();
        }
        types
    }

    /// Those that `model` declares.
    pub fn of(model: &Model) -> Self {
        let types = model.types.iter().map(|ty| {
            let declared = ElementType {
                class: ty.class,
                bits: ty.bits,
                exponent_bits: ty.exponent_bits,
                infinity: ty.infinity,
                block: ty.element.map(|element| (ty.block, model[element].name.clone())),
                implies: model.feature_names(&ty.implies),
                mlir: ty.mlir.first().cloned(),
            };
            (ty.name.clone(), declared)
        });
        let fallback = model.implied_fallback.map(|id| model[id].name.clone());
        Self { all: types.collect(), fallback, renames: Renames::of(model) }
    }

    /// These, then those of `others` that these have under no name.
    pub fn or(mut self, others: Self) -> Self {
        if self.all.is_empty() {
            return others;
        }
        for (name, ty) in others.all {
            let is_known = |name: &String| self.all.contains_key(self.renames.types.present(name));
            if !others.renames.types.former(&name).chain([&name]).any(is_known) {
                self.all.insert(name, ty);
            }
        }
        Self { fallback: self.fallback.or(others.fallback), ..self }
    }

    /// The type that the XML writes as `text`.
    pub(super) fn named<'a>(&'a self, text: &'a str) -> Option<&'a str> {
        let name = self.renames.types.present(text.strip_suffix("_t")?);
        self.all.contains_key(name).then_some(name)
    }

    /// The types that `text` stands for in a type set, which may be a family of block-scaled ones.
    pub(super) fn family<'a>(&'a self, text: &'a str) -> Vec<&'a str> {
        match text.strip_suffix("set_t").filter(|prefix| prefix.ends_with('_')) {
            Some(prefix) => {
                let is_member = |name: &&String| {
                    self.renames
                        .types
                        .former(name)
                        .chain([*name])
                        .any(|one| one.starts_with(prefix))
                };
                self.all.keys().filter(is_member).map(String::as_str).collect()
            }
            None => Vec::from_iter(self.named(text)),
        }
    }

    /// The type of one element of a tensor of type `name`.
    pub fn element_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.all.get(name).and_then(|ty| ty.block.as_ref()).map_or(name, |(_, element)| element)
    }

    /// Whether in every row of `operator` the variable `name` is the element type of `column`.
    pub fn is_element_of(&self, operator: &Operator, name: &str, column: &str) -> bool {
        operator.rows.iter().all(|row| self.element_of(&row.tuple[column]) == row.tuple[name])
    }

    /// The extensions that `names` bring to a row.
    pub fn implied_by<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Names {
        let types = names.into_iter().filter_map(|name| self.all.get(name));
        types.flat_map(|ty| &ty.implies).cloned().collect()
    }
}
