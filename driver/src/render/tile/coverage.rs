//! Exact coverage of one triangle. One pattern of sixteen serves three levels: the cells of a tile, the blocks of a
//! cell-sized window, and the pixels of a block.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::buffer::{BLOCKS_ACROSS, lane_of};
use super::setup::Setup;
use crate::render::samples;
use crate::render::target::Rect;
use crate::render::vector::LANES;

/// Each lane's x, and each lane's y.
pub const PATTERN: [[i32; LANES]; 2] = {
    let mut pattern = [[0; LANES]; 2];
    let mut index = 0;
    while index < LANES {
        let (x, y) = (index % 4, index / 4);
        (pattern[0][lane_of(x, y)], pattern[1][lane_of(x, y)]) = (x as i32, y as i32);
        index += 1;
    }
    pattern
};

/// For each axis, the lanes whose coordinate is below 0, 1, 2, 3 and 4.
const BELOW: [[u16; 5]; 2] = [[0, 0x0505, 0x0f0f, 0x5f5f, 0xffff], [0, 0x0033, 0x00ff, 0x33ff, 0xffff]];

/// The lanes whose coordinate lies between `start` and `end`.
#[inline(always)]
pub fn lanes_between(axis: usize, start: i32, end: i32) -> u16 {
    BELOW[axis][end.clamp(0, 4) as usize] & !BELOW[axis][start.clamp(0, 4) as usize]
}

/// A scissor rectangle, as the pixels that it lets through in each column and each row of blocks.
#[derive(Default)]
pub struct Scissor {
    pub rect: Rect,
    pub masks: [[u16; BLOCKS_ACROSS]; 2],
}

impl Scissor {
    pub fn set(&mut self, rect: Rect) {
        if rect != self.rect {
            let mask =
                |axis: usize, block: i32| lanes_between(axis, rect.start[axis] - 4 * block, rect.end[axis] - 4 * block);
            *self = Self { rect, masks: [0, 1].map(|axis| std::array::from_fn(|block| mask(axis, block as i32))) };
        }
    }
}

#[derive(Clone, Copy)]
struct Edge<S: Simd, const SAMPLES: usize> {
    corner: i32,
    steps: [i32; 2],
    /// What the function gains from a block's corner to each of its samples.
    samples: [i32x16<S>; SAMPLES],
    /// The same to each of its pixels' corners.
    pixels: i32x16<S>,
}

pub struct Coverage<S: Simd, const SAMPLES: usize> {
    edges: [Edge<S, SAMPLES>; 3],
}

/// The edge functions at the corners of sixteen squares.
pub struct Corners([[i32; LANES]; 3]);

impl<S: Simd, const SAMPLES: usize> Coverage<S, SAMPLES> {
    #[inline(always)]
    pub fn new(simd: S, setup: &Setup, lane: usize) -> Self {
        Self {
            edges: [Edge::new(simd, setup, 0, lane), Edge::new(simd, setup, 1, lane), Edge::new(simd, setup, 2, lane)],
        }
    }

    /// Looks at sixteen squares of `1 << size_log2` pixels, starting at the pixel `first`.
    /// Gives those that may be touched, and those that are wholly inside.
    #[inline(always)]
    pub fn squares(&self, first: [i32; 2], size_log2: u32) -> (Corners, u16, u16) {
        let zero = i32x16::splat(self.edges[0].pixels.simd, 0);
        let (mut corners, mut highest, mut lowest) = ([[0; LANES]; 3], zero, zero);
        for (edge, corners) in self.edges.iter().zip(&mut corners) {
            let [dx, dy] = edge.steps;
            // Squares beyond the tile may wrap, but nobody asks for them.
            let values = (edge.pixels << size_log2) + edge.corner.wrapping_add(dx * first[0] + dy * first[1]);
            *corners = values.to_array();
            highest |= values + ((dx.max(0) + dy.max(0)) << size_log2);
            lowest |= values + ((dx.min(0) + dy.min(0)) << size_log2);
        }
        (Corners(corners), highest.simd_ge(0).to_bitmask() as u16, lowest.simd_ge(0).to_bitmask() as u16)
    }

    /// For each sample, the pixels that are covered in one of the blocks that [`Self::squares`] looked at.
    #[inline(always)]
    pub fn block(&self, corners: &Corners, lane: usize) -> [u16; SAMPLES] {
        let ([a, b, c], mut masks) = (&self.edges, [0; SAMPLES]);
        for (sample, mask) in masks.iter_mut().enumerate() {
            let signs = (a.samples[sample] + corners.0[0][lane])
                | (b.samples[sample] + corners.0[1][lane])
                | (c.samples[sample] + corners.0[2][lane]);
            *mask = signs.simd_ge(0).to_bitmask() as u16;
        }
        masks
    }
}

impl<S: Simd, const SAMPLES: usize> Edge<S, SAMPLES> {
    #[inline(always)]
    fn new(simd: S, setup: &Setup, edge: usize, lane: usize) -> Self {
        let edges = &setup.edges[edge];
        let steps = [edges.steps[0][lane], edges.steps[1][lane]];
        let pixels = i32x16::load_array(simd, PATTERN[0]) * steps[0] + i32x16::load_array(simd, PATTERN[1]) * steps[1];
        let mut samples = [pixels; SAMPLES];
        for (sample, [x, y]) in samples.iter_mut().zip(const { samples::positions(SAMPLES) }) {
            *sample += (edges.fraction[lane] + steps[0] * i32::from(*x) + steps[1] * i32::from(*y)) >> 4;
        }
        Self { corner: edges.corner[lane], steps, samples, pixels }
    }
}
