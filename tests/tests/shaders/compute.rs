//! Dispatches, control flow and arithmetic.

use glam::{UVec3, UVec4, Vec4, uvec3, uvec4, vec4};
use scoria_tests::shader::Source;
use scoria_tests::{Gpu, Random};

use crate::support::{assert_near, assert_same, map};

/// Each invocation records its identifiers at its place in a grid of 64×32×8.
const IDENTIFY: &str = "
    layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
    layout(binding = 0) buffer Results { uvec4 results[8][32][64]; };
    uint pack(uvec3 id) { return id.x | id.y << 8 | id.z << 16; }
    void main() {
        uvec3 id = gl_GlobalInvocationID;
        results[id.z][id.y][id.x] +=
            uvec4(pack(gl_WorkGroupID), pack(gl_LocalInvocationID), gl_LocalInvocationIndex, pack(gl_NumWorkGroups));
    }";
const PLACES: u32 = 8 * 32 * 64;

fn identifiers(size: UVec3, base: UVec3, groups: UVec3) -> Vec<UVec4> {
    let pack = |id: UVec3| id.x | id.y << 8 | id.z << 16;
    let identify = |place: u32| {
        let id = uvec3(place % 64, place / 64 % 32, place / (64 * 32));
        let (group, local) = (id / size, id % size);
        let index = (local.z * size.y + local.y) * size.x + local.x;
        let ran = group.cmpge(base).all() && group.cmplt(base + groups).all();
        if ran { uvec4(pack(group), pack(local), index, pack(groups)) } else { UVec4::ZERO }
    };
    (0..PLACES).map(identify).collect()
}

#[test]
fn every_invocation_runs_once_with_its_identifiers() {
    let (gpu, groups) = (Gpu::default(), uvec3(3, 2, 2));
    for size in [[1, 1, 1], [16, 1, 1], [8, 8, 1], [5, 3, 2], [21, 1, 1], [4, 4, 4], [1, 16, 1]] {
        println!("workgroup size {size:?}");
        let results = gpu.zeroed(PLACES as usize);
        let kernel = gpu.compute(IDENTIFY, &[results.storage()]).constants(&size).build();
        gpu.run(|commands| commands.bind(&kernel).dispatch(groups.x, groups.y, groups.z).dispatch(0, 1, 1));
        assert_same(&results.read(), &identifiers(size.into(), UVec3::ZERO, groups));
    }
}

#[test]
fn dispatch_base_offsets_the_workgroups() {
    let gpu = Gpu::default();
    let results = gpu.zeroed(PLACES as usize);
    let kernel = gpu.compute(IDENTIFY, &[results.storage()]).constants(&[4, 2, 1]).dispatch_base().build();
    gpu.run(|commands| commands.bind(&kernel).dispatch_base(2, 3, 1, 5, 2, 3));
    assert_same(&results.read(), &identifiers(uvec3(4, 2, 1), uvec3(2, 3, 1), uvec3(5, 2, 3)));
}

#[test]
fn indirect_dispatch_reads_its_size_at_each_submit() {
    let gpu = Gpu::default();
    let (results, arguments) = (gpu.zeroed(PLACES as usize), gpu.zeroed::<u32>(5));
    let kernel = gpu.compute(IDENTIFY, &[results.storage()]).constants(&[8, 2, 1]).build();
    let commands = gpu.record(|commands| {
        let cleared = commands.fill_buffer(results.handle, 0, ash::vk::WHOLE_SIZE, 0).barrier();
        cleared.bind(&kernel).dispatch_indirect(arguments.handle, 8)
    });
    for groups in [[7, 3, 2], [1, 9, 4]] {
        arguments.write(2, &groups);
        commands.submit(gpu.fence());
        assert_same(&results.read(), &identifiers(uvec3(8, 2, 1), UVec3::ZERO, groups.into()));
    }
}

