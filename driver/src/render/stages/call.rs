//! How the stages' kernels are called, and the parts of them that all have.

use std::mem::offset_of;

use bytemuck::Zeroable;
use scoria_translate::{Access, Buffer, Builder, BuiltIn, Intrinsic, Type, Val, Vals};
use smallvec::smallvec;

use super::AttributeSource;
use crate::render::geometry::vertices::{ClipGroup, VaryingGroup};
use crate::render::outputs::Outputs;
use crate::{ResourceKey, Resources, Shader};

/// An array of records.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RecordArray {
    pub address: u64,
    pub size: u32,
    pub stride: u32,
}

/// A kernel reads only the fields of its own stage. Arrays have a spare vector at their end.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct StageCall {
    pub bindings: u64,
    /// Vertices, patches or primitives to run for.
    pub count: u32,
    pub view_index: u32,

    /// For each vertex its index or its record. For each patch or primitive, the records of its corners.
    pub indices: *const u32,
    /// The corners of each patch or primitive.
    pub corners: u32,
    /// The ID of each patch or primitive.
    pub ids: *const u32,
    pub inputs: RecordArray,
    pub outputs: RecordArray,
    pub patches: RecordArray,

    pub attributes: *const AttributeSource,
    /// Each vertex's instance, or one for all of them unless instances are packed. Counted from `base_instance`.
    pub instances: *const u32,
    pub base_vertex: u32,
    pub base_instance: u32,
    pub draw_index: u32,

    /// Each vertex's place in the domain.
    pub coords: *const [f32; 2],
    /// For each geometry invocation, the number of its vertices, and then for each of those twice its stream, plus
    /// one if it starts a strip.
    pub emitted: *mut u32,

    pub clip: *mut ClipGroup,
    pub varyings: *mut VaryingGroup,
}

/// The call, as a kernel sees it.
#[derive(Clone, Copy)]
pub(super) struct Call<'b>(Buffer<'b>);

impl<'b> Call<'b> {
    pub fn new(b: &'b Builder) -> Self {
        Self(Buffer::fixed(b.argument()))
    }

    pub fn word(self, field: usize) -> Val<'b> {
        self.0.load(Type::I32, field)
    }

    pub fn address(self, field: usize) -> Val<'b> {
        self.0.load(Type::I64, field)
    }

    /// One word of an array. Every lane that is active must be inside it.
    pub fn element(self, field: usize, index: Val<'b>) -> Val<'b> {
        Buffer::unbounded(self.address(field), Access::ReadOnly).load(Type::I32, index * 4)
    }

    /// The results of a `Record` intrinsic: a base, a size and an offset.
    pub fn record(self, field: usize, index: Val<'b>) -> Vals<'b> {
        let [size, stride] =
            [offset_of!(RecordArray, size), offset_of!(RecordArray, stride)].map(|part| self.word(field + part));
        smallvec![self.address(field + offset_of!(RecordArray, address)), size, index * stride]
    }

    /// The record of one corner of an incoming patch or primitive.
    pub fn corner(self, primitive: Val<'b>, corner: Val<'b>) -> Vals<'b> {
        let corners = self.word(offset_of!(StageCall, corners));
        let index = self.element(offset_of!(StageCall, indices), primitive * corners + corner.umin(corners - 1));
        self.record(offset_of!(StageCall, inputs), index)
    }

    /// Inlines a shader. `own` gives the stage's intrinsics, and nothing for those that all stages share.
    pub fn inline(
        self,
        shader: &'b Shader,
        key: &ResourceKey,
        mut own: impl FnMut(&Intrinsic, &[Val<'b>]) -> Option<Vals<'b>>,
    ) {
        let b = self.0.base.b;
        let resources = Resources::new(b, self.address(offset_of!(StageCall, bindings)), &shader.resources, key);
        b.inline(&shader.code.function, |intrinsic, args| {
            own(intrinsic, args).unwrap_or_else(|| match *intrinsic {
                Intrinsic::BuiltIn(BuiltIn::ViewIndex, _) => smallvec![self.word(offset_of!(StageCall, view_index))],
                Intrinsic::BuiltIn(BuiltIn::PatchVertices, _) => smallvec![self.word(offset_of!(StageCall, corners))],
                Intrinsic::BuiltIn(built_in, _) => smallvec![b.constant(built_in.ty(), 0)],
                _ => resources.lower(intrinsic, args),
            })
        });
    }
}

impl<'b> Outputs<'b> {
    /// Stores the outputs as a record of so many words, four at a time.
    pub(super) fn store(&self, call: Call<'b>, index: Val<'b>, record_words: u32) {
        let records = Buffer::unbounded(call.address(offset_of!(StageCall, outputs)), Access::Local);
        let word = |at: u32| self.0.iter().find(|(slot, _)| slot.word() == Some(at)).map(|(_, var)| var.get());
        for first in (0..record_words).step_by(4) {
            let words = [0, 1, 2, 3].map(|part| word(first + part));
            if words.iter().any(Option::is_some) {
                records.store((index * record_words + first) * 4, &words.map(|word| word.unwrap_or(index.like(0))));
            }
        }
    }

    /// The reverse of [`Self::store`].
    pub(super) fn load(&self, call: Call<'b>, index: Val<'b>, record_words: u32) {
        let records = Buffer::fixed(call.address(offset_of!(StageCall, inputs)));
        for (word, var) in self.0.iter().filter_map(|(slot, var)| Some((slot.word()?, var))) {
            var.set(records.load_run(Type::I32, 4, (index * record_words + word / 4 * 4) * 4)[word as usize % 4]);
        }
    }
}
