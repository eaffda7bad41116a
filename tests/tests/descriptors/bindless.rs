//! Resources that shaders choose for themselves: indexed descriptors, mutable ones, and buffer device addresses.

use ash::vk::{self, DescriptorBindingFlags as Flags, DescriptorType as Type};
use ash::{ext, khr};
use glam::{Vec4, vec4};
use scoria_tests::{Binding, Gpu, Options, entry, sampler_info};

use crate::support::{RGBA32F, assert_same, map};

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
const NONUNIFORM: &str = "#extension GL_EXT_nonuniform_qualifier : require";

fn texel(gpu: &Gpu, value: Vec4) -> Binding {
    gpu.image(RGBA32F, [1, 1]).with(&[value]).sampled(sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT))
}

/// Records one workgroup of `source` with `set` as its only set.
fn record<'g>(
    gpu: &'g Gpu,
    source: &str,
    layout: vk::DescriptorSetLayout,
    set: vk::DescriptorSet,
) -> scoria_tests::Commands<'g> {
    let layout = gpu.pipeline_layout(vk::PipelineLayoutCreateInfo::default().set_layouts(&[layout]));
    let pipeline = gpu.compute_pipeline(source, vk::ComputePipelineCreateInfo::default().layout(layout)).unwrap();
    gpu.record(|it| it.bind_pipeline(COMPUTE, pipeline).bind_sets(COMPUTE, layout, 0, &[set], &[]).dispatch(1, 1, 1))
}

#[test]
fn each_invocation_indexes_its_own_buffer_and_image() {
    let gpu = Gpu::with_extensions(&[ext::descriptor_indexing::NAME]);
    let declarations = format!(
        "{NONUNIFORM}
        layout(binding = 0) readonly buffer Block {{ float value; }} blocks[];
        layout(binding = 1) uniform sampler2D images[];"
    );
    let body = "int i = int(x.x); y = blocks[nonuniformEXT(i)].value + textureLod(images[nonuniformEXT(4 - i)], vec2(0.5), 0.0)";
    let bindings = [
        Binding::array((0..5).map(|index| gpu.buffer(&[100.0 * index as f32]).storage())),
        Binding::array((0..5).map(|index| texel(&gpu, Vec4::splat(index as f32)))),
    ];
    let indices = Vec::from_iter((0..40).map(|lane| Vec4::splat((lane * 3 % 5) as f32)));
    let expected = Vec::from_iter(indices.iter().map(|&index| 100.0 * index + (4.0 - index)));
    assert_same(&map(&gpu, "vec4", &declarations, &bindings, body, &indices), &expected);
}

#[test]
fn a_partially_bound_array_has_what_was_written_after_binding_and_zeros_elsewhere() {
    let gpu = Gpu::with_extensions(&[ext::descriptor_indexing::NAME]);
    let source = format!(
        "{NONUNIFORM}
        layout(local_size_x = 8) in;
        layout(binding = 0) buffer Results {{ vec4 results[]; }};
        layout(binding = 1) uniform sampler2D images[];
        void main() {{
            uint i = gl_LocalInvocationIndex;
            results[i] = textureLod(images[nonuniformEXT(i)], vec2(0.5), 0.0);
        }}"
    );
    // The driver looks through a short array before a dispatch, and a long one only in the shader.
    for length in [8, 1000] {
        let entries = [entry(0, Type::STORAGE_BUFFER, 1), entry(1, Type::COMBINED_IMAGE_SAMPLER, length)];
        let flags = [Flags::empty(), Flags::PARTIALLY_BOUND | Flags::UPDATE_AFTER_BIND];
        let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries).push_next(&mut flags);
        let layout = gpu.set_layout(info.flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL));
        let set = gpu.empty_set(layout, vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND, &entries);
        let (results, value) = (gpu.buffer(&[Vec4::NEG_ONE; 8]), vec4(1.0, 2.0, 3.0, 4.0));
        gpu.write_set(set, 0, 0, &results.storage());
        let commands = record(&gpu, &source, layout, set);
        gpu.write_set(set, 1, 5, &texel(&gpu, value));
        commands.submit(gpu.fence());
        assert_same(&results.read(), &Vec::from_iter((0..8).map(|index| if index == 5 { value } else { Vec4::ZERO })));
    }
}

