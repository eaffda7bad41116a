//! Walks a tile's triangles in order, from their bounds down to the blocks that get shaded.

use fearless_simd::prelude::*;

use super::Site;
use super::buffer::{BLOCKS_ACROSS, Buffer};
use super::coverage::{Coverage, PATTERN, Scissor, lanes_between};
use super::depth::{self, CELL_SIZE, Hierarchy};
use super::setup::{Setup, Triangle};
use super::shading::{Queues, Shading};
use crate::render::batch::{Clear, Work};
use crate::render::geometry::Chunk;
use crate::render::geometry::bins::Entry;
use crate::render::prepared::Prepared;
use crate::render::target::Rect;
use crate::render::vector::{LANES, gather, set_bits};
use crate::render::{AttachmentSlot, Part, samples};

pub struct Rasterizer<'a, S: Simd, const SAMPLES: usize> {
    simd: S,
    part: Part<'a>,
    site: Site,
    shading: Shading<'a, SAMPLES>,
    hierarchy: Hierarchy<S>,
    scissor: Scissor,
    /// The index of the draw that the scissor and the hierarchy are set for.
    draw: Option<usize>,
}

/// The triangle being rasterised.
struct Current<'a, S: Simd, const SAMPLES: usize> {
    draw: &'a Prepared,
    coverage: Coverage<S, SAMPLES>,
    depth: [f32; 4],
    /// The blocks that its bounds and the scissor leave.
    blocks: Rect,
    is_visible: bool,
}

impl<'a, S: Simd, const SAMPLES: usize> Rasterizer<'a, S, SAMPLES> {
    #[inline(always)]
    pub fn new(simd: S, part: Part<'a>, site: Site, buffer: &'a mut Buffer, queues: &'a mut Queues) -> Self {
        let cleared =
            part.target.find(AttachmentSlot::Depth).and_then(|depth| part.target.attachments[depth].source.clear);
        let hierarchy = Hierarchy::new(simd, cleared.map(|words| words[0]));
        Self {
            simd,
            part,
            site,
            shading: Shading::new(part, site, buffer, queues),
            hierarchy,
            scissor: Scissor::default(),
            draw: None,
        }
    }

    #[inline(always)]
    pub fn run(mut self, chunks: &[&Chunk], entries: &[(u32, Entry)]) {
        let interpolates = self.part.draws.iter().any(|draw| draw.fragment.is_some());
        let mut setup = Setup::default();
        for group in entries.chunks(LANES) {
            let mut positions = [[[0.0; 4]; LANES]; 3];
            for (lane, &(chunk, entry)) in group.iter().enumerate() {
                let chunk = chunks[chunk as usize];
                for (corner, slot) in positions.iter_mut().zip(entry.corners) {
                    corner[lane % LANES] = chunk.vertices.position(chunk.batches[usize::from(entry.batch)].base, slot);
                }
            }
            let [a, b, c] = &positions;
            let corners = [
                gather(self.simd, |lane| a[lane]),
                gather(self.simd, |lane| b[lane]),
                gather(self.simd, |lane| c[lane]),
            ];
            setup.compute(corners, self.site.origin, samples::margin(SAMPLES), interpolates);

            for (lane, &(chunk, entry)) in group.iter().enumerate() {
                let chunk = chunks[chunk as usize];
                match &self.part.batches[chunk.first_batch + usize::from(entry.batch)].work {
                    Work::Draw(draw, _) => self.triangle(*draw, &setup, lane % LANES, chunk, entry),
                    Work::Clear(clear) => self.clear(clear),
                }
            }
        }
        self.shading.finish();
    }

    #[inline(always)]
    fn clear(&mut self, clear: &Clear) {
        let attachment = &self.part.target.attachments[clear.attachment];
        self.shading.finish();
        self.shading.buffer.fill(attachment.planes, clear.words, clear.rect.in_tile(self.site.origin));
        if attachment.slot == AttachmentSlot::Depth {
            self.hierarchy = Hierarchy::new(self.simd, None);
        }
        self.draw = None;
    }

