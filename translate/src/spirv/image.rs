//! Image instructions, which all become the one intrinsic.

use std::iter::zip;
use std::rc::Rc;

use rspirv::dr;
use rspirv::spirv::{ImageOperands, Op};

use super::instruction::{Id, Instruction};
use super::item::Class::{self, Float, Integer, Number};
use super::item::{Descriptor, Item, Pointer, Target};
use super::types::{Kind, Ty};
use super::{Translator, malformed, require};
use crate::frontend::{Element, Request};
use crate::math::packing::reinterpret;
use crate::math::resize_float;
use crate::shader::{BuiltIn, Dimension, ImageAction, Operand};
use crate::{Result, Stage, Type, Val, Vals};

/// An image, a sampler, a sampled image, or an array of them.
#[derive(Clone)]
pub(super) struct Handle<'b> {
    pub ty: Rc<Ty>,
    pub descriptor: Descriptor<'b>,
    /// The same descriptor, unless `OpSampledImage` gave another.
    pub sampler: Descriptor<'b>,
}

impl<'b> Request<'b> {
    fn of(ty: &Ty, descriptor: Descriptor<'b>, sampler: Option<Descriptor<'b>>) -> Result<Self> {
        let Kind::Image(image) = ty.kind else { return Err(malformed("expected an image")) };
        let element = |Descriptor { binding, index, .. }| Element { binding, index };
        Ok(Self::new(image, element(descriptor), sampler.map(element)))
    }

    /// What coordinates and the level of detail are given in.
    fn class(&self) -> Class {
        if self.sampler.is_some() { Float } else { Integer }
    }

