//! Buffers and images with given contents, for tests.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

pub use crate::host::read_buffer as contents;
use crate::{Buffer, Device, Format, Image, ImageInfo, ImageView, Memory, Settings, ViewInfo, host, transfer};

pub fn device() -> Arc<Device> {
    Device::new(&Settings { cache_directory: None, ..Settings::from_env().unwrap() }).unwrap()
}

pub fn buffer<T: Pod>(device: &Device, values: &[T]) -> Arc<Buffer> {
    host::buffer(device, values).unwrap()
}

/// A 2D image of one level and one layer.
pub fn info(format: vk::Format, width: u32, height: u32) -> ImageInfo {
    ImageInfo {
        image_type: vk::ImageType::TYPE_2D,
        format: Format::known(format),
        extent: vk::Extent3D { width, height, depth: 1 },
        levels: 1,
        layers: 1,
        samples: 1,
        linear: false,
        is_attachment_only: false,
        flags: vk::ImageCreateFlags::MUTABLE_FORMAT,
    }
}

/// `texels` fills as many levels as it has texels for, one after another.
pub fn image<T: Pod>(device: &Device, info: ImageInfo, texels: &[T]) -> Arc<Image> {
    let image = Image::new(&info).unwrap();
    image.bind(Memory::allocate(image.size()).unwrap(), 0).unwrap();
    let (source, mut offset) = (buffer(device, &[texels, &[T::zeroed()]].concat()), 0);
    for level in 0..info.levels {
        if offset < size_of_val(texels) as u64 {
            transfer::copy_buffer_to_image(device, &source, &image, &[level_copy(&image, level).buffer_offset(offset)])
                .unwrap();
        }
        offset += level_bytes(&image, level);
    }
    image
}

pub fn texels<T: Pod>(device: &Device, image: &Image, level: u32) -> Vec<T> {
    let target = buffer(device, &vec![0u8; level_bytes(image, level) as usize]);
    transfer::copy_image_to_buffer(device, image, &target, &[level_copy(image, level)]).unwrap();
    contents(&target)
}

pub fn layers(image: &Image, mip_level: u32) -> vk::ImageSubresourceLayers {
    let aspect_mask = image.info.format.aspects;
    vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer: 0, layer_count: image.info.layers }
}

pub fn everything(image: &Image) -> vk::ImageSubresourceRange {
    let range = vk::ImageSubresourceRange::default().aspect_mask(image.info.format.aspects);
    range.level_count(vk::REMAINING_MIP_LEVELS).layer_count(vk::REMAINING_ARRAY_LAYERS)
}

pub fn view(device: &Device, image: &Arc<Image>, format: vk::Format) -> Arc<ImageView> {
    let view_type = if image.info.is_3d() { vk::ImageViewType::TYPE_3D } else { vk::ImageViewType::TYPE_2D_ARRAY };
    let info = ViewInfo::new(view_type, Format::known(format), everything(image));
    ImageView::new(device, image.clone(), &info).unwrap()
}

pub fn level_copy(image: &Image, level: u32) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default().image_subresource(layers(image, level)).image_extent(image.info.level_extent(level))
}

fn level_bytes(image: &Image, level: u32) -> u64 {
    let (plane, layout) = (&image.planes[0], &image.planes[0].levels[level as usize]);
    u64::from(layout.width * layout.height * layout.slices * plane.format.bytes)
}
