//! Every arithmetic primitive with each type that it takes, and the inputs at which it may go wrong.

use std::sync::LazyLock;

use fastrand::Rng;
use scoria_translate::Type::{self, Bool, F16, F32, F64, I8, I16, I32, I64};
use scoria_translate::ir::{Op, eval};
use scoria_translate::{Binary, Compare, Convert, Unary, Val};

use crate::pick;

pub const TYPES: [Type; 8] = [Bool, I8, I16, I32, I64, F16, F32, F64];
pub const NUMBERS: [Type; 7] = [I8, I16, I32, I64, F16, F32, F64];
pub const INTS: [Type; 4] = [I8, I16, I32, I64];
const BITS: [Type; 5] = [Bool, I8, I16, I32, I64];
const FLOATS: [Type; 3] = [F16, F32, F64];

#[derive(Debug)]
pub struct Operation {
    pub op: Op,
    pub operands: Vec<Type>,
    pub ty: Type,
}

impl Operation {
    pub fn evaluate(&self, args: &[u64]) -> u64 {
        eval::arithmetic(&self.op, self.ty, self.operands[0], args).expect("the operation is arithmetic")
    }

    /// Whether the result shows the sign and payload of a NaN, which are not promised.
    pub fn exposes_nan(&self) -> bool {
        self.op == Op::Convert(Convert::Bitcast) && self.operands[0].is_float()
    }
}

pub static OPERATIONS: LazyLock<Vec<Operation>> = LazyLock::new(|| {
    let mut all = Vec::new();
    let mut add = |ops: &[Op], types: &[Type], signature: fn(Type) -> (Vec<Type>, Type)| {
        for (operands, ty) in types.iter().map(|&ty| signature(ty)) {
            all.extend(ops.iter().map(|op| Operation { op: op.clone(), operands: operands.clone(), ty }));
        }
    };
    {
        use Unary::*;
        let unary = |ty| (vec![ty], ty);
        add(&[Neg, Abs, Sqrt, Floor, Ceil, Trunc, Round].map(Op::Unary), &FLOATS, unary);
        add(&[PopCount, LeadingZeros, TrailingZeros, ReverseBits].map(Op::Unary), &INTS, unary);
    }
    {
        use Binary::*;
        let binary = |ty| (vec![ty; 2], ty);
        add(&[Add, Sub, Mul].map(Op::Binary), &NUMBERS, binary);
        add(&[Div, Min, Max].map(Op::Binary), &FLOATS, binary);
        add(&[UDiv, SDiv, URem, SRem, UMulHigh, SMulHigh].map(Op::Binary), &INTS, binary);
        add(&[UMin, UMax, SMin, SMax, Shl, LShr, AShr].map(Op::Binary), &INTS, binary);
        add(&[And, Or, Xor].map(Op::Binary), &BITS, binary);
        let pairs = [AddPairs, SubPairs, MulPairs, MulHighPairs, MulRoundPairs, ShrPairs, DotPairs];
        add(&pairs.map(Op::Binary), &[I32], binary);
    }
    {
        use Compare::*;
        let comparison = |ty| (vec![ty; 2], Bool);
        add(&[Eq, Ne].map(Op::Compare), &TYPES, comparison);
        add(&[Lt, Le].map(Op::Compare), &FLOATS, comparison);
        add(&[ULt, ULe, SLt, SLe].map(Op::Compare), &INTS, comparison);
    }
    add(&[Op::Fma], &FLOATS, |ty| (vec![ty; 3], ty));
    add(&[Op::Select], &TYPES, |ty| (vec![Bool, ty, ty], ty));
    for (from, to) in TYPES.into_iter().flat_map(|from| TYPES.map(|to| (from, to))).filter(|(from, to)| from != to) {
        all.extend(conversions(from, to).map(|op| Operation { op: Op::Convert(op), operands: vec![from], ty: to }));
    }
    all
});

fn conversions(from: Type, to: Type) -> impl Iterator<Item = Convert> {
    let candidates = [
        (Convert::Bitcast, from.bits() == to.bits()),
        (Convert::Resize, !from.is_float() && !to.is_float()),
        (Convert::SignExtend, !from.is_float() && to.is_int() && from.bits() < to.bits()),
        (Convert::FloatResize, from.is_float() && to.is_float()),
        (Convert::FloatToSigned, from.is_float() && to.is_int()),
        (Convert::FloatToUnsigned, from.is_float() && to.is_int()),
        (Convert::RoundToSigned, (from, to) == (F32, I32)),
        (Convert::SignedToFloat, from.is_int() && to.is_float()),
        (Convert::UnsignedToFloat, from.is_int() && to.is_float()),
    ];
    candidates.into_iter().filter_map(|(op, applies)| applies.then_some(op))
}

pub fn edge_cases(ty: Type) -> Vec<u64> {
    let sign = eval::sign_bit(ty);
    let mut cases = if ty.is_float() {
        let ordinary = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 127.5, 255.5, 32768.0, 65504.0, 65520.0, f64::INFINITY, f64::NAN];
        let powers = [-25, 23, 31, 32, 52, 63, 64].map(|power| 2f64.powi(power));
        let [half, infinity] = [0.5, f64::INFINITY].map(|x| eval::from_float(ty, x));
        let least_normal = 1 << infinity.trailing_zeros();
        let neighbours = [0, 1, least_normal - 1, least_normal, half - 1, infinity - 1, infinity + 1];
        let magnitudes = ordinary.into_iter().chain(powers).map(|x| eval::from_float(ty, x)).chain(neighbours);
        magnitudes.flat_map(|bits| [bits, bits ^ sign]).collect()
    } else {
        let width = u64::from(ty.bits());
        // Conversions to floats tie, or would round twice, at the last three.
        let ties = [0x801, 0x100_0001, sign / 2 + (sign >> 25) + 1];
        let magnitudes = [0, 1, 2, 3, 7, 16, width - 1, width, width + 1, 0xff, 0x8000, 0x8000_8000, sign - 1, sign];
        let negated = |bits: u64| [bits & ty.ones(), bits.wrapping_neg() & ty.ones()];
        magnitudes.into_iter().chain(ties).flat_map(negated).collect::<Vec<_>>()
    };
    cases.sort_unstable();
    cases.dedup();
    cases
}

/// An edge case, a number of moderate size or any bits at all.
pub fn sample(rng: &mut Rng, ty: Type) -> u64 {
    match rng.u8(..4) {
        0 => pick(rng, &edge_cases(ty)),
        1 => rng.u64(..) & ty.ones(),
        _ if ty.is_float() => eval::from_float(ty, (rng.f64() - 0.5) * 2f64.powi(rng.i32(-4..16))),
        2 => 1 << rng.u32(..ty.bits()),
        _ => (rng.u64(..) & ty.ones()) >> rng.u32(..ty.bits()),
    }
}

pub fn is_nan(ty: Type, bits: u64) -> bool {
    ty.is_float() && eval::to_float(ty, bits).is_nan()
}

pub fn agree(ty: Type, a: u64, b: u64) -> bool {
    a == b || (is_nan(ty, a) && is_nan(ty, b))
}

/// The type in which memory holds a value.
pub fn stored(ty: Type) -> Type {
    if ty == Bool { I8 } else { ty }
}

pub fn to_stored(value: Val<'_>) -> Val<'_> {
    if value.ty() == Bool { value.resize(I8) } else { value }
}

pub fn from_stored(value: Val<'_>, ty: Type) -> Val<'_> {
    if ty == Bool { value.differs(0) } else { value }
}
