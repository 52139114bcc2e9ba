//! Faults a mapped file in on another core, which for text full of weights is half of the reading.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

/// For fewer, starting a thread costs more than it saves.
const LEAST_BYTES: usize = 4 << 20;
/// Linux maps this much around each fault.
const STRIDE: usize = 64 << 10;

/// Runs `read`, which is to go through all of `bytes` in order.
pub fn ahead_of<T>(bytes: &[u8], read: impl FnOnce() -> T) -> T {
    if bytes.len() < LEAST_BYTES {
        return read();
    }
    let is_done = AtomicBool::new(false);
    let touch = || {
        let pages = bytes.iter().step_by(STRIDE).take_while(|_| !is_done.load(Relaxed));
        pages.for_each(|byte| _ = black_box(*byte));
    };
    thread::scope(|scope| {
        // If the system has no thread to give, `read` takes the faults itself.
        _ = thread::Builder::new().spawn_scoped(scope, touch);
        let value = read();
        is_done.store(true, Relaxed);
        value
    })
}
