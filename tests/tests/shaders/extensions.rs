//! Extensions to what shaders can do. The translator's own tests have those that need no device.

use ash::{ext, vk};
use glam::{Vec4, uvec4};
use scoria_tests::{Gpu, Options};

use crate::support::assembly::assemble;
use crate::support::child::{in_both_tiers, isolated};
use crate::support::scene::on_canvas;
use crate::support::{assert_same, map, unvalidated};

/// Runs eight invocations, each with its number in `%index` and a pointer to its word of `%buffer` in `%own`.
fn run(capability: u32, declarations: &str, body: &str, words: &[u32]) -> Vec<u32> {
    let source = assemble(&format!(
        "OpCapability Shader
        OpCapability !{capability}
        %notes = OpExtInstImport \"NonSemantic.Notes\"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main \"main\" %invocation
        OpExecutionMode %main LocalSize 8 1 1
        OpDecorate %invocation BuiltIn LocalInvocationIndex
        OpDecorate %words ArrayStride 4
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %buffer Binding 0
        OpDecorate %untyped_buffer Binding 0
        OpDecorateString %buffer UserTypeGOOGLE \"rwstructuredbuffer\"
        %void = OpTypeVoid
        %procedure = OpTypeFunction %void
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %0 = OpConstant %uint 0
        %1 = OpConstant %uint 1
        %2 = OpConstant %uint 2
        %7 = OpConstant %uint 7
        %words = OpTypeRuntimeArray %uint
        %block = OpTypeStruct %words
        %to_block = OpTypePointer StorageBuffer %block
        %to_word = OpTypePointer StorageBuffer %uint
        %to_input = OpTypePointer Input %uint
        %buffer = OpVariable %to_block StorageBuffer
        %invocation = OpVariable %to_input Input
        {declarations}
        %main = OpFunction %void None %procedure
        %entry = OpLabel
        %index = OpLoad %uint %invocation
        %own = OpAccessChain %to_word %buffer %0 %index
        {body}
        OpReturn
        OpFunctionEnd"
    ));
    let gpu = unvalidated();
    let buffer = gpu.buffer(words);
    gpu.dispatch(source, &[buffer.storage()], [1; 3]);
    buffer.read()
}

#[test]
fn quads_vote_among_themselves() {
    let body = "%word = OpLoad %uint %own
        %holds = OpINotEqual %bool %word %0
        %all = OpGroupNonUniformQuadAllKHR %bool %holds
        %any = OpGroupNonUniformQuadAnyKHR %bool %holds
        %some = OpSelect %uint %any %1 %0
        %vote = OpSelect %uint %all %2 %some
        OpStore %own %vote";
    in_both_tiers(|| {
        assert_eq!(run(5087, "", body, &[5, 5, 5, 5, 0, 0, 5, 0]), [2, 2, 2, 2, 1, 1, 1, 1]);
        assert_eq!(run(5087, "", body, &[0, 0, 0, 0, 5, 5, 5, 0]), [0, 0, 0, 0, 1, 1, 1, 1]);
    });
}

#[test]
fn composites_are_replicated_and_forward_references_ignored() {
    let declarations = "%uvec3 = OpTypeVector %uint 3
        %pair = OpTypeArray %uvec3 %2
        %note = OpExtInstWithForwardRefsKHR %void %notes 1 %sevens
        %sevens = OpConstantCompositeReplicateEXT %uvec3 %7";
    let body = "%indices = OpCompositeConstructReplicateEXT %uvec3 %index
        %sum = OpIAdd %uvec3 %indices %sevens
        %both = OpCompositeConstructReplicateEXT %pair %sum
        %last = OpCompositeExtract %uint %both 1 2
        OpStore %own %last";
    assert_eq!(run(6024, declarations, body, &[0; 8]), Vec::from_iter(7..15));
}

