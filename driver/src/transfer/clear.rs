//! Fills buffers and images with one value.

use ash::vk;
use fearless_simd::dispatch;

use super::region::{Bounds, Region, Span};
use crate::image::subrange;
use crate::{BufferRange, Device, Error, Image, Result};

/// Fills as many whole words as the range holds.
pub fn fill_buffer(device: &Device, target: &BufferRange, word: u32) -> Result<()> {
    fill(device, Region::of_bytes(Span::of(target), target.size() & !3)?, &word.to_le_bytes());
    Ok(())
}

/// `color` holds the bits of floats or of integers, as the format has.
pub fn clear_color_image(
    device: &Device,
    image: &Image,
    color: [u32; 4],
    ranges: &[vk::ImageSubresourceRange],
) -> Result<()> {
    if image.info.format.block_size() != [1, 1] || image.info.format.word_count() > color.len() {
        return Err(Error::Invalid(format!("an image of {:?} cannot be cleared", image.info.format)));
    }
    clear(device, image, vk::ImageAspectFlags::COLOR, color, ranges)
}

pub fn clear_depth_stencil_image(
    device: &Device,
    image: &Image,
    value: vk::ClearDepthStencilValue,
    ranges: &[vk::ImageSubresourceRange],
) -> Result<()> {
    clear(device, image, vk::ImageAspectFlags::DEPTH, [value.depth.to_bits(), 0, 0, 0], ranges)?;
    clear(device, image, vk::ImageAspectFlags::STENCIL, [value.stencil & 0xff, 0, 0, 0], ranges)
}

fn clear(
    device: &Device,
    image: &Image,
    aspect: vk::ImageAspectFlags,
    value: [u32; 4],
    ranges: &[vk::ImageSubresourceRange],
) -> Result<()> {
    for range in ranges.iter().filter(|range| range.aspect_mask.contains(aspect)) {
        let plane = image.plane(aspect)?;
        let words = plane.format.encode(value);
        let layers = subrange("layer", range.base_array_layer, range.layer_count, image.info.layers)?;
        for level in image.levels(range.base_mip_level, range.level_count)? {
            let mut bounds = Bounds::whole(image, plane, level);
            if !image.info.is_3d() {
                (bounds.origin[2], bounds.size[2]) = (layers.start, layers.len() as u32);
            }
            fill(
                device,
                Region::of_image(image, plane, bounds)?,
                &bytemuck::bytes_of(&words)[..plane.format.bytes as usize],
            );
        }
    }
    Ok(())
}

fn fill(device: &Device, region: Region, texel: &[u8]) {
    /// Three cache lines: a whole number of texels of any size.
    const PATTERN_BYTES: usize = 192;
    let pattern: [u8; PATTERN_BYTES] = std::array::from_fn(|index| texel[index % texel.len()]);
    region.for_each_piece(device, 1, |piece| {
        // SAFETY: the piece lies in the region, and is this task's alone.
        let (whole, rest) =
            unsafe { std::slice::from_raw_parts_mut(region.pointer(&piece), piece.len()) }.as_chunks_mut();
        dispatch!(device.level, _ => whole.fill(pattern));
        rest.copy_from_slice(&pattern[..rest.len()]);
    });
}
