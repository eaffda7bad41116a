//! Gathers and scatters: accesses with an address for each lane.

use inkwell::values::{BasicValue, IntValue};

use super::memory::IS_ACCESS;
use super::values::vector_of;
use super::{Built, Emitter, Llvm};
use crate::Cpu;
use crate::ir::{Inst, Run, Type};

/// The scalars in the squares that a CPU transposes without crossing the parts of a register.
const SQUARE: u32 = 4;
const MAX_UNROLLED_LANES: u32 = 16;

impl<'c> Emitter<'c> {
    /// Loads each lane's run with one instruction, and transposes.
    pub fn gather(&mut self, run: Run, inst: &Inst) -> Built<Vec<Llvm<'c>>> {
        let (width, element) = (self.function.width, self.scalar_type(run.ty));
        if matches!(run.bytes(), 4 | 8) && self.cpu == Cpu::Avx512 {
            let whole = if run.bytes() == 4 { Type::I32 } else { Type::I64 };
            let (pointers, vector) = (self.operand_pointer(inst, true)?, self.value_type(whole, true));
            let args =
                [pointers, self.int(1).into(), self.constant_like(pointers, Type::Bool, 1)?, vector.const_zero()];
            let (count, runs) =
                (u32::from(run.count), self.intrinsic("llvm.masked.gather", &[vector, pointers.get_type()], &args)?);
            let scalars = self.bitcast(runs, vector_of(element, count * width).into())?;
            return (0..count).map(|part| self.shuffle(scalars, (0..width).map(|lane| lane * count + part))).collect();
        }
        let base = self.spill_addresses(inst)?;
        let mut parts = Vec::new();
        let longest = if run.ty.bytes() == 4 { (self.cpu.vector_bits() / 32).min(width) } else { SQUARE };
        for first in (0..u32::from(run.count)).step_by(longest as usize) {
            let length = (u32::from(run.count) - first).min(longest).next_power_of_two();
            // LLVM loads a double straight into the upper half of a register, but not two integers.
            let is_double = length * run.ty.bytes() == 8;
            let piece_type =
                if is_double { vector_of(self.scalar_type(Type::F64), 1) } else { vector_of(element, length) };
            let piece = |lane: u32| {
                let pointer = self.displaced(self.lane_pointer(base, self.int(lane))?, first * run.ty.bytes())?;
                self.read(piece_type, pointer.into_pointer_value())
            };
            // Vector `k` holds the runs of lanes `k`, `k + length` and so on.
            let gathered = |k: u32| {
                let pieces = (k..width).step_by(length as usize).map(piece).collect::<Built<Vec<_>>>()?;
                self.bitcast(self.concat(&pieces)?, self.value_type(run.ty, true))
            };
            parts.extend(self.transpose(&(0..length).map(gathered).collect::<Built<Vec<_>>>()?)?);
        }
        Ok(parts)
    }

    /// Going through the stack is cheaper than extracting from a vector. Gives the base, if only offsets went there.
    fn spill_addresses(&mut self, inst: &Inst) -> Built<Option<Llvm<'c>>> {
        let (base, offsets) = (self.get(inst.args[0])?, self.get_as(inst.args[1], true)?);
        self.spill(if base.is_vector_value() { self.pointer(base, offsets)? } else { offsets })?;
        Ok((!base.is_vector_value()).then_some(base))
    }

    fn spill(&self, addresses: Llvm<'c>) -> Built<()> {
        let store = self.builder.build_store(self.spill, addresses)?;
        store.set_alignment(super::SPILL_ALIGNMENT).and(store.set_volatile(true)).expect(IS_ACCESS);
        Ok(())
    }

    /// The load is volatile and so stays in place: use one pointer before fetching the next, or they fill the registers.
    fn lane_pointer(&self, base: Option<Llvm<'c>>, lane: IntValue<'c>) -> Built<Llvm<'c>> {
        let ty = if base.is_some() { Type::I32 } else { Type::I64 };
        let slot = self
            .pointer(self.spill.into(), self.builder.build_int_mul(lane, self.int(ty.bytes()), "")?.into())?
            .into_pointer_value();
        let value = self.builder.build_load(self.scalar_type(ty), slot, "")?;
        value.as_instruction_value().expect(IS_ACCESS).set_volatile(true).expect(IS_ACCESS);
        base.map_or_else(|| self.displaced(value, 0), |base| self.pointer(base, value))
    }

    /// Transposes every square that a power of two of vectors make side by side: small squares, then blocks of them.
    fn transpose(&self, vectors: &[Llvm<'c>]) -> Built<Vec<Llvm<'c>>> {
        let squares = vectors.chunks(SQUARE as usize).map(|square| self.transpose_small(square));
        let (width, mut vectors) = (self.function.width, squares.collect::<Built<Vec<_>>>()?.concat());
        for block in (SQUARE.ilog2()..vectors.len().ilog2()).map(|power| 1 << power) {
            let swapped = |row: u32| {
                let (upper, lower) = (vectors[(row & !block) as usize], vectors[(row | block) as usize]);
                let pick = |lane: u32| (lane & !block | row & block) + if lane & block == 0 { 0 } else { width };
                self.shuffle_two(upper, lower, (0..width).map(pick))
            };
            vectors = (0..vectors.len() as u32).map(swapped).collect::<Built<_>>()?;
        }
        Ok(vectors)
    }

    fn transpose_small(&self, vectors: &[Llvm<'c>]) -> Built<Vec<Llvm<'c>>> {
        let (width, side) = (self.function.width, vectors.len() as u32);
        // `picks` index two squares' rows laid end to end.
        let mix = |a: Llvm<'c>, b: Llvm<'c>, picks: &[u32]| {
            let pick = |lane: u32| picks[(lane % side) as usize];
            self.shuffle_two(
                a,
                b,
                (0..width).map(|lane| lane / side * side + pick(lane) % side + pick(lane) / side * width),
            )
        };
        Ok(match *vectors {
            [a, b] => vec![mix(a, b, &[0, 2])?, mix(a, b, &[1, 3])?],
            [a, b, c, d] => {
                let (low, high) = ([0, 4, 1, 5], [2, 6, 3, 7]);
                let halves = [(mix(a, b, &low)?, mix(c, d, &low)?), (mix(a, b, &high)?, mix(c, d, &high)?)];
                halves
                    .iter()
                    .flat_map(|&(x, y)| [mix(x, y, &[0, 1, 4, 5]), mix(x, y, &[2, 3, 6, 7])])
                    .collect::<Built<_>>()?
            }
            _ => vectors.to_vec(),
        })
    }

    /// Lays the runs out lane by lane on the stack and copies each, which is faster than the scatter instruction.
    pub fn scatter(&mut self, run: Run, inst: &Inst) -> Built<()> {
        let (width, count, element) = (self.function.width, u32::from(run.count), self.scalar_type(run.ty));
        let values = inst.args[3..].iter().map(|&value| self.get_as(value, true)).collect::<Built<Vec<_>>>()?;
        let (stride, runs) = (count.next_power_of_two(), self.displaced(self.spill.into(), width * Type::I64.bytes())?);
        let by_lane =
            self.shuffle(self.concat(&values)?, (0..width * stride).map(|at| at % stride * width + at / stride))?;
        self.write(runs.into_pointer_value(), by_lane)?;
        let mask = self.get_as(inst.args[2], true)?;
        let copy = |this: &Self, base, lane: IntValue<'c>| {
            let offset = this.builder.build_int_mul(lane, this.int(stride * run.ty.bytes()), "")?;
            let own = this.read(vector_of(element, count), this.pointer(runs, offset.into())?.into_pointer_value())?;
            own.as_instruction_value().expect(IS_ACCESS).set_volatile(true).expect(IS_ACCESS);
            this.write(this.lane_pointer(base, lane)?.into_pointer_value(), own)
        };
        if self.is_cold || !count.is_power_of_two() || width > MAX_UNROLLED_LANES {
            let base = self.spill_addresses(inst)?;
            return self.for_each_lane(mask, |lane| copy(self, base, lane));
        }
        // A loop over the active lanes would be mispredicted. The others write where nothing reads.
        let waste = self.singleton(self.displaced(runs, width * stride * run.ty.bytes())?)?;
        let pointers = self.operand_pointer(inst, true)?;
        self.spill(self.select(mask, pointers, self.shuffle(waste, (0..width).map(|_| 0))?)?)?;
        (0..width).try_for_each(|lane| copy(self, None, self.int(lane)))
    }
}
