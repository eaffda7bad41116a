//! Operations on integers of any size.

use std::iter::zip;

use crate::{Binary, Type, Val};

pub(crate) fn signed_abs(x: Val<'_>) -> Val<'_> {
    x.smax(-x)
}

pub(crate) fn signed_sign(x: Val<'_>) -> Val<'_> {
    x.smax(-1).smin(1)
}

/// The remainder with the sign of `y`.
pub(crate) fn signed_modulo<'b>(x: Val<'b>, y: Val<'b>) -> Val<'b> {
    let rest = x.srem(y);
    (rest.differs(0) & (rest ^ y).slt(0)).select(rest + y, rest)
}

/// The position of the lowest set bit, or -1.
pub(crate) fn lowest_bit(x: Val<'_>) -> Val<'_> {
    x.equals(0).select(x.like(-1), x.trailing_zeros())
}

/// The position of the highest set bit, or -1.
pub(crate) fn highest_bit(x: Val<'_>) -> Val<'_> {
    x.like(x.ty().bits() - 1) - x.leading_zeros()
}

/// The position of the highest bit that differs from the sign, or -1.
pub(crate) fn highest_signed_bit(x: Val<'_>) -> Val<'_> {
    highest_bit(x ^ x.sar(x.ty().bits() - 1))
}

/// An integer with its lowest `count` bits set, up to all of them.
pub(crate) fn low_bits(count: Val<'_>) -> Val<'_> {
    count.ult(count.ty().bits()).select((1 << count) - 1, -1)
}

pub(crate) fn insert_bits<'b>(base: Val<'b>, field: Val<'b>, offset: Val<'b>, count: Val<'b>) -> Val<'b> {
    let mask = low_bits(count) << offset;
    (base & !mask) | ((field << offset) & mask)
}

pub(crate) fn extract_bits<'b>(base: Val<'b>, offset: Val<'b>, count: Val<'b>) -> Val<'b> {
    (base >> offset) & low_bits(count)
}

pub(crate) fn extract_signed_bits<'b>(base: Val<'b>, offset: Val<'b>, count: Val<'b>) -> Val<'b> {
    let unused = base.like(base.ty().bits()) - count;
    count.equals(0).select(base.like(0), (base << (unused - offset)).sar(unused))
}

pub fn saturating_add<'b>(a: Val<'b>, b: Val<'b>, signed: bool) -> Val<'b> {
    if !signed {
        return a + b.umin(!a);
    }
    let (sum, limit) = (a + b, a.sar(a.ty().bits() - 1) ^ (a.ty().ones() >> 1));
    ((sum ^ a) & (sum ^ b)).slt(0).select(limit, sum)
}

/// The wrapping dot product of two vectors, each extended to `ty` with or without its sign.
pub(crate) fn integer_dot<'b>([a, b]: [&[Val<'b>]; 2], signed: [bool; 2], ty: Type) -> Val<'b> {
    let extend = |x: Val<'b>, signed| if signed { x.resize_signed(ty) } else { x.resize(ty) };
    zip(a, b).fold(a[0].b.constant(ty, 0), |sum, (&a, &b)| sum + extend(a, signed[0]) * extend(b, signed[1]))
}

/// The dot product of the bytes of two `I32`s, as two products of pairs.
pub(crate) fn packed_dot<'b>([a, b]: [Val<'b>; 2], signed: [bool; 2]) -> Val<'b> {
    let pairs = |word: Val<'b>, signed: bool, shift: u32| {
        let bytes = (word >> shift) & 0x00ff_00ff;
        if signed { (bytes ^ 0x0080_0080).binary(Binary::SubPairs, 0x0080_0080) } else { bytes }
    };
    let half = |shift| pairs(a, signed[0], shift).binary(Binary::DotPairs, pairs(b, signed[1], shift));
    half(0) + half(8)
}
