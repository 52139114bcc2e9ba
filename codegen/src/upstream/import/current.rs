//! What a spec directory says now: its text, its checked model, and that in the common form.

use std::io;

use super::directory::Directory;
use crate::check::despite_expressions;
use crate::model::Model;
use crate::source::Sources;
use crate::upstream::common::CommonSpec;
use crate::upstream::diff;

pub struct Current {
    pub sources: Sources,
    pub model: Model,
    pub spec: CommonSpec,
}

impl Current {
    pub fn of(directory: &Directory) -> io::Result<Self> {
        let sources = directory.sources();
        // An earlier import may have left a rule without its argument, which this one may bring back.
        let model = match despite_expressions(&sources) {
            Some(model) => model,
            None if sources.files.is_empty() => Model::default(),
            None => diff::checked(&sources)?,
        };
        Ok(Self { spec: CommonSpec::in_force(&model), model, sources })
    }
}
