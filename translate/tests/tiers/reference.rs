//! Runs a function as it was built, before any pass, one invocation at a time.
//!
//! Each invocation is a future that yields at barriers, and sees itself as the only active lane.

use std::cell::RefCell;
use std::task::{Context, Poll, Waker};

use rustc_hash::FxHashMap;
use scoria_translate::ir::{End, File, Function, Inst, Label, Node, Op, Region, Run, UNBOUNDED, Value, eval};
use scoria_translate::{Atomic, BuiltIn, Intrinsic};

use crate::memory::Memory;

/// What a workgroup leaves in the memory that its argument points to.
pub fn run(function: &Function, invocations: u32, memory: &Memory) -> Memory {
    let mut memory = memory.clone();
    let shared = memory.reserve(4 * invocations);
    let memory = RefCell::new(memory);
    let start = |index: u32| {
        let (values, parts, files) = Default::default();
        let mut invocation = Invocation { function, memory: &memory, shared, index, values, parts, files };
        Box::pin(async move { _ = invocation.region(&function.body).await })
    };
    let mut running: Vec<_> = (0..invocations).map(start).collect();
    while !running.is_empty() {
        running.retain_mut(|future| future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        assert!(running.is_empty() || running.len() == invocations as usize, "not all invocations reach a barrier");
    }
    drop(running);
    memory.into_inner()
}

/// How a region ended, and the values that it hands on.
enum Flow {
    Exit(Label, Vec<u64>),
    Repeat(Vec<u64>),
    Return,
}

struct Invocation<'a> {
    function: &'a Function,
    memory: &'a RefCell<Memory>,
    /// The address of the shared memory, a word for each invocation.
    shared: u32,
    index: u32,
    values: FxHashMap<Value, u64>,
    parts: FxHashMap<Value, Vec<u64>>,
    files: FxHashMap<File, Vec<u64>>,
}

impl Invocation<'_> {
    fn lane(&self) -> u32 {
        self.index % self.function.width
    }

    fn get(&self, values: &[Value]) -> Vec<u64> {
        let bits = |value: &Value| match &self.function[*value].op {
            Op::Const(bits) => *bits,
            Op::Lanes(lanes) => lanes[self.lane() as usize],
            Op::Argument => 0,
            _ => self.values[value],
        };
        values.iter().map(bits).collect()
    }

    fn set(&mut self, phis: &[Value], bits: Vec<u64>) {
        self.values.extend(phis.iter().copied().zip(bits));
    }

    async fn region(&mut self, region: &Region) -> Flow {
        for node in &region.nodes {
            match node {
                Node::Inst(value) if self.function[*value].op == Op::Barrier => yield_once().await,
                Node::Inst(value) => {
                    let bits = self.inst(*value);
                    self.values.insert(*value, bits);
                }
                Node::Block(block) => match Box::pin(self.region(&block.body)).await {
                    Flow::Exit(label, results) if label == block.label => self.set(&block.results, results),
                    further => return further,
                },
            }
        }
        let mut operands = self.get(region.end.operands(self.function));
        match &region.end {
            End::Exit(label, _) => Flow::Exit(*label, operands),
            End::Branch(branch) => Box::pin(self.region(&branch.arms[usize::from(operands[0] == 0)])).await,
            End::Loop(repeated) => loop {
                self.set(&repeated.params, operands);
                match Box::pin(self.region(&repeated.body)).await {
                    Flow::Repeat(next) => operands = next,
                    further => break further,
                }
            },
            End::Repeat(_) => Flow::Repeat(operands),
            End::Return => Flow::Return,
            End::Unreachable => panic!("control reached a place marked unreachable"),
        }
    }

    fn inst(&mut self, value: Value) -> u64 {
        let Inst { op, ty, args: operands, .. } = &self.function[value];
        let (args, mut memory) = (self.get(operands), self.memory.borrow_mut());
        match *op {
            Op::Declare(file) => _ = self.files.insert(file, vec![0; self.function[file].len as usize]),
            Op::Read(file) => return self.files[&file][args[0] as usize],
            Op::Write(file) => self.files.get_mut(&file).expect("the file is declared")[args[0] as usize] = args[1],
            Op::Part(index) => return self.parts[&operands[0]].get(usize::from(index)).copied().unwrap_or(0),
            Op::Load(run) => {
                _ = self.parts.insert(value, places(run, &args).map(|at| memory.read(run.ty, at)).collect())
            }
            Op::Store(run) => places(run, &args).zip(&args[3..]).for_each(|(at, &bits)| memory.write(run.ty, at, bits)),
            Op::Atomic(op, access) => {
                let Some(at) = places(Run { ty: *ty, count: 1, access }, &args).next() else { return 0 };
                let old = memory.read(*ty, at);
                let new = match op {
                    Atomic::UpdateFloat(_) => unreachable!("the programs have only integer atomics"),
                    Atomic::Update(op) => eval::arithmetic(&Op::Binary(op), *ty, *ty, &[old, args[3]]).unwrap(),
                    Atomic::CompareExchange if old != args[4] => old,
                    Atomic::Exchange | Atomic::CompareExchange => args[3],
                };
                memory.write(*ty, at, new);
                return old;
            }
            Op::Fence => {}
            Op::Ballot => return args[0] << self.lane(),
            Op::ReadLane => return args[0],
            Op::Intrinsic(Intrinsic::SharedMemory) => return self.shared.into(),
            Op::Intrinsic(Intrinsic::BuiltIn(BuiltIn::SubgroupId, _)) => {
                return (self.index / self.function.width).into();
            }
            _ => return eval::arithmetic(op, *ty, self.function[operands[0]].ty, &args).expect("the op is known"),
        }
        0
    }
}

/// The address of each scalar of an access, or none if it is out of bounds.
fn places(run: Run, args: &[u64]) -> impl Iterator<Item = u32> + use<> {
    let (base, offset, size) = (args[0], args[1], args[2]);
    let is_inside = size == UNBOUNDED.into() || offset + u64::from(run.bytes()) <= size;
    let count = if is_inside { run.count.into() } else { 0 };
    (0..count).map(move |index| (base + offset) as u32 + index * run.ty.bytes())
}

async fn yield_once() {
    let mut has_yielded = false;
    std::future::poll_fn(|_| if std::mem::replace(&mut has_yielded, true) { Poll::Ready(()) } else { Poll::Pending })
        .await;
}
