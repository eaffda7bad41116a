//! The pixels of one vector: where they are, what covers them, and their words in the tile.

use std::mem::offset_of;

use scoria_translate::{Access, Buffer, Builder, Type, Val, Vals};

use super::FragmentCall;
use crate::SUBGROUP_SIZE;
use crate::render::target::Planes;
use crate::render::tile::{Plane, QuadList, Triangles};

/// Bytes of a quad in a plane.
const QUAD_SIZE: u32 = 16;
/// Bytes of their places in a list.
const FOUR_QUADS: usize = size_of::<[u32; 4]>();

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Four quads from anywhere in the tile, each with its own triangle.
    Quads,
    /// One block of one triangle, or two in a vector of twice the width.
    Block,
}

impl Layout {
    /// The low or high half of the place of each quad that has to be looked at.
    fn halves<'b>(self, quads: Val<'b>, half: usize) -> impl Iterator<Item = Val<'b>> {
        let distinct = if self == Self::Quads { 4 } else { 1 };
        let quads = Buffer::unbounded(quads, Access::ReadOnly);
        (0..distinct).map(move |quad| {
            quads.load(Type::I16, offset_of!(QuadList, places) + 4 * quad + 2 * half).resize(Type::I64)
        })
    }

    /// The addresses of the triangles of the vector at `quads`.
    pub fn triangles<'b>(self, call: Buffer<'b>, quads: Val<'b>) -> Vals<'b> {
        let all = call.load(Type::I64, offset_of!(FragmentCall, triangles));
        self.halves(quads, 1).map(|index| all + index * Triangles::STRIDE).collect()
    }
}

pub struct Pixels<'b> {
    pub b: &'b Builder,
    pub call: Buffer<'b>,
    pub uniforms: Buffer<'b>,
    pub triangles: Vals<'b>,
    /// Each pixel's upper left corner, from the tile's.
    pub corner: [Val<'b>; 2],
    /// The coverage of the pixel's quad.
    coverage: Val<'b>,
    /// The addresses of the quads or blocks in the first plane.
    rows: Vals<'b>,
    /// Where the next vector's quads are.
    pub next: Val<'b>,
}

impl<'b> Pixels<'b> {
    pub fn new(
        call: Buffer<'b>,
        uniforms: Buffer<'b>,
        layout: Layout,
        quads: Val<'b>,
        end: Val<'b>,
        triangles: &Vals<'b>,
    ) -> Self {
        let (b, lane) = (quads.b, quads.b.lane());
        let own_word = |offset: usize| Buffer::fixed(quads).load(Type::I32, (lane >> 2) * 4 + offset);
        let (mut places, mut coverage): (Vals, _) =
            (layout.halves(quads, 0).collect(), own_word(offset_of!(QuadList, coverage)));
        let (mut next, in_first) = (quads + FOUR_QUADS, lane.ult(SUBGROUP_SIZE));
        if b.width() > SUBGROUP_SIZE {
            // A triangle's last block may be alone, and is then repeated with no coverage.
            let has_second = next.differs(end) & layout.triangles(call, next)[0].equals(triangles[0]);
            places.extend(layout.halves(has_second.select(next, quads), 0));
            coverage = (in_first | has_second).select(coverage, 0);
            next = has_second.select(next + FOUR_QUADS, next);
        }
        let place = |index: usize| places[index].resize(Type::I32);
        let (block, quad) = match layout {
            Layout::Quads => (own_word(offset_of!(QuadList, places)) >> 2, own_word(offset_of!(QuadList, places))),
            Layout::Block => (in_first.select(place(0), place(places.len() - 1)) >> 2, lane >> 2),
        };
        let within = [(quad & 1) * 2 + (lane & 1), (quad & 2) + ((lane >> 1) & 1)];
        let corner = [0, 1].map(|axis| (((block >> (4 * axis)) & 15) * 4 + within[axis]).to_f32());
        let planes = call.load(Type::I64, offset_of!(FragmentCall, planes));
        let rows = places.iter().map(|&place| planes + place * QUAD_SIZE).collect();
        Self { b, call, uniforms, triangles: triangles.clone(), corner, coverage, rows, next }
    }

    pub fn covers(&self, sample: Val<'b>) -> Val<'b> {
        (self.coverage & (self.b.u32(1) << (sample * 4 + (self.b.lane() & 3)))).differs(0)
    }

    fn addresses(&self, planes: Planes, sample: Val<'b>, word: usize) -> Vals<'b> {
        let plane = sample.resize(Type::I64) * planes.format.word_count() + (planes.first + word);
        self.rows.iter().map(|&row| row + plane * size_of::<Plane>()).collect()
    }

    pub fn load(&self, planes: Planes, sample: Val<'b>) -> Vals<'b> {
        (0..planes.format.word_count())
            .map(|word| self.b.load_rows(Type::I32, Access::Local, &self.addresses(planes, sample, word)))
            .collect()
    }

    pub fn store(&self, planes: Planes, sample: Val<'b>, words: &[Val<'b>], condition: Val<'b>) {
        for (word, &value) in words.iter().enumerate() {
            self.b.store_rows(&self.addresses(planes, sample, word), value, condition);
        }
    }

    pub fn uniform(&self, ty: Type, offset: usize, index: usize) -> Val<'b> {
        self.uniforms.load(ty, offset + index * 4)
    }
}
