//! The sort-middle renderer.
//!
//! Draws are cut into batches and collected. A flush then runs two parallel phases. [`geometry`] runs the [`stages`]
//! on chunks of batches, and clips and bins what they make. [`tile`] rasterises each tile in a buffer that stays in
//! cache, and calls the [`fragment`] kernels.

mod batch;
mod commands;
mod feedback;
mod flush;
mod fragment;
mod geometry;
mod hazards;
mod lines;
mod outputs;
mod prepared;
mod rect;
mod samples;
mod stages;
mod target;
mod tile;
mod vector;

use std::sync::Arc;

use ash::vk;
pub use commands::*;
pub use feedback::FeedbackBuffers;
pub use flush::Phases;
pub(crate) use tile::resolve::combine_samples;

use self::batch::{Batch, Clear, Splitter, Work};
use self::feedback::Feedback;
use self::flush::Progress;
use self::hazards::{Hazards, Reach};
use self::prepared::{Prepared, Variant};
use self::rect::Rect;
use self::target::Target;
use crate::query::Counters;
use crate::{Device, Result};

/// A pass is flushed in parts whose vertices and bins take about this many bytes.
const PART_SIZE: usize = 48 << 20;
/// The prepared draws that a pass can go back to.
const MAX_RECENT: usize = 16;

/// It borrows what the draws name, so that collecting one costs little: this is the part of a frame that has one thread.
pub struct Renderer<'a> {
    device: &'a Device,
    target: Target,
    draws: Vec<Prepared>,
    batches: Vec<Batch<'a>>,
    /// Some draws that were prepared since the rendering last changed. The one in use comes last.
    recent: Vec<Recent>,
    part_size: usize,
    hazards: Hazards,
    counters: Counters,
    feedback: Option<Arc<Feedback>>,
    /// Transform feedback that has ended, with the counters that the next flush writes.
    ended_feedback: Vec<(Arc<Feedback>, FeedbackBuffers)>,
    phases: &'a mut Phases,
}

/// What a prepared draw follows from: the identities of its state and of its sets, and whether it packs instances.
type Basis = (usize, usize, bool);

#[derive(Clone, Copy)]
struct Recent {
    basis: Basis,
    /// Its index among the prepared draws.
    draw: usize,
    reach: Reach,
    splitter: Splitter,
    index_size: usize,
}

/// What both phases of a flush read.
#[derive(Clone, Copy)]
struct Part<'a> {
    device: &'a Device,
    target: &'a Target,
    draws: &'a [Prepared],
    batches: &'a [Batch<'a>],
}

impl<'a> Renderer<'a> {
    pub fn new(device: &'a Device, phases: &'a mut Phases) -> Self {
        Self {
            phases,
            device,
            target: Target::default(),
            draws: Vec::new(),
            batches: Vec::new(),
            recent: Vec::new(),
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
        self.recent.clear();
        self.target = Target::new(self.device, rendering)?;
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
        self.recent.clear();
        Ok(())
    }

    /// The following draws add to these counters, by the next flush at the latest.
    pub(crate) fn count_into(&mut self, counters: Counters) {
        self.counters = counters;
        self.recent.clear();
    }

    pub fn draw(&mut self, state: &'a DrawState, indices: Option<&'a IndexBuffer>, range: DrawRange) -> Result<()> {
        if range.count == 0 || range.instance_count == 0 {
            return Ok(());
        }
        let basis = (Arc::as_ptr(&state.graphics).addr(), state.sets_identity, batch::packs_instances(range));
        let Recent { reach, splitter, index_size, .. } = match self.recent.last() {
            Some(&last) if last.basis == basis => last,
            _ => self.prepare(state, basis)?,
        };
        if self.hazards.blocks(reach) {
            self.run(false);
        }
        for view in self.target.views() {
            splitter.split(indices, range, |primitives| {
                // A batch's vertices take whole vectors.
                let size = primitives.weight().next_multiple_of(vector::LANES) * index_size;
                let draw = self.recent.last().expect("a flush keeps the last").draw;
                self.hazards.add(reach);
                self.push(Batch { layer: view, work: Work::Draw(draw, state, primitives) }, size)
            })?;
        }
        Ok(())
    }

    /// Makes the last of the recent draws one that serves `state`.
    #[inline(never)]
    fn prepare(&mut self, state: &DrawState, basis @ (graphics, _, packs_instances): Basis) -> Result<Recent> {
        if let Some(position) = self.recent.iter().rposition(|recent| recent.basis == basis) {
            let recent = self.recent.remove(position);
            self.recent.push(recent);
            return Ok(recent);
        }
        if !state.graphics.feedback_loop.is_empty() && self.target.has_clears() {
            self.run(false);
        }
        if self.draws.last().is_some_and(|last| last.tile.samples != self.target.samples(&state.graphics)) {
            self.run(false);
            self.draws.clear();
            self.recent.clear();
        }
        let variant = Variant::new(self.device, state, packs_instances, &self.counters);
        let serves = |recent: &Recent| recent.basis.0 == graphics && self.draws[recent.draw].variant == variant;
        let recent = match self.recent.iter().rposition(serves) {
            Some(position) => Recent { basis, ..self.recent.remove(position) },
            None => {
                let (counters, feedback) = (self.counters.clone(), self.feedback.clone());
                let prepared = Prepared::new(self.device, &self.target, state, variant, counters, feedback)?;
                let splitter = Splitter::new(prepared.stages.assembly, prepared.stages.amplification());
                let (reach, index_size) = (prepared.reach, geometry::bytes_per_index(&prepared));
                self.draws.push(prepared);
                self.part_size += size_of::<Prepared>();
                Recent { basis, draw: self.draws.len() - 1, reach, splitter, index_size }
            }
        };
        self.recent.drain(..self.recent.len().saturating_sub(MAX_RECENT - 1));
        self.recent.push(recent);
        Ok(recent)
    }

    pub fn clear(&mut self, slot: AttachmentSlot, value: ClearValue, rect: &vk::ClearRect) -> Result<()> {
        let Some(attachment) = self.target.find_drawn(slot) else { return Ok(()) };
        let clear =
            Clear { attachment, words: self.target.attachments[attachment].encode(value), rect: Rect::from(rect.rect) };
        for layer in self.target.layers_of(rect) {
            self.push(Batch { layer, work: Work::Clear(clear) }, 0)?;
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
        self.recent.clear();
        self.target = Target::default();
        Ok(())
    }

    #[inline]
    fn push(&mut self, batch: Batch<'a>, size: usize) -> Result<()> {
        self.batches.push(batch);
        self.part_size += size + size_of::<Batch>();
        if self.part_size > PART_SIZE {
            self.run(false);
            return self.device.monitor.check();
        }
        Ok(())
    }

    fn run(&mut self, is_last: bool) {
        let mut progress = None;
        while !progress.as_ref().is_some_and(Progress::is_done) {
            let part = Part { device: self.device, target: &self.target, draws: &self.draws, batches: &self.batches };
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

    /// Keeps the draw in use, which may be only partly done.
    fn forget_work(&mut self) {
        self.recent.drain(..self.recent.len().saturating_sub(1));
        if let Some(in_use) = self.recent.last_mut() {
            self.draws.truncate(std::mem::take(&mut in_use.draw) + 1);
        }
        self.draws.drain(..self.draws.len().saturating_sub(1));
        self.batches.clear();
        self.part_size = 0;
        self.hazards = Hazards::default();
    }
}
