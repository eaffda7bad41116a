//! The circular functions and their inverses.

use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, PI};

use super::{copy_sign, in_f32, polynomial, resize_float, saturate_to};
use crate::{Type, Val};

/// `sin(r) / r` in `r²`, for `r` within a quarter turn, to a relative error of 7e-9.
const SIN: [f64; 5] = [1.0, -0.166_666_597_1, 0.008_333_066_478, -0.000_198_096_022_4, 2.605_780_537e-6];

/// `cos(r)` in `r²`, for `r` within a quarter turn, to an error of 6e-8.
const COS: [f64; 5] = [1.0, -0.499_999_314_5, 0.041_663_989_42, -0.001_385_592_739, 2.319_438_681e-5];

/// `atan(r) / r` in `r²`, for `r` in [0, 1], to a relative error of 6e-6.
const ATAN: [f64; 6] = [1.0, -0.333_088_994, 0.196_183_070_5, -0.122_514_940_8, 0.058_770_164_85, -0.013_955_065_05];

/// An angle, as a whole number of half turns and the rest.
struct Reduced<'b> {
    rest: Val<'b>,
    /// The sign bit, set if the number of half turns is odd.
    sign: Val<'b>,
}

impl<'b> Reduced<'b> {
    fn new(angle: Val<'b>) -> Self {
        /// Adding this rounds to a whole number, and leaves that in the low bits.
        const ROUNDER: f64 = (3 << 22) as f64;
        const PI_HIGH: f64 = PI as f32 as f64;
        let biased = angle.mul_add(FRAC_1_PI, ROUNDER);
        let half_turns = biased - ROUNDER;
        let rest = half_turns.mul_add(PI_HIGH - PI, half_turns.mul_add(-PI_HIGH, angle));
        Self { rest, sign: biased.to_bits() << 31 }
    }

    fn sin(&self) -> Val<'b> {
        polynomial(self.rest * self.rest, &SIN) * self.rest
    }

    fn cos(&self) -> Val<'b> {
        polynomial(self.rest * self.rest, &COS)
    }

    /// The clamp also bounds the result for angles too large to reduce.
    fn restore(&self, value: Val<'b>) -> Val<'b> {
        saturate_to((value.to_bits() ^ self.sign).bitcast(Type::F32), -1.0, 1.0)
    }
}

pub fn sin(angle: Val<'_>) -> Val<'_> {
    in_f32(angle, |angle| {
        let reduced = Reduced::new(angle);
        reduced.restore(reduced.sin())
    })
}

pub fn cos(angle: Val<'_>) -> Val<'_> {
    in_f32(angle, |angle| {
        let reduced = Reduced::new(angle);
        reduced.restore(reduced.cos())
    })
}

pub fn tan(angle: Val<'_>) -> Val<'_> {
    in_f32(angle, |angle| {
        let reduced = Reduced::new(angle);
        reduced.sin() / reduced.cos()
    })
}

/// The angle of a point in the first quadrant, other than the origin and the infinite corner.
fn quadrant_angle<'b>(y: Val<'b>, x: Val<'b>) -> Val<'b> {
    let ratio = x.min(y) / y.max(x);
    let angle = polynomial(ratio * ratio, &ATAN) * ratio;
    y.gt(x).select(FRAC_PI_2 - angle, angle)
}

pub fn atan(slope: Val<'_>) -> Val<'_> {
    in_f32(slope, |slope| copy_sign(quadrant_angle(slope.abs(), slope.like(1)), slope))
}

/// The origin gives zero.
pub fn atan2<'b>(y: Val<'b>, x: Val<'b>) -> Val<'b> {
    let x = resize_float(x, Type::F32);
    in_f32(y, |y| {
        let on_diagonal = x.equals(0.0).select(x.like(0), FRAC_PI_4);
        let angle = y.abs().equals(x.abs()).select(on_diagonal, quadrant_angle(y.abs(), x.abs()));
        copy_sign(x.lt(0.0).select(PI - angle, angle), y)
    })
}

/// The third side of a right triangle whose hypotenuse is one.
fn other_side(side: Val<'_>) -> Val<'_> {
    side.mul_add(-side, 1.0).sqrt()
}

pub fn asin(sine: Val<'_>) -> Val<'_> {
    in_f32(sine, |sine| copy_sign(quadrant_angle(sine.abs(), other_side(sine)), sine))
}

pub fn acos(cosine: Val<'_>) -> Val<'_> {
    in_f32(cosine, |cosine| atan2(other_side(cosine), cosine))
}
