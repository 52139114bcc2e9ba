//! Which findings have one cause, so that one change mends them all.

use hashbrown::HashMap;
use tosa_tables::Kind;
use tosa_tables::validate::Check;

use super::finding::{Fault, Finding, Missing};
use crate::report::location::Excerpt;

#[derive(Clone, Default)]
pub struct Cause {
    /// Indexes of a list's findings. Those of one operation are neighbours.
    pub findings: Vec<u32>,
    /// The text around the first.
    pub excerpt: Option<Excerpt>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    /// The target lacks one thing, which any number of operators may need.
    Lacks(Kind, &'a Missing),
    /// A fault of one tensor, which those computed from it inherit in other shapes.
    Inherited(Check),
    /// An element type that no argument of any operator may have.
    ForeignType(&'a str),
    Message(&'a str),
}

fn key(fault: &Fault) -> Key<'_> {
    let foreign_type = || {
        let rest = fault.message.strip_suffix(", which TOSA does not have")?;
        Some(Key::ForeignType(rest.split_once(" is of type ")?.1))
    };
    match (&fault.missing, fault.check, fault.kind) {
        (Some(missing), _, kind) => Key::Lacks(kind, missing),
        (None, Check::Unranked | Check::Extent, _) | (None, Check::Rank, Kind::Level) => {
            Key::Inherited(fault.check)
        }
        (None, Check::Types, Kind::Device) => Key::Message(
            fault.message.split_once(" needs ").map_or(&fault.message, |(_, lack)| lack),
        ),
        _ => foreign_type().unwrap_or(Key::Message(&fault.message)),
    }
}

fn is_about_sizes(fault: &Fault) -> bool {
    matches!(fault.check, Check::Rule(_) | Check::ShapeOf(_) | Check::Value)
        && fault.kind == Kind::Shape
        && fault.missing.is_none()
}

pub fn group(findings: &[Finding]) -> Vec<Cause> {
    let mut positions: HashMap<Key<'_>, usize> = HashMap::new();
    let mut causes: Vec<Cause> = Vec::new();
    let mut start = 0;
    for operation in findings.chunk_by(Finding::is_at_same_operation) {
        // What else is wrong with the sizes in an operation on an empty tensor follows from that.
        let empty = operation.iter().find(|finding| finding.fault.check == Check::Extent);
        for (index, finding) in (start..).zip(operation) {
            let root = empty.filter(|_| is_about_sizes(&finding.fault)).unwrap_or(finding);
            let position = *positions.entry(key(&root.fault)).or_insert(causes.len());
            causes.resize_with(causes.len().max(position + 1), Cause::default);
            causes[position].findings.push(index);
        }
        start += operation.len() as u32;
    }
    causes
}
