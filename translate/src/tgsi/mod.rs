//! The TGSI front end: the text that Mesa dumps and virgl sends becomes a [`Shader`], with every call inlined.
//!
//! A register holds four untyped words, and each opcode says how it reads them. Resources have fixed bindings (see
//! [`Resource`]) and varyings fixed locations (see [`location`]), so the result runs as a SPIR-V shader does.

mod arithmetic;
mod control;
mod declaration;
mod formulas;
mod instruction;
mod interface;
mod memory;
mod opcode;
mod program;
mod records;
mod registers;
mod resource;
mod scanner;
mod texture;

use instruction::Instruction;
pub use interface::location;
use opcode::Opcode;
pub use opcode::opcodes;
use program::Program;
use registers::Files;
pub use resource::{MAX_RESOURCES, Resource, TARGET_SIZE_OFFSET};
use scanner::{Fault, Lines, Parsed};

use crate::limits::check_source_size;
use crate::math::packing::reinterpret;
use crate::probe::{Checks, Line, Note};
use crate::storage::Storage;
use crate::{Builder, Modes, Result, Shader, Stage, Type, frontend};

/// What Gallium passes beside the text.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Options {
    /// Lanes in a subgroup: a power of two from 4 to 64.
    pub width: u32,
    /// Whether inputs with `COLOR` interpolation are flat.
    pub flat_colors: bool,
    /// For a compute shader without `CS_FIXED_BLOCK` properties.
    pub workgroup_size: [u32; 3],
    /// Bytes of shared memory, if the shader declares any. Each workgroup starts by clearing them.
    pub shared_size: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { width: 16, flat_colors: false, workgroup_size: [1; 3], shared_size: 32 << 10 }
    }
}

pub fn translate(text: &str, options: &Options) -> Result<Shader> {
    translate_with(text, options, Checks::Off)
}

pub fn translate_with(text: &str, options: &Options, checks: Checks) -> Result<Shader> {
    check_source_size(text.len())?;
    // The offsets of faults hold for both texts.
    let program = &Program::parse(&text.to_ascii_uppercase()).map_err(|fault| fault.locate(text))?;
    let modes = program.modes(options).map_err(|fault| fault.locate(text))?;
    let probes = (checks == Checks::On).then_some(checks);
    let lines = probes.map(|_| Lines::of(text));
    frontend::build(program.stage, options.width, probes, |b| {
        let (storage, files) = (Storage::new(b), Files::default());
        let translator = Translator { b, program, options, checks, lines, modes, storage, files };
        translator.translate().map_err(|fault| fault.locate(text))
    })
}

/// Each file of this module adds the methods for one family of instructions.
struct Translator<'p, 'b> {
    b: &'b Builder,
    program: &'p Program,
    options: &'p Options,
    checks: Checks,
    /// For the reports of checks.
    lines: Option<Lines>,
    modes: Modes,
    storage: Storage<'b>,
    files: Files<'b>,
}

impl Translator<'_, '_> {
    fn translate(mut self) -> Parsed<Modes> {
        self.declare()?;
        self.run_main()?;
        if self.program.stage == Stage::Vertex {
            self.leave_window_space();
        }
        if self.program.stage != Stage::Geometry {
            self.storage.finish();
        }
        Ok(self.modes)
    }

    fn note_line(&self, inst: &Instruction) {
        if let Some(lines) = &self.lines {
            let line = Line { file: "TGSI".into(), number: lines.number(inst.at) as u32 };
            self.b.note(Note::Line(Some(line)), &[]);
        }
    }

    fn require_stage(&self, inst: &Instruction, stage: Stage) -> Parsed<()> {
        if self.program.stage == stage {
            return Ok(());
        }
        Err(inst.fault(format!("only a {stage} shader may do this")))
    }

    /// Translates an instruction that does not affect control flow.
    fn instruction(&self, inst: &Instruction) -> Parsed<()> {
        match inst.opcode {
            Opcode::Arithmetic(family, formula) => self.arithmetic(inst, family, formula),
            Opcode::SplitExponent => self.split_exponent(inst),
            Opcode::Interpolate(place) => self.interpolate(inst, place),
            Opcode::Texture(lookup) => self.texture(inst, lookup),
            Opcode::Sample(lookup) => self.sample(inst, lookup),
            Opcode::Memory(action) => self.memory(inst, action),
            Opcode::Emit => self.stream(inst).map(|stream| self.storage.emit_vertex(stream)),
            Opcode::EndPrimitive => self.stream(inst).map(|stream| self.b.end_primitive(stream)),
            Opcode::Clock => {
                self.define(inst, &reinterpret(&[self.b.clock(), self.b.constant(Type::I64, 0)], Type::I32))
            }
            Opcode::Flow(_) => Err(Fault::new(inst.at, format!("{} is out of place", inst.name))),
        }
    }
}
