//! Operations across the lanes: masks as bits, and permutations.

use inkwell::types::IntType;
use inkwell::values::InstructionOpcode as Opcode;

use super::{Built, Emitter, Llvm};
use crate::Cpu;
use crate::ir::{Compare, Inst, Op, Type};

impl<'c> Emitter<'c> {
    /// An integer with a bit for each lane.
    fn bits_type(&self) -> IntType<'c> {
        self.context
            .custom_width_int_type(self.function.width.try_into().expect("a subgroup has lanes"))
            .expect("it is short")
    }

    pub fn mask_bits(&self, mask: Llvm<'c>) -> Built<Llvm<'c>> {
        self.cast_lanes(Opcode::ZExt, self.bitcast(mask, self.bits_type().into())?, Type::I64)
    }

    pub fn across_lanes(&mut self, inst: &Inst) -> Built<Llvm<'c>> {
        let width = self.function.width;
        match inst.op {
            Op::MaskBits => {
                let mask = self.get_as(inst.args[0], true)?;
                self.mask_bits(mask)
            }
            Op::LaneBit => {
                let bits = self.get(inst.args[0])?.into_int_value();
                let bits = self.builder.build_int_cast_sign_flag(bits, self.bits_type(), false, "")?;
                self.bitcast(bits.into(), self.value_type(Type::Bool, true))
            }
            _ => {
                let (source, lane) = (self.get(inst.args[0])?, self.get_as(inst.args[1], inst.wide)?);
                if !source.is_vector_value() {
                    return self.get_as(inst.args[0], inst.wide);
                }
                if let Op::Lanes(picks) = &self.function[inst.args[1]].op {
                    return self.shuffle(source, picks.iter().map(|&pick| pick as u32 % width));
                }
                self.permute(source, inst.ty, lane)
            }
        }
    }

    fn permute(&self, source: Llvm<'c>, ty: Type, lane: Llvm<'c>) -> Built<Llvm<'c>> {
        let width = self.function.width;
        if matches!((self.cpu, width, ty.bits()), (Cpu::Avx512, 16 | 32, 32)) {
            let words = self.cast_lanes(Opcode::BitCast, source, Type::I32)?;
            let picked = self.per_register(&[lane], 32, |lane| match width {
                16 => self.intrinsic("llvm.x86.avx512.permvar.si.512", &[], &[words, lane[0]]),
                _ => self.intrinsic(
                    "llvm.x86.avx512.vpermi2var.d.512",
                    &[],
                    &[self.shuffle(words, 0..16)?, lane[0], self.shuffle(words, 16..32)?],
                ),
            });
            if let Some(picked) = picked? {
                return self.bitcast(picked, source.get_type());
            }
        }
        let lane = self.with_constant(Opcode::And, lane, Type::I32, u64::from(width) - 1)?;
        if self.cpu == Cpu::Avx2 && ty.bits() == 32 {
            let words = self.cast_lanes(Opcode::BitCast, source, Type::I32)?;
            let picked = self.per_register(&[lane], 32, |lane| {
                let from = |first: u32| {
                    self.intrinsic("llvm.x86.avx2.permd", &[], &[self.shuffle(words, first..first + 8)?, lane[0]])
                };
                (8..width).step_by(8).try_fold(from(0)?, |earlier, first| {
                    let bound = self.constant_like(lane[0], Type::I32, first.into())?;
                    self.select(self.compare(Compare::SLt, Type::I32, lane[0], bound)?, earlier, from(first)?)
                })
            });
            if let Some(picked) = picked? {
                return self.bitcast(picked, source.get_type());
            }
        }
        if !lane.is_vector_value() {
            return self.extract(source, lane.into_int_value());
        }
        let picked = (0..width).try_fold(source.into_vector_value(), |result, at| {
            let value = self.extract(source, self.extract(lane, self.int(at))?.into_int_value())?;
            self.builder.build_insert_element(result, value, self.int(at), "")
        });
        Ok(picked?.into())
    }
}
