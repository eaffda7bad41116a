//! Dynamic state.

use ash::vk;
use scoria_driver::{DepthBias, GraphicsState};

use super::CommandBuffer;
use crate::ffi::In;

/// Defines the commands that store their one argument.
macro_rules! setters {
    ($($name:ident($($field:ident).+: $type:ty);)*) => {$(
        pub fn $name(buffer: &mut CommandBuffer, value: $type) {
            buffer.recorder.dynamic_state().$($field).+ = value.into();
        }
    )*};
}

setters! {
    set_topology(topology: vk::PrimitiveTopology);
    set_primitive_restart(primitive_restart: bool);
    set_patch_size(patch_size: u32);
    set_all_viewports(viewports: &[vk::Viewport]);
    set_all_scissors(scissors: &[vk::Rect2D]);
    set_discard(raster.discard: bool);
    set_cull_mode(raster.cull_mode: vk::CullModeFlags);
    set_front_face(raster.front_face: vk::FrontFace);
    set_line_width(raster.line_width: f32);
    set_depth_bias_enable(raster.depth_bias_enable: bool);
    set_depth_test(depth.test: bool);
    set_depth_write(depth.write: bool);
    set_depth_compare(depth.compare: vk::CompareOp);
    set_depth_bounds_test(depth.bounds_test: bool);
    set_stencil_test(stencil.test: bool);
    set_logic_op(blend.logic_op: vk::LogicOp);
}

pub fn set_viewport(buffer: &mut CommandBuffer, first: u32, viewports: &[vk::Viewport]) {
    GraphicsState::set_range(&mut buffer.recorder.dynamic_state().viewports, first as usize, viewports);
}

pub fn set_scissor(buffer: &mut CommandBuffer, first: u32, scissors: &[vk::Rect2D]) {
    GraphicsState::set_range(&mut buffer.recorder.dynamic_state().scissors, first as usize, scissors);
}

pub fn set_depth_bias(buffer: &mut CommandBuffer, constant: f32, clamp: f32, slope: f32) {
    buffer.recorder.dynamic_state().raster.depth_bias = DepthBias { constant, slope, clamp, ..Default::default() };
}

pub fn set_blend_constants(buffer: &mut CommandBuffer, constants: &In<[f32; 4]>) {
    buffer.recorder.dynamic_state().blend.constants = **constants;
}

pub fn set_depth_bounds(buffer: &mut CommandBuffer, min: f32, max: f32) {
    buffer.recorder.dynamic_state().depth.bounds = [min, max];
}

fn stencil_faces(
    buffer: &mut CommandBuffer,
    faces: vk::StencilFaceFlags,
) -> impl Iterator<Item = &mut vk::StencilOpState> {
    let stencil = &mut buffer.recorder.dynamic_state().stencil;
    let both = [(vk::StencilFaceFlags::FRONT, &mut stencil.front), (vk::StencilFaceFlags::BACK, &mut stencil.back)];
    both.into_iter().filter_map(move |(face, state)| faces.contains(face).then_some(state))
}

pub fn set_stencil_compare_mask(buffer: &mut CommandBuffer, faces: vk::StencilFaceFlags, mask: u32) {
    stencil_faces(buffer, faces).for_each(|face| face.compare_mask = mask);
}

pub fn set_stencil_write_mask(buffer: &mut CommandBuffer, faces: vk::StencilFaceFlags, mask: u32) {
    stencil_faces(buffer, faces).for_each(|face| face.write_mask = mask);
}

pub fn set_stencil_reference(buffer: &mut CommandBuffer, faces: vk::StencilFaceFlags, reference: u32) {
    stencil_faces(buffer, faces).for_each(|face| face.reference = reference);
}

pub fn set_stencil_ops(
    buffer: &mut CommandBuffer,
    faces: vk::StencilFaceFlags,
    fail_op: vk::StencilOp,
    pass_op: vk::StencilOp,
    depth_fail_op: vk::StencilOp,
    compare_op: vk::CompareOp,
) {
    stencil_faces(buffer, faces)
        .for_each(|face| *face = vk::StencilOpState { fail_op, pass_op, depth_fail_op, compare_op, ..*face });
}

/// No pipeline can turn stippling on.
pub fn set_line_stipple(_: &mut CommandBuffer, _factor: u32, _pattern: u16) {}
