//! A function as it is at each step to machine code, for people and other tools to read.

use crate::ir::Function;
use crate::llvm::{self, Output};
use crate::widen::Shaped;
use crate::{Cpu, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The optimised scalar IR, with each value's shape.
    Ir,
    Llvm,
    Assembly,
    /// An ELF file with one function, `extern "C" fn(argument, scratch)`.
    Object,
}

impl Form {
    /// `name` labels the code.
    pub fn of(self, name: &str, function: &Function, cpu: Cpu) -> Result<Vec<u8>> {
        let shaped = Shaped::new(function)?;
        let output = match self {
            Self::Ir => return Ok(format!("{name}:\n{shaped}").into_bytes()),
            Self::Llvm => Output::Ir,
            Self::Assembly => Output::Assembly,
            Self::Object => Output::Object,
        };
        llvm::generate(name, &shaped.widen()?, cpu, output)
    }
}
