//! Generates the conversions between a texel's words and its components, for everything that reads or writes texels.

use scoria_translate::ir::UNBOUNDED;
use scoria_translate::{Buffer, Builder, Convert, Type, Val, Vals};

use super::{Encoding, Field, Format, Numeric, srgb};

const F32_MANTISSA: u32 = 23;
const F32_BIAS: u32 = 127;
/// Of every float narrower than 32 bits, and of a shared exponent.
const SMALL_BIAS: u32 = 15;
const SHARED_MANTISSA: u32 = 9;

impl Format {
    /// The type of the components that shaders see.
    pub fn component_type(&self) -> Type {
        if self.is_integer() { Type::I32 } else { Type::F32 }
    }

    /// Red, green, blue and alpha. Those that the format lacks are zero, but one for alpha.
    /// Bits of the words that lie outside the texel are ignored.
    pub fn unpack<'b>(&self, words: &[Val<'b>]) -> [Val<'b>; 4] {
        std::array::from_fn(|component| match self.fields[component] {
            None => self.literal(words[0].b, component == 3),
            Some(field) if self.encoding == Encoding::SharedExponent => {
                let exponent = (words[0] >> 27) + (F32_BIAS - SMALL_BIAS - SHARED_MANTISSA);
                unsigned(words[0], field).to_f32() * (exponent << F32_MANTISSA).bitcast(Type::F32)
            }
            Some(field) => unpack_field(words[field.word()], field, self.numeric_of(component)),
        })
    }

    /// The words of the nearest texel. Values out of range saturate.
    pub fn pack<'b>(&self, components: [Val<'b>; 4]) -> Vals<'b> {
        if self.encoding == Encoding::SharedExponent {
            return Vals::from_slice(&[pack_shared_exponent(components)]);
        }
        let mut words = Vals::from_elem(components[0].b.u32(0), self.word_count());
        for (component, value) in components.into_iter().enumerate() {
            if let Some(field) = self.fields[component] {
                let bits = pack_field(value.bitcast(self.component_type()), field, self.numeric_of(component));
                words[field.word()] = words[field.word()] | bits << field.shift();
            }
        }
        words
    }

    /// Packs on the host. The components are the bits of floats or integers, as in a clear value.
    pub fn encode(&self, components: [u32; 4]) -> [u32; 4] {
        let b = Builder::new(1);
        let words = self.pack(components.map(|bits| b.u32(bits).bitcast(self.component_type())));
        let constant = |word: &Val| word.constant().expect("arithmetic on constants folds") as u32;
        std::array::from_fn(|index| words.get(index).map_or(0, constant))
    }

    /// The words of the texel at a byte offset. It reads whole words, so up to three bytes past the buffer.
    pub fn load<'b>(&self, mut buffer: Buffer<'b>, offset: Val<'b>) -> Vals<'b> {
        let spare = self.bytes.next_multiple_of(4) - self.bytes;
        if buffer.size.constant() != Some(UNBOUNDED.into()) {
            buffer.size = buffer.size + spare;
        }
        let mut words = buffer.load_run(Type::I32, self.word_count(), offset);
        let last = words.len() - 1;
        words[last] = words[last] & (u32::MAX >> (8 * spare));
        words
    }

    /// Writes a texel's words at a byte offset, and nothing beyond the texel.
    pub fn store<'b>(&self, buffer: Buffer<'b>, offset: Val<'b>, words: &[Val<'b>]) {
        let unit = [Type::I8, Type::I16, Type::I32][self.bytes.trailing_zeros().min(2) as usize];
        let part = |byte: u32| (words[byte as usize / 4] >> (byte % 4 * 8)).resize(unit);
        buffer.store(offset, &(0..self.bytes).step_by(unit.bytes() as usize).map(part).collect::<Vals>());
    }

    /// Zero or one, as a component.
    pub(crate) fn literal<'b>(&self, b: &'b Builder, one: bool) -> Val<'b> {
        if self.is_integer() { b.u32(one.into()) } else { b.f32(one.into()) }
    }

    fn numeric_of(&self, component: usize) -> Numeric {
        if component == 3 && self.numeric == Numeric::Srgb { Numeric::Unorm } else { self.numeric }
    }
}

fn unsigned(word: Val, field: Field) -> Val {
    word >> field.shift() & field.max()
}

fn signed(word: Val, field: Field) -> Val {
    (word << (32 - field.bits - field.shift())).sar(32 - field.bits)
}

