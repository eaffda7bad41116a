//! An instance, a device and a queue, and the owner of everything made from them.

use std::cell::RefCell;
use std::ffi::CStr;

use ash::prelude::VkResult;
use ash::{ext, vk};

use crate::options::{create_device, create_instance};
use crate::validation::Messages;
use crate::{Options, driver};

/// Creates a device object that lives as long as the [`Gpu`].
macro_rules! create {
    ($gpu:expr, $create:ident, $destroy:ident, $info:expr) => {{
        let (gpu, info): (&crate::Gpu, _) = ($gpu, $info);
        // SAFETY: `info` borrows what it points to, and its handles live as long as the `Gpu`.
        let handle = unsafe { gpu.device.$create(info, None) }.expect(stringify!($create));
        // SAFETY: deferred work runs once, on an idle device.
        gpu.defer(move |gpu| unsafe { gpu.device.$destroy(handle, None) });
        handle
    }};
}
pub(crate) use create;

type Cleanup = Box<dyn FnOnce(&Gpu)>;

/// An open device of the driver under test.
pub struct Gpu {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub queue: vk::Queue,
    pub properties: vk::PhysicalDeviceProperties,
    /// Pipelines are created with this. It starts as null.
    pub pipeline_cache: vk::PipelineCache,
    pub(crate) command_pool: vk::CommandPool,
    pub(crate) messages: Box<Messages>,
    cleanups: RefCell<Vec<Cleanup>>,
}

impl Default for Gpu {
    fn default() -> Self {
        Self::open(Options::default())
    }
}

impl Gpu {
    pub fn open(options: Options) -> Self {
        let messages = Box::<Messages>::default();
        let instance = create_instance(&options);
        let utils = ext::debug_utils::Instance::new(driver::loader(), &instance);
        // SAFETY: `messages` is boxed, and is dropped after the messenger is destroyed.
        let messenger = unsafe { utils.create_debug_utils_messenger(&messages.messenger(), None) }.unwrap();
        // SAFETY: the instance is alive.
        let physical = unsafe { instance.enumerate_physical_devices() }.expect("the driver has a device")[0];
        let device = create_device(&instance, physical, &options);
        // SAFETY: the device was made from `physical`, with the queues of family 0.
        let (properties, queue) =
            unsafe { (instance.get_physical_device_properties(physical), device.get_device_queue(0, 0)) };

        let (pipeline_cache, command_pool) = Default::default();
        let cleanups = RefCell::default();
        let mut gpu =
            Self { instance, physical, device, queue, properties, pipeline_cache, command_pool, messages, cleanups };
        // SAFETY: this is the first cleanup, so it runs after every other object is gone.
        gpu.defer(move |gpu| unsafe {
            gpu.device.destroy_device(None);
            utils.destroy_debug_utils_messenger(messenger, None);
            gpu.instance.destroy_instance(None);
        });
        gpu.command_pool =
            create!(&gpu, create_command_pool, destroy_command_pool, &vk::CommandPoolCreateInfo::default());
        gpu
    }

    /// Runs `cleanup` when the `Gpu` is dropped: on an idle device, and last in, first out.
    pub fn defer(&self, cleanup: impl FnOnce(&Gpu) + 'static) {
        self.cleanups.borrow_mut().push(Box::new(cleanup));
    }

    /// Runs `work`, then resets every command buffer and destroys what `work` made. None of that may be used again.
    pub fn scoped(&self, work: impl FnOnce()) {
        let kept = self.cleanups.borrow().len();
        work();
        // SAFETY: the device is alive, a `Gpu` is used by one thread, and the pool is reset once nothing executes.
        unsafe {
            self.device.device_wait_idle().expect("the device is not lost");
            self.device.reset_command_pool(self.command_pool, vk::CommandPoolResetFlags::RELEASE_RESOURCES).unwrap();
        }
        let cleanups = self.cleanups.borrow_mut().split_off(kept);
        cleanups.into_iter().rev().for_each(|cleanup| cleanup(self));
    }

    pub fn with_extensions(device_extensions: &'static [&'static CStr]) -> Self {
        Self::open(Options { device_extensions, ..Options::default() })
    }

    pub fn name(&self) -> String {
        self.properties.device_name_as_c_str().expect("the name ends").to_string_lossy().into_owned()
    }

    pub fn format_properties(&self, format: vk::Format) -> vk::FormatProperties {
        // SAFETY: the instance is alive.
        unsafe { self.instance.get_physical_device_format_properties(self.physical, format) }
    }

    pub fn subgroup_size(&self) -> u32 {
        let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup);
        // SAFETY: the instance is alive and at version 1.1.
        unsafe { self.instance.get_physical_device_properties2(self.physical, &mut properties) };
        subgroup.subgroup_size
    }

    /// Allocates host-visible, coherent memory.
    pub fn allocate(&self, requirements: vk::MemoryRequirements) -> VkResult<vk::DeviceMemory> {
        self.allocate_with(requirements, vk::MemoryAllocateFlags::empty())
    }

    pub(crate) fn allocate_with(
        &self,
        requirements: vk::MemoryRequirements,
        flags: vk::MemoryAllocateFlags,
    ) -> VkResult<vk::DeviceMemory> {
        let wanted = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the instance is alive.
        let memory = unsafe { self.instance.get_physical_device_memory_properties(self.physical) };
        let index = (0..memory.memory_type_count).find(|&index| {
            requirements.memory_type_bits >> index & 1 == 1
                && memory.memory_types[index as usize].property_flags.contains(wanted)
        });
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(flags);
        let info = vk::MemoryAllocateInfo::default()
            .push_next(&mut flags)
            .allocation_size(requirements.size)
            .memory_type_index(index.expect("a CPU device's memory is host-visible"));
        // SAFETY: the device is alive.
        let memory = unsafe { self.device.allocate_memory(&info, None) }?;
        // SAFETY: deferred work runs once, on an idle device.
        self.defer(move |gpu| unsafe { gpu.device.free_memory(memory, None) });
        Ok(memory)
    }

    pub fn event(&self) -> vk::Event {
        create!(self, create_event, destroy_event, &vk::EventCreateInfo::default())
    }

    pub fn semaphore(&self) -> vk::Semaphore {
        create!(self, create_semaphore, destroy_semaphore, &vk::SemaphoreCreateInfo::default())
    }

    pub fn fence(&self) -> vk::Fence {
        create!(self, create_fence, destroy_fence, &vk::FenceCreateInfo::default())
    }

    pub fn statistics_pool(&self, statistics: vk::QueryPipelineStatisticFlags) -> vk::QueryPool {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::PIPELINE_STATISTICS).query_count(1);
        create!(self, create_query_pool, destroy_query_pool, &info.pipeline_statistics(statistics))
    }

    pub fn query_pool(&self, kind: vk::QueryType, count: u32) -> vk::QueryPool {
        let info = vk::QueryPoolCreateInfo::default().query_type(kind).query_count(count);
        create!(self, create_query_pool, destroy_query_pool, &info)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // After a failure the device may never become idle, so it is leaked.
        if std::thread::panicking() {
            std::mem::forget(std::mem::take(&mut self.messages));
            return;
        }
        // SAFETY: the device is alive, and a `Gpu` is used by one thread.
        unsafe { self.device.device_wait_idle() }.expect("the device is not lost");
        for cleanup in self.cleanups.take().into_iter().rev() {
            cleanup(self);
        }
        self.messages.assert_none();
    }
}
