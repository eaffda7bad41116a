//! What ids stand for, and the checked ways to fetch and define them.

use std::rc::Rc;

use rspirv::spirv::StorageClass;

use super::image::Handle;
use super::instruction::{Id, Instruction};
use super::types::{Kind, MatrixLayout, Ty};
use super::{Translator, malformed, require};
use crate::frontend::Request;
use crate::ir::UNBOUNDED;
use crate::shader::Binding;
use crate::storage::Place;
use crate::{Access, Buffer, Error, Result, Type, Val, Vals};

/// A value of any type, flattened: components, columns, elements and members in order.
pub(super) type Scalars<'b> = Rc<[Val<'b>]>;

#[derive(Clone)]
pub(super) enum Item<'b> {
    /// The scalars always agree with the type.
    Value(Rc<Ty>, Scalars<'b>),
    Pointer(Pointer<'b>),
    Handle(Handle<'b>),
}

#[derive(Clone)]
pub(super) struct Pointer<'b> {
    pub pointee: Rc<Ty>,
    pub target: Target<'b>,
}

impl<'b> Pointer<'b> {
    pub fn address(&self) -> Result<Address<'b>> {
        match self.target {
            Target::Memory(address) => Ok(address),
            _ => Err(malformed("the pointer should lead into a buffer or workgroup memory")),
        }
    }
}

