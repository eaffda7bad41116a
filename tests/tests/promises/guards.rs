//! Resources between inaccessible pages, so that an access outside one ends the process. Sanitizers do not see
//! generated code.

use ash::{ext, vk};
use scoria_tests::{Binding, Gpu, Image, ImageBuilder, Options, Pass, Random, sampler_info};

use crate::support::child::in_both_tiers;
use crate::support::scene::{Shaders, Triangle, draw_and_check};
use crate::support::{RGBA8, assert_same, map};

const HOST: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;
const PAGE: usize = 4096;
/// More than any 32-bit offset reaches.
const GUARD: usize = 8 << 30;
/// Loads of whole vectors may pass a resource's end by this much, and discard what they find.
const OVERREAD: usize = 64;
/// Fills the pages after a resource.
const CANARY: u32 = 0x5a5a_5a5a;

fn open() -> Gpu {
    Gpu::open(Options {
        validation: false,
        device_extensions: &[ext::external_memory_host::NAME],
        ..Options::default()
    })
}

/// Memory that starts as `bytes`. Dropping the device checks that nothing after them has changed.
fn guarded_memory(gpu: &Gpu, bytes: &[u8]) -> vk::DeviceMemory {
    let (used, size) = (bytes.len().next_multiple_of(4), (bytes.len() + OVERREAD).next_multiple_of(PAGE));
    // SAFETY: the pages are new and never unmapped, and the host touches them only while the device is idle.
    unsafe {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let start = libc::mmap(std::ptr::null_mut(), size + 2 * GUARD, libc::PROT_NONE, flags, -1, 0).add(GUARD);
        assert_eq!(libc::mprotect(start, size, libc::PROT_READ | libc::PROT_WRITE), 0);
        start.copy_from(bytes.as_ptr().cast(), bytes.len());
        let rest = std::ptr::slice_from_raw_parts_mut(start.add(used).cast::<u32>(), (size - used) / 4);
        (*rest).fill(CANARY);
        let mut import = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(HOST).host_pointer(start);
        let info = vk::MemoryAllocateInfo::default().allocation_size(size as u64).push_next(&mut import);
        gpu.defer(move |_| assert!((*rest).iter().all(|&word| word == CANARY), "a write passed the resource's end"));
        gpu.device.allocate_memory(&info, None).unwrap()
    }
}

fn guarded_buffer<T: bytemuck::Pod>(gpu: &Gpu, contents: &[T]) -> vk::Buffer {
    use vk::BufferUsageFlags as Usage;
    let usage = (Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::STORAGE_TEXEL_BUFFER)
        | (Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER);
    let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(HOST);
    let info = vk::BufferCreateInfo::default().size(size_of_val(contents) as u64).usage(usage).push_next(&mut external);
    // SAFETY: the buffer is new, and the memory is large enough.
    unsafe {
        let buffer = gpu.device.create_buffer(&info, None).unwrap();
        gpu.device.bind_buffer_memory(buffer, guarded_memory(gpu, bytemuck::cast_slice(contents)), 0).unwrap();
        buffer
    }
}

fn guarded_image<'g>(gpu: &Gpu, builder: ImageBuilder<'g>) -> Image<'g> {
    // SAFETY: the image is new, and the memory is large enough.
    builder.build_with(|image| unsafe {
        let zeros = vec![0; gpu.device.get_image_memory_requirements(image).size as usize];
        gpu.device.bind_image_memory(image, guarded_memory(gpu, &zeros), 0).unwrap();
    })
}

/// Numbers around each power of two and its negative, the floats that are not numbers, and random bits.
fn wild_words() -> Vec<u32> {
    let around = |power: u32| [power - 1, power, power + 1, power.wrapping_neg(), !power];
    let floats = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, -1.0, 1.0, 1e9].map(f32::to_bits);
    let words = (0..32).flat_map(|bit| around(1 << bit)).chain(floats).chain(Random(1).values::<u32>(88));
    words.collect()
}

