//! All-pairs gravity, with the bodies passed through shared memory: bound by arithmetic.

use glam::{Vec3, Vec4};
use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_values};

pub struct NBody;

const GROUP_SIZE: u32 = 128;
const SOFTENING: f32 = 0.01;

fn count(size: Size) -> u32 {
    size.pick(1024, 8192)
}

impl Workload for NBody {
    fn name(&self) -> &'static str {
        "nbody"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("Gravity between {} bodies", count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(32 * u64::from(count(size))).shading(u64::from(count(size)).pow(2), 20, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let (count, mut random) = (count(size), Random(5));
        let bodies = Vec::from_iter(
            (0..count).map(|_| Vec3::from_slice(&random.floats(3, -1.0, 1.0)).extend(1.0 / count as f32)),
        );
        let pulls = gpu.zeroed::<f32>(bodies.len() * 4);
        let kernel =
            gpu.compute(include_str!("shaders/nbody.comp"), &[gpu.buffer(&bodies).storage(), pulls.storage()]).build();
        let frame = gpu.record(|commands| {
            commands.bind(&kernel).push([count, SOFTENING.to_bits()]).dispatch(count / GROUP_SIZE, 1, 1)
        });
        let check =
            move |_| check_values(&pulls.read(), bodies.iter().flat_map(|body| pull(*body, &bodies).to_array()), 1e-3);
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}

fn pull(body: Vec4, others: &[Vec4]) -> Vec4 {
    let towards = |other: &Vec4| {
        let offset = (other - body).with_w(0.0);
        let squared = offset.length_squared() + SOFTENING;
        offset * (other.w / (squared * squared.sqrt()))
    };
    others.iter().map(towards).sum()
}
