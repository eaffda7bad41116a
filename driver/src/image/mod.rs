//! Images, and the views through which shaders and the renderer reach them.

mod conversion;
#[cfg(test)]
pub(crate) mod fixture;
mod layout;
mod texels;
mod view;

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, OnceLock};

use ash::vk;
pub use conversion::YcbcrConversion;
pub(crate) use layout::{Contents, Plane};
pub use layout::{MAX_IMAGE_LAYERS, MAX_IMAGE_LEVELS, MAX_IMAGE_PLANE_SIZE, MAX_IMAGE_SIZE, MAX_IMAGE_SIZE_3D};
use parking_lot::Mutex;
use scoria_translate::Key;
use smallvec::SmallVec;
pub(crate) use texels::Texels;
pub use view::{ImageView, Surface, ViewInfo};

use crate::memory::Placement;
use crate::{Error, Format, Memory, Result};

#[derive(Clone, Copy, Debug)]
pub struct ImageInfo {
    pub image_type: vk::ImageType,
    pub format: &'static Format,
    pub extent: vk::Extent3D,
    pub levels: u32,
    pub layers: u32,
    pub samples: u32,
    /// Rows are tightly packed, for the host to read and write.
    pub linear: bool,
    /// Shaders cannot read it, except as an input attachment.
    pub is_attachment_only: bool,
    pub flags: vk::ImageCreateFlags,
}

impl ImageInfo {
    /// In texels.
    pub fn level_extent(&self, level: u32) -> vk::Extent3D {
        let shrink = |size: u32| size.unbounded_shr(level).max(1);
        let vk::Extent3D { width, height, depth } = self.extent;
        vk::Extent3D { width: shrink(width), height: shrink(height), depth: shrink(depth) }
    }

    /// The width and height of a level, in samples that each stand for this many texels.
    pub(crate) fn sample_counts(&self, level: u32, [across, down]: [u32; 2]) -> [u32; 2] {
        let extent = self.level_extent(level);
        [extent.width.div_ceil(across), extent.height.div_ceil(down)]
    }

    /// Whether each plane is bound to memory by itself.
    pub fn is_disjoint(&self) -> bool {
        self.format.is_planar() && self.flags.contains(vk::ImageCreateFlags::DISJOINT)
    }

    /// Whether the host may write compressed blocks unseen.
    pub(crate) fn has_mapped_blocks(&self) -> bool {
        self.linear && self.format.is_compressed()
    }

    pub(crate) fn is_3d(&self) -> bool {
        self.image_type == vk::ImageType::TYPE_3D
    }

    fn check(&self) -> Result<()> {
        let limits = [
            ("width", self.extent.width, MAX_IMAGE_SIZE),
            ("height", self.extent.height, MAX_IMAGE_SIZE),
            ("depth", self.extent.depth, if self.is_3d() { MAX_IMAGE_SIZE_3D } else { 1 }),
            ("level count", self.levels, MAX_IMAGE_LEVELS),
            ("layer count", self.layers, if self.is_3d() { 1 } else { MAX_IMAGE_LAYERS }),
            ("sample count", self.samples, if self.is_3d() { 1 } else { 64 }),
        ];
        match limits.iter().find(|(_, value, limit)| !(1..=*limit).contains(value)) {
            Some((name, value, limit)) => {
                Err(Error::Invalid(format!("an image's {name} is {value}, not 1 to {limit}")))
            }
            None => Ok(()),
        }
    }
}

pub struct Image {
    pub info: ImageInfo,
    pub(crate) planes: SmallVec<[Plane; 2]>,
    backings: Vec<Backing>,
    /// A bit for each level whose blocks were written through an uncompressed view, and are yet to be decoded.
    pub(crate) stale_levels: AtomicU32,
    /// Of the mapped blocks, if the decoded copy was made from all of them at once.
    pub(crate) decoded_hash: Mutex<Option<Key>>,
}

/// A block of memory that holds one plane or several.
struct Backing {
    size: u64,
    placement: OnceLock<Placement>,
}

impl Backing {
    fn bind(&self, memory: Arc<Memory>, offset: u64) -> Result<()> {
        let placement = Placement::new(memory, offset, self.size)?;
        self.placement.set(placement).map_err(|_| Error::Invalid("the image is already bound to memory".into()))
    }
}