#[test]
fn a_mutable_descriptor_is_whatever_was_last_written() {
    let gpu = Gpu::with_extensions(&[ext::mutable_descriptor_type::NAME]);
    let source = "
        #extension GL_EXT_samplerless_texture_functions : require
        layout(binding = 0) buffer Block { vec4 value; } blocks[2];
        layout(binding = 0) uniform texture2D images[2];
        void main() { blocks[0].value = texelFetch(images[1], ivec2(0), 0); }";
    let entries = [entry(0, Type::MUTABLE_EXT, 2)];
    let lists =
        [vk::MutableDescriptorTypeListEXT::default().descriptor_types(&[Type::STORAGE_BUFFER, Type::SAMPLED_IMAGE])];
    let mut mutable = vk::MutableDescriptorTypeCreateInfoEXT::default().mutable_descriptor_type_lists(&lists);
    let layout =
        gpu.set_layout(vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries).push_next(&mut mutable));
    let (set, result) = (gpu.empty_set(layout, Default::default(), &entries), gpu.zeroed::<Vec4>(1));
    let view = gpu.image(RGBA32F, [1, 1]).with(&[Vec4::splat(7.0)]).view();
    gpu.write_set(set, 0, 0, &Binding::array([result.storage(), result.storage()]));
    gpu.write_set(set, 0, 1, &Binding::image(Type::SAMPLED_IMAGE, view, vk::Sampler::null()));
    record(&gpu, source, layout, set).submit(gpu.fence());
    assert_same(&result.read(), &[Vec4::splat(7.0)]);
}

#[test]
fn a_shader_follows_device_addresses_from_buffer_to_buffer() {
    let device_extensions = &[khr::buffer_device_address::NAME];
    let gpu = Gpu::open(Options { api_version: vk::API_VERSION_1_2, device_extensions, ..Options::default() });
    let source = "
        #extension GL_EXT_buffer_reference : require
        layout(local_size_x = 4) in;
        layout(buffer_reference) buffer Node;
        layout(buffer_reference, std430) buffer Node { Node next; uint values[4]; };
        layout(push_constant) uniform List { Node head; };
        void main() {
            uint i = gl_LocalInvocationIndex;
            Node node = head;
            for (uint step = 0; step < i; step++) node = node.next;
            node.values[i] = 10 + i;
        }";
    let nodes = [(); 4].map(|()| gpu.addressed_buffer(vk::BufferUsageFlags::STORAGE_BUFFER, &[0u32; 8]));
    nodes.windows(2).for_each(|pair| pair[0].write(0, bytemuck::cast_slice(&[pair[1].address()])));
    let kernel = gpu.compute(source, &[]).build();
    gpu.run(|commands| commands.bind(&kernel).push(nodes[0].address()).dispatch(1, 1, 1));
    let values = nodes.map(|node| node.read()[2..6].to_vec());
    assert_eq!(values, [[10, 0, 0, 0], [0, 11, 0, 0], [0, 0, 12, 0], [0, 0, 0, 13]]);
}

#[test]
fn null_descriptors_read_as_zeros_and_have_no_size() {
    let gpu = Gpu::open(Options {
        robust_buffer_access: true,
        device_extensions: &[ext::robustness2::NAME],
        ..Options::default()
    });
    let declarations = "
        layout(binding = 0) buffer Block { float values[]; };
        layout(binding = 1) uniform sampler2D image;";
    let body = "values[0] = 5.0;
        y = vec4(values[1], values.length(), textureLod(image, vec2(0.5), 0.0).r, textureSize(image, 0).x) + x";
    let null = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
    let sampler = gpu.sampler(sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT));
    let bindings =
        [Binding::Buffers(Type::STORAGE_BUFFER, vec![null]), Binding::texture(vk::ImageView::null(), sampler)];
    assert_same(&map(&gpu, "vec4", declarations, &bindings, body, &[Vec4::ONE]), &[Vec4::ONE]);
}
