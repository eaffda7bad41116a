//! The decorations of ids and of struct members.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

use super::instruction::{Id, Instruction};
use crate::Result;

/// The decorations of one thing, each with its first operand or zero.
#[derive(Clone, Debug, Default)]
pub(super) struct Decorations(Vec<(Decoration, u32)>);

impl Decorations {
    pub fn get(&self, wanted: Decoration) -> Option<u32> {
        self.0.iter().find(|(decoration, _)| *decoration == wanted).map(|&(_, value)| value)
    }

    pub fn has(&self, wanted: Decoration) -> bool {
        self.get(wanted).is_some()
    }

    fn insert(&mut self, decoration: Decoration, value: u32) {
        if !self.has(decoration) {
            self.0.push((decoration, value));
        }
    }
}

/// An id, or a member of a struct type.
type Target = (Id, Option<u32>);

#[derive(Default)]
pub(super) struct DecorationTable {
    targets: FxHashMap<Target, Decorations>,
    none: Decorations,
}

impl DecorationTable {
    pub fn of(&self, id: Id) -> &Decorations {
        self.targets.get(&(id, None)).unwrap_or(&self.none)
    }

    pub fn of_member(&self, id: Id, member: u32) -> &Decorations {
        self.targets.get(&(id, Some(member))).unwrap_or(&self.none)
    }

    /// Records an annotation instruction.
    pub fn add(&mut self, inst: &Instruction) -> Result<()> {
        match inst.op {
            Op::Decorate => self.decorate((inst.id(0)?, None), &inst.operands[1..]),
            Op::MemberDecorate => self.decorate((inst.id(0)?, Some(inst.literal(1)?)), &inst.operands[2..]),
            Op::GroupDecorate => {
                for target in inst.ids(1) {
                    self.copy_group(inst.id(0)?, (target, None));
                }
            }
            Op::GroupMemberDecorate => {
                for position in (1..inst.operands.len()).step_by(2) {
                    self.copy_group(inst.id(0)?, (inst.id(position)?, Some(inst.literal(position + 1)?)));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn decorate(&mut self, target: Target, operands: &[Operand]) {
        let value = match operands.get(1) {
            Some(&Operand::LiteralBit32(value)) => value,
            Some(&Operand::BuiltIn(built_in)) => built_in as u32,
            Some(&Operand::FPFastMathMode(flags)) => flags.bits(),
            Some(&Operand::FPRoundingMode(mode)) => mode as u32,
            _ => 0,
        };
        if let Some(&Operand::Decoration(decoration)) = operands.first() {
            self.targets.entry(target).or_default().insert(decoration, value);
        }
    }

    fn copy_group(&mut self, group: Id, target: Target) {
        for (decoration, value) in self.of(group).clone().0 {
            self.targets.entry(target).or_default().insert(decoration, value);
        }
    }
}
