//! Fragments that see what earlier ones wrote: through input attachments, interlocks, feedback loops and blending.

use ash::{ext, vk};
use glam::{Vec3, Vec4, vec4};
use scoria_tests::{ALPHA_BLEND, Binding, Gpu, Image, Pass, Subpass, sampler_info};

use crate::support::scene::{CLEAR, EXTENT, FULL_SCREEN, Shaders, Triangle, WHOLE, at_centers, rectangle};
use crate::support::{GENERAL, RGBA32F, assert_alike, assert_near, assert_same};

fn as_input(image: &Image) -> Binding {
    let info = vk::DescriptorImageInfo::default().image_view(image.view()).image_layout(GENERAL);
    Binding::Images(vk::DescriptorType::INPUT_ATTACHMENT, vec![info])
}

#[test]
fn input_attachments_hold_the_colour_and_depth_of_every_earlier_fragment() {
    let gpu = Gpu::with_extensions(&[ext::rasterization_order_attachment_access::NAME]);
    let [color, depth] = [RGBA32F, vk::Format::D32_SFLOAT].map(|format| gpu.image(format, EXTENT).build());
    let subpass = Subpass { inputs: vec![1, 0], colors: vec![0], depth: Some(1), ..Default::default() };
    let pass =
        Pass::builder(&[color.cleared(CLEAR.to_array()), depth.cleared_depth(1.0, 0)]).subpasses(&[subpass]).build();
    let inputs = "
        layout(binding = 0, input_attachment_index = 0) uniform subpassInput depth;
        layout(binding = 1, input_attachment_index = 1) uniform subpassInput under;";
    let body = "result = subpassLoad(under) / 2.0 + color * subpassLoad(depth).r";
    let triangles = Triangle::scatter(5, 200, 40.0);
    Shaders::fragment(inputs, "flat", body).draw(&gpu, &pass, &Triangle::vertices(&triangles), |pipeline| {
        pipeline.depth(vk::CompareOp::LESS).bindings(&[as_input(&depth), as_input(&color)])
    });
    let paint = |(color, depth): (Vec4, f32), it: &Triangle| {
        if it.depth < depth { (color / 2.0 + it.color * depth, it.depth) } else { (color, depth) }
    };
    let expected = at_centers(|at| triangles.iter().filter(|it| it.covers(at)).fold((CLEAR, 1.0), paint).0);
    assert_near(&color.read(), &expected, 1e-5);
}

#[test]
fn a_pixel_interlock_orders_fragments_that_share_no_sample() {
    let gpu = Gpu::with_extensions(&[ext::fragment_shader_interlock::NAME]);
    let (target, log) =
        (gpu.image(RGBA32F, EXTENT).multisampled().build(), gpu.zeroed::<u32>((EXTENT[0] * EXTENT[1]) as usize));
    let declarations = "
        #extension GL_ARB_fragment_shader_interlock : require
        layout(pixel_interlock_ordered) in;
        layout(binding = 0) coherent buffer Log { uint log[]; };";
    let body = format!(
        "uint pixel = uint(gl_FragCoord.y) * {} + uint(gl_FragCoord.x);
        beginInvocationInterlockARB();
        log[pixel] = log[pixel] * 10 + gl_PrimitiveID + 1;
        endInvocationInterlockARB()",
        EXTENT[0]
    );
    let pass = Pass::new(&[target.cleared(CLEAR.to_array())]);
    Shaders::fragment(declarations, "flat", &body)
        .draw(&gpu, &pass, &rectangle([0, 0, 64, 64], 0.5, CLEAR), |it| it.bindings(&[log.storage()]));
    let log = log.read();
    assert_same(&Vec::from_iter((0..64).map(|at| log[at * (EXTENT[0] as usize + 1)])), &[12; 64]);
}

#[test]
fn a_feedback_loop_samples_what_the_pass_has_cleared() {
    let gpu = Gpu::with_extensions(&[ext::attachment_feedback_loop_layout::NAME]);
    let target = gpu.image(RGBA32F, EXTENT).build();
    let fragment = "
        layout(binding = 0) uniform sampler2D target;
        layout(location = 0) out vec4 result;
        void main() { result = texelFetch(target, ivec2(gl_FragCoord.xy), 0) + 1.0; }";
    let pass = Pass::builder(&[target.cleared([2f32; 4])]).feedback_loop().build();
    let sampled = target.sampled(sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT));
    let pipeline = pass.pipeline(FULL_SCREEN, fragment).bindings(&[sampled]);
    let pipeline = pipeline.flags(vk::PipelineCreateFlags::COLOR_ATTACHMENT_FEEDBACK_LOOP_EXT).build();
    gpu.run(|commands| commands.pass(&pass, |commands| commands.bind(&pipeline).draw(3, 1, 0, 0)));
    assert_same(&target.read(), &at_centers(|_| Vec4::splat(3.0)));
}

#[test]
fn advanced_blending_mixes_where_both_colours_are_and_keeps_each_elsewhere() {
    type Mix = fn(Vec3, Vec3) -> Vec3;
    let cases: [(_, Mix); 4] = [
        (vk::BlendOp::MULTIPLY_EXT, |s, d| s * d),
        (vk::BlendOp::DIFFERENCE_EXT, |s, d| (s - d).abs()),
        (vk::BlendOp::COLORDODGE_EXT, |s, d| (d / (1.0 - s)).min(Vec3::ONE)),
        (vk::BlendOp::HSL_LUMINOSITY_EXT, |s, d| d + (s - d).dot(Vec3::new(0.3, 0.59, 0.11))),
    ];
    let gpu = Gpu::with_extensions(&[ext::blend_operation_advanced::NAME]);
    let (source, destination) = (vec4(0.1, 0.3, 0.4, 0.5), vec4(0.4, 0.2, 0.3, 0.8));
    for (op, mix) in cases {
        let target = gpu.image(RGBA32F, EXTENT).build();
        let pass = Pass::new(&[target.cleared(destination.to_array())]);
        let blend = ALPHA_BLEND.color_blend_op(op).alpha_blend_op(op);
        Shaders::default().draw(&gpu, &pass, &rectangle(WHOLE, 0.5, source), |pipeline| pipeline.blend(blend));
        let both = mix(source.truncate() / source.w, destination.truncate() / destination.w).extend(1.0);
        let expected =
            both * source.w * destination.w + source * (1.0 - destination.w) + destination * (1.0 - source.w);
        assert_alike(&target.read::<Vec4>(), &at_centers(|_| expected), |a, b| a.abs_diff_eq(*b, 1e-5));
    }
}
