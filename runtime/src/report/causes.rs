//! Which findings have one cause, so that one change mends them all.

use hashbrown::HashMap;
use tosa_tables::Kind;
use tosa_tables::validate::{self, Check};

use super::finding::{Fault, Finding};
use crate::report::location::Excerpt;

#[derive(Clone, Default)]
pub struct Cause {
    /// Indexes of a list's findings. Those of one operation are neighbours.
    pub findings: Vec<u32>,
    /// The text around the first.
    pub excerpt: Option<Excerpt>,
}

/// Findings with equal keys have one cause. The message counts only where nothing else tells it.
type Key<'a> = (Kind, &'a validate::Cause<Box<str>>, &'a str);

fn key(fault: &Fault) -> Key<'_> {
    let message = if fault.cause == validate::Cause::Own { &*fault.message } else { "" };
    (fault.kind, &fault.cause, message)
}

fn is_about_sizes(fault: &Fault) -> bool {
    matches!(fault.check, Check::Rule(_) | Check::ShapeOf(_) | Check::Value)
        && fault.kind == Kind::Shape
        && fault.cause.missing().is_none()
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
