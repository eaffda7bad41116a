//! The vertex kernel: fetches attributes, runs the shader, and writes out what later stages read.

use std::mem::offset_of;
use std::sync::Arc;

use scoria_translate::{Access, Buffer, Builder, BuiltIn, Intrinsic, Kernel, Slot, Type, Val};
use smallvec::smallvec;

use crate::device::compile;
use crate::render::geometry::vertices::{ClipGroup, VaryingGroup};
use crate::shader::Varying;
use crate::{BufferRange, MAX_DISTANCES, ResourceKey, Resources, Result, Shader, VertexAttribute};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct VertexKey {
    pub attributes: Arc<[VertexAttribute]>,
    /// The fragment shader's inputs, in the order of their words in a vertex.
    pub varyings: Arc<[(Slot, Varying)]>,
    pub resources: ResourceKey,
    pub packs_instances: bool,
}

pub struct VertexProgram {
    pub kernel: Kernel,
    pub varyings: Arc<[(Slot, Varying)]>,
    /// The clip distances come first in a [`ClipGroup`], and the cull distances after.
    pub clip_distances: usize,
    pub distances: usize,
    /// A vertex that no primitive uses must then not be shaded.
    pub writes_memory: bool,
}

#[repr(C)]
pub struct AttributeSource {
    address: u64,
    size: u32,
}

#[repr(C)]
pub struct VertexCall {
    pub bindings: u64,
    pub attributes: *const AttributeSource,
    /// Each vertex's index, padded to whole vectors.
    pub vertices: *const u32,
    /// Each vertex's instance, or one for all of them unless instances are packed. Counted from `base_instance`.
    pub instances: *const u32,
    pub clip: *mut ClipGroup,
    pub varyings: *mut VaryingGroup,
    pub count: u32,
    pub base_vertex: u32,
    pub base_instance: u32,
    pub draw_index: u32,
    pub view_index: u32,
}

impl AttributeSource {
    pub fn new(attribute: &VertexAttribute, buffers: &[Option<BufferRange>]) -> Self {
        let range = buffers.get(attribute.binding as usize).and_then(Option::as_ref);
        let (address, size) = range.map_or((0, 0), |range| (range.address(), range.size()));
        Self {
            address: address + u64::from(attribute.offset),
            size: size.saturating_sub(attribute.offset.into()).min(u32::MAX.into()) as u32,
        }
    }
}

impl VertexProgram {
    pub fn get(shader: &Shader, key: VertexKey) -> Result<Arc<Self>> {
        shader.variants.get(key, |key| {
            let written =
                |slot: fn(u8) -> Slot| (0..MAX_DISTANCES as u8).map(slot).filter(|&slot| shader.traits.writes(slot));
            let distances: Vec<Slot> =
                written(Slot::ClipDistance).chain(written(Slot::CullDistance)).take(MAX_DISTANCES).collect();
            Ok(Self {
                kernel: compile(&shader.compiler, "vertex", |b| build(b, shader, key, &distances))?,
                varyings: key.varyings.clone(),
                clip_distances: written(Slot::ClipDistance).count(),
                distances: distances.len(),
                writes_memory: shader.traits.writes_memory,
            })
        })
    }

    /// The [`VaryingGroup`]s that sixteen vertices fill.
    pub fn group_count(&self) -> usize {
        self.varyings.len().div_ceil(4)
    }
}

