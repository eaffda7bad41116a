//! The samplers and views that OpenGL and Direct3D layers ask for.

use ash::ext;
use ash::vk::{self, SamplerAddressMode as Mode};
use glam::{Vec4, vec4};
use scoria_tests::{Binding, Gpu, Image, Options, sampler_info};

use crate::support::{RGBA8, assert_near, assert_same, look_up, map};

const R32F: vk::Format = vk::Format::R32_SFLOAT;

fn robust_gpu() -> Gpu {
    let device_extensions = &[ext::image_view_min_lod::NAME, ext::robustness2::NAME];
    Gpu::open(Options { robust_buffer_access: true, device_extensions, ..Options::default() })
}

fn reds(texels: Vec<Vec4>) -> Vec<f32> {
    texels.iter().map(|texel| texel.x).collect()
}

/// A view of the whole image, with one more structure in its chain.
fn extended_view(image: &Image, extension: &impl vk::ExtendsImageViewCreateInfo) -> vk::ImageView {
    image.view_with(|info| vk::ImageViewCreateInfo { p_next: std::ptr::from_ref(extension).cast(), ..info })
}

#[test]
fn a_custom_border_is_filtered_and_swizzled_like_a_texel() {
    let gpu = Gpu::with_extensions(&[ext::custom_border_color::NAME, ext::border_color_swizzle::NAME]);
    let image = gpu.image(RGBA8, [1, 1]).with(&[0u32]);
    let swap = vk::ComponentMapping::default().r(vk::ComponentSwizzle::A).a(vk::ComponentSwizzle::R);
    let view = image.view_with(|view| view.components(swap));
    // The two share their code.
    for [r, g, b, a] in [[0.2, 0.4, 0.6, 0.8], [1.0, 0.0, 0.2, 0.4]] {
        let color = vk::ClearColorValue { float32: [r, g, b, a] };
        let mut custom = vk::SamplerCustomBorderColorCreateInfoEXT::default().custom_border_color(color);
        let info =
            sampler_info(vk::Filter::LINEAR, Mode::CLAMP_TO_BORDER).border_color(vk::BorderColor::FLOAT_CUSTOM_EXT);
        let binding = Binding::texture(view, gpu.sampler(info.push_next(&mut custom)));
        let found = look_up(&gpu, "sampler2D", binding, "textureLod(t, vec2(x.x, 0.5), 0.0)", &[Vec4::NEG_X, Vec4::X]);
        assert_near(&found, &[vec4(a, g, b, r), vec4(a, g, b, r) / 2.0], 1e-3);
    }
}

#[test]
fn a_cube_with_seams_keeps_to_one_face() {
    let gpu = Gpu::with_extensions(&[ext::non_seamless_cube_map::NAME]);
    let cube = gpu.image(R32F, [2, 2]).cube().with(&Vec::from_iter((0..24).map(|texel| texel as f32)));
    // The top right texel of +Z is 17. Beyond its edge lie 0, of +X, or 16 if the face repeats.
    let seams = vk::SamplerCreateFlags::NON_SEAMLESS_CUBE_MAP_EXT;
    for (flags, mode, expected) in
        [(seams, Mode::CLAMP_TO_EDGE, 17.0), (seams, Mode::REPEAT, 16.5), (Default::default(), Mode::REPEAT, 8.5)]
    {
        let binding = cube.sampled(sampler_info(vk::Filter::LINEAR, mode).flags(flags));
        let found = look_up(&gpu, "samplerCube", binding, "textureLod(t, x.xyz, 0.0)", &[vec4(0.9999, 0.5, 1.0, 0.0)]);
        assert_near(&reds(found), &[expected], 0.01);
    }
}

#[test]
fn anisotropy_keeps_a_cube_sharp_across_its_footprint() {
    let gpu = Gpu::default();
    let stripes = Vec::from_iter((0..6 * 256).map(|texel| (texel / 16 % 2) as f32));
    let cube = gpu.image(R32F, [16, 16]).cube().mipmapped().with(&stripes);
    cube.generate_mipmaps();
    let sample = "textureGrad(t, x.xyz, vec3(0.5, 0, 0), vec3(0, 0.125, 0))";
    for (is_anisotropic, expected) in [(true, [0.0, 1.0]), (false, [0.5, 0.5])] {
        let info = sampler_info(vk::Filter::LINEAR, Mode::REPEAT).anisotropy_enable(is_anisotropic).max_anisotropy(4.0);
        let rows = [-0.0625, 0.0625].map(|y| vec4(0.0, y, 1.0, 0.0));
        assert_near(&reds(look_up(&gpu, "samplerCube", cube.sampled(info), sample, &rows)), &expected, 0.01);
    }
}

