//! The GLSL.std.450 extended instructions.

use std::iter::zip;

use rspirv::spirv::{FPFastMathMode, GlslStd450Op as Glsl, Op};

use super::instruction::Instruction;
use super::item::Class::{self, Float, Integer, Only};
use super::item::{Scalars, Target};
use super::types::MatrixLayout;
use super::{Translator, malformed, require};
use crate::math::{self, matrix, packing, vector};
use crate::shader::Place;
use crate::{Error, Result, Type, Val, Vals};

/// The position of the first operand, after the set and the instruction's number.
const FIRST: usize = 2;

type Choice<'b> = fn(Val<'b>, Val<'b>) -> Val<'b>;

fn float_function(op: Glsl) -> Option<fn(Val<'_>) -> Val<'_>> {
    Some(match op {
        Glsl::Round | Glsl::RoundEven => |x| x.round(),
        Glsl::Trunc => |x| x.trunc(),
        Glsl::Floor => |x| x.floor(),
        Glsl::Ceil => |x| x.ceil(),
        Glsl::Fract => math::fract,
        Glsl::FAbs => |x| x.abs(),
        Glsl::FSign => math::sign,
        Glsl::Radians => |degrees| degrees * 1f64.to_radians(),
        Glsl::Degrees => |radians| radians * 1f64.to_degrees(),
        Glsl::Sin => math::sin,
        Glsl::Cos => math::cos,
        Glsl::Tan => math::tan,
        Glsl::Asin => math::asin,
        Glsl::Acos => math::acos,
        Glsl::Atan => math::atan,
        Glsl::Sinh => math::sinh,
        Glsl::Cosh => math::cosh,
        Glsl::Tanh => math::tanh,
        Glsl::Asinh => math::asinh,
        Glsl::Acosh => math::acosh,
        Glsl::Atanh => math::atanh,
        Glsl::Exp => math::exp,
        Glsl::Log => math::log,
        Glsl::Exp2 => math::exp2,
        Glsl::Log2 => math::log2,
        Glsl::Sqrt => |x| x.sqrt(),
        Glsl::InverseSqrt => math::inverse_sqrt,
        _ => return None,
    })
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn extended(&mut self, inst: &Instruction) -> Result<bool> {
        match self.module.set_of(inst) {
            _ if inst.op != Op::ExtInst => Ok(false),
            Some("GLSL.std.450") => {
                let op = Glsl::from_u32(inst.literal(1)?)
                    .ok_or_else(|| malformed("GLSL.std.450 has no such instruction"))?;
                let result = self.glsl(inst, op)?;
                self.define(inst, &result)
            }
            Some(set) => Err(Error::Unsupported(format!("extended instruction set {set}"))),
            None => Err(malformed("the instruction set was not imported")),
        }
    }

    fn glsl(&mut self, inst: &Instruction, op: Glsl) -> Result<Vals<'b>> {
        if let Some(function) = float_function(op) {
            return self.map(inst, FIRST, Float, |[x]| function(x));
        }
        match op {
            Glsl::Atan2 => self.map(inst, FIRST, Float, |[y, x]| math::atan2(y, x)),
            Glsl::Pow => self.map(inst, FIRST, Float, |[x, y]| math::pow(x, y)),
            Glsl::FMin | Glsl::FMax | Glsl::FClamp => self.extreme(inst, op, Val::min, Val::max),
            Glsl::NMin | Glsl::NMax | Glsl::NClamp => self.extreme(inst, op, math::min_number, math::max_number),
            Glsl::FMix => self.map(inst, FIRST, Float, |[x, y, weight]| math::mix(x, y, weight)),
            Glsl::Step => self.map(inst, FIRST, Float, |[edge, x]| math::step(edge, x)),
            Glsl::SmoothStep => self.map(inst, FIRST, Float, |[low, high, x]| math::smooth_step(low, high, x)),
            Glsl::Fma => self.map(inst, FIRST, Float, |[a, b, c]| a.mul_add(b, c)),
            Glsl::SAbs => self.map(inst, FIRST, Integer, |[x]| math::signed_abs(x)),
            Glsl::SSign => self.map(inst, FIRST, Integer, |[x]| math::signed_sign(x)),
            Glsl::UMin => self.map(inst, FIRST, Integer, |[x, y]| x.umin(y)),
            Glsl::UMax => self.map(inst, FIRST, Integer, |[x, y]| x.umax(y)),
            Glsl::SMin => self.map(inst, FIRST, Integer, |[x, y]| x.smin(y)),
            Glsl::SMax => self.map(inst, FIRST, Integer, |[x, y]| x.smax(y)),
            Glsl::UClamp => self.map(inst, FIRST, Integer, |[x, low, high]| x.umax(low).umin(high)),
            Glsl::SClamp => self.map(inst, FIRST, Integer, |[x, low, high]| x.smax(low).smin(high)),
            Glsl::FindILsb => self.find_bit(inst, math::lowest_bit),
            Glsl::FindUMsb => self.find_bit(inst, math::highest_bit),
            Glsl::FindSMsb => self.find_bit(inst, math::highest_signed_bit),
            Glsl::Modf | Glsl::ModfStruct => self.split(inst, op == Glsl::Modf, math::split_whole),
            Glsl::Frexp | Glsl::FrexpStruct => self.split(inst, op == Glsl::Frexp, math::split_exponent),
            Glsl::Ldexp => {
                let (x, exponents) =
                    (self.components(inst.id(FIRST)?, Float)?, self.components(inst.id(FIRST + 1)?, Integer)?);
                Ok(zip(&*x, &*exponents).map(|(&x, &exponent)| math::scale_exponent(x, exponent)).collect())
            }
            Glsl::InterpolateAtCentroid => self.interpolate(inst, Place::Centroid, &[]),
            Glsl::InterpolateAtSample => self.interpolate(inst, Place::Sample, &[self.index(inst.id(FIRST + 1)?)?]),
            Glsl::InterpolateAtOffset => {
                let offset = self.sized(inst, FIRST + 1, Float, 2)?;
                self.interpolate(inst, Place::Offset, &[0, 1].map(|axis| math::resize_float(offset[axis], Type::F32)))
            }
            Glsl::Determinant | Glsl::MatrixInverse => {
                let (scalars, columns) = self.matrix(inst.id(FIRST)?)?;
                require(scalars.len() == columns * columns, "the matrix is not square")?;
                Ok(if op == Glsl::Determinant { one(matrix::determinant(&scalars)) } else { matrix::inverse(&scalars) })
            }
            Glsl::Length => self.alike(inst, FIRST, Float).map(|[x]| one(vector::length(&x))),
            Glsl::Distance => self.alike(inst, FIRST, Float).map(|[a, b]| one(vector::distance(&a, &b))),
            Glsl::Normalize => self.alike(inst, FIRST, Float).map(|[x]| vector::normalize(&x)),
            Glsl::Cross => self
                .sized(inst, FIRST, Float, 3)
                .and(self.alike(inst, FIRST, Float))
                .map(|[a, b]| vector::cross(&a, &b)),
            Glsl::FaceForward => {
                self.alike(inst, FIRST, Float).map(|[n, i, reference]| vector::face_forward(&n, &i, &reference))
            }
            Glsl::Reflect => {
                self.alike(inst, FIRST, Float).map(|[incident, normal]| vector::reflect(&incident, &normal))
            }
            Glsl::Refract => {
                let [incident, normal] = self.alike(inst, FIRST, Float)?;
                let ratio = math::resize_float(self.scalar(inst.id(FIRST + 2)?, Float)?, normal[0].ty());
                Ok(vector::refract(&incident, &normal, ratio))
            }
            _ => self.pack(inst, op),
        }
    }

    fn extreme(&self, inst: &Instruction, op: Glsl, min: Choice<'b>, max: Choice<'b>) -> Result<Vals<'b>> {
        let ignores_zeros = self.allows(inst, FPFastMathMode::NSZ);
        let choose = |a, b, is_minimum| {
            let chosen = if is_minimum { min(a, b) } else { max(a, b) };
            if ignores_zeros { chosen } else { math::order_zeros(chosen, a, b, is_minimum) }
        };
        match op {
            Glsl::FClamp | Glsl::NClamp => {
                self.map(inst, FIRST, Float, |[x, low, high]| choose(choose(x, low, false), high, true))
            }
            _ => self.map(inst, FIRST, Float, |[a, b]| choose(a, b, matches!(op, Glsl::FMin | Glsl::NMin))),
        }
    }

    fn pack(&self, inst: &Instruction, op: Glsl) -> Result<Vals<'b>> {
        let operand = |ty, len| self.sized(inst, FIRST, Only(ty), len);
        let pack = |len, signed| operand(Type::F32, len).map(|values| one(packing::pack_normalized(&values, signed)));
        let unpack = |len, signed| operand(Type::I32, 1).map(|word| packing::unpack_normalized(word[0], len, signed));
        match op {
            Glsl::PackSnorm4x8 => pack(4, true),
            Glsl::PackUnorm4x8 => pack(4, false),
            Glsl::PackSnorm2x16 => pack(2, true),
            Glsl::PackUnorm2x16 => pack(2, false),
            Glsl::UnpackSnorm4x8 => unpack(4, true),
            Glsl::UnpackUnorm4x8 => unpack(4, false),
            Glsl::UnpackSnorm2x16 => unpack(2, true),
            Glsl::UnpackUnorm2x16 => unpack(2, false),
            Glsl::PackHalf2x16 => operand(Type::F32, 2).map(|values| one(packing::pack_halves(values[0], values[1]))),
            Glsl::UnpackHalf2x16 => operand(Type::I32, 1).map(|word| packing::unpack_halves(word[0])),
            Glsl::PackDouble2x32 => operand(Type::I32, 2).map(|words| packing::reinterpret(&words, Type::F64)),
            Glsl::UnpackDouble2x32 => operand(Type::F64, 1).map(|double| packing::reinterpret(&double, Type::I32)),
            _ => Err(Error::Unsupported(format!("GLSL.std.450 instruction {op:?}"))),
        }
    }

    /// An operand with a given number of components.
    pub(super) fn sized(&self, inst: &Instruction, position: usize, class: Class, len: usize) -> Result<Scalars<'b>> {
        let operand = self.components(inst.id(position)?, class)?;
        require(operand.len() == len, "an operand has the wrong number of components").map(|()| operand)
    }

    fn find_bit(&self, inst: &Instruction, find: fn(Val<'b>) -> Val<'b>) -> Result<Vals<'b>> {
        let ty = self.result_scalar(inst, Integer)?;
        self.map(inst, FIRST, Integer, |[x]| find(x).resize_signed(ty))
    }

    /// Splits floats in two. The second parts are stored through a pointer, or follow the first in a struct.
    fn split(&mut self, inst: &Instruction, stores: bool, split: fn(Val<'b>) -> [Val<'b>; 2]) -> Result<Vals<'b>> {
        let pointer = stores.then(|| self.pointer(inst.id(FIRST + 1)?)).transpose()?;
        let holder = pointer.as_ref().map_or(self.ty(inst.result_type)?, |pointer| pointer.pointee.clone());
        let exponent_type = holder.leaves(MatrixLayout::default())?.last().map(|&(_, ty)| ty).filter(|ty| ty.is_int());
        let mut first = self.map(inst, FIRST, Float, |[x]| split(x)[0])?;
        let second = self.map(inst, FIRST, Float, |[x]| match (split(x)[1], exponent_type) {
            (exponent, Some(ty)) if exponent.ty().is_int() => exponent.resize_signed(ty),
            (other, _) => other,
        })?;
        match pointer {
            Some(pointer) => self.store(&pointer, &second)?,
            None => first.extend(second),
        }
        Ok(first)
    }

    fn interpolate(&self, inst: &Instruction, position: Place, operands: &[Val<'b>]) -> Result<Vals<'b>> {
        match self.pointer(inst.id(FIRST)?)?.target {
            Target::Registers(place) => Ok(place.interpolate(position, operands)),
            _ => Err(malformed("only an input can be interpolated")),
        }
    }
}

fn one(value: Val<'_>) -> Vals<'_> {
    Vals::from_elem(value, 1)
}
