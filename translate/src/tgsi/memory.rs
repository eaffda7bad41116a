//! Loads, stores and atomics on buffers, shared memory and images, and the barriers between them.

use std::iter::zip;

use super::Translator;
use super::arithmetic::{saturated, spread};
use super::instruction::{File, Instruction, Operand as Register};
use super::registers::{load_words, swizzled};
use super::resource::Resource;
use super::scanner::Parsed;
use super::texture;
use crate::frontend::{Element, ImageType, Request};
use crate::{Access, Atomic, Binary, Buffer, BuiltIn, Dimension, ImageAction, Operand, Stage, Type, Val, Vals};

/// The bits of `MEMBAR` for buffers, counters and images, which other threads see.
const DEVICE_MEMORY: u32 = 0b111;
/// The bit of `MEMBAR` that limits it to the workgroup, which runs on one thread.
const WORKGROUP_ONLY: u32 = 1 << 4;

#[derive(Clone, Copy)]
pub(super) enum Action {
    Load,
    Store,
    Atomic(Update),
    Size,
    FetchColor,
    Barrier,
    Fence,
}

#[derive(Clone, Copy)]
pub(super) enum Update {
    Native(Atomic),
    /// The new word, from the old one and the operand. It is exchanged once nothing has come between.
    Retried(for<'b> fn(Val<'b>, Val<'b>) -> Val<'b>),
}

impl Action {
    pub fn writes(self) -> bool {
        matches!(self, Self::Store | Self::Atomic(_))
    }
}

/// What an instruction accesses, with the address if it has one.
enum Accessed<'b> {
    Bytes(Buffer<'b>, Val<'b>),
    Texel(Request<'b>),
}

