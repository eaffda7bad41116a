//! Lookups in a texture whose texels say where they are: 1000 × the layer + 100 × the level + 10 × y + x.

use std::sync::Arc;

use scoria_driver::host::{self, Arguments, vk};
use scoria_driver::tgsi::Resource;
use scoria_driver::{Format, Image, ImageInfo, ImageView, Memory, Sampler, SamplerInfo, Stage, ViewInfo, transfer};

use crate::run::{DEVICE, arguments, shade};

const LEVELS: u32 = 3;
const LAYERS: u32 = 12;

/// It is 4 by 4. As a depth texture, it holds the same numbers over 65,536. Its green is minus its red.
fn texture(format: vk::Format) -> Arc<ImageView> {
    let format = Format::of(format).unwrap();
    let image = Image::new(&ImageInfo {
        image_type: vk::ImageType::TYPE_2D,
        format,
        extent: vk::Extent3D { width: 4, height: 4, depth: 1 },
        levels: LEVELS,
        layers: LAYERS,
        samples: 1,
        linear: false,
        is_attachment_only: false,
        flags: vk::ImageCreateFlags::CUBE_COMPATIBLE,
    })
    .unwrap();
    image.bind(Memory::allocate(image.size()).unwrap(), 0).unwrap();
    for level in 0..LEVELS {
        let side = 4 >> level;
        let name = |at: u32| (at / (side * side) * 1000 + level * 100 + at / side % side * 10 + at % side) as f32;
        let texel = |name: f32| if format.is_color() { vec![name, -name] } else { vec![name / 65536.0] };
        let texels: Vec<f32> = (0..side * side * LAYERS).map(name).flat_map(texel).collect();
        let layers =
            vk::ImageSubresourceLayers::default().aspect_mask(format.aspects).mip_level(level).layer_count(LAYERS);
        let region =
            vk::BufferImageCopy::default().image_subresource(layers).image_extent(image.info.level_extent(level));
        transfer::copy_buffer_to_image(&DEVICE, &host::buffer(&DEVICE, &texels).unwrap(), &image, &[region]).unwrap();
    }
    let range =
        vk::ImageSubresourceRange::default().aspect_mask(format.aspects).level_count(LEVELS).layer_count(LAYERS);
    let info = ViewInfo::new(vk::ImageViewType::TYPE_2D_ARRAY, format, range);
    ImageView::new(&DEVICE, image, &info).unwrap()
}

/// Unit 1 has the colours, and unit 2 the depths, which pass if the reference is less.
fn units() -> Arguments {
    let mut arguments = arguments();
    for (unit, format, compare) in
        [(1, vk::Format::R32G32_SFLOAT, None), (2, vk::Format::D32_SFLOAT, Some(vk::CompareOp::LESS))]
    {
        let sampler = Sampler::new(&DEVICE, &SamplerInfo { max_lod: 9.0, compare, ..Default::default() }).unwrap();
        arguments.set_view(Resource::Views.binding(Stage::Fragment), unit, texture(format)).unwrap();
        arguments.set_sampler(Resource::Samplers.binding(Stage::Fragment), unit, sampler).unwrap();
    }
    arguments
}

/// The pixel at 3, 1 of a target as large as the texture, after a lookup into `OUT[0]`.
fn look_up(immediates: &[&str], instruction: &str) -> [f32; 4] {
    let immediates: String = immediates.iter().map(|immediate| format!("IMM {immediate}\n")).collect();
    let views = "DCL SAMP[1..2]  DCL SVIEW[1], 2D_ARRAY, FLOAT  DCL SVIEW[2], 2D, FLOAT";
    shade(units(), [4, 4], &format!("{views}\n{immediates}{instruction}"))[7]
}

