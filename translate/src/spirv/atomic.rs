//! Atomics, barriers and the clock.
//!
//! A workgroup runs on one thread and a subgroup in lockstep, so only wider scopes need fences.

use rspirv::spirv::{MemorySemantics, Op, Scope};

use super::instruction::Instruction;
use super::item::{Class, Pointer, Target};
use super::{Translator, malformed, require};
use crate::ir::{Atomic, Binary};
use crate::math::packing::reinterpret;
use crate::shader::ImageAction;
use crate::{Result, Stage, Type, Val, Vals};

pub(super) fn operation(op: Op) -> Option<Atomic> {
    Some(Atomic::Update(match op {
        Op::AtomicExchange | Op::AtomicStore => return Some(Atomic::Exchange),
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => return Some(Atomic::CompareExchange),
        Op::AtomicFAddEXT => return Some(Atomic::UpdateFloat(Binary::Add)),
        Op::AtomicFMinEXT => return Some(Atomic::UpdateFloat(Binary::Min)),
        Op::AtomicFMaxEXT => return Some(Atomic::UpdateFloat(Binary::Max)),
        Op::AtomicIAdd | Op::AtomicIIncrement => Binary::Add,
        Op::AtomicISub | Op::AtomicIDecrement => Binary::Sub,
        Op::AtomicSMin => Binary::SMin,
        Op::AtomicUMin => Binary::UMin,
        Op::AtomicSMax => Binary::SMax,
        Op::AtomicUMax => Binary::UMax,
        Op::AtomicAnd => Binary::And,
        Op::AtomicOr => Binary::Or,
        Op::AtomicXor => Binary::Xor,
        _ => return None,
    }))
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn synchronization(&mut self, inst: &Instruction) -> Result<bool> {
        match (inst.op, operation(inst.op)) {
            (Op::MemoryBarrier, _) => self.fence(inst, 0)?,
            (Op::ControlBarrier, _) => {
                self.fence(inst, 1)?;
                match (self.constant(inst.id(0)?)? == Scope::Workgroup as u64, self.options.stage) {
                    (true, Stage::TessControl) => self.b.barrier(),
                    (true, Stage::Compute) => self.b.checked_barrier(&self.modes, self.checks),
                    _ => {}
                }
            }
            (Op::ReadClockKHR, _) => {
                self.define(inst, &reinterpret(&[self.b.clock()], self.result_scalar(inst, Class::Integer)?))?;
            }
            (Op::AtomicLoad, _) | (_, Some(_)) => self.atomic(inst)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Orders memory as the scope at `position`, and the semantics after it, ask.
    fn fence(&self, inst: &Instruction, position: usize) -> Result<()> {
        let scope = Scope::from_u32(self.constant(inst.id(position)?)? as u32);
        let semantics = MemorySemantics::from_bits_retain(self.constant(inst.id(position + 1)?)? as u32);
        let crosses_threads = !matches!(scope, Some(Scope::Workgroup | Scope::Subgroup | Scope::Invocation));
        if crosses_threads && semantics.intersects(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY) {
            self.b.fence();
        }
        Ok(())
    }

    fn atomic(&mut self, inst: &Instruction) -> Result<()> {
        let accessed =
            || if inst.op == Op::AtomicStore { self.type_of(inst.id(3)?) } else { self.ty(inst.result_type) };
        let pointer = self.pointer_as(inst.id(0)?, accessed)?;
        let ty = pointer.pointee.scalar()?;
        require(pointer.pointee.count == 1 && ty.bits() >= 16, "an atomic works on one number of 16 bits or more")?;
        let operand = |position| Ok(self.scalar(inst.id(position)?, Class::Only(ty))?.to_bits());
        let operands: Vals = match inst.op {
            Op::AtomicLoad => Vals::new(),
            Op::AtomicIIncrement | Op::AtomicIDecrement => Vals::from_elem(self.b.constant(ty.as_int(), 1), 1),
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => (4..6).map(operand).collect::<Result<_>>()?,
            _ => Vals::from_elem(operand(3)?, 1),
        };
        self.fence(inst, 1)?;
        let old = self.access_atomically(&pointer, ty.as_int(), operation(inst.op), &operands)?;
        self.fence(inst, 1)?;
        if let Some(old) = old.filter(|_| inst.op != Op::AtomicStore) {
            self.define(inst, &[old.bitcast(ty)])?;
        }
        Ok(())
    }

    /// With no operation, it only reads.
    fn access_atomically(
        &self,
        pointer: &Pointer<'b>,
        ty: Type,
        op: Option<Atomic>,
        operands: &[Val<'b>],
    ) -> Result<Option<Val<'b>>> {
        Ok(match (&pointer.target, op) {
            (Target::Memory(at), None) => Some(at.shared_buffer().load(ty, at.offset)),
            (Target::Memory(at), Some(op)) => self.b.unless_helper(self.options.stage, Some(ty), || {
                Some(at.shared_buffer().atomic(op, at.offset, operands))
            }),
            (Target::Texel(texel), None) => Some(reinterpret(&texel.emit(ImageAction::Read, 4), ty)[0]),
            (Target::Texel(texel), Some(op)) => {
                self.b.unless_helper(self.options.stage, Some(ty), || Some(texel.atomic(op, operands)))
            }
            _ => return Err(malformed("an atomic works on a buffer, an image or workgroup memory")),
        })
    }
}
