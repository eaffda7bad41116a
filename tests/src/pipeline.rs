//! Pipelines, and the builder of compute pipelines.

use std::sync::Barrier;

use ash::prelude::VkResult;
use ash::vk;

use crate::gpu::create;
use crate::shader::Source;
use crate::{Binding, DescriptorSet, Gpu};

type Created = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

/// A pipeline with the descriptor set that it was built for.
#[derive(Clone, Copy)]
pub struct Pipeline {
    pub handle: vk::Pipeline,
    pub(crate) bind_point: vk::PipelineBindPoint,
    pub set: DescriptorSet,
}

pub struct ComputeBuilder<'g> {
    gpu: &'g Gpu,
    source: Source,
    bindings: Vec<Binding>,
    constants: Vec<u32>,
    flags: vk::PipelineCreateFlags,
    subgroup_size: Option<u32>,
}

impl Gpu {
    pub fn compute(&self, source: impl Into<Source>, bindings: &[Binding]) -> ComputeBuilder<'_> {
        ComputeBuilder {
            gpu: self,
            source: source.into(),
            bindings: bindings.to_vec(),
            constants: Vec::new(),
            flags: vk::PipelineCreateFlags::empty(),
            subgroup_size: None,
        }
    }

    pub fn create_pipeline_cache(&self, data: &[u8]) -> vk::PipelineCache {
        let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
        create!(self, create_pipeline_cache, destroy_pipeline_cache, &info)
    }

    /// What [`Self::pipeline_cache`] holds.
    pub fn pipeline_cache_data(&self) -> Vec<u8> {
        // SAFETY: the cache lives as long as the `Gpu`.
        unsafe { self.device.get_pipeline_cache_data(self.pipeline_cache) }.expect("the cache gives its data")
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
    pub(crate) fn own_pipeline(&self, created: Created) -> VkResult<vk::Pipeline> {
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

    /// Needs `VK_EXT_subgroup_size_control`.
    pub fn subgroup_size(self, size: u32) -> Self {
        Self { subgroup_size: Some(size), ..self }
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
        let (set, create) = self.creator();
        self.finish(set, create(&self.constants))
    }

    /// Builds a pipeline for each list of specialisation constants, all at once and each on a thread of its own.
    pub fn build_at_once(self, variants: &[Vec<u32>]) -> Vec<Pipeline> {
        let ((set, create), start) = (self.creator(), Barrier::new(variants.len()));
        let create = |constants| {
            start.wait();
            create(constants)
        };
        std::thread::scope(|scope| {
            let threads = Vec::from_iter(variants.iter().map(|constants| scope.spawn(move || create(constants))));
            let created = threads.into_iter().map(|thread| self.finish(set, thread.join().unwrap()));
            created.collect::<VkResult<_>>().expect("the compute pipelines are created")
        })
    }

    /// The descriptor set, and a function that creates a pipeline for it from constants, on any thread.
    fn creator(&self) -> (DescriptorSet, impl Fn(&[u32]) -> Created + Sync) {
        let (device, cache, set) = (&self.gpu.device, self.gpu.pipeline_cache, self.gpu.descriptor_set(&self.bindings));
        let stage = self.gpu.stage(vk::ShaderStageFlags::COMPUTE, &self.source);
        let info = vk::ComputePipelineCreateInfo::default().flags(self.flags).layout(set.pipeline_layout);
        let subgroup_size = self.subgroup_size;
        let create = move |constants: &[u32]| {
            let entries: Vec<_> = (0..constants.len() as u32)
                .map(|constant_id| vk::SpecializationMapEntry { constant_id, offset: constant_id * 4, size: 4 })
                .collect();
            let specialization =
                vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(constants));
            let mut required = subgroup_size.map(|size| {
                vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default().required_subgroup_size(size)
            });
            let stage = required.iter_mut().fold(stage, |stage, required| stage.push_next(required));
            let info = info.stage(stage.specialization_info(&specialization));
            // SAFETY: `info` borrows what it points to, and its handles live as long as the `Gpu`.
            unsafe { device.create_compute_pipelines(cache, &[info], None) }
        };
        (set, create)
    }

    fn finish(&self, set: DescriptorSet, created: Created) -> VkResult<Pipeline> {
        Ok(Pipeline { handle: self.gpu.own_pipeline(created)?, bind_point: vk::PipelineBindPoint::COMPUTE, set })
    }
}
