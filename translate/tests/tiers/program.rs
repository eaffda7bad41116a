//! Random structured programs for a workgroup. They end, and have no race, so each has one right result.

use std::cell::RefCell;

use fastrand::Rng;
use scoria_translate::Type::{I32, I64};
use scoria_translate::ir::{Function, Label, Op};
use scoria_translate::{Access, Atomic, Binary, Buffer, Builder, BuiltIn, Intrinsic, Val, Var};

use crate::expression::{Kind, Scope, digest, random_type, without_nan};
use crate::memory::Memory;
use crate::operations::{INTS, NUMBERS};
use crate::pick;

pub struct Program {
    /// For one invocation. It asks for its subgroup's index, and for a word of shared memory for each invocation.
    pub function: Function,
    pub invocations: u32,
    pub has_barriers: bool,
    pub memory: Memory,
    /// The seed of each statement, outer ones first.
    pub statements: Vec<u64>,
}

impl Program {
    /// Leaves out the statements whose seeds are `omitted`, which shrinks a program that fails.
    pub fn new(seed: u64, omitted: &[u64]) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let width = pick(rng, &[4, 4, 8, 8, 16, 16, 16, 16, 16, 32, 64]);
        let invocations = rng.u32(1..=3) * width - if rng.bool() { rng.u32(..width) } else { 0 };
        let (b, mut memory, has_barriers) = (Builder::new(width), Memory::default(), rng.u8(..3) == 0);
        let subgroup = b.emit(Op::Intrinsic(Intrinsic::BuiltIn(BuiltIn::SubgroupId, 0)), I32, &[]);
        let scope = Scope::new(rng, subgroup, invocations, &mut memory);
        let mut buffer =
            |size: u32, access| Buffer { base: b.argument() + memory.reserve(size), size: b.u32(size), access };
        let (results, counters) = (buffer(4 * invocations, Access::Local), buffer(12, Access::Global));
        let shared = Buffer { base: b.emit(Op::Intrinsic(Intrinsic::SharedMemory), I64, &[]), ..results };
        let (checksum, statements) = (b.var(b.u32(0)), RefCell::default());
        let mut place = Place {
            scope,
            exits: Vec::new(),
            is_converged: has_barriers,
            depth: rng.u32(1..=4),
            checksum,
            counters,
            shared,
            omitted,
            statements: &statements,
        };
        (0..4).for_each(|_| place.declare(rng));
        place.labelled(rng, |place, rng| (0..2).for_each(|_| place.sequence(rng)));
        place.observe_from(0, 0);
        (0..4).for_each(|_| place.observe(place.scope.bit_field(rng)));
        results.store(place.scope.index * 4, &[checksum.get()]);
        Self { function: b.finish(), invocations, has_barriers, memory, statements: statements.into_inner() }
    }
}

/// Where a statement stands.
#[derive(Clone)]
struct Place<'b> {
    scope: Scope<'b>,
    /// The enclosing blocks, and whether each may hold barriers, so that invocations must leave it together.
    exits: Vec<(Label, bool)>,
    /// The whole workgroup gets here together, and there may be barriers.
    is_converged: bool,
    /// How much deeper statements may nest.
    depth: u32,
    checksum: Var<'b>,
    counters: Buffer<'b>,
    shared: Buffer<'b>,
    omitted: &'b [u64],
    statements: &'b RefCell<Vec<u64>>,
}

impl<'b> Place<'b> {
    fn sequence(&mut self, rng: &mut Rng) {
        for _ in 0..rng.u32(1..=3) {
            let seed = rng.u64(..);
            if !self.omitted.contains(&seed) && self.scope.b.is_reachable() {
                self.statements.borrow_mut().push(seed);
                self.statement(&mut Rng::with_seed(seed));
            }
        }
    }

    fn statement(&mut self, rng: &mut Rng) {
        match rng.u8(..if self.depth > 0 { 24 } else { 14 }) {
            0..3 if self.is_converged => self.exchange(rng),
            0..5 => self.assign(rng),
            5 => self.declare(rng),
            6 | 7 => {
                let (ty, kind) = (random_type(rng), Kind::random(rng));
                let value = self.scope.value(rng, ty, kind, 3);
                self.scope.values.push((kind, value));
                self.observe(value);
            }
            8..11 => self.access(rng),
            11..14 => {
                let (inner, condition) = self.guarded(rng);
                self.scope.b.when(condition, || inner.exit(rng));
            }
            14..17 => self.branch(rng),
            17..21 => self.repeat(rng),
            21 => self.switch(rng),
            22 => self.for_each_distinct(rng),
            _ => self.inner(rng.bool()).labelled(rng, Self::sequence),
        }
    }

