//! What happens to one vector of pixels: tests, the shader, coverage changes and colour writes, in the API's order.

use std::mem::offset_of;

use scoria_translate::{BuiltIn, Dimension, ImageAction, Interpolation, Intrinsic, Place, Slot, Type, Val, Vals, Var};
use smallvec::smallvec;

use super::blend;
use super::inputs::{self, Snapshot};
use super::interpolate::Offset;
use super::lines::Line;
use super::pixels::Pixels;
use super::{FragmentCall, FragmentKey, Uniforms};
use crate::render::outputs::Outputs;
use crate::shader::Varying;
use crate::{Resources, Shader};

type Program<'a, 'b> = (&'b Shader, &'a Resources<'b, 'b>);

/// A sample that the invocation writes.
#[derive(Clone, Copy)]
struct Sample<'b> {
    index: Val<'b>,
    is_live: Var<'b>,
}

struct Invocation<'a, 'b> {
    pixels: &'a Pixels<'b>,
    key: &'a FragmentKey,
    samples: Vec<Sample<'b>>,
    line: Option<Line<'a, 'b>>,
    inputs: Vec<Snapshot<'b>>,
    outputs: Outputs<'b>,
}

/// Adds the samples that pass to `passed`.
pub fn build<'b>(pixels: &Pixels<'b>, program: Option<Program<'_, 'b>>, key: &FragmentKey, passed: Var<'b>) {
    let b = pixels.b;
    let first_coord = program.map_or(0, |(shader, _)| shader.traits.inputs.len());
    let line = key.lines.map(|style| Line { pixels, style, first_coord });
    let covers = |index: Val<'b>| {
        line.iter().fold(pixels.covers(index), |covers, line| covers & line.is_drawn(pixels.sample_offset(key, index)))
    };
    let invoke = |indices: &[Val<'b>]| {
        let samples = indices.iter().map(|&index| Sample { index, is_live: b.var(covers(index)) }).collect();
        let own_sample = key.runs_per_sample.then_some(indices[0]);
        let inputs = key.inputs.iter().map(|&input| Snapshot::take(pixels, input, own_sample)).collect();
        let outputs = program.map(|(shader, _)| Outputs::new(b, shader)).unwrap_or_default();
        Invocation { pixels, key, samples, line, inputs, outputs }.run(program, passed);
    };
    if key.runs_per_sample {
        b.for_range(b.u32(0), key.samples, 1, |index| b.when(pixels.covers(index).any(), || invoke(&[index])));
    } else {
        invoke(&(0..key.samples as u32).map(|index| b.u32(index)).collect::<Vals>());
    }
}

