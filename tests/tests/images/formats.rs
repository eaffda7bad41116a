//! One texel of each family of formats, through every road that reads or writes it.

use ash::vk::{self, Format, FormatFeatureFlags as Feature};
use glam::{Vec4, vec4};
use scoria_tests::{Gpu, Image, Pass, sampler_info};

use crate::support::scene::fill;
use crate::support::{GENERAL, RGBA32F, assert_near, look_up};

#[derive(Debug)]
struct Texel {
    format: Format,
    /// The prefix of the GLSL types that hold it.
    prefix: &'static str,
    bytes: &'static [u8],
    value: Vec4,
}

const fn texel(format: Format, prefix: &'static str, bytes: &'static [u8], value: [f32; 4]) -> Texel {
    Texel { format, prefix, bytes, value: Vec4::from_array(value) }
}

#[rustfmt::skip]
const TEXELS: &[Texel] = &[
    texel(Format::R8_UNORM, "", &[51], [0.2, 0.0, 0.0, 1.0]),
    texel(Format::R8G8_SNORM, "", &[0x81, 64], [-1.0, 64.0 / 127.0, 0.0, 1.0]),
    texel(Format::R8G8B8A8_UINT, "u", &[1, 2, 200, 255], [1.0, 2.0, 200.0, 255.0]),
    texel(Format::R8G8B8A8_SINT, "i", &[1, 0xff, 0x80, 127], [1.0, -1.0, -128.0, 127.0]),
    texel(Format::B8G8R8A8_UNORM, "", &[51, 102, 153, 204], [0.6, 0.4, 0.2, 0.8]),
    texel(Format::R8G8B8A8_SRGB, "", &[10, 128, 255, 51], [0.003_035, 0.215_861, 1.0, 0.2]),
    texel(Format::R5G6B5_UNORM_PACK16, "", &(3 << 11 | 21 << 5 | 31u16).to_le_bytes(), [3.0 / 31.0, 1.0 / 3.0, 1.0, 1.0]),
    texel(Format::A1R5G5B5_UNORM_PACK16, "", &(31 << 10 | 7u16).to_le_bytes(), [1.0, 0.0, 7.0 / 31.0, 0.0]),
    texel(Format::B4G4R4A4_UNORM_PACK16, "", &0x369cu16.to_le_bytes(), [0.6, 0.4, 0.2, 0.8]),
    texel(Format::A2B10G10R10_UNORM_PACK32, "", &(2 << 30 | 1023 << 20 | 341u32).to_le_bytes(), [1.0 / 3.0, 0.0, 1.0, 2.0 / 3.0]),
    texel(Format::A2B10G10R10_UINT_PACK32, "u", &(3 << 30 | 5 << 20 | 900 << 10 | 7u32).to_le_bytes(), [7.0, 900.0, 5.0, 3.0]),
    texel(Format::R16G16_UNORM, "", &[0x33, 0x33, 0xff, 0xff], [0.2, 1.0, 0.0, 1.0]),
    texel(Format::R16_SNORM, "", &(-4681i16).to_le_bytes(), [-1.0 / 7.0, 0.0, 0.0, 1.0]),
    texel(Format::R16G16_SINT, "i", &[0x00, 0x80, 0x34, 0x12], [-32768.0, 4660.0, 0.0, 1.0]),
    texel(Format::R16G16B16A16_SFLOAT, "", &[0, 0x3c, 0, 0xc1, 0xff, 0x7b, 0, 0x34], [1.0, -2.5, 65504.0, 0.25]),
    texel(Format::R32_UINT, "u", &0x8000_0100u32.to_le_bytes(), [2_147_483_904.0, 0.0, 0.0, 1.0]),
    texel(Format::R32G32_SFLOAT, "", &[0, 0, 0xc0, 0x3f, 0, 0, 0x20, 0xc1], [1.5, -10.0, 0.0, 1.0]),
    texel(Format::B10G11R11_UFLOAT_PACK32, "", &(0x1c0 << 22 | 0x420 << 11 | 0x3c0u32).to_le_bytes(), [1.0, 3.0, 0.5, 1.0]),
    texel(Format::E5B9G9R9_UFLOAT_PACK32, "", &(17 << 27 | 32 << 18 | 384 << 9 | 128u32).to_le_bytes(), [1.0, 3.0, 0.25, 1.0]),
];

const TOLERANCE: f32 = 3e-3;

/// Runs `check` on each texel whose format has `feature`, of which Vulkan requires at least eight.
fn for_each_with(feature: Feature, check: impl Fn(&Gpu, &Texel)) {
    let gpu = Gpu::default();
    let supported = Vec::from_iter(TEXELS.iter().filter(|texel| {
        let properties = gpu.format_properties(texel.format);
        (properties.optimal_tiling_features | properties.buffer_features).contains(feature)
    }));
    assert!(supported.len() >= 8, "only {supported:?} have {feature:?}");
    for texel in supported {
        println!("{:?}", texel.format);
        check(&gpu, texel);
    }
}

