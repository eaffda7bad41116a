//! Anti-aliasing after the fact: each pixel looks at its neighbours, and those on an edge are blurred along it.

use ash::vk;
use glam::{Vec2, vec4};
use scoria_tests::{Gpu, Pass, sampler_info};

use crate::machine::Demand;
use crate::texture::{color_target, paint, waves};
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Antialias;

impl Workload for Antialias {
    fn name(&self) -> &'static str {
        "antialias"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("Edge anti-aliasing of a picture, {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(8 * size.pixels()).shading(size.pixels(), 200, 11)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let [side, _] = size.screen();
        let picture = paint(gpu.image(vk::Format::R8G8B8A8_UNORM, [side; 2]), |at| {
            let band = (5.0 * waves(at, 5)).floor() / 5.0;
            vec4(band, 0.2 + 0.7 * band, at.x, 1.0)
        });
        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let pass = Pass::new(&[target.overwritten()]);
        let pipeline = (pass.pipeline(include_str!("shaders/screen.vert"), include_str!("shaders/antialias.frag")))
            .bindings(&[picture.sampled(sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE))])
            .build();
        let texel = Vec2::splat(1.0 / side as f32);
        let frame = gpu
            .record(|commands| commands.pass(&pass, |commands| commands.bind(&pipeline).push(texel).draw(3, 1, 0, 0)));
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
