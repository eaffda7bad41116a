//! The same bits on any number of threads, on any CPU, and interpreted or native.
//!
//! After a change that is meant to alter them, this stores the new hashes:
//!
//! ```sh
//! SCORIA_TEST_STORE=1 cargo test -p scoria-tests repeatability::
//! ```

use std::collections::HashSet;

use ash::vk;
use glam::Vec4;
use scoria_tests::{ALPHA_BLEND, Gpu, Pass, Random, Subpass, sampler_info};

use crate::support::child::{in_both_tiers, isolated};
use crate::support::scene::{EXTENT, Shaders, Triangle, Vertex};
use crate::support::{RGBA8, assert_same, map, unvalidated};

/// Prints a hash of what `work` returns in a process for each setting, and checks that each is the stored one.
#[track_caller]
fn assert_repeatable(work: impl Fn(&Gpu) -> Vec<u32>) {
    let report = || {
        let words = work(&unvalidated());
        let distinct = HashSet::<_>::from_iter(&words).len();
        assert!(distinct > 1000, "only {distinct} different values came out");
        eprintln!("{}", blake3::hash(bytemuck::cast_slice(&words)));
    };
    let settings = [
        ("1", "x86-64-v4", "jit", ""),
        ("2", "x86-64-v4", "jit", "hot"),
        ("2", "x86-64-v4", "interpret", ""),
        ("7", "x86-64-v4", "auto", ""),
        ("2", "x86-64-v3", "jit", "hot"),
        ("4", "x86-64-v2", "jit", ""),
        ("3", "x86-64", "auto", ""),
    ];
    let hashes = settings.map(|(threads, cpu, tier, debug)| {
        isolated(
            &[("SCORIA_THREADS", threads), ("SCORIA_CPU", cpu), ("SCORIA_TIER", tier), ("SCORIA_DEBUG", debug)],
            report,
        )
    });
    assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{settings:?} gave {hashes:?}");
    let name = std::thread::current().name().unwrap().replace("promises::repeatability::", "");
    let path = format!("{}/tests/promises/hashes/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("SCORIA_TEST_STORE").is_some() {
        std::fs::write(&path, &hashes[0]).unwrap();
    }
    assert_eq!(hashes[0], std::fs::read_to_string(&path).expect(&path), "the bits differ from those of {path}");
}

/// Triangles of all sizes in perspective, some of them through the near plane.
fn jumble() -> Vec<Vertex> {
    let triangles = [Triangle::scatter(1, 30, 200.0), Triangle::scatter(2, 6000, 6.0)].concat();
    let mut random = Random(3);
    let tilt = |Vertex { position, color }| {
        let position =
            position.with_x(position.x + random.between(0.0, 0.01)).with_z(position.z + random.between(-0.1, 0.1));
        Vertex { position: position * random.between(0.5, 3.0), color: color * random.between(0.5, 1.0) }
    };
    Triangle::vertices(&triangles).into_iter().map(tilt).collect()
}

#[test]
fn arithmetic_and_built_in_functions() {
    let body = "for (int i = 0; i < 2 + int(abs(x.w)); i++) {
        y += vec4(sin(x.x * y.y) * x.y + x.z, exp(x.y) / (1.0 + x.z * x.z), pow(abs(x.z), x.x), atan(x.w, x.x));
        y = normalize(y + log2(abs(x) + 0.1)) * inversesqrt(abs(x.y) + 0.5) + unpackHalf2x16(packHalf2x16(x.xy)).xyxy;
    }
    y.w = subgroupInclusiveAdd(y.w)";
    let inputs: Vec<Vec4> = bytemuck::pod_collect_to_vec(&Random(4).floats(80_000, -4.0, 4.0));
    let extension = "#extension GL_KHR_shader_subgroup_arithmetic : require";
    assert_repeatable(|gpu| bytemuck::pod_collect_to_vec(&map(gpu, "vec4", extension, &[], body, &inputs)));
}

#[test]
fn textured_and_blended_triangles() {
    let body = "result = texture(image, color.xy * 9.0) * pow(color, vec4(2.2)) + fwidth(color)";
    assert_repeatable(|gpu| {
        let texture =
            gpu.image(vk::Format::R8G8B8A8_SRGB, [50, 37]).mipmapped().with(&Random(5).values::<u32>(50 * 37));
        texture.generate_mipmaps();
        let sampler = sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT);
        let bindings = [texture.sampled(sampler.anisotropy_enable(true).max_anisotropy(4.0))];
        let target = gpu.image(vk::Format::R16G16B16A16_SFLOAT, [333, 217]).build();
        let shaders = Shaders::fragment("layout(binding = 0) uniform sampler2D image;", "", body);
        shaders.draw(gpu, &Pass::new(&[target.cleared([0f32; 4])]), &jumble(), |it| {
            it.bindings(&bindings).blend(ALPHA_BLEND)
        });
        target.read::<[u32; 2]>().concat()
    });
}

#[test]
fn multisampled_depth_tested_triangles_and_lines() {
    assert_repeatable(|gpu| {
        let [color, depth] =
            [RGBA8, vk::Format::D32_SFLOAT].map(|format| gpu.image(format, EXTENT).multisampled().build());
        let resolved = gpu.image(RGBA8, EXTENT).build();
        let subpass = Subpass { colors: vec![0], depth: Some(1), resolves: vec![2], ..Subpass::default() };
        let attachments = [color.cleared([0f32; 4]), depth.cleared_depth(1.0, 0), resolved.loaded()];
        let pass = Pass::builder(&attachments).subpasses(&[subpass]).build();
        let draw = |topology| {
            Shaders::fragment("", "", "")
                .draw(gpu, &pass, &jumble(), |it| it.topology(topology).depth(vk::CompareOp::LESS));
            resolved.read::<u32>()
        };
        [vk::PrimitiveTopology::TRIANGLE_LIST, vk::PrimitiveTopology::LINE_LIST].map(draw).concat()
    });
}

