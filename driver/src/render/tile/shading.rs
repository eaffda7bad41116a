//! Collects covered blocks, packs their quads into vectors, and calls the fragment kernels.
//!
//! Opaque draws are deferred: each sample remembers the last triangle that passed its depth test, and only that one
//! is shaded. Other draws are shaded in order, by shading what is pending before any sample is collected twice.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask32x16, u32x16};
use smallvec::SmallVec;

use super::Site;
use super::buffer::{BLOCKS, BLOCKS_ACROSS, Block, Buffer};
use super::coverage::pattern;
use super::setup::Triangles;
use crate::MAX_SAMPLES;
use crate::query::Statistic;
use crate::render::Part;
use crate::render::fragment::FragmentCall;
use crate::render::prepared::{Prepared, Viewport};
use crate::render::vector::{LANES, interleave};

/// Blocks that are collected before they are shaded.
const MAX_PENDING: usize = 8192;
/// Blocks that are packed at a time.
const PACKED_BLOCKS: usize = 512;
/// With room for a whole vector after the last quad.
const QUAD_ROOM: usize = 4 * PACKED_BLOCKS + 2 * LANES;

/// Quads, four to a vector.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct QuadList {
    /// In the low half, four times the block's index plus the quad's in the block. In the high half, the triangle.
    pub places: [u32; QUAD_ROOM],
    /// Four bits for each sample.
    pub coverage: [u32; QUAD_ROOM],
}

#[derive(Zeroable)]
pub struct Queues {
    pub triangles: Triangles,
    /// The place of each pending block's first quad.
    places: [u32; MAX_PENDING + LANES],
    /// For each sample, the pixels that each pending block covers.
    masks: [[u32; MAX_PENDING + LANES]; MAX_SAMPLES],
    /// While deferring: for each sample, the triangle that last passed.
    winners: [[Block; BLOCKS]; MAX_SAMPLES],
    /// Otherwise: for each sample, the pixels of each block that are pending.
    taken: [[u16; BLOCKS]; MAX_SAMPLES],
    /// The quads of a triangle's runs of blocks that fill a vector, and those of the other blocks.
    lists: [QuadList; 2],
}

/// The pending blocks of one draw in one viewport.
#[derive(Clone, Copy)]
struct Run<'a> {
    draw: &'a Prepared,
    bindings: u64,
    viewport: &'a Viewport,
    start: usize,
}

pub struct Shading<'a, const MULTI: bool> {
    part: Part<'a>,
    site: Site,
    samples: usize,
    pub buffer: &'a mut Buffer,
    pub queues: &'a mut Queues,
    pending: usize,
    /// The last is the current one.
    draws: SmallVec<[Run<'a>; 8]>,
    is_deferring: bool,
    /// See [`super::TileState::orders_pixels`].
    orders_pixels: bool,
}

impl<'a, const MULTI: bool> Shading<'a, MULTI> {
    pub fn new(part: Part<'a>, site: Site, samples: usize, buffer: &'a mut Buffer, queues: &'a mut Queues) -> Self {
        Self {
            part,
            site,
            samples,
            buffer,
            queues,
            pending: 0,
            draws: SmallVec::new(),
            is_deferring: false,
            orders_pixels: false,
        }
    }

    #[inline(always)]
    pub fn samples(&self) -> usize {
        if MULTI { self.samples } else { 1 }
    }

    #[inline]
    pub fn start_draw(&mut self, draw: &'a Prepared, bindings: u64, viewport: &'a Viewport) {
        if self.draws.last().is_some_and(|current| {
            current.bindings == bindings
                && std::ptr::eq(current.draw, draw)
                && current.viewport.identity == viewport.identity
        }) {
            return;
        }
        // A draw that only writes depth leaves the colours of earlier ones as they are.
        let defers = draw.tile.is_opaque || draw.fragment.is_none();
        let is_same_subpass = |current: &Run| current.draw.tile.subpass == draw.tile.subpass;
        if !(defers && self.is_deferring && self.draws.last().is_some_and(is_same_subpass)) {
            self.finish();
        }
        (self.is_deferring, self.orders_pixels) = (defers, draw.tile.orders_pixels);
        self.draws.push(Run { draw, bindings, viewport, start: self.pending });
    }

