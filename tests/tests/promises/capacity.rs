//! What the device is and offers: no cap on loops, huge buffers, any subgroup size and several queues.

use ash::vk;
use scoria_tests::{Binding, Gpu, Options, sampler_info};

use crate::support::map;

#[test]
fn the_device_says_what_it_is() {
    let gpu = Gpu::default();
    assert!(gpu.name().starts_with("Scoria") && !gpu.name().to_lowercase().contains("software"), "{}", gpu.name());
    assert_eq!((gpu.properties.device_type, gpu.subgroup_size()), (vk::PhysicalDeviceType::CPU, 16));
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
