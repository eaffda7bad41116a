//! Clips the primitives of a batch that has a vertex outside the guard band, the depth range or a clip distance.

use ash::vk::PolygonMode;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use smallvec::SmallVec;

use super::state::{GeometryState, VOLUME_PLANES};
use super::vertices::{ClipGroup, VertexBase, Vertices, project};
use crate::render::stages::RasterLayout;
use crate::render::vector::{LANES, set_bits};
use crate::shader::Varying;

/// Triangles that clipping or expanding has made.
#[derive(Default)]
pub struct Triangles {
    pub corners: Vec<[u32; 3]>,
    pub tags: Vec<Tag>,
}

#[derive(Clone, Copy)]
pub struct Tag {
    /// The primitive's index in its lot.
    pub primitive: u32,
    /// Set if facing and culling are settled already.
    pub is_front: Option<bool>,
}

/// Turns primitives into triangles or parallelograms that need no clipping.
pub struct Stage<'a> {
    pub level: Level,
    pub state: &'a GeometryState,
    pub layout: &'a RasterLayout,
    pub clip: &'a [ClipGroup],
    pub vertices: &'a mut Vertices,
    pub base: VertexBase,
    pub triangles: &'a mut Triangles,
    pub stipple_phase: &'a mut f32,
    /// See [`super::expand::coords`].
    pub coords: SmallVec<[(usize, u8); 4]>,
}

/// A point of a primitive, as a weighted sum of its corners.
#[derive(Clone, Copy)]
struct Point {
    position: [f64; 4],
    weights: [f64; 3],
}

type Polygon = SmallVec<[Point; 8]>;

