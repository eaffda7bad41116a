//! Lays a widened function out as steps. A value's rows are used again once it is dead, so that they stay in cache.

use fearless_simd::Level;
use smallvec::{SmallVec, smallvec};

use super::arithmetic::Kind;
use super::lives::{Lives, source};
use super::registers::{Operand, ROW_LANES, Registers, allocate, rows_for};
use super::{Other, Program, Step, is_double};
use crate::ir::{Convert, End, Function, Inst, Label, Node, Op, Region, Run, Type, Value, Values};

pub fn assemble(function: &Function, level: Level) -> Program {
    let width = function.width as usize;
    let program = Program {
        steps: Vec::new(),
        others: Vec::new(),
        constants: Vec::new(),
        addresses: Vec::new(),
        row_count: 0,
        width,
        level,
    };
    let lives = Lives::of(function);
    let dying = vec![SmallVec::new(); lives.now + 1];
    let mut assembler = Assembler {
        function,
        program,
        rows: vec![None; function.insts.len()],
        lives,
        now: 0,
        dying,
        free: Default::default(),
        joins: Vec::new(),
        resume: None,
    };
    assembler.constants();
    assembler.region(&function.body);
    assembler.finish_resume();
    assembler.program
}

/// The common accesses and shuffles, where a value of words is one row.
fn one_row_steps(inst: &Inst, args: &[Operand], results: &[Operand]) -> Option<SmallVec<[Step; 4]>> {
    let each_part = |step: &dyn Fn(u32, u32) -> Step| {
        (0..).step_by(4).zip(results).map(|(part, result)| step(result.row, part)).collect()
    };
    let (first, second) = (args.first()?.row, args.last()?.row);
    match &inst.op {
        _ if results.iter().any(|result| result.ty.bits() != 32) => None,
        Op::ReadLane => Some(smallvec![Step::Permute { out: results[0].row, source: first, picks: second }]),
        Op::Load(_) => Some(each_part(&|out, part| Step::LoadWord { out, base: first, offset: args[1].row, part })),
        Op::Gather(_) => Some(each_part(&|out, part| Step::GatherWords { out, base: first, offset: second, part })),
        Op::LoadRows(Run { count: 1, .. }, offsets) => {
            let row_lanes = ROW_LANES as u64 / args.len() as u64;
            let is_dense = (0..).zip(&**offsets).all(|(lane, &offset)| offset == lane % row_lanes * 4);
            match args {
                [_] if is_dense => Some(smallvec![Step::LoadRow { out: results.first()?.row, address: first }]),
                [a, b, c, d] if is_dense => Some(smallvec![Step::LoadQuads {
                    out: results.first()?.row,
                    addresses: [a.row, b.row, c.row, d.row]
                }]),
                _ => None,
            }
        }
        _ => None,
    }
}

/// The end of a block, or with no label the start of a loop.
struct Join {
    label: Option<Label>,
    phis: Values,
    /// The jumps to here.
    jumps: Vec<usize>,
}

struct Resume {
    /// The jump to the comparisons, which are laid out last.
    jump: usize,
    point: u32,
    /// The index of the join at which a subgroup lets the next one run.
    suspend: usize,
    targets: Vec<(u32, u32)>,
}

struct Assembler<'f> {
    function: &'f Function,
    program: Program,
    rows: Vec<Option<u32>>,
    lives: Lives<'f>,
    now: usize,
    /// The values whose rows are free after each time.
    dying: Vec<SmallVec<[Operand; 2]>>,
    /// Rows for values of one word, and of two.
    free: [Vec<u32>; 2],
    joins: Vec<Join>,
    resume: Option<Resume>,
}

