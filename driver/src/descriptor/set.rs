//! Descriptors, which are plain bytes, and the sets that hold them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::{Pod, Zeroable};

use super::{Handle, SetLayout};
use crate::{Buffer, BufferView, Device, Error, ImageView, Result, Sampler};

/// Four words. All zeros, the default, is null.
///
/// | Word | A buffer | Anything else |
/// | --- | --- | --- |
/// | 0 | its handle | the view's handle |
/// | 1 | the range's size | the sampler's handle |
/// | 2, 3 | the range's offset | |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Descriptor([u32; 4]);

pub const DESCRIPTOR_SIZE: u32 = size_of::<Descriptor>() as u32;

/// Null descriptors follow those of a set: one to stand in for any that it lacks, and enough for the reads that
/// generated code makes past an inline uniform block.
const PADDING: usize = (crate::memory::OVERREAD / DESCRIPTOR_SIZE as u64) as usize;

/// Which handle of a descriptor, by its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    View = 0,
    Sampler = 1,
}

impl Role {
    /// Of the handle in a descriptor, in bytes.
    pub fn offset(self) -> u32 {
        self as u32 * size_of::<Handle>() as u32
    }
}

impl Descriptor {
    /// `size` may be `vk::WHOLE_SIZE`.
    pub fn buffer(buffer: &Buffer, offset: u64, size: u64) -> Self {
        let size = size.min(buffer.size().saturating_sub(offset)).min(u32::MAX.into());
        Self([buffer.handle(), size as u32, offset as u32, (offset >> 32) as u32])
    }

    /// Any kind of image, a sampler, or both.
    pub fn image(view: Option<&ImageView>, sampler: Option<&Sampler>) -> Self {
        Self([view.map_or(0, ImageView::handle), sampler.map_or(0, Sampler::handle), 0, 0])
    }

    pub fn texel_buffer(view: &BufferView) -> Self {
        Self([view.handle(), 0, 0, 0])
    }
}

/// It does not keep the objects that it describes alive: once they are gone, their descriptors read as null.
pub struct DescriptorSet {
    pub layout: Arc<SetLayout>,
    pub(super) device: Arc<Device>,
    descriptors: Vec<[AtomicU32; 4]>,
}

impl DescriptorSet {
    pub fn new(device: &Arc<Device>, layout: Arc<SetLayout>) -> Result<Arc<Self>> {
        Self::with_variable_count(device, layout, u32::MAX)
    }

    pub fn with_variable_count(device: &Arc<Device>, layout: Arc<SetLayout>, variable_count: u32) -> Result<Arc<Self>> {
        let end = layout.descriptor_count_with(variable_count);
        let count = end as usize + PADDING;
        let failure =
            Error::OutOfMemory { bytes: count as u64 * u64::from(DESCRIPTOR_SIZE), purpose: "a descriptor set" };
        let mut descriptors = Vec::<[AtomicU32; 4]>::new();
        descriptors.try_reserve_exact(count).map_err(|_| failure)?;
        descriptors.resize_with(count, Default::default);
        for placed in &layout.bindings {
            for (index, sampler) in (placed.first..end).zip(&placed.declared.immutable_samplers) {
                descriptors[index as usize][Role::Sampler as usize] = sampler.handle().into();
            }
        }
        Ok(Arc::new(Self { layout, device: device.clone(), descriptors }))
    }

    /// Writes from an element of a binding on, running over into the bindings after it. Immutable samplers stay.
    pub fn write(&self, binding: u32, element: u32, descriptors: impl IntoIterator<Item = Descriptor>) {
        for (index, Descriptor(words)) in self.indices(binding, element).zip(descriptors) {
            let kept = self.layout.is_immutable(index).then_some(Role::Sampler as usize);
            for (position, (stored, word)) in self.descriptors[index as usize].iter().zip(words).enumerate() {
                if Some(position) != kept {
                    stored.store(word, Ordering::Relaxed);
                }
            }
        }
    }

    /// The descriptors from an element of a binding to the end of the set. Writing some of them elsewhere is a copy.
    pub fn read(&self, binding: u32, element: u32) -> impl Iterator<Item = Descriptor> {
        let load = |word: &AtomicU32| word.load(Ordering::Relaxed);
        self.indices(binding, element)
            .map(move |index| Descriptor(self.descriptors[index as usize].each_ref().map(load)))
    }

    /// Like [`Self::write`], from a byte of an inline uniform block on.
    pub fn write_inline(&self, binding: u32, offset: u32, words: impl IntoIterator<Item = u32>) {
        self.inline_words(binding, offset).zip(words).for_each(|(stored, word)| stored.store(word, Ordering::Relaxed));
    }

    pub fn read_inline(&self, binding: u32, offset: u32) -> impl Iterator<Item = u32> {
        self.inline_words(binding, offset).map(|word| word.load(Ordering::Relaxed))
    }

    fn inline_words(&self, binding: u32, offset: u32) -> impl Iterator<Item = &AtomicU32> {
        let words = self.descriptors[..self.end() as usize].as_flattened();
        self.layout.inline_words(binding, offset).map_while(|index| words.get(index))
    }

    /// The index of the first null descriptor after the set's own.
    pub(super) fn end(&self) -> u32 {
        (self.descriptors.len() - PADDING) as u32
    }

    fn indices(&self, binding: u32, element: u32) -> std::ops::Range<u32> {
        let end = self.end();
        self.layout.find(binding).map_or(end, |placed| placed.first.saturating_add(element))..end
    }

    pub(super) fn handle(&self, index: u32, role: Role) -> Handle {
        self.descriptors.get(index as usize).map_or(0, |words| words[role as usize].load(Ordering::Relaxed))
    }

    pub(super) fn address(&self) -> u64 {
        self.descriptors.as_ptr() as u64
    }
}

#[cfg(test)]
mod tests {
    use ash::vk;

    use super::*;
    use crate::LayoutBinding;

    #[test]
    fn inline_bytes_run_over_into_the_next_block_and_stop_at_the_variable_count() {
        let block = |binding, count, has_variable_count| {
            let descriptor_type = vk::DescriptorType::INLINE_UNIFORM_BLOCK;
            LayoutBinding { binding, descriptor_type, count, has_variable_count, immutable_samplers: Vec::new() }
        };
        let layout = SetLayout::new(vec![block(5, 4096, true), block(2, 12, false)]).unwrap();
        let set = DescriptorSet::with_variable_count(&crate::image::fixture::device(), layout, 16).unwrap();
        set.write_inline(2, 4, 1..100);
        assert_eq!(Vec::from_iter(set.read_inline(2, 0)), [0, 1, 2, 3, 4, 5, 6]);
        assert_eq!(Vec::from_iter(set.read_inline(5, 4)), [4, 5, 6]);
    }
}
