//! Builds functions. Every instruction is folded, merged with an equal one and lifted out of loops as it is
//! added, so code generators need not be clever, and a pass gets those optimisations by copying through a builder.
//!
//! ```
//! use scoria_translate::{Access, Buffer, Builder, Type};
//!
//! let b = Builder::new(16);
//! let floats = Buffer::unbounded(b.argument(), Access::Local);
//! let offset = b.lane() * 4;
//! let x = floats.load(Type::F32, offset);
//! floats.store(offset, &[x.mul_add(x, 1.0).sqrt()]);
//! assert!(b.finish().to_string().contains("Sqrt"));
//! ```

mod control;
mod fold;
mod lanes;
mod memory;
mod range;
mod val;

use std::cell::{Cell, Ref, RefCell};
use std::hash::BuildHasher;

pub use control::{Registers, Var};
pub use memory::Buffer;
pub(crate) use range::Range;
use rustc_hash::{FxBuildHasher, FxHashMap};
pub use val::{IntoVal, Val, Vals};

use crate::ir::{Edge, Effect, End, Function, Inst, Node, Op, Region, Type, Value, Values};

pub struct Builder {
    state: RefCell<State>,
    effort: Cell<usize>,
}

/// Identifies a region for as long as the builder lives. Zero is the scope of constants.
type Scope = usize;

struct State {
    function: Function,
    /// The regions under construction, outermost first.
    open: Vec<OpenRegion>,
    scopes: Vec<ScopeState>,
    facts: Vec<Facts>,
    /// The latest reusable value with each hash.
    known: FxHashMap<u64, Value>,
    /// Most values are these, so they have a short cut.
    constants: FxHashMap<(Type, u64), Value>,
    /// For each label, the exits to it so far.
    exits: Vec<Vec<Edge>>,
}

struct OpenRegion {
    scope: Scope,
    nodes: Vec<Node>,
    end: Option<End>,
    is_loop: bool,
    /// Control cannot get here, so the region will be dropped.
    is_dead: bool,
}

#[derive(Clone, Copy)]
enum ScopeState {
    Open { depth: usize },
    MergedInto(Scope),
    Closed,
}

struct Facts {
    scope: Scope,
    range: Range,
}

impl Builder {
    /// Starts a function for subgroups of `width` lanes.
    pub fn new(width: u32) -> Self {
        let mut state = State {
            function: Function { width, ..Function::default() },
            open: Vec::new(),
            scopes: vec![ScopeState::Open { depth: 0 }],
            facts: Vec::new(),
            known: FxHashMap::default(),
            constants: FxHashMap::default(),
            exits: Vec::new(),
        };
        state.open_region(false);
        Self { state: RefCell::new(state), effort: Cell::new(0) }
    }

    /// Starts a function that is to replace `old`.
    pub(crate) fn replacing(old: &Function) -> Self {
        let builder = Self::new(old.width);
        let mut state = builder.state.borrow_mut();
        state.function.scratch_size = old.scratch_size;
        state.function.is_pinned = old.is_pinned;
        state.function.insts.reserve(old.insts.len());
        state.facts.reserve(old.insts.len());
        state.known.reserve(old.insts.len());
        drop(state);
        builder
    }

    /// Leaves each instruction from now on where it is put.
    pub(crate) fn pin_code(&self) {
        self.state.borrow_mut().function.is_pinned = true;
    }

    pub fn finish(self) -> Function {
        let mut state = self.state.into_inner();
        state.terminate(End::Return);
        state.function.body = state.close_region();
        state.function
    }

    pub fn width(&self) -> u32 {
        self.function().width
    }

    /// The number of instructions made so far, by which a front end limits a shader's size.
    pub fn size(&self) -> usize {
        self.function().insts.len()
    }

    /// The number of instructions asked for so far, those that were folded or merged included.
    pub(crate) fn effort(&self) -> usize {
        self.effort.get()
    }

