//! Cuts draws into batches that can be shaded independently.

use std::ops::Range;
use std::sync::Arc;

use super::geometry::assembly::Assembly;
use super::target::Rect;
use super::vector::LANES;
use super::{ClearValue, DrawRange, IndexBuffer};
use crate::Bindings;

/// The most indices in a batch.
const BATCH_INDICES: u32 = 3072;
/// Instances with fewer indices than this share vectors, at the price of a varying instance index.
const PACKING_LIMIT: u32 = 96;
/// What a batch costs however small it is, in indices.
const BATCH_OVERHEAD: usize = 32;

pub struct Batch {
    /// Also the view index.
    pub layer: u32,
    pub work: Work,
}

pub enum Work {
    /// With the index of the prepared draw.
    Draw(usize, Arc<Bindings>, Primitives),
    Clear(Clear),
}

#[derive(Clone, Copy)]
pub struct Clear {
    pub attachment: usize,
    pub words: ClearValue,
    pub rect: Rect,
}

/// The primitives that end within a range of a draw's indices.
#[derive(Clone)]
pub struct Primitives {
    pub indices: Option<IndexBuffer>,
    pub draw: DrawRange,
    /// Counted from the draw's first index.
    pub positions: Range<u32>,
    /// Where the strip that the first position belongs to began.
    pub strip_start: u32,
    pub first_id: u32,
    /// Counted from the draw's first instance.
    pub instances: Range<u32>,
    /// About how many corners each index leads to.
    amplification: u32,
}

impl Batch {
    pub fn weight(&self) -> usize {
        match &self.work {
            Work::Draw(.., primitives) => primitives.weight() + BATCH_OVERHEAD,
            Work::Clear(_) => BATCH_OVERHEAD,
        }
    }
}

impl Primitives {
    /// Whether the stipple pattern goes on from the batch before.
    pub fn continues_stipple(&self, assembly: Assembly) -> bool {
        assembly.carries_stipple && self.strip_start < self.positions.start
    }

    pub fn weight(&self) -> usize {
        self.positions.len() * self.instances.len() * self.amplification as usize
    }
}

pub fn packs_instances(draw: DrawRange) -> bool {
    draw.instance_count > 1 && draw.count < PACKING_LIMIT
}

pub fn split(
    assembly: Assembly,
    amplification: u32,
    indices: Option<&IndexBuffer>,
    draw: DrawRange,
) -> impl Iterator<Item = Primitives> {
    // Whole primitives, and enough of them to fill a vector unless each makes a great many.
    let least = if amplification > BATCH_INDICES { 1 } else { LANES as u32 };
    let length = (BATCH_INDICES / assembly.corners / amplification).max(least) * assembly.corners;
    let instances_each = if packs_instances(draw) { (length / draw.count).max(1) } else { 1 };
    pieces(draw.instance_count, instances_each).flat_map(move |instances| {
        let (mut strip_start, mut earlier_primitives, mut scanned) = (0, 0, 0);
        let mut values = Vec::new();
        pieces(draw.count, length).map(move |positions| {
            if let Some(indices) = indices.filter(|_| assembly.restarts) {
                values.clear();
                indices.read(draw.first, scanned..positions.start, &mut values);
                for (position, _) in (scanned..).zip(&values).filter(|&(_, &index)| index == indices.restart_index) {
                    earlier_primitives += assembly.primitive_count(position - strip_start);
                    strip_start = position + 1;
                }
                scanned = positions.start;
            }
            let first_id = earlier_primitives + assembly.primitive_count(positions.start - strip_start);
            Primitives {
                indices: indices.cloned(),
                draw,
                positions,
                strip_start,
                first_id,
                instances: instances.clone(),
                amplification,
            }
        })
    })
}

fn pieces(total: u32, length: u32) -> impl Iterator<Item = Range<u32>> {
    (0..total).step_by(length as usize).map(move |start| start..total.min(start.saturating_add(length)))
}
