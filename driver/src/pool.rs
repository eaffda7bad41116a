//! The worker threads. Whoever posts a job works on it too, and never waits for a worker that has not yet woken.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::FloatMode;

/// How long a thread with nothing to do stays awake: about what it costs to wake it.
const SPIN_TIME: Duration = Duration::from_micros(60);
/// Workers compile too, and LLVM recurses deeply.
const STACK_SIZE: usize = 16 << 20;

pub struct Pool {
    threads: usize,
    shared: Arc<Shared>,
    workers: OnceLock<Vec<JoinHandle<()>>>,
}

#[derive(Default)]
struct Shared {
    board: Mutex<Board>,
    /// Counts the changes to the board, so that a thread can watch it without the lock.
    changes: AtomicUsize,
    posted: Condvar,
    left: Condvar,
}

#[derive(Default)]
struct Board {
    /// A job stays alive while it is listed here or has a helper.
    jobs: Vec<&'static Job<'static>>,
    is_closed: bool,
}

struct Job<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    count: usize,
    next: AtomicUsize,
    /// Changed only under the board's lock.
    helpers: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job<'_> {
    fn work(&self) {
        let take = || Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < self.count);
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| std::iter::from_fn(take).for_each(self.task))) {
            self.next.store(self.count, Ordering::Relaxed);
            *self.panic.lock() = Some(panic);
        }
    }
}

impl Pool {
    /// `threads` counts the caller. The others start with the first job that can use them.
    pub fn new(threads: usize) -> Self {
        Self { threads, shared: Arc::default(), workers: OnceLock::new() }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `task` for each index below `count`, handing them out in order. A panic comes back to the caller.
    pub fn for_each(&self, count: usize, task: impl Fn(usize) + Sync) {
        if count <= 1 || self.threads == 1 {
            return (0..count).for_each(task);
        }
        self.workers.get_or_init(|| (1..self.threads).filter_map(|_| self.spawn()).collect());
        let job = Job { task: &task, count, next: 0.into(), helpers: 0.into(), panic: Mutex::new(None) };
        // SAFETY: nothing below unwinds or returns before the job is off the board and its last helper has left.
        let listed = unsafe { std::mem::transmute::<&Job<'_>, &'static Job<'static>>(&job) };
        let shared = &*self.shared;
        shared.announce(|board| board.jobs.push(listed));
        if count >= self.threads {
            shared.posted.notify_all();
        } else {
            (1..count).for_each(|_| _ = shared.posted.notify_one());
        }
        job.work();

        let mut board = shared.board.lock();
        board.jobs.retain(|&other| !std::ptr::eq(other, listed));
        wait_until(&mut board, &shared.left, || job.helpers.load(Ordering::Relaxed) == 0);
        drop(board);
        if let Some(panic) = job.panic.lock().take() {
            resume_unwind(panic);
        }
    }

    /// Runs both, side by side if `is_worthwhile` and a thread is free.
    pub fn join<A: Send, B: Send>(
        &self,
        is_worthwhile: bool,
        first: impl Fn() -> A + Sync,
        second: impl Fn() -> B + Sync,
    ) -> (A, B) {
        if !is_worthwhile {
            return (first(), second());
        }
        let results = (Mutex::new(None), Mutex::new(None));
        self.for_each(2, |index| {
            if index == 0 { *results.0.lock() = Some(first()) } else { *results.1.lock() = Some(second()) }
        });
        results.0.into_inner().zip(results.1.into_inner()).expect("both have run")
    }

    fn spawn(&self) -> Option<JoinHandle<()>> {
        let shared = Arc::clone(&self.shared);
        let thread = std::thread::Builder::new().name("scoria-worker".into()).stack_size(STACK_SIZE);
        thread.spawn(move || shared.serve()).inspect_err(|error| log::warn!("cannot start a worker: {error}")).ok()
    }
}

impl Shared {
    fn announce(&self, change: impl FnOnce(&mut Board)) {
        let mut board = self.board.lock();
        change(&mut board);
        self.changes.fetch_add(1, Ordering::Relaxed);
    }

    fn serve(&self) {
        let _mode = FloatMode::enter();
        let mut board = self.board.lock();
        while !board.is_closed {
            if let Some(&job) = board.jobs.iter().find(|job| job.next.load(Ordering::Relaxed) < job.count) {
                job.helpers.fetch_add(1, Ordering::Relaxed);
                MutexGuard::unlocked(&mut board, || job.work());
                job.helpers.fetch_sub(1, Ordering::Relaxed);
                self.left.notify_all();
            } else {
                let seen = self.changes.load(Ordering::Relaxed);
                wait_until(&mut board, &self.posted, || self.changes.load(Ordering::Relaxed) != seen);
            }
        }
    }
}

/// What `is_done` reads must change only under the lock, with `signal` notified after.
fn wait_until(board: &mut MutexGuard<Board>, signal: &Condvar, is_done: impl Fn() -> bool) {
    if !is_done() {
        MutexGuard::unlocked(board, || {
            let start = Instant::now();
            while !is_done() && start.elapsed() < SPIN_TIME {
                std::hint::spin_loop();
            }
        });
        signal.wait_while(board, |_| !is_done());
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.announce(|board| board.is_closed = true);
        self.shared.posted.notify_all();
        self.workers.take().into_iter().flatten().for_each(|worker| _ = worker.join());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_from_several_threads_run_each_index_once() {
        let pool = Pool::new(4);
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    for count in 0..200 {
                        let runs: Vec<_> = (0..count).map(|_| AtomicUsize::new(0)).collect();
                        pool.for_each(count, |index| _ = runs[index].fetch_add(1, Ordering::Relaxed));
                        assert!(runs.iter().all(|runs| runs.load(Ordering::Relaxed) == 1));
                    }
                });
            }
        });
    }

    #[test]
    fn a_panic_reaches_the_caller_and_spares_the_pool() {
        let pool = Pool::new(3);
        assert!(catch_unwind(AssertUnwindSafe(|| pool.for_each(100, |index| assert_ne!(index, 50)))).is_err());
        let sum = AtomicUsize::new(0);
        pool.for_each(100, |index| _ = sum.fetch_add(index, Ordering::Relaxed));
        assert_eq!(sum.into_inner(), 4950);
    }
}
