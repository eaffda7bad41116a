//! Every opcode by name: what it does, and how many operands it has.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::arithmetic::{Family, Formula};
use super::control::Flow;
use super::formulas::FAMILIES;
use super::memory::{Action, Update};
use super::texture::{Level, Lookup};
use crate::{Atomic, Binary, Place, Type};

#[derive(Clone, Copy)]
pub(super) enum Opcode {
    Arithmetic(&'static Family, Formula),
    SplitExponent,
    Interpolate(Place),
    /// OpenGL's style: one register names the view and the sampler, and the instruction names the target.
    Texture(Lookup),
    /// Direct3D's style: the two are separate, and the view's declaration names the target.
    Sample(Lookup),
    Memory(Action),
    Emit,
    EndPrimitive,
    Clock,
    Flow(Flow),
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub name: &'static str,
    pub opcode: Opcode,
    pub destinations: usize,
    pub sources: usize,
}

const fn entry(name: &'static str, destinations: usize, sources: usize, opcode: Opcode) -> Entry {
    Entry { name, opcode, destinations, sources }
}

const fn flow(name: &'static str, sources: usize, flow: Flow) -> Entry {
    entry(name, 0, sources, Opcode::Flow(flow))
}

const fn texture(name: &'static str, sources: usize, lookup: Lookup) -> Entry {
    entry(name, 1, sources, Opcode::Texture(lookup))
}

const fn sample(name: &'static str, sources: usize, lookup: Lookup) -> Entry {
    entry(name, 1, sources, Opcode::Sample(lookup))
}

const fn atomic(name: &'static str, sources: usize, update: Update) -> Entry {
    entry(name, 1, sources, Opcode::Memory(Action::Atomic(update)))
}

const fn binary_atomic(name: &'static str, op: Binary) -> Entry {
    atomic(name, 3, Update::Native(Atomic::Update(op)))
}

/// All but the arithmetic.
const ENTRIES: &[Entry] = &[
    flow("IF", 1, Flow::If(Type::F32)),
    flow("UIF", 1, Flow::If(Type::I32)),
    flow("ELSE", 0, Flow::Else),
    flow("ENDIF", 0, Flow::EndIf),
    flow("BGNLOOP", 0, Flow::BeginLoop),
    flow("ENDLOOP", 0, Flow::EndLoop),
    flow("BRK", 0, Flow::Break),
    flow("CONT", 0, Flow::Continue),
    flow("SWITCH", 1, Flow::Switch),
    flow("CASE", 1, Flow::Case),
    flow("DEFAULT", 0, Flow::Default),
    flow("ENDSWITCH", 0, Flow::EndSwitch),
    flow("BGNSUB", 0, Flow::BeginSubroutine),
    flow("ENDSUB", 0, Flow::EndSubroutine),
    flow("CAL", 0, Flow::Call),
    flow("RET", 0, Flow::Return),
    flow("END", 0, Flow::End),
    flow("NOP", 0, Flow::Nothing),
    flow("KILL", 0, Flow::Kill),
    flow("KILL_IF", 1, Flow::Kill),
    flow("DEMOTE", 0, Flow::Demote),
    entry("READ_HELPER", 1, 0, Opcode::Flow(Flow::ReadHelper)),
    entry("EMIT", 0, 1, Opcode::Emit),
    entry("ENDPRIM", 0, 1, Opcode::EndPrimitive),
    entry("CLOCK", 1, 0, Opcode::Clock),
    entry("DFRACEXP", 2, 1, Opcode::SplitExponent),
    entry("INTERP_CENTROID", 1, 1, Opcode::Interpolate(Place::Centroid)),
    entry("INTERP_SAMPLE", 1, 2, Opcode::Interpolate(Place::Sample)),
    entry("INTERP_OFFSET", 1, 2, Opcode::Interpolate(Place::Offset)),
    texture("TEX", 2, Lookup::Filter(Level::Implicit)),
    texture("TEX2", 3, Lookup::Filter(Level::Implicit)),
    texture("TEX_LZ", 2, Lookup::Filter(Level::Zero)),
    texture("TXP", 2, Lookup::Project),
    texture("TXB", 2, Lookup::Filter(Level::Biased)),
    texture("TXB2", 3, Lookup::Filter(Level::Biased)),
    texture("TXL", 2, Lookup::Filter(Level::Explicit)),
    texture("TXL2", 3, Lookup::Filter(Level::Explicit)),
    texture("TXD", 4, Lookup::Filter(Level::Gradients)),
    texture("TG4", 3, Lookup::Gather),
    texture("TXF", 2, Lookup::Fetch(Level::Explicit)),
    texture("TXF_LZ", 2, Lookup::Fetch(Level::Zero)),
    texture("TXQ", 2, Lookup::Size),
    texture("TXQS", 1, Lookup::Samples),
    texture("LODQ", 2, Lookup::QueryLevel),
    sample("SAMPLE", 3, Lookup::Filter(Level::Implicit)),
    sample("SAMPLE_B", 4, Lookup::Filter(Level::Biased)),
    sample("SAMPLE_L", 4, Lookup::Filter(Level::Explicit)),
    sample("SAMPLE_D", 5, Lookup::Filter(Level::Gradients)),
    sample("SAMPLE_C", 4, Lookup::Compare(Level::Implicit)),
    sample("SAMPLE_C_LZ", 4, Lookup::Compare(Level::Zero)),
    sample("SAMPLE_I", 2, Lookup::Fetch(Level::Explicit)),
    sample("SAMPLE_I_MS", 3, Lookup::Fetch(Level::Explicit)),
    sample("GATHER4", 3, Lookup::Gather),
    sample("SVIEWINFO", 2, Lookup::Size),
    sample("LOD", 3, Lookup::QueryLevel),
    entry("LOAD", 1, 2, Opcode::Memory(Action::Load)),
    entry("STORE", 1, 2, Opcode::Memory(Action::Store)),
    entry("RESQ", 1, 1, Opcode::Memory(Action::Size)),
    entry("FBFETCH", 1, 1, Opcode::Memory(Action::FetchColor)),
    entry("BARRIER", 0, 0, Opcode::Memory(Action::Barrier)),
    entry("MEMBAR", 0, 1, Opcode::Memory(Action::Fence)),
    binary_atomic("ATOMUADD", Binary::Add),
    binary_atomic("ATOMAND", Binary::And),
    binary_atomic("ATOMOR", Binary::Or),
    binary_atomic("ATOMXOR", Binary::Xor),
    binary_atomic("ATOMUMIN", Binary::UMin),
    binary_atomic("ATOMUMAX", Binary::UMax),
    binary_atomic("ATOMIMIN", Binary::SMin),
    binary_atomic("ATOMIMAX", Binary::SMax),
    atomic("ATOMXCHG", 3, Update::Native(Atomic::Exchange)),
    atomic("ATOMCAS", 4, Update::Native(Atomic::CompareExchange)),
    atomic("ATOMFADD", 3, Update::Native(Atomic::UpdateFloat(Binary::Add))),
    atomic("ATOMINC_WRAP", 3, Update::Retried(|old, limit| old.ult(limit).select(old + 1, 0))),
    atomic("ATOMDEC_WRAP", 3, Update::Retried(|old, limit| (old - 1).umin(limit))),
];

fn entries() -> impl Iterator<Item = Entry> {
    let of_family = |family: &'static Family| {
        let of_formula = move |&(name, formula): &(_, Formula)| {
            entry(name, 1, formula.source_count(), Opcode::Arithmetic(family, formula))
        };
        family.formulas.iter().map(of_formula)
    };
    FAMILIES.iter().flat_map(of_family).chain(ENTRIES.iter().copied())
}

/// The names of the supported opcodes.
pub fn opcodes() -> impl Iterator<Item = &'static str> {
    entries().map(|entry| entry.name)
}

pub(super) fn find(name: &str) -> Option<Entry> {
    static BY_NAME: LazyLock<FxHashMap<&str, Entry>> =
        LazyLock::new(|| entries().map(|entry| (entry.name, entry)).collect());
    BY_NAME.get(name).copied()
}

/// Why an opcode that TGSI has is left out.
pub(super) fn refusal(name: &str) -> Option<&'static str> {
    Some(match name {
        "IMG2HND" | "SAMP2HND" => "there are no bindless handles",
        "SAMPLE_POS" | "SAMPLE_INFO" => "its definition is provisional",
        _ => return None,
    })
}
