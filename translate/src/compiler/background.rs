//! The threads that compile hot kernels and write the disk cache. They start when first needed.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::JoinHandle;

use parking_lot::{Condvar, Mutex, MutexGuard};

/// LLVM recurses deeply.
const STACK_SIZE: usize = 16 << 20;

type Job = Box<dyn FnOnce() + Send>;

pub struct Background {
    shared: Arc<Shared>,
    max_threads: usize,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    threads: Vec<JoinHandle<()>>,
    idle: usize,
    is_closed: bool,
}

impl Background {
    pub fn new(max_threads: usize) -> Self {
        Self { shared: Arc::default(), max_threads }
    }

    /// Every job is run before the threads are dropped. One that is no longer wanted should see that and return.
    pub fn post(&self, job: impl FnOnce() + Send + 'static) {
        let mut queue = self.shared.queue.lock();
        queue.jobs.push_back(Box::new(job));
        if queue.jobs.len() > queue.idle && queue.threads.len() < self.max_threads {
            let shared = Arc::clone(&self.shared);
            match std::thread::Builder::new()
                .name("scoria-compiler".into())
                .stack_size(STACK_SIZE)
                .spawn(move || shared.serve())
            {
                Ok(thread) => queue.threads.push(thread),
                Err(error) => log::warn!("cannot start a compiler thread: {error}"),
            }
        }
        self.shared.changed.notify_one();
    }
}

impl Shared {
    fn serve(&self) {
        let mut queue = self.queue.lock();
        loop {
            if let Some(job) = queue.jobs.pop_front() {
                // A kernel whose compile panics stays interpreted.
                _ = MutexGuard::unlocked(&mut queue, || catch_unwind(AssertUnwindSafe(job)));
            } else if queue.is_closed {
                return;
            } else {
                queue.idle += 1;
                self.changed.wait(&mut queue);
                queue.idle -= 1;
            }
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let mut queue = self.shared.queue.lock();
        queue.is_closed = true;
        let threads = std::mem::take(&mut queue.threads);
        drop(queue);
        self.shared.changed.notify_all();
        threads.into_iter().for_each(|thread| _ = thread.join());
    }
}
