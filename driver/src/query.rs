//! Queries: timestamps, and counts of what draws and dispatches do.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use ash::vk;

use crate::{Error, Result};

/// In the order of Vulkan's flags, with the counts of the other queries after them.
#[derive(Clone, Copy)]
pub(crate) enum Statistic {
    InputVertices,
    InputPrimitives,
    VertexInvocations,
    GeometryInvocations,
    GeometryPrimitives,
    ClippingInvocations,
    ClippingPrimitives,
    FragmentInvocations,
    ControlPatches,
    EvaluationInvocations,
    ComputeInvocations,
    SamplesPassed,
    PrimitivesWritten,
    PrimitivesNeeded,
    PrimitivesGenerated,
}

pub(crate) type Tally = [AtomicU64; Statistic::PrimitivesGenerated as usize + 1];

/// The tally of each active query, after its kind and its stream.
#[derive(Clone, Default)]
pub(crate) struct Counters(Vec<(QueryKind, usize, Arc<Tally>)>);

impl Counters {
    pub fn begin(&mut self, kind: QueryKind, stream: u32) {
        self.end(kind, stream);
        self.0.push((kind, stream as usize, Arc::default()));
    }

    pub fn end(&mut self, kind: QueryKind, stream: u32) -> Arc<Tally> {
        let position = self.0.iter().position(|active| (active.0, active.1) == (kind, stream as usize));
        position.map(|position| self.0.remove(position).2).unwrap_or_default()
    }

    pub fn counts_fragments(&self) -> bool {
        self.0.iter().any(|(kind, ..)| matches!(kind, QueryKind::Occlusion | QueryKind::Statistics(_)))
    }

    pub fn add(&self, statistic: Statistic, amount: u64) {
        self.0.iter().for_each(|(.., tally)| _ = tally[statistic as usize].fetch_add(amount, Ordering::Relaxed));
    }

    pub fn add_in_stream(&self, stream: usize, statistic: Statistic, amount: usize) {
        for (.., tally) in self.0.iter().filter(|active| active.1 == stream) {
            tally[statistic as usize].fetch_add(amount as u64, Ordering::Relaxed);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum QueryKind {
    Occlusion,
    Statistics(vk::QueryPipelineStatisticFlags),
    Timestamp,
    Feedback,
    PrimitivesGenerated,
}

impl QueryKind {
    /// The places in a tally of the values that a query reports.
    fn reported(self) -> impl Iterator<Item = usize> {
        let bit = |statistic: Statistic| 1 << statistic as u32;
        let bits = match self {
            Self::Occlusion | Self::Timestamp => bit(Statistic::SamplesPassed),
            Self::Statistics(flags) => flags.as_raw() & (bit(Statistic::SamplesPassed) - 1),
            Self::Feedback => bit(Statistic::PrimitivesWritten) | bit(Statistic::PrimitivesNeeded),
            Self::PrimitivesGenerated => bit(Statistic::PrimitivesGenerated),
        };
        (0..u32::BITS as usize).filter(move |place| bits >> place & 1 != 0)
    }
}

#[derive(Default)]
struct Query {
    values: Tally,
    available: AtomicBool,
}

pub struct QueryPool {
    pub kind: QueryKind,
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
    pub fn new(kind: QueryKind, count: u32) -> Result<Arc<Self>> {
        let mut queries = Vec::new();
        let bytes = u64::from(count) * size_of::<Query>() as u64;
        queries.try_reserve_exact(count as usize).map_err(|_| Error::OutOfMemory { bytes, purpose: "queries" })?;
        queries.resize_with(count as usize, Query::default);
        Ok(Arc::new(Self { kind, queries }))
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

    pub(crate) fn kind(&self) -> QueryKind {
        self.pool.kind
    }

    pub fn reset(&self) {
        for query in self.iter() {
            query.available.store(false, Ordering::Release);
            query.values.iter().for_each(|value| value.store(0, Ordering::Relaxed));
        }
    }

    /// Makes the queries available. The first holds the tally, or without one the time. The rest, for other views, hold zero.
    pub(crate) fn finish(&self, tally: Option<&Tally>) {
        for (index, query) in self.iter().enumerate() {
            for place in self.kind().reported() {
                let value = tally.map_or_else(timestamp, |tally| tally[place].load(Ordering::Relaxed));
                query.values[place].store(if index == 0 { value } else { 0 }, Ordering::Relaxed);
            }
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
                (0..)
                    .zip(self.kind().reported())
                    .for_each(|(word, place)| write_word(word, query.values[place].load(Ordering::Relaxed)));
            }
            if has(vk::QueryResultFlags::WITH_AVAILABILITY) {
                write_word(self.kind().reported().count() as u64, available.into());
            }
            complete &= available;
        }
        complete
    }
}

/// Nanoseconds on the device's clock, which is never at zero.
pub fn timestamp() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64 + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_view_gets_a_query_and_unavailable_values_are_not_written() {
        let pool = QueryPool::new(QueryKind::Occlusion, 4).unwrap();
        pool.queries(1, 1).for_views(0b101).finish(Some(&std::array::from_fn(|_| 7.into())));
        let mut words = [9_u32; 8];
        let layout = ResultLayout { stride: 8, flags: vk::QueryResultFlags::WITH_AVAILABILITY };
        let complete = pool.queries(0, 4).write_results(layout, |offset, bytes| {
            words[offset as usize / 4] = bytemuck::pod_read_unaligned(bytes);
        });
        assert_eq!((complete, words), (false, [9, 0, 7, 1, 0, 1, 9, 0]));
    }
}
