//! Loads, stores and atomics on images and texel buffers.

use ash::vk;
use glam::UVec4;
use scoria_tests::{Binding, Gpu, Random};

use crate::support::{RGBA8, assert_same, grid, map};

#[test]
fn a_filter_reads_one_image_and_writes_another() {
    let source = "
        layout(local_size_x = 8, local_size_y = 8) in;
        layout(binding = 0, rgba8) readonly uniform image2D from;
        layout(binding = 1, rgba8) writeonly uniform image2D to;
        void main() {
            ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(to);
            if (all(lessThan(at, size))) imageStore(to, at, max(imageLoad(from, at), imageLoad(from, size - 1 - at)));
        }";
    let (gpu, texels) = (Gpu::default(), Random(1).values::<[u8; 4]>(37 * 21));
    let (from, to) = (gpu.image(RGBA8, [37, 21]).with(&texels), gpu.image(RGBA8, [37, 21]).build());
    gpu.dispatch(source, &[from.storage(), to.storage()], [5, 3, 1]);
    let expected =
        texels.iter().zip(texels.iter().rev()).map(|(a, b)| [0, 1, 2, 3].map(|channel| a[channel].max(b[channel])));
    assert_same(&to.read(), &Vec::from_iter(expected));
}

#[test]
fn volumes_arrays_and_cubes_take_a_third_coordinate() {
    let gpu = Gpu::default();
    let builder = || gpu.image(vk::Format::R32_UINT, [4, 4]);
    for (kind, builder) in [("3D", builder().volume(6)), ("2DArray", builder().layers(6)), ("Cube", builder().cube())] {
        println!("{kind}");
        let source = format!(
            "layout(local_size_x = 4, local_size_y = 4) in;
            layout(binding = 0, r32ui) uniform uimage{kind} image;
            void main() {{
                ivec3 at = ivec3(gl_GlobalInvocationID);
                imageStore(image, at, imageLoad(image, at) * 1000 + at.x + at.y * 4 + at.z * 16);
            }}"
        );
        let image = builder.with(&Vec::from_iter(0..96u32));
        gpu.dispatch(source, &[image.storage()], [1, 1, 6]);
        assert_same(&image.read(), &Vec::from_iter((0..96u32).map(|texel| texel * 1001)));
    }
}

#[test]
fn a_view_can_reinterpret_one_level() {
    let gpu = Gpu::default();
    let image = gpu.image(RGBA8, [10, 6]).mipmapped().flags(vk::ImageCreateFlags::MUTABLE_FORMAT).build();
    let second_level = image.whole().base_mip_level(1).level_count(1);
    let view = image.view_with(|view| view.format(vk::Format::R32_UINT).subresource_range(second_level));
    let source = "
        layout(binding = 0, r32ui) uniform uimage2D image;
        void main() { imageStore(image, ivec2(gl_WorkGroupID), uvec4(imageSize(image).x << 24 | gl_WorkGroupID.y)); }";
    gpu.dispatch(source, &[Binding::image(vk::DescriptorType::STORAGE_IMAGE, view, vk::Sampler::null())], [5, 3, 1]);
    assert_same(&image.read_part(1, image.aspects()), &grid([5, 3], |_, y| [y as u8, 0, 0, 5]));
}

#[test]
fn image_and_texel_buffer_atomics_lose_nothing() {
    let declarations = "
        layout(binding = 0, r32ui) uniform uimage2D counts;
        layout(binding = 1, r32ui) uniform uimageBuffer highest;";
    let body = "imageAtomicAdd(counts, ivec2(x % 4, x % 16 / 4), 1); imageAtomicMax(highest, int(x % 16), x)";
    let (gpu, values) = (Gpu::default(), Random(2).values::<u32>(20_000));
    let (counts, highest) = (gpu.image(vk::Format::R32_UINT, [4, 4]).with(&[0u32; 16]), gpu.zeroed::<u32>(16));
    let texels = highest.texels(vk::DescriptorType::STORAGE_TEXEL_BUFFER, vk::Format::R32_UINT, 0);
    map(&gpu, "uint", declarations, &[counts.storage(), texels], body, &values);
    let bins =
        Vec::from_iter((0..16).map(|bin| Vec::from_iter(values.iter().copied().filter(|value| value % 16 == bin))));
    assert_same(&counts.read(), &Vec::from_iter(bins.iter().map(|bin| bin.len() as u32)));
    assert_same(&highest.read(), &Vec::from_iter(bins.iter().map(|bin| *bin.iter().max().unwrap())));
}

#[test]
fn storage_texel_buffers_convert_both_ways() {
    let (gpu, texels) = (Gpu::default(), Random(3).values::<[u16; 4]>(100));
    let buffer = gpu.buffer(&texels);
    let bindings = [buffer.texels(vk::DescriptorType::STORAGE_TEXEL_BUFFER, vk::Format::R16G16B16A16_UINT, 0)];
    let declaration = "layout(binding = 0, rgba16ui) uniform uimageBuffer texels;";
    let body = "y = imageLoad(texels, int(index)); imageStore(texels, int(index), y.wzyx)";
    let loaded = map(&gpu, "uvec4", declaration, &bindings, body, &[UVec4::ZERO; 100]);
    assert_same(&loaded, &Vec::from_iter(texels.iter().map(|texel| UVec4::from(texel.map(u32::from)))));
    assert_same(&buffer.read(), &Vec::from_iter(texels.iter().map(|&[r, g, b, a]| [a, b, g, r])));
}
