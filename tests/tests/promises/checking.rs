//! The checking mode and `debugPrintfEXT`, as the log and a debug-utils messenger see them.

use ash::vk;
use scoria_tests::shader::Source;
use scoria_tests::{Binding, Pass, Subpass, sampler_info};

use crate::support::child::isolated;
use crate::support::listener::{TIERS, listen};
use crate::support::scene::{FULL_SCREEN, draw_and_check};
use crate::support::{RGBA8, unvalidated};

const CHECK: (&str, &str) = ("SCORIA_DEBUG", "check");
const NO_SWITCH: (&str, &str) = ("SCORIA_DEBUG", "");
const NO_DESCRIPTOR: &str = "has no descriptor: it is unwritten, null, destroyed or past the end of its array";

#[test]
fn a_buffer_overrun_is_reported_once_and_a_guarded_access_never() {
    let source = "
        layout(local_size_x = 64) in;
        layout(binding = 0) readonly buffer Small { uint small[]; };
        layout(binding = 1) buffer Words { uint words[]; } blocks[2];
        layout(push_constant) uniform Pushed { uint zero; };
        shared uint cells[63];
        void main() {
            uint i = gl_LocalInvocationIndex;
            for (uint turn = 0; turn < zero + 2; turn++) if (zero > 0) cells[0] += small[1000];
            cells[i] = i;
            blocks[zero + 1].words[i] = i;
            if (i == 5) atomicAdd(blocks[zero + 2].words[0], 1);
        }";
    let log = listen(CHECK, |listener, gpu| {
        let (small, words) = (gpu.zeroed::<u32>(1), gpu.zeroed::<u32>(40));
        let mut faults =
            listener.faults(source, &[small.storage(), Binding::array([small.storage(), words.storage()])], 0);
        faults.sort();
        let expected = [
            "invocation (40, 0, 0): writes 4 bytes at offset 160, outside the 160 bytes of set 0, binding 1, index 1",
            &format!("invocation (5, 0, 0): set 0, binding 1, index 2 {NO_DESCRIPTOR}"),
            "invocation (63, 0, 0): writes 4 bytes at offset 252, outside the 252 bytes of a workgroup variable",
        ];
        assert_eq!(faults, expected);
        assert_eq!(words.read(), Vec::from_iter(0..40));
    });
    assert_eq!(log.matches("scoria: error: the compute shader of \"probe\", invocation").count(), 3, "{log}");
}

#[test]
fn an_index_outside_a_private_or_pushed_array_is_reported() {
    let source = "
        layout(local_size_x = 8) in;
        layout(binding = 0) buffer Words { uint words[]; };
        layout(push_constant) uniform Pushed { uint pushed[2]; };
        void main() {
            uint i = gl_LocalInvocationIndex, own[5];
            if (i < 5) own[i] = i;
            words[i] = own[i] + pushed[int(i) - 1];
        }";
    listen(CHECK, |listener, gpu| {
        let expected = [
            "invocation (5, 0, 0): index 5 is outside the 5 elements of a private variable",
            "invocation (0, 0, 0): index -1 is outside the 2 elements of a push constant",
        ];
        assert_eq!(listener.faults(source, &[gpu.zeroed::<u32>(8).storage()], 0), expected);
    });
}

#[test]
fn texels_outside_an_image_and_missing_images_are_reported() {
    let source = "
        layout(local_size_x = 8) in;
        layout(binding = 0, r32ui) uniform uimage2DArray layers;
        layout(binding = 1) uniform sampler2D textures[1];
        layout(push_constant) uniform Pushed { int zero; };
        void main() {
            int i = int(gl_LocalInvocationIndex);
            vec4 sum = texelFetch(textures[0], ivec2(0), i) + textureLod(textures[0], vec2(9.0), 9.0);
            sum += textureLod(textures[zero + 1], vec2(0.0), 0.0);
            imageStore(layers, ivec3(3, 1, i), uvec4(sum));
        }";
    listen(CHECK, |listener, gpu| {
        let layers = gpu.image(vk::Format::R32_UINT, [4, 2]).layers(6).build();
        let sampler = sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT);
        let texture = gpu.image(RGBA8, [4, 4]).mipmapped().build().sampled(sampler);
        let faults = listener.faults(source, &[layers.storage(), texture], 0);
        let expected = [
            "invocation (3, 0, 0): reads texel (0, 0, 0), level 3, sample 0, outside the 1x1x1 image of set 0, binding 1, index 0",
            "invocation (6, 0, 0): writes texel (3, 1, 6), level 0, sample 0, outside the 4x2x6 image of set 0, binding 0, index 0",
        ];
        assert_eq!([&faults[0], &faults[faults.len() - 1]], expected);
    });
}

