//! Exponentials, logarithms and the functions made of them. Subnormal numbers count as zero.

use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::{LN_2, LOG2_E};

use super::{copy_sign, in_f32, polynomial, resize_float, saturate_to};
use crate::{Type, Val};

/// `2^f` for `f` in [0, 1], to a relative error of 9e-8.
const EXP2: [f64; 6] = [1.0, 0.693_151_295_2, 0.240_164_443_9, 0.055_799_912_66, 0.009_017_029_777, 0.001_867_130_166];

/// `log2(1 + f) / f` for `1 + f` in [1/√2, √2]. The product is within 5e-8.
const LOG2: [f64; 8] = [
    1.442_694_783,
    -0.721_357_166_8,
    0.480_939_447_9,
    -0.360_087_215_9,
    0.286_707_460_9,
    -0.250_069_081_8,
    0.236_890_301_1,
    -0.145_744_279,
];

pub fn exp2(x: Val<'_>) -> Val<'_> {
    in_f32(x, |x| {
        let x = saturate_to(x, -127.0, 128.0);
        let whole = x.floor();
        // Adding 2^23 leaves the biased exponent in the low bits.
        let scale = ((whole + f64::from((1 << 23) + 127)).to_bits() << 23).bitcast(Type::F32);
        polynomial(x - whole, &EXP2) * scale
    })
}

pub fn log2(x: Val<'_>) -> Val<'_> {
    x.lt(0.0).select(x.like(f64::NAN), log2_from_zero(x))
}

/// A negative number counts as zero.
fn log2_from_zero(x: Val<'_>) -> Val<'_> {
    in_f32(x, |x| {
        let offset = x.to_bits() - FRAC_1_SQRT_2.to_bits();
        let fraction = ((offset & 0x7f_ffff) + FRAC_1_SQRT_2.to_bits()).bitcast(Type::F32) - 1.0;
        let finite = polynomial(fraction, &LOG2).mul_add(fraction, offset.sar(23).to_f32());
        x.lt(f32::MIN_POSITIVE).select(x.like(f32::NEG_INFINITY), x.lt(f32::INFINITY).select(finite, x))
    })
}

pub fn exp(x: Val<'_>) -> Val<'_> {
    in_f32(x, |x| exp2(x * LOG2_E))
}

pub fn log(x: Val<'_>) -> Val<'_> {
    in_f32(x, |x| log2(x) * LN_2)
}

/// A small whole constant exponent becomes multiplications, and a half becomes a square root.
pub fn pow<'b>(base: Val<'b>, exponent: Val<'b>) -> Val<'b> {
    let exponent = resize_float(exponent, Type::F32);
    in_f32(base, |base| match exponent.constant().map(|bits| f32::from_bits(bits as u32)) {
        Some(0.5) => base.sqrt(),
        Some(whole @ 0.0..=256.0) if whole.fract() == 0.0 => whole_power(base, whole as u32),
        _ => exp2(log2_from_zero(base) * exponent),
    })
}

fn whole_power(base: Val<'_>, exponent: u32) -> Val<'_> {
    match exponent {
        0 => base.like(1),
        1 => base,
        _ if exponent.is_multiple_of(2) => whole_power(base * base, exponent / 2),
        _ => whole_power(base, exponent - 1) * base,
    }
}

pub fn inverse_sqrt(x: Val<'_>) -> Val<'_> {
    1.0 / x.sqrt()
}

pub fn sinh(x: Val<'_>) -> Val<'_> {
    in_f32(x, |x| {
        let growth = exp(x.abs());
        copy_sign(growth.mul_add(0.5, -0.5 / growth), x)
    })
}

pub fn cosh(x: Val<'_>) -> Val<'_> {
    in_f32(x, |x| {
        let growth = exp(x.abs());
        growth.mul_add(0.5, 0.5 / growth)
    })
}

pub fn tanh(x: Val<'_>) -> Val<'_> {
    in_f32(x, |x| {
        let decay = exp2(x.abs() * (-2.0 * LOG2_E));
        copy_sign((1.0 - decay) / (1.0 + decay), x)
    })
}

pub fn asinh(x: Val<'_>) -> Val<'_> {
    in_f32(x, |x| copy_sign(log(x.abs() + x.mul_add(x, 1.0).sqrt()), x))
}

pub fn acosh(x: Val<'_>) -> Val<'_> {
    in_f32(x, |x| log(x + x.mul_add(x, -1.0).sqrt()))
}

pub fn atanh(x: Val<'_>) -> Val<'_> {
    in_f32(x, |x| log2((1.0 + x) / (1.0 - x)) * (0.5 * LN_2))
}
