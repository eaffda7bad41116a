//! Descriptor sets, with layouts derived from what is bound.

use ash::vk;

use crate::{Gpu, entry};

/// The descriptors of one binding. Its number is its place in the list given to [`Gpu::descriptor_set`].
#[derive(Clone)]
pub enum Binding {
    Buffers(vk::DescriptorType, Vec<vk::DescriptorBufferInfo>),
    Images(vk::DescriptorType, Vec<vk::DescriptorImageInfo>),
    Texels(vk::DescriptorType, vk::BufferView),
}

impl Binding {
    /// One descriptor of an image, a sampler or both; the handle that `kind` does not use may be null.
    pub fn image(kind: vk::DescriptorType, view: vk::ImageView, sampler: vk::Sampler) -> Self {
        let image_layout = match kind {
            vk::DescriptorType::INPUT_ATTACHMENT => vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
            _ => vk::ImageLayout::GENERAL,
        };
        Self::Images(kind, vec![vk::DescriptorImageInfo { sampler, image_view: view, image_layout }])
    }

    pub fn texture(view: vk::ImageView, sampler: vk::Sampler) -> Self {
        Self::image(vk::DescriptorType::COMBINED_IMAGE_SAMPLER, view, sampler)
    }

    /// Joins buffer or image descriptors of one type into an array.
    pub fn array(elements: impl IntoIterator<Item = Self>) -> Self {
        let joined = elements.into_iter().reduce(|array, element| match (array, element) {
            (Self::Buffers(kind, array), Self::Buffers(_, more)) => Self::Buffers(kind, [array, more].concat()),
            (Self::Images(kind, array), Self::Images(_, more)) => Self::Images(kind, [array, more].concat()),
            _ => panic!("an array holds only buffers or only images"),
        });
        joined.expect("an array has an element")
    }

    pub fn write(&self, number: u32) -> vk::WriteDescriptorSet<'_> {
        let write = vk::WriteDescriptorSet::default().dst_binding(number);
        match self {
            Self::Buffers(kind, buffers) => write.descriptor_type(*kind).buffer_info(buffers),
            Self::Images(kind, images) => write.descriptor_type(*kind).image_info(images),
            Self::Texels(kind, view) => write.descriptor_type(*kind).texel_buffer_view(std::slice::from_ref(view)),
        }
    }
}

/// Set 0 and a pipeline layout for it, with 128 bytes of push constants that every stage sees.
#[derive(Clone, Copy)]
pub struct DescriptorSet {
    pub(crate) handle: vk::DescriptorSet,
    pub(crate) pipeline_layout: vk::PipelineLayout,
    pub(crate) dynamic_offsets: usize,
}

impl Gpu {
    pub fn descriptor_set(&self, bindings: &[Binding]) -> DescriptorSet {
        use vk::DescriptorType as Type;
        let writes: Vec<_> = (0..).zip(bindings).map(|(number, binding)| binding.write(number)).collect();
        let entries: Vec<_> = writes.iter().map(layout_entry).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
        let layouts = [self.set_layout(info)];
        let handle = self.empty_set(layouts[0], vk::DescriptorPoolCreateFlags::empty(), &entries);
        let writes: Vec<_> = writes.into_iter().map(|write| write.dst_set(handle)).collect();
        // SAFETY: the writes borrow `bindings`, and match the layout that was made from them.
        unsafe { self.device.update_descriptor_sets(&writes, &[]) };

        let constants = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(128)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&constants);
        let pipeline_layout = self.pipeline_layout(info);
        let dynamic_offsets = (entries.iter())
            .filter(|entry| {
                matches!(entry.descriptor_type, Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC)
            })
            .map(|entry| entry.descriptor_count as usize)
            .sum();
        DescriptorSet { handle, pipeline_layout, dynamic_offsets }
    }
}

fn layout_entry(write: &vk::WriteDescriptorSet) -> vk::DescriptorSetLayoutBinding<'static> {
    let stages = match write.descriptor_type {
        vk::DescriptorType::INPUT_ATTACHMENT => vk::ShaderStageFlags::FRAGMENT,
        _ => vk::ShaderStageFlags::ALL,
    };
    entry(write.dst_binding, write.descriptor_type, write.descriptor_count).stage_flags(stages)
}