#[test]
fn an_image_past_its_array_has_no_descriptor_and_helpers_are_not_reported() {
    let fragment = "
        layout(binding = 0) buffer Pixels { float pixels[]; };
        layout(binding = 1) uniform sampler2D textures[2];
        layout(location = 0) out vec4 result;
        void main() {
            ivec2 at = ivec2(gl_FragCoord);
            result = vec4(dFdx(pixels[at.y * 3 + at.x]));
            if (at == ivec2(2, 1)) result += textureLod(textures[at.x], vec2(0.0), 0.0);
        }";
    listen(CHECK, |listener, gpu| {
        let texture =
            gpu.image(RGBA8, [1, 1]).build().sampled(sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT));
        let bindings = [gpu.zeroed::<f32>(9).storage(), Binding::array([texture.clone(), texture])];
        let expected =
            format!("the fragment shader of \"sky\", pixel (2, 1): set 0, binding 1, index 2 {NO_DESCRIPTOR}");
        assert_eq!(listener.fill(fragment, &bindings), (Ok(()), vec![expected]));
    });
}

#[test]
fn only_an_input_attachment_with_no_descriptor_is_reported() {
    let fragment = "
        layout(binding = 0, input_attachment_index = 0) uniform subpassInput written;
        layout(binding = 1, input_attachment_index = 1) uniform subpassInput missing;
        layout(location = 0) out vec4 result;
        void main() { result = subpassLoad(written) + subpassLoad(missing); }";
    listen(CHECK, |listener, gpu| {
        let images = [(); 3].map(|()| gpu.image(RGBA8, [1, 1]).build());
        let attachments = images.each_ref().map(|image| image.loaded());
        let subpasses = [Subpass { inputs: vec![0, 1], colors: vec![2], ..Subpass::default() }];
        let pass = Pass::builder(&attachments).subpasses(&subpasses).build();
        let null = Binding::image(vk::DescriptorType::INPUT_ATTACHMENT, vk::ImageView::null(), vk::Sampler::null());
        let pipeline = pass.pipeline(FULL_SCREEN, fragment).bindings(&[images[0].input(), null]).build();
        let pipeline = listener.named(pipeline, c"light");
        let commands = gpu.record(|commands| commands.pass(&pass, |c| c.bind(&pipeline).draw(3, 1, 0, 0)));
        let expected =
            format!("the fragment shader of \"light\", pixel (0, 0): set 0, binding 1, index 0 {NO_DESCRIPTOR}");
        assert_eq!(listener.run(commands.handle), (Ok(()), vec![expected]));
    });
}

#[test]
fn a_wild_device_address_is_reported_and_does_no_harm() {
    let source = "
        #extension GL_EXT_buffer_reference : require
        #extension GL_EXT_buffer_reference_uvec2 : require
        layout(local_size_x = 16) in;
        layout(buffer_reference, std430) buffer Words { uint words[]; };
        layout(push_constant) uniform Pushed { Words good; };
        void main() {
            uint i = gl_LocalInvocationIndex;
            Words chosen = Words(i % 2 == 0 ? uvec2(good) : uvec2(16, 0));
            good.words[16 + i] = chosen.words[i] + 1;
            chosen.words[i] = 7;
            good.words[32 + i] = atomicOr(chosen.words[i], 0);
        }";
    listen(CHECK, |listener, gpu| {
        let words = gpu.addressed_buffer(vk::BufferUsageFlags::STORAGE_BUFFER, &[0u32; 48]);
        let expected = ["reads", "writes", "atomically updates"].map(|verb| {
            format!("invocation (1, 0, 0): {verb} 4 bytes at the device address 0x14, in no buffer's memory")
        });
        assert_eq!(listener.faults(source, &[], words.address()), expected);
        assert_eq!(words.read(), [[7, 0].repeat(8), [8, 1].repeat(8), [7, 0].repeat(8)].concat());
    });
}