impl<'b> Invocation<'_, 'b> {
    fn run(&self, program: Option<Program<'_, 'b>>, passed: Var<'b>) {
        let (b, key) = (self.pixels.b, self.key);
        let is_early = program.is_some_and(|(shader, _)| shader.code.modes.early_fragment_tests);
        let rasterized = self.coverage();
        b.block(|done| {
            if key.tests_first && key.tests.is_some() {
                self.test(&Outputs::default());
                b.exit_if(!self.is_live().any(), done);
            }
            if is_early {
                self.count(passed);
            }
            if let Some(program) = program {
                self.shade(
                    program,
                    if program.0.code.modes.post_depth_coverage { self.coverage() } else { rasterized },
                );
            }
            self.change_coverage();
            if !key.tests_first {
                self.test(&self.outputs);
            }
            if !is_early {
                self.count(passed);
            }
            self.write_colors();
        });
    }

    fn is_live(&self) -> Val<'b> {
        self.samples.iter().fold(self.pixels.b.bool(false), |any, sample| any | sample.is_live.get())
    }

    /// A bit for each live sample.
    fn coverage(&self) -> Val<'b> {
        let b = self.pixels.b;
        self.samples
            .iter()
            .fold(b.u32(0), |mask, sample| mask | sample.is_live.get().select(b.u32(1) << sample.index, 0))
    }

    fn keep(&self, stays: impl Fn(Val<'b>) -> Val<'b>) {
        self.samples.iter().for_each(|sample| sample.is_live.set(sample.is_live.get() & stays(sample.index)));
    }

    fn test(&self, exports: &Outputs<'b>) {
        let Some(tests) = self.key.tests else { return };
        let (pixels, exported_depth, reference) =
            (self.pixels, exports.get(Slot::FragDepth), exports.get(Slot::StencilReference));
        for sample in &self.samples {
            let interpolated = || pixels.depth(pixels.sample_offset(self.key, sample.index));
            let depth = pixels.clamp_depth(exported_depth.map_or_else(interpolated, |bits| bits.bitcast(Type::F32)));
            sample.is_live.set(tests.build(pixels, sample.index, depth, reference, sample.is_live.get()));
        }
    }

    fn count(&self, passed: Var<'b>) {
        if self.key.counts_samples {
            self.samples
                .iter()
                .for_each(|sample| passed.set(passed.get() + sample.is_live.get().ballot().count_ones()));
        }
    }

    fn shade(&self, (shader, resources): Program<'_, 'b>, coverage: Val<'b>) {
        let b = self.pixels.b;
        b.inline(&shader.code.function, |intrinsic, args| match *intrinsic {
            Intrinsic::Input(slot, interpolation) => {
                let index = shader
                    .traits
                    .inputs
                    .iter()
                    .position(|(read, _)| *read == slot)
                    .expect("the traits list every input");
                smallvec![match interpolation {
                    Interpolation::Flat => self.pixels.varying(index, Varying::Flat, self.pixels.center()),
                    Interpolation::Perspective(place) =>
                        self.pixels.varying(index, Varying::Perspective, self.offset(place, args)),
                    Interpolation::Linear(place) =>
                        self.pixels.varying(index, Varying::Linear, self.offset(place, args)),
                }]
            }
            Intrinsic::Output(slot) => self.outputs.set(slot, args[0]),
            Intrinsic::BuiltIn(BuiltIn::SampleMask, _) => smallvec![coverage],
            Intrinsic::BuiltIn(built_in, component) => smallvec![self.built_in(built_in, component.into())],
            Intrinsic::IsHelper => smallvec![!self.is_live()],
            Intrinsic::Demote => {
                self.keep(|_| b.bool(false));
                smallvec![]
            }
            Intrinsic::Image(ref access)
                if access.dimension == Dimension::Subpass && access.action != ImageAction::Size =>
            {
                inputs::read(&self.inputs, access, args, || resources.lower(intrinsic, args))
            }
            _ => resources.lower(intrinsic, args),
        });
    }

    fn offset(&self, place: Place, args: &[Val<'b>]) -> Offset<'b> {
        let (pixels, count) = (self.pixels, self.key.samples);
        match place {
            Place::Sample => pixels.sample_offset(self.key, args[0]),
            Place::Offset => [args[0] + 0.5, args[1] + 0.5],
            _ if self.key.runs_per_sample => pixels.sample_offset(self.key, self.samples[0].index),
            Place::Centroid if count > 1 => {
                let is_whole =
                    self.samples.iter().fold(pixels.b.bool(true), |all, sample| all & pixels.covers(sample.index));
                self.samples.iter().rev().fold(pixels.center(), |later, sample| {
                    let (is_chosen, own) =
                        (pixels.covers(sample.index) & !is_whole, pixels.sample_offset(self.key, sample.index));
                    [0, 1].map(|axis| is_chosen.select(own[axis], later[axis]))
                })
            }
            Place::Default | Place::Centroid => pixels.center(),
        }
    }

    fn built_in(&self, built_in: BuiltIn, component: usize) -> Val<'b> {
        let (pixels, at) = (self.pixels, self.offset(Place::Default, &[]));
        match (built_in, component) {
            (BuiltIn::FragCoord, 2) => pixels.depth(at),
            (BuiltIn::FragCoord, 3) => pixels.inverse_w(at),
            (BuiltIn::FragCoord, axis) => {
                pixels.call.load(Type::F32, offset_of!(FragmentCall, origin) + axis * 4)
                    + pixels.corner[axis]
                    + at[axis]
            }
            (BuiltIn::FrontFacing, _) => pixels.is_front_facing(),
            (BuiltIn::PrimitiveId, _) => pixels.primitive_id(),
            (BuiltIn::ViewIndex, _) => pixels.call.load(Type::I32, offset_of!(FragmentCall, view_index)),
            (BuiltIn::Layer, _) => pixels.call.load(Type::I32, offset_of!(FragmentCall, layer)),
            (BuiltIn::ViewportIndex, _) => pixels.uniform(Type::I32, offset_of!(Uniforms, viewport_index), 0),
            (BuiltIn::SampleId, _) => self.samples[0].index,
            (BuiltIn::SamplePosition, axis) => at[axis],
            _ => pixels.b.constant(built_in.ty(), 0),
        }
    }

    fn change_coverage(&self) {
        let first_alpha = Slot::Location { location: 0, component: 3 };
        if let Some((line, alpha)) = self.line.filter(|line| line.style.is_smooth).zip(self.outputs.get(first_alpha)) {
            let is_integer =
                self.key.colors.iter().any(|color| color.location == 0 && color.planes.format.is_integer());
            if !is_integer {
                self.outputs.set(first_alpha, (alpha.bitcast(Type::F32) * line.coverage()).to_bits());
            }
        }
        if let Some(mask) = self.outputs.get(Slot::SampleMask) {
            self.keep(|sample| ((mask >> sample) & 1).differs(0));
        }
        if let Some(alpha) = self.outputs.get(first_alpha).filter(|_| self.key.alpha_to_coverage) {
            self.keep(|sample| (alpha.bitcast(Type::F32) * self.key.samples).gt(sample.to_f32() + 0.5));
        }
    }

    fn write_colors(&self) {
        let b = self.pixels.b;
        for color in &self.key.colors {
            let ty = color.planes.format.component_type();
            let components = |slot: &dyn Fn(u8) -> Slot| {
                [0, 1, 2, 3].map(|component| match self.outputs.get(slot(component)) {
                    _ if component == 3 && self.key.alpha_to_one && ty.is_float() => b.f32(1.0),
                    Some(word) => word.bitcast(ty),
                    None => b.constant(ty, 0).like(component == 3),
                })
            };
            let sources = [
                components(&|component| Slot::Location { location: color.location, component }),
                components(&|component| Slot::second_color(color.location, component)),
            ];
            for sample in &self.samples {
                let words = blend::build(
                    self.pixels,
                    color,
                    self.key.logic_op,
                    sources,
                    &self.pixels.load(color.planes, sample.index),
                );
                self.pixels.store(color.planes, sample.index, &words, sample.is_live.get());
            }
        }
    }
}
