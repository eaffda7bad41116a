//! Works out the edge functions and interpolation planes of sixteen triangles at once, relative to one tile.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, i32x16, i64x8, mask32x16};

use super::source::Group;
use crate::SUBPIXEL_BITS;
use crate::render::geometry::{SUBPIXELS, pixel_span};
use crate::render::vector::{LANES, Quads, cross, gather, scatter};

/// The groups of triangles that a tile keeps until their fragments are shaded.
pub const MAX_GROUPS: usize = 128;
/// One more group keeps a triangle's rows in different cache sets.
const ROWS: usize = MAX_GROUPS + 1;
/// An edge function beyond this keeps its sign over the whole tile, and cannot overflow in it.
const EDGE_LIMIT: f64 = 1.07e9;

/// What a fragment kernel reads of triangles: [`Self::STRIDE`] bytes of each in every array. A plane is its
/// value at the tile's corner and its steps for a pixel in x and in y; the fourth words carry other things.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct Triangles {
    /// Then whether the triangle is front-facing, as an integer.
    pub inverse_w: [Quads; ROWS],
    /// The weights of the second and third vertices, divided by their `w`. Then that `w`.
    pub weights: [[Quads; ROWS]; 2],
    /// Then the primitive's ID, as an integer.
    pub depth: [Quads; ROWS],
    /// The address of the varyings of the first two vertices, and then of the third.
    pub varyings: [[[[u64; 2]; LANES]; ROWS]; 2],
}

impl Triangles {
    pub const STRIDE: usize = size_of::<[f32; 4]>();
    pub const ARRAY_SIZE: usize = size_of::<[Quads; ROWS]>();
}

type Lanes = [i32; LANES];

/// A sample is inside where `corner + x * steps[0] + y * steps[1]` is not negative, in whole pixels from the tile's
/// corner, after `corner` has been moved to the sample with the help of `fraction`.
#[derive(Default)]
pub struct Edges {
    pub corner: Lanes,
    /// The sixteenths that were rounded off `corner`.
    pub fraction: Lanes,
    pub steps: [Lanes; 2],
}

/// What the rasteriser alone needs of a group.
#[derive(Default)]
#[repr(align(64))]
pub struct Setup {
    /// Only a parallelogram has the last.
    pub edges: [Edges; 4],
    /// Whether the current draw has parallelograms.
    pub has_four_edges: bool,
    /// The pixels that may be covered, in x and y. They may lie beyond the tile.
    pub start: [Lanes; 2],
    pub end: [Lanes; 2],
    pub greatest_depth: [f32; LANES],
}

impl Setup {
    /// Also fills in group `index` of the `triangles`.
    #[inline(always)]
    pub fn compute<S: Simd>(
        &mut self,
        simd: S,
        group: &Group,
        origin: [i32; 2],
        sample_margin: f32,
        triangles: &mut Triangles,
        index: usize,
    ) {
        let [x0, y0, z0, q0] = gather(simd, |lane| *group.positions[0][lane]);
        let [x1, y1, z1, q1] = gather(simd, |lane| *group.positions[1][lane]);
        let [x2, y2, z2, q2] = gather(simd, |lane| *group.positions[2][lane]);
        let (left, top) = (origin[0] as f32 * SUBPIXELS, origin[1] as f32 * SUBPIXELS);
        let (x, y) = ([x0 - left, x1 - left, x2 - left], [y0 - top, y1 - top, y2 - top]);
        let is_parallelogram = mask32x16::from_bitmask(simd, group.parallelograms);
        for (axis, [a, b, c]) in [x, y].into_iter().enumerate() {
            let (start, end) = pixel_span([a, b, c, is_parallelogram.select(b + c - a, a)], sample_margin);
            (self.start[axis], self.end[axis]) = (start.to_array(), end.to_array());
        }
        self.greatest_depth = z0.max(z1).max(z2).to_array();

        // Each edge function is twice the area that its edge makes with a point: at the tile's corner, a cross product.
        let at_corner = [cross(x[1], y[2], y[1], x[2]), cross(x[2], y[0], y[2], x[0]), cross(x[0], y[1], y[0], x[1])];
        let area =
            (at_corner[0].0 + at_corner[1].0 + at_corner[2].0).narrow(at_corner[0].1 + at_corner[1].1 + at_corner[2].1);
        let one = f32x16::splat(simd, 1.0);
        let (sign, inverse_area) = (one.copysign(area), one / area);
        let w0 = self.edges[0].set(at_corner[0], [y[1] - y[2], x[2] - x[1]], sign, inverse_area);
        let w1 = self.edges[1].set(at_corner[1], [y[2] - y[0], x[0] - x[2]], sign, inverse_area);
        let w2 = self.edges[2].set(at_corner[2], [y[0] - y[1], x[1] - x[0]], sign, inverse_area);
        if group.parallelograms != 0 {
            self.add_far_sides(simd, [x, y], at_corner, sign, group.parallelograms);
        }

        let bits = |words: &[u32; LANES]| f32x16::load_array_ref(simd, bytemuck::cast_ref(words));
        let (dz1, dz2) = (z1 - z0, z2 - z0);
        let depth = [
            w1[0] * dz1 + w2[0] * dz2 + z0,
            w1[1] * dz1 + w2[1] * dz2,
            w1[2] * dz1 + w2[2] * dz2,
            bits(&group.primitive_ids),
        ];
        scatter(depth, &mut triangles.depth[index]);
        if group.is_shaded {
            let (p1, p2) =
                ([w1[0] * q1, w1[1] * q1, w1[2] * q1, one / q1], [w2[0] * q2, w2[1] * q2, w2[2] * q2, one / q2]);
            let inverse_w = [
                w0[0] * q0 + p1[0] + p2[0],
                w0[1] * q0 + p1[1] + p2[1],
                w0[2] * q0 + p1[2] + p2[2],
                bits(&group.is_front),
            ];
            scatter(inverse_w, &mut triangles.inverse_w[index]);
            scatter(p1, &mut triangles.weights[0][index]);
            scatter(p2, &mut triangles.weights[1][index]);
            (triangles.varyings[0][index], triangles.varyings[1][index]) = (group.varyings[0], group.varyings[1]);
        }
    }
}

