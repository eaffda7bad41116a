//! A module's instructions, sorted into globals, functions and blocks.

use rspirv::dr::Operand;
use rspirv::spirv::{ExecutionModel, Op};
use rustc_hash::FxHashMap;

use super::decoration::DecorationTable;
use super::instruction::{self, Id, Instruction};
use super::{malformed, require};
use crate::{Result, Stage};

/// The instruction set of `debugPrintfEXT`, and its number there.
const PRINTF: (&str, u32) = ("NonSemantic.DebugPrintf", 1);

#[derive(Default)]
pub(super) struct Module {
    pub decorations: DecorationTable,
    pub execution_modes: Vec<Instruction>,
    /// Types, constants and variables, each after those that it refers to, except for pointer types.
    pub globals: Vec<Instruction>,
    entry_points: Vec<Instruction>,
    /// The name of each extended instruction set.
    sets: FxHashMap<Id, String>,
    functions: FxHashMap<Id, Function>,
    result_types: FxHashMap<Id, Id>,
    global_positions: FxHashMap<Id, usize>,
}

#[derive(Default)]
pub(super) struct Function {
    pub parameters: Vec<Id>,
    pub variables: Vec<Instruction>,
    /// The entry block comes first.
    pub blocks: Vec<Block>,
    positions: FxHashMap<Id, usize>,
}

pub(super) struct Block {
    pub label: Id,
    pub phis: Vec<Instruction>,
    pub body: Vec<Instruction>,
    /// An `OpSelectionMerge` or an `OpLoopMerge`.
    pub merge: Option<Instruction>,
    pub terminator: Instruction,
}

impl Module {
    pub fn parse(words: &[u32]) -> Result<Self> {
        let mut module = Self::default();
        let mut instructions = instruction::parse(words)?.into_iter();
        while let Some(inst) = instructions.next() {
            match inst.op {
                Op::Capability
                | Op::Extension
                | Op::MemoryModel
                | Op::DecorationGroup
                | Op::DecorateId
                | Op::TypeForwardPointer => {}
                Op::ExtInstImport => {
                    if let [Operand::LiteralString(name)] = &inst.operands[..] {
                        module.sets.insert(inst.result, name.clone());
                    }
                }
                Op::EntryPoint => module.entry_points.push(inst),
                Op::ExecutionMode | Op::ExecutionModeId => module.execution_modes.push(inst),
                Op::Decorate | Op::MemberDecorate | Op::GroupDecorate | Op::GroupMemberDecorate => {
                    inst.locate(module.decorations.add(&inst))?;
                }
                Op::Function => {
                    let function = inst.locate(module.parse_function(&mut instructions))?;
                    module.functions.insert(inst.result, function);
                }
                _ if module.is_non_semantic(&inst) => {}
                _ => {
                    module.record_result(&inst)?;
                    module.global_positions.insert(inst.result, module.globals.len());
                    module.globals.push(inst);
                }
            }
        }
        Ok(module)
    }

    /// Each `OpEntryPoint` of a known stage, with its name.
    pub fn named_entry_points(&self) -> impl Iterator<Item = (Stage, &str, &Instruction)> {
        self.entry_points.iter().filter_map(|inst| {
            let [Operand::ExecutionModel(model), _, Operand::LiteralString(name), ..] = &inst.operands[..] else {
                return None;
            };
            let stage = match model {
                ExecutionModel::Vertex => Stage::Vertex,
                ExecutionModel::TessellationControl => Stage::TessControl,
                ExecutionModel::TessellationEvaluation => Stage::TessEvaluation,
                ExecutionModel::Geometry => Stage::Geometry,
                ExecutionModel::Fragment => Stage::Fragment,
                ExecutionModel::GLCompute => Stage::Compute,
                _ => return None,
            };
            Some((stage, name.as_str(), inst))
        })
    }

    pub fn entry_point(&self, stage: Stage, name: &str) -> Result<&Instruction> {
        let found = self.named_entry_points().find(|&(its_stage, its_name, _)| (its_stage, its_name) == (stage, name));
        found.map(|(.., inst)| inst).ok_or_else(|| malformed(format!("no {stage:?} entry point is named `{name}`")))
    }

