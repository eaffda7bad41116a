//! The sRGB transfer function, as minimax polynomials that stay within a tenth of an 8-bit step.

use scoria_translate::Val;

/// The curved part of the decoding, in rising powers of the encoded value. They sum to exactly one.
const DECODE: [f64; 5] = [0.001_132_19, 0.026_323_28, 0.572_798_14, 0.502_620_84, -0.102_874_4];

/// The curved part of the encoding, in rising powers of the linear value's fourth root.
const ENCODE: [f64; 5] = [-0.064_611_5, 0.196_135_61, 1.122_682_15, -0.335_501_98, 0.081_330_08];

/// Decodes `value / full`. Scaling the coefficients saves scaling the value.
pub fn to_linear(value: Val, full: f64) -> Val {
    let curve = polynomial(value, std::array::from_fn(|power| DECODE[power] / full.powi(power as i32)));
    value.le(0.04045 * full).select(value * (1.0 / (12.92 * full)), curve)
}

/// Encodes a value between zero and one, and scales it so that one gives `full`.
pub fn from_linear(linear: Val, full: f64) -> Val {
    let curve = polynomial(linear.sqrt().sqrt(), ENCODE.map(|coefficient| coefficient * full));
    linear.le(0.003_130_8).select(linear * (12.92 * full), curve)
}

fn polynomial(x: Val, [rest @ .., highest]: [f64; 5]) -> Val {
    rest.iter().rfold(x.like(highest), |sum, &coefficient| sum.mul_add(x, coefficient))
}
