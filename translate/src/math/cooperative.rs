//! Matrices that a subgroup holds together. Their elements run row by row through the lanes of one value after
//! another, so with sixteen lanes a row of sixteen is one vector. Every lane must be active.

use std::collections::BTreeMap;

use crate::ir::UNBOUNDED;
use crate::{Access, Buffer, Builder, Type, Val, Vals};

/// The most rows or columns.
pub const MAX_SIDE: u32 = 32;
/// Sums that stay in registers through the inner loop: enough to keep two FMA units busy.
const BLOCK: usize = 8;
/// Bytes in the largest factor.
const FACTOR_SIZE: u32 = MAX_SIDE * MAX_SIDE * 4;

/// Both are powers of two, and there is an element for each lane at least.
#[derive(Clone, Copy)]
pub struct Extent {
    pub rows: u32,
    pub columns: u32,
}

impl Extent {
    pub fn len(self) -> u32 {
        self.rows * self.columns
    }

    fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows }
    }
}

/// A matrix in memory, as rows or columns that lie an `I64` stride apart. Its values are all uniform.
pub struct Lines<'b> {
    pub buffer: Buffer<'b>,
    pub offset: Val<'b>,
    pub stride: Val<'b>,
    pub ty: Type,
    pub extent: Extent,
    pub is_column_major: bool,
}

impl<'b> Lines<'b> {
    /// The extent of the matrix whose rows are the lines.
    fn stored(&self) -> Extent {
        if self.is_column_major { self.extent.transposed() } else { self.extent }
    }

    fn line_size(&self) -> u32 {
        self.stored().columns * self.ty.bytes()
    }

    fn is_unbounded(&self) -> bool {
        self.buffer.size.constant() == Some(UNBOUNDED.into())
    }

    fn start(&self) -> Val<'b> {
        if self.is_unbounded() { self.offset.resize_signed(Type::I64) } else { self.offset.resize(Type::I64) }
    }

    fn is_in_bounds(&self) -> Val<'b> {
        let size = self.buffer.size.resize(Type::I64);
        let end = self.start() + self.stride.umin(size) * (self.stored().rows - 1) + self.line_size();
        end.ule(size) | self.is_unbounded()
    }

    /// For each value, the addresses that its lanes are split between: in the buffer if all of the matrix is, and
    /// else in `spare`.
    fn addresses(&self, spare: Val<'b>) -> impl Iterator<Item = Vals<'b>> {
        let (width, stored, bytes) = (spare.b.width(), self.stored(), self.ty.bytes());
        let start = self.is_in_bounds().select(self.buffer.base + self.start(), spare);
        let stride = self.is_in_bounds().select(self.stride, self.line_size());
        let address =
            move |element: u32| start + stride * (element / stored.columns) + element % stored.columns * bytes;
        let of_value = move |first| (first..first + width).step_by(stored.columns as usize).map(address).collect();
        (0..stored.len()).step_by(width as usize).map(of_value)
    }

    /// For a matrix that is partly out of bounds, gives `copy` each element's offset and each value's place in `spare`.
    fn each_checked(&self, spare: Val<'b>, copy: impl Fn(Val<'b>, Val<'b>)) {
        let (b, stored, bytes) = (spare.b, self.stored(), self.ty.bytes());
        b.either(self.is_in_bounds(), true, |is_in_bounds| {
            if is_in_bounds {
                return;
            }
            // The bound is not a constant, so that this rare loop is never unrolled.
            b.for_range(b.u32(0), self.is_in_bounds().select(b.u32(0), stored.len()), b.width(), |first| {
                let element = (first + b.lane()).resize(Type::I64);
                let offset =
                    self.start() + self.stride * element.udiv(stored.columns) + element.urem(stored.columns) * bytes;
                copy(offset.umin(u32::MAX).resize(Type::I32), spare + (first * bytes).resize(Type::I64));
            });
        });
    }
}

/// Scratch memory through which matrices pass. It holds nothing from one operation to the next.
#[derive(Clone, Copy)]
pub struct Workspace<'b>(Val<'b>);

impl<'b> Workspace<'b> {
    pub fn new(b: &'b Builder) -> Self {
        Self(b.scratch(2 * FACTOR_SIZE))
    }

