//! Types, and their layouts in memory. What has no explicit layout is packed, each scalar aligned to its size.

use std::rc::Rc;

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Dim, Op, StorageClass};
use smallvec::SmallVec;

use super::decoration::Decorations;
use super::instruction::{Id, Instruction};
use super::{Translator, malformed, require};
use crate::frontend::ImageType;
use crate::limits::{MAX_NESTING, MAX_VALUE_SIZE};
use crate::math::cooperative::Extent;
use crate::shader::Dimension;
use crate::storage::Shape;
use crate::{Error, Result, Type};

/// What a pointer is as a value, with each scalar's offset: an address, or else its buffer's base and size and an offset.
fn pointer_leaves(class: StorageClass) -> &'static [(u32, Type)] {
    let leaves = &[(0, Type::I64), (8, Type::I32), (12, Type::I32)];
    if class == StorageClass::PhysicalStorageBuffer { &leaves[..1] } else { leaves }
}

pub(super) struct Ty {
    pub id: Id,
    pub kind: Kind,
    /// The number of scalars in a value.
    pub count: usize,
    /// The number of scalars and aggregates in a value.
    pub weight: usize,
    /// Bytes in memory.
    pub size: u32,
    pub align: u32,
    depth: usize,
}

pub(super) enum Kind {
    Scalar {
        ty: Type,
        signed: bool,
    },
    Vector(Sequence),
    /// A sequence of columns.
    Matrix(Sequence),
    Array(Sequence),
    /// One lane's share of a cooperative matrix.
    Cooperative(Sequence, Extent),
    Struct(Vec<Member>),
    Pointer {
        class: StorageClass,
        /// It may be declared later, and contain this pointer. An untyped pointer has none.
        pointee: Option<Id>,
    },
    /// An image, with or without a sampler.
    Image(ImageType),
    Sampler,
    Void,
}

pub(super) struct Sequence {
    pub element: Rc<Ty>,
    /// Zero for a runtime array.
    pub len: u32,
    pub stride: u32,
}

pub(super) struct Member {
    pub ty: Rc<Ty>,
    pub decorations: Decorations,
    /// Its position among the struct's scalars.
    pub first: usize,
    pub offset: u32,
    pub matrices: MatrixLayout,
}

/// The strides that a struct member gives to the matrices in it, in place of those of their types.
#[derive(Clone, Copy, Default)]
pub(super) struct MatrixLayout {
    column_stride: Option<u32>,
    component_stride: Option<u32>,
}

/// The byte offset and the type of each scalar of a value.
pub(super) type Leaves = SmallVec<[(u32, Type); 4]>;

/// The type in which memory holds a scalar.
pub(super) fn stored(ty: Type) -> Type {
    if ty == Type::Bool { Type::I32 } else { ty }
}

impl Ty {
    fn new(id: Id, kind: Kind) -> Self {
        let mut ty = Self { id, kind: Kind::Void, count: 0, weight: 1, size: 0, align: 1, depth: 0 };
        match &kind {
            Kind::Scalar { ty: scalar, .. } => {
                (ty.count, ty.size, ty.align) = (1, stored(*scalar).bytes(), stored(*scalar).bytes())
            }
            Kind::Pointer { class, .. } => {
                let leaves = pointer_leaves(*class);
                (ty.count, ty.size, ty.align) = (leaves.len(), leaves.iter().map(|(_, ty)| ty.bytes()).sum(), 8);
            }
            Kind::Vector(sequence)
            | Kind::Matrix(sequence)
            | Kind::Array(sequence)
            | Kind::Cooperative(sequence, _) => {
                ty.contain(&sequence.element, sequence.len as usize, sequence.stride.saturating_mul(sequence.len));
            }
            Kind::Struct(members) => members.iter().for_each(|member| ty.contain(&member.ty, 1, member.end())),
            Kind::Image(_) | Kind::Sampler | Kind::Void => {}
        }
        Self { kind, size: align_up(ty.size, ty.align), ..ty }
    }

    fn contain(&mut self, part: &Self, copies: usize, end: u32) {
        self.count = self.count.saturating_add(part.count.saturating_mul(copies));
        self.weight = self.weight.saturating_add(part.weight.saturating_mul(copies));
        self.size = self.size.max(end);
        self.align = self.align.max(part.align);
        self.depth = self.depth.max(part.depth + 1);
    }

    pub fn sequence(&self) -> Option<&Sequence> {
        match &self.kind {
            Kind::Vector(sequence)
            | Kind::Matrix(sequence)
            | Kind::Array(sequence)
            | Kind::Cooperative(sequence, _) => Some(sequence),
            _ => None,
        }
    }

    pub fn member(&self, index: Option<u64>) -> Result<&Member> {
        let Kind::Struct(members) = &self.kind else {
            return Err(malformed("an index goes into something that has no parts"));
        };
        index.and_then(|index| members.get(index as usize)).ok_or_else(|| malformed("the struct has no such member"))
    }

