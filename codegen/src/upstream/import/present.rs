//! A spec directory as the import finds it.

use std::io;

use super::draft::Draft;
use crate::check::despite_expressions;
use crate::model::Model;
use crate::source::Sources;
use crate::upstream::common::CommonSpec;
use crate::upstream::diff;

pub struct Present {
    pub sources: Sources,
    pub model: Model,
    pub spec: CommonSpec,
}

impl Present {
    pub fn of(draft: &Draft) -> io::Result<Self> {
        let sources = draft.sources();
        // An earlier import may have left a rule without its argument, which this one may bring back.
        let model = match despite_expressions(&sources) {
            Some(model) => model,
            None if sources.files.is_empty() => Model::default(),
            None => diff::checked(&sources)?,
        };
        Ok(Self { spec: CommonSpec::in_force(&model), model, sources })
    }
}
