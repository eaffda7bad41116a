//! Arithmetic, written so that no input gives poison and each gives what [`crate::ir::eval`] does.

use inkwell::values::InstructionOpcode as Opcode;
use inkwell::{FloatPredicate, IntPredicate};

use super::values::{lane_count, vector_of};
use super::{Built, Emitter, Llvm};
use crate::Cpu;
use crate::ir::{Binary, Compare, Convert, Inst, Op, Type, Unary, eval};

impl<'c> Emitter<'c> {
    pub fn arithmetic(&mut self, inst: &Inst) -> Built<Llvm<'c>> {
        let args = inst.args.iter().map(|&arg| self.get_as(arg, inst.wide)).collect::<Built<Vec<_>>>()?;
        let (from, to) = (self.function[inst.args[0]].ty, inst.ty);
        match inst.op {
            Op::Select => self.select(self.values[inst.args[0].index()].unwrap_or(args[0]), args[1], args[2]),
            Op::Convert(Convert::Bitcast) => self.cast_lanes(Opcode::BitCast, args[0], to),
            Op::Unary(Unary::Neg) if to == Type::F16 => self.with_constant(Opcode::Xor, args[0], to, 0x8000),
            Op::Unary(Unary::Abs) if to == Type::F16 => self.with_constant(Opcode::And, args[0], to, 0x7fff),
            _ => {
                let computed_as = |ty: Type| if ty == Type::F16 { Type::F32 } else { ty };
                let args = args.into_iter().map(|arg| if from == Type::F16 { self.widen_half(arg) } else { Ok(arg) });
                let result =
                    self.compute(&inst.op, computed_as(from), computed_as(to), &args.collect::<Built<Vec<_>>>()?)?;
                if to == Type::F16 { self.narrow_to_half(result) } else { Ok(result) }
            }
        }
    }

    fn widen_half(&self, bits: Llvm<'c>) -> Built<Llvm<'c>> {
        self.cast_lanes(Opcode::FPExt, self.bitcast(bits, self.type_like(bits, self.context.f16_type()))?, Type::F32)
    }

    fn narrow_to_half(&self, float: Llvm<'c>) -> Built<Llvm<'c>> {
        let half = self.cast(Opcode::FPTrunc, float, self.type_like(float, self.context.f16_type()))?;
        self.cast_lanes(Opcode::BitCast, half, Type::I16)
    }

    fn compute(&self, op: &Op, from: Type, to: Type, args: &[Llvm<'c>]) -> Built<Llvm<'c>> {
        match *op {
            Op::Unary(op) => self.unary(op, args[0]),
            Op::Binary(op) if to.is_float() => self.float_binary(op, to, args[0], args[1]),
            Op::Binary(op) => self.int_binary(op, to, args[0], args[1]),
            Op::Compare(op) => self.compare(op, from, args[0], args[1]),
            Op::Convert(op) => self.convert(op, from, to, args[0]),
            Op::Fma => self.overloaded("llvm.fma", args),
            _ => unreachable!("{op:?} does not survive widening"),
        }
    }

    fn overloaded(&self, name: &str, args: &[Llvm<'c>]) -> Built<Llvm<'c>> {
        self.intrinsic(name, &[args[0].get_type()], args)
    }

    fn binop(&self, op: Opcode, a: Llvm<'c>, b: Llvm<'c>) -> Built<Llvm<'c>> {
        self.builder.build_binop(op, a, b, "")
    }

    pub fn with_constant(&self, op: Opcode, a: Llvm<'c>, ty: Type, bits: u64) -> Built<Llvm<'c>> {
        self.binop(op, a, self.constant_like(a, ty, bits)?)
    }

    fn unary(&self, op: Unary, a: Llvm<'c>) -> Built<Llvm<'c>> {
        let zero_is_defined = self.context.bool_type().const_zero().into();
        match op {
            Unary::Neg if a.is_vector_value() => Ok(self.builder.build_float_neg(a.into_vector_value(), "")?.into()),
            Unary::Neg => Ok(self.builder.build_float_neg(a.into_float_value(), "")?.into()),
            Unary::Abs => self.overloaded("llvm.fabs", &[a]),
            Unary::Sqrt => self.overloaded("llvm.sqrt", &[a]),
            Unary::Floor => self.overloaded("llvm.floor", &[a]),
            Unary::Ceil => self.overloaded("llvm.ceil", &[a]),
            Unary::Trunc => self.overloaded("llvm.trunc", &[a]),
            Unary::Round => self.overloaded("llvm.roundeven", &[a]),
            Unary::PopCount => self.overloaded("llvm.ctpop", &[a]),
            Unary::LeadingZeros => self.overloaded("llvm.ctlz", &[a, zero_is_defined]),
            Unary::TrailingZeros => self.overloaded("llvm.cttz", &[a, zero_is_defined]),
            Unary::ReverseBits => self.overloaded("llvm.bitreverse", &[a]),
        }
    }

    fn float_binary(&self, op: Binary, ty: Type, a: Llvm<'c>, b: Llvm<'c>) -> Built<Llvm<'c>> {
        match op {
            Binary::Add => self.binop(Opcode::FAdd, a, b),
            Binary::Sub => self.binop(Opcode::FSub, a, b),
            Binary::Mul => self.binop(Opcode::FMul, a, b),
            Binary::Div => self.binop(Opcode::FDiv, a, b),
            Binary::Min => self.select(self.compare(Compare::Lt, ty, a, b)?, a, b),
            Binary::Max => self.select(self.compare(Compare::Lt, ty, b, a)?, a, b),
            _ => unreachable!("{op:?} is not an operation on floats"),
        }
    }

    fn int_binary(&self, op: Binary, ty: Type, a: Llvm<'c>, b: Llvm<'c>) -> Built<Llvm<'c>> {
        let shift = |op: Opcode| self.binop(op, a, self.with_constant(Opcode::And, b, ty, u64::from(ty.bits()) - 1)?);
        match op {
            Binary::Add => self.binop(Opcode::Add, a, b),
            Binary::Sub => self.binop(Opcode::Sub, a, b),
            Binary::Mul => self.binop(Opcode::Mul, a, b),
            Binary::And => self.binop(Opcode::And, a, b),
            Binary::Or => self.binop(Opcode::Or, a, b),
            Binary::Xor => self.binop(Opcode::Xor, a, b),
            Binary::Shl => shift(Opcode::Shl),
            Binary::LShr => shift(Opcode::LShr),
            Binary::AShr => shift(Opcode::AShr),
            Binary::UMin => self.overloaded("llvm.umin", &[a, b]),
            Binary::UMax => self.overloaded("llvm.umax", &[a, b]),
            Binary::SMin => self.overloaded("llvm.smin", &[a, b]),
            Binary::SMax => self.overloaded("llvm.smax", &[a, b]),
            Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem => self.divide(op, ty, a, b),
            Binary::UMulHigh => self.high_product(Opcode::ZExt, ty, a, b, ty.bits(), 0),
            Binary::SMulHigh => self.high_product(Opcode::SExt, ty, a, b, ty.bits(), 0),
            _ => self.pairs(op, a, b),
        }
    }

    /// `(a * b + addend) >> shift`, computed at twice the width.
    fn high_product(
        &self,
        extend: Opcode,
        ty: Type,
        a: Llvm<'c>,
        b: Llvm<'c>,
        shift: u32,
        addend: u64,
    ) -> Built<Llvm<'c>> {
        let double =
            Type::int(ty.bits() * 2).map_or(self.context.i128_type().into(), |double| self.scalar_type(double));
        let extended = |value: Llvm<'c>| self.cast(extend, value, self.type_like(a, double));
        let constant = |bits: u64| extended(self.constant_like(a, ty, bits)?);
        let product =
            self.binop(Opcode::Add, self.binop(Opcode::Mul, extended(a)?, extended(b)?)?, constant(addend)?)?;
        self.cast_lanes(Opcode::Trunc, self.binop(Opcode::LShr, product, constant(shift.into())?)?, ty)
    }

    fn divide(&self, op: Binary, ty: Type, a: Llvm<'c>, b: Llvm<'c>) -> Built<Llvm<'c>> {
        let is_signed = matches!(op, Binary::SDiv | Binary::SRem);
        let equals =
            |value: Llvm<'c>, bits: u64| self.compare(Compare::Eq, ty, value, self.constant_like(a, ty, bits)?);
        let mut traps = equals(b, 0)?;
        let by_minus_one = equals(b, u64::MAX)?;
        if is_signed && by_minus_one != by_minus_one.get_type().const_zero() {
            traps =
                self.binop(Opcode::Or, traps, self.binop(Opcode::And, by_minus_one, equals(a, eval::sign_bit(ty))?)?)?;
        }
        let b = self.select(traps, self.constant_like(a, ty, 1)?, b)?;
        let quotient = if b.is_vector_value() && !b.into_vector_value().is_const() && ty.bits() <= 32 {
            // No CPU divides vectors of integers, and a double holds these exactly.
            let (to_float, to_int) =
                if is_signed { (Opcode::SIToFP, Opcode::FPToSI) } else { (Opcode::UIToFP, Opcode::FPToUI) };
            let ratio = self.binop(
                Opcode::FDiv,
                self.cast_lanes(to_float, a, Type::F64)?,
                self.cast_lanes(to_float, b, Type::F64)?,
            )?;
            self.cast_lanes(to_int, ratio, ty)?
        } else {
            self.binop(if is_signed { Opcode::SDiv } else { Opcode::UDiv }, a, b)?
        };
        match op {
            Binary::UDiv | Binary::SDiv => Ok(quotient),
            _ => self.binop(Opcode::Sub, a, self.binop(Opcode::Mul, quotient, b)?),
        }
    }

    fn pairs(&self, op: Binary, a: Llvm<'c>, b: Llvm<'c>) -> Built<Llvm<'c>> {
        let halves = vector_of(self.scalar_type(Type::I16), 2 * lane_count(a)).into();
        let (x, y) = (self.bitcast(a, halves)?, self.bitcast(b, halves)?);
        let native = |avx2: &str, avx512: &str| match self.cpu {
            Cpu::Sse2 | Cpu::Sse42 => Ok(None),
            cpu => self.per_register(&[x, y], 16, |args| {
                self.intrinsic(if cpu == Cpu::Avx2 { avx2 } else { avx512 }, &[], args)
            }),
        };
        let result = match op {
            Binary::AddPairs => self.binop(Opcode::Add, x, y)?,
            Binary::SubPairs => self.binop(Opcode::Sub, x, y)?,
            Binary::MulPairs => self.binop(Opcode::Mul, x, y)?,
            Binary::ShrPairs => self.int_binary(Binary::LShr, Type::I16, x, y)?,
            Binary::MulHighPairs => self.int_binary(Binary::UMulHigh, Type::I16, x, y)?,
            Binary::MulRoundPairs => match native("llvm.x86.avx2.pmul.hr.sw", "llvm.x86.avx512.pmul.hr.sw.512")? {
                Some(result) => result,
                None => self.high_product(Opcode::SExt, Type::I16, x, y, 15, 0x4000)?,
            },
            Binary::DotPairs => match native("llvm.x86.avx2.pmadd.wd", "llvm.x86.avx512.pmaddw.d.512")? {
                Some(result) => result,
                None => {
                    let extended = |value: Llvm<'c>| self.cast_lanes(Opcode::SExt, value, Type::I32);
                    let products = self.binop(Opcode::Mul, extended(x)?, extended(y)?)?;
                    let half = |which: u32| self.shuffle(products, (0..lane_count(a)).map(|lane| 2 * lane + which));
                    self.binop(Opcode::Add, half(0)?, half(1)?)?
                }
            },
            _ => unreachable!("{op:?} is not an operation on integers"),
        };
        self.bitcast(result, a.get_type())
    }

    pub fn compare(&self, op: Compare, ty: Type, a: Llvm<'c>, b: Llvm<'c>) -> Built<Llvm<'c>> {
        let builder = &self.builder;
        if ty.is_float() {
            let predicate = match op {
                Compare::Eq => FloatPredicate::OEQ,
                Compare::Ne => FloatPredicate::UNE,
                Compare::Lt => FloatPredicate::OLT,
                _ => FloatPredicate::OLE,
            };
            return Ok(match a {
                Llvm::VectorValue(a) => builder.build_float_compare(predicate, a, b.into_vector_value(), "")?.into(),
                _ => builder.build_float_compare(predicate, a.into_float_value(), b.into_float_value(), "")?.into(),
            });
        }
        let predicate = match op {
            Compare::Eq => IntPredicate::EQ,
            Compare::Ne => IntPredicate::NE,
            Compare::ULt => IntPredicate::ULT,
            Compare::ULe => IntPredicate::ULE,
            Compare::SLt => IntPredicate::SLT,
            _ => IntPredicate::SLE,
        };
        Ok(match a {
            Llvm::VectorValue(a) => builder.build_int_compare(predicate, a, b.into_vector_value(), "")?.into(),
            _ => builder.build_int_compare(predicate, a.into_int_value(), b.into_int_value(), "")?.into(),
        })
    }

    fn convert(&self, op: Convert, from: Type, to: Type, a: Llvm<'c>) -> Built<Llvm<'c>> {
        let cast = |op: Opcode| self.cast_lanes(op, a, to);
        let grows = to.bits() > from.bits();
        let below = |value: Llvm<'c>, bits: u32| {
            self.compare(Compare::Lt, from, value, self.float_like(a, from, (1u128 << bits) as f64)?)
        };
        match op {
            Convert::Bitcast => cast(Opcode::BitCast),
            Convert::Resize => cast(if grows { Opcode::ZExt } else { Opcode::Trunc }),
            Convert::SignExtend => cast(Opcode::SExt),
            Convert::FloatResize => cast(if grows { Opcode::FPExt } else { Opcode::FPTrunc }),
            Convert::SignedToFloat => cast(Opcode::SIToFP),
            Convert::UnsignedToFloat => cast(Opcode::UIToFP),
            Convert::FloatToUnsigned => {
                let positive = self.float_binary(Binary::Max, from, a, self.float_like(a, from, 0.0)?)?;
                let converted = self.cast_lanes(Opcode::FPToUI, positive, to)?;
                self.select(below(positive, to.bits())?, converted, self.constant_like(a, to, u64::MAX)?)
            }
            Convert::FloatToSigned | Convert::RoundToSigned => {
                let rounds = op == Convert::RoundToSigned;
                if (from, to) == (Type::F32, Type::I32)
                    && let Some(result) = self.per_register(&[a], 32, |args| self.native_to_int(args[0], rounds))?
                {
                    return Ok(result);
                }
                let a = if rounds { self.unary(Unary::Round, a)? } else { a };
                let fits = below(self.unary(Unary::Abs, a)?, to.bits() - 1)?;
                self.select(
                    fits,
                    self.cast_lanes(Opcode::FPToSI, a, to)?,
                    self.constant_like(a, to, eval::sign_bit(to))?,
                )
            }
        }
    }

    /// The instruction whose results for NaN and large values the conversions adopt.
    fn native_to_int(&self, floats: Llvm<'c>, rounds: bool) -> Built<Llvm<'c>> {
        const CURRENT_ROUNDING: u32 = 4;
        let name = if rounds { "cvt" } else { "cvtt" };
        match self.cpu {
            Cpu::Sse2 | Cpu::Sse42 => self.intrinsic(&format!("llvm.x86.sse2.{name}ps2dq"), &[], &[floats]),
            Cpu::Avx2 => self.intrinsic(&format!("llvm.x86.avx.{name}.ps2dq.256"), &[], &[floats]),
            Cpu::Avx512 => {
                let every_lane = self.context.i16_type().const_all_ones().into();
                let args =
                    [floats, self.constant_like(floats, Type::I32, 0)?, every_lane, self.int(CURRENT_ROUNDING).into()];
                self.intrinsic(&format!("llvm.x86.avx512.mask.{name}ps2dq.512"), &[], &args)
            }
        }
    }
}
