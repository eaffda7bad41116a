//! Filtering, addressing, mip levels and the types of image.

use ash::vk::{self, Filter, SamplerAddressMode as Address};
use glam::{IVec3, UVec3, Vec3, Vec4, ivec3, uvec3, vec3, vec4};
use scoria_tests::{Binding, Gpu, Image, Pass, Random, sampler_info};

use crate::support::child::isolated;
use crate::support::scene::{COMPARE_OPS, EXTENT, GREEN, RED, at_centers, fill, on_canvas};
use crate::support::{RGBA8, RGBA32F, assert_near, assert_same, from_unorm8, from_unorm8s, grid, look_up, to_linear};

/// The error allowed of filtered 8-bit values: the weights may have as few as 8 bits too.
const TOLERANCE: f32 = 2.5 / 255.0;

fn linear() -> vk::SamplerCreateInfo<'static> {
    sampler_info(Filter::LINEAR, Address::CLAMP_TO_EDGE)
}

fn nearest() -> vk::SamplerCreateInfo<'static> {
    sampler_info(Filter::NEAREST, Address::CLAMP_TO_EDGE)
}

/// Random RGBA8 texels, and the specification's way of sampling them.
struct Texels {
    size: UVec3,
    bytes: Vec<[u8; 4]>,
    decode: fn(Vec4) -> Vec4,
}

impl Texels {
    fn new(size: UVec3) -> Self {
        Self { size, bytes: Random(1).values(size.element_product() as usize), decode: |color| color }
    }

    /// The border is opaque white.
    fn fetch(&self, at: IVec3, address: Address) -> Vec4 {
        let size = self.size.as_ivec3();
        let wrapped = match address {
            Address::REPEAT => at.rem_euclid(size),
            Address::MIRRORED_REPEAT => at.rem_euclid(2 * size).min((-1 - at).rem_euclid(2 * size)),
            _ => at.clamp(IVec3::ZERO, size - 1),
        };
        if address == Address::CLAMP_TO_BORDER && wrapped != at {
            return Vec4::ONE;
        }
        (self.decode)(from_unorm8(self.bytes[wrapped.dot(ivec3(1, size.x, size.x * size.y)) as usize]))
    }

    fn sample(&self, at: Vec3, filter: Filter, address: Address) -> Vec4 {
        let texel = at * self.size.as_vec3();
        if filter == Filter::NEAREST {
            return self.fetch(texel.floor().as_ivec3(), address);
        }
        let first = (texel - 0.5).floor().as_ivec3();
        let corners = (0..8).map(|corner| first + ivec3(corner & 1, corner >> 1 & 1, corner >> 2));
        corners.map(|it| self.fetch(it, address) * (1.0 - (it.as_vec3() + 0.5 - texel).abs()).element_product()).sum()
    }

    /// Points in and around the image, on odd sixteenths of a texel, and at the centre along any axis of one texel.
    fn points(&self) -> Vec<Vec4> {
        let mut random = Random(2);
        let mut along = |size| match size {
            1 => 0.5,
            _ => (random.below(size * 40) as f32 + 0.5) / (size * 8) as f32 - 2.0,
        };
        (0..500).map(|_| Vec3::from(self.size.to_array().map(&mut along)).extend(0.0)).collect()
    }

    #[track_caller]
    fn check(&self, gpu: &Gpu, image: &Image, kind: &str, coordinates: &str) {
        let (points, expression) = (self.points(), format!("textureLod(t, x.{coordinates}, 0.0)"));
        for filter in [Filter::NEAREST, Filter::LINEAR] {
            for address in [Address::REPEAT, Address::MIRRORED_REPEAT, Address::CLAMP_TO_EDGE, Address::CLAMP_TO_BORDER]
            {
                println!("{kind} of {}, {filter:?}, {address:?}", self.size);
                let sampler = sampler_info(filter, address).border_color(vk::BorderColor::FLOAT_OPAQUE_WHITE);
                let expected = Vec::from_iter(points.iter().map(|at| self.sample(at.truncate(), filter, address)));
                assert_near(&look_up(gpu, kind, image.sampled(sampler), &expression, &points), &expected, TOLERANCE);
            }
        }
    }
}

#[test]
fn one_dimensional_images_filter_and_wrap() {
    let (gpu, texels) = (Gpu::default(), Texels::new(uvec3(11, 1, 1)));
    texels.check(&gpu, &gpu.image(RGBA8, [11, 1]).one_dimensional().with(&texels.bytes), "sampler1D", "x");
}

