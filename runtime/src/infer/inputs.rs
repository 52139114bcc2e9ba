//! The shapes that the user gives a function's arguments.

use tosa_tables::raw::rules::Num;

use super::propagate::meet;
use crate::draft::Draft;
use crate::graph::{Builder, ValueId};
use crate::limits;
use crate::read::mlir::Mentions;

const FORM: &str = "write NAME=SHAPE, as in %arg0=1x49x10x1 or 0=1x49x10x1, or batch=SIZE";

pub fn apply(
    graph: &mut Builder<'_>,
    mentions: &Mentions<'_>,
    inputs: &[&str],
) -> Result<(), Box<Draft>> {
    // The signature of a function that is called must stay as its callers state it.
    let entry_points = mentions.functions.iter().filter(|function| !mentions.is_fixed(function));
    let arguments: Vec<(usize, ValueId)> = entry_points
        .flat_map(|function| graph.linked(function.parameters).iter().copied().enumerate())
        .collect();

    for input in inputs {
        let refuse = |problem: String| {
            Box::new(
                Draft::unreadable(None, format!("in the input shape `{input}`: {problem}"))
                    .help(FORM),
            )
        };
        let (name, shape) =
            input.split_once('=').ok_or_else(|| refuse("there is no `=`".into()))?;
        let (name, dims) = (
            name.trim(),
            parse_shape(shape.trim())
                .ok_or_else(|| refuse("each size must be a positive number or `?`".into()))?,
        );
        let chosen = arguments.iter().filter(|(position, value)| {
            name.parse::<usize>().map_or_else(
                |_| graph.input_name(*value) == Some(name.trim_start_matches('%').as_bytes()),
                |wanted| wanted == *position,
            )
        });
        let chosen: Vec<ValueId> = chosen.map(|(_, value)| *value).collect();
        match (&chosen[..], &dims[..]) {
            _ if arguments.is_empty() => {
                return Err(refuse(
                    "the file has no entry point with arguments: a `func.func` that nothing calls"
                        .into(),
                ));
            }
            ([], [size]) if name.eq_ignore_ascii_case("batch") => {
                arguments.iter().for_each(|(_, value)| set_batch(graph, *value, *size))
            }
            ([], _) => {
                return Err(refuse(format!("no entry point of the file has an argument `{name}`")));
            }
            ([value], _) => {
                let declared = graph.view(*value).display(graph.tables).to_string();
                let refined = meet(graph.type_of(*value).dims.as_deref(), Some(&dims))
                    .ok_or_else(|| refuse(format!("the argument is declared as {declared}")))?;
                graph.set_dims(*value, refined);
            }
            _ => {
                return Err(refuse(format!(
                    "{} functions have an argument `{name}`",
                    chosen.len()
                )));
            }
        }
    }
    Ok(())
}

/// `1x?x3`; nothing at all is the shape of rank 0.
fn parse_shape(text: &str) -> Option<Vec<Num>> {
    let size = |size: &str| match size.trim() {
        "?" => Some(Num::Unknown),
        size => size.parse().ok().filter(|size| *size >= 1).map(Num::Int),
    };
    let dims: Vec<Num> = text
        .split(['x', 'X', ','])
        .filter(|_| !text.is_empty())
        .map(size)
        .collect::<Option<_>>()?;
    (dims.len() <= limits::RANK).then_some(dims)
}

fn set_batch(graph: &mut Builder<'_>, value: ValueId, size: Num) {
    let mut dims = graph.type_of(value).dims.clone();
    if let Some(first @ Num::Unknown) = dims.as_mut().and_then(|dims| dims.first_mut()) {
        *first = size;
        graph.set_dims(value, dims);
    }
}
