//! Deferred lighting: a G-buffer, many lights summed into half floats, a chain of bloom, and tone mapping.

use ash::vk;
use glam::{Vec3, Vec4, vec3};
use scoria_tests::{
    ALPHA_BLEND, Attachment, Commands, Gpu, Image, NO_BLEND, Pass, Pipeline, Random, Subpass, sampler_info,
};

use super::yard::{EYE, camera, material, objects};
use crate::machine::Demand;
use crate::mesh::Vertex;
use crate::texture::color_target;
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Deferred;

const LIGHTS: usize = 16;
const BLOOM_LEVELS: u32 = 4;
const HALF_FLOATS: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
const SCREEN: &str = include_str!("shaders/screen.vert");

impl Workload for Deferred {
    fn name(&self) -> &'static str {
        "deferred"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("{LIGHTS} deferred lights and bloom, {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        let lit = Demand::streaming(20 * size.pixels()).shading(size.pixels(), 400 + 45 * LIGHTS as u64, 12);
        lit.shading(size.pixels() / 3, 800, 56).shading(size.pixels(), 160, 8)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        use vk::ImageUsageFlags as Usage;
        let image = |format, usage, level: u32| gpu.image(format, size.screen().map(|side| side >> level)).usage(usage);
        let [albedo, normal] = [vk::Format::R8G8B8A8_SRGB, HALF_FLOATS]
            .map(|format| image(format, Usage::COLOR_ATTACHMENT | Usage::INPUT_ATTACHMENT, 0).build());
        let depth = image(vk::Format::D32_SFLOAT, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::INPUT_ATTACHMENT, 0).build();
        let levels = Vec::from_iter(
            (0..=BLOOM_LEVELS).map(|level| image(HALF_FLOATS, Usage::COLOR_ATTACHMENT | Usage::SAMPLED, level).build()),
        );
        let buffers = [albedo.cleared([0f32; 4]), normal.cleared([0f32; 4]), depth.cleared_depth(1.0, 0)];
        let pass = Pass::builder(&[&buffers.map(Attachment::discarded)[..], &[levels[0].overwritten()]].concat())
            .subpasses(&[
                Subpass { colors: vec![0, 1], depth: Some(2), ..Subpass::default() },
                Subpass { inputs: vec![0, 1, 2], colors: vec![3], ..Subpass::default() },
            ])
            .build();

        let scene = gpu.buffer(&[camera(), camera()]).uniform();
        let textures = |index| material(gpu, index, size.pick(256, 512));
        let materials = [0, 1, 2, 3].map(|index| [std::slice::from_ref(&scene), &textures(index)].concat());
        let sets = materials.each_ref().map(|bindings| gpu.descriptor_set(bindings));
        let surfaces = (pass.pipeline(include_str!("shaders/pbr.vert"), include_str!("shaders/deferred_surface.frag")))
            .vertices::<Vertex>(&Vertex::ATTRIBUTES)
            .bindings(&materials[0])
            .cull(vk::CullModeFlags::BACK, vk::FrontFace::COUNTER_CLOCKWISE)
            .depth(vk::CompareOp::LESS)
            .build();
        let lighting = (pass.pipeline(SCREEN, include_str!("shaders/deferred_light.frag")).subpass(1))
            .bindings(&[albedo.input(), normal.input(), depth.input(), gpu.buffer(&lighting()).uniform()])
            .build();

        let target = color_target(gpu, vk::Format::R8G8B8A8_SRGB, size.screen());
        let (filters, objects) = (bloom(&levels, &target), objects(gpu, size));
        let frame = gpu.record(|commands| {
            let lit = commands.pass(&pass, |commands| {
                let drawn = objects.iter().fold(commands.bind(&surfaces), |commands, object| {
                    object.mesh.draw(commands.bind_set(&sets[object.material], &[]).push(object.model))
                });
                drawn.next_subpass(vk::SubpassContents::INLINE).bind(&lighting).draw(3, 1, 0, 0)
            });
            filters.iter().fold(lit, Filter::record)
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}

/// The inverse of the camera, the eye, and each light's position and colour.
fn lighting() -> Vec<Vec4> {
    let (inverse, mut random) = (camera().inverse(), Random(15));
    let lights = (0..LIGHTS).flat_map(|_| {
        let [place, color] = [(); 2].map(|()| Vec3::from_slice(&random.floats(3, 0.0, 1.0)));
        [place * vec3(20.0, 1.0, 16.0) + vec3(-10.0, 2.8, -8.0), color * 6.0].map(|part| part.extend(9.0))
    });
    (0..4).map(|column| inverse.col(column)).chain([EYE.extend(1.0)]).chain(lights).collect()
}

/// A pass that covers its target from textures.
struct Filter<'g>(Pass<'g>, Pipeline);

impl<'g> Filter<'g> {
    fn new(shader: &str, from: &[Image], to: Attachment<'g>, blend: vk::PipelineColorBlendAttachmentState) -> Self {
        let sampler = sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        let (pass, textures) = (Pass::new(&[to]), Vec::from_iter(from.iter().map(|image| image.sampled(sampler))));
        let pipeline = pass.pipeline(SCREEN, shader).bindings(&textures).blend(blend).build();
        Self(pass, pipeline)
    }

    fn record<'c>(commands: Commands<'c>, Self(pass, pipeline): &Self) -> Commands<'c> {
        commands.pass(pass, |commands| commands.bind(pipeline).draw(3, 1, 0, 0))
    }
}

/// Blurs down the levels, blends back up as far as the second, and maps the first two to the target.
fn bloom<'g>(levels: &[Image<'g>], target: &Image<'g>) -> Vec<Filter<'g>> {
    let (down, up) = (include_str!("shaders/bloom_down.frag"), include_str!("shaders/bloom_up.frag"));
    let shrink = levels.windows(2).map(|pair| Filter::new(down, &pair[..1], pair[1].overwritten(), NO_BLEND));
    let grow = levels[1..].windows(2).rev().map(|pair| Filter::new(up, &pair[1..], pair[0].loaded(), ALPHA_BLEND));
    let tone = Filter::new(include_str!("shaders/bloom_tone.frag"), &levels[..2], target.overwritten(), NO_BLEND);
    shrink.chain(grow).chain([tone]).collect()
}