impl<'b> Accessed<'b> {
    fn atomic(&self, op: Atomic, operands: &[Val<'b>]) -> Val<'b> {
        match self {
            Self::Bytes(buffer, offset) => buffer.atomic(op, *offset, operands),
            Self::Texel(request) => request.atomic(op, operands),
        }
    }

    /// Gives the old word.
    fn update(&self, update: Update, operands: &[Val<'b>]) -> Val<'b> {
        let (b, formula) = match update {
            Update::Native(op) => return self.atomic(op, operands),
            Update::Retried(formula) => (operands[0].b, formula),
        };
        let old = b.var(self.atomic(Atomic::Update(Binary::Or), &[b.u32(0)]));
        b.repeat(|done| {
            let expected = old.get();
            old.set(self.atomic(Atomic::CompareExchange, &[formula(expected, operands[0]), expected]));
            b.exit_if(old.get().equals(expected), done);
        });
        old.get()
    }
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn memory(&self, inst: &Instruction, action: Action) -> Parsed<()> {
        let (b, sources) = (self.b, &inst.sources);
        match action {
            Action::Load => self.load(inst)?,
            Action::Store => self.store(inst)?,
            Action::Atomic(update) => {
                let accessed = self.accessed(inst, &sources[0], Some(&sources[1]), true)?;
                // The intrinsic takes the expected word last.
                let operands = sources[2..].iter().rev().map(|source| self.scalar(source, Type::I32, 0));
                let operands = operands.collect::<Parsed<Vals>>()?;
                let old =
                    b.unless_helper(self.program.stage, Some(Type::I32), || Some(accessed.update(update, &operands)));
                self.define(inst, old.as_slice())?;
            }
            Action::Size => match self.accessed(inst, &sources[0], None, false)? {
                Accessed::Bytes(buffer, _) => self.define(inst, &[buffer.size])?,
                Accessed::Texel(request) => {
                    let samples = request.image.multisampled.then(|| request.emit(ImageAction::Samples, 1)[0]);
                    let mut extent = texture::size(&request, b.u32(0));
                    extent.push(samples.unwrap_or(b.u32(1)));
                    self.define(inst, &extent)?;
                }
            },
            Action::FetchColor => self.fetch_color(inst)?,
            Action::Barrier if self.program.stage == Stage::TessControl => b.barrier(),
            Action::Barrier => {
                self.require_stage(inst, Stage::Compute)?;
                b.checked_barrier(&self.modes, self.checks);
            }
            Action::Fence => {
                let kinds = self.scalar(&sources[0], Type::I32, 0)?;
                b.when((kinds & DEVICE_MEMORY).differs(0) & (kinds & WORKGROUP_ONLY).equals(0), || b.fence());
            }
        }
        Ok(())
    }

    fn accessed(
        &self,
        inst: &Instruction,
        resource: &Register,
        address: Option<&Register>,
        writes: bool,
    ) -> Parsed<Accessed<'b>> {
        let offset = || address.map_or(Ok(self.b.u32(0)), |address| self.scalar(address, Type::I32, 0));
        let access = if self.program.writes_memory || inst.is_coherent { Access::Global } else { Access::Fixed };
        let buffer = match resource.file {
            File::Image => return self.texel(inst, resource, address).map(Accessed::Texel),
            File::Counter => {
                let buffer = self.buffer(Resource::Counters, resource, &resource.dimension, access)?;
                return Ok(Accessed::Bytes(buffer, self.index(&resource.index)? * 4));
            }
            File::Buffer => self.buffer(Resource::Buffers, resource, &resource.index, access)?,
            File::Memory if self.program.declarations_of(File::Memory).next().is_none() => {
                return Err(resource.fault("is not declared"));
            }
            File::Memory => self.b.shared_memory(0, self.modes.shared_size),
            File::Constant | File::ConstantBuffer if writes => return Err(resource.fault("cannot be written")),
            File::Constant => self.buffer(Resource::Constants, resource, &resource.dimension, Access::Fixed)?,
            File::ConstantBuffer => self.buffer(Resource::Constants, resource, &resource.index, Access::Fixed)?,
            _ => return Err(resource.fault("is not a buffer, an image or memory")),
        };
        Ok(Accessed::Bytes(buffer, offset()?))
    }

    fn texel(&self, inst: &Instruction, image: &Register, address: Option<&Register>) -> Parsed<Request<'b>> {
        let target = inst.target.map_or_else(|| self.declared_target(image), Ok)?;
        let mut request = Request::new(target.image, self.element(Resource::Images, image, &image.index)?, None);
        if let Some(address) = address {
            let coordinates = self.vector(address, Type::I32)?;
            request.add_position(&coordinates);
            if target.image.multisampled {
                request.add(Operand::Sample, coordinates[3]);
            }
        }
        Ok(request)
    }

    fn load(&self, inst: &Instruction) -> Parsed<()> {
        let (resource, destination) = (&inst.sources[0], &inst.destinations[0]);
        let channels = swizzled(resource, &destination.channels);
        let words = match self.accessed(inst, resource, Some(&inst.sources[1]), false)? {
            Accessed::Bytes(buffer, offset) => load_words(buffer, offset, &channels),
            Accessed::Texel(request) => spread(&request.emit(ImageAction::Read, 4), &channels),
        };
        self.write(destination, &saturated(inst, &words))
    }

    fn store(&self, inst: &Instruction) -> Parsed<()> {
        let resource = &inst.destinations[0];
        let accessed = self.accessed(inst, resource, Some(&inst.sources[0]), true)?;
        let words = self.vector(&inst.sources[1], Type::F32)?.into_iter().map(Val::to_bits).collect::<Vals>();
        self.b.unless_helper(self.program.stage, None, || {
            match &accessed {
                Accessed::Bytes(buffer, offset) => {
                    for run in resource.channels.chunk_by(|a, b| a + 1 == *b) {
                        buffer.store(*offset + run[0] * 4, &words[run[0]..][..run.len()]);
                    }
                }
                Accessed::Texel(request) => {
                    let mut request = request.clone();
                    zip(0.., &words).for_each(|(component, &word)| request.add(Operand::Texel(component), word));
                    request.emit(ImageAction::Write, 0);
                }
            }
            None
        });
        Ok(())
    }

    fn fetch_color(&self, inst: &Instruction) -> Parsed<()> {
        self.require_stage(inst, Stage::Fragment)?;
        let (b, output) = (self.b, &inst.sources[0]);
        let number = output.index.offset as u32;
        let attachment = self.program.declarations_of(File::Output).find_map(|found| match &found.semantic {
            Some((name, first)) if output.file == File::Output && name == "COLOR" && found.range.contains(&number) => {
                Some(first.saturating_add(number - found.range.start()))
            }
            _ => None,
        });
        let index = b.u32(attachment.ok_or_else(|| output.fault("is not a COLOR output"))?);
        let image = ImageType { dimension: Dimension::Subpass, arrayed: false, multisampled: false };
        let mut request =
            Request::new(image, Element { binding: Resource::Colors.binding(Stage::Fragment), index }, None);
        request.add(Operand::Layer, b.built_in(BuiltIn::Layer, 0));
        request.add_each(Operand::Coord, &[0, 1].map(|axis| b.built_in(BuiltIn::FragCoord, axis).to_i32()));
        self.define(inst, &spread(&request.emit(ImageAction::Fetch, 4), &output.channels))
    }
}
