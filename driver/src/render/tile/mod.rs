//! The second phase: one thread takes a tile through every triangle that touches it.
//!
//! A tile is 16×16 blocks, a block 2×2 quads, and a quad 2×2 pixels. A block fills a vector.

mod buffer;
mod coverage;
mod depth;
mod raster;
pub mod resolve;
mod rows;
mod setup;
mod shading;
mod source;
mod state;

pub use buffer::Plane;
use fearless_simd::dispatch;
pub use setup::Triangles;
pub use shading::QuadList;
pub use state::TileState;

use self::buffer::Buffer;
use self::raster::{Candidates, Rasterizer};
use self::shading::Queues;
use self::source::Source;
use super::Part;
use super::batch::Work;
use super::geometry::Chunk;
use super::rect::{Rect, TILE_SIZE};

/// Memory that a thread reuses from tile to tile.
pub struct Scratch {
    buffer: Buffer,
    queues: Box<Queues>,
    candidates: Box<Candidates>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { buffer: Buffer::default(), queues: bytemuck::zeroed_box(), candidates: bytemuck::zeroed_box() }
    }
}

/// The tiles of one flush.
pub struct Tiles<'a> {
    part: Part<'a>,
    chunks: &'a [&'a Chunk],
    grid: Rect,
    is_last: bool,
    /// Even a tile with no triangle has something to write.
    touches_all: bool,
    /// For each attachment, whether some batch writes it, and whether some batch reads or writes it.
    usage: Vec<(bool, bool)>,
    samples: usize,
    /// The least of any draw.
    sample_margin: f32,
}

/// Where a tile is.
#[derive(Clone, Copy)]
struct Site {
    layer: u32,
    origin: [i32; 2],
}

impl<'a> Tiles<'a> {
    pub fn new(part: Part<'a>, chunks: &'a [&'a Chunk], is_last: bool) -> Self {
        let attachments = &part.target.attachments;
        let (mut written, mut used) = part
            .draws
            .iter()
            .fold((0, 0), |(written, used), draw| (written | draw.tile.written, used | draw.tile.used));
        for batch in part.batches {
            if let Work::Clear(clear) = batch.work {
                written |= 1 << clear.attachment;
            }
        }
        used |= written;
        let resolves = is_last && attachments.iter().any(|attachment| attachment.source.resolve.is_some());
        let touches_all = resolves || part.target.has_clears();
        let grid = if part.target.area.is_empty() || (chunks.is_empty() && !touches_all) {
            Rect::default()
        } else {
            part.target.area.tiles()
        };
        let usage = (0..attachments.len()).map(|index| (written >> index & 1 != 0, used >> index & 1 != 0)).collect();
        Self {
            part,
            chunks,
            grid,
            is_last,
            touches_all,
            usage,
            samples: part.draws.last().map_or(1, |draw| draw.tile.samples),
            sample_margin: part.draws.iter().fold(0.5, |least, draw| draw.tile.sample_margin.min(least)),
        }
    }

    pub fn count(&self) -> usize {
        self.grid.span(0).len() * self.grid.span(1).len() * self.part.target.layers.len()
    }

    pub fn render(&self, index: usize, scratch: &mut Scratch) {
        let target = self.part.target;
        let (columns, rows) = (self.grid.span(0).len(), self.grid.span(1).len());
        let tile =
            [self.grid.start[0] + (index % columns) as i32, self.grid.start[1] + (index / columns % rows) as i32];
        let site = Site { layer: target.layers[index / (columns * rows)], origin: tile.map(|tile| tile * TILE_SIZE) };
        let Scratch { buffer, queues, candidates } = scratch;
        let source = Source::new(self.part, self.chunks, site, tile);
        let has_work = !source.is_empty();
        if !has_work && !self.touches_all {
            return;
        }

        let level = self.part.device.level;
        buffer.prepare(level, target, site);
        for (attachment, &(_, is_used)) in target.attachments.iter().zip(&self.usage) {
            let is_resolved = self.is_last && attachment.source.resolve.is_some();
            match attachment.source.clear {
                Some(words) => buffer.fill(attachment.planes, words, Rect::sized(TILE_SIZE, TILE_SIZE)),
                None if is_resolved || (is_used && has_work) => buffer.load(attachment),
                None => {}
            }
        }
        if self.samples == 1 {
            dispatch!(level, simd => Rasterizer::<_, false>::new(simd, self.part, site, 1, buffer, queues).run(source, self.sample_margin, candidates));
        } else {
            dispatch!(level, simd => Rasterizer::<_, true>::new(simd, self.part, site, self.samples, buffer, queues).run(source, self.sample_margin, candidates));
        }
        for (attachment, &(is_written, _)) in target.attachments.iter().zip(&self.usage) {
            let source = &attachment.source;
            if (source.clear.is_some() || (is_written && has_work)) && (source.store || !self.is_last) {
                buffer.keep(attachment, self.is_last);
            }
            if let Some((view, _)) = source.resolve.as_ref().filter(|_| self.is_last) {
                if let Some(resolver) = &attachment.resolver {
                    // SAFETY: the kernel was built for this attachment's planes, which the buffer holds.
                    unsafe { resolver.run(buffer.planes.as_mut_ptr()) };
                }
                buffer.store(attachment, view);
            }
        }
    }
}
