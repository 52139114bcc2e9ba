//! Checks versions, profiles, extensions, levels, types and enums.

use std::mem::take;

use super::SpecChecker;
use super::names::{Namespace, Style, find, refuse_reserved, vet};
use super::renames::former_names;
use crate::model::{self, FeatureId, Features, TypeClass, VersionId};
use crate::source::Span;
use crate::syntax::{self, CatalogFile, Entries, Text};

/// What the ids and bit sets of `tosa-tables` can hold.
const MOST_FEATURES: usize = 128;
const MOST_IDS: usize = 255;
/// `requires` tries every set of profiles.
const MOST_PROFILES: usize = 8;

/// Words that mean something else in a target or as an argument's type.
const RESERVED_WORDS: [&str; 3] = ["all", "any", "self"];

impl SpecChecker {
    pub(super) fn catalog(&mut self, files: &mut [CatalogFile]) {
        // One namespace for the words of a target, and one for what an argument's type can be.
        let (mut words, mut types) = (Namespace::default(), Namespace::default());
        for (name, version) in self.gather(
            files,
            |file| &mut file.versions,
            "a version",
            Style::Version,
            &mut words,
            MOST_IDS,
        ) {
            self.declare_version(name, version);
        }
        for (name, profile) in self.gather(
            files,
            |file| &mut file.profiles,
            "a profile",
            Style::Lower,
            &mut words,
            MOST_PROFILES,
        ) {
            self.profile(name, profile, &mut words);
        }
        let room = MOST_FEATURES - self.model.features.len();
        for (name, extension) in self.gather(
            files,
            |file| &mut file.extensions,
            "an extension",
            Style::Lower,
            &mut words,
            room,
        ) {
            self.extension(name, extension, &mut words);
        }
        for (name, members) in self.gather(
            files,
            |file| &mut file.aliases,
            "an alias",
            Style::Alias,
            &mut words,
            MOST_IDS,
        ) {
            let members = self.features(&members);
            self.model.aliases.push((name.into_inner(), members));
        }
        for (name, level) in self.gather(
            files,
            |file| &mut file.levels,
            "a level",
            Style::Level,
            &mut words,
            MOST_IDS,
        ) {
            self.level(name, level);
        }
        for (name, ty) in
            self.gather(files, |file| &mut file.types, "a type", Style::Lower, &mut types, MOST_IDS)
        {
            self.declare_type(name, ty, &mut types);
        }
        for (name, declared) in self.gather(
            files,
            |file| &mut file.enums,
            "an enum",
            Style::Lower,
            &mut types,
            MOST_IDS,
        ) {
            self.declare_enum(name, declared);
        }
        let sets = self.gather(
            files,
            |file| &mut file.sets,
            "a set",
            Style::Lower,
            &mut Namespace::default(),
            usize::MAX,
        );
        self.declare_sets(&sets);
        self.model.sets =
            self.sets.iter().map(|(name, types)| (name.to_string(), types.clone())).collect();

        let model = &self.model;
        let lacking = [
            (model.versions.is_empty(), "version"),
            (model.features.is_empty(), "profile"),
            (model.levels.is_empty(), "level"),
            (model.types.iter().all(|ty| ty.class != TypeClass::Shape), "type of class `shape`"),
        ];
        for (_, what) in lacking.into_iter().filter(|(is_lacking, _)| *is_lacking) {
            self.diagnostics.absent(format!("the specification declares no {what}"));
        }
    }

    /// One table from all the files, with its names vetted.
    fn gather<T>(
        &mut self,
        files: &mut [CatalogFile],
        table: fn(&mut CatalogFile) -> &mut Entries<T>,
        what: &str,
        style: Style,
        names: &mut Namespace,
        most: usize,
    ) -> Entries<T> {
        let mut entries = Entries::new();
        for (name, entry) in files.iter_mut().flat_map(|file| take(table(file))) {
            if entries.len() == most {
                self.diagnostics.error(
                    name.span(),
                    format!("there is no room for {what} after the first {most}"),
                );
                break;
            }
            refuse_reserved(&mut self.diagnostics, what, &name, &RESERVED_WORDS);
            vet(&mut self.diagnostics, what, &name, style);
            if names.claim_loosely(&mut self.diagnostics, &name) {
                entries.insert(name, entry);
            }
        }
        entries
    }

