//! What Scoria promises beyond Vulkan: errors in place of aborts, no hidden caps, and manners as a guest in a process.

use std::process::Command;

use ash::vk;
use scoria_tests::shader::Source;
use scoria_tests::{Binding, Gpu, Options, driver, sampler_info};

use crate::support::child::{isolated, output_of};
use crate::support::scene::draw_and_check;
use crate::support::{assert_same, map, unvalidated};

const ANSWER: &str = "layout(binding = 0) buffer Result { uint result; }; void main() { result = 42; }";

/// Changes the operands of the first instruction with `opcode` in [`ANSWER`].
fn answer_with(opcode: u32, change: impl FnOnce(&mut [u32])) -> Source {
    let mut words = Source::from(ANSWER).spirv(vk::ShaderStageFlags::COMPUTE);
    let mut starts = std::iter::successors(Some(5), |&start| Some(start + (words[start] >> 16) as usize));
    let start = starts.find(|&start| words[start] & 0xffff == opcode).unwrap();
    change(&mut words[start + 1..]);
    Source::Spirv(words)
}

#[test]
fn the_device_says_what_it_is() {
    let gpu = Gpu::default();
    assert!(gpu.name().starts_with("Scoria") && !gpu.name().to_lowercase().contains("software"), "{}", gpu.name());
    assert_eq!((gpu.properties.device_type, gpu.subgroup_size()), (vk::PhysicalDeviceType::CPU, 16));
}

#[test]
fn the_library_exports_only_the_loader_interface() {
    let symbols =
        output_of(Command::new("nm").args(["--dynamic", "--defined-only", "--just-symbols"]).arg(driver::library()));
    let expected =
        ["vk_icdGetInstanceProcAddr", "vk_icdGetPhysicalDeviceProcAddr", "vk_icdNegotiateLoaderICDInterfaceVersion"];
    assert_eq!(Vec::from_iter(symbols.lines()), expected);
}

#[test]
fn the_library_needs_only_the_c_runtime() {
    let dynamic = output_of(Command::new("readelf").arg("--dynamic").arg(driver::library()));
    let needed = Vec::from_iter(dynamic.lines().filter(|line| line.contains("(NEEDED)")));
    let runtime = ["[libc.so", "[libm.so", "[libgcc_s.so", "[ld-linux", "[libdl.so", "[libpthread.so", "[librt.so"];
    assert!(!needed.is_empty(), "{dynamic}");
    assert!(needed.iter().all(|line| runtime.iter().any(|name| line.contains(name))), "{needed:#?}");
}

#[test]
fn it_draws_beside_another_llvm_and_prints_nothing() {
    let errors = isolated(&[("LD_PRELOAD", "libLLVM.so.19.1")], || {
        assert!(std::fs::read_to_string("/proc/self/maps").unwrap().contains("libLLVM"));
        draw_and_check(&unvalidated());
    });
    assert_eq!(errors, "");
}

#[test]
fn a_hundred_devices_leave_no_thread_or_memory_behind() {
    let status = |field: &str| -> u64 {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok()).unwrap()
    };
    isolated(&[], || {
        let cycle = |count| (0..count).for_each(|_| draw_and_check(&unvalidated()));
        let threads = status("Threads:");
        cycle(20);
        let settled = status("RssAnon:");
        cycle(80);
        assert!(status("RssAnon:") < settled + 16 * 1024, "memory grew from {settled} kB to {} kB", status("RssAnon:"));
        // The kernel counts a thread for a moment after it has been joined.
        std::thread::sleep(std::time::Duration::from_millis(200));
        assert_eq!(status("Threads:"), threads);
    });
}

/// Each subgroup sums its lanes' texels, from a texture that its workgroup picks.
#[test]
fn subgroups_take_any_required_size_from_4_to_64() {
    const SUM: &str = "
        #extension GL_KHR_shader_subgroup_arithmetic : require
        layout(local_size_x = 128) in;
        layout(binding = 0) uniform usampler2D rows[2];
        layout(binding = 1) buffer Sums { uint sums[]; };
        void main() {
            uint texel = texelFetch(rows[gl_WorkGroupID.x], ivec2(gl_LocalInvocationIndex, 0), 0).x;
            sums[gl_GlobalInvocationID.x] = subgroupAdd(texel);
        }";
    let gpu = Gpu::open(Options { device_extensions: &[ash::ext::subgroup_size_control::NAME], ..Options::default() });
    let texels = Vec::from_iter((0..256u16).map(|index| index * index % 251));
    let sampler = sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT);
    let rows = Binding::array([
        gpu.image(vk::Format::R16_UINT, [128, 1]).with(&texels[..128]).sampled(sampler),
        gpu.image(vk::Format::R8_UINT, [128, 1])
            .with(&Vec::from_iter(texels[128..].iter().map(|&texel| texel as u8)))
            .sampled(sampler),
    ]);
    for size in [4, 8, 16, 32, 64] {
        let sums = gpu.zeroed::<u32>(texels.len());
        let kernel = gpu.compute(SUM, &[rows.clone(), sums.storage()]).subgroup_size(size as u32).build();
        gpu.run(|commands| commands.bind(&kernel).dispatch(2, 1, 1));
        let expected =
            texels.chunks(size).flat_map(|lanes| vec![lanes.iter().copied().map(u32::from).sum::<u32>(); size]);
        assert_eq!(sums.read(), Vec::from_iter(expected), "in subgroups of {size}");
    }
}

