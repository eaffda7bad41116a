//! Threads that update one atomic pass its cache line to and fro, and can be several times slower than one thread.
//! Only a trial tells. The choice changes the order of invocations, and nothing else.

use std::ops::Range;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// How long one thread is timed for.
const PROBE: Duration = Duration::from_micros(25);
/// Each of the threads then gets this many times the work that it did, enough to hide their waking.
const SHARED_PROBES: u64 = 8;
const VERDICT_LIFE: Duration = Duration::from_millis(100);
/// A lone thread looks at the clock about this often in a dispatch.
const SLICES: u64 = 64;

/// What the last trial of one shader found.
#[derive(Default)]
pub struct Contention(Mutex<Option<Verdict>>);

#[derive(Clone, Copy)]
struct Verdict {
    is_alone_faster: bool,
    /// It holds for dispatches whose size has this logarithm.
    magnitude: u32,
    made: Instant,
}

impl Contention {
    /// Covers `total` items, in order, with calls of `alone` and of `shared`, which uses all the threads.
    pub fn run(&self, total: u64, threads: u64, alone: impl Fn(Range<u64>), shared: impl Fn(Range<u64>)) {
        let (magnitude, mut next) = (total.ilog2(), 0u64);
        let mut take = |count: u64| {
            let first = next;
            next = total.min(first.saturating_add(count));
            first..next
        };
        loop {
            let verdict = self.0.lock().filter(|it| it.magnitude == magnitude && it.made.elapsed() < VERDICT_LIFE);
            let items = match verdict {
                Some(Verdict { is_alone_faster: false, .. }) => return shared(take(total)),
                Some(_) => take(total.div_ceil(SLICES)),
                None => {
                    let (start, mut done) = (Instant::now(), 0);
                    while done == 0 || (start.elapsed() < PROBE && done < total) {
                        alone(take(done + 1));
                        done = 2 * done + 1;
                    }
                    let (time_alone, items) = (start.elapsed(), take(done * threads * SHARED_PROBES));
                    if items.is_empty() {
                        return;
                    }
                    let (start, expected) =
                        (Instant::now(), time_alone.mul_f64((items.end - items.start) as f64 / done as f64));
                    shared(items);
                    *self.0.lock() =
                        Some(Verdict { is_alone_faster: start.elapsed() > expected, magnitude, made: Instant::now() });
                    continue;
                }
            };
            if items.is_empty() {
                return;
            }
            alone(items);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_runs_once_and_in_order_whichever_way_is_faster() {
        for (alone_cost, shared_cost) in [(0, 0), (30, 0), (30, 3000)] {
            let contention = Contention::default();
            for total in [1, 2, 100, 5000, 5000] {
                let items = Mutex::new(Vec::new());
                let run = |range: Range<u64>, cost| {
                    items.lock().extend(range);
                    std::thread::sleep(Duration::from_micros(cost));
                };
                contention.run(total, 4, |range| run(range, alone_cost), |range| run(range, shared_cost));
                assert_eq!(items.into_inner(), Vec::from_iter(0..total));
            }
        }
    }
}
