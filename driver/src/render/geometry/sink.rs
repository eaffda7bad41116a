//! Takes one batch's primitives through their stages to the bins.

use bytemuck::Zeroable;
use fearless_simd::dispatch;

use super::assembly::Assembler;
use super::bins::Staging;
use super::clip::Triangles;
use super::vertices::ClipGroup;
use super::{Chunk, Ids, Job, Lot, chain, clip, cull, expand, vertices};
use crate::query::Statistic;
use crate::render::batch::Primitives;
use crate::render::prepared::Prepared;
use crate::render::stages::AttributeSource;
use crate::render::stages::call::StageCall;
use crate::render::vector::LANES;
use crate::render::{Part, View};

#[derive(Default)]
pub struct Scratch {
    clip: Vec<ClipGroup>,
    triangles: Triangles,
    pub staging: Staging,
    /// Triangles with their provoking vertex moved to the front.
    rotated: Vec<u32>,
    /// Where in the stipple pattern the last line ended, in pixels.
    pub stipple_phase: f32,
}

pub(super) struct Sink<'a> {
    pub part: Part<'a>,
    pub draw: &'a Prepared,
    pub draw_index: usize,
    pub view: &'a View,
    pub batch: usize,
    pub chunk: &'a mut Chunk,
    pub scratch: &'a mut Scratch,
}

/// The makings of a [`Lot`].
pub struct Piece<'a> {
    pub corners: &'a [u32],
    /// See [`super::topology::Assembly::continue_stipple`].
    pub continues: &'a [bool],
    pub ids: Ids,
    /// As a shader chose it.
    pub layer: Option<u32>,
    pub viewport: u32,
}

impl Sink<'_> {
    pub fn run(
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

    pub fn list_ids(&mut self, ids: impl Iterator<Item = u32>) -> Ids {
        let start = self.chunk.ids.len();
        self.chunk.ids.extend(ids);
        Ids::Listed { start }
    }

    /// Runs the last kernel with `call`, and clips, culls and bins the primitives of its vertices.
    pub fn rasterize(&mut self, call: StageCall, piece: Piece) {
        let (draw, level, target) = (self.draw, self.part.device.level, self.part.target);
        let (layout, vertices, Scratch { clip, triangles, staging, rotated, stipple_phase }) =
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
