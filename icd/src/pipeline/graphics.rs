//! Graphics pipelines and libraries: which parts a create info holds, and which of its pointers apply.
//! The others may be garbage.

use ash::vk::{self, DynamicState, GraphicsPipelineLibraryFlagsEXT as Parts, PipelineCreateFlags2KHR as Flags};
use scoria_driver::{GraphicsPipeline, GraphicsState, UnusedAttachments};

use super::{Creation, Pipeline, PipelineInfo, fixed_function, vertex_input};
use crate::error::Result;
use crate::ffi::{In, member};

type Info<'a> = In<vk::GraphicsPipelineCreateInfo<'a>>;

const AFTER_RASTERIZATION: Parts =
    Parts::from_raw(Parts::FRAGMENT_SHADER.as_raw() | Parts::FRAGMENT_OUTPUT_INTERFACE.as_raw());

impl PipelineInfo for vk::GraphicsPipelineCreateInfo<'_> {
    fn flags(&self) -> vk::PipelineCreateFlags {
        self.flags
    }

    fn build(info: &Info, creation: &mut Creation) -> Result<Pipeline> {
        let libraries = libraries(info);
        let dynamic = member!(*info.p_dynamic_state).map(|list| member!(list.p_dynamic_states[dynamic_state_count]));
        let mut reader = Reader {
            info,
            parts: own_parts(info, creation.flags.contains(Flags::LIBRARY) || !libraries.is_empty()),
            dynamic: In::values(dynamic.unwrap_or_default()),
            state: GraphicsState::default(),
            unused: UnusedAttachments::default(),
        };
        if reader.parts.contains(Parts::VERTEX_INPUT_INTERFACE) {
            reader.vertex_input()?;
        }
        if reader.parts.contains(Parts::PRE_RASTERIZATION_SHADERS) {
            reader.pre_rasterization(creation)?;
        }
        if !reader.may_rasterise() || libraries.iter().any(|library| library.always_discards()) {
            reader.parts &= !AFTER_RASTERIZATION;
        }
        if reader.parts.contains(Parts::FRAGMENT_OUTPUT_INTERFACE) {
            reader.fragment_output(creation.flags);
        }
        if reader.parts.contains(Parts::FRAGMENT_SHADER) {
            reader.fragment_shader(creation)?;
        }
        let Reader { parts, dynamic, state, unused, .. } = reader;
        Ok(Pipeline::Graphics(GraphicsPipeline::new(parts, state, dynamic, unused, &libraries)?))
    }
}

fn libraries<'a>(info: &'a Info) -> Vec<&'a GraphicsPipeline> {
    let list = info.next::<vk::PipelineLibraryCreateInfoKHR>();
    let graphics = |library: &'a In<vk::Pipeline>| match library.optional()? {
        Pipeline::Graphics(library) => Some(&**library),
        Pipeline::Compute(_) => None,
    };
    list.map_or(&[][..], |list| member!(list.p_libraries[library_count])).iter().filter_map(graphics).collect()
}

fn own_parts(info: &Info, involves_libraries: bool) -> Parts {
    match info.next::<vk::GraphicsPipelineLibraryCreateInfoEXT>() {
        Some(library) => library.flags,
        None if involves_libraries => Parts::empty(),
        None => Parts::VERTEX_INPUT_INTERFACE | Parts::PRE_RASTERIZATION_SHADERS | AFTER_RASTERIZATION,
    }
}

/// Has a method for each part. A structure may be missing if all that it holds is dynamic.
struct Reader<'a> {
    info: &'a Info<'a>,
    parts: Parts,
    dynamic: &'a [DynamicState],
    state: GraphicsState,
    unused: UnusedAttachments,
}

