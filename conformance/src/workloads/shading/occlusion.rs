//! Screen-space ambient occlusion: a depth pass, then twelve scattered looks at that depth for each pixel.

use ash::vk;
use scoria_tests::{Gpu, Pass, sampler_info};

use super::yard::{camera, objects};
use crate::machine::Demand;
use crate::mesh::Vertex;
use crate::texture::color_target;
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Occlusion;

impl Workload for Occlusion {
    fn name(&self) -> &'static str {
        "occlusion"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("Ambient occlusion from depth, {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(12 * size.pixels()).shading(13 * size.pixels(), 35, 1)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let depth = gpu.image(vk::Format::D32_SFLOAT, size.screen()).usage(usage).build();
        let depth_pass = Pass::new(&[depth.cleared_depth(1.0, 0)]);
        let solid = (depth_pass.depth_pipeline(include_str!("shaders/pbr_shadow.vert")))
            .vertices::<Vertex>(&Vertex::ATTRIBUTES[..1])
            .cull(vk::CullModeFlags::BACK, vk::FrontFace::COUNTER_CLOCKWISE)
            .depth(vk::CompareOp::LESS)
            .build();
        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let pass = Pass::new(&[target.overwritten()]);
        let shading = (pass.pipeline(include_str!("shaders/screen.vert"), include_str!("shaders/occlusion.frag")))
            .bindings(&[depth.sampled(sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE))])
            .build();
        let objects = objects(gpu, size);
        let frame = gpu.record(|commands| {
            commands
                .pass(&depth_pass, |commands| {
                    objects.iter().fold(commands.bind(&solid), |commands, object| {
                        object.mesh.draw(commands.push(camera() * object.model))
                    })
                })
                .pass(&pass, |commands| commands.bind(&shading).draw(3, 1, 0, 0))
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
