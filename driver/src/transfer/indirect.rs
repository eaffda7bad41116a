//! Copies whose regions are read from device memory when they run, and name their memory by device addresses.

use ash::vk;
use bytemuck::Pod;

use super::copy::{copy, upload};
use super::region::{Region, Span};
use crate::{Device, Error, Image, Result};

#[derive(Clone, Copy)]
pub struct IndirectRegions {
    pub address: u64,
    pub stride: u64,
    pub count: u32,
}

impl IndirectRegions {
    pub(crate) fn copy_memory(self, device: &Device) -> Result<()> {
        self.for_each(device, |[from, to, size]: [u64; 3]| {
            let [from, to] = [from, to].map(|address| device.range_at(address, size));
            copy(device, Region::of_bytes(Span::of(&from), size)?, Region::of_bytes(Span::of(&to), size)?)
        })
    }

    pub(crate) fn copy_to_image(self, device: &Device, target: &Image) -> Result<()> {
        self.for_each(device, |[low, high, row_length, image_height, words @ ..]: [u32; 14]| {
            let [aspects, mip_level, base_array_layer, layer_count, x, y, _, width, height, _] = words;
            let aspect_mask = vk::ImageAspectFlags::from_raw(aspects);
            // Here alone, Vulkan names the slices of a 3D image as layers.
            let region = vk::BufferImageCopy::default()
                .buffer_row_length(row_length)
                .buffer_image_height(image_height)
                .image_subresource(vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer, layer_count })
                .image_offset(vk::Offset3D { x: x as i32, y: y as i32, z: base_array_layer as i32 })
                .image_extent(vk::Extent3D { width, height, depth: layer_count });
            let source = device.range_at(u64::from(high) << 32 | u64::from(low), vk::WHOLE_SIZE);
            upload(device, Span::of(&source), target, &region)
        })
    }

    fn for_each<T: Pod>(self, device: &Device, perform: impl Fn(T) -> Result<()>) -> Result<()> {
        let regions = device.range_at(self.address, vk::WHOLE_SIZE);
        (0..self.count).try_for_each(|index| {
            let outside = || Error::Invalid(format!("region {index} of an indirect copy is not in device memory"));
            perform(regions.read(self.stride.saturating_mul(index.into())).ok_or_else(outside)?)
        })
    }
}
