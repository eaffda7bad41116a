//! A histogram of bytes, by atomics in shared memory and then in a buffer.

use anyhow::ensure;
use ash::vk;
use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Histogram;

const BYTES_PER_GROUP: usize = 256 * 8 * 4;

fn count(size: Size) -> usize {
    size.pick(1 << 18, 1 << 24)
}

impl Workload for Histogram {
    fn name(&self) -> &'static str {
        "histogram"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("Histogram of {} bytes by atomics", count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(count(size) as u64).shading(count(size) as u64, 3, 2)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let (bytes, bins) = (Random(7).values::<u8>(count(size)), gpu.zeroed::<u32>(256));
        let kernel = gpu
            .compute(include_str!("shaders/histogram.comp"), &[gpu.buffer(&bytes).storage(), bins.storage()])
            .build();
        let frame = gpu.record(|commands| {
            let cleared = commands.fill_buffer(bins.handle, 0, vk::WHOLE_SIZE, 0).barrier();
            cleared.bind(&kernel).dispatch((bytes.len() / BYTES_PER_GROUP) as u32, 1, 1)
        });
        let check = move |_| {
            let mut expected = [0; 256];
            bytes.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
            ensure!(bins.read() == expected, "the counts are {:?}, not {expected:?}", bins.read());
            Ok(())
        };
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}
