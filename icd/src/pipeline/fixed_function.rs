//! Converts the structures of fixed-function state, for pipelines and for the commands that take the same.

use ash::vk::{self, DynamicState};
use scoria_driver::{
    AdvancedBlend, AttachmentBlend, BlendState, DepthBias, DepthState, GraphicsState, LineStipple,
    MAX_COLOR_ATTACHMENTS, MAX_VIEWPORTS, MultisampleState, RasterState, SampleLocations, StencilState,
};

use crate::ffi::{In, member};

fn on(flag: vk::Bool32) -> bool {
    flag != vk::FALSE
}

/// The structure of type `T` in a chain, or the one whose members are all zero.
fn next_or_zeros<T: vk::TaggedStructure + Copy + Default>(chain: &In<impl vk::TaggedStructure>) -> T {
    chain.next::<T>().map(|found| **found).unwrap_or_default()
}

pub(super) fn read_tessellation(info: &In<vk::PipelineTessellationStateCreateInfo>, state: &mut GraphicsState) {
    state.patch_size = info.patch_control_points;
    state.domain_origin = next_or_zeros::<vk::PipelineTessellationDomainOriginStateCreateInfo>(info).domain_origin;
}

pub(super) fn read_viewports(
    info: &In<vk::PipelineViewportStateCreateInfo>,
    dynamic: &[DynamicState],
    state: &mut GraphicsState,
) {
    state.viewports.resize(MAX_VIEWPORTS.min(info.viewport_count as usize), Default::default());
    state.scissors.resize(MAX_VIEWPORTS.min(info.scissor_count as usize), Default::default());
    let is_static = |names: [DynamicState; 2]| !names.iter().any(|name| dynamic.contains(name));
    if is_static([DynamicState::VIEWPORT, DynamicState::VIEWPORT_WITH_COUNT]) {
        GraphicsState::set_range(&mut state.viewports, 0, In::values(member!(info.p_viewports[viewport_count])));
    }
    if is_static([DynamicState::SCISSOR, DynamicState::SCISSOR_WITH_COUNT]) {
        GraphicsState::set_range(&mut state.scissors, 0, In::values(member!(info.p_scissors[scissor_count])));
    }
    let control: vk::PipelineViewportDepthClipControlCreateInfoEXT = next_or_zeros(info);
    state.raster.depth_from_negative_one = on(control.negative_one_to_one);
}

pub(super) fn raster(info: &In<vk::PipelineRasterizationStateCreateInfo>) -> RasterState {
    let lines: vk::PipelineRasterizationLineStateCreateInfoKHR = next_or_zeros(info);
    let provoking: vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT = next_or_zeros(info);
    let clip = info.next::<vk::PipelineRasterizationDepthClipStateCreateInfoEXT>();
    RasterState {
        discard: on(info.rasterizer_discard_enable),
        stream: next_or_zeros::<vk::PipelineRasterizationStateStreamCreateInfoEXT>(info).rasterization_stream,
        depth_clamp: on(info.depth_clamp_enable),
        depth_clip: clip.map(|clip| on(clip.depth_clip_enable)),
        provoking_vertex: provoking.provoking_vertex_mode,
        polygon_mode: info.polygon_mode,
        cull_mode: info.cull_mode,
        front_face: info.front_face,
        line_width: info.line_width,
        line_mode: lines.line_rasterization_mode,
        line_stipple_enable: on(lines.stippled_line_enable),
        line_stipple: LineStipple { factor: lines.line_stipple_factor, pattern: lines.line_stipple_pattern },
        depth_bias_enable: on(info.depth_bias_enable),
        depth_bias: depth_bias(
            info,
            info.depth_bias_constant_factor,
            info.depth_bias_clamp,
            info.depth_bias_slope_factor,
        ),
        ..RasterState::default()
    }
}

/// The chain may say what `constant` is measured in.
pub fn depth_bias(chain: &In<impl vk::TaggedStructure>, constant: f32, clamp: f32, slope: f32) -> DepthBias {
    let unit: vk::DepthBiasRepresentationInfoEXT = next_or_zeros(chain);
    let (representation, is_exact) = (unit.depth_bias_representation, on(unit.depth_bias_exact));
    DepthBias { constant, slope, clamp, representation, is_exact }
}

pub(super) fn read_depth_stencil(info: &In<vk::PipelineDepthStencilStateCreateInfo>, state: &mut GraphicsState) {
    state.depth = DepthState {
        test: on(info.depth_test_enable),
        write: on(info.depth_write_enable),
        compare: info.depth_compare_op,
        bounds_test: on(info.depth_bounds_test_enable),
        bounds: [info.min_depth_bounds, info.max_depth_bounds],
    };
    state.stencil = StencilState { test: on(info.stencil_test_enable), front: info.front, back: info.back };
}

