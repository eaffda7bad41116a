//! Binding pipelines, shaders, and index and vertex buffers.

use std::sync::Arc;

use ash::vk::{self, PipelineBindPoint as Point};
use scoria_driver::{Buffer, BufferRange, IndexBuffer, Stage};

use super::CommandBuffer;
use crate::ffi::{Array, In};
use crate::pipeline::{Pipeline, stage_of};

pub fn bind_pipeline(buffer: &mut CommandBuffer, _: Point, pipeline: &Pipeline) {
    match pipeline {
        Pipeline::Graphics(pipeline) => buffer.recorder.bind_graphics(pipeline),
        Pipeline::Compute(shader) => buffer.recorder.bind_shader(Stage::Compute, Some(shader)),
    }
}

/// The stages that the device lacks can only be unbound.
pub fn bind_shaders(buffer: &mut CommandBuffer, stages: &[vk::ShaderStageFlags], shaders: Array<vk::ShaderEXT>) {
    let shaders = shaders.vouched().with_count(stages.len());
    for (index, stage) in stages.iter().enumerate().filter_map(|(index, &stage)| Some((index, stage_of(stage)?))) {
        buffer.recorder.bind_shader(stage, shaders.get(index).and_then(In::optional));
    }
}

pub fn bind_index_buffer(
    buffer: &mut CommandBuffer,
    indices: Option<&Arc<Buffer>>,
    offset: u64,
    index_type: vk::IndexType,
) {
    bind_index_buffer2(buffer, indices, offset, vk::WHOLE_SIZE, index_type);
}

pub fn bind_index_buffer2(
    buffer: &mut CommandBuffer,
    indices: Option<&Arc<Buffer>>,
    offset: u64,
    size: u64,
    index_type: vk::IndexType,
) {
    let range = indices.map(|indices| indices.range(offset, size)).unwrap_or_default();
    buffer.recorder.bind_index_buffer(index_buffer(range, index_type));
}

pub(super) fn index_buffer(range: BufferRange, index_type: vk::IndexType) -> IndexBuffer {
    let index_size = match index_type {
        vk::IndexType::UINT8_KHR => 1,
        vk::IndexType::UINT16 => 2,
        _ => 4,
    };
    IndexBuffer { range, index_size, restart_index: u32::MAX >> (32 - 8 * index_size) }
}

pub fn set_restart_index(buffer: &mut CommandBuffer, index: u32) {
    buffer.recorder.set_restart_index(index);
}

pub fn bind_vertex_buffers(buffer: &mut CommandBuffer, first: u32, sources: &[In<vk::Buffer>], offsets: Array<u64>) {
    bind_vertex_ranges(buffer, first, sources, offsets, &[]);
}

pub fn bind_vertex_buffers2(
    buffer: &mut CommandBuffer,
    first: u32,
    sources: &[In<vk::Buffer>],
    offsets: Array<u64>,
    sizes: Array<u64>,
    strides: Array<u64>,
) {
    bind_vertex_ranges(buffer, first, sources, offsets, sizes.with_count(sources.len()));
    buffer.recorder.set_vertex_strides(first, strides.with_count(sources.len()).iter().map(|&stride| stride as u32));
}

/// A buffer without a size is bound up to its end.
fn bind_vertex_ranges(
    buffer: &mut CommandBuffer,
    first: u32,
    sources: &[In<vk::Buffer>],
    offsets: Array<u64>,
    sizes: &[u64],
) {
    let spans = offsets.with_count(sources.len()).iter().zip(sizes.iter().chain(std::iter::repeat(&vk::WHOLE_SIZE)));
    let ranges =
        sources.iter().zip(spans).map(|(source, (&offset, &size))| Some(source.optional()?.range(offset, size)));
    buffer.recorder.bind_vertex_buffers(first, ranges.map(Option::unwrap_or_default));
}
