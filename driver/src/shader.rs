//! A translated shader, what it uses, and the code that has been made from it.

use std::sync::Arc;

use scoria_translate::ir::Op;
use scoria_translate::{
    Access, BuiltIn, Compiler, Dimension, ImageAction, Interpolation, Intrinsic, Key, MemoryCache, Slot, cache, spirv,
    tgsi,
};

use crate::compute::Contention;
use crate::monitor::Probe;
use crate::variants::Variants;
use crate::{Bindings, Device, FloatMode, PipelineLayout, ResourceKey, ResourceUses, Result};

/// Past this many variants, a shader's new ones suit any bindings.
const MAX_SPECIALISED_VARIANTS: usize = 64;

const BINARY: &str = "shader binary";

pub struct Shader {
    pub(crate) code: scoria_translate::Shader,
    pub(crate) resources: ResourceUses,
    pub(crate) traits: Traits,
    pub(crate) variants: Variants,
    pub(crate) contention: Contention,
}

/// What the rest of the device needs to know of a shader without reading it.
#[derive(Default)]
pub(crate) struct Traits {
    /// Sorted, without repeats.
    pub inputs: Arc<[(Slot, Varying)]>,
    pub outputs: Vec<Slot>,
    pub writes_memory: bool,
    pub discards: bool,
    /// Other than input attachments.
    pub reads_images: bool,
    pub reads_sample_mask: bool,
    /// The highest stream that it emits vertices to.
    pub last_stream: u8,
    pub runs_per_sample: bool,
    pub has_barriers: bool,
    pub has_loops: bool,
    pub has_atomics: bool,
    /// On memory that other threads see.
    pub has_global_atomics: bool,
    pub has_ballots: bool,
    /// It could tell which lane an invocation has, or what runs beside it.
    pub sees_lanes: bool,
    /// In instructions.
    pub size: usize,
}

/// How an input changes across a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Varying {
    Flat,
    Perspective,
    Linear,
}

impl Shader {
    pub fn from_spirv(
        device: &Device,
        words: &[u32],
        options: &spirv::Options,
        layout: Arc<PipelineLayout>,
        cache: Option<Arc<MemoryCache>>,
    ) -> Result<Arc<Self>> {
        let _mode = FloatMode::enter();
        let compiler = device.compiler.clone().with_memory_cache(cache);
        Ok(Self::with_compiler(device, compiler.translate_spirv(words, options)?, layout, compiler))
    }

    /// The layout should have the bindings of [`tgsi::Resource`], as [`crate::host::layout`] does.
    pub fn from_tgsi(
        device: &Device,
        text: &str,
        options: &tgsi::Options,
        layout: Arc<PipelineLayout>,
    ) -> Result<Arc<Self>> {
        let _mode = FloatMode::enter();
        Ok(Self::new(device, device.compiler.translate_tgsi(text, options)?, layout))
    }

    /// Gives nothing unless the bytes came whole from [`Self::to_binary`] in this build.
    pub fn from_binary(device: &Device, binary: &[u8], layout: Arc<PipelineLayout>) -> Option<Arc<Self>> {
        Some(Self::new(device, cache::restore(BINARY, binary)?, layout))
    }

    /// The translated shader, for any CPU and any layout.
    pub fn to_binary(&self) -> Vec<u8> {
        cache::save(BINARY, &self.code)
    }

    /// Takes what any front end has made for [`crate::SUBGROUP_SIZE`] lanes.
    pub fn new(device: &Device, code: scoria_translate::Shader, layout: Arc<PipelineLayout>) -> Arc<Self> {
        Self::with_compiler(device, code, layout, device.compiler.clone())
    }

