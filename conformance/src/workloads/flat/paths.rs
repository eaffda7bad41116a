//! Vector graphics: each filled path is counted into the stencil buffer and then covered, under a scissor of its own.

use std::f32::consts::TAU;

use ash::vk;
use glam::{Vec2, vec2, vec4};
use scoria_tests::{ALPHA_BLEND, Gpu, NO_BLEND, Pass, Random};

use crate::machine::Demand;
use crate::texture::color_target;
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Paths;

/// Of a path's outline. Its bounding box follows them.
const POINTS: u32 = 24;
const RADIUS: f32 = 45.0;

fn count(size: Size) -> u32 {
    size.pick(200, 2000)
}

impl Workload for Paths {
    fn name(&self) -> &'static str {
        "paths"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("{} paths by stencil and cover, {width}x{height}", count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        let paths = u64::from(count(size));
        Demand::streaming(4 * size.pixels()).triangles(paths * u64::from(POINTS)).shading(paths * 3000, 60, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let (mut random, screen) = (Random(22), Vec2::from(size.screen().map(|side| side as f32)));
        let mut place = |side: f32| random.between(RADIUS, side - RADIUS);
        let centres = Vec::from_iter((0..count(size)).map(|_| vec2(place(screen.x), place(screen.y))));
        let mut points = Vec::new();
        for &centre in &centres {
            let outline =
                (0..POINTS).map(|at| Vec2::from_angle(at as f32 / POINTS as f32 * TAU) * random.between(0.4, 1.0));
            let bounds = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
            points.extend(outline.chain(bounds).map(|offset| (centre + offset * RADIUS) / screen * 2.0 - 1.0));
        }

        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let stencil = gpu.image(vk::Format::D32_SFLOAT_S8_UINT, size.screen());
        let stencil = stencil.usage(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT).build();
        let pass = Pass::new(&[target.cleared([1f32; 4]), stencil.cleared_depth(1.0, 0).discarded()]);
        let pipeline = |compare_op, [front, back]: [vk::StencilOp; 2], blend| {
            let face = |pass_op| vk::StencilOpState {
                pass_op,
                compare_op,
                compare_mask: 255,
                write_mask: 255,
                ..Default::default()
            };
            (pass.pipeline(include_str!("shaders/paths.vert"), include_str!("shaders/paths.frag")))
                .vertices::<Vec2>(&[(vk::Format::R32G32_SFLOAT, 0)])
                .topology(vk::PrimitiveTopology::TRIANGLE_FAN)
                .stencil(face(front), face(back))
                .blend(blend)
                .dynamic(&[vk::DynamicState::SCISSOR])
                .build()
        };
        let winding = [vk::StencilOp::INCREMENT_AND_WRAP, vk::StencilOp::DECREMENT_AND_WRAP];
        let counter = pipeline(vk::CompareOp::ALWAYS, winding, NO_BLEND.color_write_mask(Default::default()));
        let cover = pipeline(vk::CompareOp::NOT_EQUAL, [vk::StencilOp::ZERO; 2], ALPHA_BLEND);
        let vertices = gpu.buffer(&points);
        let frame = gpu.record(|commands| {
            commands.pass(&pass, |commands| {
                (0..).zip(&centres).fold(commands.vertices(&vertices), |commands, (path, &centre): (u32, _)| {
                    let (first, corner) = (path * (POINTS + 4), (centre - RADIUS).as_ivec2());
                    let extent = vk::Extent2D { width: 2 * RADIUS as u32, height: 2 * RADIUS as u32 };
                    let scissor = vk::Rect2D { offset: vk::Offset2D { x: corner.x, y: corner.y }, extent };
                    let paint = vec4(random.between(0.2, 0.9), random.between(0.2, 0.9), 0.6, 0.5);
                    (commands.bind(&counter).scissors(0, &[scissor]).push([paint, centre.extend(RADIUS).extend(0.0)]))
                        .draw(POINTS, 1, first, 0)
                        .bind(&cover)
                        .draw(4, 1, first + POINTS, 0)
                })
            })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