    fn declare_version(&mut self, name: Text, version: syntax::Version) {
        let numbers = |name: &str| {
            name.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u64>>>()
        };
        if let Some(last) = self.model.versions.last()
            && numbers(name.get_ref()).is_some_and(|these| Some(these) <= numbers(&last.name))
        {
            self.diagnostics
                .error(name.span(), format!("version {name} follows {}", last.name))
                .help("list versions oldest first; files are read in the order of their paths");
        }
        let syntax::Version { draft, dynamic_shapes } = version;
        self.model.versions.push(model::Version { name: name.into_inner(), draft, dynamic_shapes });
    }

    fn profile(&mut self, name: Text, profile: syntax::Profile, words: &mut Namespace) {
        let id = FeatureId(self.model.features.len());
        if profile.implied_fallback && self.model.implied_fallback.replace(id).is_some() {
            self.diagnostics.error(name.span(), "only one profile can be the `implied_fallback`");
        }
        let formerly = former_names(&mut self.diagnostics, &name, &profile.formerly, words);
        self.add_feature(
            name.span(),
            model::Feature {
                formerly,
                name: name.into_inner(),
                summary: profile.summary,
                is_profile: true,
                since: VersionId(0),
                owners: Features::from([id]),
                experimental: false,
            },
        );
    }

    fn extension(&mut self, name: Text, extension: syntax::Extension, words: &mut Namespace) {
        if extension.profiles.is_empty() {
            self.diagnostics.error(
                name.span(),
                format!("no profile owns `{name}`, so no target can meet a requirement for it"),
            );
        }
        let formerly = former_names(&mut self.diagnostics, &name, &extension.formerly, words);
        let owners = extension.profiles.iter().map(|owner| self.current_feature_name(owner));
        let owners = Vec::from_iter(owners);
        let profiles = self
            .model
            .features
            .iter()
            .filter(|feature| feature.is_profile)
            .map(|feature| &feature.name);
        let owners = owners
            .iter()
            .filter_map(|owner| find(&mut self.diagnostics, "profile", owner, profiles.clone()));
        let feature = model::Feature {
            name: name.to_string(),
            summary: extension.summary,
            is_profile: false,
            owners: owners.map(FeatureId).collect(),
            since: self.version_or(extension.since.as_ref(), VersionId(0)),
            experimental: extension.experimental,
            formerly,
        };
        self.add_feature(name.span(), feature);
    }

    fn add_feature(&mut self, at: Span, feature: model::Feature) {
        if at.start >= self.overlay_start {
            self.overlay_features.insert(FeatureId(self.model.features.len()));
        }
        self.model.features.push(feature);
    }

    fn level(&mut self, name: Text, level: syntax::Level) {
        if self.model.levels.is_empty() {
            let mut names = Namespace::default();
            for limit in level.limits.keys() {
                vet(&mut self.diagnostics, "a limit", limit, Style::Upper);
                names.claim_loosely(&mut self.diagnostics, limit);
                self.model.limits.push(limit.get_ref().clone());
            }
            for needed in ["MAX_RANK", "MAX_LOG2_SIZE"]
                .into_iter()
                .filter(|needed| !level.limits.contains_key(*needed))
            {
                self.diagnostics.error(name.span(), format!("the first level must give {needed}"));
            }
        }
        if let Some(first) = self.model.levels.first().filter(|_| name.get_ref() == "none") {
            let message =
                format!("level `{}` comes before `none`, and so would be the default", first.name);
            self.diagnostics
                .error(name.span(), message)
                .help("declare it later; files are read in the order of their paths");
        }
        let earlier = self.model.levels.iter().map(|level| &level.name);
        let like = level
            .like
            .as_ref()
            .and_then(|like| find(&mut self.diagnostics, "earlier level", like, earlier));
        let mut values: Vec<Option<i64>> = match like {
            Some(like) => self.model.levels[like].limits.iter().copied().map(Some).collect(),
            None => vec![None; self.model.limits.len()],
        };
        for (limit, value) in &level.limits {
            let most = if limit.get_ref() == "MAX_LOG2_SIZE" { 63 } else { i64::MAX };
            if !(0..=most).contains(value.get_ref()) {
                self.diagnostics.error(value.span(), format!("{limit} must be from 0 to {most}"));
            }
            if let Some(id) = self.limit(limit) {
                values[id.0] = Some(*value.get_ref());
            }
        }
        for (limit, _) in self.model.limits.iter().zip(&values).filter(|(_, value)| value.is_none())
        {
            self.diagnostics
                .error(name.span(), format!("level `{name}` lacks {limit}"))
                .help("give it, or name a level that this one is `like`");
        }
        let limits = values.into_iter().map(Option::unwrap_or_default).collect();
        self.model.levels.push(model::Level {
            name: name.into_inner(),
            summary: level.summary,
            limits,
        });
    }
}
