//! The `[types]` of an operator: which variables its tuples give, and which follow from those.

use std::collections::BTreeMap;

use toml_edit::{InlineTable, Table, Value};

use super::edit::{self, nonempty_array, set};
use crate::model::{self, Role};
use crate::upstream::common::{ABSENT, Operator, Row};
use crate::upstream::xml::Types;

#[derive(Default)]
pub struct Layout {
    pub columns: Vec<String>,
    pub sizes: Vec<String>,
    pub element_of: BTreeMap<String, String>,
    pub free: Vec<String>,
}

impl Layout {
    pub fn of(operator: &model::Operator) -> Self {
        let mut layout = Self { sizes: operator.sizes.clone(), ..Self::default() };
        for model::Variable { name, role } in &operator.variables {
            match role {
                Role::Written => layout.columns.push(name.clone()),
                Role::Free => layout.free.push(name.clone()),
                Role::ElementOf(column) => {
                    layout
                        .element_of
                        .insert(name.clone(), operator.variables[*column].name.clone());
                }
            }
        }
        layout
    }

    /// A layout for `wanted` that keeps as much of this one as it can, so that tuples stay valid.
    pub fn adapted(&self, wanted: &Operator, types: &Types) -> Self {
        let cells = |name: &String| Vec::from_iter(wanted.rows.iter().map(|row| &row.tuple[name]));
        let (sizes, variables): (Vec<String>, Vec<String>) = wanted
            .variables
            .iter()
            .cloned()
            .partition(|name| cells(name).iter().all(|cell| cell.parse::<i64>().is_ok()));
        let mut layout = Self {
            sizes: in_order_of(&self.sizes, sizes),
            free: in_order_of(&self.free, wanted.free.clone()),
            ..Self::default()
        };
        let keeps_columns = self.columns.iter().all(|name| variables.contains(name));
        for name in in_order_of(if keeps_columns { &self.columns } else { &[] }, variables) {
            let is_element_of = |column: &&String| {
                // Two columns that merely hold the same types are better left apart.
                types.is_element_of(wanted, &name, column)
                    && (cells(column) != cells(&name) || self.element_of.get(&name) == Some(column))
            };
            match layout.columns.iter().find(is_element_of) {
                Some(column) if !self.columns.contains(&name) => {
                    layout.element_of.insert(name, column.clone());
                }
                _ => layout.columns.push(name),
            }
        }
        // `-` may stand only in the last columns.
        layout.columns.sort_by_cached_key(|name| cells(name).iter().any(|cell| *cell == ABSENT));
        layout
    }

    /// The variables that a tuple gives, in its order.
    pub fn written(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().chain(&self.sizes)
    }

    /// `row` without the variables that follow from others.
    pub fn written_part(&self, row: &Row) -> Row {
        let mut row = row.clone();
        row.tuple.retain(|name, _| self.written().any(|written| written == name));
        row
    }

    /// Writes the keys in which it differs from `old`.
    pub fn write(&self, document: &mut Table, old: &Self) {
        let element_of = InlineTable::from_iter(&self.element_of);
        let element_of = (!element_of.is_empty()).then_some(Value::InlineTable(element_of));
        let keys = [
            ("columns", self.columns != old.columns, nonempty_array(&self.columns)),
            ("sizes", self.sizes != old.sizes, nonempty_array(&self.sizes)),
            ("element_of", self.element_of != old.element_of, element_of),
            ("free", self.free != old.free, nonempty_array(&self.free)),
        ];
        for (key, _, value) in keys.into_iter().filter(|(_, differs, _)| *differs) {
            set(edit::table(document, "types", edit::section()), key, value);
        }
    }
}

/// `names`, with those that `order` has first and in its order.
fn in_order_of(order: &[String], mut names: Vec<String>) -> Vec<String> {
    names.sort_by_key(|name| order.iter().position(|known| known == name).unwrap_or(order.len()));
    names
}
