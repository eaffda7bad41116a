//! The sort-middle renderer.
//!
//! Draws are cut into batches and collected. A flush then runs two parallel phases: [`geometry`] shades, clips and
//! bins chunks of batches, and [`tile`] rasterises and shades each tile in a buffer that stays in cache.

mod batch;
mod commands;
mod feedback;
mod flush;
mod geometry;
mod hazards;
mod kernels;
mod lines;
mod outputs;
mod prepared;
mod samples;
mod stages;
mod target;
mod tile;
mod vector;

use std::sync::Arc;

use ash::vk;
pub use commands::*;
pub use feedback::FeedbackBuffers;
pub(crate) use kernels::resolve::combine_samples;

use self::batch::{Batch, Clear, Work};
use self::feedback::Feedback;
use self::flush::{Phases, Progress};
use self::hazards::Hazards;
use self::prepared::{Prepared, Variant};
use self::target::{Rect, Target};
use crate::query::Counters;
use crate::{Device, Result};

/// A pass is flushed in parts whose vertices and bins take about this many bytes.
const PART_SIZE: usize = 48 << 20;

pub struct Renderer {
    device: Arc<Device>,
    target: Target,
    draws: Vec<Prepared>,
    batches: Vec<Batch>,
    /// The rendering has not changed since the last draw was prepared.
    is_last_draw_current: bool,
    part_size: usize,
    hazards: Hazards,
    counters: Counters,
    feedback: Option<Arc<Feedback>>,
    /// Transform feedback that has ended, with the counters that the next flush writes.
    ended_feedback: Vec<(Arc<Feedback>, FeedbackBuffers)>,
    phases: Phases,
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
        Self {
            phases: Phases::new(device.pool.threads()),
            device,
            target: Target::default(),
            draws: Vec::new(),
            batches: Vec::new(),
            is_last_draw_current: false,
            part_size: 0,
            hazards: Hazards::default(),
            counters: Counters::default(),
            feedback: None,
            ended_feedback: Vec::new(),
        }
    }

    pub fn begin(&mut self, rendering: &Rendering) -> Result<()> {
        self.forget_work();
        self.draws.clear();
        self.feedback = None;
        self.target = Target::new(&self.device, rendering)?;
        Ok(())
    }

    pub fn change(&mut self, change: &RenderingChange) -> Result<()> {
        match change {
            RenderingChange::Locations(locations) => self.target.locations.clone_from(locations),
            RenderingChange::Inputs(inputs) => self.target.inputs = Some(inputs.clone()),
            RenderingChange::NextSubpass(subpass) => {
                self.barrier();
                self.target.enter(subpass);
            }
            RenderingChange::BeginFeedback { buffers, counters } => {
                if counters.iter().any(Option::is_some) {
                    self.settle_feedback();
                }
                self.feedback = Some(Feedback::begin(buffers, counters));
            }
            RenderingChange::EndFeedback { counters } => {
                let ended = self.feedback.take().filter(|_| counters.iter().any(Option::is_some));
                self.ended_feedback.extend(ended.map(|feedback| (feedback, counters.clone())));
            }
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
        if !state.graphics.feedback_loop.is_empty() && self.target.has_clears() {
            self.run(false);
        }
        if self.draws.last().is_some_and(|last| last.tile.samples != self.target.samples(&state.graphics)) {
            self.run(false);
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
                self.feedback.clone(),
                previous,
            )?);
            self.is_last_draw_current = true;
            self.part_size += size_of::<Prepared>();
        }
        let prepared = self.draws.last().expect("one was just made");
        let reach = prepared.reach;
        let (assembly, amplification, index_size) =
            (prepared.stages.assembly, prepared.stages.amplification(), geometry::bytes_per_index(prepared));
        if self.hazards.blocks(reach) {
            self.run(false);
        }
        for view in self.target.views() {
            for primitives in batch::split(assembly, amplification, indices, range) {
                // A batch's vertices take whole vectors.
                let size = primitives.weight().next_multiple_of(vector::LANES) * index_size;
                self.hazards.add(reach);
                self.push(
                    Batch { layer: view, work: Work::Draw(self.draws.len() - 1, state.bindings.clone(), primitives) },
                    size,
                );
            }
        }
        Ok(())
    }

    pub fn clear(&mut self, slot: AttachmentSlot, value: ClearValue, rect: &vk::ClearRect) -> Result<()> {
        let Some(attachment) = self.target.find_drawn(slot) else { return Ok(()) };
        let clear =
            Clear { attachment, words: self.target.attachments[attachment].encode(value), rect: Rect::from(rect.rect) };
        for layer in self.target.layers_of(rect) {
            self.push(Batch { layer, work: Work::Clear(clear) }, 0);
        }
        Ok(())
    }

    /// Later draws see all that earlier ones have done.
    pub fn barrier(&mut self) {
        let has_images = self.target.drawn().any(|attachment| !attachment.source.view.image.info.is_attachment_only);
        if self.hazards.barrier(has_images) {
            self.run(false);
        }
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
        let mut progress = None;
        while !progress.as_ref().is_some_and(Progress::is_done) {
            let part = Part { device: &self.device, target: &self.target, draws: &self.draws, batches: &self.batches };
            let progress = progress.get_or_insert_with(|| self.phases.start(part));
            self.phases.run_round(part, progress, is_last);
            self.target.forget_clears();
        }
        self.ended_feedback.drain(..).for_each(|(feedback, counters)| feedback.end(&counters));
        self.forget_work();
    }

    pub fn count_vertices(&mut self, bytes: &ByteCount) -> u32 {
        self.settle_feedback();
        let written = bytes.counter.read::<u32>(0).unwrap_or(0);
        written.saturating_sub(bytes.skipped).checked_div(bytes.stride).unwrap_or(0)
    }

    /// Brings the counters of transform feedback up to date.
    fn settle_feedback(&mut self) {
        if !self.ended_feedback.is_empty() {
            self.run(false);
        }
    }

    /// Keeps the last draw, which may be only partly done.
    fn forget_work(&mut self) {
        self.draws.drain(..self.draws.len().saturating_sub(1));
        self.batches.clear();
        self.part_size = 0;
        self.hazards = Hazards::default();
    }
}
