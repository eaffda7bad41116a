//! Clears outside any pass: a colour image, a depth image and a buffer.

use std::iter::repeat;

use ash::vk;
use scoria_tests::Gpu;

use crate::machine::Demand;
use crate::texture::{color_target, depth_target};
use crate::workloads::{Job, Kind, Output, Size, Workload, check_bytes, check_values};

pub struct Clears;

impl Workload for Clears {
    fn name(&self) -> &'static str {
        "clears"
    }

    fn kind(&self) -> Kind {
        Kind::Transfer
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("Clears of colour, depth and a buffer, {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(12 * size.pixels())
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let extent @ [width, height] = size.screen();
        let (len, general) = ((width * height) as usize, vk::ImageLayout::GENERAL);
        let (color, depth) = (color_target(gpu, vk::Format::R8G8B8A8_UNORM, extent), depth_target(gpu, extent));
        let buffer = gpu.zeroed::<f32>(len);
        let frame = gpu.record(|commands| {
            let blue = vk::ClearColorValue { float32: [0.2, 0.4, 0.8, 1.0] };
            let far = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
            (commands.clear_color(color.handle, general, &blue, &[color.whole()]))
                .clear_depth_stencil(depth.handle, general, &far, &[depth.whole()])
                .fill_buffer(buffer.handle, 0, vk::WHOLE_SIZE, 0.3f32.to_bits())
        });
        let check = move |_| {
            check_bytes(&color.read(), &vec![[51, 102, 204, 255]; len], 0)?;
            check_values(&depth.read(), repeat(1.0), 0.0)?;
            check_values(&buffer.read(), repeat(0.3), 0.0)
        };
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}
