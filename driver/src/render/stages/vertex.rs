//! The kernels that run once for each vertex: the vertex shader, tessellation evaluation, and unpacking.

use std::mem::offset_of;
use std::sync::Arc;

use scoria_translate::{Access, Buffer, Builder, BuiltIn, Intrinsic, Kernel, Record, Slot, Type, Val, Vals};
use smallvec::{SmallVec, smallvec};

use super::call::{Call, StageCall};
use super::fetch::{Fetched, fetch};
use crate::render::geometry::vertices::{ClipGroup, VaryingGroup};
use crate::render::outputs::Outputs;
use crate::shader::{Traits, Varying};
use crate::{MAX_DISTANCES, ResourceKey, Result, Shader};

#[derive(PartialEq, Eq, Hash)]
pub enum Input {
    Attributes {
        attributes: SmallVec<[Fetched; 4]>,
        packs_instances: bool,
    },
    /// Points in the domain of one patch.
    Domain {
        is_triangle: bool,
    },
    /// Records that the shader has written already, so that it does not run.
    Records,
}

#[derive(PartialEq, Eq, Hash)]
pub struct VertexKey {
    pub input: Input,
    pub resources: ResourceKey,
    /// Without one, the kernel writes records.
    pub output: Option<Arc<RasterLayout>>,
}

/// What the rasteriser gets of each vertex, besides its position and point size.
#[derive(PartialEq, Eq, Hash)]
pub struct RasterLayout {
    /// The fragment shader's inputs, in the order of their words.
    pub varyings: Arc<[(Slot, Varying)]>,
    /// The clip distances, and then the cull distances.
    pub distances: SmallVec<[Slot; 2]>,
    pub clip_distances: usize,
}

impl RasterLayout {
    pub(super) fn new(last_shader: &Traits, varyings: Arc<[(Slot, Varying)]>) -> Self {
        let written =
            |slot: fn(u8) -> Slot| (0..MAX_DISTANCES as u8).map(slot).filter(|&slot| last_shader.writes(slot));
        let distances = written(Slot::ClipDistance).chain(written(Slot::CullDistance)).take(MAX_DISTANCES).collect();
        Self { varyings, distances, clip_distances: written(Slot::ClipDistance).count() }
    }

    /// The [`VaryingGroup`]s that sixteen vertices fill.
    pub fn group_count(&self) -> usize {
        self.varyings.len().div_ceil(4)
    }
}

pub fn kernel(shader: &Shader, key: VertexKey) -> Result<Arc<Kernel>> {
    let name = match key.input {
        Input::Attributes { .. } => "vertex",
        Input::Domain { .. } => "evaluation",
        Input::Records => "unpack",
    };
    shader.variants.kernel(key, name, |b, key| build(b, shader, key))
}

fn build<'b>(b: &'b Builder, shader: &'b Shader, key: &VertexKey) {
    let (call, record_words) = (Call::new(b), shader.traits.record_words());
    let count = call.word(offset_of!(StageCall, count));
    b.for_range(b.u32(0), count, b.width(), |first| {
        let (slot, outputs) = (first + b.lane(), Outputs::new(b, shader));
        if key.input == Input::Records {
            outputs.load(call, call.element(offset_of!(StageCall, indices), slot), record_words);
        } else {
            // Spare lanes repeat a vertex, unless that could be noticed.
            b.when(if shader.traits.writes_memory { slot.ult(count) } else { b.bool(true) }, || {
                call.inline(shader, &key.resources, |intrinsic, args| match (intrinsic, &key.input) {
                    (&Intrinsic::Output(written), _) => Some(outputs.set(written, args[0])),
                    (_, Input::Attributes { attributes, packs_instances }) => {
                        vertex_input(call, slot, attributes, *packs_instances, intrinsic).map(|value| smallvec![value])
                    }
                    (_, input) => {
                        domain_input(call, slot, *input == Input::Domain { is_triangle: true }, intrinsic, args)
                    }
                });
            });
        }
        match &key.output {
            Some(layout) => store_for_raster(call, first, layout, &outputs),
            None => outputs.store(call, slot, record_words),
        }
    });
}

