//! A scientific plot: faint traces as line strips, and a scatter of round points.

use ash::vk;
use glam::{Vec2, vec2, vec4};
use scoria_tests::{ALPHA_BLEND, Gpu, Pass, Random};

use crate::machine::Demand;
use crate::texture::color_target;
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Plot;

const TRACES: u32 = 100;

/// Of lines, and of points.
fn count(size: Size) -> u32 {
    size.pick(20_000, 200_000)
}

impl Workload for Plot {
    fn name(&self) -> &'static str {
        "plot"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("{} lines and as many points, {width}x{height}", count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        let each = u64::from(count(size));
        Demand::streaming(4 * size.pixels() + 16 * each).triangles(2 * each).shading(each * (16 + 4), 60, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let (length, mut random) = (count(size) / TRACES, Random(14));
        let mut samples = Vec::new();
        for trace in 0..TRACES {
            let mut value = trace as f32 / TRACES as f32 * 1.6 - 0.8;
            samples.extend((0..length).map(|step| {
                value += random.between(-0.012, 0.012);
                vec2(step as f32 / length as f32 * 1.9 - 0.95, value)
            }));
        }
        samples.extend((0..count(size)).map(|_| Vec2::from_angle(random.between(0.0, 6.3)) * random.between(0.1, 1.0)));

        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let pass = Pass::new(&[target.cleared([1f32; 4])]);
        let pipeline = |fragment, topology| {
            (pass.pipeline(include_str!("shaders/plot.vert"), fragment))
                .vertices::<Vec2>(&[(vk::Format::R32G32_SFLOAT, 0)])
                .topology(topology)
                .blend(ALPHA_BLEND)
                .build()
        };
        let lines = pipeline(include_str!("shaders/plot_line.frag"), vk::PrimitiveTopology::LINE_STRIP);
        let points = pipeline(include_str!("shaders/plot_point.frag"), vk::PrimitiveTopology::POINT_LIST);
        let vertices = gpu.buffer(&samples);
        // The ink is faint, since Vulkan lets drivers differ on which pixels a line covers.
        let frame = gpu.record(|commands| {
            commands.pass(&pass, |commands| {
                let traced = (0..TRACES).fold(commands.bind(&lines).vertices(&vertices), |commands, trace| {
                    commands.push(vec4(trace as f32 / TRACES as f32, 0.3, 0.6, 0.03)).draw(length, 1, trace * length, 0)
                });
                traced.bind(&points).push(vec4(0.1, 0.5, 0.2, 0.1)).draw(count(size), 1, count(size), 0)
            })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
