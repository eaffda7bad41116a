//! Fences, semaphores and events. Fences and both kinds of semaphore are a timeline underneath.
//!
//! These only hold state. The [`Scheduler`](crate::Scheduler) changes it and waits for it.

mod timeline;

use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
pub use timeline::Point;
use timeline::Role;
pub(crate) use timeline::Timeline;

use crate::Result;

/// The state of a fence or a semaphore, which processes can share.
pub struct Payload {
    role: Role,
    timelines: Mutex<Timelines>,
}

struct Timelines {
    permanent: Timeline,
    /// An import that stands in until the next wait for the semaphore, or reset of the fence.
    temporary: Option<Timeline>,
}

impl Timelines {
    fn current(&self) -> &Timeline {
        self.temporary.as_ref().unwrap_or(&self.permanent)
    }
}

impl Payload {
    fn new(role: Role, permanent: Timeline) -> Self {
        Self { role, timelines: Mutex::new(Timelines { permanent, temporary: None }) }
    }

    /// Prepares a new object for [`Self::export`].
    pub fn share(&mut self) -> Result<()> {
        let permanent = &mut self.timelines.get_mut().permanent;
        *permanent = permanent.to_shared(self.role)?;
        Ok(())
    }

    pub fn export(&self) -> Result<OwnedFd> {
        self.timelines.lock().current().export()
    }

    /// Makes this one with the object that `descriptor` was exported from.
    pub fn import(&self, descriptor: BorrowedFd, temporarily: bool) -> Result<()> {
        let imported = Timeline::import(descriptor, self.role)?;
        let mut timelines = self.timelines.lock();
        if temporarily {
            timelines.temporary = Some(imported);
        } else {
            *timelines = Timelines { permanent: imported, temporary: None };
        }
        Ok(())
    }

    /// Takes on the one signal of a sync file, temporarily. With no file, that signal has come already.
    pub fn import_sync_file(&self, file: Option<BorrowedFd>) -> Result<()> {
        self.timelines.lock().temporary = Some(file.map_or_else(|| Ok(Timeline::new(1, 1)), Timeline::of_sync_file)?);
        Ok(())
    }
}

/// It is signalled at its timeline's awaited value, which a reset moves ahead.
pub struct Fence {
    pub payload: Payload,
}

impl Fence {
    pub fn new(signaled: bool) -> Self {
        Self { payload: Payload::new(Role::Fence, Timeline::new(signaled.into(), 1)) }
    }

    pub fn point(&self) -> Point {
        let timelines = self.payload.timelines.lock();
        timelines.current().at(timelines.current().awaited().load(Ordering::Relaxed))
    }

    pub fn reset(&self) {
        let mut timelines = self.payload.timelines.lock();
        timelines.temporary = None;
        timelines.permanent.awaited().store(timelines.permanent.value().wrapping_add(1), Ordering::Relaxed);
    }
}

/// A binary one counts the signals that have been submitted in its awaited value, so each wait is for the latest.
pub struct Semaphore {
    pub payload: Payload,
}

impl Semaphore {
    pub fn binary() -> Self {
        Self { payload: Payload::new(Role::BinarySemaphore, Timeline::default()) }
    }

    pub fn timeline(value: u64) -> Self {
        Self { payload: Payload::new(Role::TimelineSemaphore, Timeline::new(value, 0)) }
    }

    fn is_binary(&self) -> bool {
        self.payload.role == Role::BinarySemaphore
    }

    pub fn value(&self) -> u64 {
        self.payload.timelines.lock().current().value()
    }

    /// The point of a wait that is submitted now. A binary semaphore ignores `value`.
    pub fn wait_point(&self, value: u64) -> Point {
        let mut timelines = self.payload.timelines.lock();
        let timeline = timelines.temporary.take().unwrap_or_else(|| timelines.permanent.clone());
        Point { value: if self.is_binary() { timeline.awaited().load(Ordering::Relaxed) } else { value }, timeline }
    }

    /// The point of a signal that is submitted now. A binary semaphore ignores `value`.
    pub fn signal_point(&self, value: u64) -> Point {
        let timeline = self.payload.timelines.lock().current().clone();
        let next = || timeline.awaited().fetch_add(1, Ordering::Relaxed).wrapping_add(1);
        Point { value: if self.is_binary() { next() } else { value }, timeline }
    }
}

#[derive(Default)]
pub struct Event(AtomicBool);

impl Event {
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }

    pub(crate) fn store(&self, set: bool) {
        self.0.store(set, Ordering::Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fence_can_be_reset_twice_and_signalled_again() {
        let fence = Fence::new(true);
        assert!(fence.point().is_reached());
        fence.reset();
        fence.reset();
        assert!(!fence.point().is_reached());
        fence.point().reach();
        assert!(fence.point().is_reached());
    }

    #[test]
    fn a_binary_wait_pairs_with_the_signal_before_it() {
        let semaphore = Semaphore::binary();
        let (first_signal, first_wait) = (semaphore.signal_point(0), semaphore.wait_point(0));
        let (second_signal, second_wait) = (semaphore.signal_point(0), semaphore.wait_point(0));
        first_signal.reach();
        assert!(first_wait.is_reached() && !second_wait.is_reached());
        second_signal.reach();
        assert!(second_wait.is_reached());
    }
}