#[derive(Clone)]
pub(super) enum Target<'b> {
    Registers(Place<'b>),
    Memory(Address<'b>),
    /// An image, a sampler, or an array of those or of buffers.
    Descriptor(Descriptor<'b>),
    Texel(Rc<Request<'b>>),
}

#[derive(Clone, Copy)]
pub(super) struct Address<'b> {
    pub buffer: Buffer<'b>,
    /// It may wrap, since every access is checked against the buffer's size. From a device address, it is signed.
    pub offset: Val<'b>,
    pub matrices: MatrixLayout,
    /// The memory is coherent or volatile.
    pub is_coherent: bool,
}

impl<'b> Address<'b> {
    pub fn start_of(buffer: Buffer<'b>) -> Self {
        Self { buffer, offset: buffer.base.b.u32(0), matrices: MatrixLayout::default(), is_coherent: false }
    }

    /// Nothing bounds a device address, and any other pointer may write what it leads to.
    pub fn physical(address: Val<'b>) -> Self {
        Self { is_coherent: true, ..Self::start_of(Buffer::unbounded(address, Access::Global)) }
    }

    pub fn is_physical(self) -> bool {
        self.buffer.size.constant() == Some(UNBOUNDED.into())
    }

    pub fn to_integer(self) -> Val<'b> {
        self.buffer.base
            + if self.is_physical() { self.offset.resize_signed(Type::I64) } else { self.offset.resize(Type::I64) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Descriptor<'b> {
    pub binding: Binding,
    pub index: Val<'b>,
    /// For a buffer, as in its [`Address`].
    pub access: Access,
    pub is_coherent: bool,
}

/// The scalar types that an operand may have.
#[derive(Clone, Copy, Debug)]
pub(super) enum Class {
    Float,
    Integer,
    Boolean,
    Number,
    Any,
    Only(Type),
}

impl Class {
    pub fn admits(self, ty: Type) -> bool {
        match self {
            Self::Float => ty.is_float(),
            Self::Integer => ty.is_int(),
            Self::Boolean => ty == Type::Bool,
            Self::Number => ty != Type::Bool,
            Self::Any => true,
            Self::Only(only) => ty == only,
        }
    }
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn item(&self, id: Id) -> Result<&Item<'b>> {
        self.items.get(&id).ok_or_else(|| malformed(format!("%{id} is not a value that is defined here")))
    }

    pub(super) fn pointer(&self, id: Id) -> Result<Pointer<'b>> {
        match self.item(id)? {
            Item::Pointer(pointer) => Ok(pointer.clone()),
            _ => Err(malformed(format!("%{id} is not a pointer"))),
        }
    }

    pub(super) fn typed(&self, id: Id) -> Result<(Rc<Ty>, Scalars<'b>)> {
        match self.item(id)? {
            Item::Value(ty, scalars) => Ok((ty.clone(), scalars.clone())),
            _ => Err(malformed(format!("%{id} is not a number or a composite"))),
        }
    }

    /// The scalars of a value, or of a pointer into memory.
    pub(super) fn scalars(&self, id: Id) -> Result<Scalars<'b>> {
        match self.item(id)? {
            Item::Value(_, scalars) => Ok(scalars.clone()),
            Item::Pointer(Pointer { target: Target::Memory(at), .. }) if at.is_physical() => {
                Ok([at.to_integer()].into())
            }
            Item::Pointer(Pointer { target: Target::Memory(at), .. }) => {
                Ok([at.buffer.base, at.buffer.size, at.offset].into())
            }
            _ => {
                Err(Error::Unsupported("storing or choosing between images, samplers or pointers to variables".into()))
            }
        }
    }

    /// The scalars of a value that is to have a given type.
    pub(super) fn scalars_for(&mut self, id: Id, ty: &Ty) -> Result<Scalars<'b>> {
        let scalars = self.scalars(id)?;
        self.check(&scalars, ty)?;
        Ok(scalars)
    }

    /// A scalar, a vector or a matrix.
    pub(super) fn components(&self, id: Id, class: Class) -> Result<Scalars<'b>> {
        let (ty, scalars) = self.typed(id)?;
        if class.admits(ty.scalar()?) {
            Ok(scalars)
        } else {
            Err(malformed(format!("the type of %{id} should be {class:?}")))
        }
    }

    pub(super) fn scalar(&self, id: Id, class: Class) -> Result<Val<'b>> {
        match *self.components(id, class)? {
            [only] => Ok(only),
            _ => Err(malformed(format!("%{id} should be a scalar"))),
        }
    }

    /// An integer of any size, as a signed `I32`.
    pub(super) fn index(&self, id: Id) -> Result<Val<'b>> {
        Ok(self.scalar(id, Class::Integer)?.resize_signed(Type::I32))
    }

    pub(super) fn constant(&self, id: Id) -> Result<u64> {
        self.scalar(id, Class::Integer)?.constant().ok_or_else(|| malformed(format!("%{id} should be a constant")))
    }

    /// `N` operands of one type, from a position on.
    pub(super) fn alike<const N: usize>(
        &self,
        inst: &Instruction,
        first: usize,
        class: Class,
    ) -> Result<[Scalars<'b>; N]> {
        let leader = self.components(inst.id(first)?, class)?;
        let mut operands = std::array::from_fn(|_| leader.clone());
        for (position, operand) in operands.iter_mut().enumerate().skip(1) {
            *operand = self.components(inst.id(first + position)?, Class::Only(leader[0].ty()))?;
            require(operand.len() == leader.len(), "the operands differ in size")?;
        }
        Ok(operands)
    }

    /// Applies a formula to each component of `N` operands of one type.
    pub(super) fn map<const N: usize>(
        &self,
        inst: &Instruction,
        first: usize,
        class: Class,
        formula: impl Fn([Val<'b>; N]) -> Val<'b>,
    ) -> Result<Vals<'b>> {
        let operands: [Scalars; N] = self.alike(inst, first, class)?;
        Ok((0..operands[0].len()).map(|at| formula(operands.each_ref().map(|operand| operand[at]))).collect())
    }

    /// The type of the scalars in an instruction's result.
    pub(super) fn result_scalar(&self, inst: &Instruction, class: Class) -> Result<Type> {
        let ty = self.ty(inst.result_type)?.scalar()?;
        if class.admits(ty) { Ok(ty) } else { Err(malformed(format!("the type of the result should be {class:?}"))) }
    }

    pub(super) fn zeros(&self, ty: &Ty) -> Result<Vals<'b>> {
        Ok(ty.leaves(MatrixLayout::default())?.iter().map(|&(_, ty)| self.b.constant(ty, 0)).collect())
    }

    pub(super) fn check(&mut self, scalars: &[Val<'b>], ty: &Ty) -> Result<()> {
        let leaves = ty.leaves(MatrixLayout::default())?;
        self.spend(ty.weight)?;
        require(
            leaves.iter().map(|&(_, ty)| ty).eq(scalars.iter().map(|scalar| scalar.ty())),
            "a value has the wrong type",
        )
    }

    /// Gives an instruction its result, and says that it is handled.
    pub(super) fn define(&mut self, inst: &Instruction, scalars: &[Val<'b>]) -> Result<bool> {
        let ty = self.ty(inst.result_type)?;
        self.check(scalars, &ty)?;
        let Kind::Pointer { class, pointee } = ty.kind else {
            return self.define_item(inst, Item::Value(ty, scalars.into()));
        };
        let address = match *scalars {
            [base, size, offset] => {
                let access = if class == StorageClass::Workgroup { Access::Local } else { Access::Global };
                Address { offset, ..Address::start_of(Buffer { base, size, access }) }
            }
            _ => Address::physical(scalars[0]),
        };
        self.define_item(
            inst,
            Item::Pointer(Pointer { pointee: self.pointee(pointee)?, target: Target::Memory(address) }),
        )
    }

    pub(super) fn define_item(&mut self, inst: &Instruction, item: Item<'b>) -> Result<bool> {
        self.items.insert(inst.result, item);
        Ok(true)
    }
}
