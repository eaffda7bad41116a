//! A tile's attachments, in planes of 32-bit words ordered by block, and the way to and from their images.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch};

use super::Site;
use crate::render::ClearValue;
use crate::render::target::{BoundAttachment, Planes, Rect, TILE_SIZE, Target};
use crate::render::vector::LANES;
use crate::{ImageView, Surface};

const SIZE: usize = TILE_SIZE as usize;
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

/// One word of each pixel in four rows.
type Strip = [[u32; SIZE]; 4];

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
            let mut rows = Rows { surface: Surface { address: corner, ..surface }, rect, strips: &mut self.strips };
            let planes = &mut self.planes[attachment.planes.of_sample(sample)];
            dispatch!(self.level, _ => match surface.texel_bytes {
                1 => rows.transfer::<u8, 1, STORES>(planes),
                2 => rows.transfer::<u16, 1, STORES>(planes),
                4 => rows.transfer::<u32, 1, STORES>(planes),
                8 => rows.transfer::<u32, 2, STORES>(planes),
                12 => rows.transfer::<u32, 3, STORES>(planes),
                16 => rows.transfer::<u32, 4, STORES>(planes),
                // No such format can be an attachment.
                _ => {}
            });
        }
    }
}

/// What a plane's word is in an image.
trait Word: Pod + Into<u32> {
    fn narrow(word: u32) -> Self;
}

macro_rules! words {
    ($($ty:ty),*) => {$(
        impl Word for $ty {
            #[inline(always)]
            fn narrow(word: u32) -> Self {
                word as Self
            }
        }
    )*};
}
words!(u8, u16, u32);

struct Rows<'a> {
    /// Starts at the tile's corner.
    surface: Surface,
    /// Lies in the surface.
    rect: Rect,
    strips: &'a mut [Strip; 4],
}

impl Rows<'_> {
    #[inline(always)]
    fn transfer<T: Word, const WORDS: usize, const STORES: bool>(&mut self, planes: &mut [Plane]) {
        let [columns, rows] = [0, 1].map(|axis| self.rect.start[axis] as usize..self.rect.end[axis] as usize);
        for strip in rows.start / 4..rows.end.div_ceil(4) {
            let blocks = strip * BLOCKS_ACROSS..(strip + 1) * BLOCKS_ACROSS;
            for word in (0..WORDS).filter(|_| STORES) {
                reorder::<STORES>(&mut planes[word].blocks[blocks.clone()], &mut self.strips[word]);
            }
            for y in rows.start.max(strip * 4)..rows.end.min(strip * 4 + 4) {
                // A constant length lets the common case unroll.
                if columns.len() == SIZE {
                    self.row::<T, WORDS, STORES>(y, 0..SIZE);
                } else {
                    self.row::<T, WORDS, STORES>(y, columns.clone());
                }
            }
            for word in (0..WORDS).filter(|_| !STORES) {
                reorder::<STORES>(&mut planes[word].blocks[blocks.clone()], &mut self.strips[word]);
            }
        }
    }

    #[inline(always)]
    fn row<T: Word, const WORDS: usize, const STORES: bool>(&mut self, y: usize, columns: Range<usize>) {
        let first = self
            .surface
            .address
            .wrapping_add(y * self.surface.row_pitch)
            .cast::<[T; WORDS]>()
            .wrapping_add(columns.start);
        // SAFETY: these texels lie in the surface, which is aligned to them, and in a tile that only this thread has.
        let texels = unsafe { std::slice::from_raw_parts_mut(first, columns.len()) };
        copy_row::<T, WORDS, STORES>(texels, self.strips, y % 4, columns.start);
    }
}

/// A function of its own, so that the compiler knows that the two sides do not overlap.
#[inline(always)]
fn copy_row<T: Word, const WORDS: usize, const STORES: bool>(
    texels: &mut [[T; WORDS]],
    strips: &mut [Strip; 4],
    y: usize,
    first: usize,
) {
    for (x, texel) in (first..SIZE).zip(texels) {
        for (word, strip) in texel.iter_mut().zip(&mut *strips) {
            if STORES { *word = T::narrow(strip[y][x]) } else { strip[y][x] = (*word).into() }
        }
    }
}

/// Between a row of blocks and four rows of pixels.
#[inline(always)]
fn reorder<const TO_ROWS: bool>(blocks: &mut [Block], strip: &mut Strip) {
    for (group, blocks) in blocks.as_chunks_mut::<4>().0.iter_mut().enumerate().take(SIZE / LANES) {
        let mut rows = [[0; LANES]; 4];
        for (row, pixels) in rows.iter_mut().zip(&*strip).filter(|_| !TO_ROWS) {
            *row = pixels.as_chunks().0[group];
        }
        for (y, row) in rows.iter_mut().enumerate() {
            for (x, pixel) in row.iter_mut().enumerate() {
                let word = &mut blocks[x / 4].0[lane_of(x % 4, y)];
                if TO_ROWS { *pixel = *word } else { *word = *pixel }
            }
        }
        for (row, pixels) in rows.iter().zip(&mut *strip).filter(|_| TO_ROWS) {
            pixels.as_chunks_mut().0[group] = *row;
        }
    }
}
