//! Texture lookups in both of TGSI's styles, which all become the one intrinsic.

use std::iter::zip;

use smallvec::smallvec;

use super::Translator;
use super::instruction::{File, Instruction, Operand as Register};
use super::resource::Resource;
use super::scanner::Parsed;
use crate::frontend::{Element, ImageType, Request};
use crate::storage::pick;
use crate::{Dimension, ImageAction, Operand, Stage, Type, Val, Vals};

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub image: ImageType,
    is_shadow: bool,
    /// Its coordinates count texels, and it has one level.
    is_rectangle: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lookup {
    /// It compares if the target is a shadow one.
    Filter(Level),
    Compare(Level),
    Project,
    Gather,
    Fetch(Level),
    Size,
    Samples,
    QueryLevel,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Implicit,
    Zero,
    Biased,
    Explicit,
    Gradients,
}

/// A lookup, with its operands gathered from wherever its style puts them.
struct Gathered<'i, 'b> {
    inst: &'i Instruction,
    lookup: Lookup,
    target: Target,
    view: Element<'b>,
    sampler: Option<Element<'b>>,
    coordinates: Vals<'b>,
    reference: Option<Val<'b>>,
    /// The bias, the level, the sample or the component to gather.
    scalar: Val<'b>,
    gradients: &'i [Register],
}

impl Target {
    pub fn named(name: &str) -> Option<Self> {
        let (plain, is_shadow) = name.strip_prefix("SHADOW").map_or((name, false), |plain| (plain, true));
        let (dimension, arrayed) = match (plain, is_shadow) {
            ("1D", _) => (Dimension::D1, false),
            ("1D_ARRAY", _) => (Dimension::D1, true),
            ("2D" | "RECT", _) | ("2D_MSAA", false) => (Dimension::D2, false),
            ("2D_ARRAY", _) | ("2D_ARRAY_MSAA", false) => (Dimension::D2, true),
            ("CUBE", _) => (Dimension::Cube, false),
            ("CUBEARRAY" | "CUBE_ARRAY", _) => (Dimension::Cube, true),
            ("3D", false) => (Dimension::D3, false),
            ("BUFFER", false) => (Dimension::Buffer, false),
            _ => return None,
        };
        let image = ImageType { dimension, arrayed, multisampled: plain.ends_with("MSAA") };
        Some(Self { image, is_shadow, is_rectangle: plain == "RECT" })
    }

    fn has_levels(self) -> bool {
        !self.is_rectangle && !self.image.multisampled && self.image.dimension != Dimension::Buffer
    }

    /// Where a shadow lookup's reference is: after the coordinates, but never in `y`. Four is in the next source.
    fn reference_channel(self) -> usize {
        (self.image.axes(true) + usize::from(self.image.arrayed)).max(2)
    }
}

impl Lookup {
    fn has_sampler(self) -> bool {
        !matches!(self, Self::Fetch(_) | Self::Size | Self::Samples)
    }

    /// What its coordinates and its level are given in.
    fn ty(self) -> Type {
        if self.has_sampler() { Type::F32 } else { Type::I32 }
    }
}

/// The extent and the layers of an image, and zeros up to three values.
pub(super) fn size<'b>(request: &Request<'b>, zero: Val<'b>) -> Vals<'b> {
    let mut extent = request.size();
    extent.resize(3, zero);
    extent
}

