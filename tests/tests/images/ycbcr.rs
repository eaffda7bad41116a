//! Multi-planar and 4:2:2 images, and their conversion to RGB.

use ash::vk::{self, Format, ImageAspectFlags as Aspect, SamplerYcbcrModelConversion as Model};
use ash::{ext, khr};
use glam::{Vec4, vec4};
use scoria_tests::{Binding, Gpu, Image, entry, sampler_info};

use crate::support::{GENERAL, assert_near, assert_same, look_up};

const PLANES: [Aspect; 3] = [Aspect::PLANE_0, Aspect::PLANE_1, Aspect::PLANE_2];
const NV12: Format = Format::G8_B8R8_2PLANE_420_UNORM;

fn gpu() -> Gpu {
    Gpu::with_extensions(&[khr::sampler_ycbcr_conversion::NAME, ext::ycbcr_2plane_444_formats::NAME])
}

fn write_plane(gpu: &Gpu, image: &Image, aspect: Aspect, [width, height]: [u32; 2], bytes: &[u8]) {
    let region = image.packed(0).image_subresource(image.level(0).aspect_mask(aspect));
    let (staging, region) = (gpu.buffer(bytes), region.image_extent(vk::Extent3D { width, height, depth: 1 }));
    gpu.run(|commands| commands.copy_to_image(staging.handle, image.handle, GENERAL, &[region]));
}

/// The colours at the centres of the first row's four texels.
fn first_row(gpu: &Gpu, image: &Image, info: vk::SamplerYcbcrConversionCreateInfo) -> Vec<Vec4> {
    // SAFETY: the device is alive.
    let conversion =
        unsafe { gpu.device.create_sampler_ycbcr_conversion(&info.format(image.info.format), None) }.unwrap();
    // SAFETY: deferred work runs once, on an idle device.
    gpu.defer(move |gpu| unsafe { gpu.device.destroy_sampler_ycbcr_conversion(conversion, None) });
    let mut link = vk::SamplerYcbcrConversionInfo::default().conversion(conversion);
    let view = image.view_with(|info| vk::ImageViewCreateInfo { p_next: (&raw const link).cast(), ..info });
    let sampler = sampler_info(info.chroma_filter, vk::SamplerAddressMode::CLAMP_TO_EDGE);
    let samplers = [gpu.sampler(sampler.push_next(&mut link))];

    let entries = [
        entry(0, vk::DescriptorType::COMBINED_IMAGE_SAMPLER, 1).immutable_samplers(&samplers),
        entry(1, vk::DescriptorType::STORAGE_BUFFER, 1),
    ];
    let layouts = [gpu.set_layout(vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries))];
    let (set, colors) = (gpu.empty_set(layouts[0], Default::default(), &entries), gpu.zeroed::<Vec4>(4));
    gpu.write_set(set, 0, 0, &Binding::texture(view, samplers[0]));
    gpu.write_set(set, 1, 0, &colors.storage());
    let source = "
        layout(binding = 0) uniform sampler2D t;
        layout(binding = 1) buffer Colors { vec4 colors[]; };
        void main() { colors[gl_WorkGroupID.x] = textureLod(t, (gl_WorkGroupID.xy + 0.5) / vec2(4, 2), 0.0); }";
    let layout = gpu.pipeline_layout(vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts));
    let pipeline = gpu.compute_pipeline(source, vk::ComputePipelineCreateInfo::default().layout(layout)).unwrap();
    let point = vk::PipelineBindPoint::COMPUTE;
    gpu.run(|commands| {
        commands.bind_pipeline(point, pipeline).bind_sets(point, layout, 0, &[set], &[]).dispatch(4, 1, 1)
    });
    colors.read()
}

#[test]
fn every_arrangement_gives_its_luma_and_chroma() {
    let (gpu, luma) = (gpu(), (Aspect::PLANE_0, [4, 2], [1, 2, 3, 4].repeat(2)));
    let arrangements = [
        (Format::G8B8G8R8_422_UNORM, vec![(Aspect::COLOR, [4, 2], [1, 10, 2, 30, 3, 20, 4, 40].repeat(2))]),
        (Format::B8G8R8G8_422_UNORM, vec![(Aspect::COLOR, [4, 2], [10, 1, 30, 2, 20, 3, 40, 4].repeat(2))]),
        (NV12, vec![luma.clone(), (PLANES[1], [2, 1], vec![10, 30, 20, 40])]),
        (
            Format::G8_B8R8_2PLANE_444_UNORM,
            vec![luma.clone(), (PLANES[1], [4, 2], [10, 30, 10, 30, 20, 40, 20, 40].repeat(2))],
        ),
        (
            Format::G8_B8_R8_3PLANE_422_UNORM,
            vec![luma, (PLANES[1], [2, 2], [10, 20].repeat(2)), (PLANES[2], [2, 2], [30, 40].repeat(2))],
        ),
    ];
    let expected = [(30.0, 1.0, 10.0), (30.0, 2.0, 10.0), (40.0, 3.0, 20.0), (40.0, 4.0, 20.0)];
    let midway = vk::SamplerYcbcrConversionCreateInfo::default().x_chroma_offset(vk::ChromaLocation::MIDPOINT);
    for (format, planes) in arrangements {
        println!("{format:?}");
        let image = gpu.image(format, [4, 2]).build();
        planes.iter().for_each(|(aspect, size, bytes)| write_plane(&gpu, &image, *aspect, *size, bytes));
        assert_near(&first_row(&gpu, &image, midway), &expected.map(|(r, g, b)| vec4(r, g, b, 255.0) / 255.0), 1e-5);
    }
}