#[test]
fn two_dimensional_images_filter_and_wrap() {
    let gpu = Gpu::default();
    for extent in [[16, 8], [7, 5]] {
        let texels = Texels::new(uvec3(extent[0], extent[1], 1));
        texels.check(&gpu, &gpu.image(RGBA8, extent).with(&texels.bytes), "sampler2D", "xy");
    }
}

#[test]
fn three_dimensional_images_filter_and_wrap() {
    let (gpu, texels) = (Gpu::default(), Texels::new(uvec3(5, 4, 3)));
    texels.check(&gpu, &gpu.image(RGBA8, [5, 4]).volume(3).with(&texels.bytes), "sampler3D", "xyz");
}

#[test]
fn srgb_texels_are_made_linear_before_they_are_filtered() {
    let (gpu, texels) = (Gpu::default(), Texels { decode: to_linear, ..Texels::new(uvec3(16, 16, 1)) });
    texels.check(&gpu, &gpu.image(vk::Format::R8G8B8A8_SRGB, [16, 16]).with(&texels.bytes), "sampler2D", "xy");
}

#[test]
fn array_layers_are_rounded_and_clamped() {
    let gpu = Gpu::default();
    let image = gpu.image(RGBA32F, [1, 1]).layers(4).with(&[0.0, 1.0, 2.0, 3.0].map(Vec4::splat));
    let points = [-3.0, 0.4, 0.6, 2.2, 9.0].map(|layer| vec4(0.5, 0.5, layer, 0.0));
    let results = look_up(&gpu, "sampler2DArray", image.sampled(nearest()), "textureLod(t, x.xyz, 0.0)", &points);
    assert_same(&results, &[0.0, 0.0, 1.0, 2.0, 3.0].map(Vec4::splat));
}

#[test]
fn cube_faces_are_oriented_and_filter_across_edges() {
    // Each texel holds its own position on the cube.
    let position = |x: u32, y: u32| {
        let (s, t) = ((x as f32 + 0.5) / 16.0 - 1.0, ((y % 32) as f32 + 0.5) / 16.0 - 1.0);
        let faces = [(1.0, -t, -s), (-1.0, -t, s), (s, 1.0, t), (s, -1.0, -t), (s, -t, 1.0), (-s, -t, -1.0)];
        Vec3::from(faces[y as usize / 32]).extend(1.0).to_array().map(|it| half::f16::from_f32(it).to_bits())
    };
    let gpu = Gpu::default();
    let cube = gpu.image(vk::Format::R16G16B16A16_SFLOAT, [32, 32]).cube().with(&grid([32, 32 * 6], position));
    let sample = |directions: &[Vec4]| {
        look_up(&gpu, "samplerCube", cube.sampled(linear()), "textureLod(t, x.xyz, 0.0)", directions)
    };

    let directions: Vec<Vec4> = bytemuck::pod_collect_to_vec(&Random(3).floats(2000, -3.0, 3.0));
    let on_cube = directions.iter().map(|it| (it.truncate() / it.truncate().abs().max_element()).extend(1.0));
    assert_near(&sample(&directions), &Vec::from_iter(on_cube), 0.025);
    // On an edge, half of the weight is a texel of each face.
    let edges = [vec3(1.0, 1.0, 0.0), vec3(-1.0, 0.0, 1.0), vec3(0.0, -1.0, -1.0)];
    assert_near(&sample(&edges.map(|it| it.extend(0.0))), &edges.map(|it| (it * 63.0 / 64.0).extend(1.0)), 0.002);
}

#[test]
fn a_quarter_of_the_way_from_red_to_green_rounds_correctly() {
    let fragment = "
        layout(binding = 0) uniform sampler2D image;
        layout(location = 0) out vec4 result;
        void main() { result = texture(image, vec2(0.375, 0.5)); }";
    for cpu in ["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"] {
        isolated(&[("SCORIA_CPU", cpu), ("SCORIA_TIER", "jit")], || {
            let gpu = Gpu::default();
            let texture = gpu.image(RGBA8, [2, 1]).with(&[[255u8, 0, 0, 255], [0, 255, 0, 255]]);
            let target = gpu.image(RGBA8, [1, 1]).build();
            fill(&gpu, &Pass::new(&[target.loaded()]), fragment, &[texture.sampled(linear())]);
            assert_eq!(target.read::<[u8; 4]>(), [[191, 64, 0, 255]]);
        });
    }
}

