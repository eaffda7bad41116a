//! A layer of a convolutional network: 3×3 filters over planes of channels, with padding, a bias and a ReLU.

use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload, check_values};

pub struct Convolution;

/// Coming in, and going out.
const CHANNELS: usize = 32;
const BIAS: f32 = 0.1;

fn side(size: Size) -> usize {
    size.pick(16, 112)
}

impl Workload for Convolution {
    fn name(&self) -> &'static str {
        "convolution"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("3x3 convolution of {CHANNELS} channels, {0}x{0}", side(size))
    }

    fn demand(&self, size: Size) -> Demand {
        let values = (CHANNELS * side(size).pow(2)) as u64;
        Demand::streaming(8 * values).shading(values * 9 * CHANNELS as u64, 2, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let (side, mut random) = (side(size), Random(27));
        let [input, filters] = [side * side, 9 * CHANNELS].map(|each| random.floats(CHANNELS * each, -1.0, 1.0));
        let output = gpu.zeroed::<f32>(input.len());
        let bindings = [gpu.buffer(&input), gpu.buffer(&filters), output].map(|buffer| buffer.storage());
        let kernel = gpu.compute(include_str!("shaders/convolution.comp"), &bindings).build();
        let (groups, parameters) = (side as u32 / 8, [side as u32, CHANNELS as u32, BIAS.to_bits()]);
        let frame =
            gpu.record(|commands| commands.bind(&kernel).push(parameters).dispatch(groups, groups, CHANNELS as u32));
        let check = move |_| {
            let expected = |at: usize| {
                let term = |tap: usize| {
                    let [x, y] =
                        [at % side + tap % 3, at / side % side + tap / 3 % 3].map(|padded| padded.wrapping_sub(1));
                    let weight = filters[at / (side * side) * 9 * CHANNELS + tap];
                    if x < side && y < side { weight * input[(tap / 9 * side + y) * side + x] } else { 0.0 }
                };
                ((0..9 * CHANNELS).map(term).sum::<f32>() + BIAS).max(0.0)
            };
            check_values(&output.read(), (0..input.len()).map(expected), 1e-3)
        };
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}
