//! The state of the geometry phase, in the form in which it is used.

use ash::vk;

use crate::render::samples;
use crate::render::target::{Rect, Target};
use crate::{GraphicsState, LINE_WIDTH_RANGE, MAX_FRAMEBUFFER_SIZE, POINT_SIZE_RANGE, SUBPIXEL_BITS};

/// Sub-pixel steps in a pixel.
pub const SUBPIXELS: f32 = (1 << SUBPIXEL_BITS) as f32;
/// Triangles are not clipped within these pixel coordinates. Any wider, and a tile's edge functions would overflow.
pub const GUARD_BAND: [f32; 2] = [-8000.0, MAX_FRAMEBUFFER_SIZE as f32 + 8000.0];
pub const VOLUME_PLANES: usize = 6;

#[derive(Clone, Copy)]
pub struct GeometryState {
    /// Vertices in a primitive.
    pub corners: u32,
    /// With `offset`, maps normalised device coordinates to sub-pixels and depth.
    pub scale: [f32; 3],
    pub offset: [f32; 3],
    /// A clip-space position is inside where its dot product with each of these is not negative.
    pub planes: [[f32; 4]; VOLUME_PLANES],
    /// The pixels that may be drawn.
    pub scissor: Rect,
    pub sample_margin: f32,
    pub polygon_mode: vk::PolygonMode,
    pub culls_front: bool,
    pub culls_back: bool,
    /// Whether a triangle is front-facing when its area is positive, with y pointing down.
    pub is_positive_front: bool,
    pub line_width: f32,
    /// The primitives are drawn as Bresenham lines.
    pub is_bresenham: bool,
}

impl GeometryState {
    pub fn new(
        state: &GraphicsState,
        target: &Target,
        corners: u32,
        viewport: vk::Viewport,
        scissor: vk::Rect2D,
    ) -> Self {
        let raster = state.raster;

        let half = [viewport.width / 2.0, viewport.height / 2.0];
        let center = [viewport.x + half[0], viewport.y + half[1]];
        let edge = |axis: usize, side: f32| center[axis] + side * half[axis].abs();

        // The scissor cuts everything to the viewport, so filled triangles are clipped only to the guard band.
        let is_filled = corners == 3 && raster.polygon_mode == vk::PolygonMode::FILL;
        let pixels = |side: f32| [0, 1].map(|axis| (edge(axis, side) - 0.5).ceil() as i32);
        let scissor = target.area.intersect(scissor.into()).intersect(Rect { start: pixels(-1.0), end: pixels(1.0) });
        let side_plane = |axis: usize, side: f32| {
            let to_guard_band = side * (GUARD_BAND[usize::from(side > 0.0)] - center[axis]) - POINT_SIZE_RANGE[1];
            let reach = to_guard_band / half[axis].abs();
            let mut plane = [0.0, 0.0, 0.0, if is_filled { reach } else { reach.min(1.0) }];
            plane[axis] = -side * half[axis].signum();
            plane
        };
        let [near, far] =
            if raster.depth_clamp { [[0.0; 4]; 2] } else { [[0.0, 0.0, 1.0, 0.0], [0.0, 0.0, -1.0, 1.0]] };
        Self {
            corners,
            scale: [half[0] * SUBPIXELS, half[1] * SUBPIXELS, viewport.max_depth - viewport.min_depth],
            offset: [center[0] * SUBPIXELS, center[1] * SUBPIXELS, viewport.min_depth],
            planes: [near, far, side_plane(0, -1.0), side_plane(0, 1.0), side_plane(1, -1.0), side_plane(1, 1.0)],
            scissor: if raster.discard { Rect::default() } else { scissor },
            sample_margin: samples::margin(target.samples(state)),
            polygon_mode: raster.polygon_mode,
            culls_front: raster.cull_mode.contains(vk::CullModeFlags::FRONT),
            culls_back: raster.cull_mode.contains(vk::CullModeFlags::BACK),
            is_positive_front: raster.front_face == vk::FrontFace::CLOCKWISE,
            line_width: raster.line_width.clamp(LINE_WIDTH_RANGE[0], LINE_WIDTH_RANGE[1]),
            is_bresenham: raster.line_mode == vk::LineRasterizationModeKHR::BRESENHAM
                && (corners == 2 || (corners == 3 && raster.polygon_mode == vk::PolygonMode::LINE)),
        }
    }

    /// Whether primitives are drawn as points or lines, which become two triangles each.
    pub fn is_expanded(&self) -> bool {
        self.corners < 3 || self.polygon_mode != vk::PolygonMode::FILL
    }

    pub fn culls(&self, is_front: bool) -> bool {
        if is_front { self.culls_front } else { self.culls_back }
    }
}
