//! The builder of graphics pipelines.

use ash::vk;

use crate::shader::Source;
use crate::{Binding, Gpu, Pass, Pipeline};

type Rasterization = vk::PipelineRasterizationStateCreateInfo<'static>;

/// Writes every channel as it is.
pub const NO_BLEND: vk::PipelineColorBlendAttachmentState =
    vk::PipelineColorBlendAttachmentState { blend_enable: vk::FALSE, ..ALPHA_BLEND };

/// Source over destination, with straight alpha.
pub const ALPHA_BLEND: vk::PipelineColorBlendAttachmentState = vk::PipelineColorBlendAttachmentState {
    blend_enable: vk::TRUE,
    src_color_blend_factor: vk::BlendFactor::SRC_ALPHA,
    dst_color_blend_factor: vk::BlendFactor::ONE_MINUS_SRC_ALPHA,
    color_blend_op: vk::BlendOp::ADD,
    src_alpha_blend_factor: vk::BlendFactor::ONE,
    dst_alpha_blend_factor: vk::BlendFactor::ONE_MINUS_SRC_ALPHA,
    alpha_blend_op: vk::BlendOp::ADD,
    color_write_mask: vk::ColorComponentFlags::RGBA,
};

/// Starts as filled triangles over the whole pass, with no culling, depth test or blending.
pub struct GraphicsBuilder<'p> {
    pass: &'p Pass<'p>,
    subpass: usize,
    stages: Vec<(vk::ShaderStageFlags, Source)>,
    bindings: Vec<Binding>,
    vertex_buffers: Vec<vk::VertexInputBindingDescription>,
    divisors: Vec<vk::VertexInputBindingDivisorDescriptionKHR>,
    attributes: Vec<vk::VertexInputAttributeDescription>,
    assembly: vk::PipelineInputAssemblyStateCreateInfo<'static>,
    patch_size: u32,
    viewports: Vec<(vk::Viewport, vk::Rect2D)>,
    rasterization: Rasterization,
    flags: vk::PipelineCreateFlags,
    samples: Option<vk::SampleCountFlags>,
    sample_mask: u32,
    alpha_to_coverage: bool,
    depth_stencil: vk::PipelineDepthStencilStateCreateInfo<'static>,
    blends: Vec<vk::PipelineColorBlendAttachmentState>,
    locations: Vec<u32>,
    formats: Vec<vk::Format>,
    dynamic: Vec<vk::DynamicState>,
    is_linked: bool,
}

impl Pass<'_> {
    pub fn pipeline(&self, vertex: impl Into<Source>, fragment: impl Into<Source>) -> GraphicsBuilder<'_> {
        let mut builder = self.depth_pipeline(vertex);
        builder.stages.push((vk::ShaderStageFlags::FRAGMENT, fragment.into()));
        builder
    }

    /// A pipeline without a fragment shader.
    pub fn depth_pipeline(&self, vertex: impl Into<Source>) -> GraphicsBuilder<'_> {
        let vk::Extent2D { width, height } = self.extent;
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
        GraphicsBuilder {
            pass: self,
            subpass: 0,
            stages: vec![(vk::ShaderStageFlags::VERTEX, vertex.into())],
            bindings: Vec::new(),
            vertex_buffers: Vec::new(),
            divisors: Vec::new(),
            attributes: Vec::new(),
            assembly: vk::PipelineInputAssemblyStateCreateInfo::default()
                .topology(vk::PrimitiveTopology::TRIANGLE_LIST),
            rasterization: vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0),
            patch_size: 1,
            viewports: vec![(viewport, self.extent.into())],
            flags: Default::default(),
            samples: None,
            sample_mask: !0,
            alpha_to_coverage: false,
            depth_stencil: Default::default(),
            blends: Vec::new(),
            locations: Vec::new(),
            formats: Vec::new(),
            dynamic: Vec::new(),
            is_linked: false,
        }
    }
}

