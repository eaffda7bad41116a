//! The pass itself: each instruction in the form that its shape calls for.

use rustc_hash::FxHashMap;

use super::{control, mask_bits, memory, records, rows, walks};
use crate::builder::{Buffer, Val, Vals};
use crate::ir::{Binary, Block, Branch, Edge, File, Label, Loop, Op, Run, Type, UNBOUNDED, Value};
use crate::passes::rewrite::{Copier, Rewrite};
use crate::shape::{Shape, Shapes};

pub struct Widen<'a> {
    /// Maps a uniform value to its scalar, an affine one to its base, and a varying one to its vector.
    pub copier: Copier<'a>,
    pub shapes: &'a Shapes,
    pub mask: Val<'a>,
    pub frames: Vec<control::Frame<'a>>,
    parts: FxHashMap<Value, Vals<'a>>,
    /// The loads that may share a gather, and the words that each leader's gather gave.
    members: FxHashMap<Value, records::Member>,
    gathered: FxHashMap<Value, Vals<'a>>,
    pub counters: walks::Counters,
    /// The address of each register file that stayed in memory.
    pub files: FxHashMap<File, Val<'a>>,
    /// Which of the subgroups that take turns at barriers is running, and how many there are.
    pub subgroup: (Val<'a>, u32),
}

impl<'a> Rewrite<'a> for Widen<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn get(&mut self, old: Value) -> Value {
        match self.copier.old[old].op {
            Op::Lanes(_) if *self.shapes.get(old) != Shape::Varying => self.copier.b.u32(0).value,
            _ => self.copier.get(old),
        }
    }

    fn inst(&mut self, old: Value) {
        if let Some(result) = self.widen_inst(old) {
            self.set(old, result.value);
        }
    }

    fn block(&mut self, block: &'a Block) {
        self.widen_block(block);
    }

    fn exit(&mut self, label: Label, edge: Edge) {
        self.widen_exit(label, edge);
    }

    fn branch(&mut self, branch: &'a Branch) {
        self.widen_branch(branch);
    }

    fn repeat(&mut self, repeated: &'a Loop) {
        self.widen_loop(repeated);
    }
}

impl<'a> Widen<'a> {
    pub fn new(copier: Copier<'a>, shapes: &'a Shapes) -> Self {
        let Copier { b, old, .. } = copier;
        let (members, counters) = (records::find(old, shapes, &copier.live), walks::counters(old));
        let (frames, parts, files, gathered) = Default::default();
        let (mask, subgroup) = (b.bool(true), (b.u32(0), 1));
        Self { copier, shapes, mask, frames, parts, members, gathered, counters, files, subgroup }
    }

    pub fn is_uniform(&self, old: Value) -> bool {
        *self.shapes.get(old) == Shape::Uniform
    }

