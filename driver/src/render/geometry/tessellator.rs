//! Divides a patch's domain. Coordinates are in fixed point, so that `1 - x` is exact and neighbours leave no cracks.

use rustc_hash::FxHashMap;
use scoria_translate::{Domain, Spacing};

use crate::MAX_TESSELLATION_LEVEL;
use crate::render::vector::LANES;

/// Vertices are told apart more finely than a shader sees them, so that a segment can have no length.
const ONE: u32 = 1 << 22;
const STEPS: u32 = 1 << 16;

type Point = [u32; 2];

#[derive(Clone, Copy, PartialEq)]
pub struct Rules {
    pub domain: Domain,
    pub spacing: Spacing,
    /// Triangles turn from the v axis towards the u axis.
    pub is_reversed: bool,
    pub makes_points: bool,
}

impl Rules {
    /// Four outer levels and two inner ones.
    pub const LEVELS: usize = 6;

    pub fn corners(self) -> u32 {
        match self.domain {
            _ if self.makes_points => 1,
            Domain::Isolines => 2,
            Domain::Triangles | Domain::Quads => 3,
        }
    }
}

/// The vertices and primitives of one patch.
#[derive(Default)]
pub struct Pattern {
    /// Padded as a kernel needs.
    pub coords: Vec<[f32; 2]>,
    pub vertex_count: usize,
    pub corners: Vec<u32>,
    indices: FxHashMap<Point, u32>,
    /// Neighbouring patches often have the same levels.
    made_for: Option<(Rules, [f32; Rules::LEVELS])>,
}

/// Where an edge is cut at some level, from zero to one.
fn cuts(level: f32, spacing: Spacing) -> Vec<u32> {
    let most = MAX_TESSELLATION_LEVEL as f32;
    let (level, segments) = match spacing {
        Spacing::Equal => (level.clamp(1.0, most).ceil(), level.clamp(1.0, most).ceil() as u32),
        Spacing::FractionalEven => (level.clamp(2.0, most), (level.clamp(2.0, most).ceil() as u32).next_multiple_of(2)),
        Spacing::FractionalOdd => (level.clamp(1.0, most - 1.0), level.clamp(1.0, most - 1.0).ceil() as u32 | 1),
    };
    // Two shorter segments lie beside the middle. They keep a length that the rings of a triangle can tell from none.
    const SHORTEST: u32 = 16;
    let (long, half) = (f64::from(ONE) / f64::from(level), segments / 2);
    let whole = |count: u32| (long * f64::from(count)).round() as u32;
    let middle = if segments % 2 == 0 { ONE / 2 } else { ((f64::from(ONE) - long) / 2.0).round() as u32 };
    let left = |index: u32| match index {
        0 => 0,
        _ if index == half => middle.max(SHORTEST),
        _ => whole(index).min(middle - SHORTEST),
    };
    (0..=segments).map(|index| if index <= half { left(index) } else { ONE - left(segments - index) }).collect()
}

impl Pattern {
    pub fn make(&mut self, rules: Rules, levels: [f32; Rules::LEVELS]) {
        if self.made_for.replace((rules, levels)) == Some((rules, levels)) {
            return;
        }
        self.coords.clear();
        self.corners.clear();
        self.indices.clear();
        let (outer, inner) = match rules.domain {
            Domain::Isolines => (&levels[..2], &levels[..0]),
            Domain::Triangles => (&levels[..3], &levels[4..5]),
            Domain::Quads => (&levels[..4], &levels[4..]),
        };
        if outer.iter().all(|&level| level > 0.0) {
            let edges: Vec<_> = outer.iter().map(|&level| cuts(level, rules.spacing)).collect();
            // Unless every level is one, the inside has at least one vertex.
            let is_whole = edges.iter().all(|cuts| cuts.len() == 2) && !inner.iter().any(|&level| level > 1.0);
            let inside: Vec<_> = inner.iter().map(|level| cuts(level.max(1f32.next_up()), rules.spacing)).collect();
            match rules.domain {
                Domain::Isolines => self.isolines(&cuts(outer[0], Spacing::Equal), &edges[1]),
                Domain::Triangles if is_whole => self.triangle([[ONE, 0], [0, ONE], [0, 0]]),
                Domain::Triangles => self.triangles(&edges, &inside[0]),
                Domain::Quads if is_whole => self.cell([0, ONE], [0, ONE]),
                Domain::Quads => self.quads(&edges, &inside[0], &inside[1]),
            }
        }
        self.vertex_count = self.coords.len();
        self.coords.resize(self.vertex_count + 2 * LANES, self.coords.last().copied().unwrap_or_default());
        if rules.makes_points {
            self.corners = (0..self.vertex_count as u32).collect();
        } else if rules.is_reversed && rules.corners() == 3 {
            self.corners.chunks_exact_mut(3).for_each(|corners| corners.swap(1, 2));
        }
    }

    fn corner(&mut self, point: Point) {
        let index = *self.indices.entry(point).or_insert_with(|| {
            self.coords.push(point.map(|along| (along as f32 / (ONE / STEPS) as f32).round_ties_even() / STEPS as f32));
            self.coords.len() as u32 - 1
        });
        self.corners.push(index);
    }

