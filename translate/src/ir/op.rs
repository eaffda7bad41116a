//! The primitive operations. Each has one result for every input; [`super::eval`] is the definition.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::File;
use crate::shader::Intrinsic;

/// The type of one lane of a value. Integers have no sign, and an address is an `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    /// No value, or several that [`Op::Part`] takes apart.
    Void,
}

impl Type {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Void => 0,
            Self::Bool => 1,
            Self::I8 => 8,
            Self::I16 | Self::F16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 => 64,
        }
    }

    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub const fn is_int(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The bit pattern with every bit of the type set.
    pub const fn ones(self) -> u64 {
        ((1u128 << self.bits()) - 1) as u64
    }

    /// The integer type of the same size.
    pub(crate) const fn as_int(self) -> Self {
        match self {
            Self::F16 => Self::I16,
            Self::F32 => Self::I32,
            Self::F64 => Self::I64,
            other => other,
        }
    }

    /// The float type of the same size.
    pub(crate) const fn as_float(self) -> Self {
        match self {
            Self::I16 => Self::F16,
            Self::I32 => Self::F32,
            Self::I64 => Self::F64,
            other => other,
        }
    }

    pub const fn int(bits: u32) -> Option<Self> {
        match bits {
            8 => Some(Self::I8),
            16 => Some(Self::I16),
            32 => Some(Self::I32),
            64 => Some(Self::I64),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unary {
    /// Flips the sign of a float.
    Neg,
    /// Clears the sign of a float.
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest whole number, ties to even.
    Round,
    PopCount,
    /// Gives the type's width for zero, as does `TrailingZeros`.
    LeadingZeros,
    TrailingZeros,
    ReverseBits,
}

/// Both operands and the result have one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binary {
    /// Wraps for integers, as do `Sub` and `Mul`.
    Add,
    Sub,
    Mul,
    /// Floats only, as are `Min` and `Max`.
    Div,
    /// `a < b ? a : b`, so a NaN on either side gives `b`.
    Min,
    /// `a > b ? a : b`.
    Max,
    /// Integer division treats a divisor of zero as one, and `MIN / -1` as `MIN / 1`.
    UDiv,
    SDiv,
    URem,
    SRem,
    UMulHigh,
    SMulHigh,
    UMin,
    UMax,
    SMin,
    SMax,
    And,
    Or,
    Xor,
    /// Shifts take their count modulo the type's width.
    Shl,
    LShr,
    AShr,
    /// The `Pairs` operations work on both 16-bit halves of an `I32` separately.
    AddPairs,
    SubPairs,
    MulPairs,
    /// `(a * b) >> 16`, unsigned.
    MulHighPairs,
    /// `(a * b + 0x4000) >> 15`, signed.
    MulRoundPairs,
    /// Logical shift right.
    ShrPairs,
    /// `a.low * b.low + a.high * b.high`, signed, as one 32-bit sum.
    DotPairs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Compare {
    Eq,
    /// The one float comparison that a NaN passes.
    Ne,
    /// Floats only, as is `Le`.
    Lt,
    Le,
    ULt,
    ULe,
    SLt,
    SLe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Convert {
    Bitcast,
    /// Zero-extends or truncates an integer or a `Bool`.
    Resize,
    SignExtend,
    /// Rounds to nearest, ties to even.
    FloatResize,
    /// Truncates. NaN and values out of range give the most negative integer.
    FloatToSigned,
    /// Like `FloatToSigned` from `F32` to `I32`, but rounds to nearest, ties to even.
    RoundToSigned,
    /// Truncates and saturates. NaN gives zero.
    FloatToUnsigned,
    SignedToFloat,
    UnsignedToFloat,
}

/// What may happen to memory while a kernel runs, and so how freely an access may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Access {
    /// Never written, and safe to read wherever the operands exist, whatever conditions guard the load.
    Fixed,
    /// Never written, but safe to read only where the load stands.
    ReadOnly,
    /// Written, but by no other thread.
    Local,
    /// Written, perhaps by other threads.
    Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Atomic {
    /// `Add`, `Sub`, `And`, `Or`, `Xor`, or an integer minimum or maximum.
    Update(Binary),
    /// `Add`, `Min` or `Max` of the floats with these bits. The last two prefer a number to a NaN.
    /// Widening turns it into other operations.
    UpdateFloat(Binary),
    Exchange,
    /// Takes the expected value as a last operand.
    CompareExchange,
}

/// One bit pattern for each lane.
pub type Lanes = Arc<[u64]>;

/// `count` consecutive scalars of one type in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Run {
    pub ty: Type,
    pub count: u8,
    pub access: Access,
}

impl Run {
    pub const fn bytes(self) -> u32 {
        self.ty.bytes() * self.count as u32
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Const(u64),
    /// A constant that differs between lanes.
    Lanes(Lanes),
    /// The address that the kernel was called with.
    Argument,
    /// The address of the calling thread's scratch memory.
    Scratch,
    /// The address of these bytes, which are kept with the code.
    Data(Arc<[u8]>),
    /// A result of a block or a parameter of a loop.
    Phi,
    /// One result of an operation that has several.
    Part(u8),

    Unary(Unary),
    Binary(Binary),
    Compare(Compare),
    Convert(Convert),
    /// `a * b + c`, rounded once.
    Fma,
    /// `(condition, if true, if false)`.
    Select,

    /// Brings a register file into scope, holding zeros.
    Declare(File),
    /// `(index)`.
    Read(File),
    /// `(index, value)`.
    Write(File),

    /// `(base, offset, size)`. A run that does not lie wholly in the `size` bytes at `base` reads as zeros.
    /// A constant size of [`UNBOUNDED`] turns the check off, and makes the offset signed.
    Load(Run),
    /// `(base, offset, size, values...)`. Out of bounds, nothing is written.
    Store(Run),
    /// `(base, offset, size, value)`, giving the old value.
    Atomic(Atomic, Access),
    /// `(addresses...)`. The lanes are split evenly between the uniform addresses, and each lane reads a run at its
    /// own constant byte offset from there, whether it is active or not.
    LoadRows(Run, Lanes),
    /// `(condition, values..., addresses...)`, laid out as for `LoadRows`.
    StoreRows(Run, Lanes),
    /// `(base, signed offset)`: a hint that this address will be read soon. It need not be valid.
    Prefetch,
    /// Orders memory accesses as other threads see them.
    Fence,
    /// The CPU's `I64` time stamp, which is the one result that does not follow from the operands.
    Clock,
    /// Waits for the other subgroups of the workgroup.
    Barrier,
    /// `(function, a, b)`, all uniform: calls an `extern "C" fn(u64, u64)` once for the subgroup.
    Call,

    /// An `I64` with a bit for each active lane whose operand is true.
    Ballot,
    /// Whether this lane's bit is set in a uniform integer.
    LaneBit,
    /// `(value, lane)`, the lane taken modulo the width. Arithmetic runs on inactive lanes too, so they can be read.
    ReadLane,
    /// `(value, fallback)`: the value in active lanes and the fallback in the others.
    FillInactive,

    /// Something that the driver provides when it inlines a shader.
    Intrinsic(Intrinsic),

    /// After widening: an `I64` with a bit for each lane whose operand is true.
    MaskBits,
    /// After widening: `(base, signed offset)`, in every lane.
    Gather(Run),
    /// After widening: `(base, signed offset, mask, values...)`, in lane order.
    Scatter(Run),
    /// `(point, subgroup, address of the point)`: goes to the `ResumePoint` with that number, or straight on for zero.
    Resume {
        subgroups: u32,
    },
    /// What a barrier becomes. It exits the block that the `Resume` stands in, and `Resume` comes back to here.
    ResumePoint(u32),
}

/// The size of a buffer whose accesses are not checked.
pub const UNBOUNDED: u32 = u32::MAX;

/// A load may touch this many bytes past what it asks for, so that it can use whole vectors.
pub const OVERREAD: u32 = 64;

/// The bytes in the longest run.
pub const MAX_RUN_SIZE: usize = 128;

/// How far an operation is tied to its place in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Effect {
    /// May be computed anywhere that its operands exist.
    Pure,
    /// May be reused further on, but not computed earlier.
    Guarded,
    /// Depends on memory or on the active lanes, but may be deleted when unused.
    Reads,
    Writes,
}

impl Op {
    pub fn effect(&self) -> Effect {
        match self {
            Self::Load(run) | Self::LoadRows(run, _) | Self::Gather(run) => match run.access {
                Access::Fixed => Effect::Pure,
                Access::ReadOnly => Effect::Guarded,
                Access::Local | Access::Global => Effect::Reads,
            },
            Self::Intrinsic(intrinsic) => intrinsic.effect(),
            Self::Phi | Self::Read(_) | Self::Ballot | Self::FillInactive | Self::Clock => Effect::Reads,
            Self::Declare(_)
            | Self::Write(_)
            | Self::Store(_)
            | Self::StoreRows(..)
            | Self::Scatter(_)
            | Self::Atomic(..)
            | Self::Prefetch
            | Self::Fence
            | Self::Barrier
            | Self::Call
            | Self::Resume { .. }
            | Self::ResumePoint(_) => Effect::Writes,
            _ => Effect::Pure,
        }
    }

    /// Whether the operation stands in no region and is in scope everywhere.
    pub(crate) fn is_global(&self) -> bool {
        matches!(self, Self::Const(_) | Self::Lanes(_) | Self::Argument | Self::Scratch | Self::Data(_))
    }

    /// Whether each lane's result follows from that lane's operands alone.
    pub(crate) fn is_arithmetic(&self) -> bool {
        matches!(
            self,
            Self::Unary(_) | Self::Binary(_) | Self::Compare(_) | Self::Convert(_) | Self::Fma | Self::Select
        )
    }
}
