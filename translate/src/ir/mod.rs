//! The intermediate representation: SSA values in a tree of structured regions.
//!
//! A function describes one invocation until it is widened, and a whole subgroup after that. A value is in scope
//! in the rest of its own region and the regions inside that. While a function is being built it may also be used
//! wherever its definition dominates; the storage then routes it out through phi nodes.

pub mod eval;
mod op;
mod print;
mod verify;

pub use op::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
pub(crate) use verify::verify;

macro_rules! index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(u32);

        impl $name {
            pub(crate) fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index! {
    /// An instruction, and its result.
    Value
}
index! {
    /// Names a block, so that code inside can leave it.
    Label
}
index! {
    /// The values that one exit hands to its block.
    Edge
}
index! {
    /// An array of registers.
    File
}

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    /// After widening, whether the value is a vector. A scalar operand of a vector operation is broadcast.
    pub wide: bool,
    pub args: Values,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FileType {
    pub ty: Type,
    pub len: u32,
    pub wide: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Region {
    pub nodes: Vec<Node>,
    pub end: End,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Node {
    Inst(Value),
    Block(Box<Block>),
}

/// The only place where control flow joins: every way out of the body is an exit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    pub label: Label,
    pub body: Region,
    pub results: Values,
}

/// Runs its body until that exits an enclosing block.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loop {
    pub params: Values,
    pub initial: Values,
    pub body: Region,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Branch {
    pub condition: Value,
    /// The arm for true, then the arm for false.
    pub arms: [Region; 2],
    /// The true arm is expected to run nearly always.
    pub likely: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum End {
    Exit(Label, Edge),
    Branch(Box<Branch>),
    Loop(Box<Loop>),
    /// Starts the next iteration. It ends a loop's body, never a region nested in that.
    Repeat(Values),
    /// Ends the function's body, never a region nested in that.
    Return,
    /// Follows a block that nothing exits.
    #[default]
    Unreachable,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Function {
    /// Lanes in a subgroup.
    pub width: u32,
    pub body: Region,
    /// Bytes of scratch memory reserved so far.
    pub scratch_size: u32,
    pub(crate) insts: Vec<Inst>,
    pub(crate) edges: Vec<Values>,
    pub(crate) files: Vec<FileType>,
    pub(crate) label_count: usize,
    /// The function has been cut at its barriers, so no instruction may be merged or lifted any more.
    pub(crate) is_pinned: bool,
}

impl std::ops::Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.index()]
    }
}

impl std::ops::Index<Edge> for Function {
    type Output = Values;

    fn index(&self, edge: Edge) -> &Values {
        &self.edges[edge.index()]
    }
}

impl std::ops::Index<File> for Function {
    type Output = FileType;

    fn index(&self, file: File) -> &FileType {
        &self.files[file.index()]
    }
}

impl Function {
    /// The bits of a value that is one constant in every lane.
    pub fn constant(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn has_loops(&self) -> bool {
        let mut found = false;
        self.body.for_each_region(&mut |region| found |= matches!(region.end, End::Loop(_)));
        found
    }

    /// Whether some constant differs between lanes.
    pub fn has_lane_constants(&self) -> bool {
        self.insts.iter().any(|inst| matches!(inst.op, Op::Lanes(_)))
    }

    /// The operands of a value, if it is that binary operation.
    pub(crate) fn binary(&self, value: Value, op: Binary) -> Option<(Value, Value)> {
        let inst = &self[value];
        (inst.op == Op::Binary(op)).then(|| (inst.args[0], inst.args[1]))
    }

    /// `(x, c)` if a value is `x op c` for a constant `c`.
    pub(crate) fn with_constant(&self, value: Value, op: Binary) -> Option<(Value, u64)> {
        self.binary(value, op).and_then(|(x, c)| Some((x, self.constant(c)?)))
    }

    /// Calls `visit` on every instruction, in program order.
    pub fn for_each_inst<'f>(&'f self, mut visit: impl FnMut(&'f Inst)) {
        self.body.for_each_value(&mut |value| visit(&self[value]));
    }
}

impl Region {
    /// Calls `visit` on every instruction here or in a nested region, in program order.
    pub(crate) fn for_each_value(&self, visit: &mut impl FnMut(Value)) {
        for node in &self.nodes {
            match node {
                Node::Inst(value) => visit(*value),
                Node::Block(block) => block.body.for_each_value(visit),
            }
        }
        self.end.regions().iter().for_each(|region| region.for_each_value(visit));
    }

    /// Calls `visit` on this region and every region nested in it.
    pub(crate) fn for_each_region<'r>(&'r self, visit: &mut impl FnMut(&'r Region)) {
        visit(self);
        self.blocks().for_each(|block| block.body.for_each_region(visit));
        self.end.regions().iter().for_each(|region| region.for_each_region(visit));
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Block(block) => Some(&**block),
            Node::Inst(_) => None,
        })
    }
}

impl End {
    pub fn regions(&self) -> &[Region] {
        match self {
            Self::Branch(branch) => &branch.arms,
            Self::Loop(repeated) => std::slice::from_ref(&repeated.body),
            _ => &[],
        }
    }

    /// The values that the terminator itself uses.
    pub fn operands<'f>(&'f self, function: &'f Function) -> &'f [Value] {
        match self {
            Self::Exit(_, edge) => &function[*edge],
            Self::Branch(branch) => std::slice::from_ref(&branch.condition),
            Self::Loop(repeated) => &repeated.initial,
            Self::Repeat(next) => next,
            Self::Return | Self::Unreachable => &[],
        }
    }
}