#[test]
fn a_missing_capability_is_named_and_the_device_lives() {
    const OP_CAPABILITY: u32 = 17;
    const SPARSE_RESIDENCY: u32 = 41;
    let errors = isolated(&[], || {
        let gpu = unvalidated();
        let source = answer_with(OP_CAPABILITY, |operands| operands[0] = SPARSE_RESIDENCY);
        assert!(gpu.compute(source, &[gpu.zeroed::<u32>(1).storage()]).try_build().is_err());
        draw_and_check(&gpu);
    });
    assert!(errors.contains("SparseResidency"), "{errors}");
}

#[test]
fn a_shader_that_uses_an_undefined_value_is_refused() {
    const OP_STORE: u32 = 62;
    let errors = isolated(&[], || {
        let gpu = unvalidated();
        let source = answer_with(OP_STORE, |operands| operands[1] = 9999);
        assert!(gpu.compute(source, &[gpu.zeroed::<u32>(1).storage()]).try_build().is_err());
    });
    assert!(errors.contains("9999"), "{errors}");
}

#[test]
fn any_source_language_is_accepted() {
    const OP_SOURCE: u32 = 3;
    // The validation layer refuses languages newer than itself. 10 is WGSL.
    let gpu = unvalidated();
    for language in [10, 999] {
        let result = gpu.zeroed::<u32>(1);
        gpu.dispatch(answer_with(OP_SOURCE, |operands| operands[0] = language), &[result.storage()], [1, 1, 1]);
        assert_eq!(result.read(), [42]);
    }
}

#[test]
fn an_allocation_too_large_to_make_is_an_error_with_its_size() {
    const SIZES: [u64; 2] = [1 << 50, u64::MAX];
    let errors = isolated(&[], || {
        let gpu = unvalidated();
        for size in SIZES {
            let result = gpu.allocate(vk::MemoryRequirements { size, alignment: 1, memory_type_bits: !0 });
            assert_eq!(result, Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY));
        }
    });
    assert!(SIZES.iter().all(|size| errors.contains(&size.to_string())), "{errors}");
}

#[test]
fn loops_have_no_iteration_cap() {
    let (gpu, step) = (Gpu::default(), |state: u32, index: u32| state.wrapping_mul(31).wrapping_add(index));
    let single = "for (uint i = 0; i < x; i++) y = y * 31 + i";
    assert_eq!(map(&gpu, "uint", "", &[], single, &[1_000_000u32]), [(0..1_000_000).fold(0, step)]);
    let nested = "for (uint i = 0; i < x; i++) for (uint j = 0; j < x; j++) y = y * 31 + (i ^ j)";
    let expected = (0..400).flat_map(|i| (0..400).map(move |j| i ^ j)).fold(0, step);
    assert_eq!(map(&gpu, "uint", "", &[], nested, &[400u32]), [expected]);
}

#[test]
fn the_last_word_of_a_huge_storage_buffer_is_reached() {
    let gpu = Gpu::default();
    let limit = gpu.properties.limits.max_storage_buffer_range as usize / 4 * 4;
    assert!(limit > 2 << 30);
    for bytes in [256 << 20, (2 << 30) + 8, limit] {
        let buffer = gpu.undefined_buffer::<u32>(vk::BufferUsageFlags::STORAGE_BUFFER, bytes / 4);
        let block = "layout(binding = 0) buffer Huge { uint words[]; };";
        map(&gpu, "uint", block, &[buffer.storage()], "words[words.length() - 1 - index] = x", &[7u32, 8]);
        assert_eq!(buffer.read_from(bytes / 4 - 2), [8, 7]);
    }
}

#[test]
fn bounds_are_checked_without_robust_buffer_access() {
    let gpu = Gpu::default();
    let buffer = gpu.buffer(&[7u32; 128]);
    let bindings = [buffer.range(vk::DescriptorType::STORAGE_BUFFER, 0, 256)];
    let block = "layout(binding = 0) buffer Block { uint words[]; };";
    let indices = Vec::from_iter((60..124).chain([1 << 20, 1 << 29]));
    let results = map(&gpu, "uint", block, &bindings, "y = words[x]; words[x] = 9", &indices);
    assert_same(&results, &Vec::from_iter(indices.iter().map(|&index| if index < 64 { 7 } else { 0 })));
    assert_same(&buffer.read(), &Vec::from_iter((0..128).map(|index| if (60..64).contains(&index) { 9 } else { 7 })));
}

#[test]
fn a_queue_waits_for_another() {
    let gpu = Gpu::default();
    let (from, to, filled, fence) = (gpu.zeroed::<u32>(1), gpu.zeroed::<u32>(1), [gpu.semaphore()], gpu.fence());
    let fill = [gpu.record(|commands| commands.fill_buffer(from.handle, 0, 4, 7)).handle];
    let info = vk::SubmitInfo::default().command_buffers(&fill).signal_semaphores(&filled);
    // SAFETY: the device has every queue of its family, and the handles live as long as it does.
    unsafe { gpu.device.queue_submit(gpu.device.get_device_queue(0, 1), &[info], vk::Fence::null()) }.unwrap();
    let region = vk::BufferCopy::default().size(4);
    gpu.record(|commands| commands.copy_buffer(from.handle, to.handle, &[region])).start(&filled, &[], fence);
    gpu.wait(fence);
    assert_eq!(to.read(), [7]);
}
