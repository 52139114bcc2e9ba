//! Picks from an operator's tests few enough to review, which still show everything once.
//!
//! The tests are taken in order, and one is kept if it shows something that no kept test does. A row
//! shows its types and the parts of its target, or the part without which it fails. Any other test
//! shows its topic, such as a rule that it breaks.

use std::collections::BTreeSet;

use super::cases::{Test, Topic};
use super::targets::{Label, Part};
use crate::model::TypeId;

/// One model on one target.
pub type Verdict<'a> = (&'a Test, &'a Label);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Shown<'a> {
    Type(TypeId),
    Allowed(Part),
    Needed(Part),
    /// A topic, with the part that it needs beyond those of its row, if that is what fails it.
    Topic(&'a Topic, Option<Part>),
}

/// `verdicts` are some of those of `tests`.
pub fn sample<'a>(tests: &'a [Test], verdicts: &mut Vec<Verdict<'a>>) {
    let mut seen = BTreeSet::new();
    verdicts.retain(|verdict| {
        let before = seen.len();
        seen.extend(shown(tests, *verdict));
        seen.len() > before
    });
}

fn shown<'a>(tests: &[Test], (test, label): Verdict<'a>) -> Vec<Shown<'a>> {
    let row_needs = |part: Part| {
        let rows =
            tests.iter().filter(|row| row.topic == Topic::Row && row.case.types == test.case.types);
        rows.flat_map(|row| &row.labels).any(|label| label.lacks == Some(part))
    };
    match label.lacks {
        Some(part) if row_needs(part) => vec![Shown::Needed(part)],
        None if test.topic == Topic::Row => {
            let types = test.case.types.iter().flatten().copied().map(Shown::Type);
            types.chain(label.target.parts().map(Shown::Allowed)).collect()
        }
        _ if test.topic == Topic::Passes => Vec::new(),
        lacks => vec![Shown::Topic(&test.topic, lacks)],
    }
}
