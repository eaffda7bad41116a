//! Binding descriptors, from sets, from buffers or pushed, and pushing constants.

use std::sync::Arc;

use ash::vk::{self, PipelineBindPoint as Point};
use scoria_driver::{DescriptorSet, PipelineLayout};

use super::CommandBuffer;
use crate::descriptor::{self, UpdateTemplate};
use crate::ffi::{Array, Bytes, In, Opaque, member};

fn bind_points(stages: vk::ShaderStageFlags) -> impl Iterator<Item = Point> {
    let points =
        [(vk::ShaderStageFlags::ALL_GRAPHICS, Point::GRAPHICS), (vk::ShaderStageFlags::COMPUTE, Point::COMPUTE)];
    points.into_iter().filter_map(move |(point_stages, point)| stages.intersects(point_stages).then_some(point))
}

/// A set may be null, and a layout of independent sets may be too, so each set says how many offsets it takes.
pub fn bind_descriptor_sets(
    buffer: &mut CommandBuffer,
    point: Point,
    _: Option<&Arc<PipelineLayout>>,
    first: u32,
    sets: &[In<vk::DescriptorSet>],
    mut dynamic_offsets: &[u32],
) {
    let bindings = buffer.recorder.bindings(point);
    for (number, set) in (first..).zip(sets).filter_map(|(number, set)| Some((number, set.optional()?))) {
        let offsets = dynamic_offsets.split_off(..set.layout.dynamic_count() as usize);
        bindings.bind_set(number, set.clone(), offsets.unwrap_or_default());
    }
}

pub fn bind_descriptor_sets2(buffer: &mut CommandBuffer, info: &In<vk::BindDescriptorSetsInfoKHR>) {
    let sets = member!(info.p_descriptor_sets[descriptor_set_count]);
    let offsets = In::values(member!(info.p_dynamic_offsets[dynamic_offset_count]));
    for point in bind_points(info.stage_flags) {
        bind_descriptor_sets(buffer, point, None, info.first_set, sets, offsets);
    }
}

pub fn bind_descriptor_buffers(buffer: &mut CommandBuffer, infos: &[In<vk::DescriptorBufferBindingInfoEXT>]) {
    buffer.descriptor_buffers = infos.iter().map(|info| buffer.device.range_at(info.address, vk::WHOLE_SIZE)).collect();
}

pub fn set_descriptor_offsets(
    buffer: &mut CommandBuffer,
    point: Point,
    layout: &Arc<PipelineLayout>,
    first: u32,
    indices: &[u32],
    offsets: Array<u64>,
) {
    buffer.bind_from_buffers(point, layout, first, indices, offsets.with_count(indices.len()));
}

pub fn set_descriptor_offsets2(buffer: &mut CommandBuffer, info: &In<vk::SetDescriptorBufferOffsetsInfoEXT>) {
    let indices = In::values(member!(info.p_buffer_indices[set_count]));
    let offsets = In::values(member!(info.p_offsets[set_count]));
    for point in bind_points(info.stage_flags) {
        buffer.bind_from_buffers(point, member!(info.layout).object(), info.first_set, indices, offsets);
    }
}

/// A new set has its immutable samplers already.
pub fn bind_embedded_samplers(buffer: &mut CommandBuffer, point: Point, layout: &Arc<PipelineLayout>, number: u32) {
    buffer.bind_new_set(point, layout, number);
}

pub fn bind_embedded_samplers2(buffer: &mut CommandBuffer, info: &In<vk::BindDescriptorBufferEmbeddedSamplersInfoEXT>) {
    for point in bind_points(info.stage_flags) {
        bind_embedded_samplers(buffer, point, member!(info.layout).object(), info.set);
    }
}

impl CommandBuffer {
    fn bind_from_buffers(
        &mut self,
        point: Point,
        layout: &PipelineLayout,
        first: u32,
        indices: &[u32],
        offsets: &[u64],
    ) {
        let bindings = self.recorder.bindings(point);
        for (number, (&index, &offset)) in (first..).zip(indices.iter().zip(offsets)) {
            let range = self.descriptor_buffers.get(index as usize).map(|all| all.range(offset, vk::WHOLE_SIZE));
            bindings.bind_buffer(&self.device, number, &layout.set(number), range.unwrap_or_default());
        }
    }

    fn bind_new_set(&mut self, point: Point, layout: &PipelineLayout, number: u32) -> Option<Arc<DescriptorSet>> {
        let set = self.check(DescriptorSet::new(&self.device, layout.set(number)))?;
        self.recorder.bindings(point).bind_set(number, set.clone(), &[]);
        Some(set)
    }

    /// Binds a changed copy of the descriptors pushed so far, which earlier commands still use.
    fn push_set(&mut self, point: Point, layout: &PipelineLayout, number: u32, change: impl FnOnce(&DescriptorSet)) {
        let Some(set) = self.bind_new_set(point, layout, number) else { return };
        let previous = self.pushed[usize::from(point == Point::COMPUTE)].replace(set.clone());
        if let (Some(previous), Some(first)) = (previous, set.layout.bindings().next()) {
            set.write(first.binding, 0, previous.read(first.binding, 0));
        }
        change(&set);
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