#[test]
fn untyped_pointers_take_the_type_of_their_use() {
    let declarations = "%byte = OpTypeInt 8 0
        %bytes = OpTypeRuntimeArray %byte
        %pointer = OpTypeUntypedPointerKHR 12
        %untyped_buffer = OpUntypedVariableKHR %pointer 12 %block";
    let body = "%own_byte = OpUntypedAccessChainKHR %pointer %bytes %untyped_buffer %index
        %narrow = OpUConvert %byte %index
        OpStore %own_byte %narrow
        %len = OpUntypedArrayLengthKHR %uint %block %untyped_buffer 0
        %third = OpUntypedPtrAccessChainKHR %pointer %uint %untyped_buffer %2
        %old = OpAtomicIAdd %uint %third %1 %0 %len
        %fourth = OpUntypedPtrAccessChainKHR %pointer %uint %third %1
        OpCopyMemorySized %fourth %untyped_buffer %7";
    let expected = [0x0302_0100, 0x0706_0504, 8 * 5 + 1, 0x0302_0100, 0xff06_0504];
    in_both_tiers(|| assert_eq!(run(4473, declarations, body, &[!0, !0, 1, !0, !0]), expected));
}

#[test]
fn untyped_blocks_that_are_not_aliased_lie_apart() {
    let declarations = "%cell = OpTypeStruct %uint
        OpDecorate %cell Block
        %pointer = OpTypeUntypedPointerKHR 4
        %first = OpUntypedVariableKHR %pointer 4 %cell
        %second = OpUntypedVariableKHR %pointer 4 %cell";
    let body = "OpStore %first %7
        OpStore %second %2
        %kept = OpLoad %uint %first
        OpStore %own %kept";
    assert_eq!(run(4473, declarations, body, &[0; 8]), [7; 8]);
}

#[test]
fn float_atomics_on_a_texel_buffer_lose_nothing() {
    in_both_tiers(|| {
        let device_extensions = &[ext::shader_atomic_float::NAME, ext::shader_atomic_float2::NAME];
        let gpu = Gpu::open(Options { validation: false, device_extensions, ..Options::default() });
        let declarations = "#extension GL_EXT_shader_atomic_float : require
            #extension GL_EXT_shader_atomic_float2 : require
            layout(binding = 0, r32f) uniform imageBuffer totals;";
        let totals = gpu.zeroed::<f32>(2);
        let binding = totals.texels(vk::DescriptorType::STORAGE_TEXEL_BUFFER, vk::Format::R32_SFLOAT, 0);
        let (body, values) =
            ("imageAtomicAdd(totals, 0, x); imageAtomicMin(totals, 1, -x)", (0..5000u16).map(f32::from));
        map(&gpu, "float", declarations, &[binding], body, &Vec::from_iter(values));
        assert_eq!(totals.read(), [4999.0 * 2500.0, -4999.0]);
    });
}

#[test]
fn lanes_that_leave_a_loop_together_stay_together() {
    let body = "for (uint i = 0;; i++) if (i == x) { y = subgroupBallot(true).x << 16; break; }
        y |= subgroupBallot(true).x";
    let values = Vec::from_iter((0..16u32).map(|lane| lane % 2));
    let results =
        map(&Gpu::default(), "uint", "#extension GL_KHR_shader_subgroup_ballot : require", &[], body, &values);
    assert_same(&results, &[0x5555_ffff, 0xaaaa_ffff].repeat(8));
}

#[test]
fn every_finite_half_survives_storage_without_half_arithmetic() {
    for cpu in ["x86-64-v2", "x86-64-v4"] {
        isolated(&[("SCORIA_TIER", "jit"), ("SCORIA_CPU", cpu)], || {
            let (gpu, bits) = (Gpu::default(), Vec::from_iter((0..=u16::MAX).filter(|bits| bits & 0x7c00 != 0x7c00)));
            let (halves, copies) = (gpu.buffer(&bits), gpu.zeroed::<u16>(bits.len()));
            let declarations = "#extension GL_EXT_shader_16bit_storage : require
                layout(binding = 0) buffer Halves { f16vec4 halves[]; };
                layout(binding = 1) buffer Copies { f16vec4 copies[]; };";
            let (body, ones) =
                ("y = vec4(halves[index]) * x; copies[index] = f16vec4(y)", vec![Vec4::ONE; bits.len() / 4]);
            let floats = map(&gpu, "vec4", declarations, &[halves.storage(), copies.storage()], body, &ones);
            let expected = Vec::from_iter(bits.iter().map(|&bits| half::f16::from_bits(bits).to_f32()));
            assert_same(bytemuck::cast_slice(&floats), &expected);
            assert_same(&copies.read(), &bits);
        });
    }
}