impl Stage<'_> {
    /// A line starts its stipple pattern anew unless it `continues` the one before.
    pub fn run(&mut self, corners: &[u32], continues: &[bool]) {
        self.triangles.corners.clear();
        self.triangles.tags.clear();
        let clipping_planes = (1 << (VOLUME_PLANES + self.layout.clip_distances)) - 1;
        for (primitive, corners) in (0..).zip(corners.chunks_exact(self.state.corners as usize)) {
            if continues.get(primitive as usize) != Some(&true) {
                *self.stipple_phase = 0.0;
            }
            let outside = corners.iter().map(|&slot| self.read(slot, |group| &group.outside));
            let (all, any) = outside.fold((u32::MAX, 0), |(all, any), outside| (all & outside, any | outside));
            if all != 0 {
                continue;
            }
            if any & clipping_planes == 0 {
                self.emit(primitive, corners, corners, &[]);
            } else {
                let polygon = self.clip(corners, any & clipping_planes);
                let slots: SmallVec<[u32; 8]> = polygon.iter().map(|point| self.add_vertex(corners, point)).collect();
                self.emit(primitive, corners, &slots, &polygon);
            }
        }
    }

    pub fn read<T: Copy>(&self, slot: u32, row: impl Fn(&ClipGroup) -> &[T; LANES]) -> T {
        row(&self.clip[slot as usize / LANES])[slot as usize % LANES]
    }

    /// Draws what is left, in `slots`, of the primitive with those `corners`. If it was `clipped`, those are the slots' points.
    #[inline]
    fn emit(&mut self, primitive: u32, corners: &[u32], slots: &[u32], clipped: &[Point]) {
        let unculled = Tag { primitive, is_front: Some(true) };
        match (corners.len(), self.state.polygon_mode) {
            _ if slots.len() < corners.len() => {}
            (1, _) => self.point(unculled, corners[0], corners[0]),
            (2, _) => self.line(unculled, corners[usize::from(self.state.provokes_last)], [slots[0], slots[1]]),
            (_, PolygonMode::FILL) => slots[1..]
                .windows(2)
                .for_each(|edge| self.push([slots[0], edge[0], edge[1]], Tag { primitive, is_front: None })),
            _ => self.outline(primitive, corners, slots, clipped),
        }
    }

    /// Draws a triangle as lines or points. Clipping shortens its edges, and adds neither edges nor corners.
    fn outline(&mut self, primitive: u32, corners: &[u32], slots: &[u32], clipped: &[Point]) {
        let edges = || (0..slots.len()).map(|at| [at, (at + 1) % slots.len()]);
        let swept = |edge: [usize; 2]| {
            let [from, to] = edge.map(|at| self.vertices.positions(self.base)[slots[at] as usize].map(f64::from));
            from[0] * to[1] - to[0] * from[1]
        };
        let is_front = (edges().map(swept).sum::<f64>() > 0.0) == self.state.is_positive_front;
        let tag = Tag { primitive, is_front: Some(is_front) };
        let weights =
            |at: usize| clipped.get(at).map_or([0, 1, 2].map(|corner| (corner == at).into()), |it| it.weights);
        for [from, to] in edges().filter(|_| !self.state.culls(is_front)) {
            if self.state.polygon_mode == PolygonMode::LINE {
                if (0..3).any(|corner| weights(from)[corner] == 0.0 && weights(to)[corner] == 0.0) {
                    self.line(tag, corners[0], [slots[from], slots[to]]);
                }
            } else if let Some(corner) = weights(from).iter().position(|&weight| weight == 1.0) {
                self.point(tag, corners[0], corners[corner]);
            }
        }
    }

    pub fn push(&mut self, corners: [u32; 3], tag: Tag) {
        self.triangles.corners.push(corners);
        self.triangles.tags.push(tag);
    }

    fn clip(&self, corners: &[u32], planes: u32) -> Polygon {
        let corner = |(index, &slot): (usize, &u32)| Point {
            position: [0, 1, 2, 3].map(|axis| self.read(slot, |group| &group.position[axis]).into()),
            weights: [0, 1, 2].map(|other| (other == index).into()),
        };
        let mut polygon: Polygon = corners.iter().enumerate().map(corner).collect();
        if polygon.iter().any(|point| !point.position.iter().all(|axis| axis.is_finite())) {
            return Polygon::new();
        }
        for plane in set_bits(planes.into()) {
            let distance = |point: &Point| -> f64 {
                match self.state.planes.get(plane) {
                    Some(plane) => {
                        plane.iter().zip(point.position).map(|(&factor, axis)| f64::from(factor) * axis).sum()
                    }
                    None => {
                        let own =
                            |slot: u32| f64::from(self.read(slot, |group| &group.distances[plane - VOLUME_PLANES]));
                        corners.iter().zip(point.weights).map(|(&slot, weight)| own(slot) * weight).sum()
                    }
                }
            };
            polygon = cut(&polygon, corners.len() == 3, distance);
        }
        polygon
    }

    fn add_vertex(&mut self, corners: &[u32], point: &Point) -> u32 {
        let position = dispatch!(self.level, simd => {
            let [x, y, z, w] = point.position.map(|axis| axis as f32);
            let [x, y, z, w] = project(self.state, [f32x16::splat(simd, x), f32x16::splat(simd, y), f32x16::splat(simd, z), f32x16::splat(simd, w)]);
            [x[0], y[0], z[0], w[0]]
        });
        let slot = self.vertices.extend(self.base, 1);
        self.vertices.set_position(self.base, slot, position);
        let on_screen: SmallVec<[f64; 3]> = (corners.iter().zip(point.weights))
            .map(|(&corner, weight)| {
                weight * f64::from(self.read(corner, |group| &group.position[3])) / point.position[3]
            })
            .collect();
        for (index, &(_, kind)) in self.layout.varyings.iter().enumerate() {
            let mut word = |slot: u32| self.vertices.words_mut(self.base, slot, index / 4)[index % 4];
            let weights = if kind == Varying::Linear { &on_screen[..] } else { &point.weights };
            let value = match kind {
                Varying::Flat => word(corners[0]),
                _ => corners.iter().zip(weights).map(|(&corner, weight)| f64::from(word(corner)) * weight).sum::<f64>()
                    as f32,
            };
            self.vertices.words_mut(self.base, slot, index / 4)[index % 4] = value;
        }
        slot
    }
}

/// The part of a polygon, or of a line unless `is_closed`, where `distance` is not negative.
fn cut(points: &[Point], is_closed: bool, distance: impl Fn(&Point) -> f64) -> Polygon {
    let mut kept = Polygon::new();
    for (index, point) in points.iter().enumerate() {
        let next = &points[(index + 1) % points.len()];
        let (here, there) = (distance(point), distance(next));
        if here >= 0.0 {
            kept.push(*point);
        }
        if is_closed || index + 1 < points.len() {
            // Always from the inside out, so that the two triangles along an edge agree on the new point.
            if here > 0.0 && there < 0.0 {
                kept.push(between(point, next, here / (here - there)));
            } else if here < 0.0 && there > 0.0 {
                kept.push(between(next, point, there / (there - here)));
            }
        }
    }
    kept
}

fn between(from: &Point, to: &Point, fraction: f64) -> Point {
    let mix = |from: f64, to: f64| from + (to - from) * fraction;
    Point {
        position: std::array::from_fn(|axis| mix(from.position[axis], to.position[axis])),
        weights: std::array::from_fn(|corner| mix(from.weights[corner], to.weights[corner])),
    }
}
