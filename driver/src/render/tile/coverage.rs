//! Exact coverage of one triangle. One pattern of sixteen serves three levels: the cells of a tile, the blocks of a
//! cell-sized window, and the pixels of a block.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16};

use super::buffer::{BLOCKS_ACROSS, lane_of};
use super::setup::{Edges, Setup};
use crate::render::rect::Rect;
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
fn lanes_between(axis: usize, start: i32, end: i32) -> u16 {
    BELOW[axis][end.clamp(0, 4) as usize] & !BELOW[axis][start.clamp(0, 4) as usize]
}

/// A scissor rectangle, as the pixels that it lets through in each column and each row of blocks.
#[derive(Default)]
pub struct Scissor {
    pub rect: Rect,
    pub masks: [[u16; BLOCKS_ACROSS]; 2],
}

impl Scissor {
    #[inline]
    pub fn set(&mut self, rect: Rect) {
        if rect != self.rect {
            let mask =
                |axis: usize, block: i32| lanes_between(axis, rect.start[axis] - 4 * block, rect.end[axis] - 4 * block);
            *self = Self { rect, masks: [0, 1].map(|axis| std::array::from_fn(|block| mask(axis, block as i32))) };
        }
    }
}

impl Edges {
    /// What the function gains from the tile's corner to these pixels' corners.
    #[inline(always)]
    fn gain<S: Simd>(&self, lane: usize, [x, y]: [i32x16<S>; 2]) -> i32x16<S> {
        x * self.steps[0][lane] + y * self.steps[1][lane]
    }
}

#[inline(always)]
pub fn pattern<S: Simd>(simd: S) -> [i32x16<S>; 2] {
    [i32x16::load_array(simd, PATTERN[0]), i32x16::load_array(simd, PATTERN[1])]
}

impl Setup {
    /// Looks at sixteen squares of `size` pixels with these corners. Gives those that the triangle in `lane` may
    /// touch, and those that it wholly covers. For a square beyond the tile, either may be wrong.
    #[inline(always)]
    pub fn squares<S: Simd>(&self, lane: usize, corners: [i32x16<S>; 2], size: i32) -> (mask32x16<S>, mask32x16<S>) {
        let zero = i32x16::splat(corners[0].simd, 0);
        let (mut highest, mut lowest) = (zero, zero);
        for (index, edge) in self.edges.iter().enumerate() {
            if index == 3 && !self.has_four_edges {
                break;
            }
            let (values, dx, dy) = (edge.gain(lane, corners), edge.steps[0][lane], edge.steps[1][lane]);
            highest |= values + (edge.corner[lane] + (dx.max(0) + dy.max(0)) * size);
            lowest |= values + (edge.corner[lane] + (dx.min(0) + dy.min(0)) * size);
        }
        (highest.simd_ge(0), lowest.simd_ge(0))
    }

    /// Each edge function of each triangle, at one sample of the tile's first pixel.
    #[inline(always)]
    pub fn at_sample<S: Simd>(&self, simd: S, [x, y]: [u8; 2]) -> [[i32; LANES]; 4] {
        let mut values = [[0; LANES]; 4];
        for (edge, values) in self.edges.iter().zip(&mut values) {
            let load = |lanes: &[i32; LANES]| i32x16::load_array_ref(simd, lanes);
            let sixteenths =
                load(&edge.fraction) + load(&edge.steps[0]) * i32::from(x) + load(&edge.steps[1]) * i32::from(y);
            *values = (load(&edge.corner) + (sixteenths >> 4)).to_array();
        }
        values
    }

    /// The `pixels` whose sample the triangle in `lane` covers, given [`Self::at_sample`].
    #[inline(always)]
    pub fn covers<S: Simd>(&self, lane: usize, pixels: [i32x16<S>; 2], at_sample: &[[i32; LANES]; 4]) -> mask32x16<S> {
        let [a, b, c, d] = &self.edges;
        let three = (a.gain(lane, pixels) + at_sample[0][lane])
            | (b.gain(lane, pixels) + at_sample[1][lane])
            | (c.gain(lane, pixels) + at_sample[2][lane]);
        if self.has_four_edges { three | (d.gain(lane, pixels) + at_sample[3][lane]) } else { three }.simd_ge(0)
    }
}
