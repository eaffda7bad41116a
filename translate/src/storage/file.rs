//! Register files: arrays of one scalar type, each kind indexed in the way that suits it.

use std::cell::Cell;

use smallvec::SmallVec;

use super::port::{Input, Port, Position};
use super::record::RecordFile;
use super::table::Table;
use crate::builder::{Builder, Registers, Val, Vals, Var};
use crate::ir::Type;

pub(super) enum File<'b> {
    Temporary(Registers<'b>),
    Table(Table<'b>),
    Input(Type, Vec<Input<'b>>),
    Output(OutputFile<'b>),
    Record(RecordFile<'b>),
}

impl<'b> File<'b> {
    /// `index` is in range. An interpolated input is evaluated at `position`, if there is one.
    pub(super) fn read(&self, index: Val<'b>, position: Option<Position<'_, 'b>>) -> Val<'b> {
        match self {
            Self::Temporary(registers) | Self::Output(OutputFile { registers, .. }) => registers.get(index),
            Self::Record(file) => file.read(index),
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
            Self::Output(output) => {
                output.is_written.set(true);
                output.was_written.set(true);
                output.registers.set(index, value);
            }
            Self::Record(file) => file.write(index, value),
            Self::Table(_) | Self::Input(..) => {}
        }
    }
}

pub(super) struct OutputFile<'b> {
    registers: Registers<'b>,
    ports: Vec<SmallVec<[Port; 1]>>,
    /// Whether a write has been built so far, and whether one has run.
    is_written: Cell<bool>,
    was_written: Var<'b>,
}

impl<'b> OutputFile<'b> {
    pub fn new(b: &'b Builder, ty: Type, ports: Vec<SmallVec<[Port; 1]>>) -> Self {
        let registers = b.registers(ty, ports.len() as u32);
        Self { registers, ports, is_written: false.into(), was_written: b.var(b.bool(false)) }
    }

    pub fn is_written(&self) -> bool {
        self.is_written.get()
    }

    /// In a loop, a write that is yet to be built may have run. If there is none, the passes remove the outputs.
    pub fn flush(&self) {
        let may_be_written = self.was_written.get() | self.is_written();
        may_be_written.b.when(may_be_written, || {
            for (index, ports) in self.ports.iter().enumerate() {
                ports.iter().for_each(|port| port.write(self.registers.get(index)));
            }
        });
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
