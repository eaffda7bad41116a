//! The registers through which the tessellation and geometry stages share vertices and patches.

use super::Translator;
use super::declaration::Declaration;
use super::instruction::{File, Instruction};
use super::interface::Channel;
use super::scanner::Parsed;
use crate::shader::MAX_STREAMS;
use crate::{Record, Slot, Stage, Type};

/// The most vertices in a primitive or a patch.
pub(super) const MAX_VERTICES: u32 = 32;
/// How many `PATCH` varyings there are.
const PATCH_VARYINGS: u32 = 32;

impl Declaration {
    /// The record in which its registers lie, unless they are the invocation's own.
    pub fn record(&self, stage: Stage) -> Option<Record> {
        use Stage::{Geometry, TessControl, TessEvaluation};
        let semantic = self.semantic.as_ref().map_or("", |(name, _)| name);
        let is_per_patch = matches!(semantic, "PATCH" | "TESSOUTER" | "TESSINNER");
        match (stage, self.file) {
            (TessControl, File::Output) | (TessEvaluation, File::Input | File::SystemValue) if is_per_patch => {
                Some(Record::Patch)
            }
            (TessControl, File::Output) => Some(Record::OutputVertex),
            (TessControl | TessEvaluation | Geometry, File::Input) if semantic != "PRIM_ID" => {
                Some(Record::InputVertex)
            }
            _ => None,
        }
    }
}

impl Translator<'_, '_> {
    /// Gives nothing for an unknown semantic, and no slot for a channel that holds nothing.
    pub(super) fn record_slot(&self, record: Record, channel: Channel) -> Option<Option<Slot>> {
        let Channel { index, component, .. } = channel;
        let only_clips = self.program.properties.cull_distances.unwrap_or(0) == 0;
        match (record, channel.semantic, index) {
            (Record::Patch, "TESSOUTER", 0) => Some(Some(Slot::OuterLevel(component))),
            (Record::Patch, "TESSINNER", 0) => Some((component < 2).then_some(Slot::InnerLevel(component))),
            (Record::Patch, "PATCH", 0..PATCH_VARYINGS) => Some(Some(Slot::Location { location: index, component })),
            (Record::Patch, ..) => None,
            // The properties count the distances that go out, which may be fewer than come in.
            (Record::InputVertex, "CLIPDIST", 0..2) if only_clips => {
                Some(Some(Slot::ClipDistance(index as u8 * 4 + component)))
            }
            _ => self.vertex_slot(channel),
        }
    }

    /// The stream that an `EMIT` or an `ENDPRIM` names.
    pub(super) fn stream(&self, inst: &Instruction) -> Parsed<u8> {
        self.require_stage(inst, Stage::Geometry)?;
        let stream = self.scalar(&inst.sources[0], Type::I32, 0)?.constant();
        let stream = stream.filter(|&stream| stream < MAX_STREAMS as u64).map(|stream| stream as u8);
        stream.ok_or_else(|| inst.fault(format!("its stream should be an immediate below {MAX_STREAMS}")))
    }
}
