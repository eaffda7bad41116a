//! Hands widened code to LLVM, one instruction for one, and gets an object back.
//! Optimisation is done by then, so only LLVM's code generator runs.

mod arithmetic;
mod control;
mod exit;
mod lanes;
#[expect(unsafe_code, reason = "it speaks to the linker")]
mod link;
mod memory;
mod scattered;
mod values;

use std::sync::Once;

use inkwell::OptimizationLevel;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::basic_block::BasicBlock;
use inkwell::builder::{Builder, BuilderError};
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};
use inkwell::values::{BasicValueEnum, FunctionValue, PointerValue};
use rustc_hash::FxHashMap;

use crate::Cpu;
use crate::error::{Error, Result};
use crate::ir::{Function, MAX_RUN_SIZE, Value};

type Llvm<'c> = BasicValueEnum<'c>;
type Built<T> = Result<T, BuilderError>;

const SPILL_ALIGNMENT: u32 = 64;

struct Emitter<'c> {
    context: &'c Context,
    module: Module<'c>,
    builder: Builder<'c>,
    kernel: FunctionValue<'c>,
    function: &'c Function,
    cpu: Cpu,
    values: Vec<Option<Llvm<'c>>>,
    parts: FxHashMap<Value, Vec<Llvm<'c>>>,
    /// The enclosing blocks, innermost last.
    joins: Vec<control::Join<'c>>,
    resume: Option<control::Resume<'c>>,
    /// The code being emitted is expected to run seldom.
    is_cold: bool,
    /// Stack space through which gathers and scatters move addresses and values from vectors to scalars.
    spill: PointerValue<'c>,
}

#[derive(Clone, Copy)]
pub enum Output {
    Ir,
    Assembly,
    Object,
}

pub fn generate(name: &str, function: &Function, cpu: Cpu, output: Output) -> Result<Vec<u8>> {
    let failed = |error: &dyn ToString| Error::Backend(error.to_string());
    let _permit = exit::permit().ok_or_else(|| failed(&"the process is exiting"))?;
    let machine = target_machine(cpu)?;
    let context = Context::create();
    let module = context.create_module(name);
    module.set_triple(&machine.get_triple());
    module.set_data_layout(&machine.get_target_data().get_data_layout());
    let module = Emitter::emit(&context, module, name, function, cpu).map_err(|error| failed(&error))?;
    let file_type = match output {
        Output::Ir => return Ok(module.to_string().into_bytes()),
        Output::Assembly => FileType::Assembly,
        Output::Object => FileType::Object,
    };
    if cfg!(debug_assertions) {
        module.verify().map_err(|error| failed(&error))?;
    }
    let file = machine.write_to_memory_buffer(&module, file_type).map_err(|error| failed(&error))?;
    Ok(file.as_slice().to_vec())
}

#[expect(unsafe_code)]
fn target_machine(cpu: Cpu) -> Result<TargetMachine> {
    static INITIALIZE: Once = Once::new();
    INITIALIZE.call_once(|| {
        // SAFETY: every use of LLVM begins by making a target machine.
        unsafe { link::run_constructors() };
        Target::initialize_x86(&InitializationConfig {
            asm_parser: false,
            disassembler: false,
            ..InitializationConfig::default()
        });
    });
    let triple = TargetTriple::create("x86_64-unknown-linux-gnu");
    let target = Target::from_triple(&triple).map_err(|error| Error::Backend(error.to_string()))?;
    let tuning = "-prefer-256-bit,+fast-variable-crosslane-shuffle,+fast-variable-perlane-shuffle";
    target
        .create_target_machine(&triple, cpu.name(), tuning, OptimizationLevel::Less, RelocMode::PIC, CodeModel::Small)
        .ok_or_else(|| Error::Backend(format!("LLVM has no target {}", cpu.name())))
}

impl<'c> Emitter<'c> {
    fn emit(
        context: &'c Context,
        module: Module<'c>,
        name: &str,
        function: &'c Function,
        cpu: Cpu,
    ) -> Built<Module<'c>> {
        let address = context.i64_type();
        let kernel = module.add_function(name, context.void_type().fn_type(&[address.into(); 2], false), None);
        kernel.add_attribute(
            AttributeLoc::Function,
            context.create_enum_attribute(Attribute::get_named_enum_kind_id("nounwind"), 0),
        );
        kernel.add_attribute(AttributeLoc::Function, context.create_string_attribute("probe-stack", "inline-asm"));
        let builder = context.create_builder();
        builder.position_at_end(context.append_basic_block(kernel, ""));
        let spill = builder.build_alloca(
            context.i8_type().array_type(function.width * (8 + MAX_RUN_SIZE as u32) + MAX_RUN_SIZE as u32),
            "",
        )?;
        spill
            .as_instruction()
            .expect("it is an allocation")
            .set_alignment(SPILL_ALIGNMENT)
            .expect("it is a power of two");
        let (values, parts) = (vec![None; function.insts.len()], FxHashMap::default());
        let mut emitter = Self {
            context,
            module,
            builder,
            kernel,
            function,
            cpu,
            values,
            parts,
            joins: Vec::new(),
            resume: None,
            is_cold: false,
            spill,
        };
        emitter.region(&function.body)?;
        emitter.finish_resume()?;
        Ok(emitter.module)
    }

    fn new_block(&self) -> BasicBlock<'c> {
        self.context.append_basic_block(self.kernel, "")
    }

    fn current_block(&self) -> BasicBlock<'c> {
        self.builder.get_insert_block().expect("the builder is always in a block")
    }
}
