//! Reads a graphics pipeline's create info into the driver's state. Pointers to state that does not apply may be garbage.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{
    self as driver, AttachmentBlend, BlendEquation, BlendState, DepthBias, DepthState, DynamicState, GraphicsPipeline,
    GraphicsState, MAX_VIEWPORTS, MultisampleState, RasterState, StencilState, VertexAttribute,
};

use super::{Pipeline, PipelineCache, PipelineInfo, shader};
use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, member};
use crate::image::format;
use crate::render_pass::Outputs;

type Info<'a> = In<vk::GraphicsPipelineCreateInfo<'a>>;

impl PipelineInfo for vk::GraphicsPipelineCreateInfo<'_> {
    fn flags(&self) -> vk::PipelineCreateFlags {
        self.flags
    }

    fn build(info: &Info, device: &Device, cache: Option<&PipelineCache>) -> Result<Pipeline> {
        let dynamic = member!(*info.p_dynamic_state).map(|list| member!(list.p_dynamic_states[dynamic_state_count]));
        let dynamic = In::values(dynamic.unwrap_or_default());
        let outputs = outputs(info);
        let assembly = required(member!(*info.p_input_assembly_state), "input assembly")?;
        let mut state = GraphicsState {
            attributes: member!(*info.p_vertex_input_state).map(attributes).transpose()?.unwrap_or_default(),
            topology: assembly.topology,
            primitive_restart: on(assembly.primitive_restart_enable),
            raster: raster(required(member!(*info.p_rasterization_state), "rasterisation")?),
            multisample: MultisampleState { samples: 1, sample_mask: u32::MAX, ..Default::default() },
            ..Default::default()
        };
        let rasterises = !state.raster.discard || dynamic.contains(&vk::DynamicState::RASTERIZER_DISCARD_ENABLE);
        if rasterises {
            read_fragment_state(info, outputs, dynamic, &mut state)?;
        }
        for stage in member!(info.p_stages[stage_count]) {
            let place = match stage.stage {
                vk::ShaderStageFlags::FRAGMENT if !rasterises => continue,
                vk::ShaderStageFlags::FRAGMENT => &mut state.fragment_shader,
                vk::ShaderStageFlags::TESSELLATION_CONTROL => &mut state.control_shader,
                vk::ShaderStageFlags::TESSELLATION_EVALUATION => &mut state.evaluation_shader,
                vk::ShaderStageFlags::GEOMETRY => &mut state.geometry_shader,
                _ => &mut state.vertex_shader,
            };
            *place = Some(shader(device, cache, stage, member!(info.layout).object(), outputs.multiview)?);
        }
        if state.control_shader.is_some() {
            let info = member!(*info.p_tessellation_state);
            let origin = info.and_then(In::next::<vk::PipelineTessellationDomainOriginStateCreateInfo>);
            if !dynamic.contains(&vk::DynamicState::PATCH_CONTROL_POINTS_EXT) {
                state.patch_size = required(info, "tessellation")?.patch_control_points;
            }
            state.domain_origin = origin.map(|info| info.domain_origin).unwrap_or_default();
        }
        let dynamic = dynamic.iter().map(|&name| DynamicState::new(name)).collect::<driver::Result<_>>()?;
        Ok(Pipeline::Graphics(Arc::new(GraphicsPipeline { state: Arc::new(state), dynamic })))
    }
}

fn on(flag: vk::Bool32) -> bool {
    flag != vk::FALSE
}

fn required<T>(state: Option<T>, name: &str) -> Result<T> {
    Ok(state.ok_or_else(|| driver::Error::Invalid(format!("a graphics pipeline has no {name} state")))?)
}

fn outputs(info: &Info) -> Outputs {
    if let Some(pass) = member!(info.render_pass).optional() {
        return pass.outputs(info.subpass);
    }
    info.next::<vk::PipelineRenderingCreateInfo>().map_or_else(Outputs::default, |rendering| Outputs {
        color: rendering.color_attachment_count > 0,
        depth: rendering.depth_attachment_format != vk::Format::UNDEFINED,
        stencil: rendering.stencil_attachment_format != vk::Format::UNDEFINED,
        multiview: rendering.view_mask != 0,
    })
}

