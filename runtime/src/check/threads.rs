//! Shares a large graph out among the processor's cores.

use std::num::NonZero;
use std::thread;

use super::Pass;
use crate::graph::NodeId;

/// For fewer, starting a thread costs more than it saves.
const LEAST_NODES_EACH: usize = 2048;
const MOST_THREADS: usize = 8;

/// A pass that can be split, and put together again as if it had gone through the parts in turn.
pub trait Divisible: Pass + Send + Sized {
    fn fork(&self) -> Self;

    fn join(&mut self, later: Self);
}

pub fn share<P: Divisible>(
    nodes: &[NodeId],
    pass: &mut P,
    work: impl Fn(&[NodeId], &mut P) + Sync,
) {
    let wanted = (nodes.len() / LEAST_NODES_EACH).min(MOST_THREADS);
    let cores = || thread::available_parallelism().map_or(1, NonZero::get);
    let count = if wanted > 1 { wanted.min(cores()) } else { 1 };
    if count == 1 {
        return work(nodes, pass);
    }
    let (work, size) = (&work, nodes.len().div_ceil(count));
    thread::scope(|scope| {
        let threads = Vec::from_iter(nodes.chunks(size).skip(1).map(|part| {
            let mut own = pass.fork();
            let thread = thread::Builder::new().spawn_scoped(scope, move || {
                work(part, &mut own);
                own
            });
            (part, thread)
        }));
        work(&nodes[..size], pass);
        for (part, thread) in threads {
            match thread.map(thread::ScopedJoinHandle::join) {
                Ok(Ok(own)) => pass.join(own),
                Ok(Err(panic)) => std::panic::resume_unwind(panic),
                // The system has no thread to give.
                Err(_) => work(part, pass),
            }
        }
    });
}
