//! Transform feedback: where each output is captured.

use rspirv::spirv::Decoration;

use super::decoration::Decorations;
use super::instruction::Id;
use super::types::{Kind, Ty};
use super::{Translator, require};
use crate::shader::{FeedbackBuffer, MAX_STREAMS, Slot};
use crate::storage::Port;
use crate::{Error, Result};

/// Far above any stride that a device allows, and far below an overflow.
const MAX_OFFSET: u32 = 1 << 20;

/// What a variable or a member passes on to its parts.
#[derive(Clone, Copy, Default)]
struct Destination {
    buffer: u32,
    stream: u32,
    stride: Option<u32>,
    /// Of the next scalar. Without one, it is not captured.
    offset: Option<u32>,
}

impl Destination {
    fn refined(self, decorations: &Decorations) -> Self {
        Self {
            buffer: decorations.get(Decoration::XfbBuffer).unwrap_or(self.buffer),
            stream: decorations.get(Decoration::Stream).unwrap_or(self.stream),
            stride: decorations.get(Decoration::XfbStride).or(self.stride),
            offset: decorations.get(Decoration::Offset).or(self.offset),
        }
    }
}

/// Walks the scalars of a variable, in the order of their ports.
struct Walk<'a> {
    ports: std::slice::Iter<'a, [Port; 1]>,
    buffers: &'a mut [FeedbackBuffer],
}

impl Walk<'_> {
    /// Gives the offset after the value, if it is captured.
    fn value(&mut self, ty: &Ty, mut to: Destination) -> Result<Option<u32>> {
        require(to.offset.max(to.stride) < Some(MAX_OFFSET), "a transform feedback offset or stride is too large")?;
        let align = |offset: u32| offset.next_multiple_of(ty.align.max(4));
        to.offset = to.offset.map(align);
        match &ty.kind {
            Kind::Vector(sequence) | Kind::Matrix(sequence) | Kind::Array(sequence) => {
                for _ in 0..sequence.len {
                    to.offset = self.value(&sequence.element, to)?;
                }
            }
            Kind::Struct(members) => {
                for member in members {
                    let end = self.value(&member.ty, to.refined(&member.decorations))?;
                    to.offset = to.offset.and(end);
                }
            }
            _ => to.offset = self.scalar(ty.scalar()?.bits().div_ceil(32), to)?,
        }
        Ok(to.offset.map(align))
    }

    fn scalar(&mut self, words: u32, to: Destination) -> Result<Option<u32>> {
        let port = self.ports.next();
        let (Some([port]), Some(buffer)) = (port, self.buffers.get_mut(to.buffer as usize)) else {
            return Err(Error::Unsupported(format!("transform feedback buffer {}", to.buffer)));
        };
        buffer.stride = to.stride.unwrap_or(buffer.stride);
        let Some(offset) = to.offset else { return Ok(None) };
        buffer.stream = stream(to.stream.into())?;
        let slots = (0..words).map(|word| (port.word(word as u8), offset + 4 * word));
        buffer.words.extend(slots.filter(|&(slot, _)| Slot::word(slot).is_some()));
        Ok(Some(offset + 4 * words))
    }
}

pub(super) fn stream(number: u64) -> Result<u8> {
    if number < MAX_STREAMS as u64 { Ok(number as u8) } else { Err(Error::Unsupported(format!("stream {number}"))) }
}

impl Translator<'_, '_> {
    /// Notes where an output variable goes, if the shader has transform feedback.
    pub(super) fn capture(&mut self, variable: Id, ty: &Ty, ports: &[[Port; 1]]) -> Result<()> {
        let Some(buffers) = &mut self.modes.feedback else { return Ok(()) };
        let to = Destination::default().refined(self.module.decorations.of(variable));
        let mut walk = Walk { ports: ports.iter(), buffers };
        let (mut element, mut count) = (ty, 1);
        while let Kind::Array(array) = &element.kind {
            (element, count) = (&array.element, count * array.len);
        }
        let is_block = self.module.decorations.of(element.id).has(Decoration::Block);
        if !is_block || !self.module.decorations.of(variable).has(Decoration::XfbBuffer) {
            return walk.value(ty, to).map(drop);
        }
        // Each of an array of blocks has a buffer of its own.
        (0..count).try_for_each(|index| {
            walk.value(element, Destination { buffer: to.buffer.saturating_add(index), ..to }).map(drop)
        })
    }
}
