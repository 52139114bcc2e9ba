//! Works on many files in parallel, and delivers the results in the order of the files.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::Failure;
use super::progress::Progress;

/// As much as the main thread has, so that a file's depth is no more of a problem beside others.
const STACK_BYTES: usize = 8 << 20;
const TICK: Duration = Duration::from_millis(100);

pub fn for_each<T: Send>(
    files: &[PathBuf],
    work: impl Fn(&Path) -> T + Sync,
    mut deliver: impl FnMut(&Path, T) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if files.iter().filter(|file| *file == Path::new("-")).count() > 1 {
        return Err(Failure("standard input can be read only once".into(), None));
    }
    if let [only] = files {
        return deliver(only, work(only));
    }
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get).min(files.len()) {
            let (sender, next, work) = (sender.clone(), &next, &work);
            let worker = move || {
                let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                claimed
                    .map_while(|index| Some((index, work(files.get(index)?))))
                    .try_for_each(|done| sender.send(done))
                    .is_ok()
            };
            let spawned =
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
            spawned.map_err(|error| Failure(format!("cannot start a thread: {error}"), None))?;
        }
        drop(sender);

        let (mut waiting, mut delivered) = (BTreeMap::new(), 0);
        let mut progress = Progress::new(files.len());
        loop {
            match receiver.recv_timeout(TICK) {
                Ok((index, result)) => _ = waiting.insert(index, result),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            while let Some(result) = waiting.remove(&delivered) {
                progress.clear();
                deliver(&files[delivered], result)?;
                delivered += 1;
            }
            progress.show(delivered + waiting.len());
        }
    })
}
