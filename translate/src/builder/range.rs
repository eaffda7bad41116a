//! What is known of an integer without running it: enough to drop bounds checks and to divide by shifting.

use crate::ir::{Binary, Convert, Function, Inst, Op, Type, Unary, Value, eval};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// No lane is above this, as an unsigned number.
    pub max: u64,
    /// Every lane has at least this many zeros at its low end.
    pub trailing_zeros: u32,
}

impl Range {
    pub fn is_non_negative(self, ty: Type) -> bool {
        self.max < eval::sign_bit(ty)
    }

    /// The bits that may be set.
    pub fn possible_bits(self) -> u64 {
        u64::MAX.unbounded_shr(self.max.leading_zeros()) & u64::MAX.unbounded_shl(self.trailing_zeros)
    }

    fn exactly(bits: u64) -> Self {
        Self { max: bits, trailing_zeros: bits.trailing_zeros() }
    }

    fn union(self, other: Self) -> Self {
        Self { max: self.max.max(other.max), trailing_zeros: self.trailing_zeros.min(other.trailing_zeros) }
    }

    /// The range of every value of a function.
    pub fn of_all(function: &Function) -> Vec<Self> {
        let mut ranges: Vec<Self> = Vec::with_capacity(function.insts.len());
        for inst in &function.insts {
            ranges.push(Self::of(function, inst, |value| ranges[value.index()]));
        }
        ranges
    }

    pub(super) fn of(function: &Function, inst: &Inst, range: impl Fn(Value) -> Self) -> Self {
        let ones = inst.ty.ones();
        let anything = Self { max: ones, trailing_zeros: 0 };
        let arg = |index: usize| range(inst.args[index]);
        let found = match &inst.op {
            _ if !inst.ty.is_int() => anything,
            Op::Const(bits) => Self::exactly(*bits),
            Op::Lanes(lanes) => lanes.iter().map(|&bits| Self::exactly(bits)).reduce(Self::union).unwrap_or(anything),
            Op::Select => arg(1).union(arg(2)),
            Op::ReadLane => arg(0),
            Op::Convert(Convert::Resize) => arg(0),
            Op::Unary(Unary::PopCount | Unary::LeadingZeros | Unary::TrailingZeros) => {
                Self { max: inst.ty.bits().into(), trailing_zeros: 0 }
            }
            Op::Binary(op) => Self::binary(*op, inst.ty, arg(0), arg(1), function.constant(inst.args[1])),
            _ => anything,
        };
        Self { max: found.max.min(ones), trailing_zeros: found.trailing_zeros.min(inst.ty.bits()) }
    }

    /// A maximum above the type's means that the operation may wrap.
    fn binary(op: Binary, ty: Type, a: Self, b: Self, constant: Option<u64>) -> Self {
        let shift = constant.map(|count| count as u32 % ty.bits());
        let fewest_zeros = a.trailing_zeros.min(b.trailing_zeros);
        let (max, trailing_zeros) = match (op, shift) {
            (Binary::Add, _) => (a.max.saturating_add(b.max), fewest_zeros),
            (Binary::Sub, _) => (u64::MAX, fewest_zeros),
            (Binary::Mul, _) => (a.max.saturating_mul(b.max), a.trailing_zeros + b.trailing_zeros),
            (Binary::Shl, Some(count)) => (a.max.saturating_mul(1 << count), a.trailing_zeros + count),
            (Binary::LShr, Some(count)) => (a.max >> count, a.trailing_zeros.saturating_sub(count)),
            (Binary::UDiv, _) => (a.max / constant.unwrap_or(1).max(1), 0),
            (Binary::LShr, None) => (a.max, 0),
            (Binary::URem, _) => (a.max.min(b.max.saturating_sub(1)), 0),
            (Binary::And, _) => {
                (a.max.min(b.max).min(a.possible_bits() & b.possible_bits()), a.trailing_zeros.max(b.trailing_zeros))
            }
            (Binary::Or | Binary::Xor, _) => (a.possible_bits() | b.possible_bits(), fewest_zeros),
            (Binary::UMin, _) => (a.max.min(b.max), fewest_zeros),
            (Binary::UMax, _) => (a.max.max(b.max), fewest_zeros),
            (Binary::SMax, _) if b.max == 0 => (a.max.min(ty.ones() >> 1), a.trailing_zeros),
            _ => (u64::MAX, 0),
        };
        Self { max, trailing_zeros }
    }
}