impl GraphicsBuilder<'_> {
    pub fn subpass(self, subpass: usize) -> Self {
        Self { subpass, ..self }
    }

    pub fn bindings(self, bindings: &[Binding]) -> Self {
        Self { bindings: bindings.to_vec(), ..self }
    }

    /// Adds the next vertex buffer, of one `T` a vertex. Each format and offset takes the next location.
    pub fn vertices<T>(self, attributes: &[(vk::Format, usize)]) -> Self {
        self.vertex_buffer(size_of::<T>(), vk::VertexInputRate::VERTEX, attributes)
    }

    pub fn vertex_buffer(mut self, stride: usize, rate: vk::VertexInputRate, layout: &[(vk::Format, usize)]) -> Self {
        let binding = self.vertex_buffers.len() as u32;
        self.vertex_buffers.push(vk::VertexInputBindingDescription {
            binding,
            stride: stride as u32,
            input_rate: rate,
        });
        for &(format, offset) in layout {
            let (location, offset) = (self.attributes.len() as u32, offset as u32);
            self.attributes.push(vk::VertexInputAttributeDescription { location, binding, format, offset });
        }
        self
    }

    /// Makes so many instances share each element of a vertex buffer.
    pub fn divisor(mut self, binding: u32, divisor: u32) -> Self {
        self.divisors.push(vk::VertexInputBindingDivisorDescriptionKHR { binding, divisor });
        self
    }

    pub fn topology(self, topology: vk::PrimitiveTopology) -> Self {
        Self { assembly: self.assembly.topology(topology), ..self }
    }

    pub fn patches(self, patch_size: u32) -> Self {
        Self { patch_size, ..self.topology(vk::PrimitiveTopology::PATCH_LIST) }
    }

    pub fn stage(mut self, stage: vk::ShaderStageFlags, source: impl Into<Source>) -> Self {
        self.stages.push((stage, source.into()));
        self
    }

    /// Each with its scissor.
    pub fn viewports(self, viewports: &[(vk::Viewport, vk::Rect2D)]) -> Self {
        Self { viewports: viewports.to_vec(), ..self }
    }

    pub fn primitive_restart(self) -> Self {
        Self { assembly: self.assembly.primitive_restart_enable(true), ..self }
    }

    pub fn cull(self, mode: vk::CullModeFlags, front: vk::FrontFace) -> Self {
        Self { rasterization: self.rasterization.cull_mode(mode).front_face(front), ..self }
    }

    /// Changes the rasterisation state that has no method of its own.
    pub fn rasterization(self, change: impl FnOnce(Rasterization) -> Rasterization) -> Self {
        Self { rasterization: change(self.rasterization), ..self }
    }

    pub fn rasterization_extension(
        self,
        state: impl vk::ExtendsPipelineRasterizationStateCreateInfo + 'static,
    ) -> Self {
        self.rasterization(|head| head.push_next(Box::leak(Box::new(state))))
    }

    pub fn flags(self, flags: vk::PipelineCreateFlags) -> Self {
        Self { flags, ..self }
    }

    /// In place of those of the attachments.
    pub fn samples(self, samples: vk::SampleCountFlags) -> Self {
        Self { samples: Some(samples), ..self }
    }

    pub fn depth_bias(self, constant: f32, slope: f32) -> Self {
        let biased = self.rasterization.depth_bias_enable(true);
        Self { rasterization: biased.depth_bias_constant_factor(constant).depth_bias_slope_factor(slope), ..self }
    }

    pub fn sample_mask(self, sample_mask: u32) -> Self {
        Self { sample_mask, ..self }
    }

    pub fn alpha_to_coverage(self) -> Self {
        Self { alpha_to_coverage: true, ..self }
    }

    /// Tests and writes depth.
    pub fn depth(self, compare: vk::CompareOp) -> Self {
        let tested = self.depth_stencil.depth_test_enable(true).depth_compare_op(compare);
        Self { depth_stencil: tested.depth_write_enable(true), ..self }
    }

    pub fn depth_read_only(self) -> Self {
        Self { depth_stencil: self.depth_stencil.depth_write_enable(false), ..self }
    }

    pub fn stencil(self, front: vk::StencilOpState, back: vk::StencilOpState) -> Self {
        Self { depth_stencil: self.depth_stencil.stencil_test_enable(true).front(front).back(back), ..self }
    }

    /// Sets how the next colour attachment is blended.
    pub fn blend(mut self, blend: vk::PipelineColorBlendAttachmentState) -> Self {
        self.blends.push(blend);
        self
    }

    /// Builds for a dynamic rendering to the pass's images, each of which takes the output at its location here.
    pub fn locations(self, locations: &[u32]) -> Self {
        let formats = self.pass.attachments.iter().map(|attachment| attachment.image.info.format).collect();
        Self { locations: locations.to_vec(), formats, ..self }
    }

    /// Builds for a dynamic rendering to colour attachments of these formats.
    pub fn formats(self, formats: &[vk::Format]) -> Self {
        Self { formats: formats.to_vec(), ..self }
    }

    /// Builds a library for each part, and links them.
    pub fn linked(self) -> Self {
        Self { is_linked: true, ..self }
    }

    pub fn dynamic(self, states: &[vk::DynamicState]) -> Self {
        Self { dynamic: states.to_vec(), ..self }
    }

    #[track_caller]
    pub fn build(mut self) -> Pipeline {
        let (pass, gpu) = (self.pass, self.pass.gpu);
        let set = gpu.descriptor_set(&self.bindings);
        let stages: Vec<_> = self.stages.iter().map(|(stage, source)| gpu.stage(*stage, source)).collect();
        let mut divisors =
            vk::PipelineVertexInputDivisorStateCreateInfoKHR::default().vertex_binding_divisors(&self.divisors);
        let mut vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&self.vertex_buffers)
            .vertex_attribute_descriptions(&self.attributes);
        if !self.divisors.is_empty() {
            vertex_input = vertex_input.push_next(&mut divisors);
        }
        let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(self.patch_size);
        let (viewports, scissors): (Vec<_>, Vec<_>) = self.viewports.iter().copied().unzip();
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let sample_mask = [self.sample_mask];
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(self.samples.unwrap_or(pass.samples(self.subpass)))
            .sample_mask(&sample_mask)
            .alpha_to_coverage_enable(self.alpha_to_coverage);
        self.blends.resize(pass.subpasses[self.subpass].colors.len(), NO_BLEND);
        let mut blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&self.blends);
        if pass.subpasses[self.subpass].reads_its_targets() {
            blend.flags = vk::PipelineColorBlendStateCreateFlags::RASTERIZATION_ORDER_ATTACHMENT_ACCESS_EXT;
            self.depth_stencil.flags =
                vk::PipelineDepthStencilStateCreateFlags::RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_EXT;
        }
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&self.dynamic);
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&self.formats);
        let mut locations =
            vk::RenderingAttachmentLocationInfoKHR::default().color_attachment_locations(&self.locations);
        let mut info = vk::GraphicsPipelineCreateInfo::default()
            .flags(self.flags)
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&self.assembly)
            .tessellation_state(&tessellation)
            .viewport_state(&viewport)
            .rasterization_state(&self.rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&self.depth_stencil)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(set.pipeline_layout)
            .render_pass(pass.handle)
            .subpass(self.subpass as u32);
        if !self.formats.is_empty() {
            info = info.render_pass(vk::RenderPass::null()).push_next(&mut rendering);
        }
        if !self.locations.is_empty() {
            info = info.push_next(&mut locations);
        }
        let handle = if self.is_linked { link(gpu, info, &stages) } else { create(gpu, info) };
        Pipeline { handle, bind_point: vk::PipelineBindPoint::GRAPHICS, set }
    }
}

