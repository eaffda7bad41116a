//! A separable five-tap blur between RGBA8 storage images, as two dispatches.

use ash::vk;
use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_bytes};

pub struct Blur;

const GROUP_SIDE: u32 = 8;
const WEIGHTS: [u32; 5] = [1, 4, 6, 4, 1];

impl Workload for Blur {
    fn name(&self) -> &'static str {
        "blur"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("Separable blur of storage images, {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(16 * size.pixels()).shading(2 * size.pixels(), 130, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let extent @ [width, height] = size.screen();
        let texels = Random(9).values::<[u8; 4]>((width * height) as usize);
        let [source, across, result] =
            [(); 3].map(|()| gpu.image(vk::Format::R8G8B8A8_UNORM, extent).usage(vk::ImageUsageFlags::STORAGE).build());
        source.write(0, &texels);
        let kernel = gpu.compute(include_str!("shaders/blur.comp"), &[source.storage(), across.storage()]).build();
        let second = gpu.descriptor_set(&[across.storage(), result.storage()]);
        let [columns, rows] = extent.map(|pixels| pixels.div_ceil(GROUP_SIDE));
        let frame = gpu.record(|commands| {
            let first = commands.bind(&kernel).push([1, 0]).dispatch(columns, rows, 1).barrier();
            first.bind_set(&second, &[]).push([0, 1]).dispatch(columns, rows, 1)
        });
        let check = move |_| check_bytes(&result.read(), &blur(&blur(&texels, extent, [1, 0]), extent, [0, 1]), 2);
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}

fn blur(texels: &[[u8; 4]], [width, height]: [u32; 2], [step_x, step_y]: [u32; 2]) -> Vec<[u8; 4]> {
    let moved = |at: u32, step: u32, tap: u32, size: u32| (at + step * tap).saturating_sub(step * 2).min(size - 1);
    let blurred = |index: u32| {
        let texel = |tap| {
            texels[(moved(index / width, step_y, tap, height) * width + moved(index % width, step_x, tap, width))
                as usize]
        };
        let taps = [0, 1, 2, 3, 4].map(texel);
        let sum = |channel: usize| {
            taps.iter().zip(WEIGHTS).map(|(tap, weight)| u32::from(tap[channel]) * weight).sum::<u32>()
        };
        [0, 1, 2, 3].map(|channel| ((sum(channel) + 8) / 16) as u8)
    };
    (0..width * height).map(blurred).collect()
}
