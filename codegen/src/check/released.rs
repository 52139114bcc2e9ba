//! Warns of a row that joins a released version only because nobody gave it a `since`.

use std::collections::BTreeMap;

use super::SpecChecker;
use super::rows::Placed;
use crate::model::{Features, Model, Operator, Role, Row, TypeId, VersionId};
use crate::syntax::{CatalogFile, OperatorFile};

/// By version and operator, the rows that it was released with. They have only the written columns.
#[derive(Default)]
pub struct Record(BTreeMap<VersionId, BTreeMap<String, Vec<Row>>>);

impl SpecChecker {
    /// The record is history, so a name in it need not exist any more.
    pub(super) fn read_released(&mut self, files: &[CatalogFile]) {
        for (version, operators) in files.iter().flat_map(|file| &file.released) {
            let Some(since) = self.version(version) else { continue };
            let record = self.released.0.entry(since).or_default();
            for (operator, rows) in operators {
                let rows = rows.iter().filter_map(|row| parse(&self.model, row, since));
                record.entry(operator.to_string()).or_default().extend(rows);
            }
        }
    }

    /// Where no record tells what a version had, the base's own rows do.
    pub(super) fn report_undated(
        &mut self,
        operator: &Operator,
        file: &OperatorFile,
        placed: &[Placed<'_>],
    ) {
        let version = &self.model[operator.since];
        let columns = operator.variables.iter().filter(|one| one.role == Role::Written).count();
        let record = self.released.0.get(&operator.since);
        let recorded = [&operator.name].into_iter().chain(&operator.formerly);
        let recorded = recorded.filter_map(|name| record?.get(name)).flatten();
        // An operator that is not on record and states its version has dated all its rows.
        if version.draft || (file.since.is_some() && recorded.clone().next().is_none()) {
            return;
        }
        let is_trusted = |one: &&Placed<'_>| {
            one.support.since.is_some() || (record.is_none() && one.span.start < self.overlay_start)
        };
        let mut known: BTreeMap<&[Option<TypeId>], Vec<&Row>> = BTreeMap::new();
        for row in recorded {
            known.entry(&row.types).or_default().push(row);
        }
        for one in placed.iter().filter(is_trusted) {
            known.entry(&one.row.types[..columns]).or_default().push(&one.row);
        }

        let mut last_reported = None;
        for one in placed.iter().filter(|one| !is_trusted(one)) {
            // No target of the released version has an overlay's own extension.
            let mut row = one.row.clone();
            row.any_of.retain(|way| way.is_disjoint(&self.overlay_features));
            let mut same_tuple = known.get(&row.types[..columns]).into_iter().flatten();
            if row.any_of.is_empty()
                || same_tuple.any(|old| self.model.covers(old, &row))
                || last_reported.replace(one.span.start) == Some(one.span.start)
            {
                continue;
            }
            let (tuple, name) = (self.model.tuple_text(operator, &row), &version.name);
            let draft = self.model.versions.iter().find(|version| version.draft);
            let date = draft.map_or("a later `since`".to_owned(), |draft| {
                format!("`since = \"{}\"`", draft.name)
            });
            self.diagnostics
                .warning(
                    one.span.clone(),
                    format!("the row {tuple} has no `since`, so it changes TOSA {name}, which is released"),
                )
                .help(format!("give its block {date}, or `since = \"{name}\"` if that is meant"));
        }
    }
}

/// From `i8 i32: pro_int|pro_fp+int64`.
fn parse(model: &Model, text: &str, since: VersionId) -> Option<Row> {
    let (types, requirement) = text.split_once(':')?;
    let ty = |name: &str| if name == "-" { Some(None) } else { model.type_named(name).map(Some) };
    let way = |way: &str| {
        way.split('+').map(|name| model.feature_named(name.trim())).collect::<Option<Features>>()
    };
    Some(Row {
        types: types.split_whitespace().map(ty).collect::<Option<_>>()?,
        sizes: Vec::new(),
        since,
        any_of: requirement.split('|').filter_map(way).collect(),
        ..Row::default()
    })
}