    /// Notes where one sample of a triangle has passed the depth test.
    #[inline(always)]
    pub fn mark_winner<S: Simd>(&mut self, triangle: usize, block: usize, sample: usize, mask: mask32x16<S>) {
        if self.is_deferring {
            let (simd, winners) = (mask.token(), &mut self.queues.winners[sample][block].0);
            mask.select(u32x16::splat(simd, triangle as u32), u32x16::load_array_ref(simd, winners))
                .store_array(winners);
        }
    }

    /// Takes the pixels of a block in which a triangle covers each sample. They may be none.
    #[inline(always)]
    pub fn add_block(&mut self, triangle: usize, block: usize, masks: &[u16]) {
        let covered = masks.iter().fold(0, |any, mask| any | mask);
        if !self.is_deferring {
            if self.queues.taken.iter().zip(masks).any(|(taken, mask)| taken[block] & mask != 0) {
                self.finish();
            }
            let whole = if MULTI && self.orders_pixels { covered } else { 0 };
            self.queues.taken.iter_mut().zip(masks).for_each(|(taken, mask)| taken[block] |= mask | whole);
        }
        let at = self.pending % MAX_PENDING;
        self.queues.places[at] = (triangle << 16 | block << 2) as u32;
        self.queues.masks.iter_mut().zip(masks).for_each(|(pending, &mask)| pending[at] = mask.into());
        self.pending = at + usize::from(covered != 0);
        if self.pending == MAX_PENDING {
            self.finish();
        }
    }

    /// Takes every pixel of the cell that starts at block `first`. There is one sample, and no depth test to defer by.
    #[inline(always)]
    pub fn add_cell<S: Simd>(&mut self, simd: S, triangle: usize, first: usize) {
        let rows = || (0..4).map(|row| (first / 4 + row * BLOCKS_ACROSS / 4) % (BLOCKS / 4));
        let taken = self.queues.taken[0].as_chunks::<4>().0;
        if self.pending + LANES >= MAX_PENDING || rows().any(|row| taken[row] != [0; 4]) {
            self.finish();
        }
        let Queues { places, masks, taken, .. } = &mut *self.queues;
        rows().for_each(|row| taken[0].as_chunks_mut().0[row] = [u16::MAX; 4]);
        let ([across, down], at) = (pattern(simd), self.pending..self.pending + LANES);
        let blocks: u32x16<S> = (down * BLOCKS_ACROSS as i32 + across + first as i32).bitcast();
        (blocks << 2 | (triangle << 16) as u32).store_slice(&mut places[at.clone()]);
        masks[0][at].fill(u16::MAX.into());
        self.pending += LANES;
    }

    /// Shades everything that is pending.
    #[inline(never)]
    pub fn finish(&mut self) {
        let (pending, samples) = (std::mem::take(&mut self.pending), self.samples());
        if self.is_deferring {
            dispatch!(self.part.device.level, simd => self.keep_winners(simd, pending));
        } else if pending > 0 {
            self.queues.taken[..samples].fill([0; BLOCKS]);
        }
        for index in 0..self.draws.len() {
            let (run, end) = (self.draws[index], self.draws.get(index + 1).map_or(pending, |next| next.start));
            for first in (run.start..end).step_by(PACKED_BLOCKS) {
                let counts =
                    dispatch!(self.part.device.level, simd => self.pack(simd, first..end.min(first + PACKED_BLOCKS)));
                self.shade(run, counts);
            }
        }
        self.draws = self.draws.last().map(|&current| Run { start: 0, ..current }).into_iter().collect();
    }

    #[inline(always)]
    fn keep_winners<S: Simd>(&mut self, simd: S, pending: usize) {
        let samples = self.samples();
        let Queues { places, masks, winners, .. } = &mut *self.queues;
        for (masks, winners) in masks.iter_mut().zip(&*winners).take(samples) {
            for (mask, place) in masks.iter_mut().zip(&places[..pending]) {
                let winners = u32x16::load_array_ref(simd, &winners[(place >> 2) as usize % BLOCKS].0);
                *mask &= winners.simd_eq(place >> 16).to_bitmask() as u32;
            }
        }
    }