    pub(crate) fn with_compiler(
        device: &Device,
        mut code: scoria_translate::Shader,
        layout: Arc<PipelineLayout>,
        mut compiler: Compiler,
    ) -> Arc<Self> {
        if device.monitor.time_limit.is_some() {
            let _mode = FloatMode::enter();
            code.make_stoppable();
        }
        let (mut resources, traits) = (ResourceUses::new(&code, layout), Traits::of(&code));
        resources.probe = Probe::new(device, &code);
        if resources.probe.is_some() {
            // Its kernels hold addresses, and so are of no use to another process.
            compiler = compiler.with_disk_cache(None).with_memory_cache(None);
        }
        let variants =
            Variants::new(compiler, code.function.width, &(Key::of("shader", &code), resources.placement(&code)));
        Arc::new(Self { code, resources, traits, variants, contention: Contention::default() })
    }

    /// What messages are to call the shader's pipeline.
    pub fn set_name(&self, name: Option<&str>) {
        if let Some(probe) = &self.resources.probe {
            *probe.name.lock() = name.map(str::to_owned);
        }
    }

    pub fn code(&self) -> &scoria_translate::Shader {
        &self.code
    }

    pub(crate) fn resource_key(&self, device: &Device, bindings: &Bindings) -> ResourceKey {
        if self.variants.count() < MAX_SPECIALISED_VARIANTS {
            self.resources.key(device, bindings)
        } else {
            self.resources.shared_key()
        }
    }
}

impl Traits {
    fn of(code: &scoria_translate::Shader) -> Self {
        let mut traits =
            Self { writes_memory: code.writes_memory(), runs_per_sample: code.modes.sample_shading, ..Self::default() };
        let mut inputs = Vec::new();
        for intrinsic in code.intrinsics() {
            match *intrinsic {
                Intrinsic::Input(slot, Interpolation::Flat) => inputs.push((slot, Varying::Flat)),
                Intrinsic::Input(slot, Interpolation::Perspective(_)) => {
                    inputs.push((slot, Varying::Perspective));
                }
                Intrinsic::Input(slot, Interpolation::Linear(_)) => inputs.push((slot, Varying::Linear)),
                Intrinsic::Output(slot) => traits.outputs.push(slot),
                Intrinsic::BuiltIn(BuiltIn::SampleId | BuiltIn::SamplePosition, _) => traits.runs_per_sample = true,
                Intrinsic::Demote => traits.discards = true,
                Intrinsic::BuiltIn(BuiltIn::SampleMask, _) => traits.reads_sample_mask = true,
                Intrinsic::EmitVertex(stream) => traits.last_stream = traits.last_stream.max(stream),
                Intrinsic::Image(ref image) => {
                    traits.reads_images |= image.dimension != Dimension::Subpass;
                    traits.has_global_atomics |= matches!(image.action, ImageAction::Atomic(_));
                }
                _ => {}
            }
        }
        inputs.sort_unstable();
        inputs.dedup_by_key(|(slot, _)| *slot);
        traits.outputs.sort_unstable();
        traits.outputs.dedup();
        traits.inputs = inputs.into();
        traits.sees_lanes = code.function.has_lane_constants();
        code.function.for_each_inst(|inst| {
            traits.size += 1;
            traits.has_global_atomics |= matches!(inst.op, Op::Atomic(_, Access::Global));
            traits.has_atomics |= traits.has_global_atomics || matches!(inst.op, Op::Atomic(..));
            traits.sees_lanes |= matches!(inst.op, Op::Ballot | Op::ReadLane | Op::FillInactive);
            traits.has_barriers |= inst.op == Op::Barrier;
            traits.has_ballots |= inst.op == Op::Ballot;
        });
        traits.has_loops = code.function.has_loops();
        traits
    }

    /// The words in a record of the outputs, in whole fours.
    pub fn record_words(&self) -> u32 {
        self.outputs.iter().filter_map(|slot| slot.word()).max().map_or(0, |last| (last + 1).next_multiple_of(4))
    }

    pub fn writes(&self, slot: Slot) -> bool {
        self.outputs.contains(&slot)
    }
}
