//! Warns of a row that joins a released version only because nobody gave it a `since`.

use std::collections::BTreeMap;
use std::ptr;

use super::Placed;
use crate::check::SpecChecker;
use crate::model::{Features, Model, Operator, Role, Row, TypeId, VersionId};
use crate::syntax::{CatalogFile, OperatorFile};

/// By version and operator, the rows that it was released with. They have only the written columns.
#[derive(Default)]
pub struct Record(BTreeMap<VersionId, BTreeMap<String, Vec<Row>>>);

impl Record {
    /// The record is history, so a name in it need not exist any more.
    pub fn read(checker: &mut SpecChecker, files: &[CatalogFile]) -> Self {
        let mut whole = Self::default();
        for (version, operators) in files.iter().flat_map(|file| &file.released) {
            let Some(since) = checker.version(version) else { continue };
            let record = whole.0.entry(since).or_default();
            for (operator, rows) in operators {
                let rows = rows.iter().filter_map(|row| parse(&checker.model, row, since));
                record.entry(operator.to_string()).or_default().extend(rows);
            }
        }
        whole
    }

    /// The first version that is not on record as lacking an operator of these names.
    pub fn first_version_of(&self, model: &Model, operator: &Operator) -> VersionId {
        let names = || operator.formerly.iter().chain([&operator.name]);
        let may_have_it = |id: &VersionId| {
            self.0.get(id).is_none_or(|record| names().any(|name| record.contains_key(name)))
        };
        let newest = VersionId(model.versions.len() - 1);
        (0..newest.0).map(VersionId).find(may_have_it).unwrap_or(newest)
    }

    /// Where no record tells what a version had, the base's own rows do.
    pub fn report_undated(
        &self,
        checker: &mut SpecChecker,
        operator: &Operator,
        file: &OperatorFile,
        placed: &[Placed<'_>],
    ) {
        let version = &checker.model[operator.since];
        let columns = operator.variables.iter().filter(|one| one.role == Role::Written).count();
        let record = self.0.get(&operator.since);
        let recorded = [&operator.name].into_iter().chain(&operator.formerly);
        let recorded = recorded.filter_map(|name| record?.get(name)).flatten();
        // An operator that is not on record and states its version has dated all its rows.
        if version.draft || (file.since.is_some() && recorded.clone().next().is_none()) {
            return;
        }
        let is_trusted = |one: &&Placed<'_>| {
            one.support.since.is_some()
                || (record.is_none() && one.span.start < checker.overlay_start)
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
            row.any_of.retain(|way| way.iter().all(|id| !checker.model[*id].is_of_overlay));
            let mut same_tuple = known.get(&row.types[..columns]).into_iter().flatten();
            if row.any_of.is_empty()
                || same_tuple.any(|old| checker.model.covers(old, &row))
                || last_reported.replace(one.span.start) == Some(one.span.start)
            {
                continue;
            }
            let (tuple, name) = (checker.model.tuple_text(operator, &row), &version.name);
            let draft = checker.model.versions.iter().find(|version| version.draft);
            let date = draft.map_or("a later `since`".to_owned(), |draft| {
                format!("`since = \"{}\"`", draft.name)
            });
            // To date the whole block would take its other rows out of the released version.
            let is_new = |other: &Placed<'_>| !known.contains_key(&other.row.types[..columns]);
            let mut others = placed.iter().filter(|other| ptr::eq(other.support, one.support));
            let is_alone = others.all(|other| ptr::eq(other, one) || is_new(other));
            let action =
                if is_alone { "give its block" } else { "move this row to a new block with" };
            checker.diagnostics
                .warning(
                    one.span.clone(),
                    format!("the row {tuple} has no `since`, so it changes TOSA {name}, which is released"),
                )
                .help(format!("{action} {date}, or `since = \"{name}\"` if that is meant"));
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
