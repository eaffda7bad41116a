//! Drops triangles that face away or fall between the samples, sixteen at a time, and bins the rest.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use super::bins::Staging;
use super::clip::Tag;
use super::state::{GeometryState, SUBPIXELS};
use super::vertices::Position;
use crate::render::rect::Rect;
use crate::render::vector::{LANES, cross, gather, set_bits};

/// Without `tags`, each triangle is a primitive of its own.
#[inline(always)]
pub fn cull_and_bin<S: Simd>(
    simd: S,
    state: &GeometryState,
    positions: &[Position],
    corners: &[[u32; 3]],
    tags: Option<&[Tag]>,
    staging: &mut Staging,
) {
    for (first, triangles) in (0..).step_by(LANES).zip(corners.chunks(LANES)) {
        let mut padded = [[0; 3]; LANES];
        let all = triangles.try_into().unwrap_or_else(|_| {
            padded[..triangles.len()].copy_from_slice(triangles);
            &padded
        });
        let [x0, y0, ..] = gather(simd, |lane| positions[all[lane][0] as usize]);
        let [x1, y1, ..] = gather(simd, |lane| positions[all[lane][1] as usize]);
        let [x2, y2, ..] = gather(simd, |lane| positions[all[lane][2] as usize]);
        let area = cross(x1 - x0, y2 - y0, y1 - y0, x2 - x0);
        let area = area.0.narrow(area.1);
        let (positive, negative) = (area.simd_gt(0.0).to_bitmask(), area.simd_lt(0.0).to_bitmask());
        let (front, back) = if state.is_positive_front { (positive, negative) } else { (negative, positive) };
        let unless_culled =
            |triangles: u64, is_front: bool| if state.culls(is_front) && !state.is_expanded { 0 } else { triangles };

        let scissor = state.scissor;
        let (x3, y3) = if state.is_expanded { (x1 + x2 - x0, y1 + y2 - y0) } else { (x0, y0) };
        let (left, right) = pixel_span([x0, x1, x2, x3], state.sample_margin);
        let (top, bottom) = pixel_span([y0, y1, y2, y3], state.sample_margin);
        let (left, right) = (left.max(scissor.start[0]), right.min(scissor.end[0]));
        let (top, bottom) = (top.max(scissor.start[1]), bottom.min(scissor.end[1]));
        let has_pixels = (left.simd_lt(right) & top.simd_lt(bottom)).to_bitmask();
        for lane in set_bits((unless_culled(front, true) | unless_culled(back, false)) & has_pixels) {
            let lane = lane % LANES;
            let tag = tags.map_or(Tag { primitive: (first + lane) as u32, is_front: None }, |tags| tags[first + lane]);
            let pixels = Rect { start: [left[lane], top[lane]], end: [right[lane], bottom[lane]] };
            staging.push(all[lane], tag.primitive, tag.is_front.unwrap_or(front >> lane & 1 != 0), pixels);
        }
    }
}

/// The first pixel that has a sample between the coordinates, and the one after the last.
#[inline(always)]
pub fn pixel_span<S: Simd>([a, b, c, d]: [f32x16<S>; 4], sample_margin: f32) -> (i32x16<S>, i32x16<S>) {
    let margin = sample_margin * SUBPIXELS;
    let (low, high): (i32x16<S>, i32x16<S>) =
        ((a.min(b).min(c.min(d)) + (margin - 1.0)).to_int(), (a.max(b).max(c.max(d)) + (SUBPIXELS - margin)).to_int());
    (low >> crate::SUBPIXEL_BITS, high >> crate::SUBPIXEL_BITS)
}
