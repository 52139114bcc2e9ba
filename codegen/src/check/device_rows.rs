//! Works out which rows a device lacks, from a list of what it `has` or from a `lacks`.

use std::collections::{BTreeMap, BTreeSet};

use super::SpecChecker;
use super::load::Files;
use super::restrictions::operators_called;
use super::rows::TupleExpander;
use crate::model::{Constness, DeviceId, Devices, Gap, Operator, Restriction, Row, TypeId};
use crate::syntax::{self, Entries, Item, Spanned};

type Tuples = BTreeSet<Vec<Option<TypeId>>>;

/// By the index of each operator that a device has, which of its rows; `None` for all.
type List = BTreeMap<usize, Option<Tuples>>;

/// Turns each device's list of what it has into what it lacks.
pub(super) fn apply_lists(checker: &mut SpecChecker, files: &Files) {
    let mut lists: Vec<Option<List>> = Vec::new();
    let written = files.catalogs.iter().flat_map(|file| file.devices.values());
    for (id, written) in checker.model.device_ids().zip(written) {
        let mut list = checker.model[id].like.and_then(|like| lists[like.0].clone());
        if let Some(entries) = &written.has {
            read_list(checker, entries, list.get_or_insert_default());
        }
        if let Some(list) = &list {
            (0..checker.model.operators.len()).for_each(|index| apply(checker, id, list, index));
        }
        lists.push(list);
    }
}

/// A later entry for an operator replaces an earlier one.
fn read_list(checker: &mut SpecChecker, entries: &Entries<Spanned<Item>>, list: &mut List) {
    for (name, value) in entries {
        let operators = operators_called(checker, name);
        match value.get_ref() {
            Item::Bool(true) => list.extend(operators.iter().map(|index| (*index, None))),
            Item::Bool(false) => list.retain(|index, _| !operators.contains(index)),
            _ => {
                let tuples = tuples_of(checker, &operators, Item::one_or_many(value));
                list.extend(operators.into_iter().zip(tuples.into_iter().map(Some)));
            }
        }
    }
}

fn apply(checker: &mut SpecChecker, device: DeviceId, list: &List, index: usize) {
    let (model, operator) = (&checker.model, &checker.model.operators[index]);
    let gap = match list.get(&index) {
        Some(None) => return,
        None if is_constant(operator) => return,
        None => Gap::default(),
        Some(Some(kept)) => {
            let offered = all_rows(operator).filter(|row| model.is_in_target(&model[device], row));
            let tuples = Tuples::from_iter(offered.map(|row| row.types.clone()));
            match Vec::from_iter(tuples.difference(kept).cloned()) {
                tuples if tuples.is_empty() => return,
                tuples => Gap { tuples, ..Gap::default() },
            }
        }
    };
    let (operator, devices) = (&mut checker.model.operators[index], Devices::from([device]));
    if take_away(operator, &gap, &devices) {
        operator.restrictions.push(Restriction {
            devices,
            gap: Some(gap),
            ..Restriction::default()
        });
    }
}

/// No vendor lists the operators that only hold a constant.
fn is_constant(operator: &Operator) -> bool {
    let gives_constant = |output: &crate::model::Argument| output.constness != Constness::Free;
    operator.inputs.is_empty() && operator.outputs.iter().any(gives_constant)
}

/// What a `lacks` comes to for each of `operators`; `None` where it names no row.
pub(super) fn gaps(
    checker: &mut SpecChecker,
    written: &syntax::Gap,
    operators: &[usize],
) -> Vec<Option<Gap>> {
    let types = Vec::from_iter(written.types.iter().filter_map(|name| checker.element_type(name)));
    let gap = |tuples: Tuples| {
        let is_nothing = types.is_empty() && tuples.is_empty() && !written.tuples.is_empty();
        let (types, tuples, help) = (types.clone(), Vec::from_iter(tuples), written.help.clone());
        (!is_nothing).then_some(Gap { types, tuples, help })
    };
    tuples_of(checker, operators, &written.tuples).into_iter().map(gap).collect()
}

/// Marks the rows of the gap as lacked. Returns whether the operator has any.
pub(super) fn take_away(operator: &mut Operator, gap: &Gap, devices: &Devices) -> bool {
    let legacy = operator.legacy.iter_mut().flat_map(|legacy| &mut legacy.rows);
    let covered = operator.rows.iter_mut().chain(legacy).filter(|row| gap.covers(row));
    covered.map(|row| row.lacked_by.extend(devices)).count() > 0
}

/// For each operator, the rows that the items name. An item that names none of any is reported.
fn tuples_of(
    checker: &mut SpecChecker,
    operators: &[usize],
    items: &[Spanned<Item>],
) -> Vec<Tuples> {
    let mut found = vec![Tuples::new(); operators.len()];
    for item in items {
        let mut is_row = operators.is_empty();
        for (index, found) in operators.iter().zip(&mut found) {
            let named = named_rows(checker, *index, item);
            is_row |= !named.is_empty();
            found.extend(named);
        }
        if !is_row {
            checker.diagnostics.warning(item.span(), "TOSA has no such row").help(
                "`tosa-check query` shows an operator's rows, and an overlay's `[[supports]]` adds one",
            );
        }
    }
    found
}

/// An array is a tuple, and a type or a `@set` stands for the rows that start with it.
fn named_rows(checker: &mut SpecChecker, index: usize, item: &Spanned<Item>) -> Tuples {
    let operators = std::mem::take(&mut checker.model.operators);
    let rows = Tuples::from_iter(all_rows(&operators[index]).map(|row| row.types.clone()));
    let rows = rows.into_iter();
    let named = match (item.get_ref(), Item::text(item)) {
        (Item::List(cells), _) => {
            let tuple = Spanned::new(item.span(), cells.clone());
            let expanded = TupleExpander::new(checker).expand(&operators[index], &tuple);
            let expanded = Tuples::from_iter(expanded.into_iter().map(|(types, _)| types));
            rows.filter(|types| expanded.contains(types)).collect()
        }
        (_, Some(name)) => {
            let first = TupleExpander::new(checker).types_named(&name);
            rows.filter(|types| matches!(types[..], [Some(ty), ..] if first.contains(&ty)))
                .collect()
        }
        _ => {
            checker.diagnostics.error(item.span(), "expected a type, a `@set` or a tuple");
            Tuples::new()
        }
    };
    checker.model.operators = operators;
    named
}

fn all_rows(operator: &Operator) -> impl Iterator<Item = &Row> {
    operator.rows.iter().chain(operator.legacy.iter().flat_map(|legacy| &legacy.rows))
}
