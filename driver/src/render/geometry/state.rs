//! The state of the geometry phase, in the form in which it is used.

use ash::vk;

use crate::render::lines::{LineStyle, PATTERN_BITS};
use crate::render::rect::Rect;
use crate::render::target::Target;
use crate::{GraphicsState, MAX_FRAMEBUFFER_SIZE, POINT_SIZE_RANGE, SUBPIXEL_BITS};

/// Sub-pixel steps in a pixel.
pub const SUBPIXELS: f32 = (1 << SUBPIXEL_BITS) as f32;
/// Triangles are not clipped within these pixel coordinates. Any wider, and a tile's edge functions would overflow.
pub const GUARD_BAND: [f32; 2] = [-8000.0, MAX_FRAMEBUFFER_SIZE as f32 + 8000.0];
pub const VOLUME_PLANES: usize = 6;

#[derive(Clone, Copy)]
pub struct GeometryState {
    /// Vertices in a primitive.
    pub corners: u32,
    /// Each is drawn as parallelograms.
    pub is_expanded: bool,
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
    pub provokes_last: bool,
    pub lines: LineStyle,
    pub half_line_width: f32,
    /// The pixels after which the stipple pattern repeats.
    pub stipple_period: f32,
}

impl GeometryState {
    pub fn new(
        state: &GraphicsState,
        target: &Target,
        corners: u32,
        sample_margin: f32,
        viewport: vk::Viewport,
        scissor: vk::Rect2D,
    ) -> Self {
        let raster = state.raster;

        let half = [viewport.width / 2.0, viewport.height / 2.0];
        let center = [viewport.x + half[0], viewport.y + half[1]];
        let edge = |axis: usize, side: f32| center[axis] + side * half[axis].abs();

        // The scissor cuts everything to the viewport, so filled triangles are clipped only to the guard band.
        let is_filled = !raster.expands(corners);
        let pixels = |side: f32| [0, 1].map(|axis| (edge(axis, side) - 0.5).ceil() as i32);
        let scissor = target.area.intersect(scissor.into()).intersect(Rect { start: pixels(-1.0), end: pixels(1.0) });
        let side_plane = |axis: usize, side: f32| {
            let to_guard_band = side * (GUARD_BAND[usize::from(side > 0.0)] - center[axis]) - POINT_SIZE_RANGE[1];
            let reach = to_guard_band / half[axis].abs();
            let mut plane = [0.0, 0.0, 0.0, if is_filled { reach } else { reach.min(1.0) }];
            plane[axis] = -side * half[axis].signum();
            plane
        };
        // How far the view volume reaches below a depth of zero.
        let below = f32::from(raster.depth_from_negative_one);
        let clips_depth = raster.depth_clip.unwrap_or(!raster.depth_clamp);
        let [near, far] = if clips_depth { [[0.0, 0.0, 1.0, below], [0.0, 0.0, -1.0, 1.0]] } else { [[0.0; 4]; 2] };
        let depth_scale = (viewport.max_depth - viewport.min_depth) / (1.0 + below);
        let is_drawn = !raster.discard && (raster.stream == 0 || state.geometry_shader.is_some());
        Self {
            corners,
            is_expanded: !is_filled,
            scale: [half[0] * SUBPIXELS, half[1] * SUBPIXELS, depth_scale],
            offset: [center[0] * SUBPIXELS, center[1] * SUBPIXELS, viewport.min_depth + below * depth_scale],
            planes: [near, far, side_plane(0, -1.0), side_plane(0, 1.0), side_plane(1, -1.0), side_plane(1, 1.0)],
            scissor: if is_drawn { scissor } else { Rect::default() },
            sample_margin,
            polygon_mode: raster.polygon_mode,
            culls_front: raster.cull_mode.contains(vk::CullModeFlags::FRONT),
            culls_back: raster.cull_mode.contains(vk::CullModeFlags::BACK),
            is_positive_front: raster.front_face == vk::FrontFace::CLOCKWISE,
            provokes_last: raster.provoking_vertex == vk::ProvokingVertexModeEXT::LAST_VERTEX,
            lines: LineStyle::new(&raster, corners),
            half_line_width: raster.half_line_width(),
            stipple_period: raster.stipple_factor() * PATTERN_BITS as f32,
        }
    }

    pub fn culls(&self, is_front: bool) -> bool {
        if is_front { self.culls_front } else { self.culls_back }
    }
}
