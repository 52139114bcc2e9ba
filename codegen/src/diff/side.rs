//! Finds out what an argument of `diff` names, and reads it.

use std::io;
use std::path::Path;

use annotate_snippets::Renderer;

use super::git;
use crate::check::check;
use crate::model::Model;
use crate::source::Sources;
use crate::statements::Statements;
use crate::xml::{self, Types};

pub struct Side {
    pub statements: Statements,
    pub types: Types,
    /// `None` for a `tosa.xml`.
    pub model: Option<Model>,
}

impl Side {
    pub fn of(model: Model) -> Self {
        Self { statements: Statements::of(&model), types: Types::of(&model), model: Some(model) }
    }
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
    let (old_toml, new_toml) = (read_toml(old)?, read_toml(new)?);
    let models = old_toml.iter().chain(&new_toml).flat_map(|side| &side.model);
    let types = models.map(Types::of).fold(Types::default(), Types::or).or(Types::bundled());
    let or_xml = |toml: Option<Side>, path| match toml {
        Some(side) => Ok(side),
        None => xml::read(path, &types).map(|statements| Side { statements, types: types.clone(), model: None }),
    };
    Ok([or_xml(old_toml, old)?, or_xml(new_toml, new)?])
}

/// `None` for a file. A path that exists wins over a revision of the same name.
fn read_toml(name: &Path) -> io::Result<Option<Side>> {
    let mut sources = Sources::default();
    if name.is_dir() {
        sources.add_directory(name)?;
    } else if name.exists() {
        return Ok(None);
    } else {
        git::add_revision(&mut sources, &name.to_string_lossy())?;
    }
    checked(&sources).map(Side::of).map(Some)
}
