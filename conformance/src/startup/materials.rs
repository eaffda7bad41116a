//! Forty pipelines, as an engine makes from permutations of its shaders. Each is created and used on a small picture.

use std::time::Instant;

use anyhow::{Context, Result};
use ash::vk::{self, ShaderStageFlags as Stage};
use bytemuck::{Pod, Zeroable};
use glam::camera::rh::proj::vulkan::perspective;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Vec2, Vec3, Vec4, vec3, vec4};
use scoria_tests::shader::Source;
use scoria_tests::{ALPHA_BLEND, Binding, Gpu, Image, NO_BLEND, Pass, Picture, sampler_info};

use super::Arguments;
use crate::measure::Measurement;
use crate::mesh::{Mesh, Vertex};
use crate::texture::{depth_target, paint, waves};

const MATERIALS: usize = 36;
const EFFECTS: usize = 4;
const SIZE: u32 = 64;
const COLUMNS: usize = 8;
const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

/// The switches of the material shaders. The vertex shader sees the first few.
const FEATURES: [&str; 8] =
    ["SKINNED", "NORMAL_MAP", "SHADOWS", "FOG", "ROUGHNESS_MAP", "EMISSIVE_MAP", "ALPHA_TEST", "TRANSPARENT"];
const VERTEX_FEATURES: usize = 4;
const TRANSPARENT: usize = 1 << 7;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Scene {
    camera: Mat4,
    sun_camera: Mat4,
    bones: [Mat4; 4],
    eye: Vec4,
    /// The position and the colour of each point light.
    lights: [[Vec4; 2]; 4],
}

fn permutation(stage: Stage, source: &str, defines: impl Iterator<Item = String>) -> Source {
    let defines: String = defines.map(|define| format!("#define {define}\n")).collect();
    Source::Spirv(Source::from(defines + source).spirv(stage))
}

/// The features of a material, one bit each. An odd factor makes all the materials differ.
fn features(material: usize) -> usize {
    (material * 93 + 6) % (1 << FEATURES.len())
}

fn material_shaders(material: usize) -> [Source; 2] {
    let chosen = |count| (0..count).filter(|bit| features(material) >> bit & 1 == 1).map(|bit| FEATURES[bit].into());
    let lights = format!("LIGHTS {}", material % 5);
    [
        permutation(Stage::VERTEX, include_str!("shaders/material.vert"), chosen(VERTEX_FEATURES)),
        permutation(Stage::FRAGMENT, include_str!("shaders/material.frag"), chosen(FEATURES.len()).chain([lights])),
    ]
}

fn effect_shader(effect: usize) -> Source {
    permutation(Stage::COMPUTE, include_str!("shaders/effect.comp"), [format!("EFFECT {effect}")].into_iter())
}

fn bindings(gpu: &Gpu) -> Vec<Binding> {
    let eye = vec3(0.0, 1.0, 2.6);
    let scene = Scene {
        camera: perspective(0.85, 1.0, 0.5, 10.0) * look_at_mat4(eye, Vec3::ZERO, Vec3::Y),
        sun_camera: Mat4::from_translation(Vec3::Z * 0.5) * Mat4::from_scale(vec3(0.8, 0.8, -0.4)),
        bones: [0.0, 0.2, 0.4, 0.6].map(Mat4::from_rotation_z),
        eye: eye.extend(1.0),
        lights: [-3.0, -1.0, 1.0, 3.0]
            .map(|x| [vec4(x, 2.0 - x, 3.0, 1.0), vec4(12.0 - 3.0 * x, 9.0, 12.0 + 3.0 * x, 0.0)]),
    };
    let linear = sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT);
    let depths = Vec::from_iter((0..SIZE * SIZE).map(|at| (at % SIZE) as f32 / SIZE as f32 * 0.6));
    let shadow_map = gpu.image(vk::Format::D32_SFLOAT, [SIZE; 2]).usage(vk::ImageUsageFlags::SAMPLED).with(&depths);
    let texture = |format, texel: fn(f32) -> Vec4| {
        paint(gpu.image(format, [SIZE; 2]).mipmapped(), |at: Vec2| texel(waves(at, 1))).sampled(linear)
    };
    vec![
        gpu.buffer(&[scene]).uniform(),
        shadow_map.sampled(linear.compare_enable(true).compare_op(vk::CompareOp::LESS_OR_EQUAL)),
        texture(vk::Format::R8G8B8A8_SRGB, |wave| vec4(0.9, 0.4 + 0.5 * wave, 0.5, wave)),
        texture(FORMAT, |wave| vec4(0.35 + 0.3 * wave, 0.5, 0.95, 1.0)),
        texture(FORMAT, |wave| vec4(0.7 + 0.3 * wave, 0.5 + 0.4 * wave, 0.3, 1.0)),
        texture(vk::Format::R8G8B8A8_SRGB, |wave| vec4(0.0, 0.2 * wave, 0.6 * wave, 1.0)),
    ]
}

/// From creating the first pipeline to the fence of the last. SPIR-V, textures and targets are made before that.
pub fn run(gpu: &Gpu, arguments: &Arguments) -> Result<Measurement> {
    let (bindings, depth) = (bindings(gpu), depth_target(gpu, [SIZE; 2]));
    let meshes = [Mesh::sphere(gpu, [16, 8]), Mesh::torus(gpu, [16, 8])];
    let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::STORAGE;
    let targets = Vec::from_iter((0..MATERIALS + EFFECTS).map(|_| gpu.image(FORMAT, [SIZE; 2]).usage(usage).build()));
    let pass = |target| Pass::new(&[Image::cleared(target, [0.2f32, 0.25, 0.3, 1.0]), depth.cleared_depth(1.0, 0)]);
    let materials = Vec::from_iter((0..MATERIALS).map(|index| (pass(&targets[index]), material_shaders(index))));
    let effects = Vec::from_iter((0..EFFECTS).map(effect_shader));

    let start = Instant::now();
    for (index, (pass, [vertex, fragment])) in materials.into_iter().enumerate() {
        let pipeline = (pass.pipeline(vertex, fragment))
            .vertices::<Vertex>(&Vertex::ATTRIBUTES)
            .bindings(&bindings)
            .cull(vk::CullModeFlags::BACK, vk::FrontFace::COUNTER_CLOCKWISE)
            .depth(vk::CompareOp::LESS)
            .blend(if features(index) & TRANSPARENT == 0 { NO_BLEND } else { ALPHA_BLEND })
            .build();
        let (mesh, model) = (meshes[index / 2 % 2], Mat4::from_rotation_x(index as f32 * 0.02 + 0.3));
        gpu.run(|commands| commands.pass(&pass, |commands| mesh.draw(commands.bind(&pipeline).push(model))));
    }
    for (index, effect) in effects.into_iter().enumerate() {
        gpu.dispatch(
            effect,
            &[targets[index].storage(), targets[MATERIALS + index].storage()],
            [SIZE / 8, SIZE / 8, 1],
        );
    }
    let measurement = Measurement::new(vec![start.elapsed()], gpu)?;

    if let Some(path) = &arguments.picture {
        contact_sheet(&targets).save(path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(measurement)
}

fn contact_sheet(images: &[Image]) -> Picture {
    let (pictures, mut pixels) = (Vec::from_iter(images.iter().map(Image::picture)), Vec::new());
    for row in pictures.chunks(COLUMNS) {
        for start in (0..SIZE * SIZE).step_by(SIZE as usize) {
            row.iter().for_each(|picture| pixels.extend(&picture.pixels[start as usize..][..SIZE as usize]));
        }
    }
    Picture { width: SIZE * COLUMNS as u32, pixels }
}
