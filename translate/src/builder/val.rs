//! Values with Rust operators. A literal takes the type of the value it meets, `>>` is logical, `/` is for floats,
//! and nothing is fused unless it says `mul_add`.

use std::ops;

use smallvec::SmallVec;

use super::Builder;
use crate::ir::{Binary, Compare, Convert, Op, Type, Unary, Value, eval};

#[derive(Clone, Copy)]
pub struct Val<'b> {
    pub b: &'b Builder,
    pub value: Value,
}

pub type Vals<'b> = SmallVec<[Val<'b>; 4]>;

/// A value, or a literal that can become one.
pub trait IntoVal<'b>: Copy {
    fn into_val(self, b: &'b Builder, ty: Type) -> Val<'b>;
}

impl<'b> IntoVal<'b> for Val<'b> {
    #[track_caller]
    fn into_val(self, _: &'b Builder, ty: Type) -> Val<'b> {
        assert_eq!(self.ty(), ty, "an operand has the wrong type");
        self
    }
}

macro_rules! integer_literals {
    ($($rust:ty),*) => {$(
        impl<'b> IntoVal<'b> for $rust {
            fn into_val(self, b: &'b Builder, ty: Type) -> Val<'b> {
                if ty.is_float() { b.float(ty, self as i128 as f64) } else { b.constant(ty, self as u64) }
            }
        }
    )*};
}
integer_literals!(bool, i32, u32, i64, u64, usize);

macro_rules! float_literals {
    ($($rust:ty),*) => {$(
        impl<'b> IntoVal<'b> for $rust {
            #[track_caller]
            fn into_val(self, b: &'b Builder, ty: Type) -> Val<'b> {
                b.float(ty, self.into())
            }
        }
    )*};
}
float_literals!(f32, f64);

impl Builder {
    /// The constant with these bits, truncated to the type.
    pub fn constant(&self, ty: Type, bits: u64) -> Val<'_> {
        self.val(self.state.borrow_mut().constant(ty, bits & ty.ones()))
    }

    #[track_caller]
    pub fn float(&self, ty: Type, value: f64) -> Val<'_> {
        assert!(ty.is_float(), "a float literal met a value of type {ty:?}");
        self.constant(ty, eval::from_float(ty, value))
    }

    pub fn f32(&self, value: f32) -> Val<'_> {
        self.constant(Type::F32, value.to_bits().into())
    }

    pub fn u32(&self, value: u32) -> Val<'_> {
        self.constant(Type::I32, value.into())
    }

    pub fn bool(&self, value: bool) -> Val<'_> {
        self.constant(Type::Bool, value.into())
    }
}

macro_rules! unary_methods {
    ($($method:ident $op:ident),*) => {$(
        pub fn $method(self) -> Self {
            self.unary(Unary::$op)
        }
    )*};
}

macro_rules! binary_methods {
    ($($method:ident $op:ident),*) => {$(
        #[track_caller]
        pub fn $method(self, other: impl IntoVal<'b>) -> Self {
            self.binary(Binary::$op, other)
        }
    )*};
}

macro_rules! comparisons {
    ($($method:ident $mirror:ident $op:ident),*) => {$(
        #[track_caller]
        pub fn $method(self, other: impl IntoVal<'b>) -> Self {
            self.compare(Compare::$op, other)
        }

        #[track_caller]
        pub fn $mirror(self, other: impl IntoVal<'b>) -> Self {
            self.like(other).compare(Compare::$op, self)
        }
    )*};
}

impl<'b> Val<'b> {
    pub fn ty(self) -> Type {
        self.b.function()[self.value].ty
    }

    /// The value's bits, if it folded to a constant.
    pub fn constant(self) -> Option<u64> {
        self.b.function().constant(self.value)
    }

    /// `other`, as a value of this one's type.
    #[track_caller]
    pub fn like(self, other: impl IntoVal<'b>) -> Self {
        other.into_val(self.b, self.ty())
    }

    pub fn unary(self, op: Unary) -> Self {
        self.b.emit(Op::Unary(op), self.ty(), &[self])
    }

    #[track_caller]
    pub fn binary(self, op: Binary, other: impl IntoVal<'b>) -> Self {
        self.b.emit(Op::Binary(op), self.ty(), &[self, self.like(other)])
    }