    /// Loads whole vectors under one bounds check. Elements out of bounds are zero.
    pub fn load(self, lines: &Lines<'b>) -> Vals<'b> {
        let b = self.0.b;
        lines.each_checked(self.0, |offset, spare| {
            b.store_rows(&[spare], lines.buffer.load(lines.ty, offset), b.bool(true));
        });
        let values = lines.addresses(self.0).map(|rows| b.load_rows(lines.ty, lines.buffer.access, &rows)).collect();
        if lines.is_column_major { transpose(values, lines.stored()) } else { values }
    }

    pub fn store(self, lines: &Lines<'b>, values: &[Val<'b>]) {
        let b = self.0.b;
        let values = if lines.is_column_major { transpose(values.into(), lines.extent) } else { values.into() };
        lines.addresses(self.0).zip(values).for_each(|(rows, value)| b.store_rows(&rows, value, b.bool(true)));
        lines.each_checked(self.0, |offset, spare| {
            lines.buffer.store(offset, &[b.load_rows(lines.ty, Access::Local, &[spare])]);
        });
    }

    /// `left * right + addends` in `F32`, each sum taken in order along the `inner` side.
    ///
    /// The factors are laid out in memory, from which an FMA broadcasts an element of the left one at no cost.
    pub fn multiply_add(self, extent: Extent, inner: u32, factors: [&[Val<'b>]; 2], addends: &[Val<'b>]) -> Vals<'b> {
        let (b, width, columns) = (self.0.b, self.0.b.width(), extent.columns);
        let [left, right] = [0, 1].map(|side| {
            let base = self.0 + side * FACTOR_SIZE;
            for (index, &value) in (0..).zip(factors[side as usize]) {
                b.store_rows(&[base + index * width * 4], value, b.bool(true));
            }
            Buffer { base, size: b.u32(FACTOR_SIZE), access: Access::Local }
        });
        let sums: Vec<_> =
            (0u32..).step_by(width as usize).zip(addends).map(|(first, &sum)| (first, b.var(sum))).collect();
        for block in sums.chunks(BLOCK) {
            b.for_range(b.u32(0), inner, 1, |step| {
                // The mask shows that no load needs a bounds check.
                let step = step & (inner - 1);
                let (mut of_row, mut of_column) = (BTreeMap::new(), BTreeMap::new());
                for &(first, sum) in block {
                    let element = b.lane() + first;
                    let from_left = *of_row
                        .entry(first / columns)
                        .or_insert_with(|| left.load(Type::F32, step * 4 + element.udiv(columns) * (inner * 4)));
                    let from_right = *of_column
                        .entry(first % columns)
                        .or_insert_with(|| right.load(Type::F32, step * (columns * 4) + element.urem(columns) * 4));
                    sum.set(from_left.mul_add(from_right, sum.get()));
                }
            });
        }
        sums.iter().map(|(_, sum)| sum.get()).collect()
    }
}

/// Transposing rotates the bits of each element's index. Each exchange of two bits is one shuffle for each value.
fn transpose(mut values: Vals<'_>, extent: Extent) -> Vals<'_> {
    let bits = extent.len().ilog2();
    let mut destinations: Vec<u32> = (0..bits).map(|bit| (bit + extent.rows.ilog2()) % bits).collect();
    for low in 0..bits {
        let high = destinations.iter().position(|&destination| destination == low).expect("each bit has a source");
        destinations.swap(low as usize, high);
        values = exchange_bits(&values, low, high as u32);
    }
    values
}

fn exchange_bits<'b>(values: &[Val<'b>], low: u32, high: u32) -> Vals<'b> {
    let (b, width) = (values[0].b, values[0].b.width());
    let source = |element: u32| element ^ (((element >> low ^ element >> high) & 1) * (1 << low | 1 << high));
    let exchanged = |first: u32| {
        let holder = |lane: u32| (source(first + lane) / width) as usize;
        let lanes = b.per_lane(Type::I32, |lane| (source(first + lane) % width).into());
        let other = (0..width).map(holder).find(|&other| other != holder(0)).unwrap_or(holder(0));
        let is_other = b.per_lane(Type::Bool, |lane| (holder(lane) != holder(0)).into());
        is_other.select(values[other].read_lane(lanes), values[holder(0)].read_lane(lanes))
    };
    (0..values.len() as u32).map(|index| exchanged(index * width)).collect()
}
