//! The sort-middle renderer.
//!
//! Draws are cut into batches and collected. A flush then runs two parallel phases: [`geometry`] shades, clips and
//! bins chunks of batches, and [`tile`] rasterises and shades each tile in a buffer that stays in cache.

mod batch;
mod commands;
mod geometry;
mod kernels;
mod outputs;
mod prepared;
mod samples;
mod stages;
mod target;
mod tile;
mod vector;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ash::vk;
pub use commands::*;
pub(crate) use kernels::resolve::combine_samples;
use parking_lot::Mutex;

use self::batch::{Batch, Clear, Work};
use self::geometry::Chunk;
use self::prepared::{Prepared, Variant};
use self::target::{Rect, Target};
use crate::query::Counters;
use crate::{Device, Result};

/// A pass is flushed in parts whose vertices and bins take about this many bytes.
const PART_SIZE: usize = 48 << 20;
/// Chunks for each thread in a part, if there is the work for that.
const CHUNKS_PER_THREAD: usize = 8;
/// The same for tiles, whose costs differ more.
const JOBS_PER_THREAD: usize = 24;
const MAX_TILES_IN_A_ROW: usize = 8;
/// The least and the most that a chunk weighs, in indices.
const CHUNK_WEIGHTS: (usize, usize) = (1024, 24 * 1024);

pub struct Renderer {
    device: Arc<Device>,
    target: Target,
    draws: Vec<Prepared>,
    batches: Vec<Batch>,
    /// The rendering has not changed since the last draw was prepared.
    is_last_draw_current: bool,
    part_size: usize,
    counters: Counters,
    /// These two keep their memory from pass to pass.
    chunks: Vec<Mutex<Chunk>>,
    workers: Vec<Mutex<Worker>>,
}

#[derive(Default)]
struct Worker {
    geometry: geometry::Scratch,
    tile: tile::Scratch,
}

/// What both phases of a flush read.
#[derive(Clone, Copy)]
struct Part<'a> {
    device: &'a Device,
    target: &'a Target,
    draws: &'a [Prepared],
    batches: &'a [Batch],
}

impl Renderer {
    pub fn new(device: Arc<Device>) -> Self {
        let workers = (0..device.pool.threads()).map(|_| Mutex::default()).collect();
        let (target, draws, batches, chunks) = Default::default();
        Self {
            device,
            target,
            draws,
            batches,
            is_last_draw_current: false,
            part_size: 0,
            counters: Counters::default(),
            chunks,
            workers,
        }
    }

    pub fn begin(&mut self, rendering: &Rendering) -> Result<()> {
        self.forget_work();
        self.draws.clear();
        self.target = Target::new(&self.device, rendering)?;
        Ok(())
    }

    pub fn change(&mut self, change: &RenderingChange) -> Result<()> {
        match change {
            RenderingChange::Locations(locations) => self.target.locations.clone_from(locations),
        }
        self.is_last_draw_current = false;
        Ok(())
    }

    /// The following draws add to these counters, by the next flush at the latest.
    pub(crate) fn count_into(&mut self, counters: Counters) {
        self.counters = counters;
    }

    pub fn draw(&mut self, state: &DrawState, indices: Option<&IndexBuffer>, range: DrawRange) -> Result<()> {
        if range.count == 0 || range.instance_count == 0 {
            return Ok(());
        }
        let reads_attachments =
            state.graphics.fragment_shader.as_ref().is_some_and(|shader| shader.traits.reads_attachments);
        if reads_attachments && self.target.has_clears() {
            self.flush()?;
        }
        if self.draws.last().is_some_and(|last| last.tile.samples != self.target.samples(&state.graphics)) {
            self.flush()?;
        }
        let variant = Variant::new(&self.device, state, batch::packs_instances(range), &self.counters);
        let previous = self.draws.last().filter(|_| self.is_last_draw_current);
        if !previous.is_some_and(|last| last.serves(state, &variant, &self.counters)) {
            self.draws.push(Prepared::new(
                &self.device,
                &self.target,
                state,
                variant,
                self.counters.clone(),
                previous,
            )?);
            self.is_last_draw_current = true;
            self.part_size += size_of::<Prepared>();
        }
        let prepared = self.draws.last().expect("one was just made");
        let (assembly, amplification, index_size) =
            (prepared.stages.assembly, prepared.stages.amplification(), geometry::bytes_per_index(prepared));
        for view in self.target.views() {
            for primitives in batch::split(assembly, amplification, indices, range) {
                // A batch's vertices take whole vectors.
                let size = primitives.weight().next_multiple_of(vector::LANES) * index_size;
                self.push(
                    Batch { layer: view, work: Work::Draw(self.draws.len() - 1, state.bindings.clone(), primitives) },
                    size,
                );
            }
        }
        Ok(())
    }

