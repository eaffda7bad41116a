//! What a module declares outside its functions: constants and variables.

use std::rc::Rc;

use rspirv::spirv::{Decoration, Op, StorageClass};

use super::instruction::{Id, Instruction};
use super::item::{Address, Class, Descriptor, Item, Pointer, Target};
use super::memory::refined_access;
use super::types::{Kind, Ty};
use super::{Translator, malformed, require};
use crate::limits::MAX_SHARED_SIZE;
use crate::shader::{self, Binding, Intrinsic};
use crate::storage::Place;
use crate::{Access, Error, Result, Stage, Type, Val};

impl<'b> Translator<'_, 'b> {
    /// Pointer types come first, because they may be used before they are declared. Variables come last,
    /// because built-ins depend on the workgroup's size.
    pub(super) fn declare_globals(&mut self, entry: &Instruction) -> Result<()> {
        let (module, usage) = (self.module, self.usage);
        let used = module.globals.iter().filter(|inst| usage.ids.contains(&inst.result));
        let pointer_types = used.clone().filter(|inst| inst.is_pointer_type());
        for inst in pointer_types.chain(used.clone().filter(|inst| !inst.is_pointer_type() && !inst.is_variable())) {
            inst.locate(self.declare(inst))?;
        }
        entry.locate(self.read_modes(entry.id(1)?))?;
        for &constant in usage.constant_variables.values() {
            if !self.tables.contains_key(&constant) {
                let (ty, scalars) = self.typed(constant)?;
                self.tables.insert(constant, self.storage.constant(&ty.shape()?, &scalars));
            }
        }
        // Those that overlay each other take the start of the workgroup's memory.
        let (aliased, others): (Vec<_>, _) =
            used.filter(|inst| inst.is_variable()).partition(|inst| self.is_aliased(inst.result));
        aliased.into_iter().chain(others).try_for_each(|inst| inst.locate(self.variable(inst)))
    }

    fn is_aliased(&self, variable: Id) -> bool {
        self.module.decorations.of(variable).has(Decoration::Aliased)
    }

    fn declare(&mut self, inst: &Instruction) -> Result<()> {
        let bits = match inst.op {
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantFalse | Op::SpecConstantFalse => 0,
            Op::Constant | Op::SpecConstant => inst.bits(0)?,
            _ if self.declare_type(inst)? => return Ok(()),
            _ => return self.instruction(inst),
        };
        let spec_id = self.module.decorations.of(inst.result).get(Decoration::SpecId);
        let given = self.options.specialization.iter().find(|&&(id, _)| Some(id) == spec_id);
        let bits = given.map_or(bits, |&(_, bits)| bits);
        let ty = self.result_scalar(inst, Class::Any)?;
        self.define(inst, &[self.b.constant(ty, if ty == Type::Bool { (bits != 0).into() } else { bits })]).map(drop)
    }

    pub(super) fn variable(&mut self, inst: &Instruction) -> Result<()> {
        let ty = self.ty(inst.result_type)?;
        let Kind::Pointer { class, pointee } = &ty.kind else {
            return Err(malformed("the type should be a pointer"));
        };
        let mut ids = inst.ids(1);
        let pointee = pointee.or_else(|| ids.next()).ok_or_else(|| malformed("the variable has no type"))?;
        let (pointee, initial) = (&self.ty(pointee)?, ids.next());
        let target = match class {
            StorageClass::Function | StorageClass::Private => Target::Registers(self.private(inst.result, pointee)?),
            StorageClass::Input => Target::Registers(self.input(inst.result, pointee)?),
            StorageClass::Output => Target::Registers(self.output(inst.result, pointee)?),
            StorageClass::Workgroup => Target::Memory(self.shared(inst.result, pointee, initial.is_some())?),
            StorageClass::PushConstant => Target::Memory(self.buffer(Intrinsic::PushConstants, &[], Access::Fixed)),
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::UniformConstant => {
                self.resource(inst.result, *class, pointee)?
            }
            other => return Err(Error::Unsupported(format!("storage class {other:?}"))),
        };
        if let (Target::Registers(place), Some(initial)) = (&target, initial) {
            place.write(&self.scalars_for(initial, pointee)?);
            if (self.options.stage, *class) == (Stage::TessControl, StorageClass::Output) {
                self.b.barrier();
            }
        }
        self.define_item(inst, Item::Pointer(Pointer { pointee: pointee.clone(), target })).map(drop)
    }

    fn private(&mut self, variable: Id, ty: &Rc<Ty>) -> Result<Place<'b>> {
        match self.usage.constant_variables.get(&variable) {
            Some(constant) if Rc::ptr_eq(&self.typed(*constant)?.0, ty) => Ok(self.tables[constant].clone()),
            _ => self.temporary(ty),
        }
    }

    pub(super) fn temporary(&mut self, ty: &Ty) -> Result<Place<'b>> {
        let shape = ty.shape()?;
        self.spend(ty.weight)?;
        Ok(self.storage.temporary(&shape))
    }

    /// Aliased blocks all start at one address, and other variables follow each other. Each is bounded by its own size.
    /// The only initial value that Vulkan allows is zero.
    fn shared(&mut self, variable: Id, ty: &Ty, is_zeroed: bool) -> Result<Address<'b>> {
        require(self.options.stage == Stage::Compute, "only a compute shader has workgroup memory")?;
        let overlays = self.is_aliased(variable) && self.module.decorations.of(ty.id).has(Decoration::Block);
        let taken = if overlays { 0 } else { self.modes.shared_size };
        let start = taken.next_multiple_of(if ty.size < 64 { 8 } else { 64 });
        if ty.size > MAX_SHARED_SIZE.saturating_sub(start) {
            return Err(Error::TooLarge(format!("more than {MAX_SHARED_SIZE} bytes of workgroup memory")));
        }
        let size = ty.size.next_multiple_of(4);
        self.modes.shared_size = self.modes.shared_size.max(start + size);
        let buffer = self.b.shared_memory(start, size);
        if is_zeroed {
            let first = self.b.built_in(shader::BuiltIn::LocalInvocationIndex, 0) * 4;
            self.b.for_range(first, size, self.invocations() * 4, |offset| buffer.store(offset, &[self.b.u32(0)]));
            self.b.workgroup_barrier(&self.modes);
        }
        Ok(Address::start_of(buffer))
    }

    fn resource(&mut self, variable: Id, class: StorageClass, ty: &Ty) -> Result<Target<'b>> {
        let decorations = self.module.decorations.of(variable);
        let binding = decorations.get(Decoration::Binding).ok_or_else(|| malformed("the resource has no binding"))?;
        let binding = Binding { set: decorations.get(Decoration::DescriptorSet).unwrap_or(0), binding };
        self.note_input_attachments(variable, binding, ty)?;
        let mut block = ty;
        while let Kind::Array(array) = &block.kind {
            block = &array.element;
        }
        let is_storage =
            class == StorageClass::StorageBuffer || self.module.decorations.of(block.id).has(Decoration::BufferBlock);
        let access = if is_storage && self.usage.writes_memory { Access::Global } else { Access::Fixed };
        let (access, is_coherent) = refined_access(access, false, decorations);
        Ok(self.descriptor_target(Descriptor { binding, index: self.b.u32(0), access, is_coherent }, ty))
    }

    /// A pointer to one descriptor of a buffer is a pointer into that buffer.
    pub(super) fn descriptor_target(&self, descriptor: Descriptor<'b>, pointee: &Ty) -> Target<'b> {
        let Kind::Struct(_) = pointee.kind else { return Target::Descriptor(descriptor) };
        let start = self.buffer(Intrinsic::Buffer(descriptor.binding), &[descriptor.index], descriptor.access);
        Target::Memory(Address { is_coherent: descriptor.is_coherent, ..start })
    }

    fn buffer(&self, source: Intrinsic, args: &[Val<'b>], access: Access) -> Address<'b> {
        Address::start_of(self.b.bound_buffer(source, args, access))
    }
}
