//! Writing descriptors, from lists of writes or through templates.

use std::sync::Arc;

use ash::vk::{self, DescriptorType as Type};
use scoria_driver::{Descriptor, DescriptorSet};

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, New, Opaque, member};

/// Where a run of descriptors is read from. Only the method that suits their type is called.
trait Source {
    fn image(&self, index: usize) -> &In<vk::DescriptorImageInfo>;
    fn buffer(&self, index: usize) -> &In<vk::DescriptorBufferInfo>;
    fn texel_buffer(&self, index: usize) -> &In<vk::BufferView>;
    fn inline_word(&self, index: usize) -> [u8; 4];
}

impl Source for In<vk::WriteDescriptorSet<'_>> {
    fn image(&self, index: usize) -> &In<vk::DescriptorImageInfo> {
        &member!(self.p_image_info[descriptor_count])[index]
    }

    fn buffer(&self, index: usize) -> &In<vk::DescriptorBufferInfo> {
        &member!(self.p_buffer_info[descriptor_count])[index]
    }

    fn texel_buffer(&self, index: usize) -> &In<vk::BufferView> {
        &member!(self.p_texel_buffer_view[descriptor_count])[index]
    }

    fn inline_word(&self, index: usize) -> [u8; 4] {
        let bytes = self
            .next::<vk::WriteDescriptorSetInlineUniformBlock>()
            .map_or(&[][..], In::<vk::WriteDescriptorSetInlineUniformBlock>::data);
        bytes.as_chunks().0.get(index).copied().unwrap_or_default()
    }
}

struct TemplateData<'a>(&'a vk::DescriptorUpdateTemplateEntry, Opaque<'a>);

impl TemplateData<'_> {
    fn element<T>(&self, index: usize) -> &In<T> {
        self.1.at(self.0.offset + index * self.0.stride)
    }
}

impl Source for TemplateData<'_> {
    fn image(&self, index: usize) -> &In<vk::DescriptorImageInfo> {
        self.element(index)
    }

    fn buffer(&self, index: usize) -> &In<vk::DescriptorBufferInfo> {
        self.element(index)
    }

    fn texel_buffer(&self, index: usize) -> &In<vk::BufferView> {
        self.element(index)
    }

    fn inline_word(&self, index: usize) -> [u8; 4] {
        **self.1.at(self.0.offset + 4 * index)
    }
}

fn write(set: &DescriptorSet, binding: u32, element: u32, count: u32, kind: Type, source: &impl Source) {
    if kind == Type::INLINE_UNIFORM_BLOCK {
        let words = (0..count as usize / 4).map(|index| u32::from_ne_bytes(source.inline_word(index)));
        return set.write_inline(binding, element, words);
    }
    let takes_sampler = matches!(kind, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER)
        && set.layout.bindings().any(|declared| declared.binding == binding && declared.immutable_samplers.is_empty());
    let descriptor = |index| match kind {
        Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => {
            source.texel_buffer(index).optional().map(|view| Descriptor::texel_buffer(view))
        }
        Type::UNIFORM_BUFFER | Type::STORAGE_BUFFER | Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC => {
            let info = source.buffer(index);
            member!(info.buffer).optional().map(|buffer| Descriptor::buffer(buffer, info.offset, info.range))
        }
        _ => Some(describe_image(source.image(index), kind, takes_sampler)),
    };
    set.write(binding, element, (0..count as usize).map(|index| descriptor(index).unwrap_or_default()));
}

/// A handle that does not apply may be garbage.
pub(super) fn describe_image(info: &In<vk::DescriptorImageInfo>, kind: Type, takes_sampler: bool) -> Descriptor {
    let view = (kind != Type::SAMPLER).then(|| member!(info.image_view).optional()).flatten();
    let sampler = takes_sampler.then(|| member!(info.sampler).optional()).flatten();
    Descriptor::image(view.map(Arc::as_ref), sampler.map(Arc::as_ref))
}

pub fn apply_write(set: &DescriptorSet, info: &In<vk::WriteDescriptorSet>) {
    write(set, info.dst_binding, info.dst_array_element, info.descriptor_count, info.descriptor_type, info);
}

pub fn update_sets(_: &Device, writes: &[In<vk::WriteDescriptorSet>], copies: &[In<vk::CopyDescriptorSet>]) {
    writes.iter().for_each(|info| apply_write(member!(info.dst_set).object(), info));
    for copy in copies {
        let (from, to) = (member!(copy.src_set).object(), member!(copy.dst_set).object());
        let count = copy.descriptor_count as usize;
        if from.layout.bindings().any(|declared| declared.binding == copy.src_binding && declared.is_inline()) {
            let words = from.read_inline(copy.src_binding, copy.src_array_element).take(count / 4);
            to.write_inline(copy.dst_binding, copy.dst_array_element, words);
        } else {
            to.write(
                copy.dst_binding,
                copy.dst_array_element,
                from.read(copy.src_binding, copy.src_array_element).take(count),
            );
        }
    }
}

pub struct UpdateTemplate {
    entries: Vec<vk::DescriptorUpdateTemplateEntry>,
    /// Where the descriptors go, if they are pushed.
    pub bind_point: vk::PipelineBindPoint,
}

impl UpdateTemplate {
    pub fn apply(&self, set: &DescriptorSet, data: Opaque) {
        for entry in &self.entries {
            let source = TemplateData(entry, data);
            write(
                set,
                entry.dst_binding,
                entry.dst_array_element,
                entry.descriptor_count,
                entry.descriptor_type,
                &source,
            );
        }
    }
}

pub fn create_template(
    _: &Device,
    info: &In<vk::DescriptorUpdateTemplateCreateInfo>,
    new: New<UpdateTemplate>,
) -> Result {
    let entries = member!(info.p_descriptor_update_entries[descriptor_update_entry_count]);
    new.create(UpdateTemplate { entries: In::values(entries).into(), bind_point: info.pipeline_bind_point })
}

pub fn update_with_template(_: &Device, set: &Arc<DescriptorSet>, template: &UpdateTemplate, data: Opaque) {
    template.apply(set, data);
}
