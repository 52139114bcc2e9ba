//! The attributes of a TOSA operation, which are among its properties or in its dictionary.
//!
//! Properties have no names in the file. MLIR lists them in the order of their names, and puts a
//! flag on each that may be absent, so the operator's entry in the tables says what they are.

use tosa_tables::tables::{self, AttributeKind, Operator, Presence};

use super::Reader;
use super::operations::Operation;
use crate::graph::{Attribute, Built};
use crate::read::mlir::meaning;
use crate::report::diagnostic::Diagnostic;

/// The properties that the releases of MLIR give one operator. No two lists have the same length.
#[derive(Default)]
pub struct Layouts(Vec<Vec<Property>>);

#[derive(Clone, Copy)]
struct Property {
    name: &'static str,
    /// Its index among the operator's attributes, if it is one.
    slot: Option<usize>,
    is_optional: bool,
}

impl Layouts {
    /// An attribute that came with a later version of TOSA is lacking in earlier releases, and a
    /// symbol has a visibility only from LLVM 24 on. The SPIR-V dialect requires every attribute.
    pub fn of(operator: &Operator, is_spirv: bool) -> Self {
        let mut layouts = Vec::new();
        let attributes = operator.attributes.iter().enumerate();
        let attributes = attributes.filter(|(_, it)| !matches!(it.kind, AttributeKind::Graph(_)));
        for (_, newest) in attributes.clone() {
            let known = attributes.clone().filter(|(_, it)| it.since <= newest.since);
            let mut layout = Vec::from_iter(known.map(|(slot, attribute)| Property {
                name: attribute.alias.unwrap_or(attribute.name),
                slot: Some(slot),
                is_optional: attribute.presence != Presence::Required && !is_spirv,
            }));
            layouts.push(layout.clone());
            if layout.iter().any(|property| property.name == SYMBOL_NAME) {
                layout.push(Property { name: meaning::VISIBILITY, slot: None, is_optional: true });
                layouts.push(layout);
            }
        }
        layouts.iter_mut().for_each(|layout| layout.sort_by_key(|property| property.name));
        layouts.sort_by_key(Vec::len);
        layouts.dedup_by_key(|layout| layout.len());
        Self(layouts)
    }
}

pub const SYMBOL_NAME: &str = "sym_name";

impl<'a> Reader<'a, '_> {
    /// Gives the builder's present operation its attributes. Returns whether TOSA 1.0 removed one.
    #[inline]
    pub(super) fn set_attributes(
        &mut self,
        operation: &Operation<'a>,
        layouts: &Layouts,
    ) -> Built<bool> {
        if let Some(properties) = operation.properties {
            self.set_properties(properties, layouts)?;
        }
        let mut has_retired = false;
        for dictionary in [operation.named_properties, operation.dictionary].into_iter().flatten() {
            self.dictionary(dictionary, |reader, name, value| {
                let node = reader.builder.operation();
                let Some(slot) = node.operator.attribute_index(name) else {
                    has_retired |= meaning::unknown_attribute(reader.builder, name);
                    return Ok(());
                };
                if !matches!(reader.builder.attributes_of(node)[slot], Attribute::Absent) {
                    return Err(meaning::given_twice(name, reader.site));
                }
                reader.attribute(value).map(|value| reader.builder.set_attribute(slot, value))
            })?;
        }
        Ok(has_retired)
    }

    #[inline]
    fn set_properties(&mut self, index: u64, Layouts(layouts): &Layouts) -> Built<()> {
        let (mut stream, operator) =
            (self.file.properties(index)?, self.builder.operation().operator);
        let layout = layouts.iter().find(|layout| {
            let mut ahead = stream;
            ahead.skip_numbers(layout.len() as u64).is_ok() && ahead.at_end()
        });
        for property in layout.ok_or_else(|| self.unknown_layout(operator))? {
            let (index, is_present) = stream.flagged(property.is_optional)?;
            let slot = match property.slot {
                _ if property.is_optional && !is_present && index != 0 => {
                    return Err(self.unknown_layout(operator));
                }
                Some(slot) if is_present || !property.is_optional => slot,
                _ => continue,
            };
            match self.attribute(index) {
                Ok(value) if fits(&operator.attributes[slot], value) => {
                    self.builder.set_attribute(slot, value)
                }
                Err(error) if index < self.file.attribute_count as u64 => return Err(error),
                _ => return Err(self.unknown_layout(operator)),
            }
        }
        Ok(())
    }

    #[cold]
    fn unknown_layout(&self, operator: &Operator) -> Box<Diagnostic> {
        /// The first whose TOSA dialect is that of 1.0.
        const FIRST_RELEASE: u32 = 21;
        let producer = str::from_utf8(self.file.producer).unwrap_or_default();
        let release =
            producer.strip_prefix("MLIR").and_then(|it| it.split('.').next()?.parse().ok());
        match release {
            Some(0..FIRST_RELEASE) => meaning::before_one_point_zero(self.site),
            _ => self.file.unknown(&format!("a layout of the properties of `{}`", operator.name)),
        }
    }

    /// The index of an attribute of another dialect's operation: in one of its dictionaries, or as
    /// the property at `position`, which has no flag.
    pub(super) fn foreign_attribute(
        &mut self,
        operation: &Operation<'a>,
        name: &str,
        position: u64,
    ) -> Built<Option<u64>> {
        if let Some(properties) = operation.properties {
            let mut stream = self.file.properties(properties)?;
            return Ok(stream.skip_numbers(position).and_then(|()| stream.number()).ok());
        }
        let found = self.look_up(operation.named_properties, name.as_bytes())?;
        Ok(found.or(self.look_up(operation.dictionary, name.as_bytes())?))
    }
}

/// MLIR's properties have types, so even a faulty model has the right kind of attribute in each.
/// Any other kind shows that the layout is not the one that the tables imply.
#[inline]
fn fits(attribute: &tables::Attribute, value: Attribute<'_>) -> bool {
    match (&attribute.kind, value) {
        (AttributeKind::Bool, Attribute::Bool(_))
        | (AttributeKind::Text, Attribute::Text(_))
        | (AttributeKind::Number(_), Attribute::Number(..) | Attribute::Bool(_))
        | (AttributeKind::Tensor(..), Attribute::Integers(_) | Attribute::Tensor(_))
        | (AttributeKind::Enum(_), Attribute::Word(_) | Attribute::Text(_))
        | (AttributeKind::Type(..), Attribute::Type(_) | Attribute::Word(_)) => true,
        // It lets a variable's initial value be anything.
        _ => attribute.presence == Presence::Optional,
    }
}
