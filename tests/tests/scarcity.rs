//! Too little memory, and shaders that are too large: an error, soon, and nothing left behind.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::ffi::c_void;
use std::time::Duration;

use ash::prelude::VkResult;
use ash::vk;
use scoria_tests::Gpu;
use scoria_tests::shader::Source;

use crate::support::child::isolated;
use crate::support::scene::draw_and_check;
use crate::support::{RGBA8, unvalidated};

/// The stacks of a large machine's threads would count against the cap.
const FEW_THREADS: (&str, &str) = ("SCORIA_THREADS", "2");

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

/// Creates a device and objects of many kinds, up to the first failure, and destroys them.
fn create_objects(gpu: &Gpu, code: &[u32]) -> VkResult<()> {
    let callbacks = vk::AllocationCallbacks::default()
        .pfn_allocation(Some(allocate))
        .pfn_reallocation(Some(reallocate))
        .pfn_free(Some(free));
    let host = Some(&callbacks);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    // SAFETY: each description is valid, and each object is destroyed once, before those that it was made from.
    unsafe {
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        let device = gpu.instance.create_device(gpu.physical, &info, host)?;
        let _cleanup = Cleanup(|| device.destroy_device(host));
        macro_rules! objects {
            ($($name:ident = $create:ident, $destroy:ident, $info:expr;)*) => {$(
                let $name = device.$create(&$info, host)?;
                let _cleanup = Cleanup(|| device.$destroy($name, host));
            )*};
        }
        let buffer = vk::BufferCreateInfo::default().size(64).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        let image = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(RGBA8)
            .extent(vk::Extent3D { width: 4, height: 4, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::SAMPLED);
        let subpasses = [vk::SubpassDescription::default()];
        let framebuffer = vk::FramebufferCreateInfo::default().width(1).height(1).layers(1);
        objects! {
            memory = allocate_memory, free_memory, vk::MemoryAllocateInfo::default().allocation_size(4096);
            buffer = create_buffer, destroy_buffer, buffer;
            image = create_image, destroy_image, image;
            sampler = create_sampler, destroy_sampler, Default::default();
            fence = create_fence, destroy_fence, Default::default();
            semaphore = create_semaphore, destroy_semaphore, Default::default();
            event = create_event, destroy_event, Default::default();
            queries = create_query_pool, destroy_query_pool, vk::QueryPoolCreateInfo::default().query_count(1);
            commands = create_command_pool, destroy_command_pool, Default::default();
            sets = create_descriptor_pool, destroy_descriptor_pool, vk::DescriptorPoolCreateInfo::default().max_sets(1);
            set_layout = create_descriptor_set_layout, destroy_descriptor_set_layout, Default::default();
            layout = create_pipeline_layout, destroy_pipeline_layout, Default::default();
            cache = create_pipeline_cache, destroy_pipeline_cache, Default::default();
            pass = create_render_pass, destroy_render_pass, vk::RenderPassCreateInfo::default().subpasses(&subpasses);
            framebuffer = create_framebuffer, destroy_framebuffer, framebuffer.render_pass(pass);
            module = create_shader_module, destroy_shader_module, vk::ShaderModuleCreateInfo::default().code(code);
        }
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"main");
        let infos = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout); 2];
        let (pipelines, result) = match device.create_compute_pipelines(cache, &infos, host) {
            Ok(pipelines) => (pipelines, Ok(())),
            Err((pipelines, error)) => (pipelines, Err(error)),
        };
        pipelines.into_iter().for_each(|pipeline| device.destroy_pipeline(pipeline, host));
        result
    }
}

#[test]
fn each_host_allocation_may_fail() {
    isolated(&[], || {
        let (gpu, code) = (unvalidated(), Source::from("void main() {}").spirv(vk::ShaderStageFlags::COMPUTE));
        let succeeds = |&allowed: &usize| {
            ALLOWED.set(allowed);
            let result = create_objects(&gpu, &code);
            assert!(matches!(result, Ok(()) | Err(vk::Result::ERROR_OUT_OF_HOST_MEMORY)), "{allowed}: {result:?}");
            assert_eq!(LIVE.with_borrow(HashSet::len), 0, "blocks are left after {allowed} allocations");
            result.is_ok()
        };
        let needed = (0..1000).find(succeeds).expect("a thousand allocations are enough");
        assert!(needed >= 19, "only {needed} allocations went through the callbacks");
    });
}

/// Limits the process to a gigabyte of writable memory.
fn cap_memory() {
    let limit = libc::rlimit { rlim_cur: 1 << 30, rlim_max: 1 << 30 };
    // SAFETY: the call reads only the limit.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) }, 0);
}

#[test]
fn device_memory_runs_out_at_a_cap_and_all_comes_back() {
    isolated(&[FEW_THREADS], || {
        let gpu = unvalidated();
        cap_memory();
        let block = vk::MemoryRequirements { size: 128 << 20, alignment: 1, memory_type_bits: !0 };
        let counts = [(); 5].map(|()| {
            let mut count = 0;
            gpu.scoped(|| {
                count = (0..8).take_while(|_| gpu.allocate(block).is_ok()).count();
                assert_eq!(gpu.allocate(block), Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY));
            });
            count
        });
        assert!(counts[0] >= 4 && counts == [counts[0]; 5], "{counts:?}");
        draw_and_check(&gpu);
    });
}

/// Unlike the clock, this does not depend on what else the machine runs.
fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only `time`.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) }, 0);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[test]
fn a_shader_beyond_a_limit_is_refused_within_a_second_and_a_gigabyte() {
    const OP_NOP: u32 = 1 << 16;
    let compile = |functions: &str, body: &str| {
        let source = format!("layout(binding = 0) buffer Block {{ vec4 x; }}; {functions} void main() {{ {body} }}");
        Source::from(source).spirv(vk::ShaderStageFlags::COMPUTE)
    };
    let doubling = |leaf: &str| {
        let callers = String::from_iter((1..=30).map(|n| format!("void f{n}() {{ f{0}(); f{0}(); }}", n - 1)));
        compile(&format!("void f0() {{ {leaf} }} {callers}"), "f30();")
    };
    let log = isolated(&[FEW_THREADS], || {
        let modules = [
            compile("", &("if (x.x++ > 0.0) ".repeat(300) + "x.y = 1.0;")),
            doubling(""),
            doubling("x = sin(x) * x.yzwx;"),
            [compile("", ""), vec![OP_NOP; 4 << 20]].concat(),
        ];
        let gpu = unvalidated();
        cap_memory();
        for module in modules {
            let start = thread_time();
            assert!(gpu.compute(Source::Spirv(module), &[gpu.zeroed::<f32>(4).storage()]).try_build().is_err());
            let taken = thread_time() - start;
            assert!(taken < Duration::from_secs(1), "refused only after {taken:?}");
        }
        draw_and_check(&gpu);
    });
    let counts = ["more than 16777216 bytes", "nest more than 256", "after inlining"].map(|it| log.matches(it).count());
    assert_eq!(counts, [1, 1, 2], "{log}");
}
