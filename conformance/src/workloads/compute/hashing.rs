//! Integer hashing: xxHash32 of a 64-byte record in each invocation.

use anyhow::ensure;
use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Hashing;

const GROUP_SIZE: u32 = 256;
const PRIMES: [u32; 3] = [2_654_435_761, 2_246_822_519, 3_266_489_917];

type Record = [[u32; 4]; 4];

fn count(size: Size) -> u32 {
    size.pick(1 << 13, 1 << 19)
}

impl Workload for Hashing {
    fn name(&self) -> &'static str {
        "hashing"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("xxHash32 of {} records of 64 bytes", count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(68 * u64::from(count(size))).shading(count(size).into(), 90, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let records = Random(20).values::<Record>(count(size) as usize);
        let hashes = gpu.zeroed::<u32>(records.len());
        let bindings = [gpu.buffer(&records).storage(), hashes.storage()];
        let kernel = gpu.compute(include_str!("shaders/hashing.comp"), &bindings).build();
        let frame = gpu.record(|commands| commands.bind(&kernel).dispatch(count(size) / GROUP_SIZE, 1, 1));
        let check = move |_| {
            ensure!(hashes.read().into_iter().eq(records.iter().map(hash)), "the hashes are not the host's");
            Ok(())
        };
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}

fn hash(record: &Record) -> u32 {
    let [first, second, third] = PRIMES;
    let seeds = [first.wrapping_add(second), second, 0, first.wrapping_neg()];
    let round =
        |state: u32, word: u32| state.wrapping_add(word.wrapping_mul(second)).rotate_left(13).wrapping_mul(first);
    let stripe = |index: usize| record.iter().map(|words| words[index]).fold(seeds[index], round);
    let turned = [1, 7, 12, 18].into_iter().enumerate().map(|(index, bits)| stripe(index).rotate_left(bits));
    let sum = turned.fold(size_of::<Record>() as u32, u32::wrapping_add);
    [(15, second), (13, third), (16, 1)].into_iter().fold(sum, |sum, (bits, by)| (sum ^ sum >> bits).wrapping_mul(by))
}
