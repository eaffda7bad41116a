//! Collects covered blocks, packs their quads into vectors, and calls the fragment kernels.
//!
//! Opaque draws are deferred: each sample remembers the last triangle that passed its depth test, and only that one
//! is shaded. Other draws are shaded in order, by shading what is pending before any sample is collected twice.

use std::ops::Range;
use std::sync::atomic::Ordering;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask32x16, u32x16};
use smallvec::SmallVec;

use super::Site;
use super::buffer::{BLOCKS, Block, Buffer};
use super::setup::Triangles;
use crate::render::Part;
use crate::render::kernels::fragment::FragmentCall;
use crate::render::vector::{LANES, interleave};

const MAX_SAMPLES: usize = 4;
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
    /// The quads of blocks that fill a vector, and those of the other blocks.
    lists: [QuadList; 2],
}

pub struct Shading<'a, const SAMPLES: usize> {
    part: Part<'a>,
    site: Site,
    pub buffer: &'a mut Buffer,
    pub queues: &'a mut Queues,
    pending: usize,
    /// The draws that have pending blocks, each with its first. The last is the current one.
    draws: SmallVec<[(usize, usize); 8]>,
    is_deferring: bool,
}

impl<'a, const SAMPLES: usize> Shading<'a, SAMPLES> {
    pub fn new(part: Part<'a>, site: Site, buffer: &'a mut Buffer, queues: &'a mut Queues) -> Self {
        Self { part, site, buffer, queues, pending: 0, draws: SmallVec::new(), is_deferring: false }
    }

    #[inline]
    pub fn start_draw(&mut self, index: usize) {
        if self.draws.last().is_some_and(|&(current, _)| current == index) {
            return;
        }
        let draw = &self.part.draws[index];
        // A draw that only writes depth leaves the colours of earlier ones as they are.
        let defers = draw.tile.is_opaque || draw.fragment.is_none();
        if !(defers && self.is_deferring) {
            self.finish();
        }
        self.is_deferring = defers;
        self.draws.push((index, self.pending));
    }

    /// Takes the samples of a block that a triangle covers, which may be none.
    #[inline(always)]
    pub fn add_block<S: Simd>(&mut self, simd: S, triangle: usize, block: usize, masks: [mask32x16<S>; SAMPLES]) {
        let mut bits = [0; SAMPLES];
        bits.iter_mut().zip(masks).for_each(|(bits, mask)| *bits = mask.to_bitmask() as u16);
        if self.is_deferring {
            for (winners, mask) in self.queues.winners.iter_mut().zip(masks) {
                let winners = &mut winners[block].0;
                mask.select(u32x16::splat(simd, triangle as u32), u32x16::load_array_ref(simd, winners))
                    .store_array(winners);
            }
        } else {
            if self.queues.taken.iter().zip(bits).any(|(taken, bits)| taken[block] & bits != 0) {
                self.finish();
            }
            self.queues.taken.iter_mut().zip(bits).for_each(|(taken, bits)| taken[block] |= bits);
        }
        let at = self.pending % MAX_PENDING;
        self.queues.places[at] = (triangle << 16 | block << 2) as u32;
        self.queues.masks.iter_mut().zip(bits).for_each(|(masks, bits)| masks[at] = bits.into());
        self.pending = at + usize::from(bits.iter().fold(0, |any, bits| any | bits) != 0);
        if self.pending == MAX_PENDING {
            self.finish();
        }
    }

    /// Shades everything that is pending.
    #[inline(never)]
    pub fn finish(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        if self.is_deferring {
            dispatch!(self.part.device.level, simd => self.keep_winners(simd, pending));
        } else if pending > 0 {
            self.queues.taken[..SAMPLES].fill([0; BLOCKS]);
        }
        for index in 0..self.draws.len() {
            let ((draw, start), end) = (self.draws[index], self.draws.get(index + 1).map_or(pending, |next| next.1));
            for first in (start..end).step_by(PACKED_BLOCKS) {
                let counts =
                    dispatch!(self.part.device.level, simd => self.pack(simd, first..end.min(first + PACKED_BLOCKS)));
                self.shade(draw, counts);
            }
        }
        self.draws = self.draws.last().map(|&(current, _)| (current, 0)).into_iter().collect();
    }

    #[inline(always)]
    fn keep_winners<S: Simd>(&mut self, simd: S, pending: usize) {
        let Queues { places, masks, winners, .. } = &mut *self.queues;
        for (masks, winners) in masks.iter_mut().zip(&*winners).take(SAMPLES) {
            for (mask, place) in masks.iter_mut().zip(&places[..pending]) {
                let winners = u32x16::load_array_ref(simd, &winners[(place >> 2) as usize % BLOCKS].0);
                *mask &= winners.simd_eq(place >> 16).to_bitmask() as u32;
            }
        }
    }

    /// Sorts the covered quads of some pending blocks into the two lists, and gives their lengths.
    #[inline(always)]
    fn pack<S: Simd>(&mut self, simd: S, blocks: Range<usize>) -> [usize; 2] {
        let Queues { places, masks, lists, .. } = &mut *self.queues;
        let (zero, mut counts) = (u32x16::splat(simd, 0), [0; 2]);
        for first in blocks.clone().step_by(LANES) {
            let is_pending = mask32x16::from_bitmask(simd, (1 << (blocks.end - first).min(LANES)) - 1);
            let mut coverage = [zero; 4];
            for (sample, masks) in (0..SAMPLES as u32).zip(&*masks) {
                let masks = u32x16::from_slice(simd, &masks[first..first + LANES]);
                for (quad, coverage) in (0..).zip(&mut coverage) {
                    *coverage |= ((masks >> (4 * quad)) & 15) << (4 * sample);
                }
            }
            let [a, b, c, d] = coverage;
            let is_whole = a.min(b).min(c).min(d).simd_ne(0);
            let place = u32x16::from_slice(simd, &places[first..first + LANES]);
            let places = interleave([place, place + 1, place + 2, place + 3]);
            for ((list, count), chosen) in
                lists.iter_mut().zip(&mut counts).zip([is_pending & is_whole, is_pending & !is_whole])
            {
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

    fn shade(&mut self, draw: usize, counts: [usize; 2]) {
        let draw = &self.part.draws[draw];
        let program = draw.fragment.as_ref().expect("only a draw with a kernel has pending blocks");
        let for_blocks =
            program.for_blocks(self.part.device, draw.state.graphics.fragment_shader.as_deref(), counts[0] as u32 / 4);
        let mut samples_passed = 0;
        for ((list, count), kernel) in self.queues.lists.iter_mut().zip(counts).zip([for_blocks, &program.for_quads]) {
            let Some(&last) = list.places[..count].last() else { continue };
            list.places[count..count + 4].fill(last);
            list.coverage[count..count + 4].fill(0);
            let call = FragmentCall {
                uniforms: &draw.uniforms,
                planes: self.buffer.planes.as_mut_ptr(),
                triangles: &self.queues.triangles,
                quads: list,
                count: count.next_multiple_of(4) as u32,
                layer: self.site.layer,
                origin: self.site.origin.map(|pixel| pixel as f32),
                samples_passed: &raw mut samples_passed,
            };
            // SAFETY: the kernel was built for this target's planes, the quads name kept triangles and places in the
            // tile, and the draw and its chunks keep the rest alive.
            unsafe { kernel.run(&call) };
        }
        if let Some(counter) = &draw.counter {
            counter.fetch_add(samples_passed, Ordering::Relaxed);
        }
    }
}
