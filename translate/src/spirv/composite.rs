//! Instructions that only move scalars about.

use std::iter::zip;
use std::ops::Range;

use rspirv::spirv::Op;

use super::image::Handle;
use super::instruction::Instruction;
use super::item::{Class, Item, Pointer, Target};
use super::types::{Kind, Ty};
use super::{Translator, malformed, require};
use crate::math::matrix;
use crate::{Result, Vals, storage};

/// The scalars that the literal indices of an instruction pick out of a composite.
fn part(mut ty: &Ty, inst: &Instruction, first_index: usize) -> Result<Range<usize>> {
    let mut start = 0;
    for position in first_index..inst.operands.len() {
        let index = inst.literal(position)?;
        if let Some(sequence) = ty.sequence() {
            require(index < sequence.len, "an index is out of range")?;
            ty = &sequence.element;
            start += index as usize * ty.count;
        } else {
            let member = ty.member(Some(index.into()))?;
            ty = &member.ty;
            start += member.first;
        }
    }
    Ok(start..start + ty.count)
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn composite(&mut self, inst: &Instruction) -> Result<bool> {
        let result: Vals = match inst.op {
            Op::Undef | Op::ConstantNull => self.zeros(&*self.ty(inst.result_type)?)?,
            Op::AssumeTrueKHR => return Ok(true),
            Op::CopyObject | Op::ExpectKHR => return self.define_item(inst, self.item(inst.id(0)?)?.clone()),
            Op::CopyLogical => self.scalars(inst.id(0)?)?[..].into(),
            Op::CompositeConstructReplicateEXT
            | Op::ConstantCompositeReplicateEXT
            | Op::SpecConstantCompositeReplicateEXT => self.replicate(inst)?,
            Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite
                if matches!(self.ty(inst.result_type)?.kind, Kind::Cooperative(..)) =>
            {
                self.replicate(inst)?
            }
            Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => {
                let mut scalars = Vals::new();
                for id in inst.ids(0) {
                    let part = self.scalars(id)?;
                    self.spend(part.len())?;
                    scalars.extend_from_slice(&part);
                }
                scalars
            }
            Op::CompositeExtract => {
                if let Item::Handle(array) = self.item(inst.id(0)?)? {
                    return self.define_item(inst, Item::Handle(self.handle_element(array, inst)?));
                }
                let (ty, scalars) = self.typed(inst.id(0)?)?;
                scalars[part(&ty, inst, 1)?].into()
            }
            Op::CompositeInsert => {
                let (ty, scalars) = self.typed(inst.id(1)?)?;
                let (range, new) = (part(&ty, inst, 2)?, self.scalars(inst.id(0)?)?);
                [&scalars[..range.start], &new, &scalars[range.end..]].concat().into()
            }
            Op::VectorShuffle => {
                let both =
                    [self.components(inst.id(0)?, Class::Any)?, self.components(inst.id(1)?, Class::Any)?].concat();
                let select = |position| match inst.literal(position)? {
                    u32::MAX => Ok(both[0].like(0)),
                    index => both.get(index as usize).copied().ok_or_else(|| malformed("a component is out of range")),
                };
                (2..inst.operands.len()).map(select).collect::<Result<_>>()?
            }
            Op::VectorExtractDynamic => {
                Vals::from_elem(storage::pick(&self.components(inst.id(0)?, Class::Any)?, self.index(inst.id(1)?)?), 1)
            }
            Op::VectorInsertDynamic => {
                let vector = self.components(inst.id(0)?, Class::Any)?;
                storage::replace(
                    &vector,
                    self.index(inst.id(2)?)?,
                    self.scalar(inst.id(1)?, Class::Only(vector[0].ty()))?,
                )
            }
            Op::Transpose => {
                let (scalars, columns) = self.matrix(inst.id(0)?)?;
                matrix::transpose(&scalars, scalars.len() / columns)
            }
            Op::Select => {
                let ty = self.ty(inst.result_type)?;
                let (if_true, if_false) = (self.scalars_for(inst.id(1)?, &ty)?, self.scalars_for(inst.id(2)?, &ty)?);
                let conditions = self.components(inst.id(0)?, Class::Boolean)?;
                require([1, ty.count].contains(&conditions.len()), "the condition has the wrong size")?;
                zip(conditions.iter().cycle(), zip(&*if_true, &*if_false))
                    .map(|(holds, (&a, &b))| holds.select(a, b))
                    .collect()
            }
            _ => return Ok(false),
        };
        self.define(inst, &result)
    }

    /// A composite whose parts are all the one operand.
    fn replicate(&mut self, inst: &Instruction) -> Result<Vals<'b>> {
        let (ty, part) = (self.ty(inst.result_type)?, self.scalars(inst.id(0)?)?);
        self.spend(ty.weight)?;
        Ok(part.iter().copied().cycle().take(ty.count).collect())
    }

    fn handle_element(&self, array: &Handle<'b>, inst: &Instruction) -> Result<Handle<'b>> {
        let whole = Pointer { pointee: array.ty.clone(), target: Target::Descriptor(array.descriptor) };
        let step = |pointer, position| self.step(pointer, self.b.u32(inst.literal(position)?));
        match (1..inst.operands.len()).try_fold(whole, step)? {
            Pointer { pointee, target: Target::Descriptor(descriptor) } => {
                Ok(Handle { ty: pointee, descriptor, sampler: descriptor })
            }
            _ => Err(malformed("an array of buffers is not a value")),
        }
    }
}
