//! Barriers and events. Every barrier is a full one, so stages and accesses are not read, and layouts hardly.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{Event, Transfer};

use super::CommandBuffer;
use crate::ffi::{Array, In, member};
use crate::newer::IMAGE_LAYOUT_ZERO_INITIALIZED;

/// Records what an image needs when it leaves the layout `old`.
fn leave_layout(
    buffer: &mut CommandBuffer,
    image: &In<vk::Image>,
    old: vk::ImageLayout,
    range: vk::ImageSubresourceRange,
) {
    if old == IMAGE_LAYOUT_ZERO_INITIALIZED && image.object().info.format.is_compressed() {
        buffer.recorder.transfer(Transfer::DecodeZeroed(image.object().clone(), range));
    }
}

fn leave_layouts(buffer: &mut CommandBuffer, barriers: &[In<vk::ImageMemoryBarrier>]) {
    barriers.iter().for_each(|it| leave_layout(buffer, member!(it.image), it.old_layout, it.subresource_range));
}

fn leave_layouts2(buffer: &mut CommandBuffer, info: &In<vk::DependencyInfo>) {
    let barriers = member!(info.p_image_memory_barriers[image_memory_barrier_count]);
    barriers.iter().for_each(|it| leave_layout(buffer, member!(it.image), it.old_layout, it.subresource_range));
}

pub fn pipeline_barrier(
    buffer: &mut CommandBuffer,
    _source: vk::PipelineStageFlags,
    _destination: vk::PipelineStageFlags,
    _: vk::DependencyFlags,
    _: &[In<vk::MemoryBarrier>],
    _: &[In<vk::BufferMemoryBarrier>],
    images: &[In<vk::ImageMemoryBarrier>],
) {
    buffer.recorder.barrier();
    leave_layouts(buffer, images);
}

pub fn pipeline_barrier2(buffer: &mut CommandBuffer, info: &In<vk::DependencyInfo>) {
    buffer.recorder.barrier();
    leave_layouts2(buffer, info);
}

pub fn set_event<Scope>(buffer: &mut CommandBuffer, event: &Arc<Event>, _: Scope) {
    buffer.recorder.set_event(event.clone(), true);
}

pub fn reset_event<Scope>(buffer: &mut CommandBuffer, event: &Arc<Event>, _: Scope) {
    buffer.recorder.set_event(event.clone(), false);
}

pub fn wait_events(
    buffer: &mut CommandBuffer,
    events: &[In<vk::Event>],
    _source: vk::PipelineStageFlags,
    _destination: vk::PipelineStageFlags,
    _: &[In<vk::MemoryBarrier>],
    _: &[In<vk::BufferMemoryBarrier>],
    images: &[In<vk::ImageMemoryBarrier>],
) {
    wait_for(buffer, events);
    leave_layouts(buffer, images);
}

pub fn wait_events2(buffer: &mut CommandBuffer, events: &[In<vk::Event>], infos: Array<vk::DependencyInfo>) {
    wait_for(buffer, events);
    infos.vouched().with_count(events.len()).iter().for_each(|info| leave_layouts2(buffer, info));
}

fn wait_for(buffer: &mut CommandBuffer, events: &[In<vk::Event>]) {
    buffer.recorder.wait_events(events.iter().map(|event| event.object().clone()));
}
