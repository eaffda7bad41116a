//! A user interface: thousands of small blended quads from an atlas, each drawn alone under its panel's scissor.

use ash::vk;
use glam::{Vec2, Vec3, vec2, vec4};
use scoria_tests::{ALPHA_BLEND, Gpu, Pass, Random, sampler_info};

use crate::machine::Demand;
use crate::texture::{color_target, paint, waves};
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Interface;

const ATLAS_SIZE: u32 = 512;
const QUADS_PER_PANEL: u32 = 100;
const PANEL: [u32; 2] = [240, 160];

fn count(size: Size) -> u32 {
    size.pick(2000, 20_000)
}

impl Workload for Interface {
    fn name(&self) -> &'static str {
        "interface"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("{} draws of a blended quad, {width}x{height}", count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        let quads = u64::from(count(size));
        Demand::streaming(4 * size.pixels()).triangles(2 * quads).shading(330 * quads, 70, 2)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let atlas = paint(gpu.image(vk::Format::R8G8B8A8_UNORM, [ATLAS_SIZE; 2]), |at| Vec3::ONE.extend(waves(at, 40)));
        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let pass = Pass::new(&[target.cleared([0.15f32, 0.15, 0.15, 1.0])]);
        let pipeline = (pass.pipeline(include_str!("shaders/interface.vert"), include_str!("shaders/layers.frag")))
            .topology(vk::PrimitiveTopology::TRIANGLE_STRIP)
            .bindings(&[atlas.sampled(sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE))])
            .blend(ALPHA_BLEND)
            .dynamic(&[vk::DynamicState::SCISSOR])
            .build();

        let (screen, mut random) = (size.screen(), Random(8));
        let mut point = |[width, height]: [u32; 2]| vec2(random.below(width) as f32, random.below(height) as f32);
        let pixel = 2.0 / Vec2::from(screen.map(|pixels| pixels as f32));
        let frame = gpu.record(|commands| {
            commands.pass(&pass, |commands| {
                (0..count(size) / QUADS_PER_PANEL).fold(commands.bind(&pipeline), |commands, _| {
                    let panel = point([screen[0] - PANEL[0], screen[1] - PANEL[1]]);
                    let scissor = vk::Rect2D {
                        offset: vk::Offset2D { x: panel.x as i32, y: panel.y as i32 },
                        extent: vk::Extent2D { width: PANEL[0], height: PANEL[1] },
                    };
                    let tint = (point([256; 2]) / 255.0).extend(0.8).extend(0.9);
                    (0..QUADS_PER_PANEL).fold(commands.scissors(0, &[scissor]), |commands, _| {
                        let (corner, extent) = (panel + point(PANEL), point([32, 16]) + 8.0);
                        let span = |corner: Vec2, extent: Vec2| vec4(corner.x, corner.y, extent.x, extent.y);
                        let source = span(point([ATLAS_SIZE - 40; 2]), extent) / ATLAS_SIZE as f32;
                        commands.push([span(corner * pixel - 1.0, extent * pixel), tint, source]).draw(4, 1, 0, 0)
                    })
                })
            })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
