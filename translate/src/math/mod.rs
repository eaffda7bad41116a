//! Formulas written once with the builder. Each meets Vulkan's precision rules in as few instructions as they allow.
//!
//! The transcendental functions take `F16` or `F32`, and work in `F32`. Their polynomials are minimax fits.

pub(crate) mod cooperative;
mod exponential;
mod float;
mod integer;
pub(crate) mod matrix;
pub mod packing;
mod trigonometric;
pub(crate) mod vector;

pub use exponential::*;
pub use float::*;
pub use integer::*;
pub use trigonometric::*;

use crate::ir::Convert;
use crate::{Type, Val};

/// Evaluates a polynomial whose constant term comes first.
fn polynomial<'b>(x: Val<'b>, coefficients: &[f64]) -> Val<'b> {
    let terms = coefficients.iter().rev().map(|&coefficient| x.like(coefficient));
    terms.reduce(|sum, coefficient| sum.mul_add(x, coefficient)).unwrap_or(x.like(0))
}

/// Converts between float types, rounding to nearest.
pub(crate) fn resize_float(x: Val<'_>, to: Type) -> Val<'_> {
    if (x.ty(), to) != (Type::F64, Type::F16) {
        return x.convert(Convert::FloatResize, to);
    }
    // The way leads through `F32`, where an odd last bit marks what is inexact, so that it cannot look like a tie.
    let single = narrow_towards_zero(x, Type::F32);
    let is_inexact = resize_float(single, Type::F64).differs(x);
    resize_float((single.to_bits() | is_inexact.resize(Type::I32)).bitcast(Type::F32), to)
}

/// Runs a single-precision formula on a float of any size.
fn in_f32<'b>(x: Val<'b>, formula: impl FnOnce(Val<'b>) -> Val<'b>) -> Val<'b> {
    resize_float(formula(resize_float(x, Type::F32)), x.ty())
}