/// The field as a float, and the value of a full field. Both are scaled by a power of two if that saves a shift.
fn magnitude(word: Val, field: Field) -> (Val, f64) {
    if field.shift() + field.bits == 32 {
        return (unsigned(word, field).to_f32(), field.max().into());
    }
    let mask = field.max() << field.shift();
    ((word & mask).to_f32(), mask.into())
}

fn unpack_field(word: Val, field: Field, numeric: Numeric) -> Val {
    match numeric {
        Numeric::Uint => unsigned(word, field),
        Numeric::Sint => signed(word, field),
        Numeric::Uscaled => unsigned(word, field).to_f32(),
        Numeric::Sscaled => signed(word, field).to_f32(),
        Numeric::Snorm => (signed(word, field).to_f32() * (1.0 / f64::from(field.max() >> 1))).max(-1.0),
        Numeric::Unorm => {
            let (value, full) = magnitude(word, field);
            // The product's error would lose the lowest of 24 bits.
            if field.bits > 16 { value / full } else { value * (1.0 / full) }
        }
        Numeric::Srgb => {
            let (value, full) = magnitude(word, field);
            srgb::to_linear(value, full)
        }
        Numeric::Float if field.bits == 32 => word.bitcast(Type::F32),
        Numeric::Float => {
            // An unsigned small float is a half with its sign and its lowest bits left off.
            let half =
                if field.bits == 16 { word >> field.shift() } else { unsigned(word, field) << (15 - field.bits) };
            half.resize(Type::I16).bitcast(Type::F16).convert(Convert::FloatResize, Type::F32)
        }
    }
}

fn pack_field(value: Val, field: Field, numeric: Numeric) -> Val {
    let signed_max = field.max() >> 1;
    match numeric {
        Numeric::Uint => value.umin(field.max()),
        Numeric::Sint => value.smax(!signed_max).smin(signed_max) & field.max(),
        Numeric::Uscaled => value.clamp(0.0, field.max()).round_to_i32(),
        Numeric::Sscaled => pack_field(value.round_to_i32(), field, Numeric::Sint),
        Numeric::Unorm => (value.clamp(0.0, 1.0) * field.max()).round_to_i32(),
        Numeric::Snorm => {
            let number = value.equals(value).select(value, 0.0);
            (number.clamp(-1.0, 1.0) * signed_max).round_to_i32() & field.max()
        }
        Numeric::Srgb => srgb::from_linear(value.clamp(0.0, 1.0), field.max().into()).round_to_i32(),
        Numeric::Float => match field.bits {
            32 => value.to_bits(),
            16 => value.convert(Convert::FloatResize, Type::F16).to_bits().resize(Type::I32),
            _ => pack_small_float(value, field),
        },
    }
}

/// An unsigned float with five bits of exponent.
fn pack_small_float(value: Val, field: Field) -> Val {
    let mantissa = field.bits - 5;
    let dropped = F32_MANTISSA - mantissa;
    let infinity = 31u32 << mantissa;
    let positive = value.max(0.0);
    let rebiased = positive.to_bits() - ((F32_BIAS - SMALL_BIAS) << F32_MANTISSA);
    let normal = (rebiased + ((1u32 << (dropped - 1)) - 1) + (rebiased >> dropped & 1)) >> dropped;
    let denormal = (positive * (1u32 << (SMALL_BIAS - 1 + mantissa))).round_to_i32();
    let finite = positive.lt(1.0 / f64::from(1u32 << (SMALL_BIAS - 1))).select(denormal, normal.umin(infinity - 1));
    let special = value.differs(value).select(finite.like(field.max()), infinity);
    value.le(f32::MAX).select(finite, special)
}

fn pack_shared_exponent([red, green, blue, _]: [Val; 4]) -> Val {
    const LARGEST: f64 = 511.0 * 128.0;
    let colors = [red, green, blue].map(|color| color.bitcast(Type::F32).clamp(0.0, LARGEST));
    // Rounding the largest first catches a mantissa that would round up to 512.
    let largest = colors[0].max(colors[1]).max(colors[2]).to_bits() + (1u32 << (F32_MANTISSA - SHARED_MANTISSA));
    let exponent = ((largest >> F32_MANTISSA) - (F32_BIAS - SMALL_BIAS - 1)).smax(0);
    let scale =
        ((exponent.like(F32_BIAS + SMALL_BIAS + SHARED_MANTISSA) - exponent) << F32_MANTISSA).bitcast(Type::F32);
    colors.iter().rfold(exponent, |word, color| word << SHARED_MANTISSA | color.mul_add(scale, 0.5).to_i32())
}
