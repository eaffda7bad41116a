//! Loads the texels around a position in one level, and blends them.

use std::mem::offset_of;

use ash::vk;
use scoria_translate::{Binary, Operand, Type, Val, Vals};
use smallvec::{SmallVec, smallvec};

use super::SamplerRecord;
use super::address::{Axis, FRACTION_BITS, ONE, Purpose, Second, Span, Tap, inside};
use super::cube::Face;
use super::sample::Sampling;
use super::texture::Level;
use crate::format::{Field, Numeric};

/// Something for each corner of a line, a square or a box. The first axis varies fastest.
type Corners<T> = SmallVec<[T; 8]>;

impl<'b> Sampling<'_, 'b> {
    pub(super) fn nearest(&self, level: &Level<'b>) -> Vals<'b> {
        let taps = self.taps(|axis| self.axis(level, axis).nearest(self.coords[axis]));
        let words = self.texture.load(level.offset(taps.map(|tap| tap.index)));
        self.components(&self.bordered(words, taps))
    }

    pub(super) fn linear(&self, level: &Level<'b>, purpose: Purpose<'b>) -> Vals<'b> {
        if let Some(face) = self.seamless_face() {
            let (texels, weights) = self.cube_corners(face, level, purpose);
            return self.blend(&texels, &weights);
        }
        let (texels, weights) = self.corners(level, purpose);
        let format = self.texture.format;
        let has_bytes = format.numeric == Numeric::Unorm && format.fields.iter().flatten().all(|field| field.bits == 8);
        if has_bytes && self.key.averages() && self.request.float(Operand::Reference).is_none() {
            self.blend_bytes(&texels, &weights)
        } else {
            self.blend(&texels, &corner_weights(&weights))
        }
    }

    /// The words of the texels around a position, and for each axis the weight of its second texel.
    pub(super) fn corners(&self, level: &Level<'b>, purpose: Purpose<'b>) -> (Corners<Vals<'b>>, Vals<'b>) {
        let axes = 0..self.request.form.axes();
        let spans: SmallVec<[Span; 3]> =
            axes.map(|axis| self.axis(level, axis).span(self.coords[axis], purpose)).collect();
        let taps: Corners<[Tap; 3]> =
            (0..1 << spans.len()).map(|corner| self.taps(|axis| spans[axis].taps[corner >> axis & 1])).collect();
        let offsets: Corners<Val> = taps.iter().map(|taps| level.offset(taps.map(|tap| tap.index))).collect();
        let texels = self.load_rows(&offsets, &spans[0]);
        let texels = texels.into_iter().zip(taps).map(|(words, taps)| self.bordered(words, taps)).collect();
        (texels, spans.iter().map(|span| span.weight).collect())
    }

    /// Gathers the two texels of each row together, and then mends the lanes in which they are not neighbours.
    fn load_rows(&self, offsets: &[Val<'b>], span: &Span<'b>) -> Corners<Vals<'b>> {
        let texture = &self.texture;
        offsets.iter().step_by(2).for_each(|&offset| texture.prefetch_beside(offset));
        let pairs: SmallVec<[_; 4]> = offsets.iter().step_by(2).map(|&offset| texture.load_pair(offset)).collect();
        let words_of = |side: usize| pairs.iter().flat_map(move |pair| pair[side].clone());
        let is_next = (span.taps[0].index + 1).equals(span.taps[1].index);
        let seconds: Vals = match span.second {
            Second::NextOrWeightless if self.is_always_finite() => words_of(1).collect(),
            Second::NextOrWeightless | Second::NextOrSame => {
                words_of(1).zip(words_of(0)).map(|(next, same)| is_next.select(next, same)).collect()
            }
            Second::Anywhere => texture.b.choose(is_next.all(), true, |are_next| -> Vals {
                let reloaded = offsets.iter().skip(1).step_by(2).flat_map(|&offset| texture.load(offset));
                if are_next { words_of(1).collect() } else { reloaded.collect() }
            }),
        };
        let seconds = seconds.chunks(texture.format.word_count()).map(Vals::from_slice);
        pairs.iter().zip(seconds).flat_map(|([first, _], second)| [first.clone(), second]).collect()
    }

    /// The words of the four texels around a position on a cube, and the weight of each.
    pub(super) fn cube_corners(
        &self,
        face: Face<'b>,
        level: &Level<'b>,
        purpose: Purpose<'b>,
    ) -> (Corners<Vals<'b>>, Corners<Val<'b>>) {
        let texture = &self.texture;
        let size = level.size[0].umin(level.size[1]);
        let [(x, x_weight), (y, y_weight)] =
            [0, 1].map(|axis| self.axis(level, axis).unwrapped(self.coords[axis], purpose));
        let weights = corner_weights(&[x_weight, y_weight]);
        let merged = texture.b.choose(x.umax(y).ult(size - 1).all(), true, |is_within_face| {
            if is_within_face {
                let pairs = [y, y + 1].map(|y| texture.load_pair(level.offset([x, y, self.slice(Some(face))])));
                return weights.iter().copied().chain(pairs.into_iter().flatten().flatten()).collect::<Vec<_>>();
            }
            // Only three texels meet at a corner of the cube, and they share the weight of the fourth.
            let corners =
                [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(|[x, y]| (x, y, x.uge(size) & y.uge(size)));
            let spare = corners
                .iter()
                .zip(&weights)
                .fold(texture.b.f32(0.0), |spare, (corner, &own)| corner.2.select(own, spare));
            let shared = corners
                .iter()
                .zip(&weights)
                .map(|(corner, &own)| (!corner.2).select(spare.mul_add(1.0 / 3.0, own), 0.0));
            let words = corners.iter().flat_map(|&(x, y, is_missing)| {
                let (face, [x, y]) = face.neighbour([x, is_missing.select(y.smax(0).umin(size - 1), y)], size);
                texture.load(level.offset([x, y, self.slice(Some(face))]))
            });
            shared.chain(words).collect()
        });
        (merged[4..].chunks(texture.format.word_count()).map(Vals::from_slice).collect(), merged[..4].into())
    }

    fn axis(&self, level: &Level<'b>, axis: usize) -> Axis<'b> {
        Axis {
            mode: if self.seamless_face().is_some() {
                vk::SamplerAddressMode::CLAMP_TO_EDGE
            } else {
                self.key.address_mode(axis)
            },
            size: level.size[axis],
            offset: self.request.int(Operand::Offset(axis as u8)),
            unnormalized: self.key.unnormalized(),
        }
    }

    /// Completes the taps along the image's axes to a column, a row and a slice.
    fn taps(&self, along: impl Fn(usize) -> Tap<'b>) -> [Tap<'b>; 3] {
        std::array::from_fn(|axis| match axis {
            _ if axis < self.request.form.axes() => along(axis),
            1 => inside(self.texture.b.u32(0)),
            _ => inside(self.slice(self.face)),
        })
    }

    /// A border is just another texel: every format holds the standard colours, and a custom one may be rounded.
    fn bordered(&self, words: Vals<'b>, [x, y, z]: [Tap<'b>; 3]) -> Vals<'b> {
        let (format, b) = (self.texture.format, self.texture.b);
        let color = if self.key.border_custom() {
            [0, 1, 2, 3].map(|index| self.record.load(Type::I32, offset_of!(SamplerRecord, custom_border) + 4 * index))
        } else {
            let [grey, alpha] = [self.key.border_white(), self.key.border_opaque()].map(|one| format.literal(b, one));
            [grey, grey, grey, alpha]
        };
        let is_border = x.is_border | y.is_border | z.is_border;
        format.pack(color).into_iter().zip(words).map(|(border, word)| is_border.select(border, word)).collect()
    }

    /// The components that a texel's format has, or the result of its depth comparison.
    pub(super) fn components(&self, words: &[Val<'b>]) -> Vals<'b> {
        let format = self.texture.format;
        let components = format.unpack(words);
        let Some(reference) = self.request.float(Operand::Reference).filter(|_| !format.is_integer()) else {
            return Vals::from_slice(&components[..format.component_count()]);
        };
        let reference = if format.numeric == Numeric::Float { reference } else { reference.clamp(0.0, 1.0) };
        smallvec![compare(self.key.compare(), reference, components[0]).select(reference.like(1.0), 0.0)]
    }

    fn blend(&self, texels: &[Vals<'b>], weights: &[Val<'b>]) -> Vals<'b> {
        let (first, weight) = (self.components(&texels[0]).into_iter(), weights[0]);
        let start =
            |value| if self.key.averages() { value * weight } else { self.combine(self.nothing(), value, weight) };
        texels.iter().zip(weights).skip(1).fold(first.map(start).collect(), |sums: Vals, (words, &weight)| {
            self.components(words).into_iter().zip(sums).map(|(value, sum)| self.combine(sum, value, weight)).collect()
        })
    }

    /// Blends two bytes at a time in 16 bits, of which eight are a fraction. Equal texels give exactly their value.
    fn blend_bytes(&self, texels: &[Vals<'b>], weights: &[Val<'b>]) -> Vals<'b> {
        use Binary::{AddPairs, MulHighPairs, MulPairs, ShrPairs, SubPairs};
        let twice = |weight: Val<'b>| weight | weight << 16;
        let blend = |spread: &dyn Fn(Val<'b>) -> Val<'b>| {
            let second = twice(weights[0]);
            let first = second.like(ONE << 16 | ONE) - second;
            let scaled = |words: &Vals<'b>, weight| spread(words[0]).binary(MulPairs, weight);
            let rows: Vals =
                texels.chunks(2).map(|row| scaled(&row[0], first).binary(AddPairs, scaled(&row[1], second))).collect();
            weights[1..].iter().fold(rows, |rows, &weight| {
                let share = |row: Val<'b>| row.binary(MulHighPairs, twice(weight) << FRACTION_BITS);
                rows.chunks(2)
                    .map(|two| two[0].binary(SubPairs, share(two[0])).binary(AddPairs, share(two[1])))
                    .collect()
            })[0]
        };
        let even_and_odd = [blend(&|word| word & 0x00ff_00ff), blend(&|word| word.binary(ShrPairs, 0x0008_0008))];
        let component = |byte: u32| even_and_odd[byte as usize % 2] >> (byte / 2 * 16) & 0xffff;
        let scaled = |field: Field| component(field.offset / 8).to_f32() * (1.0 / f64::from(255 * ONE));
        let fields = &self.texture.format.fields[..self.texture.format.component_count()];
        fields.iter().map(|field| field.map_or_else(|| self.texture.b.f32(0.0), scaled)).collect()
    }
}

/// The weight of each corner, given that of the second texel along each axis. They sum to exactly one.
fn corner_weights<'b>(weights: &[Val<'b>]) -> Corners<Val<'b>> {
    weights.iter().fold(smallvec![weights[0].b.f32(1.0)], |corners: Corners<Val>, weight| {
        let far: Corners<Val> =
            corners.iter().map(|&corner| weight.to_f32() * (1.0 / f64::from(ONE)) * corner).collect();
        corners.iter().zip(&far).map(|(&corner, &far)| corner - far).chain(far.iter().copied()).collect()
    })
}

fn compare<'b>(op: vk::CompareOp, reference: Val<'b>, depth: Val<'b>) -> Val<'b> {
    match op {
        vk::CompareOp::LESS => reference.lt(depth),
        vk::CompareOp::LESS_OR_EQUAL => reference.le(depth),
        vk::CompareOp::GREATER => reference.gt(depth),
        vk::CompareOp::GREATER_OR_EQUAL => reference.ge(depth),
        vk::CompareOp::EQUAL => reference.equals(depth),
        vk::CompareOp::NOT_EQUAL => reference.differs(depth),
        _ => reference.b.bool(op == vk::CompareOp::ALWAYS),
    }
}
