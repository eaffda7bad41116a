//! Cube maps: from a direction to a face, and from one face across an edge to the next.

use scoria_translate::{Type, Val};

type Vector<'b> = [Val<'b>; 3];

/// One of the six faces for each lane.
#[derive(Clone, Copy)]
pub struct Face<'b> {
    is_z: Val<'b>,
    /// Unless `is_z`.
    is_y: Val<'b>,
    /// A float's sign bit, set for the faces on the negative side.
    sign: Val<'b>,
}

impl<'b> Face<'b> {
    pub fn toward([x, y, z]: Vector<'b>) -> Self {
        let (is_z, is_y) = (z.abs().ge(x.abs().max(y.abs())), y.abs().ge(x.abs()));
        Self { is_z, is_y, sign: is_z.select(z, is_y.select(y, x)).to_bits() & 1u32 << 31 }
    }

    /// The face's layer within its cube.
    pub fn layer(self) -> Val<'b> {
        let b = self.sign.b;
        self.by_axis(b.u32(0), b.u32(2), b.u32(4)) | self.sign >> 31
    }

    /// The coordinates on the face, from zero to one, and the gradients of those for the gradients of the direction.
    pub fn locate(self, direction: Vector<'b>, gradients: [Vector<'b>; 2]) -> (Vector<'b>, [Vector<'b>; 2]) {
        let [across, down, out] = self.project(direction);
        let (half, zero) = (0.5 / out, out.like(0.0));
        let coords = [across.mul_add(half, 0.5), down.mul_add(half, 0.5), zero];
        let gradients = gradients.map(|gradient| {
            let [d_across, d_down, d_out] = self.project(gradient);
            let shrink = d_out * half * -2.0;
            [across.mul_add(shrink, d_across) * half, down.mul_add(shrink, d_down) * half, zero]
        });
        (coords, gradients)
    }

    /// The face, x and y of a texel that lies in this face or just beyond one of its edges.
    pub fn neighbour(self, texel: [Val<'b>; 2], size: Val<'b>) -> (Self, [Val<'b>; 2]) {
        // In half texels from the cube's centre, a texel beyond an edge lies farther out than the face it came from.
        let [across, down] = texel.map(|index| (index * 2 + 1 - size).to_f32());
        let direction = self.unproject([across, down, size.to_f32()]);
        let face = Self::toward(direction);
        let [across, down, _] = face.project(direction);
        (face, [across, down].map(|centred| ((centred.to_i32() + size - 1).smax(0) >> 1).umin(size - 1)))
    }

    /// A vector's components across the face, down it and out of it.
    fn project(self, [x, y, z]: Vector<'b>) -> Vector<'b> {
        [
            self.by_axis(self.signed(-z), x, self.signed(x)),
            self.by_axis(-y, self.signed(z), -y),
            self.signed(self.by_axis(x, y, z)),
        ]
    }

    fn unproject(self, [across, down, out]: Vector<'b>) -> Vector<'b> {
        let out = self.signed(out);
        [
            self.by_axis(out, across, self.signed(across)),
            self.by_axis(-down, out, -down),
            self.by_axis(self.signed(-across), self.signed(down), out),
        ]
    }

    fn by_axis(self, x: Val<'b>, y: Val<'b>, z: Val<'b>) -> Val<'b> {
        self.is_z.select(z, self.is_y.select(y, x))
    }

    fn signed(self, value: Val<'b>) -> Val<'b> {
        (value.to_bits() ^ self.sign).bitcast(Type::F32)
    }
}
