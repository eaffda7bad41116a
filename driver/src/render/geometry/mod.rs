//! The first phase: turns a chunk of batches into screen-space triangles, binned by tile.

pub mod assembly;
pub mod bins;
mod chain;
mod clip;
mod cull;
mod expand;
mod state;
pub mod tessellator;
pub mod vertices;

use std::ops::Range;

use bytemuck::Zeroable;
pub use cull::pixel_span;
use fearless_simd::dispatch;
use scoria_translate::trace;
pub use state::{GeometryState, SUBPIXELS};

use self::assembly::Assembler;
use self::bins::{Bins, Entry, Staging};
use self::vertices::{ClipGroup, VertexBase, Vertices};
use super::batch::{Clear, Primitives, Work};
use super::feedback::Captured;
use super::prepared::{Prepared, Viewport};
use super::stages::AttributeSource;
use super::stages::call::StageCall;
use super::vector::LANES;
use super::{Part, View};
use crate::query::Statistic;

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
    sink: SinkScratch,
}

#[derive(Default)]
struct SinkScratch {
    clip: Vec<ClipGroup>,
    triangles: Triangles,
    staging: Staging,
    /// Triangles with their provoking vertex moved to the front.
    rotated: Vec<u32>,
    /// Where in the stipple pattern the last line ended, in pixels.
    stipple_phase: f32,
}

/// Triangles that clipping or expanding has made.
#[derive(Default)]
struct Triangles {
    corners: Vec<[u32; 3]>,
    tags: Vec<Tag>,
}

#[derive(Clone, Copy)]
struct Tag {
    /// The primitive's index in its lot.
    primitive: u32,
    /// Set if facing and culling are settled already.
    is_front: Option<bool>,
}

/// Takes one batch's primitives from the last stage to the bins.
struct Sink<'a> {
    part: Part<'a>,
    draw: &'a Prepared,
    draw_index: usize,
    view: &'a View,
    batch: usize,
    chunk: &'a mut Chunk,
    scratch: &'a mut SinkScratch,
}

/// The makings of a [`Lot`].
struct Piece<'a> {
    corners: &'a [u32],
    /// See [`assembly::Assembly::continue_stipple`].
    continues: &'a [bool],
    ids: Ids,
    /// As a shader chose it.
    layer: Option<u32>,
    viewport: u32,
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

impl Sink<'_> {
    fn run(
        &mut self,
        bindings: u64,
        attributes: &[AttributeSource],
        primitives: &Primitives,
        assembler: &mut Assembler,
        scratch: &mut chain::Scratch,
    ) {
        let (draw, stages, range) = (self.draw, &self.draw.stages, primitives.draw);
        let per_instance =
            assembler.assemble(self.part.device.level, stages.assembly, primitives, !stages.vertices_have_effects);
        draw.count(Statistic::InputVertices, primitives.positions.len() * primitives.instances.len());
        draw.count(Statistic::InputPrimitives, per_instance as usize * primitives.instances.len());
        draw.count(Statistic::VertexInvocations, assembler.vertex_count);
        let call = StageCall {
            bindings,
            count: assembler.vertex_count as u32,
            view_index: self.part.batches[self.batch].layer,
            indices: assembler.vertices.as_ptr(),
            attributes: attributes.as_ptr(),
            instances: assembler.instances.as_ptr(),
            base_vertex: if primitives.indices.is_some() { range.vertex_offset as u32 } else { range.first },
            base_instance: range.first_instance,
            draw_index: range.draw_index,
            ..StageCall::zeroed()
        };
        let ids = Ids::Counted { first: primitives.first_id, per_instance };
        match &stages.chain {
            Some(chain) => chain::run(self, chain, call, assembler, ids, scratch),
            None => {
                let Assembler { corners, continues, .. } = assembler;
                draw.counters.add_in_stream(
                    0,
                    Statistic::PrimitivesGenerated,
                    per_instance as usize * primitives.instances.len(),
                );
                self.rasterize(call, Piece { corners, continues, ids, layer: None, viewport: 0 });
            }
        }
    }

    fn list_ids(&mut self, ids: impl Iterator<Item = u32>) -> Ids {
        let start = self.chunk.ids.len();
        self.chunk.ids.extend(ids);
        Ids::Listed { start }
    }

    /// Runs the last kernel with `call`, and clips, culls and bins the primitives of its vertices.
    fn rasterize(&mut self, call: StageCall, piece: Piece) {
        let (draw, level, target) = (self.draw, self.part.device.level, self.part.target);
        let (layout, vertices, SinkScratch { clip, triangles, staging, rotated, stipple_phase }) =
            (&*draw.stages.layout, &mut self.chunk.vertices, &mut *self.scratch);
        let groups = (call.count as usize).div_ceil(LANES);
        if clip.len() < groups {
            clip.resize(groups, ClipGroup::zeroed());
        }
        let (clip, base) = (&mut clip[..groups], vertices.start_lot(groups, layout.group_count()));
        let call = StageCall { clip: clip.as_mut_ptr(), varyings: vertices.varyings_mut(base).as_mut_ptr(), ..call };
        // SAFETY: the arrays have room for every group, and the draw keeps its buffers and bindings alive.
        unsafe { draw.stages.last.run(&call) };

        let index = if (piece.viewport as usize) < self.view.viewports.len() { piece.viewport as usize } else { 0 };
        let (viewports, wanted) =
            (&mut self.chunk.viewports, (self.draw_index, (std::ptr::from_ref(self.view).addr(), index)));
        if viewports.last().is_none_or(|(draw, last)| (*draw, last.identity) != wanted) {
            viewports.push((self.draw_index, draw.viewport(target, self.view, index)));
        }
        let viewport = viewports.len() - 1;
        let state = &viewports[viewport].1.geometry;
        if !draw.graphics.raster.discard {
            for statistic in [Statistic::ClippingInvocations, Statistic::ClippingPrimitives] {
                draw.count(statistic, piece.corners.len() / state.corners as usize);
            }
        }
        let Some(layer) = target.route(call.view_index, piece.layer).filter(|_| !state.scissor.is_empty()) else {
            return;
        };
        staging.start_lot(target, layer, self.chunk.lots.len());
        let job = Job::Draw { draw: self.draw_index, bindings: call.bindings };
        self.chunk.lots.push(Lot { job, base, viewport, ids: piece.ids });
        let positions = vertices.positions_mut(base);
        let any_outside = dispatch!(level, simd => vertices::project_all(simd, state, layout, clip, positions));
        let mut corners = piece.corners;
        if state.provokes_last && state.corners == 3 {
            rotated.clear();
            rotated.extend(corners.as_chunks().0.iter().flat_map(|&[a, b, c]| [c, a, b]));
            corners = rotated;
        }
        let (corners, tags) = if any_outside || state.is_expanded {
            let coords = expand::coords(layout);
            clip::Stage { level, state, layout, clip, vertices, base, triangles, stipple_phase, coords }
                .run(corners, piece.continues);
            (&triangles.corners[..], Some(&triangles.tags[..]))
        } else {
            (corners.as_chunks().0, None)
        };
        dispatch!(level, simd => cull::cull_and_bin(simd, state, vertices.positions(base), corners, tags, staging));
    }
}
