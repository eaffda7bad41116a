//! Describes a view to generated code: its key, its record and the table that the record points to.

use std::ops::Range;

use ash::vk;

use super::{Contents, Image, Plane, ViewInfo, YcbcrConversion, subrange};
use crate::format::Ycbcr;
use crate::sampling::{ImageKey, ImageRecord, LevelTable};
use crate::{Error, Format, Result};

/// The record is valid while this and the image live.
pub(crate) struct Texels {
    pub key: ImageKey,
    pub record: ImageRecord,
    table: Box<LevelTable>,
}

/// The levels and layers of a view.
struct Window<'a> {
    image: &'a Image,
    levels: Range<u32>,
    layers: Range<u32>,
    is_3d: bool,
}

impl Texels {
    pub fn new(image: &Image, info: &ViewInfo) -> Result<Self> {
        let format = info.format.plane(info.range.aspect_mask);
        let plane = viewed_plane(image, format, info.range.aspect_mask)?;
        let (mut levels, layers) = info.ranges(image)?;
        let is_3d = info.view_type == vk::ImageViewType::TYPE_3D;
        let exposes_blocks = plane.format.is_compressed();
        // Neither a count of blocks, nor a range of slices, nor chroma is sure to halve from level to level.
        let is_irregular = exposes_blocks || image.info.is_3d() != is_3d || info.slices.is_some();
        if is_irregular || image.info.format.ycbcr().is_some() {
            levels.end = levels.start + 1;
        }
        let window = Window { image, levels, layers, is_3d };

        let size = window.size(plane.subsampling);
        let mut record =
            window.record(plane, if format.ycbcr().is_some() { size } else { plane.format.blocks(size) })?;
        let mut table = window.table(plane, &record);
        record.level_table = &raw const *table as u64;
        table.min_lod = (info.min_lod - window.levels.start as f32).clamp(0.0, (record.levels - 1) as f32);
        let key = ImageKey::of(format, info.conversion.map_or(info.components, |conversion| conversion.components))
            .with_has_mips(record.levels > 1)
            .with_has_min_lod(table.min_lod > 0.0)
            .with_exposes_blocks(exposes_blocks);

        let mut texels = Self { key, record, table };
        if let Some((first, count)) = info.slices.filter(|_| is_3d) {
            texels.add_slices(subrange("slice", first, count, record.depth)?);
        }
        if let Some(ycbcr) = format.ycbcr() {
            texels.add_chroma(&window, ycbcr)?;
        }
        if let Some(conversion) = info.conversion.filter(|_| !format.is_integer()) {
            texels.add_conversion(format, &conversion);
        }
        Ok(texels)
    }

    fn add_slices(&mut self, slices: Range<u32>) {
        self.key.set_is_sliced(true);
        let address = u64::from(slices.start) * u64::from(self.record.slice_pitch);
        self.table.companions[0] = ImageRecord { address, depth: slices.len() as u32, ..self.record };
    }

    fn add_chroma(&mut self, window: &Window, ycbcr: Ycbcr) -> Result<()> {
        for (companion, part) in self.table.companions.iter_mut().zip(&ycbcr.parts()[1..]) {
            let record = window.record(window.image.plane(part.aspect)?, window.size(part.subsampling))?;
            *companion = ImageRecord { address: record.address.wrapping_sub(self.record.address), ..record };
        }
        Ok(())
    }

    fn add_conversion(&mut self, format: &Format, conversion: &YcbcrConversion) {
        self.key = self.key.with_converts(true).with_blends_chroma(conversion.chroma_filter == vk::Filter::LINEAR);
        self.table.matrix = conversion.matrix(format.fields[0].map_or(8, |field| field.bits));
        let subsampling = format.ycbcr().map_or([1, 1], |ycbcr| ycbcr.subsampling);
        for (axis, size) in [self.record.width, self.record.height].into_iter().enumerate() {
            if subsampling[axis] > 1 && conversion.chroma_offsets[axis] == vk::ChromaLocation::COSITED_EVEN {
                self.table.chroma_shift[axis] = 0.5 / size as f32;
            }
        }
    }
}

/// For a Y′CbCr format, the plane that holds luma.
fn viewed_plane<'a>(image: &'a Image, format: &'static Format, aspect: vk::ImageAspectFlags) -> Result<&'a Plane> {
    let fits = |plane: &&Plane| plane.format.bytes == format.decoded().bytes;
    let plane = match format.codec() {
        Some(codec) => image.planes.iter().find(|plane| plane.contents == Contents::Decoded(codec)).filter(fits),
        None if format.ycbcr().is_some() => image.planes.first().filter(|_| format == image.info.format),
        None => Some(image.plane(aspect)?).filter(fits),
    };
    plane.ok_or_else(|| Error::Invalid(format!("an image of {:?} cannot be viewed as {format:?}", image.info.format)))
}

impl Window<'_> {
    /// The width and height of the first level, in samples that each stand for this many texels.
    fn size(&self, subsampling: [u32; 2]) -> [u32; 2] {
        self.image.info.sample_counts(self.levels.start, subsampling)
    }

    /// Where a level's first layer is in the plane's memory.
    fn start(&self, plane: &Plane, level: u32) -> u64 {
        let level = &plane.levels[level as usize];
        level.offset + level.slice_pitch * u64::from(self.layers.start * self.image.info.samples)
    }

    /// It has no table yet.
    fn record(&self, plane: &Plane, [width, height]: [u32; 2]) -> Result<ImageRecord> {
        let (first, slices) = (&plane.levels[self.levels.start as usize], self.layers.len() as u32);
        Ok(ImageRecord {
            address: self.image.address(plane)? + self.start(plane, self.levels.start),
            width,
            height,
            depth: if self.is_3d { slices } else { 1 },
            layers: if self.is_3d { 1 } else { slices },
            levels: self.levels.len() as u32,
            samples: self.image.info.samples,
            row_pitch: first.row_pitch as u32,
            slice_pitch: first.slice_pitch as u32,
            level_table: 0,
        })
    }

    fn table(&self, plane: &Plane, record: &ImageRecord) -> Box<LevelTable> {
        let mut table = Box::<LevelTable>::default();
        for (index, level) in self.levels.clone().enumerate() {
            table.offset[index] = (self.start(plane, level) - self.start(plane, self.levels.start)) as u32;
            table.row_pitch[index] = plane.levels[level as usize].row_pitch as u32;
            table.slice_pitch[index] = plane.levels[level as usize].slice_pitch as u32;
            for (last, size) in table.last.iter_mut().zip([record.width, record.height, record.depth]) {
                last[index] = (size >> index).max(1) - 1;
            }
        }
        table.stale_levels = self.image.stale_levels.as_ptr() as u64;
        table.first_level_bit = 1 << self.levels.start;
        table
    }
}
