//! Register files: arrays of one scalar type, each kind indexed in the way that suits it.

use std::cell::Cell;

use super::port::{Input, Port, Position};
use crate::builder::{Registers, Val, Vals};
use crate::ir::Type;

/// A table of up to this many constants is looked up by permuting vectors, which beats a gather.
pub(super) const TABLE_LIMIT: usize = 256;

pub(super) enum File<'b> {
    Temporary(Registers<'b>),
    Table(Vec<Val<'b>>),
    /// Constants that were put in registers once.
    LongTable(Registers<'b>),
    Input(Type, Vec<Input<'b>>),
    Output {
        registers: Registers<'b>,
        ports: Vec<Port>,
        written: Cell<bool>,
    },
}

impl<'b> File<'b> {
    /// `index` is in range. An interpolated input is evaluated at `position`, if there is one.
    pub(super) fn read(&self, index: Val<'b>, position: Option<Position<'_, 'b>>) -> Val<'b> {
        match self {
            Self::Temporary(registers) | Self::LongTable(registers) | Self::Output { registers, .. } => {
                registers.get(index)
            }
            Self::Table(values) => look_up(values, index),
            Self::Input(ty, inputs) => {
                let read = |input: &Input<'b>| input.read(index.b, *ty, position);
                match index.constant() {
                    Some(index) => read(&inputs[index as usize]),
                    None => pick(&inputs.iter().map(read).collect::<Vals>(), index),
                }
            }
        }
    }

    pub(super) fn write(&self, index: Val<'b>, value: Val<'b>) {
        match self {
            Self::Temporary(registers) => registers.set(index, value),
            Self::Output { registers, written, .. } => {
                written.set(true);
                registers.set(index, value);
            }
            Self::Table(_) | Self::LongTable(_) | Self::Input(..) => {}
        }
    }

    pub(super) fn flush(&self) {
        if let Self::Output { registers, ports, written } = self
            && written.get()
        {
            ports.iter().enumerate().for_each(|(index, port)| port.write(registers.get(index)));
        }
    }
}

/// The value that an address picks: the last, if it is out of range.
pub fn pick<'b>(values: &[Val<'b>], address: Val<'b>) -> Val<'b> {
    let (&last, others) = values.split_last().expect("there is a value to pick");
    others.iter().enumerate().fold(last, |picked, (index, &value)| address.equals(index).select(value, picked))
}

/// The values, with `new` in place of the one that [`pick`] would give.
pub fn replace<'b>(values: &[Val<'b>], address: Val<'b>, new: Val<'b>) -> Vals<'b> {
    let address = address.umin(values.len() - 1);
    values.iter().enumerate().map(|(index, &old)| address.equals(index).select(new, old)).collect()
}

/// Spreads constants over the lanes of a few vectors, and reads the lane that the index names.
fn look_up<'b>(values: &[Val<'b>], index: Val<'b>) -> Val<'b> {
    if let Some(index) = index.constant() {
        return values[index as usize];
    }
    let Some(bits) = values.iter().map(|value| value.constant()).collect::<Option<Vec<u64>>>() else {
        return pick(values, index);
    };
    let (b, ty) = (index.b, values[0].ty());
    let read = |row: &[u64]| b.per_lane(ty, |lane| row[lane as usize % row.len()]).read_lane(index);
    pick(&bits.chunks(b.width() as usize).map(read).collect::<Vals>(), index >> b.width().ilog2())
}
