//! Transform feedback. Chunks capture vertices in parallel and keep them. Once the counts are known, one pass over
//! the runs of primitives gives each its place in the buffers, and the chunks are written out in parallel again.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use scoria_translate::{MAX_FEEDBACK_BUFFERS, MAX_STREAMS};

use super::prepared::Prepared;
use crate::query::Statistic;
use crate::{BufferRange, Shader};

/// Something for each binding of transform feedback.
pub type FeedbackBuffers = [Option<BufferRange>; MAX_FEEDBACK_BUFFERS];

/// The buffers of one stretch of transform feedback, from its beginning to its end.
pub(super) struct Feedback {
    buffers: FeedbackBuffers,
    /// Where each buffer's next vertex goes. Only the thread that flushes changes them.
    offsets: [AtomicU64; MAX_FEEDBACK_BUFFERS],
}

impl Feedback {
    pub fn begin(buffers: &FeedbackBuffers, counters: &FeedbackBuffers) -> Arc<Self> {
        let offset = |counter: &Option<BufferRange>| counter.as_ref().and_then(|counter| counter.read::<u32>(0));
        let offsets = counters.each_ref().map(|counter| u64::from(offset(counter).unwrap_or(0)).into());
        Arc::new(Self { buffers: buffers.clone(), offsets })
    }

    /// Its draws must have been flushed.
    pub fn end(&self, counters: &FeedbackBuffers) {
        for (counter, offset) in counters.iter().zip(&self.offsets) {
            counter.iter().for_each(|counter| counter.write(0, offset.load(Ordering::Relaxed) as u32));
        }
    }

    /// Takes room for as many of a run's primitives as fit in every buffer of their stream.
    fn place(&self, run: &mut Run, layout: &StreamLayout) {
        let bound = layout.strides.iter().filter_map(|&(index, stride)| {
            Some((index, self.buffers[index].as_ref()?.size(), stride * run.corners as u64))
        });
        run.offsets = self.offsets.each_ref().map(|offset| offset.load(Ordering::Relaxed));
        for (index, size, each) in bound.clone() {
            let room = size.saturating_sub(run.offsets[index]).checked_div(each).unwrap_or(u64::MAX);
            run.primitives = run.primitives.min(room as usize);
        }
        for (index, _, each) in bound {
            self.offsets[index].store(run.offsets[index] + each * run.primitives as u64, Ordering::Relaxed);
        }
    }
}

/// What is captured of each vertex of one stream.
#[derive(Default)]
pub(super) struct StreamLayout {
    words: Vec<CapturedWord>,
    /// The stream's buffers, each with its stride.
    strides: Vec<(usize, u64)>,
}

struct CapturedWord {
    in_record: usize,
    buffer: usize,
    offset: u64,
    stride: u64,
}

impl StreamLayout {
    /// One for each stream, if the shader has transform feedback.
    pub fn all(shader: &Shader) -> Option<[Self; MAX_STREAMS]> {
        let mut layouts: [Self; MAX_STREAMS] = Default::default();
        let declared = shader.code.modes.feedback.as_ref()?.iter().enumerate();
        for (buffer, declared) in declared.filter(|(_, declared)| !declared.words.is_empty()) {
            let (layout, stride) = (&mut layouts[usize::from(declared.stream)], declared.stride.into());
            let written = declared.words.iter().filter(|&&(slot, _)| shader.traits.writes(slot));
            layout.strides.push((buffer, stride));
            layout.words.extend(written.filter_map(|&(slot, offset)| {
                Some(CapturedWord { in_record: slot.word()? as usize, buffer, offset: offset.into(), stride })
            }));
        }
        Some(layouts)
    }
}

/// Consecutive primitives of one draw and one stream.
struct Run {
    draw: usize,
    stream: usize,
    corners: usize,
    /// Once it is placed, only those that fit.
    primitives: usize,
    first_word: usize,
    offsets: [u64; MAX_FEEDBACK_BUFFERS],
}

/// What one chunk has captured.
#[derive(Default)]
pub(super) struct Captured {
    runs: Vec<Run>,
    words: Vec<u32>,
}

impl Prepared {
    fn capture(&self, stream: usize) -> Option<(&Feedback, &StreamLayout)> {
        Some((self.feedback.as_ref()?, &self.stages.chain.as_ref()?.captured.as_ref()?[stream]))
    }
}

impl Captured {
    pub fn clear(&mut self) {
        self.runs.clear();
        self.words.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.runs[..])
    }

    /// Takes the records of primitives with so many `corners`, if the draw with this index captures them.
    pub fn add<'a>(
        &mut self,
        (index, draw): (usize, &Prepared),
        stream: usize,
        corners: usize,
        records: impl ExactSizeIterator<Item = &'a [u32]>,
    ) {
        let Some((_, layout)) = draw.capture(stream).filter(|_| records.len() > 0) else { return };
        let (primitives, first_word) = (records.len() / corners, self.words.len());
        self.runs.push(Run { draw: index, stream, corners, primitives, first_word, offsets: Default::default() });
        records.for_each(|record| self.words.extend(layout.words.iter().map(|word| record[word.in_record])));
    }

    /// Chunks must be placed in order.
    pub fn place(&mut self, draws: &[Prepared]) {
        for run in &mut self.runs {
            let draw = &draws[run.draw];
            let Some((feedback, layout)) = draw.capture(run.stream) else { continue };
            draw.counters.add_in_stream(run.stream, Statistic::PrimitivesNeeded, run.primitives);
            feedback.place(run, layout);
            draw.counters.add_in_stream(run.stream, Statistic::PrimitivesWritten, run.primitives);
        }
    }

    pub fn write(&self, draws: &[Prepared]) {
        for run in &self.runs {
            let Some((feedback, layout)) = draws[run.draw].capture(run.stream) else { continue };
            let vertices = self.words[run.first_word..].chunks_exact(layout.words.len().max(1));
            for (vertex, values) in (0..).zip(vertices.take(run.primitives * run.corners)) {
                for (word, &value) in layout.words.iter().zip(values) {
                    if let Some(buffer) = &feedback.buffers[word.buffer] {
                        buffer.write(run.offsets[word.buffer] + vertex * word.stride + word.offset, value);
                    }
                }
            }
        }
    }
}