    /// The function so far, without its body. Drop the reference before building more.
    pub fn function(&self) -> Ref<'_, Function> {
        Ref::map(self.state.borrow(), |state| &state.function)
    }

    pub fn val(&self, value: Value) -> Val<'_> {
        Val { b: self, value }
    }

    pub(crate) fn range(&self, value: Value) -> Range {
        self.state.borrow().facts[value.index()].range
    }

    /// Adds an instruction, or finds a value that equals it.
    pub fn emit<'b>(&'b self, op: Op, ty: Type, args: &[Val<'b>]) -> Val<'b> {
        self.val(self.emit_values(op, ty, args.iter().map(|arg| arg.value).collect()))
    }

    /// Adds an instruction with several results.
    pub fn emit_parts<'b>(&'b self, op: Op, types: impl IntoIterator<Item = Type>, args: &[Val<'b>]) -> Vals<'b> {
        let whole = self.emit(op, Type::Void, args);
        (0..).zip(types).map(|(index, ty)| self.emit(Op::Part(index), ty, &[whole])).collect()
    }

    pub(crate) fn emit_values(&self, op: Op, ty: Type, mut args: Values) -> Value {
        if let Op::Const(bits) = op {
            return self.state.borrow_mut().constant(ty, bits);
        }
        self.effort.update(|effort| effort + 1);
        if let Some(simpler) = fold::simplify(self, &op, ty, &mut args) {
            return simpler.value;
        }
        let mut state = self.state.borrow_mut();
        let is_wide = |value: &Value| state.function[*value].wide;
        let wide = match op {
            Op::Lanes(_) | Op::LoadRows(..) | Op::Gather(_) | Op::LaneBit => true,
            Op::MaskBits => false,
            Op::ReadLane => is_wide(&args[1]),
            Op::Read(file) => state.function[file].wide,
            _ => args.iter().any(is_wide),
        };
        state.place(Inst { op, ty, wide, args })
    }
}

impl State {
    fn current(&mut self) -> &mut OpenRegion {
        self.open.last_mut().expect("the function's body is always open")
    }

    fn is_reachable(&self) -> bool {
        self.open.last().is_some_and(|region| region.end.is_none() && !region.is_dead)
    }

    fn open_region(&mut self, is_loop: bool) {
        let is_dead = !self.open.is_empty() && !self.is_reachable();
        self.scopes.push(ScopeState::Open { depth: self.open.len() });
        self.open.push(OpenRegion { scope: self.scopes.len() - 1, nodes: Vec::new(), end: None, is_loop, is_dead });
    }

    fn close_region(&mut self) -> Region {
        let region = self.open.pop().expect("regions close in the order they opened");
        self.scopes[region.scope] = ScopeState::Closed;
        Region { nodes: region.nodes, end: region.end.unwrap_or_default() }
    }

    fn terminate(&mut self, end: End) {
        self.current().end.get_or_insert(end);
    }

    /// How deep the region that defines a value is, if that is still open.
    fn depth_of(&self, value: Value) -> Option<usize> {
        let mut scope = self.facts[value.index()].scope;
        loop {
            match self.scopes[scope] {
                ScopeState::Open { depth } => return Some(depth),
                ScopeState::MergedInto(outer) => scope = outer,
                ScopeState::Closed => return None,
            }
        }
    }

    fn define(&mut self, inst: Inst, scope: Scope) -> Value {
        let range = Range::of(&self.function, &inst, |value| self.facts[value.index()].range);
        self.facts.push(Facts { scope, range });
        self.function.insts.push(inst);
        Value::new(self.facts.len() - 1)
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.constants.get(&(ty, bits)).copied().unwrap_or_else(|| {
            let value = self.define(Inst { op: Op::Const(bits), ty, wide: false, args: Values::new() }, 0);
            self.constants.insert((ty, bits), value);
            value
        })
    }

    fn place(&mut self, inst: Inst) -> Value {
        let (is_global, effect) = (inst.op.is_global(), inst.op.effect());
        let is_reusable = is_global || (!self.function.is_pinned && effect <= Effect::Guarded);
        let hash = is_reusable.then(|| FxBuildHasher.hash_one(&inst));
        if let Some(&twin) = hash.and_then(|hash| self.known.get(&hash))
            && self.function[twin] == inst
            && self.depth_of(twin).is_some()
        {
            return twin;
        }
        let value = if is_global {
            self.define(inst, 0)
        } else if self.is_reachable() {
            let lifted = (is_reusable && effect == Effect::Pure).then(|| self.outside_loops(&inst.args)).flatten();
            let depth = lifted.unwrap_or(self.open.len() - 1);
            let value = self.define(inst, self.open[depth].scope);
            self.open[depth].nodes.push(Node::Inst(value));
            value
        } else {
            self.scopes.push(ScopeState::Closed);
            return self.define(inst, self.scopes.len() - 1);
        };
        if let Some(hash) = hash {
            self.known.insert(hash, value);
        }
        value
    }

    /// The depth of the region just outside the outermost loop that defines none of `args`.
    fn outside_loops(&self, args: &[Value]) -> Option<usize> {
        let deepest = args.iter().try_fold(0, |deepest, &arg| Some(self.depth_of(arg)?.max(deepest)))?;
        (deepest..self.open.len() - 1).find(|&depth| self.open[depth + 1].is_loop)
    }
}
