//! Compositing: translucent textures, scaled and some of them turned, each blended over the whole screen.

use ash::vk;
use glam::{Mat2, Vec2, Vec4, vec2, vec4};
use scoria_tests::{ALPHA_BLEND, Gpu, Pass, sampler_info};

use crate::machine::Demand;
use crate::texture::{color_target, paint, waves};
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Layers;

/// The zoom and the angle, in radians, of each layer.
const LAYERS: [(f32, f32); 8] =
    [(1.0, 0.0), (1.25, 0.0), (0.8, 0.0), (1.1, 0.05), (2.0, 0.0), (0.9, -0.3), (1.5, 0.0), (1.0, 0.7)];
const TEXTURES: u32 = 4;

fn texture_side(size: Size) -> u32 {
    size.pick(256, 1024)
}

impl Workload for Layers {
    fn name(&self) -> &'static str {
        "layers"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("{} blended bilinear layers, {width}x{height}", LAYERS.len())
    }

    fn demand(&self, size: Size) -> Demand {
        let texels = u64::from(TEXTURES * texture_side(size).pow(2));
        Demand::streaming(4 * (size.pixels() + texels)).shading(LAYERS.len() as u64 * size.pixels(), 90, 2)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let texture_size = texture_side(size);
        let textures = Vec::from_iter((0..TEXTURES).map(|index| {
            let texture = paint(gpu.image(vk::Format::R8G8B8A8_UNORM, [texture_size; 2]), |at| {
                let (coarse, fine) = (waves(at, 2 + index), waves(at, 17 + 6 * index));
                vec4(coarse, fine, 1.0 - coarse * fine, 0.15 + 0.7 * coarse)
            });
            [texture.sampled(sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT))]
        }));
        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let pass = Pass::new(&[target.cleared([0.1f32, 0.1, 0.1, 1.0])]);
        let pipeline = (pass.pipeline(include_str!("shaders/layers.vert"), include_str!("shaders/layers.frag")))
            .topology(vk::PrimitiveTopology::TRIANGLE_STRIP)
            .bindings(&textures[0])
            .blend(ALPHA_BLEND)
            .build();

        // At a zoom of 1 a texel covers a pixel.
        let screen = Vec2::from(size.screen().map(|pixels| pixels as f32 / texture_size as f32));
        let frame = gpu.record(|commands| {
            commands.pass(&pass, |commands| {
                LAYERS.iter().enumerate().fold(commands.bind(&pipeline), |commands, (index, &(zoom, angle))| {
                    let transform = Mat2::from_scale_angle(screen / zoom, angle).to_cols_array();
                    let (scroll, tint) = (vec2(0.137, 0.291) * index as f32, vec4(1.0, 0.95, 0.9, 0.8));
                    commands
                        .bind_set(&gpu.descriptor_set(&textures[index % textures.len()]), &[])
                        .push([Vec4::from(transform), tint, scroll.extend(0.0).extend(0.0)])
                        .draw(4, 1, 0, 0)
                })
            })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
