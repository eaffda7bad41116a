//! Turns a coordinate into texel indices along one axis, by the sampler's address mode.

use ash::vk::SamplerAddressMode as Mode;
use scoria_translate::Val;

/// Positions between texels have this many bits.
pub const FRACTION_BITS: u32 = 8;
pub const ONE: u32 = 1 << FRACTION_BITS;

/// Far outside any image, yet small enough to convert to an integer.
const FAR: f64 = (1 << 30) as f64;

/// A texel along one axis.
#[derive(Clone, Copy)]
pub struct Tap<'b> {
    /// Always in range.
    pub index: Val<'b>,
    /// Where the border colour stands in for the texel.
    pub is_border: Val<'b>,
}

/// Where the second texel of a [`Span`] is. Texels that are next to each other are gathered together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Second {
    /// It is the next, or it has no weight.
    NextOrWeightless,
    NextOrSame,
    /// It is nearly always the next.
    Anywhere,
}

/// The two texels that a position lies between.
#[derive(Clone, Copy)]
pub struct Span<'b> {
    pub taps: [Tap<'b>; 2],
    /// The weight of the second, below [`ONE`].
    pub weight: Val<'b>,
    pub second: Second,
}

/// What the two texels of a [`Span`] are for.
#[derive(Clone, Copy)]
pub enum Purpose<'b> {
    /// Each is a result, so they must be exactly those of the specification.
    Gather,
    Blend,
    /// They are blended where this holds. Elsewhere the nearest texel has all the weight.
    BlendWhere(Val<'b>),
}

#[derive(Clone, Copy)]
pub struct Axis<'b> {
    pub mode: Mode,
    pub size: Val<'b>,
    pub offset: Option<Val<'b>>,
    pub unnormalized: bool,
}

impl<'b> Axis<'b> {
    pub fn nearest(&self, coord: Val<'b>) -> Tap<'b> {
        let texels = self.first_period(coord) * self.scale();
        self.tap(texels.floor().clamp(-FAR, FAR).to_i32())
    }

    pub fn span(&self, coord: Val<'b>, purpose: Purpose<'b>) -> Span<'b> {
        // With no offset, a blend can be mirrored or clamped once as a position, and not twice as indices.
        match (self.mode, purpose, self.offset) {
            (Mode::MIRRORED_REPEAT, Purpose::Blend, None) => {
                self.clamped((coord * 0.5).round().mul_add(-2.0, coord).abs(), purpose)
            }
            (Mode::CLAMP_TO_EDGE, Purpose::Blend | Purpose::BlendWhere(_), None) => self.clamped(coord, purpose),
            (Mode::REPEAT, _, None) => {
                let (index, weight) = split(self.position(self.first_period(coord), purpose));
                // An index of -1 is the largest unsigned one.
                let first = index.umin(self.size - 1);
                let second = first.equals(self.size - 1).select(first.like(0), first + 1);
                Span { taps: [first, second].map(inside), weight, second: Second::Anywhere }
            }
            _ => {
                let (index, weight) = split(self.position(self.first_period(coord), purpose).clamp(-FAR, FAR));
                let only_clamps = matches!(self.mode, Mode::CLAMP_TO_EDGE | Mode::CLAMP_TO_BORDER);
                let second = if only_clamps { Second::NextOrSame } else { Second::Anywhere };
                Span { taps: [self.tap(index), self.tap(index + 1)], weight, second }
            }
        }
    }

    /// The first texel of a span, which may lie one outside the level, and the weight of the second.
    pub fn unwrapped(&self, coord: Val<'b>, purpose: Purpose<'b>) -> (Val<'b>, Val<'b>) {
        split(self.position(coord.clamp(0.0, 1.0), purpose))
    }

    fn clamped(&self, coord: Val<'b>, purpose: Purpose<'b>) -> Span<'b> {
        let last = self.size - 1;
        let (first, weight) = split(self.position(coord, purpose).clamp(0.0, (last << FRACTION_BITS).to_f32()));
        Span { taps: [first, (first + 1).umin(last)].map(inside), weight, second: Second::NextOrWeightless }
    }

    fn scale(&self) -> Val<'b> {
        if self.unnormalized { self.size.b.f32(1.0) } else { self.size.to_f32() }
    }

    /// The distance from the centre of the first texel, where a texel is [`ONE`] wide.
    fn position(&self, coord: Val<'b>, purpose: Purpose<'b>) -> Val<'b> {
        let between = coord.mul_add(self.scale() * ONE, -f64::from(ONE / 2));
        match purpose {
            Purpose::BlendWhere(blends) => blends.select(between, (coord * self.scale()).floor() * ONE),
            Purpose::Gather | Purpose::Blend => between,
        }
    }

    fn first_period(&self, coord: Val<'b>) -> Val<'b> {
        match self.mode {
            Mode::REPEAT => coord - coord.floor(),
            Mode::MIRRORED_REPEAT => (coord * 0.5).floor().mul_add(-2.0, coord),
            _ => coord,
        }
    }

    /// Applies the offset and the address mode to an index that came from the first period.
    fn tap(&self, index: Val<'b>) -> Tap<'b> {
        let index = match (self.offset, self.mode) {
            (Some(offset), Mode::REPEAT) => modulo(index + offset, self.size),
            (Some(offset), Mode::MIRRORED_REPEAT) => modulo(index + offset, self.size * 2),
            (Some(offset), _) => index + offset,
            (None, _) => index,
        };
        let wrapped = match self.mode {
            Mode::REPEAT => index,
            Mode::MIRRORED_REPEAT => reflect(index).umin(reflect(self.size * 2 - 1 - index)),
            Mode::MIRROR_CLAMP_TO_EDGE => reflect(index),
            _ => index.smax(0),
        };
        let is_border = if self.mode == Mode::CLAMP_TO_BORDER { index.uge(self.size) } else { index.b.bool(false) };
        Tap { index: wrapped.umin(self.size - 1), is_border }
    }
}

pub fn inside(index: Val) -> Tap {
    Tap { index, is_border: index.b.bool(false) }
}

/// The whole texels of a position, and the fraction that remains.
fn split(position: Val) -> (Val, Val) {
    let fixed = position.round_to_i32();
    (fixed.sar(FRACTION_BITS), fixed & (ONE - 1))
}

/// Mirrors negative indices: -1 gives 0.
fn reflect(index: Val) -> Val {
    index ^ index.sar(31)
}

/// The remainder that is not negative. Half a texel keeps the quotient clear of rounding.
fn modulo<'b>(index: Val<'b>, period: Val<'b>) -> Val<'b> {
    index - ((index.to_f32() + 0.5) / period.to_f32()).floor().to_i32() * period
}
