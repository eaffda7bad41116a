//! Runs the two phases over the batches that have been collected.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use scoria_translate::trace;

use super::batch::{Batch, Work};
use super::geometry::{self, Chunk};
use super::{PART_SIZE, Part, tile};
use crate::Device;

/// Chunks for each thread in a part, if there is the work for that.
const CHUNKS_PER_THREAD: usize = 8;
/// The same for tiles, whose costs differ more.
const JOBS_PER_THREAD: usize = 24;
const MAX_TILES_IN_A_ROW: usize = 8;
/// The least and the most that a chunk weighs, in indices.
const CHUNK_WEIGHTS: (usize, usize) = (1024, 24 * 1024);
/// The chunks that a part of unknown size is cut into, on any number of threads.
const CHUNKS_FOR_ROUNDS: usize = 64;

/// Memory that is kept from pass to pass.
pub struct Phases {
    chunks: Vec<Mutex<Chunk>>,
    workers: Vec<Mutex<Worker>>,
}

#[derive(Default)]
struct Worker {
    geometry: geometry::Scratch,
    tile: tile::Scratch,
}

/// How far a flush has come.
///
/// What tessellation, geometry shaders and transform feedback make is not known beforehand. So they are drawn in rounds,
/// each ending with the chunk that takes it past [`PART_SIZE`]. Where that is depends on the commands alone.
pub struct Progress {
    ranges: Vec<Range<usize>>,
    round_size: usize,
    built: usize,
    drawn: usize,
}

impl Progress {
    pub fn is_done(&self) -> bool {
        self.drawn == self.ranges.len()
    }
}

impl Phases {
    pub fn new(device: &Device) -> Self {
        Self { chunks: Vec::new(), workers: (0..device.pool.threads()).map(|_| Mutex::default()).collect() }
    }

    pub(super) fn start(&mut self, part: Part) -> Progress {
        let (chunks, round_size) =
            if part.draws.iter().any(|draw| draw.feedback.is_some() || draw.stages.amplification() > 1) {
                (CHUNKS_FOR_ROUNDS, PART_SIZE)
            } else {
                (self.workers.len() * CHUNKS_PER_THREAD, usize::MAX)
            };
        let total: usize = part.batches.iter().map(Batch::weight).sum();
        let ranges = chunk_ranges(part, (total / chunks).clamp(CHUNK_WEIGHTS.0, CHUNK_WEIGHTS.1));
        if self.chunks.len() < ranges.len() {
            self.chunks.resize_with(ranges.len(), Mutex::default);
        }
        Progress { ranges, round_size, built: 0, drawn: 0 }
    }

    /// `ends_pass` if no more draws follow this part.
    pub(super) fn run_round(&mut self, part: Part, progress: &mut Progress, ends_pass: bool) {
        let _span = trace::span("pass", part.batches.len() as u64);
        self.build(part, progress);
        let (first, mut size) = (progress.drawn, 0);
        let mut chunks = Vec::with_capacity(progress.built - first);
        for chunk in self.chunks[first..progress.built].iter_mut().map(Mutex::get_mut) {
            chunk.captured.place(part.draws);
            size += chunk.bytes();
            chunks.push(&*chunk);
            if size > progress.round_size {
                break;
            }
        }
        progress.drawn += chunks.len();
        if chunks.iter().any(|chunk| !chunk.captured.is_empty()) {
            part.device.pool.for_each(chunks.len(), |index| chunks[index].captured.write(part.draws));
        }

        let tiles = tile::Tiles::new(part, &chunks, ends_pass && progress.is_done());
        // Neighbouring tiles read neighbouring texels, so a thread takes several in a row when there are plenty.
        let in_a_row = (tiles.count() / (self.workers.len() * JOBS_PER_THREAD)).clamp(1, MAX_TILES_IN_A_ROW);
        share(part, &self.workers, 0..tiles.count().div_ceil(in_a_row), |worker, job| {
            let _span = trace::span("tiles", (job * in_a_row) as u64);
            (job * in_a_row..tiles.count()).take(in_a_row).for_each(|index| tiles.render(index, &mut worker.tile));
            !part.device.monitor.is_stopped()
        });
        if first > 0 || !progress.is_done() {
            self.chunks[first..progress.drawn].fill_with(Mutex::default);
        }
    }

    /// Builds chunks until there are enough for a round.
    fn build(&mut self, part: Part, progress: &mut Progress) {
        let waiting = self.chunks[progress.drawn..progress.built].iter_mut().map(|chunk| chunk.get_mut().bytes()).sum();
        if waiting > progress.round_size {
            return;
        }
        let size = AtomicUsize::new(waiting);
        progress.built = share(part, &self.workers, progress.built..progress.ranges.len(), |worker, index| {
            let _span = trace::span("geometry", index as u64);
            let mut chunk = self.chunks[index].lock();
            chunk.build(part, progress.ranges[index].clone(), &mut worker.geometry);
            size.fetch_add(chunk.bytes(), Ordering::Relaxed) + chunk.bytes() <= progress.round_size
        });
    }
}

/// Groups the batches into chunks of about this weight.
fn chunk_ranges(part: Part, wanted: usize) -> Vec<Range<usize>> {
    let needs_the_one_before = |batch: &Batch| match &batch.work {
        Work::Draw(draw, _, primitives) => primitives.continues_stipple(part.draws[*draw].stages.assembly),
        Work::Clear(_) => false,
    };
    let (mut ranges, mut start, mut weight) = (Vec::new(), 0, 0);
    for (end, batch) in (1..).zip(part.batches) {
        weight += batch.weight();
        if end == part.batches.len() || (weight >= wanted && !needs_the_one_before(&part.batches[end])) {
            ranges.push(start..end);
            (start, weight) = (end, 0);
        }
    }
    ranges
}

/// Runs jobs in order on the pool, each with a worker's memory to itself. A worker stops once its job says not to go
/// on. Gives the first job that has not run.
fn share(
    part: Part,
    workers: &[Mutex<Worker>],
    jobs: Range<usize>,
    job: impl Fn(&mut Worker, usize) -> bool + Sync,
) -> usize {
    let next = AtomicUsize::new(jobs.start);
    part.device.pool.for_each(workers.len().min(jobs.len()), |worker| {
        let mut worker = workers[worker].lock();
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.take_while(|&index| index < jobs.end).all(|index| job(&mut worker, index));
    });
    next.into_inner().min(jobs.end)
}
