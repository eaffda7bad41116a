//! Moves registers into SSA values, placing a phi wherever control flow joins with different contents.
//!
//! Structured control flow makes this direct: a block needs phis only for the registers written inside it,
//! and the builder drops those on which all exits agree. A value used outside its region is one more register.

use rustc_hash::FxHashMap;

use crate::builder::{Builder, Val};
use crate::error::Result;
use crate::ir::{Block, Branch, Edge, End, File, Function, Label, Loop, Node, Op, Region, Type, Value, Values};
use crate::limits::{self, MAX_JOINED_SCALARS};
use crate::passes::rewrite::{Copier, Rewrite};

/// Promotes each file whose indices are all constant, and each of up to `select_limit` registers: a dynamic index into
/// those becomes compares and selects. Other files stay, and widening puts them in scratch memory.
pub fn promote(function: &Function, select_limit: u32) -> Result<Function> {
    let b = Builder::replacing(function);
    let copier = Copier::new(&b, function);
    let plan = Plan::new(&copier, select_limit)?;
    let current = plan.slots.iter().map(|&(ty, _)| b.constant(ty, 0).value).collect();
    Promote { copier, plan: &plan, current, undo: Vec::new() }.region(&function.body);
    Ok(b.finish())
}

/// One register, or one value that escapes its region.
type Slot = usize;

#[derive(Default)]
struct Plan {
    /// The type of each slot, and whether it is a vector.
    slots: Vec<(Type, bool)>,
    first_slot: FxHashMap<File, Slot>,
    escaping: FxHashMap<Value, Slot>,
    /// The slots that each block writes and that outlive it.
    block_writes: Vec<Vec<Slot>>,
    /// The same for each loop, by its address.
    loop_writes: FxHashMap<*const Loop, Vec<Slot>>,
    /// How many exits lead to each block.
    exits: Vec<usize>,
    /// The slots, and each again for every edge that carries it.
    cost: usize,
}

impl Plan {
    fn new(copier: &Copier, select_limit: u32) -> Result<Self> {
        let old = copier.old;
        let (block_writes, exits) = (vec![Vec::new(); old.label_count], vec![0; old.label_count]);
        let mut plan = Self { block_writes, exits, ..Self::default() };
        let mut is_indexed = vec![false; old.files.len()];
        let mut declared = Vec::new();
        old.body.for_each_value(&mut |value| match old[value].op {
            _ if !copier.live.contains(value) => {}
            Op::Declare(file) => declared.push(file),
            Op::Read(file) | Op::Write(file) => is_indexed[file.index()] |= old.constant(old[value].args[0]).is_none(),
            _ => {}
        });
        for file in declared.into_iter().filter(|&file| !is_indexed[file.index()] || old[file].len <= select_limit) {
            plan.spend(old[file].len as usize)?;
            plan.first_slot.insert(file, plan.slots.len());
            plan.slots.extend((0..old[file].len).map(|_| (old[file].ty, old[file].wide)));
        }
        plan.find_escaping(copier, &old.body, &[], &mut vec![false; old.insts.len()]);
        plan.writes(old, &old.body, &[])?;
        Ok(plan)
    }

    fn spend(&mut self, slots: usize) -> Result<()> {
        self.cost += slots;
        limits::check(self.cost, MAX_JOINED_SCALARS, "scalars of variables pass through its branches and loops")
    }

    fn find_escaping(&mut self, copier: &Copier, region: &Region, params: &[Value], ended: &mut [bool]) {
        let old = copier.old;
        let mut defined = params.to_vec();
        for node in &region.nodes {
            match node {
                Node::Inst(value) if !copier.live.contains(*value) => {}
                Node::Inst(value) => {
                    self.note_uses(old, &old[*value].args, ended);
                    defined.push(*value);
                }
                Node::Block(block) => {
                    self.find_escaping(copier, &block.body, &[], ended);
                    defined.extend(copier.live_phis(&block.results));
                }
            }
        }
        self.note_uses(old, region.end.operands(old), ended);
        let params =
            if let End::Loop(repeated) = &region.end { copier.live_phis(&repeated.params) } else { Values::new() };
        region.end.regions().iter().for_each(|inner| self.find_escaping(copier, inner, &params, ended));
        defined.iter().for_each(|value| ended[value.index()] = true);
    }

    fn note_uses(&mut self, old: &Function, uses: &[Value], ended: &[bool]) {
        for &value in uses.iter().filter(|value| ended[value.index()]) {
            self.escaping.entry(value).or_insert_with(|| {
                self.slots.push((old[value].ty, old[value].wide));
                self.slots.len() - 1
            });
        }
    }

    fn file_slots(&self, old: &Function, file: File) -> std::ops::Range<Slot> {
        self.first_slot.get(&file).map_or(0..0, |&first| first..first + old[file].len as usize)
    }

