//! Moves pixels between a tile's blocks and an image's rows.

use std::ops::Range;

use bytemuck::Pod;
use fearless_simd::{Level, dispatch};

use super::buffer::{BLOCKS_ACROSS, Block, Plane, SIZE, lane_of};
use crate::Surface;
use crate::render::rect::Rect;
use crate::render::vector::LANES;

/// One word of each pixel in four rows.
pub type Strip = [[u32; SIZE]; 4];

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

pub struct Rows<'a> {
    /// Starts at the tile's corner.
    pub surface: Surface,
    /// Lies in the surface.
    pub rect: Rect,
    pub strips: &'a mut [Strip; 4],
}

impl Rows<'_> {
    /// Copies one sample's `planes` to the image if `STORES`, and otherwise from it.
    pub fn exchange<const STORES: bool>(mut self, level: Level, planes: &mut [Plane]) {
        dispatch!(level, _ => match self.surface.texel_bytes {
            1 => self.transfer::<u8, 1, STORES>(planes),
            2 => self.transfer::<u16, 1, STORES>(planes),
            4 => self.transfer::<u32, 1, STORES>(planes),
            8 => self.transfer::<u32, 2, STORES>(planes),
            12 => self.transfer::<u32, 3, STORES>(planes),
            16 => self.transfer::<u32, 4, STORES>(planes),
            // No such format can be an attachment.
            _ => {}
        });
    }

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
