//! Binding, and dynamic state.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{Buffer, DepthBias, GraphicsState, IndexBuffer, PipelineLayout};

use super::CommandBuffer;
use crate::ffi::{Array, Bytes, In};
use crate::pipeline::Pipeline;

pub fn bind_pipeline(buffer: &mut CommandBuffer, _: vk::PipelineBindPoint, pipeline: &Pipeline) {
    match pipeline {
        Pipeline::Graphics(pipeline) => buffer.recorder.bind_graphics(pipeline),
        Pipeline::Compute(shader) => buffer.recorder.bind_compute(shader),
    }
}

pub fn bind_descriptor_sets(
    buffer: &mut CommandBuffer,
    point: vk::PipelineBindPoint,
    layout: &Arc<PipelineLayout>,
    first: u32,
    sets: &[In<vk::DescriptorSet>],
    dynamic_offsets: &[u32],
) {
    let sets = sets.iter().map(|set| set.object().clone());
    buffer.recorder.bindings(point).bind_sets(layout, first, sets, dynamic_offsets);
}

pub fn push_constants(
    buffer: &mut CommandBuffer,
    _: &Arc<PipelineLayout>,
    stages: vk::ShaderStageFlags,
    offset: u32,
    values: Bytes<u32>,
) {
    let points = [
        (vk::ShaderStageFlags::ALL_GRAPHICS, vk::PipelineBindPoint::GRAPHICS),
        (vk::ShaderStageFlags::COMPUTE, vk::PipelineBindPoint::COMPUTE),
    ];
    for (_, point) in points.into_iter().filter(|&(point_stages, _)| stages.intersects(point_stages)) {
        buffer.recorder.bindings(point).push_constants(offset, values.0);
    }
}

pub fn bind_index_buffer(buffer: &mut CommandBuffer, indices: &Arc<Buffer>, offset: u64, index_type: vk::IndexType) {
    let index_size = if index_type == vk::IndexType::UINT16 { 2 } else { 4 };
    buffer.recorder.bind_index_buffer(IndexBuffer { range: indices.range(offset, vk::WHOLE_SIZE), index_size });
}

pub fn bind_vertex_buffers(buffer: &mut CommandBuffer, first: u32, sources: &[In<vk::Buffer>], offsets: Array<u64>) {
    let sources = sources.iter().zip(offsets.with_count(sources.len()));
    let ranges = sources.map(|(source, &offset)| source.optional().map(|source| source.range(offset, vk::WHOLE_SIZE)));
    buffer.recorder.bind_vertex_buffers(first, ranges.map(Option::unwrap_or_default));
}

pub fn set_viewport(buffer: &mut CommandBuffer, first: u32, viewports: &[vk::Viewport]) {
    GraphicsState::set_range(&mut buffer.recorder.dynamic_state().viewports, first as usize, viewports);
}

pub fn set_scissor(buffer: &mut CommandBuffer, first: u32, scissors: &[vk::Rect2D]) {
    GraphicsState::set_range(&mut buffer.recorder.dynamic_state().scissors, first as usize, scissors);
}

pub fn set_line_width(buffer: &mut CommandBuffer, width: f32) {
    buffer.recorder.dynamic_state().raster.line_width = width;
}

pub fn set_depth_bias(buffer: &mut CommandBuffer, constant: f32, clamp: f32, slope: f32) {
    buffer.recorder.dynamic_state().raster.depth_bias = DepthBias { constant, slope, clamp };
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