#[test]
fn a_view_hides_the_levels_below_its_minimum() {
    let gpu = robust_gpu();
    let image = gpu.image(R32F, [8, 8]).mipmapped().build();
    (0..4).for_each(|level| image.write(level, &vec![10.0 + level as f32; 64 >> (2 * level)]));
    let view = extended_view(&image, &vk::ImageViewMinLodCreateInfoEXT::default().min_lod(1.5));
    let binding = Binding::texture(view, gpu.sampler(sampler_info(vk::Filter::LINEAR, Mode::REPEAT)));
    let reads = "textureLod(t, x.yy, x.x).r, texelFetch(t, ivec2(0), int(x.x)).r, textureGather(t, x.yy).r, 0";
    let found = look_up(&gpu, "sampler2D", binding, reads, &[0.0, 1.0, 2.0].map(Vec4::splat));
    assert_same(&found, &[vec4(11.5, 0.0, 0.0, 0.0), vec4(11.5, 11.0, 0.0, 0.0), vec4(12.0, 12.0, 0.0, 0.0)]);
}

#[test]
fn one_slice_of_a_volume_is_a_2d_image() {
    let gpu = Gpu::with_extensions(&[ext::image_2d_view_of_3d::NAME]);
    let builder = gpu.image(R32F, [1, 1]).volume(4).flags(vk::ImageCreateFlags::TYPE_2D_VIEW_COMPATIBLE_EXT);
    let volume = builder.with(&[1f32, 2.0, 3.0, 4.0]);
    let third = volume.whole().base_array_layer(2);
    let view = volume.view_with(|view| view.view_type(vk::ImageViewType::TYPE_2D).subresource_range(third));
    let binding = Binding::texture(view, gpu.sampler(sampler_info(vk::Filter::LINEAR, Mode::REPEAT)));
    assert_same(&reds(look_up(&gpu, "sampler2D", binding, "textureLod(t, x.xy, 0.0)", &[Vec4::ZERO])), &[3.0]);
}

#[test]
fn a_sliced_view_limits_storage_but_not_sampling() {
    // Debian 12's validation layer is older than the extension.
    let device_extensions = &[ext::image_sliced_view_of_3d::NAME];
    let gpu = Gpu::open(Options { validation: false, device_extensions, ..Options::default() });
    let volume = gpu.image(R32F, [1, 1]).volume(4).with(&[1f32, 2.0, 3.0, 4.0]);
    let view = extended_view(&volume, &vk::ImageViewSlicedCreateInfoEXT::default().slice_offset(1).slice_count(2));
    let bindings = [
        Binding::image(vk::DescriptorType::STORAGE_IMAGE, view, vk::Sampler::null()),
        Binding::texture(view, gpu.sampler(sampler_info(vk::Filter::NEAREST, Mode::REPEAT))),
    ];
    let declarations = "layout(binding = 0, r32f) uniform image3D part; layout(binding = 1) uniform sampler3D whole;";
    let body = "ivec3 at = ivec3(0, 0, index);
        y = vec4(imageLoad(part, at).r, imageSize(part).z, texelFetch(whole, at, 0).r, textureSize(whole, 0).z)";
    let found = map(&gpu, "vec4", declarations, &bindings, body, &[Vec4::ZERO; 3]);
    assert_same(&found, &[vec4(2.0, 2.0, 1.0, 4.0), vec4(3.0, 2.0, 2.0, 4.0), vec4(0.0, 2.0, 3.0, 4.0)]);
}

#[test]
fn a_null_image_has_no_size_and_no_texels() {
    let gpu = robust_gpu();
    let binding = Binding::texture(vk::ImageView::null(), gpu.sampler(sampler_info(vk::Filter::LINEAR, Mode::REPEAT)));
    let reads = "textureLod(t, x.xy, 0.0) + texelFetch(t, ivec2(0), 0) + textureSize(t, 0).x + textureQueryLevels(t)";
    assert_same(&look_up(&gpu, "sampler2D", binding, reads, &[Vec4::ONE]), &[Vec4::ZERO]);
}