#[test]
fn specialisation_and_push_constants_reach_the_shader() {
    let source = "
        layout(constant_id = 0) const int COUNT = 1;
        layout(constant_id = 1) const float SCALE = 1.0;
        layout(constant_id = 2) const bool NEGATE = false;
        layout(constant_id = 9) const float UNSET = 0.25;
        layout(binding = 0) buffer Results { float results[]; };
        layout(push_constant) uniform Constants { float values[32]; };
        void main() {
            const int TWICE = COUNT * 2;
            for (int i = 0; i < TWICE; i++) results[i] += (NEGATE ? -SCALE : SCALE) * values[31 - i] + UNSET;
        }";
    let gpu = Gpu::default();
    let results = gpu.zeroed::<f32>(5);
    let kernel = gpu.compute(source, &[results.storage()]).constants(&[2, 3f32.to_bits(), 1]).build();
    let values: [f32; 32] = std::array::from_fn(|index| index as f32);
    gpu.run(|commands| {
        commands.bind(&kernel).push(values).dispatch(1, 1, 1).barrier().push([1f32; 32]).dispatch(1, 1, 1)
    });
    assert_eq!(results.read(), [-95.5, -92.5, -89.5, -86.5, 0.0]);
}

#[test]
fn lanes_leave_loops_and_functions_at_different_times() {
    let functions = "
        uint collatz(uint n, out uint peak) {
            peak = n;
            for (uint steps = 0; ; steps++) {
                if (n == 1) return steps;
                if (n % 2 == 0) { n /= 2; continue; }
                n = 3 * n + 1;
                peak = max(peak, n);
            }
        }";
    let body = "
        y.x = collatz(x.x, y.y);
        do {
            switch (x.x % 5) {
                case 0: y.z += 1;
                case 1: y.z += 10; break;
                case 3: if (y.w > 1) break; y.z += 100; continue;
                default: y.z += 1000;
            }
            if (y.z > 2000) break;
        } while (++y.w < x.x % 7)";
    let host = |start: u32| {
        let path = Vec::from_iter(std::iter::successors(Some(start), |&n| {
            (n != 1).then_some(if n % 2 == 0 { n / 2 } else { 3 * n + 1 })
        }));
        let (mut sum, mut rounds) = (0, 0);
        loop {
            sum += [11, 10, 1000, if rounds > 1 { 0 } else { 100 }, 1000][start as usize % 5];
            rounds += u32::from(sum <= 2000);
            if sum > 2000 || rounds >= start % 7 {
                return uvec4(path.len() as u32 - 1, *path.iter().max().unwrap(), sum, rounds);
            }
        }
    };
    let inputs = Vec::from_iter((1..=300).map(UVec4::splat));
    assert_same(&map(&Gpu::default(), "uvec4", functions, &[], body, &inputs), &Vec::from_iter((1..=300).map(host)));
}

#[test]
fn small_and_large_private_arrays_take_dynamic_indices() {
    let gpu = Gpu::default();
    let inputs = Random(1).values::<UVec4>(100);
    for len in [3, 200] {
        let body = format!(
            "struct Entry {{ uint key; uvec2 pair; }} entries[{len}];
            for (uint i = 0; i < {len}; i++) entries[i] = Entry(i, uvec2(i * 2, i * 3));
            entries[x.x % {len}].pair[x.y & 1] = 7777;
            Entry found = entries[x.z % {len}];
            y = uvec4(found.key, found.pair, entries[x.x % {len}].pair.y)"
        );
        let host = |x: &UVec4| {
            let mut pairs = Vec::from_iter((0..len).map(|index| [index * 2, index * 3]));
            pairs[(x.x % len) as usize][x.y as usize & 1] = 7777;
            let [found, written] = [x.z, x.x].map(|index| pairs[(index % len) as usize]);
            uvec4(x.z % len, found[0], found[1], written[1])
        };
        assert_same(&map(&gpu, "uvec4", "", &[], &body, &inputs), &Vec::from_iter(inputs.iter().map(host)));
    }
}

