//! Names that must differ from one another.

use std::io::Write;

use hashbrown::HashSet;

#[derive(Default)]
pub struct UniqueNames {
    taken: HashSet<Vec<u8>>,
    count: usize,
}

impl UniqueNames {
    /// `wanted` if it is free, and otherwise that with a number after it.
    pub fn claim(&mut self, wanted: &[u8]) -> Vec<u8> {
        let mut name = wanted.to_vec();
        while name.is_empty() || self.taken.contains(&name) {
            name.truncate(wanted.len());
            _ = write!(name, "_{}", self.count);
            self.count += 1;
        }
        self.taken.insert(name.clone());
        name
    }
}