fn build(b: &Builder, shader: &Shader, key: &VertexKey, distances: &[Slot]) {
    let call = Buffer::fixed(b.argument());
    let (word, address) = (|offset: usize| call.load(Type::I32, offset), |offset: usize| call.load(Type::I64, offset));
    let resources = Resources::new(b, address(offset_of!(VertexCall, bindings)), &shader.resources, &key.resources);
    let (count, base_instance) = (word(offset_of!(VertexCall, count)), word(offset_of!(VertexCall, base_instance)));

    b.for_range(b.u32(0), count, b.width(), |first| {
        let for_each_vertex = |array: usize| Buffer::fixed(address(array)).load(Type::I32, (first + b.lane()) * 4);
        let vertex = for_each_vertex(offset_of!(VertexCall, vertices));
        let instance = match offset_of!(VertexCall, instances) {
            array if key.packs_instances => for_each_vertex(array),
            array => Buffer::fixed(address(array)).load(Type::I32, 0),
        };
        let outputs: Vec<_> = shader.traits.outputs.iter().map(|&slot| (slot, b.var(b.u32(0)))).collect();
        let output = |slot: Slot| outputs.iter().find(|(written, _)| *written == slot).map(|(_, var)| *var);
        let is_real = if shader.traits.writes_memory { (first + b.lane()).ult(count) } else { b.bool(true) };
        b.when(is_real, || {
            b.inline(&shader.code.function, |intrinsic, args| match *intrinsic {
                Intrinsic::Input(slot, _) => {
                    let sources = Buffer::fixed(address(offset_of!(VertexCall, attributes)));
                    smallvec![fetch(sources, &key.attributes, slot, vertex, (base_instance, instance))]
                }
                Intrinsic::Output(slot) => {
                    output(slot).expect("the traits list every output").set(args[0]);
                    smallvec![]
                }
                Intrinsic::BuiltIn(built_in, _) => smallvec![match built_in {
                    BuiltIn::VertexIndex => vertex,
                    BuiltIn::InstanceIndex => base_instance + instance,
                    BuiltIn::BaseInstance => base_instance,
                    BuiltIn::BaseVertex => word(offset_of!(VertexCall, base_vertex)),
                    BuiltIn::DrawIndex => word(offset_of!(VertexCall, draw_index)),
                    BuiltIn::ViewIndex => word(offset_of!(VertexCall, view_index)),
                    _ => b.constant(built_in.ty(), 0),
                }],
                _ => resources.lower(intrinsic, args),
            });
        });

        let value = |slot: Slot| {
            output(slot).map_or(b.f32(if slot == Slot::PointSize { 1.0 } else { 0.0 }).to_bits(), |var| var.get())
        };
        let this_group = |array: usize, size: usize| address(array) + first.udiv(b.width()).resize(Type::I64) * size;
        let clip = this_group(offset_of!(VertexCall, clip), size_of::<ClipGroup>());
        let rows = [
            (offset_of!(ClipGroup, position), &[0, 1, 2, 3].map(Slot::Position)[..]),
            (offset_of!(ClipGroup, point_size), &[Slot::PointSize]),
            (offset_of!(ClipGroup, distances), distances),
        ];
        for (offset, slots) in rows {
            for (row, &slot) in slots.iter().enumerate() {
                b.store_rows(&[clip + (offset + row * 4 * b.width() as usize)], value(slot), b.bool(true));
            }
        }
        let varyings =
            this_group(offset_of!(VertexCall, varyings), key.varyings.len().div_ceil(4) * size_of::<VaryingGroup>());
        for (group, slots) in key.varyings.chunks(4).enumerate() {
            let words = [0, 1, 2, 3].map(|index| slots.get(index).map_or(b.u32(0), |&(slot, _)| value(slot)));
            Buffer::unbounded(varyings + group * size_of::<VaryingGroup>(), Access::Local).store(b.lane() * 16, &words);
        }
    });
}

/// One word of an attribute. The builder merges the fetches of its other words with this one.
fn fetch<'b>(
    sources: Buffer<'b>,
    attributes: &[VertexAttribute],
    slot: Slot,
    vertex: Val<'b>,
    instance: (Val<'b>, Val<'b>),
) -> Val<'b> {
    let zero = vertex.like(0);
    let Slot::Location { location, component } = slot else { return zero };
    let Some((index, attribute)) = attributes.iter().enumerate().find(|(_, attribute)| attribute.location == location)
    else {
        return zero;
    };
    let field = |ty: Type, offset: usize| sources.load(ty, index * size_of::<AttributeSource>() + offset);
    let (base, size) =
        (field(Type::I64, offset_of!(AttributeSource, address)), field(Type::I32, offset_of!(AttributeSource, size)));
    let element = match attribute.divisor {
        None => vertex,
        Some(0) => instance.0,
        Some(divisor) => instance.0 + instance.1.udiv(divisor),
    };
    let words = attribute.format.load(Buffer { base, size, access: Access::Fixed }, element * attribute.stride);
    attribute.format.unpack(&words)[usize::from(component)].to_bits()
}