    fn observe(&self, value: Val<'b>) {
        self.checksum.set(self.checksum.get() * 31 + digest(value));
    }

    /// Makes the variables and arrays from these on count towards the result.
    fn observe_from(&self, vars: usize, arrays: usize) {
        self.scope.vars[vars..].iter().for_each(|(.., var)| self.observe(var.get()));
        for &(_, len, array) in &self.scope.arrays[arrays..] {
            self.scope.b.for_range(self.scope.b.u32(0), len, 1, |index| self.observe(array.get(index)));
        }
    }

    fn inner(&self, stays_converged: bool) -> Self {
        Self { is_converged: self.is_converged && stays_converged, depth: self.depth.saturating_sub(1), ..self.clone() }
    }

    /// The kind of value that may decide where to go from here.
    fn deciding_kind(&self, rng: &mut Rng) -> Kind {
        if self.is_converged { Kind::Steady } else { Kind::random(rng) }
    }

    /// A condition, and the place that it guards.
    fn guarded(&self, rng: &mut Rng) -> (Self, Val<'b>) {
        let inner = self.inner(rng.bool());
        let kind = inner.deciding_kind(rng);
        (inner, self.scope.condition(rng, kind))
    }

    fn labelled(&self, rng: &mut Rng, body: impl FnOnce(&mut Self, &mut Rng)) {
        self.scope.b.block(|label| {
            let mut inside = self.clone();
            inside.exits.push((label, self.is_converged));
            body(&mut inside, rng);
            inside.observe_from(self.scope.vars.len(), self.scope.arrays.len());
        });
    }

    fn exit(&self, rng: &mut Rng) {
        let allowed: Vec<_> = self.exits.iter().filter(|(_, together)| self.is_converged || !together).collect();
        if rng.bool() {
            self.assign(rng);
        }
        if !allowed.is_empty() {
            // The nearer of two, so that most of a program runs.
            self.scope.b.exit(allowed[rng.usize(..allowed.len()).max(rng.usize(..allowed.len()))].0);
        }
    }

    fn declare(&mut self, rng: &mut Rng) {
        let (b, ty, kind) = (self.scope.b, random_type(rng), Kind::random(rng));
        if rng.u8(..4) == 0 {
            let len = pick(rng, &[2, 3, 4, 5, 9, 40]);
            self.scope.arrays.push((ty, len, b.registers(ty, len)));
        } else {
            self.scope.vars.push((kind, ty, b.var(self.scope.value(rng, ty, kind, 1))));
        }
    }

    fn assign(&self, rng: &mut Rng) {
        let scope = &self.scope;
        let chosen = rng.usize(..scope.vars.len() + scope.arrays.len());
        if let Some(&(kind, ty, var)) = scope.vars.get(chosen) {
            let is_stepped = ty == I32 && rng.bool();
            var.set(if is_stepped { var.get() + rng.u32(1..20) } else { scope.value(rng, ty, kind, 2) });
        } else {
            let ((ty, len, array), kind) = (scope.arrays[chosen - scope.vars.len()], Kind::random(rng));
            array.set(scope.array_index(rng, len), scope.value(rng, ty, kind, 1));
        }
    }

    fn access(&self, rng: &mut Rng) {
        let (scope, kind) = (&self.scope, Kind::random(rng));
        match rng.u8(..8) {
            0 | 1 => {
                let ty = pick(rng, &NUMBERS);
                scope.load(rng, ty, kind, 2).into_iter().for_each(|value| self.observe(value));
            }
            // Sums do not depend on their order.
            2 => {
                let (offset, operand_kind) = (scope.small(rng, kind, 4) * 4, Kind::random(rng));
                self.counters.atomic(Atomic::Update(Binary::Add), offset, &[scope.value(rng, I32, operand_kind, 1)]);
            }
            // One invocation alone may use a uniform address.
            3 => {
                let chosen = scope.small(rng, Kind::Steady, 8);
                scope.b.when(scope.index.equals(chosen), || self.access_own(rng, chosen));
            }
            _ => self.access_own(rng, scope.index),
        }
    }

