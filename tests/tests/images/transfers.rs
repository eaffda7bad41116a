//! Copies, blits and clears.

use ash::vk;
use glam::Vec4;
use scoria_tests::{Gpu, Random};

use crate::support::{GENERAL, RGBA8, RGBA32F, assert_near, assert_same, from_unorm8, from_unorm8s, grid, inside};

fn offset(x: i32, y: i32, z: i32) -> vk::Offset3D {
    vk::Offset3D { x, y, z }
}

fn extent(width: u32, height: u32, depth: u32) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}

#[test]
fn buffers_are_filled_updated_and_copied_by_the_byte() {
    const LEN: usize = 3 << 20;
    let (gpu, bytes) = (Gpu::default(), Random(1).values::<u8>(LEN));
    let (from, to) = (gpu.buffer(&bytes), gpu.zeroed::<u8>(LEN + 2));
    let regions = [(3, 101, 7), (1001, 200, LEN - 5000)];
    let copies = regions.map(|(from, to, size)| vk::BufferCopy { src_offset: from, dst_offset: to, size: size as u64 });
    gpu.run(|commands| {
        let filled = commands.fill_buffer(to.handle, 4, vk::WHOLE_SIZE, 0x0707_0707).barrier();
        filled.update_buffer(to.handle, 16, &bytes[..40]).copy_buffer(from.handle, to.handle, &copies)
    });
    let mut expected = vec![0; LEN + 2];
    expected[4..LEN].fill(7);
    for (from, to, size) in regions.into_iter().chain([(0, 16, 40)]) {
        expected[to as usize..][..size].copy_from_slice(&bytes[from as usize..][..size]);
    }
    assert_same(&to.read(), &expected);
}

#[test]
fn buffer_rows_and_layers_have_their_own_pitch() {
    let (gpu, words) = (Gpu::default(), Vec::from_iter(1..=200u32));
    let image = gpu.image(vk::Format::R32_UINT, [9, 8]).layers(3).with(&[0u32; 9 * 8 * 3]);
    let region = vk::BufferImageCopy {
        buffer_offset: 8,
        buffer_row_length: 10,
        buffer_image_height: 7,
        image_subresource: image.level(0).base_array_layer(1).layer_count(2),
        image_offset: offset(2, 3, 0),
        image_extent: extent(6, 4, 1),
    };
    let (from, back) = (gpu.buffer(&words), gpu.zeroed::<u32>(200));
    gpu.run(|commands| {
        let written = commands.copy_to_image(from.handle, image.handle, GENERAL, &[region]).barrier();
        written.copy_from_image(image.handle, GENERAL, back.handle, &[region])
    });
    let expected = grid([9, 8 * 3], |x, y| match (y / 8, y % 8) {
        (layer @ 1.., y) if inside([2, 3, 8, 7], x, y) => 3 + (layer - 1) * 70 + (y - 3) * 10 + (x - 2),
        _ => 0,
    });
    assert_same(&image.read(), &expected);
    assert_same(
        &back.read(),
        &Vec::from_iter(words.iter().map(|word| if expected.contains(word) { *word } else { 0 })),
    );
}

#[test]
fn array_layers_copy_to_slices_of_another_format() {
    let (gpu, texels) = (Gpu::default(), Random(2).values::<u32>(5 * 4 * 3));
    let array = gpu.image(RGBA8, [5, 4]).layers(3).with(&texels);
    let volume = gpu.image(vk::Format::R32_UINT, [5, 4]).volume(4).with(&[0u32; 80]);
    let region = vk::ImageCopy::default()
        .src_subresource(array.level(0))
        .dst_subresource(volume.level(0))
        .dst_offset(offset(0, 0, 1))
        .extent(extent(5, 4, 3));
    gpu.run(|commands| commands.copy_image(&array, &volume, region));
    assert_same(&volume.read(), &[vec![0; 20], texels].concat());
}

#[test]
fn compressed_blocks_copy_to_texels_of_their_size() {
    let (gpu, blocks) = (Gpu::default(), Random(3).values::<u64>(3 * 2));
    let compressed = gpu.image(vk::Format::BC1_RGB_UNORM_BLOCK, [10, 7]).with(&blocks);
    let plain = gpu.image(vk::Format::R32G32_UINT, [2, 2]).build();
    let region = vk::ImageCopy::default()
        .src_subresource(compressed.level(0))
        .src_offset(offset(4, 0, 0))
        .dst_subresource(plain.level(0))
        .extent(extent(6, 7, 1));
    gpu.run(|commands| commands.copy_image(&compressed, &plain, region));
    assert_same(&plain.read(), &[1, 2, 4, 5].map(|index| blocks[index]));
}

