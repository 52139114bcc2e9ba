//! Turns the diagnostics of one severity into findings.

use std::sync::Arc;

use hashbrown::HashSet;

use super::causes::{self, Cause};
use super::finding::{Fault, Finding, Names, Position};
use crate::printable::printable;
use crate::report::diagnostic::{Gathered, Site};
use crate::report::location::{Locate, Location};

#[derive(Clone, Default)]
pub struct List {
    /// In the order of the file.
    pub kept: Vec<Finding>,
    /// How many more were only counted.
    pub unlisted: usize,
    /// In the order in which each first shows. A report of parts leaves these to its parts.
    pub causes: Vec<Cause>,
}

impl List {
    /// Past this many causes, text gives each one line and no excerpt.
    pub const MOST_IN_FULL: usize = 50;

    pub fn new(diagnostics: Gathered, locator: &mut dyn Locate) -> Self {
        let Gathered { distinct, mut entries, unlisted, .. } = diagnostics;
        let faults: Vec<(bool, Arc<Fault>)> = distinct
            .into_iter()
            .map(|diagnostic| (diagnostic.site.is_some(), Arc::new(Fault::new(diagnostic))))
            .collect();
        let site = |diagnostic: u32, site: Site| faults[diagnostic as usize].0.then_some(site);
        entries.sort_by_key(|entry| site(entry.diagnostic, entry.site).map(|site| site.start));

        let mut interner = NameInterner::default();
        let findings = entries.iter().map(|entry| {
            let mut location = site(entry.diagnostic, entry.site)
                .map(|site| locator.locate(site))
                .unwrap_or_default();
            let users = entry.user.as_ref().map(|user| locator.origin(**user));
            location.origin = users.filter(|users| users.is_known()).unwrap_or(location.origin);
            interner.finding(faults[entry.diagnostic as usize].1.clone(), location)
        });
        let kept: Vec<Finding> = findings.collect();

        let mut causes = causes::group(&kept);
        for cause in causes.iter_mut().take(Self::MOST_IN_FULL) {
            let entry = &entries[cause.findings[0] as usize];
            cause.excerpt =
                site(entry.diagnostic, entry.site).and_then(|site| locator.excerpt(site));
        }
        Self { kept, unlisted, causes }
    }

    pub fn count(&self) -> usize {
        self.kept.len() + self.unlisted
    }
}

/// Makes findings that share the names which they have in common.
#[derive(Default)]
struct NameInterner {
    texts: HashSet<Arc<str>>,
    last: Option<Arc<Names>>,
}

impl NameInterner {
    fn finding(&mut self, fault: Arc<Fault>, location: Location) -> Finding {
        let Location { line, operator, origin } = location;
        let position = match (line, operator.as_ref().and_then(|place| place.index)) {
            (Some((line, column)), _) => Position::Text { line, column },
            (None, Some(index)) => Position::Operator(index),
            (None, None) => Position::Unknown,
        };
        let (block, tensor) = operator.map(|place| (place.block, place.tensor)).unzip();
        let names = Names {
            origin,
            block: block.map(|block| self.text(block)),
            tensor: tensor.filter(|name| !name.is_empty()).map(|name| self.text(name)),
        };
        if self.last.as_deref() != Some(&names) {
            self.last = (names != Names::default()).then(|| Arc::new(names));
        }
        Finding { fault, position, names: self.last.clone() }
    }

    fn text(&mut self, text: String) -> Arc<str> {
        self.texts.get_or_insert_with(&*printable(text), |text| text.into()).clone()
    }
}
