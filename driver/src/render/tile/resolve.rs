//! Combines an attachment's samples into its first, inside the tile.

use std::sync::Arc;

use ash::vk::ResolveModeFlags;
use scoria_translate::{Access, Kernel, Type, Val, Vals};

use super::buffer::{BLOCKS, Block, Plane};
use crate::render::target::Planes;
use crate::{Device, Result};

/// The kernel takes the address of the tile's planes. There is none if the first sample is the result.
pub fn kernel(device: &Device, planes: Planes, mode: ResolveModeFlags) -> Result<Option<Arc<Kernel>>> {
    let format = planes.format;
    let averages = mode == ResolveModeFlags::AVERAGE;
    if planes.samples == 1 || mode == ResolveModeFlags::SAMPLE_ZERO || (averages && format.is_integer()) {
        return Ok(None);
    }
    let kernel = device.routine((planes, mode), "resolve", |b| {
        b.for_range(b.constant(Type::I64, 0), BLOCKS * size_of::<Block>(), size_of::<Block>() as u32, |offset| {
            let address = |plane: usize| [b.argument() + offset + plane * size_of::<Plane>()];
            let load = |sample: usize| {
                planes.of_sample(sample).map(|plane| b.load_rows(Type::I32, Access::Local, &address(plane))).collect()
            };
            let samples: Vec<Vals> = (0..planes.samples).map(load).collect();
            let words = samples.iter().flat_map(|sample| sample.iter().zip(&samples[0]));
            let differs = words.fold(b.bool(false), |any, (&word, &first)| any | word.differs(first));
            b.when(differs, || {
                let texels = samples.iter().map(|words| format.unpack(words));
                let combined = texels
                    .reduce(|x, y| [0, 1, 2, 3].map(|component| combine_samples(mode, x[component], y[component])));
                let texel =
                    combined.expect("there are samples").map(|sum| if averages { sum / planes.samples } else { sum });
                for (plane, word) in planes.of_sample(0).zip(format.pack(texel)) {
                    b.store_rows(&address(plane), word, b.bool(true));
                }
            });
        });
    });
    kernel.map(Some)
}

/// The least, the greatest or the sum.
pub fn combine_samples<'b>(mode: ResolveModeFlags, x: Val<'b>, y: Val<'b>) -> Val<'b> {
    match (mode, x.ty().is_float()) {
        (ResolveModeFlags::MIN, true) => x.min(y),
        (ResolveModeFlags::MIN, false) => x.umin(y),
        (ResolveModeFlags::MAX, true) => x.max(y),
        (ResolveModeFlags::MAX, false) => x.umax(y),
        _ => x + y,
    }
}
