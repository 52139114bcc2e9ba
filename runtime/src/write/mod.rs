//! From a [`Graph`] to the bytes of a file: MLIR text, or `.tosa`.
//!
//! Both writers follow an [`Outline`](outline::Outline), which lists the operations of each function
//! and nested graph in the order of the schedule. What an operation looks like comes from its
//! operator's entry in the tables. Weights go from the mapped file to the output a chunk at a time.
//!
//! A graph is written as it is, valid or not. What the format cannot hold is refused, and since
//! part of the file may have been written by then, the caller writes to a place that it can discard.

pub mod flatbuffer;
pub mod mlir;
mod names;
mod outline;
#[cfg(test)]
mod tests;

use std::io;

use tosa_tables::rules::Num;
use tosa_tables::tables::{self, Presence};

use crate::graph::{Attribute, Contents, Graph, TypeRef, Value};
use crate::report::diagnostic::{Diagnostic, Site};

pub enum Error {
    /// The format cannot hold the graph.
    Refused(Box<Diagnostic>),
    Io(io::Error),
}

pub type Written<T = ()> = Result<T, Error>;

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

#[cold]
fn refusal(site: Site, message: impl Into<String>, help: Option<&str>) -> Error {
    let site = Some(site).filter(|site| *site != Site::default());
    let diagnostic = Diagnostic::unreadable(site, message.into());
    Error::Refused(Box::new(diagnostic.help_if(help.map(str::to_owned))))
}

/// The refusal of an attribute whose value is not of its kind.
#[cold]
fn malformed(site: Site, attribute: &tables::Attribute) -> Error {
    let message = format!("the attribute {} has a value that cannot be written", attribute.name);
    refusal(site, message, None)
}

fn contents<'g>(graph: &'g Graph<'g>, value: Value, site: Site) -> Written<Contents<'g>> {
    graph.contents(value).ok_or_else(|| {
        let help = "export the model again with its weights, and do not elide them";
        refusal(site, "the data of this constant is not in the file", Some(help))
    })
}

/// The value that `attribute` has where a file leaves it out.
fn default_of(attribute: &tables::Attribute) -> Attribute<'static> {
    match attribute.presence {
        Presence::Required | Presence::Optional => Attribute::Absent,
        Presence::DefaultBool(flag) => Attribute::Bool(flag),
        Presence::DefaultInt(number) => Attribute::Number(Num::Int(number), TypeRef::UNSTATED),
        Presence::DefaultName(name) => Attribute::Word(name),
    }
}

/// The member of an enum that `value` names, as a word or as a string.
fn member(
    graph: &Graph<'_>,
    value: Attribute<'_>,
    info: &'static tables::EnumInfo,
) -> Option<&'static tables::EnumValue> {
    let name = match value {
        Attribute::Word(word) => word.as_bytes(),
        Attribute::Text(text) => &graph[text],
        _ => return None,
    };
    info.values.iter().find(|member| member.name.as_bytes() == name)
}
