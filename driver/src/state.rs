//! Everything that a draw depends on. Pipelines and commands write the same structures; all of it is dynamic here.

use std::sync::Arc;

use ash::vk;
pub use scoria_translate::{MAX_FEEDBACK_BUFFERS, MAX_STREAMS};
use smallvec::SmallVec;

use crate::{Format, Shader, Stage};

pub const MAX_COLOR_ATTACHMENTS: usize = 8;
pub const MAX_VERTEX_BINDINGS: usize = 32;
pub const MAX_SAMPLES: usize = 8;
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
pub const SAMPLE_LOCATION_BITS: u32 = 4;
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
    /// The aspects of the attachments that shaders may also read as images.
    pub feedback_loop: vk::ImageAspectFlags,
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

    /// A compute shader has no place here.
    pub fn set_shader(&mut self, stage: Stage, shader: Option<Arc<Shader>>) {
        match stage {
            Stage::Vertex => self.vertex_shader = shader,
            Stage::TessControl => self.control_shader = shader,
            Stage::TessEvaluation => self.evaluation_shader = shader,
            Stage::Geometry => self.geometry_shader = shader,
            Stage::Fragment => self.fragment_shader = shader,
            Stage::Compute => {}
        }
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
    /// The geometry shader's stream that is rasterised.
    pub stream: u32,
    pub depth_clamp: bool,
    /// Unless it is given, depth is clipped when it is not clamped.
    pub depth_clip: Option<bool>,
    /// The view volume starts at a depth of `-w`, and not at zero.
    pub depth_from_negative_one: bool,
    pub provoking_vertex: vk::ProvokingVertexModeEXT,
    pub polygon_mode: vk::PolygonMode,
    pub cull_mode: vk::CullModeFlags,
    pub front_face: vk::FrontFace,
    pub line_width: f32,
    pub line_mode: vk::LineRasterizationModeKHR,
    pub line_stipple_enable: bool,
    pub line_stipple: LineStipple,
    pub depth_bias_enable: bool,
    pub depth_bias: DepthBias,
}

#[derive(Clone, Copy, Default)]
pub struct DepthBias {
    pub constant: f32,
    pub slope: f32,
    pub clamp: f32,
    /// The unit of `constant`.
    pub representation: vk::DepthBiasRepresentationEXT,
    /// The unit may not be rounded up.
    pub is_exact: bool,
}

#[derive(Clone, Copy, Default)]
pub struct LineStipple {
    /// The pixels that each bit of the pattern lasts for.
    pub factor: u32,
    pub pattern: u16,
}

#[derive(Clone, Copy, Default)]
pub struct MultisampleState {
    pub samples: u32,
    pub sample_mask: u32,
    /// Zero when sample shading is off.
    pub min_sample_shading: f32,
    pub alpha_to_coverage: bool,
    pub alpha_to_one: bool,
    pub sample_locations_enable: bool,
    pub sample_locations: SampleLocations,
}

/// Where each sample lies in every pixel, in sixteenths from its upper left corner.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct SampleLocations(pub [[u8; 2]; MAX_SAMPLES]);

impl SampleLocations {
    pub fn new(locations: &[vk::SampleLocationEXT]) -> Self {
        let sixteenths =
            |location: &vk::SampleLocationEXT| [location.x, location.y].map(|at| ((at * 16.0) as u8).min(15));
        Self(std::array::from_fn(|sample| locations.get(sample).map_or([8, 8], sixteenths)))
    }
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
    pub logic_op_enable: bool,
    pub logic_op: vk::LogicOp,
    pub attachments: SmallVec<[AttachmentBlend; 4]>,
    /// A bit for each attachment that is not written, whatever its write mask.
    pub disabled_writes: u32,
    pub constants: [f32; 4],
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AttachmentBlend {
    pub enable: bool,
    /// For colour and for alpha. An advanced operation is the `op` of the first.
    pub equations: [BlendEquation; 2],
    pub advanced: AdvancedBlend,
    pub write_mask: vk::ColorComponentFlags,
}

/// How an advanced operation reads its colours. The default is Vulkan's.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AdvancedBlend {
    /// The colour is not premultiplied by its alpha.
    pub is_source_straight: bool,
    pub is_destination_straight: bool,
    pub overlap: vk::BlendOverlapEXT,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct BlendEquation {
    pub source: vk::BlendFactor,
    pub destination: vk::BlendFactor,
    pub op: vk::BlendOp,
}
