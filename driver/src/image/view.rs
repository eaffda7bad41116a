//! A range of an image's levels and layers, read in some format.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use super::{Contents, Image, subrange};
use crate::descriptor::{Handle, Slot};
use crate::sampling::{ImageKey, ImageRecord, LevelTable};
use crate::{Device, Error, Format, Result};

#[derive(Clone, Copy, Debug)]
pub struct ViewInfo {
    pub view_type: vk::ImageViewType,
    pub format: &'static Format,
    pub components: vk::ComponentMapping,
    pub range: vk::ImageSubresourceRange,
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
    pub levels: Range<u32>,
    /// For a 3D image, slices of the first level.
    pub layers: Range<u32>,
}

impl ImageView {
    pub fn new(device: &Device, image: Arc<Image>, info: &ViewInfo) -> Result<Arc<Self>> {
        let texels = Texels::new(&image, info)?;
        if texels.key.exposes_blocks() {
            device.resources.watch_blocks(&image);
        }
        let slot = device.resources.reserve()?;
        slot.publish(texels.key.into_bits(), texels.record);
        let (levels, layers) = ranges(&image, info)?;
        Ok(Arc::new(Self { slot, _texels: texels, image, format: info.format, levels, layers }))
    }

    pub fn samples(&self) -> u32 {
        self.image.info.samples
    }

    /// Gives nothing if the view has no such aspect or layer. The memory lives as long as the view.
    pub fn surface(&self, aspect: vk::ImageAspectFlags, layer: u32) -> Option<Surface> {
        let plane = self.image.planes(aspect).next()?;
        let level = &plane.levels[self.levels.start as usize];
        let slice = self.layers.clone().nth(layer as usize)? * self.samples();
        if plane.format.is_compressed() {
            self.image.stale_levels.fetch_or(1 << self.levels.start, Ordering::Relaxed);
        }
        Some(Surface {
            address: (self.image.address().ok()? + level.offset + level.slice_pitch * u64::from(slice)) as *mut u8,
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

/// What generated code needs to reach the texels of a view. The record is valid while this and the image live.
pub(crate) struct Texels {
    pub key: ImageKey,
    pub record: ImageRecord,
    _table: Box<LevelTable>,
}

impl Texels {
    pub fn new(image: &Image, info: &ViewInfo) -> Result<Self> {
        let (levels, layers) = ranges(image, info)?;
        let format = info.format.plane(info.range.aspect_mask);
        let plane = match format.codec() {
            Some(codec) => image.planes.iter().find(|plane| plane.contents == Contents::Decoded(codec)),
            None => Some(image.plane(info.range.aspect_mask)?),
        };
        let Some(plane) = plane.filter(|plane| plane.format.bytes == format.decoded().bytes) else {
            return Err(Error::Invalid(format!("an image of {:?} cannot be viewed as {format:?}", image.info.format)));
        };
        let is_3d = info.view_type == vk::ImageViewType::TYPE_3D;
        let exposes_blocks = plane.format.is_compressed();
        // Neither a count of blocks nor a range of slices halves from level to level.
        let level_count = if exposes_blocks || image.info.is_3d() != is_3d { 1 } else { levels.len() };
        let viewed = &plane.levels[levels.start as usize..][..level_count];

        let extent = image.info.level_extent(levels.start);
        let [width, height] = plane.format.blocks([extent.width, extent.height]);
        let depth = if is_3d { extent.depth } else { 1 };
        let first_slice = u64::from(layers.start * image.info.samples);
        let start = viewed[0].offset + viewed[0].slice_pitch * first_slice;
        let mut table = Box::<LevelTable>::default();
        for (index, level) in viewed.iter().enumerate() {
            table.offset[index] = (level.offset + level.slice_pitch * first_slice - start) as u32;
            table.row_pitch[index] = level.row_pitch as u32;
            table.slice_pitch[index] = level.slice_pitch as u32;
            for (last, size) in table.last.iter_mut().zip([width, height, depth]) {
                last[index] = (size >> index).max(1) - 1;
            }
        }
        table.stale_levels = image.stale_levels.as_ptr() as u64;
        table.first_level_bit = 1 << levels.start;

        let record = ImageRecord {
            address: image.address()? + start,
            width,
            height,
            depth,
            layers: if is_3d { 1 } else { layers.len() as u32 },
            levels: level_count as u32,
            samples: image.info.samples,
            row_pitch: table.row_pitch[0],
            slice_pitch: table.slice_pitch[0],
            level_table: &raw const *table as u64,
        };
        let key =
            ImageKey::of(format, info.components).with_has_mips(level_count > 1).with_exposes_blocks(exposes_blocks);
        Ok(Self { key, record, _table: table })
    }
}

/// The levels and the layers of a view.
fn ranges(image: &Image, info: &ViewInfo) -> Result<(Range<u32>, Range<u32>)> {
    let levels = image.levels(info.range.base_mip_level, info.range.level_count)?;
    let total = image.info.layers * image.info.level_extent(levels.start).depth;
    let layers = match info.view_type {
        vk::ImageViewType::TYPE_3D => 0..total,
        _ => subrange("layer", info.range.base_array_layer, info.range.layer_count, total)?,
    };
    Ok((levels, layers))
}
