//! What each arithmetic operation computes, on bit patterns. The constant folder runs this, and the back end must agree.

use half::f16;

use super::{Binary, Compare, Convert, Op, Type, Unary};

/// Evaluates one lane of an arithmetic operation. `operand` is the type of the first operand.
pub fn arithmetic(op: &Op, ty: Type, operand: Type, args: &[u64]) -> Option<u64> {
    inlined(op, ty, operand, args)
}

/// [`arithmetic`], for a caller that names the operation and the types, and wants only the code for those.
#[inline(always)]
pub(crate) fn inlined(op: &Op, ty: Type, operand: Type, args: &[u64]) -> Option<u64> {
    let bits = match *op {
        Op::Unary(op) => unary(op, ty, args[0]),
        Op::Binary(op) if ty.is_float() => float_binary(op, ty, args[0], args[1]),
        Op::Binary(op) => int_binary(op, ty, args[0], args[1]),
        Op::Compare(op) => compare(op, operand, args[0], args[1]).into(),
        Op::Convert(op) => convert(op, operand, ty, args[0]),
        Op::Fma => fma(ty, args[0], args[1], args[2]),
        Op::Select if args[0] != 0 => args[1],
        Op::Select => args[2],
        _ => return None,
    };
    Some(bits & ty.ones())
}

