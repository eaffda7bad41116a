//! Vertex attributes, from their buffers to the shader's inputs.

use std::mem::offset_of;

use scoria_translate::{Access, Buffer, Slot, Type, Val};

use crate::{BufferRange, VertexAttribute};

#[repr(C)]
pub struct AttributeSource {
    address: u64,
    size: u32,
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

/// One word of an attribute. The builder merges the fetches of its other words with this one.
pub(super) fn fetch<'b>(
    sources: Buffer<'b>,
    attributes: &[VertexAttribute],
    slot: Slot,
    vertex: Val<'b>,
    instance: (Val<'b>, Val<'b>),
) -> Val<'b> {
    let zero = vertex.like(0);
    let Slot::Location { location, component } = slot else { return zero };
    // Three or four components of 64 bits run over into the next location.
    let covers =
        |attribute: &VertexAttribute| location.wrapping_sub(attribute.location) < attribute.format.bytes.div_ceil(16);
    let Some((index, attribute)) = attributes.iter().enumerate().find(|(_, attribute)| covers(attribute)) else {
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
    // An offset that wrapped around would be back inside the buffer.
    let offset = element.umin(u32::MAX / attribute.stride.max(1)) * attribute.stride;
    let words = attribute.format.load(Buffer { base, size, access: Access::Fixed }, offset);
    if attribute.format.is_wide() {
        return words
            .get(4 * (location - attribute.location) as usize + usize::from(component))
            .copied()
            .unwrap_or(zero);
    }
    attribute.format.unpack(&words)[usize::from(component)].to_bits()
}
