//! Binding pipelines, descriptors, constants and buffers.

use std::sync::Arc;

use ash::vk::{self, PipelineBindPoint as Point};
use scoria_driver::{Buffer, DescriptorSet, IndexBuffer, PipelineLayout};

use super::CommandBuffer;
use crate::descriptor::{self, UpdateTemplate};
use crate::error::Result;
use crate::ffi::{Array, Bytes, In, Opaque, member};
use crate::pipeline::Pipeline;

pub fn bind_pipeline(buffer: &mut CommandBuffer, _: Point, pipeline: &Pipeline) {
    match pipeline {
        Pipeline::Graphics(pipeline) => buffer.recorder.bind_graphics(pipeline),
        Pipeline::Compute(shader) => buffer.recorder.bind_compute(shader),
    }
}

fn bind_points(stages: vk::ShaderStageFlags) -> impl Iterator<Item = Point> {
    let points =
        [(vk::ShaderStageFlags::ALL_GRAPHICS, Point::GRAPHICS), (vk::ShaderStageFlags::COMPUTE, Point::COMPUTE)];
    points.into_iter().filter_map(move |(point_stages, point)| stages.intersects(point_stages).then_some(point))
}

pub fn bind_descriptor_sets(
    buffer: &mut CommandBuffer,
    point: Point,
    layout: &Arc<PipelineLayout>,
    first: u32,
    sets: &[In<vk::DescriptorSet>],
    dynamic_offsets: &[u32],
) {
    let sets = sets.iter().map(|set| set.object().clone());
    buffer.recorder.bindings(point).bind_sets(layout, first, sets, dynamic_offsets);
}

pub fn bind_descriptor_sets2(buffer: &mut CommandBuffer, info: &In<vk::BindDescriptorSetsInfoKHR>) {
    let sets = member!(info.p_descriptor_sets[descriptor_set_count]);
    let offsets = In::values(member!(info.p_dynamic_offsets[dynamic_offset_count]));
    for point in bind_points(info.stage_flags) {
        bind_descriptor_sets(buffer, point, member!(info.layout).object(), info.first_set, sets, offsets);
    }
}

impl CommandBuffer {
    /// Binds a changed copy of the descriptors pushed so far, which earlier commands still use.
    fn push_set(&mut self, point: Point, layout: &PipelineLayout, number: u32, change: impl FnOnce(&DescriptorSet)) {
        let set_layout = layout.sets().get(number as usize).cloned().unwrap_or_default();
        let pushed = &mut self.pushed[usize::from(point == Point::COMPUTE)];
        let result: Result = DescriptorSet::new(&self.device, set_layout).map_err(Into::into).map(|set| {
            if let (Some(previous), Some(first)) = (pushed.replace(set.clone()), set.layout.bindings().next()) {
                set.write(first.binding, 0, previous.read(first.binding, 0));
            }
            change(&set);
            self.recorder.bindings(point).bind_sets(layout, number, [set], &[]);
        });
        self.status = self.status.and(result);
    }
}

pub fn push_descriptors(
    buffer: &mut CommandBuffer,
    point: Point,
    layout: &Arc<PipelineLayout>,
    number: u32,
    writes: &[In<vk::WriteDescriptorSet>],
) {
    buffer.push_set(point, layout, number, |set| writes.iter().for_each(|info| descriptor::apply_write(set, info)));
}

pub fn push_descriptors2(buffer: &mut CommandBuffer, info: &In<vk::PushDescriptorSetInfoKHR>) {
    let writes = member!(info.p_descriptor_writes[descriptor_write_count]);
    for point in bind_points(info.stage_flags) {
        push_descriptors(buffer, point, member!(info.layout).object(), info.set, writes);
    }
}

pub fn push_with_template(
    buffer: &mut CommandBuffer,
    template: &UpdateTemplate,
    layout: &Arc<PipelineLayout>,
    number: u32,
    data: Opaque,
) {
    buffer.push_set(template.bind_point, layout, number, |set| template.apply(set, data));
}

pub fn push_with_template2(buffer: &mut CommandBuffer, info: &In<vk::PushDescriptorSetWithTemplateInfoKHR>) {
    let template = member!(info.descriptor_update_template).object();
    push_with_template(buffer, template, member!(info.layout).object(), info.set, info.data());
}

pub fn push_constants(
    buffer: &mut CommandBuffer,
    _: &Arc<PipelineLayout>,
    stages: vk::ShaderStageFlags,
    offset: u32,
    values: Bytes<u32>,
) {
    set_constants(buffer, stages, offset, values.0);
}

pub fn push_constants2(buffer: &mut CommandBuffer, info: &In<vk::PushConstantsInfoKHR>) {
    set_constants(buffer, info.stage_flags, info.offset, info.data());
}

fn set_constants(buffer: &mut CommandBuffer, stages: vk::ShaderStageFlags, offset: u32, values: &[u8]) {
    bind_points(stages).for_each(|point| buffer.recorder.bindings(point).push_constants(offset, values));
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
    let index_size = match index_type {
        vk::IndexType::UINT8_KHR => 1,
        vk::IndexType::UINT16 => 2,
        _ => 4,
    };
    let range = indices.map(|indices| indices.range(offset, size)).unwrap_or_default();
    buffer.recorder.bind_index_buffer(IndexBuffer { range, index_size });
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
