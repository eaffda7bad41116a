//! The first phase: turns a chunk of batches into screen-space triangles, binned by tile.

pub mod assembly;
pub mod bins;
mod clip;
mod cull;
mod expand;
mod state;
pub mod vertices;

use std::ops::Range;

pub use cull::pixel_span;
use fearless_simd::dispatch;
pub use state::{GeometryState, SUBPIXELS};

use self::assembly::Assembler;
use self::bins::{Bins, Entry, Staging};
use self::vertices::{ClipGroup, VertexBase, Vertices};
use super::Part;
use super::batch::{Primitives, Work};
use super::kernels::vertex::VertexCall;
use super::prepared::Prepared;
use super::vector::LANES;

/// What the tile phase needs of some consecutive batches.
#[derive(Default)]
pub struct Chunk {
    pub first_batch: usize,
    pub batches: Vec<BatchGeometry>,
    pub vertices: Vertices,
    pub bins: Bins,
}

#[derive(Clone, Copy, Default)]
pub struct BatchGeometry {
    pub base: VertexBase,
    first_id: u32,
    primitives_per_instance: u32,
}

/// Memory that a thread reuses from batch to batch.
#[derive(Default)]
pub struct Scratch {
    assembler: Assembler,
    clip: Vec<ClipGroup>,
    triangles: Triangles,
    staging: Staging,
}

/// Triangles that clipping or expanding has made.
#[derive(Default)]
struct Triangles {
    corners: Vec<[u32; 3]>,
    tags: Vec<Tag>,
}

#[derive(Clone, Copy)]
struct Tag {
    /// The primitive's index in its batch.
    primitive: u16,
    /// Set if facing and culling are settled already.
    is_front: Option<bool>,
}

impl BatchGeometry {
    pub fn primitive_id(&self, primitive: u32) -> u32 {
        let per_instance = self.primitives_per_instance;
        self.first_id + if primitive < per_instance { primitive } else { primitive % per_instance }
    }
}

/// Roughly what one index of a draw costs in a chunk.
pub fn bytes_per_index(draw: &Prepared) -> usize {
    let (vertex, is_expanded) = (16 * (1 + draw.vertex.group_count()), draw.geometry.is_expanded());
    if is_expanded { 5 * vertex + 2 * size_of::<Entry>() } else { vertex + size_of::<Entry>() }
}

impl Chunk {
    pub fn build(&mut self, part: Part, batches: Range<usize>, scratch: &mut Scratch) {
        self.first_batch = batches.start;
        self.batches.clear();
        self.vertices.clear();
        for (number, batch) in (0..).zip(&part.batches[batches]) {
            scratch.staging.start_batch(part.target, batch.layer, number);
            let geometry = match &batch.work {
                Work::Draw(draw, primitives) => self.draw(part, &part.draws[*draw], primitives, batch.layer, scratch),
                Work::Clear(clear) => {
                    scratch.staging.push_clear(clear.rect.intersect(part.target.area));
                    BatchGeometry::default()
                }
            };
            self.batches.push(geometry);
        }
        self.bins.fill(&mut scratch.staging);
    }

    fn draw(
        &mut self,
        part: Part,
        draw: &Prepared,
        primitives: &Primitives,
        view: u32,
        scratch: &mut Scratch,
    ) -> BatchGeometry {
        let (state, program, level) = (&draw.geometry, &*draw.vertex, part.device.level);
        let Scratch { assembler, clip, triangles, staging } = scratch;
        let primitives_per_instance = assembler.assemble(level, state.assembly, primitives, !program.writes_memory);
        let groups = assembler.vertex_count.div_ceil(LANES);
        if clip.len() < groups {
            clip.resize(groups, bytemuck::Zeroable::zeroed());
        }
        let clip = &mut clip[..groups];
        let base = self.vertices.start_batch(groups, program.group_count());
        let call = VertexCall {
            bindings: draw.state.bindings.address(),
            attributes: draw.attributes.as_ptr(),
            vertices: assembler.vertices.as_ptr(),
            instances: assembler.instances.as_ptr(),
            clip: clip.as_mut_ptr(),
            varyings: self.vertices.varyings_mut(base).as_mut_ptr(),
            count: assembler.vertex_count as u32,
            base_vertex: if primitives.indices.is_some() {
                primitives.draw.vertex_offset as u32
            } else {
                primitives.draw.first
            },
            base_instance: primitives.draw.first_instance,
            draw_index: primitives.draw.draw_index,
            view_index: view,
        };
        // SAFETY: the arrays have room for every group, and the draw keeps its buffers and bindings alive.
        unsafe { program.kernel.run(&call) };

        if !state.scissor.is_empty() {
            let positions = self.vertices.positions_mut(base);
            let any_outside = dispatch!(level, simd => vertices::project_all(simd, state, program, clip, positions));
            let (corners, tags) = if any_outside || state.is_expanded() {
                let mut stage =
                    clip::Stage { level, state, program, clip, vertices: &mut self.vertices, base, triangles };
                stage.run(&assembler.corners);
                (&triangles.corners[..], Some(&triangles.tags[..]))
            } else {
                (assembler.corners.as_chunks().0, None)
            };
            let positions = self.vertices.positions(base);
            dispatch!(level, simd => cull::cull_and_bin(simd, state, positions, corners, tags, staging));
        }
        BatchGeometry { base, first_id: primitives.first_id, primitives_per_instance }
    }
}