impl Setup {
    /// In these `lanes`, replaces the first edge with two that run opposite to the second and to the third.
    #[inline(always)]
    fn add_far_sides<S: Simd>(
        &mut self,
        simd: S,
        [x, y]: [[f32x16<S>; 3]; 2],
        at_corner: [(f64x8<S>, f64x8<S>); 3],
        sign: f32x16<S>,
        lanes: u64,
    ) {
        // The three functions sum to the area, so two of them together measure from the third's far side.
        let beside_first = |other: usize| (at_corner[0].0 + at_corner[other].0, at_corner[0].1 + at_corner[other].1);
        let mut far = Edges::default();
        far.set(beside_first(2), [y[0] - y[2], x[2] - x[0]], sign, sign);
        self.edges[3].set(beside_first(1), [y[1] - y[0], x[0] - x[1]], sign, sign);
        let Edges { corner, fraction, steps: [across, down] } = &mut self.edges[0];
        for (old, new) in [(corner, far.corner), (fraction, far.fraction), (across, far.steps[0]), (down, far.steps[1])]
        {
            let (own, kept) = (i32x16::load_array(simd, new), i32x16::load_array_ref(simd, old));
            *old = mask32x16::from_bitmask(simd, lanes).select(own, kept).to_array();
        }
    }
}

impl Edges {
    /// Gives the plane of the opposite vertex's weight.
    #[inline(always)]
    fn set<S: Simd>(
        &mut self,
        value: (f64x8<S>, f64x8<S>),
        steps: [f32x16<S>; 2],
        sign: f32x16<S>,
        inverse_area: f32x16<S>,
    ) -> [f32x16<S>; 3] {
        let (simd, step_x, step_y) = (sign.simd, steps[0] * sign, steps[1] * sign);
        // A sample exactly on an edge is inside only if that is a top or a left edge.
        let is_top_left = step_x.simd_gt(0.0) | (step_x.simd_eq(0.0) & step_y.simd_gt(0.0));
        let (sign, bias) =
            (sign.widen(), is_top_left.select(f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0)).widen());
        let (low, high) = (split(value.0 * sign.0 - bias.0), split(value.1 * sign.1 - bias.1));
        self.corner = low.0.narrow(high.0).to_array();
        self.fraction = low.1.narrow(high.1).to_array();
        self.steps = [step_x.to_int::<i32x16<S>>().to_array(), step_y.to_int::<i32x16<S>>().to_array()];
        let per_pixel = inverse_area * SUBPIXELS;
        [value.0.narrow(value.1) * inverse_area, steps[0] * per_pixel, steps[1] * per_pixel]
    }
}

/// Divides by the sub-pixels in a pixel, rounding down, and gives the remainder in sixteenths.
#[inline(always)]
fn split<S: Simd>(value: f64x8<S>) -> (i64x8<S>, i64x8<S>) {
    // Adding this leaves a whole number in the low bits of a double.
    const TO_INTEGER: f64 = (3u64 << 51) as f64;
    let limit = EDGE_LIMIT * f64::from(SUBPIXELS);
    let bits: i64x8<S> = (value.max(-limit).min(limit) + TO_INTEGER).bitcast();
    (bits >> SUBPIXEL_BITS, (bits >> (SUBPIXEL_BITS - 4)) & 15)
}
