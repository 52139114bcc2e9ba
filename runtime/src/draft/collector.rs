//! Gathers drafts in bounded memory: each message is kept once, and past a limit only counted.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{Draft, Severity, Site};
use crate::limits;

/// What a message costs beside its text, here and in the report.
const MESSAGE_OVERHEAD: usize = 256;

/// Each severity has limits of its own, so that warnings cannot crowd out an error.
#[derive(Clone, Default)]
pub struct Drafts([Gathered; 3]);

/// The drafts of one severity.
#[derive(Clone, Default)]
pub struct Gathered {
    /// Each different draft, with a blank for its site.
    pub distinct: Vec<Draft>,
    pub entries: Vec<Entry>,
    pub unlisted: usize,
    by_hash: HashTable<u32>,
    hasher: DefaultHashBuilder,
    message_bytes: usize,
}

#[derive(Clone)]
pub struct Entry {
    /// An index of the distinct drafts.
    pub draft: u32,
    /// It means nothing if that draft has no site.
    pub site: Site,
    pub user: Option<Box<Site>>,
}

impl Drafts {
    pub fn push(&mut self, draft: Draft) {
        self.0[draft.severity as usize].push(draft);
    }

    pub fn append(&mut self, other: Self) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            if own.count() == 0 {
                *own = other;
            } else {
                other.iter().for_each(|draft| own.push(draft));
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
    pub fn errors(&self) -> impl Iterator<Item = &Draft> {
        self.0[Severity::Error as usize].distinct.iter()
    }

    /// Those that were kept.
    pub fn iter(&self) -> impl Iterator<Item = Draft> {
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

    fn push(&mut self, mut draft: Draft) {
        let site = draft.site.as_mut().map(std::mem::take).unwrap_or_default();
        let user = draft.user.take();
        match (self.entries.len() < limits::LISTED_FINDINGS).then(|| self.share(draft)).flatten() {
            Some(draft) => self.entries.push(Entry { draft, site, user: user.map(Box::new) }),
            None => self.unlisted += 1,
        }
    }

    /// The draft's index among the distinct ones, unless it is new and there is no room.
    fn share(&mut self, draft: Draft) -> Option<u32> {
        let Self { distinct, by_hash, hasher, message_bytes, .. } = self;
        let hash = hasher.hash_one(&draft);
        if let Some(index) = by_hash.find(hash, |index| distinct[*index as usize] == draft) {
            return Some(*index);
        }
        if *message_bytes >= limits::LISTED_MESSAGE_BYTES {
            return None;
        }
        let texts = [&draft.op, &draft.message].into_iter().chain(&draft.help);
        *message_bytes += MESSAGE_OVERHEAD + texts.map(String::len).sum::<usize>();
        let index = distinct.len() as u32;
        distinct.push(draft);
        by_hash.insert_unique(hash, index, |index| hasher.hash_one(&distinct[*index as usize]));
        Some(index)
    }

    fn iter(&self) -> impl Iterator<Item = Draft> {
        self.entries.iter().map(|entry| {
            let draft = self.distinct[entry.draft as usize].clone();
            let user = entry.user.as_deref().copied();
            Draft { site: draft.site.and(Some(entry.site)), user, ..draft }
        })
    }
}

impl Extend<Draft> for Drafts {
    fn extend<I: IntoIterator<Item = Draft>>(&mut self, drafts: I) {
        drafts.into_iter().for_each(|draft| self.push(draft));
    }
}

impl FromIterator<Draft> for Drafts {
    fn from_iter<I: IntoIterator<Item = Draft>>(drafts: I) -> Self {
        let mut all = Self::default();
        all.extend(drafts);
        all
    }
}

impl From<Vec<Draft>> for Drafts {
    fn from(drafts: Vec<Draft>) -> Self {
        drafts.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(message: String) -> Draft {
        Draft::structure("rule", "", Site::default(), message)
    }

    #[test]
    fn past_the_limit_on_messages_a_new_one_is_counted_and_a_known_one_is_kept() {
        let long = |index: usize| draft(format!("{index}{}", " ".repeat(1 << 20))).warning();
        let mut drafts: Drafts = (0..20).map(long).collect();
        drafts.extend([long(0), draft("an error".to_owned())]);
        assert_eq!(drafts.count_of(Severity::Warning), 21);
        let counts = drafts.into_lists().map(|list| (list.entries.len(), list.unlisted));
        assert_eq!(counts, [(1, 0), (17, 4), (0, 0)]);
    }

    #[test]
    fn past_the_limit_on_findings_they_are_counted() {
        let mut drafts = Drafts::from(vec![draft(String::new())]);
        let entry = drafts.0[0].entries[0].clone();
        drafts.0[0].entries.resize(limits::LISTED_FINDINGS - 1, entry);
        drafts.append(Drafts::from(vec![draft(String::new()); 3]));
        assert_eq!((drafts.0[0].entries.len(), drafts.0[0].unlisted), (limits::LISTED_FINDINGS, 2));
    }
}
