//! Where a pixel's samples lie.

use crate::MAX_SAMPLES;

/// The unit of a sample position.
pub const SIXTEENTHS: f32 = 16.0;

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

/// The positions for a primitive that covers a pixel wholly or not at all.
#[inline(always)]
pub fn centered(samples: usize) -> &'static [[u8; 2]] {
    &[[8, 8]; MAX_SAMPLES][..samples]
}

/// How near any sample comes to the pixel's edge, in pixels.
pub fn margin(samples: usize) -> f32 {
    f32::from(positions(samples).as_flattened().iter().copied().min().unwrap_or(0)) / SIXTEENTHS
}