    #[inline(always)]
    fn triangle(&mut self, draw_index: usize, setup: &Setup, lane: usize, chunk: &Chunk, entry: Entry) {
        let draw = &self.part.draws[draw_index];
        if self.draw.replace(draw_index) != Some(draw_index) {
            self.shading.start_draw(draw_index);
            self.scissor.set(draw.geometry.scissor.in_tile(self.site.origin));
            if let Some(compare) = draw.tile.depth_write {
                self.hierarchy.allow_writes(compare);
            }
        }
        let bounds =
            Rect { start: [setup.start[0][lane], setup.start[1][lane]], end: [setup.end[0][lane], setup.end[1][lane]] };
        let Rect { start: [left, top], end: [right, bottom] } = bounds.intersect(self.scissor.rect);
        let blocks = Rect { start: [left >> 2, top >> 2], end: [(right + 3) >> 2, (bottom + 3) >> 2] };
        let mut depth = setup.depth[lane];
        if let Some((bias, step)) = draw.tile.depth_bias {
            depth[0] += depth::bias(bias, step, depth);
        }
        if draw.fragment.is_some() {
            let batch = &chunk.batches[usize::from(entry.batch)];
            let tagged = |[value, dx, dy, _]: [f32; 4], tag: u32| [value, dx, dy, f32::from_bits(tag)];
            self.shading.start_triangle(Triangle {
                inverse_w: tagged(setup.inverse_w[lane], entry.is_front().into()),
                weights: [setup.weights[0][lane], setup.weights[1][lane]],
                depth: tagged(depth, batch.primitive_id(entry.primitive())),
                varyings: entry.corners.map(|slot| chunk.vertices.varyings_address(batch.base, slot)),
                draw: draw_index,
            });
        }

        let mut current =
            Current { draw, coverage: Coverage::new(self.simd, setup, lane), depth, blocks, is_visible: false };
        let is_small = blocks.end[0] - blocks.start[0] <= 4 && blocks.end[1] - blocks.start[1] <= 4;
        for cell in set_bits(if is_small { 1 } else { self.cells(&current).into() }) {
            self.window(
                &mut current,
                if is_small { blocks.start } else { [4 * PATTERN[0][cell % LANES], 4 * PATTERN[1][cell % LANES]] },
            );
        }
        if draw.fragment.is_some() && !current.is_visible {
            self.shading.drop_triangle();
        }
    }

    /// The cells in which a large triangle may show.
    #[inline(always)]
    fn cells(&mut self, current: &Current<S, SAMPLES>) -> u16 {
        let (_, mut touched, mut whole) = current.coverage.squares([0, 0], CELL_SIZE.ilog2());
        for axis in 0..2 {
            let (scissor, blocks) = (self.scissor.rect.span(axis), current.blocks.span(axis));
            touched &= lanes_between(axis, blocks.start >> 2, (blocks.end + 3) >> 2);
            whole &= lanes_between(axis, (scissor.start + CELL_SIZE - 1) / CELL_SIZE, scissor.end / CELL_SIZE);
        }
        let has_all_samples = current.draw.tile.sample_mask.trailing_ones() as usize >= SAMPLES;
        match &current.draw.tile.early_depth {
            Some(test) => {
                touched & self.hierarchy.visible_cells(test, current.depth, if has_all_samples { whole } else { 0 })
            }
            None => touched,
        }
    }

    /// Rasterises the 4×4 blocks that start at the block `first`.
    #[inline(always)]
    fn window(&mut self, current: &mut Current<S, SAMPLES>, first: [i32; 2]) {
        let (draw, blocks) = (current.draw, current.blocks);
        let (corners, mut touched, _) = current.coverage.squares([4 * first[0], 4 * first[1]], 2);
        for (axis, first) in first.into_iter().enumerate() {
            touched &= lanes_between(axis, blocks.start[axis] - first, blocks.end[axis] - first);
        }
        for lane in set_bits(touched.into()) {
            let lane = lane % LANES;
            let (x, y) = (
                (first[0] + PATTERN[0][lane]) as usize % BLOCKS_ACROSS,
                (first[1] + PATTERN[1][lane]) as usize % BLOCKS_ACROSS,
            );
            let (block, scissor) = (y * BLOCKS_ACROSS + x, self.scissor.masks[0][x] & self.scissor.masks[1][y]);
            let mut masks = current.coverage.block(&corners, lane);
            for (sample, mask) in masks.iter_mut().enumerate() {
                *mask &= if draw.tile.sample_mask >> sample & 1 != 0 { scissor } else { 0 };
                if let Some(test) = &draw.tile.early_depth {
                    let [sample_x, sample_y] =
                        const { samples::positions(SAMPLES) }[sample].map(|at| f32::from(at) / samples::SIXTEENTHS);
                    let stored = &mut self.shading.buffer.planes[test.first_plane + sample].blocks[block];
                    *mask = test.test(
                        self.simd,
                        current.depth,
                        [(4 * x) as f32 + sample_x, (4 * y) as f32 + sample_y],
                        stored,
                        *mask,
                    );
                }
            }
            if draw.fragment.is_some() {
                current.is_visible |= masks != [0; SAMPLES];
                self.shading.add_block(self.simd, block, masks);
            }
        }
    }
}
