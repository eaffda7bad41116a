//! Buffer layouts and the kinds of descriptor.

use ash::vk;
use glam::{Vec4, vec4};
use scoria_tests::{Binding, Gpu, Options, sampler_info};

use crate::support::{RGBA32F, assert_same, map};

#[test]
fn uniform_blocks_follow_their_declared_layout() {
    let block = "
        struct Item { vec3 direction; float weight; vec2 pair; };
        layout(binding = 0, std140) uniform Block {
            float scalars[3];                // Words 0, 4 and 8.
            layout(row_major) mat3x2 rows;   // Two rows, at words 12 and 16.
            mat2x3 columns;                  // Two columns, at words 20 and 24.
            Item items[3];                   // Eight words each, from word 28.
        };";
    let body = "int i = int(x.x); y = vec4(scalars[i], rows[i][1], columns[1][i], items[i].weight + items[i].pair.y)";
    let gpu = Gpu::default();
    let words = gpu.buffer(&Vec::from_iter((0..52).map(|word| word as f32)));
    let indices = [0.0, 1.0, 2.0];
    let expected = indices.map(|i| vec4(4.0 * i, 16.0 + i, 24.0 + i, (31.0 + 8.0 * i) + (33.0 + 8.0 * i)));
    assert_same(&map(&gpu, "vec4", block, &[words.uniform()], body, &indices.map(Vec4::splat)), &expected);
}

#[test]
fn dynamic_offsets_add_to_the_bound_range() {
    let source = "
        layout(binding = 0) uniform From { uint from; };
        layout(binding = 1) buffer To { uint header; uint to[]; };
        void main() { header = to.length(); to[1] = from; }";
    let gpu = Gpu::default();
    let (from, to) = (gpu.buffer(&Vec::from_iter(0..256u32)), gpu.zeroed::<u32>(256));
    let bindings = [
        from.range(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, 256, 4),
        to.range(vk::DescriptorType::STORAGE_BUFFER_DYNAMIC, 256, 40),
    ];
    let kernel = gpu.compute(source, &bindings).build();
    gpu.run(|commands| commands.bind(&kernel).dispatch(1, 1, 1).bind_set(&kernel.set, &[256, 512]).dispatch(1, 1, 1));
    let mut expected = [0; 256];
    (expected[64], expected[66], expected[192], expected[194]) = (9, 64, 9, 128);
    assert_same(&to.read(), &expected);
}

#[test]
fn arrays_of_buffers_and_images_take_a_uniform_index() {
    let declarations = "
        layout(binding = 0) readonly buffer Block { vec4 value; } blocks[3];
        layout(binding = 1) uniform texture2D images[3];
        layout(binding = 2) uniform sampler nearest;";
    let body = "for (int i = 0; i < int(x.x); i++) {
        y = y * 10.0 + blocks[i].value * textureLod(sampler2D(images[2 - i], nearest), vec2(0.5), 0.0);
    }";
    let gpu = Gpu::default();
    let sampler = gpu.sampler(sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT));
    let bindings = [
        Binding::array([1.0, 2.0, 3.0].map(|value| gpu.buffer(&[vec4(value, 1.0, 0.0, 0.0)]).storage())),
        Binding::array([4.0, 5.0, 6.0].map(|value| {
            let view = gpu.image(RGBA32F, [1, 1]).with(&[vec4(1.0, value, 0.0, 0.0)]).view();
            Binding::image(vk::DescriptorType::SAMPLED_IMAGE, view, vk::Sampler::null())
        })),
        Binding::image(vk::DescriptorType::SAMPLER, vk::ImageView::null(), sampler),
    ];
    let results = map(&gpu, "vec4", declarations, &bindings, body, &[Vec4::splat(3.0); 20]);
    assert_same(&results, &[vec4(123.0, 654.0, 0.0, 0.0); 20]);
}

#[test]
fn robust_access_stays_inside_the_bound_range() {
    let gpu = Gpu::open(Options { robust_buffer_access: true, ..Options::default() });
    let mut contents = [0xdead; 256];
    contents[64..128].fill(7);
    let buffer = gpu.buffer::<u32>(&contents);
    let bindings = [buffer.range(vk::DescriptorType::STORAGE_BUFFER, 256, 256)];
    let indices = Vec::from_iter((56..120).chain([1 << 20, 1 << 28, u32::MAX]));
    let block = "layout(binding = 0) buffer Block { uint words[]; };";
    let results = map(&gpu, "uint", block, &bindings, "y = words[x]; words[x] = 7", &indices);
    assert_eq!(results[..8], [7; 8]);
    assert!(results.iter().all(|word| [0, 7].contains(word)), "{results:?}");
    assert_same(&buffer.read(), &contents);
}
