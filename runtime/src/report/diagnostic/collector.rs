//! Gathers diagnostics in bounded memory: each message is kept once, and past a limit only counted.
//!
//! What is kept is always the start of the sequence, up to the first that does not fit. A part of
//! the sequence fills up no sooner than the whole does, so parts can be gathered on any number of
//! threads and appended, with the same result.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{Diagnostic, Severity, Site};
use crate::limits;

/// What a message costs beside its text, here and in the report.
const MESSAGE_OVERHEAD: usize = 256;

/// Each severity has limits of its own, so that warnings cannot crowd out an error.
#[derive(Clone, Default)]
pub struct Diagnostics([Gathered; 3]);

/// The diagnostics of one severity.
#[derive(Clone, Default)]
pub struct Gathered {
    /// Each different diagnostic, with a blank for its site.
    pub distinct: Vec<Diagnostic>,
    pub entries: Vec<Entry>,
    pub unlisted: usize,
    by_hash: HashTable<u32>,
    hasher: DefaultHashBuilder,
    message_bytes: usize,
}

#[derive(Clone)]
pub struct Entry {
    /// An index of the distinct diagnostics.
    pub diagnostic: u32,
    /// It means nothing if that diagnostic has no site.
    pub site: Site,
    pub user: Option<Box<Site>>,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0[diagnostic.severity as usize].push(diagnostic);
    }

    pub fn append(&mut self, other: Self) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            if own.count() == 0 {
                *own = other;
            } else {
                other.iter().for_each(|diagnostic| own.push(diagnostic));
                own.unlisted += other.unlisted;
            }
        }
    }

    pub fn count_of(&self, severity: Severity) -> usize {
        self.0[severity as usize].count()
    }

    pub fn has_errors(&self) -> bool {
        self.count_of(Severity::Error) > 0
    }

    /// Each different error that was kept, without its sites.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0[Severity::Error as usize].distinct.iter()
    }

    /// The site of each error that was kept.
    pub fn error_sites(&self) -> impl Iterator<Item = Site> {
        let Gathered { distinct, entries, .. } = &self.0[Severity::Error as usize];
        entries
            .iter()
            .filter(|it| distinct[it.diagnostic as usize].site.is_some())
            .map(|it| it.site)
    }

    pub fn unlisted_errors(&self) -> usize {
        self.0[Severity::Error as usize].unlisted
    }

    /// Changes or drops each that was kept. The others are still counted.
    pub fn filter_map(self, change: impl FnMut(Diagnostic) -> Option<Diagnostic>) -> Self {
        let mut changed: Self = self.iter().filter_map(change).collect();
        changed.0.iter_mut().zip(&self.0).for_each(|(new, old)| new.unlisted += old.unlisted);
        changed
    }

    /// Those that were kept.
    pub fn iter(&self) -> impl Iterator<Item = Diagnostic> {
        self.0.iter().flat_map(Gathered::iter)
    }

    /// Errors, warnings and skipped checks.
    pub fn into_lists(self) -> [Gathered; 3] {
        self.0
    }
}

impl Gathered {
    fn count(&self) -> usize {
        self.entries.len() + self.unlisted
    }

    fn push(&mut self, mut diagnostic: Diagnostic) {
        let site = diagnostic.site.as_mut().map(std::mem::take).unwrap_or_default();
        let user = diagnostic.user.take();
        let has_room = self.unlisted == 0 && self.entries.len() < limits::LISTED_FINDINGS;
        match has_room.then(|| self.share(diagnostic)).flatten() {
            Some(diagnostic) => {
                self.entries.push(Entry { diagnostic, site, user: user.map(Box::new) })
            }
            None => self.unlisted += 1,
        }
    }

    /// The diagnostic's index among the distinct ones, unless it is new and there is no room.
    fn share(&mut self, diagnostic: Diagnostic) -> Option<u32> {
        let Self { distinct, by_hash, hasher, message_bytes, .. } = self;
        let hash = hasher.hash_one(&diagnostic);
        if let Some(index) = by_hash.find(hash, |index| distinct[*index as usize] == diagnostic) {
            return Some(*index);
        }
        if *message_bytes >= limits::LISTED_MESSAGE_BYTES {
            return None;
        }
        let texts = [&diagnostic.op, &diagnostic.message].into_iter().chain(&diagnostic.help);
        *message_bytes += MESSAGE_OVERHEAD + texts.map(String::len).sum::<usize>();
        let index = distinct.len() as u32;
        distinct.push(diagnostic);
        by_hash.insert_unique(hash, index, |index| hasher.hash_one(&distinct[*index as usize]));
        Some(index)
    }

    fn iter(&self) -> impl Iterator<Item = Diagnostic> {
        self.entries.iter().map(|entry| {
            let diagnostic = self.distinct[entry.diagnostic as usize].clone();
            let user = entry.user.as_deref().copied();
            Diagnostic { site: diagnostic.site.and(Some(entry.site)), user, ..diagnostic }
        })
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        let mut all = Self::default();
        all.extend(diagnostics);
        all
    }
}

impl From<Vec<Diagnostic>> for Diagnostics {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diagnostic(message: String) -> Diagnostic {
        Diagnostic::structure("rule", "", Site::default(), message)
    }

    #[test]
    fn the_cut_at_the_limit_on_messages_is_the_same_however_the_sequence_is_shared_out() {
        let long = |index: usize| diagnostic(format!("{index}{}", " ".repeat(1 << 20))).warning();
        let all =
            Vec::from_iter((0..20).chain([0, 1]).map(long).chain([diagnostic("error".into())]));
        for size in [all.len(), 21, 11, 3] {
            let mut whole = Diagnostics::default();
            all.chunks(size).for_each(|share| whole.append(share.to_vec().into()));
            let counts = whole.into_lists().map(|list| (list.entries.len(), list.unlisted));
            assert_eq!(counts, [(1, 0), (16, 6), (0, 0)], "in shares of {size}");
        }
    }

    #[test]
    fn past_the_limit_on_findings_they_are_counted() {
        let mut diagnostics = Diagnostics::from(vec![diagnostic(String::new())]);
        let entry = diagnostics.0[0].entries[0].clone();
        diagnostics.0[0].entries.resize(limits::LISTED_FINDINGS - 1, entry);
        diagnostics.append(Diagnostics::from(vec![diagnostic(String::new()); 3]));
        assert_eq!(
            (diagnostics.0[0].entries.len(), diagnostics.0[0].unlisted),
            (limits::LISTED_FINDINGS, 2)
        );
    }
}
