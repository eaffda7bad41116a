//! The first phase: turns a chunk of batches into screen-space triangles, binned by tile.

mod assembly;
pub mod bins;
mod chain;
mod clip;
mod cull;
mod expand;
mod sink;
mod state;
pub mod tessellator;
pub mod topology;
pub mod vertices;

use std::ops::Range;

pub use cull::pixel_span;
use scoria_translate::trace;
pub use state::{GeometryState, SUBPIXELS};

use self::assembly::Assembler;
use self::bins::{Bins, Entry};
use self::sink::Sink;
use self::vertices::{VertexBase, Vertices};
use super::Part;
use super::batch::{Clear, Work};
use super::feedback::Captured;
use super::prepared::{Prepared, Viewport};
use super::stages::AttributeSource;

/// What the tile phase needs of some consecutive batches.
#[derive(Default)]
pub struct Chunk {
    pub lots: Vec<Lot>,
    /// Each after the index of its prepared draw.
    pub viewports: Vec<(usize, Viewport)>,
    pub vertices: Vertices,
    pub bins: Bins,
    /// What [`Ids::Listed`] refers to.
    pub ids: Vec<u32>,
    pub(super) captured: Captured,
}

/// The primitives of one batch that share their vertices, their layer and their viewport.
#[derive(Clone, Copy)]
pub struct Lot {
    pub job: Job,
    pub base: VertexBase,
    /// Among the chunk's.
    pub viewport: usize,
    pub ids: Ids,
}

/// What the tile phase needs of a lot's batch, kept beside the rest to spare it a cache miss.
#[derive(Clone, Copy)]
pub enum Job {
    Draw { draw: usize, bindings: u64 },
    Clear(Clear),
}

/// How a primitive's ID follows from its index.
#[derive(Clone, Copy)]
pub enum Ids {
    Counted { first: u32, per_instance: u32 },
    Listed { start: usize },
}

impl Ids {
    #[inline]
    pub fn get(self, list: &[u32], primitive: u32) -> u32 {
        match self {
            Self::Counted { first, per_instance } if primitive < per_instance => first + primitive,
            Self::Counted { first, per_instance } => first + primitive % per_instance,
            Self::Listed { start } => list[start + primitive as usize],
        }
    }
}

/// Memory that a thread reuses from batch to batch.
#[derive(Default)]
pub struct Scratch {
    attributes: Vec<AttributeSource>,
    assembler: Assembler,
    chain: chain::Scratch,
    sink: sink::Scratch,
}

/// Roughly what one index of a draw costs in a chunk.
pub fn bytes_per_index(draw: &Prepared) -> usize {
    let (vertex, is_expanded) = (16 * (1 + draw.stages.layout.group_count()), draw.tile.is_expanded);
    if is_expanded { 4 * vertex + size_of::<Entry>() } else { vertex + size_of::<Entry>() }
}

impl Chunk {
    pub fn bytes(&self) -> usize {
        let lists = size_of_val(&self.lots[..]) + size_of_val(&self.ids[..]);
        lists + self.vertices.bytes() + self.bins.bytes() + self.captured.bytes()
    }

    pub fn build(&mut self, part: Part, batches: Range<usize>, scratch: &mut Scratch) {
        self.lots.clear();
        self.viewports.clear();
        self.ids.clear();
        self.vertices.clear();
        self.captured.clear();
        scratch.sink.stipple_phase = 0.0;
        for batch in batches.take_while(|_| !part.device.monitor.is_stopped()) {
            match &part.batches[batch].work {
                Work::Draw(draw, state, primitives) => {
                    let _span = trace::span("draw", primitives.weight() as u64);
                    let mut sink = Sink {
                        part,
                        draw: &part.draws[*draw],
                        draw_index: *draw,
                        view: &state.view,
                        batch,
                        chunk: self,
                        scratch: &mut scratch.sink,
                    };
                    let source = |attribute| AttributeSource::new(attribute, &state.vertex_buffers);
                    scratch.attributes.clear();
                    scratch.attributes.extend(state.graphics.attributes.iter().map(source));
                    sink.run(
                        state.bindings.address(),
                        &scratch.attributes,
                        primitives,
                        &mut scratch.assembler,
                        &mut scratch.chain,
                    );
                }
                Work::Clear(clear) => {
                    scratch.sink.staging.start_lot(part.target, part.batches[batch].layer, self.lots.len());
                    scratch.sink.staging.push_clear(clear.rect.intersect(part.target.area));
                    self.lots.push(Lot {
                        job: Job::Clear(*clear),
                        base: VertexBase::default(),
                        viewport: 0,
                        ids: Ids::Listed { start: 0 },
                    });
                }
            }
        }
        self.bins.fill(&mut scratch.sink.staging);
    }
}
