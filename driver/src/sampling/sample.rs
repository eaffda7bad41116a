//! The instructions that use a sampler: which levels and taps to filter, and how to combine them.

use ash::vk;
use scoria_translate::{Buffer, Dimension, Operand, Val, Vals, Var};
use smallvec::{SmallVec, smallvec};

use super::address::{FRACTION_BITS, ONE, Purpose};
use super::cube::Face;
use super::detail::Detail;
use super::texture::Level;
use super::{Request, SamplerKey, Texture};
use crate::format::Numeric;

#[derive(Clone, Copy)]
pub struct Sampling<'a, 'b> {
    pub request: &'a Request<'b>,
    pub texture: Texture<'b>,
    pub key: SamplerKey,
    /// The sampler's record.
    pub record: Buffer<'b>,
    pub face: Option<Face<'b>>,
    /// On the face, for a cube, as are the gradients.
    pub coords: [Val<'b>; 3],
    pub gradients: [[Val<'b>; 3]; 2],
}

/// One term of a weighted sum.
struct Term<'b> {
    values: Vals<'b>,
    /// Zero in the lanes that have no need of this term.
    weight: Val<'b>,
    /// Where there is need of the next.
    has_next: Val<'b>,
}

impl<'a, 'b> Sampling<'a, 'b> {
    pub fn new(request: &'a Request<'b>, texture: Texture<'b>, mut key: SamplerKey, record: Buffer<'b>) -> Self {
        if texture.format.is_integer() {
            key = key.with_mag_linear(false).with_min_linear(false).with_blends_mips(false).with_anisotropic(false);
        }
        Self::at(request, texture, key, record, request.vector(Operand::Coord))
    }

    /// With other coordinates than the instruction's.
    fn at(
        request: &'a Request<'b>,
        texture: Texture<'b>,
        key: SamplerKey,
        record: Buffer<'b>,
        coords: [Val<'b>; 3],
    ) -> Self {
        let gradients = [request.vector(Operand::GradX), request.vector(Operand::GradY)];
        let face = (request.form.dimension == Dimension::Cube).then(|| Face::toward(coords));
        let (coords, gradients) = face.map_or((coords, gradients), |face| face.locate(coords, gradients));
        Self { request, texture, key, record, face, coords, gradients }
    }

    pub fn sample(&self) -> Vals<'b> {
        let components =
            self.texture.key.format().ycbcr().map_or_else(|| self.filter(), |ycbcr| self.reconstruct(ycbcr));
        let texel = self.texture.present(&components);
        if self.texture.key.converts() { self.convert(&texel) } else { texel }
    }

    /// The components that the texture's format has.
    pub(super) fn filter(&self) -> Vals<'b> {
        let detail = self.detail();
        if !(self.key.uses_mips() && self.texture.key.has_mips()) {
            let finest = self.texture.min_lod().map(|min_lod| self.texture.level(min_lod.to_i32()));
            self.sample_level(&finest.unwrap_or_else(|| self.texture.first_level()), &detail)
        } else if self.key.blends_mips() {
            self.blend_levels(&detail)
        } else {
            self.sample_level(&self.texture.level(nearest_level(detail.level).to_i32()), &detail)
        }
    }

    pub fn gather(&self, component: usize) -> Vals<'b> {
        let level = self.texture.first_level();
        let mut texels = match self.seamless_face() {
            Some(face) => self.cube_corners(face, &level, Purpose::Gather).0,
            None => self.corners(&level, Purpose::Gather).0,
        };
        if let Some(min_lod) = self.texture.min_lod() {
            texels.iter_mut().flatten().for_each(|word| *word = min_lod.lt(1.0).select(*word, 0));
        }
        let pick = |corner: usize| self.texture.present(&self.components(&texels[corner % texels.len()]))[component];
        [2, 3, 1, 0].map(pick).into()
    }