    fn access_own(&self, rng: &mut Rng, index: Val<'b>) {
        use Binary::*;
        let (action, kind) = (rng.u8(..6), Kind::random(rng));
        let (buffer, ty, count, offset) = self.scope.own_run(rng, index, if action == 0 { &INTS } else { &NUMBERS });
        let values = |rng: &mut Rng, count: usize| -> Vec<Val<'b>> {
            let pair = [0, 1].map(|depth| without_nan(self.scope.value(rng, ty, kind, depth)));
            (0..count).map(|at| pair[at.count_ones() as usize % 2]).collect()
        };
        match action {
            0 => {
                let update = Atomic::Update(pick(rng, &[Add, Sub, And, Or, Xor, UMin, UMax, SMin, SMax]));
                let op = pick(rng, &[update, update, Atomic::Exchange, Atomic::CompareExchange]);
                self.observe(buffer.atomic(op, offset, &values(rng, 1 + usize::from(op == Atomic::CompareExchange))));
            }
            1 => buffer.load_run(ty, count, offset).into_iter().for_each(|value| self.observe(value)),
            _ => buffer.store(offset, &values(rng, count)),
        }
    }

    /// Each invocation reads what another wrote to shared memory.
    fn exchange(&mut self, rng: &mut Rng) {
        let (b, kind) = (self.scope.b, Kind::random(rng));
        self.shared.store(self.scope.index * 4, &[self.checksum.get() + self.scope.value(rng, I32, Kind::Varying, 1)]);
        b.barrier();
        let source = self.scope.value(rng, I32, kind, 1).urem(self.scope.invocations + 1);
        let value = self.shared.load(I32, source * 4);
        b.barrier();
        self.scope.values.push((Kind::Varying, value));
        self.observe(value);
    }

    fn arm(&self, rng: &mut Rng) {
        let mut inside = self.clone();
        inside.sequence(rng);
        inside.observe_from(self.scope.vars.len(), self.scope.arrays.len());
        if rng.u8(..4) == 0 {
            inside.exit(rng);
        }
    }

    fn branch(&mut self, rng: &mut Rng) {
        let (b, (inner, condition)) = (self.scope.b, self.guarded(rng));
        match rng.u8(..5) {
            0 => b.when(condition, || inner.arm(rng)),
            1 => b.when(condition.any(), || b.when(condition, || inner.arm(rng))),
            2 => {
                let (ty, kind) = (random_type(rng), Kind::random(rng));
                let chosen = b.choose(condition, rng.bool(), |_| {
                    inner.arm(rng);
                    [inner.scope.value(rng, ty, kind, 1)]
                });
                self.scope.values.push((kind, chosen[0]));
                self.observe(chosen[0]);
            }
            _ => b.either(condition, rng.u8(..4) == 0, |_| inner.arm(rng)),
        }
    }

    fn repeat(&mut self, rng: &mut Rng) {
        let (b, mut inner) = (self.scope.b, self.inner(rng.u8(..4) > 0));
        let (kind, tests_first) = (inner.deciding_kind(rng), rng.bool());
        let limit = if rng.u8(..3) == 0 { b.u32(rng.u32(..4)) } else { self.scope.small(rng, kind, 4) };
        let counter = b.var(b.u32(0));
        let mut last = None;
        b.repeat(|done| {
            let count = counter.get();
            counter.set(count + 1);
            // Every way out passes here, so the code after the loop may use this value as it is.
            let kind = Kind::random(rng);
            last = Some((kind, self.scope.value(rng, I32, kind, 1) + count));
            inner.scope.values.push((if inner.is_converged { Kind::Steady } else { Kind::Uniform }, count));
            inner.exits.push((done, inner.is_converged));
            if tests_first {
                b.exit_if(count.uge(limit), done);
            }
            inner.labelled(rng, Self::sequence);
            if !tests_first {
                b.exit_if(count.uge(limit), done);
            }
        });
        if let Some((kind, value)) = last.filter(|_| rng.bool()) {
            self.scope.values.push((kind, value));
            self.observe(value);
        }
    }

    /// Nested blocks, with a case after each. A case that does not exit falls through to the next.
    fn switch(&self, rng: &mut Rng) {
        let inner = self.inner(false);
        let kind = Kind::random(rng);
        let selector = self.scope.small(rng, kind, 4);
        inner.labelled(rng, |inner, rng| inner.cases(rng, selector, &[]));
    }

    fn cases(&self, rng: &mut Rng, selector: Val<'b>, labels: &[Label]) {
        let b = self.scope.b;
        if labels.len() == 3 {
            return (0..).zip(labels).for_each(|(case, &label)| b.exit_if(selector.equals(case), label));
        }
        b.block(|label| self.cases(rng, selector, &[labels, &[label]].concat()));
        self.arm(rng);
        if rng.bool() {
            b.exit(self.exits[self.exits.len() - 1].0);
        }
    }

    /// The loop with which the driver makes a varying descriptor uniform.
    fn for_each_distinct(&self, rng: &mut Rng) {
        let (b, mut inner, value) = (self.scope.b, self.inner(false), self.scope.small(rng, Kind::Varying, 4));
        b.repeat(|done| {
            let first = value.read_first();
            inner.scope.values.push((Kind::Uniform, first));
            b.when(value.equals(first), || {
                inner.arm(rng);
                b.exit(done);
            });
        });
    }
}
