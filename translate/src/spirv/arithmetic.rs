//! Arithmetic, comparisons, conversions and derivatives.
//!
//! A sum fuses with a product that is directly its operand, however else that is used, so equal expressions give
//! equal bits in any shader.

use std::iter::zip;

use rspirv::spirv::{Decoration, FPFastMathMode, FPRoundingMode, Op};

use super::instruction::{Id, Instruction};
use super::item::Class::{self, Boolean, Float, Integer, Number};
use super::item::{Item, Scalars};
use super::types::Kind;
use super::{Translator, malformed, require};
use crate::ir::{Binary, Convert, Unary};
use crate::math::packing::reinterpret;
use crate::math::{self, matrix};
use crate::{Result, Type, Val, Vals};

type UnaryFormula<'b> = (Class, fn(Val<'b>) -> Val<'b>);
type BinaryFormula<'b> = (Class, fn(Val<'b>, Val<'b>) -> Val<'b>);

fn unary_formula<'b>(op: Op) -> Option<UnaryFormula<'b>> {
    Some(match op {
        Op::SNegate => (Integer, |x| -x),
        Op::FNegate => (Float, |x| -x),
        Op::Not => (Integer, |x| !x),
        Op::LogicalNot => (Boolean, |x| !x),
        Op::BitReverse => (Integer, |x| x.unary(Unary::ReverseBits)),
        Op::IsNan => (Float, math::is_nan),
        Op::IsInf => (Float, math::is_infinite),
        Op::QuantizeToF16 => (Float, math::quantize_to_half),
        Op::DPdx | Op::DPdxFine => (Float, |x| x.derivative(0, true)),
        Op::DPdy | Op::DPdyFine => (Float, |x| x.derivative(1, true)),
        Op::Fwidth | Op::FwidthFine => (Float, |x| x.derivative(0, true).abs() + x.derivative(1, true).abs()),
        Op::DPdxCoarse => (Float, |x| x.derivative(0, false)),
        Op::DPdyCoarse => (Float, |x| x.derivative(1, false)),
        Op::FwidthCoarse => (Float, |x| x.derivative(0, false).abs() + x.derivative(1, false).abs()),
        _ => return None,
    })
}

