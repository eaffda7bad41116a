use ash::vk::{self, Format as F};
use scoria_translate::Builder;

use super::{Encoding, Format, Numeric};

fn decode(format: &Format, words: [u32; 4]) -> [u32; 4] {
    let b = Builder::new(1);
    format.unpack(&words.map(|word| b.u32(word))).map(|component| component.constant().unwrap() as u32)
}

fn encode(format: F, color: [f32; 4]) -> u32 {
    Format::known(format).encode(color.map(f32::to_bits))[0]
}

#[test]
fn the_table_agrees_with_the_names() {
    let is_plain =
        |format: &Format| format.is_color() && matches!(format.encoding, Encoding::Fields | Encoding::SharedExponent);
    for format in Format::all().filter(|format| is_plain(format)) {
        let name = format!("{format:?}").replace("X6", "").replace("X4", "");
        let [layout, class, ..] = name.split('_').collect::<Vec<_>>()[..] else { panic!("{name} has no class") };
        assert!(class.contains(&format!("{:?}", format.numeric).to_uppercase()), "{name}");
        let mut fields: Vec<_> =
            format.fields.iter().zip("RGBA".chars()).filter_map(|(f, c)| Some(((*f)?, c))).collect();
        fields.sort_by_key(|(field, _)| field.offset);
        if name.contains("_PACK") {
            fields.reverse();
        }
        let spelt: String = fields.iter().map(|(field, letter)| format!("{letter}{}", field.bits)).collect();
        assert_eq!(spelt, layout.trim_start_matches("E5"));
    }
}

#[test]
fn known_colours_pack_to_known_words() {
    assert_eq!(encode(F::B8G8R8A8_UNORM, [1.0, 0.25, 0.0, 0.6]), 0x99ff_4000);
    assert_eq!(encode(F::R8G8B8A8_SRGB, [0.2, 2.0, f32::NAN, 0.2]), 0x3300_ff7c);
    assert_eq!(encode(F::R8G8B8A8_SNORM, [-2.0, 1.0, f32::NAN, -0.25]), 0xe000_7f81);
    assert_eq!(encode(F::R5G6B5_UNORM_PACK16, [1.0, 0.0, 0.1, 0.0]), 0xf803);
    assert_eq!(encode(F::R16G16_SFLOAT, [1.0, -2.0, 0.0, 0.0]), 0xc000_3c00);
    assert_eq!(encode(F::B10G11R11_UFLOAT_PACK32, [1e9, -1.0, f32::INFINITY, 0.0]), 0xf800_07bf);
    assert_eq!(encode(F::E5B9G9R9_UFLOAT_PACK32, [0.9999, 0.5, 0.0, 0.0]), 16 << 27 | 128 << 9 | 256);
    assert_eq!(encode(F::X8_D24_UNORM_PACK32, [1.0; 4]), 0x00ff_ffff);
    assert_eq!(Format::known(F::R8G8_SINT).encode([-300i32 as u32, 300, 0, 0])[0], 0x7f80);
}

#[test]
fn texels_survive_unpacking_and_packing() {
    for format in Format::all().filter(|format| format.encoding == Encoding::Fields) {
        for step in 0..=255u32 {
            let used = format.component_bits(vk::ColorComponentFlags::RGBA);
            let words = used.map(|bits| (step * 0x0101_0101) & bits);
            let components = decode(format, words);
            // Two texels mean -1, and many mean NaN.
            let is_ambiguous = |bits: &u32| f32::from_bits(*bits).is_nan() || f32::from_bits(*bits) == -1.0;
            if format.is_integer() || !components.iter().any(is_ambiguous) {
                assert_eq!(format.encode(components), words, "{format:?}");
            }
        }
    }
}

#[test]
fn full_fields_are_exactly_one() {
    let is_normalised = |format: &&Format| matches!(format.numeric, Numeric::Unorm | Numeric::Srgb);
    for format in Format::all().filter(is_normalised) {
        let ones = &decode(format, [u32::MAX; 4])[..format.component_count()];
        assert!(
            ones.iter().zip(format.fields).all(|(&bits, field)| field.is_none() || f32::from_bits(bits) == 1.0),
            "{format:?}"
        );
    }
}

#[test]
fn srgb_stays_within_a_tenth_of_a_step() {
    let encoded =
        |linear: f64| if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    for step in 0..=255u32 {
        let linear = f32::from_bits(decode(Format::known(F::R8_SRGB), [step, 0, 0, 0])[0]);
        assert!((encoded(linear.into()) * 255.0 - f64::from(step)).abs() < 0.1, "{step} decodes to {linear}");
    }
    for linear in (0..=4000u16).map(|step| (f32::from(step) / 4000.0).powi(2)) {
        let step = encode(F::R8_SRGB, [linear; 4]);
        assert!((encoded(linear.into()) * 255.0 - f64::from(step)).abs() < 0.52, "{linear} encodes to {step}");
    }
}

fn decoded<const BYTES: usize>(format: F, block: &[u8], pitch: usize) -> [u8; BYTES] {
    let mut texels = [0; BYTES];
    Format::known(format).codec().unwrap().decode(block, &mut texels, pitch);
    texels
}

#[test]
fn astc_blends_its_endpoints_by_its_weights() {
    // A 4x4 grid of two-bit weights, of which the first three rise, between the colours (0, 10, 20) and (64, 74, 84).
    let endpoints = u128::from(u64::from_le_bytes([0, 64, 10, 74, 20, 84, 0, 0]));
    let block = 0x42 | 8 << 13 | endpoints << 17 | 0b11_10_01u128.reverse_bits();
    let texels = decoded::<64>(F::ASTC_4X4_UNORM_BLOCK, &block.to_le_bytes(), 16);
    assert_eq!(texels.as_chunks().0[..4], [[21, 31, 41, 255], [43, 53, 63, 255], [64, 74, 84, 255], [0, 10, 20, 255]]);
    assert_eq!(decoded::<64>(F::ASTC_4X4_UNORM_BLOCK, &[0; 16], 16)[..4], [255, 0, 255, 255]);
}

#[test]
fn eac_keeps_all_eleven_bits() {
    // The base is 100 * 8 + 4, and the first two rows add modifiers of 2 and -3.
    let texels = decoded::<32>(F::EAC_R11_UNORM_BLOCK, &[100, 0, 0b1000_0000, 0, 0, 0, 0, 0], 8);
    assert_eq!([0, 8].map(|at| u16::from_le_bytes([texels[at], texels[at + 1]]) >> 5), [806, 801]);
}

#[test]
fn any_block_decodes_to_its_own_texels_alone() {
    let mut bits = 1u128;
    for format in Format::all().filter(|format| format.is_compressed()) {
        let [width, height] = format.block_size().map(|size| size as usize);
        let row = width * format.decoded().bytes as usize;
        for _ in 0..2000 {
            bits = bits.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645).wrapping_add(1);
            let texels = decoded::<1024>(format.vk, &(bits ^ bits >> 64).to_le_bytes()[..format.bytes as usize], row);
            assert!(texels[row * height..].iter().all(|&byte| byte == 0), "{format:?}");
        }
    }
}
