//! Structured control flow, and the registers that carry values across it.

use super::{Builder, IntoVal, ScopeState, State, Val};
use crate::ir::{Block, Branch, Edge, End, File, FileType, Inst, Label, Loop, Node, Op, Type, Value, Values};

/// An array of registers of one type, zero at first. It is in scope wherever a value made with it would be.
#[derive(Clone, Copy)]
pub struct Registers<'b> {
    b: &'b Builder,
    pub(crate) file: File,
}

impl<'b> Registers<'b> {
    /// An index past the end reads the last register.
    pub fn get(self, index: impl IntoVal<'b>) -> Val<'b> {
        let ty = self.b.function()[self.file].ty;
        self.b.emit(Op::Read(self.file), ty, &[self.clamp(index)])
    }

    /// An index past the end writes the last register.
    pub fn set(self, index: impl IntoVal<'b>, value: impl IntoVal<'b>) {
        let ty = self.b.function()[self.file].ty;
        self.b.emit(Op::Write(self.file), Type::Void, &[self.clamp(index), value.into_val(self.b, ty)]);
    }

    fn clamp(self, index: impl IntoVal<'b>) -> Val<'b> {
        let len = self.b.function()[self.file].len;
        index.into_val(self.b, Type::I32).umin(len - 1)
    }
}

/// One register.
#[derive(Clone, Copy)]
pub struct Var<'b>(Registers<'b>);

impl<'b> Var<'b> {
    pub fn get(self) -> Val<'b> {
        self.0.get(0)
    }

    pub fn set(self, value: impl IntoVal<'b>) {
        self.0.set(0, value);
    }
}

impl Builder {
    pub fn registers(&self, ty: Type, len: u32) -> Registers<'_> {
        self.declare(FileType { ty, len: len.max(1), wide: false })
    }

    pub fn var<'b>(&'b self, initial: Val<'b>) -> Var<'b> {
        let var = self.zeroed_var(initial.ty(), false);
        var.set(initial);
        var
    }

    pub(crate) fn zeroed_var(&self, ty: Type, wide: bool) -> Var<'_> {
        Var(self.declare(FileType { ty, len: 1, wide }))
    }

    pub(crate) fn declare(&self, file_type: FileType) -> Registers<'_> {
        let file = File::new(self.function().files.len());
        self.state.borrow_mut().function.files.push(file_type);
        self.emit(Op::Declare(file), Type::Void, &[]);
        Registers { b: self, file }
    }

    /// Whether control can get here. Anything built where it cannot is dropped.
    pub fn is_reachable(&self) -> bool {
        self.state.borrow().is_reachable()
    }

    /// Runs `body`, which may leave early with [`Self::exit`].
    pub fn block<R>(&self, body: impl FnOnce(Label) -> R) -> R {
        let label = self.open_block();
        let result = body(label);
        self.exit(label);
        self.close_block(label);
        result
    }

    /// Goes to the end of an enclosing block.
    pub fn exit(&self, label: Label) {
        self.exit_with(label, Values::new());
    }

    pub fn exit_if<'b>(&'b self, condition: Val<'b>, label: Label) {
        self.when(condition, || self.exit(label));
    }

    pub fn when<'b>(&'b self, condition: Val<'b>, then: impl FnOnce()) {
        self.if_else(condition, then, || ());
    }

    pub(crate) fn if_else<'b>(&'b self, condition: Val<'b>, then: impl FnOnce(), otherwise: impl FnOnce()) {
        let (mut then, mut otherwise) = (Some(then), Some(otherwise));
        self.either(condition, false, |taken| {
            _ = if taken { then.take().map(|arm| arm()) } else { otherwise.take().map(|arm| arm()) };
        });
    }

    /// Builds `arm(true)` and `arm(false)` as the two sides of a branch that joins again.
    /// If `likely`, the false side is laid out as a rare path.
    pub fn either<'b>(&'b self, condition: Val<'b>, likely: bool, mut arm: impl FnMut(bool)) {
        self.block(|join| {
            self.branch(condition.value, likely, |taken| {
                arm(taken);
                self.exit(join);
            });
        });
    }

    /// Like [`Self::either`], giving the values of the side that ran.
    pub fn choose<'b, V>(&'b self, condition: Val<'b>, likely: bool, mut arm: impl FnMut(bool) -> V) -> super::Vals<'b>
    where
        V: IntoIterator<Item = Val<'b>>,
    {
        let join = self.open_block();
        let mut last = Values::new();
        self.branch(condition.value, likely, |taken| {
            last = arm(taken).into_iter().map(|val| val.value).collect();
            self.exit_with(join, last.clone());
        });
        self.close_block(join).unwrap_or(last).into_iter().map(|value| self.val(value)).collect()
    }

    /// Runs `body` again and again, until it exits the label it is given or one further out.
    /// To continue, exit a [`Self::block`] inside the body.
    pub fn repeat(&self, body: impl FnOnce(Label)) {
        self.block(|done| {
            self.loop_with(Values::new(), &[], |_| {
                body(done);
                Values::new()
            });
        });
    }

    /// Runs `body` for `start`, `start + step` and so on while that is below `end`, compared as unsigned.
    pub fn for_range<'b>(&'b self, start: Val<'b>, end: impl IntoVal<'b>, step: u32, body: impl FnOnce(Val<'b>)) {
        let end = end.into_val(self, start.ty());
        let counter = self.var(start);
        self.repeat(|done| {
            let index = counter.get();
            self.exit_if(index.uge(end), done);
            body(index);
            counter.set(index + step);
        });
    }

    pub(crate) fn open_block(&self) -> Label {
        let mut state = self.state.borrow_mut();
        state.open_region(false);
        state.exits.push(Vec::new());
        state.function.label_count = state.exits.len();
        Label::new(state.exits.len() - 1)
    }

    pub(crate) fn exit_with(&self, label: Label, values: Values) {
        let mut state = self.state.borrow_mut();
        if state.is_reachable() {
            let edge = Edge::new(state.function.edges.len());
            state.function.edges.push(values);
            state.exits[label.index()].push(edge);
            state.terminate(End::Exit(label, edge));
        }
    }

    /// Gives the block's results, or nothing if control never leaves by its label.
    pub(crate) fn close_block(&self, label: Label) -> Option<Values> {
        self.state.borrow_mut().close_block(label)
    }

    /// Ends the current region with a branch. Each arm must end its own region.
    pub(crate) fn branch(&self, condition: Value, likely: bool, mut arm: impl FnMut(bool)) {
        if let Some(bits) = self.val(condition).constant() {
            return arm(bits != 0);
        }
        let arms = [true, false].map(|taken| {
            self.state.borrow_mut().open_region(false);
            arm(taken);
            self.state.borrow_mut().close_region()
        });
        self.state.borrow_mut().terminate(End::Branch(Box::new(Branch { condition, arms, likely })));
    }

    /// Ends the current region with a loop. `body` maps the parameters to their next values.
    pub(crate) fn loop_with(&self, initial: Values, wide: &[bool], body: impl FnOnce(&[Value]) -> Values) {
        let mut state = self.state.borrow_mut();
        state.open_region(true);
        let params: Values = initial.iter().zip(wide).map(|(&first, &wide)| state.phi(first, wide)).collect();
        drop(state);
        let next = body(&params);
        let mut state = self.state.borrow_mut();
        state.terminate(End::Repeat(next));
        let body = state.close_region();
        state.terminate(End::Loop(Box::new(Loop { params, initial, body })));
    }
}

