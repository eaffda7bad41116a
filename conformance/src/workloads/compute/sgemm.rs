//! Matrix products in tiles through shared memory, with two barriers a tile.

use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_values};

pub struct Sgemm {
    name: &'static str,
    shader: &'static str,
    /// The side of the square of results that a workgroup makes.
    tile: u32,
    large_order: u32,
}

/// As a library has it: each invocation keeps a 4×4 block of results in registers.
pub const BLOCKED: Sgemm =
    Sgemm { name: "sgemm", shader: include_str!("shaders/sgemm.comp"), tile: 64, large_order: 1024 };

/// As a tutorial has it: one result an invocation.
pub const TEXTBOOK: Sgemm =
    Sgemm { name: "sgemm-plain", shader: include_str!("shaders/sgemm_plain.comp"), tile: 16, large_order: 512 };

impl Sgemm {
    fn order(&self, size: Size) -> u32 {
        size.pick(self.large_order / 4, self.large_order)
    }
}

impl Workload for Sgemm {
    fn name(&self) -> &'static str {
        self.name
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("SGEMM of order {0} in {1}x{1} tiles", self.order(size), self.tile)
    }

    fn demand(&self, size: Size) -> Demand {
        let order = u64::from(self.order(size));
        Demand::streaming(12 * order.pow(2)).shading(order.pow(3), 2, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let order = self.order(size);
        let (len, groups) = (order.pow(2) as usize, order / self.tile);
        let mut random = Random(2);
        let (a, b) = (random.floats(len, -1.0, 1.0), random.floats(len, -1.0, 1.0));
        let c = gpu.zeroed::<f32>(len);
        let bindings = [gpu.buffer(&a).storage(), gpu.buffer(&b).storage(), c.storage()];
        let kernel = gpu.compute(self.shader, &bindings).build();
        let frame = gpu.record(|commands| commands.bind(&kernel).push([order; 3]).dispatch(groups, groups, 1));
        let check = move |_| check_values(&c.read(), product(&a, &b, order as usize), 1e-3);
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}

fn product(a: &[f32], b: &[f32], order: usize) -> Vec<f32> {
    let mut c = vec![0.0; order * order];
    for (c_row, a_row) in c.chunks_mut(order).zip(a.chunks(order)) {
        for (a, b_row) in a_row.iter().zip(b.chunks(order)) {
            c_row.iter_mut().zip(b_row).for_each(|(c, b)| *c += a * b);
        }
    }
    c
}
