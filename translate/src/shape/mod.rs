//! Finds each value's shape, and where control flow diverges.
//!
//! Lanes that leave for a block's end while others still have work inside it are *parked* there until those arrive.
//! Any other exit is a real jump that all the active lanes take together.

mod affine;

pub use affine::{Affine, Shape};
use rustc_hash::FxHashMap;

use crate::builder::Range;
use crate::ir::{Binary, Block, Edge, End, Function, Label, Loop, Node, Op, Region, Type, Value};

pub struct Shapes {
    shapes: Vec<Shape>,
    pub ranges: Vec<Range>,
    exits: Vec<ExitFlow>,
    blocks: Vec<BlockFlow>,
    /// For each loop, by its address, the blocks outside it at which its lanes park.
    loops: FxHashMap<*const Loop, Vec<Label>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct ExitFlow {
    pub parks: bool,
    /// Other lanes may be parked at the same block already.
    pub merges: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct BlockFlow {
    /// Lanes park here.
    pub collects: bool,
    /// Some lanes may park further out, so fewer leave than entered.
    pub loses_lanes: bool,
}

impl Shapes {
    pub fn of(function: &Function) -> Self {
        let initial = |index: usize| match &function.insts[index].op {
            Op::Lanes(lanes) if function.insts[index].ty == Type::I32 => Shape::Affine(Affine {
                offsets: lanes.iter().map(|&bits| bits as u32).collect(),
                rows: None,
                alignment: 32,
            }),
            Op::Lanes(_) => Shape::Varying,
            _ => Shape::Uniform,
        };
        let found = Self {
            shapes: (0..function.insts.len()).map(initial).collect(),
            ranges: Range::of_all(function),
            exits: vec![ExitFlow::default(); function.edges.len()],
            blocks: vec![BlockFlow::default(); function.label_count],
            loops: FxHashMap::default(),
        };
        let is_met = vec![false; function.insts.len()];
        let mut analysis = Analysis { function, found, frames: Vec::new(), is_met, changed: true };
        while std::mem::take(&mut analysis.changed) {
            analysis.region(&function.body);
        }
        analysis.found
    }

    pub fn get(&self, value: Value) -> &Shape {
        &self.shapes[value.index()]
    }

    pub fn exit(&self, edge: Edge) -> ExitFlow {
        self.exits[edge.index()]
    }

    pub fn block(&self, label: Label) -> BlockFlow {
        self.blocks[label.index()]
    }

    pub fn loses_lanes(&self, repeated: &Loop) -> bool {
        self.loops.contains_key(&std::ptr::from_ref(repeated))
    }
}

/// The order in which the arms of a divergent branch run: one that only exits goes first.
pub fn arm_order(arms: &[Region; 2]) -> [usize; 2] {
    if arms[1].nodes.is_empty() && !arms[0].nodes.is_empty() { [1, 0] } else { [0, 1] }
}

enum Frame<'f> {
    Block {
        block: &'f Block,
        has_parked: bool,
        first_edge: Option<Edge>,
    },
    /// The first arm of a divergent branch: the second is still to run.
    Arm,
    Loop(&'f Loop),
}

struct Analysis<'f> {
    function: &'f Function,
    found: Shapes,
    frames: Vec<Frame<'f>>,
    /// Whether a phi has had any incoming value yet.
    is_met: Vec<bool>,
    /// Something learnt in this walk bears on code that it had already passed.
    changed: bool,
}

impl<'f> Analysis<'f> {
    fn region(&mut self, region: &'f Region) {
        for node in &region.nodes {
            match node {
                Node::Inst(value) => self.found.shapes[value.index()] = self.inst(*value),
                Node::Block(block) => {
                    self.inside(Frame::Block { block, has_parked: false, first_edge: None }, &block.body)
                }
            }
        }
        match &region.end {
            End::Exit(label, edge) => self.exit(*label, *edge),
            End::Branch(branch) if *self.found.get(branch.condition) == Shape::Uniform => {
                branch.arms.iter().for_each(|arm| self.region(arm));
            }
            End::Branch(branch) => {
                let [first, second] = arm_order(&branch.arms);
                self.inside(Frame::Arm, &branch.arms[first]);
                self.region(&branch.arms[second]);
            }
            End::Loop(repeated) => self.repeat(repeated),
            End::Repeat(_) | End::Return | End::Unreachable => {}
        }
    }

    fn inside(&mut self, frame: Frame<'f>, region: &'f Region) {
        self.frames.push(frame);
        self.region(region);
        self.frames.pop();
    }

