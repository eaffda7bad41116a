//! Sixteen-lane helpers for the hot code that is written in Rust. They inline into each vector level's copy of it.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8};

pub const LANES: usize = 16;

/// Four words for each lane.
pub type Quads = [[f32; 4]; LANES];

/// Turns a value of four components for each lane into a vector for each component.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, lane: impl Fn(usize) -> [f32; 4]) -> [f32x16<S>; 4] {
    let mut rows: Quads = [[0.0; 4]; LANES];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = lane(index);
    }
    let quarters = rows.as_flattened().as_chunks().0;
    let load = |quarter: usize| f32x16::load_array_ref(simd, &quarters[quarter]);
    let (low, high) = (load(0).deinterleave(load(1)), load(2).deinterleave(load(3)));
    let ((x, z), (y, w)) = (low.0.deinterleave(high.0), low.1.deinterleave(high.1));
    [x, y, z, w]
}

/// The reverse of [`gather`].
#[inline(always)]
pub fn scatter<S: Simd>(components: [f32x16<S>; 4], rows: &mut Quads) {
    let [a, b, c, d] = interleave(components);
    *rows = bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()]);
}

/// The first lane of each vector, then the second of each, and so on.
#[inline(always)]
pub fn interleave<S: Simd, V: SimdBase<S>>([x, y, z, w]: [V; 4]) -> [V; 4] {
    let (even, odd) = (x.interleave(z), y.interleave(w));
    let (low, high) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
    [low.0, low.1, high.0, high.1]
}

#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    // SAFETY: a prefetch accesses nothing, and every x86-64 CPU has the instruction.
    unsafe { std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast()) };
}

/// `a * b - c * d`, which is exact for sub-pixel coordinates.
#[inline(always)]
pub fn cross<S: Simd>(a: f32x16<S>, b: f32x16<S>, c: f32x16<S>, d: f32x16<S>) -> (f64x8<S>, f64x8<S>) {
    let (a, b, c, d) = (a.widen(), b.widen(), c.widen(), d.widen());
    (a.0 * b.0 - c.0 * d.0, a.1 * b.1 - c.1 * d.1)
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