#[test]
fn lookups_read_the_texel_that_their_operands_name() {
    let (texel_2_1, cube_minus_z) = ("FLT32 {0.625, 0.375, 3, 1}", "FLT32 {-0.3, -0.3, -1, 1}");
    let cases: &[(&[&str], &str, f32)] = &[
        (&[], "TEX OUT[0], IN[0], SAMP[1], 2D", 13.0),
        (&[], "TEX OUT[0], IN[0], SAMP[1], 1D", 3.0),
        (&[texel_2_1], "TEX OUT[0], IMM[0], SAMP[1], 2D_ARRAY", 3012.0),
        (&[texel_2_1], "TEX OUT[0], IMM[0].xzzz, SAMP[1], 1D_ARRAY", 3002.0),
        (&[cube_minus_z], "TEX OUT[0], IMM[0], SAMP[1], CUBE", 5022.0),
        (&[cube_minus_z], "TEX OUT[0], IMM[0], SAMP[1], CUBEARRAY", 11022.0),
        (&["FLT32 {2.5, 1.5}"], "TEX OUT[0], IMM[0], SAMP[1], RECT", 12.0),
        (&["INT32 {-2, 1}"], "TEX OUT[0], IN[0], SAMP[1], 2D, IMM[0].xyz", 21.0),
        (&["INT32 {1}"], "DCL ADDR[0]  UARL ADDR[0].x, IMM[0].x  TEX OUT[0], IN[0], SAMP[ADDR[0].x], 2D", 13.0),
        (&[], "ADD TEMP[0], IN[0], IN[0]  TEX OUT[0], TEMP[0], SAMP[1], 2D", 111.0),
        (&[], "ADD TEMP[0], IN[0], IN[0]  TEX_LZ OUT[0], TEMP[0], SAMP[1], 2D", 33.0),
        (&["FLT32 {1.25, 0.75, 0, 2}"], "TXP OUT[0], IMM[0], SAMP[1], 2D", 12.0),
        (&[], "TXB OUT[0], IN[0], SAMP[1], 2D", 101.0),
        (&[texel_2_1], "TXB2 OUT[0], IN[0], IMM[0].w, SAMP[1], 2D", 101.0),
        (&[texel_2_1], "TXL OUT[0], IMM[0], SAMP[1], 2D_ARRAY", 3101.0),
        (&[cube_minus_z, "FLT32 {2}"], "TXL2 OUT[0], IMM[0], IMM[1], SAMP[1], CUBEARRAY", 11200.0),
        (&["FLT32 {0.5, 0}"], "TXD OUT[0], IN[0], IMM[0].xy, IMM[0].yx, SAMP[1], 2D", 101.0),
        (&["INT32 {1, 0, 7, 1}"], "TXF OUT[0], IMM[0], SAMP[1], 2D_ARRAY", 7101.0),
        (&["INT32 {1, 0, 4, 1}"], "TXF OUT[0], IMM[0], SAMP[1], CUBE", 4101.0),
        (&["INT32 {1, 0, 7, 1}"], "TXF_LZ OUT[0], IMM[0], SAMP[1], 2D, IMM[0].xxx", 12.0),
        (&[texel_2_1], "SAMPLE OUT[0], IMM[0], SVIEW[1].yxxx, SAMP[1]", -3012.0),
        (&[texel_2_1], "SAMPLE_B OUT[0], IN[0].xyyy, SVIEW[1], SAMP[1], IMM[0].w", 101.0),
        (&[texel_2_1], "SAMPLE_L OUT[0], IMM[0], SVIEW[1], SAMP[1], IMM[0].z", 3200.0),
        (&[texel_2_1, "FLT32 {0.5}"], "SAMPLE_D OUT[0], IMM[0], SVIEW[1], SAMP[1], IMM[1].xy, IMM[1].yx", 3101.0),
        (&["INT32 {1, 0, 7, 1}"], "SAMPLE_I OUT[0], IMM[0], SVIEW[1]", 7101.0),
        (&["INT32 {1, 2, 7, 1}", "INT32 {0}"], "SAMPLE_I_MS OUT[0], IMM[0], SVIEW[1], IMM[1]", 7021.0),
    ];
    for &(immediates, instruction, expected) in cases {
        assert_eq!(look_up(immediates, instruction)[0], expected, "{instruction}");
    }
}