    fn repeat(&mut self, repeated: &'f Loop) {
        let parked_earlier = self.found.loops.get(&std::ptr::from_ref(repeated)).map_or(&[][..], Vec::as_slice);
        for frame in &mut self.frames {
            if let Frame::Block { block, has_parked, .. } = frame {
                *has_parked |= parked_earlier.contains(&block.label);
            }
        }
        for (&param, &value) in repeated.params.iter().zip(&repeated.initial) {
            self.meet(param, self.found.get(value).clone());
        }
        self.inside(Frame::Loop(repeated), &repeated.body);
        if let End::Repeat(next) = &repeated.body.end {
            for (&param, &value) in repeated.params.iter().zip(next) {
                self.changed |= self.meet(param, self.found.get(value).clone());
            }
        }
    }

    /// Widens a phi's shape to admit another, and says whether that changed it.
    fn meet(&mut self, phi: Value, incoming: Shape) -> bool {
        let shape = &mut self.found.shapes[phi.index()];
        let joined =
            if std::mem::replace(&mut self.is_met[phi.index()], true) { shape.join(&incoming) } else { incoming };
        std::mem::replace(shape, joined) != *shape
    }

    fn exit(&mut self, label: Label, edge: Edge) {
        let is_target = |frame: &Frame| matches!(frame, Frame::Block { block, .. } if block.label == label);
        let target = self.frames.iter().rposition(is_target).expect("an exit is inside its block");
        let parks = self.frames[target..]
            .iter()
            .any(|frame| matches!(frame, Frame::Arm | Frame::Block { has_parked: true, .. }));
        let mut leaves_loop = false;
        for frame in self.frames[target + 1..].iter().filter(|_| parks) {
            match frame {
                Frame::Block { block, .. } => self.found.blocks[block.label.index()].loses_lanes = true,
                Frame::Loop(repeated) => {
                    leaves_loop = true;
                    let labels = self.found.loops.entry(std::ptr::from_ref(*repeated)).or_default();
                    if !labels.contains(&label) {
                        labels.push(label);
                        self.changed = true;
                    }
                }
                Frame::Arm => {}
            }
        }
        let Frame::Block { block, has_parked, first_edge } = &mut self.frames[target] else { unreachable!() };
        let (block, merges, first_edge) = (*block, *has_parked, *first_edge.get_or_insert(edge));
        *has_parked |= parks;
        self.found.exits[edge.index()] = ExitFlow { parks, merges };
        self.found.blocks[label.index()].collects |= parks;
        for (position, (&result, &value)) in block.results.iter().zip(&self.function[edge]).enumerate() {
            let differs = leaves_loop || value != self.function[first_edge][position];
            let shape = match self.found.get(value) {
                // The stride may be out of scope after the block.
                Shape::Affine(Affine { rows: Some(_), .. }) => Shape::Varying,
                _ if differs && (parks || merges) => Shape::Varying,
                shape => shape.clone(),
            };
            self.meet(result, shape);
        }
    }

    fn inst(&self, value: Value) -> Shape {
        let inst = &self.function[value];
        let shape = |index: usize| self.found.get(inst.args[index]);
        let is_uniform = |arg: &Value| *self.found.get(*arg) == Shape::Uniform;
        match inst.op {
            Op::Ballot => Shape::Uniform,
            Op::ReadLane if inst.args.iter().any(is_uniform) => Shape::Uniform,
            Op::Read(_) | Op::Atomic(..) | Op::LoadRows(..) | Op::LaneBit | Op::FillInactive => Shape::Varying,
            _ if inst.args.iter().all(is_uniform) => Shape::Uniform,
            Op::Select if is_uniform(&inst.args[0]) => shape(1).join(shape(2)),
            Op::Binary(op) if inst.ty == Type::I32 => self.binary(op, inst.args[0], inst.args[1]).into(),
            _ => Shape::Varying,
        }
    }

    fn affine(&self, value: Value) -> Option<Affine> {
        match self.found.get(value) {
            Shape::Uniform => {
                Some(Affine::uniform(self.function.width, self.found.ranges[value.index()].trailing_zeros))
            }
            Shape::Affine(affine) => Some(affine.clone()),
            Shape::Varying => None,
        }
    }

    fn binary(&self, op: Binary, left: Value, right: Value) -> Option<Affine> {
        let (a, b) = (self.affine(left)?, self.affine(right)?);
        match (op, self.function.constant(right)) {
            (Binary::Add, _) => a.add(&b, 1),
            (Binary::Sub, _) => a.add(&b, u32::MAX),
            (_, Some(constant)) => a.with_constant(op, constant as u32),
            (Binary::Mul, _) if *self.found.get(right) == Shape::Uniform => a.times_uniform(right),
            (Binary::Mul, _) if *self.found.get(left) == Shape::Uniform => b.times_uniform(left),
            _ => None,
        }
    }
}