    fn add_axes(&mut self, operand: fn(u8) -> Operand, values: &[Val<'b>]) -> Result<()> {
        require(values.len() >= self.axes(), "an operand has too few components for the image")?;
        self.add_each(operand, values);
        Ok(())
    }
}

/// A number as an `F32` or an `I32`.
fn widen(value: Val<'_>) -> Val<'_> {
    if value.ty().is_float() { resize_float(value, Type::F32) } else { value.resize_signed(Type::I32) }
}

/// A texel of 64 bits has only red, in its first two words. The third is zero.
fn join_red<'b>(words: &[Val<'b>]) -> Vals<'b> {
    Vals::from([reinterpret(words, Type::I64)[0], words[2], words[2], words[3]])
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn image(&mut self, inst: &Instruction) -> Result<bool> {
        let words = match inst.op {
            Op::SampledImage => {
                let sampler = self.handle(inst.id(1)?)?.descriptor;
                return self.define_item(inst, Item::Handle(Handle { sampler, ..self.handle(inst.id(0)?)? }));
            }
            Op::Image => return self.define_item(inst, Item::Handle(self.handle(inst.id(0)?)?)),
            Op::ImageTexelPointer => return self.define_item(inst, Item::Pointer(self.texel_pointer(inst)?)),
            Op::ImageWrite => return self.write_texel(inst).map(|()| true),
            Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod => self.sample(inst, false, false)?,
            Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod => self.sample(inst, false, true)?,
            Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod => self.sample(inst, true, false)?,
            Op::ImageSampleProjDrefImplicitLod | Op::ImageSampleProjDrefExplicitLod => self.sample(inst, true, true)?,
            Op::ImageGather => self.located(inst, true, 3)?.gather(self.constant(inst.id(2)?)?.min(3) as u8),
            Op::ImageDrefGather => {
                let mut request = self.located(inst, true, 3)?;
                request.add(Operand::Reference, widen(self.scalar(inst.id(2)?, Float)?));
                request.gather(0)
            }
            Op::ImageFetch | Op::ImageRead => {
                let request = self.located(inst, false, 2)?;
                let fetches = inst.op == Op::ImageFetch || request.image.dimension == Dimension::Subpass;
                let words = request.emit(if fetches { ImageAction::Fetch } else { ImageAction::Read }, 4);
                if self.result_scalar(inst, Number)? == Type::I64 { join_red(&words) } else { words }
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                let mut request = self.request(inst, false)?;
                if inst.op == Op::ImageQuerySizeLod {
                    request.add(Operand::Lod, self.index(inst.id(1)?)?);
                }
                request.size()
            }
            Op::ImageQueryLevels => self.request(inst, false)?.emit(ImageAction::Levels, 1),
            Op::ImageQuerySamples => self.request(inst, false)?.emit(ImageAction::Samples, 1),
            Op::ImageQueryLod => {
                let mut request = self.request(inst, true)?;
                request.add_axes(Operand::Coord, &self.widened(inst.id(1)?, Float)?)?;
                request.emit(ImageAction::QueryLod, 2)
            }
            _ => return Ok(false),
        };
        let ty = self.result_scalar(inst, Number)?;
        let narrow =
            |word: Val<'b>| if ty.is_float() { resize_float(word.bitcast(Type::F32), ty) } else { word.resize(ty) };
        let result: Vals = words.into_iter().take(self.ty(inst.result_type)?.count).map(narrow).collect();
        self.define(inst, &result)
    }

    fn handle(&self, id: Id) -> Result<Handle<'b>> {
        match self.item(id)? {
            Item::Handle(handle) => Ok(handle.clone()),
            _ => Err(malformed(format!("%{id} is not an image or a sampler"))),
        }
    }

    fn widened(&self, id: Id, class: Class) -> Result<Vals<'b>> {
        Ok(self.components(id, class)?.iter().copied().map(widen).collect())
    }

    fn request(&self, inst: &Instruction, samples: bool) -> Result<Request<'b>> {
        let handle = self.handle(inst.id(0)?)?;
        Request::of(&handle.ty, handle.descriptor, samples.then_some(handle.sampler))
    }

    /// A request with the instruction's coordinates, and the optional operands that start at `options`.
    fn located(&self, inst: &Instruction, samples: bool, options: usize) -> Result<Request<'b>> {
        let mut request = self.request(inst, samples)?;
        let coordinates = self.widened(inst.id(1)?, request.class())?;
        self.add_coordinates(&mut request, &coordinates)?;
        self.add_options(&mut request, inst, options)?;
        Ok(request)
    }

    fn add_coordinates(&self, request: &mut Request<'b>, coordinates: &[Val<'b>]) -> Result<()> {
        if request.image.dimension == Dimension::Subpass {
            require(
                self.options.stage == Stage::Fragment && request.sampler.is_none(),
                "an input attachment is misused",
            )?;
            let position = zip(0..2, coordinates)
                .map(|(axis, &offset)| self.b.built_in(BuiltIn::FragCoord, axis).to_i32() + offset);
            request.add(Operand::Layer, self.b.built_in(BuiltIn::Layer, 0));
            return request.add_axes(Operand::Coord, &position.collect::<Vals>());
        }
        let count = request.axes() + usize::from(request.has_layer());
        require(coordinates.len() >= count, "the coordinate has too few components for the image")?;
        request.add_position(coordinates);
        Ok(())
    }

    fn add_options(&self, request: &mut Request<'b>, inst: &Instruction, position: usize) -> Result<()> {
        let Some(dr::Operand::ImageOperands(flags)) = inst.operands.get(position) else { return Ok(()) };
        let mut ids = inst.ids(position + 1);
        let mut next = || ids.next().ok_or_else(|| malformed("an image operand is missing"));
        for flag in flags.iter() {
            match flag {
                ImageOperands::BIAS => request.add(Operand::Bias, widen(self.scalar(next()?, Float)?)),
                ImageOperands::LOD => request.add(Operand::Lod, widen(self.scalar(next()?, request.class())?)),
                ImageOperands::GRAD => {
                    request.add_axes(Operand::GradX, &self.widened(next()?, Float)?)?;
                    request.add_axes(Operand::GradY, &self.widened(next()?, Float)?)?;
                }
                ImageOperands::CONST_OFFSET | ImageOperands::OFFSET => {
                    request.add_axes(Operand::Offset, &self.widened(next()?, Integer)?)?;
                }
                ImageOperands::CONST_OFFSETS | ImageOperands::OFFSETS => {
                    let offsets = self.scalars(next()?)?;
                    require(
                        offsets.len() == 8 && offsets.iter().all(|offset| offset.ty().is_int()),
                        "expected four offsets",
                    )?;
                    request.gather_offsets = offsets.iter().copied().map(widen).collect();
                }
                ImageOperands::SAMPLE => request.add(Operand::Sample, self.index(next()?)?),
                ImageOperands::MIN_LOD => request.add(Operand::MinLod, widen(self.scalar(next()?, Float)?)),
                ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE => _ = next()?,
                _ => {}
            }
        }
        Ok(())
    }

    fn sample(&self, inst: &Instruction, projects: bool, compares: bool) -> Result<Vals<'b>> {
        let mut request = self.request(inst, true)?;
        let coordinates = self.widened(inst.id(1)?, Float)?;
        let divisor =
            projects.then(|| coordinates.get(request.axes()).ok_or_else(|| malformed("the divisor is missing")));
        let scale = divisor.transpose()?.map(|&divisor| 1.0 / divisor);
        let project = |value: Val<'b>| scale.map_or(value, |scale| value * scale);
        self.add_coordinates(&mut request, &coordinates.iter().copied().map(project).collect::<Vals>())?;
        if compares {
            request.add(Operand::Reference, project(widen(self.scalar(inst.id(2)?, Float)?)));
        }
        self.add_options(&mut request, inst, 2 + usize::from(compares))?;
        Ok(request.emit(ImageAction::Sample, 4))
    }

    fn write_texel(&self, inst: &Instruction) -> Result<()> {
        let mut request = self.located(inst, false, 3)?;
        let texel = match self.components(inst.id(2)?, Number)?.first() {
            Some(&red) if red.ty() == Type::I64 => reinterpret(&[red], Type::I32),
            _ => self.widened(inst.id(2)?, Number)?,
        };
        for component in 0..4 {
            let word = texel.get(usize::from(component)).map_or(self.b.u32(0), |value| value.to_bits());
            request.add(Operand::Texel(component), word);
        }
        self.b.unless_helper(self.options.stage, None, || request.emit(ImageAction::Write, 0).pop());
        Ok(())
    }

    fn texel_pointer(&self, inst: &Instruction) -> Result<Pointer<'b>> {
        let ty = self.ty(inst.result_type)?;
        let (Pointer { pointee: image, target: Target::Descriptor(descriptor) }, Kind::Pointer { pointee, .. }) =
            (self.pointer(inst.id(0)?)?, &ty.kind)
        else {
            return Err(malformed("expected pointers to an image and to a texel"));
        };
        let pointee = self.pointee(*pointee)?;
        require(
            pointee.count == 1 && pointee.scalar()?.bits() >= 32,
            "a texel pointer is to one number of 32 or 64 bits",
        )?;
        let mut request = Request::of(&image, descriptor, None)?;
        self.add_coordinates(&mut request, &self.widened(inst.id(1)?, Integer)?)?;
        if request.image.multisampled {
            request.add(Operand::Sample, self.index(inst.id(2)?)?);
        }
        Ok(Pointer { pointee, target: Target::Texel(Rc::new(request)) })
    }
}
