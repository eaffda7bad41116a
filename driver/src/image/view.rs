//! A range of an image's levels and layers, read in some format.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use super::{Image, Texels, YcbcrConversion, subrange};
use crate::descriptor::{Handle, Slot};
use crate::{Device, Format, Result};

#[derive(Clone, Copy, Debug)]
pub struct ViewInfo {
    pub view_type: vk::ImageViewType,
    pub format: &'static Format,
    pub components: vk::ComponentMapping,
    pub range: vk::ImageSubresourceRange,
    /// The finest level that is read, counted in the image's levels.
    pub min_lod: f32,
    /// The first and the count of the slices that a 3D view shows as a storage image.
    pub slices: Option<(u32, u32)>,
    pub conversion: Option<YcbcrConversion>,
}

impl ViewInfo {
    /// A view that shows the texels as they are.
    pub fn new(view_type: vk::ImageViewType, format: &'static Format, range: vk::ImageSubresourceRange) -> Self {
        Self { view_type, format, components: Default::default(), range, min_lod: 0.0, slices: None, conversion: None }
    }

    /// The levels and the layers.
    pub(super) fn ranges(&self, image: &Image) -> Result<(Range<u32>, Range<u32>)> {
        let levels = image.levels(self.range.base_mip_level, self.range.level_count)?;
        let total = image.info.layers * image.info.level_extent(levels.start).depth;
        let layers = match self.view_type {
            vk::ImageViewType::TYPE_3D => 0..total,
            _ => subrange("layer", self.range.base_array_layer, self.range.layer_count, total)?,
        };
        Ok((levels, layers))
    }
}

/// One layer of a view's first level: rows of texels, and each sample in a plane of its own.
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    pub address: *mut u8,
    pub width: u32,
    pub height: u32,
    pub row_pitch: usize,
    pub sample_pitch: usize,
    pub texel_bytes: usize,
}

// SAFETY: a surface only describes memory. Whoever goes through the address answers for that access.
unsafe impl Send for Surface {}
// SAFETY: as for `Send`.
unsafe impl Sync for Surface {}

pub struct ImageView {
    /// Dropped before the things that its record points to.
    slot: Slot,
    _texels: Texels,
    pub image: Arc<Image>,
    pub format: &'static Format,
    /// The plane that stands for colour, in a view of a multi-planar image.
    plane: Option<vk::ImageAspectFlags>,
    pub levels: Range<u32>,
    /// For a 3D image, slices of the first level.
    pub layers: Range<u32>,
}

impl ImageView {
    pub fn new(device: &Device, image: Arc<Image>, info: &ViewInfo) -> Result<Arc<Self>> {
        let texels = Texels::new(&image, info)?;
        if texels.key.exposes_blocks() || image.info.has_mapped_blocks() {
            device.resources.watch_blocks(&image);
        }
        let slot = device.resources.reserve()?;
        slot.publish(texels.key.into_bits(), texels.record);
        let (levels, layers) = info.ranges(&image)?;
        let plane = image.info.format.is_planar().then_some(info.range.aspect_mask);
        Ok(Arc::new(Self { slot, _texels: texels, image, format: info.format, plane, levels, layers }))
    }

    pub fn samples(&self) -> u32 {
        self.image.info.samples
    }

    /// Gives nothing if the view has no such aspect or layer. The memory lives as long as the view.
    pub fn surface(&self, aspect: vk::ImageAspectFlags, layer: u32) -> Option<Surface> {
        let plane = self.image.planes(self.plane.unwrap_or(aspect)).next()?;
        let level = &plane.levels[self.levels.start as usize];
        let slice = self.layers.clone().nth(layer as usize)? * self.samples();
        if plane.format.is_compressed() {
            self.image.stale_levels.fetch_or(1 << self.levels.start, Ordering::Relaxed);
        }
        Some(Surface {
            address: (self.image.address(plane).ok()? + level.offset + level.slice_pitch * u64::from(slice)) as *mut u8,
            width: level.width,
            height: level.height,
            row_pitch: level.row_pitch as usize,
            sample_pitch: level.slice_pitch as usize,
            texel_bytes: plane.format.bytes as usize,
        })
    }

    pub(crate) fn handle(&self) -> Handle {
        self.slot.handle()
    }
}