    /// What a value is in each lane.
    pub fn lanes(&mut self, old: Value) -> Val<'a> {
        let base = self.val(old);
        let Shape::Affine(affine) = self.shapes.get(old) else { return base };
        let per_lane = |pattern: &[u32]| base.b.per_lane(Type::I32, |lane| pattern[lane as usize].into());
        let across_rows = affine.rows.as_ref().map(|(stride, factors)| self.val(*stride) * per_lane(factors));
        base + across_rows.into_iter().fold(per_lane(&affine.offsets), |sum, term| sum + term)
    }

    fn all_lanes(&mut self, old: &[Value]) -> Vals<'a> {
        old.iter().map(|&value| self.lanes(value)).collect()
    }

    /// A value in the form in which `user` holds it.
    pub fn shaped_like(&mut self, user: Value, old: Value) -> Val<'a> {
        if *self.shapes.get(user) == Shape::Varying { self.lanes(old) } else { self.val(old) }
    }

    fn widen_inst(&mut self, old: Value) -> Option<Val<'a>> {
        let Copier { b, old: function, .. } = self.copier;
        let inst = &function[old];
        let args = &inst.args[..];
        match inst.op {
            Op::Part(index) => return Some(self.parts[&args[0]][usize::from(index)]),
            Op::Load(run) => {
                let values = self.load(old, run, args);
                self.parts.insert(old, values);
            }
            Op::Store(run) => self.place(run, args).store(&self.all_lanes(&args[3..])),
            Op::Atomic(op, access) => {
                let place = self.place(Run { ty: inst.ty, count: 1, access }, args);
                let is_uniform = self.is_uniform(args[3]);
                return Some(place.atomic(op, &self.all_lanes(&args[3..]), is_uniform));
            }
            Op::LoadRows(run, _) => {
                let parts = b.emit_parts(inst.op.clone(), (0..run.count).map(|_| run.ty), &self.all_lanes(args));
                self.parts.insert(old, parts);
            }
            Op::StoreRows(..) => {
                let mut args = self.all_lanes(args);
                args[0] = args[0] & self.mask;
                b.emit(inst.op.clone(), inst.ty, &args);
            }
            Op::Declare(file) => self.declare(file),
            Op::Read(file) => return Some(self.read(file, args[0])),
            Op::Write(file) => self.write(file, args[0], args[1]),
            Op::Ballot => return Some(mask_bits(self.lanes(args[0]) & self.mask)),
            Op::FillInactive => return Some(self.mask.select(self.lanes(args[0]), self.lanes(args[1]))),
            Op::ReadLane if self.is_uniform(args[0]) => return Some(self.val(args[0])),
            Op::ReadLane => return Some(self.lanes(args[0]).read_lane(self.lanes(args[1]))),
            _ => {
                let args: Vals = args.iter().map(|&arg| self.shaped_like(old, arg)).collect();
                if let Op::Resume { subgroups } = inst.op {
                    self.subgroup = (args[1], subgroups);
                }
                return Some(b.emit(inst.op.clone(), inst.ty, &args));
            }
        }
        None
    }

    fn load(&mut self, old: Value, run: Run, args: &[Value]) -> Vals<'a> {
        let place = self.place(run, args);
        let is_leader = self.members.get(&old).is_none_or(|member| member.leader == old);
        if is_leader && !matches!(place.spread, memory::Spread::Uniform | memory::Spread::Rows(_)) {
            self.prefetch_walk(&place, args[1]);
        }
        let is_gathered = matches!(place.spread, memory::Spread::Sparse | memory::Spread::Strided);
        let Some(&member) = self.members.get(&old).filter(|_| is_gathered) else { return place.load() };
        let offset = self.lanes(member.element) + member.start;
        let words = self.gathered.entry(member.leader).or_insert_with(|| place.gather_record(offset, member.words));
        place.keep_inside(&words[member.first_word..][..run.count.into()])
    }

    /// Where the `(base, offset, size)` operands of an access point.
    fn place(&mut self, run: Run, args: &[Value]) -> memory::Place<'a> {
        let buffer = Buffer { base: self.lanes(args[0]), size: self.lanes(args[2]), access: run.access };
        let size = buffer.size.constant();
        let is_shared = self.is_uniform(args[0]) && self.is_uniform(args[2]);
        let bounds = match size {
            Some(size) if size == UNBOUNDED.into() => memory::Bounds::Trusted,
            Some(size) if self.shapes.ranges[args[1].index()].max + u64::from(run.bytes()) <= size.min(1 << 31) => {
                memory::Bounds::Proven
            }
            _ => memory::Bounds::Checked,
        };
        let spread = match self.shapes.get(args[1]) {
            _ if !is_shared && bounds == memory::Bounds::Trusted => {
                self.far_rows(run, args[0], args[1]).map_or(memory::Spread::Sparse, memory::Spread::Rows)
            }
            _ if !is_shared => memory::Spread::Sparse,
            Shape::Uniform => memory::Spread::Uniform,
            Shape::Affine(affine) => {
                let factors = affine.rows.as_ref().map(|(_, factors)| &factors[..]);
                // A stride that is known only at run time is often one element.
                let otherwise = if factors.is_some() { self.unknown_spread(args, run) } else { memory::Spread::Sparse };
                rows::Rows::find(run, &affine.offsets, factors.as_slice(), |lane| self.in_lane(args[1], lane))
                    .map_or(otherwise, memory::Spread::Rows)
            }
            Shape::Varying => self.unknown_spread(args, run),
        };
        memory::Place { run, buffer, is_shared, offset: self.lanes(args[1]), bounds, spread, mask: self.mask }
    }

    fn unknown_spread(&self, args: &[Value], run: Run) -> memory::Spread<'a> {
        let old = self.copier.old;
        let scaled = old.with_constant(args[1], Binary::Add).map_or(args[1], |(rest, _)| rest);
        match old.with_constant(scaled, Binary::Mul) {
            // Indices into a table of constants follow the data, so a test of them would be mispredicted.
            _ if matches!(old[args[0]].op, Op::Data(_)) => memory::Spread::Sparse,
            Some((_, stride)) if stride > run.bytes().into() => memory::Spread::Strided,
            _ => memory::Spread::Unknown,
        }
    }
}