#[test]
fn shadow_lookups_find_their_reference() {
    // Each compares with the texel that it names, from just below and from just above.
    for (coordinates, instruction, texel) in [
        ("0.625, 0.375, #, 9", "TEX OUT[0], IMM[0], SAMP[2], SHADOW2D", 12.0),
        ("0.625, 9, #, 9", "TEX OUT[0], IMM[0], SAMP[2], SHADOW1D", 2.0),
        ("0.625, 0.375, 3, #", "TEX OUT[0], IMM[0], SAMP[2], SHADOW2D_ARRAY", 3012.0),
        ("-0.3, -0.3, -1, #", "TEX OUT[0], IMM[0], SAMP[2], SHADOWCUBE", 5022.0),
        ("-0.3, -0.3, -1, 1", "TEX2 OUT[0], IMM[0], IMM[1], SAMP[2], SHADOWCUBEARRAY", 11022.0),
        ("0.625, 0.375, #, 1", "TXL OUT[0], IMM[0], SAMP[2], SHADOW2D", 101.0),
        ("0.625, 0.375, 9, 9", "SAMPLE_C OUT[0], IMM[0], SVIEW[2], SAMP[2], IMM[1]", 12.0),
        ("0.625, 0.375, 9, 9", "SAMPLE_C_LZ OUT[0], IMM[0], SVIEW[2], SAMP[2], IMM[1]", 12.0),
    ] {
        let passes = [-0.5, 0.5].map(|step: f32| {
            let reference = ((texel + step) / 65536.0).to_string();
            let immediates =
                [format!("FLT32 {{{}}}", coordinates.replace('#', &reference)), format!("FLT32 {{{reference}}}")];
            look_up(&[&immediates[0], &immediates[1]], instruction)[0]
        });
        assert_eq!(passes, [1.0, 0.0], "{instruction}");
    }
}

#[test]
fn gathers_take_their_component_from_a_source_or_a_swizzle() {
    let (reds, immediates) = ([21.0, 22.0, 12.0, 11.0], ["FLT32 {0.5, 0.5}", "INT32 {0, 1, -1}"]);
    let gather = |instruction| look_up(&immediates, instruction);
    assert_eq!(gather("TG4 OUT[0], IMM[0], IMM[1].x, SAMP[1], 2D"), reds);
    assert_eq!(gather("TG4 OUT[0], IMM[0], IMM[1].y, SAMP[1], 2D"), reds.map(|red| -red));
    assert_eq!(gather("TG4 OUT[0], IMM[0], NULL[0].x, SAMP[1].y, 2D"), reds.map(|red| -red));
    assert_eq!(gather("GATHER4 OUT[0], IMM[0], SVIEW[1], SAMP[1]"), reds);
    let four_offsets = "TG4 OUT[0], IMM[0], IMM[1].x, SAMP[1], 2D, IMM[1].xxx, IMM[1].yxx, IMM[1].zzx, IMM[1].xyx";
    assert_eq!(gather(four_offsets), [11.0, 12.0, 0.0, 21.0]);
}

#[test]
fn queries_give_sizes_and_levels() {
    let integers = |query: &str| look_up(&["INT32 {1}"], &format!("{query}  I2F OUT[0], TEMP[0]"));
    assert_eq!(integers("TXQ TEMP[0], IMM[0], SAMP[1], 2D"), [2.0, 2.0, 0.0, 3.0]);
    assert_eq!(integers("TXQ TEMP[0], IMM[0].y, SAMP[1], CUBEARRAY"), [4.0, 4.0, 2.0, 3.0]);
    assert_eq!(integers("SVIEWINFO TEMP[0], IMM[0].x, SVIEW[1]"), [2.0, 2.0, 12.0, 3.0]);
    assert_eq!(integers("TXQS TEMP[0].x, SAMP[1], 2D_MSAA"), [1.0, 0.0, 0.0, 0.0]);
    for query in ["LODQ OUT[0], TEMP[0], SAMP[1], 2D", "LOD OUT[0], TEMP[0], SVIEW[1], SAMP[1]"] {
        assert_eq!(look_up(&["FLT32 {16}"], &format!("MUL TEMP[0], IN[0], IMM[0].x  {query}")), [2.0, 4.0, 0.0, 0.0]);
    }
}
