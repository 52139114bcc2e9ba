//! From the format's operator numbers to the tables' operators.

use std::cell::OnceCell;

use tosa_tables::tables::{Operator, Tables};

/// A file uses few of the operators, so each is looked up when it is first met.
pub struct Layouts {
    tables: &'static Tables,
    /// One for each operator of the format.
    layouts: Vec<OnceCell<Layout>>,
}

pub struct Layout {
    pub code: u32,
    pub name: &'static str,
    /// `None` if the tables lack it.
    pub operator: Option<&'static Operator>,
    /// For each of the operator's attributes, the field that holds it.
    pub positions: Vec<Option<usize>>,
}

impl Layouts {
    pub fn new(tables: &'static Tables) -> Self {
        Self {
            tables,
            layouts: tables.flatbuffer.operators.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    #[inline]
    pub fn get(&self, code: u32) -> Option<&Layout> {
        let entries = self.tables.flatbuffer.operators;
        // The numbers start at 1, and only an overlay leaves gaps.
        let index = match (code as usize).wrapping_sub(1) {
            index if entries.get(index).is_some_and(|entry| entry.code == code) => index,
            _ => entries.binary_search_by_key(&code, |entry| entry.code).ok()?,
        };
        Some(self.layouts[index].get_or_init(|| {
            let (entry, operator) = (&entries[index], self.tables.operator(entries[index].name));
            let attributes = operator.iter().flat_map(|operator| operator.attributes);
            let positions = attributes
                .map(|attribute| entry.fields.iter().position(|field| *field == attribute.name));
            Layout { code, name: entry.name, operator, positions: positions.collect() }
        }))
    }

    /// The number of the operator that is meant. Arm's tools write an access to a variable as a plain
    /// copy, and tell it only by the type of its attribute table, whose numbers are the operators'.
    #[inline]
    pub fn meant(&self, code: u32, attribute_type: u32) -> u32 {
        let effect = || self.get(attribute_type)?.operator?.effect;
        if attribute_type != code && effect().is_some() { attribute_type } else { code }
    }
}