impl State {
    fn phi(&mut self, like: Value, wide: bool) -> Value {
        let scope = self.current().scope;
        self.define(Inst { op: Op::Phi, ty: self.function[like].ty, wide, args: Values::new() }, scope)
    }

    fn close_block(&mut self, label: Label) -> Option<Values> {
        let scope = self.current().scope;
        let body = self.close_region();
        let edges = std::mem::take(&mut self.exits[label.index()]);
        if !self.is_reachable() {
            return None;
        }
        let falls_through = matches!(body.end, End::Exit(target, _) if target == label && edges.len() == 1);
        if falls_through || (edges.is_empty() && !matches!(body.end, End::Repeat(_))) {
            self.scopes[scope] = ScopeState::MergedInto(self.current().scope);
            self.current().nodes.extend(body.nodes);
            if edges.is_empty() {
                self.terminate(body.end);
            }
            return edges.first().map(|&edge| self.function[edge].clone());
        }
        let (merged, results) = self.merge(&edges);
        self.current().nodes.push(Node::Block(Box::new(Block { label, body, results })));
        Some(merged)
    }

    /// Places a phi for each position at which the edges differ, and takes the other positions off the edges.
    fn merge(&mut self, edges: &[Edge]) -> (Values, Values) {
        let incoming: Vec<Values> =
            edges.iter().map(|edge| std::mem::take(&mut self.function.edges[edge.index()])).collect();
        let (mut merged, mut phis) = (Values::new(), Values::new());
        for (position, &first) in incoming[0].iter().enumerate() {
            if incoming.iter().all(|values| values[position] == first) && self.depth_of(first).is_some() {
                merged.push(first);
                continue;
            }
            let wide = incoming.iter().any(|values| self.function[values[position]].wide);
            let phi = self.phi(first, wide);
            merged.push(phi);
            phis.push(phi);
            for (edge, values) in edges.iter().zip(&incoming) {
                self.function.edges[edge.index()].push(values[position]);
            }
        }
        (merged, phis)
    }
}