    /// The face of a cube whose filters reach across its edges.
    pub(super) fn seamless_face(&self) -> Option<Face<'b>> {
        self.face.filter(|_| !self.key.has_cube_seams())
    }

    pub fn query_detail(&self) -> Vals<'b> {
        let Detail { biased, level, .. } = self.detail();
        smallvec![if self.key.blends_mips() { level } else { nearest_level(level) }, biased]
    }

    /// The slice that holds the layer, or the face of the cube.
    pub(super) fn slice(&self, face: Option<Face<'b>>) -> Val<'b> {
        let layers = self.texture.layers();
        let last = |count: Val<'b>| count.umax(1) - 1;
        let element = |count| match self.request.float(Operand::Layer) {
            Some(layer) => layer.clamp(0.0, last(count).to_f32()).round_to_i32(),
            None => layers.like(0),
        };
        face.map_or_else(|| element(layers), |face| (element(layers.udiv(6)) * 6 + face.layer()).umin(last(layers)))
    }

    /// Whether a weight of zero is enough to hide any texel.
    pub(super) fn is_always_finite(&self) -> bool {
        self.texture.format.numeric != Numeric::Float || self.request.float(Operand::Reference).is_some()
    }

    /// What the sampler's reduction makes of no texels.
    pub(super) fn nothing(&self) -> Val<'b> {
        self.texture.b.f32(match self.key.reduction() {
            vk::SamplerReductionMode::MIN => f32::INFINITY,
            vk::SamplerReductionMode::MAX => f32::NEG_INFINITY,
            _ => 0.0,
        })
    }

    /// Takes one more value into the sampler's reduction.
    pub(super) fn combine(&self, so_far: Val<'b>, value: Val<'b>, weight: Val<'b>) -> Val<'b> {
        match self.key.reduction() {
            vk::SamplerReductionMode::MIN => weight.gt(0.0).select(value.min(so_far), so_far),
            vk::SamplerReductionMode::MAX => weight.gt(0.0).select(value.max(so_far), so_far),
            _ => value.mul_add(weight, so_far),
        }
    }

    fn blend_levels(&self, detail: &Detail<'b>) -> Vals<'b> {
        // Rounding lets a footprint that is all but one texel skip the second level.
        let fixed = (detail.level * ONE).round_to_i32();
        let coarser = (fixed & (ONE - 1)).to_f32() * (1.0 / f64::from(ONE));
        self.sum(|step| Term {
            values: self.sample_level(&self.texture.level((fixed >> FRACTION_BITS) + step), detail),
            weight: step.equals(0).select(1.0 - coarser, coarser),
            has_next: step.equals(0) & coarser.gt(0.0),
        })
    }

    fn sample_level(&self, level: &Level<'b>, detail: &Detail<'b>) -> Vals<'b> {
        let filter = |tap: &Self| match (self.key.mag_linear(), self.key.min_linear()) {
            (false, false) => tap.nearest(level),
            (true, true) => tap.linear(level, Purpose::Blend),
            (true, false) => tap.linear(level, Purpose::BlendWhere(detail.clamped.le(0.0))),
            (false, true) => tap.linear(level, Purpose::BlendWhere(detail.clamped.gt(0.0))),
        };
        let Some(line) = detail.line else { return filter(self) };
        let centre = self.request.vector(Operand::Coord);
        let share = 1.0 / line.taps;
        let sums = self.sum(|step| {
            let tap = step.to_f32();
            let along = (tap + 0.5).mul_add(share, -0.5);
            let coords = std::array::from_fn(|axis| line.extent[axis].mul_add(along, centre[axis]));
            Term {
                values: filter(&Self::at(self.request, self.texture, self.key, self.record, coords)),
                weight: tap.lt(line.taps).select(tap.like(1.0), 0.0),
                has_next: (tap + 1.0).lt(line.taps),
            }
        });
        sums.into_iter().map(|sum| if self.key.averages() { sum * share } else { sum }).collect()
    }

    /// Adds up terms for as long as any lane needs more. A loop keeps to one copy of their code.
    fn sum(&self, term: impl FnOnce(Val<'b>) -> Term<'b>) -> Vals<'b> {
        let b = self.texture.b;
        let mut sums: SmallVec<[Var; 4]> = (0..4).map(|_| b.var(self.nothing())).collect();
        let step = b.var(b.u32(0));
        b.repeat(|done| {
            let Term { values, weight, has_next } = term(step.get());
            sums.truncate(values.len());
            for (sum, value) in sums.iter().zip(values) {
                let added = self.combine(sum.get(), value, weight);
                sum.set(if self.is_always_finite() { added } else { weight.gt(0.0).select(added, sum.get()) });
            }
            b.exit_if(!has_next.any(), done);
            step.set(step.get() + 1);
        });
        sums.iter().map(|sum| sum.get()).collect()
    }
}

/// Halves go to the finer level.
fn nearest_level(level: Val) -> Val {
    (level + 0.5).ceil() - 1.0
}