fn binary_formula<'b>(op: Op) -> Option<BinaryFormula<'b>> {
    Some(match op {
        Op::IAdd => (Integer, |a, b| a + b),
        Op::ISub => (Integer, |a, b| a - b),
        Op::IMul => (Integer, |a, b| a * b),
        Op::UDiv => (Integer, Val::udiv),
        Op::SDiv => (Integer, Val::sdiv),
        Op::UMod => (Integer, Val::urem),
        Op::SRem => (Integer, Val::srem),
        Op::SMod => (Integer, math::signed_modulo),
        Op::FRem => (Float, math::remainder),
        Op::FMod => (Float, math::modulo),
        Op::BitwiseAnd => (Integer, |a, b| a & b),
        Op::BitwiseOr => (Integer, |a, b| a | b),
        Op::BitwiseXor => (Integer, |a, b| a ^ b),
        Op::LogicalAnd => (Boolean, |a, b| a & b),
        Op::LogicalOr => (Boolean, |a, b| a | b),
        Op::LogicalEqual => (Boolean, |a, b| !(a ^ b)),
        Op::LogicalNotEqual => (Boolean, |a, b| a ^ b),
        Op::IEqual => (Integer, Val::equals),
        Op::INotEqual => (Integer, Val::differs),
        Op::ULessThan => (Integer, Val::ult),
        Op::ULessThanEqual => (Integer, Val::ule),
        Op::UGreaterThan => (Integer, Val::ugt),
        Op::UGreaterThanEqual => (Integer, Val::uge),
        Op::SLessThan => (Integer, Val::slt),
        Op::SLessThanEqual => (Integer, Val::sle),
        Op::SGreaterThan => (Integer, Val::sgt),
        Op::SGreaterThanEqual => (Integer, Val::sge),
        Op::FOrdEqual => (Float, Val::equals),
        Op::FOrdNotEqual => (Float, |a, b| a.lt(b) | a.gt(b)),
        Op::FOrdLessThan => (Float, Val::lt),
        Op::FOrdLessThanEqual => (Float, Val::le),
        Op::FOrdGreaterThan => (Float, Val::gt),
        Op::FOrdGreaterThanEqual => (Float, Val::ge),
        Op::FUnordEqual => (Float, |a, b| !(a.lt(b) | a.gt(b))),
        Op::FUnordNotEqual => (Float, Val::differs),
        Op::FUnordLessThan => (Float, |a, b| !a.ge(b)),
        Op::FUnordLessThanEqual => (Float, |a, b| !a.gt(b)),
        Op::FUnordGreaterThan => (Float, |a, b| !a.le(b)),
        Op::FUnordGreaterThanEqual => (Float, |a, b| !a.lt(b)),
        _ => return None,
    })
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn arithmetic(&mut self, inst: &Instruction) -> Result<bool> {
        let result = match inst.op {
            Op::FAdd | Op::FSub => self.sum(inst)?,
            Op::MatrixTimesScalar if self.result_scalar(inst, Number)?.is_int() => {
                let factor = self.scalar(inst.id(1)?, Integer)?;
                self.map(inst, 0, Class::Only(factor.ty()), |[x]| x * factor)?
            }
            Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => self.product(inst)?,
            Op::FDiv => self.quotient(inst)?,
            Op::Dot | Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix | Op::OuterProduct => {
                self.matrix_product(inst)?
            }
            Op::ShiftLeftLogical => self.shift(inst, Binary::Shl)?,
            Op::ShiftRightLogical => self.shift(inst, Binary::LShr)?,
            Op::ShiftRightArithmetic => self.shift(inst, Binary::AShr)?,
            Op::BitFieldInsert => {
                self.bit_field(inst, |[base, field], offset, count| math::insert_bits(base, field, offset, count))?
            }
            Op::BitFieldUExtract => {
                self.bit_field(inst, |[base], offset, count| math::extract_bits(base, offset, count))?
            }
            Op::BitFieldSExtract => {
                self.bit_field(inst, |[base], offset, count| math::extract_signed_bits(base, offset, count))?
            }
            Op::IAddCarry => self.two_results(inst, |a, b| [a + b, (a + b).ult(a).resize(a.ty())])?,
            Op::ISubBorrow => self.two_results(inst, |a, b| [a - b, a.ult(b).resize(a.ty())])?,
            Op::UMulExtended => self.two_results(inst, |a, b| [a * b, a.binary(Binary::UMulHigh, b)])?,
            Op::SMulExtended => self.two_results(inst, |a, b| [a * b, a.binary(Binary::SMulHigh, b)])?,
            Op::Any => {
                self.components(inst.id(0)?, Boolean)?.iter().copied().reduce(|a, b| a | b).into_iter().collect()
            }
            Op::All => {
                self.components(inst.id(0)?, Boolean)?.iter().copied().reduce(|a, b| a & b).into_iter().collect()
            }
            Op::BitCount => self.convert(inst, Integer, Integer, |x, to| x.count_ones().resize(to))?,
            Op::UConvert => self.convert(inst, Integer, Integer, Val::resize)?,
            Op::SConvert => self.convert(inst, Integer, Integer, Val::resize_signed)?,
            Op::ConvertFToU => self.convert(inst, Float, Integer, |x, to| x.convert(Convert::FloatToUnsigned, to))?,
            Op::ConvertFToS => self.convert(inst, Float, Integer, |x, to| x.convert(Convert::FloatToSigned, to))?,
            Op::ConvertUToF => self.convert(inst, Integer, Float, |x, to| x.convert(Convert::UnsignedToFloat, to))?,
            Op::ConvertSToF => self.convert(inst, Integer, Float, |x, to| x.convert(Convert::SignedToFloat, to))?,
            Op::FConvert => {
                let rounding = self.module.decorations.of(inst.result).get(Decoration::FPRoundingMode);
                let truncates = rounding == Some(FPRoundingMode::RTZ as u32);
                self.convert(
                    inst,
                    Float,
                    Float,
                    if truncates { math::narrow_towards_zero } else { math::resize_float },
                )?
            }
            Op::Bitcast => self.bitcast(inst)?,
            Op::SDot | Op::SDotAccSat => self.integer_dot(inst, [true, true])?,
            Op::UDot | Op::UDotAccSat => self.integer_dot(inst, [false, false])?,
            Op::SUDot | Op::SUDotAccSat => self.integer_dot(inst, [true, false])?,
            op => match (unary_formula(op), binary_formula(op)) {
                (Some((class, formula)), _) => self.map(inst, 0, class, |[x]| formula(x))?,
                (_, Some((class, formula))) => self.map(inst, 0, class, |[a, b]| formula(a, b))?,
                _ => return Ok(false),
            },
        };
        self.define(inst, &result)
    }

    fn may_contract(&self, inst: &Instruction) -> bool {
        self.allows(inst, FPFastMathMode::ALLOW_CONTRACT)
            && !self.module.decorations.of(inst.result).has(Decoration::NoContraction)
    }

    /// A device address counts as an `I64`.
    fn bitcast(&self, inst: &Instruction) -> Result<Vals<'b>> {
        let scalars = match self.item(inst.id(0)?)? {
            Item::Pointer(_) => self.scalars(inst.id(0)?)?,
            _ => self.components(inst.id(0)?, Number)?,
        };
        let is_pointer = matches!(self.ty(inst.result_type)?.kind, Kind::Pointer { .. });
        if scalars.iter().any(|scalar| scalar.ty() != scalars[0].ty()) {
            return require(is_pointer, "the pointer is not a device address").map(|()| scalars[..].into());
        }
        Ok(reinterpret(&scalars, if is_pointer { Type::I64 } else { self.result_scalar(inst, Number)? }))
    }

    fn integer_dot(&self, inst: &Instruction, signed: [bool; 2]) -> Result<Vals<'b>> {
        let ([a, b], ty) = (self.alike(inst, 0, Integer)?, self.result_scalar(inst, Integer)?);
        let dot = match (&*a, &*b) {
            (&[a], &[b]) if a.ty() == Type::I32 => math::packed_dot([a, b], signed).resize_signed(ty),
            _ => math::integer_dot([&a, &b], signed, ty),
        };
        let Ok(accumulator) = inst.id(2) else { return Ok(Vals::from_elem(dot, 1)) };
        Ok(Vals::from_elem(math::saturating_add(dot, self.scalar(accumulator, Class::Only(ty))?, signed[0]), 1))
    }

    fn product(&mut self, inst: &Instruction) -> Result<Vals<'b>> {
        let factors = if inst.op == Op::FMul {
            self.alike(inst, 0, Float)?
        } else {
            let scaled = self.components(inst.id(0)?, Float)?;
            let factor = self.scalar(inst.id(1)?, Class::Only(scaled[0].ty()))?;
            [scaled.clone(), scaled.iter().map(|_| factor).collect()]
        };
        Ok(self.multiply(inst, factors))
    }

    /// Also remembers the factors, for a sum to fuse with.
    fn multiply(&mut self, inst: &Instruction, factors: [Scalars<'b>; 2]) -> Vals<'b> {
        let products = zip(&*factors[0], &*factors[1]).map(|(&a, &b)| a * b).collect();
        if self.may_contract(inst) {
            self.products.insert(inst.result, factors);
        }
        products
    }

    fn sum(&self, inst: &Instruction) -> Result<Vals<'b>> {
        let [left, right] = self.alike(inst, 0, Float)?;
        let factors = |id: Id| self.products.get(&id).filter(|_| self.may_contract(inst));
        let (left_factors, right_factors) = (factors(inst.id(0)?), factors(inst.id(1)?));
        let signed = |x: Val<'b>| if inst.op == Op::FSub { -x } else { x };
        let component = |at: usize| match (left_factors, right_factors) {
            (_, Some([a, b])) => signed(a[at]).mul_add(b[at], left[at]),
            (Some([a, b]), None) => a[at].mul_add(b[at], signed(right[at])),
            (None, None) if inst.op == Op::FSub => left[at] - right[at],
            (None, None) => left[at] + right[at],
        };
        Ok((0..left.len()).map(component).collect())
    }

    /// Dividing by constants, or a vector by a scalar, is multiplying by the reciprocal, which Vulkan's 2.5 ULP allow
    /// for single precision.
    fn quotient(&mut self, inst: &Instruction) -> Result<Vals<'b>> {
        let [dividend, divisor] = self.alike(inst, 0, Float)?;
        let is_shared = divisor.len() > 1 && divisor.iter().all(|other| other.value == divisor[0].value);
        let is_constant = divisor.iter().all(|divisor| divisor.constant().is_some());
        if (is_shared || is_constant) && divisor[0].ty() == Type::F32 && self.may_contract(inst) {
            return Ok(self.multiply(inst, [dividend, divisor.iter().map(|&divisor| 1.0 / divisor).collect()]));
        }
        // Another inlined copy of this instruction may have been a product.
        self.products.remove(&inst.result);
        Ok(zip(&*dividend, &*divisor).map(|(&a, &b)| a / b).collect())
    }

    /// The scalars of a matrix, and its number of columns.
    pub(super) fn matrix(&self, id: Id) -> Result<(Scalars<'b>, usize)> {
        match &self.typed(id)?.0.kind {
            Kind::Matrix(columns) => Ok((self.components(id, Float)?, columns.len as usize)),
            _ => Err(malformed(format!("%{id} should be a matrix"))),
        }
    }

    fn matrix_product(&self, inst: &Instruction) -> Result<Vals<'b>> {
        let left = self.components(inst.id(0)?, Float)?;
        let right = self.components(inst.id(1)?, Class::Only(left[0].ty()))?;
        let inner = match inst.op {
            Op::OuterProduct => 1,
            Op::Dot | Op::VectorTimesMatrix => left.len(),
            _ => self.matrix(inst.id(0)?)?.1,
        };
        require(right.len().is_multiple_of(inner), "the operands' sizes do not match")?;
        Ok(matrix::multiply(&left, &right, inner, self.may_contract(inst)))
    }

    fn shift(&self, inst: &Instruction, op: Binary) -> Result<Vals<'b>> {
        let (base, counts) = (self.components(inst.id(0)?, Integer)?, self.components(inst.id(1)?, Integer)?);
        Ok(zip(&*base, &*counts).map(|(base, count)| base.binary(op, count.resize(base.ty()))).collect())
    }

    /// The offset and the count follow `N` operands.
    fn bit_field<const N: usize>(
        &self,
        inst: &Instruction,
        formula: fn([Val<'b>; N], Val<'b>, Val<'b>) -> Val<'b>,
    ) -> Result<Vals<'b>> {
        let (offset, count) = (self.scalar(inst.id(N)?, Integer)?, self.scalar(inst.id(N + 1)?, Integer)?);
        self.map(inst, 0, Integer, |operands: [Val; N]| {
            formula(operands, offset.resize(operands[0].ty()), count.resize(operands[0].ty()))
        })
    }

    /// A struct of two vectors.
    fn two_results(&self, inst: &Instruction, formula: fn(Val<'b>, Val<'b>) -> [Val<'b>; 2]) -> Result<Vals<'b>> {
        let mut first = self.map(inst, 0, Integer, |[a, b]| formula(a, b)[0])?;
        first.extend(self.map(inst, 0, Integer, |[a, b]| formula(a, b)[1])?);
        Ok(first)
    }

    fn convert(
        &self,
        inst: &Instruction,
        from: Class,
        to: Class,
        formula: fn(Val<'b>, Type) -> Val<'b>,
    ) -> Result<Vals<'b>> {
        let to = self.result_scalar(inst, to)?;
        self.map(inst, 0, from, |[x]| formula(x, to))
    }
}