    /// Sorts the covered quads of some pending blocks into the two lists, and gives their lengths.
    #[inline(always)]
    fn pack<S: Simd>(&mut self, simd: S, blocks: Range<usize>) -> [usize; 2] {
        let samples = self.samples();
        let Queues { places, masks, lists, .. } = &mut *self.queues;
        let (zero, mut counts) = (u32x16::splat(simd, 0), [0; 2]);
        for first in blocks.clone().step_by(LANES) {
            let pending = (1 << (blocks.end - first).min(LANES)) - 1;
            let mut coverage = [zero; 4];
            for (sample, masks) in (0..samples as u32).zip(&*masks) {
                let masks = u32x16::from_slice(simd, &masks[first..first + LANES]);
                for (quad, coverage) in (0..).zip(&mut coverage) {
                    *coverage |= ((masks >> (4 * quad)) & 15) << (4 * sample);
                }
            }
            let [a, b, c, d] = coverage;
            let whole = a.min(b).min(c).min(d).simd_ne(0).to_bitmask() & pending;
            let place = u32x16::from_slice(simd, &places[first..first + LANES]);
            let next = u32x16::from_slice(simd, &places[first + 1..first + 1 + LANES]);
            // A triangle's only whole block is not worth the kernel that prepares for each triangle.
            let paired = whole & whole >> 1 & (place >> 16).simd_eq(next >> 16).to_bitmask();
            let in_runs = paired | paired << 1;
            let places = interleave([place, place + 1, place + 2, place + 3]);
            for ((list, count), chosen) in lists.iter_mut().zip(&mut counts).zip([in_runs, pending & !in_runs]) {
                if chosen == 0 {
                    continue;
                }
                let chosen = mask32x16::from_bitmask(simd, chosen);
                let coverage = interleave([
                    chosen.select(a, zero),
                    chosen.select(b, zero),
                    chosen.select(c, zero),
                    chosen.select(d, zero),
                ]);
                for (places, coverage) in places.into_iter().zip(coverage) {
                    let is_covered = coverage.simd_ne(0);
                    places.compress(is_covered).store_slice(&mut list.places[*count..*count + LANES]);
                    coverage.compress(is_covered).store_slice(&mut list.coverage[*count..*count + LANES]);
                    *count += is_covered.to_bitmask().count_ones() as usize;
                }
            }
        }
        counts
    }

    fn shade(&mut self, Run { draw, bindings, viewport, .. }: Run, counts: [usize; 2]) {
        let program = draw.fragment.as_ref().expect("only a draw with a kernel has pending blocks");
        let for_blocks =
            program.for_blocks(self.part.device, draw.graphics.fragment_shader.as_deref(), counts[0] as u32 / 4);
        let mut samples_passed = 0;
        for ((list, count), kernel) in self.queues.lists.iter_mut().zip(counts).zip([for_blocks, &program.for_quads]) {
            let Some(&last) = list.places[..count].last() else { continue };
            list.places[count..count + 4].fill(last);
            list.coverage[count..count + 4].fill(0);
            let call = FragmentCall {
                bindings,
                uniforms: &viewport.uniforms,
                planes: self.buffer.planes.as_mut_ptr(),
                triangles: &self.queues.triangles,
                quads: (&raw const *list).cast(),
                count: count.next_multiple_of(4) as u32,
                layer: self.site.layer,
                view_index: self.part.target.view_in(self.site.layer),
                origin: self.site.origin.map(|pixel| pixel as f32),
                samples_passed: &raw mut samples_passed,
            };
            // SAFETY: the kernel was built for this target's planes, the quads name kept triangles and places in the
            // tile, and the draw and its chunks keep the rest alive.
            unsafe { call.run(self.part.device, kernel, draw.counters.counts_fragments() || program.writes_memory()) };
        }
        draw.counters.add(Statistic::SamplesPassed, samples_passed);
        if draw.graphics.fragment_shader.is_some() {
            // Helpers count, and so does each sample that may have its own invocation.
            draw.count(Statistic::FragmentInvocations, 4 * (counts[0] + counts[1]) * program.invocations_per_pixel());
        }
    }
}
