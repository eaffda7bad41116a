//! A triangle's values at a place in each pixel.

use std::mem::offset_of;

use scoria_translate::{Access, Buffer, Type, Val, Vals};

use super::pixels::Pixels;
use super::{FragmentKey, Uniforms};
use crate::render::geometry::vertices::VaryingGroup;
use crate::render::samples;
use crate::render::tile::Triangles;
use crate::shader::Varying;

/// An offset from each pixel's upper left corner.
pub type Offset<'b> = [Val<'b>; 2];

/// Four floats that each quad reads at an address of its own.
#[derive(Clone)]
enum Four<'b> {
    /// The quads share the address.
    Scalars(Vals<'b>),
    /// Each quad's lanes hold its four floats.
    Rows(Val<'b>),
}

impl<'b> Four<'b> {
    fn load(addresses: &[Val<'b>], offset: usize) -> Self {
        match *addresses {
            [shared] => Self::Scalars(Buffer::fixed(shared).load_run(Type::F32, 4, offset)),
            _ => Self::Rows(addresses[0].b.load_rows(
                Type::F32,
                Access::Fixed,
                &addresses.iter().map(|&row| row + offset).collect::<Vals>(),
            )),
        }
    }

    fn minus(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Scalars(a), Self::Scalars(b)) => Self::Scalars(a.iter().zip(b).map(|(&a, &b)| a - b).collect()),
            (Self::Rows(a), Self::Rows(b)) => Self::Rows(*a - *b),
            _ => unreachable!("a kernel has one layout"),
        }
    }

    fn get(&self, index: usize) -> Val<'b> {
        match self {
            Self::Scalars(values) => values[index],
            Self::Rows(rows) => rows.read_lane((rows.b.lane() & !3) + index),
        }
    }
}

impl<'b> Pixels<'b> {
    pub fn center(&self) -> Offset<'b> {
        [self.b.f32(0.5); 2]
    }

    pub fn sample_offset(&self, key: &FragmentKey, sample: Val<'b>) -> Offset<'b> {
        let standard = samples::packed(samples::positions(key.samples));
        [0, 1].map(|axis| {
            let own = || self.uniform(Type::I32, offset_of!(Uniforms, sample_locations), axis);
            let table = if key.has_sample_locations { own() } else { self.b.u32(standard[axis]) };
            ((table >> (sample.urem(key.samples) * 4)) & 15).to_f32() / samples::SIXTEENTHS
        })
    }

    fn field(&self, offset: usize) -> Four<'b> {
        Four::load(&self.triangles, offset)
    }

    fn place(&self, at: Offset<'b>) -> [Val<'b>; 2] {
        [0, 1].map(|axis| self.corner[axis] + at[axis])
    }

    fn plane(&self, offset: usize, at: Offset<'b>) -> Val<'b> {
        let (plane, [x, y]) = (self.field(offset), self.place(at));
        plane.get(1).mul_add(x, plane.get(2).mul_add(y, plane.get(0)))
    }

    pub fn is_front_facing(&self) -> Val<'b> {
        self.field(offset_of!(Triangles, inverse_w)).get(3).to_bits().differs(0)
    }

    pub fn primitive_id(&self) -> Val<'b> {
        self.field(offset_of!(Triangles, depth)).get(3).to_bits()
    }

    pub fn inverse_w(&self, at: Offset<'b>) -> Val<'b> {
        self.plane(offset_of!(Triangles, inverse_w), at)
    }

    /// Unfused and in this order, to give the bits of the rasteriser's own depth test.
    pub fn depth(&self, at: Offset<'b>) -> Val<'b> {
        let (plane, [x, y]) = (self.field(offset_of!(Triangles, depth)), self.place(at));
        plane.get(0) + plane.get(2) * y + plane.get(1) * x
    }

    pub fn clamp_depth(&self, depth: Val<'b>) -> Val<'b> {
        let [low, high] = [0, 1].map(|end| self.uniform(Type::F32, offset_of!(Uniforms, depth_range), end));
        depth.clamp(low, high)
    }

    /// The word with this index in a vertex's varyings.
    pub fn varying(&self, index: usize, kind: Varying, at: Offset<'b>) -> Val<'b> {
        let vertex = |corner: usize| {
            let address = |&triangle: &Val<'b>| {
                Buffer::fixed(triangle).load(
                    Type::I64,
                    offset_of!(Triangles, varyings) + corner / 2 * Triangles::ARRAY_SIZE + corner % 2 * 8,
                )
            };
            Four::load(&self.triangles.iter().map(address).collect::<Vals>(), index / 4 * size_of::<VaryingGroup>())
        };
        let first = vertex(0);
        if kind == Varying::Flat {
            return first.get(index % 4);
        }
        [1, 2].into_iter().fold(first.get(index % 4), |sum, corner| {
            let offset = offset_of!(Triangles, weights) + (corner - 1) * Triangles::ARRAY_SIZE;
            let w = if kind == Varying::Linear { self.field(offset).get(3) } else { 1.0 / self.inverse_w(at) };
            (self.plane(offset, at) * w).mul_add(vertex(corner).minus(&first).get(index % 4), sum)
        })
    }
}
