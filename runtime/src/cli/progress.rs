//! A count of the files that are done, on standard error, if that is a terminal and the run is long.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const QUIET_START: Duration = Duration::from_millis(500);

pub struct Progress {
    total: usize,
    start: Option<Instant>,
    is_shown: bool,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        Self { total, start: io::stderr().is_terminal().then(Instant::now), is_shown: false }
    }

    pub fn show(&mut self, done: usize) {
        if self.start.is_some_and(|start| start.elapsed() > QUIET_START) {
            self.is_shown = io::stderr()
                .write_all(format!("\rchecked {done} of {} files", self.total).as_bytes())
                .is_ok();
        }
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.is_shown) {
            let _ = io::stderr().write_all(format!("\r{:48}\r", "").as_bytes());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
