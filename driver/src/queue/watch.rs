//! Waiting for other processes, which cannot notify the scheduler's condition variables.
//!
//! While something waits for a shared timeline, a thread sleeps on it and passes each change on.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::{Shared, State};
use crate::sync::Timeline;
use crate::{Error, Point, Result};

#[derive(Default)]
pub(super) struct Watches {
    /// For each timeline with a thread, the furthest point that is waited for.
    goals: Vec<Point>,
    threads: Vec<JoinHandle<()>>,
}

impl Watches {
    /// Has each thread see that the scheduler has stopped, and gives them to be joined.
    pub fn end(&mut self) -> Vec<JoinHandle<()>> {
        self.goals.iter().for_each(|goal| goal.timeline.wake_sleepers());
        std::mem::take(&mut self.threads)
    }
}

impl Shared {
    /// Makes sure that the scheduler hears of it when another process reaches one of the points.
    pub(super) fn watch(self: &Arc<Self>, state: &mut State, points: &[Point]) -> Result<()> {
        let Watches { goals, threads } = &mut state.watches;
        for point in points.iter().filter(|point| point.timeline.is_shared() && !point.is_reached()) {
            if let Some(goal) = goals.iter_mut().find(|goal| goal.timeline.is(&point.timeline)) {
                goal.value = goal.value.max(point.value);
                continue;
            }
            let (shared, timeline) = (self.clone(), point.timeline.clone());
            let thread = thread::Builder::new().name("scoria-watch".into()).spawn(move || shared.follow(&timeline));
            threads.retain(|thread| !thread.is_finished());
            threads.push(thread.map_err(Error::Thread)?);
            goals.push(point.clone());
        }
        Ok(())
    }

    fn follow(&self, timeline: &Timeline) {
        loop {
            let changes = timeline.changes();
            let mut state = self.state.lock();
            // The goal and this thread hold it. With nobody else, the wait has timed out and its object is gone.
            let is_pointless = state.lost.is_some() || timeline.holders() <= 2;
            let is_over = |goal: &mut Point| goal.timeline.is(timeline) && (is_pointless || goal.is_reached());
            let is_over = state.watches.goals.extract_if(.., is_over).count() > 0;
            self.announce(&state);
            drop(state);
            if is_over {
                return;
            }
            timeline.sleep_since(changes);
        }
    }
}
