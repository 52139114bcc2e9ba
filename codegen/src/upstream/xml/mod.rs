//! Reads Arm's `tosa.xml`. Whatever it does not know is an error, so that nothing is dropped.

mod argument;
mod bounds;
mod catalog;
mod element;
mod expression;
mod operator;
mod rows;
mod types;

use std::io;
use std::path::Path;

use bounds::MOST_OPERATORS;
use element::Element;
use roxmltree::{Document, ParsingOptions};
pub use types::{ElementType, Types};

use crate::source::read_text;
use crate::upstream::common::CommonSpec;

/// What is wrong, and at which byte.
struct Fault {
    position: usize,
    cause: String,
}

type Read<T> = Result<T, Fault>;

/// The error gives the file, the line and the cause.
pub fn read(path: &Path, types: &Types) -> io::Result<CommonSpec> {
    let text = read_text(path, bounds::LARGEST_FILE)?;
    parse(&text, types).map_err(|Fault { position, cause }| {
        let line = 1 + text.bytes().take(position).filter(|byte| *byte == b'\n').count();
        io::Error::other(format!("{}:{line}: {}", path.display(), bounds::abridged(&cause)))
    })
}

fn parse(text: &str, types: &Types) -> Read<CommonSpec> {
    bounds::check_markup(text)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(text, options).map_err(|error| malformed(text, &error))?;
    let root = Element::root(&document)?;
    let mut spec = catalog::read(root, types)?;
    let mut room = bounds::MOST_ROWS;
    for group in root.child("operators")?.children("operatorgroup") {
        for element in group.children("operator") {
            if spec.operators.len() == MOST_OPERATORS {
                return Err(element.fault(format!("the file may have {MOST_OPERATORS} operators")));
            }
            let name = element.child("name")?;
            let name =
                name.identifier(types.renames.operators.present(&name.text().to_lowercase()))?;
            let operator = operator::read(element, group, &spec, types, &mut room)?;
            element.first(&name, spec.operators.insert(name.clone(), operator))?;
        }
    }
    Ok(spec)
}

fn malformed(text: &str, error: &roxmltree::Error) -> Fault {
    use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
    let position = match error {
        UnclosedRootNode | UnexpectedEndOfStream => text.trim_end().len(),
        _ => text.split_inclusive('\n').take(error.pos().row as usize - 1).map(str::len).sum(),
    };
    Fault { position, cause: format!("not well-formed XML: {error}") }
}