impl Image {
    pub fn new(info: &ImageInfo) -> Result<Arc<Self>> {
        info.check()?;
        let (planes, sizes) = layout::lay_out(info)?;
        let backings: Vec<_> = sizes.into_iter().map(|size| Backing { size, placement: OnceLock::new() }).collect();
        if info.has_mapped_blocks() {
            // These are decoded unasked, so never into memory that another resource may alias.
            backings[1..].iter().try_for_each(|decoded| decoded.bind(Memory::allocate(decoded.size)?, 0))?;
        }
        Ok(Arc::new(Self { info: *info, planes, backings, stale_levels: 0.into(), decoded_hash: Mutex::default() }))
    }

    /// The bytes of memory that the image needs, unless it is disjoint.
    pub fn size(&self) -> u64 {
        self.backings[0].size
    }

    pub fn bind(&self, memory: Arc<Memory>, offset: u64) -> Result<()> {
        self.backings[0].bind(memory, offset)
    }

    /// The bytes of memory that one plane of a disjoint image needs.
    pub fn plane_size(&self, aspect: vk::ImageAspectFlags) -> Result<u64> {
        Ok(self.backings[self.plane(aspect)?.backing].size)
    }

    pub fn bind_plane(&self, aspect: vk::ImageAspectFlags, memory: Arc<Memory>, offset: u64) -> Result<()> {
        self.backings[self.plane(aspect)?.backing].bind(memory, offset)
    }

    /// The bytes of one layer of a level, with no gaps between its rows.
    pub fn packed_size(&self, subresource: &vk::ImageSubresource) -> Result<u64> {
        let plane = self.plane(subresource.aspect_mask)?;
        let level = plane.levels[self.levels(subresource.mip_level, 1)?.start as usize];
        Ok([plane.format.bytes, level.width, level.height, level.slices / self.info.layers]
            .map(u64::from)
            .iter()
            .product())
    }

    pub fn subresource_layout(&self, subresource: &vk::ImageSubresource) -> Result<vk::SubresourceLayout> {
        let level = self.plane(subresource.aspect_mask)?.levels[self.levels(subresource.mip_level, 1)?.start as usize];
        let layer_size = level.slice_pitch * u64::from(level.slices / self.info.layers);
        Ok(vk::SubresourceLayout {
            offset: level.offset + layer_size * u64::from(subresource.array_layer),
            size: layer_size,
            row_pitch: level.row_pitch,
            array_pitch: layer_size,
            depth_pitch: level.slice_pitch,
        })
    }

    /// What the offsets of the plane's levels count from.
    pub(crate) fn address(&self, plane: &Plane) -> Result<u64> {
        self.backings[plane.backing]
            .placement
            .get()
            .map(Placement::address)
            .ok_or_else(|| Error::Invalid("the image has no memory".into()))
    }

    /// The planes that hold any of the aspects.
    pub(crate) fn planes(&self, aspects: vk::ImageAspectFlags) -> impl Iterator<Item = &Plane> {
        self.planes.iter().filter(move |plane| matches!(plane.contents, Contents::Aspect(one) if aspects.contains(one)))
    }

    /// The first plane that holds one of the aspects.
    pub(crate) fn plane(&self, aspects: vk::ImageAspectFlags) -> Result<&Plane> {
        let missing = || Error::Invalid(format!("an image of {:?} has no {aspects:?} aspect", self.info.format));
        self.planes(aspects).next().ok_or_else(missing)
    }

    /// Checks a range of levels, and resolves `vk::REMAINING_MIP_LEVELS`.
    pub(crate) fn levels(&self, first: u32, count: u32) -> Result<Range<u32>> {
        subrange("level", first, count, self.info.levels)
    }
}

/// Checks a range of levels or layers. The largest count stands for all that remain.
pub(crate) fn subrange(name: &str, first: u32, count: u32, total: u32) -> Result<Range<u32>> {
    let end = if count == u32::MAX { total } else { first.saturating_add(count) };
    if first >= end || end > total {
        return Err(Error::Invalid(format!("{name}s {first}..{end} are not among the image's {total}")));
    }
    Ok(first..end)
}