#[test]
fn a_blit_flips_scales_and_converts() {
    let (gpu, texels) = (Gpu::default(), Random(4).values::<[u8; 4]>(6 * 5));
    let from = gpu.image(RGBA8, [6, 5]).with(&texels);
    let to = gpu.image(RGBA32F, [20, 10]).with(&[Vec4::ZERO; 200]);
    let region = vk::ImageBlit::default()
        .src_subresource(from.level(0))
        .src_offsets(from.corners(0))
        .dst_subresource(to.level(0))
        .dst_offsets([offset(19, 0, 0), offset(1, 10, 1)]);
    gpu.run(|commands| commands.blit(&from, &to, region, vk::Filter::NEAREST));
    let expected = grid([20, 10], |x, y| match x {
        1..19 => from_unorm8(texels[(y / 2 * 6 + (18 - x) / 3) as usize]),
        _ => Vec4::ZERO,
    });
    assert_near(&to.read(), &expected, 1e-5);
}

#[test]
fn linear_blits_make_each_level_the_mean_of_the_one_before() {
    let gpu = Gpu::default();
    let image = gpu.image(RGBA8, [64, 64]).mipmapped().with(&Random(5).values::<u32>(64 * 64));
    image.generate_mipmaps();
    for level in 1..7 {
        let [larger, smaller] = [level - 1, level].map(|level| from_unorm8s(&image.read_part(level, image.aspects())));
        let size = 64 >> level;
        let mean = |x, y| {
            [0, 1, 2 * size, 2 * size + 1].iter().map(|step| larger[(y * 4 * size + x * 2 + step) as usize] / 4.0).sum()
        };
        assert_near(&smaller, &grid([size; 2], mean), 1.51 / 255.0);
    }
}

#[test]
fn a_clear_keeps_to_its_levels_and_layers() {
    let gpu = Gpu::default();
    let image = gpu.image(vk::Format::R16_UINT, [6, 4]).layers(3).mipmapped().build();
    let part = image.whole().base_mip_level(1).level_count(vk::REMAINING_MIP_LEVELS).base_array_layer(1).layer_count(1);
    let [one, two] = [1, 2].map(|value| vk::ClearColorValue { uint32: [value; 4] });
    gpu.run(|commands| {
        let cleared = commands.clear_color(image.handle, GENERAL, &one, &[image.whole()]).barrier();
        cleared.clear_color(image.handle, GENERAL, &two, &[part])
    });
    assert_eq!(image.read::<u16>(), [1; 72]);
    assert_eq!(image.read_part::<[u16; 1]>(1, image.aspects()).concat(), [[1; 6], [2; 6], [1; 6]].concat());
    assert_eq!(image.read_part::<u16>(2, image.aspects()), [1, 2, 1]);
}

#[test]
fn depth_and_stencil_are_cleared_and_copied_apart() {
    use vk::ImageAspectFlags as Aspect;
    let gpu = Gpu::default();
    let [first, second] = [(); 2].map(|()| gpu.image(vk::Format::D32_SFLOAT_S8_UINT, [5, 3]).build());
    let value = |depth, stencil| vk::ClearDepthStencilValue { depth, stencil };
    let stencil = first.level(0).aspect_mask(Aspect::STENCIL);
    let region = vk::ImageCopy::default().src_subresource(stencil).dst_subresource(stencil).extent(first.extent(0));
    gpu.run(|commands| {
        commands
            .clear_depth_stencil(first.handle, GENERAL, &value(0.25, 1), &[first.whole()])
            .clear_depth_stencil(second.handle, GENERAL, &value(0.5, 2), &[second.whole()])
            .barrier()
            .clear_depth_stencil(first.handle, GENERAL, &value(0.75, 3), &[first.whole().aspect_mask(Aspect::DEPTH)])
            .barrier()
            .copy_image(&first, &second, region)
    });
    for (image, depth) in [(first, 0.75), (second, 0.5)] {
        assert_eq!(image.read_part::<f32>(0, Aspect::DEPTH), [depth; 15]);
        assert_eq!(image.read_part::<u8>(0, Aspect::STENCIL), [1; 15]);
    }
}
