//! Points and lines, each drawn as a parallelogram.

use scoria_translate::Slot;
use smallvec::SmallVec;

use super::clip::{Stage, Tag};
use super::state::SUBPIXELS;
use super::vertices::Position;
use crate::POINT_SIZE_RANGE;
use crate::render::stages::RasterLayout;
use crate::shader::Varying;

/// A copy of a vertex, moved by some pixels, with its place on the point or the line.
struct Corner {
    source: u32,
    shift: [f32; 2],
    coords: [f32; 4],
}

impl Stage<'_> {
    pub fn point(&mut self, tag: Tag, provoking: u32, slot: u32) {
        let size = self.read(slot, |group| &group.point_size).clamp(POINT_SIZE_RANGE[0], POINT_SIZE_RANGE[1]);
        let corner = |s: f32, t: f32| Corner {
            source: slot,
            shift: [(s - 0.5) * size, (t - 0.5) * size],
            coords: [s, t, 0.0, 0.0],
        };
        self.parallelogram(tag, provoking, [corner(0.0, 0.0), corner(1.0, 0.0), corner(0.0, 1.0)]);
    }

    pub fn line(&mut self, tag: Tag, provoking: u32, ends: [u32; 2]) {
        let [from, to] = ends.map(|slot| self.vertices.positions(self.base)[slot as usize]);
        let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
        if dx == 0.0 && dy == 0.0 {
            return;
        }
        let (style, length) = (self.state.lines, (dx * dx + dy * dy).sqrt());
        // A smooth line also reaches the pixels that it covers only in part.
        let fringe = if style.is_smooth { 0.5 } else { 0.0 };
        let half_width = self.state.half_line_width + fringe;
        let across = if style.is_bresenham {
            // A parallelogram that is a whole number of pixels thick covers that many in each column, or in each row.
            let half = (2.0 * half_width).round() / 2.0;
            if major_axis([dx, dy]) == 0 { [0.0, half.copysign(dx)] } else { [half.copysign(-dy), 0.0] }
        } else {
            [-dy, dx].map(|step| step * (half_width / length))
        };
        let shifts = if style.is_bresenham {
            [from, to].map(|end| diamond_shift(end, [dx, dy], across))
        } else {
            [-fringe, fringe].map(|pixels| [dx, dy].map(|step| step * (pixels / length)))
        };
        let shifted = || {
            [(from, shifts[0]), (to, shifts[1])]
                .map(|(end, shift)| [0, 1].map(|axis| end[axis] / SUBPIXELS + shift[axis]))
        };
        let in_pattern =
            if style.is_stippled { self.advance_stipple(shifted(), major_axis([dx, dy]), length) } else { [0.0; 2] };
        let corner = |end: usize, side: f32| {
            let (outwards, pixels) = ([-1.0, 1.0][end], length / SUBPIXELS);
            let along = [0.0, pixels][end] + outwards * fringe;
            let coords = [in_pattern[end] + outwards * fringe, side * half_width, along, pixels - along];
            Corner { source: ends[end], shift: [0, 1].map(|axis| across[axis] * side + shifts[end][axis]), coords }
        };
        self.parallelogram(tag, provoking, [corner(0, 1.0), corner(0, -1.0), corner(1, 1.0)]);
    }

    /// Where in the stipple pattern the `ends` of the next line are. They are in pixels, and its length in sub-pixels.
    fn advance_stipple(&mut self, ends: [[f32; 2]; 2], major_axis: usize, length: f32) -> [f32; 2] {
        let (ends, advance) = if self.state.lines.is_bresenham {
            // The pattern takes a step for each pixel centre that the line passes along its longer axis.
            let ends = ends.map(|end| end[major_axis]);
            let [first, last] = ends.map(|end| (end - 0.5).ceil());
            (ends.map(|end| (end - first) * (ends[1] - ends[0]).signum()), (last - first).abs())
        } else {
            ([0.0, length / SUBPIXELS], length / SUBPIXELS)
        };
        let phase = *self.stipple_phase;
        *self.stipple_phase = (phase + advance) % self.state.stipple_period;
        ends.map(|end| phase + end)
    }

    /// The first corner lies between the other two, and the fourth is implied.
    #[inline(always)]
    fn parallelogram(&mut self, tag: Tag, provoking: u32, corners: [Corner; 3]) {
        let (base, layout, first) = (self.base, self.layout, self.vertices.extend(self.base, corners.len()));
        // Not a loop, which would pass the corners through memory.
        self.place(first, &corners[0]);
        self.place(first + 1, &corners[1]);
        self.place(first + 2, &corners[2]);
        let vertices = &mut *self.vertices;
        if corners[0].source != provoking {
            for (index, _) in layout.varyings.iter().enumerate().filter(|(_, (_, kind))| *kind == Varying::Flat) {
                vertices.words_mut(base, first, index / 4)[index % 4] =
                    vertices.words_mut(base, provoking, index / 4)[index % 4];
            }
        }
        self.push([first, first + 1, first + 2], tag);
    }

    #[inline(always)]
    fn place(&mut self, slot: u32, corner: &Corner) {
        let (vertices, base) = (&mut *self.vertices, self.base);
        let [x, y, depth, inverse_w] = vertices.positions(base)[corner.source as usize];
        let (right, down) = (whole_subpixels(corner.shift[0]), whole_subpixels(corner.shift[1]));
        vertices.set_position(base, slot, [x + right, y + down, depth, inverse_w]);
        for group in 0..self.layout.group_count() {
            *vertices.words_mut(base, slot, group) = *vertices.words_mut(base, corner.source, group);
        }
        for &(index, axis) in &self.coords {
            vertices.words_mut(base, slot, index / 4)[index % 4] = corner.coords[usize::from(axis) % 4];
        }
    }
}

/// The varyings that hold a place on a point or a line: each one's index, and which coordinate it is.
pub fn coords(layout: &RasterLayout) -> SmallVec<[(usize, u8); 4]> {
    let coord = |(index, &(slot, _))| match slot {
        Slot::PointCoord(axis) | Slot::LineCoord(axis) => Some((index, axis)),
        _ => None,
    };
    layout.varyings.iter().enumerate().filter_map(coord).collect()
}

/// Rounds to even. The method for that is a library call on the oldest CPUs, which this is compiled for.
fn whole_subpixels(pixels: f32) -> f32 {
    const NO_FRACTION: f32 = (3 << 22) as f32;
    pixels * SUBPIXELS + NO_FRACTION - NO_FRACTION
}

fn major_axis([dx, dy]: [f32; 2]) -> usize {
    usize::from(dx.abs() < dy.abs())
}

/// A pixel belongs to the Bresenham line that leaves the diamond around its centre. So an end that has passed a
/// centre and is still in the diamond is moved back along the line, by these pixels.
fn diamond_shift(end: Position, direction: [f32; 2], across: [f32; 2]) -> [f32; 2] {
    let major = major_axis(direction);
    // A wide line repeats a thin one that runs along its edge.
    let thin = |axis: usize| end[axis] / SUBPIXELS - (across[axis].abs() - 0.5).max(0.0);
    let from_center = [0, 1].map(|axis| thin(axis) - thin(axis).floor() - 0.5);
    let passed = from_center[major] * direction[major].signum();
    if passed < 0.0 || from_center[0].abs() + from_center[1].abs() >= 0.5 {
        return [0.0; 2];
    }
    direction.map(|step| -step / direction[major].abs() * (passed + 1.0 / SUBPIXELS))
}