    fn triangle(&mut self, points: [Point; 3]) {
        points.into_iter().for_each(|point| self.corner(point));
    }

    fn cell(&mut self, [left, right]: [u32; 2], [low, high]: [u32; 2]) {
        let mut corners = [[left, low], [right, low], [right, high], [left, high]];
        // The diagonal points at the middle of the domain.
        corners.rotate_left(usize::from((left + right > ONE) != (low + high > ONE)));
        let [a, b, c, d] = corners;
        self.triangle([a, b, c]);
        self.triangle([a, c, d]);
    }

    /// Fills the band between two rows of points, which run with the inner row on their left.
    fn stitch(&mut self, outer: &[Point], inner: &[Point]) {
        let (mut at_outer, mut at_inner) = (0, 0);
        while at_outer + 1 < outer.len() || at_inner + 1 < inner.len() {
            // Whichever row's next segment has its middle first goes on. The inner row is a segment short at each end.
            let is_outer_behind = (2 * at_outer + 1) * (inner.len() + 1) <= (2 * at_inner + 3) * (outer.len() - 1);
            if at_inner + 1 == inner.len() || (at_outer + 1 < outer.len() && is_outer_behind) {
                self.triangle([outer[at_outer], outer[at_outer + 1], inner[at_inner]]);
                at_outer += 1;
            } else {
                self.triangle([outer[at_outer], inner[at_inner + 1], inner[at_inner]]);
                at_inner += 1;
            }
        }
    }

    fn isolines(&mut self, lines: &[u32], along: &[u32]) {
        for &v in &lines[..lines.len() - 1] {
            along.windows(2).flatten().for_each(|&u| self.corner([u, v]));
        }
    }

    fn quads(&mut self, edges: &[Vec<u32>], across: &[u32], up: &[u32]) {
        let (across, up) = (&across[1..across.len() - 1], &up[1..up.len() - 1]);
        for row in up.windows(2) {
            across.windows(2).for_each(|column| self.cell([column[0], column[1]], [row[0], row[1]]));
        }
        // Each places a point by its distances along an edge and inwards from it.
        let sides: [fn(u32, u32) -> Point; 4] =
            [|t, d| [d, ONE - t], |t, d| [t, d], |t, d| [ONE - d, t], |t, d| [ONE - t, ONE - d]];
        for (index, (place, edge)) in sides.into_iter().zip(edges).enumerate() {
            let (along, depth) = if index % 2 == 0 { (up, across[0]) } else { (across, up[0]) };
            let row = |cuts: &[u32], depth: u32| cuts.iter().map(|&t| place(t, depth)).collect::<Vec<_>>();
            self.stitch(&row(edge, 0), &row(along, depth));
        }
    }

    fn triangles(&mut self, edges: &[Vec<u32>], inside: &[u32]) {
        // Each takes the weights of the corners that an edge runs from and to.
        let sides: [fn(u32, u32) -> Point; 3] = [|from, _| [0, from], |_, to| [to, 0], |from, to| [from, to]];
        for (side, (place, edge)) in sides.into_iter().zip(edges).enumerate() {
            let mut outer: Vec<Point> = edge.iter().map(|&t| place(ONE - t, t)).collect();
            for ring in 1..inside.len().div_ceil(2) {
                let (cuts, third) = (&inside[ring..inside.len() - ring], inside[ring] / 3);
                let point = |(index, &t): (usize, &u32)| {
                    let [from, to] = match index {
                        _ if cuts.len() == 1 => return [ONE / 3; 2],
                        0 => [ONE - 4 * third, 2 * third],
                        _ if index + 1 == cuts.len() => [2 * third, ONE - 4 * third],
                        _ => [ONE - t - third, t - third],
                    };
                    [[2 * third, from], [to, 2 * third], [from, to]][side]
                };
                let inner: Vec<Point> = cuts.iter().enumerate().map(point).collect();
                self.stitch(&outer, &inner);
                outer = inner;
            }
            if let ([from, to], 2) = (&outer[..], side) {
                self.triangle([*from, *to, [from[1], to[0]]]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triangles_turn_one_way_and_tile_the_domain() {
        for (domain, area) in [(Domain::Triangles, 1.0), (Domain::Quads, 2.0)] {
            for spacing in [Spacing::Equal, Spacing::FractionalEven, Spacing::FractionalOdd] {
                for levels in [[1.0; 6], [2.0; 6], [1.0, 2.5, 7.0, 64.0, 1.0, 3.3], [3.0, 1.0, 4.2, 9.0, 12.7, 63.0]] {
                    let mut pattern = Pattern::default();
                    pattern.make(Rules { domain, spacing, is_reversed: false, makes_points: false }, levels);
                    let doubled_areas = pattern.corners.chunks(3).map(|corners| {
                        let [a, b, c] = [0, 1, 2].map(|at| pattern.coords[corners[at] as usize].map(f64::from));
                        (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
                    });
                    assert!(doubled_areas.clone().all(|doubled| doubled >= 0.0), "{domain:?} {spacing:?} {levels:?}");
                    assert!((doubled_areas.sum::<f64>() - area).abs() < 1e-9, "{domain:?} {spacing:?} {levels:?}");
                }
            }
        }
    }
}
