//! The common operations, each as a copy of the evaluator that the compiler has reduced to vector instructions.

use super::registers::{ROW_LANES, Registers};
use crate::ir::{Binary, Compare, Convert, Op, Type, Unary, eval};

macro_rules! kinds {
    ($($name:ident: $op:ident $(($($inner:tt)*))? $operand:ident -> $ty:ident / $arity:literal,)*) => {
        #[derive(Clone, Copy)]
        pub enum Kind {
            $($name),*
        }

        impl Kind {
            /// `operand` is the type of the first operand.
            pub fn of(op: &Op, operand: Type, ty: Type) -> Option<Self> {
                match (op, operand, ty) {
                    $((Op::$op $(($($inner)*))?, Type::$operand, Type::$ty) => Some(Self::$name),)*
                    _ => None,
                }
            }

            #[inline(always)]
            pub fn apply(self, registers: &mut Registers, out: u32, args: [u32; 3]) {
                match self {
                    $(Self::$name => lanes::<$arity>(const { &Op::$op $(($($inner)*))? }, Type::$operand, Type::$ty, registers, out, args),)*
                }
            }
        }
    };
}

#[inline(always)]
fn lanes<const ARITY: usize>(op: &Op, operand: Type, ty: Type, registers: &mut Registers, out: u32, args: [u32; 3]) {
    let others = if matches!(op, Op::Select) { ty } else { operand };
    let a = registers.read(args[0], operand);
    let b = if ARITY > 1 { registers.read(args[1], others) } else { a };
    let c = if ARITY > 2 { registers.read(args[2], others) } else { a };
    let mut results = [0; ROW_LANES];
    for (lane, result) in results.iter_mut().enumerate() {
        *result = eval::inlined(op, ty, operand, &[a[lane], b[lane], c[lane]]).unwrap_or(0);
    }
    registers.write(out, ty, results);
}

kinds! {
    Neg: Unary(Unary::Neg) F32 -> F32 / 1,
    Abs: Unary(Unary::Abs) F32 -> F32 / 1,
    Sqrt: Unary(Unary::Sqrt) F32 -> F32 / 1,
    Floor: Unary(Unary::Floor) F32 -> F32 / 1,
    Ceil: Unary(Unary::Ceil) F32 -> F32 / 1,
    Round: Unary(Unary::Round) F32 -> F32 / 1,
    FloatAdd: Binary(Binary::Add) F32 -> F32 / 2,
    FloatSub: Binary(Binary::Sub) F32 -> F32 / 2,
    FloatMul: Binary(Binary::Mul) F32 -> F32 / 2,
    Div: Binary(Binary::Div) F32 -> F32 / 2,
    Min: Binary(Binary::Min) F32 -> F32 / 2,
    Max: Binary(Binary::Max) F32 -> F32 / 2,
    Fma: Fma F32 -> F32 / 3,
    Add: Binary(Binary::Add) I32 -> I32 / 2,
    Sub: Binary(Binary::Sub) I32 -> I32 / 2,
    Mul: Binary(Binary::Mul) I32 -> I32 / 2,
    And: Binary(Binary::And) I32 -> I32 / 2,
    Or: Binary(Binary::Or) I32 -> I32 / 2,
    Xor: Binary(Binary::Xor) I32 -> I32 / 2,
    Shl: Binary(Binary::Shl) I32 -> I32 / 2,
    LShr: Binary(Binary::LShr) I32 -> I32 / 2,
    AShr: Binary(Binary::AShr) I32 -> I32 / 2,
    UMin: Binary(Binary::UMin) I32 -> I32 / 2,
    UMax: Binary(Binary::UMax) I32 -> I32 / 2,
    SMin: Binary(Binary::SMin) I32 -> I32 / 2,
    SMax: Binary(Binary::SMax) I32 -> I32 / 2,
    AddPairs: Binary(Binary::AddPairs) I32 -> I32 / 2,
    SubPairs: Binary(Binary::SubPairs) I32 -> I32 / 2,
    MulPairs: Binary(Binary::MulPairs) I32 -> I32 / 2,
    MulHighPairs: Binary(Binary::MulHighPairs) I32 -> I32 / 2,
    ShrPairs: Binary(Binary::ShrPairs) I32 -> I32 / 2,
    DotPairs: Binary(Binary::DotPairs) I32 -> I32 / 2,
    LongAdd: Binary(Binary::Add) I64 -> I64 / 2,
    LongMul: Binary(Binary::Mul) I64 -> I64 / 2,
    Both: Binary(Binary::And) Bool -> Bool / 2,
    Either: Binary(Binary::Or) Bool -> Bool / 2,
    JustOne: Binary(Binary::Xor) Bool -> Bool / 2,
    FloatEq: Compare(Compare::Eq) F32 -> Bool / 2,
    FloatNe: Compare(Compare::Ne) F32 -> Bool / 2,
    Lt: Compare(Compare::Lt) F32 -> Bool / 2,
    Le: Compare(Compare::Le) F32 -> Bool / 2,
    Eq: Compare(Compare::Eq) I32 -> Bool / 2,
    Ne: Compare(Compare::Ne) I32 -> Bool / 2,
    ULt: Compare(Compare::ULt) I32 -> Bool / 2,
    ULe: Compare(Compare::ULe) I32 -> Bool / 2,
    SLt: Compare(Compare::SLt) I32 -> Bool / 2,
    SLe: Compare(Compare::SLe) I32 -> Bool / 2,
    LongEq: Compare(Compare::Eq) I64 -> Bool / 2,
    LongNe: Compare(Compare::Ne) I64 -> Bool / 2,
    FloatSelect: Select Bool -> F32 / 3,
    Select: Select Bool -> I32 / 3,
    LongSelect: Select Bool -> I64 / 3,
    ToFloat: Convert(Convert::SignedToFloat) I32 -> F32 / 1,
    Truncated: Convert(Convert::FloatToSigned) F32 -> I32 / 1,
    Rounded: Convert(Convert::RoundToSigned) F32 -> I32 / 1,
    Lengthened: Convert(Convert::Resize) I32 -> I64 / 1,
    ShortLengthened: Convert(Convert::Resize) I16 -> I64 / 1,
    SignLengthened: Convert(Convert::SignExtend) I32 -> I64 / 1,
    FromShort: Convert(Convert::Resize) I16 -> I32 / 1,
    ToShort: Convert(Convert::Resize) I32 -> I16 / 1,
    FromUnsigned: Convert(Convert::UnsignedToFloat) I32 -> F32 / 1,
    FromBool: Convert(Convert::Resize) Bool -> I32 / 1,
    Shortened: Convert(Convert::Resize) I64 -> I32 / 1,
}