    pub fn function(&self, id: Id) -> Result<&Function> {
        self.functions.get(&id).ok_or_else(|| malformed(format!("%{id} is not a function")))
    }

    pub fn global(&self, id: Id) -> Option<&Instruction> {
        self.global_positions.get(&id).map(|&position| &self.globals[position])
    }

    /// The declared type of an id, or zero.
    pub fn type_of(&self, id: Id) -> Id {
        self.result_types.get(&id).copied().unwrap_or(0)
    }

    /// The name of the set that an `OpExtInst` belongs to.
    pub fn set_of(&self, inst: &Instruction) -> Option<&str> {
        self.sets.get(&inst.id(0).ok().filter(|_| inst.op == Op::ExtInst)?).map(String::as_str)
    }

    pub fn is_print(&self, inst: &Instruction) -> bool {
        self.set_of(inst).is_some_and(|set| inst.literal(1).is_ok_and(|number| (set, number) == PRINTF))
    }

    fn is_non_semantic(&self, inst: &Instruction) -> bool {
        self.set_of(inst).is_some_and(|set| set.starts_with("NonSemantic.") || set.contains("DebugInfo"))
    }

    fn record_result(&mut self, inst: &Instruction) -> Result<()> {
        let is_new = inst.result == 0 || self.result_types.insert(inst.result, inst.result_type).is_none();
        inst.locate(require(is_new, "the result id is defined twice"))
    }

    fn parse_function(&mut self, rest: &mut impl Iterator<Item = Instruction>) -> Result<Function> {
        let mut function = Function::default();
        while let Some(inst) = rest.next() {
            self.record_result(&inst)?;
            match inst.op {
                Op::FunctionParameter => function.parameters.push(inst.result),
                Op::Label => {
                    function.positions.insert(inst.result, function.blocks.len());
                    let mut block = inst.locate(self.parse_block(inst.result, rest))?;
                    function.variables.extend(block.body.extract_if(.., |inst| inst.is_variable()));
                    function.blocks.push(block);
                }
                Op::FunctionEnd => {
                    return require(!function.blocks.is_empty(), "the function has no body").map(|()| function);
                }
                _ if self.is_non_semantic(&inst) => {}
                _ => return inst.locate(Err(malformed("the instruction is outside any block"))),
            }
        }
        Err(malformed("the function has no end"))
    }

    fn parse_block(&mut self, label: Id, rest: &mut impl Iterator<Item = Instruction>) -> Result<Block> {
        let (mut phis, mut body, mut merge) = (Vec::new(), Vec::new(), None);
        for inst in rest.take_while(|inst| !matches!(inst.op, Op::Label | Op::FunctionEnd)) {
            self.record_result(&inst)?;
            match inst.op {
                Op::Phi => phis.push(inst),
                Op::SelectionMerge | Op::LoopMerge => merge = Some(inst),
                op if rspirv::grammar::reflect::is_block_terminator(op) => {
                    return Ok(Block { label, phis, body, merge, terminator: inst });
                }
                _ if self.is_print(&inst) => body.push(inst),
                _ if self.is_non_semantic(&inst) => {}
                _ => body.push(inst),
            }
        }
        Err(malformed("the block has no terminator"))
    }
}

impl Function {
    pub fn block(&self, label: Id) -> Result<&Block> {
        let position =
            self.positions.get(&label).ok_or_else(|| malformed(format!("%{label} is not a block of this function")))?;
        Ok(&self.blocks[*position])
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        let code = self.blocks.iter().flat_map(|block| block.phis.iter().chain(&block.body).chain([&block.terminator]));
        self.variables.iter().chain(code)
    }
}

impl Block {
    pub fn successors(&self) -> impl Iterator<Item = Id> {
        let first = match self.terminator.op {
            Op::Branch => 0,
            Op::BranchConditional | Op::Switch => 1,
            _ => usize::MAX,
        };
        self.terminator.ids(first)
    }
}