    /// The type of the scalars in a scalar, a vector or a matrix.
    pub fn scalar(&self) -> Result<Type> {
        match &self.kind {
            Kind::Scalar { ty, .. } => Ok(*ty),
            Kind::Vector(sequence) | Kind::Matrix(sequence) | Kind::Cooperative(sequence, _) => {
                sequence.element.scalar()
            }
            _ => Err(malformed("expected a scalar, a vector or a matrix")),
        }
    }

    /// The distance in bytes between the elements of a sequence.
    pub fn stride(&self, matrices: MatrixLayout) -> u32 {
        match &self.kind {
            Kind::Vector(sequence) => matrices.component_stride.unwrap_or(sequence.stride),
            Kind::Matrix(sequence) => matrices.column_stride.unwrap_or(sequence.stride),
            Kind::Array(sequence) | Kind::Cooperative(sequence, _) => sequence.stride,
            _ => 0,
        }
    }

    pub fn leaves(&self, matrices: MatrixLayout) -> Result<Leaves> {
        self.check_size()?;
        let mut leaves = Leaves::new();
        self.add_leaves(0, matrices, &mut leaves);
        Ok(leaves)
    }

    fn add_leaves(&self, offset: u32, matrices: MatrixLayout, leaves: &mut Leaves) {
        match &self.kind {
            Kind::Scalar { ty, .. } => leaves.push((offset, *ty)),
            Kind::Pointer { class, .. } => {
                leaves.extend(pointer_leaves(*class).iter().map(|&(at, ty)| (offset.wrapping_add(at), ty)));
            }
            Kind::Vector(sequence)
            | Kind::Matrix(sequence)
            | Kind::Array(sequence)
            | Kind::Cooperative(sequence, _) => {
                for index in 0..sequence.len {
                    sequence.element.add_leaves(
                        offset.wrapping_add(index.wrapping_mul(self.stride(matrices))),
                        matrices,
                        leaves,
                    );
                }
            }
            Kind::Struct(members) => {
                members.iter().for_each(|member| {
                    member.ty.add_leaves(offset.wrapping_add(member.offset), member.matrices, leaves)
                });
            }
            Kind::Image(_) | Kind::Sampler | Kind::Void => {}
        }
    }

    pub fn shape(&self) -> Result<Shape> {
        self.check_size()?;
        Ok(match &self.kind {
            Kind::Scalar { ty, .. } => Shape::Vector(*ty, 1),
            Kind::Array(Sequence { len: 0, .. }) => return Err(malformed("a runtime array is outside any buffer")),
            Kind::Vector(sequence) => Shape::Vector(self.scalar()?, sequence.len),
            Kind::Matrix(sequence) | Kind::Array(sequence) | Kind::Cooperative(sequence, _) => {
                Shape::Array(Box::new(sequence.element.shape()?), sequence.len)
            }
            Kind::Struct(members) => {
                Shape::Struct(members.iter().map(|member| member.ty.shape()).collect::<Result<_>>()?)
            }
            Kind::Pointer { class, .. } => {
                Shape::Struct(pointer_leaves(*class).iter().map(|&(_, ty)| Shape::Vector(ty, 1)).collect())
            }
            Kind::Image(_) | Kind::Sampler | Kind::Void => Shape::Struct(Vec::new()),
        })
    }

    fn check_size(&self) -> Result<()> {
        if self.weight > MAX_VALUE_SIZE {
            return Err(Error::TooLarge(format!("a value or a private variable has more than {MAX_VALUE_SIZE} parts")));
        }
        Ok(())
    }
}

impl Member {
    fn new(ty: Rc<Ty>, decorations: Decorations, previous: Option<&Self>) -> Self {
        let mut inner = &*ty;
        while let Kind::Array(sequence) = &inner.kind {
            inner = &sequence.element;
        }
        let matrices = match (&inner.kind, decorations.get(Decoration::MatrixStride)) {
            (Kind::Matrix(_), stride @ Some(_)) if decorations.has(Decoration::RowMajor) => {
                MatrixLayout { column_stride: Some(inner.align), component_stride: stride }
            }
            (Kind::Matrix(_), stride) => MatrixLayout { column_stride: stride, component_stride: None },
            _ => MatrixLayout::default(),
        };
        let offset = decorations.get(Decoration::Offset).unwrap_or(align_up(previous.map_or(0, Self::end), ty.align));
        let first = previous.map_or(0, |previous| previous.first.saturating_add(previous.ty.count));
        Self { ty, decorations, first, offset, matrices }
    }

    fn end(&self) -> u32 {
        let size = match &self.ty.kind {
            Kind::Matrix(columns) => {
                let span =
                    |ty: &Ty| ty.stride(self.matrices).saturating_mul(ty.sequence().map_or(0, |sequence| sequence.len));
                span(&self.ty).max(span(&columns.element))
            }
            _ => self.ty.size,
        };
        self.offset.saturating_add(size)
    }
}

