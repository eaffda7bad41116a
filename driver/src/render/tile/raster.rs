//! Walks a tile's triangles in order, from their bounds down to the samples that pass the early depth test.
//!
//! Small triangles would mispredict a branch each, so the work is in two flat loops: one lists the blocks that
//! triangles may touch, and the other tests those blocks.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16};

use super::Site;
use super::buffer::{BLOCKS, BLOCKS_ACROSS, Buffer};
use super::coverage::{PATTERN, Scissor, pattern};
use super::depth::{self, CELL_SIZE, EarlyDepth, Hierarchy};
use super::setup::{MAX_GROUPS, Setup};
use super::shading::{Queues, Shading};
use super::source::{Group, Source};
use crate::MAX_SAMPLES;
use crate::render::batch::Clear;
use crate::render::geometry::Job;
use crate::render::prepared::{Prepared, Viewport};
use crate::render::rect::Rect;
use crate::render::vector::{LANES, set_bits};
use crate::render::{AttachmentSlot, Part, samples};

/// Room for every block of a group's triangles, and for a last vector.
pub type Candidates = [i32; (BLOCKS + 1) * LANES];

/// Marks a candidate that stands for all the blocks of a cell, in which every pixel is drawn.
const WHOLE_CELL: i32 = i32::MIN;

/// With one sample known at compile time unless `MULTI`.
pub struct Rasterizer<'a, S: Simd, const MULTI: bool> {
    simd: S,
    part: Part<'a>,
    site: Site,
    shading: Shading<'a, MULTI>,
    hierarchy: Hierarchy<S>,
    /// These two are those of the current draw.
    scissor: Scissor,
    early_depth: Option<EarlyDepth>,
    setup: Setup,
    at_samples: [[[i32; LANES]; 4]; MAX_SAMPLES],
    /// Where the group is among the kept triangles.
    group_index: usize,
}

impl<'a, S: Simd, const MULTI: bool> Rasterizer<'a, S, MULTI> {
    #[inline(always)]
    pub fn new(
        simd: S,
        part: Part<'a>,
        site: Site,
        samples: usize,
        buffer: &'a mut Buffer,
        queues: &'a mut Queues,
    ) -> Self {
        let cleared =
            part.target.find(AttachmentSlot::Depth).and_then(|depth| part.target.attachments[depth].source.clear);
        let (hierarchy, shading) =
            (Hierarchy::new(simd, cleared.map(|words| words[0])), Shading::new(part, site, samples, buffer, queues));
        Self {
            simd,
            part,
            site,
            shading,
            hierarchy,
            scissor: Scissor::default(),
            early_depth: None,
            setup: Setup::default(),
            at_samples: Default::default(),
            group_index: 0,
        }
    }

