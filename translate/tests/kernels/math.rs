//! Compares the compiled formulas with `f64`, within the precision that Vulkan requires or better.

use std::f64::consts::PI;

use scoria_translate::{Type, Val, math};

use crate::{CPUS, WIDTH, run};

type Formula = fn(Val<'_>) -> Val<'_>;

const SAMPLES: usize = 1 << 16;

/// Runs a formula on each input, and checks that narrower CPUs give the same bits.
fn evaluate(formula: Formula, inputs: &[f32]) -> Vec<f32> {
    let [results, others @ ..] = CPUS.map(|cpu| {
        run(cpu, inputs, |b, numbers| {
            b.for_range(b.u32(0), inputs.len(), WIDTH, |first| {
                let offset = (first + b.lane()) * 4;
                numbers.store(offset, &[formula(numbers.load(Type::F32, offset))]);
            });
        })
    });
    let bits = |numbers: &[f32]| numbers.iter().map(|x| (!x.is_nan()).then_some(x.to_bits())).collect::<Vec<_>>();
    assert!(others.iter().all(|other| bits(other) == bits(&results)), "the result depends on the CPU");
    results
}

fn evenly(low: f64, high: f64) -> Vec<f32> {
    (0..=SAMPLES).map(|step| (low + (high - low) * step as f64 / SAMPLES as f64) as f32).collect()
}

/// Numbers spread evenly over the exponents.
fn magnitudes(low: f64, high: f64) -> Vec<f32> {
    evenly(low, high).into_iter().map(f32::exp2).collect()
}

fn ulp(x: f64) -> f64 {
    (x.abs().log2().floor().max(-126.0) - 23.0).exp2()
}

/// `bound` gives the error allowed for an input and its true result.
#[track_caller]
fn check(formula: Formula, truth: fn(f64) -> f64, inputs: Vec<f32>, bound: fn(f64, f64) -> f64) {
    for (&x, found) in inputs.iter().zip(evaluate(formula, &inputs)) {
        let wanted = truth(x.into());
        assert!(
            (f64::from(found) - wanted).abs() <= bound(x.into(), wanted),
            "at {x}: {found}, but should be {wanted}"
        );
    }
}

#[test]
fn exponentials() {
    check(math::exp2, f64::exp2, evenly(-126.0, 127.99), |_, y| 3.0 * ulp(y));
    check(math::exp2, f64::exp2, evenly(-1.0, 1.0), |_, y| 3.0 * ulp(y));
    check(math::exp, f64::exp, evenly(-87.0, 88.0), |x, y| (3.0 + 2.0 * x.abs()) * ulp(y));
}

#[test]
fn logarithms() {
    let bound = |x: f64, y| if (0.5..=2.0).contains(&x) { (-21f64).exp2() } else { 3.0 * ulp(y) };
    for inputs in [magnitudes(-126.0, 127.99), magnitudes(-3.0, 3.0)] {
        check(math::log2, f64::log2, inputs.clone(), bound);
        check(math::log, f64::ln, inputs, bound);
    }
}

#[test]
fn powers() {
    check(|x| math::pow(x, x.like(2.2f32)), |x| x.powf(2.2f32.into()), evenly(0.0, 4.0), |_, y| 3e-6 * y);
    check(|x| math::pow(x, x.like(5)), |x| x.powi(5), evenly(0.0, 4.0), |_, y| 4.0 * ulp(y));
    check(math::inverse_sqrt, |x| x.sqrt().recip(), magnitudes(-126.0, 127.0), |_, y| 2.0 * ulp(y));
}

#[test]
fn circular_functions() {
    for inputs in [evenly(-PI, PI), evenly(-1e4, 1e4)] {
        check(math::sin, f64::sin, inputs.clone(), |_, _| 4e-7);
        check(math::cos, f64::cos, inputs, |_, _| 4e-7);
    }
    check(math::tan, f64::tan, evenly(-1.5, 1.5), |_, y| 4e-6 * y.abs());
    assert!(evaluate(math::sin, &magnitudes(20.0, 127.0)).iter().all(|sine| sine.abs() <= 1.0));
}

#[test]
fn inverse_circular_functions() {
    let bound = |_, y| 128.0 * ulp(y);
    check(math::atan, f64::atan, magnitudes(-60.0, 60.0), bound);
    check(math::asin, f64::asin, evenly(-1.0, 1.0), bound);
    check(math::acos, f64::acos, evenly(-1.0, 1.0), bound);
    check(|y| math::atan2(y, y.like(-3)), |y| y.atan2(-3.0), evenly(-20.0, 20.0), bound);
    check(|x| math::atan2(x.like(-3), x), |x| (-3f64).atan2(x), evenly(-20.0, 20.0), bound);
}

#[test]
fn hyperbolic_functions() {
    let bound = |_, y: f64| 2e-6 * y.abs().max(1.0);
    check(math::sinh, f64::sinh, evenly(-20.0, 20.0), bound);
    check(math::cosh, f64::cosh, evenly(-20.0, 20.0), bound);
    check(math::tanh, f64::tanh, evenly(-200.0, 200.0), bound);
    check(math::asinh, f64::asinh, evenly(-100.0, 100.0), bound);
    check(math::acosh, f64::acosh, evenly(1.0, 100.0), bound);
    check(math::atanh, f64::atanh, evenly(-0.99, 0.99), bound);
}

#[test]
fn exact_and_special_values() {
    const INFINITY: f32 = f32::INFINITY;
    assert_eq!(
        evaluate(math::exp2, &[0.0, 10.0, -3.0, 128.0, INFINITY, -INFINITY]),
        [1.0, 1024.0, 0.125, INFINITY, INFINITY, 0.0]
    );
    assert_eq!(evaluate(math::log2, &[1.0, 8.0, 0.25, 0.0, INFINITY]), [0.0, 3.0, -2.0, -INFINITY, INFINITY]);
    for formula in [math::log, math::asin, math::acos, math::atanh] {
        assert!(evaluate(formula, &[-2.0, -INFINITY, f32::NAN]).iter().all(|result| result.is_nan()));
    }
    assert_eq!(evaluate(|x| math::atan2(x, x), &[0.0, INFINITY]), [0.0, std::f32::consts::FRAC_PI_4]);
    assert_eq!(evaluate(|x| math::pow(x, x.like(0.3)), &[0.0, 1.0]), [0.0, 1.0]);
    assert_eq!([math::sin, math::cos].map(|formula| evaluate(formula, &[0.0])[0]), [0.0, 1.0]);
    assert_eq!(evaluate(math::quantize_to_half, &[1.0003, 65520.0, 3e-5, -2049.0]), [1.0, INFINITY, 0.0, -2048.0]);
}

#[test]
fn exponents_split_and_join_exactly() {
    let rejoin: Formula = |x| {
        let [significand, exponent] = math::split_exponent(x);
        math::scale_exponent(significand, exponent)
    };
    check(rejoin, |x| x, magnitudes(-149.0, 127.99), |_, _| 0.0);
    let significand = |x: f64| x / (x.log2().floor() + 1.0).exp2();
    check(|x| math::split_exponent(x)[0], significand, magnitudes(-149.0, 127.99), |_, _| 0.0);
}
