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

pub struct Registers {
    pub rows: Vec<Row>,
    pub width: usize,
}

pub fn rows_for(ty: Type, width: usize) -> u32 {
    (width.div_ceil(ROW_LANES) << usize::from(is_double(ty))) as u32
}

impl Registers {
    pub fn new(constants: &[Row], row_count: usize, width: usize) -> Self {
        let mut rows = Vec::with_capacity(row_count);
        rows.extend_from_slice(constants);
        rows.resize(row_count, Row::zeroed());
        Self { rows, width }
    }

    /// The lanes of a value of up to 32 bits.
    #[inline(always)]
    pub fn words(&self, operand: Operand) -> &[u32] {
        &bytemuck::cast_slice(&self.rows[operand.row as usize..])[..self.width]
    }

    #[inline(always)]
    pub fn get(&self, operand: Operand, lane: usize) -> u64 {
        let rows = &self.rows[operand.row as usize..];
        if is_double(operand.ty) {
            bytemuck::cast_slice(rows)[lane]
        } else {
            bytemuck::cast_slice::<Row, u32>(rows)[lane].into()
        }
    }

    /// `bits` must not read the operand itself.
    #[inline(always)]
    pub fn set_each(&mut self, operand: Operand, bits: impl Fn(&Self, usize) -> u64) {
        let first = operand.row as usize;
        for chunk in 0..self.width.div_ceil(ROW_LANES) {
            let mut lanes = [0; ROW_LANES];
            for (lane, slot) in lanes.iter_mut().enumerate() {
                *slot = bits(self, (chunk * ROW_LANES + lane) & (self.width - 1));
            }
            write(&mut self.rows, first + (chunk << usize::from(is_double(operand.ty))), operand.ty, lanes);
        }
    }

    #[inline(always)]
    pub fn fill(&mut self, operand: Operand, bits: u64) {
        self.set_each(operand, |_, _| bits);
    }
}

/// Sixteen lanes from this row on.
#[inline(always)]
pub fn read(rows: &[Row], row: usize, ty: Type) -> [u64; ROW_LANES] {
    if is_double(ty) {
        return bytemuck::cast([rows[row], rows[row + 1]]);
    }
    let mut lanes = [0; ROW_LANES];
    lanes.iter_mut().zip(rows[row].0).for_each(|(lane, word)| *lane = word.into());
    lanes
}

#[inline(always)]
pub fn write(rows: &mut [Row], row: usize, ty: Type, lanes: [u64; ROW_LANES]) {
    if is_double(ty) {
        [rows[row], rows[row + 1]] = bytemuck::cast(lanes);
    } else {
        rows[row].0.iter_mut().zip(lanes).for_each(|(word, lane)| *word = lane as u32);
    }
}
