//! Everything that a draw depends on. Pipelines and commands write the same structures; all of it is dynamic here.

use std::sync::Arc;

use ash::vk;
use smallvec::SmallVec;

use crate::{Format, Shader};

pub const MAX_COLOR_ATTACHMENTS: usize = 8;
pub const MAX_VERTEX_BINDINGS: usize = 32;
pub const MAX_VIEWPORTS: usize = 16;
pub const MAX_PATCH_SIZE: u32 = 32;
pub const MAX_TESSELLATION_LEVEL: u32 = 64;
pub const MAX_GEOMETRY_INVOCATIONS: u32 = 32;
pub const MAX_GEOMETRY_VERTICES: u32 = 1024;
/// Clip and cull distances together.
pub const MAX_DISTANCES: usize = 8;
/// The largest framebuffer and viewport, in each direction.
pub const MAX_FRAMEBUFFER_SIZE: u32 = 16384;
pub const SUBPIXEL_BITS: u32 = 8;
pub const POINT_SIZE_RANGE: [f32; 2] = [1.0, 256.0];
pub const LINE_WIDTH_RANGE: [f32; 2] = [1.0, 256.0];

#[derive(Clone, Default)]
pub struct GraphicsState {
    pub vertex_shader: Option<Arc<Shader>>,
    pub control_shader: Option<Arc<Shader>>,
    pub evaluation_shader: Option<Arc<Shader>>,
    pub geometry_shader: Option<Arc<Shader>>,
    pub fragment_shader: Option<Arc<Shader>>,
    pub attributes: Arc<[VertexAttribute]>,
    pub topology: vk::PrimitiveTopology,
    pub primitive_restart: bool,
    /// Vertices in each patch of a patch list.
    pub patch_size: u32,
    pub domain_origin: vk::TessellationDomainOrigin,
    pub viewports: SmallVec<[vk::Viewport; 1]>,
    pub scissors: SmallVec<[vk::Rect2D; 1]>,
    pub raster: RasterState,
    pub multisample: MultisampleState,
    pub depth: DepthState,
    pub stencil: StencilState,
    pub blend: BlendState,
}

impl GraphicsState {
    /// In the order in which they run.
    pub fn shaders(&self) -> [Option<&Arc<Shader>>; 5] {
        [
            &self.vertex_shader,
            &self.control_shader,
            &self.evaluation_shader,
            &self.geometry_shader,
            &self.fragment_shader,
        ]
        .map(Option::as_ref)
    }

    /// Replaces some viewports or scissors, from number `first` on.
    pub fn set_range<T: Copy + Default>(list: &mut SmallVec<[T; 1]>, first: usize, values: &[T]) {
        list.resize(list.len().max((first + values.len()).min(MAX_VIEWPORTS)), T::default());
        list.iter_mut().skip(first).zip(values).for_each(|(place, &value)| *place = value);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VertexAttribute {
    pub location: u32,
    pub binding: u32,
    pub format: &'static Format,
    pub offset: u32,
    /// The stride of the attribute's binding.
    pub stride: u32,
    /// How many instances share an element, if the binding advances by instance.
    pub divisor: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct RasterState {
    pub discard: bool,
    pub depth_clamp: bool,
    pub polygon_mode: vk::PolygonMode,
    pub cull_mode: vk::CullModeFlags,
    pub front_face: vk::FrontFace,
    pub line_width: f32,
    /// Lines are runs of whole pixels, and not rectangles.
    pub bresenham_lines: bool,
    pub depth_bias_enable: bool,
    pub depth_bias: DepthBias,
}

#[derive(Clone, Copy, Default)]
pub struct DepthBias {
    pub constant: f32,
    pub slope: f32,
    pub clamp: f32,
}

#[derive(Clone, Copy, Default)]
pub struct MultisampleState {
    pub samples: u32,
    pub sample_mask: u32,
    /// Zero when sample shading is off.
    pub min_sample_shading: f32,
    pub alpha_to_coverage: bool,
    pub alpha_to_one: bool,
}

#[derive(Clone, Copy, Default)]
pub struct DepthState {
    pub test: bool,
    pub write: bool,
    pub compare: vk::CompareOp,
    pub bounds_test: bool,
    pub bounds: [f32; 2],
}

#[derive(Clone, Copy, Default)]
pub struct StencilState {
    pub test: bool,
    pub front: vk::StencilOpState,
    pub back: vk::StencilOpState,
}

#[derive(Clone, Default)]
pub struct BlendState {
    pub logic_op: Option<vk::LogicOp>,
    pub attachments: SmallVec<[AttachmentBlend; 4]>,
    pub constants: [f32; 4],
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AttachmentBlend {
    /// The fragment output that the attachment takes.
    pub location: u32,
    /// The equations for colour and for alpha, if blending is on.
    pub equations: Option<[BlendEquation; 2]>,
    pub write_mask: vk::ColorComponentFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlendEquation {
    pub source: vk::BlendFactor,
    pub destination: vk::BlendFactor,
    pub op: vk::BlendOp,
}
