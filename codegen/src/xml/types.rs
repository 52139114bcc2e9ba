//! The element types. The XML uses them but declares none, so the reader takes them from TOML.

use indexmap::IndexMap;

use crate::diagnostic::Diagnostics;
use crate::model::{Model, TypeClass};
use crate::source::Sources;
use crate::statements::{Names, Operator};
use crate::syntax::{self, CatalogFile, Text};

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
            let mut profiles = catalog.profiles.into_iter();
            let fallback = profiles.find(|(_, profile)| profile.implied_fallback);
            types.fallback = fallback.map(|(name, _)| name.into_inner()).or(types.fallback);
            for (name, ty) in catalog.types {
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
        Self { all: types.collect(), fallback }
    }

    /// These, then those of `others` that have a new name.
    pub fn or(mut self, others: Self) -> Self {
        for (name, ty) in others.all {
            self.all.entry(name).or_insert(ty);
        }
        Self { fallback: self.fallback.or(others.fallback), ..self }
    }

    /// The type that the XML writes as `text`.
    pub(super) fn named<'a>(&self, text: &'a str) -> Option<&'a str> {
        text.strip_suffix("_t").filter(|name| self.all.contains_key(*name))
    }

    /// The types that `text` stands for in a type set, which may be a family of block-scaled ones.
    pub(super) fn family<'a>(&'a self, text: &'a str) -> Vec<&'a str> {
        match text.strip_suffix("set_t").filter(|prefix| prefix.ends_with('_')) {
            Some(prefix) => {
                self.all.keys().map(String::as_str).filter(|name| name.starts_with(prefix)).collect()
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
