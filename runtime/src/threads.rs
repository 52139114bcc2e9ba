//! All use of threads.
//!
//! The calling thread always does the work itself, and *helpers* join it while the machine has cores
//! to spare. One count of helpers holds for the whole process, so work that nests, as the check of a
//! large model does in a list of files, never runs more threads than there are cores. Helpers live
//! only as long as one call, which leaves nothing behind for a `fork` to break.
//!
//! How work is divided never depends on the number of helpers, and results arrive in order. So no
//! report depends on it either.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{LazyLock, mpsc};
use std::thread::{self, Scope};

/// As much as a main thread has, so that what works there works on a helper.
const STACK_BYTES: usize = 8 << 20;
/// How many results the helpers may have waiting for the calling thread.
const MOST_WAITING: usize = 256;

/// How many more helpers may start.
static SPARE_CORES: LazyLock<AtomicUsize> =
    LazyLock::new(|| (thread::available_parallelism().map_or(1, NonZero::get) - 1).into());

/// A core that is taken until this is dropped.
struct Core;

impl Drop for Core {
    fn drop(&mut self) {
        SPARE_CORES.fetch_add(1, Relaxed);
    }
}

/// Starts `work` on a helper. Returns false if there is no core, or no thread, to be had.
fn help<'s>(scope: &'s Scope<'s, '_>, work: impl FnOnce() + Send + 's) -> bool {
    let taken = SPARE_CORES.fetch_update(Relaxed, Relaxed, |spare| spare.checked_sub(1));
    taken.map(|_| Core).is_ok_and(|core| {
        let work = move || {
            let _core = core;
            work();
        };
        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).is_ok()
    })
}

/// Does `work` for each index below `count`, and gives the results to `deliver` in that order, on the
/// calling thread. Stops at the first error of `deliver`.
pub fn in_order<T: Send, E>(
    count: usize,
    work: impl Fn(usize) -> T + Sync,
    mut deliver: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    if count < 2 {
        return (0..count).map(work).try_for_each(deliver);
    }
    let next = AtomicUsize::new(0);
    let next_result = || {
        let index = next.fetch_add(1, Relaxed);
        (index < count).then(|| (index, work(index)))
    };
    thread::scope(|scope| {
        // Helpers stop when the receiver is dropped, so it must be inside the scope.
        let (sender, receiver) = mpsc::sync_channel(MOST_WAITING.min(count));
        for _ in 1..count {
            let (sender, mut results) = (sender.clone(), std::iter::from_fn(&next_result));
            if !help(scope, move || _ = results.try_for_each(|result| sender.send(result))) {
                break;
            }
        }
        drop(sender);
        let (mut waiting, mut delivered) = (BTreeMap::new(), 0);
        // Nothing comes before the end only if a helper has panicked, and the scope passes that on.
        while delivered < count
            && let Some((index, result)) =
                receiver.try_recv().ok().or_else(next_result).or_else(|| receiver.recv().ok())
        {
            waiting.insert(index, result);
            while let Some(result) = waiting.remove(&delivered) {
                deliver(result)?;
                delivered += 1;
            }
        }
        Ok(())
    })
}

/// Runs `read`, which is to go through all of `bytes`. If they are many, a helper touches them first:
/// for a mapped file full of weights, the page faults are half of the reading.
pub fn prefetching<T>(bytes: &[u8], read: impl FnOnce() -> T) -> T {
    /// For fewer, starting a thread costs more than it saves.
    const LEAST_BYTES: usize = 2 << 20;
    /// Linux maps this much around each fault.
    const STRIDE: usize = 64 << 10;
    if bytes.len() < LEAST_BYTES {
        return read();
    }
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        help(scope, || {
            let pages = bytes.iter().step_by(STRIDE).take_while(|_| !is_done.load(Relaxed));
            pages.for_each(|byte| _ = std::hint::black_box(*byte));
        });
        let value = read();
        is_done.store(true, Relaxed);
        value
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collected<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let mut all = Vec::new();
        let Ok(()) = in_order(count, work, |result| {
            all.push(result);
            Ok::<_, std::convert::Infallible>(())
        });
        all
    }

    #[test]
    fn nested_work_arrives_in_order_and_on_no_more_threads_than_cores() {
        let (running, most) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let inner = |index| {
            most.fetch_max(running.fetch_add(1, Relaxed) + 1, Relaxed);
            thread::yield_now();
            running.fetch_sub(1, Relaxed);
            index
        };
        let all = collected(8, |outer| collected(20, |index| inner(20 * outer + index)));
        assert_eq!(all.concat(), Vec::from_iter(0..160));
        assert!(most.into_inner() <= thread::available_parallelism().unwrap().get());
    }

    #[test]
    fn an_error_stops_the_work() {
        let refuse = |index| if index == 3 { Err(index) } else { Ok(()) };
        assert_eq!(in_order(usize::MAX / 2, |index| index, refuse), Err(3));
    }
}
