//! Code that is added to a shader to find its faults, to print and to stop it.
//!
//! Such code speaks to whoever runs the shader through [`Hook`]s. A shader that does not print has none
//! of it unless that is asked for.

mod checks;
mod report;
mod stop;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use self::checks::add;
use crate::ir::Op;
use crate::{Binding, Builder, Intrinsic, Type, Val};

/// Whether a front end is to have a shader report its faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checks {
    Off,
    On,
}

/// An `I64` address that whoever runs the shader supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Hook {
    /// An `extern "C" fn(context, *mut Report)`. With a null report, the shader says that it has been stopped.
    Routine,
    Context,
    /// A 32-bit word. Once it is not zero, the shader ends at the next turn of any loop.
    StopFlag,
}

/// What one invocation tells the routine.
#[repr(C)]
pub struct Report {
    /// An index into [`crate::Modes::sites`].
    pub site: u32,
    /// A compute shader's global ID, a vertex and its instance, a pixel, or a primitive and an invocation of that.
    pub invocation: [u32; 3],
    /// A helper's faults are not the application's.
    pub is_helper: u32,
    /// The routine's answer about a [`Subject::Address`]: not zero if the access may go ahead.
    pub is_allowed: u32,
    /// As many as the site's subject has.
    pub values: [u64; MAX_VALUES],
}

/// The most scalars that one report carries.
pub const MAX_VALUES: usize = 128;

/// A place in a shader that reports.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    pub subject: Subject,
    pub line: Option<Line>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Line {
    pub file: Arc<str>,
    pub number: u32,
}

/// Each lists the values of its reports.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subject {
    /// `(array index, offset, length, size)`: an access outside its memory. With no descriptor, the size is zero.
    Memory(Action, Memory),
    /// `(array index, 3 coordinates, 3 extents, level, sample)`, a layer counting as a coordinate: an access outside
    /// an image. With no descriptor, the width is zero.
    Image(Action, Binding),
    /// `(address, length)`: any access through a device address, before it is made.
    Address(Action),
    /// `(invocations that came)`: a barrier that not all of a workgroup came to.
    Barrier,
    /// `(index, length)`: an index outside an array that is in no buffer.
    Index(Array),
    /// A format, and the type of each value.
    Print(Arc<str>, Vec<Type>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Action {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Memory {
    Buffer(Binding),
    /// Its binding is not known, as when a variable pointer chose it.
    SomeBuffer,
    Workgroup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Array {
    Private,
    PushConstant,
    Input,
    Output,
}

/// What a front end leaves in the code for the pass that adds the probes, which takes it out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Note {
    /// What follows comes from here.
    Line(Option<Line>),
    /// A workgroup's barrier follows.
    Barrier,
    /// Takes an index that is out of range, and the length.
    Index(Array),
    /// Takes the scalars to print.
    Print(Arc<str>),
}

impl Builder {
    pub(crate) fn note(&self, note: Note, args: &[Val<'_>]) {
        let args = args.iter().map(|arg| arg.value).collect();
        self.emit_values(Op::Intrinsic(Intrinsic::Note(Arc::new(note))), Type::Void, args);
    }

    pub(crate) fn check_index<'b>(&'b self, array: Array, index: Val<'b>, len: u32) {
        self.when(index.uge(len), || self.note(Note::Index(array), &[index, self.u32(len)]));
    }

    fn hook(&self, hook: Hook) -> Val<'_> {
        self.emit(Op::Intrinsic(Intrinsic::Hook(hook)), Type::I64, &[])
    }

    fn call_routine<'b>(&'b self, report: Val<'b>) {
        self.call(self.hook(Hook::Routine), self.hook(Hook::Context), report);
    }
}
