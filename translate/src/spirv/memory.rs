//! Pointers, and the loads and stores through them.

use rspirv::spirv::{Decoration, Op};

use super::decoration::Decorations;
use super::image::Handle;
use super::instruction::{Id, Instruction};
use super::item::{Address, Class, Descriptor, Item, Pointer, Target};
use super::types::{Kind, Leaves, Ty, stored};
use super::{Translator, malformed};
use crate::{Access, Buffer, Result, Type, Val, Vals};

/// The most scalars that share a bounds check. Robust buffer access lets a vector be out of bounds as a whole.
const LONGEST_RUN: usize = 4;
/// The most that indices add to the signed offset from a device address, which leaves room for members.
const NEAR: u128 = 1 << 30;

/// The access to a buffer or a member with these decorations, and whether it is coherent, given those of what holds it.
pub(super) fn refined_access(access: Access, is_coherent: bool, decorations: &Decorations) -> (Access, bool) {
    let is_coherent = is_coherent || decorations.has(Decoration::Coherent) || decorations.has(Decoration::Volatile);
    let access = match access {
        Access::Local => access,
        _ if is_coherent => Access::Global,
        _ if decorations.has(Decoration::NonWritable) => Access::Fixed,
        _ => access,
    };
    (access, is_coherent)
}

/// Groups the scalars that follow each other in memory.
fn runs(leaves: &Leaves) -> impl Iterator<Item = &[(u32, Type)]> {
    let adjoin =
        |&(offset, ty): &(u32, Type), next: &(u32, Type)| *next == (offset.wrapping_add(stored(ty).bytes()), ty);
    leaves.chunk_by(adjoin).flat_map(|run| run.chunks(LONGEST_RUN))
}

