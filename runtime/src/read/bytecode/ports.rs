//! The attributes of a function: its name, and those of its inputs and outputs.

use super::attributes::Attributes;
use super::builtin;
use super::operations::Operation;
use super::properties::{SYMBOL_NAME, has_length};
use crate::graph::{Builder, Built};
use crate::read::mlir::dialects::{self, ENTRY_FUNCTION, PORT_ATTRIBUTES, PORT_NAMES};

/// Names the inputs and outputs of the builder's present scope. Returns the index of the function's
/// own name.
pub fn describe_function<'a>(
    attributes: &mut Attributes<'a, '_>,
    function: &Operation<'a>,
    builder: &mut Builder<'a>,
) -> Built<Option<u64>> {
    let file = attributes.file;
    // Its properties are `arg_attrs?`, the type, from LLVM 21 on a flag, `res_attrs?`, the name and
    // the visibility.
    let properties = function.properties.map(|index| file.properties(index)).transpose()?;
    let results = if properties.is_some_and(|it| has_length(it, 5)) { 2 } else { 3 };
    for ((name, side), position) in PORT_ATTRIBUTES.into_iter().zip([0, results]) {
        let index = match attributes.of_foreign(function, name, position)? {
            Some(flagged) if properties.is_some() => (flagged & 1 == 1).then_some(flagged >> 1),
            index => index,
        };
        let Some(Ok(Some((builtin::ARRAY, mut ports)))) = index.map(|it| file.builtin(it)) else {
            continue;
        };
        for (position, port) in ports.list()?.enumerate() {
            attributes.budget.spend(1)?;
            strings(attributes, port, |key, name| {
                if PORT_NAMES.contains(&key) {
                    builder.name_port(side, position, name);
                }
            })?;
        }
    }
    if let Some(index) = attributes.look_up(function.dictionary, ENTRY_FUNCTION)? {
        strings(attributes, index, |key, names| dialects::name_ports(builder, key, names))?;
    }
    attributes.of_foreign(function, SYMBOL_NAME, results + 1)
}

/// Calls `entry` with each string in the attribute `index`, and its key, if that is a dictionary.
fn strings<'a>(
    attributes: &mut Attributes<'a, '_>,
    index: u64,
    mut entry: impl FnMut(&'a [u8], &'a [u8]),
) -> Built<()> {
    if !matches!(attributes.file.builtin(index), Ok(Some((builtin::DICTIONARY, _)))) {
        return Ok(());
    }
    attributes.dictionary(index, |attributes, key, value| {
        let Ok(text) = attributes.file.string_attribute(value) else { return Ok(()) };
        attributes.budget.spend(text.len()).map(|()| entry(key, text))
    })
}
