//! Copies, blits, resolves and clears. An `Arc<Image>` parameter stands for an image and its layout.

use std::sync::Arc;

use ash::vk;
use scoria_driver::transfer::{IndirectRegions, ResolveModes};
use scoria_driver::{Buffer, Image, Transfer};

use super::CommandBuffer;
use crate::ffi::{Bytes, In, member};
use crate::newer;

pub fn copy_buffer(buffer: &mut CommandBuffer, from: &Arc<Buffer>, to: &Arc<Buffer>, regions: &[vk::BufferCopy]) {
    buffer.recorder.transfer(Transfer::CopyBuffer(from.clone(), to.clone(), regions.into()));
}

pub fn copy_buffer_to_image(
    buffer: &mut CommandBuffer,
    from: &Arc<Buffer>,
    to: Arc<Image>,
    regions: &[vk::BufferImageCopy],
) {
    buffer.recorder.transfer(Transfer::CopyBufferToImage(from.clone(), to, regions.into()));
}

pub fn copy_image_to_buffer(
    buffer: &mut CommandBuffer,
    from: Arc<Image>,
    to: &Arc<Buffer>,
    regions: &[vk::BufferImageCopy],
) {
    buffer.recorder.transfer(Transfer::CopyImageToBuffer(from, to.clone(), regions.into()));
}

pub fn copy_image(buffer: &mut CommandBuffer, from: Arc<Image>, to: Arc<Image>, regions: &[vk::ImageCopy]) {
    buffer.recorder.transfer(Transfer::CopyImage(from, to, regions.into()));
}

pub fn blit_image(
    buffer: &mut CommandBuffer,
    from: Arc<Image>,
    to: Arc<Image>,
    regions: &[vk::ImageBlit],
    filter: vk::Filter,
) {
    buffer.recorder.transfer(Transfer::Blit(from, to, regions.into(), filter));
}

pub fn resolve_image(buffer: &mut CommandBuffer, from: Arc<Image>, to: Arc<Image>, regions: &[vk::ImageResolve]) {
    buffer.recorder.transfer(Transfer::Resolve(from, to, regions.into(), ResolveModes::default()));
}

/// The region that has the same members as an extensible one, but for its chain.
macro_rules! plain_region {
    ($source:ident, $region:ident { $($member:ident),* }) => { vk::$region { $($member: $source.$member),* } };
}
pub(crate) use plain_region;

/// Defines the commands that take their arguments in a structure.
macro_rules! extensible {
    ($($name:ident($info:ident) => $transfer:ident($from:ident, $to:ident, $region:ident $members:tt $(, $extra:ident)?);)*) => {$(
        pub fn $name(buffer: &mut CommandBuffer, info: &In<vk::$info>) {
            let (from, to) = (member!(info.$from).object().clone(), member!(info.$to).object().clone());
            let regions = member!(info.p_regions[region_count]).iter().map(|region| plain_region!(region, $region $members));
            buffer.recorder.transfer(Transfer::$transfer(from, to, regions.collect() $(, $extra(info))?));
        }
    )*};
}

extensible! {
    copy_buffer2(CopyBufferInfo2) => CopyBuffer(src_buffer, dst_buffer, BufferCopy { src_offset, dst_offset, size });
    copy_buffer_to_image2(CopyBufferToImageInfo2) => CopyBufferToImage(src_buffer, dst_image, BufferImageCopy {
        buffer_offset, buffer_row_length, buffer_image_height, image_subresource, image_offset, image_extent
    });
    copy_image_to_buffer2(CopyImageToBufferInfo2) => CopyImageToBuffer(src_image, dst_buffer, BufferImageCopy {
        buffer_offset, buffer_row_length, buffer_image_height, image_subresource, image_offset, image_extent
    });
    copy_image2(CopyImageInfo2) => CopyImage(src_image, dst_image, ImageCopy {
        src_subresource, src_offset, dst_subresource, dst_offset, extent
    });
    blit_image2(BlitImageInfo2) => Blit(src_image, dst_image, ImageBlit {
        src_subresource, src_offsets, dst_subresource, dst_offsets
    }, filter);
    resolve_image2(ResolveImageInfo2) => Resolve(src_image, dst_image, ImageResolve {
        src_subresource, src_offset, dst_subresource, dst_offset, extent
    }, resolve_modes);
}

fn filter(info: &vk::BlitImageInfo2) -> vk::Filter {
    info.filter
}

fn resolve_modes(info: &In<vk::ResolveImageInfo2>) -> ResolveModes {
    let given = info.next::<newer::ResolveImageModeInfoKHR>();
    given
        .map(|modes| ResolveModes { color: modes.resolve_mode, stencil: modes.stencil_resolve_mode })
        .unwrap_or_default()
}

pub fn copy_memory_indirect(buffer: &mut CommandBuffer, info: &In<newer::CopyMemoryIndirectInfoKHR>) {
    let regions = indirect_regions(info.copy_address_range, info.copy_count);
    buffer.recorder.transfer(Transfer::CopyMemoryIndirect(regions));
}

pub fn copy_memory_to_image_indirect(buffer: &mut CommandBuffer, info: &In<newer::CopyMemoryToImageIndirectInfoKHR>) {
    let regions = indirect_regions(info.copy_address_range, info.copy_count);
    buffer.recorder.transfer(Transfer::CopyMemoryToImageIndirect(regions, member!(info.dst_image).object().clone()));
}

fn indirect_regions(range: newer::StridedDeviceAddressRangeKHR, count: u32) -> IndirectRegions {
    IndirectRegions { address: range.address, stride: range.stride, count }
}

pub fn fill_buffer(buffer: &mut CommandBuffer, target: &Arc<Buffer>, offset: u64, size: u64, word: u32) {
    buffer.recorder.transfer(Transfer::Fill(target.range(offset, size), word));
}

pub fn update_buffer(buffer: &mut CommandBuffer, target: &Arc<Buffer>, offset: u64, data: Bytes<u64>) {
    buffer.recorder.transfer(Transfer::Update(target.range(offset, data.0.len() as u64), data.0.into()));
}

pub fn clear_color_image(
    buffer: &mut CommandBuffer,
    image: Arc<Image>,
    color: &In<vk::ClearColorValue>,
    ranges: &[vk::ImageSubresourceRange],
) {
    buffer.recorder.transfer(Transfer::ClearColor(image, color.words(), ranges.into()));
}

pub fn clear_depth_stencil_image(
    buffer: &mut CommandBuffer,
    image: Arc<Image>,
    value: &In<vk::ClearDepthStencilValue>,
    ranges: &[vk::ImageSubresourceRange],
) {
    buffer.recorder.transfer(Transfer::ClearDepthStencil(image, **value, ranges.into()));
}
