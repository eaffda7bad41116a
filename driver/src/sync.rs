//! Fences, semaphores and events. Fences and both kinds of semaphore are a timeline underneath.
//!
//! These only hold state. The [`Scheduler`](crate::Scheduler) changes it and waits for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// A counter that only grows.
#[derive(Clone, Default)]
pub(crate) struct Timeline(Arc<AtomicU64>);

impl Timeline {
    fn new(value: u64) -> Self {
        Self(Arc::new(value.into()))
    }

    fn value(&self) -> u64 {
        self.0.load(Ordering::Acquire)
    }

    pub(crate) fn at(&self, value: u64) -> Point {
        Point { timeline: self.clone(), value }
    }
}

/// A value on a timeline, to wait for or to signal.
#[derive(Clone)]
pub struct Point {
    timeline: Timeline,
    value: u64,
}

impl Point {
    pub fn is_reached(&self) -> bool {
        self.timeline.value() >= self.value
    }

    /// Whether reaching this point also reaches `other`.
    pub(crate) fn implies(&self, other: &Point) -> bool {
        Arc::ptr_eq(&self.timeline.0, &other.timeline.0) && self.value >= other.value
    }

    pub(crate) fn reach(&self) {
        self.timeline.0.fetch_max(self.value, Ordering::AcqRel);
    }
}

pub struct Fence {
    timeline: Timeline,
    /// The value at which the fence is signalled. A reset moves it ahead.
    target: AtomicU64,
}

impl Fence {
    pub fn new(signaled: bool) -> Self {
        Self { timeline: Timeline::new(signaled.into()), target: 1.into() }
    }

    pub fn point(&self) -> Point {
        self.timeline.at(self.target.load(Ordering::Relaxed))
    }

    pub fn reset(&self) {
        self.target.store(self.timeline.value() + 1, Ordering::Relaxed);
    }
}

pub struct Semaphore {
    timeline: Timeline,
    /// For a binary semaphore, how many signals have been submitted. Each wait is for the latest.
    signals: Option<AtomicU64>,
}

impl Semaphore {
    pub fn binary() -> Self {
        Self { timeline: Timeline::default(), signals: Some(0.into()) }
    }

    pub fn timeline(value: u64) -> Self {
        Self { timeline: Timeline::new(value), signals: None }
    }

    pub fn value(&self) -> u64 {
        self.timeline.value()
    }

    /// The point of a wait that is submitted now. A binary semaphore ignores `value`.
    pub fn wait_point(&self, value: u64) -> Point {
        self.timeline.at(self.signals.as_ref().map_or(value, |signals| signals.load(Ordering::Relaxed)))
    }

    /// The point of a signal that is submitted now. A binary semaphore ignores `value`.
    pub fn signal_point(&self, value: u64) -> Point {
        self.timeline.at(self.signals.as_ref().map_or(value, |signals| signals.fetch_add(1, Ordering::Relaxed) + 1))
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
