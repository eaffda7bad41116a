//! The intrinsics and the formulas on lanes that both languages have.

use crate::ir::Op;
use crate::probe::{Checks, Note};
use crate::{Access, Buffer, Builder, BuiltIn, Intrinsic, Modes, Stage, Type, Val, math};

/// The lanes that stand in some order to this one.
#[derive(Clone, Copy)]
pub(crate) enum LaneMask {
    Equal,
    Below,
    UpTo,
    Above,
    From,
}

impl Builder {
    pub fn built_in(&self, built_in: BuiltIn, component: u8) -> Val<'_> {
        self.emit(Op::Intrinsic(Intrinsic::BuiltIn(built_in, component)), built_in.ty(), &[])
    }

    pub(crate) fn clock(&self) -> Val<'_> {
        self.emit(Op::Clock, Type::I64, &[])
    }

    pub(crate) fn is_helper(&self) -> Val<'_> {
        self.emit(Op::Intrinsic(Intrinsic::IsHelper), Type::Bool, &[])
    }

    pub(crate) fn demote(&self) {
        self.emit(Op::Intrinsic(Intrinsic::Demote), Type::Void, &[]);
    }

    pub(crate) fn end_primitive(&self, stream: u8) {
        self.emit(Op::Intrinsic(Intrinsic::EndPrimitive(stream)), Type::Void, &[]);
    }

    /// Builds something that writes memory, which helper invocations skip. They get zero for its result, if it has one.
    pub(crate) fn unless_helper<'b>(
        &'b self,
        stage: Stage,
        result: Option<Type>,
        write: impl Fn() -> Option<Val<'b>>,
    ) -> Option<Val<'b>> {
        if stage != Stage::Fragment {
            return write();
        }
        let skip = || result.map(|ty| self.constant(ty, 0));
        self.choose(self.is_helper(), false, |is_helper| if is_helper { skip() } else { write() }).first().copied()
    }

    /// The buffer that `Intrinsic::Buffer` or `Intrinsic::PushConstants` gives.
    pub(crate) fn bound_buffer<'b>(&'b self, source: Intrinsic, args: &[Val<'b>], access: Access) -> Buffer<'b> {
        let parts = self.emit_parts(Op::Intrinsic(source), [Type::I64, Type::I32], args);
        Buffer { base: parts[0], size: parts[1], access }
    }

    pub(crate) fn shared_memory(&self, start: u32, size: u32) -> Buffer<'_> {
        let base = self.emit(Op::Intrinsic(Intrinsic::SharedMemory), Type::I64, &[]) + start;
        Buffer { base, size: self.u32(size), access: Access::Local }
    }

    /// A workgroup of one subgroup is in step already.
    pub(crate) fn workgroup_barrier(&self, modes: &Modes) {
        if modes.workgroup_size.iter().product::<u32>() > self.width() {
            self.barrier();
        }
    }

    /// A barrier that the shader itself has, and that all of a workgroup must come to.
    pub(crate) fn checked_barrier(&self, modes: &Modes, checks: Checks) {
        if checks == Checks::On {
            self.note(Note::Barrier, &[]);
        }
        self.workgroup_barrier(modes);
    }

    /// An `I64` with a bit for each of the lanes.
    pub(crate) fn lane_mask(&self, which: LaneMask) -> Val<'_> {
        let lane = self.lane().resize(Type::I64);
        let [below, up_to, all] = [lane, lane + 1, lane.like(self.width())].map(math::low_bits);
        match which {
            LaneMask::Equal => up_to ^ below,
            LaneMask::Below => below,
            LaneMask::UpTo => up_to,
            LaneMask::Above => all ^ up_to,
            LaneMask::From => all ^ below,
        }
    }
}
