//! A map whose keys are a graph's own indices.
//!
//! Most indices get an entry, and they come nearly in order. So a vector is smaller than a hash table,
//! and stays as quick when the model outgrows the processor's cache.

pub struct DenseMap<T>(Vec<Option<T>>);

impl<T> DenseMap<T> {
    pub fn get(&self, index: usize) -> Option<&T> {
        self.0.get(index)?.as_ref()
    }

    pub fn insert(&mut self, index: usize, value: T) {
        if index >= self.0.len() {
            self.0.resize_with(index + 1, || None);
        }
        self.0[index] = Some(value);
    }

    /// In the order of the indices.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.0.iter().enumerate().filter_map(|(index, value)| Some((index, value.as_ref()?)))
    }
}

impl<T> Default for DenseMap<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// The last value of an index counts.
impl<T> FromIterator<(usize, T)> for DenseMap<T> {
    fn from_iter<I: IntoIterator<Item = (usize, T)>>(entries: I) -> Self {
        let mut map = Self::default();
        entries.into_iter().for_each(|(index, value)| map.insert(index, value));
        map
    }
}
