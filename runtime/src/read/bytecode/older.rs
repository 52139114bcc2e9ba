//! The encoding of the attributes and properties that TOSA operations had before 1.0.

use super::attributes::{Attributes, bits};
use super::builtin;
use super::file::Encoding;
use super::properties::{fits, has_length};
use super::stream::Stream;
use super::types::Primitive;
use crate::graph::{Attribute, Builder, Built, little_endian};
use crate::read::mlir::{Fragment, dialects};
use crate::read::older::{Key, Old, Parts};

/// Takes the attribute `index`, which today's operator lacks.
#[cold]
pub fn attribute<'a>(
    attributes: &mut Attributes<'a, '_>,
    name: &[u8],
    index: u64,
    builder: &mut Builder<'a>,
    parts: &mut Parts<'a>,
) -> Built<()> {
    match parts.key(builder, name) {
        None => dialects::unknown_attribute(builder, name),
        Some(Key::Group(group)) => {
            // No release with bytecode wrote a group as a dictionary.
            let members = match attributes.file.attribute(index)? {
                (Encoding::Text, mut stream) => {
                    attributes.budget.spend(stream.rest().len() / 64)?;
                    Fragment(stream.text()?).members()
                }
                _ => None,
            };
            parts.add_group(builder, group, members)?;
        }
        Some(Key::Attribute(name)) => match integers(attributes, index)? {
            Some(items) => parts.add(name, Old::Integers(items)),
            None => parts.add(name, Old::Attribute(attributes.get(index, builder)?)),
        },
    }
    Ok(())
}

/// A list of any length, if the attribute is one.
fn integers(attributes: &mut Attributes<'_, '_>, index: u64) -> Built<Option<Vec<i64>>> {
    let file = attributes.file;
    match file.builtin(index)? {
        Some((builtin::DENSE_ARRAY, mut stream)) => {
            let (element, _count) = (Primitive::of(file, stream.number()?)?, stream.number()?);
            let Some(element @ Primitive { bits: 8 | 16 | 32 | 64, .. }) = element else {
                return Ok(None);
            };
            let items = stream.blob()?.rest().chunks_exact(element.bits as usize / 8);
            attributes.budget.spend(items.len())?;
            Ok(items.map(|bytes| element.item(little_endian(bytes)).int()).collect())
        }
        Some((builtin::ARRAY, mut stream)) => {
            let items = stream.list()?;
            attributes.budget.spend(items.len())?;
            let integer = |index| {
                let Ok(Some((builtin::INTEGER, mut item))) = file.builtin(index) else {
                    return None;
                };
                let (primitive, word) = bits(file, item.number().ok()?, item).ok()?;
                primitive.item(word).int()
            };
            Ok(items.map(integer).collect())
        }
        _ => Ok(None),
    }
}

/// Gives the builder's present operation its properties, by the first old layout that fits them and
/// that `release` may have written. Returns whether there is one.
#[cold]
pub fn properties<'a>(
    stream: Stream<'a>,
    release: Option<u32>,
    attributes: &mut Attributes<'a, '_>,
    builder: &mut Builder<'a>,
    parts: &mut Parts<'a>,
) -> Built<bool> {
    let operator = builder.operation().operator;
    let layouts = parts.form(builder).into_iter().flat_map(|form| form.properties);
    for (_, layout) in layouts.filter(|(last, _)| release.is_none_or(|release| release <= *last)) {
        let Some(present) = present(stream, layout, attributes, builder) else { continue };
        // A layout that was tried before may have set some.
        (0..operator.attributes.len())
            .for_each(|slot| builder.set_attribute(slot, Attribute::Absent));
        for (name, index) in present {
            match operator.attribute_index(name.as_bytes()) {
                Some(slot) => {
                    attributes.get(index, builder).map(|it| builder.set_attribute(slot, it))?
                }
                None => attribute(attributes, name.as_bytes(), index, builder, parts)?,
            }
        }
        return Ok(true);
    }
    Ok(false)
}

/// The name and the index of each property that is there, if `layout` fits.
fn present<'a>(
    mut stream: Stream<'a>,
    layout: &[(&'static str, bool)],
    attributes: &mut Attributes<'a, '_>,
    builder: &mut Builder<'a>,
) -> Option<Vec<(&'static str, u64)>> {
    let operator = builder.operation().operator;
    let mut present = has_length(stream, layout.len()).then(Vec::new)?;
    for &(name, is_optional) in layout {
        let (index, is_present) = stream.flagged(is_optional).ok()?;
        if is_optional && !is_present {
            (index == 0).then_some(())?;
            continue;
        }
        let does_fit = match operator.attribute_index(name.as_bytes()) {
            Some(slot) => fits(&operator.attributes[slot], attributes.get(index, builder).ok()?),
            None => index < attributes.file.attribute_count as u64,
        };
        does_fit.then(|| present.push((name, index)))?;
    }
    Some(present)
}
