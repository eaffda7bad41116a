//! The advanced blend operations: Porter and Duff's, and the blend modes of painting programs.

use ash::vk::{BlendOp as Op, BlendOverlapEXT};
use scoria_translate::Val;

use crate::AdvancedBlend;

type Rgb<'b> = [Val<'b>; 3];

pub fn is_advanced(op: Op) -> bool {
    (Op::ZERO_EXT.as_raw()..=Op::BLUE_EXT.as_raw()).contains(&op.as_raw())
}

/// A colour in both of its forms. The passes remove the one that goes unused.
#[derive(Clone, Copy)]
struct Paint<'b> {
    straight: Rgb<'b>,
    premultiplied: Rgb<'b>,
    alpha: Val<'b>,
}

impl<'b> Paint<'b> {
    fn new([red, green, blue, alpha]: [Val<'b>; 4], is_straight: bool) -> Self {
        let given = [red, green, blue];
        if is_straight {
            return Self { straight: given, premultiplied: given.map(|component| component * alpha), alpha };
        }
        let straight = given.map(|component| alpha.differs(0).select(component / alpha, 0));
        Self { straight, premultiplied: given, alpha }
    }
}

pub fn blend<'b>(op: Op, how: AdvancedBlend, source: [Val<'b>; 4], destination: [Val<'b>; 4]) -> [Val<'b>; 4] {
    let source = Paint::new(source, how.is_source_straight);
    let destination = Paint::new(destination, how.is_destination_straight);
    let color = [0, 1, 2].map(|component| {
        on_premultiplied(op, component, source, destination)
            .unwrap_or_else(|| by_overlap(op, how.overlap, component, source, destination))
    });
    let result = Paint::new([color[0].0, color[1].0, color[2].0, color[0].1], false);
    let [red, green, blue] = if how.is_destination_straight { result.straight } else { result.premultiplied };
    [red, green, blue, result.alpha]
}

/// One component of the result and its alpha, for the operations that take no account of overlap.
fn on_premultiplied<'b>(
    op: Op,
    component: usize,
    source: Paint<'b>,
    destination: Paint<'b>,
) -> Option<(Val<'b>, Val<'b>)> {
    let (s, d) = (source.premultiplied[component], destination.premultiplied[component]);
    let (sa, da) = (source.alpha, destination.alpha);
    let covered = (sa + da).min(1.0);
    Some(match op {
        Op::PLUS_EXT => (s + d, sa + da),
        Op::PLUS_CLAMPED_EXT => ((s + d).min(1.0), covered),
        Op::PLUS_CLAMPED_ALPHA_EXT => ((s + d).min(covered), covered),
        Op::PLUS_DARKER_EXT => ((covered - ((sa - s) + (da - d))).max(0.0), covered),
        Op::MINUS_EXT => (d - s, da - sa),
        Op::MINUS_CLAMPED_EXT => ((d - s).max(0.0), (da - sa).max(0.0)),
        Op::CONTRAST_EXT => (da * 0.5 + 2.0 * (d - da * 0.5) * (s - sa * 0.5), da),
        Op::INVERT_OVG_EXT => (sa * (1.0 - d) + (1.0 - sa) * d, sa + da - sa * da),
        Op::RED_EXT | Op::GREEN_EXT | Op::BLUE_EXT => {
            (if op == [Op::RED_EXT, Op::GREEN_EXT, Op::BLUE_EXT][component] { s } else { d }, da)
        }
        _ => return None,
    })
}

/// The same for the others, which divide a pixel into what both colours cover and what each covers alone.
fn by_overlap<'b>(
    op: Op,
    overlap: BlendOverlapEXT,
    component: usize,
    source: Paint<'b>,
    destination: Paint<'b>,
) -> (Val<'b>, Val<'b>) {
    let (sa, da) = (source.alpha, destination.alpha);
    let areas = match overlap {
        BlendOverlapEXT::CONJOINT => [sa.min(da), (sa - da).max(0.0), (da - sa).max(0.0)],
        BlendOverlapEXT::DISJOINT => [(sa + da - 1.0).max(0.0), sa.min(1.0 - da), da.min(1.0 - sa)],
        _ => [sa * da, sa * (1.0 - da), da * (1.0 - sa)],
    };
    let is_kept = match op {
        Op::ZERO_EXT => [false, false, false],
        Op::SRC_EXT | Op::DST_ATOP_EXT => [true, true, false],
        Op::DST_EXT | Op::SRC_ATOP_EXT | Op::INVERT_EXT | Op::INVERT_RGB_EXT => [true, false, true],
        Op::SRC_IN_EXT | Op::DST_IN_EXT => [true, false, false],
        Op::SRC_OUT_EXT => [false, true, false],
        Op::DST_OUT_EXT => [false, false, true],
        Op::XOR_EXT => [false, true, true],
        _ => [true; 3],
    };
    let (s, d) = (source.straight, destination.straight);
    let mixed = match op {
        Op::HSL_HUE_EXT => with_luminosity(with_saturation(s, d), d)[component],
        Op::HSL_SATURATION_EXT => with_luminosity(with_saturation(d, s), d)[component],
        Op::HSL_COLOR_EXT => with_luminosity(s, d)[component],
        Op::HSL_LUMINOSITY_EXT => with_luminosity(d, s)[component],
        _ => mix(op, s[component], d[component]),
    };
    let regions =
        areas.into_iter().zip([mixed, s[component], d[component]]).zip(is_kept).filter(|&(_, is_kept)| is_kept);
    regions.fold((sa.like(0), sa.like(0)), |(sum, alpha), ((area, color), _)| (color.mul_add(area, sum), alpha + area))
}

