//! Decides whether a barrier inside a pass needs a flush.
//!
//! A tile takes its draws in order and keeps their attachments, so that is all the order that attachments need. A
//! barrier is therefore put off until a draw could see past it through memory.

use super::fragment::FragmentKey;
use crate::GraphicsState;

/// What draws do besides using the tile.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    writes_memory: bool,
    reads_images: bool,
    /// Some of those images may be attachments, whatever they were made for.
    reads_attachments: bool,
}

impl Reach {
    pub fn new(state: &GraphicsState, key: &FragmentKey, has_feedback: bool) -> Self {
        let mut shaders = state.shaders().into_iter().flatten();
        let inputs = state.fragment_shader.iter().flat_map(|shader| &shader.code.modes.input_attachments);
        let has_other_inputs = inputs.map(|inputs| inputs.count as usize).sum::<usize>() > key.inputs.len();
        Self {
            writes_memory: has_feedback || shaders.clone().any(|shader| shader.traits.writes_memory),
            reads_images: shaders.any(|shader| shader.traits.reads_images),
            reads_attachments: has_other_inputs || !state.feedback_loop.is_empty(),
        }
    }
}

/// What has happened since the last flush.
#[derive(Default)]
pub struct Hazards {
    pending: Reach,
    has_barrier: bool,
    /// An attachment that was drawn to before a barrier can be read as an image.
    has_stale_image: bool,
}

impl Hazards {
    /// Notes a barrier, and says whether it needs a flush at once. `has_images` if shaders can read the attachments
    /// that are being drawn to as images.
    pub fn barrier(&mut self, has_images: bool) -> bool {
        self.has_barrier = true;
        self.has_stale_image |= has_images;
        self.pending.writes_memory || self.pending.reads_attachments || (self.pending.reads_images && has_images)
    }

    /// Whether a draw must wait for a flush.
    pub fn blocks(&self, draw: Reach) -> bool {
        self.has_barrier
            && (draw.writes_memory || draw.reads_attachments || (draw.reads_images && self.has_stale_image))
    }

    pub fn add(&mut self, draw: Reach) {
        self.pending.writes_memory |= draw.writes_memory;
        self.pending.reads_images |= draw.reads_images;
        self.pending.reads_attachments |= draw.reads_attachments;
    }
}
