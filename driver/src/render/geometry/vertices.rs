//! Shaded vertices, kept in groups of sixteen, and their projection to the screen.

use bytemuck::{Pod, Zeroable};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::state::{GUARD_BAND, GeometryState, SUBPIXELS, VOLUME_PLANES};
use crate::MAX_DISTANCES;
use crate::render::stages::RasterLayout;
use crate::render::vector::{LANES, Quads, scatter};

/// Whole sub-pixels in x and y, then depth and `1 / w`.
pub type Position = [f32; 4];

/// What only the geometry phase needs of sixteen vertices.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct ClipGroup {
    pub position: [[f32; LANES]; 4],
    pub point_size: [f32; LANES],
    /// A bit for each plane of the view volume that the vertex is outside, and then for each negative distance.
    pub outside: [u32; LANES],
    pub distances: [[f32; LANES]; MAX_DISTANCES],
}

/// Four varying words of each of sixteen vertices.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct VaryingGroup(pub Quads);

/// Where one lot's vertices start.
#[derive(Clone, Copy, Default)]
pub struct VertexBase {
    positions: usize,
    varyings: usize,
    /// [`VaryingGroup`]s for each sixteen vertices.
    stride: usize,
}

/// The arrays never shrink, so that a new lot need not initialise its share.
#[derive(Default)]
pub struct Vertices {
    positions: Vec<Quads>,
    varyings: Vec<VaryingGroup>,
    /// Vertices so far, and where the varyings after them would start.
    count: usize,
    varyings_end: usize,
}

impl Vertices {
    /// A clear's entry has no vertices, but is looked up like the others, so there is always a first group.
    pub fn clear(&mut self) {
        (self.count, self.varyings_end) = (0, 0);
        self.start_lot(1, 0);
    }

    pub fn bytes(&self) -> usize {
        self.count * size_of::<Position>() + self.varyings_end * size_of::<VaryingGroup>()
    }

    pub fn start_lot(&mut self, groups: usize, stride: usize) -> VertexBase {
        let base = VertexBase { positions: self.count.div_ceil(LANES), varyings: self.varyings_end, stride };
        self.grow(base, groups * LANES);
        base
    }

    fn grow(&mut self, base: VertexBase, slots: usize) {
        self.count = base.positions * LANES + slots;
        self.varyings_end = base.varyings + slots.div_ceil(LANES) * base.stride;
        if self.positions.len() * LANES < self.count {
            self.positions.resize(self.count.div_ceil(LANES), Zeroable::zeroed());
        }
        if self.varyings.len() < self.varyings_end {
            self.varyings.resize(self.varyings_end, Zeroable::zeroed());
        }
    }

    /// Adds vertices to the last lot, and gives the first one's slot.
    #[inline]
    pub fn extend(&mut self, base: VertexBase, count: usize) -> u32 {
        let slot = self.count - base.positions * LANES;
        self.grow(base, slot + count);
        slot as u32
    }

    #[inline]
    pub fn set_position(&mut self, base: VertexBase, slot: u32, position: Position) {
        self.positions_mut(base).as_flattened_mut()[slot as usize] = position;
    }

    pub fn positions_mut(&mut self, base: VertexBase) -> &mut [Quads] {
        &mut self.positions[base.positions..]
    }

    pub fn varyings_mut(&mut self, base: VertexBase) -> &mut [VaryingGroup] {
        &mut self.varyings[base.varyings..]
    }

    pub fn positions(&self, base: VertexBase) -> &[Position] {
        self.positions[base.positions..].as_flattened()
    }

    /// The words from `4 * group` on of one vertex.
    #[inline]
    pub fn words_mut(&mut self, base: VertexBase, slot: u32, group: usize) -> &mut [f32; 4] {
        &mut self.varyings[base.first_group(slot) + group].0[slot as usize % LANES]
    }

    /// Where a vertex's first four words are. The next four are a [`VaryingGroup`] further on.
    #[inline(always)]
    pub fn varyings_of(&self, base: VertexBase, slot: u32) -> *const [f32; 4] {
        let first = self.varyings.as_ptr().wrapping_add(base.first_group(slot)).cast::<[f32; 4]>();
        first.wrapping_add(slot as usize % LANES)
    }
}

impl VertexBase {
    #[inline(always)]
    fn first_group(self, slot: u32) -> usize {
        self.varyings + slot as usize / LANES * self.stride
    }
}

/// Projects a lot's vertices and notes the planes that each is outside. Says whether any is outside any.
#[inline(always)]
pub fn project_all<S: Simd>(
    simd: S,
    state: &GeometryState,
    layout: &RasterLayout,
    clip: &mut [ClipGroup],
    positions: &mut [Quads],
) -> bool {
    let zero = fearless_simd::u32x16::splat(simd, 0);
    let mut any_outside = zero;
    for (group, positions) in clip.iter_mut().zip(positions) {
        let [x, y, z, w] = &group.position;
        let [x, y, z, w] = [
            f32x16::load_array_ref(simd, x),
            f32x16::load_array_ref(simd, y),
            f32x16::load_array_ref(simd, z),
            f32x16::load_array_ref(simd, w),
        ];
        let mut outside = zero;
        for (index, plane) in state.planes.iter().enumerate() {
            let distance = [z, x, y][index / 2] * plane[[2, 0, 1][index / 2]] + w * plane[3];
            outside = distance.simd_ge(0.0).select(outside, outside | (1 << index));
        }
        for (index, distance) in group.distances[..layout.distances.len()].iter().enumerate() {
            outside = f32x16::load_array_ref(simd, distance)
                .simd_ge(0.0)
                .select(outside, outside | (1 << (VOLUME_PLANES + index)));
        }
        group.outside = outside.to_array();
        any_outside |= outside;
        scatter(project(state, [x, y, z, w]), positions);
    }
    any_outside.simd_ne(0).any_true()
}

/// Clip-space positions as [`Position`]s.
#[inline(always)]
pub fn project<S: Simd>(state: &GeometryState, [x, y, z, w]: [f32x16<S>; 4]) -> [f32x16<S>; 4] {
    let inverse_w = f32x16::splat(w.simd, 1.0) / w;
    let (x, y) = (x * inverse_w * state.scale[0] + state.offset[0], y * inverse_w * state.scale[1] + state.offset[1]);
    [snap(x), snap(y), z / w * state.scale[2] + state.offset[2], inverse_w]
}

#[inline(always)]
fn snap<S: Simd>(subpixels: f32x16<S>) -> f32x16<S> {
    subpixels.max(GUARD_BAND[0] * SUBPIXELS).min(GUARD_BAND[1] * SUBPIXELS).round_ties_even()
}
