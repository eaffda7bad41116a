//! A sparse matrix times a vector, with a row of uneven length in each invocation.

use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_values};

pub struct Sparse;

const GROUP_SIZE: u32 = 64;
const MEAN_LENGTH: u32 = 16;
/// How far from the diagonal an entry may be.
const BAND: u32 = 2000;

fn rows(size: Size) -> u32 {
    size.pick(1 << 12, 1 << 18)
}

impl Workload for Sparse {
    fn name(&self) -> &'static str {
        "sparse"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("Sparse product of {} rows", rows(size))
    }

    fn demand(&self, size: Size) -> Demand {
        let entries = u64::from(rows(size) * MEAN_LENGTH);
        Demand::streaming(8 * entries).shading(entries, 2, 3)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let (rows, mut random) = (rows(size), Random(25));
        let (mut starts, mut columns) = (vec![0], Vec::new());
        for row in 0..rows {
            let length = MEAN_LENGTH / 2 + random.below(MEAN_LENGTH + 1);
            columns.extend((0..length).map(|_| (row + random.below(BAND)) % rows));
            starts.push(columns.len() as u32);
        }
        let [entries, vector] = [columns.len(), rows as usize].map(|count| random.floats(count, -1.0, 1.0));
        let product = gpu.zeroed::<f32>(rows as usize);
        let indices = [&starts, &columns].map(|indices| gpu.buffer(indices).storage());
        let values = [gpu.buffer(&entries), gpu.buffer(&vector), product].map(|buffer| buffer.storage());
        let kernel = gpu.compute(include_str!("shaders/sparse.comp"), &[&indices[..], &values].concat()).build();
        let frame = gpu.record(|commands| commands.bind(&kernel).dispatch(rows / GROUP_SIZE, 1, 1));
        let check = move |_| {
            let term = |at: u32| entries[at as usize] * vector[columns[at as usize] as usize];
            check_values(&product.read(), starts.windows(2).map(|row| (row[0]..row[1]).map(term).sum()), 1e-4)
        };
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}