impl Texel {
    /// This texel with zero texels before it.
    fn at(&self, index: usize) -> Vec<u8> {
        [&vec![0; index * self.bytes.len()], self.bytes].concat()
    }

    /// The value as a GLSL expression.
    fn literal(&self) -> String {
        format!("{}vec4({})", self.prefix, self.value.to_array().map(|it| format!("{it:.8}")).join(", "))
    }

    /// Checks that the one texel of `image` is this one.
    #[track_caller]
    fn assert_in(&self, gpu: &Gpu, image: &Image) {
        let bytes = gpu.zeroed::<u8>(self.bytes.len());
        gpu.run(|commands| commands.copy_from_image(image.handle, GENERAL, bytes.handle, &[image.packed(0)]));
        assert_eq!(bytes.read(), self.bytes);
    }
}

#[test]
fn sampled_images_decode() {
    for_each_with(Feature::SAMPLED_IMAGE, |gpu, texel| {
        let image = gpu.image(texel.format, [3, 2]).with(&texel.at(5));
        let binding = image.sampled(sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT));
        let kind = format!("{}sampler2D", texel.prefix);
        let results = look_up(gpu, &kind, binding, "textureLod(t, x.xy, 0.0)", &[vec4(0.9, 0.9, 0.0, 0.0)]);
        assert_near(&results, &[texel.value], TOLERANCE);
    });
}

#[test]
fn uniform_texel_buffers_decode() {
    for_each_with(Feature::UNIFORM_TEXEL_BUFFER, |gpu, texel| {
        let buffer = gpu.buffer_for(vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER, &[vec![0; 256], texel.at(5)].concat());
        let binding = buffer.texels(vk::DescriptorType::UNIFORM_TEXEL_BUFFER, texel.format, 256);
        let kind = format!("{}samplerBuffer", texel.prefix);
        let results = look_up(gpu, &kind, binding, "texelFetch(t, textureSize(t) - 1)", &[Vec4::ZERO]);
        assert_near(&results, &[texel.value], TOLERANCE);
    });
}

#[test]
fn vertex_attributes_decode() {
    let fragment = "
        layout(location = 1) flat in vec4 value;
        layout(location = 0) out vec4 result;
        void main() { result = value; }";
    for_each_with(Feature::VERTEX_BUFFER, |gpu, texel| {
        let vertex = format!(
            "layout(location = 0) in {}vec4 given;
            layout(location = 1) out vec4 value;
            void main() {{ value = vec4(given); gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1.0; }}",
            texel.prefix
        );
        // The second vertex, of a stride of three texels, has the attribute in its last place.
        let (size, buffer) = (texel.bytes.len(), gpu.buffer(&texel.at(5)));
        let target = gpu.image(RGBA32F, [1, 1]).build();
        let pass = Pass::new(&[target.cleared([0f32; 4])]);
        let pipeline = (pass.pipeline(vertex, fragment))
            .vertex_buffer(3 * size, vk::VertexInputRate::VERTEX, &[(texel.format, 2 * size)])
            .topology(vk::PrimitiveTopology::POINT_LIST)
            .build();
        gpu.run(|commands| {
            commands.pass(&pass, |commands| commands.bind(&pipeline).vertices(&buffer).draw(1, 1, 1, 0))
        });
        assert_near(&target.read(), &[texel.value], TOLERANCE);
    });
}

#[test]
fn render_targets_encode() {
    for_each_with(Feature::COLOR_ATTACHMENT, |gpu, texel| {
        let target = gpu.image(texel.format, [1, 1]).build();
        let (prefix, value) = (texel.prefix, texel.literal());
        let fragment = format!("layout(location = 0) out {prefix}vec4 result; void main() {{ result = {value}; }}");
        fill(gpu, &Pass::new(&[target.cleared([0; 4])]), &fragment, &[]);
        texel.assert_in(gpu, &target);
    });
}

#[test]
fn storage_images_encode() {
    for_each_with(Feature::STORAGE_IMAGE, |gpu, texel| {
        let image = gpu.image(texel.format, [1, 1]).build();
        let (prefix, value) = (texel.prefix, texel.literal());
        let source = format!(
            "layout(binding = 0) writeonly uniform {prefix}image2D image;
            void main() {{ imageStore(image, ivec2(0), {value}); }}"
        );
        gpu.dispatch(source, &[image.storage()], [1, 1, 1]);
        texel.assert_in(gpu, &image);
    });
}

#[test]
fn clears_encode() {
    for_each_with(Feature::COLOR_ATTACHMENT, |gpu, texel| {
        let image = gpu.image(texel.format, [1, 1]).build();
        let color = match texel.prefix {
            "u" => vk::ClearColorValue { uint32: texel.value.as_uvec4().into() },
            "i" => vk::ClearColorValue { int32: texel.value.as_ivec4().into() },
            _ => vk::ClearColorValue { float32: texel.value.into() },
        };
        gpu.run(|commands| commands.clear_color(image.handle, GENERAL, &color, &[image.whole()]));
        texel.assert_in(gpu, &image);
    });
}