    #[inline(always)]
    pub fn run(mut self, mut source: Source<'a>, sample_margin: f32, candidates: &mut Candidates) {
        // One group's vertices are on their way while the other is drawn.
        let (mut group, mut next) = (&mut Group::default(), &mut Group::default());
        let margin = if MULTI { sample_margin } else { samples::margin(samples::positions(1)) };
        source.fill(group);
        while !group.runs.is_empty() && !self.part.device.monitor.is_stopped() {
            source.fill(next);
            if self.group_index == MAX_GROUPS {
                self.shading.finish();
                self.group_index = 0;
            }
            let triangles = &mut self.shading.queues.triangles;
            self.setup.compute(self.simd, group, self.site.origin, margin, triangles, self.group_index);
            let mut start = 0;
            for &(lot, chunk, end) in &group.runs {
                match &lot.job {
                    Job::Draw { draw, bindings } => {
                        let viewport = &chunk.viewports[lot.viewport].1;
                        self.draw(&self.part.draws[*draw], *bindings, viewport, start..end, candidates)
                    }
                    Job::Clear(clear) => self.clear(clear),
                }
                start = end;
            }
            self.group_index += 1;
            std::mem::swap(&mut group, &mut next);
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
    }

    #[inline(always)]
    fn draw(
        &mut self,
        draw: &'a Prepared,
        bindings: u64,
        viewport: &'a Viewport,
        lanes: std::ops::Range<usize>,
        candidates: &mut Candidates,
    ) {
        self.shading.start_draw(draw, bindings, viewport);
        self.setup.has_four_edges = draw.tile.is_expanded;
        self.early_depth =
            draw.tile.early_depth.map(|test| EarlyDepth { range: viewport.uniforms.depth_range, ..test });
        self.scissor.set(viewport.geometry.scissor.in_tile(self.site.origin));
        if let Some(compare) = draw.tile.depth_write {
            self.hierarchy.allow_writes(compare);
        }
        if let Some((bias, step)) = draw.tile.depth_bias {
            let planes = &mut self.shading.queues.triangles.depth[self.group_index];
            lanes.clone().for_each(|lane| {
                planes[lane][0] += depth::bias(bias, step, planes[lane], self.setup.greatest_depth[lane])
            });
        }
        let count = self.list_blocks(draw, lanes, candidates);
        self.test_blocks(draw, &candidates[..count]);
    }

    /// A candidate is a block's index, with its triangle's lane above that.
    #[inline(always)]
    fn list_blocks(&mut self, draw: &Prepared, lanes: std::ops::Range<usize>, candidates: &mut Candidates) -> usize {
        let (simd, [across, down]) = (self.simd, pattern(self.simd));
        let (mut start, mut end) = ([[0; LANES]; 2], [[0; LANES]; 2]);
        for axis in 0..2 {
            start[axis] = (i32x16::load_array_ref(simd, &self.setup.start[axis]).max(self.scissor.rect.start[axis])
                >> 2)
                .to_array();
            end[axis] = ((i32x16::load_array_ref(simd, &self.setup.end[axis]).min(self.scissor.rect.end[axis]) + 3)
                >> 2)
                .to_array();
        }
        let mut count = 0;
        for lane in lanes {
            let lane = lane % LANES;
            let blocks = Rect { start: [start[0][lane], start[1][lane]], end: [end[0][lane], end[1][lane]] };
            if blocks.end[0] - blocks.start[0] <= 4 && blocks.end[1] - blocks.start[1] <= 4 {
                let (x, y) = (across + blocks.start[0], down + blocks.start[1]);
                count += self.list_window(
                    lane,
                    [x, y],
                    x.simd_lt(blocks.end[0]) & y.simd_lt(blocks.end[1]),
                    &mut candidates[count..],
                );
                continue;
            }
            let (touched, drawn) = self.cells(draw, lane, blocks);
            for cell in set_bits(touched.to_bitmask()) {
                if drawn >> cell & 1 != 0 {
                    let first = 4 * (PATTERN[1][cell % LANES] * BLOCKS_ACROSS as i32 + PATTERN[0][cell % LANES]);
                    candidates[count] = WHOLE_CELL | (first + (lane * BLOCKS) as i32);
                    count += 1;
                    continue;
                }
                let (x, y) = (across + 4 * PATTERN[0][cell % LANES], down + 4 * PATTERN[1][cell % LANES]);
                count += self.list_window(lane, [x, y], overlap([x, y], 1, blocks), &mut candidates[count..]);
            }
        }
        count
    }

    /// Lists those of sixteen blocks that are `wanted` and that the triangle may touch.
    #[inline(always)]
    fn list_window(&self, lane: usize, [x, y]: [i32x16<S>; 2], wanted: mask32x16<S>, candidates: &mut [i32]) -> usize {
        let touched = self.setup.squares(lane, [x << 2, y << 2], 4).0 & wanted;
        (y * BLOCKS_ACROSS as i32 + x + (lane * BLOCKS) as i32).compress(touched).store_slice(&mut candidates[..LANES]);
        touched.to_bitmask().count_ones() as usize
    }

    /// The cells in which a large triangle may show, and a bit for each whose pixels need no test at all.
    #[inline(always)]
    fn cells(&mut self, draw: &Prepared, lane: usize, blocks: Rect) -> (mask32x16<S>, u64) {
        let [across, down] = pattern(self.simd);
        let (x, y) = (across * CELL_SIZE, down * CELL_SIZE);
        let (touched, whole) = self.setup.squares(lane, [x, y], CELL_SIZE);
        let touched = touched & overlap([x >> 2, y >> 2], CELL_SIZE / 4, blocks);
        let Rect { start, end } = self.scissor.rect;
        let is_unclipped =
            x.simd_ge(start[0]) & y.simd_ge(start[1]) & x.simd_le(end[0] - CELL_SIZE) & y.simd_le(end[1] - CELL_SIZE);
        let has_all_samples =
            mask32x16::splat(self.simd, draw.tile.sample_mask.trailing_ones() as usize >= self.shading.samples());
        let whole = whole & is_unclipped & has_all_samples;
        let Some(test) = &self.early_depth else {
            return (touched, if MULTI || draw.fragment.is_none() { 0 } else { whole.to_bitmask() });
        };
        let plane = self.shading.queues.triangles.depth[self.group_index][lane];
        (touched & self.hierarchy.visible_cells(test, plane, whole), 0)
    }

    #[inline(always)]
    fn test_blocks(&mut self, draw: &Prepared, candidates: &[i32]) {
        let (simd, [across, down], count) = (self.simd, pattern(self.simd), self.shading.samples());
        let positions = if MULTI { &draw.tile.sample_locations.0[..count] } else { samples::positions(1) };
        for (at_sample, &position) in self.at_samples.iter_mut().zip(positions) {
            *at_sample = self.setup.at_sample(simd, position);
        }
        let (test, is_shaded, first_triangle) = (self.early_depth, draw.fragment.is_some(), self.group_index * LANES);
        let (depths, sample_mask) = (self.shading.queues.triangles.depth[self.group_index], draw.tile.sample_mask);
        for &candidate in candidates {
            let (lane, block) = (candidate as usize / BLOCKS % LANES, candidate as usize % BLOCKS);
            if !MULTI && candidate & WHOLE_CELL != 0 {
                self.shading.add_cell(simd, first_triangle + lane, block);
                continue;
            }
            let (x, y) = (block % BLOCKS_ACROSS, block / BLOCKS_ACROSS);
            let (pixels, scissor) =
                ([across + 4 * x as i32, down + 4 * y as i32], self.scissor.masks[0][x] & self.scissor.masks[1][y]);
            let mut masks = [0; MAX_SAMPLES];
            for (sample, (&position, bits)) in positions.iter().zip(&mut masks).enumerate() {
                let allowed =
                    mask32x16::from_bitmask(simd, if sample_mask >> sample & 1 != 0 { scissor.into() } else { 0 });
                let mut mask = self.setup.covers(lane, pixels, &self.at_samples[sample]) & allowed;
                if let Some(test) = &test {
                    let stored = &mut self.shading.buffer.planes[test.first_plane + sample].blocks[block];
                    mask = test.test(depths[lane], pixels, position, stored, mask);
                }
                if is_shaded {
                    self.shading.mark_winner(first_triangle + lane, block, sample, mask);
                }
                *bits = mask.to_bitmask() as u16;
            }
            if is_shaded {
                self.shading.add_block(first_triangle + lane, block, &masks[..positions.len()]);
            }
        }
    }
}

/// Whether squares of `size` with these corners overlap a rectangle.
#[inline(always)]
fn overlap<S: Simd>([x, y]: [i32x16<S>; 2], size: i32, rect: Rect) -> mask32x16<S> {
    x.simd_gt(rect.start[0] - size) & y.simd_gt(rect.start[1] - size) & x.simd_lt(rect.end[0]) & y.simd_lt(rect.end[1])
}