impl Assembler<'_> {
    fn constants(&mut self) {
        let used = (0..self.function.insts.len())
            .map(Value::new)
            .filter(|value| self.function[*value].op.is_global() && self.lives.last_use[value.index()] > 0);
        let constants: Vec<(Value, Operand)> = used
            .collect::<Vec<_>>()
            .into_iter()
            .map(|value| (value, self.temporary(self.function[value].ty)))
            .collect();
        let mut rows = allocate(&[], self.program.row_count);
        let mut registers = Registers::new(&mut rows, self.program.width);
        for (value, operand) in constants {
            self.rows[value.index()] = Some(operand.row);
            match &self.function[value].op {
                Op::Const(bits) => registers.fill(operand, *bits),
                Op::Lanes(lanes) => registers.set_each(operand, |_, lane| lanes[lane]),
                op => self.program.addresses.push((operand, op.clone())),
            }
        }
        rows.truncate(self.program.row_count);
        self.program.constants = rows;
    }

    fn temporary(&mut self, ty: Type) -> Operand {
        let row = self.free[usize::from(is_double(ty))].pop().unwrap_or_else(|| {
            let first = self.program.row_count as u32;
            self.program.row_count += rows_for(ty, self.program.width) as usize;
            first
        });
        Operand { row, ty }
    }

    fn release_after(&mut self, time: usize, operand: Operand) {
        self.dying[time.max(self.now)].push(operand);
    }

    /// Gives a value its rows when it is first met.
    fn operand(&mut self, value: Value) -> Operand {
        let (holder, ty) = (source(self.function, value), self.function[value].ty);
        let row = self.rows[holder.index()].unwrap_or_else(|| {
            let operand = self.temporary(ty);
            self.release_after(self.lives.last_use[holder.index()], operand);
            *self.rows[holder.index()].insert(operand.row)
        });
        Operand { row, ty }
    }

    fn tick(&mut self) {
        for operand in std::mem::take(&mut self.dying[self.now]) {
            self.free[usize::from(is_double(operand.ty))].push(operand.row);
        }
        self.now += 1;
    }

    fn push(&mut self, step: Step) -> usize {
        self.program.steps.push(step);
        self.program.steps.len() - 1
    }

    fn here(&self) -> u32 {
        self.program.steps.len() as u32
    }

    fn region(&mut self, region: &Region) {
        for node in &region.nodes {
            match node {
                Node::Inst(value) => self.inst(*value),
                Node::Block(block) => {
                    self.joins.push(Join { label: Some(block.label), phis: block.results.clone(), jumps: Vec::new() });
                    self.region(&block.body);
                    self.close_join(self.here());
                }
            }
        }
        self.tick();
        let operands = region.end.operands(self.function);
        match &region.end {
            End::Exit(label, _) => self.jump(Some(*label), operands),
            End::Repeat(_) => self.jump(None, operands),
            End::Branch(branch) => {
                let (condition, test) = (self.operand(branch.condition).row, self.push(Step::Return));
                self.region(&branch.arms[0]);
                self.program.steps[test] = Step::JumpUnless { condition, target: self.here() };
                self.region(&branch.arms[1]);
            }
            End::Loop(repeated) => {
                self.assign(&repeated.params, operands);
                let start = self.here();
                self.joins.push(Join { label: None, phis: repeated.params.clone(), jumps: Vec::new() });
                self.region(&repeated.body);
                self.close_join(start);
            }
            End::Return | End::Unreachable => _ = self.push(Step::Return),
        }
    }

    fn jump(&mut self, label: Option<Label>, values: &[Value]) {
        let join = self.joins.iter().rposition(|join| join.label == label).expect("a jump is inside its target");
        self.assign(&self.joins[join].phis.clone(), values);
        self.jump_to(join);
    }

    fn jump_to(&mut self, join: usize) {
        let jump = self.push(Step::Return);
        self.joins[join].jumps.push(jump);
    }

    fn close_join(&mut self, target: u32) {
        for jump in self.joins.pop().expect("joins close in the order they opened").jumps {
            self.program.steps[jump] = Step::Jump(target);
        }
    }

    /// All at once: a phi may be the next value of another.
    fn assign(&mut self, phis: &[Value], values: &[Value]) {
        let mut sources: Vec<Operand> = values.iter().map(|&value| self.operand(value)).collect();
        debug_assert!(phis.is_sorted(), "the builder numbers phis in order");
        for (from, &value) in sources.iter_mut().zip(values) {
            if phis.binary_search(&source(self.function, value)).is_ok() {
                let saved = self.temporary(from.ty);
                self.copy(saved, std::mem::replace(from, saved));
                self.release_after(self.now, saved);
            }
        }
        for (&phi, from) in phis.iter().zip(sources) {
            let out = self.operand(phi);
            self.copy(out, from);
        }
    }

    fn copy(&mut self, out: Operand, from: Operand) {
        for row in 0..rows_for(out.ty, self.program.width) {
            self.push(Step::Copy { out: out.row + row, from: from.row + row });
        }
    }

    fn inst(&mut self, value: Value) {
        self.tick();
        let inst = &self.function[value];
        if matches!(inst.op, Op::Part(_) | Op::Convert(Convert::Bitcast) | Op::Barrier | Op::Prefetch) {
            return;
        }
        let args: SmallVec<[Operand; 4]> = inst.args.iter().map(|&arg| self.operand(arg)).collect();
        let results = match inst.op {
            Op::Resume { .. } => {
                let jump = self.push(Step::Return);
                return self.resume =
                    Some(Resume { jump, point: args[0].row, suspend: self.joins.len() - 1, targets: Vec::new() });
            }
            Op::ResumePoint(point) => {
                let mut resume = self.resume.take().expect("a resume point follows the resume");
                self.jump_to(resume.suspend);
                resume.targets.push((point, self.here()));
                return self.resume = Some(resume);
            }
            Op::Load(run) | Op::LoadRows(run, _) | Op::Gather(run) => self.parts(value, run.ty),
            _ if inst.ty == Type::Void => SmallVec::new(),
            _ => SmallVec::from_slice(&[self.operand(value)]),
        };
        if self.program.width == ROW_LANES
            && let Some(steps) = one_row_steps(inst, &args, &results)
        {
            return self.program.steps.extend(steps);
        }
        let Some(kind) = args.first().and_then(|first| Kind::of(&inst.op, first.ty, inst.ty)) else {
            self.push(Step::Other(self.program.others.len() as u32));
            return self.program.others.push(Other { op: inst.op.clone(), wide: inst.wide, args, results });
        };
        for chunk in 0..self.program.width.div_ceil(ROW_LANES) as u32 {
            let row = |operand: &Operand| operand.row + (chunk << u32::from(is_double(operand.ty)));
            self.push(Step::Arithmetic {
                kind,
                out: row(&results[0]),
                args: [0, 1, 2].map(|index| args.get(index).map_or(0, row)),
            });
        }
    }

    /// The results of a load, up to the last that is used.
    fn parts(&mut self, whole: Value, ty: Type) -> SmallVec<[Operand; 4]> {
        let mut results: SmallVec<[Option<Operand>; 4]> = SmallVec::new();
        for part in self.lives.parts.remove(&whole).unwrap_or_default() {
            let Op::Part(index) = self.function[part].op else { unreachable!("only parts are listed") };
            results.resize(results.len().max(usize::from(index) + 1), None);
            results[usize::from(index)] = Some(self.operand(part));
        }
        let unused = self.temporary(ty);
        self.release_after(self.now, unused);
        results.into_iter().map(|result| result.unwrap_or(unused)).collect()
    }

    fn finish_resume(&mut self) {
        let Some(resume) = self.resume.take() else { return };
        self.program.steps[resume.jump] = Step::Jump(self.here());
        for (constant, target) in resume.targets {
            self.push(Step::JumpIfEqual { value: resume.point, constant, target });
        }
        self.push(Step::Jump(resume.jump as u32 + 1));
    }
}