#[test]
fn only_a_barrier_that_some_invocations_miss_is_reported() {
    listen(CHECK, |listener, _| {
        for (size, coming) in [(8, 3), (64, 32), (64, 40)] {
            let source = format!(
                "layout(local_size_x = {size}) in;
                layout(push_constant) uniform Pushed {{ uint turns; }};
                void main() {{
                    for (uint turn = 0; turn < turns; turn++) barrier();
                    if (gl_LocalInvocationIndex < {coming}) barrier();
                }}"
            );
            let fault = format!("a barrier in divergent control flow: {coming} of {size} invocations came to it");
            assert_eq!(listener.faults(source, &[], 3), [format!("invocation (0, 0, 0): {fault}")]);
        }
    });
}

#[test]
fn a_report_has_the_source_line_from_either_kind_of_debug_information() {
    let module = |line: &str| {
        Source::assemble(&format!(
            "OpCapability Shader  OpExtension \"SPV_KHR_non_semantic_info\"
            %info = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"
            OpMemoryModel Logical GLSL450  OpEntryPoint GLCompute %main \"main\"  OpExecutionMode %main LocalSize 1 1 1
            %file = OpString \"blur.comp\"
            OpDecorate %words ArrayStride 4  OpDecorate %Block Block  OpMemberDecorate %Block 0 Offset 0
            OpDecorate %block DescriptorSet 0  OpDecorate %block Binding 0
            %void = OpTypeVoid  %procedure = OpTypeFunction %void  %uint = OpTypeInt 32 0
            %zero = OpConstant %uint 0  %n = OpConstant %uint 42
            %words = OpTypeRuntimeArray %uint  %Block = OpTypeStruct %words
            %to_block = OpTypePointer StorageBuffer %Block  %to_word = OpTypePointer StorageBuffer %uint
            %block = OpVariable %to_block StorageBuffer
            %source = OpExtInst %void %info DebugSource %file
            %main = OpFunction %void None %procedure  %entry = OpLabel
            %word = OpAccessChain %to_word %block %zero %n
            {line}
            OpStore %word %n  OpReturn  OpFunctionEnd"
        ))
    };
    listen(CHECK, |listener, gpu| {
        for line in ["OpLine %file 42 1", "%line = OpExtInst %void %info DebugLine %source %n %n %zero %zero"] {
            let faults = listener.faults(module(line), &[gpu.zeroed::<u32>(1).storage()], 0);
            assert!(matches!(&faults[..], [fault] if fault.starts_with("blur.comp:42, invocation")), "{faults:?}");
        }
    });
}

#[test]
fn correct_shaders_draw_the_same_when_they_are_watched() {
    for tier in TIERS {
        let settings = [("SCORIA_DEBUG", "check"), ("SCORIA_TIMEOUT", "100"), tier];
        assert_eq!(isolated(&settings, || draw_and_check(&unvalidated())), "");
    }
}

const PRINTER: &str = r#"
    #extension GL_EXT_debug_printf : require
    layout(local_size_x = 32) in;
    void main() {
        uint i = gl_LocalInvocationIndex;
        if (i % 20 == 1) debugPrintfEXT("%u: %d %04x %.2f (%1.1v2f) 9%% %s%n {} %d", i, -int(i), i, i / 4.0, vec2(i, 0.5));
    }"#;

#[test]
fn printf_formats_its_values_and_leaves_other_text_alone() {
    let lines = ["1: -1 0001 0.25 (1.0, 0.5) 9% %s%n {} %d", "21: -21 0015 5.25 (21.0, 0.5) 9% %s%n {} %d"].repeat(2);
    let log = listen(NO_SWITCH, |listener, _| assert_eq!(listener.dispatch(PRINTER, &[], 0), lines));
    assert_eq!(Vec::from_iter(log.lines()), lines);
}

#[test]
fn each_pixel_prints_once_with_no_output() {
    let fragment = r#"
        #extension GL_EXT_debug_printf : require
        void main() { debugPrintfEXT("%v2d", ivec2(gl_FragCoord)); }"#;
    listen(NO_SWITCH, |listener, _| {
        let (_, mut heard) = listener.fill(fragment, &[]);
        heard.sort();
        assert_eq!(heard, Vec::from_iter((0..9).map(|pixel| format!("{}, {}", pixel / 3, pixel % 3))));
    });
}