    #[track_caller]
    pub fn compare(self, op: Compare, other: impl IntoVal<'b>) -> Self {
        self.b.emit(Op::Compare(op), Type::Bool, &[self, self.like(other)])
    }

    pub fn convert(self, op: Convert, to: Type) -> Self {
        self.b.emit(Op::Convert(op), to, &[self])
    }

    unary_methods!(abs Abs, sqrt Sqrt, floor Floor, ceil Ceil, trunc Trunc, round Round);
    unary_methods!(count_ones PopCount, leading_zeros LeadingZeros, trailing_zeros TrailingZeros);
    binary_methods!(min Min, max Max, umin UMin, umax UMax, smin SMin, smax SMax);
    binary_methods!(udiv UDiv, sdiv SDiv, urem URem, srem SRem, sar AShr);
    comparisons!(lt gt Lt, le ge Le, ult ugt ULt, ule uge ULe, slt sgt SLt, sle sge SLe);

    #[track_caller]
    pub fn equals(self, other: impl IntoVal<'b>) -> Self {
        self.compare(Compare::Eq, other)
    }

    #[track_caller]
    pub fn differs(self, other: impl IntoVal<'b>) -> Self {
        self.compare(Compare::Ne, other)
    }

    #[track_caller]
    pub fn mul_add(self, factor: impl IntoVal<'b>, addend: impl IntoVal<'b>) -> Self {
        self.b.emit(Op::Fma, self.ty(), &[self, self.like(factor), self.like(addend)])
    }

    /// Clamps a float. NaN gives `low`.
    #[track_caller]
    pub fn clamp(self, low: impl IntoVal<'b>, high: impl IntoVal<'b>) -> Self {
        self.max(low).min(high)
    }

    /// `if_true` where this condition holds, and `if_false` elsewhere.
    #[track_caller]
    pub fn select(self, if_true: Self, if_false: impl IntoVal<'b>) -> Self {
        self.b.emit(Op::Select, if_true.ty(), &[self.into_val(self.b, Type::Bool), if_true, if_true.like(if_false)])
    }

    pub fn bitcast(self, to: Type) -> Self {
        self.convert(Convert::Bitcast, to)
    }

    /// The bits of a float, as an integer.
    pub fn to_bits(self) -> Self {
        self.bitcast(self.ty().as_int())
    }

    /// Zero-extends or truncates.
    pub fn resize(self, to: Type) -> Self {
        self.convert(Convert::Resize, to)
    }

    /// Sign-extends or truncates.
    pub(crate) fn resize_signed(self, to: Type) -> Self {
        self.convert(if to.bits() > self.ty().bits() { Convert::SignExtend } else { Convert::Resize }, to)
    }

    /// A signed integer as an `F32`.
    pub fn to_f32(self) -> Self {
        self.convert(Convert::SignedToFloat, Type::F32)
    }

    /// A float truncated to a signed `I32`.
    pub fn to_i32(self) -> Self {
        self.convert(Convert::FloatToSigned, Type::I32)
    }

    /// An `F32` rounded to the nearest signed `I32`.
    pub fn round_to_i32(self) -> Self {
        self.convert(Convert::RoundToSigned, Type::I32)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl<'b, T: IntoVal<'b>> ops::$name<T> for Val<'b> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: T) -> Self {
                self.binary(Binary::$op, other)
            }
        }

        operators!(@left $name $method $op f64);
        operators!(@left $name $method $op i32);
    )*};
    (@left $name:ident $method:ident $op:ident $rust:ty) => {
        impl<'b> ops::$name<Val<'b>> for $rust {
            type Output = Val<'b>;

            #[track_caller]
            fn $method(self, other: Val<'b>) -> Val<'b> {
                other.like(self).binary(Binary::$op, other)
            }
        }
    };
}
operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div);
operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr LShr);

impl ops::Neg for Val<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.ty().is_float() { self.unary(Unary::Neg) } else { self.like(0).binary(Binary::Sub, self) }
    }
}

impl ops::Not for Val<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.binary(Binary::Xor, u64::MAX)
    }
}
