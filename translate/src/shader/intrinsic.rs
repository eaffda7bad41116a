//! All that a shader needs from outside.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BuiltIn, ImageAccess, ImageAction, Interpolation, Record, Slot};
use crate::ir::Effect;
use crate::probe::{Hook, Note};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Intrinsic {
    /// One 32-bit word of an input, as an `I32` whatever it holds.
    Input(Slot, Interpolation),
    /// `(I32 word)`: written once for each output word that the shader declares, just before it ends.
    Output(Slot),
    /// `(I32 vertex)`, giving an `I64` base, an `I32` size and the `I32` byte offset of a record in that buffer.
    /// A slot is at [`Slot::word`] in it. Such stages use no `Input`, and tessellation control no `Output`.
    Record(Record),
    /// Makes a vertex of the `Output`s since the last one. A geometry shader writes them all before each.
    /// This and the next name their stream.
    EmitVertex(u8),
    EndPrimitive(u8),
    /// One component of a built-in input, of type [`BuiltIn::ty`].
    BuiltIn(BuiltIn, u8),
    /// A `Bool`, which `Demote` changes. A fragment shader guards its own stores and atomics with it.
    IsHelper,
    /// Discards the fragment, and goes on as a helper.
    Demote,
    /// `(array index)`, giving the `I64` base and the `I32` size of a uniform or storage buffer.
    Buffer(Binding),
    /// Gives a base and a size, as `Buffer` does.
    PushConstants,
    /// The `I64` address of the workgroup's memory.
    SharedMemory,
    /// Takes [`ImageAccess::operands`].
    Image(Arc<ImageAccess>),
    /// Only in a shader with probes, or one that can be stopped.
    Hook(Hook),
    /// Never in a finished shader.
    Note(Arc<Note>),
}

impl Intrinsic {
    pub fn effect(&self) -> Effect {
        match self {
            Self::BuiltIn(..) | Self::Record(_) | Self::Buffer(_) | Self::PushConstants | Self::SharedMemory => {
                Effect::Pure
            }
            Self::Hook(_) => Effect::Pure,
            Self::Note(_) => Effect::Writes,
            Self::Input(..) => Effect::Guarded,
            Self::IsHelper => Effect::Reads,
            Self::Output(_) | Self::Demote | Self::EmitVertex(_) | Self::EndPrimitive(_) => Effect::Writes,
            Self::Image(image) => match image.action {
                ImageAction::Write | ImageAction::Atomic(_) => Effect::Writes,
                ImageAction::Read => Effect::Reads,
                _ => Effect::Guarded,
            },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
}