#[track_caller]
fn create(gpu: &Gpu, info: vk::GraphicsPipelineCreateInfo) -> vk::Pipeline {
    // SAFETY: `info` borrows what it points to, and its handles live as long as the `Gpu`.
    let created = unsafe { gpu.device.create_graphics_pipelines(gpu.pipeline_cache, &[info], None) };
    gpu.own_pipeline(created).expect("the graphics pipeline is created")
}

fn link(
    gpu: &Gpu,
    whole: vk::GraphicsPipelineCreateInfo,
    stages: &[vk::PipelineShaderStageCreateInfo],
) -> vk::Pipeline {
    use vk::GraphicsPipelineLibraryFlagsEXT as Part;
    let parts = [
        (Part::VERTEX_INPUT_INTERFACE, vk::ShaderStageFlags::empty()),
        (Part::PRE_RASTERIZATION_SHADERS, !vk::ShaderStageFlags::FRAGMENT),
        (Part::FRAGMENT_SHADER, vk::ShaderStageFlags::FRAGMENT),
        (Part::FRAGMENT_OUTPUT_INTERFACE, vk::ShaderStageFlags::empty()),
    ];
    let libraries = parts.map(|(part, own)| {
        let stages = Vec::from_iter(stages.iter().copied().filter(|stage| own.contains(stage.stage)));
        let mut part = vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(part);
        create(gpu, whole.flags(vk::PipelineCreateFlags::LIBRARY_KHR).stages(&stages).push_next(&mut part))
    });
    let mut libraries = vk::PipelineLibraryCreateInfoKHR::default().libraries(&libraries);
    let info = vk::GraphicsPipelineCreateInfo::default().layout(whole.layout).render_pass(whole.render_pass);
    create(gpu, info.subpass(whole.subpass).push_next(&mut libraries))
}