fn attributes(input: &In<vk::PipelineVertexInputStateCreateInfo>) -> Result<Arc<[VertexAttribute]>> {
    let bindings = member!(input.p_vertex_binding_descriptions[vertex_binding_description_count]);
    let divisors = input.next::<vk::PipelineVertexInputDivisorStateCreateInfoKHR>();
    let divisors =
        divisors.map_or(&[][..], |list| member!(list.p_vertex_binding_divisors[vertex_binding_divisor_count]));
    let divisor = |binding| divisors.iter().find(|entry| entry.binding == binding).map_or(1, |entry| entry.divisor);
    let convert = |attribute: &In<vk::VertexInputAttributeDescription>| {
        let binding = required(bindings.iter().find(|binding| binding.binding == attribute.binding), "vertex binding")?;
        Ok(VertexAttribute {
            location: attribute.location,
            binding: attribute.binding,
            format: format(attribute.format)?,
            offset: attribute.offset,
            stride: binding.stride,
            divisor: (binding.input_rate == vk::VertexInputRate::INSTANCE).then(|| divisor(binding.binding)),
        })
    };
    member!(input.p_vertex_attribute_descriptions[vertex_attribute_description_count]).iter().map(convert).collect()
}

fn raster(info: &In<vk::PipelineRasterizationStateCreateInfo>) -> RasterState {
    RasterState {
        discard: on(info.rasterizer_discard_enable),
        depth_clamp: on(info.depth_clamp_enable),
        polygon_mode: info.polygon_mode,
        cull_mode: info.cull_mode,
        front_face: info.front_face,
        line_width: info.line_width,
        line_mode: info
            .next::<vk::PipelineRasterizationLineStateCreateInfoKHR>()
            .map(|lines| lines.line_rasterization_mode)
            .unwrap_or_default(),
        depth_bias_enable: on(info.depth_bias_enable),
        depth_bias: DepthBias {
            constant: info.depth_bias_constant_factor,
            slope: info.depth_bias_slope_factor,
            clamp: info.depth_bias_clamp,
            ..Default::default()
        },
        ..Default::default()
    }
}

/// Reads the state that applies only if primitives are rasterised.
fn read_fragment_state(
    info: &Info,
    outputs: Outputs,
    dynamic: &[vk::DynamicState],
    state: &mut GraphicsState,
) -> Result {
    let viewports = required(member!(*info.p_viewport_state), "viewport")?;
    state.viewports.resize(MAX_VIEWPORTS.min(viewports.viewport_count as usize), Default::default());
    state.scissors.resize(MAX_VIEWPORTS.min(viewports.scissor_count as usize), Default::default());
    if !dynamic.contains(&vk::DynamicState::VIEWPORT) {
        GraphicsState::set_range(&mut state.viewports, 0, In::values(member!(viewports.p_viewports[viewport_count])));
    }
    if !dynamic.contains(&vk::DynamicState::SCISSOR) {
        GraphicsState::set_range(&mut state.scissors, 0, In::values(member!(viewports.p_scissors[scissor_count])));
    }
    if let Some(info) = member!(*info.p_multisample_state) {
        state.multisample = multisample(info);
    }
    if (outputs.depth || outputs.stencil)
        && let Some(info) = member!(*info.p_depth_stencil_state)
    {
        state.depth = DepthState {
            test: outputs.depth && on(info.depth_test_enable),
            write: outputs.depth && on(info.depth_write_enable),
            compare: info.depth_compare_op,
            bounds_test: outputs.depth && on(info.depth_bounds_test_enable),
            bounds: [info.min_depth_bounds, info.max_depth_bounds],
        };
        state.stencil =
            StencilState { test: outputs.stencil && on(info.stencil_test_enable), front: info.front, back: info.back };
    }
    if outputs.color
        && let Some(info) = member!(*info.p_color_blend_state)
    {
        state.blend = BlendState {
            logic_op_enable: on(info.logic_op_enable),
            logic_op: info.logic_op,
            disabled_writes: 0,
            attachments: In::values(member!(info.p_attachments[attachment_count]))
                .iter()
                .map(attachment_blend)
                .collect(),
            constants: info.blend_constants,
        };
    }
    Ok(())
}

fn multisample(info: &In<vk::PipelineMultisampleStateCreateInfo>) -> MultisampleState {
    MultisampleState {
        samples: info.rasterization_samples.as_raw(),
        sample_mask: member!(*info.p_sample_mask).map_or(u32::MAX, |mask| **mask),
        min_sample_shading: if on(info.sample_shading_enable) { info.min_sample_shading } else { 0.0 },
        alpha_to_coverage: on(info.alpha_to_coverage_enable),
        alpha_to_one: on(info.alpha_to_one_enable),
        ..Default::default()
    }
}

fn attachment_blend(info: &vk::PipelineColorBlendAttachmentState) -> AttachmentBlend {
    let equation = |source, destination, op| BlendEquation { source, destination, op };
    let color = equation(info.src_color_blend_factor, info.dst_color_blend_factor, info.color_blend_op);
    let alpha = equation(info.src_alpha_blend_factor, info.dst_alpha_blend_factor, info.alpha_blend_op);
    AttachmentBlend {
        enable: on(info.blend_enable),
        equations: [color, alpha],
        advanced: Default::default(),
        write_mask: info.color_write_mask,
    }
}
