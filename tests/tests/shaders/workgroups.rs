//! Shared memory, barriers and atomics.

use scoria_tests::{Gpu, Random};

use crate::support::{assert_same, grid, map};

#[test]
fn a_scan_meets_barriers_inside_a_loop() {
    let source = "
        layout(local_size_x_id = 0) in;
        layout(binding = 0) buffer Values { uint values[]; };
        shared uint sums[gl_WorkGroupSize.x];
        void main() {
            uint local = gl_LocalInvocationIndex, sum = values[gl_GlobalInvocationID.x];
            for (uint step = 1; step < gl_WorkGroupSize.x; step *= 2) {
                sums[local] = sum;
                barrier();
                if (local >= step) sum += sums[local - step];
                barrier();
            }
            values[gl_GlobalInvocationID.x] = sum;
        }";
    let gpu = Gpu::default();
    for size in [7, 16, 100, 128] {
        println!("workgroup size {size}");
        let mut values = Random(1).values::<u32>(size * 50);
        let buffer = gpu.buffer(&values);
        let kernel = gpu.compute(source, &[buffer.storage()]).constants(&[size as u32]).build();
        gpu.run(|commands| commands.bind(&kernel).dispatch(50, 1, 1));
        for index in (0..values.len()).filter(|index| index % size != 0) {
            values[index] = values[index].wrapping_add(values[index - 1]);
        }
        assert_same(&buffer.read(), &values);
    }
}

#[test]
fn a_barrier_in_a_called_function_under_a_uniform_branch_holds() {
    let source = "
        layout(local_size_x = 8, local_size_y = 8) in;
        layout(binding = 0) buffer Values { uint values[24][40]; };
        shared uint tile[8][9];
        uint transposed(uint value) {
            tile[gl_LocalInvocationID.y][gl_LocalInvocationID.x] = value;
            barrier();
            return tile[gl_LocalInvocationID.x][gl_LocalInvocationID.y];
        }
        void main() {
            uvec2 at = gl_GlobalInvocationID.xy;
            uint own = at.y * 40 + at.x;
            values[at.y][at.x] = own * 1000 + (gl_WorkGroupID.x % 2 == 0 ? transposed(own) : 0);
        }";
    let gpu = Gpu::default();
    let values = gpu.zeroed::<u32>(40 * 24);
    gpu.dispatch(source, &[values.storage()], [5, 3, 1]);
    let transposed = |x: u32, y: u32| (y / 8 * 8 + x % 8) * 40 + x / 8 * 8 + y % 8;
    let expected = grid([40, 24], |x, y| (y * 40 + x) * 1000 + if x / 8 % 2 == 0 { transposed(x, y) } else { 0 });
    assert_same(&values.read(), &expected);
}

#[test]
fn a_histogram_loses_no_count_in_shared_or_buffer_atomics() {
    let source = "
        layout(local_size_x = 128) in;
        layout(binding = 0) readonly buffer Values { uint values[]; };
        layout(binding = 1) buffer Totals { uint totals[32]; };
        shared uint counts[32];
        void main() {
            uint local = gl_LocalInvocationIndex;
            if (local < 32) counts[local] = 0;
            barrier();
            atomicAdd(counts[values[gl_GlobalInvocationID.x] % 32], 1);
            barrier();
            if (local < 32) atomicAdd(totals[local], counts[local]);
        }";
    let (gpu, values) = (Gpu::default(), Random(2).values::<u32>(128 * 2000));
    let totals = gpu.zeroed::<u32>(32);
    gpu.dispatch(source, &[gpu.buffer(&values).storage(), totals.storage()], [2000, 1, 1]);
    let mut expected = [0; 32];
    values.iter().for_each(|value| expected[*value as usize % 32] += 1);
    assert_same(&totals.read(), &expected);
}

#[test]
fn each_atomic_operation_combines_every_invocation() {
    let block = "layout(binding = 0) coherent buffer State {
        uint ticket, low, high, all, any, parity, product, last;
        int signedLow, signedHigh;
    };";
    let body = "
        y = atomicAdd(ticket, 1);
        atomicMin(low, x); atomicMax(high, x); atomicMin(signedLow, int(x)); atomicMax(signedHigh, int(x));
        atomicAnd(all, x | 0xf0); atomicOr(any, x & 0xff00); atomicXor(parity, x); atomicExchange(last, 5);
        for (uint seen = 0, guess = 1; seen != guess;) {
            guess = seen;
            seen = atomicCompSwap(product, guess, guess * (x | 1));
        }";
    let (gpu, values) = (Gpu::default(), Random(3).values::<u32>(5000));
    let state = gpu.buffer(&[0, !0, 0, !0, 0, 0, 1, 0, 0, 0u32]);
    let mut tickets = map(&gpu, "uint", block, &[state.storage()], body, &values);
    tickets.sort();
    assert_same(&tickets, &Vec::from_iter(0..5000));

    let fold = |start, step: fn(u32, u32) -> u32| values.iter().copied().fold(start, step);
    let expected = [
        5000,
        fold(!0, u32::min),
        fold(0, u32::max),
        0xf0,
        0xff00,
        fold(0, |parity, value| parity ^ value),
        fold(1, |product, value| product.wrapping_mul(value | 1)),
        5,
        fold(0, |low, value| (low as i32).min(value as i32) as u32),
        fold(0, |high, value| (high as i32).max(value as i32) as u32),
    ];
    assert_eq!(state.read(), expected);
}

#[test]
fn small_workgroups_each_get_their_own_ids() {
    let gpu = Gpu::default();
    for [width, height] in [[1, 1], [3, 1], [2, 2], [1, 5], [4, 2]] {
        let source = format!(
            "layout(local_size_x = {width}, local_size_y = {height}) in;
            layout(binding = 0) buffer Ids {{ uvec4 ids[]; }};
            void main() {{
                uvec2 at = gl_GlobalInvocationID.xy;
                ids[at.y * 37 * {width} + at.x] += uvec4(gl_WorkGroupID.xy, gl_LocalInvocationIndex, 1);
            }}"
        );
        let ids = gpu.zeroed::<[u32; 4]>((37 * width * 3 * height) as usize);
        gpu.dispatch(source, &[ids.storage()], [37, 3, 1]);
        let expected =
            grid([37 * width, 3 * height], |x, y| [x / width, y / height, y % height * width + x % width, 1]);
        assert_same(&ids.read(), &expected);
    }
}
