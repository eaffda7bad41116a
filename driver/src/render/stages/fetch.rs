//! Vertex attributes, from their buffers to the shader's inputs.

use std::mem::offset_of;

use scoria_translate::{Access, Buffer, Slot, Type, Val};
use smallvec::SmallVec;

use crate::{Format, Shader, VertexAttribute, VertexBuffer};

#[repr(C)]
pub struct AttributeSource {
    address: u64,
    size: u32,
    /// How far the first element is before `address`.
    lead: u32,
}

impl AttributeSource {
    pub fn new(attribute: &VertexAttribute, buffers: &[Option<VertexBuffer>]) -> Self {
        let buffer = buffers.get(attribute.binding as usize).and_then(Option::as_ref);
        let (address, size, lead) = buffer.map_or((0, 0, 0), |it| (it.range.address(), it.range.size(), it.lead));
        let (skipped, lead) = (attribute.offset.saturating_sub(lead), lead.saturating_sub(attribute.offset));
        // The offsets of the lead wrap around, to beyond any such size.
        let size = size.saturating_sub(skipped.into()).min((u32::MAX - lead).into()) as u32;
        Self { address: address + u64::from(skipped), size, lead }
    }
}

/// All that a kernel depends on of an attribute that its shader reads.
#[derive(PartialEq, Eq, Hash)]
pub struct Fetched {
    /// Among the draw's [`AttributeSource`]s.
    index: usize,
    location: u32,
    format: &'static Format,
    stride: u32,
    divisor: Option<u32>,
}

impl Fetched {
    pub(super) fn all(attributes: &[VertexAttribute], shader: &Shader) -> SmallVec<[Self; 4]> {
        let fetched =
            attributes.iter().enumerate().map(|(index, &VertexAttribute { location, format, stride, divisor, .. })| {
                Self { index, location, format, stride, divisor }
            });
        fetched.filter(|attribute| shader.traits.inputs.iter().any(|&(slot, _)| attribute.fills(slot))).collect()
    }

    /// Three or four components of 64 bits run over into the next location.
    fn fills(&self, slot: Slot) -> bool {
        let locations = self.format.bytes.div_ceil(16);
        matches!(slot, Slot::Location { location, .. } if location.wrapping_sub(self.location) < locations)
    }
}

/// One word of an attribute. The builder merges the fetches of its other words with this one.
pub(super) fn fetch<'b>(
    sources: Buffer<'b>,
    attributes: &[Fetched],
    slot: Slot,
    vertex: Val<'b>,
    instance: (Val<'b>, Val<'b>),
) -> Val<'b> {
    let zero = vertex.like(0);
    let Slot::Location { location, component } = slot else { return zero };
    let Some(attribute) = attributes.iter().find(|attribute| attribute.fills(slot)) else { return zero };
    let field = |ty: Type, offset: usize| sources.load(ty, attribute.index * size_of::<AttributeSource>() + offset);
    let (base, size) =
        (field(Type::I64, offset_of!(AttributeSource, address)), field(Type::I32, offset_of!(AttributeSource, size)));
    let element = match attribute.divisor {
        None => vertex,
        Some(0) => instance.0,
        Some(divisor) => instance.0 + instance.1.udiv(divisor),
    };
    // An offset that wrapped around would be back inside the buffer.
    let offset = element.umin(u32::MAX / attribute.stride.max(1)) * attribute.stride;
    let offset = offset - field(Type::I32, offset_of!(AttributeSource, lead));
    let words = attribute.format.load(Buffer { base, size, access: Access::Fixed }, offset);
    if attribute.format.is_wide() {
        return words
            .get(4 * (location - attribute.location) as usize + usize::from(component))
            .copied()
            .unwrap_or(zero);
    }
    attribute.format.unpack(&words)[usize::from(component)].to_bits()
}
