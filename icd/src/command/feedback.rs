//! Transform feedback.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{Buffer, ByteCount, DrawRange, FeedbackBuffers, RenderingChange};

use super::CommandBuffer;
use crate::ffi::{Array, In};

/// Puts buffers at the bindings from `first` on. Without offsets or sizes, all of each is taken.
fn bind(bindings: &mut FeedbackBuffers, first: u32, buffers: &[In<vk::Buffer>], offsets: Array<u64>, sizes: &[u64]) {
    let offsets = offsets.with_count(buffers.len());
    for (index, (binding, buffer)) in bindings.iter_mut().skip(first as usize).zip(buffers).enumerate() {
        let (offset, size) = (offsets.get(index).unwrap_or(&0), sizes.get(index).unwrap_or(&vk::WHOLE_SIZE));
        *binding = buffer.optional().map(|buffer| buffer.range(*offset, *size));
    }
}

fn counters(first: u32, buffers: &[In<vk::Buffer>], offsets: Array<u64>) -> FeedbackBuffers {
    let mut counters = FeedbackBuffers::default();
    bind(&mut counters, first, buffers, offsets, &[]);
    counters
}

pub fn bind_feedback_buffers(
    buffer: &mut CommandBuffer,
    first: u32,
    targets: &[In<vk::Buffer>],
    offsets: Array<u64>,
    sizes: Array<u64>,
) {
    bind(&mut buffer.feedback_buffers, first, targets, offsets, sizes.with_count(targets.len()));
}

pub fn begin_feedback(buffer: &mut CommandBuffer, first: u32, buffers: &[In<vk::Buffer>], offsets: Array<u64>) {
    let (buffers, counters) = (buffer.feedback_buffers.clone(), counters(first, buffers, offsets));
    buffer.recorder.change_rendering(RenderingChange::BeginFeedback { buffers, counters });
}

pub fn end_feedback(buffer: &mut CommandBuffer, first: u32, buffers: &[In<vk::Buffer>], offsets: Array<u64>) {
    buffer.recorder.change_rendering(RenderingChange::EndFeedback { counters: counters(first, buffers, offsets) });
}

pub fn draw_byte_count(
    buffer: &mut CommandBuffer,
    instance_count: u32,
    first_instance: u32,
    counter: &Arc<Buffer>,
    counter_offset: u64,
    skipped: u32,
    stride: u32,
) {
    let bytes = ByteCount { counter: counter.range(counter_offset, vk::WHOLE_SIZE), skipped, stride };
    buffer.recorder.draw_byte_count(bytes, DrawRange { first_instance, instance_count, ..Default::default() });
}
