//! The parts of an operator that only some targets have.

use super::Cell::{self, Code, Prose, Run};
use super::{Gate, Gated, Line, Page, Table, help, names, only_device};
use crate::model::{
    AttributeKind, Constness, Features, Presence, Requirement, Role, Row, TypeId, VersionId,
};

impl<'a> Page<'a> {
    pub(super) fn tuples(self) -> Table {
        let lines = self.operator.rows.iter().map(|row| self.row(row, Gated::Tuple));
        Table::new("Tuples", self.row_header(), lines)
    }

    pub(super) fn legacy_tuples(self) -> Table {
        let lines = self.operator.legacy.iter().flat_map(|legacy| {
            legacy.rows.iter().map(move |row| {
                let mut line = self.row(row, Gated::Legacy);
                line.cells.push(Prose(format!("{}; use {}", legacy.reason, legacy.instead)));
                line
            })
        });
        Table::new("Legacy tuples", self.row_header().chain(["Reason"]), lines)
    }

    /// What a version or an extension allows besides tuples.
    pub(super) fn options(self) -> Table {
        let Self { model, operator } = self;
        let mut lines = Vec::new();
        let mut add = |name: &str, what: &str, since: VersionId, needs: Features| {
            if since > operator.since || !needs.is_empty() {
                let since = needs
                    .iter()
                    .map(|id| model[*id].since)
                    .fold(since.max(operator.since), Ord::max);
                let what = Run(vec![Code(name.into()), Prose(format!(" {what}"))]);
                lines.push(self.gated(
                    vec![what],
                    Gated::Option,
                    since,
                    [needs].into(),
                    Vec::new(),
                ));
            }
        };
        for input in &operator.inputs {
            if input.presence != Presence::Required {
                add(&input.name, "is given", input.since, Features::new());
            }
            if let Constness::RequiredUnless(id) = input.constness {
                add(&input.name, "is not a constant", input.since, [id].into());
            }
        }
        for attribute in &operator.attributes {
            add(&attribute.name, "is not its default", attribute.since, Features::new());
            if let AttributeKind::Enum(id) = attribute.kind {
                for value in &model[id].values {
                    add(
                        &attribute.name,
                        &format!("is {}", value.name),
                        operator.since,
                        value.needs.clone(),
                    );
                }
            }
        }
        for rule in &operator.rules {
            if let Some(id) = rule.unless {
                add(&rule.id, "need not hold", operator.since, [id].into());
            }
            if let Some(until) = rule.until.filter(|until| until.0 + 1 < model.versions.len()) {
                add(&rule.id, "need not hold", VersionId(until.0 + 1), Features::new());
            }
        }
        if let Some(device) = only_device(model) {
            lines.retain(|line| {
                line.gate.iter().all(|gate| {
                    let row =
                        Row { since: gate.since, any_of: gate.any_of.clone(), ..Row::default() };
                    model.is_in_target(device, &row)
                })
            });
        }
        Table::new("Options", ["Allows that", "Since", "Needs"], lines)
    }

    pub(super) fn remedies(self) -> Table {
        let lines = self.operator.remedies.iter().map(|remedy| {
            let tuples =
                remedy.tuples.iter().map(|tuple| Vec::from_iter(self.written(tuple)).join(", "));
            [Cell::Stack(tuples.map(Code).collect()), help(&remedy.help)]
        });
        Table::new("Remedies", ["Refused types", "Instead"], lines)
    }

    fn written_columns(self) -> impl Iterator<Item = &'a str> {
        let written = self.operator.variables.iter().take_while(|one| one.role == Role::Written);
        written.map(|variable| &*variable.name)
    }

    fn written(self, tuple: &[Option<TypeId>]) -> impl Iterator<Item = &'a str> {
        tuple
            .iter()
            .zip(self.written_columns())
            .map(|(ty, _)| ty.map_or("-", |id| &self.model[id].name))
    }

    fn row_header(self) -> impl Iterator<Item = &'a str> {
        let sizes = self.operator.sizes.iter().map(String::as_str);
        self.written_columns().chain(sizes).chain(["Since", "Needs"])
    }

    fn row(self, row: &Row, kind: Gated) -> Line {
        let cells =
            self.written(&row.types).map(str::to_owned).chain(row.sizes.iter().map(i64::to_string));
        let types = row.types.iter().take(self.written_columns().count()).flatten().copied();
        let mut line = self.gated(
            cells.map(Code).collect(),
            kind,
            row.since,
            row.any_of.clone(),
            types.collect(),
        );
        line.gate.iter_mut().for_each(|gate| gate.lacked_by.clone_from(&row.lacked_by));
        line
    }

    fn gated(
        self,
        mut cells: Vec<Cell>,
        kind: Gated,
        since: VersionId,
        any_of: Requirement,
        types: Vec<TypeId>,
    ) -> Line {
        let needs = Vec::from_iter(any_of.iter().map(|way| names(self.model, way, " + ")));
        cells.extend([Prose(self.model[since].name.clone()), Code(needs.join(" or "))]);
        Line {
            cells,
            gate: Some(Gate { kind, since, any_of, types, lacked_by: Default::default() }),
        }
    }
}
