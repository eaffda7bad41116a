use ash::vk::{self, Format as F};
use scoria_translate::Builder;

use super::{Format, Numeric};

fn decode(format: &Format, words: [u32; 4]) -> [u32; 4] {
    let b = Builder::new(1);
    format.unpack(&words.map(|word| b.u32(word))).map(|component| component.constant().unwrap() as u32)
}

fn encode(format: F, color: [f32; 4]) -> u32 {
    Format::known(format).encode(color.map(f32::to_bits))[0]
}

#[test]
fn the_table_agrees_with_the_names() {
    for format in Format::all().filter(|format| format.is_color() && !format.is_compressed()) {
        let name = format!("{format:?}");
        let [layout, class, ..] = name.split('_').collect::<Vec<_>>()[..] else { panic!("{name} has no class") };
        assert!(class.contains(&format!("{:?}", format.numeric).to_uppercase()), "{name}");
        let mut fields: Vec<_> =
            format.fields.iter().zip("RGBA".chars()).filter_map(|(f, c)| Some(((*f)?, c))).collect();
        fields.sort_by_key(|(field, _)| field.offset);
        if name.contains("PACK") {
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
    for format in Format::all().filter(|format| format.encoding == super::Encoding::Fields) {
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
        assert!(ones.iter().all(|&bits| f32::from_bits(bits) == 1.0), "{format:?}");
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
