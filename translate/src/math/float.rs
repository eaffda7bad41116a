//! Exact and nearly exact operations on floats of any size.

use super::resize_float;
use crate::{IntoVal, Type, Val};

/// The number of stored fraction bits of a float type, and the bias of its exponent.
fn encoding(ty: Type) -> (u32, i32) {
    match ty {
        Type::F16 => (10, 15),
        Type::F64 => (52, 1023),
        _ => (23, 127),
    }
}

fn sign_bit(x: Val<'_>) -> Val<'_> {
    x.to_bits() & (1u64 << (x.ty().bits() - 1))
}

/// Gives a magnitude, whose sign bit is clear, the sign of another float.
pub(crate) fn copy_sign<'b>(magnitude: Val<'b>, sign: Val<'b>) -> Val<'b> {
    (magnitude.to_bits() | sign_bit(sign)).bitcast(magnitude.ty())
}

/// Clamps, but lets NaN through.
pub(super) fn saturate_to<'b>(x: Val<'b>, low: impl IntoVal<'b>, high: impl IntoVal<'b>) -> Val<'b> {
    x.like(high).min(x.like(low).max(x))
}

pub fn is_nan(x: Val<'_>) -> Val<'_> {
    x.differs(x)
}

pub(crate) fn is_infinite(x: Val<'_>) -> Val<'_> {
    x.abs().equals(f64::INFINITY)
}

/// The smaller operand, or the one that is a number.
pub(crate) fn min_number<'b>(a: Val<'b>, b: Val<'b>) -> Val<'b> {
    is_nan(b).select(a, a.min(b))
}

/// The larger operand, or the one that is a number.
pub(crate) fn max_number<'b>(a: Val<'b>, b: Val<'b>) -> Val<'b> {
    is_nan(b).select(a, a.max(b))
}

/// Corrects the minimum of `a` and `b`, or their maximum, so that -0 counts as less than +0.
pub(crate) fn order_zeros<'b>(chosen: Val<'b>, a: Val<'b>, b: Val<'b>, is_minimum: bool) -> Val<'b> {
    let merged = if is_minimum { a.to_bits() | b.to_bits() } else { a.to_bits() & b.to_bits() };
    a.equals(b).select(merged.bitcast(a.ty()), chosen)
}

pub fn sign(x: Val<'_>) -> Val<'_> {
    x.gt(0.0).select(x.like(1), x.lt(0.0).select(x.like(-1), 0.0))
}

pub fn fract(x: Val<'_>) -> Val<'_> {
    x - x.floor()
}

/// The fractional and the whole part, both with the sign of `x`.
pub(crate) fn split_whole(x: Val<'_>) -> [Val<'_>; 2] {
    let fraction = is_infinite(x).select(x.like(0), x - x.trunc());
    [copy_sign(fraction.abs(), x), x.trunc()]
}

/// The remainder with the sign of `x`.
pub fn remainder<'b>(x: Val<'b>, y: Val<'b>) -> Val<'b> {
    x - y * (x / y).trunc()
}

/// The remainder with the sign of `y`. The product is rounded like the quotient, so that multiples of `y` give zero.
pub fn modulo<'b>(x: Val<'b>, y: Val<'b>) -> Val<'b> {
    x - y * (x / y).floor()
}

/// Exactly `from` at zero and exactly `to` at one.
pub fn mix<'b>(from: Val<'b>, to: Val<'b>, weight: Val<'b>) -> Val<'b> {
    to.mul_add(weight, from * (1.0 - weight))
}

pub fn step<'b>(edge: Val<'b>, x: Val<'b>) -> Val<'b> {
    x.lt(edge).select(x.like(0), 1.0)
}

pub(crate) fn smooth_step<'b>(low: Val<'b>, high: Val<'b>, x: Val<'b>) -> Val<'b> {
    let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
    t * t * t.mul_add(-2.0, 3.0)
}

/// A significand in [0.5, 1) and an `I32` exponent. Zero gives two zeros.
pub fn split_exponent(x: Val<'_>) -> [Val<'_>; 2] {
    let (fraction_bits, bias) = encoding(x.ty());
    let is_subnormal = x.abs().lt(2f64.powi(1 - bias));
    let normal = is_subnormal.select(x * 2f64.powi(fraction_bits as i32), x);
    let biased = (normal.abs().to_bits() >> fraction_bits).resize(Type::I32);
    let exponent = biased - is_subnormal.select(biased.like(bias - 1) + fraction_bits, bias - 1);
    let kept = (1u64 << (x.ty().bits() - 1)) | ((1 << fraction_bits) - 1);
    let significand = ((normal.to_bits() & kept) | x.like(0.5).to_bits()).bitcast(x.ty());
    let is_zero = x.equals(0.0);
    [is_zero.select(x, significand), is_zero.select(exponent.like(0), exponent)]
}

/// `x * 2^exponent`, for a signed exponent of any size.
pub fn scale_exponent<'b>(x: Val<'b>, exponent: Val<'b>) -> Val<'b> {
    let (fraction_bits, bias) = encoding(x.ty());
    let exponent = exponent.resize_signed(if exponent.ty() == Type::I64 { Type::I64 } else { Type::I32 });
    // Three normal factors span the range from the least subnormal number to the greatest finite one.
    let (mut product, mut rest) = (x, exponent);
    for _ in 0..3 {
        let part = rest.smax(1 - bias).smin(bias);
        product = product * ((part + bias).resize(x.ty().as_int()) << fraction_bits).bitcast(x.ty());
        rest = rest - part;
    }
    product
}

/// Rounds to the nearest `F16`, and flushes what would be subnormal there.
pub fn quantize_to_half(x: Val<'_>) -> Val<'_> {
    let rounded = resize_float(resize_float(x, Type::F16), x.ty());
    rounded.abs().lt(2f64.powi(-14)).select(sign_bit(x).bitcast(x.ty()), rounded)
}

/// Narrows a float, rounding towards zero.
pub(crate) fn narrow_towards_zero(x: Val<'_>, to: Type) -> Val<'_> {
    let nearest = resize_float(x, to);
    let overshoots = resize_float(nearest, x.ty()).abs().gt(x.abs());
    (nearest.to_bits() - overshoots.resize(to.as_int())).bitcast(to)
}
