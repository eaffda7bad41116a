//! Layouts, sets and pipelines that a test describes in full, where a list of bindings cannot.

use ash::prelude::VkResult;
use ash::vk;

use crate::gpu::create;
use crate::shader::Source;
use crate::{Binding, Gpu};

impl Gpu {
    pub fn set_layout(&self, info: vk::DescriptorSetLayoutCreateInfo) -> vk::DescriptorSetLayout {
        create!(self, create_descriptor_set_layout, destroy_descriptor_set_layout, &info)
    }

    pub fn pipeline_layout(&self, info: vk::PipelineLayoutCreateInfo) -> vk::PipelineLayout {
        create!(self, create_pipeline_layout, destroy_pipeline_layout, &info)
    }

    /// A set from a pool of its own, in which nothing is written yet.
    pub fn empty_set(
        &self,
        layout: vk::DescriptorSetLayout,
        flags: vk::DescriptorPoolCreateFlags,
        entries: &[vk::DescriptorSetLayoutBinding],
    ) -> vk::DescriptorSet {
        let sizes: Vec<_> = (entries.iter())
            .map(|entry| vk::DescriptorPoolSize { ty: entry.descriptor_type, descriptor_count: entry.descriptor_count })
            // A pool may not be empty.
            .chain([vk::DescriptorPoolSize { ty: vk::DescriptorType::SAMPLER, descriptor_count: 1 }])
            .collect();
        let info = vk::DescriptorPoolCreateInfo::default().flags(flags).max_sets(1).pool_sizes(&sizes);
        let (pool, layouts) = (create!(self, create_descriptor_pool, destroy_descriptor_pool, &info), [layout]);
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        // SAFETY: the pool was sized for this layout.
        unsafe { self.device.allocate_descriptor_sets(&info) }.unwrap()[0]
    }

    /// Writes a binding of a set, from an element on.
    pub fn write_set(&self, set: vk::DescriptorSet, number: u32, element: u32, binding: &Binding) {
        // SAFETY: the write borrows `binding`.
        unsafe {
            self.device.update_descriptor_sets(&[binding.write(number).dst_set(set).dst_array_element(element)], &[])
        };
    }

    /// Completes `info` with a stage, and creates its pipeline with [`Self::pipeline_cache`].
    pub fn compute_pipeline(
        &self,
        source: impl Into<Source>,
        info: vk::ComputePipelineCreateInfo,
    ) -> VkResult<vk::Pipeline> {
        let info = info.stage(self.stage(vk::ShaderStageFlags::COMPUTE, &source.into()));
        // SAFETY: `info` borrows what it points to, and its handles live as long as the `Gpu`.
        self.own_pipeline(unsafe { self.device.create_compute_pipelines(self.pipeline_cache, &[info], None) })
    }
}

/// A binding that every stage sees.
pub fn entry(binding: u32, kind: vk::DescriptorType, count: u32) -> vk::DescriptorSetLayoutBinding<'static> {
    let entry = vk::DescriptorSetLayoutBinding::default().binding(binding).stage_flags(vk::ShaderStageFlags::ALL);
    entry.descriptor_type(kind).descriptor_count(count)
}
