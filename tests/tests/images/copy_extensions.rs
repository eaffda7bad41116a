//! Images that the host writes, and the copies and blits between unlike images.

use ash::{ext, vk};
use glam::{Vec4, vec4};
use scoria_tests::{Gpu, Options, sampler_info};

use crate::support::{GENERAL, assert_same, look_up};

const BC1: vk::Format = vk::Format::BC1_RGB_UNORM_BLOCK;
const RED_BLOCK: u64 = 0xf800;
const BLUE_BLOCK: u64 = 0x001f;

/// Debian 12's validation layer is older than these extensions.
fn gpu() -> Gpu {
    let device_extensions = &[ext::host_image_copy::NAME, c"VK_KHR_maintenance8"];
    Gpu::open(Options { api_version: vk::API_VERSION_1_3, validation: false, device_extensions, ..Options::default() })
}

#[test]
fn the_host_copies_into_between_and_out_of_images() {
    let gpu = gpu();
    let host = ext::host_image_copy::Device::new(&gpu.instance, &gpu.device);
    let builder = || gpu.image(vk::Format::R32_UINT, [3, 2]).usage(vk::ImageUsageFlags::HOST_TRANSFER_EXT);
    let (first, second) = (builder().build(), builder().build());
    let (written, mut read) = (Vec::from_iter(0..8u32), [0u32; 6]);
    let (layers, extent) = (first.level(0), first.extent(0));
    let upload = vk::MemoryToImageCopyEXT::default().host_pointer(written.as_ptr().cast()).memory_row_length(5);
    let upload = [upload.image_subresource(layers).image_extent(extent)];
    let copy = [vk::ImageCopy2::default().src_subresource(layers).dst_subresource(layers).extent(extent)];
    let download = vk::ImageToMemoryCopyEXT::default().host_pointer(read.as_mut_ptr().cast());
    let download = [download.image_subresource(layers).image_extent(extent)];
    // SAFETY: the regions lie in the images and in the two arrays, and the device is idle.
    unsafe {
        let info = vk::CopyMemoryToImageInfoEXT::default().dst_image(first.handle).dst_image_layout(GENERAL);
        host.copy_memory_to_image(&info.regions(&upload)).unwrap();
        let info = vk::CopyImageToImageInfoEXT::default().src_image(first.handle).dst_image(second.handle);
        host.copy_image_to_image(&info.src_image_layout(GENERAL).dst_image_layout(GENERAL).regions(&copy)).unwrap();
        let info = vk::CopyImageToMemoryInfoEXT::default().src_image(second.handle).src_image_layout(GENERAL);
        host.copy_image_to_memory(&info.regions(&download)).unwrap();
    }
    assert_eq!(read, [0, 1, 2, 5, 6, 7]);
    assert_same(&second.read(), &read);
}

#[test]
fn blocks_are_sampled_whether_mapped_or_copied() {
    let (gpu, mut block) = (Gpu::default(), std::ptr::null_mut::<u64>());
    // SAFETY: the image is new, and gets a whole allocation that meets its requirements.
    let image = gpu.image(BC1, [4, 4]).linear().build_with(|image| unsafe {
        let memory = gpu.allocate(gpu.device.get_image_memory_requirements(image)).unwrap();
        gpu.device.bind_image_memory(image, memory, 0).unwrap();
        block = gpu.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap().cast();
    });
    let binding = image.sampled(sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT));
    let color = || look_up(&gpu, "sampler2D", binding.clone(), "textureLod(t, x.xy, 0.0)", &[Vec4::ZERO])[0];
    for _ in 0..2 {
        // SAFETY: the image's only block starts its memory, and the device is idle.
        unsafe { block.write(RED_BLOCK) };
        assert_eq!(color(), vec4(1.0, 0.0, 0.0, 1.0));
        image.write(0, &[BLUE_BLOCK]);
        assert_eq!(color(), vec4(0.0, 0.0, 1.0, 1.0));
    }
}

#[test]
fn colour_is_copied_to_depth_without_its_top_byte() {
    let gpu = gpu();
    let color = gpu.image(vk::Format::R32_UINT, [2, 1]).with(&[0xab12_3456u32, 7]);
    let depth = gpu.image(vk::Format::X8_D24_UNORM_PACK32, [2, 1]).build();
    let region = vk::ImageCopy::default().src_subresource(color.level(0)).dst_subresource(depth.level(0));
    gpu.run(|commands| commands.copy_image(&color, &depth, region.extent(color.extent(0))));
    assert_same(&depth.read(), &[0x12_3456u32, 7]);
}

#[test]
fn slices_and_layers_are_blitted_to_each_other() {
    let gpu = gpu();
    let builder = || gpu.image(vk::Format::R32_UINT, [1, 1]);
    let (volume, array) = (builder().volume(3).with(&[1u32, 2, 3]), builder().layers(3).build());
    let [near, far] = volume.corners(0);
    let out = vk::ImageBlit::default().src_subresource(volume.level(0)).src_offsets([near, far]);
    let out = out.dst_subresource(array.level(0)).dst_offsets(array.corners(0));
    let back = vk::ImageBlit::default().src_subresource(array.level(0)).src_offsets(array.corners(0));
    let back = back.dst_subresource(volume.level(0)).dst_offsets([near.z(3), far.z(0)]);
    let filter = vk::Filter::NEAREST;
    gpu.run(|commands| commands.blit(&volume, &array, out, filter).barrier().blit(&array, &volume, back, filter));
    assert_same(&array.read(), &[1u32, 2, 3]);
    assert_same(&volume.read(), &[3u32, 2, 1]);
}

#[test]
fn an_image_too_large_to_address_is_refused() {
    let gpu = Gpu::open(Options { validation: false, ..Options::default() });
    let small = gpu.image(vk::Format::R32G32B32A32_SFLOAT, [1, 1]).build();
    let huge = small.info.extent(vk::Extent3D { width: 16384, height: 16384, depth: 1 });
    // SAFETY: the device is alive.
    assert_eq!(unsafe { gpu.device.create_image(&huge, None) }, Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY));
}
