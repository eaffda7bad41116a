//! What a device and its queues share.

use std::sync::Arc;
use std::time::Duration;

use scoria_driver::{self as driver, Monitor, Point, Scheduler, Submission, Until};

use crate::debug::Messengers;
use crate::error::Result;

/// A scheduler whose messages reach the application whenever it submits or waits, and at the end.
pub struct Engine {
    pub scheduler: Scheduler,
    monitor: Arc<Monitor>,
    messengers: Messengers,
}

impl Engine {
    pub fn new(device: &Arc<driver::Device>, queue_count: usize, messengers: Messengers) -> Self {
        Self { scheduler: Scheduler::new(device.clone(), queue_count), monitor: device.monitor.clone(), messengers }
    }

    pub fn submit(&self, queue: usize, submission: Submission) -> Result {
        self.deliver(self.scheduler.submit(queue, submission))
    }

    /// Returns whether the wait ended before its timeout.
    pub fn wait(&self, points: &[Point], until: Until, timeout: Duration) -> Result<bool> {
        self.deliver(self.scheduler.wait(points, until, timeout))
    }

    pub fn wait_until(&self, done: impl Fn() -> bool) -> Result {
        self.deliver(self.scheduler.wait_until(done))
    }

    pub fn wait_idle(&self, queues: impl IntoIterator<Item = usize>) -> Result {
        let idle = Vec::from_iter(queues.into_iter().map(|queue| self.scheduler.idle_point(queue)));
        self.wait(&idle, Until::All, Duration::MAX).map(drop)
    }

    fn deliver<T>(&self, result: driver::Result<T>) -> Result<T> {
        self.messengers.deliver(&self.monitor);
        Ok(result?)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.messengers.deliver(&self.monitor);
    }
}