fn vertex_input<'b>(
    call: Call<'b>,
    slot: Val<'b>,
    attributes: &[Fetched],
    packs_instances: bool,
    intrinsic: &Intrinsic,
) -> Option<Val<'b>> {
    let element = |array: usize, index: Val<'b>| Buffer::fixed(call.address(array)).load(Type::I32, index * 4);
    let vertex = element(offset_of!(StageCall, indices), slot);
    let instance = element(offset_of!(StageCall, instances), if packs_instances { slot } else { slot.like(0) });
    let base_instance = call.word(offset_of!(StageCall, base_instance));
    Some(match *intrinsic {
        Intrinsic::Input(read, _) => fetch(
            Buffer::fixed(call.address(offset_of!(StageCall, attributes))),
            attributes,
            read,
            vertex,
            (base_instance, instance),
        ),
        Intrinsic::BuiltIn(BuiltIn::VertexIndex, _) => vertex,
        Intrinsic::BuiltIn(BuiltIn::InstanceIndex, _) => base_instance + instance,
        Intrinsic::BuiltIn(BuiltIn::BaseInstance, _) => base_instance,
        Intrinsic::BuiltIn(BuiltIn::BaseVertex, _) => call.word(offset_of!(StageCall, base_vertex)),
        Intrinsic::BuiltIn(BuiltIn::DrawIndex, _) => call.word(offset_of!(StageCall, draw_index)),
        _ => return None,
    })
}

/// The call's arrays start at the one patch that it is for.
fn domain_input<'b>(
    call: Call<'b>,
    slot: Val<'b>,
    is_triangle: bool,
    intrinsic: &Intrinsic,
    args: &[Val<'b>],
) -> Option<Vals<'b>> {
    Some(match *intrinsic {
        Intrinsic::Record(Record::Patch) => call.record(offset_of!(StageCall, patches), slot.like(0)),
        Intrinsic::Record(_) => call.record(offset_of!(StageCall, inputs), args[0]),
        Intrinsic::BuiltIn(BuiltIn::PrimitiveId, _) => {
            smallvec![call.element(offset_of!(StageCall, ids), slot.like(0))]
        }
        Intrinsic::BuiltIn(BuiltIn::TessCoord, axis) => {
            let coords = Buffer::fixed(call.address(offset_of!(StageCall, coords))).load_run(Type::F32, 2, slot * 8);
            let third = if is_triangle { 1.0 - coords[0] - coords[1] } else { coords[0].like(0) };
            smallvec![coords.get(usize::from(axis)).copied().unwrap_or(third)]
        }
        _ => return None,
    })
}

fn store_for_raster<'b>(call: Call<'b>, first: Val<'b>, layout: &RasterLayout, outputs: &Outputs<'b>) {
    let b = first.b;
    let value =
        |slot: Slot| outputs.get(slot).unwrap_or(b.f32(if slot == Slot::PointSize { 1.0 } else { 0.0 }).to_bits());
    let this_group = |array: usize, size: usize| call.address(array) + first.udiv(b.width()).resize(Type::I64) * size;
    let clip = this_group(offset_of!(StageCall, clip), size_of::<ClipGroup>());
    let rows = [
        (offset_of!(ClipGroup, position), &[0, 1, 2, 3].map(Slot::Position)[..]),
        (offset_of!(ClipGroup, point_size), &[Slot::PointSize]),
        (offset_of!(ClipGroup, distances), &layout.distances),
    ];
    for (offset, slots) in rows {
        for (row, &slot) in slots.iter().enumerate() {
            b.store_rows(&[clip + (offset + row * 4 * b.width() as usize)], value(slot), b.bool(true));
        }
    }
    let varyings = this_group(offset_of!(StageCall, varyings), layout.group_count() * size_of::<VaryingGroup>());
    for (group, slots) in layout.varyings.chunks(4).enumerate() {
        let words = [0, 1, 2, 3].map(|index| slots.get(index).map_or(b.u32(0), |&(slot, _)| value(slot)));
        Buffer::unbounded(varyings + group * size_of::<VaryingGroup>(), Access::Local).store(b.lane() * 16, &words);
    }
}
