//! What a queue hands to the renderer.

use std::sync::Arc;

use ash::vk;
use smallvec::SmallVec;

use crate::{Bindings, BufferRange, FeedbackBuffers, GraphicsState, ImageView, VertexBuffer};

/// The targets of one render pass instance.
#[derive(Clone, Default)]
pub struct Rendering {
    pub area: vk::Rect2D,
    pub layers: u32,
    /// Zero without multiview.
    pub view_mask: u32,
    pub colors: SmallVec<[Option<Attachment>; 4]>,
    pub depth: Option<Attachment>,
    pub stencil: Option<Attachment>,
    /// Without one, draws use every attachment. Each colour then has its own number as its input attachment index.
    pub subpass: Option<Arc<Subpass>>,
    /// If more than one, attachments with a single sample have so many during the pass.
    pub samples: u32,
}

#[derive(Clone)]
pub struct Attachment {
    pub view: Arc<ImageView>,
    /// The value to start from, in place of the image's contents.
    pub clear: Option<ClearValue>,
    /// Whether the contents are needed after the pass.
    pub store: bool,
    pub resolve: Option<(Arc<ImageView>, vk::ResolveModeFlags)>,
}

impl Attachment {
    /// For a pass with these [`Rendering::samples`]. If the image has fewer, `mode` combines them into it.
    pub fn with_samples(self, samples: u32, mode: vk::ResolveModeFlags) -> Self {
        if self.view.samples() >= samples {
            return self;
        }
        let mode = if mode.is_empty() { vk::ResolveModeFlags::SAMPLE_ZERO } else { mode };
        Self { resolve: self.store.then(|| (self.view.clone(), mode)), ..self }
    }
}

/// The attachments of a [`Rendering`] that some of its draws use.
pub struct Subpass {
    /// For each of its colour attachments, the rendering's.
    pub colors: Vec<Option<usize>>,
    pub has_depth_stencil: bool,
    pub inputs: InputIndices,
}

/// Attachments that shaders may read, each after its input attachment index if it needs one.
pub type InputIndices = Arc<[(Option<u32>, AttachmentSlot)]>;

/// The four words of a colour. Depth is the bits of a float in the first word, and stencil an integer there.
pub type ClearValue = [u32; 4];

/// Which attachment of a [`Rendering`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttachmentSlot {
    Color(usize),
    Depth,
    Stencil,
}

/// A change to the rendering under way.
pub enum RenderingChange {
    /// The fragment output that each colour attachment takes. It starts as the attachment's own number.
    Locations(SmallVec<[u32; 4]>),
    Inputs(InputIndices),
    /// Also a barrier.
    NextSubpass(Arc<Subpass>),
    /// A counter holds the byte offset at which its buffer goes on.
    BeginFeedback {
        buffers: FeedbackBuffers,
        counters: FeedbackBuffers,
    },
    EndFeedback {
        counters: FeedbackBuffers,
    },
}

/// What is bound for a draw. Draws that share an `Arc` share the work of preparing it.
#[derive(Clone)]
pub struct DrawState {
    pub graphics: Arc<GraphicsState>,
    pub bindings: Arc<Bindings>,
    pub view: Arc<View>,
    /// By binding number.
    pub vertex_buffers: Arc<[Option<VertexBuffer>]>,
    /// Kept here, so that collecting a draw need not fetch its bindings from memory.
    pub(super) sets_identity: usize,
}

/// The viewports and scissors that a draw uses, whatever its [`GraphicsState`] holds. They change more often than
/// the rest, and no code depends on them.
pub struct View {
    pub viewports: SmallVec<[vk::Viewport; 1]>,
    pub scissors: SmallVec<[vk::Rect2D; 1]>,
}

impl View {
    pub fn of(state: &GraphicsState) -> Self {
        Self { viewports: state.viewports.clone(), scissors: state.scissors.clone() }
    }
}

impl DrawState {
    pub fn new(
        graphics: Arc<GraphicsState>,
        view: Arc<View>,
        bindings: Arc<Bindings>,
        vertex_buffers: Arc<[Option<VertexBuffer>]>,
    ) -> Self {
        Self { graphics, view, sets_identity: bindings.sets_identity(), bindings, vertex_buffers }
    }
}

#[derive(Clone)]
pub struct IndexBuffer {
    pub range: BufferRange,
    /// Bytes in an index: 1, 2 or 4.
    pub index_size: u32,
    /// The index that ends a strip, where primitive restart is on.
    pub restart_index: u32,
}

/// The vertices of a draw, as the bytes that transform feedback has written.
pub struct ByteCount {
    pub counter: BufferRange,
    /// The bytes before the first vertex.
    pub skipped: u32,
    pub stride: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct DrawRange {
    /// The first vertex, or the first index of an indexed draw.
    pub first: u32,
    pub count: u32,
    /// Added to each index of an indexed draw.
    pub vertex_offset: i32,
    pub first_instance: u32,
    pub instance_count: u32,
    pub draw_index: u32,
}
