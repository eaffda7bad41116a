//! Copies that write past the caches, which spares a large one the reading of its own target.

use std::arch::x86_64::{__m256i, _mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};

use fearless_simd::Level;

/// A copy of less is likely to stay in the last cache, where its reader will want it.
const MIN_BYTES: u64 = 24 << 20;
const LINE: usize = 64;

/// Copies one piece of a copy that has `total` bytes.
///
/// # Safety
/// `length` bytes must be readable at `from`, and writable at `to`.
pub unsafe fn copy(level: Level, total: u64, from: *const u8, to: *mut u8, length: usize) {
    let is_apart = from.addr().abs_diff(to.addr()) >= length;
    // SAFETY: the caller vouches for both places, and the level for the instructions.
    unsafe {
        if total >= MIN_BYTES && length >= 4 * LINE && is_apart && level.as_avx2().is_some() {
            stream(from, to, length);
        } else {
            to.copy_from(from, length);
        }
    }
}

/// # Safety
/// As for [`copy`], and the places must be apart, and longer than a cache line.
#[target_feature(enable = "avx2")]
unsafe fn stream(from: *const u8, to: *mut u8, length: usize) {
    let start = to.align_offset(LINE);
    let end = length - (length - start) % LINE;
    // SAFETY: every offset is below `length`, the vectors are stored aligned, and the fence follows them.
    unsafe {
        to.copy_from(from, start);
        for at in (start..end).step_by(size_of::<__m256i>()) {
            _mm256_stream_si256(to.add(at).cast(), _mm256_loadu_si256(from.add(at).cast()));
        }
        _mm_sfence();
        to.add(end).copy_from(from.add(end), length - end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_streamed_piece_may_start_and_end_anywhere() {
        let from: Vec<u8> = (0..1000u32).map(|index| (index % 251 + 1) as u8).collect();
        for (start, length) in [(0, 256), (1, 300), (63, 257), (37, 900)] {
            let mut to = vec![0; 1000];
            // SAFETY: the piece lies in both vectors.
            unsafe { copy(Level::new(), MIN_BYTES, from[3..].as_ptr(), to[start..].as_mut_ptr(), length) };
            assert_eq!(to, [&vec![0; start], &from[3..][..length], &vec![0; 1000 - start - length]].concat());
        }
    }
}