/// Mostly wild in one component at a time, so that no other check hides a missing one.
fn wild_vectors() -> Vec<[u32; 4]> {
    let alone = |word| (0..4).map(move |axis| std::array::from_fn(|index| if index == axis { word } else { 0 }));
    wild_words().into_iter().flat_map(|word| alone(word).chain([[word; 4]])).collect()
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
fn no_index_leaves_a_buffer() {
    let declarations = "
        layout(binding = 0) buffer Words { uint words[]; } blocks[2];
        layout(binding = 1) buffer Records { uvec4 records[]; };
        layout(binding = 2) uniform Constants { uvec4 constants[4096]; };
        layout(binding = 3, r32ui) uniform uimageBuffer texels;
        layout(push_constant) uniform Pushed { uint pushed[32]; };
        shared uint cells[7];";
    let body = "uint own[9], same = xs[gl_WorkGroupID.x * 5].x, row = same + gl_LocalInvocationIndex;
        own[x.x] = cells[x.y] = 1;
        blocks[0].words[x.x] = blocks[0].words[same] = blocks[0].words[row] = blocks[x.y].words[x.z] = 1;
        records[x.w] = records[row] = uvec4(1);
        imageStore(texels, int(x.x), uvec4(1));
        y = records[x.x] | records[row] | constants[x.y] | constants[same] | imageLoad(texels, int(x.z));
        y |= blocks[x.x].words[x.y] | blocks[1].words[row] | blocks[1].words[same] | atomicOr(blocks[0].words[x.w], 1);
        y |= imageAtomicOr(texels, int(x.w), 1) | own[x.z] | cells[x.w] | pushed[x.x]";
    in_both_tiers(|| {
        let gpu = open();
        let whole = |_| vk::DescriptorBufferInfo::default().buffer(guarded_buffer(&gpu, &[1u32; 1001])).range(!0);
        let bound = |kind, count| Binding::Buffers(kind, (0..count).map(whole).collect());
        let view = vk::BufferViewCreateInfo::default().buffer(whole(0).buffer).format(vk::Format::R32_UINT).range(!0);
        // SAFETY: the buffer has memory.
        let view = unsafe { gpu.device.create_buffer_view(&view, None) }.unwrap();
        let bindings = [
            bound(vk::DescriptorType::STORAGE_BUFFER, 2),
            bound(vk::DescriptorType::STORAGE_BUFFER, 1),
            bound(vk::DescriptorType::UNIFORM_BUFFER, 1),
            Binding::Texels(vk::DescriptorType::STORAGE_TEXEL_BUFFER, view),
        ];
        let results = map(&gpu, "uvec4", declarations, &bindings, body, &wild_vectors()).concat();
        assert_eq!(results.iter().max(), Some(&1));
    });
}

#[test]
fn no_coordinate_leaves_an_image() {
    let declarations = "
        layout(binding = 0) uniform sampler2DArray layers[2];
        layout(binding = 1) uniform sampler3D volume;
        layout(binding = 2) uniform samplerCube cube;
        layout(binding = 3) uniform sampler2DMS samples;
        layout(binding = 4, r32ui) uniform uimage3D cells;";
    let body = "ivec4 i = ivec4(x);
        vec4 f = uintBitsToFloat(x);
        vec4 sum = textureLod(layers[0], f.xyz, f.w) + textureLod(layers[1], f.xyz, f.w) + textureLod(layers[i.x], f.yzw, 0);
        sum += textureGrad(layers[0], vec3(0.5), f.xy, f.zw) + textureGatherOffset(layers[1], f.xxy, i.zw);
        sum += textureLod(volume, f.xyz, f.w) + textureLod(cube, f.xyz, f.w) + textureGather(cube, f.xyz);
        sum += texelFetch(layers[0], i.xyz, i.w) + texelFetch(volume, i.xyz, i.w) + texelFetch(samples, i.xy, i.z);
        imageStore(cells, i.xyz, uvec4(0));
        y = uvec4(greaterThan(sum.rgb, vec3(0)), 0) | imageLoad(cells, i.yzw).r | imageAtomicOr(cells, i.xzw, 0)";
    in_both_tiers(|| {
        let gpu = open();
        let image = |shape: fn(ImageBuilder) -> ImageBuilder| guarded_image(&gpu, shape(gpu.image(RGBA8, [13, 13])));
        let [repeat, mirror, clamp] = [
            vk::SamplerAddressMode::REPEAT,
            vk::SamplerAddressMode::MIRRORED_REPEAT,
            vk::SamplerAddressMode::CLAMP_TO_EDGE,
        ]
        .map(|mode| sampler_info(vk::Filter::LINEAR, mode));
        let layers = image(|it| it.layers(3).mipmapped());
        let bindings = [
            Binding::array([layers.sampled(repeat.anisotropy_enable(true).max_anisotropy(8.0)), layers.sampled(clamp)]),
            image(|it| it.volume(5).mipmapped()).sampled(mirror),
            image(|it| it.cube().mipmapped()).sampled(clamp),
            image(|it| it.multisampled()).sampled(clamp),
            guarded_image(&gpu, gpu.image(vk::Format::R32_UINT, [5, 3]).volume(7)).storage(),
        ];
        let results = map(&gpu, "uvec4", declarations, &bindings, body, &wild_vectors()).concat();
        assert_eq!(results.iter().max(), Some(&0), "something was read that is in no image");
    });
}

#[test]
fn no_index_position_or_indirect_argument_leaves_its_buffer_or_target() {
    in_both_tiers(|| {
        let gpu = open();
        let target = guarded_image(&gpu, gpu.image(RGBA8, [67, 35]));
        let pass = Pass::new(&[target.cleared([0f32; 4])]);
        let pipeline = Shaders::default().pipeline(&pass).build();
        let words = wild_words();
        let triangles = Triangle::vertices(&Triangle::scatter(1, 20, 100.0));
        let vertices = [guarded_buffer(&gpu, &triangles), guarded_buffer(&gpu, &wild_vectors())];
        let indices = guarded_buffer(&gpu, &[Vec::from_iter(0..60), words.clone()].concat());
        // Five words serve both kinds of draw.
        let draws = words.iter().flat_map(|&word| [[400, 1, word, 0, 0], [60, 2, 0, word, 0], [60, 1, 0, 0, word]]);
        let draws = Vec::from_iter(draws);
        let (arguments, too_many) = (guarded_buffer(&gpu, &draws), draws.len() as u32 + 100_000);
        for vertices in vertices {
            gpu.run(|commands| {
                commands.pass(&pass, |commands| {
                    commands
                        .bind(&pipeline)
                        .vertex_buffers(0, &[vertices], &[0])
                        .index_buffer(indices, 0, vk::IndexType::UINT32)
                        .draw(3000, 1, 0, 0)
                        .draw_indirect(arguments, 0, too_many, 20)
                        .draw_indexed_indirect(arguments, 0, too_many, 20)
                        .draw_indirect(arguments, 1 << 30, 1, 20)
                })
            });
        }
        let count = gpu.zeroed::<u32>(1);
        let source = "layout(binding = 0) buffer Count { uint count; }; void main() { atomicAdd(count, 1); }";
        let kernel = gpu.compute(source, &[count.storage()]).build();
        gpu.run(|commands| commands.bind(&kernel).dispatch_indirect(arguments, 20 * draws.len() as u64 - 8));
        assert_eq!(count.read(), [0]);
        draw_and_check(&gpu);
    });
}