impl<'b> Translator<'_, 'b> {
    /// The target with which a view or an image is declared.
    pub(super) fn declared_target(&self, register: &Register) -> Parsed<Target> {
        let number = register.index.offset as u32;
        let declaration = self.program.declarations_of(register.file).find(|found| found.range.contains(&number));
        declaration.and_then(|found| found.target).ok_or_else(|| register.fault("is not declared with a target"))
    }

    pub(super) fn texture(&self, inst: &Instruction, lookup: Lookup) -> Parsed<()> {
        let target = inst.target.ok_or_else(|| inst.fault("it needs a texture target, such as 2D"))?;
        let (unit, sources) = inst.sources.split_last().expect("a lookup names its sampler");
        let (view, sampler) =
            (self.named(Resource::Views, unit, File::Sampler)?, self.named(Resource::Samplers, unit, File::Sampler)?);
        let read = |position: usize, ty: Type| {
            sources.get(position).map_or(Ok(Vals::from_elem(self.b.constant(ty, 0), 4)), |at| self.vector(at, ty))
        };
        let (mut coordinates, second) = (read(0, lookup.ty())?, read(1, lookup.ty())?);
        if lookup == Lookup::Project {
            let scale = 1.0 / coordinates[3];
            coordinates.iter_mut().for_each(|coordinate| *coordinate = *coordinate * scale);
        }
        let has_scalar = matches!(lookup, Lookup::Filter(Level::Biased | Level::Explicit));
        let compares = target.is_shadow && lookup.has_sampler() && lookup != Lookup::QueryLevel;
        let reference = match coordinates.get(target.reference_channel()) {
            _ if !compares => None,
            None if sources.len() != 2 => return Err(inst.fault("it has no operand for this target's reference")),
            found => Some(found.copied().unwrap_or(second[usize::from(has_scalar)])),
        };
        let scalar = match lookup {
            // Mesa names the component in a source or in the sampler's swizzle, and leaves the other at zero.
            Lookup::Gather if !compares => read(1, Type::I32)?[0] | unit.channels[0],
            Lookup::Gather => self.b.u32(0),
            Lookup::Size => coordinates[0],
            _ if sources.len() == 2 => second[0],
            _ => coordinates[3],
        };
        let (sampler, gradients) = (Some(sampler), sources.get(1..).unwrap_or_default());
        let gathered = Gathered { inst, lookup, target, view, sampler, coordinates, reference, scalar, gradients };
        self.define(inst, &self.look_up(gathered)?)
    }

    pub(super) fn sample(&self, inst: &Instruction, lookup: Lookup) -> Parsed<()> {
        let (register, mut rest) = (&inst.sources[1], &inst.sources[2..]);
        let view = self.named(Resource::Views, register, File::View)?;
        let sampler = lookup.has_sampler().then(|| rest.split_off_first()).flatten();
        let sampler = sampler.map(|sampler| self.named(Resource::Samplers, sampler, File::Sampler)).transpose()?;
        let (target, coordinates) = (self.declared_target(register)?, self.vector(&inst.sources[0], lookup.ty())?);
        let scalar = match (lookup, rest.first()) {
            (Lookup::Gather, _) => self.b.u32(inst.sources[2].channels[0] as u32),
            (Lookup::Size, _) => coordinates[0],
            (_, Some(source)) => self.scalar(source, lookup.ty(), 0)?,
            (_, None) => coordinates[3],
        };
        let reference = matches!(lookup, Lookup::Compare(_)).then_some(scalar);
        let gathered =
            Gathered { inst, lookup, target, view, sampler, coordinates, reference, scalar, gradients: rest };
        let texel = self.look_up(gathered)?;
        if lookup == Lookup::Size {
            return self.define(inst, &texel);
        }
        self.define(inst, &register.channels.iter().map(|&channel| texel[channel]).collect::<Vals>())
    }

    /// Gives four words.
    fn look_up(&self, gathered: Gathered<'_, 'b>) -> Parsed<Vals<'b>> {
        let Gathered { inst, lookup, target, view, scalar, .. } = gathered;
        let (plain, zero) = (Request::new(target.image, view, None), self.b.u32(0));
        let at_level = |level: Val<'b>| {
            let mut request = plain.clone();
            if target.has_levels() {
                request.add(Operand::Lod, level);
            }
            request
        };
        let dimension = target.image.dimension;
        match lookup {
            Lookup::Samples => Ok(Vals::from_elem(plain.emit(ImageAction::Samples, 1)[0], 4)),
            Lookup::Size => {
                let levels = if target.has_levels() { plain.emit(ImageAction::Levels, 1)[0] } else { self.b.u32(1) };
                Ok(size(&at_level(scalar), zero).into_iter().chain([levels]).collect())
            }
            Lookup::Fetch(level) => {
                let mut request = at_level(if level == Level::Zero { zero } else { scalar });
                request.add_position(&gathered.coordinates);
                if target.image.multisampled {
                    request.add(Operand::Sample, scalar);
                }
                self.add_texel_offsets(&mut request, inst, false)?;
                Ok(request.emit(ImageAction::Fetch, 4))
            }
            _ if target.image.multisampled || dimension == Dimension::Buffer => {
                Err(inst.fault("texels of this target can only be fetched"))
            }
            Lookup::Gather if !matches!(dimension, Dimension::D2 | Dimension::Cube) => {
                Err(inst.fault("only 2D and cube targets can be gathered"))
            }
            _ => self.filter(gathered),
        }
    }

    fn filter(&self, gathered: Gathered<'_, 'b>) -> Parsed<Vals<'b>> {
        let Gathered { inst, lookup, target, view, sampler, coordinates, reference, scalar, gradients } = gathered;
        let (b, mut request) = (self.b, Request::new(target.image, view, sampler));
        let extent = if target.is_rectangle { Request::new(target.image, view, None).size() } else { Vals::new() };
        let normalized = |mut values: Vals<'b>| {
            zip(&mut values, &extent).for_each(|(value, texels)| *value = *value / texels.to_f32());
            values
        };
        if lookup == Lookup::QueryLevel {
            request.add_each(Operand::Coord, &normalized(coordinates));
            return Ok(request.emit(ImageAction::QueryLod, 2).into_iter().chain([b.u32(0); 2]).collect());
        }
        request.add_position(&normalized(coordinates));
        reference.into_iter().for_each(|reference| request.add(Operand::Reference, reference));
        self.add_texel_offsets(&mut request, inst, lookup == Lookup::Gather)?;
        let level = match lookup {
            Lookup::Gather => {
                let components: Vec<Vals> = (0..4).map(|component| request.gather(component)).collect();
                let texel = |corner| pick(&components.iter().map(|texels| texels[corner]).collect::<Vals>(), scalar);
                return Ok((0..4).map(texel).collect());
            }
            Lookup::Filter(level) | Lookup::Compare(level) => level,
            _ => Level::Implicit,
        };
        let has_derivatives = self.program.stage == Stage::Fragment;
        match level {
            Level::Implicit if has_derivatives => {}
            Level::Biased if has_derivatives => request.add(Operand::Bias, scalar),
            Level::Implicit | Level::Zero => request.add(Operand::Lod, b.f32(0.0)),
            Level::Biased | Level::Explicit => request.add(Operand::Lod, scalar),
            Level::Gradients => {
                for (role, source) in zip([Operand::GradX, Operand::GradY], gradients) {
                    request.add_each(role, &normalized(self.vector(source, Type::F32)?));
                }
            }
        }
        let texel = request.emit(ImageAction::Sample, 4);
        Ok(if reference.is_some() { smallvec![texel[0], texel[0], texel[0], b.f32(1.0).to_bits()] } else { texel })
    }

    fn add_texel_offsets(&self, request: &mut Request<'b>, inst: &Instruction, gathers: bool) -> Parsed<()> {
        match &inst.texel_offsets[..] {
            [] => {}
            [offset] => request.add_each(Operand::Offset, &self.vector(offset, Type::I32)?),
            corners @ [_, _, _, _] if gathers => {
                for corner in corners {
                    request.gather_offsets.extend(self.read(corner, Type::I32, &[0, 1])?);
                }
            }
            _ => return Err(inst.fault("a lookup takes one texel offset, and a gather one or four")),
        }
        Ok(())
    }
}
