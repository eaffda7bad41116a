//! Where an image's texels lie: plane after plane, then level after level, then slice after slice, in rows.
//! A slice is one depth of a 3D level, or one sample of one layer.

use ash::vk;
use smallvec::SmallVec;

use super::ImageInfo;
use crate::format::Codec;
use crate::memory::{OVERREAD, RESOURCE_ALIGNMENT};
use crate::{Error, Format, Result};

/// Generated code reaches the texels of a plane by signed 32-bit offsets.
pub const MAX_IMAGE_PLANE_SIZE: u64 = 1 << 31;
pub const MAX_IMAGE_SIZE: u32 = 16384;
pub const MAX_IMAGE_SIZE_3D: u32 = 2048;
pub const MAX_IMAGE_LAYERS: u32 = 2048;
pub const MAX_IMAGE_LEVELS: u32 = MAX_IMAGE_SIZE.ilog2() + 1;

const CACHE_LINE: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contents {
    /// What the application put there: the colours, the depth or the stencil.
    Aspect(vk::ImageAspectFlags),
    /// The texels that the blocks of the colour plane decode to.
    Decoded(Codec),
}

pub(crate) struct Plane {
    pub contents: Contents,
    pub format: &'static Format,
    pub levels: Vec<Level>,
}

/// Its sizes count blocks if the plane is compressed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    /// From the start of the image.
    pub offset: u64,
    pub width: u32,
    pub height: u32,
    pub slices: u32,
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

/// The planes of an image, and its size in bytes.
pub(super) fn lay_out(info: &ImageInfo) -> Result<(SmallVec<[Plane; 2]>, u64)> {
    let mut end = 0;
    let mut planes = SmallVec::new();
    for (contents, format) in plane_formats(info) {
        let start = end;
        let mut levels = Vec::new();
        for index in 0..info.levels {
            let level = lay_out_level(info, format, index, end);
            end += (level.slice_pitch * u64::from(level.slices)).next_multiple_of(RESOURCE_ALIGNMENT);
            levels.push(level);
        }
        if end - start > MAX_IMAGE_PLANE_SIZE {
            return Err(Error::OutOfMemory { bytes: end - start, purpose: "an image, which is limited to 2 GiB" });
        }
        planes.push(Plane { contents, format, levels });
    }
    Ok((planes, end + OVERREAD))
}

fn plane_formats(info: &ImageInfo) -> impl Iterator<Item = (Contents, &'static Format)> {
    use vk::ImageAspectFlags as Aspect;
    let format = info.format;
    let aspects =
        [Aspect::COLOR, Aspect::DEPTH, Aspect::STENCIL].into_iter().filter(|&one| format.aspects.contains(one));
    let twin =
        format.codec().and_then(Codec::twin).filter(|_| info.flags.contains(vk::ImageCreateFlags::MUTABLE_FORMAT));
    let decoded = format.codec().into_iter().chain(twin).map(|codec| (Contents::Decoded(codec), format.decoded()));
    aspects.map(|aspect| (Contents::Aspect(aspect), format.plane(aspect))).chain(decoded)
}

fn lay_out_level(info: &ImageInfo, format: &Format, index: u32, offset: u64) -> Level {
    let extent = info.level_extent(index);
    // A decoded plane holds whole blocks too.
    let units =
        |texels: u32, axis: usize| texels.next_multiple_of(info.format.block_size()[axis]) / format.block_size()[axis];
    let (width, height) = (units(extent.width, 0), units(extent.height, 1));
    let row_bytes = u64::from(width) * u64::from(format.bytes);
    let row_pitch = if info.linear { row_bytes } else { padded(row_bytes) };
    let slices = extent.depth * info.layers * info.samples;
    Level { offset, width, height, slices, row_pitch, slice_pitch: row_pitch * u64::from(height) }
}

/// Starts long rows on cache lines, and keeps a column of texels from crowding into a few of the cache's sets.
fn padded(row_bytes: u64) -> u64 {
    match row_bytes.next_multiple_of(CACHE_LINE) {
        _ if row_bytes < CACHE_LINE => row_bytes.next_power_of_two(),
        lines if lines.is_multiple_of(8 * CACHE_LINE) => lines + CACHE_LINE,
        lines => lines,
    }
}
