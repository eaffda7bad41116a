//! A translated shader, and the intrinsics through which it meets whatever runs it.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::sync::Arc;

use crate::ir::{Access, Atomic, Effect, Function, Op, Run};
use crate::probe::{Hook, Note, Site, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Stage {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Fragment,
    Compute,
}

impl std::fmt::Display for Stage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Vertex => "vertex",
            Self::TessControl => "tessellation control",
            Self::TessEvaluation => "tessellation evaluation",
            Self::Geometry => "geometry",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        })
    }
}

/// What a front end produces. [`crate::Builder::inline`] puts it into a kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shader {
    pub stage: Stage,
    pub function: Function,
    pub modes: Modes,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Modes {
    pub workgroup_size: [u32; 3],
    /// Bytes of [`Intrinsic::SharedMemory`].
    pub shared_size: u32,
    /// Each four lanes of a compute shader are a square of its workgroup. The front end sees to that.
    pub has_square_quads: bool,
    pub early_fragment_tests: bool,
    /// The sample mask that comes in leaves out the samples that failed the early tests.
    pub post_depth_coverage: bool,
    /// Fragments of one pixel must run in order, even if they share no sample.
    pub interlocks_pixels: bool,
    pub input_attachments: Vec<InputAttachments>,
    pub feedback: Option<[FeedbackBuffer; MAX_FEEDBACK_BUFFERS]>,
    /// The shader declares an input that makes it run once for each sample.
    pub sample_shading: bool,
    /// The control points that a tessellation control shader makes, or the most vertices that a geometry invocation
    /// emits. Zero if not declared: either tessellation stage may declare the first.
    pub output_vertices: u32,
    /// The highest [`Slot::word`] of a tessellation control shader's outputs, plus one: for a vertex and for the patch.
    pub record_words: [u32; 2],
    /// How many times a geometry shader runs for each primitive. Zero means one.
    pub invocations: u32,
    /// The vertices in each primitive of the strips that a geometry shader emits: 1, 2 or 3.
    pub output_corners: u32,
    pub tessellation: Tessellation,
    /// The places at which probes report.
    pub sites: Vec<Site>,
}

pub const MAX_STREAMS: usize = 4;
pub const MAX_FEEDBACK_BUFFERS: usize = 4;

/// What transform feedback writes to one buffer for each vertex of a stream.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FeedbackBuffer {
    pub stream: u8,
    pub stride: u32,
    /// Each with its byte offset.
    pub words: Vec<(Slot, u32)>,
}

/// The input attachments of one binding.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct InputAttachments {
    pub binding: Binding,
    /// Depth and stencil need no index.
    pub first_index: Option<u32>,
    pub count: u32,
    pub is_float: bool,
}

/// What one of the two tessellation stages declares of how patches are divided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tessellation {
    pub domain: Option<Domain>,
    pub spacing: Option<Spacing>,
    pub is_clockwise: Option<bool>,
    pub makes_points: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Domain {
    Isolines,
    Triangles,
    Quads,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}

/// Where the tessellation and geometry stages find what other invocations write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Record {
    /// One vertex of the primitive or patch that comes in. It is never written: `Access::ReadOnly`.
    InputVertex,
    /// One control point of a tessellation control shader, which reads and writes it as `Access::Local`.
    OutputVertex,
    /// The levels and per-patch variables, which that shader writes and the next one reads. It ignores the vertex.
    Patch,
}

impl Shader {
    /// Every intrinsic that the shader still uses after optimisation, in program order.
    pub fn intrinsics(&self) -> Vec<&Intrinsic> {
        let mut found = Vec::new();
        self.function.for_each_inst(|inst| {
            if let Op::Intrinsic(intrinsic) = &inst.op {
                found.push(intrinsic);
            }
        });
        found
    }

    /// Whether the shader stores to buffers or images, or prints.
    pub fn writes_memory(&self) -> bool {
        let mut writes = self.modes.sites.iter().any(|site| matches!(site.subject, Subject::Print(..)));
        self.function.for_each_inst(|inst| {
            writes |= match &inst.op {
                Op::Store(Run { access, .. }) | Op::Atomic(_, access) => *access == Access::Global,
                Op::Intrinsic(Intrinsic::Image(image)) => image.action.writes(),
                _ => false,
            }
        });
        writes
    }
}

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

/// One 32-bit word of the interface between stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Slot {
    Location {
        location: u32,
        component: u8,
    },
    /// See [`Slot::second_color`].
    SecondColor(u8),
    Position(u8),
    PointSize,
    ClipDistance(u8),
    CullDistance(u8),
    PointCoord(u8),
    /// A place on a line, for the code around a fragment shader.
    LineCoord(u8),
    Layer,
    ViewportIndex,
    FragDepth,
    StencilReference,
    SampleMask,
    /// As a geometry shader writes it.
    PrimitiveId,
    OuterLevel(u8),
    InnerLevel(u8),
}

