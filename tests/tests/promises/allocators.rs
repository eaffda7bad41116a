//! Allocation callbacks that fail. The library is called with no loader between, so every allocation is its own.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::ffi::c_void;
use std::sync::LazyLock;

use ash::prelude::VkResult;
use ash::{ext, khr, vk};
use scoria_tests::driver;
use scoria_tests::shader::Source;

use crate::support::RGBA8;
use crate::support::child::isolated;
use crate::support::usage::Usage;

thread_local! {
    /// How many more allocations succeed.
    static ALLOWED: Cell<usize> = const { Cell::new(0) };
    static LIVE: RefCell<HashSet<*mut c_void>> = RefCell::default();
}

extern "system" fn allocate(_: *mut c_void, size: usize, align: usize, _: vk::SystemAllocationScope) -> *mut c_void {
    if ALLOWED.replace(ALLOWED.get().saturating_sub(1)) == 0 {
        return std::ptr::null_mut();
    }
    // SAFETY: the call has no preconditions.
    let block = unsafe { libc::memalign(align, size) };
    LIVE.with_borrow_mut(|live| live.insert(block));
    block
}

extern "system" fn reallocate(
    _: *mut c_void,
    _: *mut c_void,
    _: usize,
    _: usize,
    _: vk::SystemAllocationScope,
) -> *mut c_void {
    std::ptr::null_mut()
}

unsafe extern "system" fn free(_: *mut c_void, block: *mut c_void) {
    assert!(block.is_null() || LIVE.with_borrow_mut(|live| live.remove(&block)), "a block is freed twice");
    // SAFETY: `allocate` made the block.
    unsafe { libc::free(block) };
}

/// Runs its function when dropped.
struct Cleanup<F: Fn()>(F);

impl<F: Fn()> Drop for Cleanup<F> {
    fn drop(&mut self) {
        self.0();
    }
}

const CALLBACKS: vk::AllocationCallbacks = vk::AllocationCallbacks {
    p_user_data: std::ptr::null_mut(),
    pfn_allocation: Some(allocate),
    pfn_reallocation: Some(reallocate),
    pfn_free: Some(free),
    pfn_internal_allocation: None,
    pfn_internal_free: None,
    _marker: std::marker::PhantomData,
};
const HOST: Option<&vk::AllocationCallbacks> = Some(&CALLBACKS);

/// Creates objects, which are destroyed at the end of the block, and returns at the first failure.
macro_rules! objects {
    ($parent:expr; $($name:ident = $create:ident, $destroy:ident, $info:expr;)*) => {$(
        let $name = $parent.$create(&$info, HOST)?;
        let _cleanup = Cleanup(|| $parent.$destroy($name, HOST));
    )*};
}

static ENTRY: LazyLock<ash::Entry> = LazyLock::new(|| {
    // SAFETY: the function has that signature, and the library is never closed.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(driver::library()).unwrap()));
        let get_instance_proc_addr = *library.get(b"vk_icdGetInstanceProcAddr").unwrap();
        ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr })
    }
});

fn with_device(work: impl FnOnce(&ash::Instance, &ash::Device) -> VkResult<()>) -> VkResult<()> {
    let names = [khr::surface::NAME, ext::headless_surface::NAME].map(|name| name.as_ptr());
    let device_names = [khr::swapchain::NAME, khr::external_memory_fd::NAME].map(|name| name.as_ptr());
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    // SAFETY: both descriptions are valid, and each object is destroyed once, after those that were made from it.
    unsafe {
        let instance =
            ENTRY.create_instance(&vk::InstanceCreateInfo::default().enabled_extension_names(&names), HOST)?;
        let _cleanup = Cleanup(|| instance.destroy_instance(HOST));
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&device_names);
        let device = instance.create_device(instance.enumerate_physical_devices()?[0], &info, HOST)?;
        let _cleanup = Cleanup(|| device.destroy_device(HOST));
        work(&instance, &device)
    }
}

/// Fails the first allocation of `work`, then the second, and so on until it succeeds, which must take `objects` more
/// than the instance and the device do.
#[track_caller]
fn fail_each_allocation(objects: usize, work: impl Fn(&ash::Instance, &ash::Device) -> VkResult<()>) {
    isolated(&[], || {
        let before = Usage::now();
        let succeeds = |&allowed: &usize| {
            ALLOWED.set(allowed);
            let result = with_device(&work);
            assert!(matches!(result, Ok(()) | Err(vk::Result::ERROR_OUT_OF_HOST_MEMORY)), "{allowed}: {result:?}");
            assert_eq!(LIVE.with_borrow(HashSet::len), 0, "blocks are left after {allowed} allocations");
            result.is_ok()
        };
        assert_eq!((0..100).find(succeeds), Some(2 + objects));
        let after = Usage::now();
        assert_eq!((after.threads, after.files), (before.threads, before.files));
    });
}

