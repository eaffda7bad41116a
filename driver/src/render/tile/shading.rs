//! Collects covered blocks, packs their quads into vectors, and calls the fragment kernels.
//!
//! Opaque draws are deferred: each sample remembers the last triangle that passed its depth test, and only that one
//! is shaded. Other draws are shaded in order, by emptying the queue before any sample is queued twice.

use std::sync::atomic::Ordering;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask32x16, u32x16};

use super::Site;
use super::buffer::{BLOCKS, Block, Buffer};
use super::setup::Triangle;
use crate::render::Part;
use crate::render::kernels::fragment::FragmentCall;

const MAX_SAMPLES: usize = 4;
/// Everything pending is shaded when a tile has this many visible triangles, or this many deferred blocks.
const MAX_TRIANGLES: usize = 4096;
const MAX_DEFERRED: usize = 16384;
/// Quads that a queue holds. Shading soon after rasterising finds the triangles still in cache.
const QUEUE_SIZE: usize = 1024;

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct Quad {
    /// Four times the block's index, plus the quad's in the block.
    pub place: u16,
    pub triangle: u16,
    /// Four bits for each sample.
    pub coverage: u32,
}

#[derive(Clone, Copy, Zeroable)]
struct Deferred {
    triangle: u16,
    block: u16,
    masks: [u16; MAX_SAMPLES],
}

#[derive(Zeroable)]
struct Queue {
    /// With room for a block's quads and for what a kernel reads ahead.
    quads: [Quad; QUEUE_SIZE + 16],
    len: usize,
}

#[derive(Zeroable)]
struct Arrays {
    /// Blocks that fill a vector, and the quads of those that do not.
    queues: [Queue; 2],
    /// For each sample, the pixels of each block that are in a queue.
    queued: [[u16; BLOCKS]; MAX_SAMPLES],
    /// With room for all of one more triangle.
    deferred: [Deferred; MAX_DEFERRED + BLOCKS + 1],
    /// For each sample, the deferred triangle that last passed.
    winners: [[Block; BLOCKS]; MAX_SAMPLES],
}

pub struct Queues {
    triangles: Vec<Triangle>,
    arrays: Box<Arrays>,
}

impl Default for Queues {
    fn default() -> Self {
        Self { triangles: Vec::new(), arrays: bytemuck::zeroed_box() }
    }
}

pub struct Shading<'a, const SAMPLES: usize> {
    part: Part<'a>,
    site: Site,
    pub buffer: &'a mut Buffer,
    triangles: &'a mut Vec<Triangle>,
    arrays: &'a mut Arrays,
    deferred_count: usize,
    /// The draw that the queued quads belong to.
    draw: usize,
    is_deferring: bool,
}

impl<'a, const SAMPLES: usize> Shading<'a, SAMPLES> {
    pub fn new(
        part: Part<'a>,
        site: Site,
        buffer: &'a mut Buffer,
        Queues { triangles, arrays }: &'a mut Queues,
    ) -> Self {
        Self { part, site, buffer, triangles, arrays, deferred_count: 0, draw: 0, is_deferring: false }
    }

    pub fn start_draw(&mut self, index: usize) {
        let draw = &self.part.draws[index];
        // A draw that only writes depth leaves the colours of earlier ones as they are.
        let defers = draw.tile.is_opaque || draw.fragment.is_none();
        if !(defers && self.is_deferring) {
            self.finish();
        }
        (self.draw, self.is_deferring) = (index, defers);
    }

    #[inline(always)]
    pub fn start_triangle(&mut self, triangle: Triangle) {
        if self.triangles.len() == MAX_TRIANGLES || self.deferred_count >= MAX_DEFERRED {
            self.finish();
        }
        self.triangles.push(triangle);
    }

    /// Forgets the last triangle, which covered nothing.
    #[inline(always)]
    pub fn drop_triangle(&mut self) {
        self.triangles.pop();
    }

