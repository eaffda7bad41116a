//! Pipelines, and the builder of compute pipelines.

use ash::prelude::VkResult;
use ash::vk;

use crate::gpu::create;
use crate::shader::Source;
use crate::{Binding, DescriptorSet, Gpu};

/// A pipeline with the descriptor set that it was built for.
#[derive(Clone, Copy)]
pub struct Pipeline {
    pub(crate) handle: vk::Pipeline,
    pub(crate) bind_point: vk::PipelineBindPoint,
    pub set: DescriptorSet,
}

pub struct ComputeBuilder<'g> {
    gpu: &'g Gpu,
    source: Source,
    bindings: Vec<Binding>,
    constants: Vec<u32>,
    flags: vk::PipelineCreateFlags,
}

impl Gpu {
    pub fn compute(&self, source: impl Into<Source>, bindings: &[Binding]) -> ComputeBuilder<'_> {
        ComputeBuilder {
            gpu: self,
            source: source.into(),
            bindings: bindings.to_vec(),
            constants: Vec::new(),
            flags: vk::PipelineCreateFlags::empty(),
        }
    }

    /// Builds a compute pipeline and runs it once.
    pub fn dispatch(&self, source: impl Into<Source>, bindings: &[Binding], groups: [u32; 3]) {
        let pipeline = self.compute(source, bindings).build();
        self.run(|commands| commands.bind(&pipeline).dispatch(groups[0], groups[1], groups[2]));
    }

    pub(crate) fn stage(&self, stage: vk::ShaderStageFlags, source: &Source) -> vk::PipelineShaderStageCreateInfo<'_> {
        let words = source.spirv(stage);
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        let module = create!(self, create_shader_module, destroy_shader_module, &info);
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")
    }

    /// Takes ownership of the result of creating one pipeline.
    pub(crate) fn own_pipeline(
        &self,
        created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> VkResult<vk::Pipeline> {
        let handle = created.map_err(|(_, error)| error)?[0];
        // SAFETY: deferred work runs once, on an idle device.
        self.defer(move |gpu| unsafe { gpu.device.destroy_pipeline(handle, None) });
        Ok(handle)
    }
}

impl ComputeBuilder<'_> {
    /// Sets the specialisation constants numbered from 0 to these bits.
    pub fn constants(self, constants: &[u32]) -> Self {
        Self { constants: constants.to_vec(), ..self }
    }

    /// Allows `vkCmdDispatchBase`.
    pub fn dispatch_base(self) -> Self {
        Self { flags: vk::PipelineCreateFlags::DISPATCH_BASE, ..self }
    }

    #[track_caller]
    pub fn build(self) -> Pipeline {
        self.try_build().expect("the compute pipeline is created")
    }

    pub fn try_build(self) -> VkResult<Pipeline> {
        let Self { gpu, source, bindings, constants, flags } = self;
        let set = gpu.descriptor_set(&bindings);
        let entries: Vec<_> = (0..constants.len() as u32)
            .map(|constant_id| vk::SpecializationMapEntry { constant_id, offset: constant_id * 4, size: 4 })
            .collect();
        let specialization =
            vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(&constants));
        let stage = gpu.stage(vk::ShaderStageFlags::COMPUTE, &source).specialization_info(&specialization);
        let info = vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(set.pipeline_layout);
        // SAFETY: `info` borrows what it points to, and its handles live as long as the `Gpu`.
        let created = unsafe { gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        Ok(Pipeline { handle: gpu.own_pipeline(created)?, bind_point: vk::PipelineBindPoint::COMPUTE, set })
    }
}
