//! Recorded commands. State is resolved as they are recorded, so a queue only walks the list.

mod pieces;
mod pipeline;
mod recorder;
mod transfer;

use std::sync::Arc;

use ash::vk;
pub use pipeline::{GraphicsPipeline, UnusedAttachments};
pub use recorder::Recorder;
pub use transfer::Transfer;

use crate::{
    AttachmentSlot, Bindings, BufferRange, ByteCount, ClearValue, DrawRange, DrawState, Event, IndexBuffer, Queries,
    QueryKind, Rendering, RenderingChange, ResultLayout, Shader,
};

/// How deep lists may run each other. Each level takes a little of the stack.
pub const MAX_NESTED_LISTS: u32 = 256;

/// A finished recording. Any number of submissions and other recordings may share it.
#[derive(Default)]
pub struct CommandList {
    pub(crate) commands: Vec<Command>,
    /// How many levels of lists it runs.
    nesting: u32,
}

/// Large and rare ones are boxed, to keep a run of draws dense.
pub(crate) enum Command {
    BeginRendering(Box<Rendering>),
    EndRendering,
    ChangeRendering(Box<RenderingChange>),
    ClearAttachment(Box<(AttachmentSlot, ClearValue, vk::ClearRect)>),
    /// Holds for the draws that follow in this list.
    SetDrawState(DrawState),
    /// Likewise.
    SetIndexBuffer(IndexBuffer),
    Draw {
        indexed: bool,
        range: DrawRange,
    },
    DrawIndirect {
        indexed: bool,
        arguments: BufferRange,
        count: DrawCount,
        stride: u32,
    },
    DrawByteCount(Box<(ByteCount, DrawRange)>),
    Dispatch {
        shader: Arc<Shader>,
        bindings: Arc<Bindings>,
        groups: Groups,
    },
    /// Up to its end, draws, dispatches and clears of attachments run only if the word is not zero, or the reverse.
    BeginCondition {
        predicate: BufferRange,
        is_inverted: bool,
    },
    EndCondition,
    Transfer(Box<Transfer>),
    Barrier,
    SetEvent(Arc<Event>, bool),
    WaitEvent(Arc<Event>),
    /// This and the next name their stream.
    BeginQuery(QueryKind, u32),
    EndQuery(Queries, u32),
    Timestamp(Queries),
    ResetQueries(Queries),
    CopyQueries(Box<(Queries, BufferRange, ResultLayout)>),
    Execute(Arc<CommandList>),
}

/// The workgroups of a dispatch.
pub enum Groups {
    Direct {
        base: [u32; 3],
        count: [u32; 3],
    },
    /// The counts are read when the dispatch runs.
    Indirect(BufferRange),
}

/// How many draws an indirect command makes.
pub enum DrawCount {
    Fixed(u32),
    /// It is read when the command runs.
    Indirect {
        count: Box<BufferRange>,
        limit: u32,
    },
}

impl DrawCount {
    pub(crate) fn get(&self) -> u32 {
        match self {
            Self::Fixed(count) => *count,
            Self::Indirect { count, limit } => count.read::<u32>(0).unwrap_or(0).min(*limit),
        }
    }
}
