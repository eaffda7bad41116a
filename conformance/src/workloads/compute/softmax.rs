//! The softmax of each row of a matrix, as in attention: a workgroup finds the row's maximum and sum in shared memory.

use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_values};

pub struct Softmax;

const COLUMNS: usize = 1000;

fn rows(size: Size) -> usize {
    size.pick(64, 4096)
}

impl Workload for Softmax {
    fn name(&self) -> &'static str {
        "softmax"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("Softmax of {} rows of {COLUMNS}", rows(size))
    }

    fn demand(&self, size: Size) -> Demand {
        let values = (rows(size) * COLUMNS) as u64;
        Demand::streaming(8 * values).shading(values, 30, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let scores = Random(43).floats(rows(size) * COLUMNS, -6.0, 6.0);
        let output = gpu.zeroed::<f32>(scores.len());
        let kernel = gpu
            .compute(include_str!("shaders/softmax.comp"), &[gpu.buffer(&scores).storage(), output.storage()])
            .build();
        let frame =
            gpu.record(|commands| commands.bind(&kernel).push(COLUMNS as u32).dispatch(rows(size) as u32, 1, 1));
        let check = move |_| {
            let expected = scores.chunks(COLUMNS).flat_map(|row| {
                let sum: f32 = row.iter().map(|score| score.exp()).sum();
                row.iter().map(move |score| score.exp() / sum)
            });
            check_values(&output.read(), expected, 1e-5)
        };
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}
