//! Untyped pointers, which lead to whatever the instruction that uses them says.

use std::rc::Rc;

use rspirv::spirv::Op;

use super::instruction::{Id, Instruction};
use super::item::{Address, Class, Pointer, Target};
use super::types::{Kind, MatrixLayout, Ty};
use super::{Translator, malformed};
use crate::{Result, Type};

impl<'b> Pointer<'b> {
    fn reinterpreted(self, pointee: Rc<Ty>) -> Result<Self> {
        let target = match self.target {
            target if self.pointee.id == pointee.id => target,
            Target::Memory(address) => Target::Memory(Address { matrices: MatrixLayout::default(), ..address }),
            target @ Target::Descriptor(_) => target,
            _ => return Err(malformed("only a buffer or workgroup memory can be taken as another type")),
        };
        Ok(Self { pointee, target })
    }
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn untyped(&mut self, inst: &Instruction) -> Result<bool> {
        let base = || self.pointer(inst.id(1)?)?.reinterpreted(self.ty(inst.id(0)?)?);
        match inst.op {
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => self.access_chain(inst, base()?, 2),
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => self.element_chain(inst, base()?, 1),
            Op::UntypedArrayLengthKHR => self.array_length(inst, base()?, 2),
            Op::CopyMemorySized => self.copy_bytes(inst).map(|()| true),
            Op::UntypedPrefetchKHR => Ok(true),
            _ => Ok(false),
        }
    }

    /// A pointer, which leads to `pointee` if it has no type of its own.
    pub(super) fn pointer_as(&self, id: Id, pointee: impl FnOnce() -> Result<Rc<Ty>>) -> Result<Pointer<'b>> {
        let declared = self.types.get(&self.module.type_of(id));
        let is_untyped = declared.is_some_and(|ty| matches!(ty.kind, Kind::Pointer { pointee: None, .. }));
        if is_untyped { self.pointer(id)?.reinterpreted(pointee()?) } else { self.pointer(id) }
    }

    /// The declared type of a value.
    pub(super) fn type_of(&self, id: Id) -> Result<Rc<Ty>> {
        self.ty(self.module.type_of(id))
    }

    fn copy_bytes(&self, inst: &Instruction) -> Result<()> {
        let (to, from) = (self.pointer(inst.id(0)?)?.address()?, self.pointer(inst.id(1)?)?.address()?);
        let size = self.scalar(inst.id(2)?, Class::Integer)?.resize(Type::I32);
        self.b.unless_helper(self.options.stage, None, || {
            for (ty, start, end) in [(Type::I32, size.like(0), size & !3), (Type::I8, size & !3, size)] {
                self.b.for_range(start, end, ty.bytes(), |at| {
                    to.shared_buffer().store(to.offset + at, &[from.buffer.load(ty, from.offset + at)]);
                });
            }
            None
        });
        Ok(())
    }
}