#[test]
fn subgroup_operations_in_fragment_shaders() {
    let extension = "#extension GL_KHR_shader_subgroup_arithmetic : require";
    let shaders = Shaders::fragment(extension, "", "result = subgroupAdd(color)");
    assert_repeatable(|gpu| bytemuck::pod_collect_to_vec(&shaders.clone().render(gpu, &jumble(), |it| it)));
}

#[test]
fn integers_doubles_and_workgroup_memory() {
    let body = "cells[gl_LocalInvocationIndex] = x;
        barrier();
        uvec4 other = cells[x.x % 64];
        dvec4 wide = sqrt(dvec4(x) / (dvec4(other) + 3.0)) * 1e4 + dvec4(x.wzyx) * 0.1;
        y = x / (other >> 20) + bitfieldReverse(other) * findMSB(x) + uvec4(wide) + (x >> other);
        y.x ^= packUnorm4x8(fract(vec4(wide)))";
    let inputs = Random(6).values::<[u32; 4]>(4096);
    assert_repeatable(|gpu| map(gpu, "uvec4", "shared uvec4 cells[64];", &[], body, &inputs).concat());
}

#[test]
fn cubes_volumes_and_compressed_blocks() {
    let declarations = "
        layout(binding = 0) uniform samplerCube cube;
        layout(binding = 1) uniform sampler3D volume;
        layout(binding = 2) uniform sampler2D blocks;";
    let body = "y = textureLod(cube, x.xyz, 0.0) + textureLod(volume, x.xyz, 0.0) * textureGather(blocks, x.zw, 1)";
    let inputs: Vec<Vec4> = bytemuck::pod_collect_to_vec(&Random(7).floats(16_000, -2.0, 2.0));
    assert_repeatable(|gpu| {
        let texels = Random(8).values::<u32>(16 * 16 * 6);
        let images = [
            gpu.image(RGBA8, [16, 16]).cube().with(&texels),
            gpu.image(vk::Format::A2B10G10R10_UNORM_PACK32, [16, 16]).volume(6).with(&texels),
            gpu.image(vk::Format::BC7_SRGB_BLOCK, [96, 64]).with(&texels),
        ];
        let sampler = sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::MIRRORED_REPEAT);
        let bindings = images.map(|image| image.sampled(sampler));
        bytemuck::pod_collect_to_vec(&map(gpu, "vec4", declarations, &bindings, body, &inputs))
    });
}

#[test]
fn tessellation_and_geometry_shaders() {
    let control = "
        layout(vertices = 3) out;
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            gl_TessLevelOuter[gl_InvocationID] = gl_TessLevelInner[0] = 3.3 + gl_PrimitiveID % 7;
        }";
    let evaluation = "
        layout(triangles, fractional_odd_spacing) in;
        void main() {
            gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
            gl_Position.xy += sin(gl_TessCoord.xy * 9.0) * 0.05;
        }";
    let geometry = "
        layout(triangles) in;
        layout(triangle_strip, max_vertices = 3) out;
        layout(location = 0) out vec4 color;
        void main() {
            for (int i = 0; i < 3; i++) {
                color = gl_Position = mix(gl_in[i].gl_Position, gl_in[0].gl_Position, 0.1);
                EmitVertex();
            }
        }";
    assert_repeatable(|gpu| {
        bytemuck::pod_collect_to_vec(&Shaders::fragment("", "", "").render(gpu, &jumble()[..90], |it| {
            it.patches(3)
                .stage(vk::ShaderStageFlags::TESSELLATION_CONTROL, control)
                .stage(vk::ShaderStageFlags::TESSELLATION_EVALUATION, evaluation)
                .stage(vk::ShaderStageFlags::GEOMETRY, geometry)
        }))
    });
}

/// Runs `work` in another SSE mode, and checks that the mode is the same afterwards.
fn in_float_mode<T>(mode: u32, work: impl FnOnce() -> T) -> T {
    const FLAGS: u32 = 0x3f;
    let exchange = |new: u32| {
        let mut old = 0u32;
        // SAFETY: the instructions touch only these two words, and what runs in between does no arithmetic that rounds.
        unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new) };
        old
    };
    let (saved, result) = (exchange(mode), work());
    assert_eq!(exchange(saved) & !FLAGS, mode);
    result
}

#[test]
fn the_hosts_float_mode_neither_changes_nor_matters() {
    const DEFAULT: u32 = 0x1f80;
    const FLUSHING_AND_ROUNDING_UP: u32 = 0xdfc0;
    let (vertices, inputs) = (jumble(), Random(9).floats(1000, 1e-39, 1e-37));
    in_both_tiers(|| {
        let work = || {
            let gpu = unvalidated();
            let pixels = Shaders::fragment("", "", "result /= 3.0").render(&gpu, &vertices, |it| it);
            let numbers = map(&gpu, "float", "", &[], "y = x / 3.0 + sqrt(x) * 1e-20", &inputs);
            [bytemuck::cast_slice::<_, u32>(&pixels), bytemuck::cast_slice(&numbers)].concat()
        };
        assert_same(&in_float_mode(FLUSHING_AND_ROUNDING_UP, work), &in_float_mode(DEFAULT, work));
    });
}
