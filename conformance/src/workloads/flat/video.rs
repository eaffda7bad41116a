//! Video playback: three planes of Y′CbCr are uploaded, scaled and converted for each frame.

use ash::vk;
use glam::vec2;
use scoria_tests::{Gpu, Pass, sampler_info};

use crate::machine::Demand;
use crate::texture::{color_target, waves};
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Video;

impl Workload for Video {
    fn name(&self) -> &'static str {
        "video"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("Planar video scaled to {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(6 * size.pixels()).shading(size.pixels(), 120, 6)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let planes = [(1, 7), (2, 3), (2, 2)].map(|(divisor, frequency)| {
            let [width, height] = size.screen().map(|side| side * 2 / 3 / divisor);
            let place = |at: u32| vec2((at % width) as f32 / width as f32, (at / width) as f32 / height as f32);
            let samples =
                Vec::from_iter((0..width * height).map(|at| (64.0 + 128.0 * waves(place(at), frequency)) as u8));
            (
                gpu.buffer(&samples),
                gpu.image(vk::Format::R8_UNORM, [width, height]).usage(vk::ImageUsageFlags::SAMPLED).build(),
            )
        });
        let sampler = sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let pass = Pass::new(&[target.overwritten()]);
        let pipeline = (pass
            .pipeline(include_str!("../shading/shaders/screen.vert"), include_str!("shaders/video.frag")))
        .bindings(&planes.map(|(_, image)| image.sampled(sampler)))
        .build();
        let frame = gpu.record(|commands| {
            let uploaded = planes.iter().fold(commands, |commands, (samples, image)| {
                commands.copy_to_image(samples.handle, image.handle, vk::ImageLayout::GENERAL, &[image.packed(0)])
            });
            uploaded.barrier().pass(&pass, |commands| commands.bind(&pipeline).draw(3, 1, 0, 0))
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
