//! Keeps the decoded copy of a compressed image in step with its blocks.

use std::sync::atomic::Ordering;

use ash::vk;
use scoria_translate::Key;

use super::region::{Bounds, Piece, Region};
use crate::image::Contents;
use crate::{Device, Image, Result};

/// How many times longer a byte takes to decode than to copy, roughly.
const COST: u64 = 32;

/// Decodes the levels that shaders or the renderer have written through uncompressed views.
/// A queue calls this wherever earlier writes become visible to later commands.
pub fn decode_written_blocks(device: &Device) -> Result<()> {
    for image in device.resources.block_images() {
        decode_levels(device, &image, image.stale_levels.swap(0, Ordering::Relaxed))?;
    }
    Ok(())
}

/// Decodes the linear images that the host has changed. A queue calls this before each submission.
pub fn decode_mapped_blocks(device: &Device) -> Result<()> {
    device.resources.block_images().iter().try_for_each(|image| decode_if_changed(device, image))
}

/// Brings a compressed image up to date with memory that started as zeros, which need not decode to zeros.
pub fn decode_zeroed_image(device: &Device, image: &Image, range: &vk::ImageSubresourceRange) -> Result<()> {
    image.levels(range.base_mip_level, range.level_count)?.try_for_each(|mip_level| {
        let vk::ImageSubresourceRange { aspect_mask, base_array_layer, layer_count, .. } = *range;
        let layers = vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer, layer_count };
        let bounds = Bounds::new(image, &layers, Default::default(), image.info.level_extent(mip_level))?;
        decode(device, image, bounds)
    })
}

/// Hashing the blocks is many times faster than decoding them.
pub(super) fn decode_if_changed(device: &Device, image: &Image) -> Result<()> {
    if !image.info.has_mapped_blocks() {
        return Ok(());
    }
    let start = image.address(image.plane(vk::ImageAspectFlags::COLOR)?)?;
    // SAFETY: this is the image's memory. If the host is writing it, no command reads what these bytes decode to.
    let hash =
        Some(Key::of_hashable(&unsafe { std::slice::from_raw_parts(start as *const u8, image.size() as usize) }));
    if *image.decoded_hash.lock() != hash {
        decode_levels(device, image, u32::MAX)?;
        *image.decoded_hash.lock() = hash;
    }
    Ok(())
}

/// `levels` has a bit for each.
fn decode_levels(device: &Device, image: &Image, levels: u32) -> Result<()> {
    (0..image.info.levels).filter(|level| levels >> level & 1 != 0).try_for_each(|level| {
        decode(device, image, Bounds::whole(image, image.plane(vk::ImageAspectFlags::COLOR)?, level))
    })
}

/// Decodes some blocks, if the image is compressed.
pub(super) fn decode(device: &Device, image: &Image, bounds: Bounds) -> Result<()> {
    for plane in &image.planes {
        let Contents::Decoded(codec) = plane.contents else { continue };
        *image.decoded_hash.lock() = None;
        let blocks = Region::of_image(image, image.plane(vk::ImageAspectFlags::COLOR)?, bounds)?;
        let [width, height] = codec.block_size();
        let in_texels = |[x, y, slice]: [u32; 3]| [x * width, y * height, slice];
        let texel_bounds = Bounds { origin: in_texels(bounds.origin), size: in_texels(bounds.size), ..bounds };
        let texels = Region::of_image(image, plane, texel_bounds)?;
        let (block_bytes, decoded_bytes) = (codec.block_bytes() as usize, (width * plane.format.bytes) as usize);
        blocks.for_each_piece(device, COST, |piece| {
            // No row of blocks is long enough to be cut, so the piece is a whole one.
            let rows = Piece { bytes: 0..texels.size[0], row: piece.row * u64::from(height), slice: piece.slice };
            let pitch = texels.row_pitch as usize;
            // SAFETY: the piece lies in the region, which nothing writes during a transfer that reads it.
            let source = unsafe { std::slice::from_raw_parts(blocks.pointer(&piece), piece.len()) };
            let length = (height as usize - 1) * pitch + rows.len();
            // SAFETY: these are the rows that the piece decodes to, which lie in the plane and are this task's alone.
            let target = unsafe { std::slice::from_raw_parts_mut(texels.pointer(&rows), length) };
            for (index, block) in source.chunks_exact(block_bytes).enumerate() {
                codec.decode(block, &mut target[index * decoded_bytes..], pitch);
            }
        });
    }
    Ok(())
}