impl<'b> Address<'b> {
    /// The buffer, for an access that writes it or must see what others write.
    pub fn shared_buffer(self) -> Buffer<'b> {
        let access = if self.buffer.access == Access::Local { Access::Local } else { Access::Global };
        Buffer { access, ..self.buffer }
    }

    /// Moves on by a signed number of elements. A device address itself moves, unless the offset is sure to fit.
    fn advance(self, elements: Val<'b>, stride: u32) -> Self {
        let highest = |value: Val| u128::from(value.b.range(value.value).max);
        let elements = if elements.ty() == Type::I64 { elements } else { elements.resize_signed(Type::I32) };
        if self.is_physical() && highest(self.offset) + highest(elements) * u128::from(stride) > NEAR {
            let base = self.buffer.base + elements.resize_signed(Type::I64) * stride;
            Self { buffer: Buffer { base, ..self.buffer }, ..self }
        } else {
            Self { offset: self.offset + elements.resize_signed(Type::I32) * stride, ..self }
        }
    }

    fn load(self, ty: &Ty) -> Result<Vals<'b>> {
        let mut values = Vals::new();
        for run in runs(&ty.leaves(self.matrices)?) {
            let (offset, ty) = run[0];
            let loaded = self.buffer.load_run(stored(ty), run.len(), self.offset + offset);
            values.extend(loaded.into_iter().map(|value| if ty == Type::Bool { value.differs(0) } else { value }));
        }
        Ok(values)
    }

    fn store(self, leaves: &Leaves, values: &[Val<'b>]) {
        let mut values =
            values.iter().map(|&value| if value.ty() == Type::Bool { value.resize(Type::I32) } else { value });
        for run in runs(leaves) {
            self.shared_buffer().store(self.offset + run[0].0, &values.by_ref().take(run.len()).collect::<Vals>());
        }
    }
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn memory(&mut self, inst: &Instruction) -> Result<bool> {
        match inst.op {
            Op::Load => match self.pointer_as(inst.id(0)?, || self.ty(inst.result_type))? {
                Pointer { pointee, target: Target::Descriptor(descriptor) } => {
                    self.define_item(inst, Item::Handle(Handle { ty: pointee, descriptor, sampler: descriptor }))
                }
                pointer => self.define(inst, &self.load(&pointer)?),
            },
            Op::Store => {
                let pointer = self.pointer_as(inst.id(0)?, || self.type_of(inst.id(1)?))?;
                self.store(&pointer, &self.scalars(inst.id(1)?)?).map(|()| true)
            }
            Op::CopyMemory => {
                let to = self.pointer_as(inst.id(0)?, || Ok(self.pointer(inst.id(1)?)?.pointee))?;
                let from = self.pointer_as(inst.id(1)?, || Ok(to.pointee.clone()))?;
                self.store(&to, &self.load(&from)?).map(|()| true)
            }
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(inst, self.pointer(inst.id(0)?)?, 1),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => self.element_chain(inst, self.pointer(inst.id(0)?)?, 0),
            Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => {
                // Untyped pointers differ by bytes.
                let [first, second] =
                    [self.pointer_as(inst.id(0)?, || self.pointee(None))?, self.pointer(inst.id(1)?)?];
                let stride = self.stride(inst.id(0)?, &first.pointee).max(1);
                let [first, second] = [first.address()?, second.address()?].map(Address::to_integer);
                let result = match inst.op {
                    Op::PtrEqual => first.equals(second),
                    Op::PtrNotEqual => first.differs(second),
                    _ => (first - second).sdiv(stride).resize(self.result_scalar(inst, Class::Integer)?),
                };
                self.define(inst, &[result])
            }
            Op::ConvertUToPtr => self.define(inst, &[self.scalar(inst.id(0)?, Class::Integer)?.resize(Type::I64)]),
            Op::ConvertPtrToU => {
                let address = self.pointer(inst.id(0)?)?.address()?.to_integer();
                self.define(inst, &[address.resize(self.result_scalar(inst, Class::Integer)?)])
            }
            Op::ArrayLength => self.array_length(inst, self.pointer(inst.id(0)?)?, 1),
            _ => Ok(false),
        }
    }

    pub(super) fn load(&self, pointer: &Pointer<'b>) -> Result<Vals<'b>> {
        match &pointer.target {
            Target::Registers(place) => Ok(place.read()),
            Target::Memory(address) => address.load(&pointer.pointee),
            Target::Descriptor(_) | Target::Texel(_) => Err(malformed("the pointer cannot be read in this way")),
        }
    }

    pub(super) fn store(&mut self, pointer: &Pointer<'b>, values: &[Val<'b>]) -> Result<()> {
        self.check(values, &pointer.pointee)?;
        match &pointer.target {
            Target::Registers(place) => place.write(values),
            Target::Memory(address) => {
                let leaves = pointer.pointee.leaves(address.matrices)?;
                self.b.unless_helper(self.options.stage, None, || {
                    address.store(&leaves, values);
                    None
                });
            }
            Target::Descriptor(_) | Target::Texel(_) => {
                return Err(malformed("the pointer cannot be written in this way"));
            }
        }
        Ok(())
    }

    pub(super) fn access_chain(&mut self, inst: &Instruction, base: Pointer<'b>, first_index: usize) -> Result<bool> {
        let pointer = inst.ids(first_index).try_fold(base, |pointer, index| {
            let index = self.scalar(index, Class::Integer)?;
            self.check_index(inst, &pointer.pointee, index);
            self.step(pointer, index)
        })?;
        self.define_item(inst, Item::Pointer(pointer))
    }

    /// A pointer to an element, a column, a component or a member.
    pub(super) fn step(&self, Pointer { pointee: whole, target }: Pointer<'b>, number: Val<'b>) -> Result<Pointer<'b>> {
        let index = number.resize_signed(Type::I32);
        let pointee = match whole.sequence() {
            Some(sequence) => sequence.element.clone(),
            None => whole.member(index.constant())?.ty.clone(),
        };
        let target = match (target, &whole.kind) {
            (Target::Registers(place), _) => Target::Registers(place.at(index)),
            (Target::Memory(at), Kind::Struct(_)) => {
                let member = whole.member(index.constant())?;
                let (access, is_coherent) = refined_access(at.buffer.access, at.is_coherent, &member.decorations);
                let buffer = Buffer { access, ..at.buffer };
                Target::Memory(Address {
                    buffer,
                    offset: at.offset + member.offset,
                    matrices: member.matrices,
                    is_coherent,
                })
            }
            (Target::Memory(at), _) => Target::Memory(at.advance(number, whole.stride(at.matrices))),
            (Target::Descriptor(descriptor), Kind::Array(array)) => self
                .descriptor_target(Descriptor { index: descriptor.index * array.len + index, ..descriptor }, &pointee),
            _ => return Err(malformed("an index goes into an image or a sampler")),
        };
        Ok(Pointer { pointee, target })
    }

    /// An access chain that first moves the pointer, which is at `position`, to another element of its array.
    pub(super) fn element_chain(&mut self, inst: &Instruction, base: Pointer<'b>, position: usize) -> Result<bool> {
        let elements = self.scalar(inst.id(position + 1)?, Class::Integer)?;
        let address = base.address()?.advance(elements, self.stride(inst.id(position)?, &base.pointee));
        self.access_chain(inst, Pointer { target: Target::Memory(address), ..base }, position + 2)
    }

    /// The length of the member whose number is at `position`.
    pub(super) fn array_length(&mut self, inst: &Instruction, block: Pointer<'b>, position: usize) -> Result<bool> {
        let array = self.step(block, self.b.u32(inst.literal(position)?))?;
        let Address { buffer, offset, matrices, .. } = array.address()?;
        let len = (buffer.size.umax(offset) - offset).udiv(array.pointee.stride(matrices));
        self.define(inst, &[len.resize(self.result_scalar(inst, Class::Integer)?)])
    }

    /// The distance from what a pointer leads to, to the next object of its type.
    fn stride(&self, pointer: Id, pointee: &Ty) -> u32 {
        self.module.decorations.of(self.module.type_of(pointer)).get(Decoration::ArrayStride).unwrap_or(pointee.size)
    }
}
