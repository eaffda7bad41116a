//! Copies that the host makes to and from images. Its opaque layout is that of any other copy: packed rows.

use ash::vk;
use scoria_driver::transfer;

use crate::command::plain_region;
use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, member};

/// A region whose offset is the address of the host's memory.
macro_rules! addressed {
    ($region:ident) => {
        vk::BufferImageCopy {
            buffer_offset: $region.p_host_pointer as u64,
            buffer_row_length: $region.memory_row_length,
            buffer_image_height: $region.memory_image_height,
            image_subresource: $region.image_subresource,
            image_offset: $region.image_offset,
            image_extent: $region.image_extent,
        }
    };
}

pub fn memory_to_image(device: &Device, info: &In<vk::CopyMemoryToImageInfoEXT>) -> Result {
    let image = member!(info.dst_image).object();
    for region in member!(info.p_regions[region_count]) {
        // SAFETY: the application vouches for the region's memory.
        unsafe { transfer::copy_memory_to_image(&device.driver, image, &addressed!(region)) }?;
    }
    Ok(())
}

pub fn image_to_memory(device: &Device, info: &In<vk::CopyImageToMemoryInfoEXT>) -> Result {
    let image = member!(info.src_image).object();
    for region in member!(info.p_regions[region_count]) {
        // SAFETY: the application vouches for the region's memory.
        unsafe { transfer::copy_image_to_memory(&device.driver, image, &addressed!(region)) }?;
    }
    Ok(())
}

pub fn image_to_image(device: &Device, info: &In<vk::CopyImageToImageInfoEXT>) -> Result {
    let (from, to) = (member!(info.src_image).object(), member!(info.dst_image).object());
    let regions = member!(info.p_regions[region_count]).iter().map(|region| {
        plain_region!(region, ImageCopy { src_subresource, src_offset, dst_subresource, dst_offset, extent })
    });
    Ok(transfer::copy_image(&device.driver, from, to, &Vec::from_iter(regions))?)
}

/// Images have one layout.
pub fn transition(_: &Device, _: &[In<vk::HostImageLayoutTransitionInfoEXT>]) -> Result {
    Ok(())
}
