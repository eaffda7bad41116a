//! Reads a batch's indices, finds the vertices to shade, and connects them into primitives.

use std::ops::Range;

use ash::vk::{PrimitiveTopology, ProvokingVertexModeEXT};
use fearless_simd::{Level, dispatch};

use crate::render::IndexBuffer;
use crate::render::batch::Primitives;
use crate::render::vector::LANES;
use crate::{Error, GraphicsState, MAX_PATCH_SIZE, Result};

const CACHE_SIZE: usize = 4096;
/// Stands in the list of slots for an index that restarts the strip.
pub const RESTART: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
enum Connection {
    List,
    Strip,
    Fan,
    Patches,
}

#[derive(Clone, Copy)]
pub struct Assembly {
    /// Vertices in a primitive.
    pub corners: u32,
    connection: Connection,
    pub restarts: bool,
    /// A primitive's provoking vertex comes last, and not first.
    pub provokes_last: bool,
    /// The primitives are a strip of lines, along which the stipple pattern goes on.
    pub carries_stipple: bool,
}

impl Assembly {
    pub fn new(state: &GraphicsState) -> Result<Self> {
        let (corners, connection) = match state.topology {
            PrimitiveTopology::POINT_LIST => (1, Connection::List),
            PrimitiveTopology::LINE_LIST => (2, Connection::List),
            PrimitiveTopology::LINE_STRIP => (2, Connection::Strip),
            PrimitiveTopology::TRIANGLE_LIST => (3, Connection::List),
            PrimitiveTopology::TRIANGLE_STRIP => (3, Connection::Strip),
            PrimitiveTopology::TRIANGLE_FAN => (3, Connection::Fan),
            PrimitiveTopology::LINE_LIST_WITH_ADJACENCY => (4, Connection::List),
            PrimitiveTopology::LINE_STRIP_WITH_ADJACENCY => (4, Connection::Strip),
            PrimitiveTopology::TRIANGLE_LIST_WITH_ADJACENCY => (6, Connection::List),
            PrimitiveTopology::TRIANGLE_STRIP_WITH_ADJACENCY => (6, Connection::Strip),
            PrimitiveTopology::PATCH_LIST => (state.patch_size.clamp(1, MAX_PATCH_SIZE), Connection::Patches),
            other => return Err(Error::Unsupported(format!("the topology {other:?}"))),
        };
        Ok(Self::with_connection(state, corners, connection))
    }

    pub fn strips(state: &GraphicsState, corners: u32) -> Self {
        Self { restarts: true, ..Self::with_connection(state, corners, Connection::Strip) }
    }

    fn with_connection(state: &GraphicsState, corners: u32, connection: Connection) -> Self {
        Self {
            corners,
            connection,
            restarts: state.primitive_restart,
            provokes_last: state.raster.provoking_vertex == ProvokingVertexModeEXT::LAST_VERTEX,
            carries_stipple: state.raster.line_stipple_enable
                && connection == Connection::Strip
                && matches!(corners, 2 | 4),
        }
    }

    pub fn has_adjacency(self) -> bool {
        self.corners > 3 && self.connection != Connection::Patches
    }

    pub fn without_adjacency(self, corners: &[u32]) -> Vec<u32> {
        let kept: &[usize] = if self.corners == 4 { &[1, 2] } else { &[0, 2, 4] };
        corners
            .chunks_exact(self.corners as usize)
            .flat_map(|corners| kept.iter().map(|&index| corners[index]))
            .collect()
    }

    /// The indices by which one primitive ends later than the one before.
    fn step(self) -> u32 {
        match self.connection {
            Connection::List | Connection::Patches => self.corners,
            Connection::Strip if self.corners == 6 => 2,
            Connection::Strip | Connection::Fan => 1,
        }
    }

    /// The primitives that so many indices make, with no restart among them.
    pub fn primitive_count(self, indices: u32) -> u32 {
        indices.checked_sub(self.corners).map_or(0, |rest| rest / self.step() + 1)
    }

    /// Appends the primitives that end at `own` slots. `in_strip` is how far into its strip the first of those is.
    pub fn connect(self, slots: &[u32], own: Range<usize>, mut in_strip: u32, corners: &mut Vec<u32>) {
        let (size, mut hub) = (self.corners as usize, 0);
        for at in own {
            if slots[at] == RESTART {
                (in_strip, hub) = (0, at + 1);
                continue;
            }
            in_strip += 1;
            let Some(earlier) = in_strip.checked_sub(self.corners).filter(|rest| rest.is_multiple_of(self.step()))
            else {
                continue;
            };
            let is_odd = earlier / self.step() % 2 == 1;
            match (self.connection, size) {
                (Connection::Fan, _) if self.provokes_last => corners.extend([slots[hub], slots[at - 1], slots[at]]),
                (Connection::Fan, _) => corners.extend([slots[at - 1], slots[at], slots[hub]]),
                (Connection::Strip, 3) if is_odd && self.provokes_last => {
                    corners.extend([slots[at - 1], slots[at - 2], slots[at]])
                }
                (Connection::Strip, 3) if is_odd => corners.extend([slots[at - 2], slots[at], slots[at - 1]]),
                (Connection::Strip, 6) => {
                    let has_next = slots.get(at + 1..at + 3).is_some_and(|next| !next.contains(&RESTART));
                    let (before, after) = (if earlier == 0 { at - 4 } else { at - 7 }, at + usize::from(has_next));
                    let order = if is_odd && self.provokes_last {
                        [at - 3, before, at - 5, at - 2, at - 1, after]
                    } else if is_odd {
                        [at - 5, at - 2, at - 1, after, at - 3, before]
                    } else {
                        [at - 5, before, at - 3, after, at - 1, at - 2]
                    };
                    corners.extend(order.map(|position| slots[position]));
                }
                _ => corners.extend(&slots[at + 1 - size..=at]),
            }
        }
    }

    /// For each line that [`Self::connect`] makes of its own slots, appends whether it goes on with a stipple pattern.
    pub fn continue_stipple(self, own: &[u32], mut in_strip: u32, continues: &mut Vec<bool>) {
        for &slot in if self.carries_stipple { own } else { &[] } {
            in_strip = if slot == RESTART { 0 } else { in_strip + 1 };
            continues.extend((in_strip >= self.corners).then_some(in_strip > self.corners));
        }
    }
}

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
        let hub = if assembly.connection == Connection::Fan && strip_start < start {
            strip_start..strip_start + 1
        } else {
            0..0
        };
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
