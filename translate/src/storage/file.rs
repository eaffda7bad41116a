//! Register files: arrays of one scalar type, each kind indexed in the way that suits it.

use std::cell::Cell;

use smallvec::SmallVec;

use super::port::{Input, Port, Position};
use super::table::Table;
use crate::builder::{Registers, Val, Vals};
use crate::ir::Type;

pub(super) enum File<'b> {
    Temporary(Registers<'b>),
    Table(Table<'b>),
    Input(Type, Vec<Input<'b>>),
    Output { registers: Registers<'b>, ports: Vec<SmallVec<[Port; 1]>>, written: Cell<bool> },
}

impl<'b> File<'b> {
    /// `index` is in range. An interpolated input is evaluated at `position`, if there is one.
    pub(super) fn read(&self, index: Val<'b>, position: Option<Position<'_, 'b>>) -> Val<'b> {
        match self {
            Self::Temporary(registers) | Self::Output { registers, .. } => registers.get(index),
            Self::Table(table) => table.get(index),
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
            Self::Table(_) | Self::Input(..) => {}
        }
    }

    pub(super) fn flush(&self) {
        if let Self::Output { registers, ports, written } = self
            && written.get()
        {
            for (index, ports) in ports.iter().enumerate() {
                ports.iter().for_each(|port| port.write(registers.get(index)));
            }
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