impl Slot {
    /// A component of the second colour of dual-source blending.
    pub fn second_color(location: u32, component: u8) -> Self {
        Self::SecondColor(location.saturating_mul(4).saturating_add(component.into()).try_into().unwrap_or(u8::MAX))
    }

    /// The index of the slot's word in a [`Record`], if it can be in one. An array's elements follow each other.
    pub const fn word(self) -> Option<u32> {
        Some(match self {
            Self::Position(index @ 0..4) | Self::OuterLevel(index @ 0..4) => index as u32,
            Self::InnerLevel(index @ 0..2) => 4 + index as u32,
            Self::PointSize => 4,
            Self::Layer => 5,
            Self::ViewportIndex => 6,
            Self::PrimitiveId => 7,
            Self::ClipDistance(index @ 0..8) => 8 + index as u32,
            Self::CullDistance(index @ 0..8) => 16 + index as u32,
            Self::Location { location, component } => 24 + 4 * location + component as u32,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Interpolation {
    /// Also every input of a stage other than the fragment stage.
    Flat,
    Perspective(Place),
    Linear(Place),
}

/// Where in the pixel an input is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Place {
    /// The centre, or the current sample when the shader runs for each sample.
    Default,
    Centroid,
    /// `(I32 sample index)`.
    Sample,
    /// `(F32 x, F32 y)` from the centre.
    Offset,
}

/// The built-in inputs that a front end cannot work out from the others and the lane index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BuiltIn {
    VertexIndex,
    InstanceIndex,
    BaseVertex,
    BaseInstance,
    DrawIndex,
    ViewIndex,
    FragCoord,
    FrontFacing,
    PrimitiveId,
    Layer,
    ViewportIndex,
    InvocationId,
    PatchVertices,
    /// Three components.
    TessCoord,
    SampleId,
    SamplePosition,
    SampleMask,
    WorkgroupId,
    NumWorkgroups,
    LocalInvocationId,
    LocalInvocationIndex,
    SubgroupId,
}

impl BuiltIn {
    pub const fn ty(self) -> crate::Type {
        match self {
            Self::FragCoord | Self::SamplePosition | Self::TessCoord => crate::Type::F32,
            Self::FrontFacing => crate::Type::Bool,
            _ => crate::Type::I32,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
}

/// An operation on an image or a texel buffer. Texels are four `I32` words, holding floats or integers as the image does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImageAccess {
    pub action: ImageAction,
    pub image: Binding,
    /// The same binding as the image for a combined image sampler.
    pub sampler: Option<Binding>,
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    /// What each operand of the instruction means.
    pub operands: SmallVec<[Operand; 8]>,
}

impl ImageAccess {
    /// Picks one operand out of the instruction's.
    pub fn operand<T: Copy>(&self, args: &[T], wanted: Operand) -> Option<T> {
        self.operands.iter().position(|&operand| operand == wanted).map(|index| args[index])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageAction {
    /// Gives a texel; a depth comparison is in its first word. With no `Lod` or gradient, derivatives choose the level.
    Sample,
    /// Gives this component of each of four texels.
    Gather(u8),
    /// Gives a texel of a sampled image, a uniform texel buffer or an input attachment.
    Fetch,
    /// Gives a texel of a storage image or a storage texel buffer.
    Read,
    Write,
    /// Takes `Texel(0)`, and gives the old word. With 64 bits it takes two words, and the expected two after them.
    Atomic(Atomic),
    /// Gives an `I32` for each dimension (two for a cube), then the number of layers or cubes if arrayed.
    Size,
    Levels,
    Samples,
    /// Gives the bits of two floats: the level that would be read, and the level of detail before clamping.
    QueryLod,
}

impl ImageAction {
    pub const fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Atomic(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
    Buffer,
    /// An input attachment. The front end adds the fragment's position, and gives its view or layer as `Layer`.
    Subpass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operand {
    /// The `I32` element of the image's binding. Always present.
    ImageIndex,
    /// Present with a sampler.
    SamplerIndex,
    /// `F32` with a sampler, already projected, and `I32` without. A storage cube has two, and its face in `Layer`.
    Coord(u8),
    /// Of the coordinates' type.
    Layer,
    Reference,
    Bias,
    /// `F32` with a sampler and `I32` without.
    Lod,
    MinLod,
    GradX(u8),
    GradY(u8),
    /// An `I32` number of texels.
    Offset(u8),
    Sample,
    Texel(u8),
    /// What `CompareExchange` expects.
    Comparator,
}
