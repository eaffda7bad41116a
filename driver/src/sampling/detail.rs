//! The level of detail, and the line along which an anisotropic footprint is sampled.

use std::mem::offset_of;

use scoria_translate::{Operand, Type, Val};

use super::SamplerRecord;
use super::sample::Sampling;
use crate::MAX_LOD_BIAS;

/// How far a footprint may exceed a whole number of taps before it takes another.
const TAP_SLACK: f64 = 0.1;

/// Evenly spaced taps along the longer side of a footprint.
#[derive(Clone, Copy)]
pub struct Line<'b> {
    /// A float, from one up.
    pub taps: Val<'b>,
    /// The change in the instruction's coordinates from one end to the other.
    pub extent: [Val<'b>; 3],
}

pub struct Detail<'b> {
    /// With its biases, before it is clamped.
    pub biased: Val<'b>,
    /// Zero or less means that the image is magnified.
    pub clamped: Val<'b>,
    /// Clamped to the levels of the view.
    pub level: Val<'b>,
    pub line: Option<Line<'b>>,
}

impl<'b> Sampling<'_, 'b> {
    pub(super) fn detail(&self) -> Detail<'b> {
        let given = |operand| self.request.float(operand);
        let (base, line) = given(Operand::Lod).map_or_else(|| self.footprint(), |lod| (lod, None));
        let bias = self.number(offset_of!(SamplerRecord, lod_bias));
        let biased = base + given(Operand::Bias).map_or(bias, |more| bias + more).clamp(-MAX_LOD_BIAS, MAX_LOD_BIAS);
        let lowest = self.number(offset_of!(SamplerRecord, min_lod));
        let lowest = given(Operand::MinLod).map_or(lowest, |floor| floor.max(lowest));
        let highest = self.number(offset_of!(SamplerRecord, max_lod));
        // Clamping the bounds, which are uniform, costs less than clamping each lane twice.
        let finest = self.texture.min_lod().unwrap_or_else(|| lowest.like(0.0));
        let [first, last] = [lowest, highest].map(|bound| bound.clamp(finest, (self.texture.levels() - 1).to_f32()));
        Detail { biased, clamped: biased.clamp(lowest, highest), level: biased.clamp(first, last), line }
    }

    /// The level of detail that the gradients ask for.
    fn footprint(&self) -> (Val<'b>, Option<Line<'b>>) {
        let size = self.texture.first_level().size;
        let [along_x, along_y] = self.gradients.map(|gradient| {
            let texels = |axis: usize| gradient[axis] * size[axis].to_f32();
            (1..self.request.form.axes())
                .fold(texels(0) * texels(0), |sum, axis| texels(axis).mul_add(texels(axis), sum))
        });
        let longer = along_x.max(along_y);
        if !self.key.anisotropic() {
            return (half_log2(longer), None);
        }
        // All of these are squares. A side shorter than a texel needs no more taps than one of a texel.
        let limit = self.number(offset_of!(SamplerRecord, max_anisotropy));
        let shorter = along_x.min(along_y).max(longer * (1.0 / (limit * limit)));
        let taps = ((longer / shorter.max(1.0)).sqrt() - TAP_SLACK).ceil().clamp(1.0, limit.ceil());
        let [x, y] = [Operand::GradX, Operand::GradY].map(|gradient| self.request.vector(gradient));
        let extent = std::array::from_fn(|axis| along_x.gt(along_y).select(x[axis], y[axis]));
        (half_log2(shorter), Some(Line { taps, extent }))
    }

    fn number(&self, offset: usize) -> Val<'b> {
        self.record.load(Type::F32, offset)
    }
}

/// Half the base-two logarithm: exact for powers of two, and within 1/2000 between them.
fn half_log2(value: Val) -> Val {
    // A float's bits are its logarithm with straight lines between the powers of two. A cubic bends them.
    let straight = value.to_bits().to_f32().mul_add(1.0 / f64::from(1 << 23), -127.0);
    let fraction = straight - straight.floor();
    (-fraction).mul_add(fraction, fraction).mul_add(fraction.mul_add(-0.159_220_19, 0.422_865_38), straight) * 0.5
}
