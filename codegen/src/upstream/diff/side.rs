//! Finds out what an argument of `diff` names, and reads it.

use std::io;
use std::path::Path;

use annotate_snippets::Renderer;

use super::change::Subject;
use super::git;
use super::value::Called;
use crate::check::check;
use crate::model::{DeviceId, Model};
use crate::source::Sources;
use crate::upstream::common::{CommonSpec, Operator, Renames};
use crate::upstream::xml::{self, Types};

pub struct Side {
    pub spec: CommonSpec,
    pub types: Types,
    /// `None` for a `tosa.xml`.
    pub model: Option<Model>,
    /// What the TOML itself calls each thing, by the name under which that is compared.
    pub names: Vec<(Subject, String, Called)>,
}

impl Side {
    /// `None` too for an operator that is withdrawn, and of which only the name is left.
    pub fn operator(&self, name: &str) -> Option<&Operator> {
        self.spec.operators.get(name).filter(|operator| !operator.arguments.is_empty())
    }

    pub fn of_xml(spec: CommonSpec, types: Types) -> Self {
        Self { spec, types, model: None, names: Vec::new() }
    }

    /// `other` has the renames of the other side, if that is TOML too.
    pub fn of_toml(mut model: Model, other: Option<&Renames>) -> Self {
        let own_names = names_of(&model);
        Renames::of(&model).apply(&mut model);
        other.inspect(|renames| renames.apply(&mut model));
        let names = names_of(&model).into_iter().zip(own_names);
        Self {
            spec: if other.is_some() {
                CommonSpec::of(&model)
            } else {
                CommonSpec::in_force(&model)
            },
            types: Types::of(&model),
            names: names
                .map(|((subject, present), (_, own))| (subject, present.name, own))
                .collect(),
            model: Some(model),
        }
    }
}

fn names_of(model: &Model) -> Vec<(Subject, Called)> {
    let types = model.types.iter().map(|one| (Subject::Type, &one.name, &one.formerly));
    let features = model.features.iter().filter(|one| !one.is_withdrawn).map(|one| {
        (
            if one.is_profile { Subject::Profile } else { Subject::Extension },
            &one.name,
            &one.formerly,
        )
    });
    let operators = model.operators.iter().map(|one| (Subject::Operator, &one.name, &one.formerly));
    let called = |(subject, name, formerly): (_, &String, &Vec<String>)| {
        (subject, Called { name: name.clone(), formerly: formerly.iter().cloned().collect() })
    };
    types.chain(features).chain(operators).map(called).collect()
}

/// Fails with the checker's report if the TOML has errors.
pub fn checked(sources: &Sources) -> io::Result<Model> {
    let (model, diagnostics) = check(sources);
    model.ok_or_else(|| {
        let report = diagnostics.render(sources, &Renderer::plain());
        let root = sources.roots.join(", ");
        io::Error::other(format!("{root} has mistakes\n\n{}", report.trim_end()))
    })
}

/// The TOML is read first, since the XML may use a type that only the TOML declares.
pub fn read_pair(old: &Path, new: &Path) -> io::Result<[Side; 2]> {
    let [old_toml, new_toml] = [read_toml(old)?, read_toml(new)?];
    let types = old_toml.as_ref().or(new_toml.as_ref()).map(Types::of).unwrap_or_default();
    let [old_renames, new_renames] =
        [&old_toml, &new_toml].map(|one| one.as_ref().map(Renames::of));
    // If each side has the other's name as an earlier one, the new side decides.
    let old_renames = old_renames.map(|old| new_renames.iter().fold(old, Renames::yielding_to));
    let side = |toml, path, other: Option<Renames>| match toml {
        Some(model) => Ok(Side::of_toml(model, other.as_ref())),
        None => {
            let types = types.clone().or(Types::bundled());
            xml::read(path, &types).map(|spec| Side::of_xml(spec, types))
        }
    };
    Ok([side(old_toml, old, new_renames)?, side(new_toml, new, old_renames)?])
}

/// `None` if neither name is a device's.
pub fn read_devices(names: [&Path; 2], sources: &Sources) -> io::Result<Option<[Side; 2]>> {
    let words = names.map(Path::to_string_lossy);
    let model = checked(sources)?;
    let [old, new] = words.map(|word| model.device_called(&word));
    if old.is_err() && new.is_err() {
        return Ok(None);
    }
    let side = |mut model: Model, id: Result<DeviceId, String>| {
        model.keep_only_device(id.map_err(io::Error::other)?);
        let renames = Renames::of(&model);
        io::Result::Ok(Side::of_toml(model, Some(&renames)))
    };
    Ok(Some([side(model, old)?, side(checked(sources)?, new)?]))
}

/// `None` for a file. A path that exists wins over a revision of the same name.
fn read_toml(name: &Path) -> io::Result<Option<Model>> {
    let mut sources = Sources::default();
    if name.is_dir() {
        sources.add_directory(name)?;
    } else if name.exists() {
        return Ok(None);
    } else {
        git::add_revision(&mut sources, &name.to_string_lossy())?;
    }
    checked(&sources).map(Some)
}
