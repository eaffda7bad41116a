//! Typed buffers in mapped memory.

use ash::vk::{self, BufferUsageFlags as Usage};
use bytemuck::Pod;

use crate::gpu::create;
use crate::{Binding, Gpu};

/// A buffer of `T` that is good for every use, unless it was made for one.
#[derive(Clone, Copy)]
pub struct Buffer<'g, T> {
    pub handle: vk::Buffer,
    gpu: &'g Gpu,
    mapped: *mut [T],
}

fn every_usage() -> Usage {
    (Usage::TRANSFER_SRC | Usage::TRANSFER_DST)
        | (Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER)
        | (Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER)
        | (Usage::INDEX_BUFFER | Usage::VERTEX_BUFFER | Usage::INDIRECT_BUFFER)
}

impl Gpu {
    pub fn buffer<T: Pod>(&self, contents: &[T]) -> Buffer<'_, T> {
        self.buffer_for(every_usage(), contents)
    }

    pub fn buffer_for<T: Pod>(&self, usage: Usage, contents: &[T]) -> Buffer<'_, T> {
        let buffer = self.undefined_buffer(usage, contents.len());
        buffer.write(0, contents);
        buffer
    }

    /// Needs `VK_KHR_buffer_device_address` and Vulkan 1.2.
    pub fn addressed_buffer<T: Pod>(&self, usage: Usage, contents: &[T]) -> Buffer<'_, T> {
        self.buffer_for(usage | Usage::SHADER_DEVICE_ADDRESS, contents)
    }

    pub fn zeroed<T: Pod>(&self, len: usize) -> Buffer<'_, T> {
        self.buffer(&vec![T::zeroed(); len])
    }

    /// A buffer whose memory the host has not touched.
    pub fn undefined_buffer<T: Pod>(&self, usage: Usage, len: usize) -> Buffer<'_, T> {
        let info = vk::BufferCreateInfo::default().size((len * size_of::<T>()) as u64).usage(usage);
        let handle = create!(self, create_buffer, destroy_buffer, &info);
        let is_addressed = usage.contains(Usage::SHADER_DEVICE_ADDRESS);
        let flags = if is_addressed { vk::MemoryAllocateFlags::DEVICE_ADDRESS } else { Default::default() };
        // SAFETY: the buffer is new, and gets a whole allocation that meets its requirements.
        let start = unsafe {
            let memory =
                self.allocate_with(self.device.get_buffer_memory_requirements(handle), flags).expect("memory is left");
            self.device.bind_buffer_memory(handle, memory, 0).unwrap();
            self.device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()).unwrap()
        };
        Buffer { handle, gpu: self, mapped: std::ptr::slice_from_raw_parts_mut(start.cast(), len) }
    }
}

impl<T: Pod> Buffer<'_, T> {
    pub fn read(&self) -> Vec<T> {
        self.read_from(0)
    }

    /// The elements from `first` to the end.
    pub fn read_from(&self, first: usize) -> Vec<T> {
        // SAFETY: the mapping lives as long as the `Gpu`, and nothing executes between submissions.
        (unsafe { &*self.mapped })[first..].to_vec()
    }

    pub fn write(&self, first: usize, contents: &[T]) {
        // SAFETY: as in `read_from`, and no other reference to the mapping outlives its call.
        (unsafe { &mut *self.mapped })[first..][..contents.len()].copy_from_slice(contents);
    }

    /// Only for a buffer from [`Gpu::addressed_buffer`].
    pub fn address(&self) -> u64 {
        // SAFETY: the buffer is alive and has memory.
        unsafe {
            self.gpu.device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(self.handle))
        }
    }

    pub fn storage(&self) -> Binding {
        self.range(vk::DescriptorType::STORAGE_BUFFER, 0, vk::WHOLE_SIZE)
    }

    pub fn uniform(&self) -> Binding {
        self.range(vk::DescriptorType::UNIFORM_BUFFER, 0, vk::WHOLE_SIZE)
    }

    /// A descriptor of `size` bytes from `offset`.
    pub fn range(&self, kind: vk::DescriptorType, offset: u64, size: u64) -> Binding {
        Binding::Buffers(kind, vec![vk::DescriptorBufferInfo { buffer: self.handle, offset, range: size }])
    }

    /// A descriptor of the texels from byte `offset` to the end.
    pub fn texels(&self, kind: vk::DescriptorType, format: vk::Format, offset: u64) -> Binding {
        let info =
            vk::BufferViewCreateInfo::default().buffer(self.handle).format(format).offset(offset).range(vk::WHOLE_SIZE);
        Binding::Texels(kind, create!(self.gpu, create_buffer_view, destroy_buffer_view, &info))
    }
}
