//! Queues: submissions run in order, each once its waits are over.
//!
//! Each queue has a thread, started at its first submission. Waking it and being woken by it cost more than a small
//! submission does, so a thread that waits for a submission that has not started runs it itself.

mod executor;
mod spinning;
mod watch;

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use scoria_translate::trace;
use smallvec::SmallVec;

use crate::render::Phases;
use crate::sync::Timeline;
use crate::{CommandList, Device, Error, Event, FloatMode, MessageKind, Monitor, Point, Result};
use watch::Watches;

/// How soon a queue's thread looks again after a submission. Until then, submitting does not have to wake it.
const DOZE: Duration = Duration::from_micros(200);
/// A wait with a shorter timeout runs no work, which could make it overstay.
const PATIENT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Submission {
    pub waits: SmallVec<[Point; 1]>,
    pub commands: SmallVec<[Arc<CommandList>; 1]>,
    /// Runs after the commands. It is dropped instead if the device is lost.
    pub then: Option<Box<dyn FnOnce() + Send>>,
    pub signals: SmallVec<[Point; 2]>,
}

/// When a wait for several points is over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    All,
    Any,
}

/// The queues of a device, and all waiting and signalling. Dropping it abandons work that has not started.
pub struct Scheduler(Arc<Shared>);

struct Shared {
    device: Arc<Device>,
    state: Mutex<State>,
    /// Tells waiters that something was signalled.
    progress: Condvar,
    /// Tells the queues' threads that there is something to run.
    work: Condvar,
}

struct State {
    queues: Vec<Queue>,
    /// Why no more work will run.
    lost: Option<String>,
    watches: Watches,
    /// The threads that wait for an event or a query.
    stalled: usize,
}

#[derive(Default)]
struct Queue {
    pending: VecDeque<Submission>,
    submitted: u64,
    /// Counts the submissions that have finished.
    finished: Timeline,
    running: bool,
    /// Made for the first commands, and held by whoever runs the queue.
    phases: Option<Phases>,
    thread: Option<JoinHandle<()>>,
    dozing: bool,
}

impl Queue {
    fn is_ready(&self) -> bool {
        !self.running && self.pending.front().is_some_and(|next| next.waits.iter().all(Point::is_reached))
    }

    fn will_reach(&self, point: &Point) -> bool {
        let last = self.finished.at(self.submitted);
        let mut signals = self.pending.iter().rev().flat_map(|submission| &submission.signals);
        !point.is_reached() && (last.implies(point) || signals.any(|signal| signal.implies(point)))
    }
}

impl State {
    fn check(&self) -> Result<()> {
        self.lost.clone().map_or(Ok(()), |cause| Err(Error::DeviceLost(cause)))
    }
}

impl Scheduler {
    pub fn new(device: Arc<Device>, queue_count: usize) -> Self {
        let queues = (0..queue_count).map(|_| Queue::default()).collect();
        let state = State { queues, lost: None, watches: Watches::default(), stalled: 0 };
        Self(Arc::new(Shared { device, state: Mutex::new(state), progress: Condvar::new(), work: Condvar::new() }))
    }

    pub fn submit(&self, index: usize, submission: Submission) -> Result<()> {
        let mut state = self.0.state.lock();
        state.check()?;
        self.0.watch(&mut state, &submission.waits)?;
        let queue = &mut state.queues[index];
        if queue.thread.is_none() {
            let shared = self.0.clone();
            let thread = thread::Builder::new().name("scoria-queue".into()).stack_size(8 << 20);
            queue.thread = Some(thread.spawn(move || shared.serve(index)).map_err(Error::Thread)?);
        }
        queue.submitted += 1;
        queue.pending.push_back(submission);
        if !queue.dozing && queue.is_ready() {
            self.0.work.notify_all();
        }
        Ok(())
    }

    /// The point at which everything submitted to a queue so far has finished.
    pub fn idle_point(&self, index: usize) -> Point {
        let queue = &self.0.state.lock().queues[index];
        queue.finished.at(queue.submitted)
    }

    /// Returns whether the wait ended before its timeout.
    pub fn wait(&self, points: &[Point], until: Until, timeout: Duration) -> Result<bool> {
        let done = || match until {
            Until::All => points.iter().all(Point::is_reached),
            Until::Any => points.iter().any(Point::is_reached),
        };
        if timeout.is_zero() {
            return self.0.poll(done);
        }
        if points.iter().any(|point| point.timeline.is_shared()) {
            self.0.watch(&mut self.0.state.lock(), points)?;
        }
        // With several ways for the wait to end, the work might be the longest of them.
        let helps = timeout >= PATIENT_TIMEOUT && (until == Until::All || points.len() == 1);
        self.0.wait(done, if helps { points } else { &[] }, timeout)
    }

    /// Waits for something that only commands change.
    pub fn wait_until(&self, done: impl Fn() -> bool) -> Result<()> {
        self.0.wait_until(done)
    }

    pub fn signal(&self, point: &Point) {
        point.reach();
        self.0.announce(&self.0.state.lock());
    }

    pub fn set_event(&self, event: &Event, set: bool) {
        event.store(set);
        self.0.announce(&self.0.state.lock());
    }

    /// Fails if the device is lost.
    pub fn check(&self) -> Result<()> {
        self.0.state.lock().check()
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        self.0.stop(&mut state, "it was destroyed".into());
        let mut threads = state.watches.end();
        threads.extend(state.queues.iter_mut().filter_map(|queue| queue.thread.take()));
        drop(state);
        for thread in threads {
            // Its work runs under `catch_unwind`, and a panic has been reported by now.
            thread.join().ok();
        }
    }
}

