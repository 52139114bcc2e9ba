//! The operations of other dialects, which are counted and not judged.

use std::cmp::Reverse;

use tosa_tables::Kind;
use tosa_tables::text::counted;

use crate::printable::make_printable;
use crate::report::diagnostic::{Diagnostic, Site};

#[derive(Clone, Debug)]
pub struct Foreign {
    /// With its dialect, as in `torch.aten.sort`.
    pub name: String,
    pub count: usize,
    /// The first of them.
    pub site: Option<Site>,
}

impl Foreign {
    /// Why a strict check fails on it.
    pub fn objection(&self) -> Diagnostic {
        let noun = format!("{} operation", self.name);
        let message = format!("{} cannot be judged", counted(self.count, &noun));
        let objection = Diagnostic::of_model(Kind::Structure, "strict-foreign", message)
            .help("--strict allows only TOSA operations; lower the others to TOSA");
        Diagnostic { site: self.site, ..objection }
    }
}

/// Each name once, the most frequent first.
pub fn tally(mut all: Vec<Foreign>) -> Vec<Foreign> {
    all.iter_mut().for_each(|foreign| make_printable(&mut foreign.name));
    all.sort_by(|left, right| left.name.cmp(&right.name));
    all.dedup_by(|later, first| {
        let is_same = later.name == first.name;
        first.count += if is_same { later.count } else { 0 };
        is_same
    });
    all.sort_by_key(|foreign| Reverse(foreign.count));
    all
}
