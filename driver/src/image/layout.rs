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
pub const MAX_IMAGE_SIZE_3D: u32 = 4096;
pub const MAX_IMAGE_LAYERS: u32 = 2048;
pub const MAX_IMAGE_LEVELS: u32 = MAX_IMAGE_SIZE.ilog2() + 1;

const CACHE_LINE: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contents {
    /// What the application put there: the colours or one plane of them, the depth, or the stencil.
    Aspect(vk::ImageAspectFlags),
    /// The texels that the blocks of the colour plane decode to.
    Decoded(Codec),
}

pub(crate) struct Plane {
    pub contents: Contents,
    pub format: &'static Format,
    /// How many of the image's texels each of the plane's stands for, across and down.
    pub subsampling: [u32; 2],
    /// Which of the image's blocks of memory holds it.
    pub backing: usize,
    pub levels: Vec<Level>,
}

/// Its sizes count blocks if the plane is compressed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    /// From the start of the plane's block of memory.
    pub offset: u64,
    pub width: u32,
    pub height: u32,
    pub slices: u32,
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

/// The planes of an image, and the size in bytes of each block of memory that holds some.
pub(super) fn lay_out(info: &ImageInfo) -> Result<(SmallVec<[Plane; 2]>, Vec<u64>)> {
    let (mut planes, mut sizes, mut end) = (SmallVec::new(), Vec::new(), 0);
    let is_split = info.is_disjoint() || info.has_mapped_blocks();
    for (contents, format, subsampling) in plane_formats(info) {
        if is_split && end > 0 {
            sizes.push(std::mem::take(&mut end) + OVERREAD);
        }
        let start = end;
        let mut levels = Vec::new();
        for index in 0..info.levels {
            let level = lay_out_level(info, format, subsampling, index, end);
            end += (level.slice_pitch * u64::from(level.slices)).next_multiple_of(RESOURCE_ALIGNMENT);
            levels.push(level);
        }
        if end - start > MAX_IMAGE_PLANE_SIZE {
            return Err(Error::OutOfMemory { bytes: end - start, purpose: "an image, which is limited to 2 GiB" });
        }
        planes.push(Plane { contents, format, subsampling, backing: sizes.len(), levels });
    }
    sizes.push(end + OVERREAD);
    Ok((planes, sizes))
}

/// What each plane holds, its format and its subsampling.
fn plane_formats(info: &ImageInfo) -> impl Iterator<Item = (Contents, &'static Format, [u32; 2])> {
    use vk::ImageAspectFlags as Aspect;
    let format = info.format;
    let has = |aspect: &Aspect| format.aspects.contains(*aspect) && !format.is_planar();
    let aspects = [Aspect::COLOR, Aspect::DEPTH, Aspect::STENCIL].into_iter().filter(has);
    let twin =
        format.codec().and_then(Codec::twin).filter(|_| info.flags.contains(vk::ImageCreateFlags::MUTABLE_FORMAT));
    let decoded = format.codec().into_iter().chain(twin).map(|codec| (Contents::Decoded(codec), format.decoded()));
    let whole = aspects.map(|aspect| (Contents::Aspect(aspect), format.plane(aspect))).chain(decoded);
    let parts = format.planar_parts().map(|part| (Contents::Aspect(part.aspect), part.format, part.subsampling));
    whole.map(|(contents, format)| (contents, format, [1, 1])).chain(parts)
}

fn lay_out_level(info: &ImageInfo, format: &Format, subsampling: [u32; 2], index: u32, offset: u64) -> Level {
    let texels = info.sample_counts(index, subsampling);
    // A decoded plane holds whole blocks too.
    let [width, height] =
        format.blocks([0, 1].map(|axis| texels[axis].next_multiple_of(info.format.block_size()[axis])));
    let row_bytes = u64::from(width) * u64::from(format.bytes);
    let row_pitch = if info.linear { row_bytes } else { padded(row_bytes) };
    let slices = info.level_extent(index).depth * info.layers * info.samples;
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
