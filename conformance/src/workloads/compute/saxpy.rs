//! `y = a * x + y` in place: one element an invocation, bound by memory.

use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_values};

pub struct Saxpy;

const GROUP_SIZE: u32 = 256;
const A: f32 = 0.5;

fn count(size: Size) -> u32 {
    size.pick(1 << 18, 1 << 23)
}

impl Workload for Saxpy {
    fn name(&self) -> &'static str {
        "saxpy"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("SAXPY over {} MB", count(size) * 8 / (1 << 20))
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(12 * u64::from(count(size))).shading(count(size).into(), 2, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        // Small whole numbers keep the sums exact for a million frames.
        let mut random = Random(1);
        let mut numbers = || Vec::from_iter((0..count(size)).map(|_| random.below(15) as f32 - 7.0));
        let (x, y) = (numbers(), numbers());
        let result = gpu.buffer(&y);
        let kernel =
            gpu.compute(include_str!("shaders/saxpy.comp"), &[gpu.buffer(&x).storage(), result.storage()]).build();
        let frame = gpu.record(|commands| {
            commands.bind(&kernel).push([A.to_bits(), count(size)]).dispatch(count(size).div_ceil(GROUP_SIZE), 1, 1)
        });
        let check =
            move |frames| check_values(&result.read(), x.iter().zip(&y).map(|(x, y)| frames as f32 * A * x + y), 0.0);
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}
