//! Stipple patterns and the coverage of smooth lines.

use std::mem::offset_of;

use scoria_translate::{Type, Val};

use super::Uniforms;
use super::interpolate::Offset;
use super::pixels::Pixels;
use crate::render::lines::{LineCoord, LineStyle, PATTERN_BITS};
use crate::shader::Varying;

/// The line under a vector of pixels.
#[derive(Clone, Copy)]
pub struct Line<'a, 'b> {
    pub pixels: &'a Pixels<'b>,
    pub style: LineStyle,
    /// The index of the first [`LineCoord`] among the varyings.
    pub first_coord: usize,
}

impl<'b> Line<'_, 'b> {
    fn coord(self, coord: LineCoord, at: Offset<'b>) -> Val<'b> {
        self.pixels.varying(self.first_coord + coord as usize, Varying::Linear, at)
    }

    /// Whether the pattern lets through the sample at this offset.
    pub fn is_drawn(self, sample: Offset<'b>) -> Val<'b> {
        let pixels = self.pixels;
        if !self.style.is_stippled {
            return pixels.b.bool(true);
        }
        let at = if self.style.covers_whole_pixels() { pixels.center() } else { sample };
        let factor = pixels.uniform(Type::F32, offset_of!(Uniforms, stipple_factor), 0);
        let bit = (self.coord(LineCoord::InPattern, at).max(0.0) / factor).to_i32().urem(PATTERN_BITS);
        ((pixels.uniform(Type::I32, offset_of!(Uniforms, stipple_pattern), 0) >> bit) & 1).differs(0)
    }

    /// About how much of each pixel a smooth line covers.
    pub fn coverage(self) -> Val<'b> {
        let coord = |coord| self.coord(coord, self.pixels.center());
        let half_width = self.pixels.uniform(Type::F32, offset_of!(Uniforms, half_line_width), 0);
        // The part of the pixel that lies inside an edge, whose centre is so far inside it.
        let inside = |distance: Val<'b>| (distance + 0.5).clamp(0.0, 1.0);
        let along = inside(coord(LineCoord::FromStart)) + inside(coord(LineCoord::ToEnd)) - 1.0;
        inside(half_width - coord(LineCoord::FromMiddle).abs()) * along.max(0.0)
    }
}
