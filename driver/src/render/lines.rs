//! How a draw's lines look.

use ash::vk::{LineRasterizationModeKHR as Mode, PolygonMode};

use crate::{LINE_WIDTH_RANGE, RasterState};

/// The bits in a stipple pattern.
pub const PATTERN_BITS: u32 = 16;

/// Nothing is set if the draw has no lines.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct LineStyle {
    pub is_bresenham: bool,
    pub is_smooth: bool,
    pub is_stippled: bool,
}

/// The varyings that follow the fragment shader's own if [`LineStyle::has_coords`]. All are in pixels.
#[derive(Clone, Copy)]
pub enum LineCoord {
    /// From the start of the stipple pattern.
    InPattern,
    FromMiddle,
    FromStart,
    ToEnd,
}

impl LineCoord {
    pub const COUNT: u8 = Self::ToEnd as u8 + 1;
}

impl LineStyle {
    /// For primitives with so many `corners`.
    pub fn new(raster: &RasterState, corners: u32) -> Self {
        let has_lines = corners == 2 || (corners == 3 && raster.polygon_mode == PolygonMode::LINE);
        Self {
            is_bresenham: has_lines && raster.line_mode == Mode::BRESENHAM,
            is_smooth: has_lines && raster.line_mode == Mode::RECTANGULAR_SMOOTH,
            is_stippled: has_lines && raster.line_stipple_enable,
        }
    }

    /// Whether a pixel's centre decides for all of its samples.
    pub fn covers_whole_pixels(self) -> bool {
        self.is_bresenham || self.is_smooth
    }

    pub fn has_coords(self) -> bool {
        self.is_smooth || self.is_stippled
    }
}

impl RasterState {
    /// Whether primitives with so many `corners` are drawn as points or lines, which become a parallelogram each.
    pub(super) fn expands(&self, corners: u32) -> bool {
        corners < 3 || self.polygon_mode != PolygonMode::FILL
    }

    pub(super) fn half_line_width(&self) -> f32 {
        self.line_width.clamp(LINE_WIDTH_RANGE[0], LINE_WIDTH_RANGE[1]) / 2.0
    }

    pub(super) fn stipple_factor(&self) -> f32 {
        self.line_stipple.factor.max(1) as f32
    }
}