/// A component where both colours are.
fn mix<'b>(op: Op, s: Val<'b>, d: Val<'b>) -> Val<'b> {
    let (zero, one) = (s.like(0), s.like(1));
    let light = |chooser: Val<'b>| chooser.le(0.5).select(2.0 * s * d, 1.0 - 2.0 * (1.0 - s) * (1.0 - d));
    let dodge = |s: Val<'b>| s.lt(1.0).select((d / (1.0 - s)).min(1.0), one);
    let burn = |s: Val<'b>| s.gt(0.0).select(1.0 - ((1.0 - d) / s).min(1.0), zero);
    match op {
        Op::SRC_EXT | Op::SRC_OVER_EXT | Op::SRC_IN_EXT | Op::SRC_ATOP_EXT => s,
        Op::DST_EXT | Op::DST_OVER_EXT | Op::DST_IN_EXT | Op::DST_ATOP_EXT => d,
        Op::MULTIPLY_EXT => s * d,
        Op::SCREEN_EXT => s + d - s * d,
        Op::OVERLAY_EXT => light(d),
        Op::HARDLIGHT_EXT => light(s),
        Op::DARKEN_EXT => s.min(d),
        Op::LIGHTEN_EXT => s.max(d),
        Op::COLORDODGE_EXT => d.le(0.0).select(zero, dodge(s)),
        Op::COLORBURN_EXT => d.ge(1.0).select(one, burn(s)),
        Op::SOFTLIGHT_EXT => {
            let lighter = d.le(0.25).select(d * ((16.0 * d - 12.0) * d + 3.0), d.sqrt() - d);
            d + (2.0 * s - 1.0) * s.le(0.5).select(d * (1.0 - d), lighter)
        }
        Op::DIFFERENCE_EXT => (d - s).abs(),
        Op::EXCLUSION_EXT => s + d - 2.0 * s * d,
        Op::INVERT_EXT => 1.0 - d,
        Op::INVERT_RGB_EXT => s * (1.0 - d),
        Op::LINEARDODGE_EXT => (s + d).min(1.0),
        Op::LINEARBURN_EXT => (s + d - 1.0).max(0.0),
        Op::VIVIDLIGHT_EXT => s.lt(0.5).select(burn(2.0 * s), dodge(2.0 * s - 1.0)),
        Op::LINEARLIGHT_EXT => (2.0 * s + d - 1.0).clamp(0.0, 1.0),
        Op::PINLIGHT_EXT => (2.0 * s - 1.0).gt(d).select((2.0 * s - 1.0).max(0.0), d.min(2.0 * s)),
        Op::HARDMIX_EXT => (s + d).lt(1.0).select(zero, one),
        _ => zero,
    }
}

fn luminosity([red, green, blue]: Rgb<'_>) -> Val<'_> {
    red * 0.30 + green * 0.59 + blue * 0.11
}

fn extremes([red, green, blue]: Rgb<'_>) -> (Val<'_>, Val<'_>) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn with_saturation<'b>(base: Rgb<'b>, model: Rgb<'b>) -> Rgb<'b> {
    let ((low, high), (model_low, model_high)) = (extremes(base), extremes(model));
    base.map(|component| high.gt(low).select((component - low) * (model_high - model_low) / (high - low), 0))
}

/// What leaves the range of colours is drawn towards grey.
fn with_luminosity<'b>(base: Rgb<'b>, model: Rgb<'b>) -> Rgb<'b> {
    let shifted = base.map(|component| component + (luminosity(model) - luminosity(base)));
    let (grey, (low, high)) = (luminosity(shifted), extremes(shifted));
    shifted.map(|component| {
        let raised = low.lt(0.0).select(grey + (component - grey) * grey / (grey - low), component);
        high.gt(1.0).select(grey + (raised - grey) * (1.0 - grey) / (high - grey), raised)
    })
}
