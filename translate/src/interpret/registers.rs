//! The interpreter's values. Each fills whole rows, a word or two for a lane; a scalar is repeated in every lane.

use bytemuck::{Pod, Zeroable};

use super::is_double;
use crate::ir::Type;

pub const ROW_LANES: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [u32; ROW_LANES]);

/// A value's first row and its type.
#[derive(Clone, Copy)]
pub struct Operand {
    pub row: u32,
    pub ty: Type,
}

/// The rows number a power of two, and row numbers wrap. That is as safe as a bounds check, and has no branch.
pub struct Registers<'r> {
    rows: &'r mut [Row],
    pub width: usize,
}

pub fn rows_for(ty: Type, width: usize) -> u32 {
    (width.div_ceil(ROW_LANES) << usize::from(is_double(ty))) as u32
}

/// Memory for [`Registers`] that starts with `constants`.
pub fn allocate(constants: &[Row], row_count: usize) -> Vec<Row> {
    let mut rows = Vec::with_capacity(row_count.next_power_of_two());
    rows.extend_from_slice(constants);
    rows.resize(row_count.next_power_of_two(), Row::zeroed());
    rows
}

impl<'r> Registers<'r> {
    #[inline(always)]
    pub fn new(rows: &'r mut [Row], width: usize) -> Self {
        assert!(rows.len().is_power_of_two());
        Self { rows, width }
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &Row {
        &self.rows[row as usize & (self.rows.len() - 1)]
    }

    #[inline(always)]
    pub fn set_row(&mut self, row: u32, words: Row) {
        self.rows[row as usize & (self.rows.len() - 1)] = words;
    }

    /// Sixteen lanes from this row on.
    #[inline(always)]
    pub fn read(&self, row: u32, ty: Type) -> [u64; ROW_LANES] {
        if is_double(ty) {
            return bytemuck::cast([*self.row(row), *self.row(row + 1)]);
        }
        let mut lanes = [0; ROW_LANES];
        lanes.iter_mut().zip(self.row(row).0).for_each(|(lane, word)| *lane = word.into());
        lanes
    }

    #[inline(always)]
    pub fn write(&mut self, row: u32, ty: Type, lanes: [u64; ROW_LANES]) {
        if is_double(ty) {
            let [first, second] = bytemuck::cast(lanes);
            self.set_row(row, first);
            self.set_row(row + 1, second);
        } else {
            let mut words = Row::zeroed();
            words.0.iter_mut().zip(lanes).for_each(|(word, lane)| *word = lane as u32);
            self.set_row(row, words);
        }
    }

    #[inline(always)]
    pub fn get(&self, operand: Operand, lane: usize) -> u64 {
        if is_double(operand.ty) {
            bytemuck::cast_ref::<Row, [u64; 8]>(self.row(operand.row + lane as u32 / 8))[lane % 8]
        } else {
            self.row(operand.row + (lane / ROW_LANES) as u32).0[lane % ROW_LANES].into()
        }
    }

    /// The first row of each sixteen lanes of a value, with the first of those lanes.
    #[inline(always)]
    pub fn chunks(&self, operand: Operand) -> impl Iterator<Item = (u32, usize)> + use<> {
        (0..self.width.div_ceil(ROW_LANES))
            .map(move |chunk| (operand.row + ((chunk as u32) << u32::from(is_double(operand.ty))), chunk * ROW_LANES))
    }

    /// `bits` must not read the operand itself.
    #[inline(always)]
    pub fn set_each(&mut self, operand: Operand, bits: impl Fn(&Self, usize) -> u64) {
        for (row, first) in self.chunks(operand) {
            let mut lanes = [0; ROW_LANES];
            for (lane, slot) in lanes.iter_mut().enumerate() {
                *slot = bits(self, (first + lane) & (self.width - 1));
            }
            self.write(row, operand.ty, lanes);
        }
    }

    #[inline(always)]
    pub fn fill(&mut self, operand: Operand, bits: u64) {
        for (row, _) in self.chunks(operand) {
            self.write(row, operand.ty, [bits; ROW_LANES]);
        }
    }
}