impl Reader<'_> {
    fn may_rasterise(&self) -> bool {
        !self.state.raster.discard || self.dynamic.contains(&DynamicState::RASTERIZER_DISCARD_ENABLE)
    }

    fn vertex_input(&mut self) -> Result {
        let info = self.info;
        if !self.dynamic.contains(&DynamicState::VERTEX_INPUT_EXT)
            && let Some(input) = member!(*info.p_vertex_input_state)
        {
            self.state.attributes = vertex_input::read(input)?;
        }
        if let Some(assembly) = member!(*info.p_input_assembly_state) {
            self.state.topology = assembly.topology;
            self.state.primitive_restart = assembly.primitive_restart_enable != vk::FALSE;
        }
        Ok(())
    }

    fn pre_rasterization(&mut self, creation: &mut Creation) -> Result {
        let info = self.info;
        self.shaders(creation, !vk::ShaderStageFlags::FRAGMENT)?;
        if self.state.control_shader.is_some()
            && let Some(tessellation) = member!(*info.p_tessellation_state)
        {
            fixed_function::read_tessellation(tessellation, &mut self.state);
        }
        self.state.raster = member!(*info.p_rasterization_state).map(fixed_function::raster).unwrap_or_default();
        if self.may_rasterise()
            && let Some(viewports) = member!(*info.p_viewport_state)
        {
            fixed_function::read_viewports(viewports, self.dynamic, &mut self.state);
        }
        Ok(())
    }

    fn fragment_shader(&mut self, creation: &mut Creation) -> Result {
        let info = self.info;
        self.shaders(creation, vk::ShaderStageFlags::FRAGMENT)?;
        let shading = member!(*info.p_multisample_state).filter(|state| state.sample_shading_enable != vk::FALSE);
        self.state.multisample.min_sample_shading = shading.map_or(0.0, |state| state.min_sample_shading);
        let has_tests = match member!(info.render_pass).optional().map(|pass| pass.outputs(info.subpass)) {
            Some(outputs) => outputs.depth || outputs.stencil,
            None => !(self.unused.depth && self.unused.stencil),
        };
        if has_tests && let Some(tests) = member!(*info.p_depth_stencil_state) {
            fixed_function::read_depth_stencil(tests, &mut self.state);
        }
        Ok(())
    }

    fn fragment_output(&mut self, flags: Flags) {
        let info = self.info;
        if let Some(multisample) = member!(*info.p_multisample_state) {
            self.state.multisample = fixed_function::multisample(multisample, self.dynamic);
        }
        let has_colors = match member!(info.render_pass).optional() {
            Some(pass) => pass.outputs(info.subpass).color,
            None => {
                self.unused = unused_attachments(info.next());
                self.unused.colors != u32::MAX
            }
        };
        if has_colors && let Some(blend) = member!(*info.p_color_blend_state) {
            self.state.blend = fixed_function::blend(blend, self.dynamic);
        }
        if flags.contains(Flags::COLOR_ATTACHMENT_FEEDBACK_LOOP_EXT) {
            self.state.feedback_loop |= vk::ImageAspectFlags::COLOR;
        }
        if flags.contains(Flags::DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_EXT) {
            self.state.feedback_loop |= vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL;
        }
    }

    fn shaders(&mut self, creation: &mut Creation, wanted: vk::ShaderStageFlags) -> Result {
        let info = self.info;
        let has_views = match member!(info.render_pass).optional() {
            Some(pass) => pass.outputs(info.subpass).multiview,
            None => info.next::<vk::PipelineRenderingCreateInfo>().is_some_and(|rendering| rendering.view_mask != 0),
        };
        // The only device has index zero, which is the view index without multiview.
        let multiview = has_views && !creation.flags.contains(Flags::VIEW_INDEX_FROM_DEVICE_INDEX);
        for (index, stage) in member!(info.p_stages[stage_count]).iter().enumerate() {
            if wanted.contains(stage.stage) {
                let shader = creation.shader(index, stage, member!(info.layout).object(), multiview)?;
                self.state.set_shader(shader.code().stage, Some(shader));
            }
        }
        Ok(())
    }
}

/// Those without a format.
fn unused_attachments(rendering: Option<&In<vk::PipelineRenderingCreateInfo>>) -> UnusedAttachments {
    let Some(rendering) = rendering else { return UnusedAttachments { colors: u32::MAX, depth: true, stencil: true } };
    let formats = member!(rendering.p_color_attachment_formats[color_attachment_count]);
    let used = (0..u32::BITS).zip(formats).map(|(index, format)| u32::from(**format != vk::Format::UNDEFINED) << index);
    UnusedAttachments {
        colors: !used.sum::<u32>(),
        depth: rendering.depth_attachment_format == vk::Format::UNDEFINED,
        stencil: rendering.stencil_attachment_format == vk::Format::UNDEFINED,
    }
}
