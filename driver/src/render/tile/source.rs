//! Reads a tile's share of every chunk's bins, in groups of sixteen triangles.

use smallvec::SmallVec;

use super::Site;
use crate::render::Part;
use crate::render::geometry::bins::Entry;
use crate::render::geometry::vertices::{Position, VaryingGroup};
use crate::render::geometry::{Chunk, Job, Lot};
use crate::render::vector::{LANES, prefetch};

/// How many entries ahead a lot is fetched. A small draw has few in a tile.
const LOOK_AHEAD: usize = 6;

/// Up to sixteen triangles. The other lanes hold anything.
pub struct Group<'a> {
    pub positions: [[&'a Position; LANES]; 3],
    /// Laid out as in [`super::Triangles`].
    pub varyings: [[[u64; 2]; LANES]; 2],
    pub primitive_ids: [u32; LANES],
    pub is_front: [u32; LANES],
    /// Some draw among them has a fragment kernel.
    pub is_shaded: bool,
    /// A bit for each lane whose triangle is half of a parallelogram, and stands for the whole.
    pub parallelograms: u64,
    /// What the lanes belong to, each with its chunk and the lane after its last. A clear takes a lane, too.
    pub runs: SmallVec<[(&'a Lot, &'a Chunk, usize); LANES]>,
}

pub struct Source<'a> {
    part: Part<'a>,
    /// What is left, last first.
    lists: SmallVec<[(&'a Chunk, &'a [Entry]); 16]>,
}

impl Default for Group<'_> {
    fn default() -> Self {
        let (varyings, primitive_ids, is_front, runs) = Default::default();
        Self {
            positions: [[&[0.0; 4]; LANES]; 3],
            varyings,
            primitive_ids,
            is_front,
            is_shaded: false,
            parallelograms: 0,
            runs,
        }
    }
}

impl<'a> Source<'a> {
    pub fn new(part: Part<'a>, chunks: &[&'a Chunk], site: Site, tile: [i32; 2]) -> Self {
        let (number, mut lists) = (part.target.tile_number(site.layer, tile), SmallVec::new());
        for &chunk in chunks {
            chunk.bins.visit(number, site.layer, tile, |entries| {
                lists.extend((!entries.is_empty()).then_some((chunk, entries)))
            });
        }
        lists.reverse();
        Self { part, lists }
    }

    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    /// Takes the next triangles, and starts to fetch their vertices, which another core may have written.
    pub fn fill(&mut self, group: &mut Group<'a>) {
        group.runs.clear();
        (group.is_shaded, group.parallelograms) = (false, 0);
        let mut lane = 0;
        while lane < LANES
            && let Some((chunk, entries)) = self.lists.last_mut()
        {
            let number = entries[0].lot;
            let lot = &chunk.lots[number as usize];
            let (is_shaded, is_expanded) = match lot.job {
                Job::Draw { draw, .. } => {
                    (self.part.draws[draw].fragment.is_some(), self.part.draws[draw].tile.is_expanded)
                }
                Job::Clear(_) => (false, false),
            };
            let (positions, first) = (chunk.vertices.positions(lot.base), lane);
            for entry in entries.iter().take(LANES - lane).take_while(|entry| entry.lot == number) {
                for (corner, slot) in entry.corners().into_iter().enumerate() {
                    group.positions[corner][lane % LANES] = &positions[slot as usize];
                    prefetch(&positions[slot as usize]);
                }
                if is_shaded {
                    let [a, b, c] = entry.corners().map(|slot| chunk.vertices.varyings_of(lot.base, slot));
                    (group.varyings[0][lane % LANES], group.varyings[1][lane % LANES][0]) =
                        ([a as u64, b as u64], c as u64);
                    group.primitive_ids[lane % LANES] = lot.ids.get(&chunk.ids, entry.primitive);
                    group.is_front[lane % LANES] = entry.is_front().into();
                    [a, b, c].into_iter().for_each(prefetch);
                    if is_expanded {
                        // The three corners are neighbours, and none is shared with an earlier primitive.
                        prefetch(b.wrapping_byte_add(size_of::<VaryingGroup>()));
                    }
                }
                lane += 1;
            }
            group.is_shaded |= is_shaded;
            group.parallelograms |= if is_expanded { (1 << lane) - (1 << first) } else { 0 };
            group.runs.push((lot, chunk, lane));
            *entries = &entries[lane - first..];
            prefetch(entries.as_ptr().wrapping_add(2 * LANES));
            if let Some(later) = entries.get(LOOK_AHEAD) {
                prefetch(chunk.lots.as_ptr().wrapping_add(later.lot as usize));
            } else if entries.is_empty() {
                self.lists.pop();
                self.lists.iter().rev().take(2).for_each(|(_, entries)| prefetch(entries.as_ptr()));
            }
        }
    }
}
