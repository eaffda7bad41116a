//! Images, and the views through which shaders and the renderer reach them.

#[cfg(test)]
pub(crate) mod fixture;
mod layout;
mod view;

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, OnceLock};

use ash::vk;
pub(crate) use layout::{Contents, Plane};
pub use layout::{MAX_IMAGE_LAYERS, MAX_IMAGE_LEVELS, MAX_IMAGE_PLANE_SIZE, MAX_IMAGE_SIZE, MAX_IMAGE_SIZE_3D};
use smallvec::SmallVec;
pub(crate) use view::Texels;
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
    pub flags: vk::ImageCreateFlags,
}

impl ImageInfo {
    /// In texels.
    pub fn level_extent(&self, level: u32) -> vk::Extent3D {
        let shrink = |size: u32| size.unbounded_shr(level).max(1);
        let vk::Extent3D { width, height, depth } = self.extent;
        vk::Extent3D { width: shrink(width), height: shrink(height), depth: shrink(depth) }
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
    size: u64,
    placement: OnceLock<Placement>,
    /// A bit for each level whose blocks were written through an uncompressed view, and are yet to be decoded.
    pub(crate) stale_levels: AtomicU32,
}

impl Image {
    pub fn new(info: &ImageInfo) -> Result<Arc<Self>> {
        info.check()?;
        let (planes, size) = layout::lay_out(info)?;
        Ok(Arc::new(Self { info: *info, planes, size, placement: OnceLock::new(), stale_levels: AtomicU32::new(0) }))
    }

    /// The bytes of memory that the image needs.
    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn bind(&self, memory: Arc<Memory>, offset: u64) -> Result<()> {
        let placement = Placement::new(memory, offset, self.size)?;
        self.placement.set(placement).map_err(|_| Error::Invalid("the image is already bound to memory".into()))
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

    pub(crate) fn address(&self) -> Result<u64> {
        self.placement.get().map(Placement::address).ok_or_else(|| Error::Invalid("the image has no memory".into()))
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
