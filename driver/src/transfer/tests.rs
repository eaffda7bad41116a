use ash::vk::{self, Format as F};

use super::*;
use crate::image::fixture::{self, buffer, contents, device, everything, image, info, layers, texels};
use crate::{Error, Image, ImageInfo, Memory};

fn corner(x: i32, y: i32, z: i32) -> vk::Offset3D {
    vk::Offset3D { x, y, z }
}

#[test]
fn a_large_copy_and_fill_touch_exactly_their_bytes() {
    let device = device();
    let words: Vec<u32> = (0..300_000).collect();
    let (source, target) = (buffer(&device, &words), buffer(&device, &vec![0u32; words.len()]));
    fill_buffer(&device, &target.range(4, vk::WHOLE_SIZE), 0x0102_0304).unwrap();
    copy_buffer(&device, &source, &target, &[vk::BufferCopy { src_offset: 40, dst_offset: 8, size: 800_000 }]).unwrap();
    assert!(contents::<u32>(&target) == [&[0, 0x0102_0304], &words[10..200_010], &vec![0x0102_0304; 99_998]].concat());
}

#[test]
fn regions_outside_their_resource_are_refused() {
    let device = device();
    let (small, picture) = (buffer(&device, &[0u32; 15]), image::<u32>(&device, info(F::R32_UINT, 4, 4), &[]));
    let row = fixture::level_copy(&picture, 0).image_extent(vk::Extent3D { width: 4, height: 1, depth: 1 });
    assert!(copy_buffer_to_image(&device, &small, &picture, &[row]).is_ok());
    for region in [
        fixture::level_copy(&picture, 0),
        row.buffer_offset(u64::MAX),
        row.image_offset(corner(1, 0, 0)),
        row.image_offset(corner(0, -1, 0)),
        row.image_subresource(layers(&picture, 1)),
    ] {
        assert!(matches!(copy_buffer_to_image(&device, &small, &picture, &[region]), Err(Error::Invalid(_))));
    }
}

#[test]
fn allocations_that_cannot_be_made_are_errors() {
    for size in [1 << 60, u64::MAX] {
        assert!(matches!(Memory::allocate(size), Err(Error::OutOfMemory { .. })));
    }
    assert!(matches!(Image::new(&info(F::R32G32B32A32_SFLOAT, 16384, 16384)), Err(Error::OutOfMemory { .. })));
}

#[test]
fn a_clear_reaches_only_its_layers_whatever_the_texel_size() {
    let device = device();
    let picture = image::<u8>(&device, ImageInfo { layers: 2, ..info(F::B8G8R8_UINT, 3001, 2) }, &[]);
    clear_color_image(&device, &picture, [1, 2, 3, 4], &[everything(&picture).base_array_layer(1)]).unwrap();
    assert!(texels::<[u8; 3]>(&device, &picture, 0) == [[[0; 3]; 6002], [[3, 2, 1]; 6002]].concat());
}

#[test]
fn the_spare_byte_of_24_bit_depth_is_cleared() {
    let device = device();
    let depth = image(&device, info(F::X8_D24_UNORM_PACK32, 1, 1), &[0xab12_3456u32]);
    assert_eq!(texels::<u32>(&device, &depth, 0), [0x12_3456]);
}

#[test]
fn a_blit_filters_flips_and_converts() {
    let device = device();
    let source = image(&device, info(F::R8G8_UNORM, 4, 2), &[[0u8, 9], [20, 9], [200, 7], [100, 7]].repeat(2));
    let target = image::<u8>(&device, info(F::B8G8R8A8_UNORM, 3, 1), &[]);
    let region = vk::ImageBlit {
        src_subresource: layers(&source, 0),
        src_offsets: [corner(0, 0, 0), corner(4, 2, 1)],
        dst_subresource: layers(&target, 0),
        dst_offsets: [corner(2, 0, 0), corner(0, 1, 1)],
    };
    blit_image(&device, &source, &target, &[region], vk::Filter::LINEAR).unwrap();
    assert_eq!(texels::<[u8; 4]>(&device, &target, 0), [[0, 7, 150, 255], [0, 9, 10, 255], [0; 4]]);
}

#[test]
fn an_unscaled_blit_shifts_and_flips_rows() {
    let device = device();
    let source = image(&device, info(F::R16_UINT, 40, 2), &Vec::from_iter(0..80u16));
    let target = image::<u8>(&device, info(F::R32_UINT, 37, 2), &[]);
    let region = vk::ImageBlit {
        src_subresource: layers(&source, 0),
        src_offsets: [corner(3, 2, 0), corner(40, 0, 1)],
        dst_subresource: layers(&target, 0),
        dst_offsets: [corner(0, 0, 0), corner(37, 2, 1)],
    };
    blit_image(&device, &source, &target, &[region], vk::Filter::NEAREST).unwrap();
    assert_eq!(texels::<u32>(&device, &target, 0), Vec::from_iter((43..80).chain(3..40)));
}

#[test]
fn a_resolve_combines_the_samples_by_its_mode() {
    let device = device();
    let source = image::<u8>(&device, ImageInfo { samples: 4, ..info(F::R32_SFLOAT, 1, 1) }, &[]);
    let surface = fixture::view(&device, &source, F::R32_SFLOAT).surface(vk::ImageAspectFlags::COLOR, 0).unwrap();
    for (sample, value) in [2.0f32, 1.0, 10.0, 3.0].into_iter().enumerate() {
        // SAFETY: the image is alive, and has four samples.
        unsafe { surface.address.add(sample * surface.sample_pitch).cast::<f32>().write(value) };
    }
    let target = image::<u8>(&device, info(F::R32_SFLOAT, 1, 1), &[]);
    let region = vk::ImageResolve::default().src_subresource(layers(&source, 0)).dst_subresource(layers(&target, 0));
    use vk::ResolveModeFlags as Mode;
    for (color, expected) in [(Mode::AVERAGE, 4.0), (Mode::MIN, 1.0), (Mode::MAX, 10.0), (Mode::SAMPLE_ZERO, 2.0)] {
        let modes = ResolveModes { color, ..ResolveModes::default() };
        resolve_image(&device, &source, &target, &[region.extent(source.info.extent)], modes).unwrap();
        assert_eq!(texels::<f32>(&device, &target, 0), [expected]);
    }
}

#[test]
fn indirect_copies_read_their_regions_and_refuse_unknown_addresses() {
    let device = device();
    let words = buffer(&device, &[1u32, 2, 3, 4]);
    let start = words.device_address(&device);
    let copy = |regions: &[u64], perform: &dyn Fn(IndirectRegions) -> crate::Result<()>| {
        let regions = buffer(&device, regions);
        perform(IndirectRegions { address: regions.device_address(&device), stride: 0, count: 1 })
    };
    copy(&[start, start + 12, 4], &|regions| regions.copy_memory(&device)).unwrap();
    assert_eq!(contents::<u32>(&words), [1, 2, 3, 1]);
    assert!(matches!(copy(&[start, 64, 4], &|regions| regions.copy_memory(&device)), Err(Error::Invalid(_))));

    let layered = image(&device, ImageInfo { layers: 3, ..info(F::R32_UINT, 1, 1) }, &[0u32; 3]);
    let pair = |low: u64, high: u64| high << 32 | low;
    // The colour of layers 1 and 2, one texel of each.
    let region = [start + 4, 0, pair(1, 0), pair(1, 2), 0, pair(0, 1), pair(1, 1)];
    copy(&region, &|regions| regions.copy_to_image(&device, &layered)).unwrap();
    assert_eq!(texels::<u32>(&device, &layered, 0), [0, 2, 3]);
}
