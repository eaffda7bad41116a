//! Copies between buffers and images.

use ash::vk;

use super::decode::decode;
use super::region::{Bounds, Piece, Region, Span};
use super::stream;
use crate::image::Plane;
use crate::{Buffer, BufferRange, Device, Error, Image, Result};

pub fn copy_buffer(device: &Device, source: &Buffer, target: &Buffer, regions: &[vk::BufferCopy]) -> Result<()> {
    regions.iter().try_for_each(|region| {
        let (from, to) = (source.range(region.src_offset, region.size), target.range(region.dst_offset, region.size));
        copy(device, Region::of_bytes(Span::of(&from), region.size)?, Region::of_bytes(Span::of(&to), region.size)?)
    })
}

pub fn update_buffer(target: &BufferRange, bytes: &[u8]) -> Result<()> {
    let size = bytes.len() as u64;
    let start = Region::of_bytes(Span::of(target), size)?.pointer(&Piece { bytes: 0..size, row: 0, slice: 0 });
    // SAFETY: the piece is as long as the slice.
    unsafe { start.copy_from(bytes.as_ptr(), bytes.len()) };
    Ok(())
}

pub fn copy_buffer_to_image(
    device: &Device,
    source: &Buffer,
    target: &Image,
    regions: &[vk::BufferImageCopy],
) -> Result<()> {
    regions.iter().try_for_each(|region| {
        upload(device, Span::of(&source.range(region.buffer_offset, vk::WHOLE_SIZE)), target, region)
    })
}

/// The span starts at the region's offset.
pub(super) fn upload(device: &Device, source: Span, target: &Image, region: &vk::BufferImageCopy) -> Result<()> {
    let (in_buffer, plane, bounds) = packed(source, target, region)?;
    write_plane(device, in_buffer, target, plane, bounds)
}

pub fn copy_image_to_buffer(
    device: &Device,
    source: &Image,
    target: &Buffer,
    regions: &[vk::BufferImageCopy],
) -> Result<()> {
    regions.iter().try_for_each(|region| {
        download(device, source, Span::of(&target.range(region.buffer_offset, vk::WHOLE_SIZE)), region)
    })
}

/// The span starts at the region's offset.
pub(super) fn download(device: &Device, source: &Image, target: Span, region: &vk::BufferImageCopy) -> Result<()> {
    let (in_buffer, plane, bounds) = packed(target, source, region)?;
    copy(device, Region::of_image(source, plane, bounds)?, in_buffer)
}

pub fn copy_image(device: &Device, source: &Image, target: &Image, regions: &[vk::ImageCopy]) -> Result<()> {
    for region in regions {
        let from = Bounds::new(source, &region.src_subresource, region.src_offset, region.extent)?;
        // The extent counts the source's texels, and a block of one image may be a texel of the other.
        let to = Bounds {
            size: from.size,
            ..Bounds::new(target, &region.dst_subresource, region.dst_offset, region.extent)?
        };
        for (read, written) in
            source.planes(region.src_subresource.aspect_mask).zip(target.planes(region.dst_subresource.aspect_mask))
        {
            write_plane(device, Region::of_image(source, read, from)?, target, written, to)?;
        }
    }
    Ok(())
}

/// Copies into a plane, and keeps what the image promises of its contents.
fn write_plane(device: &Device, from: Region, image: &Image, plane: &Plane, bounds: Bounds) -> Result<()> {
    let to = Region::of_image(image, plane, bounds)?;
    copy(device, from, to)?;
    if plane.format.vk == vk::Format::X8_D24_UNORM_PACK32 {
        clear_top_bytes(device, to);
    }
    decode(device, image, bounds)
}

/// The side of a copy that is not in the image, and where the other is.
fn packed<'a>(
    span: Span<'a>,
    image: &'a Image,
    region: &vk::BufferImageCopy,
) -> Result<(Region<'a>, &'a Plane, Bounds)> {
    let plane = image.plane(region.image_subresource.aspect_mask)?;
    let bounds = Bounds::new(image, &region.image_subresource, region.image_offset, region.image_extent)?;
    let in_image = Region::of_image(image, plane, bounds)?;
    let vk::Extent3D { width, height, .. } = region.image_extent;
    let [across, down] =
        plane.format.blocks([region.buffer_row_length.max(width), region.buffer_image_height.max(height)]);
    let row_pitch = u64::from(across) * u64::from(plane.format.bytes);
    let slice_pitch = row_pitch.saturating_mul(down.into());
    Ok((Region::of_buffer(span, in_image.size, row_pitch, slice_pitch)?, plane, bounds))
}

pub(super) fn copy(device: &Device, from: Region, to: Region) -> Result<()> {
    if from.size != to.size {
        return Err(Error::Invalid("the two sides of a copy differ in texel size or in sample count".into()));
    }
    let total = to.size.iter().product();
    // SAFETY: the piece lies in both regions.
    to.for_each_piece(device, 1, |piece| unsafe {
        stream::copy(device.level, total, from.pointer(&piece), to.pointer(&piece), piece.len())
    });
    Ok(())
}

/// The byte above 24 bits of depth may be anything in the source, but the renderer compares whole words.
fn clear_top_bytes(device: &Device, depths: Region) {
    depths.for_each_piece(device, 1, |piece| {
        // SAFETY: the piece lies in the region, and is this task's alone.
        let bytes = unsafe { std::slice::from_raw_parts_mut(depths.pointer(&piece), piece.len()) };
        for word in bytes.as_chunks_mut().0 {
            *word = (u32::from_le_bytes(*word) & 0x00ff_ffff).to_le_bytes();
        }
    });
}
