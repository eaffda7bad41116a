//! Copies and clears, as they are recorded.

use std::sync::Arc;

use ash::vk;

use crate::transfer::{IndirectRegions, ResolveModes};
use crate::{Buffer, BufferRange, ClearValue, Device, Image, Result, transfer};

/// Where there are two resources, the source comes first.
pub enum Transfer {
    CopyBuffer(Arc<Buffer>, Arc<Buffer>, Vec<vk::BufferCopy>),
    CopyBufferToImage(Arc<Buffer>, Arc<Image>, Vec<vk::BufferImageCopy>),
    CopyImageToBuffer(Arc<Image>, Arc<Buffer>, Vec<vk::BufferImageCopy>),
    CopyImage(Arc<Image>, Arc<Image>, Vec<vk::ImageCopy>),
    Blit(Arc<Image>, Arc<Image>, Vec<vk::ImageBlit>, vk::Filter),
    Resolve(Arc<Image>, Arc<Image>, Vec<vk::ImageResolve>, ResolveModes),
    CopyMemoryIndirect(IndirectRegions),
    CopyMemoryToImageIndirect(IndirectRegions, Arc<Image>),
    Fill(BufferRange, u32),
    Update(BufferRange, Vec<u8>),
    ClearColor(Arc<Image>, ClearValue, Vec<vk::ImageSubresourceRange>),
    DecodeZeroed(Arc<Image>, vk::ImageSubresourceRange),
    ClearDepthStencil(Arc<Image>, vk::ClearDepthStencilValue, Vec<vk::ImageSubresourceRange>),
}

impl Transfer {
    pub(crate) fn run(&self, device: &Device) -> Result<()> {
        match self {
            Self::CopyBuffer(from, to, regions) => transfer::copy_buffer(device, from, to, regions),
            Self::CopyBufferToImage(from, to, regions) => transfer::copy_buffer_to_image(device, from, to, regions),
            Self::CopyImageToBuffer(from, to, regions) => transfer::copy_image_to_buffer(device, from, to, regions),
            Self::CopyImage(from, to, regions) => transfer::copy_image(device, from, to, regions),
            Self::Blit(from, to, regions, filter) => transfer::blit_image(device, from, to, regions, *filter),
            Self::Resolve(from, to, regions, modes) => transfer::resolve_image(device, from, to, regions, *modes),
            Self::CopyMemoryIndirect(regions) => regions.copy_memory(device),
            Self::CopyMemoryToImageIndirect(regions, to) => regions.copy_to_image(device, to),
            Self::Fill(range, word) => transfer::fill_buffer(device, range, *word),
            Self::Update(range, bytes) => transfer::update_buffer(range, bytes),
            Self::ClearColor(image, color, ranges) => transfer::clear_color_image(device, image, *color, ranges),
            Self::DecodeZeroed(image, range) => transfer::decode_zeroed_image(device, image, range),
            Self::ClearDepthStencil(image, value, ranges) => {
                transfer::clear_depth_stencil_image(device, image, *value, ranges)
            }
        }
    }
}
