//! Rounded cards with soft shadows, as a browser draws them: one instanced quad each, shaped by its fragment shader.

use ash::vk;
use glam::{Vec4, vec4};
use scoria_tests::{ALPHA_BLEND, Gpu, Pass, Random};

use crate::machine::Demand;
use crate::texture::color_target;
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Cards;

fn count(size: Size) -> u32 {
    size.pick(40, 360)
}

impl Workload for Cards {
    fn name(&self) -> &'static str {
        "cards"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("{} cards with shadows, {width}x{height}", count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(4 * size.pixels()).shading(u64::from(count(size)) * 21_000, 110, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let ([width, height], mut random) = (size.screen().map(|side| side as f32), Random(41));
        let mut card = || {
            let mut up_to = |high: f32| random.between(0.0, high);
            [
                vec4(up_to(width), up_to(height), 30.0 + up_to(70.0), 20.0 + up_to(40.0)),
                vec4(up_to(1.0), up_to(1.0), up_to(1.0), 4.0 + up_to(14.0)),
            ]
        };
        let cards = gpu.buffer(&Vec::from_iter((0..count(size)).map(|_| card())));
        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let pass = Pass::new(&[target.cleared([0.95f32, 0.95, 0.97, 1.0])]);
        let attributes = [0, size_of::<Vec4>()].map(|offset| (vk::Format::R32G32B32A32_SFLOAT, offset));
        let pipeline = (pass.pipeline(include_str!("shaders/cards.vert"), include_str!("shaders/cards.frag")))
            .vertex_buffer(size_of::<[Vec4; 2]>(), vk::VertexInputRate::INSTANCE, &attributes)
            .topology(vk::PrimitiveTopology::TRIANGLE_STRIP)
            .blend(ALPHA_BLEND.src_color_blend_factor(vk::BlendFactor::ONE))
            .build();
        let frame = gpu.record(|commands| {
            commands.pass(&pass, |commands| {
                commands.bind(&pipeline).push([width, height]).vertices(&cards).draw(4, count(size), 0, 0)
            })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
