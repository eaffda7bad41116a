//! Sorts a chunk's triangles by tile, keeping their order within each.

use crate::render::rect::{Rect, TILE_SIZE};
use crate::render::target::Target;

/// A triangle that touches more tiles than this is listed once, for every tile to check, which bounds the bins' size.
const MAX_LISTED_TILES: i32 = 16;
/// Enough for the vertices of a lot, even if each of its primitives is clipped and drawn as lines.
const SLOT_BITS: u32 = 21;

/// A triangle, or a clear.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// Three slots, and above them whether the triangle is front-facing.
    packed: u64,
    pub lot: u32,
    pub primitive: u32,
}

impl Entry {
    /// Slots among the lot's vertices, the provoking one first.
    #[inline]
    pub fn corners(self) -> [u32; 3] {
        [0, 1, 2].map(|corner| (self.packed >> (corner * SLOT_BITS)) as u32 & ((1 << SLOT_BITS) - 1))
    }

    pub fn is_front(self) -> bool {
        self.packed >> (3 * SLOT_BITS) != 0
    }

    fn order(self) -> (u32, u32) {
        (self.lot, self.primitive)
    }
}

#[derive(Clone, Copy)]
struct Large {
    entry: Entry,
    layer: u32,
    tiles: Rect,
}

/// Entries in the order in which they were drawn.
#[derive(Default)]
pub struct Staging {
    listed: Vec<(u32, Entry)>,
    large: Vec<Large>,
    lot: u32,
    layer: u32,
    first_tile: u32,
    columns: u32,
}

impl Staging {
    pub fn start_lot(&mut self, target: &Target, layer: u32, lot: usize) {
        (self.lot, self.layer, self.first_tile, self.columns) =
            (lot as u32, layer, target.tile_number(layer, [0, 0]), target.grid()[0]);
    }

    pub fn push_clear(&mut self, pixels: Rect) {
        if !pixels.is_empty() {
            self.push([0; 3], 0, true, pixels);
        }
    }

    /// `pixels` is not empty, and lies in the render area.
    #[inline(always)]
    pub fn push(&mut self, corners: [u32; 3], primitive: u32, is_front: bool, pixels: Rect) {
        let packed =
            corners.into_iter().rev().fold(u64::from(is_front), |packed, slot| packed << SLOT_BITS | u64::from(slot));
        let entry = Entry { packed, lot: self.lot, primitive };
        let Rect { start: [left, top], end: [right, bottom] } = pixels;
        if (left ^ (right - 1)) | (top ^ (bottom - 1)) < TILE_SIZE {
            self.list(left as u32 / TILE_SIZE as u32, top as u32 / TILE_SIZE as u32, entry);
        } else {
            self.spread(entry, pixels.tiles());
        }
    }

    #[inline(always)]
    fn list(&mut self, x: u32, y: u32, entry: Entry) {
        self.listed.push((self.first_tile + y * self.columns + x, entry));
    }

    fn spread(&mut self, entry: Entry, tiles: Rect) {
        if (tiles.span(0).len() * tiles.span(1).len()) as i32 > MAX_LISTED_TILES {
            return self.large.push(Large { entry, layer: self.layer, tiles });
        }
        for y in tiles.span(1) {
            tiles.span(0).for_each(|x| self.list(x as u32, y as u32, entry));
        }
    }
}

#[derive(Default)]
pub struct Bins {
    /// The lowest tile number that has an entry.
    first_tile: u32,
    /// From that tile on, where each tile's entries start.
    starts: Vec<u32>,
    entries: Vec<Entry>,
    large: Vec<Large>,
}

impl Bins {
    /// Takes everything out of `staging`.
    pub fn fill(&mut self, staging: &mut Staging) {
        let (first, last) =
            staging.listed.iter().fold((u32::MAX, 0), |(first, last), &(tile, _)| (first.min(tile), last.max(tile)));
        // Neighbours are mostly in one tile, so they are counted and moved a run at a time.
        let runs = || staging.listed.chunk_by(|a, b| a.0 == b.0).map(|run| ((run[0].0 - first) as usize, run));
        self.first_tile = first;
        self.starts.clear();
        self.starts.resize(last.saturating_sub(first) as usize + 3, 0);
        runs().for_each(|(tile, run)| self.starts[tile + 2] += run.len() as u32);
        for tile in 1..self.starts.len() {
            self.starts[tile] += self.starts[tile - 1];
        }
        self.entries.resize(staging.listed.len(), Entry::default());
        for (tile, run) in runs() {
            let start = self.starts[tile + 1] as usize;
            self.entries[start..].iter_mut().zip(run).for_each(|(place, &(_, entry))| *place = entry);
            self.starts[tile + 1] += run.len() as u32;
        }
        staging.listed.clear();
        self.large.clear();
        self.large.append(&mut staging.large);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.starts[..]) + size_of_val(&self.entries[..]) + size_of_val(&self.large[..])
    }

    /// Calls `visit` on runs of the entries of one tile, in the order in which they were drawn.
    #[inline]
    pub fn visit<'a>(&'a self, number: u32, layer: u32, [x, y]: [i32; 2], mut visit: impl FnMut(&'a [Entry])) {
        let mut listed = match self.starts.get(number.wrapping_sub(self.first_tile) as usize..) {
            Some(&[start, end, ..]) => &self.entries[start as usize..end as usize],
            _ => &[],
        };
        for large in self.large.iter().filter(|large| {
            large.layer == layer && large.tiles.span(0).contains(&x) && large.tiles.span(1).contains(&y)
        }) {
            let earlier;
            (earlier, listed) = listed.split_at(listed.partition_point(|entry| entry.order() <= large.entry.order()));
            visit(earlier);
            visit(std::slice::from_ref(&large.entry));
        }
        visit(listed);
    }
}
