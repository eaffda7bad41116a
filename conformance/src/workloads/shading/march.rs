//! Ray marching a distance field in a fragment shader: long loops that neighbouring pixels leave at different times.

use ash::vk;
use scoria_tests::{Gpu, Pass};

use crate::machine::Demand;
use crate::texture::color_target;
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct March;

fn screen(size: Size) -> [u32; 2] {
    size.pick([320, 180], [1280, 720])
}

impl Workload for March {
    fn name(&self) -> &'static str {
        "march"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = screen(size);
        format!("Ray marching with soft shadows, {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        let pixels = screen(size).map(u64::from).into_iter().product::<u64>();
        // About thirty steps for each pixel.
        Demand::streaming(4 * pixels).shading(30 * pixels, 40, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, screen(size));
        let pass = Pass::new(&[target.cleared([0f32; 4])]);
        let pipeline = pass.pipeline(include_str!("shaders/screen.vert"), include_str!("shaders/march.frag")).build();
        let frame = gpu.record(|commands| commands.pass(&pass, |commands| commands.bind(&pipeline).draw(3, 1, 0, 0)));
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
