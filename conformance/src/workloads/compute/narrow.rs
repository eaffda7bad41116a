//! A neural network's matrix product: half floats or bytes, multiplied in tiles and summed in 32 bits.

use ash::khr;
use half::f16;
use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Needs, Output, Size, Workload, check_values};

#[derive(Clone, Copy)]
pub enum Narrow {
    Half,
    Byte,
}

const TILE: u32 = 32;

fn order(size: Size) -> u32 {
    size.pick(128, 768)
}

impl Narrow {
    fn pick<T>(self, half: T, byte: T) -> T {
        match self {
            Self::Half => half,
            Self::Byte => byte,
        }
    }
}

impl Workload for Narrow {
    fn name(&self) -> &'static str {
        self.pick("matmul-fp16", "matmul-int8")
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("Product of {} of order {}", self.pick("half floats", "bytes"), order(size))
    }

    fn demand(&self, size: Size) -> Demand {
        let order = u64::from(order(size));
        Demand::streaming(self.pick(8, 6) * order.pow(2)).shading(order.pow(3), 2, 0)
    }

    fn needs(&self) -> Needs {
        Needs { extensions: &[khr::shader_float16_int8::NAME, khr::_8bit_storage::NAME], ..Needs::default() }
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let (order, mut random) = (order(size), Random(21));
        // Whole numbers, which both types hold and which are summed exactly.
        let [a, b] = [(); 2].map(|()| random.values::<i8>(order.pow(2) as usize));
        let upload = |values: &[i8]| match self {
            Self::Half => gpu.buffer(&Vec::from_iter(values.iter().copied().map(f16::from))).storage(),
            Self::Byte => gpu.buffer(values).storage(),
        };
        let c = gpu.zeroed::<f32>(a.len());
        let types = self.pick(["f16vec4", "vec4", "float"], ["i8vec4", "ivec4", "int"]);
        let defines =
            format!("#version 450\n#define STORED {}\n#define WIDE {}\n#define SUM {}", types[0], types[1], types[2]);
        let shader = include_str!("shaders/narrow.comp").replace("#version 450", &defines);
        let kernel = gpu.compute(shader, &[upload(&a), upload(&b), c.storage()]).build();
        let frame = gpu.record(|commands| commands.bind(&kernel).push(order).dispatch(order / TILE, order / TILE, 1));
        let check = move |_| {
            let dot = |row: &[i8], column: &[i8]| {
                row.iter().zip(column).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>()
            };
            let rows = a.chunks(order as usize);
            check_values(
                &c.read(),
                rows.flat_map(|row| b.chunks(order as usize).map(move |column| dot(row, column) as f32)),
                0.0,
            )
        };
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}
