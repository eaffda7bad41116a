//! Cuts draws into batches that can be shaded independently.

use std::ops::Range;

use super::geometry::topology::Assembly;
use super::rect::Rect;
use super::vector::LANES;
use super::{ClearValue, DrawRange, DrawState, IndexBuffer};
use crate::Result;

/// The most indices in a batch.
const BATCH_INDICES: u32 = 3072;
/// Instances with fewer indices than this share vectors, at the price of a varying instance index.
const PACKING_LIMIT: u32 = 96;
/// What a batch costs however small it is, in indices.
const BATCH_OVERHEAD: usize = 32;

pub struct Batch<'a> {
    /// Also the view index.
    pub layer: u32,
    pub work: Work<'a>,
}

pub enum Work<'a> {
    /// With the index of the prepared draw.
    Draw(usize, &'a DrawState, Primitives<'a>),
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
pub struct Primitives<'a> {
    pub indices: Option<&'a IndexBuffer>,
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

impl Batch<'_> {
    pub fn weight(&self) -> usize {
        match &self.work {
            Work::Draw(.., primitives) => primitives.weight() + BATCH_OVERHEAD,
            Work::Clear(_) => BATCH_OVERHEAD,
        }
    }
}

impl Primitives<'_> {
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

#[derive(Clone, Copy)]
pub struct Splitter {
    assembly: Assembly,
    amplification: u32,
    /// The indices in a full batch.
    length: u32,
}

impl Splitter {
    pub fn new(assembly: Assembly, amplification: u32) -> Self {
        // Whole primitives, and enough of them to fill a vector unless each makes a great many.
        let least = if amplification > BATCH_INDICES { 1 } else { LANES as u32 };
        let length = (BATCH_INDICES / assembly.corners / amplification).max(least) * assembly.corners;
        Self { assembly, amplification, length }
    }

    #[inline]
    pub fn split<'a>(
        self,
        indices: Option<&'a IndexBuffer>,
        draw: DrawRange,
        mut take: impl FnMut(Primitives<'a>) -> Result<()>,
    ) -> Result<()> {
        let Self { assembly, amplification, length } = self;
        let (positions, instances) = (0..draw.count, 0..draw.instance_count);
        let whole = Primitives { indices, draw, positions, strip_start: 0, first_id: 0, instances, amplification };
        if draw.count <= length && draw.instance_count == 1 {
            return take(whole);
        }
        let instances_each = if packs_instances(draw) { (length / draw.count).max(1) } else { 1 };
        for instances in pieces(draw.instance_count, instances_each) {
            let (mut strip_start, mut earlier_primitives, mut scanned) = (0, 0, 0);
            let mut values = Vec::new();
            for positions in pieces(draw.count, length) {
                if let Some(indices) = indices.filter(|_| assembly.restarts) {
                    values.clear();
                    indices.read(draw.first, scanned..positions.start, &mut values);
                    for (position, _) in (scanned..).zip(&values).filter(|&(_, &index)| index == indices.restart_index)
                    {
                        earlier_primitives += assembly.primitive_count(position - strip_start);
                        strip_start = position + 1;
                    }
                    scanned = positions.start;
                }
                let first_id = earlier_primitives + assembly.primitive_count(positions.start - strip_start);
                take(Primitives { positions, strip_start, first_id, instances: instances.clone(), ..whole })?;
            }
        }
        Ok(())
    }
}

fn pieces(total: u32, length: u32) -> impl Iterator<Item = Range<u32>> {
    (0..total).step_by(length as usize).map(move |start| start..total.min(start.saturating_add(length)))
}
