//! Checks versions, profiles, extensions, levels, types and enums.

mod levels;
mod types;
mod variants;

use std::mem::take;

use super::SpecChecker;
use super::names::{Namespace, Style, find, refuse_reserved, vet};
use super::renames::former_names;
use super::rows::TupleExpander;
use crate::model::{self, FeatureId, Features, TypeClass, VersionId};
use crate::syntax::{self, CatalogFile, Entries, Text};

/// What the ids and bit sets of `tosa-tables` can hold.
const MOST_FEATURES: usize = 128;
const MOST_IDS: usize = 255;
/// `requires` tries every set of profiles.
const MOST_PROFILES: usize = 8;

/// Words that mean something else in a target or as an argument's type.
const RESERVED_WORDS: [&str; 3] = ["all", "any", "self"];

pub fn check(checker: &mut SpecChecker, files: &mut [CatalogFile]) {
    variants::read(checker, files);
    let mut words = Declarations { checker, files, names: Namespace::default() };
    for (name, version) in
        words.take(|file| &mut file.versions, "a version", Style::Version, MOST_IDS)
    {
        words.version(name, version);
    }
    for (name, profile) in
        words.take(|file| &mut file.profiles, "a profile", Style::Lower, MOST_PROFILES)
    {
        words.profile(name, profile);
    }
    let room = MOST_FEATURES - words.checker.model.features.len();
    for (name, extension) in
        words.take(|file| &mut file.extensions, "an extension", Style::Lower, room)
    {
        words.extension(name, extension);
    }
    let aliases = words.take(|file| &mut file.aliases, "an alias", Style::Alias, MOST_IDS);
    let levels = words.take(|file| &mut file.levels, "a level", Style::Level, MOST_IDS);
    let other_words = Vec::from_iter(aliases.keys().chain(levels.keys()).map(Text::to_string));
    variants::declare_withdrawn(checker, &other_words, MOST_FEATURES);
    for (name, members) in aliases {
        let mut members = checker.features(&members);
        members.retain(|id| !checker.model[*id].is_withdrawn);
        checker.model.aliases.push((name.into_inner(), members));
    }
    levels.into_iter().for_each(|(name, level)| levels::declare(checker, name, level));

    let mut types = Declarations { checker, files, names: Namespace::default() };
    for (name, ty) in types.take(|file| &mut file.types, "a type", Style::Lower, MOST_IDS) {
        types::declare_type(types.checker, name, ty, &mut types.names);
    }
    for (name, declared) in types.take(|file| &mut file.enums, "an enum", Style::Lower, MOST_IDS) {
        types::declare_enum(types.checker, name, declared);
    }

    let mut sets = Declarations { checker, files, names: Namespace::default() };
    let sets = sets.take(|file| &mut file.sets, "a set", Style::Lower, usize::MAX);
    checker.sets = TupleExpander::with_sets(checker, &sets).into_sets();
    let sets = checker.sets.iter().map(|(name, types)| (name.to_string(), types.clone()));
    checker.model.sets = sets.collect();

    let model = &checker.model;
    let lacking = [
        (model.versions.is_empty(), "version"),
        (model.features.is_empty(), "profile"),
        (model.levels.is_empty(), "level"),
        (model.types.iter().all(|ty| ty.class != TypeClass::Shape), "type of class `shape`"),
    ];
    for (_, what) in lacking.into_iter().filter(|(is_lacking, _)| *is_lacking) {
        checker.diagnostics.absent(format!("the specification declares no {what}"));
    }
}

/// The declarations that share one namespace: the words of a target, what an argument's type can
/// be, or the sets.
struct Declarations<'a> {
    checker: &'a mut SpecChecker,
    files: &'a mut [CatalogFile],
    names: Namespace,
}

impl Declarations<'_> {
    /// One table from all the files, with its names vetted.
    fn take<T>(
        &mut self,
        table: fn(&mut CatalogFile) -> &mut Entries<T>,
        what: &str,
        style: Style,
        most: usize,
    ) -> Entries<T> {
        let mut entries = Entries::new();
        for (name, entry) in self.files.iter_mut().flat_map(|file| take(table(file))) {
            if entries.len() == most {
                self.checker.diagnostics.error(
                    name.span(),
                    format!("there is no room for {what} after the first {most}"),
                );
                break;
            }
            refuse_reserved(&mut self.checker.diagnostics, what, &name, &RESERVED_WORDS);
            vet(&mut self.checker.diagnostics, what, &name, style);
            if self.names.claim_loosely(&mut self.checker.diagnostics, &name) {
                entries.insert(name, entry);
            }
        }
        entries
    }

    fn version(&mut self, name: Text, version: syntax::Version) {
        let numbers = |name: &str| {
            name.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u64>>>()
        };
        if let Some(last) = self.checker.model.versions.last()
            && numbers(name.get_ref()).is_some_and(|these| Some(these) <= numbers(&last.name))
        {
            self.checker
                .diagnostics
                .error(name.span(), format!("version {name} follows {}", last.name))
                .help("list versions oldest first; files are read in the order of their paths");
        }
        let syntax::Version { draft, dynamic_shapes } = version;
        self.checker.model.versions.push(model::Version {
            name: name.into_inner(),
            draft,
            dynamic_shapes,
        });
    }

    fn profile(&mut self, name: Text, profile: syntax::Profile) {
        let id = FeatureId(self.checker.model.features.len());
        if profile.implied_fallback && self.checker.model.implied_fallback.replace(id).is_some() {
            self.checker
                .diagnostics
                .error(name.span(), "only one profile can be the `implied_fallback`");
        }
        let formerly =
            former_names(&mut self.checker.diagnostics, &name, &profile.formerly, &mut self.names);
        let feature = model::Feature {
            formerly,
            is_withdrawn: false,
            help: profile.help,
            is_of_overlay: name.span().start >= self.checker.overlay_start,
            name: name.into_inner(),
            summary: profile.summary,
            is_profile: true,
            since: VersionId(0),
            owners: Features::from([id]),
            experimental: false,
        };
        self.checker.model.features.push(feature);
    }

    fn extension(&mut self, name: Text, extension: syntax::Extension) {
        if extension.profiles.is_empty() {
            self.checker.diagnostics.error(
                name.span(),
                format!("no profile owns `{name}`, so no target can meet a requirement for it"),
            );
        }
        let formerly = former_names(
            &mut self.checker.diagnostics,
            &name,
            &extension.formerly,
            &mut self.names,
        );
        let SpecChecker { model, diagnostics, .. } = &mut *self.checker;
        let profiles = model.features.iter().filter(|one| one.is_profile).map(|one| &one.name);
        let owner = |name: &Text| {
            let known = model.feature_named(name.get_ref()).filter(|id| model[*id].is_profile);
            known.or_else(|| find(diagnostics, "profile", name, profiles.clone()).map(FeatureId))
        };
        let owners = extension.profiles.iter().filter_map(owner).collect();
        let feature = model::Feature {
            name: name.to_string(),
            summary: extension.summary,
            is_profile: false,
            owners,
            since: self.checker.version_or(extension.since.as_ref(), VersionId(0)),
            experimental: extension.experimental,
            is_withdrawn: false,
            help: None,
            is_of_overlay: name.span().start >= self.checker.overlay_start,
            formerly,
        };
        self.checker.model.features.push(feature);
    }
}