#[test]
fn chroma_is_blended_from_where_it_is_sited() {
    let gpu = gpu();
    let image = gpu.image(NV12, [4, 2]).build();
    write_plane(&gpu, &image, PLANES[1], [2, 1], &[0, 0, 0, 255]);
    let blended = vk::SamplerYcbcrConversionCreateInfo::default().chroma_filter(vk::Filter::LINEAR);
    for (location, reds) in [
        (vk::ChromaLocation::COSITED_EVEN, [0.0, 0.5, 1.0, 1.0]),
        (vk::ChromaLocation::MIDPOINT, [0.0, 0.25, 0.75, 1.0]),
    ] {
        let colors = first_row(&gpu, &image, blended.x_chroma_offset(location));
        assert_near(&Vec::from_iter(colors.iter().map(|color| color.x)), &reds, 1e-3);
    }
}

#[test]
fn ten_bit_colour_bars_in_disjoint_planes_become_rgb() {
    let gpu = gpu();
    let builder = gpu.image(Format::G10X6_B10X6_R10X6_3PLANE_444_UNORM_3PACK16, [4, 2]);
    let image = builder.flags(vk::ImageCreateFlags::DISJOINT).build_with(|image| {
        let mut planes = PLANES.map(|aspect| vk::BindImagePlaneMemoryInfo::default().plane_aspect(aspect));
        let infos = planes.each_mut().map(|plane| {
            let mut which = vk::ImagePlaneMemoryRequirementsInfo::default().plane_aspect(plane.plane_aspect);
            let info = vk::ImageMemoryRequirementsInfo2::default().image(image).push_next(&mut which);
            let mut needs = vk::MemoryRequirements2::default();
            // SAFETY: the image is alive.
            unsafe { gpu.device.get_image_memory_requirements2(&info, &mut needs) };
            let memory = gpu.allocate(needs.memory_requirements).unwrap();
            vk::BindImageMemoryInfo::default().image(image).memory(memory).push_next(plane)
        });
        // SAFETY: each plane gets a whole allocation that meets its requirements.
        unsafe { gpu.device.bind_image_memory2(&infos) }.unwrap();
    });
    // White, red, green and blue, as BT.709 gives them.
    for (aspect, codes) in PLANES.into_iter().zip([[940u16, 250, 691, 127], [512, 409, 167, 960], [512, 960, 105, 471]])
    {
        write_plane(&gpu, &image, aspect, [4, 2], bytemuck::bytes_of(&[codes.map(|code| code << 6); 2]));
    }
    let info = vk::SamplerYcbcrConversionCreateInfo::default().ycbcr_model(Model::YCBCR_709);
    let colors = first_row(&gpu, &image, info.ycbcr_range(vk::SamplerYcbcrRange::ITU_NARROW));
    assert_near(&colors, &[Vec4::ONE, Vec4::X + Vec4::W, Vec4::Y + Vec4::W, Vec4::Z + Vec4::W], 2e-3);
}

#[test]
fn a_plane_is_viewed_and_copied_as_a_plain_image() {
    let gpu = gpu();
    let image = gpu.image(NV12, [4, 2]).flags(vk::ImageCreateFlags::MUTABLE_FORMAT).build();
    write_plane(&gpu, &image, PLANES[1], [2, 1], &[1, 2, 3, 4]);
    let chroma = image.whole().aspect_mask(PLANES[1]);
    let view = image.view_with(|view| view.format(Format::R8G8_UINT).subresource_range(chroma));
    let binding = Binding::texture(view, gpu.sampler(vk::SamplerCreateInfo::default()));
    let reads = "texelFetch(t, ivec2(1, 0), 0).rg, textureSize(t, 0)";
    assert_same(&look_up(&gpu, "usampler2D", binding, reads, &[Vec4::ZERO]), &[vec4(3.0, 4.0, 2.0, 1.0)]);

    let plain = gpu.image(Format::R8G8_UNORM, [2, 1]).build();
    let region = vk::ImageCopy::default().src_subresource(image.level(0).aspect_mask(PLANES[1]));
    gpu.run(|commands| {
        commands.copy_image(&image, &plain, region.dst_subresource(plain.level(0)).extent(plain.extent(0)))
    });
    assert_same(&plain.read(), &[[1u8, 2], [3, 4]]);
}
