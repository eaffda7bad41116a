//! Where a pixel's samples lie.

use super::lines::LineStyle;
use crate::{GraphicsState, MAX_SAMPLES, SAMPLE_LOCATION_BITS, SampleLocations};

/// The unit of a sample position.
pub const SIXTEENTHS: f32 = (1 << SAMPLE_LOCATION_BITS) as f32;

/// The standard positions, in sixteenths of a pixel from its upper left corner.
#[inline(always)]
pub const fn positions(samples: usize) -> &'static [[u8; 2]] {
    match samples {
        2 => &[[12, 12], [4, 4]],
        8 => &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]],
        4 => &[[6, 2], [14, 6], [2, 10], [10, 14]],
        _ => &[[8, 8]],
    }
}

/// The draw's own positions, if it has them.
pub fn custom(state: &GraphicsState, samples: usize) -> Option<SampleLocations> {
    (samples > 1 && state.multisample.sample_locations_enable).then_some(state.multisample.sample_locations)
}

/// The positions at which a draw's coverage and depth are found.
pub fn for_coverage(state: &GraphicsState, samples: usize, lines: LineStyle) -> SampleLocations {
    let mut locations = SampleLocations([[8, 8]; MAX_SAMPLES]);
    if lines.covers_whole_pixels() {
        return locations;
    }
    positions(samples).iter().zip(&mut locations.0).for_each(|(standard, position)| *position = *standard);
    custom(state, samples).unwrap_or(locations)
}

/// How near any sample comes to the pixel's edge, in pixels.
#[inline(always)]
pub fn margin(positions: &[[u8; 2]]) -> f32 {
    f32::from(positions.as_flattened().iter().map(|&at| at.min(16 - at)).min().unwrap_or(0)) / SIXTEENTHS
}

/// For each axis, the positions with four bits each.
pub fn packed(positions: &[[u8; 2]]) -> [u32; 2] {
    [0, 1].map(|axis| positions.iter().rev().fold(0, |table, position| table << 4 | u32::from(position[axis])))
}
