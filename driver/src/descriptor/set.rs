//! Descriptors, which are plain bytes, and the sets that hold them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{Handle, SetLayout};
use crate::{Buffer, BufferView, Device, Error, ImageView, Result, Sampler};

/// Four words. All zeros, the default, is null.
///
/// | Word | A buffer | Anything else |
/// | --- | --- | --- |
/// | 0 | its handle | the view's handle |
/// | 1 | the range's size | the sampler's handle |
/// | 2, 3 | the range's offset | |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Descriptor([u32; 4]);

pub(super) const DESCRIPTOR_SIZE: u32 = size_of::<Descriptor>() as u32;

/// Which handle of a descriptor, by its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    View = 0,
    Sampler = 1,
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
        // The last descriptor is null for ever, so that even an empty set has an address that can be read.
        let count = layout.descriptor_count() as usize + 1;
        let failure =
            Error::OutOfMemory { bytes: count as u64 * u64::from(DESCRIPTOR_SIZE), purpose: "a descriptor set" };
        let mut descriptors = Vec::<[AtomicU32; 4]>::new();
        descriptors.try_reserve_exact(count).map_err(|_| failure)?;
        descriptors.resize_with(count, Default::default);
        for placed in &layout.bindings {
            for (index, sampler) in (placed.first..layout.descriptor_count()).zip(&placed.declared.immutable_samplers) {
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

    fn indices(&self, binding: u32, element: u32) -> std::ops::Range<u32> {
        let end = self.layout.descriptor_count();
        self.layout.find(binding).map_or(end, |placed| placed.first.saturating_add(element))..end
    }

    pub(super) fn handle(&self, index: u32, role: Role) -> Handle {
        self.descriptors.get(index as usize).map_or(0, |words| words[role as usize].load(Ordering::Relaxed))
    }

    pub(super) fn address(&self) -> u64 {
        self.descriptors.as_ptr() as u64
    }
}
