//! Checks a large graph in shares of a fixed size, which any number of threads may take.

use std::convert::Infallible;

use super::Pass;
use crate::graph::NodeId;
use crate::threads;

/// Checking this many operations takes several times as long as starting a thread.
const SHARE: usize = 1024;

/// A pass that can be split, and put together again as if it had gone through the parts in turn.
pub trait Divisible: Pass + Send + Sync + Sized {
    /// One with the same settings, that has seen nothing.
    fn fork(&self) -> Self;

    fn join(&mut self, later: Self);
}

pub fn run<P: Divisible>(nodes: &[NodeId], pass: &mut P, work: impl Fn(&[NodeId], &mut P) + Sync) {
    if nodes.len() < 2 * SHARE {
        return work(nodes, pass);
    }
    let (shares, blank) = (Vec::from_iter(nodes.chunks(SHARE)), pass.fork());
    let check = |index: usize| {
        let mut own = blank.fork();
        work(shares[index], &mut own);
        own
    };
    let Ok(()) = threads::in_order(shares.len(), check, |own| {
        pass.join(own);
        Ok::<_, Infallible>(())
    });
}
