//! Points and lines, each drawn as the two triangles of a rectangle.

use scoria_translate::Slot;

use super::Tag;
use super::clip::Stage;
use super::state::SUBPIXELS;
use crate::POINT_SIZE_RANGE;
use crate::render::vector::LANES;
use crate::shader::Varying;

impl Stage<'_> {
    pub fn point(&mut self, tag: Tag, provoking: u32, slot: u32) {
        let shaded = if slot as usize / LANES < self.clip.len() { slot } else { provoking };
        let size = self.read(shaded, |group| &group.point_size).clamp(POINT_SIZE_RANGE[0], POINT_SIZE_RANGE[1]);
        let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
        let slots =
            corners.map(|coord| self.displaced(provoking, slot, coord.map(|along| (along - 0.5) * size), coord));
        self.rectangle(slots, tag);
    }

    pub fn line(&mut self, tag: Tag, provoking: u32, ends: [u32; 2]) {
        let [from, to] = ends.map(|slot| self.vertices.positions(self.base)[slot as usize]);
        let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
        if dx != 0.0 || dy != 0.0 {
            let [x, y] = self.half_width(dx, dy);
            let corners = [(ends[0], 1.0), (ends[0], -1.0), (ends[1], 1.0), (ends[1], -1.0)];
            let slots = corners.map(|(end, side)| self.displaced(provoking, end, [x * side, y * side], [0.0; 2]));
            self.rectangle(slots, tag);
        }
    }

    /// From the middle of a line with this direction to one of its sides, in pixels.
    fn half_width(&self, dx: f32, dy: f32) -> [f32; 2] {
        if self.state.is_bresenham {
            // A parallelogram that is a whole number of pixels thick covers that many in each column, or in each row.
            let half = self.state.line_width.round() / 2.0;
            return if dx.abs() >= dy.abs() { [0.0, half.copysign(dx)] } else { [half.copysign(-dy), 0.0] };
        }
        let scale = self.state.line_width / 2.0 / (dx * dx + dy * dy).sqrt();
        [-dy * scale, dx * scale]
    }

    fn rectangle(&mut self, [a, b, c, d]: [u32; 4], tag: Tag) {
        self.push([a, b, c], tag);
        self.push([d, c, b], tag);
    }

    /// A copy of a vertex, moved by some pixels.
    fn displaced(&mut self, provoking: u32, source: u32, pixels: [f32; 2], point_coord: [f32; 2]) -> u32 {
        let (vertices, base) = (&mut *self.vertices, self.base);
        let mut position = vertices.positions(base)[source as usize];
        for axis in 0..2 {
            position[axis] += (pixels[axis] * SUBPIXELS).round_ties_even();
        }
        let slot = vertices.push(base, position);
        for (group, varyings) in self.layout.varyings.chunks(4).enumerate() {
            let (mut words, flat) =
                (*vertices.words_mut(base, source, group), *vertices.words_mut(base, provoking, group));
            for (index, varying) in varyings.iter().enumerate() {
                match *varying {
                    (Slot::PointCoord(axis), _) => words[index] = point_coord[usize::from(axis)],
                    (_, Varying::Flat) => words[index] = flat[index],
                    _ => {}
                }
            }
            *vertices.words_mut(base, slot, group) = words;
        }
        slot
    }
}
