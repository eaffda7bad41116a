//! A bitonic sort: one dispatch and one barrier for each step of the network.

use anyhow::ensure;
use ash::vk;
use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Sort;

const GROUP_SIZE: u32 = 128;

/// There are two to this power of keys.
fn stages(size: Size) -> u32 {
    size.pick(12, 19)
}

impl Workload for Sort {
    fn name(&self) -> &'static str {
        "sort"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("Sort of {} keys in {} dispatches", 1 << stages(size), (1..=stages(size)).sum::<u32>())
    }

    fn demand(&self, size: Size) -> Demand {
        let (keys, steps) = (1 << stages(size), (1..=stages(size).into()).sum::<u64>());
        Demand::streaming(8 * keys).shading(steps * keys / 2, 8, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let count = 1 << stages(size);
        let mut values = Random(19).values::<u32>(count as usize);
        let (unsorted, keys) = (gpu.buffer(&values), gpu.zeroed::<u32>(values.len()));
        let kernel = gpu.compute(include_str!("shaders/sort.comp"), &[keys.storage()]).build();
        let steps = (0..stages(size)).flat_map(|stage| (0..=stage).rev().map(move |step| [2u32 << stage, 1 << step]));
        let frame = gpu.record(|commands| {
            let all = [vk::BufferCopy::default().size(u64::from(count) * 4)];
            steps.fold(commands.copy_buffer(unsorted.handle, keys.handle, &all).bind(&kernel), |commands, step| {
                commands.barrier().push(step).dispatch(count / 2 / GROUP_SIZE, 1, 1)
            })
        });
        let check = move |_| {
            values.sort_unstable();
            ensure!(keys.read() == values, "the keys are not the sorted input");
            Ok(())
        };
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}
