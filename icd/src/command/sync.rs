//! Barriers and events. Every barrier is a full one, so stages, accesses and layouts are not read.

use std::sync::Arc;

use ash::vk;
use scoria_driver::Event;

use super::CommandBuffer;
use crate::ffi::{Array, In};

pub fn pipeline_barrier(
    buffer: &mut CommandBuffer,
    _source: vk::PipelineStageFlags,
    _destination: vk::PipelineStageFlags,
    _: vk::DependencyFlags,
    _: &[In<vk::MemoryBarrier>],
    _: &[In<vk::BufferMemoryBarrier>],
    _: &[In<vk::ImageMemoryBarrier>],
) {
    buffer.recorder.barrier();
}

pub fn pipeline_barrier2(buffer: &mut CommandBuffer, _: &In<vk::DependencyInfo>) {
    buffer.recorder.barrier();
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
    _: &[In<vk::ImageMemoryBarrier>],
) {
    wait_for(buffer, events);
}

pub fn wait_events2(buffer: &mut CommandBuffer, events: &[In<vk::Event>], _: Array<vk::DependencyInfo>) {
    wait_for(buffer, events);
}

fn wait_for(buffer: &mut CommandBuffer, events: &[In<vk::Event>]) {
    buffer.recorder.wait_events(events.iter().map(|event| event.object().clone()));
}