fn align_up(offset: u32, align: u32) -> u32 {
    offset.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

impl Translator<'_, '_> {
    pub(super) fn ty(&self, id: Id) -> Result<Rc<Ty>> {
        self.types.get(&id).cloned().ok_or_else(|| malformed(format!("%{id} is not a type")))
    }

    /// What a pointer type leads to, which is void if it is untyped.
    pub(super) fn pointee(&self, id: Option<Id>) -> Result<Rc<Ty>> {
        id.map_or_else(|| Ok(Rc::new(Ty::new(0, Kind::Void))), |id| self.ty(id))
    }

    pub(super) fn declare_type(&mut self, inst: &Instruction) -> Result<bool> {
        let kind = match (inst.op, &inst.operands[..]) {
            (Op::TypeVoid | Op::TypeFunction, _) => Kind::Void,
            (Op::TypeBool, _) => Kind::Scalar { ty: Type::Bool, signed: false },
            (Op::TypeInt, _) => {
                let ty = Type::int(inst.literal(0)?).ok_or_else(|| malformed("integers have 8, 16, 32 or 64 bits"))?;
                Kind::Scalar { ty, signed: inst.literal(1)? != 0 }
            }
            (Op::TypeFloat, _) => {
                let bits = inst.literal(0)?;
                let ty = [Type::F16, Type::F32, Type::F64].into_iter().find(|ty| ty.bits() == bits);
                Kind::Scalar { ty: ty.ok_or_else(|| malformed("floats have 16, 32 or 64 bits"))?, signed: false }
            }
            (Op::TypeVector, _) => {
                Kind::Vector(self.short_sequence(inst, |element| matches!(element, Kind::Scalar { .. }))?)
            }
            (Op::TypeMatrix, _) => {
                Kind::Matrix(self.short_sequence(inst, |element| matches!(element, Kind::Vector(_)))?)
            }
            (Op::TypeArray | Op::TypeRuntimeArray, _) => {
                let element = self.ty(inst.id(0)?)?;
                let stride = self.module.decorations.of(inst.result).get(Decoration::ArrayStride);
                let len = if inst.op == Op::TypeArray { self.constant(inst.id(1)?)? } else { 0 };
                require(len > 0 || inst.op == Op::TypeRuntimeArray, "the array is empty")?;
                Kind::Array(Sequence {
                    len: len.try_into().unwrap_or(u32::MAX),
                    stride: stride.unwrap_or(element.size),
                    element,
                })
            }
            (Op::TypeStruct, _) => {
                let mut members = Vec::new();
                for (index, ty) in (0..).zip(inst.ids(0)) {
                    let decorations = self.module.decorations.of_member(inst.result, index).clone();
                    members.push(Member::new(self.ty(ty)?, decorations, members.last()));
                }
                Kind::Struct(members)
            }
            (Op::TypePointer | Op::TypeUntypedPointerKHR, &[Operand::StorageClass(class), ..]) => {
                Kind::Pointer { class, pointee: inst.id(1).ok() }
            }
            (Op::TypeCooperativeMatrixKHR, _) => self.cooperative_type(inst)?,
            (Op::TypeImage, &[_, Operand::Dim(dim), ..]) => Kind::Image(ImageType {
                dimension: dimension(dim)?,
                arrayed: inst.literal(3)? != 0,
                multisampled: inst.literal(4)? != 0,
            }),
            (Op::TypeSampledImage, _) => match self.ty(inst.id(0)?)?.kind {
                Kind::Image(image) => Kind::Image(image),
                _ => return Err(malformed("expected an image type")),
            },
            (Op::TypeSampler, _) => Kind::Sampler,
            _ => return Ok(false),
        };
        let ty = Ty::new(inst.result, kind);
        if ty.depth > MAX_NESTING {
            return Err(Error::TooLarge(format!("types nest more than {MAX_NESTING} deep")));
        }
        self.types.insert(inst.result, Rc::new(ty));
        Ok(true)
    }

    fn short_sequence(&self, inst: &Instruction, suits: fn(&Kind) -> bool) -> Result<Sequence> {
        let (element, len) = (self.ty(inst.id(0)?)?, inst.literal(1)?);
        require(
            suits(&element.kind) && (2..=4).contains(&len),
            "a vector has 2 to 4 scalars, and a matrix 2 to 4 vectors",
        )?;
        Ok(Sequence { len, stride: element.size, element })
    }
}

fn dimension(dim: Dim) -> Result<Dimension> {
    Ok(match dim {
        Dim::Dim1D => Dimension::D1,
        Dim::Dim2D => Dimension::D2,
        Dim::Dim3D => Dimension::D3,
        Dim::DimCube => Dimension::Cube,
        Dim::DimBuffer => Dimension::Buffer,
        Dim::DimSubpassData => Dimension::Subpass,
        other => return Err(Error::Unsupported(format!("image dimension {other:?}"))),
    })
}
