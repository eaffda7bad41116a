//! Facts about a shader, found once by reading its code.

use std::sync::Arc;

use scoria_translate::ir::Op;
use scoria_translate::{Access, BuiltIn, Dimension, ImageAction, Interpolation, Intrinsic, Shader, Slot};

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

impl Traits {
    pub(super) fn of(code: &Shader) -> Self {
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
