//! The instructions on whole cooperative matrices. To all others, such a matrix is a vector of the lane's elements.

use rspirv::dr::Operand;
use rspirv::spirv::{CooperativeMatrixLayout as Layout, CooperativeMatrixOperands as Flags, Op, Scope};

use super::instruction::{Id, Instruction};
use super::item::Class;
use super::types::{Kind, Sequence, Ty};
use super::{Translator, malformed, require};
use crate::math::cooperative::{Extent, Lines, MAX_SIDE, Workspace};
use crate::math::{self, resize_float};
use crate::{Buffer, Convert, Error, Result, Stage, Type, Val, Vals};

fn extent_of(ty: &Ty) -> Result<Extent> {
    match ty.kind {
        Kind::Cooperative(_, extent) => Ok(extent),
        _ => Err(malformed("expected a cooperative matrix")),
    }
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn cooperative_type(&self, inst: &Instruction) -> Result<Kind> {
        let element = self.ty(inst.id(0)?)?;
        require(matches!(element.kind, Kind::Scalar { ty, .. } if ty != Type::Bool), "the elements are not numbers")?;
        let [scope, rows, columns] = [1, 2, 3].map(|position| self.constant(inst.id(position)?));
        if scope? != Scope::Subgroup as u64 || self.options.stage != Stage::Compute {
            return Err(Error::Unsupported("a cooperative matrix of anything but a compute subgroup".into()));
        }
        let (rows, columns) = (rows?, columns?);
        let suits = |side: u64| side.is_power_of_two() && (8..=MAX_SIDE.into()).contains(&side);
        if !suits(rows) || !suits(columns) {
            return Err(Error::Unsupported(format!("a cooperative matrix of {rows} by {columns}")));
        }
        let extent = Extent { rows: rows as u32, columns: columns as u32 };
        Ok(Kind::Cooperative(Sequence { len: extent.len() / self.b.width(), stride: element.size, element }, extent))
    }

    pub(super) fn cooperative(&mut self, inst: &Instruction) -> Result<bool> {
        let result = match inst.op {
            Op::CooperativeMatrixLengthKHR => {
                Vals::from_elem(self.b.u32(extent_of(&*self.ty(inst.id(0)?)?)?.len() / self.b.width()), 1)
            }
            Op::CooperativeMatrixLoadKHR => {
                let ty = self.ty(inst.result_type)?;
                let lines = self.lines(inst, 1, &ty)?;
                self.workspace().load(&lines)
            }
            Op::CooperativeMatrixStoreKHR => {
                let (ty, elements) = self.typed(inst.id(1)?)?;
                let lines = self.lines(inst, 2, &ty)?;
                self.workspace().store(&lines, &elements);
                return Ok(true);
            }
            Op::CooperativeMatrixMulAddKHR => self.multiply_add(inst)?,
            _ => return Ok(false),
        };
        self.define(inst, &result)
    }

    fn workspace(&mut self) -> Workspace<'b> {
        *self.workspace.get_or_insert_with(|| Workspace::new(self.b))
    }

    /// Where a load or a store finds its matrix. The layout is at `position`, and the stride follows.
    fn lines(&self, inst: &Instruction, position: usize, matrix: &Ty) -> Result<Lines<'b>> {
        let (extent, ty) = (extent_of(matrix)?, matrix.scalar()?);
        let pointer =
            self.pointer_as(inst.id(0)?, || Ok(matrix.sequence().expect("it has elements").element.clone()))?;
        let address = pointer.address()?;
        let is_column_major = match Layout::from_u32(self.constant(inst.id(position)?)? as u32) {
            Some(Layout::RowMajorKHR) => false,
            Some(Layout::ColumnMajorKHR) => true,
            _ => return Err(Error::Unsupported("a matrix layout other than rows or columns".into())),
        };
        let stride = self.index(inst.id(position + 1)?)?.read_first().resize(Type::I64) * pointer.pointee.size;
        let Buffer { base, size, access } = address.shared_buffer();
        let buffer = Buffer { base: base.read_first(), size: size.read_first(), access };
        Ok(Lines { buffer, offset: address.offset.read_first(), stride, ty, extent, is_column_major })
    }

    /// The elements of a factor as `F32`s, which hold them exactly.
    fn factor(&self, id: Id, is_signed: bool) -> Result<(Extent, Vals<'b>)> {
        let (ty, elements) = self.typed(id)?;
        let convert: fn(Val<'b>) -> Val<'b> = match ty.scalar()? {
            Type::F16 | Type::F32 => |x| resize_float(x, Type::F32),
            Type::I8 if is_signed => |x| x.resize_signed(Type::I32).to_f32(),
            Type::I8 => |x| x.resize(Type::I32).to_f32(),
            other => return Err(Error::Unsupported(format!("a product of cooperative matrices of {other:?}"))),
        };
        Ok((extent_of(&ty)?, elements.iter().copied().map(convert).collect()))
    }

    fn multiply_add(&mut self, inst: &Instruction) -> Result<Vals<'b>> {
        let flags = match inst.operands.get(3) {
            Some(&Operand::CooperativeMatrixOperands(flags)) => flags,
            _ => Flags::empty(),
        };
        let (left_extent, left) = self.factor(inst.id(0)?, flags.contains(Flags::MATRIX_A_SIGNED_COMPONENTS_KHR))?;
        let (right_extent, right) = self.factor(inst.id(1)?, flags.contains(Flags::MATRIX_B_SIGNED_COMPONENTS_KHR))?;
        let (extent, ty) = (extent_of(&self.typed(inst.id(2)?)?.0)?, self.result_scalar(inst, Class::Number)?);
        let (addends, inner) = (self.components(inst.id(2)?, Class::Number)?, left_extent.columns);
        require(
            (left_extent.rows, inner, right_extent.columns) == (extent.rows, right_extent.rows, extent.columns)
                && addends[0].ty().is_float() == ty.is_float(),
            "the matrices do not match",
        )?;
        let workspace = self.workspace();
        let multiply_add = |addends: Vals<'b>| workspace.multiply_add(extent, inner, [&left, &right], &addends);
        if ty.is_float() {
            let sums = multiply_add(addends.iter().map(|&addend| resize_float(addend, Type::F32)).collect());
            return Ok(sums.into_iter().map(|sum| resize_float(sum, ty)).collect());
        }
        // So few products of bytes sum to less than 2^24, and so exactly.
        let products = multiply_add(Vals::from_elem(self.b.f32(0.0), addends.len()));
        let is_signed = flags.contains(Flags::MATRIX_RESULT_SIGNED_COMPONENTS_KHR);
        let extend =
            if flags.contains(Flags::MATRIX_C_SIGNED_COMPONENTS_KHR) { Val::resize_signed } else { Val::resize };
        let add = |(product, &addend): (Val<'b>, &Val<'b>)| {
            let product = product.convert(Convert::FloatToSigned, Type::I32).resize_signed(ty);
            match flags.contains(Flags::SATURATING_ACCUMULATION_KHR) {
                true => math::saturating_add(product, extend(addend, ty), is_signed),
                false => product + extend(addend, ty),
            }
        };
        Ok(products.into_iter().zip(&*addends).map(add).collect())
    }
}
