//! Fast Fourier transforms of 512 points, one in each workgroup's shared memory.

use std::f32::consts::TAU;

use glam::Vec2;
use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_values};

pub struct Fft;

const POINTS: usize = 512;

fn count(size: Size) -> usize {
    size.pick(64, 4096)
}

impl Workload for Fft {
    fn name(&self) -> &'static str {
        "fft"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("{} transforms of {POINTS} points", count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        let points = (count(size) * POINTS) as u64;
        Demand::streaming(16 * points).shading(points * u64::from(POINTS.ilog2()) / 2, 50, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let signals = Random(24).floats(2 * POINTS * count(size), -1.0, 1.0);
        let spectra = gpu.zeroed::<f32>(signals.len());
        let kernel =
            gpu.compute(include_str!("shaders/fft.comp"), &[gpu.buffer(&signals).storage(), spectra.storage()]).build();
        let frame = gpu.record(|commands| commands.bind(&kernel).dispatch(count(size) as u32, 1, 1));
        // The host takes the slow way, for some of the transforms.
        let check = move |_| {
            let spectra = spectra.read();
            let mut pairs = signals.chunks(2 * POINTS).zip(spectra.chunks(2 * POINTS)).step_by(count(size) / 16 + 1);
            pairs.try_for_each(|(signal, spectrum)| {
                check_values(spectrum, (0..POINTS).flat_map(|at| amplitude(signal, at).to_array()), 0.05)
            })
        };
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}

fn amplitude(signal: &[f32], frequency: usize) -> Vec2 {
    let turn = |time: usize| Vec2::from_angle(-TAU * (time * frequency % POINTS) as f32 / POINTS as f32);
    signal.chunks(2).enumerate().map(|(time, value)| turn(time).rotate(Vec2::from_slice(value))).sum()
}
