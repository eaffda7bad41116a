//! Fits an affine access to a few short windows of memory, which whole vectors can then cover.

use crate::builder::{Val, Vals};
use crate::ir::{Lanes, Run};

/// The windows together may span this many vectors, or the run's count if that is more.
const MAX_VECTORS: u32 = 4;

/// Equal groups of consecutive lanes, each accessing its own window.
pub struct Rows<'a> {
    /// The byte offset of each window.
    pub starts: Vals<'a>,
    /// Bytes in each window.
    pub length: u32,
    /// Each lane's offset in its window.
    pub offsets: Lanes,
}

impl<'a> Rows<'a> {
    /// Each lane's run follows that of the lane before.
    pub fn contiguous(run: Run, start: Val<'a>) -> Option<Self> {
        let offsets: Vec<u32> = (0..start.b.width()).map(|lane| lane * run.bytes()).collect();
        Self::find(run, start, &offsets, None)
    }

    /// For the offsets `base + offsets[lane] + stride * factors[lane]`.
    pub fn find(run: Run, base: Val<'a>, offsets: &[u32], stride: Option<(Val<'a>, &[u32])>) -> Option<Self> {
        let row_lanes = (1..=offsets.len().ilog2()).rev().map(|power| 1 << power);
        let fits = row_lanes.filter_map(|lanes| Self::split(run, base, offsets, stride, lanes));
        // A window costs a load and a shuffle for each vector of it, and so does starting another.
        fits.min_by_key(|rows| rows.starts.len() as u32 * rows.length.div_ceil(64))
    }

    fn split(
        run: Run,
        base: Val<'a>,
        offsets: &[u32],
        stride: Option<(Val<'a>, &[u32])>,
        lanes: usize,
    ) -> Option<Self> {
        if stride
            .is_some_and(|(_, factors)| factors.chunks(lanes).any(|row| row.iter().any(|&factor| factor != row[0])))
        {
            return None;
        }
        let lowest = |row: &[u32]| {
            row.iter().copied().min_by_key(|offset| offset.wrapping_sub(row[0]).cast_signed()).unwrap_or(0)
        };
        let within: Vec<u32> =
            offsets.chunks(lanes).flat_map(|row| row.iter().map(|offset| offset.wrapping_sub(lowest(row)))).collect();
        let last = *within.iter().max()?;
        let length = last.checked_add(run.bytes())?;
        let budget = MAX_VECTORS.max(run.count.into()) * run.ty.bytes() * lanes as u32;
        let is_regular = within.iter().all(|offset| offset % run.ty.bytes() == 0)
            && within.chunks(lanes).all(|row| row.contains(&last));
        (is_regular && length <= budget).then(|| {
            let start = |(row, offsets): (usize, &[u32])| match stride {
                Some((stride, factors)) => base + stride * factors[row * lanes] + lowest(offsets),
                None => base + lowest(offsets),
            };
            Self {
                starts: offsets.chunks(lanes).enumerate().map(start).collect(),
                length,
                offsets: within.into_iter().map(u64::from).collect(),
            }
        })
    }
}
