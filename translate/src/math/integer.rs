//! Operations on integers of any size.

use crate::Val;

pub fn signed_abs(x: Val<'_>) -> Val<'_> {
    x.smax(-x)
}

pub fn signed_sign(x: Val<'_>) -> Val<'_> {
    x.smax(-1).smin(1)
}

/// The remainder with the sign of `y`.
pub fn signed_modulo<'b>(x: Val<'b>, y: Val<'b>) -> Val<'b> {
    let rest = x.srem(y);
    (rest.differs(0) & (rest ^ y).slt(0)).select(rest + y, rest)
}

/// The position of the lowest set bit, or -1.
pub fn lowest_bit(x: Val<'_>) -> Val<'_> {
    x.equals(0).select(x.like(-1), x.trailing_zeros())
}

/// The position of the highest set bit, or -1.
pub fn highest_bit(x: Val<'_>) -> Val<'_> {
    x.like(x.ty().bits() - 1) - x.leading_zeros()
}

/// The position of the highest bit that differs from the sign, or -1.
pub fn highest_signed_bit(x: Val<'_>) -> Val<'_> {
    highest_bit(x ^ x.sar(x.ty().bits() - 1))
}

/// An integer with its lowest `count` bits set, up to all of them.
pub fn low_bits(count: Val<'_>) -> Val<'_> {
    count.ult(count.ty().bits()).select((1 << count) - 1, -1)
}

pub fn insert_bits<'b>(base: Val<'b>, field: Val<'b>, offset: Val<'b>, count: Val<'b>) -> Val<'b> {
    let mask = low_bits(count) << offset;
    (base & !mask) | ((field << offset) & mask)
}

pub fn extract_bits<'b>(base: Val<'b>, offset: Val<'b>, count: Val<'b>) -> Val<'b> {
    (base >> offset) & low_bits(count)
}

pub fn extract_signed_bits<'b>(base: Val<'b>, offset: Val<'b>, count: Val<'b>) -> Val<'b> {
    let unused = base.like(base.ty().bits()) - count;
    count.equals(0).select(base.like(0), (base << (unused - offset)).sar(unused))
}