impl Shared {
    /// The life of a queue's thread.
    fn serve(&self, index: usize) {
        let mut state = self.state.lock();
        let mut seen = 0;
        while state.lost.is_none() {
            let queue = &mut state.queues[index];
            if queue.is_ready() {
                self.run_next(&mut state, index);
            } else if std::mem::replace(&mut seen, queue.submitted) != seen {
                queue.dozing = true;
                self.work.wait_for(&mut state, DOZE);
                state.queues[index].dozing = false;
            } else {
                self.work.wait(&mut state);
            }
        }
    }

    /// Waits until `done`, meanwhile running the submissions that lead to `wanted`.
    fn wait(&self, done: impl Fn() -> bool, wanted: &[Point], timeout: Duration) -> Result<bool> {
        let deadline = Instant::now().checked_add(timeout);
        let helpful = |queue: &Queue| queue.is_ready() && wanted.iter().any(|point| queue.will_reach(point));
        let mut state = self.state.lock();
        let done = loop {
            state.check()?;
            if done() {
                break true;
            }
            if let Some(index) = state.queues.iter().position(helpful) {
                self.run_next(&mut state, index);
                continue;
            }
            self.wake_ready(&state);
            match deadline {
                Some(deadline) if Instant::now() >= deadline => break false,
                Some(deadline) => _ = self.progress.wait_until(&mut state, deadline),
                None => self.progress.wait(&mut state),
            }
        };
        if state.queues.iter().any(|queue| queue.is_ready() && !queue.dozing) {
            self.work.notify_all();
        }
        Ok(done)
    }

    fn poll(&self, done: impl Fn() -> bool) -> Result<bool> {
        let is_busy = |state: &State| state.stalled == 0 && state.queues.iter().any(|queue| queue.running);
        let rests = spinning::is_spinning() && is_busy(&self.state.lock());
        let is_done = self.wait(done, &[], if rests { spinning::REST } else { Duration::ZERO })?;
        if rests {
            spinning::note_rest();
        }
        spinning::note_answer(is_done);
        Ok(is_done)
    }

    fn wait_until(&self, done: impl Fn() -> bool) -> Result<()> {
        if !done() {
            // The commands before a wait may have made queries available to the thread that will end it.
            let mut state = self.state.lock();
            self.announce(&state);
            state.stalled += 1;
            let monitor = &self.device.monitor;
            let result =
                MutexGuard::unlocked(&mut state, || self.wait(|| done() || monitor.is_stopped(), &[], Duration::MAX));
            state.stalled -= 1;
            result?;
            monitor.check()?;
        }
        Ok(())
    }

    /// Runs the next submission of a queue that is ready, with the lock released.
    fn run_next(&self, state: &mut MutexGuard<State>, index: usize) {
        let queue = &mut state.queues[index];
        let Some(Submission { commands, then, signals, .. }) = queue.pending.pop_front() else { return };
        let finished = queue.finished.at(queue.submitted - queue.pending.len() as u64);
        let mut phases = queue.phases.take();
        queue.running = true;
        let run = AssertUnwindSafe(|| {
            let _mode = FloatMode::enter();
            let run = |list: Arc<CommandList>| {
                executor::run(self, phases.get_or_insert_with(|| Phases::new(&self.device)), &list)
            };
            self.device
                .monitor
                .limit(|| self.announce(&self.state.lock()), || commands.into_iter().try_for_each(run))?;
            trace::flush();
            then.into_iter().for_each(|then| then());
            Ok::<_, Error>(())
        });
        match MutexGuard::unlocked(state, || catch_unwind(run)) {
            Ok(Ok(())) => signals.iter().chain([&finished]).for_each(Point::reach),
            Ok(Err(Error::DeviceLost(cause))) => self.lose(state, cause, Monitor::say),
            Ok(Err(error)) => self.lose(state, error.to_string(), Monitor::say),
            // The panic hook has printed it.
            Err(panic) => self.lose(state, format!("internal error: {}", text_of(&*panic)), Monitor::keep),
        }
        let queue = &mut state.queues[index];
        (queue.phases, queue.running) = (phases, false);
        self.progress.notify_all();
        if state.queues.iter().enumerate().any(|(other, queue)| other != index && queue.is_ready()) {
            self.work.notify_all();
        }
    }

    fn announce(&self, state: &State) {
        self.progress.notify_all();
        self.wake_ready(state);
    }

    fn wake_ready(&self, state: &State) {
        if state.queues.iter().any(Queue::is_ready) {
            self.work.notify_all();
        }
    }

    fn lose(&self, state: &mut State, cause: String, tell: fn(&Monitor, MessageKind, String)) {
        if state.lost.is_none() {
            tell(&self.device.monitor, MessageKind::DeviceLost, Error::DeviceLost(cause.clone()).to_string());
            self.stop(state, cause);
        }
    }

    fn stop(&self, state: &mut State, cause: String) {
        state.lost = Some(cause);
        state.queues.iter_mut().for_each(|queue| queue.pending.clear());
        self.progress.notify_all();
        self.work.notify_all();
    }
}

fn text_of(panic: &dyn Any) -> &str {
    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied()).unwrap_or_default()
}

#[cfg(test)]
mod tests;
