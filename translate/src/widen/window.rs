//! Lanes that read near each other: two whole vectors and a permutation cost a quarter of a gather.

use super::is_full;
use super::memory::{Bounds, Place};
use crate::builder::{Val, Vals};
use crate::ir::{Access, OVERREAD, Run, Type, UNBOUNDED};

const WORD: u32 = 4;
const ROWS: u32 = 2;
/// The widths that a CPU permutes quickly.
const WIDTHS: [u32; 2] = [16, 32];

impl<'a> Place<'a> {
    fn row_bytes(&self) -> u32 {
        self.offset.b.width() * WORD
    }

    pub(super) fn suits_window(&self) -> bool {
        let (bytes, has_size) = (self.run.bytes(), self.buffer.size.constant() != Some(UNBOUNDED.into()));
        let is_short = self.run.ty.bytes() <= WORD && bytes <= 2 * WORD && bytes.is_power_of_two();
        self.is_shared && has_size && is_short && WIDTHS.contains(&self.offset.b.width())
    }

    /// The load, if the whole buffer is known to fit in a window.
    pub(super) fn load_from_table(&self) -> Option<Vals<'a>> {
        let (b, size) = (self.offset.b, self.buffer.size.constant().filter(|_| self.suits_window())? as u32);
        let rows = size.div_ceil(self.row_bytes()).max(1);
        let is_aligned = b.range(self.offset.value).trailing_zeros >= self.run.bytes().min(WORD).ilog2();
        (is_aligned && rows <= ROWS && rows * self.row_bytes() <= size + OVERREAD).then(|| {
            let values = self.pick(self.run.access, self.buffer.base, rows, self.offset);
            values.into_iter().map(|value| self.is_inside().select(value, 0)).collect()
        })
    }

    /// Reads a window that starts at the first lane if that holds all the others, or else builds `otherwise`.
    pub(super) fn load_from_window(&self, otherwise: impl Fn(Run) -> Vals<'a>) -> Vals<'a> {
        let (start, length) = (self.offset.read_lane(0), ROWS * self.row_bytes());
        let within = self.offset - start;
        let is_near = is_full((within & !(length - self.run.bytes())).equals(0));
        let applies = is_near & Place { bounds: Bounds::Checked, ..self.clone() }.holds(start, length);
        self.offset.b.choose(applies, false, |applies| match applies {
            true => self.load_rows_or(self.guarded(), |run| self.pick(run.access, self.address(start), ROWS, within)),
            false => otherwise(self.guarded()),
        })
    }

    /// Each lane's run, from `rows` vectors at an address.
    fn pick(&self, access: Access, address: Val<'a>, rows: u32, offset: Val<'a>) -> Vals<'a> {
        let (b, ty) = (self.offset.b, self.run.ty);
        let rows =
            Vals::from_iter((0..rows).map(|row| b.load_rows(Type::I32, access, &[address + row * self.row_bytes()])));
        let word = |index: Val<'a>| {
            index.ult(b.width()).select(rows[0].read_lane(index), rows[rows.len() - 1].read_lane(index))
        };
        let part = |at: u32| {
            let word = word((offset >> WORD.ilog2()) + at / WORD);
            let byte = if self.run.bytes() < WORD { (offset & (WORD - 1)) + at } else { b.u32(at % WORD) };
            (word >> (byte * 8)).resize(ty.as_int()).bitcast(ty)
        };
        (0..self.run.bytes()).step_by(ty.bytes() as usize).map(part).collect()
    }
}
