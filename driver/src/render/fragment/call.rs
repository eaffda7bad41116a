//! How a fragment kernel is called.

use ash::vk;
use scoria_translate::Kernel;

use super::depth_stencil;
use crate::render::samples;
use crate::render::target::Target;
use crate::render::tile::{Plane, Triangles};
use crate::{Device, GraphicsState};

/// The state that a kernel reads instead of being specialised on.
#[repr(C)]
pub struct Uniforms {
    pub blend_constants: [f32; 4],
    pub depth_range: [f32; 2],
    pub viewport_index: u32,
    pub depth_bounds: [f32; 2],
    /// The reference, compare mask and write mask, each for the front face and then the back.
    pub stencil: [[u32; 2]; 3],
    /// See [`samples::packed`].
    pub sample_locations: [u32; 2],
    pub stipple_pattern: u32,
    pub stipple_factor: f32,
    pub half_line_width: f32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct FragmentCall {
    pub bindings: u64,
    pub uniforms: *const Uniforms,
    pub planes: *mut Plane,
    pub triangles: *const Triangles,
    /// No two of them cover one sample.
    /// Points into the places of a [`crate::render::tile::QuadList`].
    pub quads: *const u32,
    /// A multiple of four, and not zero.
    pub count: u32,
    pub layer: u32,
    pub view_index: u32,
    pub origin: [f32; 2],
    pub samples_passed: *mut u64,
}

impl Uniforms {
    pub fn new(state: &GraphicsState, target: &Target, viewport: vk::Viewport, viewport_index: u32) -> Self {
        let faces = [state.stencil.front, state.stencil.back];
        Self {
            blend_constants: state.blend.constants,
            depth_range: depth_stencil::depth_range(state, target, viewport),
            viewport_index,
            depth_bounds: state.depth.bounds,
            stencil: [
                faces.map(|face| face.reference),
                faces.map(|face| face.compare_mask),
                faces.map(|face| face.write_mask),
            ],
            sample_locations: samples::packed(&state.multisample.sample_locations.0),
            stipple_pattern: state.raster.line_stipple.pattern.into(),
            stipple_factor: state.raster.stipple_factor(),
            half_line_width: state.raster.half_line_width(),
        }
    }
}

// SAFETY: threads that share a call run different quads, which cover different samples.
unsafe impl Sync for FragmentCall {}

impl FragmentCall {
    /// The interpreter is slow enough for idle threads to share one tile's quads, unless they must be `in_order`.
    ///
    /// # Safety
    /// The kernel must have been built for what the call points to.
    pub unsafe fn run(&self, device: &Device, kernel: &Kernel, in_order: bool) {
        const PIECE: u32 = 64;
        let piece = if in_order || kernel.is_native() { self.count } else { PIECE };
        device.pool.for_each(self.count.div_ceil(piece) as usize, |index| {
            let first = index as u32 * piece;
            let call =
                Self { quads: self.quads.wrapping_add(first as usize), count: piece.min(self.count - first), ..*self };
            // SAFETY: the caller vouches for the call, of which this is a part.
            unsafe { kernel.run(&call) };
        });
    }
}
