//! Notices a thread that asks again and again whether work is done. On a GPU that is free; here it takes a core from
//! that very work.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// A thread spins if it has asked so often, with no more than this time in between.
const ASKS: u32 = 8;
const GAP: Duration = Duration::from_micros(100);
/// How long its next question may take, unless the work ends sooner.
pub const REST: Duration = Duration::from_millis(1);

thread_local! {
    static STREAK: Cell<Option<(u32, Instant)>> = const { Cell::new(None) };
}

pub fn is_spinning() -> bool {
    streak() >= ASKS
}

pub fn note_answer(is_done: bool) {
    STREAK.set((!is_done).then(|| (streak().saturating_add(1), Instant::now())));
}

/// The thread has rested, so the time since it last asked was not its own.
pub fn note_rest() {
    STREAK.set(Some((ASKS, Instant::now())));
}

fn streak() -> u32 {
    STREAK.get().filter(|(_, last)| last.elapsed() < GAP).map_or(0, |(asks, _)| asks)
}
