//! The pieces of the graphics state: which library holds each, and the name by which commands may set it instead.

use ash::vk::{DynamicState as Name, GraphicsPipelineLibraryFlagsEXT as Parts, StencilOpState};

use crate::{AttachmentBlend, GraphicsState};

pub(super) struct Piece {
    pub part: Parts,
    /// Without one, no command sets it.
    pub name: Option<Name>,
    pub copy: fn(to: &mut GraphicsState, from: &GraphicsState),
}

/// A piece is a list of fields, or the function that copies it.
macro_rules! pieces {
    ($($part:ident { $($name:tt: $copy:tt,)* })*) => {
        pub(super) static PIECES: &[Piece] =
            &[$($(Piece { part: Parts::$part, name: pieces!(@name $name), copy: pieces!(@copy $copy) },)*)*];
    };
    (@name _) => { None };
    (@name $name:ident) => { Some(Name::$name) };
    (@copy [$($($path:ident).+),+]) => { |to, from| { $(to.$($path).+.clone_from(&from.$($path).+);)+ } };
    (@copy $function:expr) => { $function };
}

pieces! {
    VERTEX_INPUT_INTERFACE {
        VERTEX_INPUT_EXT: [attributes],
        // The strides come with the vertex buffers, and not from the state.
        VERTEX_INPUT_BINDING_STRIDE: (|_, _| ()),
        PRIMITIVE_TOPOLOGY: [topology],
        PRIMITIVE_RESTART_ENABLE: [primitive_restart],
    }
    PRE_RASTERIZATION_SHADERS {
        _: [vertex_shader, control_shader, evaluation_shader, geometry_shader],
        PATCH_CONTROL_POINTS_EXT: [patch_size],
        TESSELLATION_DOMAIN_ORIGIN_EXT: [domain_origin],
        VIEWPORT_WITH_COUNT: [viewports],
        SCISSOR_WITH_COUNT: [scissors],
        // A draw's view is resolved apart from the state.
        VIEWPORT: (|_, _| ()),
        SCISSOR: (|_, _| ()),
        RASTERIZER_DISCARD_ENABLE: [raster.discard],
        RASTERIZATION_STREAM_EXT: [raster.stream],
        DEPTH_CLAMP_ENABLE_EXT: [raster.depth_clamp],
        DEPTH_CLIP_ENABLE_EXT: [raster.depth_clip],
        DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT: [raster.depth_from_negative_one],
        PROVOKING_VERTEX_MODE_EXT: [raster.provoking_vertex],
        POLYGON_MODE_EXT: [raster.polygon_mode],
        CULL_MODE: [raster.cull_mode],
        FRONT_FACE: [raster.front_face],
        LINE_WIDTH: [raster.line_width],
        LINE_RASTERIZATION_MODE_EXT: [raster.line_mode],
        LINE_STIPPLE_ENABLE_EXT: [raster.line_stipple_enable],
        LINE_STIPPLE_KHR: [raster.line_stipple],
        DEPTH_BIAS_ENABLE: [raster.depth_bias_enable],
        DEPTH_BIAS: [raster.depth_bias],
    }
    FRAGMENT_SHADER {
        _: [fragment_shader, multisample.min_sample_shading],
        DEPTH_TEST_ENABLE: [depth.test],
        DEPTH_WRITE_ENABLE: [depth.write],
        DEPTH_COMPARE_OP: [depth.compare],
        DEPTH_BOUNDS_TEST_ENABLE: [depth.bounds_test],
        DEPTH_BOUNDS: [depth.bounds],
        STENCIL_TEST_ENABLE: [stencil.test],
        STENCIL_OP: stencil_ops,
        STENCIL_COMPARE_MASK: [stencil.front.compare_mask, stencil.back.compare_mask],
        STENCIL_WRITE_MASK: [stencil.front.write_mask, stencil.back.write_mask],
        STENCIL_REFERENCE: [stencil.front.reference, stencil.back.reference],
    }
    FRAGMENT_OUTPUT_INTERFACE {
        RASTERIZATION_SAMPLES_EXT: [multisample.samples],
        SAMPLE_MASK_EXT: [multisample.sample_mask],
        ALPHA_TO_COVERAGE_ENABLE_EXT: [multisample.alpha_to_coverage],
        ALPHA_TO_ONE_ENABLE_EXT: [multisample.alpha_to_one],
        SAMPLE_LOCATIONS_ENABLE_EXT: [multisample.sample_locations_enable],
        SAMPLE_LOCATIONS_EXT: [multisample.sample_locations],
        LOGIC_OP_ENABLE_EXT: [blend.logic_op_enable],
        LOGIC_OP_EXT: [blend.logic_op],
        BLEND_CONSTANTS: [blend.constants],
        COLOR_WRITE_ENABLE_EXT: [blend.disabled_writes],
        COLOR_WRITE_MASK_EXT: (|to, from| each_attachment(to, from, |to, from| to.write_mask = from.write_mask)),
        COLOR_BLEND_ENABLE_EXT: (|to, from| each_attachment(to, from, |to, from| to.enable = from.enable)),
        COLOR_BLEND_EQUATION_EXT: (|to, from| each_attachment(to, from, |to, from| to.equations = from.equations)),
        COLOR_BLEND_ADVANCED_EXT: (|to, from| each_attachment(to, from, advanced_blend)),
        ATTACHMENT_FEEDBACK_LOOP_ENABLE_EXT: [feedback_loop],
    }
}

fn stencil_ops(to: &mut GraphicsState, from: &GraphicsState) {
    for (to, from) in [(&mut to.stencil.front, from.stencil.front), (&mut to.stencil.back, from.stencil.back)] {
        let StencilOpState { compare_mask, write_mask, reference, .. } = *to;
        *to = StencilOpState { compare_mask, write_mask, reference, ..from };
    }
}

/// A pipeline that leaves all blending to commands lists no attachments itself.
fn each_attachment(
    to: &mut GraphicsState,
    from: &GraphicsState,
    copy: impl Fn(&mut AttachmentBlend, &AttachmentBlend),
) {
    let (to, from) = (&mut to.blend.attachments, &from.blend.attachments);
    to.resize(to.len().max(from.len()), AttachmentBlend::default());
    to.iter_mut().zip(from).for_each(|(to, from)| copy(to, from));
}

fn advanced_blend(to: &mut AttachmentBlend, from: &AttachmentBlend) {
    to.advanced = from.advanced;
    to.equations[0].op = from.equations[0].op;
}
