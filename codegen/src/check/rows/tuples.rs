//! Expands a written tuple, whose cells may be sets, into the tuples that it stands for.

use std::collections::BTreeSet;

use crate::check::SpecChecker;
use crate::check::names::find;
use crate::model::{Operator, Role, TypeId};
use crate::syntax::{Entries, Item, Spanned, Text, Tuple};

/// Cells multiply, so a short file could otherwise ask for any number of rows.
const MOST_ROWS: usize = 20_000;

/// The types and the sizes of one row.
pub type Cells = (Vec<Option<TypeId>>, Vec<i64>);

enum Cell {
    Types(Vec<TypeId>),
    SameAs(usize),
    Absent,
}

impl Cell {
    fn choices(&self) -> usize {
        match self {
            Self::Types(types) => types.len(),
            Self::SameAs(_) | Self::Absent => 1,
        }
    }
}

/// Expands the tuples of one operator.
pub struct TupleExpander<'a> {
    pub checker: &'a mut SpecChecker,
    /// The catalog's, then the operator's own. A later one hides an earlier one.
    sets: Vec<(Text, Vec<TypeId>)>,
    /// How many more rows the operator may have.
    room: usize,
}

impl<'a> TupleExpander<'a> {
    pub fn new(checker: &'a mut SpecChecker) -> Self {
        Self { sets: checker.sets.clone(), checker, room: MOST_ROWS }
    }

    /// With more sets, each of which may hold those before it.
    pub fn with_sets(checker: &'a mut SpecChecker, sets: &Entries<Vec<Text>>) -> Self {
        let mut expander = Self::new(checker);
        for (name, members) in sets {
            expander.checker.declare("set", name);
            let types: BTreeSet<TypeId> =
                members.iter().flat_map(|member| expander.types_named(member)).collect();
            expander.sets.push((name.clone(), types.into_iter().collect()));
        }
        expander
    }

    pub fn into_sets(self) -> Vec<(Text, Vec<TypeId>)> {
        self.sets
    }

    /// A type, or the members of `@set`.
    pub fn types_named(&mut self, name: &Text) -> Vec<TypeId> {
        let Some(set) = name.get_ref().strip_prefix('@') else {
            return Vec::from_iter(self.checker.element_type(name));
        };
        let set = Spanned::new(name.span(), set.to_owned());
        let found = find(
            &mut self.checker.diagnostics,
            "set",
            &set,
            self.sets.iter().rev().map(|(name, _)| name.get_ref()),
        );
        let Some((declaration, types)) =
            found.and_then(|index| self.sets.iter().nth_back(index)).cloned()
        else {
            return Vec::new();
        };
        self.checker.mark_used(&declaration.span());
        types
    }

    /// Every combination of the tuple's cells, with the derived columns filled in.
    pub fn expand(&mut self, operator: &Operator, tuple: &Tuple) -> Vec<Cells> {
        let columns: Vec<&String> = operator
            .variables
            .iter()
            .filter(|v| v.role == Role::Written)
            .map(|v| &v.name)
            .collect();
        let (items, wanted) = (tuple.get_ref(), columns.len() + operator.sizes.len());
        if items.len() != wanted {
            let names: Vec<&str> =
                columns.iter().copied().chain(&operator.sizes).map(String::as_str).collect();
            self.checker
                .diagnostics
                .error(
                    tuple.span(),
                    format!("expected a tuple of length {wanted}, found length {}", items.len()),
                )
                .help(format!("the columns are [{}]", names.join(", ")));
            return Vec::new();
        }
        let (type_items, size_items) = items.split_at(columns.len());
        let mut sizes = Vec::new();
        for item in size_items {
            match item.get_ref() {
                Item::Int(size) => sizes.push(*size),
                _ => _ = self.checker.diagnostics.error(item.span(), "expected an integer"),
            }
        }

        let cells = type_items.iter().enumerate();
        let cells: Vec<Cell> =
            cells.map(|(column, item)| self.cell(item, &columns[..column])).collect();
        let count = cells.iter().map(Cell::choices).fold(1, usize::saturating_mul);
        let Some(left) = self.room.checked_sub(count) else {
            self.checker
                .diagnostics
                .error(tuple.span(), format!("an operator may have {MOST_ROWS} rows"));
            return Vec::new();
        };
        self.room = left;
        let mut rows = if count == 0 { Vec::new() } else { product(&cells) };
        for row in &mut rows {
            for variable in &operator.variables {
                if let Role::ElementOf(column) = variable.role {
                    row.push(row[column].map(|ty| self.checker.model.element_of(ty)));
                }
            }
            if !row.is_sorted_by_key(Option::is_none) {
                self.checker
                    .diagnostics
                    .error(tuple.span(), "`-` may stand only in the last columns");
            }
        }
        rows.into_iter().map(|types| (types, sizes.clone())).collect()
    }

    fn cell(&mut self, item: &Spanned<Item>, earlier_columns: &[&String]) -> Cell {
        if let Item::Text(text) = item.get_ref() {
            if text == "-" {
                return Cell::Absent;
            }
            if let Some(column) = text.strip_prefix('=') {
                let column = Spanned::new(item.span(), column.to_owned());
                let found = find(
                    &mut self.checker.diagnostics,
                    "earlier column",
                    &column,
                    earlier_columns.iter().copied(),
                );
                return found.map_or(Cell::Types(Vec::new()), Cell::SameAs);
            }
        }
        match Item::one_or_many(item).iter().map(Item::text).collect::<Option<Vec<Text>>>() {
            Some(names) if !names.is_empty() => {
                Cell::Types(names.iter().flat_map(|name| self.types_named(name)).collect())
            }
            _ => {
                self.checker
                    .diagnostics
                    .error(item.span(), "expected a type, a `@set`, or an array of them");
                Cell::Types(Vec::new())
            }
        }
    }
}

fn product(cells: &[Cell]) -> Vec<Vec<Option<TypeId>>> {
    let mut rows = vec![Vec::new()];
    for cell in cells {
        match cell {
            Cell::Absent => rows.iter_mut().for_each(|row| row.push(None)),
            Cell::SameAs(other) => rows.iter_mut().for_each(|row| row.push(row[*other])),
            Cell::Types(types) => {
                let extended = rows
                    .iter()
                    .flat_map(|row| types.iter().map(move |ty| [&row[..], &[Some(*ty)]].concat()));
                rows = extended.collect();
            }
        }
    }
    rows
}