    /// Takes the samples of a block that the last triangle covers, which may be none.
    #[inline(always)]
    pub fn add_block<S: Simd>(&mut self, simd: S, block: usize, masks: [u16; SAMPLES]) {
        let triangle = (self.triangles.len() - 1) as u16;
        if self.is_deferring {
            let deferred = &mut self.arrays.deferred[self.deferred_count];
            (deferred.triangle, deferred.block) = (triangle, block as u16);
            deferred.masks[..SAMPLES].copy_from_slice(&masks);
            self.deferred_count += usize::from(masks != [0; SAMPLES]);
            for (winners, mask) in self.arrays.winners.iter_mut().zip(masks) {
                let winners = &mut winners[block].0;
                let passed = mask32x16::from_bitmask(simd, mask.into());
                passed
                    .select(u32x16::splat(simd, triangle.into()), u32x16::load_array_ref(simd, winners))
                    .store_array(winners);
            }
        } else {
            if self.arrays.queued.iter().zip(masks).any(|(queued, mask)| queued[block] & mask != 0) {
                self.shade_queued();
            }
            self.arrays.queued.iter_mut().zip(masks).for_each(|(queued, mask)| queued[block] |= mask);
            self.enqueue(triangle, block as u16, masks);
        }
    }

    #[inline(always)]
    fn enqueue(&mut self, triangle: u16, block: u16, masks: [u16; SAMPLES]) {
        let mut coverages = [0; 4];
        for (quad, coverage) in coverages.iter_mut().enumerate() {
            for (sample, mask) in masks.into_iter().enumerate() {
                *coverage |= u32::from(mask >> (4 * quad) & 15) << (4 * sample);
            }
        }
        let is_partial = (coverages[0] == 0) | (coverages[1] == 0) | (coverages[2] == 0) | (coverages[3] == 0);
        let queue = &mut self.arrays.queues[usize::from(is_partial)];
        let (room, mut added) = (&mut queue.quads[queue.len..queue.len + 4], 0);
        for (quad, coverage) in (0..).zip(coverages) {
            room[added % 4] = Quad { place: 4 * block + quad, triangle, coverage };
            added += usize::from(coverage != 0);
        }
        queue.len += added;
        if queue.len >= QUEUE_SIZE {
            self.shade_queued();
        }
    }

    /// Shades everything that is pending.
    pub fn finish(&mut self) {
        let (draw, count) = (self.draw, std::mem::take(&mut self.deferred_count));
        dispatch!(self.part.device.level, simd => for index in 0..count {
            let Deferred { triangle, block, masks: passed } = self.arrays.deferred[index];
            let mut masks = [0; SAMPLES];
            for (sample, mask) in masks.iter_mut().enumerate() {
                let winners = u32x16::load_array_ref(simd, &self.arrays.winners[sample][usize::from(block) % BLOCKS].0);
                *mask = passed[sample] & winners.simd_eq(u32::from(triangle)).to_bitmask() as u16;
            }
            let its_draw = self.triangles[usize::from(triangle)].draw;
            if its_draw != self.draw {
                self.shade_queued();
                self.draw = its_draw;
            }
            self.enqueue(triangle, block, masks);
        });
        self.shade_queued();
        self.triangles.clear();
        self.draw = draw;
    }

    fn shade_queued(&mut self) {
        let [blocks, quads] = &mut self.arrays.queues;
        if blocks.len + quads.len == 0 {
            return;
        }
        let draw = &self.part.draws[self.draw];
        let program = draw.fragment.as_ref().expect("only a draw with a kernel queues quads");
        let for_blocks =
            program.for_blocks(self.part.device, draw.state.graphics.fragment_shader.as_deref(), blocks.len as u32 / 4);
        let mut samples_passed = 0;
        for (queue, kernel) in [(blocks, for_blocks), (quads, &program.for_quads)] {
            let Some(last) = std::mem::take(&mut queue.len).checked_sub(1) else { continue };
            let (padding, count) = (Quad { coverage: 0, ..queue.quads[last] }, (last + 1).next_multiple_of(4));
            queue.quads[last + 1..last + 4].fill(padding);
            let call = FragmentCall {
                uniforms: &draw.uniforms,
                planes: self.buffer.planes.as_mut_ptr(),
                triangles: self.triangles.as_ptr(),
                quads: queue.quads.as_ptr(),
                count: count as u32,
                layer: self.site.layer,
                origin: self.site.origin.map(|pixel| pixel as f32),
                samples_passed: &raw mut samples_passed,
            };
            // SAFETY: the kernel was built for this target's planes, the quads name live triangles and places in the
            // tile, and the draw and its chunks keep the rest alive.
            unsafe { kernel.run(&call) };
        }
        if let Some(counter) = &draw.counter {
            counter.fetch_add(samples_passed, Ordering::Relaxed);
        }
        if !self.is_deferring {
            self.arrays.queued[..SAMPLES].fill([0; BLOCKS]);
        }
    }
}
