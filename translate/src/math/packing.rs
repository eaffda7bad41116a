//! Packs several numbers into one word and back. The first is in the lowest bits.

use super::{extract_bits, extract_signed_bits, resize_float};
use crate::{Type, Val, Vals};

/// Regroups the bits of numbers of one type as numbers of another. The total size must be a multiple of both.
pub fn reinterpret<'b>(values: &[Val<'b>], to: Type) -> Vals<'b> {
    let Some(from) = values.first().map(|value| value.ty()) else { return Vals::new() };
    if from.bits() == to.bits() {
        values.iter().map(|value| value.bitcast(to)).collect()
    } else if from.bits() < to.bits() {
        let join = |parts: &[Val<'b>]| {
            let placed = (0..).zip(parts).map(|(at, part)| part.to_bits().resize(to.as_int()) << (at * from.bits()));
            placed.reduce(|word, part| word | part).map(|word| word.bitcast(to))
        };
        values.chunks((to.bits() / from.bits()) as usize).filter_map(join).collect()
    } else {
        let shifts = (0..from.bits()).step_by(to.bits() as usize);
        let split =
            |&word: &Val<'b>| shifts.clone().map(move |at| (word.to_bits() >> at).resize(to.as_int()).bitcast(to));
        values.iter().flat_map(split).collect()
    }
}

/// The integer that stands for one.
fn unit(bits: u32, signed: bool) -> f64 {
    f64::from((1 << (bits - u32::from(signed))) - 1)
}

/// Packs two or four `F32`s as normalised integers in an `I32`.
pub(crate) fn pack_normalized<'b>(values: &[Val<'b>], signed: bool) -> Val<'b> {
    let bits = 32 / values.len() as u32;
    (0..).zip(values).fold(values[0].b.u32(0), |word, (position, value)| {
        let field = (value.clamp(-i32::from(signed), 1.0) * unit(bits, signed)).round_to_i32();
        word | ((field & ((1u32 << bits) - 1)) << (position * bits))
    })
}

pub(crate) fn unpack_normalized(word: Val<'_>, count: u32, signed: bool) -> Vals<'_> {
    let bits = 32 / count;
    let field = |position| {
        let extract = if signed { extract_signed_bits } else { extract_bits };
        let value = extract(word, word.like(position * bits), word.like(bits)).to_f32() * unit(bits, signed).recip();
        if signed { value.max(-1.0) } else { value }
    };
    (0..count).map(field).collect()
}

pub(crate) fn pack_halves<'b>(low: Val<'b>, high: Val<'b>) -> Val<'b> {
    reinterpret(&[low, high].map(|value| resize_float(value, Type::F16)), Type::I32)[0]
}

pub(crate) fn unpack_halves(word: Val<'_>) -> Vals<'_> {
    reinterpret(&[word], Type::F16).into_iter().map(|half| resize_float(half, Type::F32)).collect()
}
