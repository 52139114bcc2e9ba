//! Lists what differs between two specifications in meaning, whatever their wording.
//!
//! Each side becomes an inventory of named items with properties, and a set of rows for each
//! operator. A property that a side does not state is not compared.

mod change;
mod details;
mod devices;
mod git;
mod impact;
mod implication;
mod inventory;
mod label;
mod render;
mod rows;
mod side;
mod value;
mod view;

use std::collections::BTreeSet;

pub use change::Change;
use change::{Difference, Key, Subject};
use inventory::{Inventory, Item};
pub use render::{Format, Report, printable};
pub use side::{Side, checked, read_devices, read_pair};

use crate::upstream::common::Version;

/// Every change, the catalog's first and then operator by operator.
pub fn compare(old: &Side, new: &Side) -> Vec<Change> {
    let released = Released(
        old.spec.versions.iter().filter(|(_, draft)| !**draft).map(|(version, _)| *version).max(),
    );
    let are_both_toml = old.model.is_some() && new.model.is_some();
    let [before, after] = [old, new].map(|side| Inventory::of(side, are_both_toml));

    // An operator that is added or removed is one change, and not one for each of its parts.
    let is_on_both_sides =
        |name: &String| [old, new].iter().all(|side| side.operator(name).is_some());
    let keys: BTreeSet<&Key> = before.items.keys().chain(after.items.keys()).collect();
    let mut changes = Vec::new();
    for key in keys {
        if key.subject == Subject::Operator || key.operator.iter().all(is_on_both_sides) {
            changes.extend(compare_items(
                key,
                before.items.get(key),
                after.items.get(key),
                released,
            ));
        }
    }
    changes.iter_mut().for_each(|change| impact::refine(change, old, new, released));
    changes.extend(rows::compare(old, new, released));
    // Devices, and our own words for targets, are no part of a version of TOSA.
    let are_devices = old.model.as_ref().is_some_and(|model| model.is_device_view);
    for change in &mut changes {
        change.impact.released &= !are_devices
            && !matches!(
                change.key.subject,
                Subject::Device | Subject::Restriction | Subject::Alias
            );
    }
    changes.sort_by(|a, b| (&a.key.operator, a.key.subject).cmp(&(&b.key.operator, b.key.subject)));
    changes
}

/// The newest version that the old side does not call a draft.
#[derive(Clone, Copy)]
struct Released(Option<Version>);

impl Released {
    /// Whether a thing that was added in `since` is in a released version. `None` is the first.
    fn includes(self, since: Option<Version>) -> bool {
        self.0.is_some() && since <= self.0
    }
}

fn compare_items(
    key: &Key,
    old: Option<&Item>,
    new: Option<&Item>,
    released: Released,
) -> Vec<Change> {
    let change = |difference, impact| Change { key: key.clone(), difference, impact };
    match (old, new) {
        (Some(old), Some(new)) => {
            let released = released.includes(old.since.min(new.since));
            let changed = old.properties.iter().filter_map(|(property, before)| {
                let after = new.properties.get(property)?;
                let impact = before.effect_of(after)?.impact(released);
                let (old, new) = (before.to_string(), after.to_string());
                Some(change(Difference::Changed { property: property.clone(), old, new }, impact))
            });
            changed.collect()
        }
        (Some(old), None) => {
            let impact = old.if_removed.impact(released.includes(old.since));
            vec![change(Difference::Removed(old.description.clone()), impact)]
        }
        (None, Some(new)) => {
            let impact = new.if_added.impact(released.includes(new.since));
            vec![change(Difference::Added(new.description.clone()), impact)]
        }
        (None, None) => Vec::new(),
    }
}
