//! A copy from one buffer to another: bound by memory.

use ash::vk;
use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_values};

pub struct BufferCopy;

fn megabytes(size: Size) -> usize {
    size.pick(1, 64)
}

impl Workload for BufferCopy {
    fn name(&self) -> &'static str {
        "copy"
    }

    fn kind(&self) -> Kind {
        Kind::Transfer
    }

    fn describe(&self, size: Size) -> String {
        format!("Buffer copy of {} MB", megabytes(size))
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(2 * ((megabytes(size) as u64) << 20))
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let bytes = megabytes(size) << 20;
        let values = Random(10).floats(bytes / 4, 1.0, 2.0);
        let (from, to) = (gpu.buffer(&values), gpu.zeroed::<f32>(values.len()));
        let regions = [vk::BufferCopy::default().size(bytes as u64)];
        let frame = gpu.record(|commands| commands.copy_buffer(from.handle, to.handle, &regions));
        Job { frame: frame.into(), output: Output::Values(Box::new(move |_| check_values(&to.read(), values, 0.0))) }
    }
}
