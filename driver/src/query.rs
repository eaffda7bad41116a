//! Occlusion and timestamp queries.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use ash::vk;

use crate::{Error, Result};

#[derive(Default)]
struct Query {
    value: AtomicU64,
    available: AtomicBool,
}

pub struct QueryPool {
    queries: Vec<Query>,
}

/// Consecutive queries of a pool.
#[derive(Clone)]
pub struct Queries {
    pool: Arc<QueryPool>,
    range: Range<usize>,
}

/// How results are laid out in memory.
#[derive(Clone, Copy)]
pub struct ResultLayout {
    pub stride: u64,
    pub flags: vk::QueryResultFlags,
}

impl QueryPool {
    pub fn new(count: u32) -> Result<Arc<Self>> {
        let mut queries = Vec::new();
        let bytes = u64::from(count) * size_of::<Query>() as u64;
        queries.try_reserve_exact(count as usize).map_err(|_| Error::OutOfMemory { bytes, purpose: "queries" })?;
        queries.resize_with(count as usize, Query::default);
        Ok(Arc::new(Self { queries }))
    }

    /// Leaves out what lies past the end of the pool.
    pub fn queries(self: &Arc<Self>, first: u32, count: u32) -> Queries {
        let limit = |index: u32| self.queries.len().min(index as usize);
        Queries { pool: self.clone(), range: limit(first)..limit(first.saturating_add(count)) }
    }
}

impl Queries {
    fn iter(&self) -> impl Iterator<Item = &Query> {
        self.pool.queries[self.range.clone()].iter()
    }

    /// The queries that stand for the first of these in a pass with `view_mask`: one for each view.
    pub(crate) fn for_views(&self, view_mask: u32) -> Self {
        self.pool.queries(self.range.start as u32, view_mask.count_ones().max(1))
    }

    pub fn reset(&self) {
        for query in self.iter() {
            query.available.store(false, Ordering::Release);
            query.value.store(0, Ordering::Relaxed);
        }
    }

    /// Makes the queries available. The first holds `value`, and the rest, for other views, hold zero.
    pub(crate) fn finish(&self, mut value: u64) {
        for query in self.iter() {
            query.value.store(std::mem::take(&mut value), Ordering::Relaxed);
            query.available.store(true, Ordering::Release);
        }
    }

    pub fn are_available(&self) -> bool {
        self.iter().all(|query| query.available.load(Ordering::Acquire))
    }

    /// Passes each word of the results to `write` with its offset, and returns whether all were available.
    pub fn write_results(&self, layout: ResultLayout, mut write: impl FnMut(u64, &[u8])) -> bool {
        let has = |flag| layout.flags.contains(flag);
        let size = if has(vk::QueryResultFlags::TYPE_64) { 8 } else { 4 };
        let mut complete = true;
        for (query, index) in self.iter().zip(0..) {
            let mut write_word = |word: u64, value: u64| {
                write(index * layout.stride + word * size, &value.to_le_bytes()[..size as usize])
            };
            let available = query.available.load(Ordering::Acquire);
            if available || has(vk::QueryResultFlags::PARTIAL) {
                write_word(0, query.value.load(Ordering::Relaxed));
            }
            if has(vk::QueryResultFlags::WITH_AVAILABILITY) {
                write_word(1, available.into());
            }
            complete &= available;
        }
        complete
    }
}

/// Nanoseconds on the device's clock, which is never at zero.
pub(crate) fn timestamp() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64 + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_view_gets_a_query_and_unavailable_values_are_not_written() {
        let pool = QueryPool::new(4).unwrap();
        pool.queries(1, 1).for_views(0b101).finish(7);
        let mut words = [9_u32; 8];
        let layout = ResultLayout { stride: 8, flags: vk::QueryResultFlags::WITH_AVAILABILITY };
        let complete = pool.queries(0, 4).write_results(layout, |offset, bytes| {
            words[offset as usize / 4] = bytemuck::pod_read_unaligned(bytes);
        });
        assert_eq!((complete, words), (false, [9, 0, 7, 1, 0, 1, 9, 0]));
    }
}
