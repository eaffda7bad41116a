//! Capturing a frame: a copy from one image to another, and from there to a buffer.

use ash::vk;
use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_bytes};

pub struct ImageCopy;

impl Workload for ImageCopy {
    fn name(&self) -> &'static str {
        "image-copy"
    }

    fn kind(&self) -> Kind {
        Kind::Transfer
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("Image copy and read-back of RGBA8, {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(16 * size.pixels())
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let extent @ [width, height] = size.screen();
        let texels = Random(17).values::<[u8; 4]>((width * height) as usize);
        let image = || gpu.image(vk::Format::R8G8B8A8_UNORM, extent).usage(vk::ImageUsageFlags::COLOR_ATTACHMENT);
        let (from, to, back) = (image().with(&texels), image().build(), gpu.zeroed::<[u8; 4]>(texels.len()));
        let region = vk::ImageCopy::default().src_subresource(from.level(0)).dst_subresource(to.level(0));
        let frame = gpu.record(|commands| {
            let copied = commands.copy_image(&from, &to, region.extent(to.extent(0))).barrier();
            copied.copy_from_image(to.handle, vk::ImageLayout::GENERAL, back.handle, &[to.packed(0)])
        });
        Job { frame: frame.into(), output: Output::Values(Box::new(move |_| check_bytes(&back.read(), &texels, 0))) }
    }
}
