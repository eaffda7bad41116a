//! Buffers and 2D images, each with memory of its own, made from and read into the host's slices.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use crate::{Buffer, Device, Format, Image, ImageInfo, ImageView, Memory, Result, ViewInfo, transfer};

pub fn buffer<T: Pod>(device: &Device, values: &[T]) -> Result<Arc<Buffer>> {
    let buffer = zeroed_buffer(device, size_of_val(values) as u64)?;
    transfer::update_buffer(&buffer.all(), bytemuck::cast_slice(values))?;
    Ok(buffer)
}

pub fn read_buffer<T: Pod>(buffer: &Buffer) -> Vec<T> {
    let range = buffer.all();
    (0..).step_by(size_of::<T>()).map_while(|offset| range.read(offset)).collect()
}

/// An image of one level that holds zeros: a render target or a storage image.
pub fn image(device: &Device, format: vk::Format, size: [u32; 2]) -> Result<Arc<ImageView>> {
    image_with_levels(device, format, size, 1)
}

/// An image that holds `texels`, row by row, with up to `levels` levels that are filtered from them.
pub fn texture<T: Pod>(
    device: &Device,
    format: vk::Format,
    size: [u32; 2],
    levels: u32,
    texels: &[T],
) -> Result<Arc<ImageView>> {
    let view = image_with_levels(device, format, size, levels.min(size[0].max(size[1]).max(1).ilog2() + 1))?;
    let image = &view.image;
    transfer::copy_buffer_to_image(device, &*buffer(device, texels)?, image, &[whole_copy(image)])?;
    let corners = |level: u32| {
        let extent = image.info.level_extent(level);
        [vk::Offset3D::default(), vk::Offset3D { x: extent.width as i32, y: extent.height as i32, z: 1 }]
    };
    for level in 1..image.info.levels {
        let blit = vk::ImageBlit {
            src_subresource: subresource(image, level - 1),
            src_offsets: corners(level - 1),
            dst_subresource: subresource(image, level),
            dst_offsets: corners(level),
        };
        transfer::blit_image(device, image, image, &[blit], vk::Filter::LINEAR)?;
    }
    Ok(view)
}

/// The texels of an image's first level, row by row.
pub fn read_image<T: Pod>(device: &Device, image: &Image) -> Result<Vec<T>> {
    let ImageInfo { extent, format, .. } = image.info;
    let copy = zeroed_buffer(device, u64::from(extent.width) * u64::from(extent.height) * u64::from(format.bytes))?;
    transfer::copy_image_to_buffer(device, image, &copy, &[whole_copy(image)])?;
    Ok(read_buffer(&copy))
}

fn zeroed_buffer(device: &Device, size: u64) -> Result<Arc<Buffer>> {
    let buffer = Buffer::new(device, size)?;
    buffer.bind(Memory::allocate(size)?, 0).map(|()| buffer)
}

fn image_with_levels(device: &Device, format: vk::Format, size: [u32; 2], levels: u32) -> Result<Arc<ImageView>> {
    let format = Format::supported(format)?;
    let image = Image::new(&ImageInfo {
        image_type: vk::ImageType::TYPE_2D,
        format,
        extent: vk::Extent3D { width: size[0], height: size[1], depth: 1 },
        levels,
        layers: 1,
        samples: 1,
        linear: false,
        is_attachment_only: false,
        flags: vk::ImageCreateFlags::empty(),
    })?;
    image.bind(Memory::allocate(image.size())?, 0)?;
    let range = vk::ImageSubresourceRange::default().aspect_mask(format.aspects).level_count(levels).layer_count(1);
    let info = ViewInfo::new(vk::ImageViewType::TYPE_2D, format, range);
    ImageView::new(device, image, &info)
}

fn subresource(image: &Image, level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(image.info.format.aspects).mip_level(level).layer_count(1)
}

fn whole_copy(image: &Image) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default().image_subresource(subresource(image, 0)).image_extent(image.info.extent)
}