#[test]
fn resources_and_their_views() {
    let buffer = vk::BufferCreateInfo::default().size(64).usage(vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER);
    let image = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(RGBA8)
        .extent(vk::Extent3D { width: 4, height: 4, depth: 1 })
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(vk::ImageUsageFlags::SAMPLED);
    let range = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1);
    let texels = vk::BufferViewCreateInfo::default().format(RGBA8).range(vk::WHOLE_SIZE);
    let view = vk::ImageViewCreateInfo::default().view_type(vk::ImageViewType::TYPE_2D).format(RGBA8);
    // SAFETY: each description is valid, and the memory is large enough.
    fail_each_allocation(6, |_, device| unsafe {
        objects! { device;
            memory = allocate_memory, free_memory, vk::MemoryAllocateInfo::default().allocation_size(1 << 16);
            buffer = create_buffer, destroy_buffer, buffer;
            image = create_image, destroy_image, image;
            sampler = create_sampler, destroy_sampler, Default::default();
        }
        device.bind_buffer_memory(buffer, memory, 0)?;
        device.bind_image_memory(image, memory, 0)?;
        objects! { device;
            texels = create_buffer_view, destroy_buffer_view, texels.buffer(buffer);
            view = create_image_view, destroy_image_view, view.image(image).subresource_range(range.layer_count(1));
        }
        Ok(())
    });
}

#[test]
fn pools_and_synchronisation() {
    // SAFETY: each description is valid.
    fail_each_allocation(7, |_, device| unsafe {
        objects! { device;
            fence = create_fence, destroy_fence, Default::default();
            semaphore = create_semaphore, destroy_semaphore, Default::default();
            event = create_event, destroy_event, Default::default();
            slot = create_private_data_slot, destroy_private_data_slot, Default::default();
            queries = create_query_pool, destroy_query_pool, vk::QueryPoolCreateInfo::default().query_count(1);
            commands = create_command_pool, destroy_command_pool, Default::default();
            sets = create_descriptor_pool, destroy_descriptor_pool, vk::DescriptorPoolCreateInfo::default().max_sets(1);
        }
        Ok(())
    });
}

#[test]
fn pipelines_and_what_they_are_made_from() {
    let code = Source::from("void main() {}").spirv(vk::ShaderStageFlags::COMPUTE);
    let subpasses = [vk::SubpassDescription::default()];
    let framebuffer = vk::FramebufferCreateInfo::default().width(1).height(1).layers(1);
    let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE).name(c"main");
    // SAFETY: each description is valid, and a pipeline that failed is null.
    fail_each_allocation(8, |_, device| unsafe {
        objects! { device;
            set_layout = create_descriptor_set_layout, destroy_descriptor_set_layout, Default::default();
            layout = create_pipeline_layout, destroy_pipeline_layout, Default::default();
            cache = create_pipeline_cache, destroy_pipeline_cache, Default::default();
            pass = create_render_pass, destroy_render_pass, vk::RenderPassCreateInfo::default().subpasses(&subpasses);
            framebuffer = create_framebuffer, destroy_framebuffer, framebuffer.render_pass(pass);
            module = create_shader_module, destroy_shader_module, vk::ShaderModuleCreateInfo::default().code(&code);
        }
        let infos = [vk::ComputePipelineCreateInfo::default().stage(stage.module(module)).layout(layout); 2];
        let (pipelines, result) = match device.create_compute_pipelines(cache, &infos, HOST) {
            Ok(pipelines) => (pipelines, Ok(())),
            Err((pipelines, error)) => (pipelines, Err(error)),
        };
        pipelines.into_iter().for_each(|pipeline| device.destroy_pipeline(pipeline, HOST));
        result
    });
}

#[test]
fn surfaces_and_swapchains() {
    let swapchain = vk::SwapchainCreateInfoKHR::default()
        .min_image_count(2)
        .image_format(vk::Format::B8G8R8A8_UNORM)
        .image_extent(vk::Extent2D { width: 8, height: 8 })
        .image_array_layers(1)
        .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
        .pre_transform(vk::SurfaceTransformFlagsKHR::IDENTITY)
        .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE);
    // SAFETY: each description is valid, and the swapchain is destroyed before its surface.
    fail_each_allocation(2, |instance, device| unsafe {
        let headless = ext::headless_surface::Instance::new(&ENTRY, instance);
        let surface = headless.create_headless_surface(&Default::default(), HOST)?;
        let _cleanup = Cleanup(|| khr::surface::Instance::new(&ENTRY, instance).destroy_surface(surface, HOST));
        objects! { khr::swapchain::Device::new(instance, device);
            swapchain = create_swapchain, destroy_swapchain, swapchain.surface(surface);
        }
        Ok(())
    });
}

#[test]
fn a_failed_import_leaves_the_file_to_the_application() {
    const KIND: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;
    // SAFETY: each description is valid, and the file is closed only if it is still the application's.
    fail_each_allocation(2, |instance, device| unsafe {
        let page = vk::MemoryAllocateInfo::default().allocation_size(4096);
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(KIND);
        objects! { device; memory = allocate_memory, free_memory, page.push_next(&mut export); }
        let wanted = vk::MemoryGetFdInfoKHR::default().memory(memory).handle_type(KIND);
        let file = khr::external_memory_fd::Device::new(instance, device).get_memory_fd(&wanted)?;
        let mut import = vk::ImportMemoryFdInfoKHR::default().handle_type(KIND).fd(file);
        let imported = device.allocate_memory(&page.push_next(&mut import), HOST);
        imported.map(|memory| device.free_memory(memory, HOST)).inspect_err(|_| assert_eq!(libc::close(file), 0))
    });
}
