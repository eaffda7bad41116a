//! The same bits on any number of threads, on any CPU, and interpreted or native.

use std::collections::HashSet;

use ash::vk;
use glam::Vec4;
use scoria_tests::{ALPHA_BLEND, Gpu, Options, Pass, Random, Subpass, driver, sampler_info};

use crate::support::child::isolated;
use crate::support::scene::{EXTENT, Shaders, Triangle, Vertex};
use crate::support::{RGBA8, map};

/// Prints a hash of what `work` returns in a process for each setting, and checks that they agree.
#[track_caller]
fn assert_repeatable(work: impl Fn(&Gpu) -> Vec<u32>) {
    let report = || {
        let words = work(&Gpu::open(Options { validation: false, ..Options::default() }));
        let distinct = HashSet::<_>::from_iter(&words).len();
        assert!(distinct > 1000, "only {distinct} different values came out");
        eprintln!("{:016x}", driver::fingerprint(words));
    };
    let settings = [
        ("1", "x86-64-v4", "jit", ""),
        ("2", "x86-64-v4", "jit", "hot"),
        ("2", "x86-64-v4", "interpret", ""),
        ("7", "x86-64-v4", "auto", ""),
        ("2", "x86-64-v3", "jit", "hot"),
        ("3", "x86-64", "auto", ""),
    ];
    let hashes = settings.map(|(threads, cpu, tier, debug)| {
        isolated(
            &[("SCORIA_THREADS", threads), ("SCORIA_CPU", cpu), ("SCORIA_TIER", tier), ("SCORIA_DEBUG", debug)],
            report,
        )
    });
    assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{settings:?} gave {hashes:?}");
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
