//! Where an overlay and the base use one name, the overlay's meaning wins. So an overlay keeps
//! working when a later base takes one of its names.

use std::collections::BTreeSet;

use super::load::{Files, Part};
use super::names::loosely;
use crate::diagnostic::Diagnostics;
use crate::syntax::{CatalogFile, Spanned};

pub fn give_up_aliases(base: &mut [CatalogFile], overlay: &CatalogFile) {
    let CatalogFile { profiles, extensions, aliases, levels, .. } = overlay;
    let words = profiles.keys().chain(extensions.keys()).chain(aliases.keys()).chain(levels.keys());
    let words = BTreeSet::from_iter(words.map(|word| loosely(word.get_ref())));
    let device_words = overlay.devices.iter().flat_map(|(name, device)| {
        [name].into_iter().chain(&device.aliases).chain(device.configurations.keys())
    });
    let device_words = BTreeSet::from_iter(device_words.map(Spanned::get_ref));
    for catalog in base {
        catalog.aliases.retain(|alias, _| !words.contains(&loosely(alias.get_ref())));
        for device in catalog.devices.values_mut() {
            device.aliases.retain(|alias| !device_words.contains(alias.get_ref()));
            device.configurations.retain(|name, _| !device_words.contains(name.get_ref()));
        }
    }
}

impl Files {
    /// Frees the name of a shared file of the base for `layer`. The base still includes its own.
    pub(super) fn give_up_shared(&mut self, name: &str, layer: usize) {
        let is_base = |part: &Option<Part>| part.as_ref().is_some_and(|part| part.layer == 0);
        if layer == 0 || !self.shared.get(name).is_some_and(is_base) {
            return;
        }
        // No file can have this name.
        let hidden = format!("shared/{name}");
        let part = self.shared.remove(name).flatten();
        self.shared.insert(hidden.clone(), part);
        let earlier =
            self.operators.values_mut().flatten().flatten().filter(|part| part.layer < layer);
        for include in earlier.flat_map(|part| &mut part.file.include) {
            if include.get_ref() == name {
                *include = Spanned::new(include.span(), hidden.clone());
            }
        }
    }

    /// Drops each `replaceable` or withdrawn operator that an overlay defines whole, so that they do
    /// not merge. What an overlay adds to an operator of which only the name is left is dropped.
    pub(super) fn give_up_operators(&mut self, diagnostics: &mut Diagnostics) {
        for parts in self.operators.values_mut() {
            let [Some(base), Some(overlay), ..] = &parts[..] else { continue };
            let included = overlay.file.include.iter();
            let included = included.filter_map(|name| self.shared.get(name.get_ref())?.as_ref());
            let files = Vec::from_iter(included.chain([overlay]).map(|part| &part.file));
            let is_whole = files.iter().any(|file| !file.supports.is_empty())
                && files.iter().any(|file| !file.inputs.is_empty())
                && files.iter().any(|file| !file.outputs.is_empty());
            let is_withdrawn = base.file.withdrawn.is_some();
            if is_whole && (base.file.replaceable || is_withdrawn) {
                parts.remove(0);
            } else if is_withdrawn && base.file.supports.is_empty() && base.file.include.is_empty()
            {
                let message = format!(
                    "`{}` has left the specification, so this file does nothing",
                    base.name
                );
                diagnostics.warning(overlay.name.span(), message).help("remove the file");
                parts.truncate(1);
            }
        }
    }
}
