//! Works on many files in parallel, and delivers the results in the order of the files.

use std::path::{Path, PathBuf};

use super::Failure;
use super::progress::Progress;
use crate::threads;

pub fn for_each<T: Send>(
    files: &[PathBuf],
    work: impl Fn(&Path) -> T + Sync,
    mut deliver: impl FnMut(&Path, T) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if files.iter().filter(|file| *file == Path::new("-")).count() > 1 {
        return Err(Failure("standard input can be read only once".into(), None));
    }
    let mut progress = Progress::new(files.len());
    let work = |index: usize| (index, work(&files[index]));
    threads::in_order(files.len(), work, |(index, result)| {
        progress.clear();
        deliver(&files[index], result).map(|()| progress.show(index + 1))
    })
}
