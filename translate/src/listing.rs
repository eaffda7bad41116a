//! A function as it is at each step to machine code, for people and other tools to read.

use inkwell::targets::FileType;

use crate::ir::Function;
use crate::shape::Shapes;
use crate::{Cpu, DebugFlags, Result, llvm, passes, widen};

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
        let scalar = passes::optimize(function);
        let shapes = Shapes::of(&scalar);
        let file = match self {
            Self::Ir => {
                let text = scalar.annotated(|value| Some(shapes.get(value).to_string()));
                return Ok(format!("{name}:\n{text}").into_bytes());
            }
            Self::Llvm => None,
            Self::Assembly => Some(FileType::Assembly),
            Self::Object => Some(FileType::Object),
        };
        llvm::generate(name, &widen::widen(&scalar, &shapes), cpu, DebugFlags::empty(), file)
    }
}