    /// The slots written in a region, but for the files declared in it.
    fn writes(&mut self, old: &Function, region: &Region, params: &[Value]) -> Result<Vec<Slot>> {
        let (mut written, mut local) = (Vec::new(), Vec::new());
        written.extend(params.iter().filter_map(|param| self.escaping.get(param)));
        for node in &region.nodes {
            match node {
                Node::Inst(value) => match old[*value].op {
                    Op::Declare(file) => local.extend(self.file_slots(old, file)),
                    Op::Write(file) => match old.constant(old[*value].args[0]) {
                        Some(index) => written.extend(self.file_slots(old, file).nth(index as usize)),
                        None => written.extend(self.file_slots(old, file)),
                    },
                    _ => written.extend(self.escaping.get(value)),
                },
                Node::Block(block) => {
                    let inside = self.writes(old, &block.body, &[])?;
                    self.spend(inside.len() * self.exits[block.label.index()])?;
                    written.extend(&inside);
                    written.extend(block.results.iter().filter_map(|result| self.escaping.get(result)));
                    self.block_writes[block.label.index()] = inside;
                }
            }
        }
        match &region.end {
            End::Exit(label, _) => self.exits[label.index()] += 1,
            End::Loop(repeated) => {
                let inside = self.writes(old, &repeated.body, &repeated.params)?;
                self.spend(inside.len() * 2)?;
                written.extend(&inside);
                self.loop_writes.insert(&raw const **repeated, inside);
            }
            end => {
                for arm in end.regions() {
                    written.extend(self.writes(old, arm, &[])?);
                }
            }
        }
        local.sort_unstable();
        written.sort_unstable();
        written.dedup();
        written.retain(|slot| local.binary_search(slot).is_err());
        Ok(written)
    }
}

struct Promote<'a, 'p> {
    copier: Copier<'a>,
    plan: &'p Plan,
    current: Vec<Value>,
    /// The earlier contents of each slot written, so that the second arm of a branch starts as the first did.
    undo: Vec<(Slot, Value)>,
}

impl<'a, 'p> Promote<'a, 'p> {
    fn write(&mut self, slot: Slot, value: Value) {
        self.undo.push((slot, std::mem::replace(&mut self.current[slot], value)));
    }

    fn read(&self, slot: Slot) -> Val<'a> {
        self.copier.b.val(self.current[slot])
    }

    fn loop_writes(&self, repeated: &Loop) -> &'p [Slot] {
        &self.plan.loop_writes[&std::ptr::from_ref(repeated)]
    }

    /// The slots that an index may mean, each with the condition under which it does.
    fn candidates(&mut self, file: File, index: Value) -> Vec<(Slot, Val<'a>)> {
        let (slots, index) = (self.plan.file_slots(self.copier.old, file), self.val(index));
        match index.constant() {
            Some(at) => vec![(slots.start + at as usize, index.b.bool(true))],
            None => slots.enumerate().map(|(at, slot)| (slot, index.equals(at))).collect(),
        }
    }
}

impl<'a> Rewrite<'a> for Promote<'a, '_> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn get(&mut self, old: Value) -> Value {
        self.plan.escaping.get(&old).map_or_else(|| self.copier.get(old), |&slot| self.current[slot])
    }

    fn set(&mut self, old: Value, new: Value) {
        match self.plan.escaping.get(&old) {
            Some(&slot) => self.write(slot, new),
            None => self.copier.set(old, new),
        }
    }

    fn inst(&mut self, value: Value) {
        let Copier { b, old, .. } = self.copier;
        let inst = &old[value];
        match inst.op {
            Op::Declare(file) | Op::Read(file) | Op::Write(file) if !self.plan.first_slot.contains_key(&file) => {
                self.copy_inst(value);
            }
            Op::Declare(file) => {
                let zero = b.constant(old[file].ty, 0).value;
                self.plan.file_slots(old, file).for_each(|slot| self.write(slot, zero));
            }
            Op::Read(file) => {
                let candidates = self.candidates(file, inst.args[0]);
                let pick = |others, &(slot, chosen): &(Slot, Val<'a>)| chosen.select(self.read(slot), others);
                let picked = candidates[1..].iter().fold(self.read(candidates[0].0), pick);
                self.set(value, picked.value);
            }
            Op::Write(file) => {
                let new = self.val(inst.args[1]);
                for (slot, chosen) in self.candidates(file, inst.args[0]) {
                    self.write(slot, chosen.select(new, self.read(slot)).value);
                }
            }
            _ => self.copy_inst(value),
        }
    }

    fn block(&mut self, block: &'a Block) {
        let merged = self.copy_block(block);
        self.plan.block_writes[block.label.index()]
            .iter()
            .zip(merged)
            .for_each(|(&slot, value)| self.write(slot, value));
    }

    fn exit(&mut self, label: Label, edge: Edge) {
        let contents = self.plan.block_writes[label.index()].iter().map(|&slot| self.current[slot]).collect();
        self.copy_exit(label, edge, contents);
    }

    fn branch(&mut self, branch: &'a Branch) {
        let (b, condition, before) = (self.copier.b, self.get(branch.condition), self.undo.len());
        b.branch(condition, branch.likely, |taken| {
            self.undo.drain(before..).rev().for_each(|(slot, value)| self.current[slot] = value);
            self.region(&branch.arms[usize::from(!taken)]);
        });
    }

    fn carried(&mut self, repeated: &'a Loop) -> Vec<(Value, bool)> {
        self.loop_writes(repeated).iter().map(|&slot| (self.current[slot], self.plan.slots[slot].1)).collect()
    }

    fn receive_carried(&mut self, repeated: &'a Loop, params: &[Value]) {
        let old_params = self.copier.live_phis(&repeated.params);
        let own: Vec<Slot> = old_params.iter().filter_map(|param| self.plan.escaping.get(param).copied()).collect();
        let slots = self.loop_writes(repeated).iter().zip(params).filter(|(slot, _)| !own.contains(slot));
        slots.for_each(|(&slot, &param)| self.write(slot, param));
    }
}
