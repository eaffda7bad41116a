//! Prefix sums over blocks of 256 values, through shared memory or with subgroup operations.

use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_values};

pub struct Scan {
    name: &'static str,
    shader: &'static str,
}

pub const SHARED: Scan = Scan { name: "scan-shared", shader: include_str!("shaders/scan_shared.comp") };
pub const SUBGROUP: Scan = Scan { name: "scan-subgroup", shader: include_str!("shaders/scan_subgroup.comp") };

const BLOCK: usize = 256;

fn count(size: Size) -> usize {
    size.pick(1 << 16, 1 << 21)
}

impl Workload for Scan {
    fn name(&self) -> &'static str {
        self.name
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("Prefix sums of {} values in blocks", count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(8 * count(size) as u64).shading(count(size) as u64, 16, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        // Whole numbers make the sums exact in any order.
        let mut random = Random(6);
        let mut values = Vec::from_iter((0..count(size)).map(|_| random.below(100) as f32));
        let sums = gpu.zeroed::<f32>(values.len());
        let kernel = gpu.compute(self.shader, &[gpu.buffer(&values).storage(), sums.storage()]).build();
        let frame = gpu.record(|commands| commands.bind(&kernel).dispatch((values.len() / BLOCK) as u32, 1, 1));
        for index in (0..values.len()).filter(|index| index % BLOCK != 0) {
            values[index] += values[index - 1];
        }
        Job { frame: frame.into(), output: Output::Values(Box::new(move |_| check_values(&sums.read(), values, 0.0))) }
    }
}
