//! Loads and stores of every shape, under masks and across the ends of a buffer, against one lane at a time.

use scoria_translate::{Buffer, Type, Vals};

use crate::{CPUS, WIDTH, run};

const PATTERNS: u64 = 40;

/// Bytes in the source and in the destination. Each has a margin of that size after it.
const REGION: u32 = 1024;

/// Copies a run from one offset to another. Both are `start + lane % columns * step + lane / columns * pitch`.
#[derive(Debug)]
struct Pattern {
    ty: Type,
    count: u32,
    columns: u32,
    step: u32,
    pitch: u32,
    /// Whether the compiler is shown the pitch, and whether it is shown that the offsets are affine.
    is_pitch_constant: bool,
    is_opaque: bool,
}

/// What is known only at run time.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
struct Trial {
    from: u32,
    to: u32,
    size: u32,
    mask: u32,
    pitch: u32,
}

impl Pattern {
    fn new(random: &mut fastrand::Rng) -> Self {
        let (ty, count) =
            (random.choice([Type::I8, Type::I16, Type::I32, Type::I32, Type::I64]).unwrap(), random.u32(1..=4));
        let bytes = (ty.bytes() * count).cast_signed();
        let step = random.choice([0, bytes, bytes, bytes, -bytes, 2 * bytes, 3 * bytes]).unwrap().cast_unsigned();
        let pitch = (random.i32(-1..20) * bytes).cast_unsigned();
        let columns = 1 << random.u32(..=WIDTH.ilog2());
        Self { ty, count, columns, step, pitch, is_pitch_constant: random.bool(), is_opaque: random.u32(..4) == 0 }
    }

    fn trial(&self, random: &mut fastrand::Rng) -> Trial {
        let size = if random.bool() { REGION } else { random.u32(..REGION) };
        let bytes = self.ty.bytes() * self.count;
        let mut start = || (random.u32(..REGION) / bytes).wrapping_sub(4).wrapping_mul(bytes);
        Trial {
            from: start(),
            to: start(),
            size,
            mask: if random.bool() { u32::MAX } else { random.u32(..) },
            pitch: self.pitch,
        }
    }

    fn copy(&self, trial: Trial, memory: &mut [u8]) {
        let bytes = (self.ty.bytes() * self.count) as usize;
        for lane in (0..WIDTH).filter(|lane| trial.mask >> lane & 1 == 1) {
            let within = (lane % self.columns)
                .wrapping_mul(self.step)
                .wrapping_add((lane / self.columns).wrapping_mul(self.pitch));
            let inside = |start: u32| {
                Some(start.wrapping_add(within) as usize).filter(|offset| offset + bytes <= trial.size as usize)
            };
            let run = inside(trial.from).map_or(vec![0; bytes], |offset| memory[offset..][..bytes].to_vec());
            if let Some(offset) = inside(trial.to) {
                memory[2 * REGION as usize + offset..][..bytes].copy_from_slice(&run);
            }
        }
    }

    /// `memory` holds the regions, then the trial.
    fn build(&self, memory: Buffer<'_>) {
        let b = memory.base.b;
        let [from, to, size, mask, pitch] = memory.load_run(Type::I32, 5, 4 * REGION)[..] else { unreachable!() };
        let pitch = if self.is_pitch_constant { b.u32(self.pitch) } else { pitch };
        let lane = if self.is_opaque { b.lane().umin(size + WIDTH) } else { b.lane() };
        let within = lane.urem(self.columns) * self.step + lane.udiv(self.columns) * pitch;
        b.when(mask.lane_bit(), || {
            let run: Vals = Buffer { size, ..memory }.load_run(self.ty, self.count as usize, from + within);
            Buffer { base: memory.base + 2 * REGION, size, ..memory }.store(to + within, &run);
        });
    }
}

/// Indices that are equal, near each other, anywhere, and across both ends of a buffer.
fn index_patterns(random: &mut fastrand::Rng, elements: i32) -> Vec<i32> {
    let spans = [7..8, 3..6, 0..elements, -2..3, elements - 3..elements + 3];
    spans.into_iter().flat_map(|span| Vec::from_iter((0..WIDTH).map(|_| random.i32(span.clone())))).collect()
}

