//! Which attribute of a TOSA operation each of its properties is.
//!
//! Properties have no names in the file. MLIR lists them in the order of their names, and puts a
//! flag on each that may be absent, so the operator's entry in the tables says what they are.

use tosa_tables::tables::{self, AttributeKind, Operator, Presence};

use super::attributes::Attributes;
use super::older;
use super::stream::Stream;
use crate::graph::{Attribute, Builder, Built};
use crate::read::mlir::dialects;
use crate::read::older::Parts;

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
                layout.push(Property { name: dialects::VISIBILITY, slot: None, is_optional: true });
                layouts.push(layout);
            }
        }
        layouts.iter_mut().for_each(|layout| layout.sort_by_key(|property| property.name));
        layouts.sort_by_key(Vec::len);
        layouts.dedup_by_key(|layout| layout.len());
        Self(layouts)
    }

    /// Gives the builder's present operation the set of properties that has this index. A layout from
    /// before TOSA 1.0 may look like today's, so the release that wrote the file says which to try first.
    #[inline]
    pub fn apply<'a>(
        &self,
        index: u64,
        attributes: &mut Attributes<'a, '_>,
        builder: &mut Builder<'a>,
        parts: &mut Parts<'a>,
    ) -> Built<()> {
        let operator = builder.operation().operator;
        if operator.is_withdrawn && operator.attributes.is_empty() {
            return Ok(());
        }
        let (file, stream) = (attributes.file, attributes.file.properties(index)?);
        let release = file.release.filter(|release| *release < FIRST_RELEASE);
        let is_known = release.is_some()
            && older::properties(stream, release, attributes, builder, parts)?
            || self.apply_own(stream, attributes, builder)?
            || older::properties(stream, None, attributes, builder, parts)?;
        let name = operator.name;
        if is_known {
            Ok(())
        } else {
            Err(file.unknown(&format!("a layout of the properties of `{name}`")))
        }
    }

    /// Returns whether one of today's layouts fits.
    #[inline]
    fn apply_own<'a>(
        &self,
        mut stream: Stream<'a>,
        attributes: &mut Attributes<'a, '_>,
        builder: &mut Builder<'a>,
    ) -> Built<bool> {
        let operator = builder.operation().operator;
        let Some(layout) = self.0.iter().find(|layout| has_length(stream, layout.len())) else {
            return Ok(false);
        };
        for property in layout {
            let (index, is_present) = stream.flagged(property.is_optional)?;
            let slot = match property.slot {
                _ if property.is_optional && !is_present && index != 0 => return Ok(false),
                Some(slot) if is_present || !property.is_optional => slot,
                _ => continue,
            };
            match attributes.get(index, builder) {
                Ok(value) if fits(&operator.attributes[slot], value) => {
                    builder.set_attribute(slot, value)
                }
                Err(error) if index < attributes.file.attribute_count as u64 => return Err(error),
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}

/// The first release of LLVM whose TOSA dialect is that of 1.0.
const FIRST_RELEASE: u32 = 21;

pub const SYMBOL_NAME: &str = "sym_name";

#[inline]
pub fn has_length(mut properties: Stream<'_>, length: usize) -> bool {
    properties.skip_numbers(length as u64).is_ok() && properties.at_end()
}

/// MLIR's properties have types, so even a faulty model has the right kind of attribute in each.
/// Any other kind shows that the layout is not the one that the tables imply.
#[inline]
pub fn fits(attribute: &tables::Attribute, value: Attribute<'_>) -> bool {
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
