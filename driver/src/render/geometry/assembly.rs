//! Reads a batch's indices, finds the vertices to shade, and connects them into primitives.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::topology::{Assembly, RESTART};
use crate::render::IndexBuffer;
use crate::render::batch::Primitives;
use crate::render::vector::LANES;

const CACHE_SIZE: usize = 4096;

impl IndexBuffer {
    /// Appends the indices at some positions after `first`. Past the buffer's end they are zero.
    #[inline(always)]
    pub(in crate::render) fn read(&self, first: u32, positions: Range<u32>, indices: &mut Vec<u32>) {
        let (size, wanted) = (u64::from(self.index_size), indices.len() + positions.len());
        let offset = ((u64::from(first) + u64::from(positions.start)) * size).min(self.range.size());
        let length = (positions.len() as u64 * size).min(self.range.size() - offset);
        // SAFETY: the bytes lie in the range, which keeps them alive, and nothing may write them during a draw.
        let bytes =
            unsafe { std::slice::from_raw_parts((self.range.address() + offset) as *const u8, length as usize) };
        match size {
            1 => indices.extend(bytes.iter().map(|&index| u32::from(index))),
            2 => indices.extend(bytes.as_chunks().0.iter().map(|&index| u32::from(u16::from_le_bytes(index)))),
            _ => indices.extend(bytes.as_chunks().0.iter().map(|&index| u32::from_le_bytes(index))),
        }
        indices.resize(wanted, 0);
    }
}

#[derive(Default)]
pub struct Assembler {
    /// The vertex in each slot, padded to whole vectors.
    pub vertices: Vec<u32>,
    pub vertex_count: usize,
    /// The instance in each slot, or just one if the batch has no more.
    pub instances: Vec<u32>,
    /// The slots of each primitive in turn.
    pub corners: Vec<u32>,
    /// See [`Assembly::continue_stipple`].
    pub continues: Vec<bool>,
    /// The indices, and then their slots.
    slots: Vec<u32>,
    /// The slot in which an index was last seen, by its low bits.
    cache: Vec<u16>,
}

impl Assembler {
    /// Gives the number of primitives in each instance. If `may_shade_unused`, vertices that no index names may get slots.
    pub fn assemble(&mut self, level: Level, assembly: Assembly, batch: &Primitives, may_shade_unused: bool) -> u32 {
        let Primitives { draw, ref positions, strip_start, .. } = *batch;
        // A primitive that ends in this batch may begin in the one before, and its neighbours reach two further.
        let is_aligned = assembly.step() == assembly.corners && !assembly.restarts;
        let (behind, ahead) = if is_aligned {
            (0, 0)
        } else if assembly.has_adjacency() {
            (assembly.corners + 1, 2)
        } else {
            (assembly.corners - 1, 0)
        };
        let (start, end) = (
            positions.start.saturating_sub(behind).max(strip_start),
            positions.end.saturating_add(ahead).min(draw.count),
        );
        let hub = if assembly.is_fan() && strip_start < start { strip_start..strip_start + 1 } else { 0..0 };
        self.slots.clear();
        self.vertices.clear();
        self.continues.clear();
        dispatch!(level, _ => {
            if let Some(indices) = &batch.indices {
                indices.read(draw.first, hub.clone(), &mut self.slots);
                indices.read(draw.first, start..end, &mut self.slots);
                let restart = assembly.restarts.then_some(indices.restart_index);
                if !(may_shade_unused && restart.is_none() && self.take_range()) {
                    self.deduplicate(restart);
                }
                self.vertices.iter_mut().for_each(|index| *index = index.wrapping_add_signed(draw.vertex_offset));
            } else {
                self.vertices.extend(hub.clone().map(|position| draw.first.wrapping_add(position)));
                self.vertices.extend((start..end).map(|position| draw.first.wrapping_add(position)));
                self.slots.extend(0..self.vertices.len() as u32);
            }
        });
        if is_aligned {
            self.slots.truncate(self.slots.len() - self.slots.len() % assembly.corners as usize);
            std::mem::swap(&mut self.corners, &mut self.slots);
        } else {
            let first = hub.len() + (positions.start - start) as usize;
            self.corners.clear();
            let (own, in_strip) = (first..first + positions.len(), positions.start - strip_start);
            assembly.connect(&self.slots, own.clone(), in_strip, &mut self.corners);
            assembly.continue_stipple(&self.slots[own], in_strip, &mut self.continues);
        }
        let per_instance = self.corners.len() as u32 / assembly.corners;
        self.repeat_instances(batch.instances.clone());
        per_instance
    }

    /// Gives a slot to every vertex between the lowest index and the highest, if few of those can be unused.
    #[inline(always)]
    fn take_range(&mut self) -> bool {
        let (lowest, highest) =
            self.slots.iter().fold((u32::MAX, 0), |(lowest, highest), &index| (lowest.min(index), highest.max(index)));
        let is_dense = ((highest - lowest) as usize) < (self.slots.len() / 2).max(LANES);
        if is_dense {
            self.vertices.extend((0..highest - lowest + 1).map(|slot| lowest + slot));
            self.slots.iter_mut().for_each(|index| *index -= lowest);
        }
        is_dense
    }

    fn deduplicate(&mut self, restart: Option<u32>) {
        self.cache.resize(CACHE_SIZE, 0);
        self.vertices.resize(CACHE_SIZE, 0);
        let (cache, vertices) = (&mut self.cache[..CACHE_SIZE], &mut self.vertices[..CACHE_SIZE]);
        let mut count = 0;
        for entry in &mut self.slots {
            let index = std::mem::replace(entry, RESTART);
            if Some(index) != restart {
                // Without a branch, since hits and misses follow no pattern.
                let cached = &mut cache[(index ^ index >> CACHE_SIZE.ilog2()) as usize % CACHE_SIZE];
                let is_hit = (usize::from(*cached) < count) & (vertices[usize::from(*cached) % CACHE_SIZE] == index);
                *cached = std::hint::select_unpredictable(is_hit, *cached, count as u16);
                *entry = (*cached).into();
                vertices[count % CACHE_SIZE] = index;
                count += usize::from(!is_hit);
            }
        }
        self.vertices.truncate(count);
    }

    fn repeat_instances(&mut self, instances: Range<u32>) {
        let (vertices, corners, lines) = (self.vertices.len(), self.corners.len(), self.continues.len());
        self.instances.clear();
        for (copy, instance) in instances.enumerate() {
            self.instances.extend(std::iter::repeat_n(instance, vertices));
            if copy > 0 {
                self.vertices.extend_from_within(..vertices);
                self.corners.extend_from_within(..corners);
                self.continues.extend_from_within(..lines);
                self.corners[copy * corners..].iter_mut().for_each(|slot| *slot += (copy * vertices) as u32);
            }
        }
        self.vertex_count = self.vertices.len();
        for padded in [&mut self.vertices, &mut self.instances] {
            // Generated code may read a whole vector more than it uses.
            padded.resize(self.vertex_count.next_multiple_of(LANES) + LANES, padded.last().copied().unwrap_or(0));
        }
    }
}
