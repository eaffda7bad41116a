//! Draws and dispatches, and the conditions on them.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{Buffer, DrawCount, DrawRange, Groups};

use super::CommandBuffer;
use crate::ffi::{Array, In, member};

pub fn draw(buffer: &mut CommandBuffer, count: u32, instance_count: u32, first: u32, first_instance: u32) {
    buffer.recorder.draw(false, DrawRange { first, count, first_instance, instance_count, ..Default::default() });
}

pub fn draw_indexed(
    buffer: &mut CommandBuffer,
    count: u32,
    instance_count: u32,
    first: u32,
    vertex_offset: i32,
    first_instance: u32,
) {
    buffer
        .recorder
        .draw(true, DrawRange { first, count, vertex_offset, first_instance, instance_count, draw_index: 0 });
}

pub fn draw_multi(
    buffer: &mut CommandBuffer,
    draw_count: u32,
    draws: Array<vk::MultiDrawInfoEXT>,
    instance_count: u32,
    first_instance: u32,
    stride: u32,
) {
    for (draw_index, draw) in (0..).zip(draws.with_stride(draw_count, stride)) {
        let (first, count) = (draw.first_vertex, draw.vertex_count);
        let range = DrawRange { first, count, vertex_offset: 0, first_instance, instance_count, draw_index };
        buffer.recorder.draw(false, range);
    }
}

pub fn draw_multi_indexed(
    buffer: &mut CommandBuffer,
    draw_count: u32,
    draws: Array<vk::MultiDrawIndexedInfoEXT>,
    instance_count: u32,
    first_instance: u32,
    stride: u32,
    common_offset: Array<i32>,
) {
    let common_offset = common_offset.with_count(1).first();
    for (draw_index, draw) in (0..).zip(draws.with_stride(draw_count, stride)) {
        let (first, count) = (draw.first_index, draw.index_count);
        let vertex_offset = *common_offset.unwrap_or(&draw.vertex_offset);
        let range = DrawRange { first, count, vertex_offset, first_instance, instance_count, draw_index };
        buffer.recorder.draw(true, range);
    }
}

pub fn draw_indirect<const INDEXED: bool>(
    buffer: &mut CommandBuffer,
    arguments: &Arc<Buffer>,
    offset: u64,
    count: u32,
    stride: u32,
) {
    buffer.recorder.draw_indirect(INDEXED, arguments.range(offset, vk::WHOLE_SIZE), DrawCount::Fixed(count), stride);
}

pub fn draw_indirect_count<const INDEXED: bool>(
    buffer: &mut CommandBuffer,
    arguments: &Arc<Buffer>,
    offset: u64,
    counts: &Arc<Buffer>,
    count_offset: u64,
    limit: u32,
    stride: u32,
) {
    let count = DrawCount::Indirect { count: Box::new(counts.range(count_offset, vk::WHOLE_SIZE)), limit };
    buffer.recorder.draw_indirect(INDEXED, arguments.range(offset, vk::WHOLE_SIZE), count, stride);
}

pub fn dispatch(buffer: &mut CommandBuffer, x: u32, y: u32, z: u32) {
    dispatch_base(buffer, 0, 0, 0, x, y, z);
}

pub fn dispatch_base(buffer: &mut CommandBuffer, base_x: u32, base_y: u32, base_z: u32, x: u32, y: u32, z: u32) {
    buffer.recorder.dispatch(Groups::Direct { base: [base_x, base_y, base_z], count: [x, y, z] });
}

pub fn dispatch_indirect(buffer: &mut CommandBuffer, arguments: &Arc<Buffer>, offset: u64) {
    buffer.recorder.dispatch(Groups::Indirect(arguments.range(offset, vk::WHOLE_SIZE)));
}

pub fn begin_condition(buffer: &mut CommandBuffer, info: &In<vk::ConditionalRenderingBeginInfoEXT>) {
    let predicate = member!(info.buffer).object().range(info.offset, vk::WHOLE_SIZE);
    buffer.recorder.begin_condition(predicate, info.flags);
}

pub fn end_condition(buffer: &mut CommandBuffer) {
    buffer.recorder.end_condition();
}
