//! The depth test that runs before shading: by cell against bounds, and then by sample.
//!
//! Depths are compared as floats in every format, since small integers keep their order that way.

use ash::vk::{CompareOp, DepthBiasRepresentationEXT};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};

use super::buffer::Block;
use super::coverage::pattern;
use crate::render::fragment::depth_stencil::depth_scale;
use crate::render::samples::SIXTEENTHS;
use crate::{DepthBias, Format};

/// Pixels across a cell: a tile has sixteen cells.
pub const CELL_SIZE: i32 = 16;

#[derive(Clone, Copy)]
pub struct EarlyDepth {
    pub first_plane: usize,
    pub compare: CompareOp,
    pub writes: bool,
    /// The integer that stands for a depth of one, unless the format holds floats.
    pub scale: Option<f32>,
    /// The viewport's, once that is known.
    pub range: [f32; 2],
}

/// Whether a comparison passes for a new depth that is less, equal and greater: its number is its truth table.
#[inline(always)]
fn outcomes(compare: CompareOp) -> [bool; 3] {
    [1, 2, 4].map(|bit| compare.as_raw() & bit != 0)
}

impl EarlyDepth {
    /// What would be stored. It never falls as `x` or `y` moves uphill, so a square's corners bound its inside.
    #[inline(always)]
    fn evaluate<S: Simd>(&self, plane: [f32; 4], x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
        let depth = (y * plane[2] + plane[0] + x * plane[1]).max(self.range[0]).min(self.range[1]);
        match self.scale {
            Some(scale) => (depth * scale).round_ties_even().to_int::<i32x16<S>>().bitcast(),
            None => depth,
        }
    }

    /// Tests one sample of the `covered` ones among some pixels, and gives those that pass.
    #[inline(always)]
    pub fn test<S: Simd>(
        &self,
        plane: [f32; 4],
        [x, y]: [i32x16<S>; 2],
        sample: [u8; 2],
        stored: &mut Block,
        covered: mask32x16<S>,
    ) -> mask32x16<S> {
        let (simd, stored): (S, &mut [f32; 16]) = (x.simd, bytemuck::cast_mut(&mut stored.0));
        let [right, down] = sample.map(|sixteenths| f32::from(sixteenths) / SIXTEENTHS);
        let new = self.evaluate(plane, x.to_float::<f32x16<S>>() + right, y.to_float::<f32x16<S>>() + down);
        let old = f32x16::load_array_ref(simd, stored);
        let passes = covered
            & match self.compare {
                CompareOp::LESS => new.simd_lt(old),
                CompareOp::LESS_OR_EQUAL => !new.simd_gt(old),
                compare => {
                    let [if_less, if_equal, if_greater] = outcomes(compare);
                    let (is_less, is_greater) = (new.simd_lt(old), new.simd_gt(old));
                    (is_less & mask32x16::splat(simd, if_less))
                        | (is_greater & mask32x16::splat(simd, if_greater))
                        | (!(is_less | is_greater) & mask32x16::splat(simd, if_equal))
                }
            };
        if self.writes {
            passes.select(new, old).store_array(stored);
        }
        passes
    }
}

/// Bounds on the stored depths in each cell.
pub struct Hierarchy<S: Simd> {
    lowest: f32x16<S>,
    highest: f32x16<S>,
}

impl<S: Simd> Hierarchy<S> {
    /// Nothing is known unless the tile was `cleared` to those bits.
    #[inline(always)]
    pub fn new(simd: S, cleared: Option<u32>) -> Self {
        let cleared = cleared.map(f32::from_bits);
        Self {
            lowest: f32x16::splat(simd, cleared.unwrap_or(f32::NEG_INFINITY)),
            highest: f32x16::splat(simd, cleared.unwrap_or(f32::INFINITY)),
        }
    }

    /// Gives up the bounds that writes under this comparison may cross.
    #[inline(always)]
    pub fn allow_writes(&mut self, compare: CompareOp) {
        let ([may_fall, _, may_rise], unknown) = (outcomes(compare), Self::new(self.lowest.simd, None));
        if may_fall {
            self.lowest = unknown.lowest;
        }
        if may_rise {
            self.highest = unknown.highest;
        }
    }

    /// The cells in which a triangle may pass. It is about to be drawn over every sample of the `whole` cells.
    #[inline(always)]
    pub fn visible_cells(&mut self, test: &EarlyDepth, plane: [f32; 4], whole: mask32x16<S>) -> mask32x16<S> {
        let (simd, size) = (self.lowest.simd, CELL_SIZE as f32);
        let [x, y] = pattern(simd);
        let (x, y): (f32x16<S>, f32x16<S>) = ((x * CELL_SIZE).to_float(), (y * CELL_SIZE).to_float());
        let [uphill_x, uphill_y] = [plane[1], plane[2]].map(|slope| if slope > 0.0 { size } else { 0.0 });
        let nearest = test.evaluate(plane, x + (size - uphill_x), y + (size - uphill_y));
        let farthest = test.evaluate(plane, x + uphill_x, y + uphill_y);
        let is_written = whole & mask32x16::splat(simd, test.writes);
        !match outcomes(test.compare) {
            [true, _, false] => {
                self.highest = is_written.select(self.highest.min(farthest), self.highest);
                nearest.simd_gt(self.highest)
            }
            [false, _, true] => {
                self.lowest = is_written.select(self.lowest.max(nearest), self.lowest);
                farthest.simd_lt(self.lowest)
            }
            _ => mask32x16::splat(simd, false),
        }
    }
}

/// What a constant bias is counted in, unless that depends on the depth.
pub fn bias_unit(bias: DepthBias, format: &Format) -> Option<f32> {
    match (bias.representation, depth_scale(format)) {
        (DepthBiasRepresentationEXT::FLOAT, _) => Some(1.0),
        (DepthBiasRepresentationEXT::LEAST_REPRESENTABLE_VALUE_FORCE_UNORM, None) => Some(f32::EPSILON / 2.0),
        (_, None) => None,
        (_, Some(scale)) if bias.is_exact => Some((scale + 1.0).recip()),
        // The smallest step that both the format and our arithmetic resolve.
        (_, Some(scale)) => Some(scale.recip().max(f32::EPSILON)),
    }
}

/// What to add to a triangle's depth.
pub fn bias(bias: DepthBias, step: Option<f32>, plane: [f32; 4], greatest_depth: f32) -> f32 {
    let float_step = || f32::from_bits(greatest_depth.to_bits() & f32::INFINITY.to_bits()) * f32::EPSILON;
    let offset = plane[1].abs().max(plane[2].abs()) * bias.slope + step.unwrap_or_else(float_step) * bias.constant;
    match bias.clamp {
        limit if limit > 0.0 => offset.min(limit),
        limit if limit < 0.0 => offset.max(limit),
        _ => offset,
    }
}