#[test]
fn members_of_elements_agree_with_one_lane_at_a_time() {
    use Type::{F32, I8, I16, I32};
    // A buffer's size, the stride of its array, and each member's type, count and offset.
    type Layout = (u32, u32, &'static [(Type, u32, u32)]);
    let layouts: [Layout; 7] = [
        (1000, 32, &[(F32, 3, 0), (I32, 1, 12), (F32, 3, 16), (I32, 1, 28), (F32, 3, 32)]),
        (1000, 48, &[(F32, 3, 32), (F32, 3, 0), (F32, 3, 16)]),
        (1000, 80, &[(F32, 4, 0), (F32, 4, 16), (F32, 4, 32), (F32, 4, 48), (I32, 2, 64), (I32, 1, 76)]),
        (1000, 18, &[(I16, 1, 0), (I16, 2, 2), (I8, 1, 17)]),
        (1000, 8, &[(I16, 4, 0), (I8, 2, 6)]),
        (100, 4, &[(F32, 1, 0), (I8, 1, 3)]),
        (40, 2, &[(I16, 1, 0)]),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (size, stride, members) in layouts {
        let indices = index_patterns(&mut random, (size / stride).cast_signed());
        let scalars = members.iter().map(|member| member.1).sum::<u32>();
        let (first_index, first_result) = (REGION, REGION + 4 * indices.len() as u32);
        let mut before = vec![0; first_result as usize + 4 * indices.len() * scalars as usize];
        random.fill(&mut before[..REGION as usize]);
        before[REGION as usize..first_result as usize].copy_from_slice(bytemuck::cast_slice(&indices));
        let wanted = Vec::from_iter(
            indices.iter().flat_map(|&index| members.iter().map(move |&member| (index, member))).flat_map(
                |(index, (ty, count, at))| {
                    let start = index.cast_unsigned().wrapping_mul(stride).wrapping_add(at) as usize;
                    let length = (ty.bytes() * count) as usize;
                    let bytes =
                        before[..size as usize].get(start..start + length).map_or(vec![0; length], <[u8]>::to_vec);
                    let value = |scalar: &[u8]| scalar.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
                    Vec::from_iter(bytes.chunks(ty.bytes() as usize).map(value))
                },
            ),
        );
        for cpu in CPUS {
            let after = run(cpu, &before, |b, all| {
                b.for_range(b.u32(0), indices.len(), WIDTH, |first| {
                    let element = all.load(I32, (first + b.lane()) * 4 + first_index) * stride;
                    let array = Buffer { size: b.u32(size), ..all };
                    let values =
                        members.iter().flat_map(|&(ty, count, at)| array.load_run(ty, count as usize, element + at));
                    for (place, value) in (0..).zip(Vec::from_iter(values)) {
                        all.store(
                            ((first + b.lane()) * scalars + place) * 4u32 + first_result,
                            &[value.to_bits().resize(I32)],
                        );
                    }
                });
            });
            assert_eq!(
                bytemuck::pod_collect_to_vec::<u8, u32>(&after[first_result as usize..]),
                wanted,
                "{cpu}: {members:?}"
            );
        }
    }
}

#[test]
fn copies_agree_with_one_lane_at_a_time() {
    for seed in 0..PATTERNS {
        let mut random = fastrand::Rng::with_seed(seed);
        let pattern = Pattern::new(&mut random);
        let trials: Vec<Trial> = (0..32).map(|_| pattern.trial(&mut random)).collect();
        let length = 4 * REGION as usize + size_of::<Trial>();
        let mut before = vec![0; trials.len() * length];
        random.fill(&mut before);
        for (memory, trial) in before.chunks_mut(length).zip(&trials) {
            memory[4 * REGION as usize..].copy_from_slice(bytemuck::bytes_of(trial));
        }
        for cpu in CPUS {
            let after = run(cpu, &before, |b, all| {
                b.for_range(b.u32(0), before.len(), length as u32, |start| {
                    pattern.build(Buffer {
                        base: all.base + start.resize(Type::I64),
                        size: b.u32(length as u32),
                        ..all
                    });
                });
            });
            for ((before, after), &trial) in before.chunks(length).zip(after.chunks(length)).zip(&trials) {
                let mut wanted = before.to_vec();
                pattern.copy(trial, &mut wanted);
                assert!(after == wanted, "{cpu}: {pattern:?}, {trial:?}");
            }
        }
    }
}
