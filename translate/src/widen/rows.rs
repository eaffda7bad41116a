//! Fits an affine access to a few short windows of memory, which whole vectors can then cover.

use crate::builder::{Val, Vals};
use crate::ir::{Lanes, Run};

/// The windows together may span this many vectors, or the run's count if that is more.
const MAX_VECTORS: u32 = 4;

/// Equal groups of consecutive lanes, each accessing its own window.
#[derive(Clone)]
pub struct Rows<'a> {
    /// The `I32` byte offset of each window, or its `I64` address.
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
        Self::find(run, &offsets, &[], |lane| start + offsets[lane])
    }

    /// Lanes that agree in all their `factors` lie as far apart as their `offsets` do. `place` says where one lies.
    pub fn find(run: Run, offsets: &[u32], factors: &[&[u32]], place: impl FnMut(usize) -> Val<'a>) -> Option<Self> {
        let row_lanes = (1..=offsets.len().ilog2()).rev().map(|power| 1 << power);
        let agree = |&lanes: &usize| {
            factors.iter().flat_map(|factors| factors.chunks(lanes)).all(|row| row.iter().all(|&other| other == row[0]))
        };
        let fits = row_lanes.filter(agree).filter_map(|lanes| Split::of(run, offsets, lanes));
        // A window costs a load and a shuffle for each vector of it, and so does starting another.
        let best = fits.min_by_key(|split| split.leaders.len() as u32 * split.length.div_ceil(64))?;
        Some(Self { starts: best.leaders.into_iter().map(place).collect(), length: best.length, offsets: best.offsets })
    }
}

/// One way to group the lanes.
struct Split {
    /// The lane at the start of each window.
    leaders: Vec<usize>,
    length: u32,
    offsets: Lanes,
}

impl Split {
    fn of(run: Run, offsets: &[u32], lanes: usize) -> Option<Self> {
        let leader = |first: usize| {
            (first..first + lanes).min_by_key(|&lane| offsets[lane].wrapping_sub(offsets[first]).cast_signed())
        };
        let leaders: Vec<usize> = (0..offsets.len()).step_by(lanes).filter_map(leader).collect();
        let within: Vec<u32> =
            (0..offsets.len()).map(|lane| offsets[lane].wrapping_sub(offsets[leaders[lane / lanes]])).collect();
        let last = *within.iter().max()?;
        let length = last.checked_add(run.bytes())?;
        let budget = MAX_VECTORS.max(run.count.into()) * run.ty.bytes() * lanes as u32;
        let is_regular = within.iter().all(|offset| offset % run.ty.bytes() == 0)
            && within.chunks(lanes).all(|row| row.contains(&last));
        (is_regular && length <= budget).then(|| Self {
            leaders,
            length,
            offsets: within.into_iter().map(u64::from).collect(),
        })
    }
}