/// All but sample shading, which goes with the fragment shader.
pub(super) fn multisample(
    info: &In<vk::PipelineMultisampleStateCreateInfo>,
    dynamic: &[DynamicState],
) -> MultisampleState {
    let mask = (!dynamic.contains(&DynamicState::SAMPLE_MASK_EXT)).then(|| member!(*info.p_sample_mask)).flatten();
    let locations = info.next::<vk::PipelineSampleLocationsStateCreateInfoEXT>();
    let sample_locations_enable = locations.is_some_and(|locations| on(locations.sample_locations_enable));
    let has_locations = !dynamic.contains(&DynamicState::SAMPLE_LOCATIONS_EXT)
        && (sample_locations_enable || dynamic.contains(&DynamicState::SAMPLE_LOCATIONS_ENABLE_EXT));
    let locations = locations.filter(|_| has_locations).map(|it| sample_locations(member!(it.sample_locations_info)));
    MultisampleState {
        samples: info.rasterization_samples.as_raw(),
        sample_mask: mask.map_or(u32::MAX, |mask| **mask),
        alpha_to_coverage: on(info.alpha_to_coverage_enable),
        alpha_to_one: on(info.alpha_to_one_enable),
        sample_locations_enable,
        sample_locations: locations.unwrap_or_default(),
        ..MultisampleState::default()
    }
}

pub fn sample_locations(info: &In<vk::SampleLocationsInfoEXT>) -> SampleLocations {
    SampleLocations::new(In::values(member!(info.p_sample_locations[sample_locations_count])))
}

pub(super) fn blend(info: &In<vk::PipelineColorBlendStateCreateInfo>, dynamic: &[DynamicState]) -> BlendState {
    let of_attachments = [
        DynamicState::COLOR_BLEND_ENABLE_EXT,
        DynamicState::COLOR_BLEND_EQUATION_EXT,
        DynamicState::COLOR_WRITE_MASK_EXT,
    ];
    let lists_attachments = !of_attachments.iter().all(|name| dynamic.contains(name));
    let attachments = if lists_attachments { In::values(member!(info.p_attachments[attachment_count])) } else { &[] };
    let advanced = info.next::<vk::PipelineColorBlendAdvancedStateCreateInfoEXT>();
    let advanced = advanced.map(|it| advanced_blend(it.src_premultiplied, it.dst_premultiplied, it.blend_overlap));
    let attachment = |info: &vk::PipelineColorBlendAttachmentState| AttachmentBlend {
        enable: on(info.blend_enable),
        equations: blend_equations!(info),
        advanced: advanced.unwrap_or_default(),
        write_mask: info.color_write_mask,
    };
    let writes = info.next::<vk::PipelineColorWriteCreateInfoEXT>();
    let writes = writes.filter(|_| !dynamic.contains(&DynamicState::COLOR_WRITE_ENABLE_EXT));
    BlendState {
        logic_op_enable: on(info.logic_op_enable),
        logic_op: info.logic_op,
        attachments: attachments.iter().map(attachment).collect(),
        disabled_writes: writes
            .map_or(0, |list| disabled_writes(In::values(member!(list.p_color_write_enables[attachment_count])))),
        constants: info.blend_constants,
    }
}

/// The equations for colour and for alpha, from either of the structures that have them under the same names.
macro_rules! blend_equations {
    ($info:ident) => {
        [
            ($info.src_color_blend_factor, $info.dst_color_blend_factor, $info.color_blend_op),
            ($info.src_alpha_blend_factor, $info.dst_alpha_blend_factor, $info.alpha_blend_op),
        ]
        .map(|(source, destination, op)| scoria_driver::BlendEquation { source, destination, op })
    };
}
pub(crate) use blend_equations;

pub fn advanced_blend(
    source_premultiplied: vk::Bool32,
    destination_premultiplied: vk::Bool32,
    overlap: vk::BlendOverlapEXT,
) -> AdvancedBlend {
    AdvancedBlend {
        is_source_straight: !on(source_premultiplied),
        is_destination_straight: !on(destination_premultiplied),
        overlap,
    }
}

/// A bit for each attachment whose flag is off.
pub fn disabled_writes(enables: &[vk::Bool32]) -> u32 {
    (0..MAX_COLOR_ATTACHMENTS).zip(enables).map(|(index, &enable)| u32::from(!on(enable)) << index).sum()
}
