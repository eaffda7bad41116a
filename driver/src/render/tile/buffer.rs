//! A tile's attachments, in planes of 32-bit words ordered by block.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch};

use super::Site;
use super::rows::{Rows, Strip};
use crate::render::ClearValue;
use crate::render::rect::{Rect, TILE_SIZE};
use crate::render::target::{BoundAttachment, Planes, Target};
use crate::render::vector::LANES;
use crate::{ImageView, Surface};

pub const SIZE: usize = TILE_SIZE as usize;
pub const BLOCKS_ACROSS: usize = SIZE / 4;
pub const BLOCKS: usize = BLOCKS_ACROSS * BLOCKS_ACROSS;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [u32; LANES]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Plane {
    pub blocks: [Block; BLOCKS],
    /// Keeps one pixel's words in different cache sets.
    padding: [Block; 5],
}

/// The lane of a block that holds the pixel at `x`, `y` in it.
pub const fn lane_of(x: usize, y: usize) -> usize {
    (x & 1) | (y & 1) << 1 | (x & 2) << 1 | (y & 2) << 2
}

pub struct Buffer {
    pub planes: Vec<Plane>,
    strips: Box<[Strip; 4]>,
    level: Level,
    site: Site,
    tile_number: u32,
    /// The part of the tile that is in the render area.
    area: Rect,
}

impl Default for Buffer {
    fn default() -> Self {
        let site = Site { layer: 0, origin: [0; 2] };
        Self {
            planes: Vec::new(),
            strips: bytemuck::zeroed_box(),
            level: Level::baseline(),
            site,
            tile_number: 0,
            area: Rect::default(),
        }
    }
}

impl Buffer {
    pub fn prepare(&mut self, level: Level, target: &Target, site: Site) {
        if self.planes.len() < target.plane_count {
            self.planes.resize(target.plane_count, Plane::zeroed());
        }
        (self.level, self.site, self.area) = (level, site, target.area.in_tile(site.origin));
        self.tile_number = target.tile_number(site.layer, site.origin.map(|pixel| pixel / TILE_SIZE));
    }

    pub fn fill(&mut self, planes: Planes, words: ClearValue, rect: Rect) {
        for (index, word) in (0..planes.samples).flat_map(|sample| planes.of_sample(sample).zip(words)) {
            let blocks = &mut self.planes[index].blocks;
            if rect == Rect::sized(TILE_SIZE, TILE_SIZE) {
                dispatch!(self.level, _ => blocks.iter_mut().for_each(|block| *block = Block([word; LANES])));
                continue;
            }
            for y in rect.span(1).map(|y| y as usize) {
                rect.span(0)
                    .map(|x| x as usize)
                    .for_each(|x| blocks[y / 4 * BLOCKS_ACROSS + x / 4].0[lane_of(x, y)] = word);
            }
        }
    }

    pub fn load(&mut self, attachment: &BoundAttachment) {
        let planes = attachment.planes;
        let Some(spilled) = &attachment.spilled else {
            return self.transfer::<false>(attachment, &attachment.source.view);
        };
        if let Some(kept) = spilled.lock().get(&self.tile_number) {
            return self.planes[planes.all()].copy_from_slice(kept);
        }
        self.transfer::<false>(attachment, &attachment.source.view);
        (1..planes.samples)
            .for_each(|sample| self.planes.copy_within(planes.of_sample(0), planes.of_sample(sample).start));
    }

    /// Keeps every sample for a later flush or pass. Those that an image has no room for end with the pass.
    pub fn keep(&mut self, attachment: &BoundAttachment, ends_pass: bool) {
        match &attachment.spilled {
            None => self.store(attachment, &attachment.source.view),
            Some(_) if ends_pass => {}
            Some(spilled) => {
                let planes = self.planes[attachment.planes.all()].into();
                spilled.lock().insert(self.tile_number, planes);
            }
        }
    }

    /// Writes as many samples as `view` has.
    pub fn store(&mut self, attachment: &BoundAttachment, view: &ImageView) {
        self.transfer::<true>(attachment, view);
    }

    fn transfer<const STORES: bool>(&mut self, attachment: &BoundAttachment, view: &ImageView) {
        let Some(surface) = view.surface(attachment.aspect, self.site.layer) else { return };
        let rect =
            self.area.intersect(Rect::sized(surface.width as i32, surface.height as i32).in_tile(self.site.origin));
        if rect.is_empty() || surface.texel_bytes != attachment.planes.format.bytes as usize {
            return;
        }
        for sample in 0..attachment.planes.samples.min(view.samples() as usize) {
            let [x, y] = self.site.origin.map(|pixel| pixel as usize);
            let corner = surface
                .address
                .wrapping_add(sample * surface.sample_pitch + y * surface.row_pitch + x * surface.texel_bytes);
            let rows = Rows { surface: Surface { address: corner, ..surface }, rect, strips: &mut self.strips };
            rows.exchange::<STORES>(self.level, &mut self.planes[attachment.planes.of_sample(sample)]);
        }
    }
}