/// A fragment shader that outputs `expression` of the `sampler2D t` and of `uv`.
fn textured(expression: &str) -> String {
    format!(
        "layout(binding = 0) uniform sampler2D t;
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 result;
        void main() {{ result = {expression}; }}"
    )
}

#[test]
fn a_tiny_texture_magnified_256_times_is_a_smooth_ramp() {
    let gpu = Gpu::default();
    let texture = gpu.image(RGBA8, [2, 2]).with(&grid([2, 2], |x, y| [255 * x as u8, 255 * y as u8, 0, 255]));
    let target = gpu.image(RGBA8, [512, 512]).build();
    fill(&gpu, &Pass::new(&[target.loaded()]), &textured("texture(t, uv)"), &[texture.sampled(linear())]);
    let ramp = |pixel: u32| (((pixel as f32 + 0.5) / 256.0 - 0.5).clamp(0.0, 1.0) * 255.0).round() / 255.0;
    assert_near(
        &from_unorm8s(&target.read()),
        &grid([512, 512], |x, y| vec4(ramp(x), ramp(y), 0.0, 1.0)),
        1.01 / 255.0,
    );
}

/// A 256×128 image in which the red of each level is 32 times its number, of 255.
fn numbered_levels(gpu: &Gpu) -> Image<'_> {
    let image = gpu.image(RGBA8, EXTENT).mipmapped().build();
    for level in 0..image.info.mip_levels {
        let vk::Extent3D { width, height, .. } = image.extent(level);
        image.write(level, &grid([width, height], |_, _| [(level * 32).min(255) as u8, 0, 0, 255]));
    }
    image
}

fn level_color(level: f32) -> Vec4 {
    RED.with_x(level * 32.0 / 255.0)
}

#[test]
fn explicit_levels_obey_the_sampler_and_the_view() {
    let gpu = Gpu::default();
    let image = numbered_levels(&gpu);
    let levels = [-2.0, 0.0, 0.25, 1.75, 3.0, 4.375, 6.625];
    let check = |binding, expected: fn(f32) -> f32| {
        let results = look_up(&gpu, "sampler2D", binding, "textureLod(t, vec2(0.3), x.x)", &levels.map(Vec4::splat));
        assert_near(&results, &levels.map(|level| level_color(expected(level))), TOLERANCE);
    };
    check(image.sampled(linear()), |level| level.max(0.0));
    check(image.sampled(nearest()), |level| level.max(0.0).round());
    check(image.sampled(linear().mip_lod_bias(1.0).min_lod(0.5).max_lod(5.0)), |level| (level + 1.0).clamp(0.5, 5.0));
    let part = image.view_with(|view| view.subresource_range(image.whole().base_mip_level(2).level_count(3)));
    check(Binding::texture(part, gpu.sampler(linear())), |level| 2.0 + level.clamp(0.0, 2.0));
}

#[test]
fn derivatives_choose_the_level() {
    let gpu = Gpu::default();
    let bindings = [numbered_levels(&gpu).sampled(linear())];
    for (expression, level) in [
        ("texture(t, uv * 0.5)", 0.0),
        ("texture(t, uv * vec2(2.0, 8.0))", 3.0),
        ("texture(t, uv * 3.0, 1.5)", 3f32.log2() + 1.5),
        ("textureProj(t, vec3(uv, 0.25))", 2.0),
        ("textureGrad(t, uv, vec2(0.0, 0.125), vec2(0.01, 0.0))", 4.0),
        ("vec4(textureQueryLod(t, uv * 32.0).y * 32.0 / 255.0, 0.0, 0.0, 1.0)", 5.0),
    ] {
        println!("{expression}");
        let picture = on_canvas(&gpu, |pass| fill(&gpu, pass, &textured(expression), &bindings));
        assert_near(&picture, &at_centers(|_| level_color(level)), 4.0 / 255.0);
    }
}

#[test]
fn anisotropic_filtering_keeps_the_detail_across_the_footprint() {
    let gpu = Gpu::default();
    // Level stripes of four rows, over upright stripes of one column.
    let stripes = grid(EXTENT, |x, y| [if y / 4 % 2 == 0 { 255u8 } else { 0 }, 255 * (x % 2) as u8, 0, 255]);
    let image = gpu.image(RGBA8, EXTENT).mipmapped().with(&stripes);
    image.generate_mipmaps();
    let squeezed = textured("texture(t, vec2(uv.x * 16.0, uv.y))");
    let draw = |sampler| on_canvas(&gpu, |pass| fill(&gpu, pass, &squeezed, &[image.sampled(sampler)]));
    let repeating = linear().address_mode_u(Address::REPEAT);
    assert_near(&draw(repeating), &at_centers(|_| vec4(0.5, 0.5, 0.0, 1.0)), 0.02);

    let sharp = draw(repeating.anisotropy_enable(true).max_anisotropy(16.0));
    for (row, red) in [(1, 1.0), (6, 0.0), (66, 1.0), (125, 0.0)] {
        assert_near(&sharp[row * 256..][..256], &[vec4(red, 0.5, 0.0, 1.0); 256], 0.26);
    }
}

