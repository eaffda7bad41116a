//! The SPIR-V front end: one entry point of a module becomes a [`Shader`], with every call inlined.
//!
//! Nothing is trusted. Each operand is checked where it is used and each result against its declared type, so a
//! malformed module gives an error with its word offset. The work done is linear in the size after inlining.

mod arithmetic;
mod atomic;
mod capability;
mod composite;
mod control;
mod cooperative;
mod debug;
mod decoration;
mod feedback;
mod global;
mod glsl;
mod image;
mod instruction;
mod interface;
mod item;
mod memory;
mod modes;
mod module;
mod stage;
mod subgroup;
mod switch;
mod types;
mod untyped;
mod usage;

use std::rc::Rc;

use debug::DebugInfo;
use instruction::{Id, Instruction};
use item::{Item, Scalars};
use module::Module;
use rspirv::spirv::FPFastMathMode;
use rustc_hash::FxHashMap;
use types::Ty;
use usage::Usage;

use crate::limits::check_size;
use crate::math::cooperative::Workspace;
use crate::probe::Checks;
use crate::shader::Modes;
use crate::storage::{Place, Storage};
use crate::{Builder, Error, Result, Shader, Stage, Type, frontend};

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Options<'a> {
    pub stage: Stage,
    pub entry_point: &'a str,
    /// The `SpecId` and the bits of each specialisation constant that is not to keep its default.
    pub specialization: &'a [(u32, u64)],
    /// Lanes in a subgroup: a power of two from 4 to 64.
    pub width: u32,
    /// Whether the shader runs for several views.
    pub multiview: bool,
}

pub fn translate(words: &[u32], options: &Options) -> Result<Shader> {
    translate_with(words, options, Checks::Off)
}

pub fn translate_with(words: &[u32], options: &Options, checks: Checks) -> Result<Shader> {
    let module = Module::parse(words)?;
    let entry = module.entry_point(options.stage, options.entry_point)?;
    let usage = Usage::of(&module, entry)?;
    let probes = (checks == Checks::On || usage.prints).then_some(checks);
    let debug = probes.map(|_| DebugInfo::read(words)).unwrap_or_default();
    frontend::build(options.stage, options.width, probes, |b| {
        Translator::new(b, &module, options, checks, &debug, &usage).run(entry)
    })
}

/// The stage and the name of each entry point that could be translated.
pub fn entry_points(words: &[u32]) -> Result<Vec<(Stage, String)>> {
    Ok(Module::parse(words)?.named_entry_points().map(|(stage, name, _)| (stage, name.to_owned())).collect())
}

/// Each file of this module adds the methods for one family of instructions.
struct Translator<'m, 'b> {
    b: &'b Builder,
    module: &'m Module,
    options: &'m Options<'m>,
    checks: Checks,
    debug: &'m DebugInfo,
    usage: &'m Usage,
    storage: Storage<'b>,
    modes: Modes,
    types: FxHashMap<Id, Rc<Ty>>,
    /// What each id stands for, in the latest inlined copy of its function.
    items: FxHashMap<Id, Item<'b>>,
    /// The factors of each product that may be fused into a sum.
    products: FxHashMap<Id, [Scalars<'b>; 2]>,
    /// The storage of each constant that a variable holds for good.
    tables: FxHashMap<Id, Place<'b>>,
    /// The liberties that operations on a float type may take, where the module limits them.
    fast_math: FxHashMap<Type, FPFastMathMode>,
    workspace: Option<Workspace<'b>>,
    nesting: usize,
    spent: usize,
}

impl<'m, 'b> Translator<'m, 'b> {
    fn new(
        b: &'b Builder,
        module: &'m Module,
        options: &'m Options,
        checks: Checks,
        debug: &'m DebugInfo,
        usage: &'m Usage,
    ) -> Self {
        Self {
            b,
            module,
            options,
            checks,
            debug,
            usage,
            storage: Storage::new(b),
            modes: Modes::default(),
            types: FxHashMap::default(),
            items: FxHashMap::default(),
            products: FxHashMap::default(),
            tables: FxHashMap::default(),
            fast_math: FxHashMap::default(),
            workspace: None,
            nesting: 0,
            spent: 0,
        }
    }

    fn run(mut self, entry: &Instruction) -> Result<Modes> {
        // Calls that multiply are refused before any of them is built.
        check_size(self.usage.inlined_instructions, 0)?;
        self.declare_globals(entry)?;
        self.run_entry_point(entry)?;
        if self.options.stage != Stage::Geometry {
            self.storage.finish();
        }
        Ok(self.modes)
    }

    /// Translates an instruction that does not affect control flow.
    fn instruction(&mut self, inst: &Instruction) -> Result<()> {
        // Each family says whether the instruction was one of its own.
        let is_known = self.memory(inst)?
            || self.composite(inst)?
            || self.arithmetic(inst)?
            || self.print(inst)?
            || self.extended(inst)?
            || self.image(inst)?
            || self.synchronization(inst)?
            || self.subgroup(inst)?
            || self.untyped(inst)?
            || self.cooperative(inst)?
            || self.stage_instruction(inst)?;
        if is_known { Ok(()) } else { Err(Error::Unsupported(format!("instruction Op{:?}", inst.op))) }
    }

    /// Counts work against [`crate::limits::MAX_INLINED_SIZE`].
    fn spend(&mut self, work: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(work);
        check_size(self.spent.max(self.b.effort()), self.b.size())
    }
}

/// An error that [`Instruction::locate`] will give its place.
fn malformed(reason: impl Into<String>) -> Error {
    Error::Malformed { word: 0, reason: reason.into() }
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(malformed(otherwise)) }
}