#[inline(always)]
pub fn to_float(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F16 => f16::from_bits(bits as u16).to_f64(),
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// Rounds to the type. A double has enough bits that rounding twice changes no sum, product, quotient or root.
/// A half is rounded from the nearest `F32`, as hardware without half arithmetic does.
#[inline(always)]
pub fn from_float(ty: Type, value: f64) -> u64 {
    match ty {
        Type::F16 => f16::from_f32(value as f32).to_bits().into(),
        Type::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

#[inline(always)]
pub fn signed(ty: Type, bits: u64) -> i64 {
    let unused = 64 - ty.bits();
    (bits << unused) as i64 >> unused
}

pub const fn sign_bit(ty: Type) -> u64 {
    1 << (ty.bits() - 1)
}

#[inline(always)]
fn unary(op: Unary, ty: Type, a: u64) -> u64 {
    let float = |function: fn(f64) -> f64| from_float(ty, function(to_float(ty, a)));
    match op {
        Unary::Neg => a ^ sign_bit(ty),
        Unary::Abs => a & !sign_bit(ty),
        Unary::Sqrt => float(f64::sqrt),
        Unary::Floor => float(f64::floor),
        Unary::Ceil => float(f64::ceil),
        Unary::Trunc => float(f64::trunc),
        Unary::Round => float(f64::round_ties_even),
        Unary::PopCount => a.count_ones().into(),
        Unary::LeadingZeros => (a.leading_zeros() - (64 - ty.bits())).into(),
        Unary::TrailingZeros => a.trailing_zeros().min(ty.bits()).into(),
        Unary::ReverseBits => a.reverse_bits() >> (64 - ty.bits()),
    }
}

#[inline(always)]
fn float_binary(op: Binary, ty: Type, a: u64, b: u64) -> u64 {
    let (x, y) = (to_float(ty, a), to_float(ty, b));
    match op {
        Binary::Add => from_float(ty, x + y),
        Binary::Sub => from_float(ty, x - y),
        Binary::Mul => from_float(ty, x * y),
        Binary::Div => from_float(ty, x / y),
        Binary::Min if x < y => a,
        Binary::Max if x > y => a,
        Binary::Min | Binary::Max => b,
        _ => unreachable!("{op:?} is not an operation on floats"),
    }
}

#[inline(always)]
fn int_binary(op: Binary, ty: Type, a: u64, b: u64) -> u64 {
    let (x, y) = (signed(ty, a), signed(ty, b));
    let signed_divisor = if y == 0 { 1 } else { y };
    let count = b % u64::from(ty.bits());
    let halves = |half: u32| ((a >> half) as u16, (b >> half) as u16);
    let pairs = |function: fn(u16, u16) -> u16| {
        let (low, high) = (halves(0), halves(16));
        u64::from(u32::from(function(low.0, low.1)) | u32::from(function(high.0, high.1)) << 16)
    };
    let product = |(a, b): (u16, u16)| i64::from(a as i16) * i64::from(b as i16);
    match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::UDiv => a / b.max(1),
        Binary::URem => a % b.max(1),
        Binary::SDiv => x.wrapping_div(signed_divisor) as u64,
        Binary::SRem => x.wrapping_rem(signed_divisor) as u64,
        Binary::UMulHigh => ((u128::from(a) * u128::from(b)) >> ty.bits()) as u64,
        Binary::SMulHigh => ((i128::from(x) * i128::from(y)) >> ty.bits()) as u64,
        Binary::UMin => a.min(b),
        Binary::UMax => a.max(b),
        Binary::SMin => x.min(y) as u64,
        Binary::SMax => x.max(y) as u64,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << count,
        Binary::LShr => a >> count,
        Binary::AShr => (x >> count) as u64,
        Binary::AddPairs => pairs(u16::wrapping_add),
        Binary::SubPairs => pairs(u16::wrapping_sub),
        Binary::MulPairs => pairs(u16::wrapping_mul),
        Binary::MulHighPairs => pairs(|a, b| ((u32::from(a) * u32::from(b)) >> 16) as u16),
        Binary::MulRoundPairs => pairs(|a, b| ((i32::from(a as i16) * i32::from(b as i16) + 0x4000) >> 15) as u16),
        Binary::ShrPairs => pairs(|a, b| a >> (b % 16)),
        Binary::DotPairs => (product(halves(0)) + product(halves(16))) as u64,
        Binary::Div | Binary::Min | Binary::Max => unreachable!("{op:?} is not an operation on integers"),
    }
}

#[inline(always)]
fn compare(op: Compare, ty: Type, a: u64, b: u64) -> bool {
    match op {
        Compare::Eq if ty.is_float() => to_float(ty, a) == to_float(ty, b),
        Compare::Eq => a == b,
        Compare::Ne if ty.is_float() => to_float(ty, a) != to_float(ty, b),
        Compare::Ne => a != b,
        Compare::Lt => to_float(ty, a) < to_float(ty, b),
        Compare::Le => to_float(ty, a) <= to_float(ty, b),
        Compare::ULt => a < b,
        Compare::ULe => a <= b,
        Compare::SLt => signed(ty, a) < signed(ty, b),
        Compare::SLe => signed(ty, a) <= signed(ty, b),
    }
}

#[inline(always)]
fn convert(op: Convert, from: Type, to: Type, a: u64) -> u64 {
    // Going through a double would round a wide integer twice.
    let rounded_once = |double: f64, single: f32| from_float(to, if to == Type::F64 { double } else { single.into() });
    match op {
        Convert::Bitcast | Convert::Resize => a,
        Convert::SignExtend => signed(from, a) as u64,
        Convert::FloatResize => from_float(to, to_float(from, a)),
        Convert::FloatToSigned => to_signed(to, to_float(from, a).trunc()),
        Convert::RoundToSigned => to_signed(to, to_float(from, a).round_ties_even()),
        Convert::FloatToUnsigned => (to_float(from, a) as u64).min(to.ones()),
        Convert::SignedToFloat => rounded_once(signed(from, a) as f64, signed(from, a) as f32),
        Convert::UnsignedToFloat => rounded_once(a as f64, a as f32),
    }
}

#[inline(always)]
fn fma(ty: Type, a: u64, b: u64, c: u64) -> u64 {
    let (a, b, c) = (to_float(ty, a), to_float(ty, b), to_float(ty, c));
    from_float(ty, if ty == Type::F64 { a.mul_add(b, c) } else { (a as f32).mul_add(b as f32, c as f32).into() })
}

#[inline(always)]
#[expect(unsafe_code)]
fn to_signed(ty: Type, whole: f64) -> u64 {
    // SAFETY: the number is in range. A saturating cast would keep the interpreter's loop from being vectorised.
    if whole.abs() < sign_bit(ty) as f64 { unsafe { whole.to_int_unchecked::<i64>() as u64 } } else { sign_bit(ty) }
}