#[test]
fn depth_is_compared_before_it_is_filtered() {
    let (gpu, depths) = (Gpu::default(), [0.25f32, 0.75]);
    let image = gpu.image(vk::Format::D32_SFLOAT, [2, 1]).with(&depths);
    let references = [0.0, 0.25, 0.5, 0.75, 1.0];
    let points = references.map(|reference| vec4(0.375, 0.5, reference, 0.0));
    for (compare, passes) in COMPARE_OPS {
        println!("{compare:?}");
        let binding = image.sampled(linear().compare_enable(true).compare_op(compare));
        let share = |reference| {
            0.75 * f32::from(passes(&reference, &depths[0])) + 0.25 * f32::from(passes(&reference, &depths[1]))
        };
        let results = look_up(&gpu, "sampler2DShadow", binding, "textureLod(t, x.xyz, 0.0)", &points);
        assert_near(&results, &references.map(|reference| Vec4::splat(share(reference))), TOLERANCE);
    }
}

#[test]
fn fetches_gathers_offsets_and_queries_address_single_texels() {
    let (gpu, texels) = (Gpu::default(), Texels::new(uvec3(9, 6, 1)));
    let image = gpu.image(RGBA8, [9, 6]).mipmapped().with(&texels.bytes);
    let points = grid([9, 6], |x, y| vec4(x as f32, y as f32, 0.0, 0.0));
    type Neighbors<'a> = &'a dyn Fn(i32, i32) -> Vec4;
    let check = |sampler, expression: &str, expected: fn(Neighbors) -> Vec4| {
        println!("{expression}");
        let near = |at: &Vec4| {
            expected(&|x, y| texels.fetch(at.truncate().as_ivec3() + ivec3(x, y, 0), Address::CLAMP_TO_EDGE))
        };
        let results = look_up(&gpu, "sampler2D", image.sampled(sampler), expression, &points);
        assert_near(&results, &Vec::from_iter(points.iter().map(near)), 1e-4);
    };
    check(linear(), "texelFetch(t, ivec2(x.xy), 0)", |texel| texel(0, 0));
    check(nearest(), "textureLodOffset(t, (x.xy + 0.5) / vec2(9, 6), 0.0, ivec2(-2, 3))", |texel| texel(-2, 3));
    check(linear(), "textureGather(t, (x.xy + 1.0) / vec2(9, 6), 2)", |texel| {
        vec4(texel(0, 1).z, texel(1, 1).z, texel(1, 0).z, texel(0, 0).z)
    });
    check(linear(), "textureSize(t, 1), textureQueryLevels(t), 0", |_| vec4(4.0, 3.0, 4.0, 0.0));

    let unnormalized = nearest().max_lod(0.0).unnormalized_coordinates(true);
    let first_level = image.view_with(|view| view.subresource_range(image.whole().level_count(1)));
    let binding = Binding::texture(first_level, gpu.sampler(unnormalized));
    assert_near(
        &look_up(&gpu, "sampler2D", binding, "textureLod(t, x.xy + 0.5, 0.0)", &points),
        &from_unorm8s(&texels.bytes),
        1e-4,
    );
}

#[test]
fn a_view_swizzles_its_channels() {
    use vk::ComponentSwizzle as Swizzle;
    let gpu = Gpu::default();
    let image = gpu.image(RGBA32F, [1, 1]).with(&[GREEN.with_w(7.0)]);
    let components = vk::ComponentMapping { r: Swizzle::A, g: Swizzle::ZERO, b: Swizzle::G, a: Swizzle::ONE };
    let binding = Binding::texture(image.view_with(|view| view.components(components)), gpu.sampler(nearest()));
    assert_eq!(
        look_up(&gpu, "sampler2D", binding, "textureLod(t, x.xy, 0.0)", &[Vec4::ZERO]),
        [vec4(7.0, 0.0, 1.0, 1.0)]
    );
}