#[test]
fn bit_operations_on_shorts_are_exact() {
    let declarations = "%short = OpTypeInt 16 0
        %shorts = OpTypeVector %short 2";
    type OnHost = fn(u16) -> u16;
    let operations: [(&str, OnHost); 6] = [
        ("OpBitReverse %T %x", u16::reverse_bits),
        ("OpBitCount %T %x", |x| x.count_ones() as u16),
        ("OpNot %T %x", |x| !x),
        ("OpBitFieldUExtract %T %x %7 %7", |x| x >> 7 & 127),
        ("OpBitFieldSExtract %T %x %7 %7", |x| ((x << 2).cast_signed() >> 9).cast_unsigned()),
        ("OpBitFieldInsert %T %x %x %7 %2", |x| x & !(3 << 7) | (x & 3) << 7),
    ];
    in_both_tiers(|| {
        let words = scoria_tests::Random(1).values::<u32>(8);
        for (operation, host) in operations {
            let [scalar, vector] = [("short", "OpUConvert"), ("shorts", "OpBitcast")].map(|(ty, cast)| {
                let operation = operation.replace('T', ty);
                let body = format!(
                    "%word = OpLoad %uint %own
                    %x = {cast} %{ty} %word
                    %y = {operation}
                    %result = {cast} %uint %y
                    OpStore %own %result"
                );
                run(22, declarations, &body, &words)
            });
            let halves = |word: u32| [word as u16, (word >> 16) as u16].map(host).map(u32::from);
            assert_same(&scalar, &Vec::from_iter(words.iter().map(|&word| halves(word)[0])));
            assert_same(&vector, &Vec::from_iter(words.iter().map(|&word| halves(word)[0] | halves(word)[1] << 16)));
        }
    });
}

#[test]
fn every_shape_of_access_reaches_the_end_of_the_largest_buffer() {
    in_both_tiers(|| {
        let gpu = Gpu::default();
        assert_eq!(gpu.properties.limits.max_storage_buffer_range, u32::MAX);
        for bytes in [(2 << 30) + 64, u32::MAX as usize] {
            let buffer = gpu.undefined_buffer::<u8>(vk::BufferUsageFlags::STORAGE_BUFFER, bytes);
            let block = "layout(binding = 0) buffer Huge { uint words[]; };";
            let body = "uint end = words.length();
                words[end - 32 + index] = index;
                words[end - 1 - x.x] = 100 + x.x;
                atomicAdd(words[end - 1 - x.x], 100);
                y = uvec4(words[end - 1 - x.x], words[end - 32 + index], words[end - 1], words[end])";
            let inputs = Vec::from_iter((0..16).map(|lane| uvec4(lane * 5 % 16, 0, 0, 0)));
            let expected = Vec::from_iter((0..).zip(&inputs).map(|(lane, x)| uvec4(200 + x.x, lane, 200, 0)));
            assert_same(&map(&gpu, "uvec4", block, &[buffer.storage()], body, &inputs), &expected);
            assert_eq!(buffer.read_from(bytes / 4 * 4 - 4)[..4], 200u32.to_le_bytes());
        }
    });
}

#[test]
fn vertex_shaders_have_subgroups_and_quads() {
    let gpu = Gpu::default();
    let results = gpu.zeroed::<u32>(16);
    let vertex = "#extension GL_KHR_shader_subgroup_arithmetic : require
        #extension GL_KHR_shader_subgroup_quad : require
        layout(binding = 0) buffer Results { uint results[]; };
        void main() {
            results[gl_VertexIndex] = subgroupAdd(gl_VertexIndex) * 100 + subgroupQuadSwapDiagonal(gl_VertexIndex);
            gl_Position = vec4(0);
        }";
    on_canvas(&gpu, |pass| {
        let pipeline = pass
            .pipeline(vertex, "layout(location = 0) out vec4 color; void main() { color = vec4(0); }")
            .bindings(&[results.storage()])
            .build();
        gpu.run(|commands| commands.pass(pass, |commands| commands.bind(&pipeline).draw(12, 1, 0, 0)));
    });
    assert_same(
        &results.read(),
        &Vec::from_iter((0..16).map(|vertex| if vertex < 12 { 6600 + (vertex ^ 3) } else { 0 })),
    );
}