    pub fn clear(&mut self, slot: AttachmentSlot, value: ClearValue, rect: &vk::ClearRect) -> Result<()> {
        let Some(attachment) = self.target.find(slot) else { return Ok(()) };
        let clear =
            Clear { attachment, words: self.target.attachments[attachment].encode(value), rect: Rect::from(rect.rect) };
        for layer in self.target.layers_of(rect) {
            self.push(Batch { layer, work: Work::Clear(clear) }, 0);
        }
        Ok(())
    }

    /// Finishes the pending draws, and writes the attachments to memory.
    pub fn flush(&mut self) -> Result<()> {
        self.run(false);
        Ok(())
    }

    pub fn end(&mut self) -> Result<()> {
        self.run(true);
        self.draws.clear();
        self.target = Target::default();
        Ok(())
    }

    fn push(&mut self, batch: Batch, size: usize) {
        self.batches.push(batch);
        self.part_size += size + size_of::<Batch>();
        if self.part_size > PART_SIZE {
            self.run(false);
        }
    }

    fn run(&mut self, is_last: bool) {
        let ranges = self.chunk_ranges();
        if self.chunks.len() < ranges.len() {
            self.chunks.resize_with(ranges.len(), Mutex::default);
        }
        let part = Part { device: &self.device, target: &self.target, draws: &self.draws, batches: &self.batches };
        share(part.device, &self.workers, ranges.len(), |worker, index| {
            self.chunks[index].lock().build(part, ranges[index].clone(), &mut worker.geometry);
        });
        let chunks: Vec<&Chunk> = self.chunks[..ranges.len()].iter_mut().map(|chunk| &*chunk.get_mut()).collect();
        let tiles = tile::Tiles::new(part, &chunks, is_last);
        // Neighbouring tiles read neighbouring texels, so a thread takes several in a row when there are plenty.
        let in_a_row = (tiles.count() / (self.workers.len() * JOBS_PER_THREAD)).clamp(1, MAX_TILES_IN_A_ROW);
        share(part.device, &self.workers, tiles.count().div_ceil(in_a_row), |worker, job| {
            (job * in_a_row..tiles.count()).take(in_a_row).for_each(|index| tiles.render(index, &mut worker.tile));
        });
        self.target.forget_clears();
        self.forget_work();
    }

    /// Keeps the last draw, which may be only partly done.
    fn forget_work(&mut self) {
        self.draws.drain(..self.draws.len().saturating_sub(1));
        self.batches.clear();
        self.part_size = 0;
    }

    /// Groups the batches. No result depends on how.
    fn chunk_ranges(&self) -> Vec<std::ops::Range<usize>> {
        let total: usize = self.batches.iter().map(Batch::weight).sum();
        let wanted = (total / (self.workers.len() * CHUNKS_PER_THREAD)).clamp(CHUNK_WEIGHTS.0, CHUNK_WEIGHTS.1);
        let (mut ranges, mut start, mut weight) = (Vec::new(), 0, 0);
        for (end, batch) in (1..).zip(&self.batches) {
            weight += batch.weight();
            if weight >= wanted || end == self.batches.len() {
                ranges.push(start..end);
                (start, weight) = (end, 0);
            }
        }
        ranges
    }
}

/// Runs `count` jobs on the pool, each with a worker's memory to itself.
fn share(device: &Device, workers: &[Mutex<Worker>], count: usize, job: impl Fn(&mut Worker, usize) + Sync) {
    let next = AtomicUsize::new(0);
    device.pool.for_each(workers.len().min(count), |worker| {
        let mut worker = workers[worker].lock();
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.take_while(|&index| index < count).for_each(|index| job(&mut worker, index));
    });
}
