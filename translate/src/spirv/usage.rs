//! What an entry point does with the module, found before it is translated.

use std::collections::BTreeMap;

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::instruction::{Id, Instruction};
use super::module::Module;
use crate::Result;
use crate::limits::MAX_NESTING;

pub(super) struct Usage {
    /// Every id that the entry point refers to, however indirectly.
    pub ids: FxHashSet<Id>,
    /// The variables that only ever hold one constant, with that constant.
    pub constant_variables: BTreeMap<Id, Id>,
    /// Whether anything stores to a buffer or an image.
    pub writes_memory: bool,
    pub prints: bool,
    /// How many instructions there are once every call is inlined.
    pub inlined_instructions: usize,
}

impl Usage {
    pub fn of(module: &Module, entry: &Instruction) -> Result<Self> {
        let code = reachable_code(module, entry)?;
        Ok(Self {
            ids: used_ids(module, entry, &code),
            constant_variables: constant_variables(module, &code),
            writes_memory: writes_memory(module, &code),
            prints: code.iter().any(|inst| module.is_print(inst)),
            inlined_instructions: inlined_instructions(module, entry.id(1)?, 0, &mut FxHashMap::default())?,
        })
    }
}

fn reachable_code<'m>(module: &'m Module, entry: &Instruction) -> Result<Vec<&'m Instruction>> {
    let mut code = Vec::new();
    let mut pending = vec![entry.locate(entry.id(1).and_then(|id| module.function(id)))?];
    let mut called = FxHashSet::default();
    while let Some(function) = pending.pop() {
        for inst in function.instructions() {
            if inst.op == Op::FunctionCall && called.insert(inst.id(0)?) {
                pending.push(inst.locate(module.function(inst.id(0)?))?);
            }
            code.push(inst);
        }
    }
    Ok(code)
}

/// Recursion and calls that nest too deeply count as nothing, since translation refuses them.
fn inlined_instructions(module: &Module, id: Id, depth: usize, known: &mut FxHashMap<Id, usize>) -> Result<usize> {
    if let Some(count) = known.get(&id).copied().or((depth > MAX_NESTING).then_some(0)) {
        return Ok(count);
    }
    known.insert(id, 0);
    let mut count = 0usize;
    for inst in module.function(id)?.instructions() {
        let called =
            if inst.op == Op::FunctionCall { inlined_instructions(module, inst.id(0)?, depth + 1, known)? } else { 0 };
        count = count.saturating_add(called).saturating_add(1);
    }
    known.insert(id, count);
    Ok(count)
}

fn used_ids(module: &Module, entry: &Instruction, code: &[&Instruction]) -> FxHashSet<Id> {
    let is_workgroup_size =
        |inst: &&Instruction| !inst.is_variable() && module.decorations.of(inst.result).has(Decoration::BuiltIn);
    let sizes = module.globals.iter().filter(is_workgroup_size);
    let mut ids: FxHashSet<Id> = sizes.clone().map(|inst| inst.result).collect();
    let mut pending: Vec<&Instruction> =
        code.iter().copied().chain(&module.execution_modes).chain([entry]).chain(sizes).collect();
    while let Some(inst) = pending.pop() {
        let new = inst.ids(0).chain([inst.result_type]).filter(|&id| ids.insert(id));
        pending.extend(new.filter_map(|id| module.global(id)));
    }
    ids
}

/// Compilers index a constant array by storing all of it in a variable first, each time.
fn constant_variables(module: &Module, code: &[&Instruction]) -> BTreeMap<Id, Id> {
    let is_constant = |inst: &&Instruction| matches!(inst.op, Op::ConstantComposite | Op::SpecConstantComposite);
    let constants: FxHashSet<Id> = module.globals.iter().filter(is_constant).map(|inst| inst.result).collect();
    // The variable that each pointer leads into, and the one constant that each is given, if that is all.
    let mut roots = FxHashMap::default();
    let mut held: BTreeMap<Id, Option<Id>> = BTreeMap::new();
    let mut give = |variable: Id, value: Option<Id>| {
        let value = value.filter(|value| constants.contains(value));
        held.entry(variable).and_modify(|old| *old = old.filter(|_| *old == value)).or_insert(value);
    };
    for inst in module.globals.iter().chain(code.iter().copied()) {
        let root = inst.id(0).ok().and_then(|pointer| Some((pointer, *roots.get(&pointer)?)));
        match (inst.op, &inst.operands[..], root) {
            (
                Op::Variable,
                [Operand::StorageClass(StorageClass::Function | StorageClass::Private), initial @ ..],
                _,
            ) => {
                roots.insert(inst.result, inst.result);
                initial.iter().for_each(|initial| give(inst.result, initial.id_ref_any()));
            }
            (Op::Load, ..) => {}
            (Op::AccessChain | Op::InBoundsAccessChain, _, Some((_, variable))) => {
                roots.insert(inst.result, variable);
            }
            (Op::Store, _, Some((pointer, variable))) if pointer == variable => give(variable, inst.id(1).ok()),
            _ => inst.ids(0).filter_map(|id| roots.get(&id)).for_each(|&variable| give(variable, None)),
        }
    }
    held.into_iter().filter_map(|(variable, constant)| Some((variable, constant?))).collect()
}

fn writes_memory(module: &Module, code: &[&Instruction]) -> bool {
    let points_to_resource = |inst: &&Instruction| {
        use StorageClass::{Image, PhysicalStorageBuffer, StorageBuffer, Uniform};
        inst.is_pointer_type()
            && matches!(
                inst.operands[0],
                Operand::StorageClass(Uniform | StorageBuffer | PhysicalStorageBuffer | Image)
            )
    };
    let pointer_types: FxHashSet<Id> =
        module.globals.iter().filter(points_to_resource).map(|inst| inst.result).collect();
    let leads_to_resource = |id: Id| pointer_types.contains(&module.type_of(id));
    code.iter().any(|inst| match inst.op {
        Op::ImageWrite => true,
        // `Modf` and `Frexp` store their second results.
        Op::ExtInst => inst.ids(2).any(leads_to_resource),
        op => {
            let stores = matches!(op, Op::Store | Op::CopyMemory | Op::CopyMemorySized | Op::CooperativeMatrixStoreKHR);
            (stores || super::atomic::operation(op).is_some()) && inst.id(0).is_ok_and(leads_to_resource)
        }
    })
}
