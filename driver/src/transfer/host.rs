//! Copies to and from the host's own memory. In their regions, the offset into a buffer is an address.

use ash::vk;

use super::copy::{download, upload};
use super::region::Span;
use crate::{Device, Image, Result};

/// # Safety
/// The texels of the region are readable at its address.
pub unsafe fn copy_memory_to_image(device: &Device, target: &Image, region: &vk::BufferImageCopy) -> Result<()> {
    // SAFETY: the caller's promise.
    upload(device, unsafe { Span::unbounded(region.buffer_offset) }, target, region)
}

/// # Safety
/// The texels of the region are writable at its address.
pub unsafe fn copy_image_to_memory(device: &Device, source: &Image, region: &vk::BufferImageCopy) -> Result<()> {
    // SAFETY: the caller's promise.
    download(device, source, unsafe { Span::unbounded(region.buffer_offset) }, region)
}
