//! Finds how long each value needs its rows.

use rustc_hash::FxHashMap;

use crate::ir::{Convert, End, Function, Node, Op, Region, Value, Values};

/// A cast between types of one size needs no step: it shares its operand's rows.
pub fn source(function: &Function, value: Value) -> Value {
    if function[value].op == Op::Convert(Convert::Bitcast) { source(function, function[value].args[0]) } else { value }
}

/// When each value is last needed. Time counts instructions and terminators, in the order that the assembler meets them.
pub struct Lives<'f> {
    function: &'f Function,
    pub now: usize,
    defined: Vec<usize>,
    pub last_use: Vec<usize>,
    /// The enclosing loops: when each began, and the values from outside it that it uses.
    loops: Vec<(usize, Vec<Value>)>,
    pub parts: FxHashMap<Value, Values>,
}

impl<'f> Lives<'f> {
    pub fn of(function: &'f Function) -> Self {
        let [defined, last_use] = [(); 2].map(|()| vec![0; function.insts.len()]);
        let mut lives = Self { function, now: 0, defined, last_use, loops: Vec::new(), parts: FxHashMap::default() };
        lives.region(&function.body);
        lives
    }

    fn define(&mut self, values: &[Value]) {
        values
            .iter()
            .for_each(|value| (self.defined[value.index()], self.last_use[value.index()]) = (self.now, self.now));
    }

    fn tick(&mut self, uses: &[Value]) {
        self.now += 1;
        for value in uses.iter().map(|&value| source(self.function, value)) {
            self.last_use[value.index()] = self.now;
            if let Some((_, used)) = self.loops.iter_mut().find(|(start, _)| *start > self.defined[value.index()]) {
                used.push(value);
            }
        }
    }

    fn region(&mut self, region: &Region) {
        for node in &region.nodes {
            match node {
                Node::Inst(value) => {
                    let inst = &self.function[*value];
                    self.tick(&inst.args);
                    self.define(&[*value]);
                    if let Op::Part(_) = inst.op {
                        self.parts.entry(inst.args[0]).or_default().push(*value);
                        self.defined[value.index()] = self.defined[inst.args[0].index()];
                    }
                }
                Node::Block(block) => {
                    self.region(&block.body);
                    self.define(&block.results);
                }
            }
        }
        self.tick(region.end.operands(self.function));
        if let End::Loop(repeated) = &region.end {
            self.define(&repeated.params);
            self.loops.push((self.now + 1, repeated.params.to_vec()));
            self.region(&repeated.body);
            let (_, used) = self.loops.pop().expect("it was just pushed");
            used.iter().for_each(|value| self.last_use[value.index()] = self.now);
        } else {
            region.end.regions().iter().for_each(|arm| self.region(arm));
        }
    }
}
