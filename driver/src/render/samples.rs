//! Where a pixel's samples lie.

/// The unit of a sample position.
pub const SIXTEENTHS: f32 = 16.0;

/// The standard positions, in sixteenths of a pixel from its upper left corner.
pub const fn positions(samples: usize) -> &'static [[u8; 2]] {
    match samples {
        4 => &[[6, 2], [14, 6], [2, 10], [10, 14]],
        _ => &[[8, 8]],
    }
}

/// How near any sample comes to the pixel's edge, in pixels.
pub fn margin(samples: usize) -> f32 {
    f32::from(positions(samples).as_flattened().iter().copied().min().unwrap_or(0)) / SIXTEENTHS
}