#[test]
fn integer_arithmetic_is_exact() {
    type Host = fn(u32, u32) -> [u32; 4];
    let cases: [(&str, Host); 3] = [
        ("y = uvec4(a / (b >> 20 | 1), a % (b >> 20 | 1), int(a) / int(b >> 20 | 2), int(a) >> (b & 31))", |a, b| {
            let signed = a as i32;
            [a / (b >> 20 | 1), a % (b >> 20 | 1), (signed / (b >> 20 | 2) as i32) as u32, (signed >> (b & 31)) as u32]
        }),
        (
            "y = uvec4(bitCount(a), findMSB(a >> (b & 31)), bitfieldReverse(a), bitfieldExtract(int(a), 5, 9))",
            |a, b| {
                let highest = (a >> (b & 31)).checked_ilog2().unwrap_or(u32::MAX);
                [a.count_ones(), highest, a.reverse_bits(), ((a << 18) as i32 >> 23) as u32]
            },
        ),
        ("umulExtended(a, b, y.y, y.x); y.z = uaddCarry(a, b, y.w)", |a, b| {
            let (product, (sum, carry)) = (u64::from(a) * u64::from(b), a.overflowing_add(b));
            [product as u32, (product >> 32) as u32, sum, carry.into()]
        }),
    ];
    let (gpu, inputs) = (Gpu::default(), Random(2).values::<[u32; 4]>(500));
    for (body, host) in cases {
        println!("{body}");
        let results = map(&gpu, "uvec4", "", &[], &format!("uint a = x.x, b = x.y; {body}"), &inputs);
        assert_same(&results, &Vec::from_iter(inputs.iter().map(|x| host(x[0], x[1]))));
    }
}

#[test]
fn built_in_functions_match_the_host() {
    type Host = fn(Vec4) -> Vec4;
    let cases: [(&str, Host); 5] = [
        ("sin(x.x), cos(x.y), atan(x.z, x.w), tanh(x.w)", |x| vec4(x.x.sin(), x.y.cos(), x.z.atan2(x.w), x.w.tanh())),
        ("exp(x.x), log(abs(x.y)), pow(abs(x.z), 2.2), sqrt(abs(x.w))", |x| {
            vec4(x.x.exp(), x.y.abs().ln(), x.z.abs().powf(2.2), x.w.abs().sqrt())
        }),
        ("floor(x.x), fract(x.y), roundEven(x.z), mod(x.w, 0.75)", |x| {
            vec4(x.x.floor(), x.y - x.y.floor(), x.z.round_ties_even(), x.w.rem_euclid(0.75))
        }),
        ("reflect(x.xyz, normalize(x.wzy)), length(x)", |x| {
            x.truncate().reflect(glam::vec3(x.w, x.z, x.y).normalize()).extend(x.length())
        }),
        ("inverse(mat2(x) + mat2(8.0)) * x.xy, unpackHalf2x16(packHalf2x16(floor(x.zw * 64.0)))", |x| {
            let solved =
                glam::Mat2::from_cols_array(&[x.x + 8.0, x.y, x.z, x.w + 8.0]).inverse() * glam::vec2(x.x, x.y);
            vec4(solved.x, solved.y, (x.z * 64.0).floor(), (x.w * 64.0).floor())
        }),
    ];
    let gpu = Gpu::default();
    let inputs: Vec<Vec4> = bytemuck::pod_collect_to_vec(&Random(3).floats(2000, -3.0, 3.0));
    for (expression, host) in cases {
        println!("{expression}");
        let results = map(&gpu, "vec4", "", &[], &format!("y = vec4({expression})"), &inputs);
        assert_near(&results, &Vec::from_iter(inputs.iter().copied().map(host)), 1e-3);
    }
}

#[test]
fn unknown_non_semantic_instructions_are_ignored() {
    let source = Source::assemble(
        r#"OpCapability Shader
        OpExtension "SPV_KHR_non_semantic_info"
        %notes = OpExtInstImport "NonSemantic.Nobody.Knows"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %Block Block
        OpMemberDecorate %Block 0 Offset 0
        OpDecorate %block DescriptorSet 0
        OpDecorate %block Binding 0
        %void = OpTypeVoid
        %Main = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %Block = OpTypeStruct %uint
        %BlockPointer = OpTypePointer StorageBuffer %Block
        %block = OpVariable %BlockPointer StorageBuffer
        %answer = OpConstant %uint 42
        %contents = OpConstantComposite %Block %answer
        %global_note = OpExtInst %void %notes 77 %answer
        %main = OpFunction %void None %Main
        %entry = OpLabel
        %local_note = OpExtInst %void %notes 78 %global_note
        OpStore %block %contents
        OpReturn
        OpFunctionEnd"#,
    );
    let extensions = &[ash::khr::shader_non_semantic_info::NAME];
    let gpu = Gpu::open(scoria_tests::Options { device_extensions: extensions, ..Default::default() });
    let result = gpu.zeroed::<u32>(1);
    gpu.dispatch(source, &[result.storage()], [1, 1, 1]);
    assert_eq!(result.read(), [42]);
}
