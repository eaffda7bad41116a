//! The commands that take device addresses in place of buffers.

use ash::vk;
use scoria_driver::{
    BufferRange, ByteCount, DrawCount, DrawRange, FeedbackBuffers, Groups, Queries, RenderingChange, ResultLayout,
    Transfer,
};

use super::{CommandBuffer, index_buffer};
use crate::ffi::{Bytes, In, member};
use crate::newer::{self, DeviceAddressRangeKHR as Range, StridedDeviceAddressRangeKHR as StridedRange};

type FeedbackInfo<'a> = In<newer::BindTransformFeedbackBuffer2InfoEXT<'a>>;

impl CommandBuffer {
    fn range(&self, range: Range) -> BufferRange {
        self.device.range_at(range.address, range.size)
    }

    fn strided_range(&self, range: StridedRange) -> BufferRange {
        self.device.range_at(range.address, range.size)
    }

    /// `bindings`, with new ranges from number `first` on. An empty range is none.
    fn with_feedback(&self, mut bindings: FeedbackBuffers, first: u32, infos: &[FeedbackInfo]) -> FeedbackBuffers {
        for (binding, info) in bindings.iter_mut().skip(first as usize).zip(infos) {
            *binding = Some(self.range(info.address_range)).filter(|range| range.size() > 0);
        }
        bindings
    }
}

pub fn bind_indices_at(buffer: &mut CommandBuffer, info: &In<newer::BindIndexBuffer3InfoKHR>) {
    buffer.recorder.bind_index_buffer(index_buffer(buffer.range(info.address_range), info.index_type));
}

pub fn bind_vertices_at(buffer: &mut CommandBuffer, first: u32, infos: &[In<newer::BindVertexBuffer3InfoKHR>]) {
    for (binding, info) in (first..).zip(infos) {
        let vertices = buffer.device.vertices_at(info.address_range.address, info.address_range.size);
        buffer.recorder.bind_vertex_buffers(binding, [vertices]);
        let stride = (info.set_stride != vk::FALSE).then_some(info.address_range.stride as u32);
        buffer.recorder.set_vertex_strides(binding, stride);
    }
}

pub fn draw_at<const INDEXED: bool>(buffer: &mut CommandBuffer, info: &In<newer::DrawIndirect2InfoKHR>) {
    let (arguments, stride) = (buffer.strided_range(info.address_range), info.address_range.stride as u32);
    buffer.recorder.draw_indirect(INDEXED, arguments, DrawCount::Fixed(info.draw_count), stride);
}

pub fn draw_count_at<const INDEXED: bool>(buffer: &mut CommandBuffer, info: &In<newer::DrawIndirectCount2InfoKHR>) {
    let (arguments, stride) = (buffer.strided_range(info.address_range), info.address_range.stride as u32);
    let count =
        DrawCount::Indirect { count: Box::new(buffer.range(info.count_address_range)), limit: info.max_draw_count };
    buffer.recorder.draw_indirect(INDEXED, arguments, count, stride);
}

pub fn dispatch_at(buffer: &mut CommandBuffer, info: &In<newer::DispatchIndirect2InfoKHR>) {
    buffer.recorder.dispatch(Groups::Indirect(buffer.range(info.address_range)));
}

pub fn begin_condition_at(buffer: &mut CommandBuffer, info: &In<newer::ConditionalRenderingBeginInfo2EXT>) {
    buffer.recorder.begin_condition(buffer.range(info.address_range), info.flags);
}

pub fn bind_feedback_at(buffer: &mut CommandBuffer, first: u32, infos: &[FeedbackInfo]) {
    buffer.feedback_buffers = buffer.with_feedback(buffer.feedback_buffers.clone(), first, infos);
}

pub fn begin_feedback_at(buffer: &mut CommandBuffer, first: u32, infos: &[FeedbackInfo]) {
    let (buffers, counters) = (buffer.feedback_buffers.clone(), buffer.with_feedback(Default::default(), first, infos));
    buffer.recorder.change_rendering(RenderingChange::BeginFeedback { buffers, counters });
}

pub fn end_feedback_at(buffer: &mut CommandBuffer, first: u32, infos: &[FeedbackInfo]) {
    let counters = buffer.with_feedback(Default::default(), first, infos);
    buffer.recorder.change_rendering(RenderingChange::EndFeedback { counters });
}

pub fn draw_byte_count_at(
    buffer: &mut CommandBuffer,
    instance_count: u32,
    first_instance: u32,
    counter: &FeedbackInfo,
    skipped: u32,
    stride: u32,
) {
    let bytes = ByteCount { counter: buffer.range(counter.address_range), skipped, stride };
    buffer.recorder.draw_byte_count(bytes, DrawRange { first_instance, instance_count, ..Default::default() });
}

pub fn copy_memory(buffer: &mut CommandBuffer, info: &In<newer::CopyDeviceMemoryInfoKHR>) {
    for region in member!(info.p_regions[region_count]) {
        let [from, to] = [region.src_range, region.dst_range].map(|range| buffer.device.buffer_at(range.address));
        if let (Some((from, src_offset)), Some((to, dst_offset))) = (buffer.check(from), buffer.check(to)) {
            let region = vk::BufferCopy { src_offset, dst_offset, size: region.src_range.size };
            buffer.recorder.transfer(Transfer::CopyBuffer(from, to, vec![region]));
        }
    }
}

pub fn copy_image_at<const TO_IMAGE: bool>(buffer: &mut CommandBuffer, info: &In<newer::CopyDeviceMemoryImageInfoKHR>) {
    for region in member!(info.p_regions[region_count]) {
        let found = buffer.device.buffer_at(region.address_range.address);
        let Some((bytes, buffer_offset)) = buffer.check(found) else { return };
        let regions = vec![vk::BufferImageCopy {
            buffer_offset,
            buffer_row_length: region.address_row_length,
            buffer_image_height: region.address_image_height,
            image_subresource: region.image_subresource,
            image_offset: region.image_offset,
            image_extent: region.image_extent,
        }];
        let image = member!(info.image).object().clone();
        buffer.recorder.transfer(if TO_IMAGE {
            Transfer::CopyBufferToImage(bytes, image, regions)
        } else {
            Transfer::CopyImageToBuffer(image, bytes, regions)
        });
    }
}

pub fn fill_memory(buffer: &mut CommandBuffer, target: &In<Range>, _: vk::Flags, word: u32) {
    buffer.recorder.transfer(Transfer::Fill(buffer.range(**target), word));
}

pub fn update_memory(buffer: &mut CommandBuffer, target: &In<Range>, _: vk::Flags, data: Bytes<u64>) {
    buffer.recorder.transfer(Transfer::Update(buffer.range(**target).range(0, data.0.len() as u64), data.0.into()));
}

pub fn copy_query_results_at(
    buffer: &mut CommandBuffer,
    queries: Queries,
    target: &In<StridedRange>,
    _: vk::Flags,
    flags: vk::QueryResultFlags,
) {
    buffer.recorder.copy_queries(
        queries,
        buffer.strided_range(**target),
        ResultLayout { stride: target.stride, flags },
    );
}
