//! Loading a texture: a copy from a buffer, then a mip chain by linear blits.

use ash::vk;
use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_bytes};

pub struct Mipmaps;

fn side(size: Size) -> u32 {
    size.pick(256, 2048)
}

impl Workload for Mipmaps {
    fn name(&self) -> &'static str {
        "mipmaps"
    }

    fn kind(&self) -> Kind {
        Kind::Transfer
    }

    fn describe(&self, size: Size) -> String {
        format!("Upload and mip chain of RGBA8, {0}x{0}", side(size))
    }

    fn demand(&self, size: Size) -> Demand {
        let texels = u64::from(side(size).pow(2));
        Demand::streaming(texels * 4 * 7 / 3).shading(texels / 3, 16, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let texels = Random(11).values::<[u8; 4]>(side(size).pow(2) as usize);
        let staging = gpu.buffer(&texels).handle;
        let image = gpu
            .image(vk::Format::R8G8B8A8_UNORM, [side(size); 2])
            .usage(vk::ImageUsageFlags::SAMPLED)
            .mipmapped()
            .build();
        let frame = gpu.record(|commands| {
            let uploaded = commands.copy_to_image(staging, image.handle, vk::ImageLayout::GENERAL, &[image.packed(0)]);
            image.record_mipmaps(uploaded.barrier())
        });
        let check = move |_| {
            let mut larger = texels;
            for level in 1..image.info.mip_levels {
                let smaller = image.read_part(level, image.aspects());
                check_bytes(&smaller, &halve(&larger), 2)?;
                larger = smaller;
            }
            Ok(())
        };
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}

/// The mean of each 2×2 block of a square image.
fn halve(texels: &[[u8; 4]]) -> Vec<[u8; 4]> {
    let side = texels.len().isqrt();
    let mean = |index: usize| {
        let block =
            [0, 1, side, side + 1].map(|step| texels[index / (side / 2) * 2 * side + index % (side / 2) * 2 + step]);
        [0, 1, 2, 3].map(|channel| ((block.iter().map(|texel| u32::from(texel[channel])).sum::<u32>() + 2) / 4) as u8)
    };
    (0..texels.len() / 4).map(mean).collect()
}
