//! Dynamic state.

use ash::vk;
use scoria_driver::{AttachmentBlend, DepthBias, GraphicsState, LineStipple, MAX_COLOR_ATTACHMENTS};

use super::CommandBuffer;
use crate::ffi::{Array, In};
use crate::pipeline::{
    advanced_blend, blend_equations, depth_bias, disabled_writes, sample_locations, vertex_attributes,
};

/// Defines the commands that store their one argument.
macro_rules! setters {
    ($($name:ident($($field:ident).+: $type:ty);)*) => {$(
        pub fn $name(buffer: &mut CommandBuffer, value: $type) {
            buffer.recorder.set(|state| &mut state.$($field).+, value.into());
        }
    )*};
}

setters! {
    set_topology(topology: vk::PrimitiveTopology);
    set_primitive_restart(primitive_restart: bool);
    set_patch_size(patch_size: u32);
    set_domain_origin(domain_origin: vk::TessellationDomainOrigin);
    set_discard(raster.discard: bool);
    set_rasterization_stream(raster.stream: u32);
    set_depth_clamp(raster.depth_clamp: bool);
    set_depth_clip(raster.depth_clip: bool);
    set_depth_from_negative_one(raster.depth_from_negative_one: bool);
    set_provoking_vertex(raster.provoking_vertex: vk::ProvokingVertexModeEXT);
    set_polygon_mode(raster.polygon_mode: vk::PolygonMode);
    set_cull_mode(raster.cull_mode: vk::CullModeFlags);
    set_front_face(raster.front_face: vk::FrontFace);
    set_line_width(raster.line_width: f32);
    set_line_mode(raster.line_mode: vk::LineRasterizationModeKHR);
    set_line_stipple_enable(raster.line_stipple_enable: bool);
    set_depth_bias_enable(raster.depth_bias_enable: bool);
    set_alpha_to_coverage(multisample.alpha_to_coverage: bool);
    set_alpha_to_one(multisample.alpha_to_one: bool);
    set_sample_locations_enable(multisample.sample_locations_enable: bool);
    set_depth_test(depth.test: bool);
    set_depth_write(depth.write: bool);
    set_depth_compare(depth.compare: vk::CompareOp);
    set_depth_bounds_test(depth.bounds_test: bool);
    set_stencil_test(stencil.test: bool);
    set_logic_op_enable(blend.logic_op_enable: bool);
    set_logic_op(blend.logic_op: vk::LogicOp);
    set_feedback_loop(feedback_loop: vk::ImageAspectFlags);
}

pub fn set_all_viewports(buffer: &mut CommandBuffer, viewports: &[vk::Viewport]) {
    *buffer.recorder.viewports() = viewports.into();
}

pub fn set_all_scissors(buffer: &mut CommandBuffer, scissors: &[vk::Rect2D]) {
    *buffer.recorder.scissors() = scissors.into();
}

pub fn set_viewport(buffer: &mut CommandBuffer, first: u32, viewports: &[vk::Viewport]) {
    GraphicsState::set_range(buffer.recorder.viewports(), first as usize, viewports);
}

pub fn set_scissor(buffer: &mut CommandBuffer, first: u32, scissors: &[vk::Rect2D]) {
    GraphicsState::set_range(buffer.recorder.scissors(), first as usize, scissors);
}

pub fn set_depth_bias(buffer: &mut CommandBuffer, constant: f32, clamp: f32, slope: f32) {
    buffer.recorder.dynamic_state().raster.depth_bias = DepthBias { constant, slope, clamp, ..Default::default() };
}

pub fn set_depth_bias2(buffer: &mut CommandBuffer, info: &In<vk::DepthBiasInfoEXT>) {
    buffer.recorder.dynamic_state().raster.depth_bias =
        depth_bias(info, info.depth_bias_constant_factor, info.depth_bias_clamp, info.depth_bias_slope_factor);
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

pub fn set_line_stipple(buffer: &mut CommandBuffer, factor: u32, pattern: u16) {
    buffer.recorder.dynamic_state().raster.line_stipple = LineStipple { factor, pattern };
}

pub fn set_vertex_input(
    buffer: &mut CommandBuffer,
    bindings: &[In<vk::VertexInputBindingDescription2EXT>],
    attributes: &[In<vk::VertexInputAttributeDescription2EXT>],
) {
    let attributes = In::values(attributes).iter().map(|it| {
        let vk::VertexInputAttributeDescription2EXT { location, binding, format, offset, .. } = *it;
        vk::VertexInputAttributeDescription { location, binding, format, offset }
    });
    if let Some(attributes) = buffer.check(vertex_attributes(In::values(bindings), attributes)) {
        buffer.recorder.set(|state| &mut state.attributes, attributes);
    }
    bindings.iter().for_each(|source| buffer.recorder.set_vertex_strides(source.binding, [source.stride]));
}

pub fn set_samples(buffer: &mut CommandBuffer, samples: vk::SampleCountFlags) {
    buffer.recorder.set(|state| &mut state.multisample.samples, samples.as_raw());
}

pub fn set_sample_mask(buffer: &mut CommandBuffer, _: vk::SampleCountFlags, words: Array<vk::SampleMask>) {
    let mask = words.with_count(1).first().copied().unwrap_or(u32::MAX);
    buffer.recorder.set(|state| &mut state.multisample.sample_mask, mask);
}

pub fn set_sample_locations(buffer: &mut CommandBuffer, info: &In<vk::SampleLocationsInfoEXT>) {
    buffer.recorder.set(|state| &mut state.multisample.sample_locations, sample_locations(info));
}

pub fn set_color_writes(buffer: &mut CommandBuffer, enables: &[vk::Bool32]) {
    buffer.recorder.set(|state| &mut state.blend.disabled_writes, disabled_writes(enables));
}

/// Gives each attachment from number `first` on its value.
fn set_blends<T>(buffer: &mut CommandBuffer, first: u32, values: &[T], set: impl Fn(&mut AttachmentBlend, &T)) {
    let attachments = &mut buffer.recorder.dynamic_state().blend.attachments;
    let end = (first as usize + values.len()).min(MAX_COLOR_ATTACHMENTS);
    attachments.resize(attachments.len().max(end), AttachmentBlend::default());
    attachments.iter_mut().skip(first as usize).zip(values).for_each(|(attachment, value)| set(attachment, value));
}

pub fn set_write_masks(buffer: &mut CommandBuffer, first: u32, masks: &[vk::ColorComponentFlags]) {
    set_blends(buffer, first, masks, |blend, &mask| blend.write_mask = mask);
}

pub fn set_blend_enables(buffer: &mut CommandBuffer, first: u32, enables: &[vk::Bool32]) {
    set_blends(buffer, first, enables, |blend, &enable| blend.enable = enable != vk::FALSE);
}

pub fn set_blend_equations(buffer: &mut CommandBuffer, first: u32, equations: &[vk::ColorBlendEquationEXT]) {
    set_blends(buffer, first, equations, |blend, info| blend.equations = blend_equations!(info));
}

pub fn set_advanced_blends(buffer: &mut CommandBuffer, first: u32, blends: &[vk::ColorBlendAdvancedEXT]) {
    set_blends(buffer, first, blends, |blend, info| {
        blend.equations[0].op = info.advanced_blend_op;
        blend.advanced = advanced_blend(info.src_premultiplied, info.dst_premultiplied, info.blend_overlap);
    });
}
