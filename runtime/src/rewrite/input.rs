//! The model that is to be rewritten: a whole file, or one part of a container.

use tosa_tables::tables::Tables;

use super::ModelFormat;
use crate::read::container::{self, Model};
use crate::read::mlir::Mentions;
use crate::read::{self, Document, Read, Source};
use crate::report::diagnostic::Diagnostic;
use crate::{Checker, Report};

/// How many of a container's parts a refusal names.
const MOST_NAMED: usize = 16;

pub struct Input<'a> {
    pub file: &'a [u8],
    part: Option<Model<'a>>,
}

impl<'a> Input<'a> {
    /// With the checker for it. A part has the target that it was exported for, unless one is set.
    pub fn open(checker: &Checker, file: &'a [u8]) -> Result<(Checker, Self), Report> {
        let refuse = |message: String, help: String| {
            checker.refusal(Diagnostic::unreadable(None, message).help(help))
        };
        let mut container = match (container::open(file), &checker.part) {
            (Some(container), _) => {
                container.map_err(|unreadable| checker.unreadable(*unreadable))?
            }
            (None, None) => return Ok((checker.clone(), Self { file, part: None })),
            (None, Some(name)) => {
                return Err(refuse(
                    format!("there is no part `{name}`, as this file is one model"),
                    "leave out --part".to_owned(),
                ));
            }
        };
        let Some(part) =
            container.parts.iter().find(|part| Some(&part.name) == checker.part.as_ref())
        else {
            let names =
                Vec::from_iter(container.parts.iter().take(MOST_NAMED).map(|part| &*part.name));
            let message = match &checker.part {
                Some(name) => format!("this container has no part `{name}`"),
                None => {
                    "this is a container, which only the tool that made it can write".to_owned()
                }
            };
            return Err(refuse(
                message,
                format!("name one of its models with --part: {}", names.join(", ")),
            ));
        };
        let model = container.models.swap_remove(part.model);
        let own = match model.tosa_spec.filter(|_| checker.own_target().is_none()) {
            Some(spec) => {
                checker.clone().target(String::from_utf8_lossy(spec)).map_err(|error| {
                    refuse(
                        format!("in tosa_spec: {error}"),
                        "pass --target, which overrides the delegate's own".to_owned(),
                    )
                })?
            }
            None => checker.clone(),
        };
        Ok((own, Self { file, part: Some(model) }))
    }

    /// With where it mentions each value, if it is MLIR text and is to be written as that.
    pub fn read(
        &self,
        tables: &'static Tables,
        format: ModelFormat,
    ) -> Read<'a, (Document<'a>, Option<Mentions<'a>>)> {
        let source = Source::whole(self.file);
        match (&self.part, format) {
            (Some(model), _) => Ok((model.read(tables)?, None)),
            (None, ModelFormat::Tosa) => Ok((read::read(tables, source)?, None)),
            (None, ModelFormat::Mlir) => read::read_for_editing(tables, source),
        }
    }
}
