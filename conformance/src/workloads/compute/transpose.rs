//! A matrix transpose through padded tiles of shared memory.

use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_values};

pub struct Transpose;

const TILE: usize = 32;

fn side(size: Size) -> usize {
    size.pick(320, 2560)
}

impl Workload for Transpose {
    fn name(&self) -> &'static str {
        "transpose"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("Tiled transpose of order {}", side(size))
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(8 * side(size).pow(2) as u64)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let side = side(size);
        let matrix = Random(44).floats(side * side, -1.0, 1.0);
        let output = gpu.zeroed::<f32>(matrix.len());
        let kernel = gpu
            .compute(include_str!("shaders/transpose.comp"), &[gpu.buffer(&matrix).storage(), output.storage()])
            .build();
        let tiles = (side / TILE) as u32;
        let frame = gpu.record(|commands| commands.bind(&kernel).push(side as u32).dispatch(tiles, tiles, 1));
        let check =
            move |_| check_values(&output.read(), (0..side * side).map(|at| matrix[at % side * side + at / side]), 0.0);
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}
